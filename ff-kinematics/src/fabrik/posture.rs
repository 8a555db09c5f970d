//! Where the bones of a structure are now.

use core::time::Duration;

use glam::{Quat, Vec3, Vec3A};
use heapless::Vec;

use super::glide::{FRAME, Progress, relax};
use super::rotation::turn_between;
use super::tree::{Goal, Placed, Tree};
use super::{Bone, Error, FabrikSettings, MAX_TREE_CHAINS, Structure};
use crate::SolveReport;
use crate::check::{MAX_LENGTH_SQUARED, in_range};

/// What the tip of a chain follows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Target {
    /// The target that is passed to [`Posture::solve`].
    Shared,
    /// This point, in world space.
    Own(Vec3),
    /// Nothing. The chain keeps its shape, unless branches pull it.
    None,
}

/// Where one bone is, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Segment {
    /// The chain's index.
    pub chain: usize,
    /// The bone's index in that chain.
    pub bone: usize,
    /// The end nearer the base.
    pub start: Vec3,
    /// The end nearer the tip.
    pub end: Vec3,
    /// The unit direction, which even a bone of no length has.
    pub direction: Vec3,
    /// The rotation from the rest pose, twist included.
    pub rotation: Quat,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Tip {
    target: Target,
    /// The target of the last solve, from the tree's base.
    solved_for: Option<Vec3>,
}

/// Where a tree stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Stand {
    pub(super) origin: Vec3A,
    pub(super) anchor: Quat,
    /// The anchor in the last solve.
    solved_at: Quat,
    progress: Progress,
    residual: f32,
}

/// The pose of a [`Structure`], and what its chains follow. Each solve starts from the last.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Posture<const N: usize> {
    pub(super) shown: Vec<Placed, N>,
    /// Where a gliding tree is going.
    answers: Vec<Placed, N>,
    tips: Vec<Tip, N>,
    pub(super) stands: Vec<Stand, N>,
    settings: Option<FabrikSettings>,
    /// A hash of the structure's bones.
    fingerprint: u32,
}

impl<const N: usize> Posture<N> {
    /// The rest pose.
    pub fn new(structure: &Structure<N>) -> Self {
        structure.rest.clone()
    }

    /// Goes back to what [`new`](Self::new) gives, bases and targets included. The next solve may
    /// turn bones by any amount.
    pub fn reset(&mut self, structure: &Structure<N>) {
        // Field by field, to copy only the room that is in use.
        fn refill<T: Copy, const N: usize>(to: &mut Vec<T, N>, from: &Vec<T, N>) {
            match (&mut **to, &**from) {
                // Most structures have one chain, for which a call to copy costs more than the copy.
                ([to], [from]) => *to = *from,
                (room, _) if room.len() == from.len() => room.copy_from_slice(from),
                _ => to.clone_from(from),
            }
        }
        let Self { shown, answers, tips, stands, settings, fingerprint } = &structure.rest;
        refill(&mut self.shown, shown);
        refill(&mut self.answers, answers);
        refill(&mut self.tips, tips);
        refill(&mut self.stands, stands);
        (self.settings, self.fingerprint) = (*settings, *fingerprint);
    }

    /// Chooses what one chain follows from now on.
    ///
    /// # Errors
    ///
    /// If there is no such chain, or the target is not finite.
    pub fn set_target(&mut self, chain: usize, target: Target) -> Result<(), Error> {
        let chain_count = self.tips.len();
        let tip = self.tips.get_mut(chain).ok_or(Error::NoSuchChain { chain, chain_count })?;
        if matches!(target, Target::Own(point) if !in_range(point)) {
            return Err(Error::InvalidTarget { chain: Some(chain) });
        }
        tip.target = target;
        Ok(())
    }

    /// Moves a fixed or free base, and all that hangs from it. `rotation` counts from the rest pose.
    ///
    /// # Errors
    ///
    /// If there is no such chain, it hangs from another, or a value is not finite.
    pub fn set_base(
        &mut self,
        structure: &Structure<N>,
        chain: usize,
        position: Vec3,
        rotation: Quat,
    ) -> Result<(), Error> {
        self.check(structure)?;
        let found = structure.chain(chain)?;
        let group = &structure.groups[found.tree];
        if !found.is_trunk || group.host.is_some() {
            return Err(Error::BaseIsAttached { chain });
        }
        let normalisable = 1.0 / MAX_LENGTH_SQUARED..=MAX_LENGTH_SQUARED;
        if !in_range(position) || !normalisable.contains(&rotation.length_squared()) {
            return Err(Error::InvalidBase { chain });
        }
        if group.free_base {
            self.recentre(structure, found.tree);
        }
        self.stand(structure, found.tree, position.into(), rotation.normalize());
        for later in found.tree + 1..self.stands.len() {
            self.ride(structure, later);
        }
        Ok(())
    }

