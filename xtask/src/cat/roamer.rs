//! The whole cat on the move: motion matching, the idle, locked paws, and a tail and ears that swing.

use std::time::Duration;

use anyhow::Result;
use ff_kinematics::physical::{
    BodyScratch, Drive, PhysicalInput, PhysicalSettings, PhysicalState, Ragdoll, RagdollSettings,
};
use ff_motionmatch::{Root, Step};
use glam::{Affine3A, Vec3};

use super::bones::{HEAD_SCALE, TAIL};
use super::{Bone, Locomotion, Side, Walker, head};
use crate::character::{Character, Controls};
use crate::model::Model;

/// What every roaming cat shares, besides its model.
#[derive(Debug)]
pub struct Roaming {
    locomotion: Locomotion,
    /// Bodies for the tail and the ears, and for the two bones that carry them.
    ragdoll: Ragdoll,
    /// With those swinging, and the rest animated.
    swinging: PhysicalState,
    physics: PhysicalSettings,
}

impl Roaming {
    /// Builds the cat's database of gaits, and the bodies of its loose parts.
    pub fn new(cat: &Model) -> Result<Self> {
        let capsule = |bone: Bone, reach: Vec3, radius: f32| {
            (bone.joint(), (bone.position(), bone.position() + reach, radius))
        };
        // Each is a damped spring that swings at so many radians a second.
        let spring = |rate: f32| {
            Drive::default().with_orientation(rate * rate).with_angular_velocity(0.9 * rate)
        };
        let tail = TAIL.windows(2).enumerate().map(|(index, ends)| {
            (
                capsule(Bone::Tail(index), ends[1] - ends[0], 0.035),
                spring(18.0 + 3.0 * index as f32),
            )
        });
        let ears = Side::BOTH.map(|side| {
            (capsule(Bone::Ear(side), HEAD_SCALE * head::ear_axis(side), 0.025), spring(45.0))
        });
        let loose: Vec<_> = tail.chain(ears).collect();
        let carriers = [Bone::Pelvis, Bone::Head].map(|bone| capsule(bone, 0.1 * Vec3::Z, 0.1));
        let mut capsules: Vec<_> = loose.iter().map(|part| part.0).chain(carriers).collect();
        capsules.sort_by_key(|&(joint, _)| joint);

        let parents = cat.skeleton.parents();
        let ragdoll = Ragdoll::new(parents, &cat.rest, capsules, &RagdollSettings::default())?;
        let mut swinging = PhysicalState::new(&ragdoll);
        for ((joint, _), drive) in loose {
            swinging.set_weight(&ragdoll, joint, 1.0)?;
            swinging.set_drive(&ragdoll, joint, drive.with_support(1.0))?;
        }
        swinging.reset();
        Ok(Self {
            locomotion: Locomotion::new(cat)?,
            ragdoll,
            swinging,
            physics: PhysicalSettings::default().with_self_collision(false).with_substep_rate(120),
        })
    }
}

/// One roaming cat's state. A clone is a snapshot.
#[derive(Clone, Debug)]
pub struct Roamer {
    /// Its way through the world.
    pub walker: Walker,
    /// Its pose, skin and fur.
    pub character: Character,
    /// What to [`deform`](Character::deform) it with. A step sets the `motion`.
    pub controls: Controls,
    /// Its model pose before the tail and the ears swung.
    pub animated: Vec<Affine3A>,
    physical: PhysicalState,
    scratch: Vec<BodyScratch>,
}

impl Roamer {
    /// At rest at the world's origin.
    pub fn new((cat, roaming): (&Model, &Roaming), character: Character) -> Result<Self> {
        Ok(Self {
            walker: Walker::new(cat)?,
            character,
            controls: Controls::default(),
            animated: cat.rest.clone(),
            physical: roaming.swinging.clone(),
            scratch: roaming.ragdoll.scratch(),
        })
    }

    /// Puts it somewhere else in the world, with its tail, ears and fur as they are.
    pub fn teleport(&mut self, roaming: &Roaming, root: Root) -> Result<()> {
        self.walker.controller.teleport(&roaming.locomotion.database, root)?;
        self.physical.teleport();
        self.character.teleport();
        Ok(())
    }

    /// Writes the character's model pose, for a `stick` velocity in the world.
    pub fn pose(
        &mut self,
        (cat, roaming): (&Model, &Roaming),
        stick: Vec3,
        time_step: Duration,
    ) -> Result<Step> {
        let Self { walker, character, controls, animated, physical, scratch } = self;
        let step =
            walker.step((cat, &roaming.locomotion), stick, time_step, controls, character)?;
        animated.copy_from_slice(&character.model_pose);
        let input = PhysicalInput::new(animated).with_motion(controls.motion);
        let pose = &mut character.model_pose;
        physical.step(&roaming.ragdoll, &roaming.physics, &input, time_step, pose, scratch)?;
        Ok(step)
    }
}
