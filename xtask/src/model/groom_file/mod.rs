//! The groom file: fur for any model, described in TOML. `docs/grooming.md` is its manual.

mod curves;
mod document;
mod mask;
mod recipe;

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::hide::Hide;
use super::{Coat, Growth, Image, Model};
use document::{Document, Table, decode, excerpt};
use recipe::Recipe;

const VERSION: u32 = 1;
const MAX_GROOMS: usize = 32;
const MAX_MASKS: usize = 64;
/// Of all the grooms' guides and render strands together.
const MAX_POINTS: f64 = 40e6;
const MAX_FILE_BYTES: u64 = 1 << 20;
/// Of a texture or a file of curves.
const MAX_LINKED_BYTES: u64 = 128 << 20;
/// Of all the textures together.
const MAX_PIXELS: u64 = 8192 * 8192;

/// A groom file that has been read and checked, with the textures and curves that it names.
#[derive(Debug)]
pub struct GroomFile {
    unit: Unit,
    recipes: Vec<Recipe>,
}

impl GroomFile {
    /// Reads a file, and those that it names in or below its folder.
    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(&read(path, MAX_FILE_BYTES)?, path.parent().unwrap_or(Path::new("")))
    }

    /// Reads a file's bytes, and the files that it names in or below `folder`.
    pub fn parse(bytes: &[u8], folder: &Path) -> Result<Self> {
        let text = decode(bytes);
        let document = Document::parse(&text)?;
        let top = document.root();
        let (mut version, mut unit) = (0_u32, String::from("size"));
        // A newer file is likely to have newer keys, and should not be told that they are typos.
        top.read("version", &mut version)?;
        top.require("version", version <= VERSION, "1, the newest that this program reads")?;
        top.fill(&mut [("version", &mut version), ("unit", &mut unit)], &["groom"])?;
        top.require("version", version == VERSION, "1")?;
        let unit = match unit.as_str() {
            "size" => Unit::Size,
            "model" => Unit::Model,
            _ => return Err(top.must_be("unit", "\"size\" or \"model\"")),
        };

        let tables = top.tables("groom", "[[groom]]")?;
        top.require("groom", !tables.is_empty(), "at least one [[groom]] table")?;
        if let Some(extra) = tables.get(MAX_GROOMS) {
            return Err(extra.line.error(format!("a file can have {MAX_GROOMS} grooms")));
        }
        let mut folder = Folder { path: folder, images: HashMap::new(), pixels_left: MAX_PIXELS };
        let mut recipes = Vec::<Recipe>::new();
        for (seed, table) in (0..).zip(&tables) {
            let recipe = Recipe::read(table, &mut folder, unit, seed)?;
            // Some file systems ignore case.
            let is_twin = |other: &&Recipe| other.name.to_lowercase() == recipe.name.to_lowercase();
            if let Some(twin) = recipes.iter().find(is_twin) {
                return Err(table
                    .must_be("name", format!("unlike that of the groom on line {}", twin.line.0)));
            }
            recipes.push(recipe);
        }
        let file = Self { unit, recipes };
        file.check_size(Growth::FULL)?;
        Ok(file)
    }

    fn check_size(&self, growth: Growth) -> Result<()> {
        let mut points = 0.0;
        for Recipe { settings, line, .. } in &self.recipes {
            let strands = settings.guide_count + growth.apply(*settings).strand_count;
            points += strands as f64 * settings.points_per_guide as f64;
            if points > MAX_POINTS {
                let problem = format!(
                    "the grooms so far have {points} points, and the limit is {MAX_POINTS}"
                );
                return Err(line.error(problem));
            }
        }
        Ok(())
    }

    pub(super) fn grow(&self, hide: &Hide<'_>, growth: Growth) -> Result<Vec<Coat>> {
        self.check_size(growth)?;
        self.recipes.iter().map(|recipe| recipe.grow(hide, self.unit, growth)).collect()
    }
}

/// What the file's lengths are measured in.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Unit {
    /// The longest side of the model.
    Size,
    /// The model's own unit.
    Model,
}

impl Unit {
    fn on(self, model: &Model) -> f32 {
        if self == Self::Size { model.size } else { 1.0 }
    }

    /// A length of more than `most` times the model's size was surely meant in another unit.
    fn check(self, table: &Table<'_>, key: &str, length: Option<f32>, most: f32) -> Result<()> {
        let (most, expected) = match self {
            Self::Size => (
                most,
                format!(
                    "from 0 to {most}, as a fraction of the model's size (or set `unit = \"model\"`)"
                ),
            ),
            Self::Model => (1e6, "from 0 to 1e6".into()),
        };
        table.require(key, length.is_none_or(|length| (0.0..=most).contains(&length)), &expected)
    }
}

/// Where the file's textures and curves are.
struct Folder<'a> {
    path: &'a Path,
    images: HashMap<String, Arc<Image>>,
    pixels_left: u64,
}

impl Folder<'_> {
    /// Reads the file that a key names.
    fn load<T>(
        &self,
        table: &Table<'_>,
        key: &str,
        name: &str,
        parse: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<T> {
        let relative = name.replace('\\', "/");
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        let stays_inside = !name.is_empty() && Path::new(&relative).components().all(is_plain);
        table.require(key, stays_inside, "the name of a file in or below this file's folder")?;
        let outcome =
            read(&self.path.join(&relative), MAX_LINKED_BYTES).and_then(|bytes| parse(&bytes));
        outcome.map_err(|error| {
            table.line_of(key).error(format!("cannot use {}: {error:#}", excerpt(name)))
        })
    }

    fn image(&mut self, table: &Table<'_>, key: &str, name: &str) -> Result<Arc<Image>> {
        if !self.images.contains_key(name) {
            let image =
                self.load(table, key, name, |png| Image::from_png(png, self.pixels_left))?;
            self.pixels_left -= image.rgba.len() as u64 / 4;
            self.images.insert(name.into(), Arc::new(image));
        }
        Ok(Arc::clone(&self.images[name]))
    }
}

fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .context("it cannot be read")?;
    ensure!(bytes.len() as u64 <= limit, "it is larger than {} MB", limit >> 20);
    Ok(bytes)
}
