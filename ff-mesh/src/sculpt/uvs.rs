//! Texture coordinates with no seam.
//!
//! A closed surface cannot lie flat without a cut or a fold, and a cut would open the mesh. So it
//! is pressed flat from the side, and the strips that the press smears are spread out again.

use alloc::vec;
use alloc::vec::Vec;

use glam::{Vec2, Vec3};

use super::area_vector;
use super::surface::Surface;

const STEPS: usize = 40;

pub(super) fn flatten(surface: &Surface) -> Vec<Vec2> {
    let low = surface.positions.iter().copied().fold(Vec3::MAX, Vec3::min);
    let size = surface.positions.iter().copied().fold(Vec3::MIN, Vec3::max) - low;
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| size[b].total_cmp(&size[a]));
    let pressed = |point: &Vec3| Vec2::new(point[axes[0]], point[axes[1]]);
    let mut uvs: Vec<_> = surface.positions.iter().map(pressed).collect();

    let triangles: Vec<_> = surface.triangles().iter().map(|t| t.map(|v| v as usize)).collect();
    let shapes: Vec<_> = triangles.iter().map(|&t| true_shape(surface.corners(t))).collect();
    let mut sums = vec![Vec3::ZERO; uvs.len()];
    for _ in 0..STEPS {
        // Each triangle votes for where its corners would be if it had its true shape.
        for (triangle, shape) in triangles.iter().zip(&shapes) {
            let placed = place(shape, triangle.map(|vertex| uvs[vertex]));
            (0..3).for_each(|corner| sums[triangle[corner]] += placed[corner].extend(1.0));
        }
        for (uv, sum) in uvs.iter_mut().zip(&mut sums) {
            *uv = uv.lerp(sum.truncate() / sum.z, 1.5);
            *sum = Vec3::ZERO;
        }
    }
    let low = uvs.iter().copied().fold(Vec2::MAX, Vec2::min);
    let span = (uvs.iter().copied().fold(Vec2::MIN, Vec2::max) - low).max_element();
    uvs.iter().map(|uv| (uv - low) / span).collect()
}

/// A triangle in its own plane, counter-clockwise about its centroid.
fn true_shape(corners: [Vec3; 3]) -> [Vec2; 3] {
    let along = (corners[1] - corners[0]).normalize_or_zero();
    let across = area_vector(corners).normalize_or_zero().cross(along);
    let centroid = corners.iter().sum::<Vec3>() / 3.0;
    corners.map(|corner| Vec2::new((corner - centroid).dot(along), (corner - centroid).dot(across)))
}

/// Lays a shape, either side up, as near as it goes to `corners`.
fn place(shape: &[Vec2; 3], corners: [Vec2; 3]) -> [Vec2; 3] {
    let centroid = corners.iter().sum::<Vec2>() / 3.0;
    let face_up = (corners[1] - corners[0]).perp_dot(corners[2] - corners[0]) >= 0.0;
    let shape = if face_up { *shape } else { shape.map(|point| Vec2::new(point.x, -point.y)) };
    let turn = |corner: usize| {
        let offset = corners[corner] - centroid;
        Vec2::new(shape[corner].dot(offset), shape[corner].perp_dot(offset))
    };
    let rotation = (turn(0) + turn(1) + turn(2)).normalize_or(Vec2::X);
    shape.map(|point| centroid + rotation.rotate(point))
}
