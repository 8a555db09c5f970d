//! Mutations that get past the container of a baked file, to its tables.

use crate::{Dice, mutate_words, put};

const LINE: usize = 64;
/// Where the table of the sections' lengths starts.
const TABLE: usize = 24;

/// The bytes, with the length and the checksum that they ought to have.
pub fn repaired(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let length = bytes.len().max(1).next_multiple_of(LINE);
    bytes.resize(length, 0);
    bytes[16..TABLE].copy_from_slice(&(length as u64).to_le_bytes());
    let checksum = crc32fast::hash(&bytes[16..]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

/// Changes or resizes one of `count` sections, however small, or else mutates as libFuzzer does.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32, count: usize) -> usize {
    let dice = &mut Dice::new(seed);
    let Some(mut sections) = split(&data[..size], count).filter(|_| dice.below(5) > 0) else {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    };
    let section = &mut sections[dice.below(count)];
    match dice.below(16) {
        0 => section.truncate(section.len().saturating_sub(dice.pick(&[4, 12, 64, usize::MAX]))),
        1 => section.extend_from_within(..section.len().min(dice.pick(&[4, 12, 64, usize::MAX]))),
        _ => mutate_words(section, dice),
    }
    let mut bytes = data[..TABLE].to_vec();
    bytes.extend(sections.iter().flat_map(|section| (section.len() as u64).to_le_bytes()));
    for section in sections {
        bytes.resize(bytes.len().next_multiple_of(LINE), 0);
        bytes.extend(section);
    }
    put(data, size, &bytes)
}

fn split(bytes: &[u8], count: usize) -> Option<Vec<Vec<u8>>> {
    let mut end = TABLE + 8 * count;
    let sections = bytes.get(TABLE..end)?.as_chunks().0.iter().map(|&length| {
        let start = end.next_multiple_of(LINE);
        let section = bytes.get(start..)?.get(..u64::from_le_bytes(length) as usize)?;
        end = start + section.len();
        Some(section.to_vec())
    });
    sections.collect()
}
