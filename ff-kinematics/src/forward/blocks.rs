//! Forward kinematics with SIMD: local axes eight joints at a time, then each joint times its parent.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i16x8, mask16x8};
use glam::Affine3A;
use heapless::Vec;

use super::columns::{self, Columns, in_lane};
use super::{LocalPose, carry, carry_point, length_squared, parent_of, scaled_axes};
use crate::check::{self, MAX_LENGTH_SQUARED, MAX_MAGNITUDE};
use crate::lanes::{LANES, Largest};

/// How many blocks wait on the stack, in under 4 KB.
const BATCH: usize = 12;

/// The scaled local axes of one block, with a joint in each lane.
type Axes<S> = [[f32x8<S>; 3]; 3];

/// Returns `None`, with `model` untouched, unless the pose is plainly valid.
#[inline(always)]
pub(super) fn compose<S: Simd>(simd: S, pose: &LocalPose, model: &mut [Affine3A]) -> Option<()> {
    if simd.level().is_fallback() || !plainly_ordered(simd, pose.parents) {
        return None;
    }
    let count = pose.parents.len();
    // With every length known to be the same, one bounds check serves for all.
    let (translations, rotations) = (&pose.translations[..count], &pose.rotations[..count]);
    let (pose, model) = (LocalPose { translations, rotations, ..*pose }, &mut model[..count]);
    // The last block overlaps the one before it, which is cheaper than padding it.
    let (blocks, last) = (count.div_ceil(LANES), count.checked_sub(LANES)?);
    let first_joint = |block: usize| (block * LANES).min(last);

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
        let mut latest = (-1, columns::load(simd, &Affine3A::IDENTITY));
        for axes in &batch {
            let first = first_joint(start);
            compose_block(simd, pose, first, start * LANES - first, axes, &mut latest, model);
            start += 1;
        }
    }
    Some(())
}

#[inline(always)]
fn block<T>(values: &[T], first: usize) -> &[T; LANES] {
    &values[first..first + LANES].as_chunks().0[0]
}

/// Loads the block that starts at joint `first`, and notes its extremes.
#[inline(always)]
fn local_axes<S: Simd>(
    simd: S,
    pose: LocalPose,
    first: usize,
    extremes: &mut Extremes<S>,
) -> Axes<S> {
    let rotation = columns::load_rotations(simd, block(pose.rotations, first));
    let mut scale = [f32x8::splat(simd, 1.0); 3];
    if !pose.scales.is_empty() {
        extremes.scale.include(block(pose.scales, first));
        scale = columns::load_vectors(simd, block(pose.scales, first));
    }
    extremes.translation.include(block(pose.translations, first));
    extremes.include_rotation(rotation);
    scaled_axes(rotation, scale, f32x8::splat(simd, 2.0))
}

/// Multiplies a block's joints by their parents, but for the first few that are `done`. Most follow
/// their parent, so the `latest` joint and its transform stay in registers.
#[inline(always)]
fn compose_block<S: Simd>(
    simd: S,
    pose: LocalPose,
    first: usize,
    done: usize,
    [x, y, z]: &Axes<S>,
    (latest, columns): &mut (isize, Columns<S>),
    model: &mut [Affine3A],
) {
    let (parents, translations) = (block(pose.parents, first), block(pose.translations, first));
    let model = &mut model[..first + LANES];
    for lane in done..LANES {
        if isize::from(parents[lane]) != *latest {
            *columns = columns::load(simd, parent_of(model, parents[lane]));
        }
        let (axes, origin) = *columns;
        let (x, y, z) = (in_lane(x, lane), in_lane(y, lane), in_lane(z, lane));
        let origin = carry_point(axes, origin, translations[lane].to_array());
        *columns = ([carry(axes, x), carry(axes, y), carry(axes, z)], origin);
        model[first + lane] = columns::transform(*columns);
        *latest = (first + lane) as isize;
    }
}

/// The extremes of the joints that have been loaded.
struct Extremes<S: Simd> {
    translation: Largest<S>,
    scale: Largest<S>,
    /// The least of the rotations' squared lengths.
    shortest: f32x8<S>,
    /// Their sum, which keeps any NaN that a minimum may drop.
    total: f32x8<S>,
}

impl<S: Simd> Extremes<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let (none, one) = (Largest::new(simd), f32x8::splat(simd, 1.0));
        Self { translation: none, scale: none, shortest: one, total: one }
    }

    #[inline(always)]
    fn include_rotation(&mut self, rotation: [f32x8<S>; 4]) {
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
