//! Each kind of joint, against answers worked out by hand, and the settings.

use std::time::Duration;

use ff_kinematics::IkPose;

use crate::common::*;

const RIGID: Joint = Joint::cone(0.0).with_twist(0.0..=0.0);

#[test]
fn a_cone_stops_the_bone_at_its_rim() {
    for degrees in [0.0_f32, 0.05, 30.0, 90.0, 150.0] {
        let mut figure = Figure::straight(&[Joint::cone(degrees.to_radians())]);
        figure.solve(heading(170.0));
        assert_near(figure.tip(), heading(degrees), 1e-4);
    }
    // The rest direction is outside this one.
    let slanted = Figure::straight(&[Joint::cone_about(Vec3::Y, 30.0_f32.to_radians())]);
    assert_near(slanted.tip(), heading(60.0), 1e-5);
}

#[test]
fn limits_turn_with_the_parent_unless_in_world_or_levelled() {
    // The base pitches the first bone up, then rolls it a quarter turn.
    let pitch = Quat::from_rotation_z(0.5);
    let rotation = pitch * Quat::from_rotation_x(FRAC_PI_2);
    for held in
        [Joint::hinge(Vec3::Z, Vec3::X, FRAC_PI_2..=FRAC_PI_2), Joint::cone_about(Vec3::Y, 0.0)]
    {
        for (joint, expected) in
            [(held, Vec3::Z), (held.in_world(), Vec3::Y), (held.levelled(Vec3::Y), pitch * Vec3::Y)]
        {
            let mut figure = Figure::straight(&[RIGID, joint]);
            figure.posture.set_base(&figure.chains, 0, Vec3::ONE, rotation).unwrap();
            figure.solve(vec3(2.0, 0.0, 0.0));
            assert_near(figure.tip(), Vec3::ONE + pitch * Vec3::X + expected, 1e-4);
        }
    }
}

#[test]
fn hinge_angles_count_from_the_reference_not_from_rest() {
    let mut figure = Figure::straight(&[Joint::hinge(Vec3::Z, Vec3::Y, -2.0..=0.25)]);
    figure.solve(heading(150.0));
    assert_near(figure.tip(), heading(90.0 + 0.25_f32.to_degrees()), 1e-4);
    figure.afresh(heading(-60.0));
    assert_near(figure.tip(), heading(90.0 - 2.0_f32.to_degrees()), 1e-4);
}

#[test]
fn twist_aims_an_elbow_as_far_as_its_limit_allows() {
    // The upper arm cannot swing, so only a twist of 1 radian puts the forearm on the target.
    let forearm = |twist: f32| vec3(1.0, twist.cos(), twist.sin());
    let roll = |range| Joint::hinge(Vec3::X, Vec3::Y, range);
    for (shoulder, expected) in [
        (Joint::cone(0.0), 1.0),
        (Joint::cone(0.0).with_twist(-0.1..=0.4), 0.4),
        (RIGID, 0.0),
        (roll(-0.1..=0.7), 0.7),
        (Joint::hinge(Vec3::Z, Vec3::X, 0.0..=0.0).with_twist(-1.0..=0.3), 0.3),
    ] {
        let mut figure = Figure::straight(&[shoulder, Joint::hinge(Vec3::Z, Vec3::Y, 0.0..=0.0)]);
        figure.solve(forearm(1.0));
        assert_near(figure.tip(), forearm(expected), 1e-3);
        assert!((twist(figure.bones()[0].rotation, Vec3::X) - expected).abs() < 1e-3);
    }
}

#[test]
fn a_circling_target_does_not_wind_up_twist() {
    let mut figure = Figure::straight(&[Joint::cone(1.0); 4]);
    for frame in 0..6000 {
        figure.solve(Quat::from_rotation_x(frame as f32 * 0.01) * vec3(2.5, 2.0, 0.0));
        let mut parent = Quat::IDENTITY;
        for bone in figure.bones() {
            assert!(twist(parent.inverse() * bone.rotation, Vec3::X).abs() < 0.3);
            parent = bone.rotation;
        }
    }
}

