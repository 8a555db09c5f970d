//! The models that characters share, each made once and on another thread.

mod build;

use std::sync::{Arc, OnceLock};

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use furfiend_kit::ff_rig::Corrections;

pub(crate) use build::{Built, Recipe};

use crate::character::Log;
use crate::scene::{Binding, MeshAssets, Shape};
use crate::{Character, RigCorrections};

/// How many models are kept that no character uses, so that the next to be spawned need not wait.
const SPARES: usize = 4;

/// A model, once it has been made.
type Slot = Arc<OnceLock<Result<Arc<Built>, String>>>;

#[derive(Resource, Default)]
pub(crate) struct Models(Vec<Entry>);

struct Entry {
    shape: Arc<Shape>,
    corrections: Corrections,
    recipe: Recipe,
    slot: Slot,
    /// Dropping it cancels work that has not begun.
    _task: Task<()>,
}

/// Forgets the models of meshes that have changed, and all but a few of those that nobody uses.
pub(crate) fn tidy(mut models: ResMut<Models>, mut meshes: MessageReader<AssetEvent<Mesh>>) {
    for event in meshes.read() {
        if let AssetEvent::Modified { id } | AssetEvent::Removed { id } = event {
            let is_stale = |it: &Entry| {
                it.slot.get().is_some() && it.shape.primitives.iter().any(|it| it.mesh == *id)
            };
            models.0.retain(|entry| !is_stale(entry));
        }
    }
    let is_used = |entry: &Entry| Arc::strong_count(&entry.slot) > 1;
    models.0.retain(|entry| is_used(entry) || entry.slot.get().is_some());
    if models.0.iter().filter(|entry| !is_used(entry)).count() > SPARES {
        let oldest = models.0.iter().position(|entry| !is_used(entry));
        oldest.map(|index| models.0.remove(index));
    }
}

/// The model that one of a character's stages has asked for.
#[derive(Default)]
pub(crate) struct Order(Option<(Arc<Shape>, Corrections, Recipe, Slot)>);

impl Order {
    pub(crate) fn recipe(&self) -> Option<&Recipe> {
        self.0.as_ref().map(|order| &order.2)
    }
}

/// Where characters get their models.
#[derive(SystemParam)]
pub(crate) struct Supplier<'w, 's> {
    models: ResMut<'w, Models>,
    pub(crate) assets: MeshAssets<'w>,
    pub(crate) device: Option<Res<'w, RenderDevice>>,
    corrections: Query<'w, 's, &'static RigCorrections>,
    pub(crate) log: Res<'w, Log>,
}

impl Supplier<'_, '_> {
    /// The model for a recipe, if it is ready. The recipe is `None` while its assets are loading. If it gives
    /// nothing, the character has been told why.
    pub(crate) fn supply(
        &mut self,
        (entity, character): (Entity, &mut Character),
        binding: &Binding,
        recipe: Result<Option<Recipe>, String>,
        order: &mut Order,
    ) -> Option<Arc<Built>> {
        let outcome = match recipe {
            Ok(recipe) => recipe.and_then(|recipe| self.place(entity, binding, recipe, order)),
            Err(cause) => Some(Err(cause)),
        };
        character.is_waiting |= outcome.is_none();
        let failed = |cause| character.error = Some(self.log.error(&binding.shape.label(), cause));
        outcome?.map_err(failed).ok()
    }

    fn place(
        &mut self,
        entity: Entity,
        binding: &Binding,
        recipe: Recipe,
        order: &mut Order,
    ) -> Option<Result<Arc<Built>, String>> {
        let usual = Corrections::default();
        let corrections = self.corrections.get(entity).map_or(&usual, |it| &it.0);
        let stands = |it: &(Arc<Shape>, Corrections, Recipe, Slot)| {
            Arc::ptr_eq(&it.0, &binding.shape) && it.1 == *corrections && it.2 == recipe
        };
        if !order.0.as_ref().is_some_and(stands) {
            let corrections = corrections.clone();
            let slot = self.slot(binding, &corrections, &recipe);
            order.0 = Some((binding.shape.clone(), corrections, recipe, slot));
        }
        order.0.as_ref()?.3.get().cloned()
    }

    fn slot(&mut self, binding: &Binding, corrections: &Corrections, recipe: &Recipe) -> Slot {
        let is_same = |it: &&Entry| {
            it.recipe == *recipe && it.shape == binding.shape && it.corrections == *corrections
        };
        if let Some(entry) = self.models.0.iter().find(is_same) {
            return entry.slot.clone();
        }
        let snapshot = self.assets.snapshot(binding, matches!(recipe, Recipe::Fur { .. }));
        let (server, device) = (self.assets.server.clone(), self.device.as_deref().cloned());
        let building = build::build(snapshot, corrections.clone(), recipe.clone(), server, device);
        let slot = Slot::default();
        let waiting = Arc::downgrade(&slot);
        let task = AsyncComputeTaskPool::get().spawn(async move {
            let outcome = building.await.map(Arc::new);
            waiting.upgrade().map(|slot| slot.set(outcome));
        });
        let (shape, corrections, recipe) =
            (binding.shape.clone(), corrections.clone(), recipe.clone());
        self.models.0.push(Entry { shape, corrections, recipe, slot: slot.clone(), _task: task });
        slot
    }
}
