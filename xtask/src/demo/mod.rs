//! What the commands show. Imports point down this list.
//!
//! | Module | Holds |
//! | --- | --- |
//! | [`preview`], [`looping_gif`] | A scene in a window, and as a looping GIF |
//! | `playground` | The web page, with the cat that it opens on |
//! | [`recording`] | A scene's frames, drawn to memory or to files |
//! | [`scenes`] | What happens in each scene |
//! | [`export`], [`ik`], [`mocap`] | The work of `export`, `ik` and `match` |
//! | [`load`] | The cat or a model file, with its fur |
//! | [`cat`] | The monster cat |
//! | [`stage`] | Cameras, lights, pictures, PNG and GIF |

pub mod cat;
pub mod course;
pub mod export;
pub mod ik;
pub mod load;
pub mod looping_gif;
pub mod mocap;
pub mod motion;
pub(crate) mod playground;
pub mod preview;
pub mod recording;
pub mod saving;
pub mod scenes;
pub mod stage;
