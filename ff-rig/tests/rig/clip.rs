use std::time::Duration;

use ff_rig::Interpolation::{Cubic, Linear, Step};
use ff_rig::Playback::{Clamp, Loop};
use ff_rig::glam::{Quat, Vec3};
use ff_rig::{Clip, Error, Interpolation, Pose, Track};

use crate::common::{JOINTS, assert_same_turn, sample, skeleton};

/// Moves joint 0 along x.
fn slide(interpolation: Interpolation, times: &[f32], xs: &[f32]) -> Result<Clip, Error> {
    let values: Vec<_> = xs.iter().map(|&x| Vec3::new(x, 0.0, 0.0)).collect();
    Clip::new("slide", [Track::translation(0, interpolation, times, values)])
}

fn x_at(clip: &Clip, seconds: f32) -> f32 {
    sample(clip, seconds, Clamp).translations[0].x
}

#[test]
fn steps_change_exactly_at_their_keys() {
    let times: Vec<_> = (0..200).map(|frame| frame as f32 / 30.0).collect();
    let clip = slide(Step, &times, &times).unwrap();
    for pair in times.windows(2) {
        assert_eq!(x_at(&clip, pair[1] - 1e-5), pair[0]);
        assert_eq!(x_at(&clip, pair[1]), pair[1]);
    }
}

#[test]
fn linear_keys_hold_at_both_ends_and_jump_at_a_repeated_time() {
    let clip = slide(Linear, &[1.0, 2.0, 2.0, 4.0], &[3.0, 5.0, 10.0, 0.0]).unwrap();
    assert_eq!([0.0, 1.5, 2.0, 3.0, 9.0].map(|at| x_at(&clip, at)), [3.0, 4.0, 10.0, 5.0, 0.0]);
    assert_eq!(sample(&clip, 5.5, Loop).translations[0].x, 4.0);
}

#[test]
fn cubic_keys_reproduce_a_cubic() {
    let (curve, slope) = (|t: f32| t * t * t - 2.0 * t, |t: f32| 3.0 * t * t - 2.0);
    let times = [0.0, 0.3, 2.0];
    let mut values = times.map(|t| [slope(t), curve(t), slope(t)]).concat();
    (values[0], values[8]) = (99.0, 99.0);
    let clip = slide(Cubic, &times, &values).unwrap();
    for t in (0..=40).map(|step| step as f32 / 20.0) {
        assert!((x_at(&clip, t) - curve(t)).abs() < 1e-5, "at {t}");
    }
}

#[test]
fn rotations_turn_evenly_the_short_way_whatever_their_length() {
    for angle in [0.0, 0.01, 0.06, 0.07, 1.0, 3.1] {
        let keys = [Quat::IDENTITY * 3.0, Quat::from_rotation_y(angle) * -0.5];
        let clip = Clip::new("turn", [Track::rotation(1, Linear, [0.0, 1.0], keys)]).unwrap();
        for t in [0.0, 0.2, 0.7, 1.0] {
            assert_same_turn(
                sample(&clip, t, Clamp).rotations[1],
                Quat::from_rotation_y(angle * t),
            );
        }
    }
}

#[test]
fn a_cubic_rotation_through_zero_stays_a_rotation() {
    let (flat, key) = (Quat::from_array([0.0; 4]), Quat::from_rotation_x(1.0));
    let keys = [flat, key, flat, flat, -key, flat];
    let clip = Clip::new("flip", [Track::rotation(0, Cubic, [0.0, 1.0], keys)]).unwrap();
    for t in [0.25, 0.5, 0.75] {
        assert_same_turn(sample(&clip, t, Clamp).rotations[0], key);
    }
}

