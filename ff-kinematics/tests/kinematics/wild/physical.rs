//! Physical animation, with our solver and with a host's.

use ff_kinematics::physical::*;

use super::*;
use crate::rig::assert_close;

/// A trunk with a bent limb on each side, and one bone that has no body.
fn figure() -> Rig {
    let at = |x, y| Vec3::new(x, y, 0.1 * y * y);
    let trunk = [(0, at(0.0, 0.5)), (1, at(0.0, 0.8))];
    let left = [(2, at(0.2, 0.8)), (3, at(0.4, 0.6)), (4, at(0.45, 0.3))];
    let right = [(2, at(-0.2, 0.8)), (6, at(-0.4, 0.6))];
    Rig::from_points(&[&trunk[..], &left, &right].concat(), 1)
}

fn capsules(rig: &Rig) -> Vec<(usize, (Vec3, Vec3, f32))> {
    let capsule = |joint| (joint, (rig.at(joint), rig.at(joint) - Vec3::Y * 0.15, 0.05));
    [1, 2, 3, 4, 6, 7].map(capsule).to_vec()
}

pub(super) fn wild_settings(wild: &mut Wild) -> PhysicalSettings {
    let mut settings = PhysicalSettings::default().with_self_collision(!wild.strikes());
    settings.gravity = wild.vector(settings.gravity);
    if wild.strikes() {
        settings.substep_rate = wild.pick(&[0, 30, 1000, u32::MAX]);
    }
    for setting in [
        &mut settings.friction,
        &mut settings.max_step,
        &mut settings.blend_time,
        &mut settings.sleep_speed,
        &mut settings.sleep_time,
        &mut settings.teleport_distance,
    ] {
        *setting = wild.number(*setting);
    }
    settings
}

fn wild_control(
    wild: &mut Wild,
    state: &mut PhysicalState,
    ragdoll: &Ragdoll,
) -> Result<(), Error> {
    let joint = 1 + wild.below(7);
    let joint = wild.index(joint);
    let profiles =
        [Profile::Animated, Profile::Ragdoll, Profile::BelowBone(joint), Profile::SecondaryMotion];
    let profile = wild.pick(&profiles);
    let (point, impulse) = (wild.near(Vec3::Y), wild.vector(Vec3::ONE * 20.0));
    match wild.below(11) {
        0 => state.set_profile(ragdoll, profile),
        1 => state.fade_to_profile(ragdoll, profile, wild.time()),
        2 => state.set_weight(ragdoll, joint, wild.weight()),
        3 => state.fade_weight(ragdoll, joint, wild.weight(), wild.time()),
        4 => state.set_strength(wild.number(1.0)),
        5 => state.apply_impulse(ragdoll, joint, point, impulse),
        6 | 7 => {
            let hit = Hit::new(joint, point, impulse).with_weakening(wild.number(0.9));
            state.hit(ragdoll, &hit.with_radius(wild.number(0.4)).with_half_life(wild.number(0.1)))
        }
        8 | 9 => {
            let drive = Drive::default()
                .with_orientation(wild.number(100.0))
                .with_angular_velocity(wild.number(10.0))
                .with_position(wild.number(100.0))
                .with_velocity(wild.number(10.0))
                .with_max_force(wild.number(1e3))
                .with_max_torque(wild.number(1e3))
                .with_support(wild.number(0.5))
                .with_friction(wild.number(1.0));
            state.set_drive(
                ragdoll,
                joint,
                drive.with_space(wild.pick(&[Space::Local, Space::World])),
            )
        }
        _ => {
            wild.pick(&[PhysicalState::teleport, PhysicalState::reset])(state);
            Ok(())
        }
    }
}

fn wild_collider(wild: &mut Wild) -> Collider {
    let point = wild.near(Vec3::Y * 0.5);
    let collider = match wild.below(3) {
        0 => Collider::plane(point, wild.near(Vec3::X)),
        1 => Collider::capsule((point, wild.near(Vec3::Y), wild.number(0.1))),
        _ => Collider::cuboid(point, wild.turn(), wild.vector(Vec3::splat(0.1))),
    };
    collider.with_velocity(wild.near(Vec3::ZERO))
}

