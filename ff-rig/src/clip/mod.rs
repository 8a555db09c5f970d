//! Animation clips: tracks of keys, sampled at any time.

mod curve;
#[cfg(feature = "alloc")]
mod owned;
#[cfg(feature = "alloc")]
mod plan;
mod time;
mod track;
mod view;
mod weights;

pub use curve::Interpolation;
pub(crate) use curve::Span;
#[cfg(feature = "alloc")]
pub use owned::{Clip, Track, find_clip};
pub use time::Playback;
#[cfg(feature = "gltf")]
pub(crate) use time::to_duration;
pub(crate) use time::to_seconds;
pub use track::TrackView;
pub use view::ClipView;
#[cfg(feature = "alloc")]
pub use weights::WeightTrack;
pub use weights::WeightTrackView;
