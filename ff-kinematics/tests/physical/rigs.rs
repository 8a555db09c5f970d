//! Skeletons with capsules.

use ff_kinematics::glam::{Affine3A, Quat, Vec3, vec3};
use ff_kinematics::physical::{Body, Ragdoll, RagdollSettings};

pub(crate) const PELVIS: usize = 1;
pub(crate) const CHEST: usize = 2;
pub(crate) const HEAD: usize = 3;
pub(crate) const UPPER_ARM: usize = 5;
pub(crate) const FOREARM: usize = 6;
pub(crate) const HAND: usize = 7;
pub(crate) const FINGER: usize = 8;
pub(crate) const THIGH: usize = 9;
pub(crate) const SHIN: usize = 10;

#[derive(Clone, Debug, Default)]
pub(crate) struct Rig {
    pub(crate) parents: Vec<i16>,
    pub(crate) rest: Vec<Affine3A>,
    pub(crate) capsules: Vec<(usize, (Vec3, Vec3, f32))>,
}

impl Rig {
    /// Adds a bone, with axes of its own. It has a capsule unless the radius is 0.
    pub(crate) fn bone(&mut self, parent: i16, from: Vec3, to: Vec3, radius: f32) -> i16 {
        let joint = self.parents.len();
        let axes = Quat::from_scaled_axis(vec3(0.7, -0.4, 1.1) * joint as f32);
        self.parents.push(parent);
        self.rest.push(Affine3A::from_rotation_translation(axes, from));
        if radius > 0.0 {
            self.capsules.push((joint, (from.lerp(to, 0.1), from.lerp(to, 0.9), radius)));
        }
        joint as i16
    }

    /// Fifteen capsules, and a root, collar bones and fingers that have none.
    pub(crate) fn humanoid() -> Self {
        let mut rig = Self::default();
        let root = rig.bone(-1, Vec3::ZERO, Vec3::ZERO, 0.0);
        let pelvis = rig.bone(root, vec3(0.0, 0.95, 0.0), vec3(0.0, 1.12, 0.0), 0.12);
        let chest = rig.bone(pelvis, vec3(0.0, 1.15, 0.0), vec3(0.0, 1.42, 0.0), 0.13);
        rig.bone(chest, vec3(0.0, 1.55, 0.0), vec3(0.0, 1.7, 0.02), 0.09);
        for side in [1.0, -1.0] {
            let at = |x: f32, y, z| vec3(x * side, y, z);
            let collar = rig.bone(chest, at(0.03, 1.45, 0.0), Vec3::ZERO, 0.0);
            let arm = rig.bone(collar, at(0.2, 1.45, 0.0), at(0.4, 1.25, -0.03), 0.045);
            let arm = rig.bone(arm, at(0.4, 1.25, -0.03), at(0.57, 1.08, 0.06), 0.04);
            let hand = rig.bone(arm, at(0.57, 1.08, 0.06), at(0.66, 0.99, 0.1), 0.035);
            rig.bone(hand, at(0.66, 0.99, 0.1), Vec3::ZERO, 0.0);
            let leg = rig.bone(pelvis, at(0.1, 0.92, 0.0), at(0.11, 0.5, 0.04), 0.07);
            let leg = rig.bone(leg, at(0.11, 0.5, 0.04), at(0.12, 0.07, -0.02), 0.05);
            rig.bone(leg, at(0.12, 0.05, -0.02), at(0.12, 0.045, 0.18), 0.04);
        }
        rig
    }

    /// Links of 0.3 m in a line from `top`.
    pub(crate) fn chain(links: i16, top: Vec3, direction: Vec3) -> Self {
        let mut rig = Self::default();
        let at = |link: i16| top + direction * (0.3 * f32::from(link));
        for link in 0..links {
            rig.bone(link - 1, at(link), at(link + 1), 0.04);
        }
        rig
    }

    /// In another space, which may be scaled evenly or mirrored.
    pub(crate) fn transformed(mut self, transform: Affine3A) -> Self {
        let scale = transform.matrix3.x_axis.length();
        self.rest.iter_mut().for_each(|joint| *joint = transform * *joint);
        for (_, (start, end, radius)) in &mut self.capsules {
            (*start, *end) = (transform.transform_point3(*start), transform.transform_point3(*end));
            *radius *= scale;
        }
        self
    }

    pub(crate) fn ragdoll(&self) -> Ragdoll {
        let capsules = self.capsules.iter().copied();
        Ragdoll::new(&self.parents, &self.rest, capsules, &RagdollSettings::default()).unwrap()
    }

    pub(crate) fn edited(&self, edit: impl FnMut(&mut Body)) -> Ragdoll {
        let mut bodies = self.ragdoll().view().bodies().to_vec();
        bodies.iter_mut().for_each(edit);
        Ragdoll::from_bodies(&self.parents, &self.rest, bodies).unwrap()
    }

    /// Turns a joint and all below it, about that joint.
    pub(crate) fn turn(&self, pose: &mut [Affine3A], top: usize, turn: Vec3) {
        let pivot = Affine3A::from_translation(pose[top].translation.into());
        let about = pivot * Affine3A::from_quat(Quat::from_scaled_axis(turn)) * pivot.inverse();
        for joint in (top..pose.len()).filter(|&joint| self.is_below(joint, top)) {
            pose[joint] = about * pose[joint];
        }
    }

    pub(crate) fn is_below(&self, joint: usize, top: usize) -> bool {
        joint == top
            || usize::try_from(self.parents[joint]).is_ok_and(|parent| self.is_below(parent, top))
    }

    /// The humanoid, bowing and waving.
    pub(crate) fn waving(&self, seconds: f32) -> Vec<Affine3A> {
        let mut pose = self.rest.clone();
        self.turn(&mut pose, FOREARM, vec3(0.0, 0.3, 0.2) * (5.0 * seconds).sin());
        self.turn(&mut pose, UPPER_ARM, Vec3::Z * 0.5 * (4.0 * seconds).sin());
        self.turn(&mut pose, UPPER_ARM - 1, Vec3::Z * 0.1 * (4.0 * seconds).sin());
        self.turn(&mut pose, CHEST, Vec3::X * 0.2 * (3.0 * seconds).sin());
        pose
    }
}
