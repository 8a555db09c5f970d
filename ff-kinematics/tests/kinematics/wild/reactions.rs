//! Balance and springs.

use ff_kinematics::Limb;
use ff_kinematics::physical::*;
use ff_kinematics::springs::*;

use super::physical::wild_settings;
use super::*;
use crate::rig::assert_close;

/// Hips, a chest and a tail, and two legs.
fn biped() -> Rig {
    let leg = |top: i16, x: f32| {
        [
            (0, Vec3::new(x, 0.85, 0.0)),
            (top, Vec3::new(x, 0.45, 0.05)),
            (top + 1, Vec3::new(x, 0.05, 0.0)),
        ]
    };
    let trunk = [(-1, Vec3::Y * 0.9), (0, Vec3::Y * 1.3), (0, Vec3::new(0.0, 0.9, -0.2))];
    let joints = [&trunk[..], &leg(3, 0.12), &leg(6, -0.12)].concat();
    let offset = |&(parent, at): &(i16, Vec3)| {
        at - usize::try_from(parent).map_or(Vec3::ZERO, |it| joints[it].1)
    };
    Rig {
        parents: joints.iter().map(|it| it.0).collect(),
        translations: joints.iter().map(offset).collect(),
        rotations: vec![Quat::IDENTITY; 9],
        scales: vec![Vec3::ONE; 9],
    }
}

#[test]
fn a_balancing_character_recovers() {
    let (rig, usual) = (biped(), BalanceSettings::default());
    let (parents, rest) = (&rig.parents, rig.model());
    let capsules = [0, 1, 3, 4, 6, 7]
        .map(|joint| (joint, (rig.at(joint), rig.at(joint) - Vec3::Y * 0.3, 0.08)));
    let ragdoll = Ragdoll::new(parents, &rest, capsules, &RagdollSettings::default()).unwrap();
    let legs =
        [3, 6].map(|top| Limb::two_bone(parents, &rest, [top, top + 1, top + 2], Vec3::Z).unwrap());
    let good = Balance::new(&ragdoll, &rest, &BalanceRig::new(&legs, 1)).unwrap();
    trials(100, |wild| {
        let joints =
            BalanceRig::new(&legs[..wild.below(3)], wild.index(1)).with_up(wild.vector(Vec3::Y));
        let joints = joints.with_forward(wild.vector(Vec3::Z)).with_floor(wild.number(0.0));
        let built = Balance::new(&ragdoll, &wild.list(&rest, Wild::transform), &joints);
        let balance = built.unwrap_or(good.clone());
        let lying =
            Vec::from_iter(rest.iter().map(|&joint| Affine3A::from_rotation_x(1.5) * joint));
        let clip = GetUp::new(
            &ragdoll,
            &balance,
            [&wild.list(&lying, Wild::transform), &rest],
            wild.time(),
        );
        let get_ups = Vec::from_iter(clip.ok().flatten());
        let (mut both, mut is_ok) =
            ((BalanceState::new(PhysicalState::new(&ragdoll)), rest.clone()), false);
        let (mut spare, mut scratch, long) =
            (rest.clone(), ragdoll.scratch(), Duration::from_millis(100));
        let mut play = |(state, pose): &mut (BalanceState, Vec<Affine3A>), frames| {
            for _ in 0..frames {
                let input = BalanceInput::new(PhysicalInput::new(&rest))
                    .with_get_ups(&get_ups)
                    .with_clip_pose(&lying);
                let step = state.step(
                    (&ragdoll, &good),
                    &usual,
                    &input,
                    long,
                    pose,
                    (&mut spare, &mut scratch),
                );
                assert_finite(&(step.unwrap(), &*pose));
            }
        };
        // It starts in any phase.
        both.0
            .hit(&ragdoll, &Hit::new(1, Vec3::Y, Vec3::X * wild.pick(&[10.0, 100.0, 300.0])))
            .unwrap();
        play(&mut both, wild.pick(&[1, 3, 20, 40]));
        for _ in 0..6 {
            let hit = Hit::new(wild.index(1), wild.near(Vec3::Y), wild.vector(Vec3::X * 9.0));
            _ = guarded(&mut both.0, |state| state.hit(&ragdoll, &hit));
            let settings = usual.with_physical(wild_settings(wild)).with_max_help(wild.number(0.2));
            let settings = settings
                .with_brace(wild.number(1.0))
                .with_tension(wild.number(0.0))
                .with_down_time(wild.number(0.1));
            let (animated, clip_pose) =
                (wild.list(&rest, Wild::transform), wild.list(&lying, Wild::transform));
            let input = PhysicalInput::new(&animated).with_motion(wild.motion());
            let input = BalanceInput::new(
                input.with_ground(Some((wild.near(Vec3::ZERO), wild.near(Vec3::Y)))),
            );
            let (input, time) =
                (input.with_get_ups(&get_ups).with_clip_pose(&clip_pose), wild.time());
            let scratch =
                (&mut wild.resized(rest.clone())[..], &mut wild.resized(ragdoll.scratch())[..]);
            let step = guarded(&mut both, |(state, pose)| {
                state.step((&ragdoll, &balance), &settings, &input, time, pose, scratch)
            });
            is_ok = step.is_ok();
            assert_finite(&(step.ok(), &both.1));
        }
        play(&mut both, 5);
        both.0.reset(&ragdoll).unwrap();
        play(&mut both, 1);
        assert_eq!(both.1, rest);
        is_ok
    });
}

