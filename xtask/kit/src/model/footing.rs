//! A model's assets for standing on an engine's ground.

use ff_kinematics::{Feet, Legs};

/// What a [`Hosted`](crate::Hosted) character needs to plant its feet, and to tell of its footsteps.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Footing {
    /// Puts the feet on uneven ground.
    pub feet: Feet,
    /// The soles, unless a leg cannot be bent.
    pub legs: Option<Box<Legs>>,
}
