//! The checks that several entry points share.

use fearless_simd::dispatch;
use glam::Vec3;

use crate::families::TIERS;
use crate::lanes::best_level;
use crate::{Error, MAX_CAPSULES};

/// The largest magnitude of any input, so that no product in the kernels overflows.
pub(crate) const HUGE: f32 = 1e9;

/// The index of the first value that is NaN or larger in magnitude than `limit`.
pub(crate) fn first_beyond(values: &[f32], limit: f32) -> Option<usize> {
    const RUN: usize = 4096;
    // Magnitudes order as their bits do, with NaN above them all.
    let headroom = |value: &f32| limit.to_bits() as i32 - value.abs().to_bits() as i32;
    // Without an early exit inside a run, the scan vectorises.
    let is_beyond = |run: &[f32]| dispatch!(best_level(), _ => run.iter().fold(0, |all, value| all | headroom(value)) < 0);
    let run = values.chunks(RUN).position(is_beyond)?;
    values[run * RUN..].iter().position(|value| headroom(value) < 0).map(|index| run * RUN + index)
}

pub(crate) fn is_sound(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(HUGE)).all()
}

pub(crate) fn length(name: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::LengthMismatch { name, expected, found }) }
}

/// How many tiers of guides a buffer holds, which must be `least` or more.
pub(crate) fn room(
    name: &'static str,
    found: usize,
    least: usize,
    length_for: impl Fn(usize) -> usize,
) -> Result<usize, Error> {
    let tiers = (least..=TIERS).rfind(|&tiers| length_for(tiers) == found);
    tiers.ok_or_else(|| Error::LengthMismatch { name, expected: length_for(least), found })
}

pub(crate) fn setting(name: &'static str, ok: bool, expected: &'static str) -> Result<(), Error> {
    if ok { Ok(()) } else { Err(Error::InvalidInput { name, expected }) }
}

pub(crate) fn intact(ok: bool, reason: &'static str) -> Result<(), Error> {
    if ok { Ok(()) } else { Err(Error::Damaged { reason }) }
}

pub(crate) fn vertices(name: &'static str, values: &[Vec3]) -> Result<(), Error> {
    match first_beyond(bytemuck::cast_slice(values), HUGE) {
        Some(index) => Err(Error::InvalidVertex { name, vertex: index / 3 }),
        None => Ok(()),
    }
}

#[cfg(feature = "alloc")]
pub(crate) fn triangles(triangles: &[[u32; 3]], vertex_count: usize) -> Result<(), Error> {
    for (triangle, corners) in triangles.iter().enumerate() {
        if let Some(&vertex) = corners.iter().find(|&&vertex| vertex as usize >= vertex_count) {
            return Err(Error::VertexOutOfRange { triangle, vertex, vertex_count });
        }
    }
    Ok(())
}

pub(crate) fn capsules(capsules: &[(Vec3, Vec3, f32)]) -> Result<(), Error> {
    if capsules.len() > MAX_CAPSULES {
        return Err(Error::TooManyCapsules { found: capsules.len() });
    }
    let sound = |&(start, end, radius): &(Vec3, Vec3, f32)| {
        is_sound(start) && is_sound(end) && (0.0..=HUGE).contains(&radius)
    };
    match capsules.iter().position(|capsule| !sound(capsule)) {
        Some(capsule) => Err(Error::InvalidCapsule { capsule }),
        None => Ok(()),
    }
}
