//! Forward kinematics: from a local pose to a model pose, in one pass.

use core::ops::{Add, Div, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use glam::{Affine3A, Quat, Vec3, Vec3A};

use crate::check::{self, MAX_LENGTH_SQUARED, MAX_MAGNITUDE};
use crate::lanes::{self, Columns, FourTransforms, LANES};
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
    if joint_count >= LANES && lanes::can_pick(simd) {
        compose_in_blocks(simd, parents, translations, rotations, scales, model);
    } else {
        for (joint, &parent) in parents.iter().enumerate() {
            let parent = parent_of(model, parent);
            model[joint] =
                child_transform(parent, translations[joint], rotations[joint], scales.get(joint));
        }
    }

    // A chain grows by at most sⁿ ≤ exp(n (s − 1)), so most poses need no look at the result.
    let may_overflow = joint_count as f32 * (largest_scale - 1.0) > 30.0;
    if may_overflow && let Some(joint) = model.iter().position(|joint| !joint.is_finite()) {
        return Err(Error::Overflow { joint });
    }
    Ok(())
}

/// One number, or one in each lane.
trait Number:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
}

impl Number for f32 {}
impl<S: Simd> Number for f32x8<S> {}

/// The columns of the rotation that a quaternion of any length stands for.
#[inline(always)]
fn rotation_axes<T: Number>(x: T, y: T, z: T, w: T, one: T) -> [[T; 3]; 3] {
    let twice = (one + one) / ((x * x + y * y) + (z * z + w * w));
    let (x2, y2, z2) = (x * twice, y * twice, z * twice);
    let (xx, yy, zz) = (x * x2, y * y2, z * z2);
    let (xy, xz, yz) = (x * y2, x * z2, y * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    [
        [one - (yy + zz), xy + wz, xz - wy],
        [xy - wz, one - (xx + zz), yz + wx],
        [xz + wy, yz - wx, one - (xx + yy)],
    ]
}

#[inline(always)]
fn scaled<T: Number>([x, y, z]: [T; 3], scale: T) -> [T; 3] {
    [x * scale, y * scale, z * scale]
}

/// A point in the parent's space, carried into model space. Summed in pairs, a child waits for one
/// addition fewer.
#[inline(always)]
fn carry_point<T>([a, b, c]: [T; 3], origin: T, [x, y, z]: [T; 3]) -> T
where
    T: Add<Output = T> + Mul<Output = T>,
{
    (a * x + b * y) + (c * z + origin)
}

/// A column in the parent's space, carried into model space by the parent's `axes`.
#[inline(always)]
fn carry<T: Add<Output = T> + Mul<Output = T>>([a, b, c]: [T; 3], [x, y, z]: [T; 3]) -> T {
    a * x + b * y + c * z
}

#[inline(always)]
fn parent_of(model: &[Affine3A], parent: i16) -> &Affine3A {
    // A root's −1 wraps round to an index that no slice has.
    model.get(parent as usize).unwrap_or(&Affine3A::IDENTITY)
}

/// Makes the local transforms of eight joints at a time, and multiplies each by its parent's
/// model transform, two columns at a time. There must be at least eight joints.
#[inline(always)]
fn compose_in_blocks<S: Simd>(
    simd: S,
    parents: &[i16],
    translations: &[Vec3],
    rotations: &[Quat],
    scales: &[Vec3],
    model: &mut [Affine3A],
) {
    for next in (0..parents.len()).step_by(LANES) {
        let first = lanes::block_start(next, parents.len());
        let [x, y, z, w] = lanes::load_rotations(simd, lanes::block(rotations, first));
        let mut axes = rotation_axes(x, y, z, w, f32x8::splat(simd, 1.0));
        if !scales.is_empty() {
            let [x, y, z] = lanes::load_vectors(simd, lanes::block(scales, first));
            axes = [scaled(axes[0], x), scaled(axes[1], y), scaled(axes[2], z)];
        }
        let translation = lanes::load_vectors(simd, lanes::block(translations, first));
        let [low, high] = FourTransforms::halves_of(axes, translation);

        let [a, b, c, d, e, f, g, h] = *lanes::block(parents, first);
        let model = &mut model[..first + LANES];
        compose_four(simd, [a, b, c, d], first, low, model);
        compose_four(simd, [e, f, g, h], first + 4, high, model);
    }
}

#[inline(always)]
fn compose_four<S: Simd>(
    simd: S,
    parents: [i16; 4],
    first: usize,
    locals: FourTransforms<S>,
    model: &mut [Affine3A],
) {
    let mut latest = None;
    for (lane, parent) in parents.into_iter().enumerate() {
        let joint = first + lane;
        // Most joints follow their parent, which is then still in registers.
        let (axes, origin) = match latest {
            Some(latest) if parent as usize == joint - 1 => Columns::into_parent(latest),
            _ => lanes::load_parent(simd, parent_of(model, parent)),
        };
        let (xy, zt) = locals.pick(lane);
        let columns = Columns { xy: carry(axes, xy), zt: carry_point(axes, origin, zt) };
        model[joint] = columns.into_transform();
        latest = Some(columns);
    }
}

/// [`local_to_model`] for one joint of a checked pose, to the same bits.
#[inline]
pub(crate) fn child_transform(
    parent: &Affine3A,
    translation: Vec3,
    rotation: Quat,
    scale: Option<&Vec3>,
) -> Affine3A {
    let [x, y, z] = rotation_axes(rotation.x, rotation.y, rotation.z, rotation.w, 1.0);
    let scale = scale.unwrap_or(&Vec3::ONE);
    let axes = [parent.x_axis, parent.y_axis, parent.z_axis];
    let [x, y, z] = [scaled(x, scale.x), scaled(y, scale.y), scaled(z, scale.z)]
        .map(|column| carry(axes, column.map(Vec3A::splat)));
    let position = carry_point(axes, parent.translation, translation.to_array().map(Vec3A::splat));
    Affine3A::from_cols(x, y, z, position)
}

/// Whether there is a block of rotations, all well inside what [`check::local_pose`] accepts.
#[inline(always)]
fn plainly_normalisable<S: Simd>(simd: S, rotations: &[Quat]) -> bool {
    let Some(last) = rotations.last_chunk() else { return false };
    let mut shortest = lanes::squared_lengths(simd, last);
    let mut total = shortest;
    for block in rotations.as_chunks().0 {
        let squared = lanes::squared_lengths(simd, block);
        // The sum keeps any NaN, which a minimum may drop.
        (shortest, total) = (shortest.min(squared), total + squared);
    }
    (shortest.simd_gt(2.0 / MAX_LENGTH_SQUARED) & total.simd_lt(0.5 * MAX_LENGTH_SQUARED))
        .all_true()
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
