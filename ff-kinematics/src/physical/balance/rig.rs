//! The asset: what a ragdoll's bodies are to a character that stands on them.

use glam::{Affine3A, Quat, Vec3};

use super::super::ragdoll::check_skeleton;
use super::super::{Body, Hit, MAX_BODIES, RagdollView, maths};
use super::BalanceSettings;
use crate::setters::setters;
use crate::{Error, Limb, check};

pub(super) const MAX_LEGS: usize = 8;
const MAX_ARMS: usize = 4;
/// A two-legged body is a bird's or a dinosaur's, and not a person's, if the cosine of its lean is less
/// than this, or its tail has more than this share of its mass.
const UPRIGHT: [f32; 2] = [0.75, 0.1];

/// The joints and the axes of a character that balances. `ff_rig::Anatomy` finds them on any rig.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BalanceRig<'a> {
    /// Up to eight, in left and right pairs. With none it skids where it would step.
    pub legs: &'a [Limb],
    /// The top of the spine.
    pub chest: usize,
    /// Up to four arms or wings. Default: none.
    pub arms: &'a [Limb],
    /// Default: none.
    pub head: Option<usize>,
    /// Default +Y.
    pub up: Vec3,
    /// The way that the rest pose faces. Default +Z.
    pub forward: Vec3,
    /// The height of the floor that the rest pose stands on. Default 0.
    pub floor: f32,
}

impl<'a> BalanceRig<'a> {
    /// With no arms and no head, in glTF's axes.
    pub const fn new(legs: &'a [Limb], chest: usize) -> Self {
        Self { legs, chest, arms: &[], head: None, up: Vec3::Y, forward: Vec3::Z, floor: 0.0 }
    }

    setters! {
        with_arms => arms: &'a [Limb],
        with_head => head: Option<usize>,
        with_up => up: Vec3,
        with_forward => forward: Vec3,
        with_floor => floor: f32,
    }
}

/// What a body is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Pelvis,
    Spine,
    /// The head too.
    Neck,
    Leg,
    Arm,
    /// A tail, or whatever else only hangs on.
    Loose,
}

impl Part {
    pub(super) fn is_core(self) -> bool {
        matches!(self, Self::Pelvis | Self::Spine | Self::Neck)
    }
}

/// A leg, as it is at rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Leg {
    pub(super) limb: Limb,
    pub(super) ankle: Vec3,
    /// The ankle joint's orientation.
    pub(super) orientation: Quat,
    /// The body that moves the ankle.
    pub(super) foot: usize,
    /// 1 toward `left`, and −1 away from it.
    pub(super) side: f32,
    /// Legs step in two groups: one leg each, diagonal pairs, or tripods.
    pub(super) group: usize,
    /// The leg across from it, which it must not cross, and how near their ankles may come.
    pub(super) partner: usize,
    pub(super) gap: f32,
}

/// How one kind of character balances on its ragdoll. Any number of characters can share it.
#[derive(Clone, Debug, PartialEq)]
pub struct Balance {
    pub(super) up: Vec3,
    pub(super) forward: Vec3,
    pub(super) left: Vec3,
    pub(super) floor: f32,
    pub(super) legs: heapless::Vec<Leg, MAX_LEGS>,
    /// Each with its side.
    pub(super) arms: heapless::Vec<(Limb, f32), MAX_ARMS>,
    pub(super) parts: heapless::Vec<Part, MAX_BODIES>,
    /// The chest's body.
    pub(super) chest: usize,
    /// The middle of the legs' tops, at rest.
    pub(super) hips: Vec3,
    pub(super) hip_height: f32,
    /// Of the shortest leg.
    pub(super) leg_length: f32,
    pub(super) is_upright: bool,
    /// Whether it also has a person's legs.
    pub(super) kneels: bool,
    /// The skeleton that it was made for.
    joint_count: usize,
}

