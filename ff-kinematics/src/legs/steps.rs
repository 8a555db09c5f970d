//! Walks a body's feet from footprint to footprint, whatever its loop was keyed to do with them.
//!
//! A planted foot stays on its print, and only rolls. A swinging one is lifted clear, follows the loop's
//! own path with its stride scaled, and comes straight down on the place that will be under its hip
//! halfway through the next stance. The idea is that of Johansen, *Automated Semi-Procedural Animation
//! for Character Locomotion*, 2009.

use core::f32::consts::PI;
use core::time::Duration;

use glam::{Affine3A, Vec3};

use super::{Legs, MAX_LEGS, Reach};
use crate::setters::setters;
use crate::turn::{about, ramp};
use crate::{Error, IkPose, SolveReport, check};

/// The shares of a swing in which a foot only rises, and by which it has joined the loop's path. It
/// lands in the same way.
const CLEARING: [f32; 2] = [0.05, 0.45];
/// A planted foot has a strain of 1 at this many leg lengths from its place, or this many radians.
const EASE: [f32; 2] = [0.07, 0.3];

/// A longer stride than this, in leg lengths, clears in a smaller share of its swing, since the body
/// leaves the foot behind meanwhile.
const EASY_STRIDE: f32 = 1.2;
/// From this strain a foot is running out of reach, and at twice it, it is this many leg lengths short.
const OUT_OF_REACH: [f32; 2] = [9.0, 0.06];
/// The half-lives, in seconds, with which the body bends, the pelvis sinks, and the need to is forgotten.
const HALF_LIVES: [f32; 3] = [0.12, 0.09, 0.3];

/// One frame of a gait, in this frame's model space. `ff_motionmatch::GaitStep` has all but the centres.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct StepInput<'a> {
    /// For each leg: the middle of its stance on the floor; how far through its swing it is, from 0 to 1,
    /// unless it is planted; and the seconds until it is halfway through its next stance.
    pub feet: &'a [(Vec3, Option<f32>, f32)],
    /// This frame's model-to-world transform in last frame's model space. Default: the identity.
    pub motion: Affine3A,
    /// The body's velocity. Default: zero.
    pub velocity: Vec3,
    /// The radians a second at which it turns, about up. Default: 0.
    pub turn_rate: f32,
    /// The radians by which its hips turn toward the way that it strafes. Default: 0.
    pub twist: f32,
    /// What the pose's strides are multiplied by. Default: 1.
    pub stride: f32,
}

impl<'a> StepInput<'a> {
    /// A body that stands still on these feet.
    pub fn new(feet: &'a [(Vec3, Option<f32>, f32)]) -> Self {
        Self {
            feet,
            motion: Affine3A::IDENTITY,
            velocity: Vec3::ZERO,
            turn_rate: 0.0,
            twist: 0.0,
            stride: 1.0,
        }
    }

    setters!(with_motion => motion: Affine3A, with_velocity => velocity: Vec3, with_turn_rate => turn_rate: f32, with_twist => twist: f32, with_stride => stride: f32);

    fn check(&self, leg_count: usize) -> Result<(), Error> {
        check::length("feet", self.feet.len(), leg_count)?;
        check::point("velocity", self.velocity)?;
        let is_sound = |&(centre, swing, lead): &(Vec3, Option<f32>, f32)| {
            check::in_range(centre)
                && swing.is_none_or(|it| (0.0..=1.0).contains(&it))
                && (0.0..=1e3).contains(&lead)
        };
        check::input(self.feet.iter().all(is_sound), "feet", "finite, with swings from 0 to 1")?;
        check::input(
            self.turn_rate.abs() <= 1e3 && self.twist.abs() <= PI,
            "the turn rate and the twist",
            "finite angles",
        )?;
        check::input((0.0..=4.0).contains(&self.stride), "stride", "from 0 to 4")
    }
}

/// A place on the floor for the ankle, and the radians about up from the foot's heading at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Print {
    place: Vec3,
    heading: f32,
}

impl Print {
    fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            place: self.place.lerp(other.place, share),
            heading: self.heading + (other.heading - self.heading) * share,
        }
    }
}

