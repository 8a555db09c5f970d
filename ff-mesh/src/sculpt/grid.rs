//! The field on a sparse grid of blocks, each with its own short list of shapes.

use alloc::vec;
use alloc::vec::Vec;

use glam::Vec3;

use super::field::{Field, Nearby};
use super::solid::{Ownership, Sample};
use super::{Operation, Shape};
use crate::Error;

/// Cells along a block's edge.
pub(super) const BLOCK: usize = 8;
/// The most cells along the grid's edge.
const MAX_CELLS: f32 = 2048.0;
/// The fewest cells along a sculpt's longest side.
const MIN_CELLS: f32 = 32.0;
/// From the centre of a cube of side 1 to a corner, rounded up.
pub(super) const HALF_DIAGONAL: f32 = 0.867;

/// A grid point, or the cell of which it is the lowest corner.
pub(super) type Node = [usize; 3];

pub(super) fn position(node: Node) -> Vec3 {
    Vec3::from(node.map(|coordinate| coordinate as u32 as f32))
}

/// The node at one of a cube's eight corners: bit 0 of `corner` is x, bit 1 is y and bit 2 is z.
pub(super) fn corner_of([x, y, z]: Node, corner: usize, size: usize) -> Node {
    [x + (corner & 1) * size, y + (corner >> 1 & 1) * size, z + (corner >> 2) * size]
}

#[derive(Clone, Debug)]
pub(super) struct Grid {
    field: Field,
    origin: Vec3,
    cell_size: f32,
    /// Blocks along each axis.
    extent: [usize; 3],
    /// For each place, 1 more than the number of its block, or 0 until it is first used.
    directory: Vec<u32>,
    /// For each block, the shapes that matter in it.
    nearby: Vec<Vec<Nearby>>,
}

impl Grid {
    pub(super) fn new(steps: &[(Operation, Shape)], cell_size: f32) -> Result<Self, Error> {
        // Each blend can push the surface out by a quarter of its width, but never to beyond the
        // widest blend from the nearest shape.
        let (mut low, mut high, mut swell, mut widest) = (Vec3::MAX, Vec3::MIN, 0.0, 0.0f32);
        let added = steps.iter().filter(|(operation, _)| *operation == Operation::Add);
        for (index, (_, shape)) in added.enumerate() {
            let bounds = shape.bounds();
            (low, high) = (low.min(bounds.0), high.max(bounds.1));
            if index > 0 {
                (swell, widest) = (swell + 0.25 * shape.blend, widest.max(shape.blend));
            }
        }
        if (high - low).max_element() <= 0.0 {
            return Err(Error::EmptySculpt);
        }
        let swell = widest.min(swell);
        let longest = (high - low).max_element() + 2.0 * swell;
        let cell_size = cell_size.min(longest / MIN_CELLS);
        if longest / cell_size > MAX_CELLS {
            return Err(Error::TooManyCells { cell_size, sculpt_size: longest });
        }
        // The odd margin keeps round sizes from putting the surface exactly on grid points.
        let margin = swell + 2.37 * cell_size;
        let origin = low - margin;
        let cells = (high - low + 2.0 * margin) / cell_size;
        let extent = cells.to_array().map(|cells| cells as usize / BLOCK + 1);
        Ok(Self {
            field: Field::new(steps, origin, cell_size),
            origin,
            cell_size,
            extent,
            directory: vec![0; extent.iter().product()],
            nearby: Vec::new(),
        })
    }

    pub(super) fn cell_size(&self) -> f32 {
        self.cell_size
    }

    pub(super) fn to_model(&self, point: Vec3) -> Vec3 {
        self.origin + point * self.cell_size
    }

    pub(super) fn too_many_cells(&self) -> Error {
        let sculpt_size = position(self.extent).max_element() * BLOCK as f32 * self.cell_size;
        Error::TooManyCells { cell_size: self.cell_size, sculpt_size }
    }