impl Balance {
    /// `rest` is the model pose that the ragdoll was made from, standing on the floor. The ragdoll's
    /// first body is the pelvis.
    ///
    /// # Errors
    ///
    /// If there are too many limbs, a joint does not hang from the pelvis, or an axis is unusable.
    pub fn new<'r>(
        ragdoll: impl Into<RagdollView<'r>>,
        rest: &[Affine3A],
        rig: &BalanceRig<'_>,
    ) -> Result<Self, Error> {
        Self::build(ragdoll.into(), rest, rig)
    }

    fn build(
        ragdoll: RagdollView<'_>,
        rest: &[Affine3A],
        rig: &BalanceRig<'_>,
    ) -> Result<Self, Error> {
        let (parents, pelvis) = (ragdoll.parents, ragdoll.bodies[0].joint);
        check_skeleton(parents, rest)?;
        check::input(rig.legs.len() <= MAX_LEGS, "legs", "at most 8 limbs")?;
        check::input(rig.arms.len() <= MAX_ARMS, "arms", "at most 4 limbs")?;
        let (up, forward) = check::up_and_forward(rig.up, rig.forward)?;
        super::super::check::vector("floor", Vec3::splat(rig.floor))?;
        let limbs = || rig.legs.iter().chain(rig.arms);
        limbs().try_for_each(|limb| check::chain(parents, rest, limb.joints()))?;
        limbs().try_for_each(|limb| check::chain(parents, rest, &[pelvis, limb.root()]))?;
        check::apart(parents, limbs().map(Limb::root))?;
        let others =
            ragdoll.bodies.iter().map(|body| body.joint).chain([rig.chest]).chain(rig.head);
        others
            .filter(|&joint| joint != pelvis)
            .try_for_each(|joint| check::chain(parents, rest, &[pelvis, joint]))?;

        let place = |joint: usize| Vec3::from(rest[joint].translation);
        let count = rig.legs.len() as f32;
        let tops = || rig.legs.iter().map(|leg| (place(leg.root()), leg.length(rest)));
        let heights = tops().map(|(top, length)| (top.dot(up) - rig.floor).max(0.5 * length));
        let (hips, hip_height) = match heights.sum::<f32>() / count {
            height if height > 1e-3 * ragdoll.size => {
                (tops().map(|top| top.0).sum::<Vec3>() / count, height)
            }
            _ => (ragdoll.bodies[0].centre(), 0.5 * ragdoll.size),
        };
        let left = up.cross(forward);
        let trunk = place(rig.head.unwrap_or(rig.chest)) - hips;
        let side = |limb: &Limb| (place(limb.root()) - hips).dot(left).signum();
        let parts: heapless::Vec<_, MAX_BODIES> =
            ragdoll.bodies.iter().map(|body| part_of(ragdoll, rig, body)).collect();
        let tail =
            ragdoll.bodies.iter().zip(&parts).filter(|it| *it.1 == Part::Loose).map(|it| it.0.mass);
        let is_upright = rig.legs.len() == 2
            && trunk.normalize_or_zero().dot(up) > UPRIGHT[0]
            && tail.sum::<f32>() < UPRIGHT[1] * ragdoll.mass;
        Ok(Self {
            up,
            forward,
            left,
            floor: rig.floor,
            legs: pair_legs(ragdoll, rest, rig.legs, [forward, left]),
            arms: rig.arms.iter().map(|arm| (*arm, side(arm))).collect(),
            parts,
            chest: ragdoll.body_of(rig.chest).unwrap_or(0),
            hips,
            hip_height,
            leg_length: tops()
                .map(|top| top.1.max(0.1 * hip_height))
                .reduce(f32::min)
                .unwrap_or(hip_height),
            is_upright,
            kneels: is_upright && rig.legs.iter().all(|leg| leg.joints().len() == 3),
            joint_count: parents.len(),
        })
    }

    /// The mean height of its legs' tops, or with no legs half the ragdoll's size.
    pub fn hip_height(&self) -> f32 {
        self.hip_height
    }

    /// A blow to the chest in a model `pose`, as hard for this character as one that gives `velocity`,
    /// in metres a second, to the whole of a person whose hips are 1 m high.
    ///
    /// # Errors
    ///
    /// If the ragdoll or the pose is not this character's.
    pub fn shove<'r>(
        &self,
        ragdoll: impl Into<RagdollView<'r>>,
        settings: &BalanceSettings,
        pose: &[Affine3A],
        velocity: Vec3,
    ) -> Result<Hit, Error> {
        let ragdoll = ragdoll.into();
        self.check(ragdoll)?;
        check::length("pose", pose.len(), self.joint_count)?;
        let chest = &ragdoll.bodies[self.chest];
        // Equal Froude numbers: speeds go as the root of gravity times size.
        let scale = maths::root(settings.physical.gravity.length() * self.hip_height / 9.81);
        let point = super::super::target::place_in(pose, chest).0;
        Ok(Hit::new(chest.joint, point.into(), velocity * scale * ragdoll.mass))
    }

    pub(super) fn check(&self, ragdoll: RagdollView<'_>) -> Result<(), Error> {
        check::length("the ragdoll's joints", ragdoll.parents.len(), self.joint_count)?;
        check::length("the ragdoll's bodies", ragdoll.bodies.len(), self.parts.len())
    }

    pub(super) fn level(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.up)
    }

    /// The way from its hips to its head, and the way that its belly faces, at rest.
    pub(super) fn trunk_axes(&self) -> [Vec3; 2] {
        if self.is_upright { [self.up, self.forward] } else { [self.forward, -self.up] }
    }

    /// The bodies of one part, with their indices.
    pub(super) fn bodies_of<'a>(
        &'a self,
        ragdoll: RagdollView<'a>,
        wanted: impl Fn(Part) -> bool + Clone + 'a,
    ) -> impl Iterator<Item = &'a Body> + Clone {
        ragdoll.bodies.iter().zip(&self.parts).filter(move |it| wanted(*it.1)).map(|it| it.0)
    }
}

