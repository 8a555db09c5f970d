//! Builds a proof for its target, and plays its scene.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::hashes::Printout;
use crate::support::{tools, workspace};

/// Runs a host of the scene, which must use this SIMD level and give the reference's hashes.
pub(super) fn play(
    command: &mut Command,
    cpu: &str,
    level: &str,
    reference: &Printout,
) -> Result<Printout> {
    let printout = Printout::of(command).with_context(|| format!("{cpu}, {level}"))?;
    ensure!(printout.simd == level, "{cpu} ran at {}, not {level}", printout.simd);
    printout.compare(cpu, reference)?;
    Ok(printout)
}

/// A cargo command in the proofs' workspace.
pub(super) fn cargo(arguments: &str, target: Option<&str>) -> Command {
    let mut command = cargo_in("proofs", arguments);
    if let Some(target) = target {
        tools::aim(&mut command, target);
    }
    command
}

/// A cargo command in a workspace below `xtask`. They share a build folder of their own.
pub(super) fn cargo_in(folder: &str, arguments: &str) -> Command {
    let mut command = workspace::cargo(arguments);
    command.current_dir(workspace::root().join("xtask").join(folder));
    command.env("CARGO_TARGET_DIR", workspace::target().join("hosts"));
    command
}