/// What one character's feet remember from step to step. A copy is a snapshot.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Steps {
    /// The print that each foot is on or has left, and the one that it is swinging to.
    prints: [Option<(Print, Option<Print>)>; MAX_LEGS],
    /// The joints of each planted foot, and each shin in its ankle's space.
    planted: [Option<[Affine3A; 3]>; MAX_LEGS],
    shins: [Option<Affine3A>; MAX_LEGS],
    strains: [f32; MAX_LEGS],
    /// The turn rate that the body is bent for, and how far the pelvis has sunk. Each has its rate of change.
    turn_rate: [f32; 2],
    sink: [f32; 2],
    /// The most that the legs have lately needed it to sink. It is ready for the next stride by this.
    deepest: f32,
}

/// Moves a value and its rate of change on, along a critically damped spring.
pub(super) fn follow([value, rate]: &mut [f32; 2], goal: f32, half_life: f32, seconds: f32) -> f32 {
    let (damping, offset) = (1.678_347 / half_life, *value - goal);
    let (slope, left) = (*rate + offset * damping, libm::expf(-damping * seconds));
    // Subnormal numbers are slow.
    let flushed = |it: f32| if it.abs() > 1e-20 { it } else { 0.0 };
    (*value, *rate) = (
        goal + flushed((offset + slope * seconds) * left),
        flushed((*rate - slope * damping * seconds) * left),
    );
    *value
}

impl Steps {
    /// For each leg, how far its planted foot is from where it belongs. From 1, it should step.
    pub fn strains(&self) -> &[f32] {
        &self.strains
    }

    /// Forgets the footprints, as after a teleport.
    pub fn reset(&mut self) {
        *self = Self::default();
    }

