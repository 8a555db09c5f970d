//! A character that catches itself: it flinches, staggers, braces for a fall and gets up.
//!
//! # Method
//!
//! The behaviour makes a *target* pose from the animation, and the ragdoll follows that.
//!
//! - On its feet, the body is a linear inverted pendulum ([`pendulum`]). It steps when its capture
//!   point leaves its support (Pratt and others, "Capture Point", 2006), and [`footwork`] takes the
//!   feet from print to print. [`stagger`] poses the body over them. The ragdoll adds the flinch,
//!   and the legs are then solved again, so that the feet stay on their prints.
//! - Falling, the ragdoll is on its own, and only its muscles pull toward the pose of [`brace`].
//! - Getting up ([`rise`]), the target blends from where it lies into a clip or into [`keys`]. The
//!   ragdoll follows firmly, and its contacts keep the skin out of the ground.
//!
//! A frame is worked out in the model space that it starts in. The root then moves toward where the
//! character has got to, and the pose and the state are moved back by as much ([`root`]).
//!
//! # Units
//!
//! Tuning is in hip heights, and in *beats*: √(hip height / gravity), which is 0.32 s for hips 1 m
//! high. Bodies of any size then move alike.

mod brace;
mod drives;
mod feet;
mod footwork;
mod frame;
mod hits;
mod keys;
mod pendulum;
mod phases;
mod posing;
mod report;
mod rig;
mod rise;
mod root;
mod settings;
mod stagger;
mod state;
mod step;

pub use report::{BalanceEvent, BalancePhase, BalanceStep, Lying};
pub use rig::{Balance, BalanceRig};
pub use rise::GetUp;
pub use settings::{BalanceInput, BalanceSettings};
pub use state::BalanceState;
