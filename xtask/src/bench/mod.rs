//! `cargo xtask bench`: criterion's timings, then each crate's ratio to a baseline.

mod contest;
mod frame;
mod kinematics;
mod mesh;
mod peers;
pub mod raster;
mod scaling;
pub mod search;
mod strands;

use anyhow::{Result, ensure};

pub use contest::{Contest, Growth, Outcome, Row, Sides, Skipped};
use contest::{run_contests, run_in_wall_time};
pub use peers::PeerArgs;

use crate::output;

const CONTESTS: &[&[Contest]] =
    &[strands::CONTESTS, mesh::CONTESTS, kinematics::CONTESTS, search::CONTESTS];

/// The flags of `cargo xtask bench`.
#[derive(clap::Args, Debug)]
pub struct Args {
    /// Run only the benchmarks whose names contain this
    #[arg(default_value = "")]
    pub filter: String,
    /// Print only the ratios, as JSON
    #[arg(long)]
    pub json: bool,
}

impl Args {
    fn picks(&self, name: &str) -> bool {
        name.contains(&self.filter)
    }
}

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    ensure!(
        !cfg!(feature = "deterministic"),
        "the `deterministic` feature slows the glam baselines; build without it to benchmark"
    );
    let contests = CONTESTS.concat();
    let mut rows = run_contests(&contests, args)?;
    rows.extend(frame::run(args)?);
    rows.extend(peers::run(args)?);
    let threaded = [&[raster::THREADS][..], &scaling::THREADS].concat();
    rows.extend(run_in_wall_time(&threaded, args)?);
    rows.extend(scaling::run(args)?);
    let names: Vec<_> = (contests.iter().map(|contest| contest.name))
        .chain(frame::ROWS.map(|(name, _)| name))
        .chain(peers::NAMES.iter().copied())
        .chain(threaded.iter().map(|contest| contest.name))
        .chain(scaling::SCALINGS.map(|scaling| scaling.name))
        .collect();
    ensure!(
        !rows.is_empty(),
        "no benchmark matches `{}`; there are {}",
        args.filter,
        names.join(", ")
    );
    if args.json { output::print_json(&rows) } else { print_table(&rows) }
}

fn print_table(rows: &[Row]) -> Result<()> {
    output::print(|out| {
        writeln!(out, "\n{:<22}{:>11}{:>11}{:>9}  against", "name", "ours", "theirs", "ratio")?;
        for Row { name, against, outcome, growth } in rows {
            match outcome {
                Outcome::Timed { ours_ns, theirs_ns, ratio } => {
                    let (ours, theirs) = (with_unit(*ours_ns), with_unit(*theirs_ns));
                    let growth = growth.as_ref().map_or_else(String::new, describe);
                    writeln!(
                        out,
                        "{name:<22}{ours:>11}{theirs:>11}{ratio:>8.2}×  {against}{growth}"
                    )?;
                }
                Outcome::Skipped { skipped } => {
                    writeln!(out, "{name:<22}{:>31}  {against} ({skipped})", "skipped")?;
                }
            }
        }
        Ok(())
    })
}

fn describe(Growth { time, memory, ours_bytes, .. }: &Growth) -> String {
    let megabytes = *ours_bytes as f64 / 1e6;
    format!(": time grows {time:.1}×, and memory {memory:.1}× to {megabytes:.1} MB")
}

fn with_unit(nanoseconds: f64) -> String {
    match nanoseconds {
        ns if ns < 1e3 => format!("{ns:.1} ns"),
        ns if ns < 1e6 => format!("{:.2} µs", ns / 1e3),
        ns => format!("{:.2} ms", ns / 1e6),
    }
}
