//! Many elbows at once, with one limb in each SIMD lane.

use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use glam::Vec3;

use super::{POLE_ON_AXIS, TINY_SQUARED, elbow_offset};
use crate::check::{self, MAX_MAGNITUDE};
use crate::lanes::{self, LANES, Packed};
use crate::{Error, SimdLevel};

/// The arguments of [`two_bone_elbow`](crate::two_bone_elbow) for many limbs, one entry each.
#[derive(Clone, Copy, Debug)]
pub struct TwoBoneBatch<'a> {
    /// Where the limbs start.
    pub roots: &'a [Vec3],
    /// From root to elbow.
    pub upper_lengths: &'a [f32],
    /// From elbow to tip.
    pub lower_lengths: &'a [f32],
    /// The points that the tips reach for.
    pub targets: &'a [Vec3],
    /// The points that the elbows bend toward.
    pub poles: &'a [Vec3],
}

/// Writes each limb's elbow: the same bits as [`two_bone_elbow`](crate::two_bone_elbow) gives.
///
/// # Errors
///
/// As for [`prepare_two_bone_elbows`].
pub fn two_bone_elbows(limbs: TwoBoneBatch<'_>, elbows: &mut [Vec3]) -> Result<(), Error> {
    prepare_two_bone_elbows(limbs, elbows).map(TwoBoneJob::run)
}

/// Checks a batch and gives the job that solves it.
///
/// # Errors
///
/// If a slice's length differs from that of `roots`, a point is not finite, or a length is
/// negative or not finite. `elbows` is then untouched.
pub fn prepare_two_bone_elbows<'a>(
    limbs: TwoBoneBatch<'a>,
    elbows: &'a mut [Vec3],
) -> Result<TwoBoneJob<'a>, Error> {
    let count = limbs.roots.len();
    check::length("upper_lengths", limbs.upper_lengths.len(), count)?;
    check::length("lower_lengths", limbs.lower_lengths.len(), count)?;
    check::length("targets", limbs.targets.len(), count)?;
    check::length("poles", limbs.poles.len(), count)?;
    check::length("elbows", elbows.len(), count)?;
    if !dispatch!(best_level(), simd => limbs.plainly_valid(simd)) {
        limbs.find_fault()?;
    }
    Ok(TwoBoneJob { limbs, elbows })
}

fn best_level() -> SimdLevel {
    SimdLevel::try_detect().unwrap_or(SimdLevel::baseline())
}

impl TwoBoneBatch<'_> {
    #[inline(always)]
    fn plainly_valid<S: Simd>(&self, simd: S) -> bool {
        (lanes::largest_magnitude(simd, self.roots) <= MAX_MAGNITUDE)
            & (lanes::largest_magnitude(simd, self.targets) <= MAX_MAGNITUDE)
            & (lanes::largest_magnitude(simd, self.poles) <= MAX_MAGNITUDE)
            & lanes::all_up_to(self.upper_lengths, MAX_MAGNITUDE)
            & lanes::all_up_to(self.lower_lengths, MAX_MAGNITUDE)
    }

    fn find_fault(&self) -> Result<(), Error> {
        let points = [("roots", self.roots), ("targets", self.targets), ("poles", self.poles)];
        for (name, points) in points {
            if let Some(index) = points.iter().position(|&point| !check::in_range(point)) {
                return Err(Error::InvalidEntry { name, index, expected: check::POINT });
            }
        }
        for (name, lengths) in
            [("upper_lengths", self.upper_lengths), ("lower_lengths", self.lower_lengths)]
        {
            if let Some(index) = lengths.iter().position(|&length| !check::is_size(length)) {
                return Err(Error::InvalidEntry { name, index, expected: check::LENGTH });
            }
        }
        Ok(())
    }

    fn part(&self, range: Range<usize>) -> Self {
        Self {
            roots: &self.roots[range.clone()],
            upper_lengths: &self.upper_lengths[range.clone()],
            lower_lengths: &self.lower_lengths[range.clone()],
            targets: &self.targets[range.clone()],
            poles: &self.poles[range],
        }
    }

    #[cold]
    fn solve_singly(&self, first: usize, elbows: &mut [Vec3]) {
        for (limb, elbow) in (first..).zip(elbows) {
            let root = self.roots[limb];
            let (upper, lower) = (self.upper_lengths[limb], self.lower_lengths[limb]);
            let (target, pole) = (self.targets[limb] - root, self.poles[limb] - root);
            *elbow = root + elbow_offset(upper, lower, target, pole);
        }
    }
}

