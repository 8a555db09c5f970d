//! The first phase: checks every value, and bounds every triangle, strand and line in the scene
//! and on the screen. Later phases search these bounds, so there are no bins to overflow.

use crate::lanes::{Floats, Quad, Vectors, kernel, least_of_each, load_padded, runs, splat};
use crate::lanes::{LANES, prefetch_run};
use crate::{Error, Line, Scene, Strands, camera::View, check, frame::Context};
use bytemuck::{Pod, Zeroable};
use core::ops::Range;
use fearless_simd::prelude::*;
use glam::Vec3;

/// The most items in a cluster: one for each bit of a mask.
pub(crate) const CLUSTER: usize = 32;

/// Pixels or samples, without the right and bottom edges.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    pub(crate) fn scaled(self, factor: usize) -> Self {
        let [left, top, right, bottom] =
            bytemuck::cast::<_, [i32; 4]>(self).map(|side| side * factor as i32);
        Self { left, top, right, bottom }
    }

    pub(crate) fn width(self) -> usize {
        (self.right - self.left) as usize
    }

    pub(crate) fn height(self) -> usize {
        (self.bottom - self.top) as usize
    }
}

/// Where an item, or a cluster of items, is on the screen.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Bounds {
    /// Left, top, minus right and minus bottom, in pixels: a union is the least of each.
    pub sides: [f32; 4],
    /// The greatest nearness.
    pub nearness: f32,
    /// For strands, the index of the first point in the batch.
    pub first_point: u32,
}

impl Bounds {
    const NONE: Self = Self { sides: [f32::MAX; 4], nearness: 0.0, first_point: 0 };

    #[inline(always)]
    pub(crate) fn overlaps<S: Simd>(&self, simd: S, rect: Rect) -> bool {
        let limits = [rect.right as f32, rect.bottom as f32, -rect.left as f32, -rect.top as f32];
        Quad::load_array(simd, self.sides).simd_lt(Quad::load_array(simd, limits)).all_true()
    }

    #[inline(always)]
    fn grow<S: Simd>(&mut self, sides: Quad<S>, nearness: f32) {
        self.sides = Quad::load_array(sides.simd, self.sides).min(sides).to_array();
        self.nearness = if nearness > self.nearness { nearness } else { self.nearness };
    }

    /// Takes in eight points, with margins in the scene's units and another in pixels.
    #[inline(always)]
    fn add<S: Simd>(&mut self, view: &View, points: Vectors<S>, radii: Floats<S>, pixels: f32) {
        let seen = view.view_points(points);
        let behind = seen.z.simd_lt(view.near);
        if !behind.any_true() {
            let Vectors { x, y, z } = view.screen_points(seen);
            // A slanted ribbon reaches up to 1.6 radii along an axis.
            let margin = radii * z * (1.7 * view.focal) + 1.7 * pixels;
            let sides = least_of_each([x - margin, y - margin, -x - margin, -y - margin]);
            self.grow(sides, z.reduce_max());
        } else if !behind.all_true() {
            self.grow(Quad::splat(radii.simd, f32::MIN), 1.0 / view.near);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Triangles,
    Strands,
    Lines,
}

/// A run of triangles of one mesh, of strands of one batch, or of lines.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cluster {
    pub bounds: Bounds,
    /// The corners of its box in the scene.
    pub min: Vec3,
    pub max: Vec3,
    kind: u16,
    /// Not zero when a value failed its check.
    faulty: u16,
    /// The index of the mesh or batch.
    pub owner: u32,
    first: u32,
    len: u32,
}

impl Cluster {
    #[inline(always)]
    pub(crate) fn kind(&self) -> Kind {
        match self.kind {
            0 => Kind::Triangles,
            1 => Kind::Strands,
            _ => Kind::Lines,
        }
    }

    /// Its triangles, strands or lines, as their owner counts them.
    #[inline(always)]
    pub(crate) fn items(&self) -> Range<usize> {
        self.first as usize..(self.first + self.len) as usize
    }

    pub(crate) fn casts_shadows(&self, scene: &Scene<'_>) -> bool {
        match self.kind() {
            Kind::Triangles => scene.meshes[self.owner as usize].casts_shadows,
            Kind::Strands => scene.strands[self.owner as usize].material.shadow_density > 0.0,
            Kind::Lines => false,
        }
    }

    /// A run of strands' points.
    #[inline(always)]
    fn points(&self, batch: &Strands<'_>) -> Range<usize> {
        let first = self.bounds.first_point as usize;
        first..first + batch.point_counts[self.items()].iter().sum::<u32>() as usize
    }

