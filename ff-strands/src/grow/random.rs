//! Seeded randomness, one stream per purpose, so that changing one count moves nothing else.

use glam::Vec2;
use rand_core::Rng;
use rand_pcg::Pcg32;

pub(super) enum Stream {
    GuideRoots,
    TuftRoots,
    StrandRoots,
    Tufts,
    Guides,
    Strands,
    Frizz,
}

pub(super) struct Random(Pcg32);

impl Random {
    pub(super) fn new(seed: u64, stream: Stream) -> Self {
        Self(Pcg32::new(seed, stream as u64))
    }

    /// Uniform from 0 up to 1.
    pub(super) fn unit(&mut self) -> f32 {
        (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// Uniform from −1 to 1.
    pub(super) fn signed(&mut self) -> f32 {
        2.0 * self.unit() - 1.0
    }

    /// Uniform in the unit disc.
    pub(super) fn in_disc(&mut self) -> Vec2 {
        loop {
            let point = Vec2::new(self.signed(), self.signed());
            if point.length_squared() <= 1.0 {
                return point;
            }
        }
    }
}
