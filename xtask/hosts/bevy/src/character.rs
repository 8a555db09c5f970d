//! What characters share, and what each has of its own.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, Quat, Vec3};
use bevy_transform::components::Transform;
use creature::{assets, bones};
use ff_idle::{BindingTable, Director, IdleSettings};
use ff_kinematics::physical::{BodyScratch, PhysicalState, Ragdoll, RagdollSettings};
use ff_kinematics::{Feet, FeetSettings, FeetState, Limb};
use ff_mesh::{JointCapsule, Skin, SkinnedSurface};
use ff_strands::{Fur, Groom};

/// Assets, made once for any number of characters.
pub struct Species {
    pub parents: Vec<i16>,
    pub rest: LocalPose,
    pub idle: BindingTable,
    pub feet: Feet,
    pub ragdoll: Ragdoll,
    pub skin: Skin,
    pub capsules: Vec<JointCapsule>,
    pub groom: Groom,
}

impl Species {
    /// Load your own model here.
    pub fn creature() -> assets::Result<Self> {
        let (parents, rest, body) = (&bones::PARENTS, &bones::REST, assets::body()?);
        let [left, right] = bones::LEGS.map(|leg| Limb::digitigrade(parents, rest, leg, Vec3::Z));
        let shapes = body.capsules.iter().map(|fit| fit.joint).zip(body.resting.iter().copied());
        Ok(Self {
            parents: parents.to_vec(),
            rest: LocalPose {
                translations: bones::TRANSLATIONS.to_vec(),
                rotations: bones::ROTATIONS.to_vec(),
                scales: vec![Vec3::ONE; parents.len()],
            },
            idle: assets::idle_table()?,
            feet: Feet::new(
                parents,
                rest,
                bones::HIPS,
                &[left?, right?],
                &FeetSettings::default(),
            )?,
            ragdoll: Ragdoll::new(parents, rest, shapes, &RagdollSettings::default())?,
            groom: assets::groom(&body)?,
            skin: body.skin,
            capsules: body.capsules,
        })
    }
}

/// One character's state and buffers. Its entity has no parent, and its joints hang below it.
#[derive(Component)]
pub struct Character {
    pub species: Arc<Species>,
    pub joints: Vec<Entity>,
    pub director: Director,
    pub feet: FeetState,
    pub physical: PhysicalState,
    /// Draw `fur.points()`, which are in model space.
    pub fur: Fur,
    /// From the world, as of the last frame, and the movement in that frame.
    pub to_model: Option<Affine3A>,
    pub motion: Affine3A,
    pub local: LocalPose,
    /// The model pose before physics, and after.
    pub animated: Vec<Affine3A>,
    pub model: Vec<Affine3A>,
    pub surface: SkinnedSurface,
    pub capsules: Vec<(Vec3, Vec3, f32)>,
    pub scratch: Vec<BodyScratch>,
}

/// Spawns a character and an entity for each of its joints.
pub fn spawn(
    world: &mut World,
    species: &Arc<Species>,
    seed: u64,
    at: Transform,
) -> Result<Entity> {
    let director = Director::new(seed, &IdleSettings::default())?;
    let (root, mut joints) = (world.spawn(at).id(), Vec::new());
    for (joint, &parent) in species.parents.iter().enumerate() {
        let parent = usize::try_from(parent).map_or(root, |parent| joints[parent]);
        joints.push(world.spawn((species.rest.transform(joint), ChildOf(parent))).id());
    }
    world.entity_mut(root).insert(Character {
        species: Arc::clone(species),
        director,
        feet: FeetState::default(),
        physical: PhysicalState::new(species.ragdoll.view()),
        fur: Fur::new(&species.groom),
        to_model: None,
        motion: Affine3A::IDENTITY,
        local: species.rest.clone(),
        animated: vec![Affine3A::IDENTITY; joints.len()],
        model: vec![Affine3A::IDENTITY; joints.len()],
        surface: SkinnedSurface::new(&species.skin),
        capsules: vec![Default::default(); species.capsules.len()],
        scratch: species.ragdoll.scratch(),
        joints,
    });
    Ok(root)
}

#[derive(Clone)]
pub struct LocalPose {
    pub translations: Vec<Vec3>,
    pub rotations: Vec<Quat>,
    pub scales: Vec<Vec3>,
}

impl LocalPose {
    pub fn copy_from(&mut self, other: &Self) {
        self.translations.copy_from_slice(&other.translations);
        self.rotations.copy_from_slice(&other.rotations);
        self.scales.copy_from_slice(&other.scales);
    }

    pub fn transform(&self, joint: usize) -> Transform {
        let (translation, rotation) = (self.translations[joint], self.rotations[joint]);
        Transform { translation, rotation, scale: self.scales[joint] }
    }
}
