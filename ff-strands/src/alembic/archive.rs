//! Alembic's objects and properties, laid out in an Ogawa tree. Every property has one sample.

use alloc::string::String;
use alloc::vec::Vec;

use super::hash::{Digest, murmur, spooky};
use super::ogawa::{Node, Ogawa};

const LAYOUT_VERSION: u32 = 0;
/// The release of the Alembic library whose files these match: 1.8.12.
const LIBRARY_VERSION: u32 = 10812;
const ARCHIVE_METADATA: &str = concat!("_ai_Application=ff-strands ", env!("CARGO_PKG_VERSION"));

/// The type of one number, with Alembic's code for it.
#[derive(Clone, Copy)]
pub(super) enum Number {
    U8 = 1,
    I16 = 4,
    I32 = 6,
    F32 = 10,
    F64 = 11,
}

/// Values that are in the file already. Several properties can share them.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) number: Number,
    /// How many numbers make one value.
    pub(super) extent: u8,
    count: usize,
    leaf: Node,
    digest: Digest,
}

/// A property that is in the file, and what its parent must record about it.
pub(super) struct Property {
    name: &'static str,
    metadata: String,
    /// The bits of its header that give its kind and type. Zero for a compound.
    kind: u32,
    group: Node,
    hash: Digest,
}

/// An object that is in the file, and what its parent must record about it.
pub(super) struct Object {
    header: Vec<u8>,
    group: Node,
    hash: Digest,
}

const SCALAR: u32 = 1;
const ARRAY: u32 = 2;
const UNCHANGING_SIZE: u32 = 1 << 10;
const UNCHANGING_VALUE: u32 = 1 << 11;

pub(super) struct Archive {
    file: Ogawa,
    /// Headers refer to these by a byte that counts from 1. All are ours, few and under 256 bytes.
    metadata: Vec<String>,
}

impl Archive {
    pub(super) fn new() -> Self {
        Self { file: Ogawa::new(), metadata: Vec::new() }
    }

    /// Writes values, each given as the little-endian bytes of its `EXTENT` numbers.
    pub(super) fn sample<const SIZE: usize, const EXTENT: usize>(
        &mut self,
        number: Number,
        values: impl IntoIterator<Item = [[u8; SIZE]; EXTENT]>,
    ) -> Sample {
        let values: Vec<_> = values.into_iter().collect();
        let bytes = values.as_flattened().as_flattened();
        let digest = murmur(bytes);
        let leaf = self.file.leaf(&[&digest, bytes]);
        Sample { number, extent: EXTENT as u8, count: values.len(), leaf, digest }
    }

    pub(super) fn scalar(&mut self, name: &'static str, metadata: &str, value: Sample) -> Property {
        let label = [name, metadata].concat();
        let type_tag = [value.number as u8, value.extent, 0];
        Property {
            name,
            metadata: metadata.into(),
            kind: SCALAR | UNCHANGING_SIZE | type_bits(value),
            group: self.file.group(&[value.leaf]),
            hash: spooky(&[label.as_bytes(), &type_tag, &time_sampling(), &value.digest]),
        }
    }

    pub(super) fn array(&mut self, name: &'static str, metadata: &str, values: Sample) -> Property {
        let label = [name, metadata].concat();
        let type_tag = [values.number as u8, values.extent];
        let contents = spooky(&[&(values.count as u64).to_le_bytes(), &values.digest]);
        let like_scalar = if values.count == 1 { SCALAR } else { 0 };
        // The Alembic library sets this bit only on arrays of single numbers.
        let size = if values.extent == 1 { UNCHANGING_SIZE } else { 0 };
        Property {
            name,
            metadata: metadata.into(),
            kind: ARRAY | like_scalar | size | type_bits(values),
            // With an empty leaf for its dimensions, readers count the values themselves.
            group: self.file.group(&[values.leaf, Node::EMPTY_LEAF]),
            hash: spooky(&[label.as_bytes(), &type_tag, &time_sampling(), &contents]),
        }
    }

