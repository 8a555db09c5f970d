//! When and where a staggering character steps.
//!
//! While the capture point is outside the support, a group of feet swings to where that point will be
//! as they land. Once it is inside, the feet are *gathered*: each steps to where the animation has it,
//! and is then the animation's again.

use core::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3};

use super::frame::Frame;
use super::pendulum::{FOOT_RADIUS, Pendulum, Support};
use super::rig::MAX_LEGS;
use super::{BalanceEvent, BalanceStep};
use crate::turn::ramp;

/// The longest substep, in beats.
const TICK: f32 = 0.01;
/// The beats that a step takes: at leisure, and in the greatest haste.
const STEP_TIME: [f32; 2] = [1.0, 0.62];
/// The furthest that a foot lands from its place under the body, in leg lengths.
const REACH: f32 = 0.36;
/// The furthest that the body should travel in one step, in leg lengths.
const TRAVEL: f32 = 0.4;
/// How high a foot is lifted, in leg lengths, in a step of at least the second length.
const LIFT: [f32; 2] = [0.13, 0.1];
/// Each foot of a pair counts as at most this far from the middle, in hip heights. A stance may be
/// wider, but a body that has swayed so far has lost its balance all the same.
const HALF_STANCE: f32 = 0.07;
/// A step that will land this far short of the capture point is the last, in hip heights. The body
/// falls once it is the second distance beyond its support.
const HOPELESS: [f32; 2] = [0.9, 0.3];
/// No legs keep up with a body that is thrown faster than this, in hip heights a beat.
const OUTRUN: f32 = 1.0;
/// A foot within this many leg lengths of its place needs no step.
const IN_PLACE: f32 = 1e-3;
/// A foot that the animation moves slower than this is standing, in hip heights a beat.
const STANDING: f32 = 0.03;

/// Where an ankle is, and its foot's turn from the rest pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Print {
    pub(super) ankle: Vec3,
    pub(super) turn: Quat,
}

impl Print {
    pub(super) fn of(frame: &Frame<'_>, pose: &[Affine3A], leg: usize) -> Self {
        let ankle = pose[frame.balance.legs[leg].limb.tip()].translation.into();
        Self { ankle, turn: frame.foot_turn(pose, leg) }
    }

    pub(super) fn lerp(self, other: Self, share: f32) -> Self {
        Self { ankle: self.ankle.lerp(other.ankle, share), turn: self.turn.lerp(other.turn, share) }
    }

    fn carry(&mut self, turn: Quat, shift: Vec3) {
        *self = Self { ankle: turn * self.ankle + shift, turn: (turn * self.turn).normalize() };
    }

