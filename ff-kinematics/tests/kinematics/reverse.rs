use ff_kinematics::glam::{Affine3A, Vec3};
use ff_kinematics::{Error, model_to_local};
use proptest::prelude::*;

use crate::rig::{Rig, assert_close, config, rigs};

fn read_back(rig: &mut Rig, model: &[Affine3A]) -> Result<(), Error> {
    model_to_local(&rig.parents, model, &mut rig.translations, &mut rig.rotations, &mut rig.scales)
}

fn round_trip(rig: &Rig) -> Rig {
    let mut back = Rig { parents: rig.parents.clone(), ..Rig::chain(rig.parents.len()) };
    back.scales.truncate(rig.scales.len());
    read_back(&mut back, &rig.reference()).unwrap();
    back
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn gives_back_the_model_pose(rig in rigs()) {
        assert_close(&round_trip(&rig).reference(), &rig.reference(), 5e-5);
    }

    #[test]
    fn gives_back_an_unmirrored_local_pose(mut rig in rigs()) {
        rig.scales.iter_mut().for_each(|scale| *scale = scale.abs());
        let back = round_trip(&rig);
        for joint in 0..rig.parents.len() {
            prop_assert!(back.translations[joint].abs_diff_eq(rig.translations[joint], 1e-4));
            prop_assert!(back.rotations[joint].dot(rig.rotations[joint]).abs() > 1.0 - 1e-5);
        }
        prop_assert!(back.scales.iter().zip(&rig.scales).all(|(a, b)| a.abs_diff_eq(*b, 1e-4)));
    }
}

#[test]
fn tiny_and_huge_roots_invert() {
    for size in [1e-14, 0.01, 100.0, 1e14] {
        let mut rig = Rig::chain(3);
        (rig.translations[0], rig.scales[0]) = (Vec3::ZERO, Vec3::splat(size));
        let back = round_trip(&rig);
        assert!(back.translations[2].abs_diff_eq(rig.translations[2], 1e-5), "size {size}");
        assert!(back.scales[2].abs_diff_eq(Vec3::ONE, 1e-5), "size {size}");
    }
}

#[test]
fn a_leaf_may_be_flat_on_any_axes() {
    for kept in 0..8 {
        let mut rig = Rig::chain(2);
        rig.scales[1] = Vec3::from([1, 2, 4].map(|axis| if kept & axis == 0 { 0.0 } else { 2.0 }));
        assert_close(&round_trip(&rig).reference(), &rig.reference(), 1e-5);
    }
}

#[test]
fn faults_are_named_and_nothing_is_written() {
    let check = |model: &[Affine3A], scale_count: usize, expected: Error| {
        let mut rig = Rig::chain(3);
        rig.translations.fill(Vec3::X);
        rig.scales.truncate(scale_count);
        let before = rig.clone();
        assert_eq!(read_back(&mut rig, model), Err(expected));
        assert_eq!(rig, before);
    };
    let scaled = |scale: Vec3| Rig { scales: vec![Vec3::ONE, scale, Vec3::ONE], ..Rig::chain(3) };
    check(&scaled(Vec3::new(1.0, 0.0, 1.0)).model(), 3, Error::CollapsedJoint { joint: 1 });
    check(&scaled(Vec3::new(1.0, -1.0, 1.0)).model(), 0, Error::ScalesNeeded { joint: 1 });
    let mut model = Rig::chain(3).model();
    check(&model[..2], 3, Error::LengthMismatch { name: "model", expected: 3, found: 2 });
    model[2].translation.y = f32::NAN;
    check(&model, 3, Error::InvalidTransform { joint: 2 });
}

#[test]
fn does_not_allocate() {
    let mut rig = Rig::chain(38);
    let model = rig.model();
    assert_eq!(allocation_counter::measure(|| read_back(&mut rig, &model).unwrap()).count_total, 0);
}
