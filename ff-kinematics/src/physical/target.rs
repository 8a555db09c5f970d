//! Reads where the animation wants each body, and keeps the bodies in step with the character.

use core::time::Duration;

use glam::{Affine3A, Quat, Vec3, Vec3A};

use super::maths::{self, at_most, from_turn, to_turn};
use super::state::{Overall, Rigid};
use super::{
    Body, BodyState, Drive, Error, PhysicalInput, PhysicalSettings, PhysicalState, RagdollView,
    control, hold,
};

/// Animation that is faster than this, in radians or in sizes per second, is a cut.
const MAX_RATE: f32 = 100.0;
/// A change of pose below this, in radians or in sizes, is rounding.
const STILL: f32 = 2e-6;

/// What the animation asks of one body, for a physics engine of your own. It is in model space,
/// with velocities through the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyTarget {
    /// False if the body should be kinematic, and placed on this target.
    pub simulated: bool,
    /// The weight with which it is blended. A simulated body with none should be held rigid.
    pub weight: f32,
    /// The middle of its capsule.
    pub position: Vec3,
    /// Counted from the rest pose.
    pub rotation: Quat,
    /// Of the middle of its capsule.
    pub velocity: Vec3,
    /// In radians per second.
    pub angular_velocity: Vec3,
    /// Its rotation in its parent body's frame. It is the identity at rest.
    pub local_rotation: Quat,
    /// The rate of that, in the same frame.
    pub local_angular_velocity: Vec3,
    /// Its joint's offset from the parent body's centre, in the same frame.
    pub anchor: Vec3,
    /// Its drive at this moment, with the overall strength and any hit counted in.
    pub drive: Drive,
    /// What to multiply the drive's angular strengths by to get torques. For the linear ones, it is
    /// the body's mass.
    pub inertia: f32,
}

/// A position and a rotation, and the rates at which they change.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Path {
    pub(super) position: Vec3A,
    pub(super) rotation: Quat,
    pub(super) velocity: Vec3A,
    pub(super) spin: Vec3A,
}

impl Path {
    /// Where it is `seconds` from the end of the frame.
    #[inline]
    pub(super) fn position_at(&self, seconds: f32) -> Vec3A {
        self.position + self.velocity * seconds
    }

    #[inline]
    pub(super) fn rotation_at(&self, seconds: f32) -> Quat {
        from_turn(self.spin * seconds) * self.rotation
    }

    /// Moves on, taking its rates from the move if that took time. Returns whether it went anywhere.
    fn move_to(&mut self, (position, rotation): (Vec3A, Quat), seconds: f32, size: f32) -> bool {
        let shift = position - self.position;
        let turn = to_turn(rotation * self.rotation.conjugate());
        let moved = (shift / size).length_squared() + turn.length_squared() > STILL * STILL;
        if seconds > 0.0 {
            self.velocity = at_most(shift / seconds, MAX_RATE * size);
            self.spin = at_most(turn / seconds, MAX_RATE);
        }
        (self.position, self.rotation) = (position, rotation);
        moved
    }
}

/// A body's animation: its centre in model space, and its joint in its parent body's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Animation {
    pub(super) model: Path,
    pub(super) local: Path,
    /// The local rotation that limits give way to, and its rate. A limp body keeps its last.
    pub(super) allowed: (Quat, Vec3A),
}

/// A rotation about one point, and a move from there to another. Kept apart, two far points do not
/// round away the offsets from them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    rotation: Quat,
    from: Vec3A,
    to: Vec3A,
}

impl Move {
    pub(super) fn between(from: (Vec3A, Quat), to: (Vec3A, Quat)) -> Self {
        Self { rotation: (to.1 * from.1.conjugate()).normalize(), from: from.0, to: to.0 }
    }

    pub(super) fn carry(self, rigid: &mut Rigid) {
        let Rigid { position, rotation, velocity, momentum, travel, spin, rolled, bent, .. } =
            rigid;
        self.apply(position, rotation, [velocity, momentum, travel, spin, rolled, bent]);
        for touch in
            rigid.touches.iter_mut().chain(&mut rigid.rubs).filter(|touch| touch.load > 0.0)
        {
            touch.strain = self.rotation * touch.strain;
        }
    }

