//! `cargo xtask web`: the playground and the npm package.

use std::path::PathBuf;

use anyhow::Result;

use crate::demo::playground;
use crate::support::{npm, output, workspace};

/// The flags of `cargo xtask web`.
#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// Write the playground to a folder, for any static host, and do not serve it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Instead, write the npm package's tarball to a folder
    #[arg(long, value_name = "DIR", conflicts_with = "out")]
    pack: Option<PathBuf>,
    /// The port to serve it on, or the next that is free
    #[arg(long, default_value = "4173", conflicts_with_all = ["out", "pack"])]
    port: u16,
}

/// Runs the command.
pub(super) fn run(args: &Args) -> Result<()> {
    if let Some(folder) = &args.pack {
        npm::build()?;
        let tarball = npm::pack(folder)?;
        return output::print(|stdout| writeln!(stdout, "{}", tarball.display()));
    }
    let site = playground::build()?;
    if let Some(out) = &args.out {
        playground::copy(&site, out)?;
        eprintln!("wrote the playground to {}", out.display());
        return Ok(());
    }
    let serve = format!("vite preview playground --host 127.0.0.1 --port {} --outDir", args.port);
    workspace::run(npm::tool(&serve).arg(site))
}
