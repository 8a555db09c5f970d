//! The gaze, the eyes, and morph targets that blink and look.

use core::time::Duration;

use ff_idle::glam::{Affine3A, Quat, Vec2, Vec3, vec3};
use ff_idle::{Error, EyeMotion, Eyes, Frame, Gaze, GazeFrame, GazeSettings, MorphBinding};
use proptest::prelude::*;

use crate::common::seeded;

fn gaze(seed: u64) -> Gaze {
    Gaze::new(seed, &GazeSettings::default()).unwrap()
}

#[test]
fn saccades_are_small_quick_and_a_few_a_second_at_most() {
    let (mut gaze, step) = (gaze(3), Duration::from_millis(1));
    let path = Vec::from_iter((0..60_000).map(|_| gaze.step(None, step).unwrap().saccade));
    assert!(path.iter().all(|at| at.x.abs() <= 0.09 && at.y.abs() <= 0.045));
    let moving = Vec::from_iter(path.windows(2).map(|pair| pair[0] != pair[1]));
    let jumps = Vec::from_iter(moving.chunk_by(|a, b| a == b).filter(|run| run[0]).map(<[_]>::len));
    assert!((30..100).contains(&jumps.len()), "{} saccades in a minute", jumps.len());
    assert!(jumps.iter().all(|&milliseconds| milliseconds < 50), "{jumps:?}");
}

#[test]
fn a_seed_gives_the_same_gaze_at_any_frame_rate_with_no_allocation() {
    let after = |seed, steps: u32| {
        let (mut gaze, mut frame) = (gaze(seed), GazeFrame::default());
        let allocations = allocation_counter::measure(|| {
            gaze.step(None, Duration::from_secs(20)).unwrap();
            for _ in 0..steps {
                frame = gaze.step(Some(Vec3::X), Duration::from_millis(240) / steps).unwrap();
            }
        });
        assert_eq!(allocations.count_total, 0);
        frame
    };
    let (coarse, fine) = (after(1, 2), after(1, 60));
    assert!(
        coarse.saccade.abs_diff_eq(fine.saccade, 1e-6) && coarse.saccade != after(2, 2).saccade
    );
    assert!((coarse.head.weight - fine.head.weight).abs() < 1e-5);
}

#[test]
fn the_eyes_lead_the_head_by_their_half_lives_and_both_let_go() {
    let mut gaze = gaze(1);
    assert_eq!(gaze.step(Some(Vec3::X), Duration::ZERO).unwrap().head.point, Vec3::X);
    let early = gaze.step(Some(Vec3::NEG_X), Duration::from_millis(30)).unwrap();
    assert!(early.eyes.point.x.abs() < 1e-3 && early.head.point.x > 0.9);
    let later = gaze.step(Some(Vec3::NEG_X), Duration::from_millis(150)).unwrap();
    assert!(later.eyes.point.x < -0.99 && later.head.point.x.abs() < 1e-3);
    gaze.step(None, Duration::from_secs(3)).unwrap();
    assert_eq!(gaze.step(None, Duration::ZERO).unwrap().head.weight, 0.0);
    assert_eq!(gaze.step(Some(Vec3::NAN), Duration::ZERO), Err(Error::InvalidTarget));
    assert!(Gaze::new(1, &GazeSettings::default().with_max_interval(0.2)).is_err());
}

#[test]
fn each_eye_points_at_the_target_whatever_its_axes() {
    let (forward, target) = (Vec3::NEG_X, vec3(-0.5, 1.1, 0.15));
    let turns =
        [Quat::from_rotation_x(1.0), Quat::from_rotation_z(2.0), Quat::from_rotation_y(-0.7)];
    let places = [Vec3::Y, vec3(-0.1, 1.0, 0.03), vec3(-0.1, 1.0, -0.03)];
    let rest = [0, 1, 2].map(|at| {
        Affine3A::from_scale_rotation_translation(Vec3::splat(0.01), turns[at], places[at])
    });
    let eyes = Eyes::new(&rest, 0, [Some(1), Some(2)], Vec3::Y, forward).unwrap();
    let mut frame = gaze(1).step(Some(target), Duration::ZERO).unwrap();
    frame.saccade = Vec2::ZERO;
    let mut added = [Quat::IDENTITY; 3];
    let angles = eyes.aim(&frame, &rest, &mut added).unwrap();
    assert!(angles.x > 0.2 && angles.y > 0.1, "{angles}");
    for eye in [1, 2] {
        let looks = turns[eye] * added[eye] * turns[eye].inverse() * forward;
        assert!(looks.abs_diff_eq((target - places[eye]).normalize(), 1e-4));
    }
    // In a left-handed space that target is on its right, and the joints turn just as they did.
    let mut mirrored = [Quat::IDENTITY; 3];
    let seen = eyes.left_handed().aim(&frame, &rest, &mut mirrored).unwrap();
    assert!(seen == angles.with_x(-angles.x) && mirrored[1].abs_diff_eq(added[1], 1e-6));
    assert!(eyes.aim(&frame, &rest[..2], &mut added).is_err());
    assert!(Eyes::new(&rest, 3, [None; 2], Vec3::Y, forward).is_err());
}

