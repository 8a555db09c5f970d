use ff_kinematics::glam::Vec3;
use ff_kinematics::rotate_toward;
use proptest::prelude::*;

use crate::body::{assert_names, assert_near};
use crate::rig::{config, vector};

proptest! {
    #![proptest_config(config())]

    #[test]
    fn closes_the_angle_by_the_limit_and_keeps_the_length(
        from in vector(5.0), to in vector(5.0), limit in 0.0f32..4.0,
    ) {
        let found = rotate_toward(from, to, limit).unwrap();
        let whole = from.angle_between(to);
        prop_assert!((found.length() - from.length()).abs() < 1e-5);
        prop_assert!((found.angle_between(from) - whole.min(limit)).abs() < 1e-3);
        prop_assert!((found.angle_between(to) - (whole - limit).max(0.0)).abs() < 1e-3);
    }
}

#[test]
fn opposite_vectors_arrive_in_equal_steps() {
    for start in [Vec3::X, Vec3::NEG_Z, Vec3::new(0.6, -0.48, 0.64)] {
        let mut now = start;
        for step in 1..=6 {
            now = rotate_toward(now, -start, 0.5).unwrap();
            assert!((now.angle_between(start) - 0.5 * step as f32).abs() < 1e-3);
        }
        assert_near(rotate_toward(now, -start, 0.5).unwrap(), -start, 1e-6);
    }
}

#[test]
fn zero_and_tiny_vectors_and_extreme_limits() {
    assert_eq!(rotate_toward(Vec3::X, Vec3::ZERO, 1.0), Ok(Vec3::X));
    assert_eq!(rotate_toward(Vec3::ZERO, Vec3::X, 1.0), Ok(Vec3::ZERO));
    assert_eq!(rotate_toward(Vec3::X, Vec3::Y, 0.0), Ok(Vec3::X));
    assert_eq!(rotate_toward(Vec3::X, Vec3::Y * 1e-30, f32::INFINITY), Ok(Vec3::Y));
    assert_near(rotate_toward(Vec3::X, Vec3::Y, 1e-5).unwrap(), Vec3::new(1.0, 1e-5, 0.0), 1e-9);
}

#[test]
fn nan_is_named() {
    assert_names(rotate_toward(Vec3::NAN, Vec3::X, 1.0), "`from`");
    assert_names(rotate_toward(Vec3::X, Vec3::INFINITY, 1.0), "`to`");
    assert_names(rotate_toward(Vec3::X, Vec3::Y, f32::NAN), "`max_angle`");
    assert_names(rotate_toward(Vec3::X, Vec3::Y, -1.0), "`max_angle`");
}
