//! Finding the capsules and the ground near a block of guides, and keeping the guides out of them.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::FurInput;
use super::contact::{Cores, SHORTEST_LEVER, Segment};
use super::frames::{Frames, Roots};
use crate::MAX_CAPSULES;
use crate::lanes::{Bound, LANES, Mask, Part, Row, Row3, TINY, Wide, Wide3, lane_of};
use crate::tables::GuideBlock;

/// Widens the culling tests, so that rounding never hides a contact.
const CULL_MARGIN: f32 = 1.01;
const _: () = assert!(MAX_CAPSULES <= u128::BITS as usize, "culling has a bit for each capsule");
/// A guide that a thin capsule holds back has a point within this many segments of it, once freed.
const THIN_REACH: f32 = 1.5;
/// How far guides keep above the ground, as a share of their length. Render strands stray from them.
const CLEARANCE: f32 = 0.08;

/// Sixteen capsules, field by field.
#[derive(Clone, Copy, Zeroable)]
struct Group {
    start: Row3,
    axis: Row3,
    inverse: Row,
    radius: Row,
}

/// A capsule that the current guides may be able to reach, in every lane.
struct Near<S: Simd> {
    core: Cores<S>,
    radius: f32,
    index: u8,
}

impl<S: Simd> Near<S> {
    /// Its radius to guides whose roots are at `distance` from its core, and the guides for which it
    /// is so thin that it could pass between two points.
    ///
    /// A capsule only approximates the body. To each guide it is thinner by as much as it
    /// overlapped that guide when groomed, and it never takes in the root, which cannot leave.
    #[inline(always)]
    fn radii(&self, part: Part<S>, block: &GuideBlock, distance: Wide<S>) -> (Wide<S>, Mask<S>) {
        let mut radius = part.splat(self.radius);
        for (capsules, depths) in block.overlap_capsules.iter().zip(&block.overlap_depths) {
            let overlapped = part.load(capsules).simd_eq(f32::from(self.index));
            radius -= overlapped.select(part.load(depths), part.splat(0.0));
        }
        // Overlaps were measured at the points, so they say nothing of what lies between.
        let is_thin =
            radius.simd_eq(self.radius) & radius.simd_lt(part.load(&block.segment_length));
        (radius.at_least(0.0).at_most(distance), is_thin)
    }
}

/// A sphere around all that a block of guides can reach.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub(super) centre: Vec3,
    pub(super) radius: f32,
}

impl Reach {
    #[inline(always)]
    pub(super) fn of<S: Simd>(simd: S, block: &GuideBlock, roots: &Roots, segments: usize) -> Self {
        let centre =
            (lane_of(&roots.origin, LANES / 4) + lane_of(&roots.origin, 3 * LANES / 4)) * 0.5;
        let mut reach = Wide::<S>::splat(simd, 0.0);
        for part in Part::all(simd) {
            let length = part.load(&block.segment_length) * segments as f32;
            reach =
                reach.at_least((part.load3(&roots.origin) - part.splat3(centre)).length() + length);
        }
        Self { centre, radius: reach.reduce_max() }
    }
}

/// A step's capsules and ground, and which of them are within reach of the current guides.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Colliders {
    /// The last has room for a capsule that is [`alone`](Self::alone).
    groups: [Group; MAX_CAPSULES / LANES + 1],
    near: [u8; MAX_CAPSULES],
    count: usize,
    near_count: usize,
    /// The unit normal, which is zero if there is no ground, and the ground's height along it.
    up: Vec3,
    level: f32,
    /// [`CLEARANCE`] in segment lengths.
    clearance: f32,
    is_ground_near: bool,
}

impl Colliders {
    pub(super) fn load(&mut self, body: &FurInput<'_>) {
        body.capsules.iter().enumerate().for_each(|(index, &capsule)| self.set(index, capsule));
        self.count = body.capsules.len();
        if let Some((point, normal)) = body.ground {
            self.up = normal.normalize_or_zero();
            self.level = point.dot(self.up);
        }
    }

    fn set(&mut self, index: usize, (start, end, radius): (Vec3, Vec3, f32)) {
        let (group, lane, axis) = (&mut self.groups[index / LANES], index % LANES, end - start);
        for component in 0..3 {
            group.start[component][lane] = start[component];
            group.axis[component][lane] = axis[component];
        }
        (group.inverse[lane], group.radius[lane]) = (1.0 / axis.length_squared().max(TINY), radius);
    }

    #[inline(always)]
    fn get<S: Simd>(&self, part: Part<S>, index: u8) -> Near<S> {
        let (group, lane) = (&self.groups[usize::from(index) / LANES], usize::from(index) % LANES);
        let core = Cores {
            start: part.splat3(lane_of(&group.start, lane)),
            axis: part.splat3(lane_of(&group.axis, lane)),
            inverse: part.splat(group.inverse[lane]),
        };
        Near { core, radius: group.radius[lane], index }
    }

    /// Makes one capsule, which is not among the step's, all that is near.
    pub(super) fn alone(&mut self, capsule: (Vec3, Vec3, f32)) {
        self.set(MAX_CAPSULES, capsule);
        (self.near[0], self.near_count, self.is_ground_near) = (MAX_CAPSULES as u8, 1, false);
    }

