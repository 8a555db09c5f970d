//! A character's assets from all the crates, joined once and shared by any number of characters.

mod assets;
mod balance;
mod balancing;
mod bind;
mod engine;
mod files;
mod footing;
mod fur;
mod part;
mod rest_skin;
mod solvers;
mod springs;

pub use assets::Model;
pub use balancing::Balancing;
pub(crate) use engine::{engine_mesh, engine_rig};
pub use files::{Format, OpenSettings, find_anatomy, read_mesh, read_rig};
pub(crate) use files::{mesh_of, rig_of};
pub use footing::Footing;
pub use fur::Growth;
pub use part::{Coat, Part};
pub(crate) use rest_skin::RestSkin;