    /// Bends the spine, and puts each foot on its print or on its way to the next. The pose must be fresh
    /// from the animation. For uneven ground, follow it with [`Feet`](crate::Feet).
    ///
    /// # Errors
    ///
    /// If the input is invalid, or the legs are not chains in this pose. Nothing is then changed.
    pub fn step(
        &mut self,
        legs: &Legs,
        input: &StepInput<'_>,
        time_step: Duration,
        pose: &mut IkPose<'_>,
    ) -> Result<SolveReport, Error> {
        input.check(legs.soles.len())?;
        let carry = crate::feet::carry_of(&input.motion)?;
        legs.check(pose.parents, pose.model)?;
        pose.space_of(&[legs.pelvis])?;
        let (settings, up) = (&legs.settings, legs.settings.up);
        let ahead = carry.transform_vector3(settings.forward);
        let turned =
            libm::atan2f(settings.forward.cross(ahead).dot(up), settings.forward.dot(ahead));
        let carried = |it: Print| Print {
            place: settings.level(carry.transform_point3(it.place)),
            heading: (it.heading + turned).clamp(-PI, PI),
        };
        let twist = about(up, input.twist);

        // The feet as the loop has them, before the body bends.
        let mut animated = [(Print::default(), 0.0); MAX_LEGS];
        for (sole, animated) in legs.soles.iter().zip(&mut animated) {
            let heading = sole.heading(settings, pose);
            *animated = (
                Print { place: sole.base(settings, heading, pose), heading },
                sole.height(settings, pose),
            );
        }
        let seconds = time_step.as_secs_f32().min(10.0);
        legs.bend(
            &input.with_turn_rate(follow(
                &mut self.turn_rate,
                input.turn_rate,
                HALF_LIVES[0],
                seconds,
            )),
            pose,
        );

        let mut reaches = [Reach::default(); MAX_LEGS];
        for (index, (sole, &(centre, swing, lead))) in legs.soles.iter().zip(input.feet).enumerate()
        {
            let ((own, height), centre) = (animated[index], settings.level(centre));
            let length = sole.limb.length(pose.model).max(f32::MIN_POSITIVE);
            let offset = own.place - centre;
            let offset =
                offset + settings.forward * ((input.stride - 1.0) * offset.dot(settings.forward));
            // Paws fold right back as they swing, and then their heading means nothing.
            let heading =
                input.twist + if legs.soles.len() > 2 { 0.0 } else { own.heading.clamp(-0.5, 0.5) };
            let (home, path) =
                (twist * centre, Print { place: twist * (centre + offset), heading });

            let is_lost = |it: &(Print, Option<Print>)| it.0.place.distance(home) > 20.0 * length;
            let last = self.prints[index]
                .map(|(from, to)| (carried(from), to.map(carried)))
                .filter(|it| !is_lost(it));
            let (mut from, to) = last.unwrap_or((Print { place: home, heading }, None));
            let (print, lift, down, to) = match swing {
                None => {
                    from = to.unwrap_or(from);
                    (from, 0.0, 1.0, None)
                }
                Some(swing) => {
                    let turn = (input.turn_rate * lead).clamp(-1.0, 1.0);
                    let place = about(up, turn / 2.0) * settings.level(input.velocity) * lead
                        + about(up, turn) * home;
                    let next = Print { place, heading: heading + turn };
                    // It stops aiming as it comes down, so that it lands with no speed.
                    let to = to.map_or(next, |to| to.lerp(next, ramp(0.9, 0.6, swing)));
                    let haste =
                        (from.place.distance(to.place) / (EASY_STRIDE * length)).clamp(1.0, 3.0);
                    let [leaving, landing] = [swing, 1.0 - swing]
                        .map(|it| ramp(CLEARING[0] / haste, CLEARING[1], it * haste));
                    let aloft = ramp(0.0, 0.3, swing.min(1.0 - swing));
                    let least = settings.lift
                        * length
                        * crate::float::sqrt(libm::sinf(PI * swing).max(0.0))
                        * ramp(0.0, 0.1, swing.min(1.0 - swing));
                    (
                        from.lerp(path, leaving).lerp(to, 1.0 - landing),
                        least.max(height * aloft),
                        1.0 - ramp(0.0, 0.3, haste * swing.min(1.0 - swing)),
                        Some(to),
                    )
                }
            };
            self.prints[index] = Some((from, to));
            let strain = (from.place.distance(home) / (EASE[0] * length))
                .max((from.heading - heading).abs() / EASE[1]);

            // On more than two legs a planted foot lies flat, and the joints above it do the rolling.
            let flat = f32::from(legs.soles.len() > 2);
            let posed = sole.heading(settings, pose);
            let swivel = if legs.soles.len() > 2 {
                posed + (print.heading - posed) * down
            } else {
                print.heading
            };
            sole.lay(settings, [posed, swivel], [flat, down], pose);
            let (base, joints) = (
                sole.base(settings, print.heading, pose),
                sole.transforms(self.shins[index], pose),
            );
            let before = self.planted[index]
                .filter(|_| swing.is_none() && last.is_some())
                .map(|joints| joints.map(|it| carry * it));
            let level =
                before.map_or(print.place - base, |before| sole.unslip(settings, &before, &joints));
            if swing.is_none() {
                self.prints[index] = Some((Print { place: base + level, ..from }, None));
            }
            let shift = level + up * (lift - sole.height_at(settings, &joints));
            self.planted[index] =
                swing.is_none().then(|| joints.map(|it| Affine3A::from_translation(shift) * it));
            let tip = sole.limb.tip();
            reaches[index] = Reach {
                target: pose.position(tip) + shift,
                rotation: pose.orientation(tip),
                need: down,
            };
            let short = legs.shortfall(sole, &reaches[index], pose).0
                - (self.sink[0] / length).min(OUT_OF_REACH[1]);
            let is_left_behind = short > 0.0 && (from.place - home).dot(input.velocity) < 0.0;
            if is_left_behind && legs.soles.len() > 2 {
                // A paw that is about to leave is dragged a little, rather than jerk the body down.
                reaches[index].need *= 1.0 - 0.3 * ramp(0.0, 2.0 * OUT_OF_REACH[1], short);
            }
            self.strains[index] = match swing {
                Some(_) => 0.0,
                None if is_left_behind => OUT_OF_REACH[0] * (1.0 + short / OUT_OF_REACH[1]),
                None => strain.min(OUT_OF_REACH[0]),
            };
        }
        self.deepest = legs
            .sink(&reaches, pose)
            .max(self.deepest * libm::exp2f(-seconds / HALF_LIVES[2]) - f32::MIN_POSITIVE);
        let report = legs.solve(
            &reaches,
            follow(&mut self.sink, self.deepest, HALF_LIVES[1], seconds),
            pose,
        )?;
        self.shins.iter_mut().zip(&legs.soles).for_each(|(shin, sole)| *shin = sole.shin(pose));
        legs.lift_arms(pose);
        Ok(report)
    }
}
