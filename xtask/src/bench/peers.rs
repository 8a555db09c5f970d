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
    "raster/flat",
    "raster/lit",
    RAGDOLL,
];
/// The one contest that needs `rapier3d`, which takes minutes to build.
const RAGDOLL: &str = "ragdoll/step";
/// Has Mesa choose llvmpipe over any GPU, and draw on the calling thread. glibc is told to keep
/// freed memory, or llvmpipe could lose a third of its time to page faults in every frame.
const LLVMPIPE: [(&str, &str); 6] = [
    ("LIBGL_ALWAYS_SOFTWARE", "1"),
    ("GALLIUM_DRIVER", "llvmpipe"),
    ("LP_NUM_THREADS", "0"),
    ("MALLOC_ARENA_MAX", "1"),
    ("MALLOC_MMAP_THRESHOLD_", "33554432"),
    ("MALLOC_TRIM_THRESHOLD_", "1073741824"),
];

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
    command.envs(LLVMPIPE);
    command.args(["--", "--rows"]).arg(&rows).args(args.json.then_some("--json"));
    workspace::run(command.arg("--").arg(&args.filter))?;
    Ok(serde_json::from_slice(&std::fs::read(rows)?)?)
}
