//! Forward kinematics: from a local pose to a model pose, in one pass.

mod blocks;
mod columns;

use core::ops::{Add, Div, Mul, Sub};

use fearless_simd::{Simd, dispatch, f32x8};
use glam::{Affine3A, Quat, Vec3};

use crate::{Error, SimdLevel, check};

/// Writes each joint's model-space transform: its parent's, times its own translation, rotation
/// and scale.
///
/// `scales` may be empty (all ones), non-uniform, mirrored or zero. Rotations are normalised.
///
/// # Errors
///
/// If a length differs from that of `parents`, a parent follows its child, a value is not finite,
/// or the scales along a chain multiply to more than 10¹⁸. `model` is then untouched.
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
    check::pose_lengths(parents, translations, rotations, scales, model)?;
    let pose = LocalPose { parents, translations, rotations, scales };
    match dispatch!(level, simd => blocks::compose(simd, &pose, model)) {
        Some(()) => Ok(()),
        None => compose_one_by_one(&pose, model),
    }
}

/// Slices of one length, except that `scales` may be empty.
#[derive(Clone, Copy)]
struct LocalPose<'a> {
    parents: &'a [i16],
    translations: &'a [Vec3],
    rotations: &'a [Quat],
    scales: &'a [Vec3],
}

impl LocalPose<'_> {
    fn check_growth(&self) -> Result<(), Error> {
        if self.scales.is_empty() {
            return Ok(());
        }
        check::growth(self.parents, |joint| self.scales[joint])
    }
}

/// The plain way, for small or doubtful poses and where there is no SIMD.
#[inline(never)]
fn compose_one_by_one(pose: &LocalPose, model: &mut [Affine3A]) -> Result<(), Error> {
    let &LocalPose { parents, translations, rotations, scales } = pose;
    check::hierarchy(parents)?;
    check::local_pose(translations, rotations, scales)?;
    pose.check_growth()?;
    for (joint, &parent) in parents.iter().enumerate() {
        let parent = parent_of(model, parent);
        model[joint] =
            child_transform(parent, translations[joint], rotations[joint], scales.get(joint));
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

#[inline(always)]
fn length_squared<T: Number>([x, y, z, w]: [T; 4]) -> T {
    (x * x + y * y) + (z * z + w * w)
}

/// The columns of the rotation that a quaternion of any length stands for, each times its scale.
#[inline(always)]
fn scaled_axes<T: Number>([x, y, z, w]: [T; 4], [sx, sy, sz]: [T; 3], two: T) -> [[T; 3]; 3] {
    // Used last, so that little waits for the division.
    let twice = two / length_squared([x, y, z, w]);
    let (xx, yy, zz) = (x * x, y * y, z * z);
    let (xy, xz, yz) = (x * y, x * z, y * z);
    let (wx, wy, wz) = (w * x, w * y, w * z);
    let (a, b, c) = (twice * sx, twice * sy, twice * sz);
    [
        [sx - (yy + zz) * a, (xy + wz) * a, (xz - wy) * a],
        [(xy - wz) * b, sy - (xx + zz) * b, (yz + wx) * b],
        [(xz + wy) * c, (yz - wx) * c, sz - (xx + yy) * c],
    ]
}

/// A column in the parent's space, carried into model space by the parent's axes.
#[inline(always)]
fn carry<T: Add<Output = T> + Mul<F, Output = T>, F>([a, b, c]: [T; 3], [x, y, z]: [F; 3]) -> T {
    a * x + (b * y + c * z)
}

/// The same for a point. Summed in pairs, it takes no longer.
#[inline(always)]
fn carry_point<T, F>([a, b, c]: [T; 3], origin: T, [x, y, z]: [F; 3]) -> T
where
    T: Add<Output = T> + Mul<F, Output = T>,
{
    (a * x + b * y) + (c * z + origin)
}

#[inline(always)]
pub(crate) fn parent_of(model: &[Affine3A], parent: i16) -> &Affine3A {
    // A root's −1 wraps round to an index that no slice has.
    model.get(parent as usize).unwrap_or(&Affine3A::IDENTITY)
}

/// [`local_to_model`] for one joint of a checked pose, to the same bits.
#[inline]
pub(crate) fn child_transform(
    parent: &Affine3A,
    translation: Vec3,
    rotation: Quat,
    scale: Option<&Vec3>,
) -> Affine3A {
    let scale = scale.unwrap_or(&Vec3::ONE).to_array();
    let axes = [parent.x_axis, parent.y_axis, parent.z_axis];
    let [x, y, z] = scaled_axes(rotation.to_array(), scale, 2.0).map(|column| carry(axes, column));
    let position = carry_point(axes, parent.translation, translation.to_array());
    Affine3A::from_cols(x, y, z, position)
}