    /// In leg lengths, counting a turn as the way that the toes go.
    fn distance(&self, other: &Self, frame: &Frame<'_>) -> f32 {
        let toes = 0.4 * (self.turn * other.turn.conjugate()).xyz().length();
        self.ankle.distance(other.ankle) / frame.balance.leg_length + toes
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Foot {
    /// How the animation last had it standing, as if on level ground at height 0.
    home: Option<Print>,
    /// The animation's ankle in the last frame.
    animated: Vec3,
    /// The print that it is on or has left, unless the animation places it.
    print: Option<Print>,
    /// Where it is swinging to.
    landing: Print,
}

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
            stands &= core::mem::replace(&mut foot.animated, ankle).distance(ankle) < STANDING * travel;
        }
        self.stands = if self.is_stepping() { self.stands && stands } else { stands };
        for (index, leg) in balance.legs.iter().enumerate().filter(|_| stands) {
            let (Print { ankle, turn }, ground) =
                (Print::of(frame, frame.animated(), index), frame.ground(leg.foot));
            let ankle = balance.level(ankle) + balance.up * ground.height_of(ankle);
            self.feet[index].home = Some(Print { ankle, turn: ground.tilt().conjugate() * turn });
        }
    }

    fn home(&self, frame: &Frame<'_>, leg: usize) -> Print {
        let ankle = frame.balance.legs[leg].ankle - frame.balance.up * frame.balance.floor;
        self.feet[leg].home.unwrap_or(Print { ankle, turn: Quat::IDENTITY })
    }

    /// A foot that stands on the ground, at a level offset in hip heights from its home.
    fn standing(&self, frame: &Frame<'_>, leg: usize, offset: Vec3) -> Print {
        let (balance, home) = (frame.balance, self.home(frame, leg));
        let ground = frame.ground(balance.legs[leg].foot);
        let ankle = ground.at(home.ankle + offset * balance.hip_height, home.ankle.dot(balance.up));
        Print { ankle, turn: ground.tilt() * home.turn }
    }

    /// A foot as the animation has it, at the stance.
    fn animated(&self, frame: &Frame<'_>, leg: usize) -> Print {
        let (own, ground) = (Print::of(frame, frame.animated(), leg), frame.ground(0));
        let moved = own.ankle + self.stance * frame.balance.hip_height;
        Print { ankle: ground.at(moved, ground.height_of(own.ankle)), ..own }
    }

    /// A print's level offset from its foot's home, in hip heights.
    fn offset(&self, frame: &Frame<'_>, leg: usize, print: &Print) -> Vec3 {
        frame.balance.level(print.ankle - self.home(frame, leg).ankle) / frame.balance.hip_height
    }

    /// Where a foot is now, and how much the pelvis should give way for it, from 0 to 1.
    pub(super) fn goal(&self, frame: &Frame<'_>, leg: usize) -> (Print, f32) {
        let (balance, foot) = (frame.balance, &self.feet[leg]);
        let Some(print) = foot.print else { return (self.animated(frame, leg), 1.0) };
        let Some(Swing { progress, .. }) = self.swing.filter(|it| it.group == balance.legs[leg].group)
        else {
            return (print, 1.0);
        };
        // It rises before it travels, and stops before it lands, so that it never scrapes.
        let mut goal = print.lerp(foot.landing, ramp(0.08, 0.92, progress));
        let (arch, size) = (libm::sinf(PI * progress), print.distance(&foot.landing, frame) / LIFT[1]);
        goal.ankle += balance.up * (LIFT[0] * balance.leg_length * size.min(1.0) * arch);
        (goal, 1.0 - arch * arch)
    }

    /// The middle of a group's feet, for the pendulum, when its offset is this.
    fn centre(frame: &Frame<'_>, group: usize, offset: Vec3) -> Vec3 {
        let sides = members(frame, group).map(|leg| frame.balance.legs[leg].side);
        let side = sides.clone().sum::<f32>() / sides.count().max(1) as f32;
        offset + frame.balance.left * (side * HALF_STANCE)
    }

    /// What bears the weight while this group, if any, swings.
    fn support(&self, frame: &Frame<'_>, swinging: Option<usize>) -> Support {
        let groups = swinging.map_or([0, 1], |group| [1 - group; 2]);
        Support(groups.map(|group| Self::centre(frame, group, self.groups[group])))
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
        let waiting = (self.swing.is_none() && !self.is_lost).then(|| self.decide(frame, step)).flatten();
        let support = self.support(frame, self.swing.map(|swing| swing.group));
        let capture = self.body.capture_point();
        if !self.catching && self.support(frame, None).distance(capture) > FOOT_RADIUS {
            self.take_over(frame);
        }
        let goal = if self.catching { support.0[0].midpoint(support.0[1]) } else { waiting.unwrap_or(self.stance) };
        let (pressure, help) = self.body.control(&support, goal, frame.settings.max_help);
        // Past saving, the feet no longer push it along.
        let pivot = if self.is_lost { self.body.position } else { pressure - help };
        self.body = self.body.after(pivot, beats);
        let shortfall = self.swing.map_or(0.0, |swing| self.swing_on(frame, swing, pivot, beats, step));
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
            self.stance = if first.distance(capture) < second.distance(capture) { first } else { second };
        }
        if !self.is_stepping() {
            return None;
        }
        let astray = |group: usize| {
            let prints = members(frame, group).filter_map(|leg| Some((leg, self.feet[leg].print?)));
            prints.map(|(leg, print)| print.distance(&self.animated(frame, leg), frame)).fold(-1.0, f32::max)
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
                let print = self.animated(frame, index);
                let under = self.standing(frame, index, self.offset(frame, index, &print));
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
                let flat = self.standing(frame, index, self.offset(frame, index, &print));
                self.feet[index].print = Some(print.lerp(flat, 1.0 - libm::expf(-5.0 * beats)));
            }
        }
    }

    /// How badly placed it would be after a step by this group.
    fn cost(&self, frame: &Frame<'_>, group: usize) -> f32 {
        let support = self.support(frame, Some(group));
        let (pressure, help) = self.body.control(&support, support.0[0], frame.settings.max_help);
        let landed = self.body.after(pressure - help, self.step_time(frame));
        let aim = self.aim(frame, group, &landed, |_, _| {});
        let short = Support([support.0[0], Self::centre(frame, group, aim)]).distance(landed.capture_point());
        // The foot that stays must not be left too far behind.
        let left_behind = members(frame, 1 - group).filter_map(|leg| {
            let offset = self.offset(frame, leg, self.feet[leg].print.as_ref()?);
            Some(offset.distance(landed.position + self.drift * STEP_TIME[1]))
        });
        let stretch = left_behind.fold(0.0, f32::max);
        short + 0.1 * stretch + 4.0 * (stretch - 1.6 * REACH * leg_length(frame)).max(0.0)
    }

    /// The beats that a whole step takes at this speed.
    fn step_time(&self, frame: &Frame<'_>) -> f32 {
        let speed = (self.body.velocity + self.drift).length().max(1e-6);
        let urgent = STEP_TIME[0] - 0.6 * self.body.velocity.length();
        // A body that was already running has quicker feet.
        let least = STEP_TIME[1] / (1.0 + self.drift.length());
        urgent.min(TRAVEL * leg_length(frame) / speed).max(least)
    }

    /// Tells `each` where a group's feet should land, for a body that is then `landed`, and gives their
    /// mean offset.
    fn aim(
        &self,
        frame: &Frame<'_>,
        group: usize,
        landed: &Pendulum,
        mut each: impl FnMut(usize, Vec3),
    ) -> Vec3 {
        let (balance, reach) = (frame.balance, REACH * leg_length(frame));
        let wanted = landed.position + landed.velocity.clamp_length_max(reach);
        let mut sum = Vec3::ZERO;
        for index in members(frame, group) {
            let (leg, home) = (&balance.legs[index], self.home(frame, index).ankle);
            let across = self.feet[leg.partner].print.unwrap_or(self.home(frame, leg.partner)).ankle;
            let apart = (home + wanted * balance.hip_height - across).dot(balance.left) * leg.side;
            let crossing = if leg.partner == index { 0.0 } else { (leg.gap - apart).max(0.0) };
            let offset = wanted + balance.left * (leg.side * crossing / balance.hip_height);
            each(index, offset);
            sum += offset - wanted;
        }
        wanted + sum / members(frame, group).count().max(1) as f32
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
            let each = |leg: usize, offset| landings[leg] = Some(self.standing(frame, leg, offset + lead));
            // It stops aiming as it comes down, so that it lands with no speed.
            let heed = 1.0 - libm::expf(-25.0 * beats * ramp(0.9, 0.6, progress));
            (self.aim(frame, group, &landed, each), if progress < 0.08 { 1.0 } else { heed })
        } else {
            members(frame, group).for_each(|leg| landings[leg] = Some(self.animated(frame, leg)));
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
        let centres = [Self::centre(frame, 1 - group, self.groups[1 - group]), Self::centre(frame, group, aim)];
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

/// The legs of a group.
fn members<'a>(frame: &Frame<'a>, group: usize) -> impl Iterator<Item = usize> + Clone + use<'a> {
    let legs = frame.balance.legs.iter().enumerate();
    legs.filter(move |(_, leg)| leg.group == group).map(|(index, _)| index)
}

/// In hip heights.
fn leg_length(frame: &Frame<'_>) -> f32 {
    frame.balance.leg_length / frame.balance.hip_height
}