    /// Keeps what guides of so many `segments` can reach. The sphere around them rules out most.
    #[inline(always)]
    pub(super) fn cull<S: Simd>(
        &mut self,
        simd: S,
        block: &GuideBlock,
        roots: &Roots,
        reach: Reach,
        segments: usize,
    ) {
        self.clearance = CLEARANCE * segments as f32;
        self.is_ground_near = self.up != Vec3::ZERO
            && reach.centre.dot(self.up) - self.level < reach.radius * (CULL_MARGIN + CLEARANCE);

        let mut kept = 0_u128;
        for first in (0..self.count).step_by(Part::<S>::LEN) {
            let (group, part) = (&self.groups[first / LANES], Part::at(simd, first));
            let cores = Cores {
                start: part.load3(&group.start),
                axis: part.load3(&group.axis),
                inverse: part.load(&group.inverse),
            };
            let offset = cores.offset_to(part.splat3(reach.centre));
            let limit = (part.load(&group.radius) + reach.radius) * CULL_MARGIN;
            kept |= u128::from(offset.dot(offset).simd_lt(limit * limit).to_bitmask()) << first;
        }

        self.near_count = 0;
        while (kept.trailing_zeros() as usize) < self.count {
            let index = kept.trailing_zeros() as u8;
            let mut reached = Mask::<S>::splat(simd, false);
            for part in Part::all(simd) {
                let near = self.get(part, index);
                let offset = near.core.offset_to(part.load3(&roots.origin));
                let length = part.load(&block.segment_length) * segments as f32;
                let limit = (length + near.radius) * CULL_MARGIN;
                reached |= offset.dot(offset).simd_lt(limit * limit);
            }
            self.near[self.near_count] = index;
            self.near_count += usize::from(reached.any_true());
            kept &= kept - 1;
        }
    }

    /// Whether guides with these `places`, in their own frames, may touch anything that is near.
    #[inline(always)]
    pub(super) fn catch<S: Simd>(
        &self,
        simd: S,
        block: &GuideBlock,
        roots: &Roots,
        places: &[Row3],
    ) -> bool {
        let mut caught = Mask::<S>::splat(simd, false);
        for part in Part::all(simd) {
            let (frames, length) = (roots.frames(part), part.load(&block.segment_length));
            for &index in &self.near[..self.near_count] {
                let near = self.get(part, index);
                let outward = near.core.offset_to(frames.origin);
                let distance = outward.length();
                let (radius, is_thin) = near.radii(part, block, distance);
                let radius = is_thin.select(radius + length * THIN_REACH, radius);

                // The capsule lies behind its tangent plane under the root, and most fur does not.
                let lowest = lowest(part, places, frames.vector_to_local(outward));
                let behind = lowest.simd_lt((radius - distance) * distance);
                if behind.any_true() {
                    let start = frames.vector_to_local(near.core.start - frames.origin);
                    let core =
                        Cores { start, axis: frames.vector_to_local(near.core.axis), ..near.core };
                    for place in places {
                        let offset = core.offset_to(part.load3(place));
                        caught |= behind & offset.dot(offset).simd_lt(radius * radius);
                    }
                }
            }
            if self.is_ground_near {
                let up = part.splat3(self.up);
                let floor = length * self.clearance + self.level - frames.origin.dot(up);
                caught |= lowest(part, places, frames.vector_to_local(up)).simd_lt(floor);
            }
        }
        caught.any_true()
    }

    /// Swings a segment out of each near capsule in turn, and then out of the ground. Returns the
    /// lanes that touched something. Its two ends were at `before`.
    #[inline(always)]
    pub(super) fn deflect<S: Simd>(
        &self,
        part: Part<S>,
        block: &GuideBlock,
        frames: &Frames<S>,
        before: [Wide3<S>; 2],
        segment: &mut Segment<S>,
    ) -> Mask<S> {
        let mut touched = Mask::<S>::splat(part.simd, false);
        let mut end = frames.point_to_model(segment.end());
        for &index in &self.near[..self.near_count] {
            let near = self.get(part, index);
            let offset = near.core.offset_to(end);
            let may_be_thin = segment.length.simd_gt(near.radius).any_true();
            if !may_be_thin && !offset.dot(offset).simd_lt(near.radius * near.radius).any_true() {
                continue;
            }
            let (radius, is_thin) =
                near.radii(part, block, near.core.offset_to(frames.origin).length());
            let (mut distance, mut lever) = (offset.length(), part.splat(1.0));
            let mut outward = offset.scale(distance.at_least(1e-15).recip());
            if is_thin.any_true() {
                // A spring could pull the segment clean through, so it keeps to the side it was on.
                let from = frames.point_to_model(before[0]);
                let span = frames.vector_to_model(before[1] - before[0]);
                let most = if segment.is_last { 1.0 } else { 1.0 + SHORTEST_LEVER };
                let along = near.core.nearest_along(from, span, most);
                let was = from + span.scale(along);
                let gap = near.core.offset_to(was);
                let (side, beyond) = (gap.normalize(), (along - 1.0) * segment.length);
                let moved = end + frames.vector_to_model(segment.direction).scale(beyond) - was;
                distance = is_thin.select((gap + moved).dot(side), distance);
                (outward, lever) =
                    (Wide3::select(is_thin, side, outward), is_thin.select(along, lever));
            }
            let inside = distance.simd_lt(radius);
            if inside.any_true() {
                let rise = (radius - distance) / (segment.length * lever);
                segment.swing(part, frames, inside, outward, rise);
                end = frames.point_to_model(segment.end());
                touched |= inside;
            }
        }
        if self.is_ground_near {
            let up = part.splat3(self.up);
            let depth = segment.length * self.clearance + self.level - end.dot(up);
            let inside = depth.simd_gt(0.0);
            if inside.any_true() {
                segment.swing(part, frames, inside, up, depth / segment.length);
                touched |= inside;
            }
        }
        touched
    }
}

/// The least that any of `places` reaches along `direction`.
#[inline(always)]
fn lowest<S: Simd>(part: Part<S>, places: &[Row3], direction: Wide3<S>) -> Wide<S> {
    let mut lowest = part.splat(f32::MAX);
    for place in places {
        lowest = lowest.at_most(part.load3(place).dot(direction));
    }
    lowest
}
