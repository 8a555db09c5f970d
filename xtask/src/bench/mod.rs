//! The benchmarks: criterion's timings, and each crate's ratio to a baseline.

pub mod baseline;
pub mod clips;
mod contest;
mod fabrik;
mod frame;
mod gpu_frame;
mod kinematics;
mod mesh;
mod peers;
pub mod raster;
mod rig;
mod scaling;
pub mod search;
mod springs;
mod strands;
pub mod table;
pub mod takes;
mod trotter;
mod web;

use anyhow::{Result, ensure};

pub use contest::{Contest, Growth, Options, Outcome, Row, Sides, Skipped};
use contest::{run_contests, run_in_wall_time};
pub use peers::run_as_peer;

const CONTESTS: &[&[Contest]] = &[
    strands::CONTESTS,
    mesh::CONTESTS,
    kinematics::CONTESTS,
    fabrik::CONTESTS,
    springs::CONTESTS,
    rig::CONTESTS,
    search::CONTESTS,
];

/// Runs the benchmarks that the options pick.
pub fn run(options: &Options) -> Result<Vec<Row>> {
    ensure!(
        !cfg!(feature = "deterministic"),
        "the `deterministic` feature slows the glam baselines; build without it to benchmark"
    );
    let contests = CONTESTS.concat();
    let mut rows = run_contests(&contests, options)?;
    rows.extend(frame::run(options)?);
    rows.extend(gpu_frame::run(options)?);
    rows.extend(peers::run(options)?);
    rows.extend(web::run(options)?);
    let threaded = [&[raster::THREADS][..], &scaling::THREADS].concat();
    rows.extend(run_in_wall_time(&threaded, options)?);
    rows.extend(scaling::run(options)?);
    let names: Vec<_> = (contests.iter().map(|contest| contest.name))
        .chain(frame::ROWS.map(|(name, _)| name))
        .chain([gpu_frame::NAME])
        .chain(peers::NAMES.iter().copied())
        .chain(web::ROWS.map(|(name, _)| name))
        .chain(threaded.iter().map(|contest| contest.name))
        .chain(scaling::SCALINGS.map(|scaling| scaling.name))
        .collect();
    ensure!(
        !rows.is_empty(),
        "no benchmark matches `{}`; there are {}",
        options.filter,
        names.join(", ")
    );
    Ok(rows)
}