    /// Whether a node is within the grid and not on its outer faces.
    pub(super) fn is_interior(&self, node: Node) -> bool {
        (0..3).all(|axis| (1..self.extent[axis] * BLOCK - 1).contains(&node[axis]))
    }

    /// The lowest nodes of the blocks that the surface may cross, near ones together.
    pub(super) fn crossed_blocks(&self) -> Vec<Node> {
        let size = self.extent.into_iter().fold(1, usize::max).next_power_of_two() * BLOCK;
        let mut found = Vec::new();
        self.search([0; 3], size, &self.field.everything(), &mut found);
        found
    }

    fn search(&self, low: Node, size: usize, nearby: &[Nearby], found: &mut Vec<Node>) {
        if (0..3).any(|axis| low[axis] >= self.extent[axis] * BLOCK) {
            return;
        }
        let centre = position(low) + 0.5 * size as f32;
        let (nearby, crossed) = self.field.cull(nearby, centre, HALF_DIAGONAL * size as f32);
        if crossed && size == BLOCK {
            found.push(low);
        } else if crossed {
            for corner in 0..8 {
                self.search(corner_of(low, corner, size / 2), size / 2, &nearby, found);
            }
        }
    }

    /// The number of the block that holds a node. Blocks are numbered as they are first used.
    #[inline]
    pub(super) fn block(&mut self, node: Node) -> usize {
        let [x, y, z] = [0, 1, 2].map(|axis| (node[axis] / BLOCK).min(self.extent[axis] - 1));
        let place = (z * self.extent[1] + y) * self.extent[0] + x;
        if self.directory[place] == 0 {
            self.open_block(place, [x, y, z]);
        }
        self.directory[place] as usize - 1
    }

    #[cold]
    fn open_block(&mut self, place: usize, coordinates: [usize; 3]) {
        let centre = (position(coordinates) + 0.5) * BLOCK as f32;
        let reach = HALF_DIAGONAL * BLOCK as f32;
        self.nearby.push(self.field.cull(&self.field.everything(), centre, reach).0);
        self.directory[place] = self.nearby.len() as u32;
    }

    fn near(&mut self, point: Vec3) -> (&Field, &[Nearby]) {
        let block = self.block(point.to_array().map(|coordinate| coordinate as u32 as usize));
        (&self.field, &self.nearby[block])
    }

    pub(super) fn distance(&mut self, point: Vec3) -> f32 {
        let (field, nearby) = self.near(point);
        field.sample(nearby, point).distance
    }

    pub(super) fn sample(&mut self, point: Vec3) -> Sample {
        let (field, nearby) = self.near(point);
        field.sample(nearby, point)
    }

    /// The index of the shape that owns a point.
    pub(super) fn owner(&mut self, point: Vec3) -> usize {
        let (field, nearby) = self.near(point);
        field.owner(nearby, point).shape
    }

    /// What moves a point, and how many times shorter than usual its edges should be.
    pub(super) fn describe(&mut self, point: Vec3) -> (Ownership, f32) {
        let (field, nearby) = self.near(point);
        let owner = field.owner(nearby, point);
        (field.ownership(&owner, point), field.detail(&owner, point))
    }

    /// The point of the surface near `point`, and its unit normal, by Newton's method.
    pub(super) fn project(&mut self, mut point: Vec3) -> (Vec3, Vec3) {
        let mut sample = self.sample(point);
        let mut stride = 1.0;
        for _ in 0..8 {
            if sample.distance.abs() < 2e-3 {
                break;
            }
            // In a fillet the gradient can nearly vanish, so the step is limited and checked.
            let slope = sample.gradient.length_squared().max(0.1);
            let next = point - sample.gradient * (stride * sample.distance / slope);
            let next_sample = self.sample(next);
            if next_sample.distance.abs() < sample.distance.abs() {
                (point, sample) = (next, next_sample);
            } else {
                stride *= 0.5;
            }
        }
        (point, sample.gradient.normalize_or_zero())
    }
}
