//! Runs the contests against other libraries, which live in a workspace of their own.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::contest::run_contests;
use super::{Contest, Options, Outcome, Row};
use crate::support::workspace;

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
    "ragdoll/step",
    "ragdoll/step-jolt",
    "rig/sample-bevy",
    "rig/sample-packed-bevy",
    "rig/blend-bevy",
    "rig/crowd-bevy",
];
/// The features for libraries that take minutes to build, and how the names of their contests end.
const HEAVY: [(&str, &str); 3] = [("rapier", "ragdoll/step"), ("jolt", "-jolt"), ("bevy", "-bevy")];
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

/// What the `peers` program does: runs its matching contests, and saves their rows in a file, since
/// criterion takes standard output.
pub fn run_as_peer(contests: &[Contest], options: &Options, rows: &Path) -> Result<()> {
    for Contest { name, .. } in contests {
        ensure!(NAMES.contains(name), "{name} is missing from the list in {}", file!());
    }
    Ok(std::fs::write(rows, serde_json::to_vec(&run_contests(contests, options)?)?)?)
}

pub(super) fn run(options: &Options) -> Result<Vec<Row>> {
    if !NAMES.iter().any(|name| name.contains(&options.filter)) {
        return Ok(Vec::new());
    }
    let rows = tempfile::NamedTempFile::new()?.into_temp_path();
    let mut command = workspace::cargo_in_peers("run --release");
    let mut skipped = Vec::new();
    for (feature, ending) in HEAVY {
        let Some(name) = NAMES.iter().find(|name| name.ends_with(ending) && options.picks(name))
        else {
            continue;
        };
        if feature == "jolt" && Command::new("cmake").arg("--version").output().is_err() {
            skipped.push(Row::new(
                name,
                "Jolt",
                Outcome::Skipped { skipped: "CMake is not installed".into() },
            ));
        } else {
            command.arg(format!("--features={feature}"));
        }
    }
    command.envs(LLVMPIPE);
    command.args(["--", "--rows"]).arg(&rows).args(options.ratios_only.then_some("--json"));
    workspace::run(command.arg("--").arg(&options.filter))?;
    let timed: Vec<Row> = serde_json::from_slice(&std::fs::read(rows)?)?;
    Ok(timed.into_iter().chain(skipped).collect())
}
