//! The geometry that trips solvers up.

use crate::common::*;

#[test]
fn a_straight_chain_reaches_a_collinear_target() {
    let planar = Joint::hinge(Vec3::Z, Vec3::X, -2.0..=2.0);
    for joint in [Joint::FREE, Joint::cone(2.0), planar, planar.in_world()] {
        for x in [3.999, 3.5, 3.0, 2.0, 1.0, 0.3, -1.0] {
            Figure::straight(&[joint; 4]).reach(Vec3::X * x);
        }
    }
    Figure::straight(&[Joint::FREE; 2]).reach(Vec3::X);
    Figure::straight(&[Joint::FREE]).reach(Vec3::NEG_X);
}

#[test]
fn a_target_at_the_root_folds_the_chain() {
    for count in 2..=6 {
        Figure::straight(&vec![Joint::FREE; count]).reach(Vec3::ZERO);
    }
    Figure::straight(&[Joint::cone(1.5); 6]).reach(Vec3::ZERO);

    let mut uneven = Figure::of(&[3.0, 1.0].map(|length| Bone::new(Vec3::X, length, Joint::FREE)));
    assert!((uneven.solve(Vec3::ZERO).residual - 2.0).abs() < 1e-3);
    assert!((Figure::straight(&[Joint::FREE]).solve(Vec3::ZERO).residual - 1.0).abs() < 1e-5);
}

#[test]
fn a_target_out_of_reach_stretches_the_chain_towards_it() {
    let direction = vec3(1.0, 2.0, -2.0) / 3.0;
    for joints in [[Joint::FREE; 3], [Joint::cone(2.0); 3], [Joint::FREE, arm()[1], arm()[2]]] {
        for distance in [3.5, 100.0, 1e14] {
            let mut figure = Figure::straight(&joints);
            let report = figure.solve(direction * distance);
            assert!(!report.arrived);
            assert!((report.residual - (distance - 3.0)).abs() < 1e-4 * distance);
            assert_near(figure.tip(), direction * 3.0, 0.02);
        }
    }
}

#[test]
fn a_target_on_a_hinges_axis_leaves_it_where_it_is() {
    let mut figure = Figure::straight(&[Joint::hinge(Vec3::Z, Vec3::X, -1.0..=1.0)]);
    assert!((figure.solve(Vec3::Z * 0.75).residual - 1.25).abs() < 1e-5);
    assert_near(figure.tip(), Vec3::X, 0.05);
}

#[test]
fn a_target_crossing_behind_the_root_adds_no_half_twist() {
    for joints in [[Joint::FREE; 3], [Joint::FREE, Joint::cone(1.5), Joint::cone(1.5)]] {
        for height in [0.0, 1e-3, -0.1] {
            let mut figure = Figure::straight(&joints);
            figure.solve(vec3(2.5, 0.0, height));
            for frame in 0..2700 {
                let target = (heading(frame as f32 * 0.135) * 2.5).with_z(height);
                assert!(figure.step(target) < 1.0);
                assert_near(figure.tip(), target, 2e-4);
                for pair in figure.bones().windows(2) {
                    let twist = twist(pair[0].rotation.inverse() * pair[1].rotation, Vec3::X);
                    assert!(twist.abs() < 0.01, "{twist} in frame {frame} at height {height}");
                }
            }
        }
    }
}

#[test]
fn a_one_way_hinge_never_bends_backwards() {
    let mut figure = Figure::straight(&[Joint::hinge(Vec3::Z, Vec3::X, -PI..=PI), arm()[1]]);
    for degrees in (0..360).step_by(15) {
        figure.reach(heading(degrees as f32) * 2.0_f32.sqrt());
        // A right angle, with the elbow on the one side that allows it.
        assert_near(figure.bones()[0].end, heading(degrees as f32 - 45.0), 1e-3);
    }
}

/// Checks where a lone hinge ends up, for pairs of wanted and allowed angles in degrees.
#[track_caller]
fn assert_hinge(min: f32, max: f32, cases: &[(f32, f32)]) {
    let hinge = Joint::hinge(Vec3::Z, Vec3::X, min.to_radians()..=max.to_radians());
    for &(wanted, allowed) in cases {
        let mut figure = Figure::straight(&[hinge]);
        figure.solve(heading(wanted));
        assert_near(figure.tip(), heading(allowed), 1e-3);
    }
}

