//! What an engine asks of a character in one frame.

use glam::{Affine3A, Vec3};

/// Where a [`Hosted`](crate::Hosted) character is, and which layers act on it. All are off by default,
/// and one that its model has not been fitted for does nothing. Vectors are in the engine's world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HostedInput {
    /// From the space of the skeleton's roots to the world.
    pub to_world: Affine3A,
    /// Whether the idle plays on top of the animation.
    pub idle: bool,
    /// A point for the eyes, and then the head, to turn to.
    pub look_at: Option<Vec3>,
    /// Whether the feet are put on the ground that the rays find. It takes
    /// [`fit_footing`](crate::Model::fit_footing), or the character is set down whole.
    pub feet: bool,
    /// Whether the tail, ears and hair swing.
    pub springs: bool,
    /// The velocity to reach by the model's loops or locomotion, which then replace the engine's animation.
    pub velocity: Option<Vec3>,
    /// With a velocity, the way to face, to strafe.
    pub facing: Option<Vec3>,
    /// Whether it reacts to hits, and gets up. It takes [`fit_balance`](crate::Model::fit_balance).
    pub balance: bool,
    /// Whether it falls limp, and stays down. It takes the same.
    pub limp: bool,
    /// The air's velocity, in [metres](crate::Model::metre) a second.
    pub wind: Vec3,
}
