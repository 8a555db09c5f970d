//! Whatever a call is given, it either refuses and changes nothing, or gives a finite result. The
//! next good frames then recover. Set `PROPTEST_CASES` above 256 for a longer search.

mod chains;
mod legs;
mod physical;
mod poses;
mod reactions;
mod solvers;

use std::cell::Cell;
use std::fmt::Debug;
use std::time::Duration;

use ff_kinematics::glam::{Affine3A, Mat3, Quat, Vec3};
use ff_kinematics::{Error, IkPose, SolveReport};
use proptest::prelude::*;
use proptest::test_runner::{TestRng, TestRunner};

use crate::rig::{Rig, config};

const FRAME: Duration = Duration::from_millis(16);
/// Sizes on both sides of each limit, and those whose squares and cubes leave the range of `f32`.
const SIZES: [f32; 18] = [
    0.0,
    1e-44,
    1e-38,
    1e-30,
    1e-20,
    1e-14,
    1e-9,
    1e-5,
    1e-3,
    30.0,
    9e5,
    9e8,
    1e12,
    9e14,
    1e19,
    f32::MAX,
    f32::INFINITY,
    f32::NAN,
];

/// Spoils some of the good values that pass through it.
struct Wild {
    random: TestRng,
    /// One value in this many is spoilt.
    rarity: usize,
}

impl Wild {
    fn below(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn strikes(&mut self) -> bool {
        self.below(self.rarity) == 0
    }

    fn number(&mut self, good: f32) -> f32 {
        if self.strikes() { self.pick(&SIZES) * self.pick(&[1.0, 1.0, 1.0, -1.0]) } else { good }
    }

    /// Spoils one part, or the size of the whole.
    fn parts<const N: usize>(&mut self, mut good: [f32; N]) -> [f32; N] {
        let part = self.below(2 * N);
        if part < N {
            good[part] = self.number(good[part]);
            return good;
        }
        let factor = self.number(1.0);
        good.map(|value| value * factor)
    }

    fn vector(&mut self, good: Vec3) -> Vec3 {
        self.parts(good.to_array()).into()
    }

    /// Within half a metre of `centre` on each axis, if it is not spoilt.
    fn near(&mut self, centre: Vec3) -> Vec3 {
        let offset = [(); 3].map(|()| self.below(11) as f32 / 10.0 - 0.5);
        self.vector(centre + Vec3::from(offset))
    }

    fn rotation(&mut self, good: Quat) -> Quat {
        Quat::from_array(self.parts(good.to_array()))
    }

    fn turn(&mut self) -> Quat {
        let axis = self.pick(&[Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE.normalize()]);
        let angle = self.pick(&[0.0, 0.2, -1.0, std::f32::consts::PI]);
        self.rotation(Quat::from_axis_angle(axis, angle))
    }

    fn transform(&mut self, good: Affine3A) -> Affine3A {
        let matrix = Mat3::from_cols_array(&self.parts(good.matrix3.to_cols_array()));
        Affine3A::from_mat3_translation(matrix, self.vector(good.translation.into()))
    }

    fn motion(&mut self) -> Affine3A {
        self.transform(Affine3A::from_rotation_translation(
            Quat::from_rotation_y(0.02),
            Vec3::Z * 0.02,
        ))
    }

    fn weight(&mut self) -> f32 {
        let good = self.pick(&[1.0, 1.0, 0.5]);
        self.number(good)
    }

    fn index(&mut self, good: usize) -> usize {
        if self.strikes() { self.pick(&[0, 1, good ^ 1, 1000, usize::MAX]) } else { good }
    }

    fn time(&mut self) -> Duration {
        let [tick, second] = [Duration::from_nanos(1), Duration::from_secs(1)];
        self.pick(&[FRAME, FRAME, FRAME, Duration::ZERO, tick, second, second * !0, Duration::MAX])
    }

    /// Empties a list, or makes it one too short or long.
    fn resized<T: Clone>(&mut self, mut good: Vec<T>) -> Vec<T> {
        match self.below(6 * self.rarity) {
            0 => good.clear(),
            1 => drop(good.pop()),
            2 => good.extend(good.last().cloned()),
            _ => {}
        }
        good
    }

    /// Spoils a few entries of a list, and perhaps its length.
    fn list<T: Copy>(&mut self, good: &[T], spoil: impl Fn(&mut Self, T) -> T) -> Vec<T> {
        let mut list = good.to_vec();
        for _ in 0..good.len().min(4) {
            // Early joints move the most.
            let at = self.below(good.len());
            let at = self.pick(&[at, at / 4]);
            list[at] = spoil(self, list[at]);
        }
        self.resized(list)
    }

    fn rig(&mut self, good: &Rig) -> Rig {
        let parent = |wild: &mut Self, good| match wild.below(2 * wild.rarity) {
            0 => wild.pick(&[-1, 0, 3, -2, i16::MAX]),
            _ => good,
        };
        let mut rig = Rig {
            parents: self.list(&good.parents, parent),
            translations: self.list(&good.translations, Self::vector),
            rotations: self.list(&good.rotations, Self::rotation),
            scales: self.list(&good.scales, Self::vector),
        };
        if self.below(8 * self.rarity) == 0 {
            rig = Rig::chain(self.pick(&[0, 1, 12, 30]));
        }
        rig
    }

    /// A spoilt pose that forward kinematics accepts, which is what a solver can be given.
    fn pose(&mut self, good: &Rig) -> Rig {
        let rigs = std::iter::repeat_with(|| self.rig(good));
        rigs.take(1000).find(|rig| rig.write_model(&mut rig.blank_model()).is_ok()).unwrap()
    }

    /// Runs a solver on a spoilt pose. [`Rig::solve`] checks that the result is a valid one.
    fn solve(
        &mut self,
        good: &Rig,
        solver: impl FnOnce(&mut IkPose<'_>) -> Result<SolveReport, Error>,
    ) -> bool {
        let mut rig = self.pose(good);
        let report = rig.solve(solver);
        assert!(rig.model().iter().all(Affine3A::is_finite));
        assert!(report.iter().all(|report| report.residual.is_finite()), "{report:?}");
        report.is_ok()
    }
}

/// Runs a number of seeded trials. Each says whether its last wild call was accepted, and both
/// answers must be common.
fn trials(count: u32, trial: impl Fn(&mut Wild) -> bool) {
    let (cases, accepted) = (count * (ProptestConfig::default().cases / 256).max(1), Cell::new(0));
    let wilds = (3..30_usize).prop_perturb(|rarity, random| (rarity, random)).no_shrink();
    let result = TestRunner::new(ProptestConfig { cases, ..config() }).run(&wilds, |wild| {
        let (rarity, random) = wild;
        accepted.set(accepted.get() + u32::from(trial(&mut Wild { random, rarity })));
        Ok(())
    });
    result.unwrap();
    let share = f64::from(accepted.get()) / f64::from(cases);
    assert!((0.05..0.95).contains(&share), "{share} of the trials were accepted");
}

/// Looks at every number in a value, private ones too.
#[track_caller]
fn assert_finite(value: &impl Debug) {
    let text = format!("{value:?}");
    assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
}

/// Runs a call on a state, which a refusal must leave as it was.
#[track_caller]
fn guarded<S: Clone + PartialEq, T>(
    state: &mut S,
    call: impl FnOnce(&mut S) -> Result<T, Error>,
) -> Result<T, Error> {
    let before = state.clone();
    let result = call(state);
    assert!(result.is_ok() || *state == before, "{:?} changed the state", result.err());
    result
}
