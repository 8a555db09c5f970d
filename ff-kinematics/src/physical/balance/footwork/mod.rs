//! When and where a staggering character steps.
//!
//! While the capture point is outside the support, a group of feet swings to where that point will be
//! as they land. Once it is inside, the feet are *gathered*: each steps to where the animation has it,
//! and is then the animation's again.

mod plan;

use core::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3};

use super::feet::{Foot, Print};
use super::frame::Frame;
use super::pendulum::{FOOT_RADIUS, Pendulum, Support};
use super::rig::MAX_LEGS;
use super::{BalanceEvent, BalanceStep};
use crate::turn::ramp;
use plan::members;

/// The longest substep, in beats.
const TICK: f32 = 0.01;
/// How high a foot is lifted, in leg lengths, in a step of at least the second length.
const LIFT: [f32; 2] = [0.13, 0.1];
/// A step that will land this far short of the capture point is the last, in hip heights. The body
/// falls once it is the second distance beyond its support.
const HOPELESS: [f32; 2] = [0.9, 0.3];
/// No legs keep up with a body that is thrown faster than this, in hip heights a beat.
const OUTRUN: f32 = 1.0;
/// A foot within this many leg lengths of its place needs no step.
const IN_PLACE: f32 = 1e-3;
/// A foot that the animation moves slower than this is standing, in hip heights a beat.
const STANDING: f32 = 0.03;

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Swing {
    group: usize,
    /// From 0 to 1.
    progress: f32,
    /// The group's offset when it lands, in hip heights.
    aim: Vec3,
}

/// The pendulum, and the feet under it.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Footwork {
    pub(super) body: Pendulum,
    /// Each group's offset, in hip heights. Unlike the prints, these go along with locomotion.
    groups: [Vec3; 2],
    feet: [Foot; MAX_LEGS],
    swing: Option<Swing>,
    /// Whether it is still catching itself. If not, it means to stand at `stance`.
    catching: bool,
    stance: Vec3,
    /// The character's own velocity through the world, in hip heights a beat.
    drift: Vec3,
    /// Whether the animation has had its feet still since they were last its own.
    stands: bool,
    /// Whether steps cannot save it.
    pub(super) is_lost: bool,
}

impl Footwork {
    /// Whether any foot is not the animation's.
    pub(super) fn is_stepping(&self) -> bool {
        self.catching || self.feet.iter().any(|foot| foot.print.is_some())
    }

    pub(super) fn is_planted(&self, group: usize) -> bool {
        self.swing.is_none_or(|swing| swing.group != group)
    }

    /// Where the root belongs, in hip heights.
    pub(super) fn stance(&self) -> Vec3 {
        if self.catching { self.body.position } else { self.stance }
    }

    /// Whether it has come back to the animation, within `tolerance` hip heights.
    pub(super) fn is_calm(&self, tolerance: f32) -> bool {
        let sway = self.body.position.distance(self.stance) + self.body.velocity.length();
        !self.is_stepping() && sway <= tolerance
    }

    /// Stands still at the origin, and remembers only how the animation stands.
    pub(super) fn settle(&mut self) {
        let feet = self.feet.map(|foot| Foot { print: None, ..foot });
        *self = Self { feet, stands: self.stands, drift: self.drift, ..Self::default() };
    }

    /// Leaves the prints where they are in the world, as the model's axes move on.
    pub(super) fn carry_prints(&mut self, turn: Quat, shift: Vec3) {
        for foot in &mut self.feet {
            foot.print.iter_mut().chain([&mut foot.landing]).for_each(|it| it.carry(turn, shift));
        }
    }

    /// The same for the pendulum, with `shift` in hip heights.
    pub(super) fn carry_body(&mut self, shift: Vec3) {
        let aim = self.swing.as_mut().map(|swing| &mut swing.aim);
        let points = self.groups.iter_mut().chain([&mut self.body.position, &mut self.stance]);
        points.chain(aim).for_each(|point| *point += shift);
    }

