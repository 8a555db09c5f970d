//! What a VRM avatar says of itself, in version 0.x or 1.0.

use alloc::collections::BTreeMap;
use alloc::{format, string::String, vec::Vec};

use glam::Vec3;
use serde_json::Value;

use super::clips::Targets;
use super::file::Document;
use super::vrm_springs::{self, VrmCollider, VrmSpring};

/// The presets of 0.x that 1.0 renamed.
const RENAMED: [(&str, &str); 14] = [
    ("blink_l", "blinkLeft"),
    ("blink_r", "blinkRight"),
    ("lookup", "lookUp"),
    ("lookdown", "lookDown"),
    ("lookleft", "lookLeft"),
    ("lookright", "lookRight"),
    ("joy", "happy"),
    ("sorrow", "sad"),
    ("fun", "relaxed"),
    ("a", "aa"),
    ("i", "ih"),
    ("u", "ou"),
    ("e", "ee"),
    ("o", "oh"),
];
/// The most morph weights in all expressions together.
const MAX_BINDS: usize = 1 << 18;

/// A VRM avatar's own account of its body and its face.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vrm {
    /// The way that it faces: −Z in version 0.x, and +Z in 1.0.
    pub forward: Vec3,
    /// The joint for each bone of its humanoid table, such as `hips` or `leftLowerLeg`.
    pub humanoid: BTreeMap<String, usize>,
    /// The morph weights that make each expression, as indices and their full values. Presets go by
    /// their names in 1.0, such as `blink`, `blinkLeft` and `lookUp`.
    pub expressions: BTreeMap<String, Vec<(usize, f32)>>,
    /// Whether it looks about by its `look…` expressions, and not by turning its eyes' joints.
    pub looks_by_expression: bool,
    /// Its spring bones, in no order.
    pub springs: Vec<VrmSpring>,
    /// What keeps those out.
    pub colliders: Vec<VrmCollider>,
}

impl Vrm {
    pub(super) fn read(
        document: &Document<'_>,
        targets: &Targets<'_>,
        warnings: &mut Vec<String>,
    ) -> Option<Self> {
        let [new, old] = ["VRMC_vrm", "VRM"].map(|name| document.aside(format_args!("/{name}")));
        let (is_old, json) = if new.is_object() { (false, new) } else { (true, old) };
        json.as_object()?;
        let index = |value: &Value| value.as_u64().and_then(|index| usize::try_from(index).ok());

        let mut humanoid = BTreeMap::new();
        for (bone, entry) in entries(&json["humanoid"]["humanBones"], &["bone"]) {
            match index(&entry["node"])
                .map(|node| targets.joint_of_node.get(node).copied().flatten())
            {
                Some(Some(joint)) => drop(humanoid.insert(bone.into(), joint)),
                Some(None) => {
                    warnings.push(format!("the VRM's bone {bone:.40?} is no joint: left out"))
                }
                None => {}
            }
        }

        // Version 0.x binds an expression to a mesh, by percent, and 1.0 to a node.
        let mut users = BTreeMap::<usize, Vec<usize>>::new();
        for (at, node) in document.root.nodes.iter().enumerate() {
            let key = if is_old { node.mesh.map(|mesh| mesh.value()) } else { Some(at) };
            key.into_iter().for_each(|key| users.entry(key).or_default().push(at));
        }
        let (binds, owner, full) =
            if is_old { ("binds", "mesh", 100.0) } else { ("morphTargetBinds", "node", 1.0) };
        let tables = [
            &json["blendShapeMaster"]["blendShapeGroups"],
            &json["expressions"]["preset"],
            &json["expressions"]["custom"],
        ];
        let (mut expressions, mut room) = (BTreeMap::new(), MAX_BINDS);
        for (name, entry) in
            tables.into_iter().flat_map(|table| entries(table, &["presetName", "name"]))
        {
            let mut weights = Vec::new();
            for bind in entry[binds].as_array().into_iter().flatten() {
                let nodes =
                    index(&bind[owner]).and_then(|owner| users.get(&owner)).into_iter().flatten();
                let morph =
                    |&node: &usize| targets.morphs.ranges[node].clone().nth(index(&bind["index"])?);
                let weight =
                    (bind["weight"].as_f64().unwrap_or(full) / full).clamp(0.0, 1.0) as f32;
                let before = weights.len();
                weights.extend(nodes.take(room).filter_map(morph).map(|morph| (morph, weight)));
                room = room.saturating_sub((weights.len() - before).max(1));
                if weights.len() == before && warnings.len() < 1000 {
                    warnings.push(format!(
                        "the VRM's expression {name:.40?} names a missing morph target"
                    ));
                }
            }
            let renamed = RENAMED.iter().find(|(old, _)| is_old && old.eq_ignore_ascii_case(name));
            expressions.insert(renamed.map_or(name, |(_, new)| new).into(), weights);
        }
        let (springs, colliders) = vrm_springs::read(document, targets.joint_of_node, warnings);
        Some(Self {
            springs,
            colliders,
            forward: if is_old { Vec3::NEG_Z } else { Vec3::Z },
            humanoid,
            expressions,
            looks_by_expression: json["lookAt"]["type"] == "expression"
                || json["firstPerson"]["lookAtTypeName"] == "BlendShape",
        })
    }
}

/// A table's named entries. Version 1.0 has an object, and 0.x an array whose items hold their names
/// under one of `keys`.
fn entries<'a>(table: &'a Value, keys: &'a [&str]) -> impl Iterator<Item = (&'a str, &'a Value)> {
    let named = |entry: &'a Value| {
        let mut names = keys.iter().filter_map(|&key| entry[key].as_str());
        Some((names.find(|name| !["", "unknown"].contains(name))?, entry))
    };
    let listed = table.as_array().into_iter().flatten().filter_map(named);
    listed
        .chain(table.as_object().into_iter().flatten().map(|(name, entry)| (name.as_str(), entry)))
}
