//! Gives every node or clip a name of its own.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub(crate) struct UniqueNames<'a> {
    /// Names in the file, which a made-up name must not take.
    reserved: BTreeSet<&'a str>,
    given: BTreeSet<String>,
    /// The last number tried after each name.
    repeats: BTreeMap<String, usize>,
}

impl<'a> UniqueNames<'a> {
    pub(crate) fn new(in_file: impl Iterator<Item = &'a str>) -> Self {
        let reserved = in_file.collect();
        Self { reserved, given: BTreeSet::new(), repeats: BTreeMap::new() }
    }

    /// `name` if it is still free, or else it or `{kind}_{index}` with a number after.
    pub(crate) fn claim(&mut self, name: Option<&str>, kind: &str, index: usize) -> String {
        let own = name.filter(|name| !name.is_empty());
        let stem = own.map_or_else(|| format!("{kind}_{index}"), String::from);
        let mut unique = stem.clone();
        while self.given.contains(&unique)
            || (own != Some(&unique) && self.reserved.contains(unique.as_str()))
        {
            let repeat = self.repeats.entry(stem.clone()).or_insert(1);
            *repeat += 1;
            unique = format!("{stem}_{repeat}");
        }
        self.given.insert(unique.clone());
        unique
    }
}

/// A name for each of `nodes`. Those of them in a skin choose first, so that a mesh called `Head` cannot
/// displace the bone.
pub(super) fn of_nodes<'a>(
    nodes: &[usize],
    skin_joints: impl Iterator<Item = usize>,
    name_of: impl Fn(usize) -> Option<&'a str>,
) -> Vec<String> {
    let mut unique = UniqueNames::new(nodes.iter().filter_map(|&node| name_of(node)));
    let mut names = BTreeMap::new();
    for node in skin_joints.chain(nodes.iter().copied()) {
        names.entry(node).or_insert_with(|| unique.claim(name_of(node), "node", node));
    }
    nodes.iter().filter_map(|node| names.remove(node)).collect()
}
