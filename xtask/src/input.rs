//! Reads users' files within limits, however they were saved.

use std::fs::File;
use std::hint::black_box;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

/// All of a file or a pipe, if it has at most `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // A pipe or a device states no length, and may never end.
    let fits = file.metadata()?.len() <= limit
        && file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit;
    ensure!(fits, "it is past the limit of {} MiB", limit >> 20);
    Ok(bytes)
}

/// Text as editors save it: UTF-8 or UTF-16, with or without a byte-order mark, and any line ending.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes).into(),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes).into(),
        // A stray byte in a comment does no harm, and one in a name is reported with the name.
        _ => String::from_utf8_lossy(bytes),
    };
    text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Refuses work that is within the limits but not within this process's memory, where a failed
/// allocation would abort it.
pub(crate) fn ensure_memory(bytes: usize, what: &str) -> Result<()> {
    let mut room = Vec::<u8>::new();
    let megabytes = bytes.div_ceil(1_000_000);
    ensure!(
        room.try_reserve_exact(bytes).is_ok(),
        "there is not enough memory for {what}: about {megabytes} MB"
    );
    // The optimiser may assume that memory which is never used could be had.
    black_box(room);
    Ok(())
}
