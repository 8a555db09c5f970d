//! Chains to test with, and plain measures of their poses.

pub(crate) use std::f32::consts::{FRAC_PI_2, PI, TAU};

pub(crate) use ff_kinematics::Error;
pub(crate) use ff_kinematics::SolveReport;
pub(crate) use ff_kinematics::fabrik::*;
pub(crate) use ff_kinematics::glam::{Affine3A, Quat, Vec3, vec3};

pub(crate) type Chains = Structure<12>;

/// A structure and its posture.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Figure {
    pub(crate) chains: Chains,
    pub(crate) posture: Posture<12>,
    pub(crate) settings: FabrikSettings,
}

impl Figure {
    pub(crate) fn new(chains: Chains) -> Self {
        Self { posture: Posture::new(&chains), chains, settings: FabrikSettings::default() }
    }

    pub(crate) fn of(bones: &[Bone]) -> Self {
        Self::new(Chains::from_bones(Vec3::ZERO, bones).unwrap())
    }

    /// Unit bones along +X.
    pub(crate) fn straight(joints: &[Joint]) -> Self {
        Self::of(&joints.iter().map(|&joint| Bone::new(Vec3::X, 1.0, joint)).collect::<Vec<_>>())
    }

    pub(crate) fn solve(&mut self, target: impl Into<Option<Vec3>>) -> SolveReport {
        self.posture.solve(&self.chains, target, &self.settings).unwrap()
    }

    /// Solves from rest.
    pub(crate) fn afresh(&mut self, target: Vec3) -> SolveReport {
        self.posture.reset(&self.chains);
        self.solve(target)
    }

    #[track_caller]
    pub(crate) fn reach(&mut self, target: Vec3) {
        let report = self.afresh(target);
        assert!(report.arrived, "{target}: {report:?}");
        assert_near(self.tip(), target, 1.1 * self.settings.tolerance);
    }

    /// Solves, and returns the most that a bone turned, in degrees.
    pub(crate) fn step(&mut self, target: Vec3) -> f32 {
        let before = self.bones();
        self.solve(target);
        let turns = before.iter().zip(self.bones()).map(|(a, b)| turn(a.rotation, b.rotation));
        turns.fold(0.0, f32::max).to_degrees()
    }

    pub(crate) fn bones(&self) -> Vec<Segment> {
        self.posture.segments(&self.chains).collect()
    }

    pub(crate) fn tip(&self) -> Vec3 {
        self.bones().last().unwrap().end
    }
}

/// A shoulder, a one-way elbow and a wrist, along +X. The elbow bends towards +Y.
pub(crate) fn arm() -> [Joint; 3] {
    [Joint::cone(1.2), Joint::hinge(Vec3::Z, Vec3::X, 0.0..=2.5), Joint::cone(0.8)]
}

/// The unit vector at an angle from +X towards +Y.
pub(crate) fn heading(degrees: f32) -> Vec3 {
    vec3(degrees.to_radians().cos(), degrees.to_radians().sin(), 0.0)
}

pub(crate) fn angle(a: Vec3, b: Vec3) -> f32 {
    a.cross(b).length().atan2(a.dot(b))
}

pub(crate) fn turn(a: Quat, b: Quat) -> f32 {
    let change = a.inverse() * b;
    2.0 * change.xyz().length().atan2(change.w.abs())
}

/// What is left of `rotation` about `axis` once the shortest swing is undone.
pub(crate) fn twist(rotation: Quat, axis: Vec3) -> f32 {
    let side = axis.any_orthonormal_vector();
    let twisted = Quat::from_rotation_arc(rotation * axis, axis) * (rotation * side);
    axis.dot(side.cross(twisted)).atan2(side.dot(twisted))
}

#[track_caller]
pub(crate) fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.distance(expected) <= tolerance, "{found} is not {expected}");
}
