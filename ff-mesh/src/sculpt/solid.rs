//! The signed distance to one shape, and the joints that own it. Lengths are in cells.

use alloc::vec::Vec;
use core::ops::Range;

use glam::{Mat3A, Vec3, Vec3A};

use super::shape::{Form, Knot, Shape};
use super::smoothstep;

/// A signed distance, negative inside, and the direction in which it grows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub(super) distance: f32,
    pub(super) gradient: Vec3,
}

/// What moves a point of a shape.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ownership {
    /// Joints with shares that sum to 1. A joint may repeat.
    pub(super) shares: [(u16, f32); 3],
    /// The shape's radius about here.
    pub(super) girth: f32,
}

#[derive(Clone, Debug)]
pub(super) enum Solid {
    Tube(Vec<Cone>),
    Lump(Ellipsoid),
}

impl Solid {
    pub(super) fn new(shape: &Shape, origin: Vec3, cell_size: f32) -> Self {
        match &shape.form {
            Form::Tube(knots) => {
                let mut knots = shape.turned(knots);
                for knot in &mut knots {
                    knot.position = (knot.position - origin) / cell_size;
                    knot.radius /= cell_size;
                }
                Self::Tube(Cone::chain(knots))
            }
            Form::Lump { centre, radii, joint } => Self::Lump(Ellipsoid {
                centre: (centre - origin) / cell_size,
                radii: (radii / cell_size).max(Vec3::splat(1e-3)).into(),
                to_local: Mat3A::from_quat(shape.rotation.normalize().inverse()),
                joint: *joint as u16,
            }),
        }
    }

    /// The indices of a tube's stretches. A lump is one part.
    pub(super) fn parts(&self) -> Range<usize> {
        match self {
            Self::Tube(cones) => 0..cones.len(),
            Self::Lump(_) => 0..1,
        }
    }

    /// Measures against some of the parts. A distance above `horizon` may be underestimated.
    #[inline(always)]
    pub(super) fn sample(&self, parts: Range<usize>, point: Vec3, horizon: f32) -> Sample {
        match self {
            Self::Tube(cones) => {
                let (_, sphere) = nearest_cone(&cones[parts], point);
                let length = (sphere.distance + sphere.radius).max(1e-6);
                Sample { distance: sphere.distance, gradient: sphere.offset / length }
            }
            Self::Lump(ellipsoid) => ellipsoid.sample(point, horizon),
        }
    }

    /// The lowest and highest distance within `reach` of a point. Narrows `parts` to those that can
    /// be the nearest there.
    pub(super) fn range(&self, parts: &mut Range<usize>, point: Vec3, reach: f32) -> (f32, f32) {
        let distance = self.sample(parts.clone(), point, f32::MAX).distance;
        match self {
            Self::Tube(cones) => {
                let is_far =
                    |cone: &Cone| cone.nearest_sphere(point).distance > distance + 2.0 * reach;
                while parts.len() > 1 && is_far(&cones[parts.start]) {
                    parts.start += 1;
                }
                while parts.len() > 1 && is_far(&cones[parts.end - 1]) {
                    parts.end -= 1;
                }
                (distance - reach, distance + reach)
            }
            Self::Lump(ellipsoid) => {
                let highest = if distance < 0.0 { ellipsoid.least_depth(point) } else { distance };
                // The distance to an ellipsoid is an estimate, so it gets some slack.
                (distance - 1.1 * reach, highest + 1.1 * reach)
            }
        }
    }

    pub(super) fn ownership(&self, parts: Range<usize>, point: Vec3) -> Ownership {
        match self {
            Self::Tube(cones) => {
                let (cone, sphere) = nearest_cone(&cones[parts], point);
                let before = 1.0 - cone.hinges[0].share_beyond(point);
                let after = cone.hinges[1].share_beyond(point).min(1.0 - before);
                let [previous, own, next] = cone.joints;
                let shares = [(previous, before), (own, 1.0 - before - after), (next, after)];
                Ownership { shares, girth: sphere.radius }
            }
            Self::Lump(Ellipsoid { joint, radii, .. }) => Ownership {
                shares: [(*joint, 0.0), (*joint, 1.0), (*joint, 0.0)],
                girth: radii.element_sum() - radii.min_element() - radii.max_element(),
            },
        }
    }
}

/// One stretch of a tube: the hull of two spheres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cone {
    start: Vec3,
    direction: Vec3,
    length: f32,
    radius: f32,
    /// Radius gained per unit of length.
    taper: f32,
    /// How far the nearest sphere lies along the axis per unit of distance from it.
    lean: f32,
    /// The joints of the previous stretch, this one and the next.
    joints: [u16; 3],
    hinges: [Hinge; 2],
}

