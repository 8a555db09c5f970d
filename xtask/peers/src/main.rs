//! The benchmarks against other libraries. `cargo xtask bench` builds and runs this program.

#[cfg(feature = "bevy")]
mod clips;
mod fabrik;
#[cfg(any(feature = "jolt", feature = "rapier"))]
mod ragdoll;
mod raster;
mod search;
mod two_bone;

use clap::Parser;
use xtask::bench::{Contest, Options, run_as_peer};

#[derive(Parser)]
struct Args {
    /// Run only the benchmarks whose names contain this
    #[arg(default_value = "")]
    filter: String,
    /// Leave out criterion's reports
    #[arg(long)]
    json: bool,
    /// Where to put the ratios
    #[arg(long)]
    rows: std::path::PathBuf,
}

const CONTESTS: &[&[Contest]] = &[
    fabrik::CONTESTS,
    two_bone::CONTESTS,
    search::CONTESTS,
    raster::CONTESTS,
    #[cfg(any(feature = "jolt", feature = "rapier"))]
    ragdoll::CONTESTS,
    #[cfg(feature = "bevy")]
    clips::CONTESTS,
];

fn main() -> anyhow::Result<()> {
    let Args { filter, json, rows } = Args::parse();
    run_as_peer(&CONTESTS.concat(), &Options { filter, ratios_only: json }, &rows)
}
