//! The stages that a block of guides goes through in one step.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::capsules::Colliders;
use super::frames::{Corners, Roots};
use super::plan::Plan;
use super::solver::{Chains, Link};
use super::{Body, forces};
use crate::MAX_POINTS;
use crate::lanes::{Part, Row3, apart, write_by_lane};
use crate::tables::{GuideBlock, RUN};

/// What one stage hands to the next. Every row starts on a cache line.
#[repr(C, align(64))]
pub(super) struct Workspace {
    corners: Corners,
    roots: Roots,
    bend: Row3,
    axes: [Row3; 2],
    points: [Row3; MAX_POINTS],
    links: [Link; MAX_POINTS - 1],
    colliders: Colliders,
}

impl Workspace {
    pub(super) fn new(capsules: &[(Vec3, Vec3, f32)]) -> Self {
        Self {
            corners: Corners::default(),
            roots: Roots::default(),
            bend: Row3::default(),
            axes: Default::default(),
            points: [Row3::default(); MAX_POINTS],
            links: [Link::default(); MAX_POINTS - 1],
            colliders: Colliders::new(capsules),
        }
    }

    /// Steps one block, and keeps its points and axes for [`write`](Self::write).
    #[inline(always)]
    pub(super) fn step<S: Simd>(
        &mut self,
        simd: S,
        plan: &Plan,
        body: &Body<'_>,
        block: &GuideBlock,
        shape: &[Row3],
        state: &mut [[Row3; 2]],
    ) {
        let Self { corners, roots, bend, axes, points, links, colliders } = self;
        let segments = shape.len();
        let (carried, state) = state.split_at_mut(1);
        apart!(simd, corners.fetch(simd, block, body));
        apart!(simd, roots.place(simd, block, corners));
        apart!(simd, colliders.cull(simd, block, roots, segments));
        apart!(simd, {
            for part in Part::all(simd) {
                let frames = &roots.frames(part);
                let length = part.load(&block.segment_length) * segments as f32;
                part.store3(forces::bend(part, plan, block, frames, length, &mut carried[0]), bend);
                let chord = frames.vector_to_model(part.load3(&block.chord));
                part.store3(frames.side, &mut axes[0]);
                part.store3(chord.cross(frames.side), &mut axes[1]);
            }
        });

        points[0] = roots.origin;
        let (points, links) = (&mut points[1..=segments], &mut links[..segments]);
        let chains = Chains { plan, roots, segment_length: &block.segment_length, bend, shape };
        if plan.substeps == 0 {
            chains.ride(simd, state, links);
            chains.locate(simd, links, points);
        }
        for _ in 0..plan.substeps {
            apart!(simd, chains.predict(simd, state, links));
            // Few blocks touch a capsule, so it pays to ignore them and go back if that was wrong.
            apart!(simd, chains.follow(simd, None, links));
            apart!(simd, chains.locate(simd, links, points));
            if apart!(simd, colliders.catch(simd, block, roots, points)) {
                apart!(simd, chains.follow(simd, Some(colliders), links));
                chains.locate(simd, links, points);
            }
            apart!(simd, chains.commit(simd, links, state));
        }
    }

    /// Writes the last block's guides, of `count` points each.
    #[inline(always)]
    pub(super) fn write<S: Simd>(
        &self,
        simd: S,
        count: usize,
        points: &mut [Vec3],
        axes: &mut [[Vec3; 2]],
    ) {
        // With the usual count known at compile time, the bounds checks fall away.
        if count == RUN {
            apart!(simd, write_by_lane(simd, &self.points[..RUN], points));
        } else {
            apart!(simd, write_by_lane(simd, &self.points[..count], points));
        }
        apart!(simd, write_by_lane(simd, &self.axes, axes.as_flattened_mut()));
    }
}
