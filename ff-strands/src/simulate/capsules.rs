//! Finding the capsules near a block of guides, and keeping points out of them.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::frames::Frames;
use crate::MAX_CAPSULES;
use crate::lanes::{LANES, Mask, Part, Row, Row3, TINY, Wide, Wide3};
use crate::tables::GuideBlock;

/// Widens the culling tests, so that rounding never hides a contact.
const CULL_MARGIN: f32 = 1.01;

/// The line segments at the cores of capsules, one per lane.
#[derive(Clone, Copy)]
struct Cores<S: Simd> {
    start: Wide3<S>,
    axis: Wide3<S>,
    /// The axis over its squared length.
    dual: Wide3<S>,
}

impl<S: Simd> Cores<S> {
    #[inline(always)]
    fn splat(part: Part<S>, [start, axis, dual]: &[Vec3; 3]) -> Self {
        Self { start: part.splat3(*start), axis: part.splat3(*axis), dual: part.splat3(*dual) }
    }

    /// From the nearest point of the core to `point`.
    #[inline(always)]
    fn offset_to(&self, point: Wide3<S>) -> Wide3<S> {
        let from_start = point - self.start;
        from_start - self.axis.scale(from_start.dot(self.dual).max(0.0).min(1.0))
    }
}

/// Sixteen capsules, field by field.
#[derive(Clone, Copy, Default)]
struct Group {
    start: Row3,
    axis: Row3,
    dual: Row3,
    radius: Row,
}

/// A capsule that the current guides can reach.
#[derive(Clone, Copy, Default)]
struct Near {
    /// Its radius, as each guide sees it.
    radii: Row,
    /// Its start, axis and dual.
    core: [Vec3; 3],
    /// How many segments from the root are too short to touch it.
    clear_segments: usize,
}

/// A step's capsules, and which of them are within reach of the current guides.
pub(super) struct Colliders {
    groups: [Group; MAX_CAPSULES / LANES],
    count: usize,
    near: [Near; MAX_CAPSULES],
    near_count: usize,
}

impl Colliders {
    pub(super) fn new(capsules: &[(Vec3, Vec3, f32)]) -> Self {
        let mut groups = [Group::default(); MAX_CAPSULES / LANES];
        for (index, &(start, end, radius)) in capsules.iter().enumerate() {
            let (group, lane) = (&mut groups[index / LANES], index % LANES);
            let axis = end - start;
            let dual = axis / axis.length_squared().max(TINY);
            for component in 0..3 {
                group.start[component][lane] = start[component];
                group.axis[component][lane] = axis[component];
                group.dual[component][lane] = dual[component];
            }
            group.radius[lane] = radius;
        }
        Self { groups, count: capsules.len(), near: [Near::default(); MAX_CAPSULES], near_count: 0 }
    }

    /// Keeps the capsules that guides of this `length`, in so many `segments`, can reach from `roots`.
    #[inline(always)]
    pub(super) fn cull<S: Simd>(
        &mut self,
        part: Part<S>,
        block: &GuideBlock,
        roots: Wide3<S>,
        length: Wide<S>,
        segments: usize,
    ) {
        self.near_count = 0;
        let segments_per_unit = length.recip() * segments as f32;
        let len = Part::<S>::LEN;
        let centre = part.splat3((roots.lane(len / 4) + roots.lane(3 * len / 4)) * 0.5);
        let reach = ((roots - centre).length() + length).reduce_max();
        for first in (0..self.count).step_by(len) {
            let (group, capsules) = (&self.groups[first / LANES], Part::at(part.simd, first));
            let cores = Cores {
                start: capsules.load3(&group.start),
                axis: capsules.load3(&group.axis),
                dual: capsules.load3(&group.dual),
            };
            let offset = cores.offset_to(centre);
            let limit = (capsules.load(&group.radius) + reach) * CULL_MARGIN;
            let used = (1 << (self.count - first).min(len)) - 1;
            let mut candidates = offset.dot(offset).simd_lt(limit * limit).to_bitmask() & used;
            while candidates != 0 {
                let index = first + candidates.trailing_zeros() as usize;
                self.consider(part, index, block, roots, length, segments_per_unit);
                candidates &= candidates - 1;
            }
        }
    }

