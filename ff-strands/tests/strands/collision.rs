//! Fur against capsules.

use std::time::Duration;

use ff_strands::glam::Vec3;
use ff_strands::{Groom, MAX_CAPSULES};
use proptest::prelude::*;

use crate::scene::{BALL_RADIUS, FRAME, Scene, furthest, seeded, small};
use crate::shapes::Shape;

type Capsule = (Vec3, Vec3, f32);

/// How far the deepest point is inside the capsule.
fn depth(points: &[Vec3], (start, end, radius): Capsule) -> f32 {
    let axis = end - start;
    let distance = |point: &Vec3| {
        let along = (point - start).dot(axis) / axis.length_squared().max(1e-12);
        point.distance(start + axis * along.clamp(0.0, 1.0))
    };
    radius - points.iter().map(distance).fold(f32::INFINITY, f32::min)
}

/// A bar that lies across the top of the ball, this far above the skin.
fn bar(gap: f32) -> Capsule {
    let centre = Vec3::Y * (BALL_RADIUS + gap + 0.04);
    (centre - Vec3::X * 0.1, centre + Vec3::X * 0.1, 0.04)
}

fn dense_ball() -> Scene {
    Scene::ball(small().with_guide_count(800).with_strand_count(8).with_lift(1.0))
}

fn any_capsule() -> impl Strategy<Value = Capsule> {
    let end = || [-0.16..0.16_f32, -0.16..0.16, -0.16..0.16].prop_map(Vec3::from);
    (end(), end(), 0.01..0.08_f32)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn segment_lengths_hold_within_one_percent_after_collision(
        frames in prop::collection::vec(prop::collection::vec(any_capsule(), 1..20), 10),
    ) {
        let mut scene = Scene::ball(small());
        let mut free = scene.clone();
        for capsules in frames {
            scene.capsules = capsules;
            scene.step(FRAME);
            free.step(FRAME);
            scene.assert_intact();
        }
        prop_assert!(furthest(&scene.tips(), &free.tips()) > 1e-3);
    }

    #[test]
    fn fur_comes_to_rest_against_still_capsules(
        capsules in prop::collection::vec(any_capsule(), 1..4),
        rate in prop::sample::select(vec![20, 60, 240]),
    ) {
        let (mut scene, time_step) = (Scene::ball(small().with_strand_count(0)), Duration::from_secs(1) / rate);
        scene.capsules = capsules;
        scene.run(6.0, time_step);
        let movement = scene.restlessness([time_step; 10]);
        prop_assert!(movement < 2e-5, "still moving by {movement}");
    }
}

#[test]
fn a_capsule_that_moves_in_pushes_fur_aside_and_it_springs_back() {
    let mut scene = dense_ball();
    scene.run(1.5, FRAME);
    let settled = scene.fur.guide_points().to_vec();
    assert!(depth(&settled, bar(0.004)) > 0.01);
    for frame in (0..30).rev() {
        scene.capsules = vec![bar(0.004 + 0.001 * frame as f32)];
        scene.step(FRAME);
        assert!(depth(scene.fur.guide_points(), scene.capsules[0]) < 1e-5);
    }
    scene.capsules.clear();
    scene.run(1.5, FRAME);
    assert!(furthest(&settled, scene.fur.guide_points()) < 1e-5);
}

#[test]
fn there_is_no_jitter_against_a_capsule_when_frames_are_uneven() {
    let mut scene = dense_ball();
    scene.capsules = vec![bar(0.006)];
    let uneven = [16_000, 0, 45_000, 4_000, 21_000, 8_000].map(Duration::from_micros);
    scene.restlessness(uneven.repeat(40));
    let movement = scene.restlessness(uneven.repeat(3));
    assert!(movement < 1e-4, "still moving by {movement}");
}

#[test]
fn a_start_inside_a_capsule_does_not_explode() {
    for capsule in [(Vec3::ZERO, Vec3::ZERO, 0.5), (Vec3::NEG_X, Vec3::X, 0.12), bar(-0.04)] {
        let mut scene = dense_ball();
        scene.capsules = vec![capsule];
        scene.step(FRAME);
        scene.assert_intact();
        // Out in one step, and then no faster than fur that is settling under its own weight.
        assert!(scene.restlessness([FRAME; 30]) < 0.01);
        scene.run(3.0, FRAME);
        assert!(scene.restlessness([FRAME; 10]) < 1e-5);
        scene.assert_intact();
    }
}

#[test]
fn capsules_that_stick_out_of_the_skin_leave_no_bumps() {
    let shape = Shape::ball(Vec3::ZERO, BALL_RADIUS, 8);
    let own = [
        (Vec3::NEG_Z * 0.06, Vec3::Z * 0.06, 0.07),
        (Vec3::X * 0.03, Vec3::Y * 0.05, 0.08),
        bar(0.0),
    ];
    let groom =
        Groom::grow(&shape.skin().with_capsules(&own), &small().with_guide_count(800)).unwrap();
    let mut scene = Scene::with_groom(shape, groom);
    let mut free = scene.clone();
    assert!(own.iter().all(|&capsule| depth(&scene.tips(), capsule) > 0.005));
    scene.capsules = own.to_vec();
    scene.run(1.5, FRAME);
    free.run(1.5, FRAME);
    assert!(furthest(scene.fur.points(), free.fur.points()) < 1e-5);

    // One of the body's own capsules still pushes the fur that it did not overlap.
    let (start, end, radius) = bar(0.004);
    scene.capsules[2] = (-start, -end, radius);
    assert!(depth(scene.fur.guide_points(), scene.capsules[2]) > 0.005);
    scene.step(FRAME);
    assert!(depth(scene.fur.guide_points(), scene.capsules[2]) < 1e-5);
}

#[test]
fn the_last_of_the_most_capsules_counts_like_the_first() {
    let mut alone = dense_ball();
    let mut last = alone.clone();
    alone.capsules = vec![bar(0.004)];
    last.capsules = vec![(Vec3::X, Vec3::X * 2.0, 0.1); MAX_CAPSULES - 1];
    last.capsules.push(bar(0.004));
    alone.run(0.2, FRAME);
    last.run(0.2, FRAME);
    assert!(alone.fur == last.fur);
}
