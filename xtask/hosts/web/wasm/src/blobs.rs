//! The arrays that go with a request or a reply, whose JSON names each by its number.

use bytemuck::Pod;
use serde::{Deserialize, Serialize};

use crate::Result;

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct Blob(usize);

#[derive(Default)]
pub(crate) struct Blobs(pub(crate) Vec<Vec<u8>>);

impl Blobs {
    pub(crate) fn bytes(&self, blob: Blob) -> Result<&[u8]> {
        Ok(self.0.get(blob.0).ok_or("an array is missing")?)
    }

    pub(crate) fn array<T: Pod>(&self, blob: Blob) -> Result<Vec<T>> {
        Ok(bytemuck::pod_collect_to_vec(self.bytes(blob)?))
    }

    pub(crate) fn add<T: Pod>(&mut self, array: &[T]) -> Blob {
        self.0.push(bytemuck::cast_slice(array).to_vec());
        Blob(self.0.len() - 1)
    }
}
