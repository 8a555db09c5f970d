//! Checks of the hierarchy and of poses, which name the first joint at fault.

use glam::{Affine3A, Quat, Vec3};

use crate::Error;

/// The largest magnitude of a translation or scale. Its square is still a finite `f32`.
pub(crate) const MAX_MAGNITUDE: f32 = 1e15;
/// A rotation is normalised if its squared length is between this and its reciprocal.
pub(crate) const MAX_LENGTH_SQUARED: f32 = 1e12;

/// The index of a joint's parent, or `None` for a root.
#[inline(always)]
pub(crate) fn parent_index(parent: i16) -> Option<usize> {
    usize::try_from(parent).ok()
}

#[inline(always)]
pub(crate) fn length(slice: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::LengthMismatch { slice, expected, found }) }
}

/// Checks that a local pose and a model pose have one entry per joint. Scales may be empty.
#[inline(always)]
pub(crate) fn pose_lengths(
    parents: &[i16],
    translations: &[Vec3],
    rotations: &[Quat],
    scales: &[Vec3],
    model: &[Affine3A],
) -> Result<(), Error> {
    length("translations", translations.len(), parents.len())?;
    length("rotations", rotations.len(), parents.len())?;
    if !scales.is_empty() {
        length("scales", scales.len(), parents.len())?;
    }
    length("model", model.len(), parents.len())
}

pub(crate) fn hierarchy(parents: &[i16]) -> Result<(), Error> {
    for (joint, &parent) in parents.iter().enumerate() {
        if parent < -1 || parent_index(parent).is_some_and(|parent| parent >= joint) {
            return Err(Error::InvalidParent { joint, parent });
        }
    }
    Ok(())
}

pub(crate) fn local_pose(
    translations: &[Vec3],
    rotations: &[Quat],
    scales: &[Vec3],
) -> Result<(), Error> {
    if let Some(joint) = translations.iter().position(|&translation| !in_range(translation)) {
        return Err(Error::InvalidTranslation { joint });
    }
    let normalisable = 1.0 / MAX_LENGTH_SQUARED..=MAX_LENGTH_SQUARED;
    if let Some(joint) = rotations.iter().position(|q| !normalisable.contains(&q.length_squared()))
    {
        return Err(Error::InvalidRotation { joint });
    }
    match scales.iter().position(|&scale| !in_range(scale)) {
        Some(joint) => Err(Error::InvalidScale { joint }),
        None => Ok(()),
    }
}

pub(crate) fn model_transform(joint: usize, transform: &Affine3A) -> Result<(), Error> {
    let valid = transform.to_cols_array_2d().into_iter().all(|column| in_range(column.into()));
    if valid { Ok(()) } else { Err(Error::InvalidTransform { joint }) }
}

/// False for NaN too.
pub(crate) fn in_range(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all()
}
