//! Falling, resting, friction, colliders and sleep.

use ff_kinematics::glam::{Affine3A, Quat, Vec3, vec3};
use ff_kinematics::physical::*;

use crate::character::{Character, FRAME, assert_below, distance, largest};
use crate::rigs::{CHEST, Rig};

/// One capsule, 0.24 m between its ends and 0.04 m in radius, along X.
fn log(centre: Vec3) -> Character {
    Character::new(Rig::chain(1, centre - Vec3::X * 0.15, Vec3::X), Profile::Ragdoll)
}

#[test]
fn a_dropped_ragdoll_comes_to_rest_on_the_ground_and_stays() {
    for (case, sleeps) in (0..32).flat_map(|case| [(case, true), (case, false)]) {
        let mut character = Character::varied(case);
        if !sleeps {
            character.settings.sleep_speed = 0.0;
        }
        character.run(480);
        assert_eq!(character.state.is_asleep(), sleeps, "case {case}");
        assert_below(character.lowest().abs(), 0.001, "the distance from the ground");
        assert_below(character.centre_of_mass().y, 0.3, "the height");
        let resting = character.pose.clone();
        character.run(300);
        assert_below(
            distance(&character.pose, &resting),
            if sleeps { 1e-6 } else { 0.001 },
            &format!("the creep in case {case}"),
        );
    }
}

#[test]
fn joints_gap_at_most_5_mm_and_limits_hold_within_3_degrees_through_the_fall() {
    let mut pressed = 0;
    for (case, strength) in (0..80).flat_map(|case| [(case, 1.0), (case, 0.0)]) {
        let mut character = Character::varied(case);
        character.state.set_strength(strength).unwrap();
        for _ in 0..360 {
            character.try_step(FRAME / 3).unwrap();
            assert_below(character.joint_gap(), 0.005, "the gap");
            assert_below(character.limit_excess(), 3.0, &format!("the excess in case {case}"));
            assert_below(-character.lowest(), 0.01, &format!("the depth in case {case}"));
            pressed += usize::from(character.limit_excess() > 0.1);
        }
    }
    assert!(pressed > 100, "the limits were hardly tried");
}

#[test]
fn a_body_slides_as_coulomb_says() {
    for friction in [0.2, 0.7] {
        let mut log = log(Vec3::Y * 0.04);
        log.settings.friction = friction;
        log.run(10);
        log.state.apply_impulse(log.ragdoll.view(), 0, Vec3::Y * 0.04, Vec3::X * 140.0).unwrap();
        log.run(120);
        let expected = 2.0 * 2.0 / (2.0 * friction * 9.81);
        assert_below(
            (log.centre_of_mass().x / expected - 1.0).abs(),
            0.04,
            "the error in distance",
        );
    }
    for (slope, slides) in [(0.55f32, false), (0.7, true)] {
        let mut log = log(Vec3::Y * 0.04);
        log.settings.gravity = vec3(slope.sin(), -slope.cos(), 0.0) * 9.81;
        log.run(120);
        let expected = if slides { 2.0 * 9.81 * (slope.sin() - 0.7 * slope.cos()) } else { 0.0 };
        assert_below(
            (log.centre_of_mass().x - expected).abs(),
            0.01 + 0.1 * expected,
            "the error on a slope",
        );
    }
}

#[test]
fn friction_holds_still_on_a_slope_and_between_bodies() {
    // A log lies across two animated rails, and another on the ground. Each slope is along the log.
    let mut rig = Rig::default();
    for z in [-0.1, 0.1] {
        rig.bone(-1, vec3(-0.5, 0.04, z), vec3(0.5, 0.04, z), 0.04);
    }
    rig.bone(-1, vec3(0.0, 0.1201, -0.25), vec3(0.0, 0.1201, 0.25), 0.04);
    let mut pile = Character::new(rig, Profile::BelowBone(2));
    pile.state.set_strength(0.0).unwrap();
    let mut lone = log(Vec3::Y * 0.04);
    for (character, downhill) in [(&mut pile, Vec3::Z), (&mut lone, Vec3::X)] {
        let gravity = (downhill * 0.55f32.sin() - Vec3::Y * 0.55f32.cos()) * 9.81;
        character.settings = character.settings.with_gravity(gravity).with_sleep_speed(0.0);
        character.run(60);
        let resting = character.pose.clone();
        character.run(600);
        assert_below(character.departure(), 0.005, "the slip");
        assert_below(distance(&character.pose, &resting), 1e-4, "the creep");
    }
}

