//! Seeded characters with everything awkward that a valid file may hold.

use glam::{Mat4, Quat, Vec3};
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::{Value, json};

use super::source::{FLOAT, SHORT, Source, list};

pub(super) struct Dice(Pcg32);

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    fn numbers(&mut self, count: usize, low: f32, high: f32) -> Vec<f32> {
        (0..count).map(|_| low + (high - low) * self.below(10_000) as f32 / 1e4).collect()
    }

    fn shuffle(&mut self, items: &mut [usize]) {
        (1..items.len()).for_each(|i| items.swap(i, self.below(i + 1)));
    }

    fn property(&mut self, path: &str) -> Vec<f32> {
        match path {
            "rotation" => {
                Quat::from_slice(&self.numbers(4, -1.0, 1.0)).normalize().to_array().into()
            }
            "scale" => self.numbers(3, 0.7, 1.4),
            _ => self.numbers(3, -1.0, 1.0),
        }
    }

    fn matrix(&mut self, size: Vec3) -> [f32; 16] {
        let scale = Vec3::from_slice(&self.property("scale")) * size;
        let rotation = Quat::from_slice(&self.property("rotation"));
        let translation = Vec3::from_slice(&self.property("translation")) * size.x.abs();
        Mat4::from_scale_rotation_translation(scale, rotation, translation).to_cols_array()
    }
}

const PATHS: [&str; 3] = ["translation", "rotation", "scale"];

/// Nodes 0 and 1 of the unshuffled tree are ancestors only, and 2 is the top joint.
const TREE_NODES: usize = 10;

/// Shuffled nodes, a scaled or mirrored root, plain nodes above and between joints, matrix nodes,
/// two skins (one without inverse bind matrices), a rigid mesh, repeated and missing names, and two
/// clips that start late and mix interpolations.
pub(super) fn character(seed: u64) -> Source {
    let dice = &mut Dice::new(seed);
    let mut source = Source { json: json!({"asset": {"version": "2.0"}}), binary: Vec::new() };
    let mut places: Vec<usize> = (0..TREE_NODES + 3).collect();
    dice.shuffle(&mut places);
    let (tree, holders) = places.split_at(TREE_NODES);

    let mut nodes = vec![json!({}); places.len()];
    for (depth, &node) in places.iter().enumerate() {
        if depth == 0 {
            let size = [Vec3::splat(0.01), Vec3::splat(100.0), Vec3::new(1.0, -1.0, 1.0)];
            nodes[node]["matrix"] = json!(dice.matrix(size[seed as usize % 3]));
        } else if dice.below(4) == 0 {
            nodes[node]["matrix"] = json!(dice.matrix(Vec3::ONE));
        } else {
            PATHS.iter().for_each(|path| nodes[node][path] = dice.property(path).into());
        }
        if let Some(&name) = ["bone", "bone_2", "node_3", ""].get(dice.below(5)) {
            nodes[node]["name"] = name.into();
        }
        if depth > 0 {
            let parent = tree
                [if depth <= 2 { depth - 1 } else { 2 + dice.below(depth.min(TREE_NODES) - 2) }];
            nodes[parent]["children"] =
                [list(&nodes[parent]["children"]), &[node.into()]].concat().into();
        }
    }

    for (skin, &holder) in holders[..2].iter().enumerate() {
        let mut joints = tree[3..].to_vec();
        dice.shuffle(&mut joints);
        joints.truncate(4);
        joints.insert(dice.below(5), tree[2]);
        let mut json = json!({"joints": joints});
        if skin == 0 {
            let matrices: Vec<_> = joints.iter().flat_map(|_| dice.matrix(Vec3::ONE)).collect();
            json["inverseBindMatrices"] = source.add_accessor("MAT4", FLOAT, &matrices).into();
        }
        nodes[holder]["skin"] = source.push("skins", json).into();
        let primitives = [true, false].map(|indexed| primitive(&mut source, dice, true, indexed));
        nodes[holder]["mesh"] = source.push("meshes", json!({"primitives": primitives})).into();
    }
    let rigid = primitive(&mut source, dice, false, true);
    nodes[holders[2]]["mesh"] = source.push("meshes", json!({"primitives": [rigid]})).into();

    let movable: Vec<_> =
        places.iter().copied().filter(|&n| nodes[n]["matrix"].is_null()).collect();
    for _ in 0..2 {
        let animation = animation(&mut source, dice, &movable);
        source.push("animations", animation);
    }
    source.json["nodes"] = nodes.into();
    source.json["scenes"] = json!([{}, {"nodes": [tree[0]]}]);
    source.json["scene"] = 1.into();
    source
}

fn primitive(source: &mut Source, dice: &mut Dice, skinned: bool, indexed: bool) -> Value {
    let positions = source.add_accessor("VEC3", FLOAT, &dice.numbers(18, -1.0, 1.0));
    let mut json = json!({"attributes": {"POSITION": positions}});
    if skinned {
        let joints = source.add_accessor("VEC4", SHORT, &dice.numbers(24, 0.0, 5.0));
        let weights = source.add_accessor("VEC4", FLOAT, &dice.numbers(24, 0.01, 2.0));
        json["attributes"]["JOINTS_0"] = joints.into();
        json["attributes"]["WEIGHTS_0"] = weights.into();
    }
    if indexed {
        let corners = [0.0, 1.0, 2.0, 5.0, 2.0, 1.0, 3.0, 3.0, 4.0];
        json["indices"] = source.add_accessor("SCALAR", SHORT, &corners).into();
    }
    json
}

fn animation(source: &mut Source, dice: &mut Dice, nodes: &[usize]) -> Value {
    let (mut channels, mut samplers) = (Vec::new(), Vec::new());
    let start = dice.numbers(1, 0.0, 1.0)[0];
    let input = source.add_accessor("SCALAR", FLOAT, &[start, start + 0.3, start + 1.0]);
    for &node in nodes {
        let Some(&path) = PATHS.get(dice.below(4)) else { continue };
        let (interpolation, count) =
            [("STEP", 3), ("LINEAR", 3), ("CUBICSPLINE", 9)][dice.below(3)];
        let values: Vec<_> = (0..count).flat_map(|_| dice.property(path)).collect();
        let output =
            source.add_accessor(if path == "rotation" { "VEC4" } else { "VEC3" }, FLOAT, &values);
        channels.push(json!({"sampler": samplers.len(), "target": {"node": node, "path": path}}));
        samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
    }
    json!({"name": "clip", "channels": channels, "samplers": samplers})
}
