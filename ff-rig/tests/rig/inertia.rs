//! Inertialized transitions.

use std::time::Duration;

use ff_rig::glam::{Quat, Vec3};
use ff_rig::{Error, Inertializer, JointOffset, Pose};
use proptest::prelude::*;

use crate::common::{JOINTS, assert_close, config, poses};

const HALF_LIFE: Duration = Duration::from_millis(200);
const SPAN: Duration = Duration::from_millis(4);

/// An animation that passes through its first pose at time zero, at a speed set by its second.
fn play([start, rates]: &[Pose; 2], seconds: f32) -> Pose {
    let mut pose = start.clone();
    for (joint, &rate) in rates.translations.iter().enumerate() {
        pose.translations[joint] += rate * seconds;
        pose.scales[joint] += rate * seconds;
        pose.rotations[joint] =
            Quat::from_scaled_axis(rate * 3.0 * seconds) * start.rotations[joint];
    }
    pose
}

fn switch(state: &mut Inertializer, from: &[Pose; 2], to: &[Pose; 2], now: f32) {
    let span = SPAN.as_secs_f32();
    let (from, to) =
        ([now - span, now].map(|t| play(from, t)), [now, now + span].map(|t| play(to, t)));
    state.transition([&from[0], &from[1], &to[0], &to[1]], SPAN).unwrap();
}

fn stepped(state: &mut Inertializer, step: Duration, mut pose: Pose) -> Pose {
    state.step(HALF_LIFE.as_secs_f32(), step, &mut pose).unwrap();
    pose
}

#[test]
fn a_jump_halves_in_one_half_life_and_ends() {
    let (mut from, to) = (Pose::identity(1), Pose::identity(1));
    (from.translations[0], from.rotations[0]) = (Vec3::X, Quat::from_rotation_y(2.0));
    let mut state = Inertializer::new(1);
    state.transition([&from, &from, &to, &to], SPAN).unwrap();
    let half = stepped(&mut state, HALF_LIFE, to.clone());
    assert!(half.translations[0].abs_diff_eq(Vec3::X * 0.5, 1e-6));
    assert!(half.rotations[0].abs_diff_eq(Quat::from_rotation_y(1.0), 1e-6));

    let (mut reset, mut instant, mut pose) = (state.clone(), state.clone(), to.clone());
    reset.reset();
    instant.step(0.0, Duration::ZERO, &mut pose).unwrap();
    assert_eq!([stepped(&mut state, Duration::MAX, to.clone()), pose], [to.clone(), to]);
    assert_eq!([state, reset, instant], [1; 3].map(Inertializer::new));
}

#[test]
fn bad_input_changes_nothing() {
    let (good, mut bad, mut far) = (Pose::identity(2), Pose::identity(2), Pose::identity(2));
    (bad.rotations[1], far.translations[1]) = (Quat::NAN, Vec3::splat(1e15));
    let mut state = Inertializer::new(2);
    let errors = [
        state.transition([&good, &bad, &good, &good], SPAN),
        state.transition([&good, &far, &good, &good], SPAN),
        state.step(HALF_LIFE.as_secs_f32(), SPAN, &mut bad),
    ];
    let rotation = Err(Error::InvalidRotation { joint: 1 });
    assert_eq!(errors, [rotation.clone(), Err(Error::InvalidOffset { joint: 1 }), rotation]);
    assert!(state.transition([&good; 4], Duration::ZERO).is_err());
    assert!(state.step(HALF_LIFE.as_secs_f32(), SPAN, &mut Pose::identity(3)).is_err());
    assert_eq!(state, Inertializer::new(2));
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn position_and_velocity_are_continuous_even_when_interrupted(
        [a, b, c] in prop::array::uniform3(prop::array::uniform2(poses())),
    ) {
        let mut state = Inertializer::new(JOINTS);
        let tick = Duration::from_micros(200);
        for (from, to, now) in [(&a, &b, 0.0), (&b, &c, 0.2)] {
            let mut uninterrupted = state.clone();
            switch(&mut state, from, to, now);
            assert_close(
                &stepped(&mut state, Duration::ZERO, play(to, now)),
                &stepped(&mut uninterrupted, Duration::ZERO, play(from, now)),
            );
            // A jump in velocity of 0.1 a second would part the two by more than the tolerance.
            let later = now + tick.as_secs_f32();
            assert_close(
                &stepped(&mut state, tick, play(to, later)),
                &stepped(&mut uninterrupted, tick, play(from, later)),
            );
            stepped(&mut state, HALF_LIFE - tick, play(to, 0.2));
        }
    }

    #[test]
    fn the_frame_rate_does_not_matter([a, b] in prop::array::uniform2(prop::array::uniform2(poses()))) {
        let mut coarse = Inertializer::new(JOINTS);
        switch(&mut coarse, &a, &b, 0.0);
        let mut fine = coarse.clone();
        for _ in 0..29 {
            stepped(&mut fine, Duration::from_millis(10), b[0].clone());
        }
        assert_close(
            &stepped(&mut fine, Duration::from_millis(10), b[0].clone()),
            &stepped(&mut coarse, Duration::from_millis(300), b[0].clone()),
        );
    }

    #[test]
    fn an_array_holds_the_state_and_a_snapshot_replays([a, b] in prop::array::uniform2(poses())) {
        let mut state = Inertializer::in_buffer([JointOffset::default(); JOINTS]);
        let (mut played, mut replayed) = (b.clone(), b.clone());
        let counted = allocation_counter::measure(|| {
            state.transition([&b, &a, &b, &a], SPAN).unwrap();
            let mut snapshot = state.clone();
            state.step(HALF_LIFE.as_secs_f32(), SPAN, &mut played).unwrap();
            snapshot.step(HALF_LIFE.as_secs_f32(), SPAN, &mut replayed).unwrap();
        });
        prop_assert_eq!((counted.count_total, played), (0, replayed));
        #[cfg(feature = "serde")]
        prop_assert_eq!(&serde_json::from_str::<Inertializer<_>>(&serde_json::to_string(&state)?)?, &state);
    }
}
