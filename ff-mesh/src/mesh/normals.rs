//! Smooth normals from triangles.

use alloc::vec;

use glam::Vec3;

use super::weld::group_positions;
use super::{Mesh, Winding};
use crate::Error;

impl Mesh {
    /// Replaces the normals with the angle-weighted mean of the triangles around each position.
    ///
    /// Vertices at the same position share a normal, so UV seams do not show. Degenerate triangles
    /// count for nothing, and a vertex with no other triangle gets +Y.
    pub fn derive_normals(&mut self, winding: Winding) -> Result<(), Error> {
        self.validate()?;
        let outward = if winding == Winding::CounterClockwise { 1.0 } else { -1.0 };
        let groups = group_positions(&self.positions, 0.0);
        let mut own = vec![Vec3::ZERO; groups.len()];
        let mut shared = own.clone();
        for &triangle in &self.triangles {
            let corners = self.corners(triangle);
            let Some(normal) = face_normal(corners) else { continue };
            for (corner, vertex) in triangle.into_iter().enumerate() {
                let [a, b] = [1, 2].map(|step| corners[(corner + step) % 3] - corners[corner]);
                let (a, b) = (a.normalize_or_zero(), b.normalize_or_zero());
                let share = normal * outward * libm::atan2f(a.cross(b).length(), a.dot(b));
                own[vertex as usize] += share;
                shared[groups[vertex as usize] as usize] += share;
            }
        }
        let choose = |(own, &group): (&Vec3, &u32)| {
            let shared = shared[group as usize];
            // The two faces of a sheet cancel, so each keeps its own normal.
            let cancelled = shared.length_squared() < 1e-4 * own.length_squared();
            if cancelled { *own } else { shared }.normalize_or(Vec3::Y)
        };
        self.normals = own.iter().zip(&groups).map(choose).collect();
        Ok(())
    }
}

/// The counter-clockwise unit normal, unless the triangle is too thin to have one.
fn face_normal([a, b, c]: [Vec3; 3]) -> Option<Vec3> {
    let size = (b - a).abs().max((c - a).abs()).max_element();
    let normal = ((b - a) / size).cross((c - a) / size);
    (normal.length_squared() > 1e-12).then(|| normal.normalize())
}
