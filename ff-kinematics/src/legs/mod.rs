//! Legs whose feet go where they are told: to a retargeted clip's goals, or from footprint to footprint.

mod arms;
mod footfalls;
mod holds;
mod sole;
mod steps;
mod tread;
mod warp;

use glam::{Affine3A, Quat, Vec3};

pub use footfalls::Footfalls;
pub use holds::Holds;
pub use sole::Leg;
use sole::Sole;
pub use steps::{StepInput, Steps};

use crate::setters::setters;
use crate::{Error, IkPose, LimbGoal, SolveReport, check};

const MAX_LEGS: usize = 8;
const MAX_SPINE: usize = 16;
/// The share of its length that a leg keeps in hand, so that its knee does not snap straight.
const SOFTNESS: f32 = 0.012;
/// The furthest that the pelvis sinks, and the depth over which it eases into that, in leg lengths.
const SINK: [f32; 2] = [0.3, 0.01];

/// The space of some [`Legs`], and how they step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct LegsSettings {
    /// Up, in model space. Default +Y.
    pub up: Vec3,
    /// The way that the rest pose faces. Default +Z.
    pub forward: Vec3,
    /// The floor's height in model space. Default 0.
    pub floor: f32,
    /// The least that a swinging foot is lifted, in leg lengths. Default 0.09.
    pub lift: f32,
    /// The share, 0 to 1, of a turn's curve that the spine bends by. Default 0.7.
    pub bend: f32,
}

impl Default for LegsSettings {
    fn default() -> Self {
        Self { up: Vec3::Y, forward: Vec3::Z, floor: 0.0, lift: 0.09, bend: 0.7 }
    }
}

impl LegsSettings {
    setters!(with_up => up: Vec3, with_forward => forward: Vec3, with_floor => floor: f32, with_lift => lift: f32, with_bend => bend: f32);

    /// Multiplies every length by `factor`: 100 for centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        self.with_floor(self.floor * factor)
    }

    fn level(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.up)
    }

    fn height(&self, point: Vec3) -> f32 {
        point.dot(self.up) - self.floor
    }
}

/// A skeleton's legs with their soles, and its spine. Characters can share one.
///
/// ```
/// # use ff_kinematics::{glam::*, *};
/// # fn example(parents: &[i16], rest: &[Affine3A], pose: &mut IkPose<'_>, pelvis: usize, left: Limb, right: Limb) -> Result<(), Error> {
/// // Each sole runs from the heel to the tip of the toes, as it stands at rest.
/// let sole = |x| [vec3(x, 0.0, -0.05), vec3(x, 0.0, 0.2)];
/// let both = [Leg::new(left, sole(0.1), None), Leg::new(right, sole(-0.1), None)];
/// let legs = Legs::new(parents, rest, pelvis, &both, &[], &LegsSettings::default())?;
///
/// // Each frame, for a character that moves a fifth further than its clip does:
/// legs.scale_strides(1.2, Vec3::Z, pose)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Legs {
    pelvis: usize,
    soles: heapless::Vec<Sole, MAX_LEGS>,
    spine: heapless::Vec<usize, MAX_SPINE>,
    arms: heapless::Vec<arms::Arm, 4>,
    /// From the middle of the feet to the furthest, at rest.
    radius: f32,
    settings: LegsSettings,
}

/// Where one leg's tip is to go, and how much the pelvis should give way for that, from 0 to 1.
#[derive(Clone, Copy, Default)]
struct Reach {
    target: Vec3,
    rotation: Quat,
    need: f32,
}

impl Legs {
    /// One to eight `legs` that descend from `pelvis`. `spine` is the chain above that, to the head,
    /// which bends into turns; its first 16 joints count. `rest` is a model pose with the soles flat.
    ///
    /// # Errors
    ///
    /// If the hierarchy, `rest` or a setting is invalid, there are no legs or too many, or a joint does
    /// not descend from the one that it should.
    pub fn new(
        parents: &[i16],
        rest: &[Affine3A],
        pelvis: usize,
        legs: &[Leg],
        spine: &[usize],
        settings: &LegsSettings,
    ) -> Result<Self, Error> {
        check::rest_pose(parents, rest)?;
        check::input((1..=MAX_LEGS).contains(&legs.len()), "legs", "1 to 8 limbs")?;
        let (up, forward) = check::up_and_forward(settings.up, settings.forward)?;
        check::point("floor", Vec3::splat(settings.floor))?;
        check::share("lift", settings.lift)?;
        check::share("bend", settings.bend)?;
        let settings = LegsSettings { up, forward, ..*settings };
        let soles = legs
            .iter()
            .map(|leg| Sole::new(leg, parents, rest, &settings))
            .collect::<Result<_, _>>()?;
        let places =
            || legs.iter().map(|leg| settings.level(rest[leg.limb.tip()].translation.into()));
        let middle = places().sum::<Vec3>() / legs.len() as f32;
        let radius = places()
            .map(|place| place.distance(middle))
            .fold(0.25 * legs[0].limb.length(rest), f32::max);
        let legs = Self {
            pelvis,
            soles,
            arms: heapless::Vec::new(),
            spine: spine.iter().copied().take(MAX_SPINE).collect(),
            radius,
            settings,
        };
        check::apart(parents, legs.soles.iter().map(|sole| sole.limb.root()))?;
        legs.check(parents, rest)?;
        Ok(legs)
    }

