//! Turns features into 16-bit codes whose distances never overstate a cost.

use super::MAX_COLUMNS;

/// Codes lie within this distance of the origin, so that a difference fits 16 bits and a squared
/// distance 31. Points outside are pulled onto the sphere, which brings no two further apart.
pub(super) const RADIUS: f32 = 16_000.0;
/// No two codes are further apart than this, squared.
const FURTHEST: f32 = 1.1e9;
/// Axes are worked out in groups of this many.
pub(super) const GROUP: usize = 8;
/// Room for the most columns and the bias.
pub(super) const MAX_AXES: usize = MAX_COLUMNS + GROUP;
/// The largest squared length of a weighted row or query.
const LONGEST: f32 = 1e36;

/// The map from features to codes.
#[derive(Clone, Copy)]
pub(super) struct Coder<'a> {
    pub(super) centre: &'a [f32],
    /// For each group of axes, what a unit of each column adds to it, and then a unit of the
    /// square root of the bias: a bias is the squared distance along one more axis.
    pub(super) projection: &'a [[f32; GROUP]],
    pub(super) codes_per_unit: f32,
    pub(super) least_bias: f32,
}

impl Coder<'_> {
    /// Fills `codes` and says how far rounding moved them, unless the weighted features are huge.
    #[inline(always)]
    pub(super) fn encode(
        &self,
        features: &[f32],
        bias: f32,
        codes: &mut [[i16; GROUP]],
    ) -> Option<f32> {
        let mut point = [[0.0; GROUP]; MAX_AXES / GROUP];
        let mut squares = [0.0; GROUP];
        let lift = bias_offset(bias, self.least_bias, self.codes_per_unit);
        let groups = self.projection.chunks_exact(self.centre.len() + 1);
        let count = groups.len();
        for (group, columns) in point.iter_mut().zip(groups) {
            let mut sum = [0.0; GROUP];
            add_scaled(&mut sum, &columns[self.centre.len()], lift);
            for ((feature, centre), column) in features.iter().zip(self.centre).zip(columns) {
                add_scaled(&mut sum, column, feature - centre);
            }
            for (square, value) in squares.iter_mut().zip(sum) {
                *square += value * value;
            }
            *group = sum;
        }
        let squared_length: f32 = squares.iter().sum();
        if squared_length > LONGEST || squared_length.is_nan() {
            return None;
        }
        let scale = self.codes_per_unit.min(RADIUS / libm::sqrtf(squared_length));
        let mut errors = [0.0; GROUP];
        for (codes, values) in codes.iter_mut().zip(&point[..count]) {
            for ((code, error), value) in codes.iter_mut().zip(&mut errors).zip(values) {
                *code = round(value * scale);
                let gap = f32::from(*code) - value * scale;
                *error += gap * gap;
            }
        }
        Some(libm::sqrtf(errors.iter().sum()))
    }

    /// The largest squared distance between codes at which a row could still cost `cost` or less,
    /// if rounding moved the two codes by `rounding` in all.
    #[inline(always)]
    pub(super) fn reach(&self, cost: f32, rounding: f32) -> i32 {
        // Costs are rounded too, most of all where a bias dwarfs the distance.
        let above = cost - self.least_bias + 1e-6 * cost.abs();
        if above < 0.0 || above.is_nan() {
            return -1;
        }
        // Each axis of both points is a sum of floats, off by up to `axes` × 2⁻²⁴ × `RADIUS`.
        let axes = (self.centre.len() + 2) as f32;
        let slack = rounding + libm::sqrtf(axes) * axes / 256.0;
        let distance = libm::sqrtf(above) * self.codes_per_unit * 1.0001 + slack;
        (distance * distance).min(FURTHEST) as i32
    }
}

/// A row's place on the bias axis. It is capped, so that a huge bias leaves room for the rest.
#[inline(always)]
pub(super) fn bias_offset(bias: f32, least_bias: f32, codes_per_unit: f32) -> f32 {
    libm::sqrtf(bias - least_bias).min(0.75 * RADIUS / codes_per_unit)
}

#[inline(always)]
fn add_scaled(sum: &mut [f32; GROUP], column: &[f32; GROUP], amount: f32) {
    for (sum, value) in sum.iter_mut().zip(column) {
        *sum += value * amount;
    }
}

/// Adding 1.5 × 2²³ leaves the nearest whole number in the low bits. Unlike a cast, it vectorises.
#[inline(always)]
fn round(value: f32) -> i16 {
    (value + 12_582_912.0).to_bits() as i16
}
