//! Blends with SIMD, eight joints at a time. The poses are checked, and have at least that many.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::average::AGREEING;
use crate::arc::{Fraction, dot};
use crate::lanes::{self, Flat, LANES, block, block_mut, blocks, load_flat, load_rotations};
use crate::{PoseMut, PoseView};

/// The transforms of eight joints.
struct Block<S: Simd> {
    translations: Flat<S>,
    rotations: [f32x8<S>; 4],
    scales: Flat<S>,
}

impl<S: Simd> Block<S> {
    #[inline(always)]
    fn load(simd: S, pose: &PoseView<'_>, first: usize) -> Self {
        let scales =
            if pose.scales.is_empty() { &[Vec3::ONE; LANES] } else { block(pose.scales, first) };
        Self {
            translations: load_flat(simd, block(pose.translations, first)),
            rotations: load_rotations(simd, block(pose.rotations, first)),
            scales: load_flat(simd, scales),
        }
    }

    #[inline(always)]
    fn store(self, pose: &mut PoseMut<'_>, first: usize) {
        lanes::store_flat(self.translations, block_mut(pose.translations, first));
        lanes::store_rotations(self.rotations, block_mut(pose.rotations, first));
        if !pose.scales.is_empty() {
            lanes::store_flat(self.scales, block_mut(pose.scales, first));
        }
    }

    /// `weights` are the fraction's, beside each part of a vector.
    #[inline(always)]
    fn toward(mut self, target: Self, fraction: &Fraction<f32x8<S>>, weights: Flat<S>) -> Self {
        for (third, weight) in weights.into_iter().enumerate() {
            let kept = 1.0 - weight;
            self.translations[third] =
                self.translations[third] * kept + target.translations[third] * weight;
            self.scales[third] = self.scales[third] * kept + target.scales[third] * weight;
        }
        Self { rotations: fraction.between(self.rotations, target.rotations), ..self }
    }
}

/// A weight above zero and at most one, for every joint.
#[inline(always)]
pub(super) fn blend<S: Simd>(simd: S, pose: &mut PoseMut<'_>, target: &PoseView<'_>, weight: f32) {
    let (count, weight) = (pose.rotations.len(), f32x8::splat(simd, weight));
    let (fraction, last) = (Fraction::new(weight), count - LANES);
    // The last block overlaps another, so it is read before that is written.
    let end = Block::load(simd, &pose.view(), last).toward(
        Block::load(simd, target, last),
        &fraction,
        [weight; 3],
    );
    for first in (0..last).step_by(LANES) {
        let own = Block::load(simd, &pose.view(), first);
        own.toward(Block::load(simd, target, first), &fraction, [weight; 3]).store(pose, first);
    }
    end.store(pose, last);
}

#[inline(always)]
pub(super) fn blend_masked<S: Simd>(
    simd: S,
    pose: &mut PoseMut<'_>,
    target: &PoseView<'_>,
    weight: f32,
    mask: &[f32],
) {
    let mut done = 0;
    for first in blocks(pose.rotations.len()) {
        // Joints that an earlier block has blended get no weight.
        let is_new = lanes::load_ordered(simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])
            .simd_ge((done - first) as f32);
        let weights = (lanes::load_ordered(simd, block(mask, first)) * weight).max(0.0).min(1.0);
        let touched = is_new & weights.simd_gt(0.0);
        done = first + LANES;
        if touched.any_true() {
            let (own, weights) = (
                Block::load(simd, &pose.view(), first),
                touched.select(weights, f32x8::splat(simd, 0.0)),
            );
            let before = own.rotations;
            let mut blended = own.toward(
                Block::load(simd, target, first),
                &Fraction::new(weights),
                lanes::spread(weights),
            );
            for (part, before) in blended.rotations.iter_mut().zip(before) {
                *part = touched.select(*part, before);
            }
            blended.store(pose, first);
        }
    }
}

/// Sums the poses with a weight above zero, each by its share of the `total`. Gives false if some rotations lie too
/// far from the `heaviest` pose's for a plain sum.
#[inline(always)]
pub(super) fn average<S: Simd>(
    simd: S,
    poses: &[(PoseView<'_>, f32)],
    (heaviest, total): (&PoseView<'_>, f32),
    output: &mut PoseMut<'_>,
) -> bool {
    let (zero, mut agreement) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
    for first in blocks(output.rotations.len()) {
        let reference = load_rotations(simd, block(heaviest.rotations, first));
        let (mut sum, mut least) = (
            Block { translations: [zero; 3], rotations: [zero; 4], scales: [zero; 3] },
            zero + f32::MAX,
        );
        for (pose, weight) in poses.iter().filter(|(_, weight)| *weight > 0.0) {
            let (own, share) = (Block::load(simd, pose, first), weight / total);
            for third in 0..3 {
                sum.translations[third] += own.translations[third] * share;
                sum.scales[third] += own.scales[third] * share;
            }
            let (shrink, product) =
                (1.0 / dot(own.rotations, own.rotations).sqrt(), dot(own.rotations, reference));
            let signed = (shrink * share).copysign(product);
            for (sum, part) in sum.rotations.iter_mut().zip(own.rotations) {
                *sum += part * signed;
            }
            least = least.min(product.abs() * shrink);
        }
        agreement = agreement.min(least * least / dot(reference, reference));
        let shrink = 1.0 / dot(sum.rotations, sum.rotations).sqrt();
        for part in &mut sum.rotations {
            *part *= shrink;
        }
        sum.store(output, first);
    }
    agreement.simd_gt(AGREEING * AGREEING).all_true()
}
