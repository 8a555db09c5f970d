//! Slerp with no trigonometry, for one rotation or for one in each lane.
//!
//! A normalised lerp follows the right arc at the wrong speed. So it is taken at a corrected fraction,
//! which a polynomial gives. For rotations a half angle θ apart, and `s = 2t − 1`, the exact `s` to use
//! is `tan(sθ/2) / tan(θ/2)`. The result is within 0.0003° of slerp at any angle.

use glam::Quat;

use crate::lanes::Number;

/// The minimax fit of the correction over `s t (t − 1)`. Row `i` goes with `(1 − cos θ)^(i + 1)`, and its
/// entry `j` with `s^(2j)`.
const FIT: [&[f32]; 5] = [
    &[0.334_071_3],
    &[0.061_455_5, 0.061_346_6],
    &[0.034_211_0, 0.043_135_5, 0.025_830_1],
    &[-0.013_951_6, -0.015_195_8, -0.022_281_5, -0.004_023_6],
    &[0.013_390_1, 0.017_465_5, 0.020_439_0, 0.014_734_0],
];

/// A fraction of the way along an arc, from 0 to 1, with what depends on it alone worked out.
#[derive(Clone, Copy)]
pub(crate) struct Fraction<T> {
    plain: T,
    corrections: [T; 5],
}

impl<T: Number> Fraction<T> {
    #[inline(always)]
    pub(crate) fn new(t: T) -> Self {
        let s = t * 2.0 - 1.0;
        let (squared, shape, mut corrections) = (s * s, s * t * (t - 1.0), [t; 5]);
        for (correction, row) in corrections.iter_mut().zip(FIT) {
            let mut sum = t.like(row[row.len() - 1]);
            for &entry in row.iter().rev().skip(1) {
                sum = sum * squared + entry;
            }
            *correction = sum * shape;
        }
        Self { plain: t, corrections }
    }

    /// The unit rotation at this fraction of the shorter arc. The ends need not be of unit length.
    #[inline(always)]
    pub(crate) fn between(&self, from: [T; 4], to: [T; 4]) -> [T; 4] {
        let (one, from_squared, product) = (self.plain.like(1.0), dot(from, from), dot(from, to));
        let both = one / (from_squared * dot(to, to)).root();
        let gap = one - product.magnitude() * both;
        let ([a, b, c, d, e], squared) = (self.corrections, gap * gap);
        let t = (self.plain + gap * a) + squared * ((b + gap * c) + squared * (d + gap * e));
        // With `to` scaled to the length of `from`, the sum's length follows from the law of cosines.
        let length = (from_squared * (one - (t + t) * (one - t) * gap)).root();
        let shrink = one / length;
        let (near, far) =
            ((one - t) * shrink, (t * (from_squared * both)).with_sign_of(product) * shrink);
        [
            from[0] * near + to[0] * far,
            from[1] * near + to[1] * far,
            from[2] * near + to[2] * far,
            from[3] * near + to[3] * far,
        ]
    }
}

impl Fraction<f32> {
    #[inline]
    pub(crate) fn of(&self, from: Quat, to: Quat) -> Quat {
        Quat::from_array(self.between(from.to_array(), to.to_array()))
    }
}

#[inline(always)]
pub(crate) fn dot<T: Number>(a: [T; 4], b: [T; 4]) -> T {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}