    /// Notes how the animation moves, and how it stands.
    pub(super) fn watch(&mut self, frame: &Frame<'_>, motion: &Affine3A) {
        if frame.seconds <= 0.0 {
            return;
        }
        let (balance, travel) = (frame.balance, frame.balance.hip_height * frame.beats());
        self.drift = (balance.level(motion.translation.into()) / travel).clamp_length_max(4.0);
        let mut stands = self.drift.length() < STANDING;
        for (foot, leg) in self.feet.iter_mut().zip(&balance.legs) {
            let ankle = Vec3::from(frame.animated()[leg.limb.tip()].translation);
            stands &=
                core::mem::replace(&mut foot.animated, ankle).distance(ankle) < STANDING * travel;
        }
        self.stands = if self.is_stepping() { self.stands && stands } else { stands };
        for (index, leg) in balance.legs.iter().enumerate().filter(|_| stands) {
            let (Print { ankle, turn }, ground) =
                (Print::of(frame, frame.animated(), index), frame.ground(leg.foot));
            let ankle = balance.level(ankle) + balance.up * ground.height_of(ankle);
            self.feet[index].home = Some(Print { ankle, turn: ground.tilt().conjugate() * turn });
        }
    }

    /// Where a foot is now, and how much the pelvis should give way for it, from 0 to 1.
    pub(super) fn goal(&self, frame: &Frame<'_>, leg: usize) -> (Print, f32) {
        let (balance, foot) = (frame.balance, &self.feet[leg]);
        let Some(print) = foot.print else { return (Foot::animated(frame, leg, self.stance), 1.0) };
        let Some(Swing { progress, .. }) =
            self.swing.filter(|it| it.group == balance.legs[leg].group)
        else {
            return (print, 1.0);
        };
        // It rises before it travels, and stops before it lands, so that it never scrapes.
        let mut goal = print.lerp(foot.landing, ramp(0.08, 0.92, progress));
        let (arch, size) =
            (libm::sinf(PI * progress), print.distance(&foot.landing, frame) / LIFT[1]);
        goal.ankle += balance.up * (LIFT[0] * balance.leg_length * size.min(1.0) * arch);
        (goal, 1.0 - arch * arch)
    }

    /// Moves on by one frame.
    pub(super) fn advance(&mut self, frame: &Frame<'_>, step: &mut BalanceStep) {
        let ticks = libm::ceilf(frame.beats() / TICK).min(4096.0);
        for _ in 0..ticks as u32 {
            let help = self.tick(frame, (frame.beats() / ticks).min(0.1), step);
            step.help += help / ticks;
        }
    }

    /// Gives the helping force.
    fn tick(&mut self, frame: &Frame<'_>, beats: f32, step: &mut BalanceStep) -> Vec3 {
        let waiting =
            (self.swing.is_none() && !self.is_lost).then(|| self.decide(frame, step)).flatten();
        let support = self.support(frame, self.swing.map(|swing| swing.group));
        let capture = self.body.capture_point();
        if !self.catching && self.support(frame, None).distance(capture) > FOOT_RADIUS {
            self.take_over(frame);
        }
        let goal = if self.catching {
            support.0[0].midpoint(support.0[1])
        } else {
            waiting.unwrap_or(self.stance)
        };
        let (pressure, help) = self.body.control(&support, goal, frame.settings.max_help);
        // Past saving, the feet no longer push it along.
        let pivot = if self.is_lost { self.body.position } else { pressure - help };
        self.body = self.body.after(pivot, beats);
        let shortfall =
            self.swing.map_or(0.0, |swing| self.swing_on(frame, swing, pivot, beats, step));
        let is_hopeless = shortfall > HOPELESS[0] || self.body.velocity.length() > OUTRUN;
        self.is_lost |= is_hopeless && support.distance(self.body.position) > HOPELESS[1];
        if !self.stands {
            self.put_feet_down(frame, beats);
        }
        if self.is_lost { Vec3::ZERO } else { help }
    }

    /// With every foot down, starts the next step if one is needed. If that must wait for the weight to
    /// shift, it gives where to.
    fn decide(&mut self, frame: &Frame<'_>, step: &mut BalanceStep) -> Option<Vec3> {
        let capture = self.body.capture_point();
        if self.support(frame, None).distance(capture) > IN_PLACE {
            let lifted = self.take_over(frame);
            let costs = [0, 1].map(|group| self.cost(frame, group));
            self.start(frame, lifted.unwrap_or(usize::from(costs[1] < costs[0])));
            return None;
        }
        if core::mem::take(&mut self.catching) {
            let [first, second] = self.groups;
            self.stance =
                if first.distance(capture) < second.distance(capture) { first } else { second };
        }
        if !self.is_stepping() {
            return None;
        }
        let astray = |group: usize| {
            let prints = members(frame, group).filter_map(|leg| Some((leg, self.feet[leg].print?)));
            prints
                .map(|(leg, print)| print.distance(&Foot::animated(frame, leg, self.stance), frame))
                .fold(-1.0, f32::max)
        };
        let strays = [astray(0), astray(1)];
        let group = usize::from(strays[1] > strays[0]);
        if strays[group] < IN_PLACE {
            (0..2).for_each(|group| self.land(frame, group, self.stance, step));
            return None;
        }
        let staying = self.support(frame, Some(group)).0[0];
        if staying.distance(capture) < 0.85 * FOOT_RADIUS {
            self.start(frame, group);
        }
        Some(staying)
    }

