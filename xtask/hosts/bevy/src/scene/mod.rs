//! Finds a character's joints and meshes among its descendants, and reads them.

mod binding;
mod joints;
mod meshes;
mod rest;

use bevy::prelude::*;

pub(crate) use binding::{Binding, Shape};
pub(crate) use joints::{Morphs, Places, read_pose};
pub(crate) use meshes::{MeshAssets, Snapshot};

use crate::character::Log;
use crate::{Character, FurfiendSystems};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, (rest::remember, bind).chain().in_set(FurfiendSystems::Bind));
}

/// A character's entities, once its scene has been spawned.
#[derive(Component, Default)]
pub(crate) struct Bound(pub(crate) Option<std::sync::Arc<Binding>>);

/// Binds each character that is not bound, or whose scene has been replaced. It also starts the character's
/// status afresh, for the systems after it to add to.
pub(crate) fn bind(
    mut characters: Query<(Entity, &mut Character, &mut Bound, Option<&WorldAssetRoot>)>,
    nodes: binding::Nodes,
    assets: MeshAssets,
    log: Res<Log>,
) {
    for (root, mut character, mut bound, scene) in &mut characters {
        let character = character.bypass_change_detection();
        (character.error, character.is_waiting) = (None, false);
        if bound.0.as_ref().is_some_and(|binding| nodes.still_has(binding)) {
            continue;
        }
        let failure = scene.and_then(|scene| crate::assets::failure(scene, &assets.server));
        let found = failure.map_or_else(|| nodes.bind(root, &assets), Err);
        bound.0 = found
            .unwrap_or_else(|cause| {
                let path =
                    scene.and_then(|scene| scene.0.path()).map(|it| it.without_label().to_string());
                character.error =
                    Some(log.error(&path.unwrap_or_else(|| "a character".into()), cause));
                None
            })
            .map(Into::into);
        (character.is_bound, character.body, character.furred) = (bound.0.is_some(), None, None);
        character.joints = bound.0.iter().flat_map(|binding| binding.nodes.clone()).collect();
    }
}
