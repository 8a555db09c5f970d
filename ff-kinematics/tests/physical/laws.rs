//! The solver against mechanics.

use std::f32::consts::{PI, TAU};

use ff_kinematics::glam::{Affine3A, Vec3, vec3};
use ff_kinematics::physical::*;

use crate::character::{Character, FRAME, assert_below, largest};
use crate::rigs::{CHEST, HAND, Rig, SHIN};

fn in_space(mut character: Character) -> Character {
    character.ground = None;
    character.settings = character.settings.with_gravity(Vec3::ZERO).with_sleep_speed(0.0);
    character
}

/// One link that hangs, or sticks out, from an animated one.
fn pendulum(direction: Vec3, drive: Drive) -> Character {
    let rig = Rig::chain(2, Vec3::ZERO, direction);
    let ragdoll = rig.edited(|body| body.limit = Limit::Free);
    let mut pendulum = Character::with_ragdoll(ragdoll, rig, Profile::BelowBone(1));
    pendulum.state.set_drive(pendulum.ragdoll.view(), 1, drive).unwrap();
    pendulum.ground = None;
    pendulum.settings.sleep_speed = 0.0;
    pendulum
}

/// The link's mass times its lever, and its inertia about the joint.
fn moments(pendulum: &Character) -> (f32, f32) {
    let body = pendulum.ragdoll.view().bodies()[1];
    (body.mass * 0.15, body.inertia().1 + body.mass * 0.15 * 0.15)
}

#[test]
fn free_flight_conserves_linear_and_angular_momentum() {
    let mut character = in_space(Character::new(Rig::humanoid(), Profile::Ragdoll));
    character.try_step(std::time::Duration::ZERO).unwrap();
    let blows =
        [(CHEST, vec3(60.0, 10.0, -40.0)), (SHIN, vec3(-30.0, 5.0, 20.0)), (HAND, Vec3::Z * 5.0)];
    let centre = character.centre_of_mass();
    let linear: Vec3 = blows.iter().map(|blow| blow.1).sum();
    let angular: Vec3 =
        blows.iter().map(|blow| (character.place(blow.0) - centre).cross(blow.1)).sum();
    blows.into_iter().for_each(|(joint, impulse)| character.push(joint, impulse));
    for _ in 0..300 {
        character.step();
        let now = character.momentum();
        assert_below(
            now.0.distance(linear) / linear.length(),
            1e-3,
            "the change in linear momentum",
        );
        assert_below(
            now.1.distance(angular) / angular.length(),
            5e-3,
            "the change in angular momentum",
        );
    }
    let expected = centre + linear / 70.0 * 5.0;
    assert_below(character.centre_of_mass().distance(expected), 5e-3, "the miss");
}

#[test]
fn no_energy_is_gained() {
    for case in 0..48 {
        let mut character = Character::varied(case);
        character.state.set_strength(0.0).unwrap();
        character.settings = character
            .settings
            .with_sleep_speed(0.0)
            .with_friction([0.7, 0.0][case as usize / 2 % 2]);
        if case % 24 >= 16 {
            character = in_space(character);
        }
        character.step();
        let start = character.energy();
        let mut least = start;
        for _ in 0..240 {
            character.step();
            // Against the lowest so far, so that a bounce cannot hide behind an earlier loss.
            // Easing out of a contact or a limit may give back a little of what the impact took.
            assert_below(
                character.energy() - least,
                1e-3 * start,
                &format!("the gain in case {case}"),
            );
            assert_below(character.energy(), start * 1.0001, "the energy");
            least = least.min(character.energy());
        }
        assert!(character.energy() <= start);
    }
}

#[test]
fn a_thin_spinning_capsule_keeps_its_energy() {
    let mut rig = Rig::default();
    rig.bone(-1, Vec3::ZERO, Vec3::X, 0.02);
    let mut rod = in_space(Character::new(rig, Profile::Ragdoll));
    rod.state.apply_impulse(rod.ragdoll.view(), 0, vec3(0.9, 0.02, 0.0), Vec3::Z * 30.0).unwrap();
    rod.step();
    let start = rod.energy();
    rod.run(600);
    assert_below((rod.energy() / start - 1.0).abs(), 2e-3, "the change in energy");
}

#[test]
fn a_driven_pendulum_matches_its_analytic_frequency() {
    for (space, stiffness) in [(Space::Local, 0.0), (Space::Local, 150.0), (Space::World, 400.0)] {
        let drive = Drive::default().with_orientation(stiffness).with_space(space);
        let mut pendulum = pendulum(Vec3::NEG_Y, drive);
        let (lever, inertia) = moments(&pendulum);
        let driven =
            if space == Space::Local { inertia } else { pendulum.bodies()[1].0.inertia().1 };
        let expected = ((stiffness * driven + 9.81 * lever) / inertia).sqrt() / TAU;

        pendulum
            .state
            .apply_impulse(pendulum.ragdoll.view(), 1, Vec3::Y * -0.45, Vec3::X * 4.0)
            .unwrap();
        let (mut crossings, mut last) = (Vec::new(), 0.0);
        for frame in 0..240 {
            pendulum.step();
            let x = pendulum.bodies()[1].1.position.x;
            if last > 0.0 && x <= 0.0 {
                crossings.push((frame as f32 + last / (last - x)) * FRAME.as_secs_f32());
            }
            last = x;
        }
        let measured =
            (crossings.len() - 1) as f32 / (crossings[crossings.len() - 1] - crossings[0]);
        assert_below((measured / expected - 1.0).abs(), 0.005, "the error in frequency");
    }
}

