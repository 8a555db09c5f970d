//! A fall: the pose that keeps the head off the ground, and knowing when it is over.

use glam::Quat;

use super::super::BodyState;
use super::frame::Frame;
use super::posing::{confine, curl};
use super::rig::Part;
use super::{BalanceEvent, BalanceStep, Lying};
use crate::branch::Branches;
use crate::smooth::{Fading, remaining};
use crate::turn::ramp;

/// The radians by which the spine and the neck bend away from the ground.
const CURL: [f32; 2] = [0.45, 0.8];
/// The beats for which it stays braced after it has landed, and the half-life of its strength then.
const RELAXING: [f32; 2] = [0.5, 0.25];
/// The speed above which it is still tumbling, in hip heights a beat.
const TUMBLING: f32 = 0.4;
/// It is still below this speed, in hip heights a beat, and at rest after this many beats of that.
const STILL: [f32; 2] = [0.04, 0.6];
/// This many beats after landing, even ten times that speed counts as still.
const PATIENCE: f32 = 7.0;
/// A body that lies within this cosine of belly up or belly down is not on its side.
const FLAT: f32 = 0.6;

/// One fall.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Fall {
    /// The side of the trunk that will meet the ground, as a direction in the rest pose.
    toward: Fading,
    /// The beats since it began, since it landed, and for which it has been still.
    pub(super) age: f32,
    landed: Option<f32>,
    still: f32,
}

impl Fall {
    /// The share of its muscles' strength that it is using.
    pub(super) fn strength(&self, frame: &Frame<'_>) -> f32 {
        let left = remaining(RELAXING[1], (self.landed.unwrap_or(0.0) - RELAXING[0]).max(0.0));
        frame.settings.brace * left.max(frame.settings.tension)
    }

    /// The beats for which it has been at rest. Negative if it is not.
    pub(super) fn rest(&self) -> f32 {
        self.still - STILL[1]
    }

    /// Takes note of how the bodies have moved.
    pub(super) fn watch(
        &mut self,
        frame: &Frame<'_>,
        states: &[BodyState],
        step: &mut BalanceStep,
    ) {
        let (balance, beats) = (frame.balance, frame.beats());
        let bodies = || states.iter().zip(frame.ragdoll.bodies).zip(&balance.parts);
        let energy = bodies()
            .filter(|it| *it.1 != Part::Loose)
            .map(|((state, body), _)| body.mass * state.rigid.velocity.length_squared());
        let speed = crate::float::sqrt(energy.sum::<f32>() / frame.ragdoll.mass) / frame.pace();
        let touches = bodies().any(|((state, _), part)| {
            part.is_core() && state.rigid.touches.iter().any(|it| it.load > 0.0)
        });
        // Its limbs may hold it up, or it may be caught on something.
        let is_propped = self.age > 2.0 && speed < 4.0 * STILL[0];
        if self.landed.is_none() && (touches || is_propped) {
            step.tell(BalanceEvent::Landed);
            self.landed = Some(0.0);
        }
        self.age += beats;
        // It keeps its guard up while it tumbles, but not so as to stand on a large head.
        let chest = &states[balance.chest].rigid;
        let inverted = ramp(-0.2, -0.6, (chest.rotation * balance.trunk_axes()[0]).dot(balance.up));
        let rate = ramp(TUMBLING, 0.5 * TUMBLING, speed).max(0.2) + 4.0 * inverted;
        self.landed = self.landed.map(|since| since + beats * rate);
        let since = self.landed.unwrap_or(0.0);
        let has_relaxed = since > RELAXING[0] + 6.0 * RELAXING[1];
        let is_still = speed < STILL[0] * if since > PATIENCE { 10.0 } else { 1.0 };
        self.still = if has_relaxed && is_still { self.still + beats } else { 0.0 };

        if self.landed.is_none_or(|since| since < RELAXING[0]) {
            let going = (balance.level(chest.velocity.into()) / frame.pace()).clamp_length_max(0.8);
            let toward = (chest.rotation.conjugate() * (going - balance.up))
                .reject_from_normalized(balance.trunk_axes()[0]);
            self.toward.follow((toward * 3.0).clamp_length_max(1.0), 0.12, beats);
        }
    }

    /// Bends a standing pose for the ground that is coming.
    pub(super) fn pose(&self, frame: &Frame<'_>, pose: &mut Branches<'_>) {
        let (balance, toward) = (frame.balance, self.toward.offset);
        let [long, belly] = balance.trunk_axes();
        let (away, backward) = (toward.cross(long), ramp(0.0, -0.7, toward.dot(belly)));
        for leg in &balance.legs {
            // A person sits into a fall backward and kneels into one forward. An animal reaches out.
            let (top, ankle) = (pose.position(leg.limb.root()), pose.position(leg.limb.tip()));
            let swing = if balance.is_upright { -1.1 * backward - 0.2 } else { 0.0 };
            let folded = Quat::from_axis_angle(balance.left, swing) * (ankle - top) * 0.82;
            leg.limb.reach_in_model(top + folded, None, 1.0, pose);
        }
        curl(frame, Part::Spine, away * CURL[0], pose);
        curl(frame, Part::Neck, away * CURL[1], pose);
        // Wings that reached down would only tip it onto its beak.
        for &(arm, side) in balance.arms.iter().filter(|_| balance.is_upright) {
            let out = balance.left * side;
            // The hands go out beside the head, to land before it does. The far one crosses in front of the chest.
            let across = (-toward.dot(out)).max(0.0);
            let way = toward
                + out * (0.45 + 0.3 * backward)
                + belly * (1.2 * across)
                + long * (0.85 - 0.3 * backward);
            let hand =
                pose.position(arm.root()) + way.normalize_or(out) * (0.88 * arm.length(pose.pose));
            arm.reach_in_model(hand, None, 1.0, pose);
        }
        confine(frame, |_| true, pose);
    }
}

/// The mean rotation of the pelvis and the chest, from those of the bodies.
pub(super) fn trunk_rotation(frame: &Frame<'_>, rotation: impl Fn(usize) -> Quat) -> Quat {
    rotation(0).lerp(rotation(frame.balance.chest), 0.5)
}

/// Which side a trunk with this rotation has down.
pub(super) fn lying(frame: &Frame<'_>, trunk: Quat) -> Lying {
    let (balance, down) = (frame.balance, trunk.conjugate() * -frame.ground(0).normal);
    let (belly, left) = (down.dot(balance.trunk_axes()[1]), down.dot(balance.left));
    match belly / libm::hypotf(belly, left).max(f32::MIN_POSITIVE) {
        FLAT.. => Lying::Front,
        share if share <= -FLAT => Lying::Back,
        _ if left > 0.0 => Lying::Left,
        _ => Lying::Right,
    }
}
