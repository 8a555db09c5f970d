#![doc = include_str!("README.md")]
#![doc = ""]
#![doc = include_str!("balance/README.md")]

#[cfg(feature = "alloc")]
extern crate alloc;

mod approach;
mod balance;
mod blend;
mod body;
mod check;
mod collider;
mod control;
mod fit;
mod hit;
mod hold;
mod hull;
mod input;
mod maths;
mod profile;
mod ragdoll;
mod settings;
#[cfg(feature = "alloc")]
mod skin_fit;
mod sleep;
mod solver;
mod state;
mod step;
mod target;

use crate::Error;
pub use balance::{
    Balance, BalanceEvent, BalanceInput, BalancePhase, BalanceRig, BalanceSettings, BalanceState,
    BalanceStep, GetUp, Lying,
};
pub use body::{Body, Limit};
pub use collider::Collider;
pub use fit::{RagdollSettings, fit_bodies};
pub use hit::Hit;
pub use input::PhysicalInput;
pub use profile::{Drive, Profile, Space};
#[cfg(feature = "alloc")]
pub use ragdoll::Ragdoll;
pub use ragdoll::{MAX_BODIES, RagdollView};
pub use settings::PhysicalSettings;
#[cfg(feature = "alloc")]
pub use skin_fit::{BoneKind, RagdollSkin};
pub use solver::BodyScratch;
pub use state::{BodyMotion, BodyState, PhysicalState};
pub use target::BodyTarget;
