//! A few points that stand for the convex hull of a body's skin.

use glam::{Vec3, Vec3A};

/// The most points in a hull. On a ball they leave gaps of up to 12% of its radius.
pub(super) const MAX_POINTS: usize = 40;
/// The hull is compared with the skin along this many directions: the axes, and a spiral.
const DIRECTIONS: usize = 6 + 378;
/// No point is added to close a gap of less than this share of the hull's diagonal.
const CLOSE_ENOUGH: f32 = 0.01;

/// Points in model space at rest. Each is a byte for each axis, so that bodies stay small.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Hull {
    steps: [[i8; 3]; MAX_POINTS],
    count: u8,
    middle: Vec3,
    step: Vec3,
}

impl Default for Hull {
    fn default() -> Self {
        Self { steps: [[0; 3]; MAX_POINTS], count: 0, middle: Vec3::ZERO, step: Vec3::ZERO }
    }
}

impl Hull {
    /// Takes, one at a time, the point that closes the widest gap between the hull and the skin.
    pub(super) fn around(points: &[Vec3]) -> Self {
        let Some(&first) = points.first() else { return Self::default() };
        if !points.iter().all(|point| point.is_finite()) {
            return Self { count: 1, middle: Vec3::NAN, ..Self::default() };
        }
        let (low, high) = points.iter().fold((first, first), |(a, b), &it| (a.min(it), b.max(it)));
        let mut hull =
            Self { middle: low.midpoint(high), step: (high - low) / 254.0, ..Self::default() };
        let directions: [Vec3; DIRECTIONS] = core::array::from_fn(direction);
        let furthest = directions.map(|way| {
            let further = |best: Vec3, &point: &Vec3| {
                if (point - best).dot(way) > 0.0 { point } else { best }
            };
            points.iter().fold(first, further)
        });
        let mut gaps = [f32::MAX; DIRECTIONS];
        for slot in 0..MAX_POINTS {
            let widest =
                (0..DIRECTIONS).fold(0, |best, at| if gaps[at] > gaps[best] { at } else { best });
            if gaps[widest] <= CLOSE_ENOUGH * low.distance(high) {
                break;
            }
            let steps =
                (furthest[widest] - hull.middle) / hull.step.max(Vec3::splat(f32::MIN_POSITIVE));
            hull.steps[slot] = steps.round().to_array().map(|it| it as i8);
            hull.count += 1;
            for ((gap, &point), way) in gaps.iter_mut().zip(&furthest).zip(directions) {
                *gap = gap.min((point - furthest[widest]).dot(way));
            }
        }
        hull
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Its points, as offsets from `origin`.
    #[inline]
    pub(super) fn offsets(&self, origin: Vec3) -> impl Iterator<Item = Vec3A> + Clone {
        let (middle, step) = (Vec3A::from(self.middle - origin), Vec3A::from(self.step));
        let steps = self.steps[..usize::from(self.count)].iter();
        steps.map(move |steps| middle + step * Vec3A::from(steps.map(f32::from)))
    }
}

/// The six along the axes, so that a flat sole is kept, and then a Fibonacci spiral over the sphere.
fn direction(index: usize) -> Vec3 {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let Some(turn) = index.checked_sub(6) else {
        return Vec3::AXES[index % 3] * if index < 3 { -1.0 } else { 1.0 };
    };
    let height = (2 * turn + 1) as f32 / (DIRECTIONS - 6) as f32 - 1.0;
    let (sine, cosine) = libm::sincosf(GOLDEN_ANGLE * turn as f32);
    let radius = crate::float::sqrt(1.0 - height * height);
    Vec3::new(radius * cosine, height, radius * sine)
}
