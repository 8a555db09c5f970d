//! Builds the C libraries, and writes them with their header and a CMake package.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::source::{cargo, host};
use super::{Part, cmake, header};
use crate::support::{output, workspace};

/// Builds `parts` into `out`, and lists the files. Nothing there changes until all has been built.
/// With no `target`, they are for this machine.
pub fn package(
    parts: &[Part],
    deterministic: bool,
    target: Option<&str>,
    out: &Path,
) -> Result<Vec<PathBuf>> {
    fs::create_dir_all(out).with_context(|| format!("cannot make the folder {}", out.display()))?;
    let parts = if parts.contains(&Part::KIT) { &Part::ALL } else { parts };
    let libraries = build(parts, deterministic, target)?;
    let names: Vec<_> = libraries.iter().map(|library| file_name(library)).collect();
    let texts = [
        ("furfiend.h", header::with_only(&header::template()?, parts)),
        ("furfiend-config.cmake", cmake::package_file(&names, target)?),
    ];

    let mut written = Vec::new();
    for (library, name) in libraries.iter().zip(names) {
        let mut source = File::open(library).with_context(|| library.display().to_string())?;
        written.push(out.join(name));
        output::write_atomically(&out.join(name), |file| {
            std::io::copy(&mut source, file)?;
            Ok(())
        })?;
    }
    for (name, text) in texts {
        written.push(out.join(name));
        output::write_atomically(&out.join(name), |file| Ok(file.write_all(text.as_bytes())?))?;
    }
    Ok(written)
}

/// The static and the shared library, under whatever names this platform gives them.
fn build(parts: &[Part], deterministic: bool, target: Option<&str>) -> Result<Vec<PathBuf>> {
    #[derive(Deserialize)]
    struct Artifact {
        target: Target,
        filenames: Vec<PathBuf>,
    }
    #[derive(Deserialize)]
    struct Target {
        name: String,
    }

    let mut features: Vec<_> = parts.iter().map(|part| part.name()).collect();
    // So that a plain `cargo` command in that crate shares this build.
    features.extend((parts == Part::ALL).then_some("default"));
    features.extend(deterministic.then_some("deterministic"));
    let mut command = cargo("build --release --message-format json-render-diagnostics");
    command.args(["--no-default-features", "--features", &features.join(",")]);
    command.args(target.map(|target| format!("--target={target}")));
    let messages = String::from_utf8(workspace::capture(&mut command)?)?;
    let artifacts = messages.lines().filter_map(|line| serde_json::from_str::<Artifact>(line).ok());
    let ours = artifacts.filter(|artifact| artifact.target.name == "furfiend");
    let libraries: Vec<_> = ours.flat_map(|artifact| artifact.filenames).collect();
    ensure!(!libraries.is_empty(), "cargo built no library in {}", host().display());
    Ok(libraries)
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
