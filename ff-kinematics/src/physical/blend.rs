//! Mixes simulated bodies into the animated pose. Only rotations are mixed, so no bone stretches.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use super::check;
use super::target::place_in;
use super::{BodyState, PhysicalState, RagdollView, maths};
use crate::Error;
use crate::check::parent_index;

impl<S: AsRef<[BodyState]> + AsMut<[BodyState]>> PhysicalState<S> {
    /// For a physics engine of your own: writes the `animated` model pose with the `simulated`
    /// bodies mixed in by their weights. Each is a position and a rotation in model space, as in a
    /// [`BodyTarget`](super::BodyTarget). However far the engine's joints have parted, bones keep their length.
    ///
    /// # Errors
    ///
    /// If a length is wrong, or a transform is not finite.
    pub fn blend<'r>(
        &mut self,
        ragdoll: impl Into<RagdollView<'r>>,
        animated: &[Affine3A],
        simulated: &[(Vec3, Quat)],
        pose: &mut [Affine3A],
    ) -> Result<(), Error> {
        let ragdoll = ragdoll.into();
        self.check(ragdoll)?;
        check::pose("animated", animated, ragdoll.parents.len())?;
        check::length("simulated", simulated.len(), ragdoll.bodies.len())?;
        check::length("pose", pose.len(), animated.len())?;
        for (&(position, rotation), body) in simulated.iter().zip(ragdoll.bodies) {
            if !(check::is_vector(position) && (0.25..4.0).contains(&rotation.length_squared())) {
                return Err(Error::InvalidTransform { joint: body.joint });
            }
        }
        let departure = |_: &[BodyState], index: usize| {
            let (centre, rotation) = place_in(animated, &ragdoll.bodies[index]);
            let (position, turned) = simulated[index];
            Departure { centre, position: position.into(), turn: turned * rotation.conjugate() }
        };
        write_pose(self.bodies.as_mut(), ragdoll, animated, &departure, pose);
        Ok(())
    }
}

/// How a simulated body differs from its animation, in model space.
pub(super) struct Departure {
    /// The animated centre, and the simulated one.
    pub(super) centre: Vec3A,
    pub(super) position: Vec3A,
    /// From the animated rotation to the simulated one.
    pub(super) turn: Quat,
}

pub(super) fn write_pose(
    states: &mut [BodyState],
    ragdoll: RagdollView<'_>,
    animated: &[Affine3A],
    departure: &dyn Fn(&[BodyState], usize) -> Departure,
    pose: &mut [Affine3A],
) {
    // First `pose` holds each joint's rigid move from its animated place, which children inherit.
    let mut next = 0;
    for (joint, &parent) in ragdoll.parents.iter().enumerate() {
        pose[joint] = parent_index(parent).map_or(Affine3A::IDENTITY, |parent| pose[parent]);
        let Some(body) = ragdoll.bodies.get(next).filter(|body| body.joint == joint) else {
            continue;
        };
        let index = next;
        next += 1;
        let weight = states[index].control.shown;
        if weight <= 0.0 {
            states[index].offset = Quat::IDENTITY;
            continue;
        }
        let Departure { centre, position, turn } = departure(states, index);
        let pivot = animated[joint].translation;
        let (turn, from, to) = match body.parent() {
            Some(parent) => (departure(states, parent).turn.conjugate() * turn, pivot, pivot),
            None => (turn, centre, centre.lerp(position, weight)),
        };
        let matrix3 =
            Mat3A::from_quat(weighted(turn.normalize(), weight, &mut states[index].offset));
        pose[joint] *= Affine3A { matrix3, translation: to - matrix3 * from };
    }
    for (pose, &animated) in pose.iter_mut().zip(animated) {
        *pose = if *pose == Affine3A::IDENTITY { animated } else { *pose * animated };
    }
}

/// A share of a turn. Past half a revolution it keeps to the way round that it took `last`.
fn weighted(turn: Quat, weight: f32, last: &mut Quat) -> Quat {
    let reference = if weight < 1.0 { *last } else { Quat::IDENTITY };
    *last = if turn.dot(reference) < 0.0 { -turn } else { turn };
    if weight < 1.0 { maths::part_of(*last, weight) } else { turn }
}
