//! A character's fur as state, and the entities and buffers that draw it.

use std::sync::Arc;

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{NoAutoAabb, RenderLayers};
use bevy::ecs::system::SystemParam;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy::render::render_resource::{Buffer, BufferDescriptor, BufferUsages};
use bevy::render::renderer::RenderDevice;
use furfiend_kit::ff_strands::gpu::{self, Layout, Texel};
use furfiend_kit::{Coat, Growth, HostedFur};

use super::material::{FurMaterial, FurShadow};
use super::strips::Strips;
use crate::assets::all_loaded;
use crate::models::{Built, Order, Recipe, Supplier};
use crate::scene::{Binding, Bound};
use crate::{Character, Fur, Groom};

/// The state of a character's fur.
#[derive(Component, Default)]
#[require(Character)]
pub(super) struct Coats {
    order: Order,
    pub(super) live: Option<Box<Live>>,
}

/// Fur that has been grown.
pub(super) struct Live {
    pub(super) hosted: HostedFur,
    pub(super) built: Arc<Built>,
    pub(super) binding: Arc<Binding>,
    /// One for each coat, or none with no GPU.
    pub(super) drawn: Vec<Drawn>,
    /// The box around this frame's skin, in model space, or why it has none.
    pub(super) bounds: furfiend_kit::Result<(Vec3, Vec3)>,
}

/// How one coat gets to the screen.
pub(super) struct Drawn {
    /// The mesh that cameras see, and the one that lights do.
    pub(super) meshes: [Entity; 2],
    /// The share of the strands that each of those has.
    pub(super) shares: [f32; 2],
    /// As the material has it.
    pub(super) frames: Buffer,
    /// The texels that each of the buffer's two tables has room for.
    pub(super) room: u32,
    /// The first texel of this frame's table, and of the last one's.
    pub(super) starts: [u32; 2],
    /// This frame's table, unless there is nothing to upload.
    pub(super) table: Vec<Texel>,
    pub(super) table_len: usize,
}

impl Drawn {
    fn despawn(&self, commands: &mut Commands) {
        self.meshes.iter().for_each(|&mesh| commands.entity(mesh).try_despawn());
    }
}

/// A child of a character that draws one of its coats.
#[derive(Component)]
pub(crate) struct CoatMesh;

/// Asks for each character's fur, and takes it when it has grown.
pub(super) fn prepare(
    mut commands: Commands,
    mut characters: Query<(Entity, &mut Character, &Bound, &mut Coats, Option<&Fur>)>,
    grooms: Res<Assets<Groom>>,
    mut supplier: Supplier,
) {
    for (entity, mut character, Bound(binding), mut coats, fur) in &mut characters {
        let (character, coats) = (character.bypass_change_detection(), &mut *coats);
        let mut shed = |live: Option<Box<Live>>| {
            live.iter().flat_map(|live| &live.drawn).for_each(|drawn| drawn.despawn(&mut commands));
        };
        let Some((binding, fur)) = binding.as_ref().zip(fur) else {
            shed(std::mem::take(coats).live);
            character.furred = None;
            continue;
        };
        shed(coats.live.take_if(|live| !Arc::ptr_eq(binding, &live.binding)));
        let growth = Growth::new(fur.strands, fur.seed);
        let recipe = match fur.strands > 0.0 {
            true => all_loaded(&fur.grooms, &grooms, &supplier.assets.server),
            false => Err(format!("`Fur::strands` is {}, and must be above 0", fur.strands)),
        };
        let recipe = recipe.map(|grooms| grooms.map(|grooms| Recipe::Fur { grooms, growth }));
        let Some(built) = supplier.supply((entity, character), binding, recipe, &mut coats.order)
        else {
            continue;
        };
        if coats.live.as_ref().is_some_and(|live| Arc::ptr_eq(&live.built, &built)) {
            continue;
        }
        shed(coats.live.take());
        character.furred = Some(built.model.clone());
        built.model.warnings.iter().for_each(|it| supplier.log.warn(&binding.shape.label(), it));
        match HostedFur::new(&built.model) {
            Ok(hosted) => {
                let (binding, bounds) = (binding.clone(), Ok(default()));
                coats.live =
                    Some(Box::new(Live { hosted, built, binding, drawn: Vec::new(), bounds }));
            }
            Err(error) => character.error = Some(supplier.log.error(&binding.shape.label(), error)),
        }
    }
}

