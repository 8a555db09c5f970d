//! The meshes that fur is drawn with. They hold nothing but a number of vertices.

use std::collections::BTreeMap;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

const SHORTEST: u32 = 1024;

/// Triangle strips by their lengths, each a half longer than the last. Every coat draws the shortest that
/// holds the strands of its level of detail, and the shader leaves the rest of it empty.
#[derive(Resource, Default)]
pub(super) struct Strips(BTreeMap<u32, Handle<Mesh>>);

impl Strips {
    /// Makes the strips that are lacking, up to one of this many vertices or more.
    pub(super) fn grow_to(&mut self, vertices: u32, meshes: &mut Assets<Mesh>) {
        while self.holding(vertices).is_none() {
            let length = self.0.last_key_value().map_or(SHORTEST, |(&last, _)| last + last / 2);
            let strip =
                Mesh::new(PrimitiveTopology::TriangleStrip, RenderAssetUsages::RENDER_WORLD)
                    // The shader reads no attribute, but a mesh must have one, and the prepass asks for this.
                    .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y])
                    .with_inserted_indices(Indices::U32((0..length).collect()));
            self.0.insert(length, meshes.add(strip));
        }
    }

    pub(super) fn holding(&self, vertices: u32) -> Option<&Handle<Mesh>> {
        self.0.range(vertices..).next().map(|(_, strip)| strip)
    }
}