#[test]
fn limits_that_span_180_degrees_each_way_have_no_stop() {
    assert_hinge(-180.0, 180.0, &[(179.0, 179.0), (180.0, 180.0), (-179.0, -179.0)]);
    let mut wheel = Figure::straight(&[Joint::hinge(Vec3::Z, Vec3::X, -PI..=PI)]);
    for frame in 0..8000 {
        assert!(wheel.step(heading(frame as f32 * 0.1)) < 0.2);
        assert_near(wheel.tip(), heading(frame as f32 * 0.1), 2e-4);
    }
}

#[test]
fn limits_may_cross_180_degrees() {
    assert_hinge(150.0, 220.0, &[(170.0, 170.0), (-170.0, -170.0), (90.0, 150.0), (-90.0, 220.0)]);
}

#[test]
fn limits_of_180_degrees_on_one_side_only() {
    assert_hinge(0.0, 180.0, &[(90.0, 90.0), (180.0, 180.0), (-10.0, 0.0), (-170.0, 180.0)]);
    assert_hinge(-180.0, 20.0, &[(-179.0, -179.0), (170.0, 180.0), (40.0, 20.0)]);
}

#[test]
fn zero_length_bones_are_carried_along() {
    let points = [0.0, 0.0, 1.0, 1.0, 2.0, 3.0, 3.0].map(|x| Vec3::X * x);
    for joint in [Joint::FREE, Joint::cone(1.0)] {
        let mut figure = Figure::new(Chains::from_points(&points, joint).unwrap());
        figure.reach(vec3(1.0, 1.5, 0.5));
        assert!(figure.bones().iter().all(|bone| bone.direction.is_normalized()));

        let mut point = Figure::new(Chains::from_points(&[Vec3::ONE; 3], joint).unwrap());
        assert!(point.solve(Vec3::ONE).arrived);
        assert_eq!(point.solve(Vec3::ONE + Vec3::X * 0.5).residual, 0.5);
    }
    // Two hinges at one point make a universal joint.
    let hinge = |axis, length| Bone::new(Vec3::X, length, Joint::hinge(axis, Vec3::X, -1.5..=1.5));
    Figure::of(&[hinge(Vec3::Y, 0.0), hinge(Vec3::Z, 3.0)]).reach(vec3(1.0, 2.0, 2.0));
}

#[test]
fn rigs_at_scale_0_01_and_100_take_the_same_shape() {
    for joints in [arm(), [Joint::FREE; 3]] {
        let shape = |scale: f32| {
            let mut figure = Figure::of(&joints.map(|joint| Bone::new(Vec3::X, scale, joint)));
            figure.settings = figure.settings.scaled(scale);
            figure.reach(vec3(1.2, 1.0, 0.9) * scale);
            figure.bones()
        };
        for scale in [1e-9, 0.01, 100.0, 1e9] {
            for (scaled, plain) in shape(scale).iter().zip(shape(1.0)) {
                assert_near(scaled.direction, plain.direction, 1e-3);
            }
        }
    }
}

#[test]
fn no_target_leaves_the_pose_alone() {
    let mut figure = Figure::straight(&arm());
    figure.reach(vec3(1.0, 1.5, 0.5));
    let before = figure.bones();
    let report = figure.solve(None);
    assert!(report.arrived && report.residual == 0.0 && report.iterations == 0);
    assert_eq!(figure.bones(), before);
    assert!(Figure::new(Chains::new()).solve(Vec3::X).arrived);
}

#[test]
fn nan_is_refused_and_the_next_frame_recovers() {
    let mut figure = Figure::straight(&arm());
    figure.reach(vec3(1.0, 1.5, 0.5));
    let before = figure.clone();
    let Figure { chains, posture, settings } = &mut figure;
    for bad in [f32::NAN, f32::INFINITY, -1e30] {
        let point = vec3(0.0, bad, 0.0);
        assert_eq!(
            posture.solve(chains, point, settings),
            Err(Error::InvalidTarget { chain: None })
        );
        let own = posture.set_target(0, Target::Own(point));
        assert_eq!(own, Err(Error::InvalidTarget { chain: Some(0) }));
        for (position, rotation) in [(point, Quat::IDENTITY), (Vec3::ZERO, Quat::IDENTITY * bad)] {
            let moved = posture.set_base(chains, 0, position, rotation);
            assert_eq!(moved, Err(Error::InvalidBase { chain: 0 }));
        }
    }
    let refused = posture.solve(chains, Vec3::X, &settings.with_tolerance(f32::NAN));
    assert_eq!(refused, Err(Error::InvalidInput { name: "tolerance", expected: "zero or more" }));
    assert_eq!(figure, before);
    assert!(figure.solve(vec3(1.0, 1.4, 0.6)).arrived);
}
