//! Idle, foot IK, hit reactions and fur for Bevy. Every `Vec3`, `Quat` and `Affine3A` here is
//! Bevy's own, and goes to the crates as it is.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, Vec3};
use bevy_time::Time;
use bevy_transform::{TransformSystems, components::Transform};
use ff_kinematics::physical::{Hit, PhysicalInput, PhysicalSettings};
use ff_kinematics::{FeetInput, IkPose, model_to_local};
use ff_strands::{FurInput, SimulationSettings};

use crate::character::Character;

pub struct FurfiendPlugin;

impl Plugin for FurfiendPlugin {
    fn build(&self, app: &mut App) {
        let systems = (take_hits, pose, step_fur, drive_joints).chain();
        app.add_message::<Struck>().init_resource::<Wind>();
        app.add_systems(PostUpdate, systems.before(TransformSystems::Propagate));
    }
}

/// The point and normal under a point, all in the world. Your physics engine's ray cast goes here.
#[derive(Resource)]
pub struct Ground(pub fn(Vec3) -> Option<(Vec3, Vec3)>);

/// Metres a second, in the world.
#[derive(Resource, Default)]
pub struct Wind(pub Vec3);

/// A character, and a hit in its model space.
#[derive(Message)]
pub struct Struck(pub Entity, pub Hit);

fn take_hits(mut hits: MessageReader<Struck>, mut characters: Query<&mut Character>) -> Result {
    for Struck(entity, hit) in hits.read() {
        let Character { species, physical, .. } = characters.get_mut(*entity)?.into_inner();
        physical.hit(species.ragdoll.view(), hit)?;
    }
    Ok(())
}

fn pose(time: Res<Time>, ground: Res<Ground>, all: Query<(&mut Character, &Transform)>) -> Result {
    for (character, transform) in all {
        let me = character.into_inner();
        let (species, step) = (&me.species, time.delta());
        let (to_world, to_model) =
            (transform.compute_affine(), transform.compute_affine().inverse());
        me.motion = me.to_model.replace(to_model).map_or(Affine3A::IDENTITY, |was| was * to_world);

        // To play a clip, start from its sample instead of the rest pose.
        me.local.copy_from(&species.rest);
        let [translations, scales] = [&mut me.local.translations, &mut me.local.scales];
        let rotations = &mut me.local.rotations;
        species.idle.apply(&me.director.step(step)?, translations, rotations, scales)?;

        let parents = &species.parents;
        let mut pose = IkPose::new(parents, translations, rotations, scales, &mut me.animated)?;
        let mut hits = [None; 2];
        for (hit, probe) in hits.iter_mut().zip(me.feet.probes(&species.feet, me.motion, &pose)?) {
            *hit = ground.0(to_world.transform_point3(probe)).map(|(point, normal)| {
                (to_model.transform_point3(point), to_model.transform_vector3(normal))
            });
        }
        let input = FeetInput::default().with_hits(&hits).with_contacts(&[true; 2]);
        me.feet.step(&species.feet, &input.with_motion(me.motion), 1.0, step, &mut pose)?;

        let input = PhysicalInput::new(&me.animated).with_motion(me.motion);
        let (ragdoll, settings) = (species.ragdoll.view(), PhysicalSettings::default());
        me.physical.step(ragdoll, &settings, &input, step, &mut me.model, &mut me.scratch)?;
        model_to_local(parents, &me.model, translations, rotations, scales)?;
    }
    Ok(())
}

fn step_fur(time: Res<Time>, wind: Res<Wind>, all: Query<(&mut Character, &Transform)>) -> Result {
    for (character, transform) in all {
        let me = character.into_inner();
        me.surface.update(&me.species.skin, &me.model)?;
        ff_mesh::pose_capsules(&me.species.capsules, &me.model, &mut me.capsules)?;
        let body = FurInput::new(me.surface.positions(), me.surface.normals());
        let body = body.with_capsules(&me.capsules).with_motion(me.motion);
        let settings =
            SimulationSettings::default().with_wind(transform.rotation.inverse() * wind.0);
        me.fur.step(&me.species.groom, &settings, &body, time.delta())?;
    }
    Ok(())
}

fn drive_joints(characters: Query<&Character>, mut transforms: Query<&mut Transform>) -> Result {
    for Character { joints, local, .. } in characters {
        for (joint, &entity) in joints.iter().enumerate() {
            *transforms.get_mut(entity)? = local.transform(joint);
        }
    }
    Ok(())
}
