//! The stages of one solve: FABRIK, then least squares, then restarts. The best pose is kept.

use super::least_squares::Model;
use super::tree::{Miss, Placed, Tree};
use super::{FabrikSettings, passes, rope};

/// Whatever the settings, a solve ends within about a second.
const MAX_ITERATIONS: u32 = 100_000;
/// FABRIK passes before least squares takes over, for a tree with limits.
const PASSES: u32 = 2;
/// The damping is the caution times the miss, so that it fades as the tips arrive. It starts here.
const CAUTION: f32 = 0.1;
/// A miss below this share of the tree's size is rounding, which no restart will cure.
const ROUNDING: f32 = 4e-6;
/// A restart that does not arrive must be nearer by this share of the tree's size to be kept, so
/// that an unreachable target does not toss the pose between near equals. A cold search has no
/// pose to be true to, and asks for much less.
const WORTH_A_CHANGE: f32 = 0.02;
/// How far the first restarts go from the best pose towards a scattered one. Near answers come
/// first, since they disturb an animation least.
const BOLDNESS: [f32; 3] = [0.04, 0.4, 0.7];

/// What a search starts from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Start {
    /// Any pose.
    Cold,
    /// The answer for goals close by.
    Warm,
    /// The best pose for goals close by, which restarts did not improve. A few more are tried,
    /// different for each `round`.
    Stuck { round: u32 },
    /// The best pose of a search that ran out of iterations, for the same goals or ones close by.
    Resumed { restarts: Restarts, has_moved: bool },
}

/// The restarts that a search has yet to finish.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Restarts {
    /// The number of the next scattered pose.
    next: u32,
    left: u32,
    is_cold: bool,
    /// The descent from that pose, if it has begun.
    pub(super) attempt: Option<Descent>,
}

/// Where a run of least squares has got to, besides its pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Descent {
    caution: f32,
    slow_steps: u32,
}

impl Descent {
    const FRESH: Self = Self { caution: CAUTION, slow_steps: 0 };
}

/// One solve of one tree, with its count of iterations.
pub(super) struct Search<'a> {
    pub(super) tree: &'a Tree<'a>,
    settings: &'a FabrikSettings,
    pub(super) iterations: u32,
    /// The caution with which the best pose's descent goes on, if the iterations ran out in it.
    resumed: Option<f32>,
    /// The same, for the next solve.
    pub(super) cut_short: Option<f32>,
    /// What is left for the next solve.
    pub(super) restarts: Option<Restarts>,
}

impl<'a> Search<'a> {
    /// `cut_short` is that of the search that this one carries on from.
    pub(super) fn new(
        tree: &'a Tree<'a>,
        settings: &'a FabrikSettings,
        cut_short: Option<f32>,
    ) -> Self {
        Self { tree, settings, iterations: 0, resumed: cut_short, cut_short: None, restarts: None }
    }

    fn budget(&self) -> u32 {
        self.settings.max_iterations.min(MAX_ITERATIONS)
    }

    fn left(&self) -> u32 {
        self.budget() - self.iterations
    }

    fn has_arrived(&self, miss: Miss) -> bool {
        miss.worst <= self.settings.tolerance
    }

    /// Moves `pose` as near to the goals as it can. `trial` is scratch, which holds the pose of an
    /// unfinished restart from one solve to the next.
    #[inline(always)]
    pub(super) fn run(&mut self, pose: &mut [Placed], trial: &mut [Placed], start: Start) -> Miss {
        let tree = self.tree;
        let mut miss = tree.miss(pose);
        if self.has_arrived(miss) || self.left() == 0 {
            return miss;
        }
        if matches!(start, Start::Resumed { has_moved: false, .. }) {
            // The first stages have had their turn.
        } else if let (true, false, [goal]) = (tree.is_rope, tree.free_base, tree.goals)
            && goal.bone + 1 == pose.len()
        {
            let (tolerance, budget) = (self.settings.tolerance, self.left());
            self.iterations +=
                rope::solve(tree, pose, goal.position, miss.worst, tolerance, budget);
            miss = tree.miss(pose);
            if self.has_arrived(miss) || goal.position.length() >= tree.size {
                return miss;
            }
        } else if matches!(start, Start::Cold) || tree.free_base {
            miss = tree.with_blank(|trial| self.fabrik(pose, trial, miss));
        }
        self.refine(pose, trial, miss, start)
    }

