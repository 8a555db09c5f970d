//! Even samples of a skin, so that fitting weighs by area and not by where the vertices are.

use alloc::vec::Vec;

use glam::Vec3;

use crate::Mesh;

const COUNT: u32 = 1 << 15;
/// The R2 low-discrepancy sequence's steps, as fractions of 2³².
const STEPS: [u32; 2] = [0xC13F_A9A9, 0x91E1_0DA5];

#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub(super) position: Vec3,
    /// Outward.
    pub(super) normal: Vec3,
    /// The skin joint with the most weight here.
    pub(super) joint: usize,
}

/// Spots of equal area on a validated, weighted mesh; none if it has no area.
pub(super) fn scatter(mesh: &Mesh) -> Vec<Spot> {
    let Some((low, high)) = mesh.bounds() else { return Vec::new() };
    let (centre, size) = (low.midpoint(high), (high - low).max_element().max(f32::MIN_POSITIVE));
    let (mut total, mut volume) = (0.0, 0.0);
    let measure = |&triangle: &[u32; 3]| {
        let [a, b, c] = mesh.corners(triangle).map(|corner| (corner - centre) / size);
        let area = (b - a).cross(c - a);
        total += f64::from(area.length());
        volume += f64::from(area.dot(a));
        (total, area.normalize_or_zero())
    };
    let faces: Vec<_> = mesh.triangles.iter().map(measure).collect();
    // The volume's sign tells the winding.
    let outward = if volume < 0.0 { -1.0 } else { 1.0 };
    let spot = |index: u32| {
        let area = total * (f64::from(index) + 0.5) / f64::from(COUNT);
        let face = faces.partition_point(|&(so_far, _)| so_far <= area);
        let triangle = *mesh.triangles.get(face)?;
        let [u, v] = STEPS.map(|step| index.wrapping_mul(step) as f32 / u32::MAX as f32);
        let shares =
            if u + v <= 1.0 { [1.0 - u - v, u, v] } else { [u + v - 1.0, 1.0 - u, 1.0 - v] };
        let [a, b, c] = mesh.corners(triangle);
        Some(Spot {
            position: a + (b - a) * shares[1] + (c - a) * shares[2],
            normal: faces[face].1 * outward,
            joint: strongest_joint(mesh, triangle, shares),
        })
    };
    (0..COUNT).filter_map(spot).collect()
}

fn strongest_joint(mesh: &Mesh, triangle: [u32; 3], shares: [f32; 3]) -> usize {
    let mut totals = [(0, 0.0); 12];
    let mut count = 0;
    for (vertex, share) in triangle.into_iter().zip(shares) {
        let (joints, weights) = (mesh.joints[vertex as usize], mesh.weights[vertex as usize]);
        let sum: f32 = weights.iter().sum();
        for (joint, weight) in joints.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
            let slot = totals[..count].iter().position(|total| total.0 == joint).unwrap_or(count);
            totals[slot] = (joint, totals[slot].1 + weight / sum * share);
            count = count.max(slot + 1);
        }
    }
    let strongest = totals[..count].iter().max_by(|a, b| a.1.total_cmp(&b.1));
    strongest.map_or(0, |&(joint, _)| joint.into())
}
