//! How hard each part of the body follows the target, in each phase.

use core::time::Duration;

use super::super::{Body, BodyState, Drive, Profile, Space};
use super::frame::Frame;
use super::rig::Part;

/// How the ragdoll is driven.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effort {
    /// Pelvis and legs are carried firmly, and the rest gives to a hit.
    Standing,
    /// Muscles alone, at this share of their strength.
    Bracing(f32),
    /// Everything is carried firmly.
    Rising,
}

/// Below this share of their strength, muscles are limp.
pub(super) const LIMP: f32 = 0.002;

/// Gives every body its drive, and all of the weight.
pub(super) fn set(frame: &Frame<'_>, effort: Effort, states: &mut [BodyState]) {
    for ((state, body), &part) in
        states.iter_mut().zip(frame.ragdoll.bodies).zip(&frame.balance.parts)
    {
        state.control.wanted = drive(frame, effort, body, part).with_finite_caps();
        state.control.fade_to(1.0, Duration::ZERO);
        if effort == Effort::Standing && matches!(part, Part::Pelvis | Part::Leg) {
            state.control.weakness = 0.0;
        }
    }
}

fn drive(frame: &Frame<'_>, effort: Effort, body: &Body, part: Part) -> Drive {
    let usual = Profile::Animated.of(frame.ragdoll, body).1;
    // Critically damped, at this many radians a beat.
    let carried = |rate: f32| {
        let rate = rate / frame.beat;
        Drive {
            orientation: rate * rate,
            angular_velocity: 2.0 * rate,
            position: rate * rate,
            velocity: 2.0 * rate,
            support: 1.0,
            space: Space::World,
            ..Drive::default()
        }
    };
    match (effort, part) {
        (Effort::Standing, Part::Pelvis | Part::Leg) => carried(14.0),
        (Effort::Standing, _) => usual,
        (Effort::Rising, Part::Loose) => carried(4.0),
        (Effort::Rising, Part::Arm) => carried(8.0),
        (Effort::Rising, _) => carried(12.0),
        (Effort::Bracing(strength), _) => muscle(frame, body, part, strength),
    }
}

fn muscle(frame: &Frame<'_>, body: &Body, part: Part, strength: f32) -> Drive {
    let limp = Profile::Ragdoll.of(frame.ragdoll, body).1;
    // The torque of the whole body's weight at a hip height, as this joint's acceleration per beat².
    let weight = frame.ragdoll.mass * frame.balance.hip_height * frame.balance.hip_height
        / body.derived.branch_inertia;
    let (stiffness, lag) = match part {
        _ if strength < LIMP => return limp,
        Part::Pelvis | Part::Loose => return limp,
        Part::Spine => (75.0, 0.35),
        Part::Neck => (250.0, 0.45),
        Part::Arm => ((0.33 * weight).clamp(50.0, 1300.0), 0.27),
        // Too weak to stand on.
        Part::Leg => ((0.05 * weight).min(240.0), 0.4),
    };
    let orientation = stiffness * strength / (frame.beat * frame.beat);
    // The damping outlasts the strength, so that the body is lowered and not dropped.
    let damping = stiffness * lag / frame.beat * super::super::maths::root(strength);
    Drive {
        orientation: orientation.max(limp.orientation),
        angular_velocity: damping.max(limp.angular_velocity),
        friction: limp.friction,
        ..Drive::default()
    }
}
