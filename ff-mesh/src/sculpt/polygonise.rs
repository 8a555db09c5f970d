//! Tracing the field's surface from cell to cell.

use alloc::vec::Vec;

use glam::Vec3;

use super::cube::{self, Edge};
use super::grid::{BLOCK, Grid, HALF_DIAGONAL, Node, corner_of, position};
use crate::Error;

/// Bounds memory at about half a gigabyte.
const MAX_BLOCKS: usize = 30_000;
const NO_VERTEX: u32 = u32::MAX;

/// Closed, manifold, counter-clockwise surfaces around everything inside the field.
///
/// Each node is measured once, and a cell queues every neighbour that the surface goes on into. So
/// an error in culling could dent the surface, but never open it.
pub(super) fn polygonise(grid: &mut Grid) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), Error> {
    let blocks = grid.crossed_blocks();
    if blocks.len() > MAX_BLOCKS {
        return Err(grid.too_many_cells());
    }
    let outlines: Vec<_> = (0..=u8::MAX).map(cube::outlines).collect();
    let mut tracer = Tracer {
        grid,
        nodes: Vec::with_capacity(blocks.len() * BLOCK.pow(3)),
        queue: Vec::new(),
        positions: Vec::new(),
        triangles: Vec::new(),
    };
    for &block in &blocks {
        tracer.seed(block, BLOCK);
        while let Some(cell) = tracer.queue.pop() {
            tracer.trace(cell, &outlines);
        }
    }
    Ok((tracer.positions, tracer.triangles))
}

#[derive(Clone, Copy)]
struct NodeState {
    /// NaN until measured.
    distance: f32,
    /// On the edges that run from here along each axis.
    vertices: [u32; 3],
    queued: bool,
}

struct Tracer<'a> {
    grid: &'a mut Grid,
    /// Block after block.
    nodes: Vec<NodeState>,
    queue: Vec<Node>,
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Tracer<'_> {
    #[inline]
    fn state(&mut self, node: Node) -> &mut NodeState {
        let first = self.grid.block(node) * BLOCK.pow(3);
        if self.nodes.len() <= first {
            let blank = NodeState { distance: f32::NAN, vertices: [NO_VERTEX; 3], queued: false };
            self.nodes.resize(first + BLOCK.pow(3), blank);
        }
        let [x, y, z] = node.map(|coordinate| coordinate % BLOCK);
        &mut self.nodes[first + (z * BLOCK + y) * BLOCK + x]
    }

    #[inline]
    fn distance(&mut self, node: Node) -> f32 {
        if !self.grid.is_interior(node) {
            return 1.0;
        }
        let mut distance = self.state(node).distance;
        if distance.is_nan() {
            distance = self.grid.distance(position(node));
            self.state(node).distance = distance;
        }
        distance
    }

    /// Queues a cell for each piece of surface in a cube that has not been traced yet.
    fn seed(&mut self, low: Node, size: usize) {
        let centre = corner_of(low, 7, size / 2);
        if !self.grid.is_interior(centre) {
            return;
        }
        let distance = self.distance(centre);
        if size < BLOCK && distance.abs() > HALF_DIAGONAL * size as f32 {
            return;
        }
        for corner in 0..8 {
            let child = corner_of(low, corner, size / 2);
            if size > 2 {
                self.seed(child, size / 2);
            } else if distance.abs() < 1.0 {
                self.enqueue(child);
            }
        }
    }

    fn enqueue(&mut self, cell: Node) {
        if !core::mem::replace(&mut self.state(cell).queued, true) {
            self.queue.push(cell);
        }
    }

    fn trace(&mut self, cell: Node, outlines: &[Vec<Vec<Edge>>]) {
        let distances: [f32; 8] = core::array::from_fn(|n| self.distance(corner_of(cell, n, 1)));
        let inside = (0..8).fold(0, |bits, n| bits | u8::from(distances[n] < 0.0) << n);
        for outline in &outlines[usize::from(inside)] {
            let mut ring = [0; 12];
            for (vertex, &edge) in ring.iter_mut().zip(outline) {
                *vertex = self.vertex(cell, edge, &distances);
            }
            self.fill(&ring[..outline.len()]);
        }
        // The grid's outer nodes are outside, so no crossed face leads out of it.
        for face in (0..6).filter(|&face| cube::crosses_face(inside, face)) {
            let mut neighbour = cell;
            neighbour[face / 2] = cell[face / 2] + 2 * (face % 2) - 1;
            self.enqueue(neighbour);
        }
    }

    fn vertex(&mut self, cell: Node, (corner, axis): Edge, distances: &[f32; 8]) -> u32 {
        let (node, next) = (corner_of(cell, corner, 1), self.positions.len() as u32);
        let vertex = &mut self.state(node).vertices[axis];
        if *vertex != NO_VERTEX {
            return *vertex;
        }
        *vertex = next;
        let (from, to) = (distances[corner], distances[corner | 1 << axis]);
        // Off the nodes, so that no two vertices coincide.
        let along = (from / (from - to)).clamp(0.02, 0.98);
        self.positions.push(position(node) + Vec3::AXES[axis] * along);
        next
    }

    fn fill(&mut self, ring: &[u32]) {
        if ring.len() <= 5 {
            self.triangles.extend(ring[1..].windows(2).map(|pair| [ring[0], pair[0], pair[1]]));
            return;
        }
        // A longer outline may cross one face twice. A diagonal could then lie in that face and
        // meet the next cell's, so the fan gets a hub of its own.
        let hub = self.positions.len() as u32;
        let sum: Vec3 = ring.iter().map(|&vertex| self.positions[vertex as usize]).sum();
        self.positions.push(sum / ring.len() as f32);
        let pairs = ring.iter().zip(ring.iter().cycle().skip(1));
        self.triangles.extend(pairs.map(|(&from, &to)| [hub, from, to]));
    }
}
