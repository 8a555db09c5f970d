//! Reads users' files within limits, however they were saved. `xtask` shares it, and it is no API.

use std::fs::File;
use std::hint::black_box;
use std::io::Read;
use std::path::Path;

use crate::error::require;
use crate::{Result, text};

/// All of a file or a pipe, if it has at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // A pipe or a device states no length, and may never end.
    let fits = file.metadata()?.len() <= limit
        && file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit;
    require!(fits, "it is past the limit of {} MiB", limit >> 20);
    Ok(bytes)
}

/// A file's text, with each line ended by `\n` alone.
pub fn decode(bytes: &[u8]) -> String {
    tidied(&text::decode(bytes).0)
}

/// The same for text that has been decoded.
pub(crate) fn tidied(text: &str) -> String {
    // An editor may have added a second byte-order mark, which the library takes for text.
    text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Refuses work that is within the limits but not within this process's memory, where a failed
/// allocation would abort it.
pub fn ensure_memory(bytes: usize, what: &str) -> Result<()> {
    let mut room = Vec::<u8>::new();
    let megabytes = bytes.div_ceil(1_000_000);
    require!(
        room.try_reserve_exact(bytes).is_ok(),
        "there is not enough memory for {what}: about {megabytes} MB"
    );
    // The optimiser may assume that memory which is never used could be had.
    black_box(room);
    Ok(())
}