    pub(super) fn compound(
        &mut self,
        name: &'static str,
        metadata: &str,
        members: &[Property],
    ) -> Property {
        let (group, hashes) = self.properties(members);
        let hash = spooky(&[&hashes, name.as_bytes(), metadata.as_bytes()]);
        Property { name, metadata: metadata.into(), kind: 0, group, hash }
    }

    /// The name may be any text: it is stored with its length, and never among the metadata.
    pub(super) fn object(
        &mut self,
        name: &str,
        metadata: &str,
        properties: &[Property],
        children: &[Object],
    ) -> Object {
        let (compound, property_hashes) = self.properties(properties);
        let own_hash = spooky(&[&property_hashes]);
        let child_hashes: Vec<u8> = children.iter().flat_map(|child| child.hash).collect();
        let family_hash = if children.is_empty() { [0; 16] } else { spooky(&[&child_hashes]) };
        let headers: Vec<u8> = children.iter().flat_map(|child| &child.header).copied().collect();

        let mut nodes = Vec::from([compound]);
        nodes.extend(children.iter().map(|child| child.group));
        nodes.push(self.file.leaf(&[&headers, &own_hash, &family_hash]));
        let name_length = (name.len() as u32).to_le_bytes();
        Object {
            header: [&name_length, name.as_bytes(), &[self.metadata_index(metadata)]].concat(),
            group: self.file.group(&nodes),
            hash: spooky(&[&child_hashes, &own_hash, metadata.as_bytes(), name.as_bytes()]),
        }
    }

    /// The whole file, given what its top node holds.
    pub(super) fn finish(mut self, properties: &[Property], children: &[Object]) -> Vec<u8> {
        let top = self.object("", "", properties, children);
        let mut table = Vec::new();
        for text in &self.metadata {
            table.push(text.len() as u8);
            table.extend(text.bytes());
        }
        let sample_count = 1u32.to_le_bytes();
        let nodes = [
            self.file.leaf(&[&LAYOUT_VERSION.to_le_bytes()]),
            self.file.leaf(&[&LIBRARY_VERSION.to_le_bytes()]),
            top.group,
            self.file.leaf(&[ARCHIVE_METADATA.as_bytes()]),
            self.file.leaf(&[&sample_count, &time_sampling()]),
            self.file.leaf(&[&table]),
        ];
        let root = self.file.group(&nodes);
        self.file.finish(root)
    }

    /// Writes a group of properties followed by their headers, and gives their hashes end to end.
    fn properties(&mut self, members: &[Property]) -> (Node, Vec<u8>) {
        let mut headers = Vec::new();
        for member in members {
            let index = u32::from(self.metadata_index(&member.metadata));
            headers.extend((member.kind | index << 20).to_le_bytes());
            let sample_count = (member.kind != 0).then_some(1);
            headers.extend(sample_count);
            headers.push(member.name.len() as u8);
            headers.extend(member.name.bytes());
        }
        let mut nodes: Vec<_> = members.iter().map(|member| member.group).collect();
        nodes.push(self.file.leaf(&[&headers]));
        (self.file.group(&nodes), members.iter().flat_map(|member| member.hash).collect())
    }

    fn metadata_index(&mut self, text: &str) -> u8 {
        if text.is_empty() {
            return 0;
        }
        let known = self.metadata.iter().position(|known| known == text);
        let index = known.unwrap_or_else(|| {
            self.metadata.push(text.into());
            self.metadata.len() - 1
        });
        index as u8 + 1
    }
}

fn type_bits(sample: Sample) -> u32 {
    (sample.number as u32) << 4 | UNCHANGING_VALUE | u32::from(sample.extent) << 12
}

/// The default clock: a cycle of one second that holds one sample, at time zero.
fn time_sampling() -> Vec<u8> {
    [&1f64.to_le_bytes()[..], &1u32.to_le_bytes(), &0f64.to_le_bytes()].concat()
}
