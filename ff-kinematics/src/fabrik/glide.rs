//! Follows moving goals without popping.
//!
//! When limits trap a pose and a restart finds an answer far away, the pose that is shown glides
//! there over several solves, while the answer itself goes on following the goals.

use core::f32::consts::PI;
use core::time::Duration;

use heapless::Vec;

use super::rotation::turn_between;
use super::search::{Restarts, Search, Start};
use super::tree::{Goal, Placed, Tree};
use super::{FabrikSettings, MAX_TREE_CHAINS};
use crate::SolveReport;

/// The move of the goals, as a share of the tree's size, for which `max_turn` is stated.
const SMALL_MOVE: f32 = 0.002;
/// The time for which it is stated, and which a solve with no time step counts as.
pub(super) const FRAME: Duration = Duration::from_nanos(16_666_667);
/// How fast joints drift back from their stops, per tree's size that the goals move. This keeps
/// room to move in hand, so that few paths end in a trap.
const RELAXATION: f32 = 3.0;
/// Goals are brought within this many times the tree's size, where a step still shows in an `f32`.
const FAR: f32 = 64.0;

/// What one tree remembers between solves, besides its poses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Progress {
    /// Whether the answer differs from the pose that is shown.
    pub(super) is_gliding: bool,
    /// The caution of a descent that ran out of iterations.
    cut_short: Option<f32>,
    /// Solves in a row that found no answer.
    failures: u32,
    /// What a search that ran out of iterations has yet to try. The pose of a restart that has begun
    /// is kept in the place of the answer.
    #[cfg_attr(feature = "serde", serde(default))]
    restarts: Option<Restarts>,
}

impl Progress {
    /// Whether a solve for the same goals would have more to do.
    pub(super) fn is_unfinished(&self) -> bool {
        self.is_gliding || self.cut_short.is_some() || self.restarts.is_some()
    }

    /// Solves for goals that have moved by `moved`, or for new goals if that is `None`. `answer`
    /// matters only while it is unfinished. `prepare` may change the pose that a warm search starts from,
    /// and is told the move as a share of the tree's size.
    #[inline]
    pub(super) fn follow(
        &mut self,
        tree: &Tree,
        settings: &FabrikSettings,
        moved: Option<f32>,
        time_step: Duration,
        [shown, answer]: [&mut [Placed]; 2],
        prepare: impl FnOnce(&mut [Placed], f32),
    ) -> SolveReport {
        let (mut near_goals, mut near_tree) = (Vec::<Goal, MAX_TREE_CHAINS>::new(), *tree);
        let far = FAR * tree.size;
        if !tree.free_base && tree.goals.iter().any(|goal| goal.position.length() > far) {
            let nearer =
                |goal: &Goal| Goal { position: goal.position.clamp_length_max(far), ..*goal };
            near_goals.extend(tree.goals.iter().map(nearer));
            near_tree.goals = &near_goals;
        }
        let mut search = Search::new(&near_tree, settings, moved.and(self.cut_short));
        let moved = moved.map(|moved| moved / tree.size);
        let miss = if let Some(moved) = moved {
            tree.with_blank(|trial| {
                trial.copy_from_slice(answer);
                if !self.is_gliding {
                    answer.copy_from_slice(shown);
                }
                prepare(answer, moved);
                let max_turn =
                    settings.max_turn * (moved / SMALL_MOVE).max(time_step.div_duration_f32(FRAME));
                let is_limited = settings.max_turn < PI && max_turn < PI;
                self.pursue(
                    &mut search,
                    settings,
                    moved,
                    is_limited.then_some(max_turn),
                    [shown, answer, trial],
                );
            });
            tree.miss(shown)
        } else {
            let miss = search.run(shown, answer, Start::Cold);
            (self.is_gliding, self.failures) = (false, u32::from(miss.worst > settings.tolerance));
            if near_goals.is_empty() { miss } else { tree.miss(shown) }
        };
        (self.cut_short, self.restarts) = (search.cut_short, search.restarts);
        let arrived = miss.worst <= settings.tolerance;
        SolveReport { arrived, residual: miss.worst, iterations: search.iterations }
    }

