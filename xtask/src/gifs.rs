//! `cargo xtask gif`: draws the README's looping pictures, with the same bytes on every machine.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use clap::{Parser, ValueEnum};

use crate::output::write_atomically;
use crate::{render, scenes, workspace};

/// A GIF must have fewer bytes than this.
const LIMIT: usize = 8_000_000;
/// How far pixels may stray, tried in turn until the file fits. Past the last, fur turns to mush.
const LOSSES: [u32; 6] = [4, 6, 8, 10, 12, 14];

/// The flags of `cargo xtask gif`.
#[derive(clap::Args, Debug)]
pub struct Args {
    /// Draw only this one
    #[arg(value_enum)]
    only: Option<Gif>,
    /// The folder for idle.gif and blink.gif [default: the workspace's docs]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// One of the README's pictures.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Gif {
    /// The whole cat, for 13.2 s
    Idle,
    /// Its face, for one breath and a blink
    Blink,
}

impl Gif {
    /// The flags of its loop, as `render` would take them.
    pub fn flags(self) -> render::Args {
        let flags = match self {
            Self::Idle => "render --seed 1 --shot full --frames 264 --fps 20 --size 960x540",
            Self::Blink => "render --seed 1 --shot face --frames 80 --fps 25 --size 800x600",
        };
        render::Args::parse_from(flags.split(' ').chain(["--supersample", "4"]))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Blink => "blink",
        }
    }
}

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    let out = args.out.clone().unwrap_or_else(|| workspace::root().join("docs"));
    // Before the minutes of building and drawing, not after.
    std::fs::create_dir_all(&out)
        .and_then(|()| tempfile::tempfile_in(&out))
        .with_context(|| format!("cannot write to {}", out.display()))?;
    if !cfg!(feature = "deterministic") {
        let mut again = Command::new(deterministic_build()?);
        return workspace::run(
            again.arg("gif").args(args.only.map(Gif::name)).arg("--out").arg(out),
        );
    }
    for gif in args.only.as_ref().map_or(Gif::value_variants(), std::slice::from_ref) {
        write_loop(&gif.flags(), &out.join(gif.name()).with_extension("gif"), LIMIT)?;
    }
    Ok(())
}

/// Films a looping idle, and writes the finest GIF of it that has fewer than `limit` bytes.
pub fn write_loop(flags: &render::Args, path: &Path, limit: usize) -> Result<()> {
    let folder = tempfile::tempdir().context("cannot make a folder for the frames")?;
    let flags = render::Args { out: folder.path().into(), ..flags.clone() };
    eprintln!("drawing {}", path.display());
    render::write_frames(&flags, scenes::idle_loop)?;

    let (reel, mut size) = (render::written_frames(&flags)?, 0);
    for loss in LOSSES {
        let gif = reel.encode(loss)?;
        size = gif.len();
        eprintln!("{size} bytes at a loss of {loss}");
        if size < limit {
            write_atomically(path, |file| Ok(file.write_all(&gif)?))?;
            eprintln!("wrote {}", path.display());
            return Ok(());
        }
    }
    bail!(
        "{} would have {size} bytes, and must have fewer than {limit}; \
         choose a smaller --size in xtask/src/gifs.rs",
        path.display()
    )
}

/// Builds xtask with its `deterministic` feature, and gives the program's path.
///
/// These are the flags of the reference render, so after `cargo xtask test` nothing is compiled.
fn deterministic_build() -> Result<PathBuf> {
    eprintln!("building xtask with its `deterministic` feature");
    let messages = workspace::capture(&mut workspace::cargo(
        "test --package xtask --features deterministic --test reference_render --no-run \
         --message-format json-render-diagnostics",
    ))?;
    let mut programs = Vec::new();
    for message in serde_json::Deserializer::from_slice(&messages).into_iter() {
        let message: serde_json::Value = message.context("cannot read cargo's messages")?;
        if message["target"]["name"] == "xtask" {
            programs.extend(message["executable"].as_str().map(PathBuf::from));
        }
    }
    ensure!(programs.len() == 1, "cargo built {} xtask programs, not one", programs.len());
    Ok(programs.remove(0))
}
