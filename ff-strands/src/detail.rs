//! Level of detail: how many strands are drawn and how wide, and how many guides are simulated.

use bytemuck::{Pod, Zeroable};

use crate::Error;
use crate::check::setting;
use crate::families::{FAMILY, TIER_ENDS};
use crate::setters::setters;

/// The share of the strands drawn that are still fading in.
const FADING: f64 = 0.2;
/// Strands get no wider than this many times their own width. Fewer than that, and the fur fades out.
const MAX_GAIN: f64 = 256.0;
/// The least share of the strands that can still be widened to cover as much as all did.
pub(crate) const LEAST_WHOLE_SHARE: f32 = (1.0 / (MAX_GAIN * (1.0 - FADING / 2.0))) as f32;
/// Thinning fewer strands than this saves little, and each that goes is missed.
const FEWEST_STRANDS: f32 = 400.0;

/// How much of a groom one character uses in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Detail {
    /// About what fraction of the render strands to draw, from 0 to 1. They widen to cover as much
    /// as all did, and the last of them fade in by width, so the coat changes as smoothly as this
    /// does. Default: 1.
    pub strands: f32,
    /// The fraction of the guides to simulate, from 0 to 1, rounded up to 1/16, 1/4 or 1. The rest
    /// follow those, and do not collide. A change fades in over 0.4 s. Default: 1.
    pub guides: f32,
}

impl Default for Detail {
    fn default() -> Self {
        Self::new(1.0)
    }
}

impl Detail {
    /// The same fraction of the strands and of the guides.
    pub const fn new(fraction: f32) -> Self {
        Self { strands: fraction, guides: fraction }
    }

    setters! {
        with_strands => strands: f32,
        with_guides => guides: f32,
    }

    /// This detail, raised so that a groom of `strand_count` strands keeps 400 of them. When one
    /// detail serves all of a character's grooms, that leaves small ones such as whiskers whole.
    #[must_use]
    pub fn for_strand_count(self, strand_count: usize) -> Self {
        let at_least = |share: f32| share.max(FEWEST_STRANDS / strand_count.max(1) as f32).min(1.0);
        Self { strands: at_least(self.strands), guides: at_least(self.guides) }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        setting("strands", (0.0..=1.0).contains(&self.strands), "from 0 to 1")?;
        setting("guides", (0.0..=1.0).contains(&self.guides), "from 0 to 1")
    }

    pub(crate) fn simulated_tiers(&self) -> usize {
        1 + TIER_ENDS.iter().filter(|&&end| self.guides * FAMILY as f32 > end as f32).count()
    }
}

/// What a level of detail does to widths: strand `s` is `gain × clamp((end − s) / band, 0, 1)` times
/// as wide as it was groomed. It is laid out for a shader's uniform.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct WidthFade {
    /// The index at which strands have faded out.
    pub end: f32,
    /// How many strands the fade takes.
    pub band: f32,
    /// The factor before the fade.
    pub gain: f32,
}

impl WidthFade {
    /// The fade that shows `fraction` of `count` strands, with factors that add up to `count`.
    pub(crate) fn new(count: usize, fraction: f32) -> Self {
        let (whole, fraction) = (count as f64, f64::from(fraction));
        // Toward full detail the band slides off the end, so that every strand has its own width.
        let squared = fraction * fraction;
        let end = whole * (fraction + squared * squared * FADING / (1.0 - FADING));
        let band = (FADING * end).max(1.0);
        let mut fade = Self { end: end as f32, band: band as f32, gain: 1.0 };
        if fraction < 1.0 {
            let drawn = fade.drawn(count) as f64;
            let full = (libm::floor(end - band) + 1.0).clamp(0.0, drawn);
            let fading = (drawn - full) * (end - 0.5 * (full + drawn - 1.0)) / band;
            fade.gain = (whole / (full + fading).max(1e-9)).clamp(1.0, MAX_GAIN) as f32;
        }
        fade
    }

    /// How many of `count` strands have any width.
    pub(crate) fn drawn(&self, count: usize) -> usize {
        (libm::ceilf(self.end) as usize).min(count)
    }

    /// The factor for the strand with this index.
    #[inline]
    pub fn scale(&self, strand: usize) -> f32 {
        self.gain * ((self.end - strand as f32) / self.band).clamp(0.0, 1.0)
    }
}
