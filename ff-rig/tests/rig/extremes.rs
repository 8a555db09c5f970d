//! Every per-frame call on NaN, infinite, huge, empty and mismatched input.

use std::time::Duration;

use ff_rig::Interpolation::{Cubic, Linear, Step};
use ff_rig::glam::{Affine3A, Quat, Vec3};
use ff_rig::{Clip, Error, Inertializer, Mirror, MirrorSettings, Playback, Pose, RootMotion};
use ff_rig::{Skeleton, Track, add_layer, blend, blend_many, make_additive};
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::{JOINTS, assert_close, config, poses, poses_of, skeleton};

const FRAME: Duration = Duration::from_millis(16);

fn extreme() -> impl Strategy<Value = f32> {
    const VALUES: &[f32] =
        &[f32::NAN, f32::INFINITY, f32::MIN, 1e15, -1e15, 1e9, 1e-5, 1e-20, 1e-40, 0.0, -1.0];
    select(VALUES)
}

pub(crate) fn number() -> impl Strategy<Value = f32> {
    prop_oneof![0.0_f32..1.0, extreme()]
}

pub(crate) fn time() -> impl Strategy<Value = Duration> {
    let nanoseconds = [0, 1, 16_000_000, 1 << 50, u64::MAX].map(Duration::from_nanos);
    select([&nanoseconds[..], &[Duration::MAX]].concat())
}

fn pose() -> impl Strategy<Value = Pose> {
    pose_of(JOINTS)
}

/// A good pose with up to three faults, each an extreme value or a wrong length.
pub(crate) fn pose_of(joints: usize) -> impl Strategy<Value = Pose> {
    let faults = prop::collection::vec((0..9, 0..joints, extreme()), 0..4);
    fn spoil((mut pose, mut faults): (Pose, Vec<(i32, usize, f32)>)) -> Pose {
        faults.sort_by_key(|fault| fault.0);
        for (kind, joint, value) in faults {
            match kind {
                0 | 1 => pose.translations[joint][joint % 3] = value,
                2 => pose.rotations[joint] *= value,
                3 | 4 => pose.scales[joint] *= value,
                5 => pose.scales.fill(Vec3::splat(value)),
                6 => pose.translations.resize(joint * 2, Vec3::ZERO),
                7 => pose.rotations.resize(joint * 2, Quat::IDENTITY),
                _ => pose.scales.truncate(joint / 2),
            }
        }
        pose
    }
    (poses_of(joints), faults).prop_map(spoil)
}

fn mask() -> impl Strategy<Value = Vec<f32>> {
    let weight = prop_oneof![6 => 0.0_f32..1.0, 1 => extreme()];
    select(&[0, 1, JOINTS, JOINTS][..])
        .prop_flat_map(move |length| prop::collection::vec(weight.clone(), length))
}

/// The call leaves a finite pose, or fails and leaves the pose as it was.
#[track_caller]
pub(crate) fn finite_or_untouched<T>(
    pose: &Pose,
    call: impl FnOnce(&mut Pose) -> Result<T, Error>,
) -> Option<T> {
    let mut after = pose.clone();
    let outcome = call(&mut after).ok();
    if outcome.is_some() {
        let mut vectors = after.translations.iter().chain(&after.scales);
        assert!(vectors.all(|vector| vector.is_finite()), "{after:?}");
        assert!(after.rotations.iter().all(|rotation| rotation.is_finite()), "{after:?}");
    } else {
        // As text, since NaN does not equal itself.
        assert_eq!(format!("{after:?}"), format!("{pose:?}"));
    }
    outcome
}

/// A clip of whatever keys the pose has, if they are accepted.
fn clip(keys: &Pose, end: f32, kind: usize) -> Option<Clip> {
    let (interpolation, count) = [(Linear, 2), (Step, 2), (Cubic, 6)][kind];
    let vectors = |keys: &[Vec3]| keys.iter().copied().cycle().take(count).collect::<Vec<_>>();
    let rotations: Vec<_> = keys.rotations.iter().copied().cycle().take(count).collect();
    let tracks = [
        Track::translation(0, interpolation, [0.0, end], vectors(&keys.translations)),
        Track::rotation(0, interpolation, [0.0, end], rotations),
        Track::scale(kind * 3, interpolation, [0.0, end], vectors(&keys.scales)),
    ];
    Clip::new("extreme", tracks).ok()
}

fn with_rest(rest: Pose) -> Skeleton {
    let names = ["hips", "leg.L", "leg.R", "foot.L", "foot.R"];
    Skeleton::new(names, [-1, 0, 0, 1, 2], rest).unwrap_or_else(|_| skeleton())
}

