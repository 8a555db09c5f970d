//! Steps the layers that move a character's joints.

mod layering;
mod step;

use std::sync::Arc;

use bevy::prelude::*;
use furfiend_kit::ff_kinematics::physical::BalancePhase;
use furfiend_kit::{Hosted, HostedInput};

use crate::assets::all_loaded;
use crate::models::{Built, Order, Recipe, Supplier};
use crate::scene::{Binding, Bound};
use crate::{Balance, Character, Clips, FurfiendSystems, GroundRays, Ragdoll, Steering};
use layering::Layered;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(
        PostUpdate,
        (
            prepare.in_set(FurfiendSystems::Bind).after(crate::scene::bind),
            step::animate.in_set(FurfiendSystems::Animate),
            (step::finish, step::write).chain().in_set(FurfiendSystems::Pose),
        ),
    );
}

/// The state of a character's layers.
#[derive(Component, Default)]
#[require(Character, GroundRays)]
pub(crate) struct Body {
    order: Order,
    pub(crate) live: Option<Box<Live>>,
}

/// A body that has its model.
pub(crate) struct Live {
    pub(crate) hosted: Hosted,
    pub(crate) built: Arc<Built>,
    binding: Arc<Binding>,
    input: HostedInput,
    joints: Vec<Layered<Transform>>,
    morphs: Vec<Layered<f32>>,
    /// This frame's own motion, or why it has no frame.
    outcome: furfiend_kit::Result<bevy::math::Affine3A>,
}

impl Live {
    /// `last` is its state with an earlier model.
    fn new(
        entity: Entity,
        built: Arc<Built>,
        binding: Arc<Binding>,
        last: Option<Box<Self>>,
    ) -> furfiend_kit::Result<Self> {
        let hosted = Hosted::new(&built.model, entity.to_bits())?;
        let (joints, morphs) = match last.filter(|last| Arc::ptr_eq(&last.binding, &binding)) {
            Some(last) => (last.joints, last.morphs),
            None => {
                (vec![default(); binding.nodes.len()], vec![default(); binding.morph_weights.len()])
            }
        };
        Ok(Self {
            hosted,
            built,
            binding,
            input: default(),
            joints,
            morphs,
            outcome: Ok(default()),
        })
    }
}

type Wishes = (Option<&'static Steering>, Option<&'static Balance>, Has<Ragdoll>);

/// Asks for each body's model, and takes it when it is ready.
fn prepare(
    mut bodies: Query<(Entity, &mut Character, &Bound, &mut Body, Wishes)>,
    clips: Res<Assets<Clips>>,
    mut supplier: Supplier,
) {
    for (entity, mut character, Bound(binding), mut body, (steering, balance, is_limp)) in
        &mut bodies
    {
        let (character, body) = (character.bypass_change_detection(), &mut *body);
        body.live.take_if(|live| binding.as_ref().is_none_or(|it| !Arc::ptr_eq(it, &live.binding)));
        let Some(binding) = binding else { continue };
        let recipe =
            recipe(steering, balance, body.order.recipe(), &clips, &supplier.assets.server);
        let Some(built) = supplier.supply((entity, character), binding, recipe, &mut body.order)
        else {
            continue;
        };
        let fail =
            |cause: &dyn std::fmt::Display| Some(supplier.log.error(&binding.shape.label(), cause));
        match &body.live {
            Some(live) if Arc::ptr_eq(&live.built, &built) => {}
            // A new model starts afresh, which would stand a fallen character up.
            Some(live) if live.hosted.phase() != BalancePhase::Steady => {
                character.is_waiting = true
            }
            _ => {
                built
                    .model
                    .warnings
                    .iter()
                    .for_each(|it| supplier.log.warn(&binding.shape.label(), it));
                character.body = Some(built.model.clone());
                match Live::new(entity, built.clone(), binding.clone(), body.live.take()) {
                    Ok(live) => body.live = Some(live.into()),
                    Err(error) => character.error = fail(&error),
                }
            }
        }
        for (is_wanted, ability) in
            [(steering.is_some(), &built.steering), (balance.is_some() || is_limp, &built.balance)]
        {
            if let (true, Err(cause)) = (is_wanted, ability) {
                character.error = fail(cause);
            }
        }
    }
}

/// What a component once asked for is kept, so that taking it off and putting it back costs nothing.
fn recipe(
    steering: Option<&Steering>,
    balance: Option<&Balance>,
    last: Option<&Recipe>,
    clips: &Assets<Clips>,
    server: &AssetServer,
) -> Result<Option<Recipe>, String> {
    let (read_before, old_gaits, old_get_ups) = match last {
        Some(Recipe::Body { reads_own_clips, gaits, get_ups }) => {
            (*reads_own_clips, &gaits[..], &get_ups[..])
        }
        _ => default(),
    };
    let load = |handles: Option<&Vec<Handle<Clips>>>, old: &[Clips]| {
        handles.map_or_else(|| Ok(Some(old.to_vec())), |handles| all_loaded(handles, clips, server))
    };
    let gaits = load(steering.map(|it| &it.clips), old_gaits)?;
    let get_ups = load(balance.map(|it| &it.clips), old_get_ups)?;
    let reads_own_clips = read_before || steering.is_some() || balance.is_some();
    Ok(gaits.zip(get_ups).map(|(gaits, get_ups)| Recipe::Body { reads_own_clips, gaits, get_ups }))
}
