//! The place on the skin that is nearest to a point in space.

use alloc::vec;
use alloc::vec::Vec;

use glam::{Vec2, Vec3};

use super::GroomSkin;
use super::order::sort_spatially;
use crate::StrandRoot;
use crate::view::bounds;

const LEAF: usize = 4;

/// A tree of boxes over the triangles that can bear fur. It splits as [`sort_spatially`] does.
pub(super) struct Surface {
    triangles: Vec<(u32, [Vec3; 3])>,
    /// Node `n` has children `2n + 1` and `2n + 2`.
    boxes: Vec<(Vec3, Vec3)>,
}

type Triangles = [(u32, [Vec3; 3])];

fn halves(triangles: &Triangles) -> (&Triangles, &Triangles) {
    triangles.split_at(triangles.len().div_ceil(LEAF) / 2 * LEAF)
}

impl Surface {
    pub(super) fn new(skin: &GroomSkin<'_>) -> Self {
        let sound = (0..skin.triangles.len()).filter(|&index| skin.sound_area(index).is_some());
        let mut triangles: Vec<_> =
            sound.map(|index| (index as u32, skin.corners(index))).collect();
        sort_spatially(&mut triangles, LEAF, &|(_, [a, b, c])| a + b + c);
        let nodes = 2 * triangles.len().div_ceil(LEAF).next_power_of_two();
        let mut boxes = vec![Default::default(); nodes];
        fill(&mut boxes, 0, &triangles);
        Self { triangles, boxes }
    }

    /// The nearest place and its squared distance, unless there is no skin.
    pub(super) fn closest(&self, point: Vec3) -> Option<(StrandRoot, f32)> {
        let mut best = None;
        self.search(0, &self.triangles, point, &mut best);
        best
    }

    fn search(
        &self,
        node: usize,
        triangles: &Triangles,
        point: Vec3,
        best: &mut Option<(StrandRoot, f32)>,
    ) {
        let beats = |squared: f32, best: &Option<(StrandRoot, f32)>| {
            best.is_none_or(|best| squared < best.1)
        };
        if triangles.len() <= LEAF {
            for &(triangle, corners) in triangles {
                let (barycentrics, squared) = closest_on(corners, point);
                if beats(squared, best) {
                    *best = Some((StrandRoot { triangle, barycentrics }, squared));
                }
            }
            return;
        }
        let (near, far) = halves(triangles);
        let mut children = [(2 * node + 1, near), (2 * node + 2, far)].map(|(child, triangles)| {
            let (low, high) = self.boxes[child];
            (point.distance_squared(point.clamp(low, high)), child, triangles)
        });
        if children[1].0 < children[0].0 {
            children.reverse();
        }
        for (squared, child, triangles) in children {
            if beats(squared, best) {
                self.search(child, triangles, point, best);
            }
        }
    }
}

fn fill(boxes: &mut [(Vec3, Vec3)], node: usize, triangles: &Triangles) {
    boxes[node] = bounds(triangles.iter().flat_map(|triangle| triangle.1));
    if triangles.len() > LEAF {
        let (near, far) = halves(triangles);
        fill(boxes, 2 * node + 1, near);
        fill(boxes, 2 * node + 2, far);
    }
}

/// The barycentrics of the nearest place on a triangle, and its squared distance.
fn closest_on([a, b, c]: [Vec3; 3], point: Vec3) -> (Vec2, f32) {
    let (to_b, to_c, offset) = (b - a, c - a, point - a);
    let at = |weights: Vec2| to_b * weights.x + to_c * weights.y;
    let measured = |weights: Vec2| (weights, at(weights).distance_squared(offset));
    let (face, area) = to_b.cross(to_c).normalize_and_length();
    let below = Vec2::new(offset.cross(to_c).dot(face), to_b.cross(offset).dot(face)) / area;
    if below.cmpge(Vec2::ZERO).all() && below.element_sum() <= 1.0 {
        return measured(below);
    }
    let edges = [(Vec2::ZERO, Vec2::X), (Vec2::ZERO, Vec2::Y), (Vec2::X, Vec2::Y)];
    let [first, second, third] = edges.map(|(start, end)| {
        let edge = at(end - start);
        let along = (offset - at(start)).dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE);
        measured(start + (end - start) * along.clamp(0.0, 1.0))
    });
    [second, third].into_iter().fold(first, |best, next| if next.1 < best.1 { next } else { best })
}
