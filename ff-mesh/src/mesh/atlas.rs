//! Texture coordinates that give every point of a surface a place of its own.
//!
//! Charts grow outward from a seed triangle and are pressed flat along its normal. A triangle joins
//! only if it is near, faces that way and lands on no other. The charts are packed on shelves.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec;
use alloc::vec::Vec;

use glam::{Vec2, Vec3};

use super::Mesh;
use super::weld::group_positions;
use crate::Error;

/// The cosine of the steepest slope in a chart, and so the least area that a triangle keeps.
const STEEPEST: f32 = 0.4;
/// How far a chart spreads from its seed, relative to the side of a square with the surface's area.
/// A chart that wanders down every limb leaves most of its box empty.
const REACH: f32 = 0.16;
/// The gap between charts, relative to the side of a square with their boxes' area.
const GUTTER: f32 = 0.006;

impl Mesh {
    /// Replaces the UVs with an atlas in the unit square, in which no two triangles overlap, and
    /// gives for each vertex the one that it is a copy of, or else itself.
    ///
    /// The surface is cut into charts with gaps between them, and the vertices on a cut are
    /// copied to the end of the mesh. Every triangle keeps its index, its corners' positions and
    /// their weights, so no pose opens a cut. Density is even to within a factor of 2.5 by area.
    pub fn unwrap_uvs(&mut self) -> Result<Vec<u32>, Error> {
        self.validate()?;
        super::check_vertex_count(self.positions.len() + 3 * self.triangles.len())?;
        let atlas = self.atlas();
        let mut sources: Vec<_> = (0..self.positions.len() as u32).collect();
        let (mut used, mut copies) = (vec![false; sources.len()], BTreeMap::new());
        self.uvs = vec![Vec2::ZERO; sources.len()];
        for (vertex, &uv) in self.triangles.as_flattened_mut().iter_mut().zip(atlas.as_flattened())
        {
            let source = *vertex;
            *vertex =
                *copies.entry((source, uv.to_array().map(f32::to_bits))).or_insert_with(|| {
                    if !core::mem::replace(&mut used[source as usize], true) {
                        self.uvs[source as usize] = uv;
                        return source;
                    }
                    sources.push(source);
                    self.uvs.push(uv);
                    sources.len() as u32 - 1
                });
        }
        for source in sources[self.positions.len()..].iter().map(|&source| source as usize) {
            self.positions.push(self.positions[source]);
            self.normals.extend(self.normals.get(source).copied());
            self.joints.extend(self.joints.get(source).copied());
            self.weights.extend(self.weights.get(source).copied());
        }
        Ok(sources)
    }

    /// A UV for each corner of each triangle. V runs down the image, as in glTF.
    fn atlas(&self) -> Vec<[Vec2; 3]> {
        // In a box of size 1, no product of lengths can overflow.
        let (low, high) = self.bounds().unwrap_or_default();
        let size = (high - low).max_element().max(f32::MIN_POSITIVE);
        let in_box = |&triangle: &[u32; 3]| self.corners(triangle).map(|at| (at - low) / size);
        let corners: Vec<_> = self.triangles.iter().map(in_box).collect();

        let mut uvs = vec![[Vec2::ZERO; 3]; corners.len()];
        let charts = grow_charts(&corners, &self.neighbours(), &mut uvs);
        let sizes: Vec<_> = charts.iter().map(|chart| lay_level(chart, &mut uvs)).collect();
        let (places, side) = pack(&sizes);
        for (chart, place) in charts.iter().zip(places) {
            for &triangle in chart {
                let in_square = uvs[triangle].map(|uv| (uv + place) / side);
                uvs[triangle] = in_square.map(|uv| Vec2::new(uv.x, 1.0 - uv.y));
            }
        }
        uvs
    }

    /// Per triangle, the one across each edge. Vertices at one position count as one.
    fn neighbours(&self) -> Vec<[Option<usize>; 3]> {
        let groups = group_positions(&self.positions, 0.0);
        let edges = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| groups[vertex as usize]);
            [(a, b), (b, c), (c, a)]
        };
        let owned = |(index, triangle)| edges(triangle).map(|edge| (edge, index));
        let owners: BTreeMap<_, _> = self.triangles.iter().enumerate().flat_map(owned).collect();
        let across = |(from, to)| owners.get(&(to, from)).copied();
        self.triangles.iter().map(|triangle| edges(triangle).map(across)).collect()
    }
}

