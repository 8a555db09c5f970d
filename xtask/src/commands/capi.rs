//! `cargo xtask capi`: the C libraries, their header and a CMake package.

use std::path::PathBuf;

use anyhow::Result;

use crate::checks::c::{self, Part};
use crate::support::output;

/// The flags of `cargo xtask capi`.
#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// The libraries to include, separated by commas [default: all]
    #[arg(long, value_delimiter = ',')]
    crates: Vec<Part>,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Give the same bits on every machine, a little more slowly
    #[arg(long)]
    deterministic: bool,
    /// Build for another system, such as x86_64-pc-windows-gnu [default: this one]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
}

/// Runs the command.
pub(super) fn run(args: &Args) -> Result<()> {
    let chosen = |part: &Part| args.crates.is_empty() || args.crates.contains(part);
    let parts: Vec<_> = Part::ALL.into_iter().filter(chosen).collect();
    let written = c::package(&parts, args.deterministic, args.target.as_deref(), &args.out)?;
    output::print(|stdout| {
        written.iter().try_for_each(|file| writeln!(stdout, "{}", file.display()))
    })
}
