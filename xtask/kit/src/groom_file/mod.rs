//! The groom file: fur for any model, described in TOML. `docs/grooming.md` is its manual.

mod curves;
pub(crate) mod document;
mod limits;
mod linked;
mod mask;
mod spec;
mod texture;
mod unit;
mod write;

use std::io;
use std::path::Path;

use ff_mesh::GltfImage;

use crate::error::require;
use crate::model::RestSkin;
use crate::{Growth, Model, Result, input};
use document::Document;
use linked::{Decoded, Encoded, LinkedFiles, Loader};
use spec::GroomSpec;
use unit::Unit;

const VERSION: u32 = 1;
/// About what fur takes to grow, step and draw: for each point, and for each guide or strand.
const BYTES_PER_POINT: usize = 40;
const BYTES_PER_STRAND: usize = 200;

/// A groom file that has been read and checked, with the textures and curves that it names.
///
/// ```no_run
/// # use furfiend_kit::{glam::*, *};
/// let mut model = Model::open("Wolf.glb")?;
/// model.grow_groom_file(&GroomFile::open("wolf.toml")?, Growth::FULL)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct GroomFile {
    unit: Unit,
    specs: Vec<GroomSpec>,
}

impl GroomFile {
    /// The most bytes in the file itself.
    pub const MAX_BYTES: u64 = 1 << 20;
    /// The most grooms.
    pub const MAX_GROOMS: usize = 32;
    /// The most masks in a groom.
    pub const MAX_MASKS: usize = limits::MAX_MASKS;
    /// The most points in all guides and render strands together.
    pub const MAX_POINTS: usize = 40_000_000;
    /// The most bytes in all files of textures and curves together.
    pub const MAX_LINKED_BYTES: u64 = limits::MAX_LINKED_BYTES;
    /// The most pixels in all textures together.
    pub const MAX_PIXELS: usize = limits::MAX_PIXELS;
    /// The most points in all files of curves together.
    pub const MAX_CURVE_POINTS: usize = limits::MAX_CURVE_POINTS;

    /// Reads a file, and those that it names in or below its folder.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or is past a limit, or a key is unknown or has a bad value. The error
    /// names the line.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, no_folder) = (path.as_ref(), Path::new(""));
        Self::parse(&input::read(path, Self::MAX_BYTES)?, path.parent().unwrap_or(no_folder))
    }

    /// As [`open`](Self::open), from a file's bytes, and the files that it names in or below `folder`.
    pub fn parse(bytes: &[u8], folder: &Path) -> Result<Self> {
        Self::read(bytes, &|name| linked::read_in(folder, name))
    }

    /// As [`open`](Self::open), but asks `load` for each texture and file of curves. It is given a
    /// relative path with forward slashes, which never leads upward.
    pub fn from_bytes_with_loader(
        bytes: &[u8],
        load: impl Fn(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self> {
        Self::read(bytes, &|name| Ok(load(name)?))
    }

    /// The same where you decode the text and the images, as a browser can. It links no decoder.
    pub fn from_text(
        text: &str,
        load_curves: impl Fn(&str) -> io::Result<String>,
        load_image: impl Fn(&str) -> io::Result<GltfImage>,
    ) -> Result<Self> {
        Self::check_length(text.len())?;
        Self::read_text(&input::tidied(text), &Decoded(load_curves, load_image))
    }

    fn check_length(bytes: usize) -> Result<()> {
        require!(
            bytes as u64 <= Self::MAX_BYTES,
            "it is past the limit of {} MiB",
            Self::MAX_BYTES >> 20
        );
        Ok(())
    }

    fn read(bytes: &[u8], load: &dyn Fn(&str) -> Result<Vec<u8>>) -> Result<Self> {
        Self::check_length(bytes.len())?;
        Self::read_text(&input::decode(bytes), &Encoded::new(load))
    }

    fn read_text(text: &str, loader: &dyn Loader) -> Result<Self> {
        let document = Document::parse(text)?;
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
        let mut files = LinkedFiles::new(loader);
        let mut specs = Vec::<GroomSpec>::new();
        for (seed, table) in (0..).zip(&tables) {
            let spec = GroomSpec::read(table, &mut files, unit, seed)?;
            // Some file systems ignore case.
            let is_twin =
                |other: &&GroomSpec| other.name.to_lowercase() == spec.name.to_lowercase();
            if let Some(twin) = specs.iter().find(is_twin) {
                return Err(table
                    .must_be("name", format!("unlike that of the groom on line {}", twin.line.0)));
            }
            specs.push(spec);
        }
        let file = Self { unit, specs };
        file.check_size(Growth::FULL)?;
        Ok(file)
    }

    /// How many guides and render strands the grooms ask for in all.
    pub fn strand_count(&self) -> usize {
        self.specs.iter().map(|spec| spec.strand_count(Growth::FULL)).sum()
    }

    /// About how many bytes the grooms will take, unless they are past the limit.
    fn check_size(&self, growth: Growth) -> Result<usize> {
        let (mut points, mut bytes, limit) = (0, 0, Self::MAX_POINTS);
        for spec in &self.specs {
            let (strands, each) = (spec.strand_count(growth), spec.settings.points_per_guide);
            points = strands.saturating_mul(each).saturating_add(points);
            if points > limit {
                let problem =
                    format!("the grooms so far have {points} points, and the limit is {limit}");
                return Err(spec.line.error(problem));
            }
            bytes += strands * (BYTES_PER_STRAND + each * BYTES_PER_POINT);
        }
        Ok(bytes)
    }
}

impl Model {
    /// Grows each groom of a file as a coat, in place of any with the same name.
    ///
    /// # Errors
    ///
    /// If the file names a joint or a part that the model lacks, leaves no skin to grow on, or asks
    /// for more than the limit or the memory allows. The model is then as it was.
    pub fn grow_groom_file(&mut self, file: &GroomFile, growth: Growth) -> Result<()> {
        input::ensure_memory(file.check_size(growth)?, "this much fur")?;
        let (skin, mut warnings) = (RestSkin::new(self)?, Vec::new());
        let coats =
            file.specs.iter().map(|spec| spec.grow(&skin, file.unit, growth, &mut warnings));
        let coats = coats.collect::<Result<_>>()?;
        self.add_coats(coats);
        self.warnings.append(&mut warnings);
        Ok(())
    }
}