    /// Takes the feet from the animation. Gives the group that it had in the air, if one was.
    fn take_over(&mut self, frame: &Frame<'_>) -> Option<usize> {
        let mut highest = (0.03 * frame.balance.leg_length, None);
        for (index, leg) in frame.balance.legs.iter().enumerate() {
            if self.feet[index].print.is_none() {
                let print = Foot::animated(frame, index, self.stance);
                let under = self.feet[index].standing(
                    frame,
                    index,
                    self.feet[index].offset(frame, index, &print),
                );
                let height = (print.ankle - under.ankle).dot(frame.balance.up);
                highest = if height > highest.0 { (height, Some(leg.group)) } else { highest };
                self.feet[index].print = Some(print);
            }
        }
        self.catching = true;
        highest.1
    }

    /// Brings down the feet that a gait had lifted or rolled when they were taken from it.
    fn put_feet_down(&mut self, frame: &Frame<'_>, beats: f32) {
        for (index, leg) in frame.balance.legs.iter().enumerate() {
            if let Some(print) = self.feet[index].print.filter(|_| self.is_planted(leg.group)) {
                let flat = self.feet[index].standing(
                    frame,
                    index,
                    self.feet[index].offset(frame, index, &print),
                );
                self.feet[index].print = Some(print.lerp(flat, 1.0 - libm::expf(-5.0 * beats)));
            }
        }
    }

    fn start(&mut self, frame: &Frame<'_>, group: usize) {
        for foot in members(frame, group) {
            self.feet[foot].landing = self.feet[foot].print.unwrap_or_default();
        }
        self.swing = Some(Swing { group, progress: 0.0, aim: self.groups[group] });
    }

    /// Moves a swing on, and gives how far short of the capture point it will land.
    fn swing_on(
        &mut self,
        frame: &Frame<'_>,
        Swing { group, progress, aim }: Swing,
        pivot: Vec3,
        beats: f32,
        step: &mut BalanceStep,
    ) -> f32 {
        let time = self.step_time(frame);
        let progress = (progress + beats / time).min(1.0);
        let left = (1.0 - progress) * time;
        let landed = self.body.after(pivot, left);
        let mut landings = [None; MAX_LEGS];
        let (wanted, heed) = if self.catching {
            // Locomotion carries the body on, so the foot lands that much further along.
            let lead = self.drift * (left + 0.5 * time);
            let each = |leg: usize, offset| {
                landings[leg] = Some(self.feet[leg].standing(frame, leg, offset + lead))
            };
            // It stops aiming as it comes down, so that it lands with no speed.
            let heed = 1.0 - libm::expf(-25.0 * beats * ramp(0.9, 0.6, progress));
            (self.aim(frame, group, &landed, each), if progress < 0.08 { 1.0 } else { heed })
        } else {
            members(frame, group)
                .for_each(|leg| landings[leg] = Some(Foot::animated(frame, leg, self.stance)));
            (self.stance, 1.0)
        };
        for (foot, landing) in self.feet.iter_mut().zip(landings) {
            foot.landing = landing.map_or(foot.landing, |it| foot.landing.lerp(it, heed));
        }
        let aim = aim.lerp(wanted, heed);
        self.swing = Some(Swing { group, progress, aim });
        if progress >= 1.0 {
            self.land(frame, group, aim, step);
        }
        let centres = [
            Self::centre(frame, 1 - group, self.groups[1 - group]),
            Self::centre(frame, group, aim),
        ];
        Support(centres).distance(landed.capture_point())
    }

    fn land(&mut self, frame: &Frame<'_>, group: usize, offset: Vec3, step: &mut BalanceStep) {
        for leg in members(frame, group) {
            let Foot { print, landing, .. } = &mut self.feet[leg];
            let was_lifted = print.is_some_and(|it| it.distance(landing, frame) > 0.2 * LIFT[1]);
            if was_lifted && self.swing.is_some() {
                step.tell(BalanceEvent::Footstep(leg));
            }
            *print = self.catching.then_some(*landing);
        }
        (self.groups[group], self.swing) = (offset, None);
    }
}
