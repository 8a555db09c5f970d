//! Builds the web playground, with the cat that it opens on.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use furfiend_kit::Growth;
use furfiend_kit::export::{Exporter, idle_loop_clip};

use super::cat;
use super::export::IDLE_LOOP;
use crate::support::output::write_atomically;
use crate::support::{npm, workspace};

/// Builds the package and the page, and returns the folder of the page's files.
pub(crate) fn build() -> Result<PathBuf> {
    let site = workspace::target().join("web/site");
    npm::build()?;
    npm::run(npm::tool("vite build playground --logLevel warn --outDir").arg(&site))?;
    write_cat(&site.join("cat"))?;
    Ok(site)
}

/// The cat's model and baked grooms, as `export` writes them, without the additive clips.
pub(crate) fn write_cat(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let cat = cat::build(Some(Growth::FULL))?;
    let (exporter, idle) = (Exporter::unwrapped(&cat)?, idle_loop_clip(&cat, 1, IDLE_LOOP)?);
    fs::write(
        folder.join("cat.glb"),
        exporter.glb("cat", &[vec![idle], cat.clips.clone()].concat())?,
    )?;
    for (index, coat) in cat.coats.iter().enumerate() {
        fs::write(
            folder.join(format!("{}.ffgroom", coat.name)),
            exporter.groom(index)?.as_bytes(),
        )?;
    }
    Ok(())
}

/// Copies the page's files to a folder, and leaves any others there alone.
pub(crate) fn copy(site: &Path, out: &Path) -> Result<()> {
    fs::create_dir_all(out).with_context(|| format!("cannot make {}", out.display()))?;
    for entry in site.read_dir()? {
        let (from, to) = entry.map(|entry| (entry.path(), out.join(entry.file_name())))?;
        if from.is_dir() {
            copy(&from, &to)?;
        } else {
            write_atomically(&to, |file| Ok(file.write_all(&fs::read(&from)?)?))?;
        }
    }
    Ok(())
}