#[test]
fn what_a_clip_leaves_alone_is_at_rest() {
    let clip = Clip::new("grow", [Track::scale(2, Step, [0.0], [Vec3::splat(2.0)])]).unwrap();
    let mut expected = skeleton().rest().clone();
    expected.scales[2] = Vec3::splat(2.0);
    assert_eq!(sample(&clip, 7.0, Loop), expected);
    assert_eq!(&sample(&Clip::new("empty", []).unwrap(), 7.0, Loop), skeleton().rest());
}

#[test]
fn a_loop_is_exact_after_years() {
    let clip = slide(Linear, &[0.0, 17.0 / 24.0], &[0.0, 1.0]).unwrap();
    let x_after = |time| {
        let mut pose = Pose::identity(JOINTS);
        clip.sample(&skeleton(), time, Loop, &mut pose).unwrap();
        pose.translations[0].x
    };
    for phase in [1, 16_667, 700_000].map(Duration::from_micros) {
        assert!(x_after(phase) > 0.0);
        for loops in [1, 3_000_000, u32::MAX] {
            assert_eq!(x_after(clip.duration() * loops + phase), x_after(phase));
        }
    }
    assert!((0.0..=1.0).contains(&x_after(Duration::MAX)));
}

#[test]
fn the_lead_in_and_the_end_can_be_cut() {
    let clip = slide(Step, &[5.1, 5.6, 6.2], &[1.0, 2.0, 3.0]).unwrap().without_lead_in();
    assert!((clip.duration().as_secs_f32() - 1.1).abs() < 1e-6);
    assert_eq!([0.0, 0.6, 9.0].map(|at| x_at(&clip, at)), [1.0, 2.0, 3.0]);
    assert_eq!(x_at(&clip.with_duration(Duration::from_secs(1)), 9.0), 2.0);
}

#[test]
fn bad_keys_are_named() {
    let count = |times, values| Err(Error::WrongValueCount { joint: 0, times, values });
    assert_eq!(slide(Linear, &[], &[]), count(0, 0));
    assert_eq!(slide(Cubic, &[0.0], &[1.0]), count(1, 1));
    for bad in [f32::NAN, f32::INFINITY, -1e30] {
        let (joint, key) = (0, 1);
        assert_eq!(slide(Step, &[0.0, bad], &[0.0; 2]), Err(Error::InvalidKeyTime { joint, key }));
        let tangent = slide(Cubic, &[0.0, 1.0], &[0.0, 0.0, 0.0, bad, 0.0, 0.0]);
        assert_eq!(tangent, Err(Error::InvalidKeyValue { joint, key }));
    }
    assert_eq!(
        slide(Step, &[1.0, 0.5], &[0.0; 2]),
        Err(Error::InvalidKeyTime { joint: 0, key: 1 })
    );
    let zero = Track::rotation(3, Step, [0.0], [Quat::from_array([0.0; 4])]);
    assert_eq!(Clip::new("", [zero]), Err(Error::InvalidKeyValue { joint: 3, key: 0 }));
}

#[test]
fn a_pose_that_does_not_fit_is_left_alone() {
    let attempt = |joint, scale, pose: &Pose| {
        let clip = Clip::new("", [Track::scale(joint, Step, [0.0], [Vec3::splat(scale)])]).unwrap();
        let mut written = pose.clone();
        let result = clip.sample(&skeleton(), Duration::ZERO, Loop, &mut written);
        assert_eq!(&written == pose, result.is_err());
        result
    };
    let unscaled = Pose { scales: vec![], ..Pose::identity(JOINTS) };
    assert_eq!(attempt(4, 1.0, &unscaled), Ok(()));
    assert_eq!(attempt(4, 2.0, &unscaled), Err(Error::ScalesNeeded { joint: 4 }));
    let (joint, joint_count) = (usize::MAX, JOINTS);
    assert_eq!(attempt(joint, 1.0, &unscaled), Err(Error::JointOutOfRange { joint, joint_count }));
    let short = Error::LengthMismatch { name: "translations", expected: JOINTS, found: 2 };
    assert_eq!(attempt(0, 1.0, &Pose::identity(2)), Err(short));
}
