//! Checks of the hierarchy, poses and inputs, which name the first thing at fault.

use core::iter::successors;

use glam::{Affine3A, Quat, Vec3};

use crate::Error;

/// The largest magnitude of a translation or scale. Its square is still a finite `f32`.
pub(crate) const MAX_MAGNITUDE: f32 = 1e15;
/// A rotation is normalised if its squared length is between this and its reciprocal.
pub(crate) const MAX_LENGTH_SQUARED: f32 = 1e12;
/// The most that the scales along a chain multiply to. No pose then overflows, however it turns.
const MAX_GROWTH: f32 = 1e18;

/// The index of a joint's parent, or `None` for a root.
#[inline(always)]
pub(crate) fn parent_index(parent: i16) -> Option<usize> {
    usize::try_from(parent).ok()
}

#[inline(always)]
pub(crate) fn length(name: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::LengthMismatch { name, expected, found }) }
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

/// Whether `count` scales, of which this is the largest, need [`growth`] to look at them.
#[inline(always)]
pub(crate) fn may_overflow(count: usize, largest_scale: f32) -> bool {
    // A chain grows by at most sⁿ ≤ exp(n (s − 1)).
    count as f32 * (largest_scale - 1.0) > 40.0
}

/// Checks what the scales along each chain of a checked hierarchy multiply to.
#[inline(never)]
pub(crate) fn growth(parents: &[i16], scale: impl Fn(usize) -> Vec3) -> Result<(), Error> {
    let stretch = |joint| f64::from(scale(joint).abs().max_element());
    let most = f64::from(MAX_GROWTH);
    if (0..parents.len()).map(|joint| stretch(joint).max(1.0)).product::<f64>() <= most {
        return Ok(());
    }
    let mut latest = 1.0;
    for (joint, &parent) in parents.iter().enumerate() {
        if joint.checked_sub(1) != parent_index(parent) {
            let above = successors(parent_index(parent), |&above| parent_index(parents[above]));
            latest = above.map(stretch).product();
        }
        latest *= stretch(joint);
        if !(0.0..=most).contains(&latest) {
            return Err(Error::Overflow { joint });
        }
    }
    Ok(())
}

pub(crate) fn model_transform(joint: usize, transform: &Affine3A) -> Result<(), Error> {
    let valid = transform.to_cols_array_2d().into_iter().all(|column| in_range(column.into()));
    if valid { Ok(()) } else { Err(Error::InvalidTransform { joint }) }
}

/// [`model_transform`] for a hot loop: it bounds the columns' sum, which is a little stricter.
#[inline]
pub(crate) fn sound_transform(joint: usize, transform: &Affine3A) -> Result<(), Error> {
    let axes = &transform.matrix3;
    let sum =
        axes.x_axis.abs() + axes.y_axis.abs() + axes.z_axis.abs() + transform.translation.abs();
    if sum.cmple(glam::Vec3A::splat(MAX_MAGNITUDE)).all() {
        Ok(())
    } else {
        Err(Error::InvalidTransform { joint })
    }
}

/// False for NaN too.
pub(crate) fn in_range(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all()
}

/// Whether `joint` descends from `ancestor`, in a checked hierarchy.
pub(crate) fn is_below(parents: &[i16], joint: usize, ancestor: usize) -> bool {
    let mut above = parent_index(parents[joint]);
    while let Some(joint) = above.filter(|&joint| joint > ancestor) {
        above = parent_index(parents[joint]);
    }
    above == Some(ancestor)
}

/// Checks a hierarchy and the rest pose from which an asset is built.
pub(crate) fn rest_pose(parents: &[i16], rest: &[Affine3A]) -> Result<(), Error> {
    length("rest", rest.len(), parents.len())?;
    hierarchy(parents)
}

/// Checks that each of `joints` exists, has a usable transform and descends from the one before.
pub(crate) fn chain(parents: &[i16], model: &[Affine3A], joints: &[usize]) -> Result<(), Error> {
    for &joint in joints {
        let out_of_range = Error::JointOutOfRange { joint, joint_count: parents.len() };
        model_transform(joint, model.get(joint).ok_or(out_of_range)?)?;
    }
    match joints.windows(2).find(|pair| !is_below(parents, pair[1], pair[0])) {
        Some(pair) => Err(Error::NotBelow { joint: pair[1], ancestor: pair[0] }),
        None => Ok(()),
    }
}

pub(crate) const POINT: &str = "finite and within 1e15";
pub(crate) const LENGTH: &str = "from 0 to 1e15";
pub(crate) const DIRECTION: &str = "finite and not zero";

pub(crate) fn input(valid: bool, name: &'static str, expected: &'static str) -> Result<(), Error> {
    if valid { Ok(()) } else { Err(Error::InvalidInput { name, expected }) }
}

pub(crate) fn point(name: &'static str, point: Vec3) -> Result<(), Error> {
    input(in_range(point), name, POINT)
}

pub(crate) fn is_size(size: f32) -> bool {
    (0.0..=MAX_MAGNITUDE).contains(&size)
}

/// A length, time or limit.
pub(crate) fn size(name: &'static str, size: f32) -> Result<(), Error> {
    input(is_size(size), name, LENGTH)
}

pub(crate) fn share(name: &'static str, share: f32) -> Result<(), Error> {
    input((0.0..=1.0).contains(&share), name, "from 0 to 1")
}

/// Gives the rotation at unit length.
pub(crate) fn rotation(name: &'static str, rotation: Quat) -> Result<Quat, Error> {
    let normalisable = 1.0 / MAX_LENGTH_SQUARED..=MAX_LENGTH_SQUARED;
    input(normalisable.contains(&rotation.length_squared()), name, "a rotation, not NaN or zero")?;
    Ok(rotation.normalize())
}

/// Gives `up` and `forward` at unit length, with `forward` made level.
pub(crate) fn up_and_forward(up: Vec3, forward: Vec3) -> Result<(Vec3, Vec3), Error> {
    let up = up.try_normalize().ok_or(Error::InvalidInput { name: "up", expected: DIRECTION })?;
    let level = forward.normalize_or_zero().reject_from_normalized(up);
    input(level.length() > 1e-3, "forward", "finite, not zero and not along `up`")?;
    Ok((up, level.normalize()))
}

/// Checks that none of the joints at the top of some chains is, or descends from, another.
pub(crate) fn apart(
    parents: &[i16],
    tops: impl Iterator<Item = usize> + Clone,
) -> Result<(), Error> {
    for joint in tops.clone() {
        if tops.clone().filter(|&top| top == joint || is_below(parents, joint, top)).count() > 1 {
            return Err(Error::Overlap { joint });
        }
    }
    Ok(())
}