#[test]
fn colliders_carry_a_body() {
    let rail = |x| Collider::capsule((vec3(x, 0.4, -1.0), vec3(x, 0.4, 1.0), 0.1));
    let turned = Quat::from_rotation_y(0.3);
    let beam = |x| Collider::cuboid(vec3(x, 0.25, 0.0), turned, vec3(0.02, 0.25, 1.0));
    for colliders in [
        vec![Collider::plane(Vec3::Y * 0.5, Vec3::Y * 3.0)],
        vec![rail(-0.08), rail(0.08)],
        vec![Collider::cuboid(Vec3::ZERO, turned, Vec3::splat(0.5))],
        vec![beam(-0.07), beam(0.07)],
    ] {
        let mut log = Character { colliders, ..log(Vec3::Y * 1.5) };
        log.run(180);
        assert_below(
            (log.lowest() - 0.5).abs(),
            0.002,
            &format!("the error on {:?}", log.colliders),
        );
    }
}

#[test]
fn each_body_can_have_its_own_ground() {
    let mut log = log(Vec3::Y);
    let hits = [Some((Vec3::Y * 0.3, Vec3::Y))];
    let input = PhysicalInput::new(&log.animated).with_ground(log.ground).with_ground_hits(&hits);
    for _ in 0..60 {
        let view = log.ragdoll.view();
        log.state
            .step(view, &log.settings, &input, FRAME, &mut log.pose, &mut log.scratch)
            .unwrap();
    }
    assert_below((log.lowest() - 0.3).abs(), 0.001, "the error in height");
}

#[test]
fn a_moving_collider_wakes_and_shoves_a_body() {
    let mut log = log(Vec3::Y * 0.04);
    log.run(60);
    for frame in 0..60 {
        let wall = Vec3::X * (-1.0 + 2.0 * frame as f32 / 60.0);
        log.colliders = vec![Collider::plane(wall, Vec3::X).with_velocity(Vec3::X * 2.0)];
        log.step();
        assert!(frame > 20 || log.state.is_asleep(), "a far collider woke it");
        assert_below(wall.x + 0.16 - log.centre_of_mass().x, 0.005, "the depth in the wall");
    }
    assert_below((log.top_speed() - 2.0).abs(), 0.05, "the error in speed");
}

#[test]
fn a_sleeper_wakes_when_it_is_disturbed() {
    let mut sleeper = Character::dropped(0);
    sleeper.run(480);
    let disturbances: [fn(&mut Character); 5] = [
        |character| character.push(CHEST, Vec3::Y * 200.0),
        |character| character.ground = None,
        |character| character.settings.gravity *= -1.0,
        |character| character.set_profile(Profile::SecondaryMotion),
        |character| character.motion = Affine3A::from_translation(Vec3::X * 0.01),
    ];
    for disturb in disturbances {
        let mut character = sleeper.clone();
        disturb(&mut character);
        character.run(15);
        assert!(!character.state.is_asleep() && distance(&character.pose, &sleeper.pose) > 0.05);
    }
    // An animation that it is not following is no disturbance.
    for frame in 0..60 {
        sleeper.animated = sleeper.rig.waving(frame as f32 / 60.0);
        sleeper.step();
        assert!(sleeper.state.is_asleep());
    }
}

/// The deepest overlap of two bodies that should collide, by sampling.
fn overlap(character: &Character) -> f32 {
    let capsules = character.capsules();
    let pairs = (0..capsules.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    largest(pairs.filter(|&(a, b)| character.ragdoll.view().collides(a, b)).flat_map(|(a, b)| {
        let ((start, end, radius), (from, to, other)) = (capsules[a], capsules[b]);
        (0..=16).map(move |sample| {
            let point = start.lerp(end, sample as f32 / 16.0);
            let along = (point - from).dot(to - from) / from.distance_squared(to);
            radius + other - point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
        })
    }))
}

#[test]
fn self_collision_keeps_limbs_apart() {
    let deepest = |self_collision| {
        largest((0..12).map(|case| {
            let mut character = Character::dropped(case);
            character.settings.self_collision = self_collision;
            largest((0..150).map(|_| {
                character.step();
                overlap(&character)
            }))
        }))
    };
    assert!(deepest(false) > 0.06);
    assert_below(deepest(true), 0.015, "the overlap");
}
