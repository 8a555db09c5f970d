//! Takes as glTF animations.

use ff_rig::Pose;
use glam::{Quat, Vec3};
use serde_json::{Value, json};

use super::buffer::{Buffer, Usage, push};
use crate::export::takes::Take;

/// Every property of every joint is keyed, so that no player keeps a value from the clip before.
pub(super) fn animation(buffer: &mut Buffer, take: &Take, joint_count: usize) -> Value {
    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    for joint in 0..joint_count {
        let vectors = |value: &dyn Fn(&Pose) -> Vec3| -> Vec<_> {
            take.poses.iter().map(|pose| value(pose).to_array()).collect()
        };
        let translations = vectors(&|pose| pose.translations[joint]);
        let scales = vectors(&|pose| pose.scales.get(joint).copied().unwrap_or(Vec3::ONE));
        let tracks = [
            ("translation", sampler(buffer, &take.times, &translations)),
            ("rotation", sampler(buffer, &take.times, &rotations(take, joint))),
            ("scale", sampler(buffer, &take.times, &scales)),
        ];
        for (path, sampler) in tracks {
            let target = json!({ "node": joint, "path": path });
            channels.push(json!({ "sampler": push(&mut samplers, sampler), "target": target }));
        }
    }
    json!({ "name": take.name, "samplers": samplers, "channels": channels })
}

/// Of unit length, and each on the same side as the last, for players that blend them naively.
fn rotations(take: &Take, joint: usize) -> Vec<[f32; 4]> {
    let nearest = |last: &mut Quat, pose: &Pose| {
        let rotation = pose.rotations[joint].normalize();
        *last = if rotation.dot(*last) < 0.0 { -rotation } else { rotation };
        Some(last.to_array())
    };
    take.poses.iter().scan(Quat::IDENTITY, nearest).collect()
}

/// A track that never changes keeps only its ends.
fn sampler<const N: usize>(buffer: &mut Buffer, times: &[f32], values: &[[f32; N]]) -> Value {
    let is_still = values.iter().all(|value| *value == values[0]);
    let keys = (0..times.len()).step_by(if is_still { (times.len() - 1).max(1) } else { 1 });
    json!({
        "input": buffer.floats(Usage::Times, keys.clone().map(|key| [times[key]])),
        "output": buffer.floats(Usage::Other, keys.map(|key| values[key])),
    })
}
