//! Plays one skeleton's motion on another, from their anatomies.
//!
//! # Method
//!
//! Each joint of the target turns in model space as its counterpart does from a reference pose, so
//! local axes do not matter. [`mapping`] chooses the counterparts, and first turns the target's limbs
//! to lie as the source's do, which reconciles T and A poses. Only the root is moved, by the ratio of
//! the legs. [`feet`] scales the feet's paths by the same ratio, so that planted feet cannot slide.

mod feet;
mod mapping;

use alloc::{vec, vec::Vec};
use core::time::Duration;

use glam::{Affine3A, Quat, Vec3};

use crate::rotation::decompose;
use crate::{Clip, Error, Playback, Pose, PoseMut, PoseView, SolverRig, check};
use feet::Foot;
use mapping::{Mapping, Source};

/// The most keys for each joint of a retargeted clip.
const MAX_KEYS: u32 = 1 << 22;

/// How one target joint's rotation is made.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Link {
    joint: usize,
    /// Its places in the scratch: that of the nearest linked joint above it, and of its counterpart.
    above: usize,
    source: usize,
    /// Undoes the rest rotations of the joints between that joint and this.
    between: Quat,
    /// From its counterpart's rotation in model space to its own.
    offset: Quat,
    mix: Mix,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mix {
    None,
    /// A share of the way to a second counterpart, with that one's offset.
    Toward(usize, Quat, f32),
    /// The same, keeping only the roll about this axis of the joint's own.
    Roll(usize, Quat, f32, Vec3),
}

/// From one character's poses to another's. Any number of characters can share one.
///
/// Poses and clips are those of each [`SolverRig::skeleton`], which for most rigs is your own.
///
/// ```
/// # use ff_rig::{glam::*, *};
/// # fn example(actor: &SolverRig, goblin: &SolverRig, actors_pose: &Pose) -> Result<(), Error> {
/// let retarget = Retarget::new(actor, goblin)?;
/// let (mut pose, mut scratch) = (goblin.skeleton().rest().clone(), retarget.scratch());
///
/// // Each frame:
/// retarget.pose(actors_pose, &mut pose, &mut scratch)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Retarget {
    source: crate::Skeleton,
    target: crate::Skeleton,
    /// The source's joints that matter, each with its parent's place in the scratch. Place 0 is `turn`.
    chain: Vec<(usize, usize)>,
    /// The source's hips and the joints above them, from the top.
    lineage: Vec<usize>,
    links: Vec<Link>,
    feet: Vec<Foot>,
    /// From the source's facing to the target's.
    turn: Quat,
    scale: f32,
    /// The middle of the legs' tops: in the space of the source's hips, and from the target's root in
    /// that root's axes.
    middles: [Vec3; 2],
    /// What is added to the source's scaled points.
    lift: Vec3,
    root: usize,
    /// From model space to that of the root's parent.
    to_root: Affine3A,
}

