//! Fitting one capsule to one joint's patch of skin.
//!
//! The loss is a quantile loss: a joint's own spots pay for their gap from the capsule, and every
//! spot, the neighbours' too, pays more steeply for its depth inside it.

use alloc::vec::Vec;

use glam::{Mat3, Vec3};

use super::scatter::Spot;

/// The most spots of its own that a patch keeps.
const MAX_SPOTS: usize = 400;
const STEPS: usize = 80;
/// The first step's length, in spreads, and the factor by which each shortens.
const STRIDE: f32 = 0.15;
const STRIDE_DECAY: f32 = 0.95;
/// In spreads. A thinner capsule is on a sheet, and stands for no volume.
const MIN_RADIUS: f32 = 0.02;

/// Lengths are in spreads from the centroid.
pub(super) struct Patch {
    centroid: Vec3,
    /// The root-mean-square distance of the joint's spots from their centroid.
    spread: f32,
    /// Positions and normals.
    own: Vec<(Vec3, Vec3)>,
    others: Vec<Vec3>,
}

#[derive(Clone, Copy, Default)]
struct Capsule {
    start: Vec3,
    end: Vec3,
    radius: f32,
}

impl Patch {
    pub(super) fn new(spots: &[Spot], joint: usize) -> Option<Self> {
        let own = || spots.iter().filter(|spot| spot.joint == joint);
        let (count, first) = (own().count(), own().next()?.position);
        let centroid = first + own().map(|spot| spot.position - first).sum::<Vec3>() / count as f32;
        let squares = || own().map(|spot| spot.position.distance_squared(centroid));
        let spread = libm::sqrtf(squares().sum::<f32>() / count as f32);
        let reach_squared = 4.0 * squares().fold(0.0, f32::max);
        let near = |spot: &&Spot| spot.position.distance_squared(centroid) < reach_squared;
        let others = spots.iter().filter(|spot| spot.joint != joint).filter(near);
        let local = |spot: &Spot| (spot.position - centroid) / spread;
        let stride = count.div_ceil(MAX_SPOTS);
        spread.is_normal().then(|| Self {
            centroid,
            spread,
            own: own().step_by(stride).map(|spot| (local(spot), spot.normal)).collect(),
            others: others.step_by(stride).map(local).collect(),
        })
    }

    /// The best capsule found by descent from a guess along each principal axis.
    pub(super) fn fit(&self, coverage: f32) -> Option<(Vec3, Vec3, f32)> {
        let depth_cost = (1.0 - coverage) / coverage;
        let fits = self.principal_axes().map(|axis| self.descend(self.guess(axis), depth_cost));
        let usable = fits.into_iter().filter(|(capsule, _)| self.is_behind_skin(capsule));
        let (Capsule { start, end, radius }, _) = usable.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let [start, end] = [start, end].map(|point| self.centroid + point * self.spread);
        Some((start, end, radius * self.spread))
    }

    fn principal_axes(&self) -> [Vec3; 3] {
        let outer = |&(p, _): &(Vec3, Vec3)| Mat3::from_cols(p * p.x, p * p.y, p * p.z);
        let covariance: Mat3 = self.own.iter().map(outer).sum();
        let longest = dominant_axis(covariance).unwrap_or(Vec3::X);
        let across = Mat3::IDENTITY - outer(&(longest, Vec3::ZERO));
        let second = dominant_axis(across * covariance * across);
        let second = second.unwrap_or_else(|| longest.any_orthonormal_vector());
        [longest, second, longest.cross(second)]
    }

    fn guess(&self, axis: Vec3) -> Capsule {
        let count = self.own.len() as f32;
        let from_axis =
            self.own.iter().map(|(point, _)| point.reject_from_normalized(axis).length());
        let radius = 0.6 * from_axis.sum::<f32>() / count;
        // A patch that covers one side only has its middle near the skin, not behind it.
        let centre = -radius * self.own.iter().map(|&(_, normal)| normal).sum::<Vec3>() / count;
        let along = || self.own.iter().map(|(point, _)| point.dot(axis));
        let [low, high] = [along().fold(0.0, f32::min), along().fold(0.0, f32::max)];
        Capsule { start: centre + 0.5 * low * axis, end: centre + 0.5 * high * axis, radius }
    }

