//! The idle scene as a looping GIF, such as the README's two.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::recording::Recording;
use super::scenes::{self, SceneSpec};
use super::stage::Shot;
use crate::support::output::write_atomically;

/// A README picture must have fewer bytes than this, since every git dependency downloads it.
pub const LIMIT: usize = 3_500_000;
/// How far pixels may stray, tried in turn until the file fits. Past the last, fur turns to mush.
const LOSSES: [u32; 6] = [4, 6, 8, 10, 12, 14];

/// One of the README's pictures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadmeGif {
    /// The whole cat, for 13.2 s.
    Idle,
    /// Its face, for one breath and a blink.
    Blink,
}

impl ReadmeGif {
    /// Every one, in order.
    pub const ALL: [Self; 2] = [Self::Idle, Self::Blink];

    /// As it is spelt on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Blink => "blink",
        }
    }

    /// Its scene, and the frames of its loop.
    pub fn plan(self) -> (SceneSpec, Recording) {
        let (shot, frames, fps, size) = match self {
            Self::Idle => (Shot::Full, 264, 20.0, [672, 378]),
            Self::Blink => (Shot::Face, 80, 25.0, [560, 420]),
        };
        let recording =
            Recording { frames, fps, size, supersample: 4, threads: None, out: "out".into() };
        (SceneSpec { shot, size, ..SceneSpec::default() }, recording)
    }
}

/// Draws a looping idle, and writes the finest GIF of it that has fewer than `limit` bytes.
pub fn write_loop(
    spec: &SceneSpec,
    recording: &Recording,
    path: &Path,
    limit: usize,
) -> Result<()> {
    let folder = tempfile::tempdir().context("cannot make a folder for the frames")?;
    let recording = Recording { out: folder.path().into(), ..recording.clone() };
    eprintln!("drawing {}", path.display());
    recording.write_frames(|| scenes::idle_loop(spec, recording.steps()), |_| Ok(()))?;

    let (frames, mut size) = (recording.written_frames()?, 0);
    for loss in LOSSES {
        let gif = frames.encode(loss)?;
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
         choose a smaller size in {}",
        path.display(),
        file!()
    )
}
