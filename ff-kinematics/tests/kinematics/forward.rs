use ff_kinematics::glam::{Affine3A, Mat3, Quat, Vec3};
use ff_kinematics::{Error, local_to_model_at};
use proptest::prelude::*;

use crate::rig::{Rig, assert_close, bits, config, levels, rigs};

proptest! {
    #![proptest_config(config())]

    #[test]
    fn matches_plain_matrix_products(rig in rigs()) {
        assert_close(&rig.model(), &rig.reference(), 2e-5);
    }

    #[test]
    fn every_simd_level_gives_the_same_bits(rig in rigs()) {
        for level in levels() {
            let mut model = rig.blank_model();
            let Rig { parents, translations, rotations, scales } = &rig;
            local_to_model_at(level, parents, translations, rotations, scales, &mut model).unwrap();
            prop_assert_eq!(bits(&model), bits(&rig.model()));
        }
    }

    #[test]
    fn rotations_are_normalised(mut rig in rigs(), length in 0.01f32..100.0) {
        let expected = rig.reference();
        rig.rotations.iter_mut().for_each(|rotation| *rotation *= length);
        assert_close(&rig.model(), &expected, 2e-5);
    }

    #[test]
    fn matches_in_centimetres_z_up_left_handed(rig in rigs()) {
        let swap = Affine3A::from_mat3(Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::Y));
        let swapped = |v: &Vec3| Vec3::new(v.x, v.z, v.y);
        let converted = Rig {
            parents: rig.parents.clone(),
            translations: rig.translations.iter().map(|t| swapped(t) * 100.0).collect(),
            rotations: rig.rotations.iter().map(|q| Quat::from_xyzw(q.x, q.z, q.y, -q.w)).collect(),
            scales: rig.scales.iter().map(swapped).collect(),
        };
        let mut back: Vec<_> = converted.model().iter().map(|&m| swap * m * swap).collect();
        back.iter_mut().for_each(|transform| transform.translation /= 100.0);
        assert_close(&back, &rig.model(), 2e-5);
    }
}

#[test]
fn a_fault_in_any_joint_is_named_and_nothing_is_written() {
    for count in [1, 2, 3, 8, 9, 38, 103] {
        for joint in 0..count {
            let check = |spoil: &dyn Fn(&mut Rig), expected: Error| {
                let mut rig = Rig::chain(count);
                spoil(&mut rig);
                let mut model = rig.blank_model();
                assert_eq!(rig.write_model(&mut model), Err(expected));
                assert_eq!(model, rig.blank_model());
            };
            for bad in [f32::NAN, f32::INFINITY, -1e30] {
                let axis = joint % 3;
                check(&|r| r.translations[joint][axis] = bad, Error::InvalidTranslation { joint });
                check(&|r| r.scales[joint][axis] = bad, Error::InvalidScale { joint });
                check(&|r| r.rotations[joint].w = bad, Error::InvalidRotation { joint });
            }
            let zero = Quat::from_array([0.0; 4]);
            check(&|r| r.rotations[joint] = zero, Error::InvalidRotation { joint });
            for parent in [joint as i16, -2, i16::MIN, i16::MAX] {
                check(&|r| r.parents[joint] = parent, Error::InvalidParent { joint, parent });
            }
        }
    }
}

#[test]
fn a_short_slice_is_named() {
    let mut rig = Rig::chain(3);
    let error = rig.write_model(&mut [Affine3A::ZERO; 2]).unwrap_err();
    assert_eq!(error.to_string(), "`model` has 2 entries, but needs 3");
    rig.scales.pop();
    let expected = Error::LengthMismatch { name: "scales", expected: 3, found: 2 };
    assert_eq!(rig.write_model(&mut rig.blank_model()), Err(expected));
}

#[test]
fn scales_that_multiply_too_far_along_a_chain_are_an_error() {
    let mut rig = Rig::chain(12);
    rig.scales.fill(Vec3::new(1.0, -1e5, 1.0));
    let mut model = rig.blank_model();
    assert_eq!(rig.write_model(&mut model), Err(Error::Overflow { joint: 3 }));
    assert_eq!(model, rig.blank_model());
    rig.parents[2..].fill(1);
    assert_eq!(rig.write_model(&mut model), Ok(()));
    rig.parents[11] = 4;
    assert_eq!(rig.write_model(&mut model), Err(Error::Overflow { joint: 11 }));
    rig.scales[4] = Vec3::splat(1e-5);
    assert_eq!(rig.write_model(&mut model), Ok(()));
}

#[test]
fn an_empty_hierarchy_is_fine() {
    assert_eq!(Rig::chain(0).write_model(&mut []), Ok(()));
}

#[test]
fn does_not_allocate() {
    let rig = Rig::chain(38);
    let mut model = rig.blank_model();
    assert_eq!(allocation_counter::measure(|| rig.write_model(&mut model).unwrap()).count_total, 0);
}

#[test]
fn large_hierarchies_match_at_every_level() {
    for count in [95, 96, 97, 100, 193] {
        let mut rig = Rig::chain(count);
        for joint in 1..count {
            rig.parents[joint] = (if joint % 5 == 2 { joint / 3 } else { joint - 1 }) as i16;
        }
        assert_close(&rig.model(), &rig.reference(), 2e-5);
        for level in levels() {
            let mut model = rig.blank_model();
            let Rig { parents, translations, rotations, scales } = &rig;
            local_to_model_at(level, parents, translations, rotations, scales, &mut model).unwrap();
            assert_eq!(bits(&model), bits(&rig.model()));
        }
    }
}
