//! Steering through loops.

use ff_motionmatch::glam::Vec3;
use ff_motionmatch::{GaitController, GaitInput, GaitSettings, GaitStep, GaitTiming};
use proptest::prelude::*;

use crate::extremes::{is_finite, time, wild};
use crate::{seconds, seeded};

fn gaits() -> [GaitTiming; 2] {
    [
        GaitTiming::new(1.2, 1.0, [(0.7, 0.6), (0.2, 0.6)]),
        GaitTiming::new(4.0, 0.7, [(0.85, 0.3), (0.35, 0.3)]),
    ]
}

fn play(rate: u32, stick: impl Fn(f32) -> Vec3) -> Vec<GaitStep> {
    let (mut controller, time_step) = (GaitController::default(), seconds(1.0 / f64::from(rate)));
    let step = |frame: u32| {
        let input = GaitInput::new(stick(frame as f32 / rate as f32));
        controller.step(&gaits(), &GaitSettings::default(), &input, time_step).unwrap()
    };
    (0..8 * rate).map(step).collect()
}

#[test]
fn the_strides_that_are_played_cover_the_ground_that_is_travelled() {
    for (speed, gait, length) in [(0.9, 0, 1.2), (1.8, 0, 1.2), (3.0, 1, 2.8), (4.5, 1, 2.8)] {
        let steps = play(60, |_| Vec3::Z * speed);
        let [before, last] = [&steps[419], &steps[479]];
        let strides = (last.phase - before.phase).rem_euclid(12.0);
        assert!((last.root.position.z - before.root.position.z - speed).abs() < 1e-3);
        assert!(
            (strides * last.stride * length - speed).abs() < 0.01 && last.weights[gait] > 0.99,
            "{last:?}"
        );
    }
}

#[test]
fn a_walk_always_has_a_foot_down_and_ends_with_both_down() {
    let steps = play(60, |time| if time < 4.0 { Vec3::NEG_Z } else { Vec3::ZERO });
    let swinging = |step: &GaitStep| step.feet.iter().filter(|foot| foot.swing.is_some()).count();
    assert_eq!(steps.iter().map(swinging).max(), Some(1));
    assert_eq!(swinging(&steps[479]), 0);
    assert!((steps[479].root.rotation * Vec3::Z).abs_diff_eq(Vec3::NEG_Z, 1e-2));
}

#[test]
fn the_path_is_the_same_at_any_frame_rate() {
    let stick =
        |time: f32| [Vec3::X * 4.0, Vec3::NEG_Z, Vec3::Z * 2.0, Vec3::ZERO][time as usize / 2];
    let [slow, fast] = [20, 144].map(|rate| play(rate, stick).pop().unwrap().root.position);
    assert!(slow.distance(fast) < 0.03 && slow.length() > 5.0, "{slow} {fast}");
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let (mut controller, [walk, run]) = (GaitController::default(), gaits());
    for (gaits, stick) in
        [(vec![], Vec3::Z), (vec![run, walk.clone()], Vec3::Z), (vec![walk], Vec3::NAN)]
    {
        assert!(
            controller
                .step(&gaits, &GaitSettings::default(), &GaitInput::new(stick), seconds(0.1))
                .is_err()
        );
        assert_eq!(controller, GaitController::default());
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_input_gives_a_finite_step_or_an_error_that_changes_nothing_and_none_allocates(
        [speed, period, middle, share] in prop::array::uniform4(wild()),
        [half_life, radius, turn_rate, top_speed] in prop::array::uniform4(wild()),
        [x, z, facing, strain] in prop::array::uniform4(wild()),
        time_step in time(),
    ) {
        let odd = [GaitTiming::new(speed, period, [(middle, share), (0.2, 0.6)]), gaits()[1].clone()];
        let mut settings = GaitSettings::default();
        (settings.velocity_half_life, settings.radius) = (half_life, radius);
        (settings.max_turn_rate, settings.top_speed) = (turn_rate, top_speed + 1.0);
        let (mut input, strains) = (GaitInput::new(Vec3::new(x, 0.0, z)), [strain, 0.0]);
        (input.facing, input.strains) = (Some(Vec3::new(facing, 0.0, 1.0)), &strains);

        let (mut controller, usual) = (GaitController::default(), gaits());
        let allocations = allocation_counter::measure(|| {
            for gaits in [&usual, &odd, &odd] {
                let before = controller.clone();
                match controller.step(gaits, &settings, &input, time_step) {
                    Ok(step) => assert!(is_whole(&step), "{step:?}"),
                    Err(_) => assert_eq!(controller, before),
                }
            }
            controller.push(Vec3::X * x, share).ok();
            let step = controller.step(&usual, &GaitSettings::default(), &GaitInput::new(Vec3::Z), seconds(0.02));
            assert!(is_whole(&step.unwrap()));
        });
        prop_assert_eq!(allocations.count_total, 0);
    }
}

fn is_whole(step: &GaitStep) -> bool {
    let feet = step.feet.iter().flat_map(|foot| [foot.lead, foot.swing.unwrap_or(0.0)]);
    let numbers =
        [step.turn_rate, step.twist, step.phase, step.stride, step.velocity.element_sum()];
    is_finite(step.root)
        && is_finite(step.motion)
        && feet.chain(numbers).chain(step.weights.iter().copied()).all(f32::is_finite)
}
