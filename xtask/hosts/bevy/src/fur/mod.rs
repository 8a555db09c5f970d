//! Grows, simulates and draws a character's fur.

mod coats;
mod material;
mod step;
mod strips;

use bevy::camera::visibility::VisibilitySystems;
use bevy::pbr::check_entities_needing_specialization;
use bevy::prelude::*;
use bevy::render::RenderApp;

pub(crate) use coats::CoatMesh;

use crate::{FurfiendSystems, Groom};
use coats::Coats;
use material::{FurMaterial, FurShadow};

/// Strand fur. By default it is the usual coat, which fits any animal and takes the colours of its skin.
///
/// It is grown on another thread, once for all the characters that wear it, and again when this component
/// or one of its grooms changes. The fur that a character has stays until the new fur is ready.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default)]
#[require(Coats)]
pub struct Fur {
    /// What it wears in place of the usual coat.
    pub grooms: Vec<Handle<Groom>>,
    /// The share of the usual number of strands that is grown. Fewer are wider. It does not change a baked
    /// groom. Default: 1.
    pub strands: f32,
    /// Picks the roots and their variation. Default: 1.
    pub seed: u64,
    /// Multiplies the number of strands that is drawn at each size on screen, up to all of them. Less is
    /// faster, and more is finer but may shimmer. Default: 1.
    pub detail: f32,
}

impl Default for Fur {
    fn default() -> Self {
        Self { grooms: Vec::new(), strands: 1.0, seed: 1, detail: 1.0 }
    }
}

impl Fur {
    /// Fur from groom files and baked grooms.
    pub fn new(grooms: impl IntoIterator<Item = Handle<Groom>>) -> Self {
        Self { grooms: grooms.into_iter().collect(), ..default() }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<strips::Strips>();
    if app.get_sub_app(RenderApp).is_some() {
        app.add_plugins(material::plugin);
    }
    let skin = step::skin
        .in_set(VisibilitySystems::CalculateBounds)
        .before(check_entities_needing_specialization::<FurMaterial>)
        .before(check_entities_needing_specialization::<FurShadow>);
    let simulate = step::simulate.after(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible);
    let dress =
        (coats::prepare, coats::spawn_meshes.run_if(resource_exists::<Assets<FurMaterial>>))
            .chain();
    app.add_systems(PostUpdate, dress.in_set(FurfiendSystems::Bind).after(crate::scene::bind))
        .add_systems(PostUpdate, (skin, simulate).chain().in_set(FurfiendSystems::Fur));
}

pub(crate) fn finish(app: &mut App) {
    if let Some(render) = app.get_sub_app_mut(RenderApp) {
        render.add_systems(ExtractSchedule, step::upload);
    }
}