    #[inline(never)]
    fn fabrik(&mut self, pose: &mut [Placed], trial: &mut [Placed], mut miss: Miss) -> Miss {
        trial.copy_from_slice(pose);
        for _ in 0..PASSES.min(self.left()) {
            self.iterations += 1;
            passes::pass(self.tree, trial);
            let new = self.tree.miss(trial);
            if new.total < miss.total {
                pose.copy_from_slice(trial);
                miss = new;
            }
            if self.has_arrived(miss) {
                break;
            }
        }
        miss
    }

    #[inline(never)]
    fn refine(
        &mut self,
        pose: &mut [Placed],
        trial: &mut [Placed],
        mut miss: Miss,
        start: Start,
    ) -> Miss {
        let mut restarts = self.restarts_for(start);
        let may_restart = restarts.left > 0;
        if self.resumed.is_some() || !matches!(start, Start::Resumed { has_moved: false, .. }) {
            let descent = Descent { caution: self.resumed.unwrap_or(CAUTION), slow_steps: 0 };
            let (new, rest) = self.descend_from(pose, miss, self.left(), may_restart, descent);
            (miss, self.cut_short) = (new, rest.map(|rest| rest.caution));
        }
        if may_restart && self.cut_short.is_none() {
            miss = self.restart(&mut restarts, pose, trial, miss);
            let (new, rest) = self.descend_from(pose, miss, self.left(), false, Descent::FRESH);
            (miss, self.cut_short) =
                (new, rest.filter(|_| restarts.left == 0).map(|rest| rest.caution));
        }
        let has_more = restarts.left > 0 || self.cut_short.is_some();
        self.restarts = (has_more && !self.has_arrived(miss)).then_some(restarts);
        miss
    }

    fn restarts_for(&self, start: Start) -> Restarts {
        let (tree, most) = (self.tree, self.settings.max_restarts);
        let (next, left) = match start {
            Start::Resumed { restarts, .. } => {
                return Restarts { left: restarts.left.min(most), ..restarts };
            }
            Start::Stuck { round } => (round.wrapping_mul(2), most.min(2)),
            Start::Cold | Start::Warm => (0, most),
        };
        let is_beyond_reach =
            !tree.free_base && tree.goals.iter().any(|goal| goal.position.length() > tree.size);
        let left = if is_beyond_reach { left.min(4) } else { left };
        Restarts { next, left, is_cold: matches!(start, Start::Cold), attempt: None }
    }

    /// Descends from scattered poses until one arrives, or they or the iterations run out.
    fn restart(
        &mut self,
        restarts: &mut Restarts,
        pose: &mut [Placed],
        trial: &mut [Placed],
        mut miss: Miss,
    ) -> Miss {
        let tree = self.tree;
        let worth_a_change = if restarts.is_cold { 0.05 * WORTH_A_CHANGE } else { WORTH_A_CHANGE };
        // Kept back for finishing the best pose, should no attempt arrive.
        let reserve = self.budget() / 10;
        while restarts.left > 0 && self.left() > reserve {
            if self.has_arrived(miss) || miss.worst < ROUNDING * tree.size {
                (restarts.left, restarts.attempt) = (0, None);
                break;
            }
            let descent = restarts.attempt.unwrap_or_else(|| {
                self.iterations += 1;
                trial.copy_from_slice(pose);
                self.scatter(trial, restarts.next);
                Descent::FRESH
            });
            let (new, rest) =
                self.descend_from(trial, tree.miss(trial), self.left() - reserve, true, descent);
            restarts.attempt = rest;
            let is_nudge = restarts.next == 0;
            let margin =
                if is_nudge { 0.0 } else { (worth_a_change * tree.size).min(0.5 * miss.total) };
            if self.has_arrived(new) || new.total < miss.total - margin {
                pose.copy_from_slice(trial);
                miss = new;
            }
            if rest.is_none() {
                (restarts.next, restarts.left) = (restarts.next.wrapping_add(1), restarts.left - 1);
            }
        }
        miss
    }

