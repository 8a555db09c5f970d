//! Skeletons of every size around the eight joints that are worked on at once, against plain maths.

use std::time::Duration;

use ff_rig::glam::{Quat, Vec3};
use ff_rig::{Clip, ClipView, Error, Playback, Pose, Skeleton, Track, blend, blend_many};
use proptest::prelude::*;

use crate::common::{config, model, poses_of, tree};

fn sized<const N: usize>() -> impl Strategy<Value = [Pose; N]> {
    (1..36usize).prop_flat_map(|joints| prop::array::uniform(poses_of(joints)))
}

/// Slerp by its definition.
fn slerp(from: Quat, to: Quat, t: f32) -> Quat {
    let turn = from.normalize().inverse() * to.normalize();
    let shorter = if turn.w < 0.0 { -turn } else { turn };
    from * Quat::from_scaled_axis(shorter.to_scaled_axis() * t)
}

#[track_caller]
fn assert_between(found: &Pose, [from, to]: [&Pose; 2], share: impl Fn(usize) -> f32) {
    for (joint, rotation) in found.rotations.iter().enumerate() {
        let t = share(joint);
        let off = slerp(from.rotations[joint], to.rotations[joint], t).inverse() * *rotation;
        let degrees = 2.0 * off.xyz().length().asin().to_degrees();
        assert!(degrees < 0.01 && rotation.is_normalized(), "joint {joint} is {degrees}° out");
        for part in [|it: &Pose| it.translations.clone(), |it: &Pose| it.scales.clone()] {
            assert!(
                part(found)[joint].abs_diff_eq(part(from)[joint].lerp(part(to)[joint], t), 1e-5)
            );
        }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_blend_is_within_a_hundredth_of_a_degree_of_slerp(
        [from, to] in sized(),
        weight in 0.0f32..=1.0,
        is_masked: bool,
    ) {
        let share = |joint: usize| if is_masked { (joint % 5) as f32 / 4.0 } else { 1.0 };
        let mask = Vec::from_iter((0..from.rotations.len()).map(share).filter(|_| is_masked));
        let mut pose = from.clone();
        blend(&mut pose, &to, weight, &mask).unwrap();
        assert_between(&pose, [&from, &to], |joint| weight * share(joint));
    }

    #[test]
    fn so_is_a_sample_of_an_owned_or_a_borrowed_clip(keys in sized::<3>(), milliseconds in 0..2000u64) {
        let clip = Clip::from_poses("", &keys, Duration::from_secs(2)).unwrap();
        let (tracks, time) = (Vec::from_iter(clip.tracks().iter().map(Track::view)), Duration::from_millis(milliseconds));
        let (skeleton, key) = (tree(keys[0].clone()), milliseconds as usize / 1000);
        for view in [clip.view(), ClipView::new(&tracks).unwrap()] {
            let mut pose = keys[2].clone();
            view.sample(&skeleton, time, Playback::Clamp, &mut pose).unwrap();
            assert_between(&pose, [&keys[key], &keys[key + 1]], |_| time.subsec_millis() as f32 / 1e3);
        }
    }

    #[test]
    fn each_joint_is_averaged_as_it_would_be_alone(poses in sized::<3>()) {
        let average = |[a, b, c]: &[Pose; 3]| {
            let mut pose = a.clone();
            blend_many(&[(a.view(), 0.2), (b.view(), 0.5), (c.view(), 0.7)], &mut pose).unwrap();
            pose
        };
        let whole = average(&poses);
        for joint in 0..whole.rotations.len() {
            let alone = average(&poses.each_ref().map(|pose| Pose {
                translations: vec![pose.translations[joint]],
                rotations: vec![pose.rotations[joint]],
                scales: vec![pose.scales[joint]],
            }));
            let mean = poses.iter().zip([0.2, 0.5, 0.7]).map(|(pose, weight)| pose.translations[joint] * weight).sum::<Vec3>() / 1.4;
            prop_assert!(whole.translations[joint].abs_diff_eq(mean, 1e-5));
            prop_assert!(whole.scales[joint].abs_diff_eq(alone.scales[0], 1e-5));
            prop_assert!(whole.rotations[joint].abs_diff_eq(alone.rotations[0], 1e-5));
        }
    }

    #[test]
    fn model_space_is_the_product_of_the_matrices([pose] in sized()) {
        let skeleton = tree(pose.clone());
        for (found, expected) in skeleton.model_rest().unwrap().iter().zip(model(&skeleton, &pose)) {
            prop_assert!(found.abs_diff_eq(expected, 2e-4), "{found} ≠ {expected}");
        }
    }

    #[test]
    fn a_bad_number_is_found_in_any_joint_and_changes_nothing([good] in sized(), place: prop::sample::Index, part in 0..3) {
        let (skeleton, joint, mut bad) = (tree(good.clone()), place.index(good.rotations.len()), good.clone());
        match part {
            0 => bad.translations[joint].z = f32::NAN,
            1 => bad.rotations[joint] = Quat::from_array([0.0; 4]),
            _ => bad.scales[joint].x = f32::INFINITY,
        }
        let (mut pose, mut joints) = (good.clone(), skeleton.model_rest().unwrap());
        let errors: [Result<(), Error>; 3] = [
            blend(&mut pose, &bad, 0.5, &[]),
            blend_many(&[(good.view(), 1.0), (bad.view(), 1.0)], &mut pose),
            Skeleton::to_model(&skeleton, &bad, &mut joints),
        ];
        for error in errors {
            let message = error.unwrap_err().to_string();
            prop_assert!(message.contains(&format!("joint {joint}")), "{message}");
        }
        prop_assert_eq!((pose, joints), (good, skeleton.model_rest().unwrap()));
    }
}
