//! How deep in the coat each point of a strand lies, and which way is out.
//!
//! An engine's shadow maps are too coarse for the shadows within a coat, which are what shows its tufts. So
//! the groomed hair is spread over a grid, and five rays are marched through that from each point.

use alloc::vec;
use alloc::vec::Vec;

use glam::Vec3;

use crate::GroomView;
use crate::view::bounds;

/// The most cells in the grid, in all and for each point.
const MOST_CELLS: [usize; 2] = [4_000_000, 64];
/// The mean share of a hair's side that faces a ray.
const FACING: f32 = core::f32::consts::FRAC_PI_4;
/// Along a ray, in cells: where each sample is, and the length that it stands for.
const FIRST_STEP: (f32, f32) = (0.8, 1.6);
const STEPS: [(f32, f32); 4] = [(2.2, 1.3), (3.6, 1.6), (5.5, 2.0), (8.0, 3.0)];
/// The sine and the cosine of the angle between the normal and the four rays around it.
const TILT: (f32, f32) = (0.82, 0.57);
/// How far the way out leans, for a difference between opposite rays as large as the mean of all.
const LEAN: f32 = 1.1;

/// What shades one point.
pub(super) struct Shelter {
    /// The unit direction in which the coat is thinnest, along the axes that were given.
    pub(super) way_out: Vec3,
    /// The optical depth that way.
    pub(super) depth: f32,
}

/// The optical depth of each cell of a grid around the hair.
pub(super) struct Density {
    origin: Vec3,
    cell: f32,
    size: [usize; 3],
    cells: Vec<f32>,
}

impl Density {
    /// `points` are each groom's render strands.
    pub(super) fn of(grooms: &[GroomView<'_>], points: &[Vec<Vec3>]) -> Self {
        let count: usize = points.iter().map(Vec::len).sum();
        let (low, high) =
            if count == 0 { Default::default() } else { bounds(points.iter().flatten().copied()) };
        // A flat coat is given some thickness, so that its cells have a size.
        let longest = (high - low).max_element().max(1e-9);
        let proportions = ((high - low) / longest).max(Vec3::splat(0.02));
        let cells = MOST_CELLS[0].min(MOST_CELLS[1] * count.max(1));
        let cell = longest * libm::cbrtf(proportions.element_product() / cells as f32);
        let size = ((high - low) / cell).to_array().map(|cells| cells as usize + 3);
        let mut density =
            Self { origin: low - cell, cell, size, cells: vec![0.0; size.iter().product()] };
        for (groom, points) in grooms.iter().zip(points) {
            for (look, strand) in groom.looks().iter().zip(points.chunks(groom.points_per_guide()))
            {
                for (segment, ends) in strand.windows(2).enumerate() {
                    let along = (segment as f32 + 0.5) / (strand.len() - 1) as f32;
                    let width = look.widths[0] + (look.widths[1] - look.widths[0]) * along * along;
                    density.add(ends[0], ends[1], width);
                }
            }
        }
        density
    }

    /// Shares a segment's area among the cells around samples along it.
    fn add(&mut self, start: Vec3, end: Vec3, width: f32) {
        let length = start.distance(end) / self.cell;
        let samples = (length as usize).min(16) + 1;
        let depth = FACING * length * (width / self.cell) / samples as f32;
        for sample in 0..samples {
            let at =
                (start.lerp(end, (sample as f32 + 0.5) / samples as f32) - self.origin) / self.cell;
            for (index, share) in self.around(at) {
                self.cells[index] += depth * share;
            }
        }
    }

    #[inline(always)]
    fn blended(&self, at: Vec3) -> f32 {
        self.around(at).into_iter().map(|(index, share)| self.cells[index] * share).sum()
    }

    /// The eight cells around a place in cells, and the share of each.
    #[inline(always)]
    fn around(&self, at: Vec3) -> [(usize, f32); 8] {
        let ([columns, rows, _], last) =
            (self.size, Vec3::from(self.size.map(|it| it as f32)) - 1.01);
        let at = (at - 0.5).max(Vec3::ZERO).min(last);
        let [x, y, z] = [at.x as usize, at.y as usize, at.z as usize];
        let far = at - Vec3::new(x as f32, y as f32, z as f32);
        let (first, shares) = ((z * rows + y) * columns + x, [1.0 - far, far]);
        core::array::from_fn(|corner| {
            let [i, j, k] = [corner & 1, corner >> 1 & 1, corner >> 2];
            (first + (k * rows + j) * columns + i, shares[i].x * shares[j].y * shares[k].z)
        })
    }

    #[inline(always)]
    fn index(&self, [x, y, z]: [usize; 3]) -> Option<usize> {
        let [columns, rows, layers] = self.size;
        (x < columns && y < rows && z < layers).then(|| (z * rows + y) * columns + x)
    }

    /// The share of light that gets from a point, in cells, to the open.
    #[inline(always)]
    fn transmittance(&self, from: Vec3, way: Vec3) -> f32 {
        // The nearest cells count most, and would show as bands if they were not blended.
        let mut depth = self.blended(from + way * FIRST_STEP.0) * FIRST_STEP.1;
        for (distance, length) in STEPS {
            // A place before the grid wraps round to one past it.
            let at = from + way * distance;
            let cell =
                self.index([at.x as i32 as usize, at.y as i32 as usize, at.z as i32 as usize]);
            depth += cell.map_or(0.0, |index| self.cells[index]) * length;
        }
        libm::expf(-depth.clamp(0.0, 20.0))
    }

    /// `axes` are two directions along the skin, and its normal.
    pub(super) fn shelter(&self, point: Vec3, [x, y, normal]: [Vec3; 3]) -> Shelter {
        let (from, (sine, cosine)) = ((point - self.origin) / self.cell, TILT);
        let up = self.transmittance(from, normal);
        let [east, west, north, south] =
            [x, -x, y, -y].map(|side| self.transmittance(from, side * sine + normal * cosine));
        let around = (east + west + north + south) / 4.0;
        let way_out =
            Vec3::new(LEAN * (east - west), LEAN * (north - south), around + 0.1 * up + 0.05);
        // In an even layer, a tilted ray's depth times the cosine is the upright one's.
        let depth = -0.5 * (libm::logf(up) + cosine * libm::logf(around));
        Shelter { way_out: way_out.normalize_or(Vec3::Z), depth: depth.max(0.0) }
    }
}
