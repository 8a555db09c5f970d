//! `cargo xtask pictures`: draws the manual's pictures, each by the program that its page describes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::checks::hosts;
use crate::demo::playground;
use crate::support::workspace;

/// Each scene of `render` that is shown, the frame to keep, and any other flags.
const SCENES: [(&str, u32, &str); 5] = [
    ("slope", 20, "--size 560x315"),
    ("shove", 27, "--size 560x315 --push 2 --direction 90"),
    ("walk", 70, "--size 560x315"),
    ("ik", 10, "--size 800x450"),
    ("crowd", 0, "--size 640x360"),
];
/// Each host that is shown, and the screenshot that its tests leave in the build folder.
const HOSTS: [(&str, &str); 2] =
    [("bevy", "hosts/bevy-pictures/bevy-cat-fur.png"), ("web", "web/pictures/playground.png")];

/// The flags of `cargo xtask pictures`.
#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// The folder for them [default: the workspace's docs/pictures]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also run the tests of Bevy and the web, for their screenshots
    #[arg(long)]
    hosts: bool,
}

/// Runs the command.
pub(super) fn run(args: &Args) -> Result<()> {
    let out = args.out.clone().unwrap_or_else(|| workspace::root().join("docs/pictures"));
    let scratch = tempfile::tempdir()?;
    playground::write_cat(scratch.path())?;
    let mut tutorial =
        workspace::cargo("run --quiet --release --package xtask --example tutorial --");
    workspace::run(tutorial.arg(scratch.path().join("cat.glb")).arg(std::path::absolute(&out)?))?;

    let keep = |picture: &Path, name: &str| {
        let copied = fs::copy(picture, out.join(name).with_extension("png"));
        copied.with_context(|| format!("cannot copy {}", picture.display()))
    };
    for (scene, frame, flags) in SCENES {
        let flags = format!("render --scene {scene} --frames {} {flags} --out", frame + 1);
        let mut render = Command::new(std::env::current_exe()?);
        workspace::run(render.args(flags.split(' ')).arg(scratch.path()))?;
        keep(&scratch.path().join(format!("frame_{frame:04}.png")), scene)?;
    }
    for (host, screenshot) in HOSTS.into_iter().filter(|_| args.hosts) {
        hosts::run(Some(host))?;
        keep(&workspace::target().join(screenshot), host)?;
    }
    Ok(())
}