/// The band around a knot in which one joint hands over to the next.
#[derive(Clone, Copy, Debug)]
struct Hinge {
    position: Vec3,
    /// Halfway between the directions of the stretches that meet here.
    normal: Vec3,
    half_width: f32,
}

impl Hinge {
    fn at(knots: &[Knot], index: usize) -> Self {
        let Knot { position, radius, .. } = knots[index];
        let before = index.checked_sub(1).map(|previous| position - knots[previous].position);
        let after = knots.get(index + 1).map(|next| next.position - position);
        let stretches = before.into_iter().chain(after);
        let normal = stretches.clone().map(Vec3::normalize_or_zero).sum::<Vec3>();
        let half_width = stretches.map(|stretch| 0.5 * stretch.length()).fold(radius, f32::min);
        Self { position, normal: normal.normalize_or_zero(), half_width: half_width.max(1e-3) }
    }

    fn share_beyond(&self, point: Vec3) -> f32 {
        smoothstep(0.5 + 0.5 * (point - self.position).dot(self.normal) / self.half_width)
    }
}

/// The sphere of a cone that is nearest to a point.
struct NearestSphere {
    offset: Vec3,
    radius: f32,
    distance: f32,
}

impl Cone {
    fn chain(mut knots: Vec<Knot>) -> Vec<Self> {
        if let [only] = knots[..] {
            knots.push(only);
        }
        let cone = |index: usize| {
            let (from, to) = (knots[index], knots[index + 1]);
            let length = from.position.distance(to.position).max(1e-3);
            let taper = (to.radius - from.radius) / length;
            Self {
                start: from.position,
                direction: (to.position - from.position).normalize_or(Vec3::X),
                length,
                radius: from.radius,
                taper,
                // Where one sphere holds the other, this sends every point to the larger.
                lean: taper / libm::sqrtf((1.0 - taper * taper).max(1e-12)),
                joints: [knots[index.saturating_sub(1)], from, to].map(|knot| knot.joint as u16),
                hinges: [Hinge::at(&knots, index), Hinge::at(&knots, index + 1)],
            }
        };
        (0..knots.len() - 1).map(cone).collect()
    }

    #[inline(always)]
    fn nearest_sphere(&self, point: Vec3) -> NearestSphere {
        let relative = point - self.start;
        let along = relative.dot(self.direction);
        let across = (relative - self.direction * along).length().max(1e-2);
        let along = (along + across * self.lean).clamp(0.0, self.length);
        let (offset, radius) =
            (relative - self.direction * along, self.radius + self.taper * along);
        NearestSphere { offset, radius, distance: offset.length() - radius }
    }
}

#[inline(always)]
fn nearest_cone(cones: &[Cone], point: Vec3) -> (&Cone, NearestSphere) {
    let mut nearest = (&cones[0], cones[0].nearest_sphere(point));
    for cone in &cones[1..] {
        let sphere = cone.nearest_sphere(point);
        if sphere.distance < nearest.1.distance {
            nearest = (cone, sphere);
        }
    }
    nearest
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ellipsoid {
    centre: Vec3,
    radii: Vec3A,
    to_local: Mat3A,
    joint: u16,
}

impl Ellipsoid {
    #[inline(always)]
    fn local(&self, point: Vec3) -> Vec3A {
        self.to_local * Vec3A::from(point - self.centre)
    }

    /// The distance to the tangent plane with normal n is n·p − |r n|, and the true distance is the
    /// greatest of these. Its normal is along p / (r² + distance × |r n|), which is iterated, so
    /// that blends around a flat ellipsoid are as wide at the rim as on the faces.
    #[inline(always)]
    fn sample(&self, point: Vec3, horizon: f32) -> Sample {
        let (local, squares) = (self.local(point), self.radii * self.radii);
        let plane = |shift: f32| {
            let direction = local / (squares + shift);
            let per_length = direction.length_recip();
            let support = (direction * self.radii).length() * per_length;
            (direction * per_length, direction.dot(local) * per_length - support, support)
        };
        let (mut normal, mut distance, mut support) = plane(0.0);
        if !distance.is_finite() {
            return Sample { distance: -self.radii.min_element(), gradient: Vec3::ZERO };
        }
        for _ in 0..2 {
            if distance > 0.0 && distance < horizon {
                (normal, distance, support) = plane(distance * support);
            }
        }
        Sample { distance, gradient: (self.to_local.transpose() * normal).into() }
    }

    /// For a point inside, a signed distance that is no deeper than the true one.
    fn least_depth(&self, point: Vec3) -> f32 {
        ((self.local(point) / self.radii).length() - 1.0) * self.radii.min_element()
    }
}
