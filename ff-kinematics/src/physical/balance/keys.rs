//! Getting up with no clip. A person rolls over, kneels and stands. An animal rolls onto its chest with
//! its legs gathered, and rises at the front first.
//!
//! Poses are made where the rest pose stands, from the body's own measures, and end as it stands there.

use core::f32::consts::PI;

use glam::Vec3;

use super::super::{Limit, maths};
use super::feet::Print;
use super::frame::{Frame, Ground};
use super::posing::{clearance, confine, curl, extreme, extreme_at_rest, put_foot, unfold};
use super::rig::Part;
use crate::branch::Branches;
use crate::turn::{about, ramp};

/// The beats from lying on the chest to standing, for an animal and for a person.
const RISE_TIME: [f32; 2] = [6.0, 9.0];

/// A key pose: its share of the time, and its channels. Places are along forward from where they
/// stand, and heights are above the floor. Pitches are radians, forward and down.
///
/// The channels are the hips' place, height and pitch; the neck's pitch; for the leading and then the
/// trailing foot, its place, its lift and its pitch; and the hands' place, height and weight.
type Key = (f32, [f32; 13]);

/// The beats that it takes to roll onto its chest from this many radians, and then to stand.
pub(super) fn times(frame: &Frame<'_>, roll: f32) -> [f32; 2] {
    [2.2 + roll.abs(), RISE_TIME[usize::from(frame.balance.kneels)]]
}

fn person(frame: &Frame<'_>) -> [Key; 8] {
    let (balance, bodies, pose) = (frame.balance, frame.ragdoll.bodies, frame.animated());
    let (leg, tall) = (&balance.legs[0], balance.hips.dot(balance.up) - balance.floor);
    let joints = leg.limb.joints();
    let thigh = pose[joints[0]].translation.distance(pose[joints[1]].translation);
    let shin = leg.limb.length(pose) - thigh;
    let front =
        |body: usize| bodies[body].centre() + extreme_at_rest(&bodies[body], balance.forward);
    let knee = bodies[frame.ragdoll.body_of(joints[1]).unwrap_or(0)].capsule.2.min(0.6 * shin);
    let belly = (front(0) - balance.hips).dot(balance.forward).max(knee);
    let trunk = balance.arms.first().map_or(tall, |arm| {
        (Vec3::from(pose[arm.0.root()].translation) - balance.hips).dot(balance.up)
    });

    // Kneeling, the toes are tucked under, so the ankle is a foot's length up.
    let ankle = leg.ankle.dot(balance.up) - balance.floor;
    let (toes, tuck) = ((front(leg.foot) - leg.ankle).dot(balance.forward).max(0.0), 1.2);
    let raised =
        (toes * libm::sinf(tuck) + ankle * libm::cosf(tuck)).clamp(knee, knee + 0.8 * shin);
    let at = -0.75 * thigh;
    let back = at - maths::root(shin * shin - (raised - knee) * (raised - knee));
    let (lift, high) = (raised - ankle, knee + thigh);
    let (palm, hands) = (0.4 * knee, at + thigh + 0.55 * trunk);
    let (passing, following) = (lift + 0.1 * shin, 0.2 * shin + 0.5 * lift);
    let (on_knee, drive) = (ankle + shin + knee, high.max(0.78 * tall));
    #[rustfmt::skip]
    let keys: [Key; 8] = [
        (0.00, [at + thigh,        belly,               1.50, -0.3, back,       lift,    tuck, back,       lift,      tuck, hands,        palm,         1.0]),
        (0.15, [at + 0.85 * thigh, knee + 0.55 * thigh, 1.25, -0.3, back,       lift,    tuck, back,       lift,      tuck, hands,        palm,         1.0]),
        (0.32, [at + 0.15 * thigh, high,                1.40, -0.4, back,       lift,    tuck, back,       lift,      tuck, hands,        palm,         1.0]),
        (0.46, [at,                high + 0.08 * thigh, 0.95, -0.4, 0.6 * back, passing, 0.9,  back,       lift,      tuck, 0.6 * hands,  0.6 * on_knee, 1.0]),
        (0.59, [at + 0.1 * thigh,  high,                0.50, -0.2, 0.0,        0.0,     0.0,  back,       lift,      tuck, 0.2 * thigh,  on_knee,      1.0]),
        (0.76, [-0.35 * thigh,     drive,               0.65, -0.3, 0.0,        0.0,     0.0,  back,       lift,      tuck, 0.25 * thigh, on_knee,      0.9]),
        (0.88, [-0.08 * thigh,     0.94 * tall,         0.25, -0.1, 0.0,        0.0,     0.0,  0.4 * back, following, 0.6,  0.25 * thigh, 0.9 * tall,   0.4]),
        (1.00, [0.0,               tall,                0.00, 0.0,  0.0,        0.0,     0.0,  0.0,        0.0,       0.0,  0.25 * thigh, tall,         0.0]),
    ];
    keys
}

