//! Where the workspace is, and how to run cargo in it.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// The folder that holds the workspace's `Cargo.toml`.
pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// The folder that cargo builds in.
pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// A package, as `cargo metadata` describes it.
#[derive(Debug, Deserialize)]
pub(crate) struct Library {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) dependencies: Vec<Dependency>,
    features: BTreeMap<String, Vec<String>>,
    #[serde(flatten)]
    pub(crate) other_fields: serde_json::Value,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Dependency {
    /// The package's real name, even where the manifest renames it.
    pub(crate) name: String,
}

impl Library {
    /// The features that a user can ask for.
    pub(crate) fn features(&self) -> impl Iterator<Item = &str> {
        self.features.keys().map(String::as_str).filter(|&name| name != "default")
    }

    /// The features that a user gets without asking.
    pub(crate) fn default_features(&self) -> impl Iterator<Item = &str> {
        self.features.get("default").into_iter().flatten().map(String::as_str)
    }
}

/// The workspace's `ff-*` crates.
pub(crate) fn libraries() -> Result<Vec<Library>> {
    Ok(published()?.into_iter().filter(|package| is_library(&package.name)).collect())
}

/// Those and the kit: every package of this workspace that a user can depend on.
pub(crate) fn published() -> Result<Vec<Library>> {
    let mut packages = packages_in(root())?;
    packages.retain(|package| is_library(&package.name) || package.name == KIT);
    Ok(packages)
}

/// The packages of the workspace in a folder.
pub(crate) fn packages_in(folder: &Path) -> Result<Vec<Library>> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Library>,
    }
    let json = capture(cargo("metadata --no-deps --format-version 1").current_dir(folder))?;
    Ok(serde_json::from_slice::<Metadata>(&json)?.packages)
}

/// The package that composes the libraries.
pub(crate) const KIT: &str = "furfiend-kit";

pub(crate) fn is_library(name: &str) -> bool {
    name.starts_with("ff-")
}

/// A cargo command in the workspace's root. `arguments` is split at spaces.
pub fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root()).args(arguments.split_whitespace());
    // The command runs in another folder than the user's.
    if let Some(Ok(data)) = crate::support::data::folder().map(std::path::absolute) {
        command.env("FF_DATA", data);
    }
    // `cargo run` describes xtask's own package in these. Build scripts that watch them would
    // rebuild whenever a plain `cargo` call follows.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}

/// A cargo command in the `xtask/peers` workspace, which shares the main one's build folder.
pub fn cargo_in_peers(arguments: &str) -> Command {
    let mut command = cargo(arguments);
    command.current_dir(root().join("xtask/peers")).env("CARGO_TARGET_DIR", target());
    command
}

/// Shows a command, runs it, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let shown = describe(command);
    eprintln!("$ {shown}");
    let status = command.status().with_context(|| format!("cannot start `{shown}`"))?;
    ensure!(status.success(), "`{shown}` failed ({status})");
    Ok(())
}

/// Runs a command and returns its standard output. Its standard error stays on the terminal.
pub fn capture(command: &mut Command) -> Result<Vec<u8>> {
    let shown = describe(command);
    let output = command
        .stderr(std::process::Stdio::inherit())
        .output()
        .with_context(|| format!("cannot start `{shown}`"))?;
    ensure!(output.status.success(), "`{shown}` failed ({})", output.status);
    Ok(output.stdout)
}

fn describe(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_stem().unwrap_or_default();
    let words: Vec<_> = [program]
        .into_iter()
        .chain(command.get_args())
        .map(|word| word.to_string_lossy())
        .collect();
    words.join(" ")
}
