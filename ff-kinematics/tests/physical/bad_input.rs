//! Errors that name their cause and change nothing.

use std::time::Duration;

use ff_kinematics::Error;
use ff_kinematics::glam::{Affine3A, Quat, Vec3};
use ff_kinematics::physical::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::character::{Character, FRAME};
use crate::rigs::{CHEST, FINGER, HAND, Rig};

/// Checks the message, and that the state and the pose are as they were.
#[track_caller]
fn check_refusal(words: &str, call: impl Fn(&mut Character, RagdollView<'_>) -> Result<(), Error>) {
    let mut before = Character::dropped(1);
    before.run(5);
    let mut after = before.clone();
    let message = call(&mut after, before.ragdoll.view()).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
    assert!(after.state == before.state && before.pose.starts_with(&after.pose));
}

#[test]
fn zero_mass_is_an_error_that_changes_nothing() {
    let rig = Rig::humanoid();
    for mass in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        let mut bodies = rig.ragdoll().view().bodies().to_vec();
        bodies[1].mass = mass;
        let before = format!("{bodies:?}");
        let error = RagdollView::new(&rig.parents, &rig.rest, &mut bodies).unwrap_err();
        assert_eq!(error.to_string(), "the body of joint 2 needs a mass from 1e-9 to 1e9");
        assert_eq!(format!("{bodies:?}"), before);
        let settings = RagdollSettings::default().with_mass(mass);
        assert!(Ragdoll::new(&rig.parents, &rig.rest, rig.capsules.clone(), &settings).is_err());
    }
}

#[test]
fn a_nan_impulse_is_an_error_that_changes_nothing() {
    for bad in [Vec3::NAN, Vec3::INFINITY, Vec3::X * 1e30] {
        check_refusal("`impulse`", |c, view| c.state.apply_impulse(view, CHEST, Vec3::Y, bad));
        check_refusal("`impulse`", |c, view| c.state.hit(view, &Hit::new(CHEST, Vec3::Y, bad)));
        check_refusal("`point`", |c, view| c.state.hit(view, &Hit::new(CHEST, bad, Vec3::Y)));
    }
    let hit = Hit::new(CHEST, Vec3::Y, Vec3::Y);
    check_refusal("`half_life`", |c, view| c.state.hit(view, &hit.with_half_life(0.0)));
}

#[test]
fn an_unknown_bone_is_an_error_that_changes_nothing() {
    let unknown = "there is no joint 99 in a hierarchy of 20";
    check_refusal(unknown, |c, view| c.state.hit(view, &Hit::new(99, Vec3::Y, Vec3::Y)));
    check_refusal(unknown, |c, view| c.state.apply_impulse(view, 99, Vec3::Y, Vec3::Y));
    check_refusal(unknown, |c, view| c.state.set_profile(view, Profile::BelowBone(99)));
    check_refusal(unknown, |c, view| c.state.set_weight(view, 99, 1.0));
    check_refusal(unknown, |c, view| c.state.set_drive(view, 99, Drive::default()));
    check_refusal("joint 0 has no body", |c, view| {
        c.state.apply_impulse(view, 0, Vec3::Y, Vec3::Y)
    });
    check_refusal("joint 8 has no body", |c, view| c.state.set_weight(view, FINGER, 1.0));
    check_refusal("joint 8 has no body", |c, view| {
        c.state.set_profile(view, Profile::BelowBone(FINGER))
    });
}

