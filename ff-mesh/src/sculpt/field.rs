//! The distance field of a whole sculpt. Lengths are in cells.

use alloc::vec::Vec;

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

/// Methods take `terms`: the indices, in order, of the shapes that matter near the point.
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
            let detail_reach = 2.0 + 0.5 * (blend + solid.ownership(low.midpoint(high)).girth);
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

    pub(super) fn all_terms(&self) -> Vec<usize> {
        (0..self.terms.len()).collect()
    }

    pub(super) fn distance(&self, terms: &[usize], point: Vec3) -> f32 {
        terms.iter().fold(FAR, |so_far, &index| {
            let term = &self.terms[index];
            term.combine(so_far, term.solid.sample(point).distance).0
        })
    }

    pub(super) fn sample(&self, terms: &[usize], point: Vec3) -> Sample {
        terms.iter().fold(Sample { distance: FAR, gradient: Vec3::ZERO }, |so_far, &index| {
            let term = &self.terms[index];
            let own = term.solid.sample(point);
            let (distance, share) = term.combine(so_far.distance, own.distance);
            Sample { distance, gradient: so_far.gradient.lerp(own.gradient * term.sign, share) }
        })
    }

    /// The terms that matter within `reach` of a point, and whether the surface may pass there.
    pub(super) fn cull(&self, terms: &[usize], point: Vec3, reach: f32) -> (Vec<usize>, bool) {
        let mut kept = Vec::new();
        let (mut low, mut high) = (FAR, FAR);
        for &index in terms {
            let term = &self.terms[index];
            let (own_low, own_high) = term.solid.range(point, reach);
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
            kept.push(index);
        }
        (kept, low <= 0.0 && high >= 0.0)
    }

    /// The added shape that a point is nearest to, or deepest in.
    pub(super) fn owner(&self, terms: &[usize], point: Vec3) -> usize {
        if let &[only] = terms {
            return only;
        }
        let added = terms.iter().filter(|&&index| self.terms[index].sign > 0.0);
        let distances = added.map(|&index| (index, self.terms[index].solid.sample(point).distance));
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
    }

    pub(super) fn ownership(&self, owner: usize, point: Vec3) -> Ownership {
        self.terms[owner].solid.ownership(point)
    }

    /// How many times shorter than usual the edges at a point should be.
    pub(super) fn detail(&self, owner: usize, point: Vec3) -> f32 {
        let base = self.terms[owner].detail;
        self.detailed.iter().map(|&index| &self.terms[index]).fold(base, |detail, term| {
            let (low, high) = term.detail_bounds;
            if term.detail <= detail || point.cmplt(low).any() || point.cmpgt(high).any() {
                return detail;
            }
            let nearness = smoothstep(1.0 - term.solid.sample(point).distance / term.detail_reach);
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