impl Retarget {
    /// Pairs the two bodies' parts. Rigs that share their joints' names are paired by those too.
    ///
    /// # Errors
    ///
    /// If they stand on different numbers of legs, or a root is scaled to nothing.
    pub fn new(source: &SolverRig, target: &SolverRig) -> Result<Self, Error> {
        let (from, to) = (source.anatomy(), target.anatomy());
        if from.legs.len() != to.legs.len() {
            return Err(Error::DifferentLegs { source: from.legs.len(), target: to.legs.len() });
        }
        let mapping = Mapping::new(source, target)?;
        let (turn, skeleton) = (mapping.turn, target.skeleton().view());
        let (chain, places) = chain(source, &mapping.sources);
        let (mut links, mut above) =
            (Vec::new(), vec![(usize::MAX, Quat::IDENTITY); skeleton.joint_count()]);
        for joint in 0..skeleton.joint_count() {
            let (parent, between) =
                skeleton.parent(joint).map_or((usize::MAX, Quat::IDENTITY), |it| above[it]);
            let Some(Source { joint: own, second, roll, aligned }) = mapping.sources[joint] else {
                above[joint] = (parent, between * skeleton.rest().rotations[joint].normalize());
                continue;
            };
            let wanted = aligned * mapping.to.rotations[joint];
            let offset = |source: usize| {
                ((turn * mapping.from.rotations[source]).conjugate() * wanted).normalize()
            };
            let mix = match (second, roll) {
                (None, _) => Mix::None,
                (Some((other, share)), None) => Mix::Toward(places[other], offset(other), share),
                (Some((other, share)), Some(axis)) => Mix::Roll(
                    places[other],
                    offset(other),
                    share,
                    mapping.to.rotations[joint].conjugate() * axis,
                ),
            };
            above[joint] = (chain.len() + 2 + links.len(), Quat::IDENTITY);
            // The place after the chain holds no rotation, for the joints with no link above them.
            let above = if parent == usize::MAX { chain.len() + 1 } else { parent };
            links.push(Link {
                joint,
                above,
                source: places[own],
                between: between.conjugate(),
                offset: offset(own),
                mix,
            });
        }

        let length = |rig: &SolverRig| rig.anatomy().legs.iter().map(|leg| leg.length).sum::<f32>();
        let scale = Some(length(target) / length(source))
            .filter(|it| it.is_normal())
            .unwrap_or(to.size / from.size);
        let to_root = skeleton
            .parent(to.root)
            .map_or(Affine3A::IDENTITY, |it| mapping.to.model[it].inverse());
        let to_hips = mapping.from.model[from.hips].inverse();
        if !(to_root.is_finite() && to_hips.is_finite()) {
            return Err(Error::CollapsedJoint {
                joint: if to_root.is_finite() { from.hips } else { to.root },
            });
        }
        let (own_middle, middle) = (mapping.from.middle(from), mapping.to.middle(to));
        let from_root =
            mapping.to.rotations[to.root].conjugate() * (middle - mapping.to.place(to.root));
        let mut lineage = Vec::from_iter(core::iter::successors(Some(from.hips), |&it| {
            source.skeleton().view().parent(it)
        }));
        lineage.reverse();
        let mut retarget = Self {
            source: source.skeleton().clone(),
            target: target.skeleton().clone(),
            middles: [to_hips.transform_point3(own_middle), from_root],
            // Any level part would swing planted feet round as a root turns.
            lift: Vec3::Y * (middle.y - own_middle.y * scale),
            feet: Vec::new(),
            root: to.root,
            chain,
            lineage,
            links,
            turn,
            scale,
            to_root,
        };
        retarget.fit_feet(&mapping, from, to)?;
        Ok(retarget)
    }

    /// How many of the target's units each of the source's becomes: the ratio of their legs.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// The turn from the source's facing to the target's.
    pub fn turn(&self) -> Quat {
        self.turn
    }

    /// Scratch memory for [`pose`](Self::pose). One thread's characters can all share the same.
    pub fn scratch(&self) -> Vec<Quat> {
        vec![Quat::IDENTITY; self.chain.len() + 2 + self.links.len()]
    }

    /// Writes the target's whole local pose for one of the source's, with no allocation. Where the legs'
    /// proportions differ, follow it with a leg solve to the [`goals`](Self::goals).
    ///
    /// # Errors
    ///
    /// If a length is wrong, or the source pose is not finite. The target is then as it was.
    pub fn pose<'a, 'b>(
        &self,
        source: impl Into<PoseView<'a>>,
        target: impl Into<PoseMut<'b>>,
        scratch: &mut [Quat],
    ) -> Result<(), Error> {
        self.write(source.into(), target.into(), scratch)
    }

