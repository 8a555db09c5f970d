//! The edits that the behaviour's poses are made of.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use super::super::target::place_in;
use super::super::{Body, Limit, MAX_BODIES, maths};
use super::feet::Print;
use super::frame::{Frame, Ground};
use super::rig::{MAX_LEGS, Part};
use crate::branch::Branches;
use crate::check::{is_below, parent_index};
use crate::turn::{about, angle_between, arc};

/// The furthest that the pelvis sinks to let a foot reach, in leg lengths.
const MAX_SINK: f32 = 0.35;
/// The share of its length that a leg keeps in hand, unless it is animated straighter.
const EASE: f32 = 0.015;

/// The share of its cone that a made pose uses. Its joints bend together, which stretches more.
const CONFINED: f32 = 0.8;

/// The radians by which a clip may take a hinge past its range.
const OVERFOLD: f32 = 0.1;

/// For each leg, where its foot goes, and how much the pelvis gives way for that, from 0 to 1.
pub(super) type Goals = [(Print, f32); MAX_LEGS];

/// Shares a turn, as an axis times radians, between the joints of one part.
pub(super) fn curl(frame: &Frame<'_>, part: Part, turn: Vec3, pose: &mut Branches<'_>) {
    let bodies = frame.balance.bodies_of(frame.ragdoll, move |it| it == part);
    let share = turn / bodies.clone().count().max(1) as f32;
    bodies.for_each(|body| pose.turn(body.joint, Quat::from_scaled_axis(share)));
}

/// Sinks the pelvis until the legs can reach, and puts the feet on their goals.
pub(super) fn plant(frame: &Frame<'_>, goals: &Goals, pose: &mut Branches<'_>) {
    let (balance, mut sink) = (frame.balance, 0f32);
    for (leg, (goal, need)) in balance.legs.iter().zip(goals) {
        let length = leg.limb.length(pose.pose);
        let span = |pose: &[Affine3A]| {
            pose[leg.limb.root()].translation.distance(pose[leg.limb.tip()].translation)
        };
        let easy = span(frame.animated()).max((1.0 - EASE) * length).min(length);
        let offset = pose.position(leg.limb.root()) - goal.ankle;
        let room = maths::root(
            (easy * easy - balance.level(offset).length_squared()).max(0.1 * length * length),
        );
        sink = sink.max((offset.dot(balance.up) - room).min(MAX_SINK * length) * need);
    }
    if sink > 0.0 {
        // A low belly stops it.
        let room = clearance(frame, &frame.ground(0), pose.pose).max(0.0);
        pose.shift(frame.pelvis(), balance.up * -sink.min(room));
    }
    for (leg, (goal, _)) in goals.iter().enumerate().take(balance.legs.len()) {
        put_foot(frame, leg, goal, None, pose);
    }
}

/// `knee` is the way for the knee to point, if not as it does.
pub(super) fn put_foot(
    frame: &Frame<'_>,
    leg: usize,
    goal: &Print,
    knee: Option<Vec3>,
    pose: &mut Branches<'_>,
) {
    let limb = &frame.balance.legs[leg].limb;
    limb.reach_in_model(goal.ankle, knee, 1.0, pose);
    pose.turn(limb.tip(), goal.turn * frame.foot_turn(pose.pose, leg).conjugate());
}

/// Brings the joints of some parts back within their cones and onto their hinges, which keep the skin from stretching.
/// A limit gives way as far as the animation goes.
pub(super) fn confine(
    frame: &Frame<'_>,
    wanted: impl Fn(Part) -> bool + Clone,
    pose: &mut Branches<'_>,
) {
    frame.balance.bodies_of(frame.ragdoll, wanted).for_each(|body| confine_body(frame, body, pose));
}

fn confine_body(frame: &Frame<'_>, body: &Body, pose: &mut Branches<'_>) {
    let (axis, swing, parent) = match (body.limit, body.parent()) {
        (Limit::Ball { axis, swing, .. }, Some(parent)) => (axis, CONFINED * swing, parent),
        (Limit::Hinge { axis, .. }, Some(parent)) => (axis, 0.0, parent),
        _ => return,
    };
    let directions = |pose: &[Affine3A]| {
        [&frame.ragdoll.bodies[parent], body].map(|it| place_in(pose, it).1 * axis)
    };
    let ([neutral, bone], [animated_neutral, animated]) =
        (directions(pose.pose), directions(frame.animated()));
    let (angle, most) =
        (angle_between(neutral, bone), swing.max(angle_between(animated_neutral, animated)));
    if angle > most {
        pose.turn(body.joint, Quat::IDENTITY.slerp(arc(bone, neutral), 1.0 - most / angle));
    }
}

/// Keeps knees and elbows to their hinges, which a pose made for other proportions may overfold.
pub(super) fn unfold(frame: &Frame<'_>, pose: &mut Branches<'_>) {
    for body in frame.ragdoll.bodies {
        let (Limit::Hinge { axis, range: [low, high] }, Some(parent)) = (body.limit, body.parent())
        else {
            continue;
        };
        confine_body(frame, body, pose);
        let (above, axis) =
            (place_in(pose.pose, &frame.ragdoll.bodies[parent]).1, axis.normalize());
        let from_middle =
            about(axis, -0.5 * (low + high)) * above.conjugate() * place_in(pose.pose, body).1;
        let angle = 2.0
            * libm::atan2f(
                from_middle.xyz().dot(axis) * from_middle.w.signum(),
                from_middle.w.abs(),
            );
        let half = 0.5 * (high - low) + OVERFOLD;
        pose.turn(body.joint, about(above * axis, angle.clamp(-half, half) - angle));
    }
}