    /// Descends with momentum, each end and the radius scaled by the recent size of its own slope,
    /// since the ends feel far fewer spots than the radius does. Returns the best seen, and its loss.
    fn descend(&self, mut capsule: Capsule, depth_cost: f32) -> (Capsule, f32) {
        let mut best = (capsule, f32::INFINITY);
        let (mut momenta, mut powers, mut stride) = ([Vec3::ZERO; 3], [0.0; 3], STRIDE);
        for _ in 0..STEPS {
            let (loss, slope) = self.loss(&capsule, depth_cost);
            if loss < best.1 {
                best = (capsule, loss);
            }
            let slopes = [slope.start, slope.end, Vec3::X * slope.radius];
            let [start, end, radius] = [0, 1, 2].map(|part| {
                momenta[part] = momenta[part].lerp(slopes[part], 0.3);
                powers[part] = 0.8 * powers[part] + 0.2 * slopes[part].length_squared();
                momenta[part] * (stride / libm::sqrtf(powers[part] + 1e-6))
            });
            capsule.start -= start;
            capsule.end -= end;
            capsule.radius = (capsule.radius - 0.5 * radius.x).max(0.0);
            stride *= STRIDE_DECAY;
        }
        best
    }

    /// The loss, and its slope with respect to each part of the capsule.
    fn loss(&self, capsule: &Capsule, depth_cost: f32) -> (f32, Capsule) {
        let (mut loss, mut slope) = (0.0, Capsule::default());
        let nearest = capsule.nearest();
        let mut add = |point: Vec3, gap_cost: f32| {
            let (along, offset) = nearest(point);
            let inside = offset.length_squared() < capsule.radius * capsule.radius;
            let cost = if inside { -depth_cost } else { gap_cost };
            if cost != 0.0 {
                let distance = offset.length().max(1e-6);
                let pull = offset * (cost / distance);
                loss += cost * (distance - capsule.radius);
                slope.start -= pull * (1.0 - along);
                slope.end -= pull * along;
                slope.radius -= cost;
            }
        };
        self.own.iter().for_each(|&(point, _)| add(point, 1.0));
        self.others.iter().for_each(|&point| add(point, 0.0));
        (loss, slope)
    }

    /// Whether the skin nearest to a capsule faces away from it, as it does not in the cup of an ear.
    fn is_behind_skin(&self, capsule: &Capsule) -> bool {
        let nearest = capsule.nearest();
        let vote = |&(point, normal): &(Vec3, Vec3)| {
            let offset = nearest(point).1;
            let nearness = capsule.radius / offset.length().max(capsule.radius);
            let square = nearness * nearness;
            (offset.normalize_or_zero().dot(normal) - 0.3) * square * square * square
        };
        capsule.radius > MIN_RADIUS && self.own.iter().map(vote).sum::<f32>() > 0.0
    }
}

impl Capsule {
    /// For a point: how far along the axis its nearest point is, from 0 to 1, and its offset from it.
    fn nearest(&self) -> impl Fn(Vec3) -> (f32, Vec3) {
        let axis = self.end - self.start;
        let per_length = axis / axis.length_squared().max(1e-12);
        move |point| {
            let along = (point - self.start).dot(per_length).clamp(0.0, 1.0);
            (along, point - self.start - axis * along)
        }
    }
}

/// The eigenvector of a covariance with the largest eigenvalue, by repeated squaring.
fn dominant_axis(mut matrix: Mat3) -> Option<Vec3> {
    for _ in 0..10 {
        matrix /= matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z;
        matrix *= matrix;
    }
    let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis].into_iter();
    columns.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?.try_normalize()
}