    fn write(
        &self,
        source: PoseView<'_>,
        mut target: PoseMut<'_>,
        scratch: &mut [Quat],
    ) -> Result<(), Error> {
        source.check_lengths(self.source.joint_count())?;
        target.view().check_lengths(self.target.joint_count())?;
        target.check_room_for_scale(|| self.target.rest().view().first_scaled())?;
        check::length("scratch", scratch.len(), self.chain.len() + 2 + self.links.len())?;
        scratch[0] = self.turn;
        for (place, &(joint, parent)) in (1..).zip(&self.chain) {
            let rotation = source.rotations[joint];
            let is_unit = (rotation.length_squared() - 1.0).abs() < 1e-5;
            if !is_unit && !check::normalisable(rotation) {
                return Err(Error::InvalidRotation { joint });
            }
            scratch[place] =
                scratch[parent] * if is_unit { rotation } else { rotation.normalize() };
        }
        let local = |at: Vec3, &joint: &usize| {
            source.translations[joint]
                + source.rotations[joint].normalize() * (source.scale(joint) * at)
        };
        let middle = self.carried(self.lineage.iter().rev().fold(self.middles[0], local));
        if !check::in_range(middle) {
            return Err(Error::InvalidTranslation { joint: self.lineage[self.lineage.len() - 1] });
        }

        target.copy_from(self.target.rest().view());
        let first = self.chain.len() + 2;
        scratch[first - 1] = Quat::IDENTITY;
        for (place, link) in (first..).zip(&self.links) {
            let own = scratch[link.source] * link.offset;
            scratch[place] = match link.mix {
                Mix::None => own,
                Mix::Toward(other, offset, share) => own.lerp(scratch[other] * offset, share),
                Mix::Roll(other, offset, share, axis) => {
                    let turn = own.conjugate() * scratch[other] * offset;
                    let roll =
                        (axis * axis.dot(turn.xyz())).extend(turn.w).normalize_or(glam::Vec4::W);
                    own * Quat::IDENTITY.lerp(Quat::from_vec4(roll), share)
                }
            };
            target.rotations[link.joint] =
                link.between * (scratch[link.above].conjugate() * scratch[place]);
            if link.joint == self.root {
                target.translations[self.root] =
                    self.to_root.transform_point3(middle - scratch[place] * self.middles[1]);
            }
        }
        Ok(())
    }

    /// A point of the source's model space, in the target's.
    fn carried(&self, point: Vec3) -> Vec3 {
        self.turn * point * self.scale + self.lift
    }

    /// A whole clip, with `rate` keys a second. Each pose is handed to `solve` with its
    /// [`goals`](Self::goals), for your leg solver to change.
    ///
    /// # Errors
    ///
    /// If the clip does not fit the source, the rate gives too many keys or none, or `solve` fails.
    pub fn clip<E: From<Error>>(
        &self,
        clip: &Clip,
        rate: f32,
        mut solve: impl FnMut(&mut Pose, &[Vec3]) -> Result<(), E>,
    ) -> Result<Clip, E> {
        let spans = libm::roundf(clip.duration().as_secs_f32() * rate);
        if !(rate > 0.0 && spans <= MAX_KEYS as f32) {
            return Err(Error::InvalidInput {
                name: "rate",
                expected: "above 0, for at most 4 million keys",
            }
            .into());
        }
        let (spans, mut scratch) = ((spans as u32).max(1), self.scratch());
        let (mut source, mut model) =
            (Pose::identity(self.source.joint_count()), self.source.model_rest()?);
        let (mut poses, mut goals) = (Vec::new(), vec![Vec3::ZERO; self.feet.len()]);
        for time in
            (0..=spans).map(|key| clip.duration().mul_f64(f64::from(key) / f64::from(spans)))
        {
            let mut pose = Pose::identity(self.target.joint_count());
            clip.sample(&self.source, time, Playback::Clamp, &mut source)?;
            self.source.to_model(&source, &mut model)?;
            self.pose(&source, &mut pose, &mut scratch)?;
            self.goals(&model, &mut goals)?;
            solve(&mut pose, &goals)?;
            poses.push(pose);
        }
        Ok(Clip::from_poses(clip.name(), &poses, clip.duration().max(Duration::from_millis(1)))?)
    }
}

/// The source's joints whose rotations are needed, and each one's place in the scratch.
fn chain(source: &SolverRig, sources: &[Option<Source>]) -> (Vec<(usize, usize)>, Vec<usize>) {
    let skeleton = source.skeleton().view();
    let mut is_needed = vec![false; skeleton.joint_count()];
    for source in sources.iter().flatten() {
        is_needed[source.joint] = true;
        source.second.into_iter().for_each(|(joint, _)| is_needed[joint] = true);
    }
    for joint in (0..is_needed.len()).rev() {
        skeleton.parent(joint).into_iter().for_each(|parent| is_needed[parent] |= is_needed[joint]);
    }
    let (mut chain, mut places) = (Vec::new(), vec![0; is_needed.len()]);
    for joint in (0..is_needed.len()).filter(|&joint| is_needed[joint]) {
        chain.push((joint, skeleton.parent(joint).map_or(0, |parent| places[parent])));
        places[joint] = chain.len();
    }
    (chain, places)
}

fn rotation_of(transform: &Affine3A) -> Quat {
    decompose(transform.matrix3.into()).1
}
