//! Runs the contests against other libraries, which live in a workspace of their own.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Args, Contest, Row, run_contests};
use crate::workspace;

/// The contests in `xtask/peers`, known here so that a filter which matches none builds nothing.
pub(super) const NAMES: &[&str] = &[
    "ik/fabrik",
    "ik/two-bone",
    "ik/two-bone-batch",
    "search/gamepad-nabo",
    "search/mixed-nabo",
    "search/noisy-nabo",
    RAGDOLL,
];
/// The one contest that needs `rapier3d`, which takes minutes to build.
const RAGDOLL: &str = "ragdoll/step";

/// The command line of the `peers` program.
#[derive(clap::Parser, Debug)]
pub struct PeerArgs {
    #[command(flatten)]
    bench: Args,
    /// Where to put the ratios, since criterion takes standard output
    #[arg(long)]
    rows: PathBuf,
}

impl PeerArgs {
    /// Runs the matching contests and saves their rows.
    pub fn run(&self, contests: &[Contest]) -> Result<()> {
        for Contest { name, .. } in contests {
            ensure!(NAMES.contains(name), "{name} is missing from the list in {}", file!());
        }
        let rows = run_contests(contests, &self.bench)?;
        Ok(std::fs::write(&self.rows, serde_json::to_vec(&rows)?)?)
    }
}

pub(super) fn run(args: &Args) -> Result<Vec<Row>> {
    if !NAMES.iter().any(|name| name.contains(&args.filter)) {
        return Ok(Vec::new());
    }
    let rows = tempfile::NamedTempFile::new()?.into_temp_path();
    let mut command = workspace::cargo_in_peers("run --release");
    command.args(RAGDOLL.contains(&args.filter).then_some("--features=rapier"));
    command.args(["--", "--rows"]).arg(&rows).args(args.json.then_some("--json"));
    workspace::run(command.arg("--").arg(&args.filter))?;
    Ok(serde_json::from_slice(&std::fs::read(rows)?)?)
}
