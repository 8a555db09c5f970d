//! Chooses the nodes that make up the skeleton, and reads their rest pose.

use alloc::{format, string::String, vec, vec::Vec};

use glam::Affine3A;
use gltf_json::Root;

use super::file::{Document, NodeTree, at_most};
use super::{GltfError, GltfRig};
use crate::rotation::decompose;
use crate::{Pose, Skeleton, check};

pub(super) struct Joints {
    pub(super) skeleton: Skeleton,
    /// Each joint's node.
    pub(super) nodes: Vec<usize>,
    /// Each node's joint, if it is one.
    pub(super) of_node: Vec<Option<usize>>,
}

pub(super) fn read(
    document: &Document<'_>,
    warnings: &mut Vec<String>,
) -> Result<Joints, GltfError> {
    let (root, tree) = (&document.root, NodeTree::new(document, warnings)?);
    let nodes = Vec::from_iter(tree.order.iter().copied().filter(|&node| tree.in_skeleton[node]));
    let elsewhere = |&node: &usize| !tree.shown[node] && root.nodes[node].skin.is_some();
    if let Some(node) = (0..root.nodes.len()).find(elsewhere) {
        warnings.push(format!("skinned node {node} is not in the default scene: left out"));
    }
    if nodes.is_empty() {
        return Err(GltfError::invalid("nodes", "there are none to make a skeleton of"));
    }
    at_most("nodes", nodes.len() as u64, GltfRig::MAX_JOINTS, "joints")?;
    let mut of_node = vec![None; root.nodes.len()];
    for (joint, &node) in nodes.iter().enumerate() {
        of_node[node] = Some(joint);
    }
    let parent_of = |&node: &usize| tree.parents[node].and_then(|parent| of_node[parent]);
    let parents: Vec<i16> = nodes.iter().map(|n| parent_of(n).map_or(-1, |p| p as i16)).collect();

    let mut rest = Pose::default();
    for &node in &nodes {
        let properties = NodeTree::properties(&root.nodes[node]);
        let (scale, rotation, translation) = properties.unwrap_or_else(|| {
            let matrix = tree.locals[node];
            let (scale, rotation) = decompose(matrix.matrix3.into());
            let rebuilt = Affine3A::from_quat(rotation) * Affine3A::from_scale(scale);
            if !rebuilt.matrix3.abs_diff_eq(matrix.matrix3, 1e-3 * scale.abs().max_element()) {
                warnings.push(format!("the matrix of node {node} has shear, which is left out"));
            }
            (scale, rotation, matrix.translation.into())
        });
        if !(check::in_range(scale) && check::in_range(translation)) {
            let problem = "its translation or scale is beyond 1e15";
            return Err(GltfError::invalid(format_args!("nodes[{node}]"), problem));
        }
        rest.translations.push(translation);
        rest.rotations.push(rotation);
        rest.scales.push(scale);
    }
    let skeleton = Skeleton::new(names(root, &nodes, &tree.in_skeleton), parents, rest)
        .map_err(|error| GltfError::invalid("nodes", error))?;
    Ok(Joints { skeleton, nodes, of_node })
}

fn names(root: &Root, nodes: &[usize], in_skeleton: &[bool]) -> Vec<String> {
    let skin_joints = root.skins.iter().flat_map(|skin| &skin.joints).map(|node| node.value());
    let skin_joints = skin_joints.filter(|&node| in_skeleton.get(node) == Some(&true));
    super::names::of_nodes(nodes, skin_joints, |node| root.nodes[node].name.as_deref())
}
