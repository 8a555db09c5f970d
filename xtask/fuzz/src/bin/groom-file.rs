//! Reads groom settings with their curves and mask, and grows those that are small.

#![no_main]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use xtask::model::{self, GroomFile, Growth};

/// An input is these files, with [`DIVIDER`] between them.
const FILES: [&str; 3] = ["groom.toml", "curves.obj", "mask.png"];
const DIVIDER: u8 = b'~';

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = std::env::var_os("FF_FUZZ_SCRATCH").expect("run this with `cargo xtask fuzz`");
    fs::create_dir_all(&folder).unwrap();
    folder.into()
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    fuzz::mutate_text(data, size, max_size, seed)
});

fuzz_target!(|bytes: &[u8]| {
    let mut pieces = bytes.splitn(FILES.len(), |&byte| byte == DIVIDER);
    for name in FILES {
        // Some file systems wait for the disk when a file is overwritten.
        let _ = fs::remove_file(FOLDER.join(name));
        fs::write(FOLDER.join(name), pieces.next().unwrap_or_default()).unwrap();
    }
    let path = FOLDER.join(FILES[0]);
    let Some(file) = fuzz::read(64, || GroomFile::open(&path)) else { return };
    if file.strand_count() <= 200 {
        grow(&path);
    }
});

fn grow(groom: &Path) {
    let character = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/seeds/gltf/plain.gltf"));
    let load = || model::load(Some(character), Some(groom), Some(Growth::FULL));
    // Fur that has hardly anywhere to grow tries a million roots, however few it wants.
    for coat in fuzz::read(128, load).into_iter().flat_map(|model| model.coats) {
        // What is grown must pass the checks on a baked groom, which cover every number in it.
        ff_strands::Groom::from_bytes(coat.groom.as_bytes()).unwrap();
        coat.simulation.check().unwrap();
    }
}
