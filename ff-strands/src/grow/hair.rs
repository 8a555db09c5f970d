//! A render strand's own shape, and how it is baked so that a frame has little left to do.

use alloc::vec::Vec;
use core::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::guides::GrownGuide;
use super::layers::Rooted;
use crate::MAX_POINTS;
use crate::check::HUGE;
use crate::tables::{Strand, Wander};

/// Waves per strand in the two octaves of kink.
const KINK_CYCLES: [f32; 2] = [0.9, 2.1];
/// How many phases each octave comes in.
const PHASES: usize = 16;
/// A render strand rises from its own patch of skin at least this steeply.
const LEAST_SLOPE: f32 = 0.05;
/// And up to this much more if its guide is far off, since the skin between them can bend.
const COARSE_SLOPE: f32 = 0.1;
/// Keeps a division sound where a guide's second axis, or its rise from the skin, is nearly nothing.
const LEAST_SQUARE: f32 = 0.05;

/// The waves of kink at each point of a strand, in every phase of both octaves.
pub(super) struct Waves([Vec<f32>; 2]);

impl Waves {
    pub(super) fn new(points: usize) -> Self {
        let wave = |cycles: f32, index: usize| {
            let along = (index % points) as f32 / (points - 1) as f32;
            let turns = cycles * along + (index / points) as f32 / PHASES as f32;
            along * (2.0 - along) * libm::sinf(TAU * turns)
        };
        Self(KINK_CYCLES.map(|cycles| (0..PHASES * points).map(|at| wave(cycles, at)).collect()))
    }

    /// The coarse and the fine wave of one strand.
    pub(super) fn of(&self, strand: usize) -> [&[f32]; 2] {
        let (points, phases) = (self.0[0].len() / PHASES, [strand, strand + strand / PHASES]);
        [0, 1].map(|octave| &self.0[octave][phases[octave] % PHASES * points..][..points])
    }
}

/// A render strand as it is groomed.
pub(super) struct Hair {
    /// The dominant one first.
    pub(super) guides: [u32; 3],
    /// Their sum is its length relative to the guides'.
    pub(super) weights: Vec3,
    /// How far its tip moves to the dominant guide, from 0 to 1.
    pub(super) clump: f32,
    /// How far its tip strays, as lengths along the dominant guide's two axes.
    pub(super) stray: Vec2,
    /// The amplitudes of the coarse and the fine kink, as lengths along the same axes.
    pub(super) kinks: [Vec2; 2],
}

impl Hair {
    /// Gives its record, and adds its points to `table`.
    ///
    /// A clumped hair takes on its dominant guide's shape, and crosses over to it. The weights hold
    /// the first, and so much of the crossing as runs along the guide. The wanders hold the rest.
    pub(super) fn bake(
        &self,
        root: &Rooted,
        guides: &[GrownGuide],
        [coarse, fine]: [&[f32]; 2],
        table: &mut Vec<Wander>,
    ) -> Strand {
        let followed = self.guides.map(|guide| &guides[guide as usize]);
        let (dominant, [x, y]) = (followed[0], followed[0].axes);
        let (tip, crossing) = (coarse.len() - 1, dominant.site.position - root.site.position);
        let gathered_weights = Vec3::X * self.weights.element_sum();
        let weights = self.weights + (gathered_weights - self.weights) * self.clump;
        let (lengthwise, reached) = (x.cross(y), mix(followed, weights, tip));
        let gain = self.clump * crossing.dot(lengthwise) / reached.dot(lengthwise);
        let weights = weights * if gain.is_finite() { 1.0 + gain.clamp(-0.75, 1.0) } else { 1.0 };

        let wanders = &mut [Vec2::ZERO; MAX_POINTS][..=tip];
        for (point, wander) in wanders.iter_mut().enumerate().skip(1) {
            let (along, own) = (point as f32 / tip as f32, mix(followed, self.weights, point));
            let gathered = crossing + mix(followed, gathered_weights, point);
            let clumped = own + (gathered - own) * (self.clump * along * along);
            let rest = clumped - mix(followed, weights, point);
            *wander = Vec2::new(rest.dot(x), rest.dot(y) / y.length_squared().max(LEAST_SQUARE))
                + self.stray * along
                + self.kinks[0] * coarse[point]
                + self.kinks[1] * fine[point];
        }
        let length = self.weights.element_sum() * dominant.length();
        let slope = LEAST_SLOPE + COARSE_SLOPE * (1.0 - root.closeness());
        lift_clear((root.site.normal, slope), followed, weights, length, wanders);
        if let Some(face) = root.face {
            lift_clear((face, LEAST_SLOPE + COARSE_SLOPE), followed, weights, length, wanders);
        }
        let limit = Vec2::splat(10.0 * HUGE);
        table.extend(wanders.iter().map(|wander| Wander::new(wander.clamp(-limit, limit))));
        Strand { root: root.site.root, guides: self.guides, weights: weights.into() }
    }
}

/// The guides' offsets at one point, mixed.
fn mix([a, b, c]: [&GrownGuide; 3], weights: Vec3, point: usize) -> Vec3 {
    a.offsets[point] * weights.x + b.offsets[point] * weights.y + c.offsets[point] * weights.z
}

/// Where the skin curves, borrowed offsets and kink can point under it. This adds just enough stray
/// to bring every point back above the plane through its root with this normal, by this slope.
fn lift_clear(
    (normal, slope): (Vec3, f32),
    followed: [&GrownGuide; 3],
    weights: Vec3,
    length: f32,
    wanders: &mut [Vec2],
) {
    let (dominant, tip) = (followed[0], (wanders.len() - 1) as f32);
    let rise = Vec2::from(dominant.axes.map(|axis| axis.dot(normal)));
    let mut shortfall = 0.0_f32;
    for (point, wander) in wanders.iter().enumerate().skip(1) {
        let height = mix(followed, weights, point).dot(normal) + wander.dot(rise);
        // A guide that was drawn hanging below its root takes its strands with it.
        if dominant.shape[point].z >= 0.0 {
            shortfall = shortfall.max(slope * length - height * tip / point as f32);
        }
    }
    let stray = rise * (shortfall / rise.length_squared().max(LEAST_SQUARE));
    let stray = stray.clamp_length_max(length);
    for (point, wander) in wanders.iter_mut().enumerate() {
        *wander += stray * (point as f32 / tip);
    }
}
