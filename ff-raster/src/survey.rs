//! The first phase: checks every value, and bounds every triangle, strand and line in the scene
//! and on the screen. Later phases search these bounds, so there are no bins to overflow.

use crate::lanes::{Vectors, load_padded, runs};
use crate::{Error, Scene, camera::View, check, frame::Context};
use bytemuck::{Pod, Zeroable};
use core::ops::Range;
use fearless_simd::{Level, dispatch, prelude::*};
use glam::{Vec2, Vec3};

/// The most items in a cluster: one for each bit of a mask.
pub(crate) const CLUSTER: usize = 32;

/// Samples or texels, without the right and bottom edges.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Rect {
    const FAR: i32 = 1 << 20;
    const NOWHERE: Self =
        Self { left: Self::FAR, top: Self::FAR, right: -Self::FAR, bottom: -Self::FAR };
    const EVERYWHERE: Self = Self { left: 0, top: 0, right: Self::FAR, bottom: Self::FAR };

    #[inline(always)]
    fn around(min: Vec2, max: Vec2) -> Self {
        let whole = |value: f32| value.clamp(-1.0, Self::FAR as f32) as i32;
        Self {
            left: whole(min.x),
            top: whole(min.y),
            right: whole(max.x + 1.0),
            bottom: whole(max.y + 1.0),
        }
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    #[inline(always)]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        (self.left < other.right)
            & (other.left < self.right)
            & (self.top < other.bottom)
            & (other.top < self.bottom)
    }

    pub(crate) fn width(self) -> usize {
        (self.right - self.left) as usize
    }

    pub(crate) fn height(self) -> usize {
        (self.bottom - self.top) as usize
    }
}

/// Where an item, or a cluster of items, is.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Bounds {
    pub rect: Rect,
    /// The greatest nearness.
    pub nearness: f32,
    pub min: [f32; 3],
    pub max: [f32; 3],
    /// For strands, the index of the first point in the batch.
    pub first_point: u32,
}

impl Bounds {
    const NONE: Self = Self {
        rect: Rect::NOWHERE,
        nearness: 0.0,
        min: [f32::MAX; 3],
        max: [f32::MIN; 3],
        first_point: 0,
    };

    #[inline(always)]
    fn grow(&mut self, other: &Self) {
        self.rect = self.rect.union(other.rect);
        self.nearness = self.nearness.max(other.nearness);
        self.min = Vec3::from(self.min).min(other.min.into()).into();
        self.max = Vec3::from(self.max).max(other.max.into()).into();
    }

    /// Bounds up to eight points, with a margin in the scene's units and another in samples.
    #[inline(always)]
    fn of<S: Simd>(simd: S, view: &View, points: &[Vec3], radius: f32, samples: f32) -> Self {
        let points = Vectors::load_padded(simd, points);
        let seen = view.view_points(points);
        let behind = seen.z.simd_lt(view.near);
        let (rect, nearness) = if behind.all_true() {
            (Rect::NOWHERE, 0.0)
        } else if behind.any_true() {
            (Rect::EVERYWHERE, 1.0 / view.near)
        } else {
            let screen = view.screen_points(seen);
            let (min, max) = (screen.least(), screen.greatest());
            // A slanted ribbon reaches up to 1.6 radii along an axis.
            let margin = 1.7 * (radius * view.focal * max.z + samples);
            (Rect::around(min.truncate() - margin, max.truncate() + margin), max.z)
        };
        Self {
            rect,
            nearness,
            min: points.least().into(),
            max: points.greatest().into(),
            first_point: 0,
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
    kind: u16,
    /// Not zero when a value failed its check.
    faulty: u16,
    /// The index of the mesh or batch.
    pub owner: u32,
    first: u32,
    len: u32,
}

impl Cluster {
    pub(crate) fn kind(&self) -> Kind {
        [Kind::Triangles, Kind::Strands, Kind::Lines][usize::from(self.kind)]
    }

    /// Its triangles, strands or lines, as their owner counts them.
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

    #[inline(always)]
    fn check(&self, scene: &Scene<'_>) -> Result<(), Error> {
        let owner = self.owner as usize;
        match self.kind() {
            Kind::Triangles => check::triangle_values(owner, &scene.meshes[owner], self.items()),
            Kind::Strands => {
                let (batch, first) = (&scene.strands[owner], self.bounds.first_point as usize);
                let len = batch.point_counts[self.items()].iter().sum::<u32>() as usize;
                check::strand_values(owner, batch, first..first + len)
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

pub(crate) fn run(
    level: Level,
    context: &Context<'_>,
    clusters: &mut [Cluster],
    items: &mut [[Bounds; CLUSTER]],
) {
    for (cluster, items) in clusters.iter_mut().zip(items) {
        dispatch!(level, simd => survey(simd, context, cluster, items));
    }
}

#[inline(always)]
fn survey<S: Simd>(
    simd: S,
    context: &Context<'_>,
    cluster: &mut Cluster,
    items: &mut [Bounds; CLUSTER],
) {
    let Context { scene, view, .. } = context;
    if cluster.check(scene).is_err() {
        cluster.faulty = 1;
        return;
    }
    let owner = cluster.owner as usize;
    let mut first_point = cluster.bounds.first_point;
    for (index, item) in cluster.items().zip(items) {
        *item = match cluster.kind() {
            Kind::Triangles => {
                let mesh = &scene.meshes[owner];
                let corners = mesh.triangles[index].map(|vertex| mesh.positions[vertex as usize]);
                Bounds::of(simd, view, &corners, 0.0, 0.25)
            }
            Kind::Strands => {
                let batch = &scene.strands[owner];
                let mut bounds = Bounds { first_point, ..Bounds::NONE };
                first_point += batch.point_counts[index];
                for run in runs(bounds.first_point as usize..first_point as usize) {
                    let radius = 0.5 * load_padded(simd, &batch.widths[run.clone()]).reduce_max();
                    bounds.grow(&Bounds::of(simd, view, &batch.points[run], radius, 1.0));
                }
                bounds
            }
            Kind::Lines => {
                let line = &scene.lines[index];
                let samples = 0.5 * line.width * context.settings.supersample as f32 + 1.0;
                Bounds::of(simd, view, &[line.from, line.to], 0.0, samples)
            }
        };
        cluster.bounds.grow(item);
    }
}
