//! Whether a point is inside the mesh, for meshes that overlap themselves and have holes.
//!
//! A ray from a point inside leaves the mesh more often than it enters. A hole or a loose sheet
//! fools some rays, so the six along the axes vote.

use alloc::vec;
use alloc::vec::Vec;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::GroomSkin;
use crate::view::bounds;

/// A tilted sheet can fool three rays; an open-ended tube still stops four.
const VOTES: u32 = 4;

pub(super) struct Enclosure {
    grids: [Grid; 3],
    /// How far off its own triangle a root is tested.
    clearance: f32,
}

/// The triangles as seen along one axis, which is called z here, binned by x and y.
struct Grid {
    faces: Vec<Face>,
    low: Vec2,
    cells_per_unit: Vec2,
    side: usize,
    /// Where each cell's run of `entries` starts.
    starts: Vec<usize>,
    entries: Vec<u32>,
}

struct Face {
    /// Anticlockwise as seen from +z.
    corners: [Vec3; 3],
    /// 1 if a ray along +z leaves the body here, −1 if it enters.
    exit: i32,
}

fn seen_along(axis: usize, point: Vec3) -> Vec3 {
    [point.yzx(), point.zxy(), point][axis]
}

impl Enclosure {
    pub(super) fn new(skin: &GroomSkin<'_>) -> Self {
        let used = (0..skin.triangles.len()).flat_map(|triangle| skin.corners(triangle));
        let (low, high) = bounds(used);
        let rounding = 4.0 * f32::EPSILON * low.abs().max(high.abs()).max_element();
        Self {
            grids: [0, 1, 2].map(|axis| Grid::new(skin, axis)),
            clearance: (1e-4 * (high - low).max_element()).max(rounding),
        }
    }

    /// Whether a point on a triangle that faces `outward` is inside some other part of the mesh.
    pub(super) fn buries(&self, point: Vec3, outward: Vec3) -> bool {
        self.contains(point + outward * self.clearance)
    }

    pub(super) fn contains(&self, point: Vec3) -> bool {
        let mut against = 0;
        self.grids.iter().enumerate().all(|(axis, grid)| {
            against += 2 - grid.votes(seen_along(axis, point));
            against <= 6 - VOTES
        })
    }
}

impl Grid {
    fn new(skin: &GroomSkin<'_>, axis: usize) -> Self {
        let face = |triangle| {
            let [a, b, c] = skin.corners(triangle).map(|corner| seen_along(axis, corner));
            let area = (b - a).xy().perp_dot((c - a).xy());
            let exit = if skin.outward(triangle)[axis] > 0.0 { 1 } else { -1 };
            (area != 0.0)
                .then_some(Face { corners: if area > 0.0 { [a, b, c] } else { [a, c, b] }, exit })
        };
        let faces: Vec<Face> = (0..skin.triangles.len()).filter_map(face).collect();
        let (low, high) = bounds(faces.iter().flat_map(|face| face.corners));
        let extent = (high - low).xy().max(Vec2::splat(1e-20));
        let mut grid = Self {
            side: (2 * faces.len().isqrt()).clamp(1, 1024),
            faces,
            low: low.xy(),
            cells_per_unit: Vec2::ZERO,
            starts: Vec::new(),
            entries: Vec::new(),
        };
        // Long triangles cover many cells each, so a mesh full of them gets a coarser grid.
        loop {
            grid.cells_per_unit = grid.side as f32 / extent;
            let covered = |face| {
                let [low, high] = grid.span(face);
                ((high[0] - low[0] + 1) * (high[1] - low[1] + 1)) as u64
            };
            if grid.faces.iter().map(covered).sum::<u64>() <= 32 * grid.faces.len() as u64 {
                break;
            }
            grid.side /= 2;
        }
        grid.fill();
        grid
    }

    /// A counting sort of the faces into their cells.
    fn fill(&mut self) {
        let mut starts = vec![0; self.side * self.side + 1];
        for face in &self.faces {
            self.for_each_cell(face, |cell| starts[cell] += 1);
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut entries = vec![0; total];
        for (index, face) in self.faces.iter().enumerate() {
            self.for_each_cell(face, |cell| {
                starts[cell] -= 1;
                entries[starts[cell]] = index as u32;
            });
        }
        (self.starts, self.entries) = (starts, entries);
    }

    fn cell(&self, point: Vec3) -> [usize; 2] {
        let scaled = (point.xy() - self.low) * self.cells_per_unit;
        scaled.to_array().map(|coordinate| (coordinate as usize).min(self.side - 1))
    }

    fn span(&self, face: &Face) -> [[usize; 2]; 2] {
        let (low, high) = bounds(face.corners);
        [self.cell(low), self.cell(high)]
    }

    fn for_each_cell(&self, face: &Face, mut visit: impl FnMut(usize)) {
        let [low, high] = self.span(face);
        for y in low[1]..=high[1] {
            (low[0]..=high[0]).for_each(|x| visit(y * self.side + x));
        }
    }

    /// How many of the two rays, along +z and −z, say that the point is inside.
    fn votes(&self, point: Vec3) -> u32 {
        let [x, y] = self.cell(point);
        let cell = y * self.side + x;
        let (mut exits_above, mut exits_below) = (0, 0);
        for &index in &self.entries[self.starts[cell]..self.starts[cell + 1]] {
            let Face { corners, exit } = &self.faces[index as usize];
            let [a, b, c] = corners.map(|corner| corner - point);
            let weights = Vec3::new(
                b.xy().perp_dot(c.xy()),
                c.xy().perp_dot(a.xy()),
                a.xy().perp_dot(b.xy()),
            );
            if weights.cmpgt(Vec3::ZERO).all() {
                if weights.dot(Vec3::new(a.z, b.z, c.z)) > 0.0 {
                    exits_above += exit;
                } else {
                    exits_below -= exit;
                }
            }
        }
        u32::from(exits_above > 0) + u32::from(exits_below > 0)
    }
}
