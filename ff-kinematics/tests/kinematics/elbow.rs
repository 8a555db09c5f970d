use ff_kinematics::glam::{Quat, Vec3};
use ff_kinematics::{TwoBoneBatch, prepare_two_bone_elbows, two_bone_elbow, two_bone_elbows};
use proptest::prelude::*;

use crate::body::{assert_names, assert_near, converted, scatter};
use crate::rig::{config, levels, vector};

fn elbow(upper: f32, lower: f32, target: Vec3, pole: Vec3) -> Vec3 {
    two_bone_elbow(Vec3::ZERO, upper, lower, target, pole).unwrap()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn keeps_both_lengths_and_bends_toward_the_pole(
        (upper, lower) in (0.1f32..1.0, 0.1f32..1.0), target in vector(1.0), pole in vector(2.0),
    ) {
        let found = elbow(upper, lower, target, pole);
        let axis = target.normalize();
        let tip = axis * target.length().clamp((upper - lower).abs(), upper + lower);
        prop_assert!((found.length() - upper).abs() < 1e-5);
        prop_assert!((found.distance(tip) - lower).abs() < 1e-5);
        prop_assert!(found.dot(axis.cross(pole)).abs() < 1e-5);
        prop_assert!(found.dot(pole.reject_from(axis)) > -1e-5);
    }

    #[test]
    fn moves_rigidly_and_matches_in_centimetres_z_up_left_handed(
        target in vector(0.5), pole in vector(2.0), turn in vector(3.0), shift in vector(3.0),
    ) {
        let moved = |point| converted(Quat::from_scaled_axis(turn) * point + shift);
        let found = two_bone_elbow(moved(Vec3::ZERO), 50.0, 45.0, moved(target), moved(pole));
        assert_near(found.unwrap(), moved(elbow(0.5, 0.45, target, pole)), 0.01);
    }
}

#[test]
fn a_3_4_5_triangle_at_any_scale() {
    for size in [1e-14, 1e-9, 0.01, 1.0, 100.0, 1e9, 1e14] {
        let found = elbow(3.0 * size, 4.0 * size, Vec3::X * 5.0 * size, Vec3::Y * size);
        assert_near(found / size, Vec3::new(1.8, 2.4, 0.0), 1e-5);
    }
}

#[test]
fn a_target_out_of_reach_straightens_and_one_too_near_folds() {
    assert_near(elbow(1.0, 2.0, Vec3::X * 9.0, Vec3::Y), Vec3::X, 1e-6);
    assert_near(elbow(1.0, 2.0, Vec3::X * 0.1, Vec3::Y), Vec3::NEG_X, 1e-6);
    assert_near(elbow(2.0, 1.0, Vec3::X * 0.1, Vec3::Y), Vec3::X * 2.0, 1e-6);
}

#[test]
fn a_target_at_the_root_folds_toward_the_pole() {
    assert_eq!(elbow(1.0, 1.0, Vec3::ZERO, Vec3::Z * 3.0), Vec3::Z);
    assert_eq!(elbow(1.0, 1.0, Vec3::ZERO, Vec3::ZERO).length(), 1.0);
}

#[test]
fn a_pole_on_or_near_the_axis_still_keeps_both_lengths() {
    let target = Vec3::new(0.3, 0.7, -0.9);
    for offset in [0.0, 1e-7, 1e-5, 1e-3, 0.02] {
        for along in [-2.0, 0.0, 0.5, 1.0] {
            let found = elbow(1.0, 0.8, target, target * along + Vec3::X * offset);
            assert!((found.length() - 1.0).abs() + (found.distance(target) - 0.8).abs() < 3e-5);
        }
    }
}

#[test]
fn zero_length_bones() {
    assert_eq!(elbow(0.0, 1.0, Vec3::X, Vec3::Y), Vec3::ZERO);
    assert_eq!(elbow(0.0, 0.0, Vec3::ZERO, Vec3::ZERO), Vec3::ZERO);
    assert_eq!(elbow(0.0, 1.0, Vec3::X, Vec3::X), Vec3::ZERO);
    assert_near(elbow(1.0, 0.0, Vec3::X * 0.5, Vec3::Y), Vec3::X, 1e-6);
}

