//! What a character moves by: its own loops, another file's, or motion capture.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ff_rig::{Clip, Corrections, Gaits, Stride};
use furfiend_kit::{ClipFile, Model};

use super::mocap::{self, Library, Overrides};
use crate::support::output::warn;

/// Less travel than this, in seconds, is too little to match.
const LEAST_MOCAP: f32 = 5.0;

/// Where clips come from, and which of them are wanted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Motion {
    /// Files and folders of clips, beside the model's own.
    pub clips: Vec<PathBuf>,
    /// The clips to get about by, if they are not to be picked.
    pub gaits: Vec<String>,
    /// The clip to stand in, likewise.
    pub stand: Option<String>,
}

/// Reads files and folders of clips.
pub fn open(
    paths: &[PathBuf],
    corrections: &Corrections,
    reference: Option<&ClipFile>,
) -> Result<Vec<(PathBuf, ClipFile)>> {
    let open = |path: PathBuf| {
        let file = ClipFile::open(&path, corrections, reference)
            .with_context(|| format!("cannot use {}", path.display()))?;
        Ok((path, file))
    };
    let files = mocap::find(paths)?.into_iter().map(open).collect::<Result<Vec<_>>>()?;
    ensure!(!files.is_empty(), "there is no file of clips in {paths:?}");
    Ok(files)
}

/// The files' clips, on the model.
pub fn adopt(model: &mut Model, files: &[(PathBuf, ClipFile)]) -> Result<Vec<Clip>> {
    let mut adopt = |path: &Path, file: &ClipFile| {
        let clips = model
            .adopt(file)
            .with_context(|| format!("cannot play {} on the model", path.display()))?;
        warn(path, &[&file.warnings[..], &std::mem::take(&mut model.warnings)].concat());
        anyhow::Ok(clips)
    };
    Ok(files.iter().map(|(path, file)| adopt(path, file)).collect::<Result<Vec<_>>>()?.concat())
}

impl Motion {
    /// Adds the files' clips to the model's own. They take the place of their namesakes.
    pub fn add_clips(&self, model: &mut Model) -> Result<()> {
        if !self.clips.is_empty() {
            add(model, &open(&self.clips, &Corrections::default(), None)?)?;
        }
        Ok(())
    }

    /// Gives the model loops or locomotion, and prints which. Gives its walking and its fastest speed.
    pub fn prepare_to_steer(&self, model: &mut Model) -> Result<[f32; 2]> {
        if !self.clips.is_empty() {
            let files = open(&self.clips, &Corrections::default(), None)?;
            if self.gaits.is_empty() && self.stand.is_none() && is_mocap(&files)? {
                return match_onto(
                    mocap::open(&self.clips, &Overrides::default())?,
                    &Corrections::default(),
                    model,
                );
            }
            add(model, &files)?;
        }
        let clip = |name: &String| anyhow::Ok(&model.clips[model.find_clip(name)?]);
        let (stand, named) = (
            self.stand.as_ref().map(clip).transpose()?,
            self.gaits.iter().map(clip).collect::<Result<Vec<_>>>()?,
        );
        let hint = "give it clips with --clips, or name its gaits with --gaits";
        let gaits = Gaits::pick_with(&model.rig, &model.clips, stand, &named)
            .map_err(|error| anyhow::anyhow!("cannot steer the model: {error}; {hint}"))?;
        model.use_gaits(gaits)?;
        speeds(model)
    }
}

/// Has a library steer a model. Gives its walking and its running speed.
pub fn match_onto(
    library: Library,
    corrections: &Corrections,
    model: &mut Model,
) -> Result<[f32; 2]> {
    model
        .use_locomotion(library.locomotion, corrections)
        .context("cannot play the takes on the model")?;
    let locomotion = model.locomotion()?;
    eprintln!("it moves by matching {} clips", locomotion.database.view().clip_count());
    let metre = library.space.metre * locomotion.scale();
    Ok([mocap::SPEEDS[1], mocap::SPEEDS[2]].map(|speed| speed * metre))
}

fn speeds(model: &Model) -> Result<[f32; 2]> {
    let gaits = model.loops()?.gaits();
    eprintln!("it {}", gaits.describe());
    Ok([gaits.gaits()[0].speed, gaits.gaits()[gaits.gaits().len() - 1].speed])
}

fn add(model: &mut Model, files: &[(PathBuf, ClipFile)]) -> Result<()> {
    let clips = adopt(model, files)?;
    model.clips.retain(|own| clips.iter().all(|clip| clip.name() != own.name()));
    model.clips.extend(clips);
    Ok(())
}

/// Whether they are mostly of a person who goes somewhere, and not of loops.
pub fn is_mocap(files: &[(PathBuf, ClipFile)]) -> Result<bool> {
    let (mut travelling, mut looping) = (0.0, 0.0);
    for (_, file) in files.iter().filter(|it| it.1.rig.anatomy().legs.len() == 2) {
        for clip in &file.clips {
            let (stride, seconds) = (Stride::of(&file.rig, clip)?, clip.duration().as_secs_f32());
            if stride.is_loop && seconds < LEAST_MOCAP {
                looping += seconds;
            } else if stride.travel.length() * seconds > file.rig.hip_height() {
                travelling += seconds;
            }
        }
    }
    Ok(travelling > LEAST_MOCAP.max(looping))
}