#[test]
fn a_damped_drive_decays_at_its_analytic_rate() {
    let mut arm = in_space(pendulum(Vec3::X, Drive::default().with_angular_velocity(2.0)));
    arm.state.apply_impulse(arm.ragdoll.view(), 1, Vec3::X * 0.6, Vec3::Y * 2.0).unwrap();
    arm.step();
    let start = arm.top_speed();
    arm.run(60);
    assert_below((arm.top_speed() / start / (-2f32).exp() - 1.0).abs(), 0.02, "the error in decay");
}

#[test]
fn a_joints_friction_holds_a_light_load_and_takes_its_share_from_a_heavy_one() {
    let (lever, inertia) = moments(&pendulum(Vec3::X, Drive::default()));
    let weight = 9.81 * lever / inertia;
    let droop = |arm: &Character| (arm.bodies()[1].1.rotation * Vec3::X).angle_between(Vec3::X);
    let mut held = pendulum(Vec3::X, Drive::default().with_friction(weight * 1.1));
    held.run(120);
    let resting = droop(&held);
    held.run(300);
    assert_below(droop(&held), 0.05, "the droop of a held arm");
    assert_below((droop(&held) - resting).abs(), 1e-3, "its creep");

    // With no weight, a fast swing slows by 1 rad/s in 0.05 s, and a few per cent for sticking.
    let mut arm = in_space(pendulum(Vec3::X, Drive::default().with_friction(20.0)));
    arm.state.apply_impulse(arm.ragdoll.view(), 1, Vec3::X * 0.6, Vec3::Y * 40.0).unwrap();
    arm.step();
    let spin = |arm: &Character| arm.bodies()[1].1.angular_velocity.length();
    let (start, mut free) = (spin(&arm), arm.clone());
    free.state.set_strength(0.0).unwrap();
    arm.run(3);
    free.run(3);
    assert!(start > 8.0, "{start}");
    assert_below((spin(&free) - spin(&arm) - 1.0).abs(), 0.06, "the error in slowing");
}

#[test]
fn a_capped_drive_gives_its_cap_and_no_more() {
    // An arm that is too heavy sinks until its weight's torque is less than the cap.
    let stiff = Drive::default().with_orientation(1e4).with_angular_velocity(200.0);
    let weight = 9.81 * moments(&pendulum(Vec3::X, stiff)).0;
    let mut arm = pendulum(Vec3::X, stiff.with_max_torque(weight * 0.9));
    let droop = |arm: &Character| (arm.bodies()[1].1.rotation * Vec3::X).angle_between(Vec3::X);
    let deepest = largest((0..120).map(|_| {
        arm.step();
        droop(&arm)
    }));
    // It stops where the cap's work equals gravity's: sin θ = 0.9 θ.
    assert_below((deepest - 0.787).abs(), 0.04, "the error in the droop");
    let mut strong = pendulum(Vec3::X, stiff.with_max_torque(weight * 1.5));
    strong.run(60);
    assert_below(droop(&strong), 0.01, "the droop of a strong arm");

    let mut lifted = Character::new(Rig::chain(1, Vec3::Y * 9.0, Vec3::X), Profile::Ragdoll);
    let drive =
        Drive::default().with_position(1e4).with_velocity(200.0).with_max_force(70.0 * 9.81 / 2.0);
    lifted.state.set_drive(lifted.ragdoll.view(), 0, drive).unwrap();
    lifted.run(60);
    assert_below(
        (lifted.top_speed() - 9.81 / 2.0).abs(),
        0.05,
        "the error in the speed of falling",
    );
}

#[test]
fn a_capsule_has_the_inertia_of_its_volume() {
    let body = Body::new(0, (Vec3::X * -0.2, Vec3::X * 0.2, 0.1), 3.0, Limit::Free);
    let (mut mass, mut along, mut across) = (0.0, 0.0, 0.0);
    for x in (0..600).map(|slice| (slice as f32 + 0.5) * 0.001 - 0.3) {
        let squared = 0.01 - (x.abs() - 0.2).max(0.0).powi(2);
        mass += PI * squared;
        along += PI * squared * squared / 2.0;
        across += PI * squared * (squared / 4.0 + x * x);
    }
    assert_below((body.inertia().0 * mass / (3.0 * along) - 1.0).abs(), 1e-3, "the error along");
    assert_below((body.inertia().1 * mass / (3.0 * across) - 1.0).abs(), 1e-3, "the error across");
}

#[test]
fn bodies_inherit_the_animations_velocity() {
    let mut character = in_space(Character::new(Rig::humanoid(), Profile::Animated));
    // Half of the speed is in the pose, and half in the character's motion.
    character.motion = Affine3A::from_translation(Vec3::Z * 1.5 / 60.0);
    for _ in 0..5 {
        character.animated.iter_mut().for_each(|joint| joint.translation.z += 1.5 / 60.0);
        character.step();
    }
    character.set_profile(Profile::Ragdoll);
    character.motion = Affine3A::IDENTITY;
    character.run(30);
    for (_, motion) in character.bodies() {
        assert_below(motion.velocity.distance(Vec3::Z * 3.0), 0.01, "the error in velocity");
    }

    let mut arm = in_space(pendulum(Vec3::X, Drive::default()));
    arm.state.set_weight(arm.ragdoll.view(), 1, 0.0).unwrap();
    for _ in 0..5 {
        arm.rig.turn(&mut arm.animated, 1, Vec3::Y * 2.0 / 60.0);
        arm.step();
    }
    arm.state.set_weight(arm.ragdoll.view(), 1, 1.0).unwrap();
    arm.run(10);
    assert_below(
        arm.bodies()[1].1.angular_velocity.distance(Vec3::Y * 2.0),
        0.02,
        "the error in spin",
    );
}
