//! One frame of every body: two halves in parallel, and then the writing of the joints.

use std::time::Duration;

use bevy::ecs::query::QueryData;
use bevy::math::Affine3A;
use bevy::prelude::*;
use furfiend_kit::{Hosted, HostedEvent, HostedInput, Model};

use super::{Body, Live};
use crate::character::Log;
use crate::scene::{Morphs, Places, read_pose};
use crate::{
    Balance, Character, Feet, Fell, Footstep, GotUp, GroundRays, Idle, Landed, LookAt, Ragdoll,
    Springs, Steering, Teleport, Wind,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Layers {
    entity: Entity,
    idle: Option<&'static Idle>,
    look_at: Option<&'static LookAt>,
    has_feet: Has<Feet>,
    has_springs: Has<Springs>,
    steering: Option<&'static Steering>,
    balance: Option<&'static mut Balance>,
    is_limp: Has<Ragdoll>,
    teleports: Has<Teleport>,
}

pub(super) fn animate(
    mut bodies: Query<(&mut Body, &mut GroundRays, Layers)>,
    (places, morphs): (Places, Morphs),
    (time, wind): (Res<Time>, Res<Wind>),
) {
    bodies
        .par_iter_mut()
        .for_each(|item| animate_one(item, &places, &morphs, wind.0, time.delta()));
}

fn animate_one(
    (mut body, mut rays, mut layers): (Mut<Body>, Mut<GroundRays>, LayersItem),
    places: &Places,
    morphs: &Morphs,
    wind: Vec3,
    time_step: Duration,
) {
    let hits =
        layers.balance.as_mut().map(|it| std::mem::take(&mut it.bypass_change_detection().hits));
    rays.0.clear();
    let Some(Live { hosted, built, binding, input, joints, morphs: weights, outcome }) =
        body.live.as_deref_mut()
    else {
        return;
    };
    input.to_world = places.to_world(layers.entity).unwrap_or_default();
    input.look_at = layers.look_at.and_then(|target| match *target {
        LookAt::Nothing => None,
        LookAt::Point(point) => Some(point),
        LookAt::Entity(entity) => Some(places.to_world(entity)?.translation.into()),
    });
    (input.idle, input.feet, input.springs) =
        (layers.idle.is_some(), layers.has_feet, layers.has_springs);
    (input.velocity, input.facing) =
        (layers.steering.map(|it| it.velocity), layers.steering.and_then(|it| it.facing));
    (input.balance, input.limp, input.wind) = (hits.is_some(), layers.is_limp, wind);

    let transforms = binding
        .nodes
        .iter()
        .zip(joints)
        .map(|(&node, joint)| Some(joint.read(places.local(node)?)));
    read_pose(transforms, &mut hosted.pose);
    for (morph, weight) in morphs.of(binding) {
        hosted.character.morph_weights[morph] = weights[morph].read(weight);
    }
    *outcome = first_half(hosted, &built.model, input, &layers, hits, time_step);
    if outcome.is_ok() {
        rays.0.extend_from_slice(&hosted.rays);
    }
}

fn first_half(
    hosted: &mut Hosted,
    model: &Model,
    input: &HostedInput,
    layers: &LayersItem,
    hits: Option<Vec<(Option<Vec3>, Vec3)>>,
    time_step: Duration,
) -> furfiend_kit::Result<Affine3A> {
    let director = &mut hosted.character.director;
    if let Some(idle) = layers.idle.filter(|it| it.settings != *director.settings()) {
        director.retune(&idle.settings)?;
    }
    for (through, velocity) in hits.into_iter().flatten() {
        hosted.hit(model, through, velocity)?;
    }
    if layers.teleports {
        hosted.teleport();
    }
    hosted.animate(model, input, time_step)?;
    Ok(Affine3A::IDENTITY)
}

pub(super) fn finish(mut bodies: Query<(&mut Body, &GroundRays)>, time: Res<Time>) {
    bodies.par_iter_mut().for_each(|(body, rays)| {
        let Some(live) = body.into_inner().live.as_deref_mut().filter(|live| live.outcome.is_ok())
        else {
            return;
        };
        live.hosted.rays.clone_from(&rays.0);
        live.outcome = live.hosted.finish(&live.built.model, &live.input, time.delta());
    });
}

pub(super) fn write(
    mut commands: Commands,
    mut bodies: Query<(Entity, &mut Body, &mut Character)>,
    (mut transforms, mut owners): (Query<&mut Transform>, Query<&mut MorphWeights>),
    log: Res<Log>,
) {
    for (entity, mut body, mut character) in &mut bodies {
        let Some(Live { hosted, binding, joints, morphs, outcome, .. }) = body.live.as_deref_mut()
        else {
            continue;
        };
        let motion = match outcome {
            Ok(motion) => *motion,
            Err(error) => {
                character.error = Some(
                    log.error(&binding.shape.label(), format_args!("a frame is left out: {error}")),
                );
                continue;
            }
        };
        for (index, (&node, joint)) in binding.nodes.iter().zip(joints).enumerate() {
            if let (true, Ok(mut transform)) = (binding.moves_skin[index], transforms.get_mut(node))
            {
                let pose = &hosted.pose;
                let (translation, rotation, scale) =
                    (pose.translations[index], pose.rotations[index], pose.scales[index]);
                transform.set_if_neq(joint.write(Transform { translation, rotation, scale }));
            }
        }
        for (owner, range) in &binding.morphs {
            let Ok(mut weights) = owners.get_mut(*owner) else { continue };
            for (weight, morph) in weights.weights_mut().iter_mut().zip(range.clone()) {
                *weight = morphs[morph].write(hosted.character.morph_weights[morph]);
            }
        }
        if let (false, Ok(mut transform)) =
            (motion == Affine3A::IDENTITY, transforms.get_mut(entity))
        {
            *transform = moved(&transform, motion);
        }
        character.bypass_change_detection().phase = hosted.phase();
        for event in hosted.events() {
            match *event {
                HostedEvent::Footstep { leg, place } => {
                    commands.trigger(Footstep { entity, leg, place })
                }
                HostedEvent::Fell => commands.trigger(Fell { entity }),
                HostedEvent::Landed => commands.trigger(Landed { entity }),
                HostedEvent::GotUp => commands.trigger(GotUp { entity }),
                _ => {}
            }
        }
    }
}

/// A transform times a rigid motion, with its scale kept to the bit.
fn moved(transform: &Transform, motion: Affine3A) -> Transform {
    let turn = Quat::from_mat3a(&motion.matrix3);
    // Seen through a mirror, a turn goes the other way.
    let signs = transform.scale.signum();
    let turn = Quat::from_vec4((turn.xyz() * signs * signs.element_product()).extend(turn.w));
    Transform {
        translation: transform.transform_point(motion.translation.into()),
        rotation: (transform.rotation * turn).normalize(),
        scale: transform.scale,
    }
}
