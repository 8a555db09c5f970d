//! The Ogawa container: a tree of groups, with runs of bytes for leaves. Numbers are little-endian.
//!
//! A leaf is its length and then its bytes. A group is its number of children and then their
//! [`Node`]s. Children are written first, so only the header is ever revisited.

use alloc::vec::Vec;

/// The signature, 0xff for a finished file, and the container's version.
const SIGNATURE: [u8; 8] = *b"Ogawa\xff\x00\x01";
const LEAF_BIT: u64 = 1 << 63;

/// A group's or a leaf's place in the file. The top bit marks a leaf.
#[derive(Clone, Copy)]
pub(super) struct Node(u64);

impl Node {
    pub(super) const EMPTY_LEAF: Self = Self(LEAF_BIT);
}

pub(super) struct Ogawa {
    bytes: Vec<u8>,
}

impl Ogawa {
    pub(super) fn new() -> Self {
        Self { bytes: [SIGNATURE, [0; 8]].concat() }
    }

    /// Writes one leaf, made of these pieces end to end.
    pub(super) fn leaf(&mut self, pieces: &[&[u8]]) -> Node {
        let place = self.start(pieces.iter().map(|piece| piece.len()).sum());
        pieces.iter().for_each(|piece| self.bytes.extend_from_slice(piece));
        Node(place | LEAF_BIT)
    }

    pub(super) fn group(&mut self, children: &[Node]) -> Node {
        let place = self.start(children.len());
        self.bytes.extend(children.iter().flat_map(|child| child.0.to_le_bytes()));
        Node(place)
    }

    pub(super) fn finish(mut self, root: Node) -> Vec<u8> {
        self.bytes[8..16].copy_from_slice(&root.0.to_le_bytes());
        self.bytes
    }

    fn start(&mut self, count: usize) -> u64 {
        let place = self.bytes.len() as u64;
        self.bytes.extend((count as u64).to_le_bytes());
        place
    }
}
