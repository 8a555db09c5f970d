//! A figure of fifteen capsules.

use anyhow::Result;
use ff_kinematics::glam::{Affine3A, Quat, Vec3, vec3};
use ff_kinematics::physical::{Ragdoll, RagdollSettings};

use super::Places;

#[derive(Clone)]
pub(super) struct Humanoid {
    pub(super) rest: Vec<Affine3A>,
    pub(super) ragdoll: Ragdoll,
}

impl Humanoid {
    /// Tilted about its feet, and raised by `height` metres.
    pub(super) fn new(tilt: Quat, height: f32) -> Result<Self> {
        let (mut parents, mut rest, mut capsules) = (Vec::new(), Vec::new(), Vec::new());
        let mut bone = |parent: i16, from: Vec3, to: Vec3, radius: f32| {
            let [from, to] = [from, to].map(|point| tilt * point + Vec3::Y * height);
            capsules.push((rest.len(), (from.lerp(to, 0.1), from.lerp(to, 0.9), radius)));
            parents.push(parent);
            rest.push(Affine3A::from_translation(from));
            rest.len() as i16 - 1
        };
        let pelvis = bone(-1, vec3(0.0, 0.95, 0.0), vec3(0.0, 1.12, 0.0), 0.12);
        let chest = bone(pelvis, vec3(0.0, 1.15, 0.0), vec3(0.0, 1.42, 0.0), 0.13);
        bone(chest, vec3(0.0, 1.55, 0.0), vec3(0.0, 1.7, 0.02), 0.09);
        for side in [1.0, -1.0] {
            let at = |x: f32, y, z| vec3(x * side, y, z);
            let arm = bone(chest, at(0.2, 1.45, 0.0), at(0.4, 1.25, -0.03), 0.045);
            let arm = bone(arm, at(0.4, 1.25, -0.03), at(0.57, 1.08, 0.06), 0.04);
            bone(arm, at(0.57, 1.08, 0.06), at(0.66, 0.99, 0.1), 0.035);
            let leg = bone(pelvis, at(0.1, 0.92, 0.0), at(0.11, 0.5, 0.04), 0.07);
            let leg = bone(leg, at(0.11, 0.5, 0.04), at(0.12, 0.07, -0.02), 0.05);
            bone(leg, at(0.12, 0.05, -0.02), at(0.12, 0.045, 0.18), 0.04);
        }
        let ragdoll = Ragdoll::new(&parents, &rest, capsules, &RagdollSettings::default())?;
        Ok(Self { rest, ragdoll })
    }

    /// The furthest that two bodies ever disagree about where their joint is.
    pub(super) fn widest_gap(&self, film: &[Places]) -> f32 {
        let bodies = self.ragdoll.view().bodies();
        let gap = |places: &Places, index: usize| {
            let joint = Vec3::from(self.rest[bodies[index].joint].translation);
            let seen_by = |by: usize| places[by].0 + places[by].1 * (joint - bodies[by].centre());
            Some(seen_by(index).distance(seen_by(bodies[index].parent()?)))
        };
        let gaps = film.iter().flat_map(|places| (0..bodies.len()).filter_map(|i| gap(places, i)));
        gaps.max_by(f32::total_cmp).unwrap_or(0.0)
    }
}
