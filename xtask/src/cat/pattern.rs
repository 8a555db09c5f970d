//! The cat's markings, as a function of place on the resting body. Skin and fur share them.

use glam::{Vec3, vec3};

use super::bones::{Bone, Side, to_left_face};
use super::head::{self, NOSE};

const GROUND_COLOUR: Vec3 = vec3(0.235, 0.145, 0.085);
const STRIPE: Vec3 = vec3(0.012, 0.01, 0.011);
const UNDERSIDE: Vec3 = vec3(0.52, 0.45, 0.36);
const LEATHER: Vec3 = vec3(0.03, 0.014, 0.014);

/// The colour of the fur that grows at a place.
pub(super) fn fur_colour(position: Vec3, normal: Vec3) -> Vec3 {
    let face = to_left_face(position);
    let on_face = smoothstep(0.17, 0.11, face.length());
    let saddle = smoothstep(0.05, 0.012, position.x.abs()) * smoothstep(0.4, 0.8, normal.y);
    let markings = body_stripes(position).max(0.9 * saddle);
    let dark = (markings + (face_stripes(face) - markings) * on_face).max(head::on_ear(face));
    let muzzle = smoothstep(0.066, 0.036, face.distance(NOSE + vec3(0.0, -0.05, -0.025)));
    let pale = (0.85 * smoothstep(-0.2, -0.8, normal.y)).max(muzzle);
    let ear_facing = head::ear_facing(Side::nearest(position));
    let inner_ear = head::on_ear(face) * smoothstep(0.45, 0.8, normal.dot(ear_facing));
    GROUND_COLOUR.lerp(STRIPE, dark).lerp(UNDERSIDE, pale.max(0.6 * inner_ear))
}

/// The colour of the skin: the fur's, but as dark as the depths of the coat, and a leathery nose.
pub(super) fn skin_colour(position: Vec3, normal: Vec3) -> Vec3 {
    (0.7 * fur_colour(position, normal)).lerp(LEATHER, bare(position))
}

/// 1 on the nose and the rims of the eyes, where nothing grows, and 0 elsewhere.
pub(super) fn bare(position: Vec3) -> f32 {
    // The nose is a triangle on its point.
    let from_nose = to_left_face(position) - NOSE;
    let width = (1.0 + 32.0 * from_nose.y).clamp(0.3, 1.4);
    let nose = smoothstep(0.021, 0.016, (from_nose / vec3(width, 0.9, 1.0)).length());
    nose.max(smoothstep(0.036, 0.032, distance_to_eye(position)))
}

/// The distance to the middle of the nearer eyeball.
pub(super) fn distance_to_eye(position: Vec3) -> f32 {
    position.with_x(position.x.abs()).distance(Bone::Lid(Side::Left).position())
}

/// Bars down the flanks that turn into rings around the legs and the tail, from 0 to 1.
fn body_stripes(position: Vec3) -> f32 {
    let wander = 0.04 * ripple(position * 13.0) + 0.012 * ripple(position * 37.0);
    let bars = stripe((position.z + 0.18 * position.y + wander) / 0.105);
    let rings = stripe((position.y + 0.6 * wander) / 0.066) * smoothstep(0.04, 0.2, position.y);
    let on_leg = smoothstep(0.5, 0.4, position.y) * smoothstep(-0.62, -0.55, position.z);
    (bars + (rings - bars) * on_leg) * (1.05 + 0.25 * ripple(position * 9.0)).min(1.0)
}

/// Lines that fan up the forehead and sweep back from the eyes, from 0 to 1. In face space.
fn face_stripes(at: Vec3) -> f32 {
    let fan = at.x / (0.026 + 0.12 * (0.09 - at.z).max(0.0));
    let forehead = stripe(fan) * smoothstep(0.035, 0.055, at.y);
    let cheek = stripe((at.y - 0.004 - 0.3 * (at.z - 0.07)) / 0.036)
        * smoothstep(0.062, 0.08, at.x)
        * smoothstep(0.04, 0.025, at.y);
    0.9 * forehead.max(cheek)
}

/// 1 near whole numbers and 0 between them.
fn stripe(phase: f32) -> f32 {
    smoothstep(0.3, 0.2, (phase - phase.round()).abs())
}

/// Smooth and irregular, between −1 and 1.
fn ripple(at: Vec3) -> f32 {
    let sin = libm::sinf;
    (sin(at.x + 1.7 * sin(1.3 * at.y))
        + sin(at.y + 1.9 * sin(0.9 * at.z))
        + sin(1.4 * at.z + sin(at.x)))
        / 3.0
}

/// Eases from 0 at `from` to 1 at `to`, which may be the smaller of the two.
pub(super) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let along = ((value - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}
