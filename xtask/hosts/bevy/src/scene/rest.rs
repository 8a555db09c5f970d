//! Keeps the rest pose, which Bevy forgets as soon as a clip plays.

use bevy::mesh::skinning::SkinnedMesh;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;

/// A joint's transform as it was spawned.
#[derive(Component, Clone, Copy)]
pub(super) struct Rest(pub(super) Transform);

/// It notes every new skin's joints and the nodes around them, since any may become a character later.
pub(super) fn remember(
    mut commands: Commands,
    skins: Query<&SkinnedMesh, Added<SkinnedMesh>>,
    new: Query<&Transform, Without<Rest>>,
    (parents, children): (Query<&ChildOf>, Query<&Children>),
) {
    let (mut above, mut below) = (HashSet::new(), HashSet::new());
    for &joint in skins.iter().flat_map(|skin| &skin.joints) {
        if below.insert(joint) {
            above.extend(parents.iter_ancestors(joint));
            below.extend(children.iter_descendants(joint));
        }
    }
    for &node in above.union(&below) {
        if let Ok(&transform) = new.get(node) {
            commands.entity(node).try_insert(Rest(transform));
        }
    }
}
