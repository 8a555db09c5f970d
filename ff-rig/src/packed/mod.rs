//! Packed clips: rows of quantised channels, compressed to a stated error and sampled in place.
//!
//! A *row* is the whole pose at one time, so a sample reads two rows that lie side by side, wherever it is
//! in the clip. A *channel* is one number in it, with its own range and its own width in bits. A rotation
//! has three, its stereographic projection (modified Rodrigues parameters), which needs no square root to
//! undo and is precise at every angle. [`format`] has the bytes, and [`view`] samples them.
//!
//! # Packing
//!
//! 1. [`rows`] chooses the times, and samples the clip at them.
//! 2. [`widths`] finds the fewest bits for each channel that keep every joint's [`shell`] within the
//!    tolerance. Each rotation is quantised after its parent's, and takes that one's error back out.
//! 3. [`write`] lays the bytes out. They are then sampled between the rows too, as a player would, and
//!    packed more finely if they stray.

mod format;
#[cfg(feature = "alloc")]
mod owned;
#[cfg(feature = "alloc")]
mod rows;
#[cfg(feature = "alloc")]
mod shell;
mod unpack;
mod view;
#[cfg(feature = "alloc")]
mod widths;
#[cfg(feature = "alloc")]
mod write;

#[cfg(feature = "alloc")]
pub use owned::{PackSettings, PackedClip};
pub use view::PackedClipView;
