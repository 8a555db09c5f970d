//! Writes each groom as Alembic curves and as baked bytes, the skeleton and its packed clips, and the
//! cat as glTF.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ff_rig::PackedClip;
use furfiend_kit::export::{Exporter, Unit, additive_clips, idle_loop_clip};
use furfiend_kit::{Coat, Model};
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

use crate::support::output::Staged;

/// The length of the exported idle.
pub const IDLE_LOOP: Duration = Duration::from_millis(13_200);

/// What is exported.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// The cat, whose mesh and clips are written too.
    Cat {
        /// Picks its idle loop.
        seed: u64,
    },
    /// A model from a file in this unit. Its mesh is not written.
    File(Unit),
}

/// Writes the files of a model that has been grown. If any fails, none is replaced.
pub fn write(model: &Model, source: Source, folder: &Path) -> Result<()> {
    check_names(&model.coats)?;
    let (exporter, unit, mesh_files) = match source {
        Source::Cat { .. } => (Exporter::unwrapped(model)?, Unit::of(model), 1),
        Source::File(unit) => (Exporter::new(model)?, unit, 0),
    };
    let clips = packed_clips(model, &exporter);
    let mut batch = Batch::new(folder, 2 * model.coats.len() + 1 + clips.len() + mesh_files)?;
    for (index, Coat { name, .. }) in model.coats.iter().enumerate() {
        batch.add(format!("{name}.abc"), || Ok(exporter.alembic(index, unit)?))?;
        batch.add(format!("{name}.ffgroom"), || Ok(exporter.groom(index)?.as_bytes().to_vec()))?;
    }
    batch.add("skeleton.ffskel".into(), || Ok(exporter.skeleton()?))?;
    for (stem, clip) in &clips {
        batch.add(format!("{stem}.ffclip"), || Ok(clip.as_bytes()))?;
    }
    if let Source::Cat { seed } = source {
        batch.add("cat.glb".into(), || {
            let idle = vec![idle_loop_clip(model, seed, IDLE_LOOP)?];
            Ok(exporter
                .glb("cat", &[idle, model.clips.clone(), additive_clips(model)?].concat())?)
        })?;
    }
    batch.commit()
}

/// Each clip, with a name of its own for its file. One that cannot be packed does not hold up the rest.
fn packed_clips(model: &Model, exporter: &Exporter<'_>) -> Vec<(String, PackedClip)> {
    let (mut clips, mut taken) = (Vec::new(), HashSet::new());
    for clip in &model.clips {
        let plain =
            |letter: char| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' };
        let name = String::from_iter(clip.name().chars().take(48).map(plain));
        let mut stems =
            (1..).map(|copy| if copy == 1 { name.clone() } else { format!("{name}_{copy}") });
        match exporter.packed_clip(clip) {
            Ok(packed) => {
                clips.extend(stems.find(|stem| taken.insert(stem.to_lowercase())).zip(Some(packed)))
            }
            Err(error) => eprintln!("warning: the clip {:?} is left out: {error}", clip.name()),
        }
    }
    clips
}

/// Each groom's name must give files of its own, inside the folder, on any system.
fn check_names(coats: &[Coat]) -> Result<()> {
    ensure!(!coats.is_empty(), "there is no groom to export");
    let mut seen = HashSet::new();
    for Coat { name, .. } in coats {
        let unusable = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
        ensure!(
            !name.is_empty() && !name.contains(unusable),
            r#"the groom {name:?} needs a name that a file can have, with none of /\:*?"<>|"#
        );
        ensure!(seen.insert(name.to_lowercase()), "two grooms would share the file {name}.abc");
    }
    Ok(())
}

/// The files of one export, and a bar that counts them. A log gets a line for each.
struct Batch {
    folder: PathBuf,
    files: Vec<Staged>,
    total: usize,
    bar: ProgressBar,
}

impl Batch {
    fn new(folder: &Path, total: usize) -> Result<Self> {
        let style = ProgressStyle::with_template("file {pos}/{len} {wide_bar} {msg}")?;
        let bar = ProgressBar::new(total as u64).with_style(style);
        Ok(Self { folder: folder.into(), files: Vec::new(), total, bar })
    }

    fn add<B: AsRef<[u8]>>(
        &mut self,
        name: String,
        encode: impl FnOnce() -> Result<B>,
    ) -> Result<()> {
        self.bar.set_message(name.clone());
        let bytes = encode().with_context(|| format!("cannot make {name}"))?;
        let bytes = bytes.as_ref();
        self.files
            .push(Staged::write(&self.folder.join(&name), |file| Ok(file.write_all(bytes)?))?);
        let (done, size) = (self.files.len(), HumanBytes(bytes.len() as u64));
        self.bar.suspend(|| eprintln!("file {done}/{}: {name}, {size}", self.total));
        self.bar.inc(1);
        Ok(())
    }

    fn commit(self) -> Result<()> {
        self.files.into_iter().try_for_each(Staged::commit)?;
        self.bar.finish_and_clear();
        eprintln!("wrote {} files to {}", self.total, self.folder.display());
        Ok(())
    }
}
