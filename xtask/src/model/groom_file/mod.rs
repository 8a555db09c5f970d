//! The groom file: fur for any model, described in TOML. `docs/grooming.md` is its manual.

mod curves;
mod document;
mod mask;
mod recipe;

use std::collections::HashMap;
use std::path::{Component, Path};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::hide::Hide;
use super::{Coat, Growth, Image, Model};
use crate::input;
use document::{Document, Table, excerpt};
use recipe::Recipe;

const VERSION: u32 = 1;
/// About what fur takes to grow, step and draw: for each point, and for each guide or strand.
const BYTES_PER_POINT: usize = 40;
const BYTES_PER_STRAND: usize = 200;

/// A groom file that has been read and checked, with the textures and curves that it names.
#[derive(Debug)]
pub struct GroomFile {
    unit: Unit,
    recipes: Vec<Recipe>,
}

impl GroomFile {
    /// The most bytes in the file itself.
    pub const MAX_BYTES: u64 = 1 << 20;
    /// The most grooms.
    pub const MAX_GROOMS: usize = 32;
    /// The most masks in a groom.
    pub const MAX_MASKS: usize = 64;
    /// The most points in all guides and render strands together.
    pub const MAX_POINTS: usize = 40_000_000;
    /// The most bytes in all files of textures and curves together.
    pub const MAX_LINKED_BYTES: u64 = 128 << 20;
    /// The most pixels in all textures together.
    pub const MAX_PIXELS: usize = 8192 * 8192;
    /// The most points in all files of curves together.
    pub const MAX_CURVE_POINTS: usize = 4_000_000;

    /// Reads a file, and those that it names in or below its folder.
    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(&input::read(path, Self::MAX_BYTES)?, path.parent().unwrap_or(Path::new("")))
    }

    /// Reads a file's bytes, and the files that it names in or below `folder`.
    pub fn parse(bytes: &[u8], folder: &Path) -> Result<Self> {
        let text = input::decode(bytes);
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
        if let Some(extra) = tables.get(Self::MAX_GROOMS) {
            return Err(extra.line.error(format!("a file can have {} grooms", Self::MAX_GROOMS)));
        }
        let mut folder = Folder::new(folder);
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

    /// How many guides and render strands the grooms ask for in all.
    pub fn strand_count(&self) -> usize {
        self.recipes.iter().map(|recipe| recipe.strand_count(Growth::FULL)).sum()
    }

    /// About how many bytes the grooms will take, unless they are past the limit.
    fn check_size(&self, growth: Growth) -> Result<usize> {
        let (mut points, mut bytes, limit) = (0, 0, Self::MAX_POINTS);
        for recipe in &self.recipes {
            let (strands, each) = (recipe.strand_count(growth), recipe.settings.points_per_guide);
            points = strands.saturating_mul(each).saturating_add(points);
            if points > limit {
                let problem =
                    format!("the grooms so far have {points} points, and the limit is {limit}");
                return Err(recipe.line.error(problem));
            }
            bytes += strands * (BYTES_PER_STRAND + each * BYTES_PER_POINT);
        }
        Ok(bytes)
    }

    pub(super) fn grow(&self, hide: &Hide<'_>, growth: Growth) -> Result<Vec<Coat>> {
        input::ensure_memory(self.check_size(growth)?, "this much fur")?;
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

/// Where the file's textures and curves are, and how much more of them it may have.
struct Folder<'a> {
    path: &'a Path,
    images: HashMap<String, Arc<Image>>,
    bytes_left: u64,
    pixels_left: usize,
    curve_points_left: usize,
}

impl<'a> Folder<'a> {
    fn new(path: &'a Path) -> Self {
        Self {
            path,
            images: HashMap::new(),
            bytes_left: GroomFile::MAX_LINKED_BYTES,
            pixels_left: GroomFile::MAX_PIXELS,
            curve_points_left: GroomFile::MAX_CURVE_POINTS,
        }
    }

    /// Reads the file that a key names.
    fn load<T>(
        &mut self,
        table: &Table<'_>,
        key: &str,
        name: &str,
        parse: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<T> {
        let relative = name.replace('\\', "/");
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        // A colon names a drive or a URL's scheme, whichever system reads the file.
        let stays_inside = !name.is_empty()
            && !name.contains(':')
            && Path::new(&relative).components().all(is_plain);
        table.require(key, stays_inside, "the name of a file in or below this file's folder")?;
        let outcome = self.read(&self.path.join(&relative)).and_then(|bytes| parse(&bytes));
        outcome.map_err(|error| {
            table.line_of(key).error(format!("cannot use {}: {error:#}", excerpt(name)))
        })
    }

    fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        let (metadata, limit) = (path.metadata()?, GroomFile::MAX_LINKED_BYTES);
        ensure!(metadata.is_file(), "it is not a regular file");
        self.bytes_left = self.bytes_left.checked_sub(metadata.len()).with_context(|| {
            format!("the textures and curves are past the limit of {} MiB in all", limit >> 20)
        })?;
        input::read(path, limit)
    }

    fn image(&mut self, table: &Table<'_>, key: &str, name: &str) -> Result<Arc<Image>> {
        if !self.images.contains_key(name) {
            let image = self.load(table, key, name, Image::decode)?;
            let left = self.pixels_left.checked_sub(image.rgba.len() / 4);
            let problem = "the textures have more pixels in all than the limit of 8192×8192";
            self.pixels_left = left.ok_or_else(|| table.line_of(key).error(problem))?;
            self.images.insert(name.into(), Arc::new(image));
        }
        Ok(Arc::clone(&self.images[name]))
    }
}