#[cfg(feature = "alloc")]
#[test]
fn blinks_and_looks_are_found_under_the_usual_names() {
    use ff_idle::EyeMotion::*;

    let sided = [(BlinkLeft, 1), (BlinkRight, 2)];
    for (names, expected) in [
        ("eyeWideLeft eyeBlinkLeft eyeBlinkRight", &sided[..]),
        ("Fcl_EYE_Close Fcl_EYE_Close_L Fcl_EYE_Close_R Fcl_MTH_Close", &sided),
        ("vrc.v_aa vrc.blink_left vrc.blink_right", &sided),
        ("x.LeyeOpen_h x.LeyeClose_h x.ReyeClose_h", &sided),
        ("Blink_Happy Blink Blink2 Blink.L", &[(Blink, 1)]),
        ("あ まばたき", &[(Blink, 1)]),
        ("eyesClosed eyesClosed", &[(Blink, 0), (Blink, 1)]),
        (
            "eyeLookInLeft eyeLookOutLeft eyeLookUpRight",
            &[(LookRight, 0), (LookLeft, 1), (LookUp, 2)],
        ),
        ("Eye_L_Look_R look_down", &[(LookRight, 0), (LookDown, 1)]),
        ("mouthClose Angry", &[]),
    ] {
        let found =
            MorphBinding::guess(names.split(' ')).into_iter().map(|it| (it.motion, it.morph));
        assert_eq!(Vec::from_iter(found), expected, "{names}");
    }
}

#[test]
fn a_blink_does_not_overshoot_an_eye_that_is_half_shut() {
    use ff_idle::Channel;

    let bindings = [
        MorphBinding::new(EyeMotion::Blink, 0, 0.8),
        MorphBinding::new(EyeMotion::LookDown, 1, 1.0),
    ];
    let (mut frame, mut weights) = (Frame::default(), [0.5, 0.0]);
    frame.set(Channel::BlinkRight, 1.0);
    MorphBinding::blink(&bindings, &frame, &mut weights).unwrap();
    MorphBinding::look(&bindings, Vec2::new(0.1, -0.25), &mut weights).unwrap();
    assert_eq!(weights, [0.8, 0.5]);
    assert!(MorphBinding::blink(&bindings, &frame, &mut weights[..1]).is_err());
}

fn wild() -> impl Strategy<Value = f32> {
    let awkward = &[f32::NAN, f32::INFINITY, f32::MIN, 1e20, 1e12, 1e6, 1e-20, 1e-40, 0.0][..];
    prop_oneof![4 => -1.0_f32..1.0, 1 => prop::sample::select(awkward)]
}

proptest! {
    #![proptest_config(seeded(3_000))]

    #[test]
    fn any_input_gives_finite_eyes_or_an_error_that_changes_nothing(
        targets in prop::array::uniform2(prop::array::uniform3(wild())),
        [scale, place, weight] in prop::array::uniform3(wild()),
        time_step in prop::sample::select([0, 1, 16_000_000, 1 << 40].map(Duration::from_nanos).to_vec()),
    ) {
        let rest = [Vec3::Y, vec3(0.03, 1.0, 0.1), vec3(-0.03, 1.0, 0.1)].map(Affine3A::from_translation);
        let eyes = Eyes::new(&rest, 0, [Some(1), Some(2)], Vec3::Y, Vec3::Z)?;
        let model = rest.map(|joint| Affine3A::from_scale(Vec3::splat(scale)) * joint * Affine3A::from_translation(Vec3::X * place));
        let bindings = [EyeMotion::Blink, EyeMotion::LookLeft].map(|motion| MorphBinding::new(motion, 0, 1.0));
        let mut state = gaze(1);
        let allocations = allocation_counter::measure(|| for target in targets.map(Vec3::from) {
            let before = state.clone();
            let Ok(frame) = state.step(Some(target), time_step) else {
                assert!(state == before);
                continue;
            };
            assert!(frame.saccade.is_finite() && frame.head.point.is_finite() && frame.eyes.point.is_finite());
            let (mut rotations, mut weights) = ([Quat::IDENTITY; 3], [0.5]);
            match eyes.aim(&frame, &model, &mut rotations) {
                Ok(angles) => assert!(angles.is_finite() && rotations.iter().all(|it| it.is_finite())),
                Err(_) => assert_eq!(rotations, [Quat::IDENTITY; 3]),
            }
            MorphBinding::blink(&bindings, &Frame::default(), &mut weights).unwrap();
            MorphBinding::look(&bindings, Vec2::splat(weight), &mut weights).ok();
            assert!(weights[0].is_finite());
        });
        prop_assert_eq!(allocations.count_total, 0);
        prop_assert_eq!(state.step(None, Duration::from_secs(10)).map(|_| ()), Ok(()));
        prop_assert_eq!(state.step(None, Duration::ZERO)?.head.weight, 0.0);
    }
}
