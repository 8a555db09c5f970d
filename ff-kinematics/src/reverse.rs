//! From a model pose back to a local pose.

use glam::{Affine3A, Quat, Vec3};

use crate::Error;
use crate::check::{self, parent_index};
use crate::decompose::Local;

/// Writes the local pose that [`local_to_model`](crate::local_to_model) turns into `model`.
///
/// A mirrored joint gets a negative x scale. Shear between a joint and its parent, which a local
/// pose cannot hold, is dropped. `scales` may be empty if nothing in `model` is scaled.
///
/// # Errors
///
/// If a length differs from that of `parents`, a parent follows its child, a transform is not
/// finite, a parent has zero scale, or a joint is scaled and `scales` is empty. Nothing is then
/// written.
pub fn model_to_local(
    parents: &[i16],
    model: &[Affine3A],
    translations: &mut [Vec3],
    rotations: &mut [Quat],
    scales: &mut [Vec3],
) -> Result<(), Error> {
    check::pose_lengths(parents, translations, rotations, scales, model)?;
    check::hierarchy(parents)?;
    let local_of = |joint: usize| {
        let parent = parent_index(parents[joint]);
        let space = parent.map_or(&Affine3A::IDENTITY, |parent| &model[parent]);
        Local::between(space, &model[joint], Vec3::ONE)
            .ok_or(Error::CollapsedJoint { joint: parent.unwrap_or(joint) })
    };

    // A dry run, so that a fault in a late joint leaves the early ones as they were.
    for (joint, transform) in model.iter().enumerate() {
        check::model_transform(joint, transform)?;
        if !local_of(joint)?.is_unscaled() && scales.is_empty() {
            return Err(Error::ScalesNeeded { joint });
        }
    }
    for joint in 0..parents.len() {
        let local = local_of(joint)?;
        translations[joint] = local.translation;
        rotations[joint] = local.rotation;
        if let Some(scale) = scales.get_mut(joint) {
            *scale = local.scale;
        }
    }
    Ok(())
}