fn animal(frame: &Frame<'_>, floor: &Ground) -> [Key; 4] {
    let (balance, pose) = (frame.balance, frame.animated());
    let tall = balance.hips.dot(balance.up) - balance.floor;
    let trunk = balance.bodies_of(frame.ragdoll, |part| matches!(part, Part::Pelvis | Part::Spine));
    let room = trunk
        .map(|body| floor.height_of(extreme(pose, body, -balance.up)))
        .fold(f32::MAX, f32::min);
    let spans = balance.legs.iter().map(|leg| {
        let span = (pose[leg.limb.root()].translation - pose[leg.limb.tip()].translation)
            .dot(balance.up.into());
        // A hip that the skin holds to a narrow cone folds less.
        let cone = match frame
            .ragdoll
            .body_of(leg.limb.root())
            .map(|body| frame.ragdoll.bodies[body].limit)
        {
            Some(Limit::Ball { swing, .. }) => swing.min(1.0),
            _ => 1.0,
        };
        span - (0.75 - 0.33 * cone) * leg.limb.length(pose)
    });
    let drop = spans.fold(room, f32::min).max(0.0);
    let ahead = balance.legs.iter().map(|leg| (leg.ankle - balance.hips).dot(balance.forward));
    let base = ahead.clone().fold(0.0, f32::max) - ahead.fold(0.0, f32::min);
    // With legs at both ends it straightens the front ones first. On two, it leans over them.
    let pitch =
        if balance.legs.len() > 2 { -libm::atan2f(0.6 * drop, base).min(0.35) } else { 0.15 };
    let key = |time, height, pitch, neck| {
        (time, [0.0, height, pitch, neck, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0])
    };
    let hunch = if balance.is_upright { 1.2 } else { 0.0 };
    [
        key(0.0, tall - drop, hunch, -0.2),
        key(0.15, tall - drop, hunch, -0.25),
        key(0.55, tall - 0.55 * drop, pitch + 0.4 * hunch, -0.5 * pitch),
        key(1.0, tall, 0.0, 0.0),
    ]
}

/// A cubic through the keys that never overshoots, so that what two keys leave in place stays there.
fn sample(keys: &[Key], time: f32) -> [f32; 13] {
    let next = keys.iter().position(|key| key.0 > time).unwrap_or(keys.len() - 1).max(1);
    let span = keys[next].0 - keys[next - 1].0;
    let t = ((time - keys[next - 1].0) / span).clamp(0.0, 1.0);
    core::array::from_fn(|channel| {
        let slope = |to: usize| {
            let (from, to) = (keys.get(to.checked_sub(1)?)?, keys.get(to)?);
            Some((to.1[channel] - from.1[channel]) / (to.0 - from.0))
        };
        // The harmonic mean of the slopes on either side, after Fritsch and Butland.
        let tangent = |at: usize| match (slope(at), slope(at + 1)) {
            (Some(a), Some(b)) if a * b > 0.0 => 2.0 * a * b / (a + b) * span,
            _ => 0.0,
        };
        let (from, to) = (keys[next - 1].1[channel], keys[next].1[channel]);
        from + (to - from) * t * t * (3.0 - 2.0 * t)
            + t * (1.0 - t) * (tangent(next - 1) * (1.0 - t) - tangent(next) * t)
    })
}