fn part_of(ragdoll: RagdollView<'_>, rig: &BalanceRig<'_>, body: &Body) -> Part {
    let holds =
        |top: usize, joint: usize| top == joint || check::is_below(ragdoll.parents, joint, top);
    let is_in = |limbs: &[Limb]| limbs.iter().any(|limb| holds(limb.root(), body.joint));
    match () {
        () if body.parent().is_none() => Part::Pelvis,
        () if is_in(rig.legs) => Part::Leg,
        () if is_in(rig.arms) => Part::Arm,
        () if holds(body.joint, rig.chest) => Part::Spine,
        () if rig.head.is_some_and(|head| holds(body.joint, head)) => Part::Neck,
        () => Part::Loose,
    }
}

fn pair_legs(
    ragdoll: RagdollView<'_>,
    rest: &[Affine3A],
    limbs: &[Limb],
    [forward, left]: [Vec3; 2],
) -> heapless::Vec<Leg, MAX_LEGS> {
    let ankle = |leg: usize| Vec3::from(rest[limbs[leg].tip()].translation);
    let top = |leg: usize| Vec3::from(rest[limbs[leg].root()].translation);
    let all = 0..limbs.len();
    let middle = all.clone().map(top).sum::<Vec3>() / limbs.len() as f32;
    let is_left = |leg: usize| (top(leg) - middle).dot(left) > 0.0;
    let leg = |leg: usize| {
        let ahead = |other: usize| (top(other) - top(leg)).dot(forward);
        let rank = all.clone().filter(|&it| is_left(it) == is_left(leg) && ahead(it) < 0.0).count();
        let across = all.clone().filter(|&it| is_left(it) != is_left(leg));
        let partner =
            across.min_by(|&a, &b| ahead(a).abs().total_cmp(&ahead(b).abs())).unwrap_or(leg);
        let foot = ragdoll.body_of(limbs[leg].tip()).unwrap_or(0);
        let apart = (ankle(leg) - ankle(partner)).dot(left).abs();
        Leg {
            limb: limbs[leg],
            ankle: ankle(leg),
            orientation: maths::orientation(&rest[limbs[leg].tip()]),
            foot,
            side: if is_left(leg) { 1.0 } else { -1.0 },
            group: (rank + usize::from(is_left(leg))) % 2,
            partner,
            gap: (2.2 * ragdoll.bodies[foot].capsule.2).max(0.6 * apart).min(apart),
        }
    };
    all.clone().map(leg).collect()
}
