//! A VRM avatar's spring bones, in version 0.x or 1.0.

use alloc::{format, string::String, vec, vec::Vec};

use glam::{Affine3A, Vec3};
use serde_json::Value;

use super::file::{Document, NodeTree};

/// Version 0.x gives the last bone of a chain this length, in metres.
const LAST_BONE: f32 = 0.07;
/// The most colliders, and the most that all the springs together may name.
const MAX_COLLIDERS: [usize; 2] = [1 << 12, 1 << 20];

/// A joint that swings, with the settings that its file gives. `ff_kinematics::springs::Spring::from_vrm`
/// takes them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VrmSpring {
    /// The joint.
    pub joint: usize,
    /// Where its bone ends, in the joint's space.
    pub tip: Vec3,
    /// How fast it is drawn back, in metres a second.
    pub stiffness: f32,
    /// The share of its speed that it loses each frame.
    pub drag_force: f32,
    /// Its direction in model space, times its power.
    pub gravity: Vec3,
    /// Of its tip.
    pub radius: f32,
    /// Whether it is simulated in the space of a joint, and so does not feel the avatar's travel.
    pub has_centre: bool,
    /// The indices of the colliders that it meets.
    pub colliders: Vec<usize>,
}

/// A capsule or a ball that keeps spring bones out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VrmCollider {
    /// The joint that carries it.
    pub joint: usize,
    /// Two ends in the joint's space, and a radius.
    pub capsule: (Vec3, Vec3, f32),
}

struct Reader<'a, 'd> {
    document: &'a Document<'d>,
    joint_of_node: &'a [Option<usize>],
    /// Each node's parent.
    parents: Vec<Option<usize>>,
    springs: Vec<VrmSpring>,
    colliders: Vec<VrmCollider>,
    /// Whether each node has a spring already.
    taken: Vec<bool>,
    room: usize,
    left_out: [usize; 2],
}

pub(super) fn read(
    document: &Document<'_>,
    joint_of_node: &[Option<usize>],
    warnings: &mut Vec<String>,
) -> (Vec<VrmSpring>, Vec<VrmCollider>) {
    let nodes = &document.root.nodes;
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for child in node.children.iter().flatten() {
            parents.get_mut(child.value()).into_iter().for_each(|slot| *slot = Some(parent));
        }
    }
    let mut reader = Reader {
        document,
        joint_of_node,
        parents,
        springs: Vec::new(),
        colliders: Vec::new(),
        taken: vec![false; nodes.len()],
        room: MAX_COLLIDERS[1],
        left_out: [0; 2],
    };
    match document.aside(format_args!("/VRMC_springBone")) {
        Value::Null => reader.read_old(&document.aside(format_args!("/VRM"))["secondaryAnimation"]),
        json => reader.read_new(json),
    }
    for (count, what) in
        reader.left_out.into_iter().zip(["spring bones", "colliders"]).filter(|it| it.0 > 0)
    {
        warnings.push(format!(
            "{count} of the VRM's {what} are on no joint, or of no known shape: left out"
        ));
    }
    (reader.springs, reader.colliders)
}

impl Reader<'_, '_> {
    fn read_new(&mut self, json: &Value) {
        let colliders = Vec::from_iter(items(&json["colliders"]).map(|collider| {
            let shape = [&collider["shape"]["sphere"], &collider["shape"]["capsule"]]
                .into_iter()
                .find(|it| it.is_object());
            let capsule = shape.map(|shape| {
                let start = vector(&shape["offset"], Vec3::ZERO);
                (start, vector(&shape["tail"], start), number(&shape["radius"], 0.0))
            });
            self.add_collider(&collider["node"], capsule)
        }));
        let group = |group: &Value| {
            Vec::from_iter(items(&group["colliders"]).filter_map(|it| *colliders.get(index(it)?)?))
        };
        let groups = Vec::from_iter(items(&json["colliderGroups"]).map(group));
        for chain in items(&json["springs"]) {
            let joints = Vec::from_iter(items(&chain["joints"]));
            for pair in joints.windows(2) {
                let [node, end] = [pair[0], pair[1]].map(|joint| index(&joint["node"]));
                let tip = node.zip(end).and_then(|(node, end)| self.place_in(node, end));
                let settings = [
                    ("stiffness", 1.0),
                    ("dragForce", 0.5),
                    ("gravityPower", 0.0),
                    ("hitRadius", 0.0),
                ];
                let numbers = settings.map(|(key, usual)| number(&pair[0][key], usual));
                self.add_spring(
                    node,
                    tip,
                    numbers,
                    vector(&pair[0]["gravityDir"], Vec3::NEG_Y),
                    chain,
                    &groups,
                );
            }
        }
    }

