//! `cargo xtask test --packaging`: the crates as a user gets them, from a package and from git.

mod plugin;
mod project;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::support::workspace::{self, Library, cargo};
use project::Project;

/// The ends of the range in the workspace's manifest. The newest takes its latest patch.
const OLDEST_GLAM: &str = "=0.32.0";
const NEWEST_GLAM: &str = "0.34";
const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

/// Runs the checks.
pub fn run() -> Result<()> {
    let has_deny = cargo("deny --version").output().is_ok_and(|output| output.status.success());
    ensure!(has_deny, "cargo-deny is missing; install it with `cargo install --locked cargo-deny`");
    workspace::run(&mut cargo("deny --all-features check licenses bans sources"))?;

    let libraries = workspace::published()?;
    // The projects below build what is in each package, with every feature, so cargo need not.
    let build = workspace::target().join("packaging");
    let mut package =
        cargo("package --quiet --allow-dirty --no-verify --workspace --exclude xtask");
    workspace::run(package.env("CARGO_TARGET_DIR", &build))?;
    let unpacked =
        |library: &Library| build.join(format!("package/{}-{}", library.name, library.version));
    for library in &libraries {
        unpack(&unpacked(library))
            .and_then(|()| check_contents(library, &unpacked(library)))
            .with_context(|| format!("the package of {}", library.name))?;
    }

    let from_package = |library: &Library| format!("path = {:?}", unpacked(library));
    Project::new(&libraries, from_package, unpacked, OLDEST_GLAM, &build)?.run_readmes()?;
    let url = format!("file://{}", snapshot_in_git(&build)?.display());
    let plugin = plugin::package(&build)?;
    unpack(&unpacked(&plugin))
        .and_then(|()| check_contents(&plugin, &unpacked(&plugin)))
        .context("the package of the Bevy plugin")?;
    plugin::add_to_a_game(&url)?;
    let from_git = |_: &Library| format!("git = {url:?}");
    let project = Project::new(&libraries, from_git, unpacked, NEWEST_GLAM, &build)?;
    project.run_readmes()?;
    project.build_examples()
}

/// Makes `folder` afresh from the `.crate` file of the same name beside it.
fn unpack(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    let mut tar = Command::new("tar");
    // Packages carry a fixed date, with which cargo would take changed files for unchanged.
    tar.arg("-xmzf").arg(format!("{}.crate", folder.display()));
    workspace::run(tar.current_dir(folder.parent().unwrap_or(folder)))
}

fn check_contents(library: &Library, folder: &Path) -> Result<()> {
    for licence in LICENCES {
        let packed = fs::read(folder.join(licence)).with_context(|| format!("no {licence}"))?;
        ensure!(packed == fs::read(workspace::root().join(licence))?, "{licence} is out of date");
    }
    for field in ["description", "license", "readme", "rust_version", "keywords", "categories"] {
        let value = library.other_fields.get(field).unwrap_or_default();
        ensure!(!value.is_null() && value != &serde_json::json!([]), "it has no `{field}`");
    }
    Ok(())
}

/// Commits the working tree to a repository of its own, so that uncommitted changes are tested too.
fn snapshot_in_git(build: &Path) -> Result<PathBuf> {
    let repository = build.join("furfiend.git");
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.current_dir(workspace::root()).env("GIT_DIR", &repository).env("GIT_WORK_TREE", ".");
        git.args(["-c", "user.name=xtask", "-c", "user.email=", "-c", "commit.gpgsign=false"]);
        workspace::run(git.args(arguments.split(' ')))
    };
    git("init --quiet")?;
    git("add --all")?;
    git("commit --quiet --allow-empty --no-verify --message Snapshot")?;
    Ok(repository)
}
