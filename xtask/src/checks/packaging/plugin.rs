//! The Bevy plugin as a package, and as a game takes it from git. `--hosts` builds it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::support::workspace::{self, Library};

const FOLDER: &str = "xtask/hosts/bevy";

/// Writes its `.crate` file beside the others'.
pub(super) fn package(build: &Path) -> Result<Library> {
    let folder = workspace::root().join(FOLDER);
    // A lock file would need the kit to be in a registry.
    let mut package =
        workspace::cargo("package --quiet --allow-dirty --no-verify --exclude-lockfile");
    workspace::run(package.current_dir(&folder).env("CARGO_TARGET_DIR", build))?;
    workspace::packages_in(&folder)?.pop().context("the plugin has no package")
}

/// Follows the README in a new project, which must then have one copy of glam.
pub(super) fn add_to_a_game(url: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    for command in [
        "init --quiet --name game --vcs none".into(),
        "add --quiet bevy@0.20 --no-default-features --features bevy_pbr --ignore-rust-version"
            .into(),
        format!("add --quiet bevy_furfiend --git {url} --ignore-rust-version"),
    ] {
        workspace::run(workspace::cargo(&command).current_dir(&folder))?;
    }
    let lock = fs::read_to_string(folder.path().join("Cargo.lock"))?;
    let copies = |name: &str| lock.matches(&format!("name = \"{name}\"")).count();
    ensure!(
        copies("ff-strands") == 1 && copies("glam") == 1,
        "a game gets {} copies of glam",
        copies("glam")
    );
    Ok(())
}
