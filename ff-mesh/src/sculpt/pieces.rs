//! Choosing the one outer surface among those traced.

use alloc::vec;
use alloc::vec::Vec;

use glam::Vec3;

use super::area_vector;
use super::grid::Grid;
use crate::Error;

/// Loose pieces of fewer cubic cells than this are left over from parts too thin for the grid.
const CRUMB_VOLUME: f32 = 27.0;

/// The triangles of the largest piece, unless another is too large to drop.
pub(super) fn only_piece(
    positions: &[Vec3],
    mut triangles: Vec<[u32; 3]>,
    grid: &mut Grid,
) -> Result<Vec<[u32; 3]>, Error> {
    let pieces = label_pieces(positions.len(), &triangles);
    // A hollow's surface faces inward, so its volume is negative.
    let mut volumes = vec![0.0; positions.len()];
    for triangle in &triangles {
        let corners = triangle.map(|vertex| positions[vertex as usize]);
        let piece = pieces[triangle[0] as usize];
        volumes[piece] += area_vector(corners).dot(corners[0] - positions[piece]) / 6.0;
    }
    let solid = (0..volumes.len()).filter(|&piece| volumes[piece] > 0.0);
    let largest = solid.clone().max_by(|&a, &b| volumes[a].total_cmp(&volumes[b]));
    let largest = largest.ok_or(Error::EmptySculpt)?;
    if let Some(loose) = solid.into_iter().find(|&p| p != largest && volumes[p] > CRUMB_VOLUME) {
        return Err(Error::LoosePiece { shape: grid.owner(positions[loose]) });
    }
    triangles.retain(|triangle| pieces[triangle[0] as usize] == largest);
    Ok(triangles)
}

/// For each vertex, the lowest vertex that it is connected to.
fn label_pieces(vertex_count: usize, triangles: &[[u32; 3]]) -> Vec<usize> {
    let mut parents: Vec<usize> = (0..vertex_count).collect();
    for triangle in triangles {
        let roots = triangle.map(|vertex| find_root(&mut parents, vertex as usize));
        for root in roots {
            parents[root] = roots[0].min(roots[1]).min(roots[2]);
        }
    }
    (0..vertex_count).map(|vertex| find_root(&mut parents, vertex)).collect()
}

fn find_root(parents: &mut [usize], mut vertex: usize) -> usize {
    while parents[vertex] != vertex {
        parents[vertex] = parents[parents[vertex]];
        vertex = parents[vertex];
    }
    vertex
}
