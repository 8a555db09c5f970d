//! The node hierarchy, checked and put in order.

use alloc::{format, vec, vec::Vec};

use glam::{Affine3A, Mat4, Quat, Vec3};
use gltf_json::{Node, Root};

use super::item;
use crate::GltfError;

/// Everything but `order` is indexed by node.
pub(in crate::gltf) struct NodeTree {
    /// Every node, depth first, and so parents before children.
    pub(in crate::gltf) order: Vec<usize>,
    pub(in crate::gltf) parents: Vec<Option<usize>>,
    /// Each node's transform relative to its parent, with nothing animated.
    pub(in crate::gltf) locals: Vec<Affine3A>,
    /// Whether a node is a joint of some skin, or lies below one.
    pub(in crate::gltf) follows_joint: Vec<bool>,
}

impl NodeTree {
    pub(in crate::gltf) fn new(root: &Root) -> Result<Self, GltfError> {
        let count = root.nodes.len();
        let children = |node: usize| root.nodes[node].children.iter().flatten().copied();
        let mut parents = vec![None; count];
        for parent in 0..count {
            for child in children(parent) {
                item(&root.nodes, child, "nodes")
                    .map_err(|error| error.within(format_args!("nodes[{parent}].children")))?;
                if let Some(other) = parents[child.value()].replace(parent) {
                    let problem = format!("it is a child twice, of nodes {other} and {parent}");
                    return Err(GltfError::invalid(format_args!("nodes[{child}]"), problem));
                }
            }
        }

        let mut follows_joint = vec![false; count];
        for (index, skin) in root.skins.iter().enumerate() {
            for &joint in &skin.joints {
                item(&root.nodes, joint, "nodes")
                    .map_err(|error| error.within(format_args!("skins[{index}].joints")))?;
                follows_joint[joint.value()] = true;
            }
        }

        let (mut order, mut reached) = (Vec::with_capacity(count), vec![false; count]);
        let mut pending: Vec<usize> = (0..count).rev().filter(|&n| parents[n].is_none()).collect();
        while let Some(node) = pending.pop() {
            order.push(node);
            reached[node] = true;
            follows_joint[node] |= parents[node].is_some_and(|parent| follows_joint[parent]);
            pending.extend(children(node).rev().map(|child| child.value()));
        }
        if let Some(node) = reached.iter().position(|&reached| !reached) {
            let problem = "its ancestors form a cycle";
            return Err(GltfError::invalid(format_args!("nodes[{node}]"), problem));
        }

        let locals = root.nodes.iter().enumerate().map(|(index, node)| {
            let problem = "its transform is not finite, or its rotation is zero";
            Some(local_transform(node))
                .filter(Affine3A::is_finite)
                .ok_or_else(|| GltfError::invalid(format_args!("nodes[{index}]"), problem))
        });
        Ok(Self { order, parents, locals: locals.collect::<Result<_, _>>()?, follows_joint })
    }

    /// A node's scale, rotation and translation, unless it has a matrix instead.
    pub(in crate::gltf) fn properties(node: &Node) -> Option<(Vec3, Quat, Vec3)> {
        // Some exporters write an identity matrix beside the properties that they mean.
        if node.matrix.is_some_and(|matrix| matrix != Mat4::IDENTITY.to_cols_array()) {
            return None;
        }
        let rotation =
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0));
        Some((
            node.scale.map_or(Vec3::ONE, Vec3::from),
            rotation / rotation.length(),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ))
    }
}

fn local_transform(node: &Node) -> Affine3A {
    match NodeTree::properties(node) {
        Some((_, rotation, _)) if !rotation.is_normalized() => Affine3A::NAN,
        Some((scale, rotation, translation)) => {
            Affine3A::from_scale_rotation_translation(scale, rotation, translation)
        }
        None => Affine3A::from_mat4(Mat4::from_cols_array(&node.matrix.unwrap_or_default())),
    }
}
