//! Carries one frame's correction of a skeleton's pose into the next.

use core::time::Duration;

use glam::{Quat, Vec3};
use heapless::Vec;

use super::{Problem, SkeletonChains};
use crate::fabrik::glide::{FRAME, Progress, relax};
use crate::fabrik::rotation::turn_between;
use crate::fabrik::tree::{Goal, Placed, Tree};
use crate::fabrik::{Error, FabrikSettings, MAX_TREE_CHAINS};
use crate::turn::distance;
use crate::{IkPose, SolveReport, check};

/// How fast a correction fades back into the animation, per tree's size that things move.
const FADE: f32 = 2.0;

/// One joint's local rotations in the last frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Turns {
    incoming: Quat,
    shown: Quat,
    answer: Quat,
}

/// What [`SkeletonChains`] did to the last frame's pose, so that the next follows without popping.
/// A copy is a snapshot.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SkeletonState<const N: usize> {
    turns: Vec<Turns, N>,
    /// Each tip's goal, if it had one.
    goals: Vec<Option<Vec3>, MAX_TREE_CHAINS>,
    /// How far the incoming pose was from its goals.
    incoming_miss: f32,
    /// How far the shown pose was from them.
    residual: f32,
    settings: Option<FabrikSettings>,
    progress: Progress,
}

impl<const N: usize> SkeletonState<N> {
    /// As [`SkeletonChains::solve`], but starting from the last frame's correction, laid over this
    /// frame's pose. The correction fades wherever it is not needed, so the pose does not drift from
    /// the animation. The pose may also be the last frame's result.
    ///
    /// # Errors
    ///
    /// As for [`SkeletonChains::solve`], and if the state was last used with other chains.
    pub fn solve(
        &mut self,
        chains: &SkeletonChains<N>,
        targets: &[Option<Vec3>],
        weight: f32,
        settings: &FabrikSettings,
        pose: &mut IkPose<'_>,
    ) -> Result<SolveReport, Error> {
        self.step(chains, targets, weight, settings, FRAME, pose)
    }

    /// [`solve`](Self::solve) for a frame of any length, where that counts as a sixtieth of a
    /// second. A glide out of a dead end then takes as long at any frame rate.
    ///
    /// # Errors
    ///
    /// As for [`solve`](Self::solve).
    pub fn step(
        &mut self,
        chains: &SkeletonChains<N>,
        targets: &[Option<Vec3>],
        weight: f32,
        settings: &FabrikSettings,
        time_step: Duration,
        pose: &mut IkPose<'_>,
    ) -> Result<SolveReport, Error> {
        settings.check()?;
        check::share("weight", weight)?;
        if targets.len() != chains.tips.len() {
            return Err(Error::LengthMismatch {
                name: "targets",
                expected: chains.tips.len(),
                found: targets.len(),
            });
        }
        let shape = (self.turns.len(), self.goals.len());
        if shape != (0, 0) && shape != (chains.members.len(), targets.len()) {
            return Err(Error::WrongStructure);
        }
        let problem = Problem::new(chains, pose)?;
        let mut goals = Vec::<Goal, MAX_TREE_CHAINS>::new();
        let mut positions = Vec::new();
        for (chain, target) in targets.iter().enumerate() {
            let goal = target.map(|target| problem.goal(chain, target)).transpose()?;
            goals.extend(goal);
            positions.extend([goal.map(|goal| goal.position.into())]);
        }

        let mut iterations = 0;
        if goals.is_empty() || weight == 0.0 {
            self.reset();
        } else {
            let (tree, settings) = (problem.tree(&goals), settings.scaled(1.0 / problem.scale()));
            let mut shown = problem.incoming.clone();
            iterations = self.follow(&tree, positions, &settings, time_step, &mut shown);
            problem.write(&tree, &shown, weight, pose);
        }
        let miss = |(&(tip, _), target): (&(usize, usize), &Option<Vec3>)| {
            Some(distance(pose.position(tip), (*target)?))
        };
        let residual = chains.tips.iter().zip(targets).filter_map(miss).fold(0.0, f32::max);
        Ok(SolveReport { arrived: residual <= settings.tolerance, residual, iterations })
    }

