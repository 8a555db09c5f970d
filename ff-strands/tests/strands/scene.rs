//! A furred shape to step, and ways to measure it.

use std::time::Duration;

use ff_strands::glam::{Affine3A, Vec3};
use ff_strands::{Detail, Fur, FurInput, Groom, GroomSettings, SimulationSettings};
use proptest::test_runner::{Config, RngSeed};

use crate::shapes::Shape;

pub(crate) const FRAME: Duration = Duration::from_nanos(16_666_667);
pub(crate) const BALL_RADIUS: f32 = 0.1;

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Counts that leave the last block of guides part full.
pub(crate) fn small() -> GroomSettings {
    GroomSettings::default().with_guide_count(203).with_strand_count(601)
}

#[derive(Clone)]
pub(crate) struct Scene {
    pub(crate) shape: Shape,
    pub(crate) groom: Groom,
    pub(crate) fur: Fur,
    pub(crate) settings: SimulationSettings,
    pub(crate) capsules: Vec<(Vec3, Vec3, f32)>,
}

impl Scene {
    pub(crate) fn with_groom(shape: Shape, groom: Groom) -> Self {
        let fur = Fur::new(&groom);
        let mut scene =
            Self { shape, groom, fur, settings: Default::default(), capsules: Vec::new() };
        scene.step(Duration::ZERO);
        scene
    }

    pub(crate) fn new(shape: Shape, look: GroomSettings) -> Self {
        let groom = Groom::grow(&shape.skin(), &look).unwrap();
        Self::with_groom(shape, groom)
    }

    pub(crate) fn ball(look: GroomSettings) -> Self {
        Self::new(Shape::ball(Vec3::ZERO, BALL_RADIUS, 8), look)
    }

    pub(crate) fn step_moving(&mut self, motion: Affine3A, time_step: Duration) {
        let body = FurInput::new(&self.shape.positions, &self.shape.normals)
            .with_capsules(&self.capsules)
            .with_motion(motion);
        self.fur.step(&self.groom, &self.settings, &body, time_step).unwrap();
    }

    pub(crate) fn step(&mut self, time_step: Duration) {
        self.step_moving(Affine3A::IDENTITY, time_step);
    }

    pub(crate) fn set_detail(&mut self, detail: Detail) {
        self.fur.set_detail(&self.groom, detail).unwrap();
    }

    pub(crate) fn run(&mut self, seconds: f32, time_step: Duration) {
        for _ in 0..(seconds / time_step.as_secs_f32()).round() as u32 {
            self.step(time_step);
        }
    }

    pub(crate) fn guides(&self) -> std::slice::Chunks<'_, Vec3> {
        self.fur.guide_points().chunks(self.groom.view().points_per_guide())
    }

    pub(crate) fn strands(&self) -> std::slice::Chunks<'_, Vec3> {
        self.fur.points().chunks(self.groom.view().points_per_guide())
    }

    pub(crate) fn tips(&self) -> Vec<Vec3> {
        self.guides().map(|guide| guide[guide.len() - 1]).collect()
    }

    /// The furthest that any guide point moves in one of the next steps.
    pub(crate) fn restlessness(&mut self, steps: impl IntoIterator<Item = Duration>) -> f32 {
        let movement = |time_step| {
            let before = self.fur.guide_points().to_vec();
            self.step(time_step);
            furthest(&before, self.fur.guide_points())
        };
        steps.into_iter().map(movement).fold(0.0, f32::max)
    }

    /// Every point is finite, and every segment is within 1% of its groomed length.
    pub(crate) fn assert_intact(&self) {
        assert!(self.fur.points().iter().all(|point| point.is_finite()));
        for (points, guide) in self.guides().zip(self.groom.view().guides()) {
            for pair in points.windows(2) {
                let stretch = pair[0].distance(pair[1]) * (points.len() - 1) as f32 / guide.length;
                assert!((stretch - 1.0).abs() < 0.01, "a segment is stretched by {stretch}");
            }
        }
    }
}

/// The largest distance between matching points. NaN if any is.
pub(crate) fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.distance(*b).abs()).max_by(f32::total_cmp).unwrap()
}

pub(crate) fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let values: Vec<f32> = values.into_iter().collect();
    assert!(!values.is_empty());
    values.iter().sum::<f32>() / values.len() as f32
}

pub(crate) fn mean_shift(from: &[Vec3], to: &[Vec3]) -> Vec3 {
    from.iter().zip(to).map(|(from, to)| to - from).sum::<Vec3>() / from.len() as f32
}

pub(crate) fn length(points: &[Vec3]) -> f32 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}
