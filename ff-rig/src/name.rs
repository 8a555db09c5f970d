//! Names in errors, and finding the name that a mistyped one was meant to be.

use core::fmt;

const CAPACITY: usize = 56;

/// A name held inside an [`Error`](crate::Error) without an allocator. One longer than 56 bytes
/// keeps its end, which is what tells joints apart, after an ellipsis.
#[derive(Clone, PartialEq, Eq)]
pub struct ShortName(heapless::String<CAPACITY, u8>);

impl ShortName {
    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for ShortName {
    fn from(name: &str) -> Self {
        let ellipsis = (name.len() > CAPACITY).then_some('…');
        let excess = ellipsis.map_or(0, |mark| name.len() + mark.len_utf8() - CAPACITY);
        let tail = name.char_indices().filter(|&(at, _)| at >= excess).map(|(_, letter)| letter);
        Self(ellipsis.into_iter().chain(tail).collect())
    }
}

impl fmt::Debug for ShortName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl fmt::Display for ShortName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The candidate most like `name`, whatever its case and punctuation.
///
/// Exporters add prefixes and suffixes (`mixamorig:Head`, `b_Head_05`), so extra letters at the
/// ends of a candidate count for much less than other differences.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<ShortName> {
    let wanted = letters(name);
    candidates.min_by_key(|candidate| distance(&wanted, &letters(candidate))).map(ShortName::from)
}

/// How many letters, from a name's end, are compared.
const COMPARED: usize = 64;

fn letters(name: &str) -> heapless::Vec<char, COMPARED> {
    let significant = name.chars().rev().filter(|letter| letter.is_alphanumeric());
    significant.map(|letter| letter.to_ascii_lowercase()).take(COMPARED).collect()
}

/// An edit distance: insertions, deletions, replacements and swaps of neighbours.
fn distance(wanted: &[char], candidate: &[char]) -> u16 {
    const EDIT: u16 = 16;
    const SWAP: u16 = 12;
    const AFFIX: u16 = 1;

    let mut row: [u16; COMPARED + 1] = core::array::from_fn(|skipped| skipped as u16 * AFFIX);
    let mut above = row;
    for (i, &letter) in wanted.iter().enumerate() {
        let two_above = above;
        above = row;
        row[0] += EDIT;
        let skip = if i + 1 == wanted.len() { AFFIX } else { EDIT };
        for (j, &other) in candidate.iter().enumerate() {
            let replace = above[j] + if letter == other { 0 } else { EDIT };
            row[j + 1] = replace.min(above[j + 1] + EDIT).min(row[j] + skip);
            if i > 0 && j > 0 && letter == candidate[j - 1] && wanted[i - 1] == other {
                row[j + 1] = row[j + 1].min(two_above[j - 1] + SWAP);
            }
        }
    }
    row[candidate.len()]
}
