//! Fixed-point time and curves. Nothing here needs an FPU: floats are converted by their bits.

use fixed::types::{I8F24, I12F20};

/// A value in Q8.24. From −1 to 1 an `f32` holds each one exactly.
pub(crate) type Fixed = I8F24;

/// A time or a length of time in nanoseconds. Times before the start are negative.
pub(crate) type Nanos = i64;

pub(crate) const SECOND: Nanos = 1_000_000_000;

pub(crate) fn to_fixed(value: f32) -> Fixed {
    Fixed::checked_from_num(value).unwrap_or(Fixed::ZERO)
}

/// Converts up to 2,047 seconds, to the microsecond.
pub(crate) fn to_nanos(seconds: f32) -> Nanos {
    let seconds = I12F20::checked_from_num(seconds).unwrap_or(I12F20::ZERO);
    (i64::from(seconds.to_bits()) * SECOND) >> I12F20::FRAC_NBITS
}

/// `length × factor`, in two parts so that an hour does not overflow.
pub(crate) fn stretch(length: Nanos, factor: Fixed) -> Nanos {
    let factor = i64::from(factor.to_bits());
    (length >> 24) * factor + (((length & 0xff_ffff) * factor) >> 24)
}

/// `elapsed / length`, held between 0 and 1.
pub(crate) fn progress(elapsed: Nanos, length: Nanos) -> Fixed {
    if elapsed >= length {
        return Fixed::ONE;
    }
    if elapsed <= 0 {
        return Fixed::ZERO;
    }
    // Drops only as many low bits as the shift needs room for.
    let excess = 24_u32.saturating_sub(length.leading_zeros());
    let ratio = ((elapsed as u64 >> excess) << 24) / (length as u64 >> excess);
    Fixed::from_bits(ratio as i32)
}

/// Smootherstep of `elapsed / length`: 0 before, 1 after, with no jump in speed or acceleration.
pub(crate) fn ease(elapsed: Nanos, length: Nanos) -> Fixed {
    let t = progress(elapsed, length);
    (t * (t * (t * (t * (t * 6 - Fixed::const_from_int(15)) + Fixed::const_from_int(10)))))
        .clamp(Fixed::ZERO, Fixed::ONE)
}

pub(crate) fn lerp(from: Fixed, to: Fixed, t: Fixed) -> Fixed {
    from + (to - from) * t
}

pub(crate) fn turns(radians: Fixed) -> Fixed {
    // 2³² / 2π: Q8.24 is too coarse for a factor of angles up to 100 radians.
    Fixed::from_bits(((i64::from(radians.to_bits()) * 683_565_276) >> 32) as i32)
}

/// The sine and cosine of an angle in turns, within 3e-7.
pub(crate) fn sin_cos(turns: Fixed) -> (Fixed, Fixed) {
    (sin(turns), sin(turns.wrapping_add(Fixed::ONE / 4)))
}

fn sin(turns: Fixed) -> Fixed {
    /// The Taylor series of sin(πx/2), from x¹¹ down to x, in Q2.30. The first is adjusted
    /// so that a quarter turn gives exactly 1.
    const SERIES: [i64; 6] = [-3_804, 172_272, -5_026_995, 85_569_306, -693_598_668, 1_686_629_713];
    const QUARTER: i64 = 1 << 30;

    // The shift discards whole turns, leaving −2 to 2 quarter turns, which fold into −1 to 1.
    let angle = i64::from(turns.to_bits() << 8);
    let x = if angle.abs() > QUARTER { 2 * QUARTER * angle.signum() - angle } else { angle };
    let square = (x * x) >> 30;
    let sum = SERIES.iter().fold(0, |sum, term| ((sum * square) >> 30) + term);
    Fixed::from_bits(((sum * x + (1 << 35)) >> 36) as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sine_and_cosine_match_the_standard_library() {
        for bits in (-40_000_000..40_000_000).step_by(4_099) {
            let angle = Fixed::from_bits(bits);
            let (sin, cos) = sin_cos(angle);
            let exact = (angle.to_num::<f64>() * core::f64::consts::TAU).sin_cos();
            assert!((sin.to_num::<f64>() - exact.0).abs() < 3e-7, "sine of {angle} turns");
            assert!((cos.to_num::<f64>() - exact.1).abs() < 3e-7, "cosine of {angle} turns");
        }
    }

    #[test]
    fn easing_is_smootherstep_over_short_and_long_times() {
        for length in [1_000, SECOND, 3_600 * SECOND] {
            for step in -10..=1_010 {
                let t = (step as f64 / 1_000.0).clamp(0.0, 1.0);
                let exact = t * t * t * (t * (6.0 * t - 15.0) + 10.0);
                assert!((ease(length / 1_000 * step, length).to_num::<f64>() - exact).abs() < 1e-6);
            }
        }
    }
}
