//! Where the bones of a structure are now.

use core::time::Duration;

use glam::{Quat, Vec3, Vec3A};
use heapless::Vec;

use super::glide::{FRAME, Progress};
use super::room::Room;
use super::solver::Solver;
use super::tree::Placed;
use super::{Bone, Error, FabrikSettings, Structure};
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
pub(super) struct Tip {
    pub(super) target: Target,
    /// The target of the last solve, from the tree's base.
    pub(super) solved_for: Option<Vec3>,
}

/// Where a tree stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Stand {
    pub(super) origin: Vec3A,
    pub(super) anchor: Quat,
    /// The anchor in the last solve.
    pub(super) solved_at: Quat,
    pub(super) progress: Progress,
    pub(super) residual: f32,
}

/// The pose of a [`Structure`], and what its chains follow. Each solve starts from the last.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Posture<const N: usize> {
    pub(super) shown: Vec<Placed, N>,
    /// Where a gliding tree is going, or an unfinished restart has got to.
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
        self.solver(structure).set_base(found.tree, position.into(), rotation.normalize());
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
        self.solver(structure).step(shared, settings, time_step)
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

    #[inline(always)]
    fn solver<'a>(&'a mut self, structure: &'a Structure<N>) -> Solver<'a> {
        Solver {
            shown: &mut self.shown,
            answers: &mut self.answers,
            tips: &mut self.tips,
            stands: &mut self.stands,
            settings: &mut self.settings,
            links: &structure.links,
            chains: &structure.chains,
            groups: &structure.groups,
            room: Room::of::<N>(),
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
        self.answers.clone_from(&self.shown);
        self.solver(structure).place_all();
        self.answers.clone_from(&self.shown);

        let numbers = bones.iter().flat_map(|bone| bone.direction.extend(bone.length).to_array());
        self.fingerprint = numbers.fold(self.fingerprint, |hash, number| {
            (hash.rotate_left(5) ^ number.to_bits()).wrapping_mul(0x9E37_79B9)
        });
    }
}
