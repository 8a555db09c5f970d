//! Anatomy, on creatures that are built here and whose joints are named by number.

use core::time::Duration;

use ff_rig::glam::{Affine3A, Quat, Vec3, vec3};
use ff_rig::*;
use proptest::prelude::*;

use crate::creature::*;

fn articulations(limbs: &[Limb]) -> Vec<(Side, Vec<usize>)> {
    limbs.iter().map(|limb| (limb.side, limb.articulation().collect())).collect()
}

#[test]
fn a_person_is_found_in_any_axes_and_unit() {
    use core::f32::consts::{FRAC_PI_2, PI};
    let turns = [0.0, FRAC_PI_2, PI, -FRAC_PI_2, 0.8].map(Quat::from_rotation_y);
    for (up, turn) in [Quat::IDENTITY, Quat::from_rotation_x(FRAC_PI_2)]
        .into_iter()
        .flat_map(|up| turns.map(|it| (up, it)))
    {
        for (scale, unit) in [(1.0, 1.0), (100.0, 0.01)] {
            let placement = Affine3A::from_scale_rotation_translation(
                Vec3::splat(scale),
                up * turn,
                Vec3::ZERO,
            );
            let found = person().anatomy(placement, &Corrections::default()).unwrap();
            assert!(
                found.up.abs_diff_eq(up * Vec3::Y, 1e-4)
                    && found.forward.abs_diff_eq(up * turn * Vec3::Z, 1e-3)
            );
            assert_eq!(
                articulations(&found.legs),
                [(Side::Left, vec![6, 7, 8]), (Side::Right, vec![10, 11, 12])]
            );
            assert_eq!(
                articulations(&found.arms),
                [(Side::Left, vec![15, 16, 17]), (Side::Right, vec![19, 20, 21])]
            );
            assert!(found.legs.iter().all(|leg| leg.bends[0].points.dot(found.forward) > 0.99));
            assert_eq!(
                (found.hips, found.head, found.legs[0].toe, found.unit),
                (1, Some(5), Some(9), unit)
            );
        }
    }
}

#[test]
fn eight_legs_are_eight_legs() {
    let mut spider = Creature::default();
    spider.chain(None, &[vec3(0.0, 0.3, -0.1), vec3(0.0, 0.3, 0.2), vec3(0.0, 0.3, 0.35)], 0.1);
    for z in [0.15, -0.05, 0.05, -0.15] {
        let leg = [
            vec3(0.1, 0.3, z),
            vec3(0.45, 0.5, 3.0 * z),
            vec3(0.7, 0.04, 5.0 * z),
            vec3(0.72, 0.0, 5.0 * z),
        ];
        spider.pair(0, &leg, 0.02);
    }
    let mut corrections = Corrections::default();
    corrections.forward = Some(Vec3::Z);
    let legs = spider.anatomy(Affine3A::IDENTITY, &corrections).unwrap().legs;
    assert_eq!(
        Vec::from_iter(legs.iter().map(|leg| (leg.pair, leg.top))),
        [(0, 20), (0, 23), (1, 8), (1, 11), (2, 14), (2, 17), (3, 2), (3, 5)]
    );
    assert!(legs.iter().all(|leg| leg.bends[0].points.y > 0.5));
}

#[test]
fn limbs_that_all_hang_from_the_root_go_to_the_trunk() {
    let mut flat = trunk();
    flat.pair(0, &LEG, 0.04);
    flat.pair(0, &ARM, 0.04);
    let found = flat.anatomy(Affine3A::IDENTITY, &Corrections::default()).unwrap();
    assert_eq!((found.root, found.hips, found.legs.len(), found.arms.len()), (1, 1, 2, 2));
    assert!(
        found.detached.contains(&(6, 1))
            && found.detached.iter().any(|&(joint, on)| joint == 14 && on >= 3)
    );
}

