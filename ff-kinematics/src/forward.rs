//! Forward kinematics: from a local pose to a model pose, in one pass.

use core::ops::{Add, Div, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4, i16x8, mask16x8};
use glam::{Affine3A, Quat, Vec3};
use heapless::Vec;

use crate::check::{self, MAX_LENGTH_SQUARED, MAX_MAGNITUDE};
use crate::lanes::{self, Columns, Largest, in_lane};
use crate::{Error, SimdLevel};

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
    match dispatch!(level, simd => compose_in_blocks(simd, &pose, model)) {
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
impl<S: Simd> Number for f32x4<S> {}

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

/// A point in the parent's space, carried into model space. Summed in pairs, a child waits for one
/// addition fewer.
#[inline(always)]
fn carry_point<T>([a, b, c]: [T; 3], origin: T, [x, y, z]: [f32; 3]) -> T
where
    T: Add<Output = T> + Mul<f32, Output = T>,
{
    (a * x + b * y) + (c * z + origin)
}

/// A column in the parent's space, carried into model space by the parent's `axes`.
#[inline(always)]
fn carry<T: Add<Output = T> + Mul<f32, Output = T>>([a, b, c]: [T; 3], [x, y, z]: [f32; 3]) -> T {
    a * x + (b * y + c * z)
}

#[inline(always)]
pub(crate) fn parent_of(model: &[Affine3A], parent: i16) -> &Affine3A {
    // A root's −1 wraps round to an index that no slice has.
    model.get(parent as usize).unwrap_or(&Affine3A::IDENTITY)
}

/// How many joints' local axes are made at once. Eight would be fewer instructions, but Skylake
/// slows its clock for 256-bit arithmetic by more than that saves.
const BLOCK: usize = 4;
/// How many blocks wait on the stack, in under 4 KB.
const BATCH: usize = 24;

/// The scaled local axes of one block, with a joint in each lane.
type Axes<S> = [[f32x4<S>; 3]; 3];

/// Returns `None`, with `model` untouched, unless the pose is plainly valid.
#[inline(always)]
fn compose_in_blocks<S: Simd>(simd: S, pose: &LocalPose, model: &mut [Affine3A]) -> Option<()> {
    if simd.level().is_fallback() || !plainly_ordered(simd, pose.parents) {
        return None;
    }
    let count = pose.parents.len();
    // With every length known to be the same, one bounds check serves for all.
    let (translations, rotations) = (&pose.translations[..count], &pose.rotations[..count]);
    let (pose, model) = (LocalPose { translations, rotations, ..*pose }, &mut model[..count]);
    // The last block overlaps the one before it, which is cheaper than padding it.
    let (blocks, last) = (count.div_ceil(BLOCK), count.checked_sub(BLOCK)?);
    let first_joint = |block: usize| (block * BLOCK).min(last);

    // Joints are checked as they are loaded, so those after the first batch need a look ahead.
    let mut extremes = Extremes::new(simd);
    for block in BATCH..blocks {
        local_axes(simd, pose, first_joint(block), &mut extremes);
    }
    let mut start = 0;
    while start < blocks {
        let mut batch = Vec::<Axes<S>, BATCH>::new();
        while batch.len() < BATCH && start + batch.len() < blocks {
            let first = first_joint(start + batch.len());
            let _ = batch.push(local_axes(simd, pose, first, &mut extremes));
        }
        if start == 0 {
            extremes.plainly_valid().then_some(())?;
            if check::may_overflow(count, extremes.scale.get()) {
                pose.check_growth().ok()?;
            }
        }
        let mut latest = (-1, lanes::load_columns(simd, &Affine3A::IDENTITY));
        for axes in &batch {
            compose_block(simd, pose, first_joint(start), axes, &mut latest, model);
            start += 1;
        }
    }
    Some(())
}

#[inline(always)]
fn block<T>(values: &[T], first: usize) -> &[T; BLOCK] {
    &values[first..first + BLOCK].as_chunks().0[0]
}

/// Loads the block that starts at joint `first`, and notes its extremes.
#[inline(always)]
fn local_axes<S: Simd>(
    simd: S,
    pose: LocalPose,
    first: usize,
    extremes: &mut Extremes<S>,
) -> Axes<S> {
    let rotation = lanes::load_rotations(simd, block(pose.rotations, first));
    let mut scale = [f32x4::splat(simd, 1.0); 3];
    if !pose.scales.is_empty() {
        extremes.scale.include(block(pose.scales, first));
        scale = lanes::load_vectors(simd, block(pose.scales, first));
    }
    extremes.translation.include(block(pose.translations, first));
    extremes.include_rotation(rotation);
    scaled_axes(rotation, scale, f32x4::splat(simd, 2.0))
}

/// Multiplies each joint of a block by its parent. Most follow their parent, so the `latest` joint
/// and its transform stay in registers.
#[inline(always)]
fn compose_block<S: Simd>(
    simd: S,
    pose: LocalPose,
    first: usize,
    [x, y, z]: &Axes<S>,
    (latest, columns): &mut (isize, Columns<S>),
    model: &mut [Affine3A],
) {
    let (parents, translations) = (block(pose.parents, first), block(pose.translations, first));
    let model = &mut model[..first + BLOCK];
    for (lane, (&parent, translation)) in parents.iter().zip(translations).enumerate() {
        if isize::from(parent) != *latest {
            *columns = lanes::load_columns(simd, parent_of(model, parent));
        }
        let (axes, origin) = *columns;
        let (x, y, z) = (in_lane(x, lane), in_lane(y, lane), in_lane(z, lane));
        let origin = carry_point(axes, origin, translation.to_array());
        *columns = ([carry(axes, x), carry(axes, y), carry(axes, z)], origin);
        model[first + lane] = lanes::transform(*columns);
        *latest = (first + lane) as isize;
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
    let scale = scale.unwrap_or(&Vec3::ONE).to_array();
    let axes = [parent.x_axis, parent.y_axis, parent.z_axis];
    let [x, y, z] = scaled_axes(rotation.to_array(), scale, 2.0).map(|column| carry(axes, column));
    let position = carry_point(axes, parent.translation, translation.to_array());
    Affine3A::from_cols(x, y, z, position)
}

/// The extremes of the joints that have been loaded.
struct Extremes<S: Simd> {
    translation: Largest<S>,
    scale: Largest<S>,
    /// The least of the rotations' squared lengths.
    shortest: f32x4<S>,
    /// Their sum, which keeps any NaN that a minimum may drop.
    total: f32x4<S>,
}

impl<S: Simd> Extremes<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let (none, one) = (Largest::new(simd), f32x4::splat(simd, 1.0));
        Self { translation: none, scale: none, shortest: one, total: one }
    }

    #[inline(always)]
    fn include_rotation(&mut self, rotation: [f32x4<S>; 4]) {
        let squared = length_squared(rotation);
        (self.shortest, self.total) = (self.shortest.min(squared), self.total + squared);
    }

    /// Whether all are well inside what [`check::local_pose`] accepts.
    #[inline(always)]
    fn plainly_valid(&self) -> bool {
        let normalisable = self.shortest.simd_gt(2.0 / MAX_LENGTH_SQUARED)
            & self.total.simd_lt(0.5 * MAX_LENGTH_SQUARED);
        let in_range = self.translation.up_to(MAX_MAGNITUDE) & self.scale.up_to(MAX_MAGNITUDE);
        (normalisable & in_range).all_true()
    }
}

/// [`check::hierarchy`] for eight joints at a time. False if there are fewer.
#[inline(always)]
fn plainly_ordered<S: Simd>(simd: S, parents: &[i16]) -> bool {
    let Some(last) = parents.last_chunk() else { return false };
    let mut joints = i16x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    let mut valid = ordered(last, joints + (parents.len() - 8) as i16);
    for block in parents.as_chunks().0 {
        valid &= ordered(block, joints);
        joints += 8;
    }
    valid.all_true() && parents.len() <= i16::MAX as usize
}

#[inline(always)]
fn ordered<S: Simd>(parents: &[i16; 8], joints: i16x8<S>) -> mask16x8<S> {
    let parents = i16x8::load_array_ref(joints.simd, parents);
    parents.simd_gt(-2) & parents.simd_lt(joints)
}
