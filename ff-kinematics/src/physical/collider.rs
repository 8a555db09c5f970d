//! The shapes that a caller puts in the bodies' way.

use glam::{Quat, Vec3, Vec3A};

use super::check::{is_amount, is_direction, is_vector};
use super::maths::Segment;

/// A solid that pushes the bodies and is not pushed back, in this frame's model space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collider {
    shape: Shape,
    pub(super) velocity: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Plane { point: Vec3, normal: Vec3 },
    Capsule { start: Vec3, end: Vec3, radius: f32 },
    Cuboid { centre: Vec3, rotation: Quat, half_size: Vec3 },
}

impl Collider {
    /// Everything behind a plane, such as a wall.
    pub fn plane(point: Vec3, normal: Vec3) -> Self {
        Self::still(Shape::Plane { point, normal: normal.normalize_or_zero() })
    }

    /// Two ends and a radius. With both ends in one place, it is a ball.
    pub fn capsule((start, end, radius): (Vec3, Vec3, f32)) -> Self {
        Self::still(Shape::Capsule { start, end, radius })
    }

    /// A box, such as a crate or a stair.
    pub fn cuboid(centre: Vec3, rotation: Quat, half_size: Vec3) -> Self {
        let rotation = Quat::from_vec4(glam::Vec4::from(rotation).normalize_or_zero());
        Self::still(Shape::Cuboid { centre, rotation, half_size })
    }

    /// Sets its velocity through the world, along the model's axes. Without one, a collider that
    /// is moved only eases bodies out of itself.
    #[must_use]
    pub const fn with_velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    fn still(shape: Shape) -> Self {
        Self { shape, velocity: Vec3::ZERO }
    }

    pub(super) fn is_valid(&self) -> bool {
        is_vector(self.velocity)
            && match self.shape {
                Shape::Plane { point, normal } => is_vector(point) && is_direction(normal),
                Shape::Capsule { start, end, radius } => {
                    is_vector(start) && is_vector(end) && is_amount(radius)
                }
                Shape::Cuboid { centre, rotation, half_size } => {
                    is_vector(centre)
                        && rotation.is_normalized()
                        && half_size.to_array().into_iter().all(is_amount)
                }
            }
    }

    /// A point's distance from the surface, negative inside, and the way out.
    #[inline]
    pub(super) fn distance(&self, from: Vec3A) -> (f32, Vec3A) {
        match self.shape {
            Shape::Plane { point, normal } => {
                ((from - Vec3A::from(point)).dot(normal.into()), normal.into())
            }
            Shape::Capsule { start, end, radius } => {
                let away = from - Segment::between(start.into(), end.into()).nearest_to(from);
                (away.length() - radius, away.normalize_or(Vec3A::Y))
            }
            Shape::Cuboid { centre, rotation, half_size } => {
                let local = rotation.conjugate() * (from - Vec3A::from(centre));
                let beyond = local.abs() - Vec3A::from(half_size);
                let outside = beyond.max(Vec3A::ZERO);
                let nearest_face = Vec3A::AXES[beyond.max_position()];
                let normal = outside.normalize_or(nearest_face) * local.signum();
                (outside.length() + beyond.max_element().min(0.0), rotation * normal)
            }
        }
    }

    /// The point of a segment that is nearest, unless one of its ends is sure to be.
    pub(super) fn nearest_on(&self, segment: &Segment) -> Option<Vec3A> {
        match self.shape {
            Shape::Plane { .. } => None,
            Shape::Capsule { start, end, .. } => {
                Some(segment.nearest_points(&Segment::between(start.into(), end.into())).0)
            }
            Shape::Cuboid { .. } => {
                // The distance to a convex solid has one minimum along a line.
                let slope = |along| self.distance(segment.at(along)).1.dot(segment.half);
                (slope(-1.0) < 0.0 && slope(1.0) > 0.0).then(|| {
                    let halve = |along: f32, step: u8| {
                        along - slope(along).signum() / f32::from(2u16 << step)
                    };
                    segment.at((0..10).fold(0.0, halve))
                })
            }
        }
    }
}