    /// Searches on from `answer`, and moves `shown` to what is found, or toward it.
    fn pursue(
        &mut self,
        search: &mut Search,
        settings: &FabrikSettings,
        moved: f32,
        max_turn: Option<f32>,
        [shown, answer, trial]: [&mut [Placed]; 3],
    ) {
        let tree = search.tree;
        let start = match (self.restarts, self.failures) {
            _ if moved > 50.0 * SMALL_MOVE => Start::Cold,
            (Some(restarts), _) => {
                // The base may have turned since.
                tree.place(trial);
                Start::Resumed { restarts, has_moved: moved > 0.0 }
            }
            (None, 0) => Start::Warm,
            (None, round) => Start::Stuck { round: round - 1 },
        };
        let found = search.run(answer, trial, start).worst <= settings.tolerance;
        self.failures = if found { 0 } else { self.failures.wrapping_add(1) };
        let max_turn = max_turn.filter(|&most| furthest_turn(shown, answer) > most);
        self.is_gliding = max_turn.is_some();
        if let Some(max_turn) = max_turn {
            // The answer needs its place, so a restart that has begun will begin again.
            search.restarts.iter_mut().for_each(|restarts| restarts.attempt = None);
            tree.with_blank(|corrected| {
                tree.with_blank(|detour| {
                    glide(search, shown, answer, max_turn, [trial, corrected, detour])
                })
            });
        } else {
            shown.copy_from_slice(answer);
            if search.restarts.is_some_and(|restarts| restarts.attempt.is_some()) {
                answer.copy_from_slice(trial);
            }
        }
    }
}

/// Eases the joints that have goals beyond them away from their stops.
pub(super) fn relax(tree: &Tree, pose: &mut [Placed], moved: f32) {
    let amount = (RELAXATION * moved).min(0.25);
    tree.with_pulled(|pulled| {
        tree.place_with(pose, |bone, _, placed| {
            if pulled[bone] {
                tree.links[bone].limit.relax(placed.local, amount)
            } else {
                placed.local
            }
        });
    });
}

fn furthest_turn(from: &[Placed], to: &[Placed]) -> f32 {
    from.iter().zip(to).map(|(a, b)| turn_between(a.rotation, b.rotation)).fold(0.0, f32::max)
}

/// How far apart two poses are, by the ways that the joints allow.
fn separation(tree: &Tree, a: &[Placed], b: &[Placed]) -> f32 {
    // The whole way may be over half a turn, which two rotations cannot show.
    let turns = tree.links.iter().zip(a).zip(b).map(|((link, a), b)| {
        4.0 * turn_between(a.local, link.limit.blend(a.local, b.local, 0.25))
    });
    crate::float::sqrt(turns.map(|turn| turn * turn).sum())
}

/// Moves `shown` towards `answer`, turning no bone by more than `max_turn`.
#[inline(never)]
fn glide(
    search: &mut Search,
    shown: &mut [Placed],
    answer: &[Placed],
    max_turn: f32,
    [direct, corrected, detour]: [&mut [Placed]; 3],
) {
    let tree = search.tree;
    approach(tree, shown, answer, max_turn, direct);

    // A way that keeps the tips near their goals is better, so long as it makes headway.
    corrected.copy_from_slice(direct);
    search.descend(corrected, tree.miss(corrected), 3, true);
    approach(tree, shown, corrected, max_turn, detour);
    let before = separation(tree, shown, answer);
    let headway = |pose: &[Placed]| before - separation(tree, pose, answer);
    let is_better = headway(detour) > 0.25 * headway(direct).abs();
    shown.copy_from_slice(if is_better { detour } else { direct });
}

/// Writes the pose furthest along the way from `from` to `to` that turns no bone by more than
/// `max_turn`.
fn approach(tree: &Tree, from: &[Placed], to: &[Placed], max_turn: f32, pose: &mut [Placed]) {
    let mut amount = 1.0;
    // Where a levelled frame flips, no step is small enough, and the last is taken anyway.
    for _ in 0..8 {
        pose[0].start = from[0].start.lerp(to[0].start, amount);
        tree.place_with(pose, |bone, _, _| {
            tree.links[bone].limit.blend(from[bone].local, to[bone].local, amount)
        });
        let turn = furthest_turn(from, pose);
        if turn <= max_turn {
            break;
        }
        amount = (amount * 0.95 * max_turn / turn).max(1e-3 * max_turn);
    }
}
