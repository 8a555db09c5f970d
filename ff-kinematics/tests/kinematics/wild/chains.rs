//! FABRIK, on structures and on a skeleton.

use ff_kinematics::fabrik::*;

use super::*;
use crate::body::{ARMS, SPINE};

fn wild_settings(wild: &mut Wild) -> FabrikSettings {
    let mut count = |good| if wild.strikes() { wild.pick(&[0, 1, u32::MAX]) } else { good };
    FabrikSettings::default()
        .with_max_iterations(count(40))
        .with_max_restarts(count(24))
        .with_tolerance(wild.number(1e-4))
        .with_stall_threshold(wild.number(1e-6))
        .with_max_turn(wild.number(0.08))
}

fn wild_joint(wild: &mut Wild) -> Joint {
    let (axis, range) = (wild.vector(Vec3::Z), wild.number(-0.2)..=wild.number(2.0));
    match wild.below(6) {
        0 => Joint::cone(*range.end()),
        1 => Joint::cone_about(axis, *range.end()).in_world(),
        2 => Joint::cone(1.0).with_twist(range).levelled(axis),
        3 => Joint::hinge(axis, wild.vector(Vec3::X), range),
        _ => Joint::FREE,
    }
}

fn wild_structure(wild: &mut Wild) -> Structure<8> {
    let (mut structure, is_rope) = (Structure::new(), wild.below(3) == 0);
    let size = wild.number(0.3);
    for chain in 0..if is_rope { 1 } else { 1 + wild.below(3) } {
        let (point, socket) =
            (wild.near(Vec3::ZERO), Socket::End { chain: 0, bone: wild.index(1) });
        let bases =
            [Base::Fixed(point), Base::Free(point), Base::Attached(socket), Base::Branch(socket)];
        let base = wild.pick(&bases[..if chain == 0 { 2 } else { 4 }]);
        let bones = wild.list(&[Bone::new(Vec3::X, size, Joint::FREE); 3], |wild, _| {
            let joint = if is_rope { Joint::FREE } else { wild_joint(wild) };
            Bone::new(wild.vector(Vec3::X), wild.number(size), joint)
        });
        _ = guarded(&mut structure, |structure| structure.add_chain(base, &bones));
    }
    structure
}

/// One frame of wild calls.
fn abuse(wild: &mut Wild, posture: &mut Posture<8>, structure: &Structure<8>) -> bool {
    let (chain, target) = (wild.index(0), Target::Own(wild.near(Vec3::ZERO)));
    let target = wild.pick(&[target, Target::Shared, Target::Shared, Target::None]);
    _ = guarded(posture, |posture| posture.set_target(chain, target));
    if wild.below(2) == 0 {
        let (position, rotation) = (wild.near(Vec3::ZERO), wild.turn());
        _ = guarded(posture, |posture| posture.set_base(structure, chain, position, rotation));
    }
    let (shared, settings, time) = (wild.near(Vec3::ZERO), wild_settings(wild), wild.time());
    let report = guarded(posture, |posture| posture.step(structure, shared, &settings, time));
    assert!(report.iter().all(|report| report.residual.is_finite()), "{report:?}");
    for bone in posture.segments(structure) {
        assert!((bone.start + bone.end).is_finite() && bone.rotation.is_normalized(), "{bone:?}");
    }
    _ = posture.debug_lines(structure, |from, to, _| assert!((from + to).is_finite()));
    report.is_ok()
}

#[test]
fn any_structure() {
    trials(600, |wild| {
        let (structure, other) = (wild_structure(wild), wild_structure(wild));
        let mut posture = Posture::new(&structure);
        abuse(wild, &mut posture, &structure);
        abuse(wild, &mut posture, &other);
        abuse(wild, &mut posture, &structure);
        abuse(wild, &mut posture, &structure)
    });
}

#[test]
fn a_posture_recovers() {
    trials(600, |wild| {
        let base = wild.pick(&[Base::Fixed(Vec3::ZERO), Base::Free(Vec3::ZERO)]);
        let joint = wild.pick(&[Joint::FREE, Joint::cone(1.5)]);
        let mut structure = Structure::new();
        structure.add_chain(base, &[Bone::new(Vec3::X, 0.25, joint); 4]).unwrap();
        let mut posture = Posture::new(&structure);
        abuse(wild, &mut posture, &structure);
        let is_ok = abuse(wild, &mut posture, &structure);

        posture.set_target(0, Target::Shared).unwrap();
        posture.set_base(&structure, 0, Vec3::ZERO, Quat::IDENTITY).unwrap();
        let target = Vec3::new(0.63, 0.34, 0.25);
        let report = posture.solve(&structure, target, &FabrikSettings::default()).unwrap();
        let tip = posture.segments(&structure).last().unwrap().end;
        assert!(report.arrived && tip.distance(target) < 2e-4, "{report:?} at {tip}");
        is_ok
    });
}

#[test]
fn chains_on_a_skeleton() {
    let (good, wrists) = (Rig::person(1), [ARMS[0][3], ARMS[1][3]]);
    let usual = [1, 2].map(|count| {
        SkeletonChains::<14>::new(&good.parents, &good.model(), SPINE[1], &wrists[..count]).unwrap()
    });
    let calm = [0.3, -0.3].map(|x| Some(Vec3::new(x, 1.33, 0.27)));
    trials(500, |wild| {
        let (count, rig) = (1 + wild.below(2), wild.pose(&good));
        let (rest, tips) =
            (wild.list(&rig.model(), Wild::transform), wild.list(&wrists[..count], Wild::index));
        let chains = SkeletonChains::new(&rig.parents, &rest, wild.index(SPINE[1]), &tips)
            .and_then(|chains| chains.with_limits(wild.index(ARMS[0][2]), wild_joint(wild)));
        let chains = chains.unwrap_or(usual[count - 1].clone());
        let (mut state, mut is_ok) = (SkeletonState::default(), false);
        for _ in 0..3 {
            let targets = wild.list(&calm[..count], |wild, at| at.map(|at| wild.near(at)));
            let (weight, settings, time) = (wild.weight(), wild_settings(wild), wild.time());
            wild.solve(&good, |pose| chains.solve(&targets, weight, &settings, pose));
            is_ok = wild.solve(&good, |pose| {
                _ = chains.debug_lines(pose, |from, to, _| assert!((from + to).is_finite()));
                guarded(&mut state, |state| {
                    state.step(&chains, &targets, weight, &settings, time, pose)
                })
            });
        }

        let usual = &usual[count - 1];
        if chains.joints().eq(usual.joints()) && tips.len() == count {
            // A second is long enough for any glide.
            let (settings, time) = (FabrikSettings::default(), Duration::from_secs(1));
            let report = good
                .clone()
                .solve(|pose| state.step(usual, &calm[..count], 1.0, &settings, time, pose));
            assert!(report.as_ref().is_ok_and(|report| report.arrived), "{report:?}: {state:?}");
        }
        is_ok
    });
}
