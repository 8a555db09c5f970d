//! Reads a bound character's joints, morph weights and place.

use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;
use furfiend_kit::ff_rig::Pose;

use super::Binding;

/// Copies transforms to a pose. A joint with none keeps what it had.
pub(crate) fn read_pose(transforms: impl Iterator<Item = Option<Transform>>, pose: &mut Pose) {
    for (joint, transform) in transforms.enumerate() {
        if let Some(Transform { translation, rotation, scale }) = transform {
            (pose.translations[joint], pose.rotations[joint], pose.scales[joint]) =
                (translation, rotation, scale);
        }
    }
}

/// The morph weights of the world's meshes.
#[derive(SystemParam)]
pub(crate) struct Morphs<'w, 's>(Query<'w, 's, &'static MorphWeights>);

impl Morphs<'_, '_> {
    /// Each of a binding's weights that is still there, with its index.
    pub(crate) fn of(&self, binding: &Binding) -> impl Iterator<Item = (usize, f32)> {
        binding.morphs.iter().flat_map(|(owner, range)| {
            range
                .clone()
                .zip(self.0.get(*owner).into_iter().flat_map(MorphWeights::weights).copied())
        })
    }
}

/// This frame's transforms, before they have propagated.
#[derive(SystemParam)]
pub(crate) struct Places<'w, 's>(Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>);

impl Places<'_, '_> {
    pub(crate) fn local(&self, entity: Entity) -> Option<Transform> {
        self.0.get(entity).ok().map(|(transform, _)| *transform)
    }

    pub(crate) fn to_world(&self, entity: Entity) -> Option<Affine3A> {
        let lineage = std::iter::successors(self.0.get(entity).ok(), |(_, parent)| {
            self.0.get((*parent)?.parent()).ok()
        });
        lineage
            .map(|(transform, _)| transform.compute_affine())
            .reduce(|below, above| above * below)
    }
}
