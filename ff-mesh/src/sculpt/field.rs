//! The distance field of a whole sculpt. Lengths are in cells.

use alloc::vec::Vec;
use core::ops::Range;

use glam::Vec3;

use super::solid::{Ownership, Sample, Solid};
use super::{Operation, Shape, smoothstep};

/// The distance where there is nothing.
const FAR: f32 = 1e9;

#[derive(Clone, Debug)]
struct Term {
    solid: Solid,
    /// 1 to add, −1 to carve: a smooth subtraction is a smooth union of the outsides.
    sign: f32,
    blend: f32,
    detail: f32,
    /// How far from the shape its detail fades out.
    detail_reach: f32,
    /// The box around the shape and that reach.
    detail_bounds: (Vec3, Vec3),
}

/// A shape that matters in some region, and the parts of it that do.
#[derive(Clone, Debug)]
pub(super) struct Nearby {
    pub(super) shape: usize,
    parts: Range<usize>,
}

/// Methods take `nearby`: in order, the shapes that matter near the point.
#[derive(Clone, Debug)]
pub(super) struct Field {
    terms: Vec<Term>,
    /// The terms that ask for finer triangles.
    detailed: Vec<usize>,
}

impl Field {
    pub(super) fn new(steps: &[(Operation, Shape)], origin: Vec3, cell_size: f32) -> Self {
        let term = |(operation, shape): &(Operation, Shape)| {
            let (low, high) = shape.bounds();
            let (low, high) = ((low - origin) / cell_size, (high - origin) / cell_size);
            let (solid, blend) = (Solid::new(shape, origin, cell_size), shape.blend / cell_size);
            let detail_reach =
                2.0 + 0.5 * (blend + solid.ownership(solid.parts(), low.midpoint(high)).girth);
            Term {
                solid,
                sign: if *operation == Operation::Add { 1.0 } else { -1.0 },
                blend: blend.max(1e-3),
                detail: shape.detail,
                detail_reach,
                detail_bounds: (low - detail_reach, high + detail_reach),
            }
        };
        let terms: Vec<_> = steps.iter().map(term).collect();
        let detailed = (0..terms.len()).filter(|&index| terms[index].detail > 1.0).collect();
        Self { terms, detailed }
    }

    pub(super) fn everything(&self) -> Vec<Nearby> {
        (0..self.terms.len()).map(|shape| self.whole(shape)).collect()
    }

    fn whole(&self, shape: usize) -> Nearby {
        Nearby { shape, parts: self.terms[shape].solid.parts() }
    }

    /// Inlined so that callers who want only the distance do not pay for the gradient.
    #[inline(always)]
    pub(super) fn sample(&self, nearby: &[Nearby], point: Vec3) -> Sample {
        let mut so_far = Sample { distance: FAR, gradient: Vec3::ZERO };
        for Nearby { shape, parts } in nearby {
            let term = &self.terms[*shape];
            let horizon = so_far.distance * term.sign + term.blend;
            let own = term.solid.sample(parts.clone(), point, horizon);
            if own.distance < horizon {
                let (distance, share) = term.combine(so_far.distance, own.distance);
                let gradient = so_far.gradient.lerp(own.gradient * term.sign, share);
                so_far = Sample { distance, gradient };
            }
        }
        so_far
    }

    /// What matters within `reach` of a point, and whether the surface may pass there.
    pub(super) fn cull(&self, nearby: &[Nearby], point: Vec3, reach: f32) -> (Vec<Nearby>, bool) {
        let mut kept = Vec::new();
        let (mut low, mut high) = (FAR, FAR);
        for mut near in nearby.iter().cloned() {
            let term = &self.terms[near.shape];
            let (own_low, own_high) = term.solid.range(&mut near.parts, point, reach);
            if term.sign > 0.0 {
                if own_low >= high + term.blend {
                    continue;
                }
                if own_high + term.blend <= low {
                    kept.clear();
                }
                (low, high) = (term.combine(low, own_low).0, term.combine(high, own_high).0);
            } else {
                if -own_low + term.blend <= low {
                    continue;
                }
                (low, high) = (term.combine(low, own_high).0, term.combine(high, own_low).0);
            }
            kept.push(near);
        }
        (kept, low <= 0.0 && high >= 0.0)
    }

    /// The added shape that a point is nearest to, or deepest in.
    pub(super) fn owner(&self, nearby: &[Nearby], point: Vec3) -> Nearby {
        if let [only] = nearby {
            return only.clone();
        }
        let (mut owner, mut least) = (self.whole(0), FAR);
        for near in nearby.iter().filter(|near| self.terms[near.shape].sign > 0.0) {
            let own = self.terms[near.shape].solid.sample(near.parts.clone(), point, least);
            if own.distance < least {
                (owner, least) = (near.clone(), own.distance);
            }
        }
        owner
    }

    pub(super) fn ownership(&self, owner: &Nearby, point: Vec3) -> Ownership {
        self.terms[owner.shape].solid.ownership(owner.parts.clone(), point)
    }

    /// How many times shorter than usual the edges at a point should be.
    pub(super) fn detail(&self, owner: &Nearby, point: Vec3) -> f32 {
        let base = self.terms[owner.shape].detail;
        self.detailed.iter().map(|&index| &self.terms[index]).fold(base, |detail, term| {
            let (low, high) = term.detail_bounds;
            if term.detail <= detail || point.cmplt(low).any() || point.cmpgt(high).any() {
                return detail;
            }
            let own = term.solid.sample(term.solid.parts(), point, term.detail_reach);
            let nearness = smoothstep(1.0 - own.distance / term.detail_reach);
            detail.max(base + (term.detail - base) * nearness)
        })
    }
}

impl Term {
    /// The quadratic smooth minimum (or maximum), and this term's share in its gradient.
    #[inline]
    fn combine(&self, so_far: f32, own: f32) -> (f32, f32) {
        let so_far = so_far * self.sign;
        let overlap = (1.0 - (so_far - own).abs() / self.blend).max(0.0);
        let distance = so_far.min(own) - 0.25 * overlap * overlap * self.blend;
        (distance * self.sign, if own < so_far { 1.0 - 0.5 * overlap } else { 0.5 * overlap })
    }
}
