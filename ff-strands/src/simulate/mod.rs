//! Guide simulation.

mod body;
mod capsules;
mod forces;
mod frames;
mod job;
mod plan;
mod settings;
mod solver;
mod state;
mod tiers;
mod workspace;

pub use body::FurInput;
pub use job::{SimulationJob, prepare_simulation, simulate};
pub use settings::SimulationSettings;
pub use state::GuideState;
