//! The hips, legs and hands of a person's skeleton, out of its anatomy.

use ff_rig::{Anatomy, Clip, Corrections, Doubt, Evidence, Limb, LimbCorrection, Side, Skeleton};
use glam::{Affine3A, Vec3};

use crate::error::{require, unsuitable};
use crate::{Error, Result};

const SIDES: [Side; 2] = [Side::Left, Side::Right];

/// A joint, its parent, and so on up to a root.
pub fn lineage(skeleton: &Skeleton, joint: usize) -> impl Iterator<Item = usize> {
    let parent = |&child: &usize| usize::try_from(*skeleton.parents().get(child)?).ok();
    std::iter::successors(Some(joint), parent)
}

/// Joints to use in place of those that are found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct JointNames {
    /// The hips. Default: where the legs meet.
    pub hips: Option<String>,
    /// The left ankle and the right.
    pub feet: [Option<String>; 2],
    /// The left wrist and the right.
    pub hands: [Option<String>; 2],
    /// Anything else that is known of the anatomy.
    pub corrections: Corrections,
}

/// The joints that locomotion needs. Pairs are left, then right.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// The lowest joint that has all the limbs below it. It carries the travel.
    pub trunk: usize,
    /// Usually the same joint.
    pub hips: usize,
    /// The tops of the legs.
    pub thighs: [usize; 2],
    /// The knees.
    pub knees: [usize; 2],
    /// The ankles.
    pub feet: [usize; 2],
    /// The joints that are planted: the balls of the feet, or else the ankles.
    pub toes: [usize; 2],
    /// The wrists, unless the skeleton has none.
    pub hands: Option<[usize; 2]>,
    /// The way up.
    pub up: Vec3,
    /// The length of the skeleton's unit, in metres.
    pub unit: f32,
}

impl Body {
    /// Works it out from the skeleton, and from `clips` where its rest pose is no pose at all.
    ///
    /// # Errors
    ///
    /// If it does not have two legs of thigh, shin and foot, or a given name does not fit.
    pub fn find(skeleton: &Skeleton, clips: &[Clip], given: &JointNames) -> Result<Self> {
        let find = |corrections: &Corrections| {
            Anatomy::find(
                skeleton,
                &Evidence::default().with_clips(clips).with_corrections(corrections),
            )
        };
        let mut corrections = given.corrections.clone();
        let mut anatomy = find(&corrections)?;
        // The names of the sides are trusted, since some takes are in a left-handed space.
        if anatomy.doubts.iter().any(|doubt| matches!(doubt, Doubt::Side { .. })) {
            corrections.is_left_handed = true;
            anatomy = find(&corrections)?;
        }
        let end =
            |names: &[Option<String>; 2], limbs: &[Limb], side: Side| match &names[side as usize] {
                Some(name) => skeleton.find(name).map(Some),
                None => Ok(on_side(limbs, side).and_then(|limb| limb.end)),
            };
        let foot = |side: Side| {
            let joints = || skeleton.names().iter().take(80).cloned().collect();
            end(&given.feet, &anatomy.legs, side)?
                .ok_or_else(|| Error::NoFoot { side: side.name(), joints: joints() })
        };
        let feet = [foot(Side::Left)?, foot(Side::Right)?];
        let [left, right] = SIDES.map(|side| end(&given.hands, &anatomy.arms, side));
        let hands = left?.zip(right?).map(<[_; 2]>::from);
        let fork = meeting(skeleton, &feet)?;
        if SIDES.map(|side| on_side(&anatomy.legs, side).and_then(|leg| leg.end)) != feet.map(Some)
        {
            let legs = SIDES.map(|side| leg_down_to(skeleton, fork, feet[side as usize], side));
            corrections.legs = Some(legs.into_iter().collect::<Result<_>>()?);
            anatomy = find(&corrections)?;
        }

        let hips = given.hips.as_ref().or(corrections.hips.as_ref());
        let hips = hips.map_or(Ok(fork), |name| skeleton.find(name))?;
        let above_both = lineage(skeleton, fork).any(|joint| joint == hips);
        require!(above_both, "the hips, {:?}, must be above both feet", skeleton.names()[hips]);
        let leg = |side: Side| {
            let foot = feet[side as usize];
            let is_above = |joint: &usize| lineage(skeleton, foot).skip(1).any(|it| it == *joint);
            let joints = on_side(&anatomy.legs, side).and_then(|leg| {
                let knee = leg.bends.first().map(|bend| bend.joint).filter(is_above)?;
                Some([leg.top, knee, leg.toe.filter(|_| leg.end == Some(foot)).unwrap_or(foot)])
            });
            joints.ok_or_else(|| no_foot(skeleton, foot))
        };
        let [left, right] = [leg(Side::Left)?, leg(Side::Right)?];
        let [thighs, knees, toes] = [0, 1, 2].map(|at| [left[at], right[at]]);
        let trunk = meeting(skeleton, &Vec::from_iter(hands.into_iter().flatten().chain([hips])))?;
        Ok(Self {
            trunk,
            hips,
            thighs,
            knees,
            feet,
            toes,
            hands,
            up: anatomy.up,
            unit: anatomy.unit,
        })
    }

    /// From thigh to knee to ankle, averaged over both legs.
    pub fn leg_length(&self, model: &[Affine3A]) -> f32 {
        let bone = |a: usize, b: usize| model[a].translation.distance(model[b].translation);
        let leg =
            |i: usize| bone(self.thighs[i], self.knees[i]) + bone(self.knees[i], self.feet[i]);
        leg(0).midpoint(leg(1))
    }

    /// From the right thigh to the left.
    pub(super) fn across(&self, model: &[Affine3A]) -> Vec3 {
        (model[self.thighs[0]].translation - model[self.thighs[1]].translation).into()
    }
}

/// The point between a pair of joints.
pub(crate) fn middle(model: &[Affine3A], [left, right]: [usize; 2]) -> Vec3 {
    model[left].translation.midpoint(model[right].translation).into()
}

fn meeting(skeleton: &Skeleton, joints: &[usize]) -> Result<usize> {
    let is_shared =
        |above: &usize| joints.iter().all(|&joint| lineage(skeleton, joint).any(|j| j == *above));
    lineage(skeleton, joints[0])
        .find(is_shared)
        .ok_or_else(|| unsuitable!("the limbs hang from different roots"))
}

fn on_side(limbs: &[Limb], side: Side) -> Option<&Limb> {
    limbs.iter().find(|limb| limb.side == side)
}

fn leg_down_to(
    skeleton: &Skeleton,
    fork: usize,
    foot: usize,
    side: Side,
) -> Result<LimbCorrection> {
    let above = Vec::from_iter(lineage(skeleton, foot).take_while(|&joint| joint != fork));
    if above.len() < 3 {
        return Err(no_foot(skeleton, foot));
    }
    let children =
        (foot..skeleton.joint_count()).filter(|&it| lineage(skeleton, it).nth(1) == Some(foot));
    let joints = above.into_iter().rev().chain(children.take(1));
    let mut leg = LimbCorrection::new(joints.map(|joint| &skeleton.names()[joint]));
    leg.side = Some(side);
    Ok(leg)
}

fn no_foot(skeleton: &Skeleton, joint: usize) -> Error {
    unsuitable!(
        "{:?} is no foot: it has no thigh and knee of its own above it",
        skeleton.names()[joint]
    )
}