#[test]
fn a_bad_frame_is_an_error_that_changes_nothing() {
    type Spoil = fn(&mut Character);
    let cases: [(&str, Spoil); 10] = [
        ("joint 7", |c| c.animated[HAND].translation.y = f32::NAN),
        ("`animated` has 0", |c| c.animated.clear()),
        ("`pose` has 3", |c| c.pose.truncate(3)),
        ("`scratch` has 2", |c| c.scratch.truncate(2)),
        ("`state` has 15", |c| {
            c.ragdoll = Rig { capsules: c.rig.capsules[..3].to_vec(), ..c.rig.clone() }.ragdoll()
        }),
        ("`motion`", |c| c.motion = Affine3A::from_scale(Vec3::splat(2.0))),
        ("`ground`", |c| c.ground = Some((Vec3::ZERO, Vec3::ZERO))),
        ("collider 0", |c| c.colliders.push(Collider::cuboid(Vec3::ZERO, Quat::NAN, Vec3::ONE))),
        ("`substep_rate`", |c| c.settings.substep_rate = 0),
        ("`gravity`", |c| c.settings.gravity.x = f32::INFINITY),
    ];
    for (words, spoil) in cases {
        check_refusal(words, |character, _| {
            spoil(character);
            character.try_step(FRAME)
        });
    }
    check_refusal("`weight`", |c, view| c.state.set_weight(view, HAND, 1.5));
    check_refusal("`strength`", |c, _| c.state.set_strength(f32::NAN));
    check_refusal("`position`", |c, view| {
        c.state.set_drive(view, HAND, Drive::default().with_position(-1.0))
    });
    check_refusal("friction", |c, view| {
        c.state.set_drive(view, HAND, Drive::default().with_friction(f32::NAN))
    });
    check_refusal("joint 1", |c, view| {
        c.state.blend(view, &c.animated, &[(Vec3::NAN, Quat::IDENTITY); 15], &mut c.pose)
    });
}

#[test]
fn a_bad_rig_is_refused() {
    type Spoil = fn(&mut Rig);
    let cases: [(&str, Spoil); 7] = [
        ("not 0", |rig| rig.capsules.clear()),
        ("not 200", |rig| *rig = Rig::chain(200, Vec3::ZERO, Vec3::X)),
        ("joint 1 is repeated", |rig| rig.capsules.push(rig.capsules[0])),
        ("no joint 50", |rig| rig.capsules[2].0 = 50),
        ("joint 3 needs a radius", |rig| rig.capsules[2].1.2 = 0.0),
        ("joint 4 has parent 9", |rig| rig.parents[4] = 9),
        ("transform of joint 4", |rig| rig.rest[4] = Affine3A::NAN),
    ];
    for (words, spoil) in cases {
        let mut rig = Rig::humanoid();
        spoil(&mut rig);
        let built =
            Ragdoll::new(&rig.parents, &rig.rest, rig.capsules, &RagdollSettings::default());
        assert!(built.as_ref().unwrap_err().to_string().contains(words), "{built:?}");
    }
}

fn wild() -> impl Strategy<Value = f32> {
    let odd = [0.0, 1e-30, 1e-6, 1e4, 9e8, -9e8, 1e30, f32::INFINITY, f32::NAN];
    prop_oneof![-2f32..2.0, proptest::sample::select(odd.to_vec())]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn wild_input_gives_an_error_or_a_finite_pose_and_then_recovers(
        events in prop::collection::vec((0..9, wild(), 0..20usize, 0..40u64), 1..8),
    ) {
        let good = Character::new(Rig::humanoid(), Profile::SecondaryMotion);
        let (mut character, view) = (good.clone(), good.ragdoll.view());
        for (kind, value, joint, milliseconds) in events {
            let (vector, state) = (Vec3::new(value, value, 1.0), &mut character.state);
            match kind {
                0 => _ = state.hit(view, &Hit::new(joint, vector, vector)),
                1 => _ = state.set_drive(view, joint, Drive::default().with_position(value).with_orientation(value).with_friction(value)),
                2 => character.animated[joint].translation = vector.into(),
                3 => character.animated[joint].matrix3 *= value,
                4 => character.motion = Affine3A::from_translation(vector),
                5 => character.settings.gravity = vector,
                6 => character.settings.friction = value,
                7 => character.ground = Some((vector, vector)),
                _ => character.colliders = vec![Collider::capsule((vector, Vec3::Y, value)).with_velocity(vector)],
            }
            _ = character.try_step(Duration::from_millis(milliseconds));
            prop_assert!(character.pose.iter().all(Affine3A::is_finite));
        }
        let mut character = Character { state: character.state, ..good };
        character.set_profile(Profile::Animated);
        for _ in 0..25 {
            character.try_step(Duration::from_millis(100)).unwrap();
            prop_assert!(character.pose.iter().all(Affine3A::is_finite));
        }
        prop_assert_eq!(character.pose, character.animated);
    }
}