    fn check(&self, scene: &Scene<'_>) -> Result<(), Error> {
        let owner = self.owner as usize;
        match self.kind() {
            Kind::Triangles => check::triangle_values(owner, &scene.meshes[owner], self.items()),
            Kind::Strands => {
                let batch = &scene.strands[owner];
                check::strand_values(owner, batch, self.points(batch))
            }
            Kind::Lines => check::line_values(scene.lines, self.items()),
        }
    }
}

/// What the survey found.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Survey<'a> {
    pub clusters: &'a [Cluster],
    pub items: &'a [[Bounds; CLUSTER]],
}

/// Deals the scene's items into clusters: triangles, then strands, then lines.
pub(crate) fn deal(scene: &Scene<'_>, clusters: &mut [Cluster]) {
    let meshes = scene.meshes.iter().map(|mesh| (Kind::Triangles, mesh.triangles.len()));
    let batches = scene.strands.iter().map(|batch| (Kind::Strands, batch.point_counts.len()));
    let owners = meshes.enumerate().chain(batches.enumerate());
    let mut clusters = clusters.iter_mut();
    for (owner, (kind, total)) in owners.chain([(0, (Kind::Lines, scene.lines.len()))]) {
        let mut first_point = 0;
        for (first, cluster) in (0..total).step_by(CLUSTER).zip(&mut clusters) {
            *cluster = Cluster {
                bounds: Bounds { first_point, ..Bounds::NONE },
                min: Vec3::MAX,
                max: Vec3::MIN,
                kind: kind as u16,
                faulty: 0,
                owner: owner as u32,
                first: first as u32,
                len: CLUSTER.min(total - first) as u32,
            };
            if kind == Kind::Strands {
                first_point +=
                    scene.strands[owner].point_counts[cluster.items()].iter().sum::<u32>();
            }
        }
    }
}

/// The first fault that the survey met.
pub(crate) fn verdict(scene: &Scene<'_>, clusters: &[Cluster]) -> Result<(), Error> {
    clusters
        .iter()
        .filter(|cluster| cluster.faulty != 0)
        .try_for_each(|cluster| cluster.check(scene))
}

pub(crate) fn run<S: Simd>(
    simd: S,
    context: &Context<'_>,
    clusters: &mut [Cluster],
    items: &mut [[Bounds; CLUSTER]],
) {
    for (cluster, items) in clusters.iter_mut().zip(items) {
        kernel!(simd, survey(simd, context, cluster, items));
    }
}

#[inline(always)]
fn survey<S: Simd>(
    simd: S,
    context: &Context<'_>,
    cluster: &mut Cluster,
    items: &mut [Bounds; CLUSTER],
) {
    let (scene, view) = (&context.scene, context.view);
    let (kind, owner) = (cluster.kind(), cluster.owner as usize);
    let good = match kind {
        Kind::Strands => {
            let batch = &scene.strands[owner];
            check::strands_are_good(batch, cluster.points(batch))
        }
        _ => cluster.check(scene).is_ok(),
    };
    if !good {
        cluster.faulty = 1;
        return;
    }
    let (mut min, mut max) = (Vectors::splat(simd, Vec3::MAX), Vectors::splat(simd, Vec3::MIN));
    let (mut all, mut first_point) = (cluster.bounds, cluster.bounds.first_point);
    items.fill(Bounds::NONE);
    for (index, item) in cluster.items().zip(items) {
        let mut bounds = Bounds { first_point, ..Bounds::NONE };
        if kind == Kind::Strands {
            let batch = &scene.strands[owner];
            first_point += batch.point_counts[index];
            for run in runs(bounds.first_point as usize..first_point as usize) {
                // The next cluster's values arrive while this one is bounded.
                let ahead = run.start + CLUSTER * LANES;
                prefetch_run(batch.points, ahead);
                prefetch_run(batch.widths, ahead);
                prefetch_run(batch.colours, ahead);
                let points = Vectors::load_padded(simd, &batch.points[run.clone()]);
                bounds.add(&view, points, load_padded(simd, &batch.widths[run]) * 0.5, 0.5);
                (min, max) = (min.min(points), max.max(points));
            }
        } else {
            let (corners, pixels) = if kind == Kind::Triangles {
                let mesh = &scene.meshes[owner];
                let corner = |corner: usize| mesh.positions[mesh.triangles[index][corner] as usize];
                ([corner(0), corner(1), corner(2)], 0.25)
            } else {
                let Line { from, to, width, .. } = scene.lines[index];
                ([from, to, to], 0.5 * width + 1.0)
            };
            let points = Vectors::load_padded(simd, &corners);
            bounds.add(&view, points, splat(simd, 0.0), pixels);
            (min, max) = (min.min(points), max.max(points));
        }
        all.grow(Quad::load_array(simd, bounds.sides), bounds.nearness);
        *item = bounds;
    }
    (cluster.bounds, cluster.min, cluster.max) = (all, min.least(), max.greatest());
}