    /// Forgets the last frame, so that the next solve starts from its pose alone. Call it at a cut.
    pub fn reset(&mut self) {
        *self = Self::default();
    }

    /// Turns the incoming pose into the one to show, and returns the iterations used.
    fn follow(
        &mut self,
        tree: &Tree,
        goals: Vec<Option<Vec3>, MAX_TREE_CHAINS>,
        settings: &FabrikSettings,
        time_step: Duration,
        shown: &mut [Placed],
    ) -> u32 {
        let limit = |bone: usize| &tree.links[bone].limit;
        let is_last_result = self.turns.iter().zip(&*shown).all(|(last, now)| {
            // Looser than rounding, and far tighter than a frame of animation.
            turn_between(last.shown, now.local) < 1e-4
        });
        tree.place_with(shown, |bone, _, placed| limit(bone).clamp(placed.local));
        let incoming: Vec<Placed, N> = shown.iter().copied().collect();
        let (mut answer, miss) = (incoming.clone(), tree.miss(&incoming).total);

        let mut moved = (!self.turns.is_empty()).then_some(0.0_f32);
        for pair in self.goals.iter().zip(&goals) {
            moved = match pair {
                (Some(last), Some(now)) => moved.map(|moved| moved.max(last.distance(*now))),
                (None, Some(_)) => None,
                (_, None) => moved,
            };
        }
        if let Some(moved) = &mut moved {
            if is_last_result {
                tree.place_with(&mut answer, |bone, _, _| self.turns[bone].answer);
            } else {
                let lay_over = |bone: usize, last: Quat| {
                    let correction = last * self.turns[bone].incoming.conjugate();
                    limit(bone).clamp(correction * incoming[bone].local)
                };
                tree.place_with(shown, |bone, _, _| lay_over(bone, self.turns[bone].shown));
                tree.place_with(&mut answer, |bone, _, _| lay_over(bone, self.turns[bone].answer));
                let turns = self.turns.iter().zip(&incoming);
                let turns = turns.map(|(last, now)| turn_between(last.incoming, now.local));
                *moved += tree.size * turns.fold(0.0, f32::max);
            }
        }

        // A correction shrinks with the miss that it corrects, and is gone when that is.
        let spare = if miss < self.incoming_miss { 1.0 - miss / self.incoming_miss } else { 0.0 };
        let prepare = |pose: &mut [Placed], moved: f32| {
            if is_last_result {
                return relax::<N>(tree, pose, moved);
            }
            let amount = (spare + FADE * moved).min(1.0);
            tree.place_with(pose, |bone, _, placed| {
                limit(bone).blend(placed.local, incoming[bone].local, amount)
            });
        };
        // A little inside the tolerance, so that the rounding in writing the pose leaves it there.
        let settings = settings.with_tolerance(0.9 * settings.tolerance);
        let is_same = moved == Some(0.0) && self.goals == goals && self.settings == Some(settings);
        // Bones may have changed their lengths, which only the miss shows.
        let mut iterations = 0;
        if !is_same || self.progress.is_unfinished() || tree.miss(shown).worst > self.residual {
            let poses = [&mut *shown, &mut answer];
            iterations = self
                .progress
                .follow::<N>(tree, &settings, moved, time_step, poses, prepare)
                .iterations;
            // Room for rounding, so that a pose which cannot arrive is still left alone.
            self.residual = tree.miss(shown).worst + 1e-5 * tree.size;
            self.turns = (0..shown.len())
                .map(|bone| Turns {
                    incoming: incoming[bone].local,
                    shown: shown[bone].local,
                    answer: answer[bone].local,
                })
                .collect();
            (self.goals, self.incoming_miss, self.settings) = (goals, miss, Some(settings));
        }
        iterations
    }
}
