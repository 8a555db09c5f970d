//! Stands a character on uneven ground, and keeps planted feet from sliding.

mod foot;
mod pelvis;
mod placement;
mod settings;

use core::time::Duration;

use glam::{Affine3A, Mat3A, Quat, Vec2, Vec3};

use foot::{Animated, Ground, Lock, Step};
use placement::Placement;
pub use settings::FeetSettings;

use crate::decompose::inverse;
use crate::ik_pose::{Space, vector_in_joint};
use crate::setters::setters;
use crate::smooth::Fading;
use crate::turn::{about, arc, ramp};
use crate::{Error, IkPose, Limb, LimbGoal, SolveReport, check};

const MAX_LEGS: usize = 8;
/// In leg lengths, the lift at which a foot no longer tilts with the ground.
const CLEAR_OF_GROUND: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Leg {
    limb: Limb,
    /// The joint that is held still: the limb's tip, or a toe below it.
    contact: usize,
    /// The contact joint's height above the floor at rest, in leg lengths.
    sole: f32,
    /// The hip's place at rest, forward and sideways of the middle of all hips, in leg lengths.
    station: Vec2,
}

/// The legs of a skeleton and how they meet the ground. Characters can share one.
///
/// ```
/// # use core::time::Duration;
/// # use ff_kinematics::{glam::*, *};
/// # fn example(parents: &[i16], rest: &[Affine3A], pose: &mut IkPose<'_>, pelvis: usize, left: Limb, right: Limb) -> Result<(), Error> {
/// let feet = Feet::new(parents, rest, pelvis, &[left, right], &FeetSettings::default())?;
/// let mut state = FeetState::default();
///
/// // Each frame. The left foot is over a step 20 cm high.
/// let hits = [Some((Vec3::Y * 0.2, Vec3::Y)), Some((Vec3::ZERO, Vec3::Y))];
/// state.step(&feet, &FeetInput::default().with_hits(&hits), 1.0, Duration::from_millis(16), pose)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Feet {
    pelvis: usize,
    legs: heapless::Vec<Leg, MAX_LEGS>,
    /// In the pelvis's space.
    forward: Vec3,
    /// In the pelvis's space.
    side: Vec3,
    settings: FeetSettings,
}

impl Feet {
    /// One to eight `legs`, in any order, that all descend from `pelvis`. `rest` is a model pose
    /// that stands on the floor.
    ///
    /// # Errors
    ///
    /// If the hierarchy, `rest` or a setting is invalid, there are no legs or too many, a leg does
    /// not descend from `pelvis`, or two legs overlap.
    pub fn new(
        parents: &[i16],
        rest: &[Affine3A],
        pelvis: usize,
        legs: &[Limb],
        settings: &FeetSettings,
    ) -> Result<Self, Error> {
        let settings = *settings;
        check::rest_pose(parents, rest)?;
        check::input((1..=MAX_LEGS).contains(&legs.len()), "legs", "1 to 8 limbs")?;
        let settings = settings.checked()?;
        for leg in legs {
            check::chain(parents, rest, &[pelvis, leg.root()])?;
            check::chain(parents, rest, leg.joints())?;
        }
        check::apart(parents, legs.iter().map(Limb::root))?;

        let count = legs.len() as f32;
        // A spider's hips lie close together, and it is its feet that show the slope.
        let spread = |joint: fn(&Limb) -> usize| {
            let from_first =
                |leg| rest[joint(leg)].translation.distance(rest[joint(&legs[0])].translation);
            legs.iter().map(from_first).sum::<f32>()
        };
        let is_sprawled = legs.len() > 2 && spread(Limb::tip) > 1.5 * spread(Limb::root);
        let hip = |leg: &Limb| {
            Vec3::from(rest[if is_sprawled { leg.tip() } else { leg.root() }].translation)
        };
        let centre = legs.iter().map(hip).sum::<Vec3>() / count;
        let leg_length = legs.iter().map(|leg| leg.length(rest)).sum::<f32>() / count;
        check::input(leg_length.is_normal(), "legs", "longer than zero")?;
        let side = settings.up.cross(settings.forward);
        let legs = legs.iter().map(|limb| {
            let offset = (hip(limb) - centre) / leg_length;
            let station = Vec2::new(offset.dot(settings.forward), offset.dot(side));
            Leg::new(*limb, limb.tip(), station, rest, &settings)
        });
        Ok(Self {
            pelvis,
            legs: legs.collect(),
            forward: vector_in_joint(rest, pelvis, settings.forward)?,
            side: vector_in_joint(rest, pelvis, side)?,
            settings,
        })
    }

