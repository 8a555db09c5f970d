//! A character whose joints and place belong to an engine. The Bevy plugin and the npm package are built on it.

mod character;
mod fur;
mod ground;
mod input;
mod place;

pub use character::{Hosted, HostedEvent};
pub use fur::HostedFur;
pub use ground::GroundRay;
pub use input::HostedInput;