    fn point(self, point: Vec3A) -> Vec3A {
        self.rotation * (point - self.from) + self.to
    }

    fn apply<const N: usize>(self, point: &mut Vec3A, rotation: &mut Quat, rates: [&mut Vec3A; N]) {
        *point = self.point(*point);
        *rotation = (self.rotation * *rotation).normalize();
        rates.into_iter().for_each(|rate| *rate = self.rotation * *rate);
    }
}

impl<S: AsRef<[BodyState]> + AsMut<[BodyState]>> PhysicalState<S> {
    /// For a physics engine of your own, in place of [`step`](Self::step): moves fades and hits on,
    /// and reads the animated pose. Hand [`targets`](Self::targets) to the engine, step it, then
    /// [`blend`](Self::blend). Impulses are yours to apply.
    ///
    /// # Errors
    ///
    /// If a length is wrong, or an input or a setting is not finite or out of range.
    pub fn update_targets<'r>(
        &mut self,
        ragdoll: impl Into<RagdollView<'r>>,
        settings: &PhysicalSettings,
        input: &PhysicalInput<'_>,
        time_step: Duration,
    ) -> Result<(), Error> {
        let ragdoll = ragdoll.into();
        self.check(ragdoll)?;
        settings.check()?;
        input.check(ragdoll)?;
        update(&mut self.whole, self.bodies.as_mut(), ragdoll, settings, input, time_step);
        Ok(())
    }

    /// What the last update or step asked of each body.
    pub fn targets<'a, R: Into<RagdollView<'a>>>(
        &'a self,
        ragdoll: R,
    ) -> impl ExactSizeIterator<Item = BodyTarget> + use<'a, R, S> {
        let ragdoll: RagdollView<'a> = ragdoll.into();
        self.bodies.as_ref().iter().zip(ragdoll.bodies).map(|(state, body)| {
            let (control, Animation { model, local, .. }) = (&state.control, state.animation);
            BodyTarget {
                simulated: control.simulated,
                weight: control.shown,
                position: model.position.into(),
                rotation: model.rotation,
                velocity: model.velocity.into(),
                angular_velocity: model.spin.into(),
                local_rotation: local.rotation,
                local_angular_velocity: local.spin.into(),
                anchor: local.position.into(),
                drive: control.acting,
                inertia: control.acting.inertia(body),
            }
        })
    }
}

/// A body's centre and rotation in a model pose.
#[inline]
pub(super) fn place_in(pose: &[Affine3A], body: &Body) -> (Vec3A, Quat) {
    let transform = &pose[body.joint];
    let rotation = maths::orientation(transform) * body.derived.from_rest;
    (transform.translation + rotation * body.derived.arm, rotation)
}

/// Puts a body on its animation, `seconds` from the end of the frame.
pub(super) fn follow(state: &mut BodyState, body: &Body, seconds: f32) {
    let path = &state.animation.model;
    let rotation = path.rotation_at(seconds);
    state.rigid = Rigid {
        position: path.position_at(seconds),
        rotation,
        velocity: path.velocity,
        momentum: body.momentum(rotation, path.spin),
        travel: path.velocity,
        spin: path.spin,
        ..Rigid::default()
    };
}

