//! One layer's random numbers.

use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::curves::{Fixed, to_fixed};

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Stream(Pcg32);

impl Stream {
    pub(crate) fn new(seed: u64, layer: u64) -> Self {
        // PCG streams that start from one state are correlated, so each gets a state of its own.
        let mut states = Pcg32::seed_from_u64(seed);
        states.advance(2 * layer);
        Self(Pcg32::new(states.next_u64(), layer))
    }

    /// Uniform from 0 to just under 1.
    pub(super) fn unit(&mut self) -> Fixed {
        Fixed::from_bits((self.0.next_u32() >> 8) as i32)
    }

    /// Uniform from −1 to just under 1.
    pub(super) fn signed(&mut self) -> Fixed {
        self.unit() * 2 - Fixed::ONE
    }

    /// Uniform within `variation` of 1.
    pub(super) fn factor(&mut self, variation: f32) -> Fixed {
        Fixed::ONE + self.signed() * to_fixed(variation)
    }

    pub(super) fn chance(&mut self, probability: f32) -> bool {
        self.unit() < to_fixed(probability)
    }
}
