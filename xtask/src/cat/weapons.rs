//! Claws and fangs.

use std::f32::consts::TAU;

use ff_mesh::Mesh;
use glam::{Vec3, vec3};

use super::body::{TOE_RADII, toes};
use super::bones::{Bone, Side, from_face};
use super::patch::{circle, patch};

/// A fang and eight claws.
pub(super) fn build(side: Side) -> Vec<Mesh> {
    let gum = from_face(side.of(vec3(0.032, -0.046, 0.122)));
    let mut pieces = vec![hook(
        Bone::Head,
        [8, 3],
        gum,
        0.0105,
        side.of(vec3(0.002, -0.082, 0.024)),
        -0.024 * Vec3::Z,
    )];
    for paw in [Bone::ForePaw(side), Bone::HindPaw(side)] {
        for (centre, direction) in toes(paw) {
            let base = centre + 0.75 * TOE_RADII.z * direction;
            // The point comes to rest on the floor.
            pieces.push(hook(paw, [4, 2], base, 0.0065, 0.03 * direction, -base.y * Vec3::Y));
        }
    }
    pieces
}

/// A cone that sets out along `reach` and curves aside by `bend` on the way to its point.
fn hook(bone: Bone, grid: [u32; 2], base: Vec3, radius: f32, reach: Vec3, bend: Vec3) -> Mesh {
    let sideways = reach.cross(bend).normalize();
    patch(bone, grid, |at| {
        let along = at.y;
        let heading = (reach + 2.0 * along * bend).normalize();
        let around = circle(TAU * at.x);
        let normal = around.x * sideways + around.y * heading.cross(sideways);
        let spine = base + along * reach + along * along * bend;
        (spine + radius * (1.0 - along * along) * normal, normal)
    })
}
