//! Evaluates a glTF file straight from its JSON, as the specification describes it.

use glam::{Mat4, Quat, Vec3, Vec4};
use serde_json::Value;

use super::Moment;
use super::source::{Source, index, list};

fn numbers(value: &Value) -> Option<Vec<f32>> {
    value.as_array().map(|items| items.iter().map(|x| x.as_f64().unwrap() as f32).collect())
}

fn parent(source: &Source, node: usize) -> Option<usize> {
    list(&source.json["nodes"])
        .iter()
        .position(|other| list(&other["children"]).contains(&node.into()))
}

pub(super) fn to_scene(source: &Source, node: usize, moment: Moment) -> Mat4 {
    let json = &source.json["nodes"][node];
    let property = |path: &str, default: &[f32]| {
        let animated = moment.and_then(|(clip, seconds)| {
            let animation = &source.json["animations"][clip];
            let drives = |c: &&Value| c["target"]["node"] == node && c["target"]["path"] == path;
            let channel = list(&animation["channels"]).iter().find(drives)?;
            Some(sample(source, &animation["samplers"][index(&channel["sampler"])?], seconds))
        });
        animated.or(numbers(&json[path])).unwrap_or(default.to_vec())
    };
    let local = match numbers(&json["matrix"]) {
        Some(matrix) => Mat4::from_cols_slice(&matrix),
        None => Mat4::from_scale_rotation_translation(
            Vec3::from_slice(&property("scale", &[1.0; 3])),
            Quat::from_slice(&property("rotation", &[0.0, 0.0, 0.0, 1.0])).normalize(),
            Vec3::from_slice(&property("translation", &[0.0; 3])),
        ),
    };
    parent(source, node).map_or(local, |parent| to_scene(source, parent, moment) * local)
}

fn sample(source: &Source, sampler: &Value, seconds: f32) -> Vec<f32> {
    let (times, values) =
        (source.read(&sampler["input"]).concat(), source.read(&sampler["output"]));
    let cubic = sampler["interpolation"] == "CUBICSPLINE";
    let value = |key: usize| &values[if cubic { 3 * key + 1 } else { key }];
    let Some(key) = times.iter().rposition(|&time| time <= seconds) else {
        return value(0).clone();
    };
    if key + 1 == times.len() || sampler["interpolation"] == "STEP" {
        return value(key).clone();
    }
    let span = times[key + 1] - times[key];
    let t = (seconds - times[key]) / span;
    let terms = if cubic {
        let (t2, t3) = (t * t, t * t * t);
        vec![
            (2.0 * t3 - 3.0 * t2 + 1.0, value(key)),
            (span * (t3 - 2.0 * t2 + t), &values[3 * key + 2]),
            (-2.0 * t3 + 3.0 * t2, value(key + 1)),
            (span * (t3 - t2), &values[3 * key + 3]),
        ]
    } else if value(key).len() == 4 {
        let dot = Vec4::from_slice(value(key)).dot(Vec4::from_slice(value(key + 1)));
        let angle = dot.abs().min(1.0).acos().max(1e-4);
        let share = |t: f32| (angle * t).sin() / angle.sin();
        vec![(share(1.0 - t), value(key)), (dot.signum() * share(t), value(key + 1))]
    } else {
        vec![(1.0 - t, value(key)), (t, value(key + 1))]
    };
    (0..value(key).len())
        .map(|i| terms.iter().map(|(share, value)| share * value[i]).sum())
        .collect()
}

/// Every triangle with three distinct corners, counter-clockwise.
pub(super) fn triangles(source: &Source, moment: Moment) -> Vec<[Vec3; 3]> {
    let mut triangles = Vec::new();
    for (node, json) in list(&source.json["nodes"]).iter().enumerate() {
        let Some(mesh) = index(&json["mesh"]) else { continue };
        let matrices = match index(&json["skin"]) {
            Some(skin) => joint_matrices(source, &source.json["skins"][skin], moment),
            None => vec![to_scene(source, node, moment)],
        };
        for primitive in list(&source.json["meshes"][mesh]["primitives"]) {
            let attribute = |name: &str| primitive["attributes"].get(name).map(|a| source.read(a));
            let bind: Vec<_> =
                attribute("POSITION").unwrap().iter().map(|p| Vec3::from_slice(p)).collect();
            let influences = attribute("JOINTS_0").zip(attribute("WEIGHTS_0"));
            let posed = |vertex: usize| {
                let matrix = influences.as_ref().map_or(matrices[0], |(joints, weights)| {
                    let total: f32 = weights[vertex].iter().sum();
                    let term = |i: usize| matrices[joints[vertex][i] as usize] * weights[vertex][i];
                    (term(0) + term(1) + term(2) + term(3)) / total
                });
                (matrix * bind[vertex].extend(1.0)).truncate()
            };
            let corners: Vec<usize> = match primitive.get("indices") {
                Some(indices) => source.read(indices).iter().map(|i| i[0] as usize).collect(),
                None => (0..bind.len()).collect(),
            };
            for &[a, b, c] in corners.as_chunks().0 {
                if bind[a] != bind[b] && bind[b] != bind[c] && bind[c] != bind[a] {
                    let mirrored = matrices[0].determinant() < 0.0;
                    triangles.push(if mirrored { [a, c, b] } else { [a, b, c] }.map(posed));
                }
            }
        }
    }
    triangles
}

fn joint_matrices(source: &Source, skin: &Value, moment: Moment) -> Vec<Mat4> {
    let inverse_binds = skin.get("inverseBindMatrices").map(|accessor| source.read(accessor));
    let matrix = |(joint, node): (usize, &Value)| {
        let inverse_bind = inverse_binds.as_ref().map(|all| Mat4::from_cols_slice(&all[joint]));
        to_scene(source, index(node).unwrap(), moment) * inverse_bind.unwrap_or_default()
    };
    list(&skin["joints"]).iter().enumerate().map(matrix).collect()
}
