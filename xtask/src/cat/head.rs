//! The shapes of the cat's skull, muzzle and ears, laid out in face space.

use ff_mesh::{Knot, Sculpt, Shape};
use glam::{Quat, Vec3, vec3};

use super::bones::{Bone, HEAD_SCALE, Side, from_face, to_left_face};
use super::eyes;
use super::pattern::smoothstep;

/// The middle of the nose leather, in face space.
pub(super) const NOSE: Vec3 = vec3(0.0, -0.018, 0.149);

/// How much finer than the body the face is meshed.
const DETAIL: f32 = 2.2;

pub(super) fn sculpt(sculpt: &mut Sculpt) {
    let mut add = |shape: Shape, blend| {
        sculpt.add(shape.with_blend(blend).with_detail(DETAIL));
    };
    add(lump(Vec3::ZERO, vec3(0.098, 0.082, 0.104)), 0.03);
    let bridge = [(vec3(0.0, 0.025, 0.065), 0.034), (vec3(0.0, -0.014, 0.134), 0.022)];
    add(tube(Bone::Head, bridge), 0.015);
    let jaw = [(vec3(0.0, -0.05, 0.0), 0.052), (vec3(0.0, -0.074, 0.108), 0.025)];
    add(tube(Bone::Jaw, jaw), 0.008);
    for side in Side::BOTH {
        let cheek = lump(side.of(vec3(0.062, -0.028, 0.012)), vec3(0.056, 0.048, 0.064));
        let whisker_pad = lump(side.of(vec3(0.027, -0.039, 0.116)), vec3(0.033, 0.027, 0.04));
        let brow = lump(side.of(vec3(0.045, 0.04, 0.075)), vec3(0.04, 0.014, 0.028));
        // The brows drop toward the nose, which is most of the menace.
        let scowl =
            Quat::from_rotation_y(0.4 * side.sign()) * Quat::from_rotation_z(0.38 * side.sign());
        add(cheek, 0.02);
        add(whisker_pad, 0.01);
        add(brow.with_rotation(scowl), 0.014);
        add(ear(side, Vec3::ZERO, [0.046, 0.007]), 0.014);
    }
    for side in Side::BOTH {
        let cup = ear(side, 0.019 * ear_facing(side) + 0.008 * Vec3::Y, [0.034, 0.008]);
        sculpt.carve(cup.with_blend(0.005).with_detail(DETAIL));
        sculpt.carve(eye_socket(side).with_blend(0.006).with_detail(DETAIL));
    }
}

fn lump(offset: Vec3, radii: Vec3) -> Shape {
    Shape::lump(from_face(offset), HEAD_SCALE * radii, Bone::Head.joint())
}

fn tube(bone: Bone, ends: [(Vec3, f32); 2]) -> Shape {
    Shape::tube(
        &ends.map(|(offset, radius)| {
            Knot::new(from_face(offset), HEAD_SCALE * radius, bone.joint())
        }),
    )
}

/// The direction in which an ear opens.
pub(super) fn ear_facing(side: Side) -> Vec3 {
    side.of(vec3(0.45, 0.0, 1.0)).normalize()
}

/// From an ear's base to its tip.
pub(super) fn ear_axis(side: Side) -> Vec3 {
    side.of(vec3(0.052, 0.092, 0.004))
}

/// From 0 on the skull to 1 on an ear, for a point on the left of face space.
pub(super) fn on_ear(point: Vec3) -> f32 {
    let from_base = point - to_left_face(Bone::Ear(Side::Left).position());
    let axis = ear_axis(Side::Left).normalize();
    let near_axis = smoothstep(0.065, 0.05, from_base.reject_from_normalized(axis).length());
    smoothstep(0.012, 0.035, from_base.dot(axis)) * near_axis
}

/// A cone from the ear's base to its tip, moved by `shift`.
fn ear(side: Side, shift: Vec3, radii: [f32; 2]) -> Shape {
    let base = side.of(to_left_face(Bone::Ear(side).position())) + shift;
    tube(Bone::Ear(side), [(base, radii[0]), (base + ear_axis(side), radii[1])])
}

/// An almond-shaped hollow that uncovers the front of the eyeball.
fn eye_socket(side: Side) -> Shape {
    let frame = eyes::frame(side);
    let centre = Bone::Lid(side).position() + frame * vec3(0.0, -0.002, 0.025);
    Shape::lump(centre, vec3(0.028, 0.016, 0.026), Bone::Head.joint()).with_rotation(frame)
}
