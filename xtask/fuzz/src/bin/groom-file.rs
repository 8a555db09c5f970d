//! Reads groom settings with their curves and mask, and grows those that are small.

#![no_main]

use std::io::{self, ErrorKind};

use ff_mesh::GltfImage;
use furfiend_kit::{GroomFile, Growth, Model};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

/// An input is these files, with [`DIVIDER`] between them.
const FILES: [&str; 3] = ["groom.toml", "curves.obj", "mask.png"];
const DIVIDER: u8 = b'~';

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    fuzz::mutate_text(data, size, max_size, seed)
});

fuzz_target!(|bytes: &[u8]| {
    let pieces: Vec<_> = bytes.splitn(FILES.len(), |&byte| byte == DIVIDER).collect();
    let load = |name: &str| -> io::Result<_> {
        let index = FILES.iter().position(|&file| file == name).ok_or(ErrorKind::NotFound)?;
        Ok(pieces.get(index).copied().unwrap_or_default().to_vec())
    };
    let curves = |name: &str| String::from_utf8(load(name)?).map_err(io::Error::other);
    let image = |name: &str| GltfImage::from_bytes(&load(name)?).map_err(io::Error::other);
    let text = str::from_utf8(pieces[0]).ok().filter(|_| bytes.len().is_multiple_of(2));
    let read = || match text {
        Some(text) => GroomFile::from_text(text, curves, image),
        None => GroomFile::from_bytes_with_loader(pieces[0], load),
    };
    let Some(file) = fuzz::read(64, read) else { return };
    if file.strand_count() <= 200 {
        grow(&file);
    }
});

fn grow(file: &GroomFile) {
    let mut model = Model::from_bytes(include_bytes!("../../seeds/gltf/plain.gltf")).unwrap();
    // Fur that has hardly anywhere to grow tries a million roots, however few it wants.
    fuzz::read(128, || model.grow_groom_file(file, Growth::FULL));
    for coat in model.coats {
        // What is grown must pass the checks on a baked groom, which cover every number in it.
        ff_strands::Groom::from_bytes(coat.groom.as_bytes()).unwrap();
        coat.simulation.check().unwrap();
    }
}