/// Gives each chart's triangles, and writes where they lie in their chart's plane.
fn grow_charts(
    corners: &[[Vec3; 3]],
    neighbours: &[[Option<usize>; 3]],
    uvs: &mut [[Vec2; 3]],
) -> Vec<Vec<usize>> {
    let areas: Vec<_> = corners.iter().map(|&[a, b, c]| (b - a).cross(c - a)).collect();
    let mut seeds: Vec<_> = (0..corners.len()).collect();
    seeds.sort_by(|&a, &b| areas[b].length_squared().total_cmp(&areas[a].length_squared()));
    let spans = corners.iter().map(|&[a, b, c]| a.distance_squared(b) + a.distance_squared(c));
    let cell = libm::sqrtf(spans.sum::<f32>() / corners.len() as f32).max(1e-6);
    let reach = REACH * libm::sqrtf(areas.iter().map(|area| area.length() / 2.0).sum());

    let (mut charts, mut taken) = (Vec::new(), vec![false; corners.len()]);
    for seed in seeds {
        let normal = areas[seed].normalize_or(Vec3::Z);
        let across = normal.any_orthonormal_vector();
        let up = normal.cross(across);
        let (mut chart, mut waiting) = (Vec::new(), VecDeque::from([seed]));
        let mut grid = BTreeMap::<_, Vec<usize>>::new();
        while let Some(triangle) = waiting.pop_front() {
            let too_steep = areas[triangle].dot(normal) < STEEPEST * areas[triangle].length();
            let too_far = corners[triangle].iter().all(|at| at.distance(corners[seed][0]) > reach);
            if taken[triangle] || too_far || (too_steep && triangle != seed) {
                continue;
            }
            let flat = corners[triangle].map(|at| Vec2::new(at.dot(across), at.dot(up)));
            let overlaps = |&other: &usize| !(parted(flat, uvs[other]) || parted(uvs[other], flat));
            if cells(flat, cell).filter_map(|key| grid.get(&key)).flatten().any(overlaps) {
                continue;
            }
            cells(flat, cell).for_each(|key| grid.entry(key).or_default().push(triangle));
            (uvs[triangle], taken[triangle]) = (flat, true);
            chart.push(triangle);
            waiting.extend(neighbours[triangle].into_iter().flatten());
        }
        if !chart.is_empty() {
            charts.push(chart);
        }
    }
    charts
}

/// The squares of a grid that a triangle's box touches.
fn cells([a, b, c]: [Vec2; 3], cell: f32) -> impl Iterator<Item = (i32, i32)> {
    let square = |at: Vec2| (at / cell).floor().to_array().map(|index| index as i32);
    let ([left, bottom], [right, top]) = (square(a.min(b).min(c)), square(a.max(b).max(c)));
    (left..=right).flat_map(move |x| (bottom..=top).map(move |y| (x, y)))
}

/// Whether `other` is wholly on or beyond one edge of a counter-clockwise triangle.
fn parted([a, b, c]: [Vec2; 3], other: [Vec2; 3]) -> bool {
    let beyond = |(from, to): (Vec2, Vec2)| {
        other.iter().all(|&corner| (to - from).perp_dot(corner - from) <= 0.0)
    };
    [(a, b), (b, c), (c, a)].into_iter().any(beyond)
}

/// Turns a chart so that its box is small and lies on its long side, with a corner at the origin.
/// Gives the box's size.
fn lay_level(chart: &[usize], uvs: &mut [[Vec2; 3]]) -> Vec2 {
    let bounds = |turn: Vec2| {
        let turned = chart.iter().flat_map(|&triangle| uvs[triangle]).map(|uv| turn.rotate(uv));
        turned.fold((Vec2::MAX, Vec2::MIN), |(low, high), uv| (low.min(uv), high.max(uv)))
    };
    let tried = (-8..8).map(|step| {
        let turn = Vec2::new(8.0, step as f32).normalize();
        let (low, high) = bounds(turn);
        (if high.x - low.x < high.y - low.y { turn.perp() } else { turn }, high - low)
    });
    let best = tried.min_by(|a, b| a.1.element_product().total_cmp(&b.1.element_product()));
    let turn = best.map_or(Vec2::X, |(turn, _)| turn);
    let (low, high) = bounds(turn);
    for &triangle in chart {
        uvs[triangle] = uvs[triangle].map(|uv| turn.rotate(uv) - low);
    }
    high - low
}

/// Gives the corner of each box, and the side of the square that holds them all.
fn pack(sizes: &[Vec2]) -> (Vec<Vec2>, f32) {
    let area: f32 = sizes.iter().map(|size| size.element_product()).sum();
    let least_side = libm::sqrtf(area).max(1e-6);
    let gutter = GUTTER * least_side;
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by(|&a, &b| sizes[b].y.total_cmp(&sizes[a].y));

    let mut side = least_side;
    loop {
        let mut places = vec![Vec2::ZERO; sizes.len()];
        let (mut next, mut reach) = (Vec2::splat(gutter), Vec2::ZERO);
        for &chart in &order {
            if next.x + sizes[chart].x + gutter > side && next.x > gutter {
                next = Vec2::new(gutter, reach.y);
            }
            places[chart] = next;
            reach = reach.max(next + sizes[chart] + gutter);
            next.x += sizes[chart].x + gutter;
        }
        if reach.max_element() <= side {
            return (places, side);
        }
        side *= 1.02;
    }
}
