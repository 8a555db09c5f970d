//! A model's assets for catching itself.

use ff_kinematics::physical::{Balance, GetUp};

/// What a [`Balancer`](crate::Balancer) needs of its model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Balancing {
    /// Its limbs and their measures.
    pub balance: Balance,
    /// The ways that it can get up by a clip.
    pub get_ups: Vec<GetUp>,
    /// For each of those, the clip's index among the model's.
    pub clips: Vec<usize>,
}
