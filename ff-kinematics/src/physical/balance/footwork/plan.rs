//! Which feet should step, how fast, and where to.

use glam::Vec3;

use super::super::frame::Frame;
use super::super::pendulum::{Pendulum, Support};
use super::Footwork;

/// The beats that a step takes: at leisure, and in the greatest haste.
const STEP_TIME: [f32; 2] = [1.0, 0.62];
/// The furthest that a foot lands from its place under the body, in leg lengths.
const REACH: f32 = 0.36;
/// The furthest that the body should travel in one step, in leg lengths.
const TRAVEL: f32 = 0.4;
/// Each foot of a pair counts as at most this far from the middle, in hip heights. A stance may be
/// wider, but a body that has swayed so far has lost its balance all the same.
const HALF_STANCE: f32 = 0.07;

impl Footwork {
    /// The middle of a group's feet, for the pendulum, when its offset is this.
    pub(super) fn centre(frame: &Frame<'_>, group: usize, offset: Vec3) -> Vec3 {
        let sides = members(frame, group).map(|leg| frame.balance.legs[leg].side);
        let side = sides.clone().sum::<f32>() / sides.count().max(1) as f32;
        offset + frame.balance.left * (side * HALF_STANCE)
    }

    /// What bears the weight while this group, if any, swings.
    pub(super) fn support(&self, frame: &Frame<'_>, swinging: Option<usize>) -> Support {
        let groups = swinging.map_or([0, 1], |group| [1 - group; 2]);
        Support(groups.map(|group| Self::centre(frame, group, self.groups[group])))
    }

    /// How badly placed it would be after a step by this group.
    pub(super) fn cost(&self, frame: &Frame<'_>, group: usize) -> f32 {
        let support = self.support(frame, Some(group));
        let (pressure, help) = self.body.control(&support, support.0[0], frame.settings.max_help);
        let landed = self.body.after(pressure - help, self.step_time(frame));
        let aim = self.aim(frame, group, &landed, |_, _| {});
        let short = Support([support.0[0], Self::centre(frame, group, aim)])
            .distance(landed.capture_point());
        // The foot that stays must not be left too far behind.
        let left_behind = members(frame, 1 - group).filter_map(|leg| {
            let offset = self.feet[leg].offset(frame, leg, self.feet[leg].print.as_ref()?);
            Some(offset.distance(landed.position + self.drift * STEP_TIME[1]))
        });
        let stretch = left_behind.fold(0.0, f32::max);
        short + 0.1 * stretch + 4.0 * (stretch - 1.6 * REACH * leg_length(frame)).max(0.0)
    }

    /// The beats that a whole step takes at this speed.
    pub(super) fn step_time(&self, frame: &Frame<'_>) -> f32 {
        let speed = (self.body.velocity + self.drift).length().max(1e-6);
        let urgent = STEP_TIME[0] - 0.6 * self.body.velocity.length();
        // A body that was already running has quicker feet.
        let least = STEP_TIME[1] / (1.0 + self.drift.length());
        urgent.min(TRAVEL * leg_length(frame) / speed).max(least)
    }

    /// Tells `each` where a group's feet should land, for a body that is then `landed`, and gives their
    /// mean offset.
    pub(super) fn aim(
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
            let (leg, home) = (&balance.legs[index], self.feet[index].home(frame, index).ankle);
            let across = self.feet[leg.partner]
                .print
                .unwrap_or(self.feet[leg.partner].home(frame, leg.partner))
                .ankle;
            let apart = (home + wanted * balance.hip_height - across).dot(balance.left) * leg.side;
            let crossing = if leg.partner == index { 0.0 } else { (leg.gap - apart).max(0.0) };
            let offset = wanted + balance.left * (leg.side * crossing / balance.hip_height);
            each(index, offset);
            sum += offset - wanted;
        }
        wanted + sum / members(frame, group).count().max(1) as f32
    }
}

/// The legs of a group.
pub(super) fn members<'a>(
    frame: &Frame<'a>,
    group: usize,
) -> impl Iterator<Item = usize> + Clone + use<'a> {
    let legs = frame.balance.legs.iter().enumerate();
    legs.filter(move |(_, leg)| leg.group == group).map(|(index, _)| index)
}

/// In hip heights.
fn leg_length(frame: &Frame<'_>) -> f32 {
    frame.balance.leg_length / frame.balance.hip_height
}
