//! Runs the coverage-guided fuzz targets in `xtask/fuzz`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::support::{data, workspace};

/// What `cargo fuzz` passes, less the address sanitiser: it needs nightly, and no code is unsafe.
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

/// A reader to fuzz.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// BVH, read and written.
    Bvh,
    /// glTF and VRM rigs and meshes, plain or compressed.
    Gltf,
    /// Baked grooms.
    Groom,
    /// Baked motion databases and indices.
    Database,
    /// Groom settings, with their curves and masks.
    GroomFile,
    /// FBX rigs and meshes.
    Fbx,
    /// Rig files, and the anatomy that they correct.
    RigFile,
    /// Packed clips and baked skeletons.
    Clip,
}

impl Target {
    /// Every one, in order.
    pub const ALL: [Self; 8] = [
        Self::Bvh,
        Self::Gltf,
        Self::Groom,
        Self::Database,
        Self::GroomFile,
        Self::Fbx,
        Self::RigFile,
        Self::Clip,
    ];

    /// As it is spelt on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bvh => "bvh",
            Self::Gltf => "gltf",
            Self::Groom => "groom",
            Self::Database => "database",
            Self::GroomFile => "groom-file",
            Self::Fbx => "fbx",
            Self::RigFile => "rig-file",
            Self::Clip => "clip",
        }
    }

    /// The most bytes in an input. Longer seeds are cut.
    fn longest(self) -> usize {
        match self {
            Self::Bvh | Self::Clip | Self::GroomFile | Self::RigFile => 8_000,
            Self::Database => 16_000,
            Self::Groom => 40_000,
            Self::Gltf => 70_000,
            Self::Fbx => 130_000,
        }
    }

    /// A folder of further samples, and a part of the names of those in it that are of use.
    fn samples(self) -> Option<(PathBuf, &'static str)> {
        let root = workspace::root();
        match self {
            Self::Bvh => Some((data::folder()?.join("bvh/dialects"), ".bvh")),
            Self::Gltf => Some((data::folder()?.join("gltf"), ".gltf")),
            Self::Groom => Some((root.join("ff-strands/tests/strands"), "ffgroom")),
            Self::Database => Some((root.join("ff-motionmatch/tests/motionmatch"), "ffmm")),
            Self::Clip => Some((root.join("ff-rig/tests/rig"), "format-1.ff")),
            Self::Fbx => Some((data::folder()?.join("characters/fbx"), "combined.fbx")),
            Self::GroomFile | Self::RigFile => None,
        }
    }
}

/// Runs each target for `seconds`, or else on the one input `replay`.
pub fn run(targets: &[Target], seconds: i32, replay: Option<&Path>) -> Result<()> {
    let programs = build(targets)?;
    for &target in targets {
        let folder = workspace::target().join("fuzz").join(target.name());
        let mut command = Command::new(programs.join(target.name()));
        command.args(["-timeout=60", "-rss_limit_mb=1024"]);
        if let Some(input) = replay {
            return workspace::run(command.arg(input));
        }
        let corpus = folder.join("corpus");
        seed(target, &corpus).with_context(|| format!("cannot seed {}", corpus.display()))?;
        command.env("FF_FUZZ_CORPUS", &corpus).arg(&corpus);
        command.arg(format!("-artifact_prefix={}/", folder.display()));
        command.arg(format!("-max_len={}", target.longest()));
        command.arg(format!("-max_total_time={seconds}"));
        // The targets' warnings about their inputs would bury libFuzzer's report.
        command.args([
            "-close_fd_mask=2",
            "-print_final_stats=1",
            "-entropic_scale_per_exec_time=1",
        ]);
        workspace::run(&mut command).context("`--replay` shows why that input fails")?;
    }
    Ok(())
}

/// A cargo command in the fuzz targets' workspace.
pub(crate) fn cargo(arguments: &str) -> Command {
    let mut command = workspace::cargo(arguments);
    command.current_dir(workspace::root().join("xtask/fuzz"));
    command.env("CARGO_TARGET_DIR", workspace::target());
    command
}

/// Returns the folder with the programs.
fn build(targets: &[Target]) -> Result<PathBuf> {
    // Naming the target keeps the flags from build scripts, which have no libFuzzer to link to.
    let host = workspace::capture(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let (host, folder) = (str::from_utf8(&host)?.trim(), workspace::target().join("fuzz"));
    let mut command = cargo(&format!("build --release --features libfuzzer --target {host}"));
    command.args(targets.iter().map(|target| format!("--bin={}", target.name())));
    workspace::run(command.env("RUSTFLAGS", COVERAGE).env("CARGO_TARGET_DIR", &folder))?;
    Ok(folder.join(host).join("release"))
}

/// Copies samples into the corpus, which also keeps what earlier runs found.
fn seed(target: Target, corpus: &Path) -> Result<()> {
    fs::create_dir_all(corpus)?;
    let own = (workspace::root().join("xtask/fuzz/seeds").join(target.name()), "");
    let compressed = data::folder()
        .filter(|_| target == Target::Gltf)
        .map(|it| (it.join("characters/animals"), "meshopt.glb"));
    let folders = [own]
        .into_iter()
        .chain(target.samples())
        .chain(compressed)
        .filter(|(folder, _)| folder.is_dir());
    for (folder, part) in folders {
        for entry in folder.read_dir()? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().contains(part) {
                fs::write(corpus.join(entry.file_name()), fs::read(entry.path())?)?;
            }
        }
    }
    Ok(())
}
