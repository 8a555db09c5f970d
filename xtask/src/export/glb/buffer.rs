//! A `.glb` file's binary chunk, the views and accessors into it, and the container around both.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde_json::{Value, json};

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// What an accessor is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Positions,
    Attribute,
    Indices,
    Times,
    Other,
}

#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    /// Many tracks are alike, and each is stored once.
    known: HashMap<(Usage, u32, usize, Vec<u8>), usize>,
}

impl Buffer {
    /// Adds an accessor, and gives its index.
    pub(super) fn floats<const N: usize>(
        &mut self,
        usage: Usage,
        values: impl IntoIterator<Item = [f32; N]>,
    ) -> usize {
        let values: Vec<_> = values.into_iter().collect();
        let bytes = values.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
        let index = self.accessor(usage, FLOAT, N, values.len(), bytes);
        if matches!(usage, Usage::Positions | Usage::Times) {
            let extreme = |pick: fn(f32, f32) -> f32| -> Vec<_> {
                (0..N).map(|axis| values.iter().map(|value| value[axis]).reduce(pick)).collect()
            };
            self.accessors[index]["min"] = json!(extreme(f32::min));
            self.accessors[index]["max"] = json!(extreme(f32::max));
        }
        index
    }

    pub(super) fn joints(&mut self, joints: &[[u16; 4]]) -> usize {
        let bytes = joints.as_flattened().iter().flat_map(|joint| joint.to_le_bytes()).collect();
        self.accessor(Usage::Attribute, UNSIGNED_SHORT, 4, joints.len(), bytes)
    }

    pub(super) fn indices(&mut self, indices: &[u32]) -> usize {
        let bytes = indices.iter().flat_map(|index| index.to_le_bytes()).collect();
        self.accessor(Usage::Indices, UNSIGNED_INT, 1, indices.len(), bytes)
    }

    /// Adds a buffer view, and gives its index.
    pub(super) fn view(&mut self, usage: Usage, bytes: &[u8]) -> usize {
        let mut view =
            json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        match usage {
            Usage::Positions | Usage::Attribute => view["target"] = json!(34962),
            Usage::Indices => view["target"] = json!(34963),
            Usage::Times | Usage::Other => {}
        }
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        push(&mut self.views, view)
    }

    /// The whole file, given all of its JSON but the buffers, their views and the accessors.
    pub(super) fn into_glb(self, mut document: Value) -> Result<Vec<u8>> {
        document["buffers"] = json!([{ "byteLength": self.bytes.len() }]);
        document["bufferViews"] = self.views.into();
        document["accessors"] = self.accessors.into();
        let mut text = serde_json::to_vec(&document)?;
        text.resize(text.len().next_multiple_of(4), b' ');

        let word = |length| u32::try_from(length).context("a .glb file holds at most 4 GiB");
        let total = word(12 + 8 + text.len() + 8 + self.bytes.len())?;
        let mut file = [*b"glTF", 2u32.to_le_bytes(), total.to_le_bytes()].concat();
        for (kind, chunk) in [(b"JSON", text), (b"BIN\0", self.bytes)] {
            file.extend(word(chunk.len())?.to_le_bytes());
            file.extend(kind);
            file.extend(chunk);
        }
        Ok(file)
    }

    fn accessor(
        &mut self,
        usage: Usage,
        component: u32,
        width: usize,
        count: usize,
        bytes: Vec<u8>,
    ) -> usize {
        let key = (usage, component, width, bytes);
        if let Some(&index) = self.known.get(&key) {
            return index;
        }
        let kind = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}"),
        };
        let view = self.view(usage, &key.3);
        self.known.insert(key, self.accessors.len());
        let accessor =
            json!({ "bufferView": view, "componentType": component, "count": count, "type": kind });
        push(&mut self.accessors, accessor)
    }
}

/// Adds to one of the file's lists, and gives the new index.
pub(super) fn push(list: &mut Vec<Value>, item: Value) -> usize {
    list.push(item);
    list.len() - 1
}