#[test]
fn a_foot_under_a_control_follows_its_shin_on_the_solvers_rig_and_back() {
    let mut puppet = trunk();
    let [shins, _] = puppet.pair(1, &LEG[..3], 0.04);
    for control in puppet.pair(0, &[LEG[3], LEG[4]], 0.0).concat() {
        let side = vec3(puppet.bones[control].0.x.signum(), 1.0, 1.0);
        puppet.chain(Some(control), &[LEG[2] * side, LEG[4] * side], 0.04);
    }
    let (own, (knee, foot)) = (puppet.build(Affine3A::IDENTITY).0, (shins[1], 12));
    let anatomy = puppet.anatomy(Affine3A::IDENTITY, &Corrections::default()).unwrap();
    assert_eq!((anatomy.legs[0].end, anatomy.kinds[10]), (Some(foot), JointKind::Control));
    assert!(anatomy.describe(&own).contains("12 belongs to 7"));

    // A clip that moves the control puts the foot in the same place on both.
    let rig = SolverRig::new(own.clone(), anatomy).unwrap();
    let (solver, index) = (rig.skeleton(), |joint: usize| rig.indices()[joint]);
    let kick = Clip::new(
        "kick",
        [Track::translation(10, Interpolation::Linear, [0.0, 1.0], [LEG[3], LEG[3] + Vec3::Z])],
    )
    .unwrap();
    let (mut pose, mut model) = (solver.rest().clone(), solver.model_rest().unwrap());
    rig.clip(&kick)
        .unwrap()
        .sample(solver, Duration::from_millis(300), Playback::Clamp, &mut pose)
        .unwrap();
    solver.to_model(&pose, &mut model).unwrap();
    assert!(model[index(foot)].translation.abs_diff_eq((LEG[2] + Vec3::Z * 0.3).into(), 1e-5));

    // A knee that is bent there carries the foot on the rig's own skeleton too.
    let (mut pose, mut own_pose, mut own_model) =
        (solver.rest().clone(), own.rest().clone(), own.model_rest().unwrap());
    pose.rotations[index(knee)] = Quat::from_rotation_x(core::f32::consts::FRAC_PI_2);
    solver.to_model(&pose, &mut model).unwrap();
    rig.own_pose(&mut model, &mut own_pose).unwrap();
    own.to_model(&own_pose, &mut own_model).unwrap();
    assert!(own_model[foot].translation.abs_diff_eq(vec3(0.1, 0.52, -0.42).into(), 1e-5));
    let mut again = solver.rest().clone();
    rig.pose(&own_pose, &mut again).unwrap();
    assert!(again.translations[index(foot)].abs_diff_eq(pose.translations[index(foot)], 1e-5));
}

#[test]
fn corrections_win_and_those_that_cannot_be_used_are_named() {
    let with = |change: fn(&mut Corrections)| {
        let mut corrections = Corrections::default();
        change(&mut corrections);
        person().anatomy(Affine3A::IDENTITY, &corrections)
    };
    assert!(with(|_| ()).unwrap().doubts.contains(&Doubt::Head));
    assert!(!with(|it| it.head = Some("4".into())).unwrap().doubts.contains(&Doubt::Head));
    assert_eq!(with(|it| it.forward = Some(Vec3::NEG_Z)).unwrap().legs[0].top, 10);
    assert_eq!(with(|it| it.is_left_handed = true).unwrap().legs[0].top, 10);
    assert!(with(|it| it.arms = Some(Vec::new())).unwrap().arms.is_empty());
    let winged = with(|it| {
        it.wings = Some(["15 17", "19 21"].map(|it| LimbCorrection::new(it.split(' '))).into())
    })
    .unwrap();
    assert_eq!((winged.arms.len(), &winged.wings[1].joints[..]), (0, &[19, 20, 21][..]));

    let message = |change| with(change).unwrap_err().to_string();
    assert!(message(|it| it.hips = Some("pelvis".into())).contains("pelvis"));
    assert!(message(|it| it.up = Some(Vec3::ZERO)).contains("up"));
    assert!(message(|it| it.legs = Some(vec![LimbCorrection::new(["8", "6"])])).contains('6'));
    assert!(message(|it| _ = it.carriers.insert("1".into(), "5".into())).contains('5'));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(600) })]

    /// On a coarse grid, so that joints coincide and mirror each other by chance.
    #[test]
    fn any_tree_has_an_anatomy_that_solvers_can_use(
        chains in prop::collection::vec((0..99usize, prop::collection::vec([-2..3i8, 0..4i8, -2..3i8], 2..6), 0..3u8, any::<bool>()), 1..8),
        scale in prop::sample::select(vec![1.0, 1e-12, 1e9, 0.0]),
    ) {
        let mut creature = Creature::default();
        for (parent, points, thickness, is_pair) in chains {
            let points = Vec::from_iter(points.iter().map(|it| Vec3::from(it.map(f32::from))));
            match (parent % (creature.bones.len() + 1)).checked_sub(1) {
                Some(parent) if is_pair => _ = creature.pair(parent, &points, f32::from(thickness) / 4.0),
                parent => _ = creature.chain(parent, &points, f32::from(thickness) / 4.0),
            }
        }
        let (skeleton, skin) = creature.build(Affine3A::from_scale(Vec3::splat(scale)));
        for evidence in [Evidence::default(), Evidence::default().with_skin(&skin)] {
            let anatomy = Anatomy::find(&skeleton, &evidence).unwrap();
            prop_assert!(anatomy.facing().is_normalized() && anatomy.floor.is_finite());
            let rig = SolverRig::new(skeleton.clone(), anatomy).unwrap();
            for limb in rig.anatomy().limbs() {
                let parent = |joint: &usize| usize::try_from(rig.skeleton().parents()[*joint]).ok();
                let joints = Vec::from_iter(limb.articulation());
                for pair in joints.windows(2) {
                    prop_assert!(core::iter::successors(parent(&pair[1]), parent).any(|it| it == pair[0]));
                }
                prop_assert!(limb.bends.iter().all(|bend| bend.points.is_normalized()));
            }
        }
    }
}
