//! Impulses, and the hit reaction that weakens the body around one.

use glam::{Vec3, Vec3A};

use super::check;
use super::{BodyState, PhysicalState, RagdollView, maths};
use crate::Error;
use crate::setters::setters;

/// An impulse is cut to what would move the whole ragdoll at this many sizes per second.
const MAX_KICK: f32 = 100.0;

/// A blow to one bone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Hit {
    /// The joint that is struck. One with no body passes it to the nearest body above.
    pub joint: usize,
    /// Where, in the last step's model space.
    pub point: Vec3,
    /// Mass times velocity, in the same space.
    pub impulse: Vec3,
    /// How far the struck body's drive slackens, from 0 to 1 for limp. Default 0.9.
    pub weakening: f32,
    /// The distance at which others slacken half as much, in [sizes](RagdollView::size).
    /// Default 0.4.
    pub radius: f32,
    /// Seconds in which half of the weakening passes, above 0. Default 0.3.
    pub half_life: f32,
}

impl Hit {
    /// A blow with the default reaction.
    pub const fn new(joint: usize, point: Vec3, impulse: Vec3) -> Self {
        Self { joint, point, impulse, weakening: 0.9, radius: 0.4, half_life: 0.3 }
    }

    setters! {
        with_weakening => weakening: f32,
        with_radius => radius: f32,
        with_half_life => half_life: f32,
    }
}

impl<S: AsRef<[BodyState]> + AsMut<[BodyState]>> PhysicalState<S> {
    /// Weakens the drives around a bone, pushes it, and lets the character recover. It works under
    /// any profile: every body is simulated until seven half-lives have passed.
    ///
    /// # Errors
    ///
    /// If no body moves the joint, or a field is not finite or out of range.
    pub fn hit<'r>(&mut self, ragdoll: impl Into<RagdollView<'r>>, hit: &Hit) -> Result<(), Error> {
        let ragdoll = ragdoll.into();
        check::share("weakening", hit.weakening)?;
        check::amount("radius", hit.radius)?;
        let recovers = hit.half_life > 0.0 && check::is_amount(hit.half_life);
        check::require(recovers, "half_life", "above 0 and at most 1e9")?;
        self.apply_impulse(ragdoll, hit.joint, hit.point, hit.impulse)?;

        let struck = ragdoll.bodies[ragdoll.mover(hit.joint)?].centre();
        let radius = (hit.radius * ragdoll.size).max(f32::MIN_POSITIVE);
        for (state, body) in self.bodies.as_mut().iter_mut().zip(ragdoll.bodies) {
            let radii = body.centre().distance(struck) / radius;
            let weakness = hit.weakening * libm::exp2f(-radii * radii);
            state.control.weakness = state.control.weakness.max(weakness);
        }
        (self.whole.reaction, self.whole.half_life) = (1.0, hit.half_life);
        Ok(())
    }

    /// Pushes the body that moves `joint`, at a point in the last step's model space. A body that
    /// the next step does not simulate takes no notice.
    ///
    /// # Errors
    ///
    /// If no body moves the joint, or a vector is not finite.
    pub fn apply_impulse<'r>(
        &mut self,
        ragdoll: impl Into<RagdollView<'r>>,
        joint: usize,
        point: Vec3,
        impulse: Vec3,
    ) -> Result<(), Error> {
        let ragdoll = ragdoll.into();
        self.check(ragdoll)?;
        let state = &mut self.bodies.as_mut()[ragdoll.mover(joint)?];
        check::vector("point", point)?;
        check::vector("impulse", impulse)?;
        let impulse = maths::at_most(impulse.into(), MAX_KICK * ragdoll.mass * ragdoll.size);
        state.impulse += impulse;
        state.moment += Vec3A::from(point).cross(impulse);
        self.whole.wake();
        Ok(())
    }
}