#[test]
fn a_trapped_hinge_glides_round_the_other_way() {
    let mut figure = Figure::straight(&[Joint::hinge(Vec3::Z, Vec3::X, -2.8..=2.8)]);
    let mut jumpy = Figure { settings: figure.settings.with_max_turn(PI), ..figure.clone() };
    let mut biggest_jump = 0.0_f32;
    for frame in 0..2400 {
        let target = heading(frame as f32 * 0.1);
        assert!(figure.step(target) < 5.0);
        assert!(angle(figure.tip(), Vec3::X) < 2.801);
        biggest_jump = biggest_jump.max(jumpy.step(target));
    }
    assert!(biggest_jump > 30.0);
    assert_near(figure.tip(), heading(239.9), 2e-4);
}

#[test]
fn a_glide_to_a_still_target_takes_as_long_at_any_frame_rate() {
    let hinge = Joint::hinge(Vec3::Z, Vec3::X, -2.8..=2.8);
    let (parents, mut model) = ([-1, 0], [Affine3A::IDENTITY; 2]);
    let (mut translations, mut rotations) = ([Vec3::ZERO, Vec3::X], [Quat::IDENTITY; 2]);
    let mut pose =
        IkPose::new(&parents, &mut translations, &mut rotations, &[], &mut model).unwrap();
    let chains = SkeletonChains::<1>::new(&parents, pose.model(), 0, &[1]).unwrap();
    let chains = chains.with_limits(0, hinge).unwrap();

    for rate in [30, 60, 144, 500] {
        let (mut figure, mut state) = (Figure::straight(&[hinge]), SkeletonState::default());
        let mut arrivals = |degrees, max_turn| {
            let (target, time) = (heading(degrees), Duration::from_secs(1) / rate);
            let settings = &figure.settings.with_max_turn(max_turn);
            let reports = [
                figure.posture.step(&figure.chains, target, settings, time),
                state.step(&chains, &[Some(target)], 1.0, settings, time, &mut pose),
            ];
            reports.map(|report| report.unwrap().arrived)
        };
        // The target jumps from near one stop to near the other, which is 5.48 radians round.
        assert_eq!([arrivals(157.0, PI), arrivals(-157.0, 0.0)], [[true; 2], [false; 2]]);
        let frames: Vec<_> = (0..2 * rate).map(|_| arrivals(-157.0, 0.08)).collect();
        for solver in 0..2 {
            let gliding = frames.iter().filter(|arrived| !arrived[solver]).count();
            let speed = 5.48 / ((gliding + 1) as f32 / rate as f32);
            assert!((0.9..=1.0).contains(&(speed / (60.0 * 0.08))), "{speed} at {rate} Hz");
        }
    }
}

#[test]
fn nothing_moved_means_no_work() {
    for target in [vec3(1.0, 1.5, 0.5), vec3(-2.0, 0.0, 0.1), Vec3::Y * 9.0] {
        let mut figure = Figure::straight(&arm());
        let first = figure.solve(target);
        let before = figure.clone();
        figure.posture.set_base(&figure.chains, 0, Vec3::ZERO, Quat::IDENTITY).unwrap();
        let second = figure.solve(target);
        assert!(first.iterations > 0 && second.iterations == 0);
        assert_eq!((second.residual, &figure), (first.residual, &before));

        figure.posture.set_base(&figure.chains, 0, Vec3::Z * 0.1, Quat::IDENTITY).unwrap();
        assert!(figure.solve(target).iterations > 0);
    }
}

#[test]
fn the_cap_holds_and_the_best_pass_is_kept() {
    let target = vec3(0.3, -1.2, 0.9);
    for joints in [arm(), [Joint::FREE; 3]] {
        let mut figure = Figure::straight(&joints);
        figure.settings.max_restarts = 0;
        let mut best = figure.tip().distance(target) + 1e-6;
        for cap in 0..20 {
            figure.settings.max_iterations = cap;
            let report = figure.afresh(target);
            assert!(report.iterations <= cap && report.residual <= best, "{cap}: {report:?}");
            best = report.residual;
        }
    }
}

