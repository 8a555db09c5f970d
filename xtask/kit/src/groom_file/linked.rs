//! The textures and curves that a groom file names.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path};
use std::sync::Arc;

use ff_mesh::{GltfError, GltfImage};

use super::document::{Table, excerpt};
use super::limits::{MAX_CURVE_POINTS, MAX_LINKED_BYTES, MAX_PIXELS};
use crate::error::{require, unsuitable};
use crate::{Error, Result, input};

/// Gives a file's content, from a relative path with forward slashes that never leads upward.
pub(super) trait Loader {
    fn text(&self, name: &str) -> Result<String>;
    fn image(&self, name: &str) -> Result<GltfImage>;
}

/// Decodes the bytes that a function gives, and counts them against their limit.
pub(super) struct Encoded<'a> {
    read: &'a dyn Fn(&str) -> Result<Vec<u8>>,
    bytes_left: Cell<u64>,
}

impl<'a> Encoded<'a> {
    pub(super) fn new(read: &'a dyn Fn(&str) -> Result<Vec<u8>>) -> Self {
        Self { read, bytes_left: MAX_LINKED_BYTES.into() }
    }

    fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        let bytes = (self.read)(name)?;
        self.bytes_left
            .set(self.bytes_left.get().checked_sub(bytes.len() as u64).ok_or_else(too_many_bytes)?);
        Ok(bytes)
    }
}

impl Loader for Encoded<'_> {
    fn text(&self, name: &str) -> Result<String> {
        Ok(input::decode(&self.bytes(name)?))
    }

    fn image(&self, name: &str) -> Result<GltfImage> {
        match GltfImage::from_bytes(&self.bytes(name)?) {
            // The message names the file already.
            Err(GltfError::Invalid { problem, .. }) => Err(Error::Unsuitable(problem)),
            decoded => Ok(decoded?),
        }
    }
}

/// Two functions that give what the caller has decoded.
pub(super) struct Decoded<T, I>(pub(super) T, pub(super) I);

impl<T: Fn(&str) -> io::Result<String>, I: Fn(&str) -> io::Result<GltfImage>> Loader
    for Decoded<T, I>
{
    fn text(&self, name: &str) -> Result<String> {
        Ok(input::tidied(&self.0(name)?))
    }

    fn image(&self, name: &str) -> Result<GltfImage> {
        Ok(self.1(name)?)
    }
}

/// Reads a file in or below `folder`.
pub(super) fn read_in(folder: &Path, name: &str) -> Result<Vec<u8>> {
    let path = folder.join(name);
    let metadata = path.metadata()?;
    require!(metadata.is_file(), "it is not a regular file");
    if metadata.len() > MAX_LINKED_BYTES {
        return Err(too_many_bytes());
    }
    input::read(&path, MAX_LINKED_BYTES)
}

fn too_many_bytes() -> Error {
    unsuitable!(
        "the textures and curves are past the limit of {} MiB in all",
        MAX_LINKED_BYTES >> 20
    )
}

/// Loads the files that one groom file names, and counts them against its limits.
pub(super) struct LinkedFiles<'a> {
    loader: &'a dyn Loader,
    images: BTreeMap<String, Arc<GltfImage>>,
    pixels_left: usize,
    pub(super) curve_points_left: usize,
}

impl<'a> LinkedFiles<'a> {
    pub(super) fn new(loader: &'a dyn Loader) -> Self {
        Self {
            loader,
            images: BTreeMap::new(),
            pixels_left: MAX_PIXELS,
            curve_points_left: MAX_CURVE_POINTS,
        }
    }

    /// Reads the file that a key names.
    pub(super) fn load<T>(
        &self,
        table: &Table<'_>,
        key: &str,
        name: &str,
        read: impl FnOnce(&dyn Loader, &str) -> Result<T>,
    ) -> Result<T> {
        let relative = name.replace('\\', "/");
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        // A colon names a drive or a URL's scheme, whichever system reads the file.
        let stays_inside = !name.is_empty()
            && !name.contains(':')
            && Path::new(&relative).components().all(is_plain);
        table.require(key, stays_inside, "the name of a file in or below this file's folder")?;
        read(self.loader, &relative).map_err(|error| {
            table.line_of(key).error(format!("cannot use {}: {error}", excerpt(name)))
        })
    }

    pub(super) fn image(
        &mut self,
        table: &Table<'_>,
        key: &str,
        name: &str,
    ) -> Result<Arc<GltfImage>> {
        if !self.images.contains_key(name) {
            let image = self.load(table, key, name, |loader, name| loader.image(name))?;
            let left = self.pixels_left.checked_sub(image.pixels().len());
            let problem = "the textures have more pixels in all than the limit of 8192×8192";
            self.pixels_left = left.ok_or_else(|| table.line_of(key).error(problem))?;
            self.images.insert(name.into(), Arc::new(image));
        }
        Ok(Arc::clone(&self.images[name]))
    }
}
