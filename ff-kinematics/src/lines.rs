//! Debug lines for a skeleton.

use glam::{Affine3A, Vec3};

use crate::Error;
use crate::check::{self, parent_index};

/// Calls `line(from, to, colour)` for each bone, from a parent to its child, in model space.
///
/// # Errors
///
/// If the lengths differ, a parent follows its child or a transform is not finite. Nothing is
/// then drawn.
pub fn skeleton_lines(
    parents: &[i16],
    model: &[Affine3A],
    colour: Vec3,
    mut line: impl FnMut(Vec3, Vec3, Vec3),
) -> Result<(), Error> {
    check::length("model", model.len(), parents.len())?;
    check::hierarchy(parents)?;
    for (joint, transform) in model.iter().enumerate() {
        check::model_transform(joint, transform)?;
    }
    for (&parent, child) in parents.iter().zip(model) {
        if let Some(parent) = parent_index(parent) {
            line(model[parent].translation.into(), child.translation.into(), colour);
        }
    }
    Ok(())
}