    /// Its vectors are in Unity's axes, with Z the other way.
    fn read_old(&mut self, json: &Value) {
        let mirrored = |value: &Value, usual| vector(value, usual) * Vec3::new(1.0, 1.0, -1.0);
        let groups = Vec::from_iter(items(&json["colliderGroups"]).map(|group| {
            Vec::from_iter(items(&group["colliders"]).filter_map(|ball| {
                let centre = mirrored(&ball["offset"], Vec3::ZERO);
                self.add_collider(
                    &group["node"],
                    Some((centre, centre, number(&ball["radius"], 0.0))),
                )
            }))
        }));
        for chain in items(&json["boneGroups"]) {
            // The specification misspells it.
            let settings = [
                ("stiffiness", number(&chain["stiffness"], 1.0)),
                ("dragForce", 0.4),
                ("gravityPower", 0.0),
                ("hitRadius", 0.02),
            ];
            let numbers = settings.map(|(key, usual)| number(&chain[key], usual));
            // Every node under one that is listed swings too.
            let mut open = Vec::from_iter(items(&chain["bones"]).map(|bone| (index(bone), true)));
            while let Some((node, is_listed)) = open.pop() {
                let Some((node, source)) =
                    node.and_then(|node| Some((node, self.document.root.nodes.get(node)?)))
                else {
                    self.left_out[0] += 1;
                    continue;
                };
                if self.taken[node] || (!is_listed && self.joint_of_node[node].is_none()) {
                    continue;
                }
                let children = source.children.iter().flatten().map(|child| child.value());
                let onward = || {
                    let local = self.local(node)?;
                    Some(local.inverse().transform_vector3(
                        Vec3::from(local.translation).try_normalize()? * LAST_BONE,
                    ))
                };
                let tip =
                    children.clone().next().map_or_else(onward, |child| self.place_in(node, child));
                self.add_spring(
                    Some(node),
                    tip,
                    numbers,
                    mirrored(&chain["gravityDir"], Vec3::NEG_Y),
                    chain,
                    &groups,
                );
                open.extend(children.map(|child| (Some(child), false)));
            }
        }
    }

    fn local(&self, node: usize) -> Option<Affine3A> {
        let node = self.document.root.nodes.get(node)?;
        Some(match NodeTree::properties(node) {
            Some((scale, rotation, translation)) => {
                Affine3A::from_scale_rotation_translation(scale, rotation, translation)
            }
            None => Affine3A::from_mat4(glam::Mat4::from_cols_array(&node.matrix?)),
        })
    }

    /// The place of a node in the space of one that is not far above it.
    fn place_in(&self, above: usize, mut node: usize) -> Option<Vec3> {
        let mut place = Vec3::ZERO;
        for _ in 0..64 {
            (place, node) = (self.local(node)?.transform_point3(place), self.parents[node]?);
            if node == above {
                return Some(place);
            }
        }
        None
    }

    fn joint(&self, node: Option<usize>) -> Option<usize> {
        *self.joint_of_node.get(node?)?
    }

    /// Gives its index.
    fn add_collider(&mut self, node: &Value, capsule: Option<(Vec3, Vec3, f32)>) -> Option<usize> {
        // One may hang on a node of its own, under a joint.
        let node = index(node).filter(|&node| node < self.parents.len());
        let carried = |(start, end, radius): (Vec3, Vec3, f32)| match self.joint(node) {
            Some(joint) => Some(VrmCollider { joint, capsule: (start, end, radius.max(0.0)) }),
            None => {
                let (joint, local) = (self.joint(self.parents[node?])?, self.local(node?)?);
                Some(VrmCollider {
                    joint,
                    capsule: (
                        local.transform_point3(start),
                        local.transform_point3(end),
                        radius.max(0.0),
                    ),
                })
            }
        };
        let collider =
            capsule.and_then(carried).filter(|_| self.colliders.len() < MAX_COLLIDERS[0]);
        self.left_out[1] += usize::from(collider.is_none());
        self.colliders.push(collider?);
        Some(self.colliders.len() - 1)
    }

    fn add_spring(
        &mut self,
        node: Option<usize>,
        tip: Option<Vec3>,
        [stiffness, drag_force, power, radius]: [f32; 4],
        direction: Vec3,
        chain: &Value,
        groups: &[Vec<usize>],
    ) {
        let was_taken = node
            .and_then(|node| self.taken.get_mut(node))
            .is_some_and(|it| core::mem::replace(it, true));
        let Some((joint, tip)) = self.joint(node).zip(tip).filter(|it| it.1.is_finite()) else {
            self.left_out[0] += 1;
            return;
        };
        // A bone with no length cannot swing.
        if was_taken || tip == Vec3::ZERO {
            return;
        }
        let named = items(&chain["colliderGroups"])
            .take(MAX_COLLIDERS[0])
            .filter_map(|group| groups.get(index(group)?));
        let colliders = Vec::from_iter(named.flatten().copied().take(self.room));
        self.room -= colliders.len();
        self.springs.push(VrmSpring {
            joint,
            tip,
            stiffness: stiffness.max(0.0),
            drag_force: drag_force.clamp(0.0, 1.0),
            gravity: direction.normalize_or_zero() * power,
            radius: radius.max(0.0),
            has_centre: index(&chain["center"]).is_some(),
            colliders,
        });
    }
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64().and_then(|index| usize::try_from(index).ok())
}

fn number(value: &Value, usual: f32) -> f32 {
    value.as_f64().map_or(usual, |number| number.clamp(-1e6, 1e6) as f32)
}

/// Version 1.0 has an array, and 0.x an object.
fn vector(value: &Value, usual: Vec3) -> Vec3 {
    let part = |axis: usize| number(value.get(axis).unwrap_or(&value[["x", "y", "z"][axis]]), 0.0);
    if value.is_array() || value.is_object() { Vec3::new(part(0), part(1), part(2)) } else { usual }
}
