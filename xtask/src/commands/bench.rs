//! `cargo xtask bench`: runs the benchmarks, and prints each one's ratio to its baseline.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::bench::table::{self, with_unit};
use crate::bench::{self, Growth, Options, Outcome, Row};
use crate::support::{output, workspace};

/// The flags of `cargo xtask bench`.
#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// Run only the benchmarks whose names contain this
    #[arg(default_value = "")]
    pub filter: String,
    /// Print only the ratios, as JSON
    #[arg(long)]
    pub json: bool,
    /// Run nothing, and rewrite the table of docs/performance.md from what --json printed
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["filter", "json"])]
    pub publish: Vec<PathBuf>,
}

/// Runs the command.
pub(super) fn run(args: &Args) -> Result<()> {
    if !args.publish.is_empty() {
        return publish(&args.publish);
    }
    let rows = bench::run(&Options { filter: args.filter.clone(), ratios_only: args.json })?;
    if args.json { output::print_json(&rows) } else { print_table(&rows) }
}

fn publish(files: &[PathBuf]) -> Result<()> {
    let mut rows = Vec::new();
    for file in files {
        let read = || anyhow::Ok(serde_json::from_slice::<Vec<Row>>(&fs::read(file)?)?);
        rows.extend(read().with_context(|| format!("cannot read {}", file.display()))?);
    }
    let page = workspace::root().join("docs/performance.md");
    Ok(fs::write(&page, table::rewritten(&fs::read_to_string(&page)?, &rows)?)?)
}

fn print_table(rows: &[Row]) -> Result<()> {
    output::print(|out| {
        writeln!(out, "\n{:<24}{:>11}{:>11}{:>9}  against", "name", "ours", "theirs", "ratio")?;
        for Row { name, against, outcome, growth, .. } in rows {
            match outcome {
                Outcome::Timed { ours_ns, theirs_ns, ratio } => {
                    let (ours, theirs) = (with_unit(*ours_ns), with_unit(*theirs_ns));
                    let growth = growth.as_ref().map_or_else(String::new, describe);
                    writeln!(
                        out,
                        "{name:<24}{ours:>11}{theirs:>11}{ratio:>8.2}×  {against}{growth}"
                    )?;
                }
                Outcome::Skipped { skipped } => {
                    writeln!(out, "{name:<24}{:>31}  {against} ({skipped})", "skipped")?;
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
