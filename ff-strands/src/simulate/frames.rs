//! Where the skin has put each root.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::Body;
use crate::lanes::{LANES, Part, TINY, Wide3, load_padded};
use crate::tables::GuideBlock;

/// The orthonormal frames of a block's roots, in model space.
#[derive(Clone, Copy)]
pub(super) struct Frames<S: Simd> {
    pub(super) origin: Wide3<S>,
    pub(super) comb: Wide3<S>,
    pub(super) side: Wide3<S>,
    pub(super) normal: Wide3<S>,
}

impl<S: Simd> Frames<S> {
    #[inline(always)]
    pub(super) fn on_skin(part: Part<S>, block: &GuideBlock, body: &Body<'_>) -> Self {
        // Equal lengths let one bounds check serve both slices.
        let (positions, normals) = (body.positions, &body.normals[..body.positions.len()]);
        let [mut origins, mut ups, mut combs] = [[[0.0; 4]; LANES]; 3];
        for (lane, anchor) in block.anchors[part.lanes()].iter().enumerate() {
            let [a, b, c] = anchor.vertices.map(|vertex| vertex as usize);
            let [u, v, w] = anchor.weights;
            let corner = load_padded(part.simd, positions, a);
            let to_b = load_padded(part.simd, positions, b) - corner;
            let to_c = load_padded(part.simd, positions, c) - corner;
            let up = load_padded(part.simd, normals, a) * u
                + load_padded(part.simd, normals, b) * v
                + load_padded(part.simd, normals, c) * w;
            origins[lane] = (corner + to_b * v + to_c * w).to_array();
            combs[lane] = (to_b * anchor.comb[0] + to_c * anchor.comb[1]).to_array();
            ups[lane] = up.to_array();
        }
        let normal = unit_normal(part, Wide3::from_padded(part.simd, &ups));
        let comb = unit_tangent(part, Wide3::from_padded(part.simd, &combs), normal);
        Self {
            origin: Wide3::from_padded(part.simd, &origins),
            comb,
            side: normal.cross(comb),
            normal,
        }
    }

    #[inline(always)]
    pub(super) fn vector_to_model(&self, local: Wide3<S>) -> Wide3<S> {
        self.comb.scale(local.x) + self.side.scale(local.y) + self.normal.scale(local.z)
    }

    #[inline(always)]
    pub(super) fn point_to_model(&self, local: Wide3<S>) -> Wide3<S> {
        self.origin + self.vector_to_model(local)
    }

    #[inline(always)]
    pub(super) fn vector_to_local(&self, model: Wide3<S>) -> Wide3<S> {
        Wide3 { x: self.comb.dot(model), y: self.side.dot(model), z: self.normal.dot(model) }
    }
}

/// Where the normals cancel out, any direction will do.
#[inline(always)]
fn unit_normal<S: Simd>(part: Part<S>, normal: Wide3<S>) -> Wide3<S> {
    let lost = normal.dot(normal).simd_lt(TINY);
    if lost.any_true() {
        return Wide3::select(lost, part.splat3(Vec3::Y), normal).normalize();
    }
    normal.normalize()
}

/// Where the triangle has collapsed, or turned its comb onto the normal, any tangent will do.
#[inline(always)]
fn unit_tangent<S: Simd>(part: Part<S>, comb: Wide3<S>, normal: Wide3<S>) -> Wide3<S> {
    let tangent = comb.reject_from(normal);
    // Written so that an overflow counts as lost too.
    let lost = !tangent.dot(tangent).simd_gt(comb.dot(comb) * 1e-6 + TINY);
    if lost.any_true() {
        let (x, z) = (part.splat3(Vec3::X), part.splat3(Vec3::Z));
        let spare = Wide3::select(normal.x.abs().simd_lt(0.7), x, z).reject_from(normal);
        return Wide3::select(lost, spare, tangent).normalize();
    }
    tangent.normalize()
}
