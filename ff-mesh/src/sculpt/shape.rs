//! The shapes that a caller describes.

use alloc::vec::Vec;

use glam::{Quat, Vec3};

use crate::check::{self, LIMIT};

/// A point on the centre line of a [tube](Shape::tube).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Knot {
    /// Where it is, in the bind pose.
    pub position: Vec3,
    /// The tube's radius here, above 0.
    pub radius: f32,
    /// The joint that owns the stretch to the next knot, or the end cap if this is the last.
    pub joint: usize,
}

impl Knot {
    /// A knot with the given fields.
    pub const fn new(position: Vec3, radius: f32, joint: usize) -> Self {
        Self { position, radius, joint }
    }
}

/// A tube or a lump, for a [`Sculpt`](crate::Sculpt). It is checked when the sculpt is fused.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub(super) form: Form,
    pub(super) rotation: Quat,
    pub(super) blend: f32,
    pub(super) detail: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    Tube(Vec<Knot>),
    Lump { centre: Vec3, radii: Vec3, joint: usize },
}

impl Shape {
    /// A sphere swept straight from knot to knot, its radius changing evenly between them. Skin
    /// weights blend across each knot.
    pub fn tube(knots: &[Knot]) -> Self {
        let thinnest = knots.iter().map(|knot| knot.radius).fold(LIMIT, f32::min);
        Self::new(Form::Tube(knots.to_vec()), thinnest)
    }

    /// An ellipsoid that follows one joint.
    pub fn lump(centre: Vec3, radii: Vec3, joint: usize) -> Self {
        Self::new(Form::Lump { centre, radii, joint }, radii.min_element())
    }

    fn new(form: Form, thinnest: f32) -> Self {
        Self { form, rotation: Quat::IDENTITY, blend: 0.5 * thinnest, detail: 1.0 }
    }

    /// Turns a lump about its centre, or a tube about its first knot.
    #[must_use]
    pub fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the width of the fillet where this shape meets those before it; the surface moves by at
    /// most a quarter of it. 0 leaves a crease. The default is half the shape's smallest radius.
    #[must_use]
    pub fn with_blend(self, width: f32) -> Self {
        Self { blend: width, ..self }
    }

    /// Asks for edges `detail` times shorter on and near this shape, from 0.25 to 16. Default 1.
    #[must_use]
    pub fn with_detail(self, detail: f32) -> Self {
        Self { detail, ..self }
    }

    /// The knots of a tube, rotated.
    pub(super) fn turned(&self, knots: &[Knot]) -> Vec<Knot> {
        let (pivot, rotation) = (knots[0].position, self.rotation.normalize());
        let turn =
            |knot: &Knot| Knot { position: pivot + rotation * (knot.position - pivot), ..*knot };
        knots.iter().map(turn).collect()
    }

    /// A box that holds the shape.
    pub(super) fn bounds(&self) -> (Vec3, Vec3) {
        match &self.form {
            Form::Tube(knots) => {
                self.turned(knots).iter().fold((Vec3::MAX, Vec3::MIN), |b, knot| {
                    (b.0.min(knot.position - knot.radius), b.1.max(knot.position + knot.radius))
                })
            }
            Form::Lump { centre, radii, .. } => {
                let to_local = self.rotation.normalize().inverse();
                let reach = Vec3::from(Vec3::AXES.map(|axis| (to_local * axis * radii).length()));
                (centre - reach, centre + reach)
            }
        }
    }

    pub(super) fn validate(&self) -> Result<(), &'static str> {
        match &self.form {
            Form::Tube(knots) if knots.is_empty() => return Err("no knots"),
            Form::Tube(knots) => knots.iter().try_for_each(|knot| {
                validate_part(knot.position, Vec3::splat(knot.radius), knot.joint)
            })?,
            Form::Lump { centre, radii, joint } => validate_part(*centre, *radii, *joint)?,
        }
        if !self.rotation.length_squared().is_normal() {
            Err("a rotation that is zero or not finite")
        } else if !(0.0..=LIMIT).contains(&self.blend) {
            Err("a blend width that is negative or not finite")
        } else if !(0.25..=16.0).contains(&self.detail) {
            Err("a detail outside 0.25 to 16")
        } else {
            Ok(())
        }
    }
}

fn validate_part(position: Vec3, radii: Vec3, joint: usize) -> Result<(), &'static str> {
    if !check::is_sane(position) {
        Err("a position that is NaN, infinite or beyond 1e12")
    } else if !check::is_sane(radii) || radii.min_element() < 1.0 / LIMIT {
        Err("a radius that is not finite and above 0")
    } else if joint > u16::MAX.into() {
        Err("a joint index above 65535")
    } else {
        Ok(())
    }
}
