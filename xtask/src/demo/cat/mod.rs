//! The monster cat, generated in code: metres, Y up, facing +Z, standing on Y = 0.

mod assemble;
mod body;
mod bones;
mod coat;
mod ease;
pub mod eyes;
pub mod gaits;
mod head;
mod locomotion;
mod muzzle;
mod patch;
mod pattern;
mod weapons;
mod whiskers;

pub use assemble::build;
pub use body::sculpt_body;
pub use bones::{Bone, Side};
pub use locomotion::{LONGEST_STEP, locomotion};
