//! What holds for any chain and any target.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::common::*;

/// A random bone, in terms that a test can check.
#[derive(Clone, Copy, Debug)]
struct Spec {
    /// X is the rest direction, and Z a hinge's axis.
    axes: Quat,
    length: f32,
    is_hinge: bool,
    in_world: bool,
    range: (f32, f32),
    twist: Option<f32>,
}

impl Spec {
    fn bone(&self, turn: Quat) -> Bone {
        let [direction, axis] = [Vec3::X, Vec3::Z].map(|axis| turn * self.axes * axis);
        let mut joint = match self.is_hinge {
            true => Joint::hinge(axis, direction, self.range.0..=self.range.1),
            false => Joint::cone_about(direction, self.range.1),
        };
        joint = if self.in_world { joint.in_world() } else { joint };
        Bone::new(
            direction,
            self.length,
            self.twist.map_or(joint, |most| joint.with_twist(-most..=most)),
        )
    }

    /// The worst excess over a limit, in radians.
    fn excess(&self, parent: Quat, rotation: Quat) -> f32 {
        let frame = if self.in_world { Quat::IDENTITY } else { parent };
        let local = (frame * self.axes).inverse() * rotation * self.axes;
        let direction = local * Vec3::X;
        let swing = if self.is_hinge {
            let angle = direction.y.atan2(direction.x);
            direction.z.abs().max(self.range.0 - angle).max(angle - self.range.1)
        } else {
            angle(direction, Vec3::X) - self.range.1
        };
        let most = self.twist.unwrap_or(if self.is_hinge { 0.0 } else { PI });
        swing.max(twist(local, Vec3::X).abs() - most)
    }
}

fn vector(range: f32) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-range..range).prop_map(Vec3::from)
}

fn specs() -> impl Strategy<Value = Vec<Spec>> {
    let kinds = (any::<bool>(), prop::bool::weighted(0.25), prop::option::of(0.0_f32..2.0));
    let spec = (vector(3.0), 0.1_f32..1.0, kinds, (-2.6_f32..0.0, 0.0_f32..2.6));
    let spec = spec.prop_map(|(axes, length, (is_hinge, in_world, twist), range)| Spec {
        axes: Quat::from_scaled_axis(axes),
        length,
        is_hinge,
        in_world,
        range,
        twist,
    });
    prop::collection::vec(spec, 1..8)
}

fn figure(specs: &[Spec], base: Vec3, turn: Quat) -> Figure {
    let bones: Vec<_> = specs.iter().map(|spec| spec.bone(turn)).collect();
    Figure::new(Chains::from_bones(base, &bones).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn lengths_and_limits_hold_and_nothing_pops(specs in specs(), start in vector(2.0), way in vector(1.0)) {
        let mut figure = figure(&specs, Vec3::ZERO, Quat::IDENTITY);
        let step = way.normalize() * 0.002 * specs.iter().map(|spec| spec.length).sum::<f32>();
        let at_rest = figure.tip().distance(start);
        let report = figure.solve(start);
        prop_assert!(report.residual <= at_rest + 1e-5 && report.iterations <= 400);
        prop_assert!((report.residual - figure.tip().distance(start)).abs() < 1e-5);

        for frame in 0..40 {
            prop_assert!(figure.step(start + step * frame as f32) < 5.0);
            let (mut joint, mut parent) = (Vec3::ZERO, Quat::IDENTITY);
            for (bone, spec) in figure.bones().iter().zip(&specs) {
                prop_assert!(bone.start.distance(joint) < 1e-5);
                prop_assert!((bone.start.distance(bone.end) - spec.length).abs() < 1e-5);
                prop_assert!((bone.rotation * spec.axes * Vec3::X).distance(bone.direction) < 1e-5);
                prop_assert!(spec.excess(parent, bone.rotation) < 0.02_f32.to_radians());
                (joint, parent) = (bone.end, bone.rotation);
            }
        }
    }

    #[test]
    fn the_answer_moves_rigidly_with_the_problem(
        specs in specs(), aim in vector(2.0), shift in vector(10.0), turn in vector(3.0),
    ) {
        let mut plain = figure(&specs, Vec3::ZERO, Quat::IDENTITY);
        // Part of the way to a pose that was reached, so that most targets can be.
        let rest_tip = plain.tip();
        plain.solve(aim);
        let target = plain.tip().lerp(rest_tip, 0.3);
        // A long search has more chances to round the other way.
        let report = plain.afresh(target);
        if report.arrived && report.iterations <= 12 {
            let turn = Quat::from_scaled_axis(turn);
            let mut moved = figure(&specs, shift, turn);
            moved.solve(shift + turn * target);
            for (moved, plain) in moved.bones().iter().zip(plain.bones()) {
                prop_assert!(moved.end.distance(shift + turn * plain.end) < 2e-3);
            }
        }
    }
}