#[test]
fn springs_recover() {
    let rig = biped();
    let rest = rig.model();
    trials(400, |wild| {
        let spring =
            Spring::default().with_frequency(wild.number(3.0)).with_half_life(wild.number(0.05));
        let spring = spring
            .with_drag(wild.number(0.1))
            .with_inertia(wild.number(1.0))
            .with_max_angle(wild.number(1.0));
        let spring = spring.with_gravity(wild.vector(Vec3::ZERO)).with_radius(wild.number(0.01));
        let joints = [3, 4].map(|joint| {
            SpringJoint::new(wild.index(joint), wild.vector(rig.at(joint + 1)), spring)
        });
        let collider = SpringCollider::new(
            wild.index(0),
            (wild.vector(Vec3::Z), wild.vector(Vec3::ONE), wild.number(0.1)),
        );
        let wild_rest = wild.list(&rest, Wild::transform);
        let (loose, capsule) = (
            [3, 4].map(|joint| (wild.index(joint), LooseKind::Tail)),
            (collider.joint, collider.capsule),
        );
        let fitted =
            Springs::fit(&rig.parents, &wild_rest, loose, &[capsule], wild.vector(Vec3::Y));
        let built = Springs::new(&rig.parents, &wild_rest, joints.into(), vec![collider]);
        let Ok(springs) = (if wild.below(2) == 0 { fitted } else { built }) else { return false };
        let mut both = (SpringState::new(&springs), rest.clone());
        for _ in 0..6 {
            both.1 = wild.list(&rest, Wild::transform);
            let (was_finite, before) = (both.1.iter().all(Affine3A::is_finite), both.0.clone());
            let input =
                SpringInput::default().with_motion(wild.motion()).with_wind(wild.near(Vec3::ZERO));
            let input = input.with_ground(Some((wild.near(Vec3::ZERO), wild.near(Vec3::Y))));
            let result = both.0.step(&springs, &input, wild.time(), &mut both.1);
            assert!(result.is_ok() || both.0 == before);
            assert!(!was_finite || both.1.iter().all(Affine3A::is_finite));
        }
        for _ in 0..40 {
            both.1.clone_from(&rest);
            both.0
                .step(&springs, &SpringInput::default(), Duration::from_millis(100), &mut both.1)
                .unwrap();
        }
        assert_finite(&both);
        let is_usual = |own: &SpringJoint| {
            own.spring.frequency > 2.0
                && (0.01..0.1).contains(&own.spring.half_life)
                && own.colliders == 0
        };
        if springs.view().joints().iter().all(is_usual) && wild_rest == rest {
            assert_close(&both.1, &rest, 0.01);
        }
        true
    });
}
