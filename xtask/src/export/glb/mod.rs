//! Writes a character as binary glTF: a node for each joint, in order, and then one for the mesh.

mod animation;
mod buffer;
mod material;

use anyhow::Result;
use ff_rig::Skeleton;
use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use super::surface::{Piece, Surface};
use super::takes::Take;
use crate::model::Model;
use buffer::{Buffer, Usage};

pub(super) fn encode(
    name: &str,
    model: &Model,
    surface: &Surface,
    takes: &[Take],
) -> Result<Vec<u8>> {
    let (mut buffer, skeleton) = (Buffer::default(), &model.skeleton);
    let (mut primitives, mut materials, mut images) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (part, piece)) in model.parts.iter().zip(&surface.pieces).enumerate() {
        primitives.push(primitive(&mut buffer, piece, index));
        materials.push(material::material(&mut buffer, &mut images, part)?);
    }
    let matrices = model.skin.inverse_binds().iter().map(|&bind| Mat4::from(bind).to_cols_array());
    let inverse_binds = buffer.floats(Usage::Other, matrices);
    let joint_count = skeleton.joint_count();
    let animations: Vec<_> =
        takes.iter().map(|take| animation::animation(&mut buffer, take, joint_count)).collect();

    let mut nodes = joint_nodes(skeleton);
    nodes.push(json!({ "name": name, "mesh": 0, "skin": 0 }));
    let roots: Vec<_> = children(skeleton, -1).chain([joint_count]).collect();
    let mut document = json!({
        "asset": { "version": "2.0", "generator": concat!("Furfiend ", env!("CARGO_PKG_VERSION")) },
        "extensionsUsed": [material::SPECULAR],
        "scene": 0,
        "scenes": [{ "name": name, "nodes": roots }],
        "nodes": nodes,
        "skins": [{
            "name": name,
            "joints": model.skin.pose_indices(),
            "inverseBindMatrices": inverse_binds,
        }],
        "meshes": [{ "name": name, "primitives": primitives }],
        "materials": materials,
        "animations": animations,
    });
    // glTF forbids empty lists.
    if !images.is_empty() {
        document["textures"] = (0..images.len()).map(|image| json!({ "source": image })).collect();
        document["images"] = images.into();
    }
    buffer.into_glb(document)
}

fn joint_nodes(skeleton: &Skeleton) -> Vec<Value> {
    let rest = skeleton.rest();
    let node = |joint: usize| {
        let mut node = json!({
            "name": skeleton.names()[joint],
            "translation": rest.translations[joint].to_array(),
            "rotation": rest.rotations[joint].normalize().to_array(),
            "scale": rest.scales.get(joint).unwrap_or(&Vec3::ONE).to_array(),
        });
        let children: Vec<_> = children(skeleton, joint as i16).collect();
        if !children.is_empty() {
            node["children"] = children.into();
        }
        node
    };
    (0..skeleton.joint_count()).map(node).collect()
}

fn children(skeleton: &Skeleton, parent: i16) -> impl Iterator<Item = usize> {
    (0..skeleton.joint_count()).filter(move |&joint| skeleton.parents()[joint] == parent)
}

fn primitive(buffer: &mut Buffer, Piece { mesh, colours }: &Piece, material: usize) -> Value {
    let (joints, weights): (Vec<_>, Vec<_>) =
        mesh.joints.iter().zip(&mesh.weights).map(|(&j, &w)| tidy_influences(j, w)).unzip();
    let normals = mesh.normals.iter().map(|normal| normal.normalize_or(Vec3::Y).to_array());
    let mut attributes = json!({
        "POSITION": buffer.floats(Usage::Positions, mesh.positions.iter().map(Vec3::to_array)),
        "NORMAL": buffer.floats(Usage::Attribute, normals),
        "TEXCOORD_0": buffer.floats(Usage::Attribute, mesh.uvs.iter().map(|uv| uv.to_array())),
        "JOINTS_0": buffer.joints(&joints),
        "WEIGHTS_0": buffer.floats(Usage::Attribute, weights),
    });
    if !colours.is_empty() {
        let colours = colours.iter().map(|colour| colour.clamp(Vec3::ZERO, Vec3::ONE).to_array());
        attributes["COLOR_0"] = buffer.floats(Usage::Attribute, colours).into();
    }
    let indices = buffer.indices(mesh.triangles.as_flattened());
    json!({ "attributes": attributes, "indices": indices, "material": material })
}

/// glTF wants each joint once, joint 0 in the unused slots, and weights that sum to 1.
fn tidy_influences(joints: [u16; 4], weights: [f32; 4]) -> ([u16; 4], [f32; 4]) {
    let (total, mut merged) = (weights.iter().sum::<f32>(), [0.0; 4]);
    for (slot, weight) in weights.into_iter().enumerate() {
        let first = joints.iter().position(|&joint| joint == joints[slot]).unwrap_or(slot);
        merged[first] += weight / total;
    }
    (std::array::from_fn(|slot| if merged[slot] > 0.0 { joints[slot] } else { 0 }), merged)
}
