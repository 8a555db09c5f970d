//! Skeletons laid out by their joints' positions, with whatever local axes a seed gives them.

use ff_kinematics::glam::{Affine3A, Quat, Vec3};
use ff_kinematics::{Error, IkPose, Limb, LimbGoal, SolveReport};

use crate::rig::{Rig, bits};

pub(crate) const PELVIS: usize = 1;
pub(crate) const SPINE: [usize; 2] = [2, 3];
pub(crate) const NECK: usize = 4;
pub(crate) const HEAD: usize = 5;
/// Clavicle, shoulder, elbow and wrist, with a twist joint in each long bone. Left first.
pub(crate) const ARMS: [[usize; 4]; 2] = [[6, 7, 9, 11], [16, 17, 19, 21]];
pub(crate) const LEGS: [[usize; 3]; 2] = [[12, 13, 14], [22, 23, 24]];
pub(crate) const TOES: [usize; 2] = [15, 25];
/// Hind left, front left, hind right, front right.
pub(crate) const PAWS: [[usize; 4]; 4] =
    [[3, 4, 5, 6], [7, 8, 9, 10], [11, 12, 13, 14], [15, 16, 17, 18]];

/// Swaps y and z and turns metres into centimetres: Z up and left-handed.
pub(crate) fn converted(point: Vec3) -> Vec3 {
    Vec3::new(point.x, point.z, point.y) * 100.0
}

pub(crate) fn converted_rotation(rotation: Quat) -> Quat {
    Quat::from_xyzw(rotation.x, rotation.z, rotation.y, -rotation.w)
}

/// A repeatable vector with parts from −1 to 1.
pub(crate) fn scatter(seed: usize) -> Vec3 {
    (Vec3::new(12.99, 78.23, 37.72) * seed as f32).map(f32::sin)
}

impl Rig {
    /// A root at the origin, then joints given as parent and position. Seed 0 gives model axes.
    pub(crate) fn from_points(joints: &[(i16, Vec3)], seed: usize) -> Self {
        let mut rig = Self::chain(joints.len() + 1);
        (rig.translations[0], rig.rotations[0]) = (Vec3::ZERO, Quat::IDENTITY);
        let mut placed = vec![(Vec3::ZERO, Quat::IDENTITY)];
        for (joint, &(parent, position)) in (1..).zip(joints) {
            let axes = Quat::from_scaled_axis(scatter(seed * joint) * 3.0);
            let (origin, parent_axes) = placed[parent as usize];
            rig.parents[joint] = parent;
            rig.translations[joint] = parent_axes.inverse() * (position - origin);
            rig.rotations[joint] = parent_axes.inverse() * axes;
            placed.push((position, axes));
        }
        rig
    }

    /// One chain, whose joints are numbered from 1.
    pub(crate) fn through(points: &[Vec3], seed: usize) -> Self {
        Self::from_points(&(0..).zip(points.iter().copied()).collect::<Vec<_>>(), seed)
    }

    /// 1.75 m tall, in a T pose with straight arms and slightly bent knees.
    pub(crate) fn person(seed: usize) -> Self {
        let mut joints: Vec<_> =
            (0..).zip([0.95, 1.1, 1.3, 1.5, 1.6].map(|y| Vec3::Y * y)).collect();
        for side in [1.0, -1.0] {
            let first = joints.len() as i16 + 1;
            let at = |x: f32, y, z| Vec3::new(x * side, y, z);
            joints.push((3, at(0.0165, 1.45, 0.0)));
            joints
                .extend((first..).zip([0.165, 0.3, 0.4484, 0.58, 0.71].map(|x| at(x, 1.45, 0.0))));
            joints.push((1, at(0.1, 0.9, 0.0)));
            let leg = [at(0.1, 0.5, 0.07), at(0.1, 0.08, 0.0), at(0.1, 0.02, 0.14)];
            joints.extend((first + 6..).zip(leg));
        }
        Self::from_points(&joints, seed)
    }

    /// A dog-sized animal on four zigzag legs.
    pub(crate) fn animal(seed: usize) -> Self {
        let mut joints = vec![(0, Vec3::new(0.0, 0.5, -0.3)), (1, Vec3::new(0.0, 0.5, 0.3))];
        for x in [0.1, -0.1] {
            for (parent, z, knee) in [(1, -0.3, 1.0), (2, 0.3, -1.0)] {
                let first = joints.len() as i16 + 1;
                let at = |y, ahead: f32| Vec3::new(x, y, z + ahead * knee);
                joints.push((parent, at(0.48, 0.0)));
                joints.extend((first..).zip([at(0.31, 0.08), at(0.15, -0.06), at(0.02, 0.0)]));
            }
        }
        Self::from_points(&joints, seed)
    }

    pub(crate) fn converted(&self) -> Self {
        Self {
            translations: self.translations.iter().map(|&at| converted(at)).collect(),
            rotations: self.rotations.iter().map(|&turn| converted_rotation(turn)).collect(),
            ..self.clone()
        }
    }

    pub(crate) fn with_root_scale(mut self, scale: Vec3) -> Self {
        self.scales[0] = scale;
        self
    }

    pub(crate) fn at(&self, joint: usize) -> Vec3 {
        self.model()[joint].translation.into()
    }

    /// The model-space rotation that a joint has undergone since `before`.
    pub(crate) fn turn_since(&self, before: &Self, joint: usize) -> Quat {
        let turn: Affine3A = self.model()[joint] * before.model()[joint].inverse();
        Quat::from_affine3a(&turn).normalize()
    }

    /// Runs a solver, and checks what all of them promise: no allocation, a model pose that agrees
    /// with the local one, and no change after an error.
    pub(crate) fn solve<T>(
        &mut self,
        solver: impl FnOnce(&mut IkPose<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (before, mut model, mut result) = (self.clone(), self.blank_model(), None);
        let Self { parents, translations, rotations, scales } = self;
        let counted = allocation_counter::measure(|| {
            let pose = IkPose::new(parents, translations, rotations, scales, &mut model);
            result = Some(solver(&mut pose.unwrap()));
        });
        let result = result.unwrap();
        assert_eq!(counted.count_total, 0);
        assert_eq!(bits(&model), bits(&self.model()));
        assert!(result.is_ok() || *self == before);
        result
    }

    pub(crate) fn limb(&self, joints: &[usize], bend: Vec3) -> Limb {
        let (parents, rest) = (&self.parents, &self.model());
        match *joints {
            [a, b, c] => Limb::two_bone(parents, rest, [a, b, c], bend).unwrap(),
            _ => Limb::digitigrade(parents, rest, joints.try_into().unwrap(), bend).unwrap(),
        }
    }

    pub(crate) fn reached(&self, limb: &Limb, goal: LimbGoal) -> (Self, SolveReport) {
        let mut solved = self.clone();
        let report = solved.solve(|pose| limb.solve(&goal, 1.0, pose)).unwrap();
        (solved, report)
    }
}

pub(crate) fn angle(rotation: Quat) -> f32 {
    2.0 * rotation.xyz().length().atan2(rotation.w.abs())
}

/// The most that any joint has turned against its parent.
pub(crate) fn largest_turn(a: &Rig, b: &Rig) -> f32 {
    a.rotations.iter().zip(&b.rotations).map(|(a, b)| angle(a.inverse() * *b)).fold(0.0, f32::max)
}

#[track_caller]
pub(crate) fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.distance(expected) <= tolerance, "{found} is not {expected}");
}

#[track_caller]
pub(crate) fn assert_names<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}