/// Turns a standing pose into that of `beats` into getting up, from a `roll` about forward.
pub(super) fn pose(frame: &Frame<'_>, roll: f32, beats: f32, pose: &mut Branches<'_>) {
    let (balance, pelvis) = (frame.balance, frame.pelvis());
    let (up, forward, left) = (balance.up, balance.forward, balance.left);
    let floor = Ground { point: up * balance.floor, normal: up, up };
    let [rolling, rising] = times(frame, roll);
    // The push starts before the roll has quite ended.
    let (rolled, time) = (ramp(0.1 * rolling, 1.1 * rolling, beats), (beats - rolling) / rising);
    let key = if balance.kneels {
        sample(&person(frame), time)
    } else {
        sample(&animal(frame, &floor), time)
    };
    let [place, height, pitch, neck, .., hands, palm, grip] = key;

    let shift = forward * place + up * (height - floor.height_of(balance.hips));
    let hips = balance.hips + shift;
    pose.shift(pelvis, shift);
    pose.turn_about(pelvis, hips, about(left, pitch));
    curl(frame, Part::Neck, left * neck, pose);
    let pitch =
        pitch - if balance.is_upright { raise_front(frame, &floor, hips, pose) } else { 0.0 };

    let effort = libm::sinf(PI * rolled) * (roll.abs() / 2.0).min(1.0);
    for (index, leg) in balance.legs.iter().enumerate() {
        let leads = leg.side * roll <= 0.0 && (roll != 0.0 || leg.side > 0.0);
        let [place, lift, tuck] = core::array::from_fn(|it| key[it + if leads { 4 } else { 7 }]);
        let own = Print::of(frame, frame.animated(), index);
        // The upper knee is drawn up, to pull the hips over.
        let draw = if leads && balance.kneels { 0.3 * balance.leg_length * effort } else { 0.0 };
        let ankle = own.ankle + forward * (place + draw) + up * lift;
        let knee = balance
            .kneels
            .then(|| left * (0.1 * leg.side) + (ankle - hips).normalize_or(-up).cross(left));
        put_foot(frame, index, &Print { ankle, turn: about(left, tuck) * own.turn }, knee, pose);
    }
    for &(arm, side) in &balance.arms {
        let (shoulder, length) = (pose.position(arm.root()), arm.length(pose.pose));
        let beside = (shoulder - hips).dot(left) + side * 0.2 * length * libm::sinf(pitch);
        let hand = floor.at(balance.hips + forward * hands + left * beside, palm);
        let elbow = about(left, pitch) * (left * (0.6 * side) - forward - up);
        arm.reach_in_model(hand, Some(elbow), grip, pose);
    }
    // The shoulders lead the hips.
    curl(frame, Part::Spine, forward * (-0.4 * roll.signum() * effort), pose);
    confine(frame, |part| part != Part::Leg, pose);
    if balance.kneels {
        unfold(frame, pose);
    }

    let angle = roll * (1.0 - rolled);
    pose.turn_about(pelvis, hips, about(forward, angle));
    let width = extreme_at_rest(&frame.ragdoll.bodies[0], left).dot(left);
    let grounded = clearance(frame, &floor, pose.pose) * ramp(0.0, 0.8, angle.abs());
    pose.shift(pelvis, left * (-angle * width) - up * grounded);
}

/// Pitches the body up about its hips until its chest and its head, however large, clear the floor.
/// Gives the radians.
fn raise_front(frame: &Frame<'_>, floor: &Ground, hips: Vec3, pose: &mut Branches<'_>) -> f32 {
    let (balance, mut total) = (frame.balance, 0.0);
    for _ in 0..2 {
        let needs = balance
            .bodies_of(frame.ragdoll, |part| matches!(part, Part::Spine | Part::Neck))
            .map(|body| {
                let lowest = extreme(pose.pose, body, -balance.up);
                -floor.height_of(lowest)
                    / (lowest - hips).dot(balance.forward).max(balance.hip_height)
            });
        let angle = needs.fold(0.0, f32::max).min(0.6);
        pose.turn_about(frame.pelvis(), hips, about(balance.left, -angle));
        total += angle;
    }
    total
}