#[test]
fn nan_and_other_bad_values_are_named() {
    let (o, x, y) = (Vec3::ZERO, Vec3::X, Vec3::Y);
    for bad in [f32::NAN, f32::INFINITY, -1e30] {
        assert_names(two_bone_elbow(x * bad, 1.0, 1.0, x, y), "`root`");
        assert_names(two_bone_elbow(o, bad, 1.0, x, y), "`upper_length`");
        assert_names(two_bone_elbow(o, 1.0, bad, x, y), "`lower_length`");
        assert_names(two_bone_elbow(o, 1.0, 1.0, x.with_z(bad), y), "`target`");
        assert_names(two_bone_elbow(o, 1.0, 1.0, x, y.with_z(bad)), "`pole`");
    }
    assert_names(two_bone_elbow(o, -0.5, 1.0, x, y), "`upper_length`");
}

struct Limbs {
    points: [Vec<Vec3>; 3],
    lengths: [Vec<f32>; 2],
}

impl Limbs {
    /// Mostly ordinary limbs, with a few of each degenerate kind.
    fn new(count: usize) -> Self {
        let points = |seed| (0..count).map(move |limb| scatter(limb * 5 + seed));
        let mut limbs = Self {
            points: [1, 2, 3].map(|seed| points(seed).collect()),
            lengths: [4, 5].map(|seed| points(seed).map(|at| at.x.abs() * 1.5).collect()),
        };
        for limb in (11..count).step_by(19) {
            match limb % 3 {
                0 => limbs.lengths[0][limb] = -0.0,
                kind => limbs.points[kind][limb] = limbs.points[0][limb],
            }
        }
        limbs
    }

    fn batch(&self) -> TwoBoneBatch<'_> {
        let ([roots, targets, poles], [upper_lengths, lower_lengths]) =
            (&self.points, &self.lengths);
        TwoBoneBatch { roots, upper_lengths, lower_lengths, targets, poles }
    }

    fn single(&self, limb: usize) -> Vec3 {
        let [root, target, pole] = self.points.each_ref().map(|points| points[limb]);
        two_bone_elbow(root, self.lengths[0][limb], self.lengths[1][limb], target, pole).unwrap()
    }
}

#[test]
fn a_batch_gives_the_bits_of_single_calls_at_any_level_and_split_without_allocating() {
    let bits = |point: Vec3| point.to_array().map(f32::to_bits);
    for count in [0, 1, 7, 8, 9, 203] {
        let limbs = Limbs::new(count);
        for (level, parts) in
            levels().into_iter().flat_map(|level| [0, 1, 3, 999].map(|n| (level, n)))
        {
            let mut elbows = vec![Vec3::NAN; count];
            let counted = allocation_counter::measure(|| {
                let job = prepare_two_bone_elbows(limbs.batch(), &mut elbows).unwrap();
                assert!(job.split(parts).map(|job| job.run_at(level)).count() <= parts.max(1));
            });
            assert_eq!(counted.count_total, 0);
            (0..count).for_each(|limb| assert_eq!(bits(elbows[limb]), bits(limbs.single(limb))));
        }
    }
}

#[test]
fn a_fault_in_a_batch_names_the_limb_and_writes_nothing() {
    let check = |spoil: &dyn Fn(&mut Limbs), words: &str| {
        let (mut limbs, mut elbows) = (Limbs::new(10), [Vec3::ONE; 10]);
        spoil(&mut limbs);
        assert_names(two_bone_elbows(limbs.batch(), &mut elbows), words);
        assert_eq!(elbows, [Vec3::ONE; 10]);
    };
    for limb in 0..10 {
        for (slice, name) in ["roots", "targets", "poles"].into_iter().enumerate() {
            check(&|limbs| limbs.points[slice][limb].z = f32::NAN, &format!("{name}[{limb}]"));
        }
        check(&|limbs| limbs.lengths[0][limb] = -1.0, &format!("upper_lengths[{limb}]"));
        check(&|limbs| limbs.lengths[1][limb] = f32::INFINITY, &format!("lower_lengths[{limb}]"));
    }
    check(&|limbs| limbs.points[2].clear(), "`poles` has 0 entries, but needs 10");
}