/// Checked limbs and the place for their elbows. Any split and any SIMD level give the same bits.
#[derive(Debug)]
#[must_use = "a job does nothing until it is run"]
pub struct TwoBoneJob<'a> {
    limbs: TwoBoneBatch<'a>,
    elbows: &'a mut [Vec3],
}

impl TwoBoneJob<'_> {
    /// Solves the limbs at the best SIMD level.
    pub fn run(self) {
        self.run_at(best_level());
    }

    /// Solves the limbs at a chosen SIMD level.
    pub fn run_at(self, level: SimdLevel) {
        dispatch!(level, simd => solve(simd, &self.limbs, self.elbows));
    }

    /// Divides the work into at most `parts` disjoint jobs. Zero counts as one.
    pub fn split(self, parts: usize) -> impl ExactSizeIterator<Item = Self> + Send {
        let Self { limbs, elbows } = self;
        let size = elbows.len().div_ceil(parts.max(1)).max(1).next_multiple_of(LANES);
        elbows.chunks_mut(size).enumerate().map(move |(part, elbows)| Self {
            limbs: limbs.part(part * size..part * size + elbows.len()),
            elbows,
        })
    }
}

#[inline(always)]
fn solve<S: Simd>(simd: S, limbs: &TwoBoneBatch<'_>, elbows: &mut [Vec3]) {
    let (blocks, rest) = elbows.as_chunks_mut::<LANES>();
    let count = blocks.len();
    let roots = &limbs.roots.as_chunks().0[..count];
    let targets = &limbs.targets.as_chunks().0[..count];
    let poles = &limbs.poles.as_chunks().0[..count];
    let uppers = &limbs.upper_lengths.as_chunks().0[..count];
    let lowers = &limbs.lower_lengths.as_chunks().0[..count];
    for (block, elbows) in blocks.iter_mut().enumerate() {
        let root = Packed::load(simd, &roots[block]);
        let (offset, ordinary) = ordinary_offsets(
            lanes::shuffled(simd, &uppers[block]),
            lanes::shuffled(simd, &lowers[block]),
            Packed::load(simd, &targets[block]).offsets_from(root),
            Packed::load(simd, &poles[block]).offsets_from(root),
        );
        root.store_moved(offset, elbows);
        if !ordinary {
            limbs.solve_singly(block * LANES, elbows);
        }
    }
    limbs.solve_singly(count * LANES, rest);
}

/// [`super::ordinary_offset`] for eight limbs, and whether all of them were ordinary.
#[inline(always)]
fn ordinary_offsets<S: Simd>(
    upper: f32x8<S>,
    lower: f32x8<S>,
    target: [f32x8<S>; 3],
    pole: [f32x8<S>; 3],
) -> ([f32x8<S>; 3], bool) {
    let (distance_squared, pole_squared) = (dot(target, target), dot(pole, pole));
    let inverse = 1.0 / distance_squared;
    let side = add_scaled(pole, target, -(dot(pole, target) * inverse));
    let side_squared = dot(side, side);
    let upper_squared = upper * upper;
    let ordinary = distance_squared.simd_gt(TINY_SQUARED)
        & side_squared.simd_gt(pole_squared * POLE_ON_AXIS + TINY_SQUARED)
        & (distance_squared + pole_squared + upper_squared).simd_lt(1.0 / TINY_SQUARED);

    let along = 0.5 + 0.5 * ((upper - lower) * (upper + lower) * inverse);
    let height_squared = upper_squared - along * along * distance_squared;
    let bent = height_squared.simd_gt(0.0);
    let ratio = (bent.select(height_squared, upper_squared)
        / bent.select(side_squared, distance_squared))
    .sqrt();
    let along = bent.select(along, ratio.copysign(along));
    let across = bent.select(ratio, f32x8::splat(upper.simd, 0.0));
    let on_axis = [target[0] * along, target[1] * along, target[2] * along];
    (add_scaled(on_axis, side, across), ordinary.all_true())
}

#[inline(always)]
fn dot<S: Simd>(a: [f32x8<S>; 3], b: [f32x8<S>; 3]) -> f32x8<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn add_scaled<S: Simd>(a: [f32x8<S>; 3], b: [f32x8<S>; 3], scale: f32x8<S>) -> [f32x8<S>; 3] {
    [a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale]
}