/// One frame of wild calls.
fn abuse(wild: &mut Wild, state: &mut PhysicalState, ragdoll: &Ragdoll, rest: &[Affine3A]) -> bool {
    for _ in 0..2 {
        _ = guarded(state, |state| wild_control(wild, state, ragdoll));
    }
    let count = ragdoll.view().bodies().len();
    let ground = |wild: &mut Wild, _| Some((wild.near(Vec3::ZERO), wild.near(Vec3::Y)));
    let (animated, hits) =
        (wild.list(rest, Wild::transform), wild.list(&vec![None; count], ground));
    let colliders: Vec<_> = (0..wild.below(3)).map(|_| wild_collider(wild)).collect();
    let input = PhysicalInput::new(&animated).with_motion(wild.motion()).with_colliders(&colliders);
    let input = input.with_ground(ground(wild, None)).with_ground_hits(&hits);
    let (settings, time) = (wild_settings(wild), wild.time());
    let mut both = (state.clone(), wild.resized(rest.to_vec()));
    let result = if wild.below(4) > 0 {
        let scratch = &mut wild.resized(ragdoll.scratch());
        guarded(&mut both, |(state, pose)| {
            state.step(ragdoll, &settings, &input, time, pose, scratch)
        })
    } else {
        _ = guarded(&mut both.0, |state| state.update_targets(ragdoll, &settings, &input, time));
        let body = |wild: &mut Wild, (at, _)| (wild.near(at), wild.turn());
        let bodies = wild.list(&vec![(Vec3::Y, Quat::IDENTITY); count], body);
        guarded(&mut both, |(state, pose)| state.blend(ragdoll, &animated, &bodies, pose))
    };
    *state = both.0;
    assert!(both.1.iter().all(Affine3A::is_finite));
    state.motions(ragdoll).zip(state.targets(ragdoll)).for_each(|body| assert_finite(&body));
    result.is_ok()
}

#[test]
fn a_character_recovers() {
    let (rig, settings) = (figure(), PhysicalSettings::default());
    let rest = rig.model();
    let ragdoll = Ragdoll::new(&rig.parents, &rest, capsules(&rig), &RagdollSettings::default());
    let ragdoll = ragdoll.unwrap();
    trials(150, |wild| {
        let (mut state, mut is_ok) = (PhysicalState::new(&ragdoll), false);
        state
            .set_profile(&ragdoll, wild.pick(&[Profile::Ragdoll, Profile::SecondaryMotion]))
            .unwrap();
        (0..6).for_each(|_| is_ok = abuse(wild, &mut state, &ragdoll, &rest));

        // With physics still on, the drives bring it back. A light hit replaces one that would last.
        state.set_strength(1.0).unwrap();
        state.set_profile(&ragdoll, Profile::SecondaryMotion).unwrap();
        state.hit(&ragdoll, &Hit::new(1, Vec3::Y, Vec3::ZERO).with_half_life(0.01)).unwrap();
        let (mut pose, mut scratch) = (rest.clone(), ragdoll.scratch());
        for _ in 0..40 {
            let (input, time) = (PhysicalInput::new(&rest), Duration::from_millis(100));
            state.step(&ragdoll, &settings, &input, time, &mut pose, &mut scratch).unwrap();
            assert!(pose.iter().all(Affine3A::is_finite));
        }
        assert_close(&pose, &rest, 0.02);
        is_ok
    });
}

#[test]
fn any_ragdoll() {
    let rig = figure();
    trials(400, |wild| {
        let size = wild.number(1.0);
        let scaled =
            |joint: &Affine3A| Affine3A { translation: joint.translation * size, ..*joint };
        let rest = wild.list(&rig.model().iter().map(scaled).collect::<Vec<_>>(), Wild::transform);
        let capsules = capsules(&rig).into_iter();
        let capsules: Vec<_> = capsules
            .map(|(joint, (a, b, radius))| (joint, (a * size, b * size, radius * size)))
            .collect();
        let capsules = wild.list(&capsules, |wild, (joint, (start, end, radius))| {
            (wild.index(joint), (wild.vector(start), wild.vector(end), wild.number(radius)))
        });
        let settings = RagdollSettings::default().with_mass(wild.number(30.0));
        let settings = settings.with_flexibility(wild.number(1.0));
        let ragdoll = Ragdoll::new(&rig.parents, &rest, capsules, &settings).and_then(|fitted| {
            let reweigh = |wild: &mut Wild, body: Body| {
                Body::new(body.joint, body.capsule, wild.number(body.mass), body.limit)
            };
            Ragdoll::from_bodies(&rig.parents, &rest, wild.list(fitted.view().bodies(), reweigh))
        });
        let Ok(ragdoll) = ragdoll else { return false };
        let mut state = PhysicalState::new(&ragdoll);
        state.set_profile(&ragdoll, Profile::Ragdoll).unwrap();
        (0..3).for_each(|_| _ = abuse(wild, &mut state, &ragdoll, &rest));
        true
    });
}