/// What the meshes of coats are made of.
#[derive(SystemParam)]
pub(super) struct Wardrobe<'w> {
    device: Res<'w, RenderDevice>,
    strips: ResMut<'w, Strips>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<FurMaterial>>,
    shadows: ResMut<'w, Assets<FurShadow>>,
}

/// Gives each coat its meshes, if it has none or has lost one, and draws them as the skin is drawn.
pub(super) fn spawn_meshes(
    mut commands: Commands,
    mut characters: Query<(Entity, &mut Coats)>,
    looks: Query<(Option<&RenderLayers>, &Visibility, Has<NotShadowCaster>)>,
    mut wardrobe: Wardrobe,
) {
    for (character, mut coats) in &mut characters {
        let Some(Live { built, binding, drawn, .. }) = coats.live.as_deref_mut() else { continue };
        let is_whole = drawn.iter().flat_map(|it| it.meshes).all(|mesh| looks.contains(mesh));
        if drawn.len() < built.strand_tables.len() || !is_whole {
            drawn.iter().for_each(|drawn| drawn.despawn(&mut commands));
            let coats = built.model.coats.iter().zip(&built.strand_tables);
            let turn = built.model.rig.turn().conjugate();
            *drawn = coats
                .map(|(coat, strands)| {
                    wardrobe.spawn(&mut commands, (character, turn), coat, strands)
                })
                .collect();
        }
        let Ok((layers, &visibility, casts_none)) = looks.get(binding.skins[0]) else { continue };
        let shown = [visibility, if casts_none { Visibility::Hidden } else { visibility }];
        for (mesh, visibility) in drawn.iter().flat_map(|drawn| drawn.meshes.into_iter().zip(shown))
        {
            let layers = layers.unwrap_or_default();
            if !looks.get(mesh).is_ok_and(|own| own.0 == Some(layers) && *own.1 == visibility) {
                commands.entity(mesh).try_insert((layers.clone(), visibility));
            }
        }
    }
}

impl Wardrobe<'_> {
    fn spawn(
        &mut self,
        commands: &mut Commands,
        (character, turn): (Entity, Quat),
        coat: &Coat,
        strands: &Buffer,
    ) -> Drawn {
        let room = Layout::Storage.frame_len(&coat.groom) as u32;
        let frames = self.device.create_buffer(&BufferDescriptor {
            label: Some("fur frames"),
            size: (1 + 2 * u64::from(room)) * size_of::<Texel>() as u64,
            usage: BufferUsages::STORAGE | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.strips.grow_to(gpu::vertex_count(&coat.groom, 1.0), &mut self.meshes);
        let strip = self.strips.holding(0).cloned().unwrap_or_default();
        let mesh = |what: &str| {
            let name = Name::new(format!("{what} of {}", coat.name));
            let place =
                (ChildOf(character), Transform::from_rotation(turn), Aabb::default(), NoAutoAabb);
            (CoatMesh, name, place, Mesh3d(strip.clone()))
        };
        let material =
            self.materials.add(FurMaterial::new(strands.clone(), frames.clone(), &coat.material));
        let shadow =
            self.shadows.add(FurShadow { strands: strands.clone(), frames: frames.clone() });
        let meshes = [
            commands.spawn((mesh("Strands"), MeshMaterial3d(material), NotShadowCaster)).id(),
            commands.spawn((mesh("Shadow"), MeshMaterial3d(shadow))).id(),
        ];
        Drawn {
            meshes,
            shares: [1.0; 2],
            frames,
            room,
            starts: [1; 2],
            table: Vec::new(),
            table_len: 0,
        }
    }
}
