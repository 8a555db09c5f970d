//! Forward kinematics and its relatives, and the functions that need no skeleton.

use ff_kinematics::*;

use super::*;
use crate::rig::{bits, levels};

#[test]
fn forward_kinematics_at_every_level() {
    let (person, long) = (Rig::person(1), Rig::chain(130));
    trials(1500, |wild| {
        let good = wild.pick(&[&person, &person, &long]);
        let mut rig = wild.rig(good);
        let mut model = wild.resized(rig.blank_model());
        let blank = model.clone();
        let result = guarded(&mut model, |model| rig.write_model(model));
        assert!(model.iter().all(Affine3A::is_finite));
        let Rig { parents, translations, rotations, scales } = &mut rig;
        for level in levels() {
            let mut other = blank.clone();
            let found =
                local_to_model_at(level, parents, translations, rotations, scales, &mut other);
            assert_eq!((&found, bits(&other)), (&result, bits(&model)), "{level:?}");
        }
        let pose = IkPose::new(parents, translations, rotations, scales, &mut model);
        assert_eq!(pose.map(drop), result);
        result.is_ok()
    });
}

#[test]
fn back_to_a_local_pose_and_lines() {
    let good = Rig::person(1);
    trials(1500, |wild| {
        let model = wild.pose(&good).model();
        let model = wild.list(&model, Wild::transform);
        let mut rig = Rig { parents: wild.rig(&good).parents, ..good.clone() };
        rig.scales = wild.resized(rig.scales);
        let mut lines = Vec::new();
        _ = guarded(&mut lines, |lines| {
            skeleton_lines(&rig.parents, &model, Vec3::ONE, |from, to, _| lines.extend([from, to]))
        });
        assert!(lines.iter().all(|point| point.is_finite()));
        let result = guarded(&mut rig, |Rig { parents, translations, rotations, scales }| {
            model_to_local(parents, &model, translations, rotations, scales)
        });
        if result.is_ok() {
            let back = rig.write_model(&mut rig.blank_model());
            assert!(matches!(back, Ok(()) | Err(Error::Overflow { .. })), "{back:?}");
        }
        result.is_ok()
    });
}

#[test]
fn pinning() {
    let good = Rig::person(1);
    trials(1500, |wild| {
        let (before, joints) = (wild.pose(&good).model(), wild.list(&[12, 3, 7, 14], Wild::index));
        let before = wild.list(&before, Wild::transform);
        let rig = wild.rig(&good);
        let (mut model, mut pinned) = (rig.blank_model(), rig.clone());
        let Rig { parents, translations, rotations, scales } = &mut pinned;
        let result =
            pin_joints(parents, &joints, &before, translations, rotations, scales, &mut model);
        match result {
            Ok(()) => assert_eq!(bits(&model), bits(&pinned.model())),
            Err(_) => assert_eq!(format!("{pinned:?}"), format!("{rig:?}"), "{result:?}"),
        }
        result.is_ok()
    });
}

#[test]
fn elbows_singly_and_in_batches() {
    trials(1500, |wild| {
        let count = wild.pick(&[0, 1, 8, 11]);
        let [roots, targets, poles] = [Vec3::ZERO, Vec3::X * 0.4, Vec3::Y]
            .map(|point| wild.list(&vec![point; count], Wild::near));
        let [uppers, lowers] = [0.3, 0.2].map(|size| wild.list(&vec![size; count], Wild::number));
        let limbs = TwoBoneBatch {
            roots: &roots,
            upper_lengths: &uppers,
            lower_lengths: &lowers,
            targets: &targets,
            poles: &poles,
        };
        let singly = (0..roots.len()).map(|at| {
            let (upper, lower) = (*uppers.get(at)?, *lowers.get(at)?);
            two_bone_elbow(roots[at], upper, lower, *targets.get(at)?, *poles.get(at)?).ok()
        });
        assert!(singly.clone().flatten().all(Vec3::is_finite));

        let mut elbows = wild.resized(vec![Vec3::ONE; count]);
        let is_ok = guarded(&mut elbows, |elbows| two_bone_elbows(limbs, elbows)).is_ok();
        for level in levels().into_iter().filter(|_| is_ok) {
            assert_eq!(Some(&elbows), singly.clone().collect::<Option<Vec<_>>>().as_ref());
            elbows.fill(Vec3::NAN);
            let jobs = prepare_two_bone_elbows(limbs, &mut elbows).unwrap().split(wild.index(2));
            jobs.for_each(|job| job.run_at(level));
        }
        assert!(elbows.iter().all(|elbow| elbow.is_finite()));
        is_ok
    });
}

#[test]
fn rotating_toward() {
    trials(3000, |wild| {
        wild.rarity = 2;
        let turned = rotate_toward(wild.near(Vec3::X), wild.near(Vec3::ZERO), wild.number(0.3));
        assert!(turned.iter().all(|turned| turned.is_finite()), "{turned:?}");
        turned.is_ok()
    });
}
