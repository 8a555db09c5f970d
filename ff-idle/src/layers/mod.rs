//! The five layers.
//!
//! A layer is a run of gestures. `begin` draws everything about the next one, always with the same
//! number of draws, and the channels are then a pure function of the time. So neither the frame
//! rate nor another layer can affect it, and new settings cannot bend a gesture under way.

mod blink;
#[cfg(feature = "serde")]
mod bounds;
mod breath;
mod ear;
mod lap;
mod ramp;
mod shift;
mod stream;
mod tail;
mod timing;

pub(crate) use blink::Blink;
pub(crate) use breath::Breath;
pub(crate) use ear::Ear;
pub(crate) use lap::{Lap, Repeat};
pub(crate) use ramp::{Ramp, Ramps};
pub(crate) use shift::Shift;
pub(crate) use stream::Stream;
pub(crate) use tail::Tail;
