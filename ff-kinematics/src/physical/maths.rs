//! Rotations as vectors, small matrices and the nearest points of segments.

use glam::{Affine3A, Mat3A, Quat, Vec3A, Vec4};

/// A rotation's axis times 4 tan(angle / 4), the short way round. That is the angle to within 2%
/// up to a radian, and needs no trigonometry.
#[inline]
pub(super) fn to_turn(rotation: Quat) -> Vec3A {
    imaginary(rotation) * (4.0 / (rotation.w + 1f32.copysign(rotation.w)))
}

/// The inverse of [`to_turn`].
#[inline]
pub(super) fn from_turn(turn: Vec3A) -> Quat {
    let squared = turn.length_squared() / 16.0;
    Quat::from_vec4((turn * 0.5).extend(1.0 - squared) / (1.0 + squared))
}

#[inline]
pub(super) fn imaginary(rotation: Quat) -> Vec3A {
    Vec3A::from_vec4(Vec4::from(rotation))
}

/// A share of a rotation, the long way round if its `w` is negative.
pub(super) fn part_of(rotation: Quat, share: f32) -> Quat {
    let axis = imaginary(rotation);
    let (sine, cosine) = libm::sincosf(share * libm::atan2f(axis.length(), rotation.w));
    Quat::from_vec4((axis.normalize_or(Vec3A::X) * sine).extend(cosine))
}

/// The rotation of a transform's x and y axes, whatever its scale or handedness.
#[inline]
pub(super) fn orientation(transform: &Affine3A) -> Quat {
    let x = transform.matrix3.x_axis.try_normalize();
    let z = x.and_then(|x| x.cross(transform.matrix3.y_axis).try_normalize());
    match x.zip(z) {
        Some((x, z)) => Quat::from_mat3a(&Mat3A::from_cols(x, z.cross(x), z)).normalize(),
        None => crate::decompose::orientation(transform),
    }
}

#[inline]
pub(super) fn at_most(vector: Vec3A, length: f32) -> Vec3A {
    if vector.length_squared() > length * length {
        vector.normalize_or_zero() * length
    } else {
        vector
    }
}

/// a bᵀ.
#[inline]
pub(super) fn outer(a: Vec3A, b: Vec3A) -> Mat3A {
    Mat3A::from_cols(a * b.x, a * b.y, a * b.z)
}

#[inline]
pub(super) fn diagonal(value: f32) -> Mat3A {
    Mat3A::IDENTITY * value
}

/// The matrix that crosses `vector` with its operand.
#[inline]
pub(super) fn crossing(vector: Vec3A) -> Mat3A {
    crossed(vector, &Mat3A::IDENTITY)
}

/// `crossing(vector) * matrix`.
#[inline]
pub(super) fn crossed(vector: Vec3A, matrix: &Mat3A) -> Mat3A {
    let Mat3A { x_axis, y_axis, z_axis } = *matrix;
    Mat3A::from_cols(vector.cross(x_axis), vector.cross(y_axis), vector.cross(z_axis))
}

/// L⁻¹, where L Lᵀ is a positive definite `matrix`. A pivot lost to rounding is kept positive.
#[inline]
pub(super) fn inverse_cholesky(matrix: &Mat3A) -> Mat3A {
    const ROUNDING: f32 = 1e-6;
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = *matrix;
    let (yx, zx) = (x.y / x.x, x.z / x.x);
    let second = larger(y.y - yx * x.y, ROUNDING * y.y);
    let coupling = y.z - zx * x.y;
    let zy = coupling / second;
    let third = larger(z.z - zx * x.z - zy * coupling, ROUNDING * z.z);
    let scale = Vec3A::new(x.x, second, third).map(root).recip();
    Mat3A::from_cols(
        Vec3A::new(1.0, -yx, yx * zy - zx) * scale,
        Vec3A::new(0.0, 1.0, -zy) * scale,
        Vec3A::Z * scale,
    )
}

#[inline]
pub(super) fn root(value: f32) -> f32 {
    crate::float::sqrt(value)
}

/// `f32::max` without its care for NaN, which costs three more instructions.
#[inline]
pub(super) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The places of a mask's set bits, lowest first.
#[inline]
pub(super) fn set_bits(mut left: u128) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let place = (left != 0).then(|| left.trailing_zeros() as usize)?;
        left &= left - 1;
        Some(place)
    })
}

/// A capsule's core: its centre, and from there to one end.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Segment {
    pub(super) centre: Vec3A,
    pub(super) half: Vec3A,
}

impl Segment {
    pub(super) fn between(start: Vec3A, end: Vec3A) -> Self {
        Self { centre: start.midpoint(end), half: (end - start) * 0.5 }
    }

    /// The point at `along`, from −1 to 1.
    #[inline]
    pub(super) fn at(&self, along: f32) -> Vec3A {
        self.centre + self.half * along
    }

    #[inline]
    pub(super) fn nearest_to(&self, point: Vec3A) -> Vec3A {
        let squared = larger(self.half.length_squared(), f32::MIN_POSITIVE);
        self.at(((point - self.centre).dot(self.half) / squared).clamp(-1.0, 1.0))
    }

    /// The nearest points on this and on `other`. Parallel segments meet near their middles.
    #[inline]
    pub(super) fn nearest_points(&self, other: &Self) -> (Vec3A, Vec3A) {
        let (normal, offset) = (self.half.cross(other.half), other.centre - self.centre);
        let lengths = self.half.length_squared() * other.half.length_squared();
        let divisor = normal.length_squared() + 1e-6 * lengths + f32::MIN_POSITIVE;
        let along = (offset.cross(other.half).dot(normal) / divisor).clamp(-1.0, 1.0);
        let theirs = other.nearest_to(self.at(along));
        (self.nearest_to(theirs), theirs)
    }

    pub(super) fn distance(&self, other: &Self) -> f32 {
        let (ours, theirs) = self.nearest_points(other);
        ours.distance(theirs)
    }
}
