//! Forward kinematics: from a local pose to a model pose, in one pass.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use crate::check::{self, MAX_LENGTH_SQUARED, MAX_MAGNITUDE, parent_index};
use crate::lanes::{self, LANES};
use crate::{Error, SimdLevel};

/// Writes each joint's model-space transform: its parent's, times its own translation, rotation
/// and scale.
///
/// `scales` may be empty (all ones), non-uniform, mirrored or zero. Rotations are normalised.
///
/// # Errors
///
/// If a length differs from that of `parents`, a parent follows its child, or a value is not
/// finite. `model` is then untouched, except after [`Error::Overflow`].
pub fn local_to_model(
    parents: &[i16],
    translations: &[Vec3],
    rotations: &[Quat],
    scales: &[Vec3],
    model: &mut [Affine3A],
) -> Result<(), Error> {
    let level = SimdLevel::try_detect().unwrap_or(SimdLevel::baseline());
    local_to_model_at(level, parents, translations, rotations, scales, model)
}

/// [`local_to_model`] at a chosen SIMD level. Every level gives the same bits.
///
/// # Errors
///
/// As for [`local_to_model`].
pub fn local_to_model_at(
    level: SimdLevel,
    parents: &[i16],
    translations: &[Vec3],
    rotations: &[Quat],
    scales: &[Vec3],
    model: &mut [Affine3A],
) -> Result<(), Error> {
    dispatch!(level, simd => forward(simd, parents, translations, rotations, scales, model))
}

#[inline(always)]
fn forward<S: Simd>(
    simd: S,
    parents: &[i16],
    translations: &[Vec3],
    rotations: &[Quat],
    scales: &[Vec3],
    model: &mut [Affine3A],
) -> Result<(), Error> {
    check::pose_lengths(parents, translations, rotations, scales, model)?;
    let largest_scale = lanes::largest_magnitude(simd, scales);
    let plainly_valid = (largest_scale <= MAX_MAGNITUDE)
        & (lanes::largest_magnitude(simd, translations) <= MAX_MAGNITUDE)
        & plainly_normalisable(simd, rotations)
        & plainly_ordered(parents);
    if !plainly_valid {
        check::hierarchy(parents)?;
        check::local_pose(translations, rotations, scales)?;
    }

    let joint_count = parents.len();
    let mut next = 0;
    while next < joint_count {
        let first = lanes::block_start(next, joint_count);
        let end = joint_count.min(first + LANES);
        let matrices = rotation_matrices(lanes::load_rotations(simd, rotations, first));
        for joint in next..end {
            let lane = (joint - first) % LANES;
            let parent = parent_index(parents[joint]).and_then(|parent| model.get(parent));
            model[joint] = compose(
                parent.unwrap_or(&Affine3A::IDENTITY),
                translations[joint],
                &matrices,
                lane,
                scales.get(joint),
            );
        }
        next = end;
    }

    // A chain grows by at most sⁿ ≤ exp(n (s − 1)), so most poses need no look at the result.
    let may_overflow = joint_count as f32 * (largest_scale - 1.0) > 30.0;
    if may_overflow && let Some(joint) = model.iter().position(|joint| !joint.is_finite()) {
        return Err(Error::Overflow { joint });
    }
    Ok(())
}

/// Eight 3×3 matrices, indexed by column, row and lane.
type Matrices = [[[f32; LANES]; 3]; 3];

/// The rotations that eight quaternions of any length stand for.
#[inline(always)]
fn rotation_matrices<S: Simd>([x, y, z, w]: [f32x8<S>; 4]) -> Matrices {
    let twice = 2.0 / length_squared([x, y, z, w]);
    let (x2, y2, z2) = (x * twice, y * twice, z * twice);
    let (xx, yy, zz) = (x * x2, y * y2, z * z2);
    let (xy, xz, yz) = (x * y2, x * z2, y * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    [
        [(1.0 - (yy + zz)).to_array(), (xy + wz).to_array(), (xz - wy).to_array()],
        [(xy - wz).to_array(), (1.0 - (xx + zz)).to_array(), (yz + wx).to_array()],
        [(xz + wy).to_array(), (yz - wx).to_array(), (1.0 - (xx + yy)).to_array()],
    ]
}

#[inline(always)]
fn length_squared<S: Simd>([x, y, z, w]: [f32x8<S>; 4]) -> f32x8<S> {
    (x * x + y * y) + (z * z + w * w)
}

/// `parent × translation × rotation × scale`, with the rotation in one lane of `rotations`.
#[inline(always)]
fn compose(
    parent: &Affine3A,
    translation: Vec3,
    rotations: &Matrices,
    lane: usize,
    scale: Option<&Vec3>,
) -> Affine3A {
    let [x, y, z] = rotations;
    let mut x_axis = carry(parent, x[0][lane], x[1][lane], x[2][lane]);
    let mut y_axis = carry(parent, y[0][lane], y[1][lane], y[2][lane]);
    let mut z_axis = carry(parent, z[0][lane], z[1][lane], z[2][lane]);
    if let Some(scale) = scale {
        x_axis *= scale.x;
        y_axis *= scale.y;
        z_axis *= scale.z;
    }
    let offset = carry(parent, translation.x, translation.y, translation.z);
    Affine3A {
        matrix3: Mat3A::from_cols(x_axis, y_axis, z_axis),
        translation: offset + parent.translation,
    }
}

/// A vector in the parent's space, carried into model space.
#[inline(always)]
fn carry(parent: &Affine3A, x: f32, y: f32, z: f32) -> Vec3A {
    parent.matrix3.x_axis * x + parent.matrix3.y_axis * y + parent.matrix3.z_axis * z
}

/// [`local_to_model`] for one joint of a checked pose, to the same bits.
pub(crate) fn child_transform(
    parent: &Affine3A,
    translation: Vec3,
    rotation: Quat,
    scale: Option<&Vec3>,
) -> Affine3A {
    let matrices = dispatch!(SimdLevel::baseline(), simd => {
        rotation_matrices(lanes::load_rotations(simd, &[rotation; LANES], 0))
    });
    compose(parent, translation, &matrices, 0, scale)
}

/// Whether every rotation is well inside the range that [`check::local_pose`] accepts.
#[inline(always)]
fn plainly_normalisable<S: Simd>(simd: S, rotations: &[Quat]) -> bool {
    let mut valid = true;
    for next in (0..rotations.len()).step_by(LANES) {
        let first = lanes::block_start(next, rotations.len());
        let squared = length_squared(lanes::load_rotations(simd, rotations, first));
        let long_enough = squared.simd_gt(2.0 / MAX_LENGTH_SQUARED);
        valid &= (long_enough & squared.simd_lt(0.5 * MAX_LENGTH_SQUARED)).all_true();
    }
    valid
}

/// [`check::hierarchy`] without branches, so that it vectorises.
#[inline(always)]
fn plainly_ordered(parents: &[i16]) -> bool {
    let (mut joint, mut valid) = (0u16, parents.len() <= i16::MAX as usize);
    for &parent in parents {
        valid &= (parent as u16).wrapping_add(1) <= joint;
        joint = joint.wrapping_add(1);
    }
    valid
}