    /// Locks each foot at its toe, one joint per leg, instead of at the limb's tip, so that the
    /// heel can lift and swing while the foot is planted.
    ///
    /// # Errors
    ///
    /// If there is not one toe per leg, or a toe is neither its limb's tip nor below it.
    pub fn with_toes(
        mut self,
        parents: &[i16],
        rest: &[Affine3A],
        toes: &[usize],
    ) -> Result<Self, Error> {
        check::rest_pose(parents, rest)?;
        check::length("toes", toes.len(), self.legs.len())?;
        for (leg, &toe) in self.legs.iter_mut().zip(toes) {
            leg.contact = toe;
            leg.check(parents, rest)?;
            *leg = Leg::new(leg.limb, toe, leg.station, rest, &self.settings);
        }
        Ok(self)
    }
}

impl Leg {
    fn new(
        limb: Limb,
        contact: usize,
        station: Vec2,
        rest: &[Affine3A],
        settings: &FeetSettings,
    ) -> Self {
        let sole = settings.height(rest[contact].translation.into()) / limb.length(rest);
        Self { limb, contact, sole: if sole > 0.0 { sole.min(1.0) } else { 0.0 }, station }
    }

    fn check(&self, parents: &[i16], model: &[Affine3A]) -> Result<(), Error> {
        check::chain(parents, model, self.limb.joints())?;
        if self.contact == self.limb.tip() {
            return Ok(());
        }
        check::chain(parents, model, &[self.limb.tip(), self.contact])
    }

    /// Puts the foot in its place, once the pelvis has moved.
    fn reach(
        &self,
        settings: &FeetSettings,
        placement: &mut Placement,
        lock: &mut Lock,
        pose: &mut IkPose<'_>,
    ) -> SolveReport {
        let (lift, kept) = placement.hold(settings, pose.position(self.limb.root()));
        if lock.anchor.is_some() {
            lock.keep(kept);
        }
        let goal = LimbGoal::at(placement.target)
            .with_rotation(placement.rotation)
            .with_softness((1.0 - placement.easy_reach / placement.leg_length).max(0.0));
        let report = self.limb.reach(&goal, pose);
        if lift != Quat::IDENTITY {
            // The toes stay flat on the ground.
            pose.turn(&Space::MODEL, self.contact, lift.conjugate());
            pose.refresh(self.contact);
        }
        report
    }
}

/// What the world says about one character's feet in one step, in this frame's model space.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct FeetInput<'a> {
    /// For each leg, the point and normal of the ground under it, or `None` to stay on the clip's
    /// floor. Empty means `None` for all.
    pub hits: &'a [Option<(Vec3, Vec3)>],
    /// For each leg, whether it is planted, and so locked. Empty means that none is.
    pub contacts: &'a [bool],
    /// This frame's model-to-world transform in last frame's model space:
    /// `previous.inverse() * current`. The identity by default.
    pub motion: Affine3A,
}

impl<'a> FeetInput<'a> {
    setters!(
        with_hits => hits: &'a [Option<(Vec3, Vec3)>],
        with_contacts => contacts: &'a [bool],
        with_motion => motion: Affine3A,
    );

    fn check(&self, leg_count: usize) -> Result<(), Error> {
        for (name, found) in [("hits", self.hits.len()), ("contacts", self.contacts.len())] {
            check::length(name, if found == 0 { leg_count } else { found }, leg_count)?;
        }
        let valid = |(point, normal)| {
            check::in_range(point) && check::in_range(normal) && normal != Vec3::ZERO
        };
        let expected = "a finite point and a finite normal that is not zero";
        match self.hits.iter().position(|hit| !hit.is_none_or(valid)) {
            Some(index) => Err(Error::InvalidEntry { name: "hits", index, expected }),
            None => Ok(()),
        }
    }
}

/// From last frame's model space to this frame's.
pub(crate) fn carry_of(motion: &Affine3A) -> Result<Affine3A, Error> {
    let invalid = Error::InvalidInput { name: "motion", expected: "finite and invertible" };
    let matrix3 = Mat3A::from(inverse(motion.matrix3.into()).ok_or(invalid.clone())?);
    let carry = Affine3A { matrix3, translation: -(matrix3 * motion.translation) };
    check::model_transform(0, &carry).map(|()| carry).or(Err(invalid))
}

/// What one character's feet remember from step to step. A copy is a snapshot.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FeetState {
    locks: [Lock; MAX_LEGS],
    grounds: [Ground; MAX_LEGS],
    /// How far the pelvis has sunk to keep hold of the locked feet.
    #[cfg_attr(feature = "serde", serde(default))]
    lunge: Fading,
}

impl FeetState {
    /// For each leg, the point in model space through which to cast a vertical ray for this
    /// step's [`hits`](FeetInput::hits): the animated foot, or the place where it is held.
    ///
    /// # Errors
    ///
    /// If `motion` is invalid, or the legs are not chains in this pose.
    pub fn probes(
        &self,
        feet: &Feet,
        motion: Affine3A,
        pose: &IkPose<'_>,
    ) -> Result<impl ExactSizeIterator<Item = Vec3> + use<>, Error> {
        let carry = carry_of(&motion)?;
        let mut probes = [Vec3::ZERO; MAX_LEGS];
        for ((leg, lock), probe) in feet.legs.iter().zip(&self.locks).zip(&mut probes) {
            leg.check(pose.parents, pose.model)?;
            *probe = match lock.anchor {
                Some((anchor, _)) => carry.transform_point3(anchor),
                None => pose.position(leg.contact) + carry.transform_vector3(lock.slip.offset),
            };
        }
        Ok(probes.into_iter().take(feet.legs.len()))
    }

