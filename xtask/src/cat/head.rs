//! The shapes of the cat's skull, muzzle and ears.

use ff_mesh::{Knot, Sculpt, Shape};
use glam::{Quat, Vec3, vec3};

use super::bones::{Bone, SKULL, Side};
use super::eyes;

/// The middle of the nose leather, in model space.
pub(super) const NOSE: Vec3 = vec3(0.0, SKULL.y - 0.018, SKULL.z + 0.15);

/// How much finer than the body the face is meshed.
const DETAIL: f32 = 2.2;

pub(super) fn sculpt(sculpt: &mut Sculpt) {
    let mut add = |shape: Shape, blend| {
        sculpt.add(shape.with_blend(blend).with_detail(DETAIL));
    };
    add(lump(Vec3::ZERO, vec3(0.098, 0.082, 0.104)), 0.03);
    let bridge = [(vec3(0.0, 0.025, 0.065), 0.034), (vec3(0.0, -0.014, 0.134), 0.022)];
    add(tube(Bone::Head, bridge), 0.015);
    let jaw = [(vec3(0.0, -0.052, 0.0), 0.05), (vec3(0.0, -0.085, 0.108), 0.023)];
    add(tube(Bone::Jaw, jaw), 0.008);
    for side in Side::BOTH {
        let cheek = lump(side.of(vec3(0.062, -0.028, 0.012)), vec3(0.056, 0.048, 0.064));
        let whisker_pad = lump(side.of(vec3(0.026, -0.04, 0.118)), vec3(0.031, 0.025, 0.038));
        let brow = lump(side.of(vec3(0.047, 0.043, 0.073)), vec3(0.038, 0.014, 0.026));
        // The brows drop toward the nose, which is most of the menace.
        let scowl =
            Quat::from_rotation_y(0.4 * side.sign()) * Quat::from_rotation_z(0.38 * side.sign());
        add(cheek, 0.02);
        add(whisker_pad, 0.01);
        add(brow.with_rotation(scowl), 0.014);
        add(ear(side, Vec3::ZERO, [0.043, 0.007]), 0.014);
    }
    for side in Side::BOTH {
        let cup = ear(side, 0.019 * ear_facing(side) + 0.008 * Vec3::Y, [0.031, 0.008]);
        sculpt.carve(cup.with_blend(0.005).with_detail(DETAIL));
        sculpt.carve(eye_socket(side).with_blend(0.006).with_detail(DETAIL));
    }
}

fn lump(offset: Vec3, radii: Vec3) -> Shape {
    Shape::lump(SKULL + offset, radii, Bone::Head.joint())
}

fn tube(bone: Bone, ends: [(Vec3, f32); 2]) -> Shape {
    Shape::tube(&ends.map(|(offset, radius)| Knot::new(SKULL + offset, radius, bone.joint())))
}

/// The direction in which an ear opens.
pub(super) fn ear_facing(side: Side) -> Vec3 {
    side.of(vec3(0.45, 0.0, 1.0)).normalize()
}

/// From an ear's base to its tip.
pub(super) fn ear_axis(side: Side) -> Vec3 {
    side.of(vec3(0.045, 0.098, -0.008))
}

/// A cone from the ear's base to its tip, moved by `shift`.
fn ear(side: Side, shift: Vec3, radii: [f32; 2]) -> Shape {
    let base = Bone::Ear(side).position() - SKULL + shift;
    tube(Bone::Ear(side), [(base, radii[0]), (base + ear_axis(side), radii[1])])
}

/// An almond-shaped hollow that uncovers the front of the eyeball.
fn eye_socket(side: Side) -> Shape {
    let frame = eyes::frame(side);
    let centre = Bone::Lid(side).position() + frame * vec3(0.0, -0.001, 0.02);
    Shape::lump(centre, vec3(0.026, 0.016, 0.022), Bone::Head.joint()).with_rotation(frame)
}