fn update(
    whole: &mut Overall,
    states: &mut [BodyState],
    ragdoll: RagdollView<'_>,
    settings: &PhysicalSettings,
    input: &PhysicalInput<'_>,
    time_step: Duration,
) {
    let started = core::mem::replace(&mut whole.started, true);
    if !started {
        read_pose(whole, states, ragdoll, input.animated, 0.0);
        states.iter_mut().zip(ragdoll.bodies).for_each(|(state, body)| follow(state, body, 0.0));
    }
    control::advance(whole, states, ragdoll, settings, time_step);
    states.iter_mut().zip(ragdoll.bodies).for_each(|(state, body)| take_impulse(state, body));

    let far = settings.teleport_distance * ragdoll.size;
    let mut teleported = core::mem::take(&mut whole.teleporting);
    teleported |= input.motion.translation.length() > far;
    if started && !teleported && input.motion != Affine3A::IDENTITY {
        enter_new_model_space(states, &input.motion);
        whole.wake();
    }
    let top = states[0].animation.model;
    teleported |= top.position.distance(place_in(input.animated, &ragdoll.bodies[0]).0) > far;
    // A teleport shows no velocity, so the last frame's is kept.
    let seconds = if teleported { 0.0 } else { time_step.as_secs_f32() };
    read_pose(whole, states, ragdoll, input.animated, seconds);
    states.iter_mut().for_each(|state| hold::update(state, input.animated, ragdoll.size, seconds));

    // What the solver will not see happen, the bodies are carried through. Limp ones sit out a hitch.
    let simulated = settings.simulated(time_step);
    let lead = whole.lead;
    let is_held = !states[0].control.simulated || states[0].control.acting.position > 0.0;
    if teleported || (simulated < time_step && is_held) {
        let path = states[0].animation.model;
        let (lead, start) = (lead.as_secs_f32(), lead.as_secs_f32() - simulated.as_secs_f32());
        let jump = Move::between(
            (top.position_at(lead), top.rotation_at(lead)),
            (path.position_at(start), path.rotation_at(start)),
        );
        states.iter_mut().for_each(|state| jump.carry(&mut state.rigid));
        whole.wake();
    }
}

fn take_impulse(state: &mut BodyState, body: &Body) {
    let impulse = core::mem::take(&mut state.impulse);
    let moment = core::mem::take(&mut state.moment);
    state.rigid.velocity += impulse / body.mass;
    state.rigid.momentum += moment - state.rigid.position.cross(impulse);
}

/// Leaves everything where it is in the world, as the model's axes move on.
pub(super) fn enter_new_model_space(states: &mut [BodyState], motion: &Affine3A) {
    let rotation = maths::orientation(motion).conjugate();
    let back = Move { rotation, from: motion.translation, to: Vec3A::ZERO };
    for state in states {
        let Path { position, rotation, velocity, spin } = &mut state.animation.model;
        back.apply(position, rotation, [velocity, spin]);
        back.carry(&mut state.rigid);
        for mark in &mut state.marks {
            (mark.point, mark.normal) = (back.point(mark.point), back.rotation * mark.normal);
        }
        if let Some(hold) = &mut state.hold {
            (hold.point, hold.previous) = (back.point(hold.point), back.point(hold.previous));
        }
    }
}

/// Has the next step, which is given `animated` and `motion`, take that pose for a cut and not a movement.
pub(super) fn cut_to(
    whole: &mut Overall,
    states: &mut [BodyState],
    ragdoll: RagdollView<'_>,
    animated: &[Affine3A],
    motion: &Affine3A,
) {
    read_pose(whole, states, ragdoll, animated, 0.0);
    // That step will carry the paths from the last model space, so they are put there.
    let forth =
        Move { rotation: maths::orientation(motion), from: Vec3A::ZERO, to: motion.translation };
    for state in states {
        let Animation { model, local, .. } = &mut state.animation;
        forth.apply(&mut model.position, &mut model.rotation, []);
        [model.velocity, model.spin, local.velocity, local.spin] = [Vec3A::ZERO; 4];
    }
}

fn read_pose(
    whole: &mut Overall,
    states: &mut [BodyState],
    ragdoll: RagdollView<'_>,
    animated: &[Affine3A],
    seconds: f32,
) {
    for (index, body) in ragdoll.bodies.iter().enumerate() {
        let (position, rotation) = place_in(animated, body);
        let (local, hangs_from_animation) = match body.parent().map(|parent| &states[parent]) {
            Some(BodyState { animation: Animation { model, .. }, control, .. }) => {
                let back = model.rotation.conjugate();
                let anchor = back * (animated[body.joint].translation - model.position);
                ((anchor, back * rotation), !control.simulated)
            }
            None => ((Vec3A::ZERO, Quat::IDENTITY), false),
        };
        let BodyState { animation, control, .. } = &mut states[index];
        let moved = animation.model.move_to((position, rotation), seconds, ragdoll.size)
            | animation.local.move_to(local, seconds, ragdoll.size);
        let is_led = control.shown <= 0.0 || control.acting.guides();
        animation.allowed = match is_led {
            true => (animation.local.rotation, animation.local.spin),
            false => (animation.allowed.0, Vec3A::ZERO),
        };
        if moved && (is_led || hangs_from_animation) {
            whole.wake();
        }
    }
}