    /// From the middle of the feet to the furthest, at rest, and at least a quarter of a leg.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// Puts each leg's tip at its goal in model space, as `ff_rig::Retarget::goals` gives them, with the
    /// foot turned as it was. No sole goes under the floor, and the pelvis sinks for feet that are near it.
    ///
    /// # Errors
    ///
    /// If there is not one finite goal for each leg, or the legs are not chains in this pose.
    pub fn reach(&self, goals: &[Vec3], pose: &mut IkPose<'_>) -> Result<SolveReport, Error> {
        let reaches = self.reaches(goals, pose)?;
        self.solve(&reaches, self.sink(&reaches, pose), pose)
    }

    fn reaches(&self, goals: &[Vec3], pose: &mut IkPose<'_>) -> Result<[Reach; MAX_LEGS], Error> {
        check::length("goals", goals.len(), self.soles.len())?;
        goals.iter().try_for_each(|&goal| check::point("goals", goal))?;
        self.check(pose.parents, pose.model)?;
        // The solve would refuse this too, but only after the toes have been turned.
        pose.space_of(&[self.pelvis])?;
        let mut reaches = [Reach::default(); MAX_LEGS];
        for ((sole, &goal), reach) in self.soles.iter().zip(goals).zip(&mut reaches) {
            let (tip, length) = (sole.limb.tip(), sole.limb.length(pose.model));
            sole.keep_toes_up(&self.settings, goal - pose.position(tip), pose);
            let height = sole.height(&self.settings, pose)
                + (goal - pose.position(tip)).dot(self.settings.up);
            let need = crate::turn::ramp(0.15, 0.02, height / length.max(f32::MIN_POSITIVE));
            *reach = Reach {
                target: goal + self.settings.up * (-height).max(0.0),
                rotation: pose.orientation(tip),
                need,
            };
        }
        Ok(reaches)
    }

    fn check(&self, parents: &[i16], model: &[Affine3A]) -> Result<(), Error> {
        self.spine
            .iter()
            .try_for_each(|&joint| check::chain(parents, model, &[self.pelvis, joint]))?;
        self.arms.iter().try_for_each(|arm| check::chain(parents, model, &arm.joints))?;
        self.soles.iter().try_for_each(|sole| {
            check::chain(parents, model, &[self.pelvis, sole.limb.root()])?;
            sole.check(parents, model)
        })
    }

    /// How far the pelvis must sink for one leg to reach, and how far that leg may straighten, in its lengths.
    fn shortfall(&self, sole: &Sole, reach: &Reach, pose: &IkPose<'_>) -> (f32, f32) {
        let (hip, length) =
            (pose.position(sole.limb.root()), sole.limb.length(pose.model).max(f32::MIN_POSITIVE));
        // A leg may be as straight as it is animated.
        let easy = (hip.distance(pose.position(sole.limb.tip())) / length)
            .clamp(1.0 - 2.0 * SOFTNESS, 1.0);
        // Bounded, for a leg that is scaled to nothing.
        let offset = ((hip - reach.target) / length).clamp(Vec3::splat(-1e3), Vec3::splat(1e3));
        let room = crate::float::sqrt(
            (easy * easy - self.settings.level(offset).length_squared()).max(0.1),
        );
        let short = (offset.dot(self.settings.up) - room).clamp(0.0, SINK[0]);
        (short * short / (short + SINK[1]) * reach.need, easy)
    }

    /// How far the pelvis must sink for them all.
    fn sink(&self, reaches: &[Reach; MAX_LEGS], pose: &IkPose<'_>) -> f32 {
        let depths = self.soles.iter().zip(reaches).map(|(sole, reach)| {
            self.shortfall(sole, reach, pose).0 * sole.limb.length(pose.model)
        });
        // A soft maximum, with no corner where one leg takes over from another.
        depths.fold(0.0, |sink, depth| crate::float::sqrt(libm::hypotf(sink * sink, depth * depth)))
    }

    /// Sinks the pelvis, and solves the legs.
    fn solve(
        &self,
        reaches: &[Reach; MAX_LEGS],
        sink: f32,
        pose: &mut IkPose<'_>,
    ) -> Result<SolveReport, Error> {
        let (space, up, mut eased) =
            (pose.space_of(&[self.pelvis])?, self.settings.up, [0.0; MAX_LEGS]);
        for ((sole, reach), eased) in self.soles.iter().zip(reaches).zip(&mut eased) {
            *eased = (1.0 - self.shortfall(sole, reach, pose).1).min(SOFTNESS) * (1.0 - reach.need);
        }
        pose.shift(&space, self.pelvis, up * -sink);
        pose.refresh(self.pelvis);
        let reports = self.soles.iter().zip(reaches).zip(eased).map(|((sole, reach), softness)| {
            sole.limb.reach(
                &LimbGoal::at(reach.target).with_rotation(reach.rotation).with_softness(softness),
                pose,
            )
        });
        Ok(reports.fold(SolveReport::NOTHING_TO_DO, SolveReport::worst))
    }
}