    #[inline(always)]
    fn consider<S: Simd>(
        &mut self,
        part: Part<S>,
        index: usize,
        block: &GuideBlock,
        roots: Wide3<S>,
        length: Wide<S>,
        segments_per_unit: Wide<S>,
    ) {
        let (group, lane) = (&self.groups[index / LANES], index % LANES);
        let pick = |[x, y, z]: &Row3| Vec3::new(x[lane], y[lane], z[lane]);
        let core = [pick(&group.start), pick(&group.axis), pick(&group.dual)];
        let distance = Cores::splat(part, &core).offset_to(roots).length();
        let mut radius = part.splat(group.radius[lane]);
        if !distance.simd_lt((radius + length) * CULL_MARGIN).any_true() {
            return;
        }
        // A capsule only approximates the body. To each guide it is thinner by as much as it
        // overlapped that guide when groomed, and it never takes in the root, which cannot leave.
        for (capsules, depths) in block.overlap_capsules.iter().zip(&block.overlap_depths) {
            let overlapped = part.load(capsules).simd_eq(index as f32);
            radius -= overlapped.select(part.load(depths), part.splat(0.0));
        }
        let radius = radius.max(0.0).min(distance);
        let gap = (distance * (1.0 / CULL_MARGIN) - radius) * segments_per_unit;
        let near = &mut self.near[self.near_count];
        part.store(radius, &mut near.radii);
        (near.core, near.clear_segments) = (core, gap.reduce_min() as u8 as usize);
        self.near_count += 1;
    }

    /// Swings segment `index` about its leader until its end is outside each near capsule in turn, so its
    /// length stays exact. Returns the lanes that touched one.
    #[inline(always)]
    pub(super) fn deflect<S: Simd>(
        &self,
        part: Part<S>,
        frames: &Frames<S>,
        index: usize,
        segment: &mut Segment<S>,
    ) -> Mask<S> {
        let mut touched = Mask::<S>::splat(part.simd, false);
        for near in &self.near[..self.near_count] {
            if index < near.clear_segments {
                continue;
            }
            let offset = Cores::splat(part, &near.core).offset_to(segment.model_end);
            let (squared, radius) = (offset.dot(offset), part.load(&near.radii));
            let inside = squared.simd_lt(radius * radius);
            if inside.any_true() {
                let distance = squared.max(TINY).sqrt();
                let outward = frames.vector_to_local(offset).scale(distance.recip());
                let rise = (radius - distance) / segment.length;
                let swung = swing(part, segment.direction, outward, rise);
                let direction = Wide3::select(inside, swung, segment.direction);
                *segment = Segment::new(frames, segment.leader, direction, segment.length);
                touched |= inside;
            }
        }
        touched
    }
}

/// One segment of each guide of a block, in the guide's frame.
#[derive(Clone, Copy)]
pub(super) struct Segment<S: Simd> {
    leader: Wide3<S>,
    length: Wide<S>,
    pub(super) direction: Wide3<S>,
    pub(super) end: Wide3<S>,
    pub(super) model_end: Wide3<S>,
}

impl<S: Simd> Segment<S> {
    #[inline(always)]
    pub(super) fn new(
        frames: &Frames<S>,
        leader: Wide3<S>,
        direction: Wide3<S>,
        length: Wide<S>,
    ) -> Self {
        let end = leader + direction.scale(length);
        Self { leader, length, direction, end, model_end: frames.point_to_model(end) }
    }
}

/// The unit vector nearest to `direction` that reaches `rise` further along `outward`.
#[inline(always)]
fn swing<S: Simd>(
    part: Part<S>,
    direction: Wide3<S>,
    outward: Wide3<S>,
    rise: Wide<S>,
) -> Wide3<S> {
    let cosine = (direction.dot(outward) + rise).min(1.0);
    let sine = (part.splat(1.0) - cosine * cosine).max(0.0).sqrt();
    // A segment that is met head on gives way along the comb.
    let leaning = direction + part.splat3(Vec3::new(1e-3, 1e-4, 0.0));
    let swung = outward.scale(cosine) + leaning.reject_from(outward).normalize().scale(sine);
    // Exactly on a capsule's core there is no way out, until the next substep.
    let is_unit = (swung.dot(swung) - 1.0).abs().simd_lt(1e-3);
    Wide3::select(is_unit, swung, direction)
}