    /// Least squares for at most `budget` iterations, none of which makes `pose` worse. A `hasty`
    /// descent gives up once it looks unlikely to arrive.
    pub(super) fn descend(
        &mut self,
        pose: &mut [Placed],
        miss: Miss,
        budget: u32,
        hasty: bool,
    ) -> Miss {
        self.descend_from(pose, miss, budget, hasty, Descent::FRESH).0
    }

    /// [`Self::descend`], which also says where it had got to if the budget ran out.
    fn descend_from(
        &mut self,
        pose: &mut [Placed],
        miss: Miss,
        budget: u32,
        hasty: bool,
        descent: Descent,
    ) -> (Miss, Option<Descent>) {
        if self.has_arrived(miss) {
            return (miss, None);
        }
        let tree = self.tree;
        tree.with_blank(|trial| {
            Model::lend(tree, |model| {
                self.iterate(model, [pose, trial], miss, budget, hasty, descent)
            })
        })
    }

    fn iterate(
        &mut self,
        mut model: Model<'_>,
        [pose, trial]: [&mut [Placed]; 2],
        mut miss: Miss,
        budget: u32,
        hasty: bool,
        Descent { mut caution, mut slow_steps }: Descent,
    ) -> (Miss, Option<Descent>) {
        let tree = self.tree;
        let mut is_stale = true;
        for _ in 0..budget.min(self.left()) {
            self.iterations += 1;
            if is_stale {
                model.linearise(tree, pose);
            }
            trial.copy_from_slice(pose);
            model.step(tree, trial, (caution * miss.total / tree.size).max(1e-7));
            let new = tree.miss(trial);
            let gain = miss.total - new.total;
            is_stale = gain > 0.0;
            if is_stale {
                pose.copy_from_slice(trial);
                miss = new;
                caution = (caution * 0.4).max(0.002);
            } else {
                caution *= 6.0;
            }
            slow_steps = if gain > 0.04 * miss.total { 0 } else { slow_steps + 1 };
            let has_stalled = gain.abs() <= self.settings.stall_threshold || caution > 1e4;
            if self.has_arrived(miss) || has_stalled || (hasty && slow_steps >= 4) {
                return (miss, None);
            }
        }
        (miss, Some(Descent { caution, slow_steps }))
    }

    /// Moves `pose` towards the scattered pose with this number.
    fn scatter(&self, pose: &mut [Placed], number: u32) {
        let tree = self.tree;
        let boldness = BOLDNESS.get(number as usize).copied().unwrap_or(1.0);
        let side = tree.anchor.conjugate() * tree.goals[0].position.normalize_or_zero();
        tree.with_pulled(|pulled| {
            tree.place_with(pose, |bone, _, placed| {
                let limit = &tree.links[bone].limit;
                // The first restart bows a straight chain, with every joint bent the same way.
                let picks = if number == 0 { [0.5, 0.0, 0.0] } else { picks(number, bone as u32) };
                let scattered = || limit.blend(placed.local, limit.pick(picks, side), boldness);
                if pulled[bone] { scattered() } else { placed.local }
            })
        });
    }
}

/// Three well-mixed numbers from −1 to 1. Restarts come in opposite pairs, which covers both sides
/// of every joint sooner than chance would.
fn picks(number: u32, bone: u32) -> [f32; 3] {
    let pair = number.div_ceil(2);
    let [bend, bearing, twist] = [0, 1, 2].map(|index| {
        let mut bits = pair.wrapping_mul(0x9E37_79B9).wrapping_add(3 * bone + index);
        for multiplier in [0x85EB_CA6B, 0xC2B2_AE35, 0x27D4_EB2F] {
            bits = (bits ^ (bits >> 15)).wrapping_mul(multiplier);
        }
        (bits >> 8) as f32 / (1 << 23) as f32 - 1.0
    });
    if number % 2 == 1 { [bend, bearing, twist] } else { [-bend, bearing + 1.0, -twist] }
}