#[test]
fn one_iteration_a_frame_gets_as_far_as_an_uncut_descent() {
    // `behind` lies on the side to which the elbow cannot bend, so a descent ends with the elbow
    // straight, the wrist on its rim and the tip in line with the target. Only a restart escapes.
    let (ahead, behind) = (vec3(1.0, 1.5, 0.5), vec3(0.3, -1.2, 0.9));
    let dead_end = (5.0 + 4.0 * 0.8_f32.cos()).sqrt() - behind.length();
    Figure::straight(&arm()).reach(behind);

    let free = [Joint::FREE; 3];
    for (joints, target, miss) in
        [(arm(), ahead, 0.0), (arm(), behind, dead_end), (free, ahead, 0.0), (free, behind, 0.0)]
    {
        for (cap, frames) in [(400, 1), (1, 100)] {
            let mut figure = Figure::straight(&joints);
            figure.settings = figure.settings.with_max_restarts(0).with_max_iterations(cap);
            for _ in 0..frames {
                assert!(figure.solve(target).iterations <= cap);
            }
            let found = figure.tip().distance(target);
            assert!((found - miss).abs() <= 1e-4, "{target} with a cap of {cap}: {found}");
        }
    }
}

#[test]
fn a_larger_stall_threshold_gives_up_sooner() {
    let iterations = |threshold| {
        let mut figure = Figure::straight(&arm());
        figure.settings = figure.settings.with_stall_threshold(threshold).with_max_restarts(0);
        figure.solve(vec3(-2.0, 1.0, 0.5)).iterations
    };
    assert!(iterations(0.1) < iterations(1e-6));
}

#[test]
fn debug_lines_trace_bones_cones_and_hinge_arcs() {
    let figure = Figure::straight(&[Joint::cone(0.5), arm()[1]]);
    let mut lines = Vec::new();
    figure
        .posture
        .debug_lines(&figure.chains, |from, to, colour| lines.push((from, to, colour)))
        .unwrap();
    assert!(lines.iter().any(|line| (line.0, line.1) == (Vec3::X, Vec3::X * 2.0)));

    let ends = |is_colour: fn(Vec3) -> bool| {
        lines.iter().filter(move |line| is_colour(line.2)).map(|line| line.1)
    };
    let rim: Vec<_> = ends(|colour| colour.z < 0.1).collect();
    assert!(rim.len() > 12 && rim.iter().all(|&end| (angle(end, Vec3::X) - 0.5).abs() < 1e-4));
    let arc = ends(|colour| colour.x < 0.1)
        .filter(|end| end.z == 0.0)
        .map(|end| end.y.atan2(end.x - 1.0));
    let (low, high) = arc.fold((PI, -PI), |(low, high), angle| (low.min(angle), high.max(angle)));
    assert!(low.abs() < 1e-4 && (high - 2.5).abs() < 1e-4);
}

#[test]
fn restarts_carry_on_from_frame_to_frame_within_any_budget_and_then_rest() {
    let (behind, far) = (vec3(0.3, -1.2, 0.9), vec3(0.0, -2.9, 0.0));
    for cap in [1, 2, 5, 30] {
        let mut figure = Figure::straight(&arm());
        figure.settings.max_iterations = cap;
        let mut settle = |target| {
            let reports = Vec::from_iter((0..2000).map(|_| figure.solve(target)));
            assert!(reports.iter().all(|report| report.iterations <= cap));
            reports[reports.len() - 1]
        };
        let (escaped, stuck) = (settle(behind), settle(far));
        assert!(escaped.arrived && !stuck.arrived, "{cap}: {escaped:?} and {stuck:?}");
        assert_eq!((escaped.iterations, stuck.iterations), (0, 0), "{cap}");
    }
}
