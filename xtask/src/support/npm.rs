//! Builds the npm package in `xtask/hosts/web`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::tools::{self, WASM};
use super::workspace;

pub(crate) fn folder() -> PathBuf {
    workspace::root().join("xtask/hosts/web")
}

/// An npm command in the package's folder. `arguments` is split at spaces.
pub(crate) fn npm(arguments: &str) -> Command {
    let mut command = Command::new(tools::find("npm").unwrap_or_else(|| "npm".into()));
    command.current_dir(folder()).args(arguments.split_whitespace());
    command
}

/// One of the package's own tools, with its arguments.
pub(crate) fn tool(arguments: &str) -> Command {
    npm(&format!("exec --no -- {arguments}"))
}

/// A cargo command for the WebAssembly module.
pub(crate) fn cargo(arguments: &str) -> Command {
    let mut command = workspace::cargo(arguments);
    command
        .current_dir(folder().join("wasm"))
        .env("CARGO_TARGET_DIR", workspace::target().join("web"));
    // Messages of panics would otherwise hold the paths of the machine that built it.
    let home =
        std::env::home_dir().map(|home| format!("\x1f--remap-path-prefix={}=~", home.display()));
    let root = format!("\x1f--remap-path-prefix={}=furfiend", workspace::root().display());
    command.env(
        "CARGO_ENCODED_RUSTFLAGS",
        format!(
            "-Ctarget-feature=+simd128\x1f-Clink-arg=--compress-relocations{}{root}",
            home.unwrap_or_default()
        ),
    );
    tools::aim(&mut command, WASM);
    command
}

/// Installs the package's tools, unless those of its lock file are there.
pub(crate) fn install() -> Result<()> {
    tools::require(tools::FOR_WEB)?;
    let changed = |file: &str| folder().join(file).metadata().and_then(|it| it.modified()).ok();
    if changed("node_modules/.package-lock.json") < changed("package-lock.json") {
        run(&mut npm("ci"))?;
    }
    Ok(())
}

/// Writes the package's `dist` folder.
pub(crate) fn build() -> Result<()> {
    install()?;
    run(&mut cargo("build --release"))?;
    // A file whose source is gone would stay, and be packed.
    fs::remove_dir_all(folder().join("dist")).ok();
    run(&mut tool("tsc"))?;
    let module = workspace::target().join("web").join(WASM).join("release/furfiend_wasm.wasm");
    fs::copy(&module, folder().join("dist/furfiend.wasm"))
        .with_context(|| format!("cannot copy {}", module.display()))?;
    Ok(())
}

/// Writes the built package's tarball to a folder, and returns its path.
pub(crate) fn pack(out: &Path) -> Result<PathBuf> {
    fs::create_dir_all(out).with_context(|| format!("cannot make {}", out.display()))?;
    let name =
        workspace::capture(npm("pack --silent --pack-destination").arg(std::path::absolute(out)?))?;
    Ok(out.join(String::from_utf8(name)?.trim()))
}

/// Keeps a command's chatter off the standard output, where `bench --json` has its rows.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    workspace::run(command.stdout(std::io::stderr()))
}
