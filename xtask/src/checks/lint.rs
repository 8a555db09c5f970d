//! Formatting, clippy, feature sets, docs, the crates' independence and the direction of imports.

use anyhow::{Result, bail};

use super::{fuzz, source};
use crate::support::workspace::{self, KIT, Library, cargo, is_library, libraries};

/// Runs the checks.
pub fn run() -> Result<()> {
    check_independence(&libraries()?)?;
    source::check()?;
    workspace::run(&mut cargo("fmt --all --check"))?;
    for features in ["", "--all-features"] {
        workspace::run(&mut cargo(&format!(
            "clippy --workspace --all-targets {features} -- -D warnings"
        )))?;
    }
    workspace::run(&mut workspace::cargo_in_peers("fmt --check -p peers -p mesa"))?;
    // Jolt and Bevy take minutes to build, and only their own benchmarks use them.
    workspace::run(&mut workspace::cargo_in_peers(
        "clippy --workspace --all-targets --features rapier -- -D warnings",
    ))?;
    workspace::run(&mut fuzz::cargo("fmt --check"))?;
    workspace::run(&mut fuzz::cargo("clippy -- -D warnings"))?;
    // One crate and one feature at a time, because cargo merges the features of a single call.
    for library in &workspace::published()? {
        let alone = format!("--quiet --package {} --no-default-features", library.name);
        workspace::run(&mut cargo(&format!("check {alone}")))?;
        workspace::run(&mut cargo(&format!("clippy {alone} -- -D warnings")))?;
        for feature in library.features() {
            workspace::run(&mut cargo(&format!(
                "clippy {alone} --features {feature} -- -D warnings"
            )))?;
        }
    }
    workspace::run(
        cargo("doc --workspace --no-deps --all-features").env("RUSTDOCFLAGS", "-D warnings"),
    )
}

/// Development and build dependencies count too, and so does reaching a library through `xtask` or the kit.
fn check_independence(libraries: &[Library]) -> Result<()> {
    for library in libraries {
        let mut names = library.dependencies.iter().map(|dependency| dependency.name.as_str());
        if let Some(other) = names.find(|&name| is_library(name) || ["xtask", KIT].contains(&name))
        {
            bail!("{} depends on {other}, but the crates may only meet in xtask", library.name);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dependency_between_libraries_is_named() {
        let mut libraries = libraries().unwrap();
        assert_eq!(libraries.len(), 7);
        check_independence(&libraries).unwrap();

        let mesh = libraries.iter_mut().find(|library| library.name == "ff-mesh").unwrap();
        mesh.dependencies.push(workspace::Dependency { name: "ff-rig".into() });
        let message = check_independence(&libraries).unwrap_err().to_string();
        assert!(message.starts_with("ff-mesh depends on ff-rig"), "{message}");
    }
}
