//! A character whose joints and place belong to an engine. The hosts for Bevy, the web and C are built on it.

mod character;
mod fur;
mod ground;
mod input;
mod place;
mod player;

pub use character::{Hosted, HostedEvent};
pub use fur::HostedFur;
pub use ground::GroundRay;
pub use input::HostedInput;
pub use player::{OwnClip, PlaySettings, Player};
