//! Small rigs and random poses.

use std::time::Duration;

use ff_rig::glam::{Affine3A, Quat, Vec3};
use ff_rig::{Clip, Playback, Pose, Skeleton};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) const JOINTS: usize = 5;

/// The leg is listed between the chest and its children.
pub(crate) fn skeleton() -> Skeleton {
    let rest = Pose { translations: vec![Vec3::Y; JOINTS], ..Pose::identity(JOINTS) };
    Skeleton::new(["hips", "chest", "leg", "arm", "hand"], [-1, 0, 0, 1, 3], rest).unwrap()
}

pub(crate) fn sample(clip: &Clip, seconds: f32, playback: Playback) -> Pose {
    let mut pose = Pose::identity(JOINTS);
    clip.sample(&skeleton(), Duration::from_secs_f32(seconds), playback, &mut pose).unwrap();
    pose
}

/// Plain forward kinematics.
pub(crate) fn model(skeleton: &Skeleton, pose: &Pose) -> Vec<Affine3A> {
    let mut model: Vec<Affine3A> = Vec::new();
    for (j, &parent) in skeleton.parents().iter().enumerate() {
        let (scale, rotation, translation) =
            (pose.scales[j], pose.rotations[j], pose.translations[j]);
        let local = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
        model.push(usize::try_from(parent).map_or(local, |parent| model[parent] * local));
    }
    model
}

pub(crate) fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Each joint has two children.
pub(crate) fn tree(rest: Pose) -> Skeleton {
    let joints = 0..rest.rotations.len() as i16;
    let parents = Vec::from_iter(joints.clone().map(|joint| (joint + 1) / 2 - 1));
    Skeleton::new(joints.map(|joint| format!("joint {joint}")), parents, rest).unwrap()
}

pub(crate) fn poses() -> impl Strategy<Value = Pose> {
    poses_of(JOINTS)
}

pub(crate) fn poses_of(joints: usize) -> impl Strategy<Value = Pose> {
    let vectors = |low: f32, high: f32| {
        prop::collection::vec(prop::array::uniform3(low..high).prop_map(Vec3::from), joints)
    };
    (vectors(-1.0, 1.0), vectors(-3.0, 3.0), vectors(0.5, 2.0)).prop_map(
        |(translations, turns, scales)| {
            let rotations = turns.into_iter().map(Quat::from_scaled_axis).collect();
            Pose { translations, rotations, scales }
        },
    )
}

#[track_caller]
pub(crate) fn assert_same_turn(found: Quat, expected: Quat) {
    let same = found.abs_diff_eq(expected, 1e-5) || found.abs_diff_eq(-expected, 1e-5);
    assert!(same, "{found} ≠ {expected}");
}

#[track_caller]
pub(crate) fn assert_close(found: &Pose, expected: &Pose) {
    for joint in 0..JOINTS {
        let close = found.translations[joint].abs_diff_eq(expected.translations[joint], 1e-5)
            && found.scales[joint].abs_diff_eq(expected.scales[joint], 1e-5);
        assert!(close, "joint {joint}: {found:?} ≠ {expected:?}");
        assert_same_turn(found.rotations[joint], expected.rotations[joint]);
    }
}
