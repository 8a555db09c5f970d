//! Every per-frame call on NaN, infinite, huge, empty and mismatched input.

use core::time::Duration;

use ff_motionmatch::glam::{Quat, Vec3};
use ff_motionmatch::{
    AdjustSettings, Controller, ControllerInput, ControllerSettings, Goal, Matcher,
    MatcherSettings, Playhead, Root, Steering, SteeringSettings, adjust_root, clamp_root,
};
use proptest::prelude::*;

use crate::walker::*;
use crate::{seconds, seeded};

pub(crate) fn wild() -> impl Strategy<Value = f32> {
    let awkward = &[f32::NAN, f32::INFINITY, f32::MIN, 1e12, 1e6, 1e-40, 0.0, -0.0, -1.0][..];
    prop_oneof![5 => 0.0_f32..1.0, 1 => prop::sample::select(awkward)]
}

pub(crate) fn time() -> impl Strategy<Value = Duration> {
    let seconds = [0.0, 1e-9, 0.02, 1.0, 1e5].map(seconds);
    prop::sample::select([&seconds[..], &[Duration::from_secs(1_000_000), Duration::MAX]].concat())
}

pub(crate) fn is_finite(root: Root) -> bool {
    root.position.is_finite() && root.rotation.is_finite()
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_input_gives_a_finite_result_or_an_error_that_changes_nothing(
        [a, b, c, d, e, f, g, h] in prop::array::uniform8(wild()),
        dt in time(),
        clip in 0..GAITS.len(),
    ) {
        let place = Root::new(Vec3::new(a, b, c), Quat::from_rotation_y(d));
        let still = [Root::IDENTITY; 3];

        let settings = MatcherSettings::default().with_keep_bias(e).with_skip_behind(f);
        let settings = settings.with_settle_time(g).with_sharp_change(h);
        let mut matcher = Matcher::default();
        matcher.play(at(clip, 0.5));
        let before = format!("{matcher:?}");
        match matcher.step(LOOPS.view(), &settings, &Goal::new(place, &still), dt) {
            Ok(step) => prop_assert!(is_finite(step.root) && step.cost.is_finite()),
            Err(_) => prop_assert_eq!(format!("{matcher:?}"), before),
        }
        prop_assert!(matcher.step(LOOPS.view(), &MatcherSettings::default(), &Goal::new(still[0], &still), seconds(0.02)).is_ok());
        prop_assert!(LOOPS.view().motion(at(clip, 0.5), dt).is_ok_and(is_finite));

        let mut steering = Steering::default();
        let settings = SteeringSettings::default().with_velocity_half_life(e);
        let before = format!("{steering:?}");
        match steering.step(&settings, place.position, Some(Vec3::new(f, 0.0, g)), dt) {
            Ok(()) => prop_assert!(steering.predict(&[-h, h]).iter().all(|t| t.iter().copied().all(is_finite))),
            Err(_) => prop_assert_eq!(format!("{steering:?}"), before),
        }
        prop_assert!(steering.step(&SteeringSettings::default(), Vec3::X, None, seconds(0.02)).is_ok() && is_finite(steering.root()));

        let settings = AdjustSettings::default().with_position_half_life(e).with_move_share(f);
        let settings = settings.with_turn_radius(g).with_max_distance(h);
        let mut root = Root::IDENTITY;
        let adjusted = adjust_root(&mut root, &settings, place, place, dt);
        let clamped = clamp_root(&mut root, &settings, place);
        prop_assert!(is_finite(root) && (adjusted.is_ok() || clamped.is_ok() || root == Root::IDENTITY));
    }

    #[test]
    fn any_playhead_is_read_or_refused(clip in 0..=GAITS.len(), mirrored: bool, [time, dt] in [time(), time()]) {
        let (database, at) = (LOOPS.view(), Playhead { clip, time, mirrored });
        prop_assert!(database.root_at(at).into_iter().chain(database.motion(at, dt)).all(is_finite));
        prop_assert!(database.velocity_at(at).iter().all(|(linear, turn)| linear.is_finite() && turn.is_finite()));
        prop_assert_eq!(database.contacts_at(at).is_ok(), database.root_at(at).is_ok());
        if let Ok(later) = database.advance(at, dt) {
            prop_assert!(database.row_at(later)? < database.row_count());
        }
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_controller_recovers_from_any_call(
        calls in prop::collection::vec((0..5, prop::array::uniform6(wild()), time()), 1..4),
    ) {
        let (mut controller, usual) = (Controller::default(), ControllerSettings::default());
        for (call, [a, b, c, d, e, f], dt) in calls {
            let (vector, other) = (Vec3::new(a, 0.0, b), Vec3::new(c, 0.0, d));
            let settings = usual.with_steering(usual.steering.with_velocity_half_life(e * 60.0)).scaled(f);
            let input = ControllerInput::new(vector).with_facing(Some(other));
            let (before, custom) = (controller.clone(), [a]);
            let step = match call {
                0 => controller.push(vector, other).map(|()| None),
                // At the very edge of the range there is no room to walk on.
                1 => controller.teleport(&*LOOPS, Root::new(vector * 0.5, Quat::from_rotation_y(c))).map(|()| None),
                2 => controller.step(&*LOOPS, &usual, &input.with_custom(&custom), dt).map(Some),
                _ => controller.step(&*LOOPS, &settings, &input, dt).map(Some),
            };
            match step {
                Ok(step) => prop_assert!(step.is_none_or(|step| is_finite(step.root) && is_finite(step.motion))),
                Err(_) => prop_assert_eq!(&controller, &before),
            }
        }

        let walk = ControllerInput::new(Vec3::Z);
        for _ in 0..20 {
            controller.step(&*LOOPS, &usual, &walk, seconds(0.5))?;
        }
        let step = controller.step(&*LOOPS, &usual, &walk, seconds(0.02))?;
        prop_assert!(step.motion.position.length() < 0.1, "{:?}", step.motion);
        prop_assert!(controller.velocity().distance(Vec3::Z) < 1e-3);
    }
}