    /// Moves every chain's tip as near to its target as the limits allow. `shared` is a point in
    /// world space, or `None`.
    ///
    /// The report has the worst residual and the iterations of all trees. A tree whose base,
    /// targets and settings are as in the last solve costs no iterations, once it has come to rest.
    ///
    /// # Errors
    ///
    /// If the target is not finite, a setting is negative, or the structure is another one.
    pub fn solve(
        &mut self,
        structure: &Structure<N>,
        shared: impl Into<Option<Vec3>>,
        settings: &FabrikSettings,
    ) -> Result<SolveReport, Error> {
        self.step(structure, shared, settings, FRAME)
    }

    /// [`solve`](Self::solve) for a frame of any length, where that counts as a sixtieth of a
    /// second. A glide out of a dead end then takes as long at any frame rate.
    ///
    /// # Errors
    ///
    /// As for [`solve`](Self::solve).
    pub fn step(
        &mut self,
        structure: &Structure<N>,
        shared: impl Into<Option<Vec3>>,
        settings: &FabrikSettings,
        time_step: Duration,
    ) -> Result<SolveReport, Error> {
        let shared = shared.into();
        self.check(structure)?;
        settings.check()?;
        if shared.is_some_and(|point| !in_range(point)) {
            return Err(Error::InvalidTarget { chain: None });
        }
        let (mut residual, mut iterations) = (0.0_f32, 0_u32);
        for tree in 0..self.stands.len() {
            self.ride(structure, tree);
            let used = self.solve_tree(structure, tree, shared, settings, time_step);
            iterations = iterations.saturating_add(used);
            residual = residual.max(self.stands[tree].residual);
        }
        self.settings = Some(*settings);
        Ok(SolveReport { arrived: residual <= settings.tolerance, residual, iterations })
    }