#[test]
fn a_jump_that_swings_past_the_largest_value_still_fades() {
    let (near, mut far) = (Pose::identity(JOINTS), Pose::identity(JOINTS));
    far.translations[0].x = 1e15;
    let mut state = Inertializer::new(JOINTS);
    state.transition([&far, &far, &near, &near], FRAME).unwrap();
    for _ in 0..1_000 {
        far.clone_from(&near);
        state.step(0.1, FRAME, &mut far).unwrap();
    }
    assert_close(&far, &near);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4_000, ..config() })]

    #[test]
    fn blending(a in pose(), b in pose(), weights in [number(), number()], mask in mask()) {
        finite_or_untouched(&a, |pose| blend(pose, &b, weights[0], &mask));
        finite_or_untouched(&a, |pose| add_layer(pose, &b, weights[0], &mask));
        finite_or_untouched(&a, |pose| make_additive(pose, &b));
        let both = [(a.view(), weights[0]), (b.view(), weights[1])];
        for count in 0..3 {
            finite_or_untouched(&Pose::identity(JOINTS), |pose| blend_many(&both[..count], pose));
        }
    }

    #[test]
    fn sampling_and_root_motion(
        [rest, keys, output] in [pose(), pose(), pose()],
        (end, kind) in (number(), 0..3_usize),
        [now, time_step] in [time(), time()],
        playback in select(&[Playback::Loop, Playback::Clamp][..]),
    ) {
        let skeleton = with_rest(rest);
        let root = RootMotion::new(&skeleton, kind, Vec3::Y).ok();
        if let Some(root) = &root {
            let taken = finite_or_untouched(&output, |pose| root.extract(&skeleton, pose));
            prop_assert!(taken.is_none_or(|taken| taken.is_finite()));
        }
        if let Some(clip) = clip(&keys, end, kind) {
            finite_or_untouched(&output, |pose| clip.sample(&skeleton, now, playback, pose));
            let motion = root.and_then(|root| root.motion(&skeleton, &clip, now, playback, time_step).ok());
            prop_assert!(motion.is_none_or(|motion| motion.is_finite()), "{motion:?}");
        }
    }

    #[test]
    fn mirroring_and_model_space([rest, pose] in [pose(), pose()], value in number(), room in 4..7_usize) {
        let skeleton = with_rest(rest);
        if let Ok(mirror) = Mirror::new(&skeleton, &MirrorSettings::default()) {
            finite_or_untouched(&pose, |pose| mirror.apply(pose));
        }
        for transform in [Affine3A::from_translation(Vec3::X * value), Affine3A::from_rotation_x(value)] {
            finite_or_untouched(&pose, |pose| skeleton.carry(transform, pose));
        }
        let mut model = vec![Affine3A::ZERO; room];
        match skeleton.to_model(&pose, &mut model) {
            Ok(()) => prop_assert!(model.iter().all(Affine3A::is_finite)),
            Err(_) => prop_assert_eq!(model, vec![Affine3A::ZERO; room]),
        }
    }

    #[test]
    fn carrying_the_body_and_cutting_on_the_move(
        [rest, old, new] in [pose(), pose(), pose()],
        (value, hips, span) in (number(), 0..=JOINTS, time()),
        good in poses(),
    ) {
        let (skeleton, mut state) = (with_rest(rest), Inertializer::new(JOINTS));
        let motions = [Affine3A::from_translation(Vec3::X * value), Affine3A::from_rotation_y(value)];
        for motion in motions {
            finite_or_untouched(&old, |pose| skeleton.carry_body(hips, motion, pose));
        }
        let mut sides = [good.clone(), old, new.clone(), new];
        let allocations = allocation_counter::measure(|| {
            state.transition_moving(&skeleton, hips, sides.each_mut(), motions, span).ok();
        });
        prop_assert_eq!(allocations.count_total, 0);
        prop_assert!(finite_or_untouched(&good, |pose| state.step(0.1, FRAME, pose)).is_some());
    }

    #[test]
    fn an_inertializer_recovers(
        [old, new, shown] in [pose(), pose(), pose()],
        good in poses(),
        half_life in number(),
        [span, time_step] in [time(), time()],
    ) {
        let mut state = Inertializer::new(JOINTS);
        if state.transition([&good, &old, &new, &new], span).is_err() {
            prop_assert_eq!(&state, &Inertializer::new(JOINTS));
        }
        let before = state.clone();
        if finite_or_untouched(&shown, |pose| state.step(half_life, time_step, pose)).is_none() {
            prop_assert_eq!(&state, &before);
        }

        prop_assert!(finite_or_untouched(&good, |pose| state.step(0.1, FRAME, pose)).is_some());
        let mut settled = good.clone();
        state.step(0.1, Duration::from_secs(10), &mut settled)?;
        assert_close(&settled, &good);
    }
}