/// The point of a body's shape that is furthest along a direction, in a pose.
pub(super) fn extreme(pose: &[Affine3A], body: &Body, toward: Vec3) -> Vec3 {
    let (centre, rotation) = place_in(pose, body);
    Vec3::from(centre) + rotation * extreme_at_rest(body, rotation.conjugate() * toward)
}

/// The same at rest, as an offset from the body's centre.
pub(super) fn extreme_at_rest(body: &Body, toward: Vec3) -> Vec3 {
    let (start, end, radius) = body.capsule;
    let on_capsule = if (end - start).dot(toward) > 0.0 { end } else { start } + toward * radius;
    let on_hull = body.hull().max_by(|a, b| a.dot(toward).total_cmp(&b.dot(toward)));
    on_hull.unwrap_or(on_capsule) - body.centre()
}

/// The height above the ground of the lowest point of the trunk and the head.
pub(super) fn clearance(frame: &Frame<'_>, ground: &Ground, pose: &[Affine3A]) -> f32 {
    let core = frame.balance.bodies_of(frame.ragdoll, Part::is_core);
    core.map(|body| ground.height_of(extreme(pose, body, -ground.normal))).fold(f32::MAX, f32::min)
}

/// Turns a pose into one that is `share` of the way to it `from` another, joint by joint, so that no
/// bone stretches.
pub(super) fn mix(frame: &Frame<'_>, from: &[Affine3A], share: f32, to: &mut [Affine3A]) {
    if share >= 1.0 {
        return;
    }
    let (parents, pelvis) = (frame.ragdoll.parents, frame.pelvis());
    let parent =
        |joint: usize| parent_index(parents[joint]).filter(|_| is_below(parents, joint, pelvis));
    // Children first, `to` comes to hold each joint's blend in its parent's unscaled frame.
    for joint in (0..parents.len()).rev() {
        let split = |pose: &[Affine3A]| {
            let (above, origin) = parent(joint).map_or((Quat::IDENTITY, Vec3A::ZERO), |it| {
                (maths::orientation(&pose[it]).conjugate(), pose[it].translation)
            });
            let own = maths::orientation(&pose[joint]);
            let stretch = Mat3A::from_quat(own.conjugate()) * pose[joint].matrix3;
            (above * (pose[joint].translation - origin), above * own, stretch)
        };
        let (a, b) = (split(from), split(to));
        let stretch = a.2 * (1.0 - share) + b.2 * share;
        let matrix3 = Mat3A::from_quat(a.1.normalize().slerp(b.1.normalize(), share)) * stretch;
        to[joint] = Affine3A { matrix3, translation: a.0.lerp(b.0, share) };
    }
    for joint in 0..parents.len() {
        if let Some(above) = parent(joint).map(|parent| to[parent]) {
            let rigid = Affine3A { matrix3: Mat3A::from_quat(maths::orientation(&above)), ..above };
            to[joint] = rigid * to[joint];
        }
    }
}

/// Copies the get-up clip's pose. What only rides on a body, such as a finger or a prop, keeps its
/// animated local pose, since that is nearer to the shape that lies on the ground.
pub(super) fn copy_clip(frame: &Frame<'_>, pose: &mut [Affine3A]) {
    let (parents, animated) = (frame.ragdoll.parents, frame.animated());
    pose.copy_from_slice(frame.input.clip_pose);
    for joint in frame.pelvis() + 1..parents.len() {
        let mut later = frame.ragdoll.bodies.iter().filter(|body| body.joint >= joint);
        let carries = later.any(|body| body.joint == joint || is_below(parents, body.joint, joint));
        if let Some(parent) = parent_index(parents[joint]).filter(|_| !carries) {
            let riding = pose[parent] * animated[parent].inverse() * animated[joint];
            pose[joint] = if riding.is_finite() { riding } else { pose[joint] };
        }
    }
    unfold(frame, &mut frame.branches(pose));
}

/// The bodies as they were at one moment, for a new pose to blend from.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Held {
    /// The pelvis's centre.
    pub(super) position: Vec3,
    pub(super) rotations: heapless::Vec<Quat, MAX_BODIES>,
}

impl Held {
    pub(super) fn take(&mut self, frame: &Frame<'_>, pose: &[Affine3A]) {
        let bodies = frame.ragdoll.bodies;
        self.position = place_in(pose, &bodies[0]).0.into();
        self.rotations = bodies.iter().map(|body| place_in(pose, body).1).collect();
    }

    pub(super) fn carry(&mut self, turn: Quat, shift: Vec3) {
        self.position = turn * self.position + shift;
        self.rotations.iter_mut().for_each(|rotation| *rotation = (turn * *rotation).normalize());
    }

    /// Puts the bodies back. Joints with no body keep their local pose.
    pub(super) fn restore(&self, frame: &Frame<'_>, pose: &mut Branches<'_>) {
        for (body, &rotation) in frame.ragdoll.bodies.iter().zip(&self.rotations) {
            pose.turn(body.joint, rotation * place_in(pose.pose, body).1.conjugate());
        }
        let centre = Vec3::from(place_in(pose.pose, &frame.ragdoll.bodies[0]).0);
        pose.shift(frame.pelvis(), self.position - centre);
    }
}
