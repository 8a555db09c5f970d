//! `cargo xtask pictures`: draws the tutorial's pictures, by running its program on the exported cat.

use std::path::PathBuf;

use anyhow::Result;

use crate::demo::playground;
use crate::support::workspace;

/// The flags of `cargo xtask pictures`.
#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// The folder for them [default: the workspace's docs/pictures]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Runs the command.
pub(super) fn run(args: &Args) -> Result<()> {
    let out = args.out.clone().unwrap_or_else(|| workspace::root().join("docs/pictures"));
    let cat = tempfile::tempdir()?;
    playground::write_cat(cat.path())?;
    let mut tutorial =
        workspace::cargo("run --quiet --release --package xtask --example tutorial --");
    workspace::run(tutorial.arg(cat.path().join("cat.glb")).arg(std::path::absolute(out)?))
}
