//! Limits the size of the character.

use gltf_json::mesh::{Mode, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index, Root};

use super::binding::Binding;
use super::file::at_most;
use super::{GltfError, GltfMesh};

/// Goes by what the accessors claim, before any is read.
pub(super) fn check_claims(root: &Root, bindings: &[Binding<'_>]) -> Result<(), GltfError> {
    let count = |index: Index<Accessor>| root.accessors.get(index.value()).map_or(0, |a| a.count.0);
    let (mut used, mut longest, mut triangles) = (0_u64, 0_u64, 0_u64);
    for instance in bindings.iter().flat_map(|binding| &binding.instances) {
        let primitive = instance.primitive;
        let Some(&positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else {
            continue;
        };
        let corners = count(primitive.indices.unwrap_or(positions));
        triangles = triangles.saturating_add(match primitive.mode {
            Valid(Mode::Triangles) => corners / 3,
            Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners.saturating_sub(2),
            _ => continue,
        });
        // Primitives may share one long list of vertices, and each use a few of them.
        used = used.saturating_add(count(positions).min(corners));
        longest = longest.max(count(positions));
    }
    at_most("meshes", used.max(longest), GltfMesh::MAX_VERTICES, "vertices")?;
    at_most("meshes", triangles, GltfMesh::MAX_TRIANGLES, "triangles")
}