    /// Moves and tilts the pelvis, and puts each foot on its ground, at the height that it has
    /// above the floor in the incoming pose. That pose must be fresh from the animation.
    ///
    /// `weight`, from 0 to 1, scales every correction; the state advances whatever it is. The
    /// report is for the foot that ends furthest from its place.
    ///
    /// # Errors
    ///
    /// If the input or weight is invalid, the legs are not chains in this pose, or they hang from
    /// a joint of zero scale. The state and pose are then untouched.
    pub fn step(
        &mut self,
        feet: &Feet,
        input: &FeetInput<'_>,
        weight: f32,
        time_step: Duration,
        pose: &mut IkPose<'_>,
    ) -> Result<SolveReport, Error> {
        check::share("weight", weight)?;
        input.check(feet.legs.len())?;
        let step = Step::new(&feet.settings, time_step.as_secs_f32(), carry_of(&input.motion)?);
        let pelvis_space = pose.space_of(&[feet.pelvis])?;
        for leg in &feet.legs {
            check::chain(pose.parents, pose.model, &[feet.pelvis, leg.limb.root()])?;
            leg.check(pose.parents, pose.model)?;
            pose.space_of(&[leg.limb.root()])?;
        }

        let mut placements = [Placement::default(); MAX_LEGS];
        let placements = &mut placements[..feet.legs.len()];
        for (index, (leg, placement)) in feet.legs.iter().zip(&mut *placements).enumerate() {
            *placement = self.place(index, leg, &step, input, weight, pose);
        }
        let pelvis = feet.plan_pelvis(placements, &mut self.lunge, weight, step.seconds, pose);
        if weight == 0.0 {
            return Ok(SolveReport::NOTHING_TO_DO);
        }
        pelvis.apply(&pelvis_space, feet.pelvis, pose);
        let legs = feet.legs.iter().zip(placements).zip(&mut self.locks);
        let reports =
            legs.map(|((leg, placement), lock)| leg.reach(&feet.settings, placement, lock, pose));
        Ok(reports.fold(SolveReport::NOTHING_TO_DO, SolveReport::worst))
    }

    /// Advances one foot, and says where its limb is to go.
    fn place(
        &mut self,
        index: usize,
        leg: &Leg,
        step: &Step<'_>,
        input: &FeetInput<'_>,
        weight: f32,
        pose: &IkPose<'_>,
    ) -> Placement {
        let (settings, up) = (step.settings, step.settings.up);
        let (hip, tip) = (pose.position(leg.limb.root()), pose.position(leg.limb.tip()));
        let leg_length = leg.limb.length(pose.model);
        let point = pose.position(leg.contact);
        let foot = Animated { point, rotation: pose.orientation(leg.limb.tip()), leg_length };

        let (lock, ground) = (&mut self.locks[index], &mut self.grounds[index]);
        lock.advance(step, &foot, input.contacts.get(index) == Some(&true));
        let hit = input.hits.get(index).copied().flatten();
        let height = ground.advance(step, hit, point + lock.slip.offset, leg_length);

        let lift = settings.height(point) / leg_length.max(f32::MIN_POSITIVE) - leg.sole;
        let normal = up.lerp(ground.normal, weight * ramp(CLEAR_OF_GROUND, 0.0, lift)).normalize();
        let tilt = arc(up, normal);
        let turn = tilt * about(up, lock.twist * weight);
        // The sole's thickness counts along the normal, which takes more height on a slope.
        let thickening = leg.sole * leg_length * (1.0 / normal.dot(up) - 1.0);
        let grounded = point + up * (height * weight + thickening);
        let (slip, heel) = (lock.slip.offset * weight, turn * (tip - point));
        Placement {
            hip,
            target: grounded + slip + heel,
            rotation: turn * foot.rotation,
            heel,
            unlocked: grounded + tilt * (tip - point),
            slip,
            slip_velocity: lock.anchor.map(|_| lock.slip.velocity * weight),
            ground: height * weight,
            leg_length,
            easy_reach: hip.distance(tip).max((1.0 - settings.softness) * leg_length),
        }
    }

    /// Call after moving the character by a jump, and leave the jump out of `motion`. Locked feet
    /// go along with it, and the next step meets the new ground at once.
    pub fn teleport(&mut self) {
        self.grounds = Default::default();
    }

    /// Forgets everything, locks included.
    pub fn reset(&mut self) {
        *self = Self::default();
    }
}
