//! `cargo xtask test`: unit, doc and property tests, then the reference render.

use std::process::Command;

use anyhow::Result;

use crate::{data, workspace};

/// The flags of `cargo xtask test`.
#[derive(clap::Args, Debug)]
pub struct Args {
    /// Run only the tests whose names contain this
    filter: Option<String>,
}

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    // The first run keeps glam's SIMD on, as users have it. The second has the same bits on every
    // machine, which the reference render needs.
    let serde = crate::lint::libraries()?
        .iter()
        .map(|library| format!("{}/serde,", library.name))
        .collect::<String>();
    run_tests(
        workspace::cargo(&format!("test --workspace --no-fail-fast --features {serde}")),
        args,
    )?;
    run_tests(
        workspace::cargo("test --package xtask --features deterministic --test reference_render"),
        args,
    )?;
    if data::folder().is_none() {
        eprintln!("FF_DATA is not set, so the tests on real files were skipped.");
    }
    Ok(())
}

fn run_tests(mut command: Command, args: &Args) -> Result<()> {
    workspace::run(command.arg("--").args(&args.filter))
}