    /// Every bone, chain by chain and from base to tip. There are none if the structure is not
    /// the one that this posture was made for.
    pub fn segments<'a>(
        &'a self,
        structure: &'a Structure<N>,
    ) -> impl Iterator<Item = Segment> + 'a {
        let chains = if self.check(structure).is_ok() { structure.chains.len() } else { 0 };
        (0..chains).flat_map(move |chain| {
            let origin = self.stands[structure.chains[chain].tree].origin;
            structure.bones_of(chain).enumerate().map(move |(bone, index)| {
                let (link, Placed { rotation, start, .. }) =
                    (&structure.links[index], self.shown[index]);
                let direction = rotation * link.limit.direction;
                let end = (origin + (start + direction * link.length)).into();
                let (start, direction) = ((origin + start).into(), direction.into());
                Segment { chain, bone, start, end, direction, rotation }
            })
        })
    }

    /// Returns the iterations used.
    #[inline]
    fn solve_tree(
        &mut self,
        structure: &Structure<N>,
        index: usize,
        shared: Option<Vec3>,
        settings: &FabrikSettings,
        time_step: Duration,
    ) -> u32 {
        let stand = &mut self.stands[index];
        let mut goals = Vec::<Goal, MAX_TREE_CHAINS>::new();
        // How far the targets have moved, or `None` if one is new.
        let (mut moved, mut lost_one) = (Some(0.0_f32), false);
        let tree = tree_of(structure, index, stand.anchor);
        for (chain, tip) in structure.chains.iter().zip(&mut self.tips) {
            if chain.tree != index {
                continue;
            }
            let target = match tip.target {
                Target::Shared => shared,
                Target::Own(point) => Some(point),
                Target::None => None,
            };
            let target = target.map(|point| point - Vec3::from(stand.origin));
            let last = core::mem::replace(&mut tip.solved_for, target);
            let Some(position) = target else {
                lost_one |= last.is_some();
                continue;
            };
            moved = moved.zip(last).map(|(moved, last)| moved.max(last.distance(position)));
            let bone = chain.bones.end - 1;
            let goal = Goal { bone, offset: tree.links[bone].vector(), position: position.into() };
            // No tree has more chains than this holds.
            let _ = goals.push(goal);
        }
        let solved_at = core::mem::replace(&mut stand.solved_at, stand.anchor);
        let moved = moved.map(|moved| moved + tree.size * turn_between(solved_at, stand.anchor));
        if goals.is_empty() {
            (stand.progress, stand.residual) = (Progress::default(), 0.0);
            return 0;
        }
        let is_same = moved == Some(0.0) && !lost_one && self.settings == Some(*settings);
        if is_same && !stand.progress.is_unfinished() {
            return 0;
        }

        let tree = Tree { goals: &goals, ..tree };
        let bones = structure.groups[index].bones.clone();
        let poses = [&mut self.shown[bones.clone()], &mut self.answers[bones]];
        let prepare = |pose: &mut [Placed], moved| relax::<N>(&tree, pose, moved);
        let report = stand.progress.follow::<N>(&tree, settings, moved, time_step, poses, prepare);
        stand.residual = report.residual;
        report.iterations
    }

    /// Counts a free tree's positions from where its base has been dragged to. Far from its origin
    /// they are coarse, so the bones are placed afresh.
    fn recentre(&mut self, structure: &Structure<N>, index: usize) {
        let bones = structure.groups[index].bones.clone();
        let dragged = self.shown[bones.start].start;
        for pose in [&mut self.shown[bones.clone()], &mut self.answers[bones]] {
            pose[0].start -= dragged;
            tree_of(structure, index, self.stands[index].anchor).place(pose);
        }
        let tips = self.tips.iter_mut().zip(&structure.chains);
        for (tip, _) in tips.filter(|(_, chain)| chain.tree == index) {
            tip.solved_for = tip.solved_for.map(|target| target - Vec3::from(dragged));
        }
    }

    /// Puts a tree on its host, if it has one.
    #[inline]
    fn ride(&mut self, structure: &Structure<N>, tree: usize) {
        if let Some((chain, bone, offset)) = structure.groups[tree].host {
            let Placed { rotation, start, .. } = self.shown[structure.bones_of(chain).start + bone];
            let origin = self.stands[structure.chains[chain].tree].origin;
            self.stand(structure, tree, origin + (start + rotation * offset), rotation);
        }
    }

    fn stand(&mut self, structure: &Structure<N>, tree: usize, origin: Vec3A, anchor: Quat) {
        let stand = &mut self.stands[tree];
        stand.origin = origin;
        if core::mem::replace(&mut stand.anchor, anchor) != anchor {
            let bones = structure.groups[tree].bones.clone();
            tree_of(structure, tree, anchor).place(&mut self.shown[bones]);
        }
    }

    #[inline]
    pub(super) fn check(&self, structure: &Structure<N>) -> Result<(), Error> {
        let shape = |of: &Self| {
            (of.fingerprint, of.shown.len(), of.answers.len(), of.tips.len(), of.stands.len())
        };
        if shape(self) == shape(&structure.rest) { Ok(()) } else { Err(Error::WrongStructure) }
    }

    pub(super) fn empty() -> Self {
        let (shown, answers, tips, stands) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        Self { shown, answers, tips, stands, settings: None, fingerprint: 0 }
    }

    /// Makes this the rest pose of a structure that has just gained a chain of `bones`, which
    /// starts a tree of its own if it has an `origin`.
    pub(super) fn grow(&mut self, structure: &Structure<N>, origin: Option<Vec3A>, bones: &[Bone]) {
        let _ = self.tips.push(Tip { target: Target::Shared, solved_for: None });
        self.stands.extend(origin.map(|origin| Stand { origin, ..Stand::default() }));
        let legal = structure.links.iter().map(|link| link.limit.clamp(Quat::IDENTITY));
        self.shown = legal.map(|local| Placed { local, ..Placed::default() }).collect();
        for (index, group) in structure.groups.iter().enumerate() {
            self.ride(structure, index);
            let tree = tree_of(structure, index, self.stands[index].anchor);
            tree.place(&mut self.shown[group.bones.clone()]);
        }
        self.answers.clone_from(&self.shown);

        let numbers = bones.iter().flat_map(|bone| bone.direction.extend(bone.length).to_array());
        self.fingerprint = numbers.fold(self.fingerprint, |hash, number| {
            (hash.rotate_left(5) ^ number.to_bits()).wrapping_mul(0x9E37_79B9)
        });
    }
}

/// One of a structure's trees, with no goals yet.
#[inline]
pub(super) fn tree_of<const N: usize>(
    structure: &Structure<N>,
    index: usize,
    anchor: Quat,
) -> Tree<'_> {
    let group = &structure.groups[index];
    let links = &structure.links[group.bones.clone()];
    let (size, free_base, is_rope) = (group.size, group.free_base, group.is_rope);
    Tree { links, goals: &[], anchor, size, free_base, is_rope }
}
