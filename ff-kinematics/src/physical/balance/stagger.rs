//! The pose of a body that is fighting to stay on its feet.

use core::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::footwork::Footwork;
use super::frame::Frame;
use super::posing::{Goals, confine, curl, plant};
use super::rig::Part;
use crate::branch::Branches;
use crate::smooth::Fading;
use crate::turn::ramp;

/// The radians that an upright trunk leans, and one on all fours, for each hip height a beat.
const LEAN: [f32; 2] = [0.8, 0.35];
/// How far the hips drop at full alarm, in leg lengths.
const CROUCH: f32 = 0.07;
/// Alarm starts and is whole at these speeds, in hip heights a beat.
const ALARMING: [f32; 2] = [0.03, 0.25];
/// The half-lives of the lean, of rising and of falling alarm, and of the height, in beats.
const HALF_LIVES: [f32; 4] = [0.3, 0.25, 0.7, 0.1];
/// The beats in which the arms circle once.
const WINDMILL: f32 = 2.4;

/// How far the body has departed from the animation, beyond the pendulum's sway.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Posture {
    /// The pendulum's velocity, smoothed.
    lean: Fading,
    /// From 0 to 1, in x.
    alarm: Fading,
    /// Along up, for the slope between the root and the body.
    pub(super) rise: Fading,
    /// Of the arms, in turns.
    circling: f32,
}

impl Posture {
    pub(super) fn is_calm(&self, tolerance: f32) -> bool {
        self.lean.offset.length() + self.alarm.offset.x.abs() <= tolerance
    }

    /// `rise` is the offset along up at which the body would stand on the ground.
    pub(super) fn advance(&mut self, frame: &Frame<'_>, footwork: &Footwork, rise: Vec3) {
        let (velocity, beats) = (footwork.body.velocity, frame.beats());
        let alarm = ramp(ALARMING[0], ALARMING[1], velocity.length());
        let half_life = HALF_LIVES[if alarm > self.alarm.offset.x { 1 } else { 2 }];
        self.lean.follow(velocity.clamp_length_max(0.6), HALF_LIVES[0], beats);
        self.alarm.follow(Vec3::X * alarm, half_life, beats);
        self.rise.follow(rise, HALF_LIVES[3], beats);
        self.circling = (self.circling + beats / WINDMILL) % 1.0;
    }

    /// Moves an animated pose to where the pendulum is, over the feet's `goals`.
    pub(super) fn pose(
        &self,
        frame: &Frame<'_>,
        footwork: &Footwork,
        goals: &Goals,
        pose: &mut Branches<'_>,
    ) {
        let (balance, alarm) = (frame.balance, self.alarm.offset.x.clamp(0.0, 1.0));
        let lean = balance.up.cross(self.lean.offset) * LEAN[usize::from(!balance.is_upright)];
        // A long body that pitched as much as it rolls would lift its feet.
        let lean = if balance.is_upright {
            lean
        } else {
            lean - 0.6 * lean.project_onto_normalized(balance.left)
        };
        pose.turn_about(frame.pelvis(), balance.hips, Quat::from_scaled_axis(0.6 * lean));
        curl(frame, Part::Spine, 0.4 * lean, pose);
        // The head stays nearly level.
        curl(frame, Part::Neck, -0.7 * lean, pose);
        for &(arm, side) in &balance.arms {
            let (sin, cos) = libm::sincosf(TAU * (self.circling + 0.15 * side));
            let circle = (balance.up * sin + balance.forward * cos) * 0.25 * alarm;
            let out = balance.left * side + balance.forward * 0.35 - balance.up * 0.3;
            let way = (out - self.lean.offset + circle).normalize_or(out);
            let hand = pose.position(arm.root()) + way * (0.9 * arm.length(pose.pose));
            arm.reach_in_model(hand, None, alarm, pose);
        }
        confine(frame, |part| part != Part::Leg, pose);
        let crouch = balance.up * (CROUCH * balance.leg_length * alarm);
        pose.shift(
            frame.pelvis(),
            footwork.body.position * balance.hip_height + self.rise.offset - crouch,
        );
        plant(frame, goals, pose);
    }
}
