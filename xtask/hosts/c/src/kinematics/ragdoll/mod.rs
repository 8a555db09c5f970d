//! Physical animation: making a ragdoll, and stepping it.

pub(crate) mod balance;
mod control;

use std::mem::MaybeUninit;

use ff_kinematics::physical::{
    BodyScratch, BoneKind, Collider, PhysicalInput, PhysicalSettings, PhysicalState, Ragdoll,
    RagdollSettings,
};
use glam::{Affine3A, Vec3};

use super::FfGroundHit;
use super::pose::FfPose;
use crate::array::{FfInput, list};
use crate::bone::*;
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::object::{Object, create};
use crate::resting_skin::FfRestingSkin;
use crate::status::{Failure, FfStatus, Result, guard, require};
use crate::values::{FfBool, FfCapsule, FfMatrix, FfQuat, FfSpace, FfVec3, motion_from};

/// How bodies are made from capsules.
#[repr(C)]
pub struct FfRagdollSettings {
    /// The whole character's, in any unit, which impulses and forces then share.
    pub mass: f32,
    /// Multiplies the swing and twist of ball joints, from 0 to 2.5.
    pub flexibility: f32,
    /// Whether the joints of a limb that are bent at rest become hinges.
    pub hinges: FfBool,
    pub reserved: [u32; 8],
}

mirror!(FfRagdollSettings, RagdollSettings: mass, flexibility, hinges);

/// How a ragdoll is stepped. A "size" is the longest side of the box around its resting capsules.
#[repr(C)]
pub struct FfPhysicalSettings {
    /// In lengths per second squared.
    pub gravity: FfVec3,
    /// Coulomb's coefficient for every contact.
    pub friction: f32,
    pub self_collision: FfBool,
    /// Substeps per second, whatever the frame rate.
    pub substep_rate: u32,
    /// The most seconds that one step simulates. The rest of a hitch is skipped.
    pub max_step: f32,
    /// The fewest seconds in which a weight or a drive crosses its range.
    pub blend_time: f32,
    /// It sleeps once no part averages more sizes per second than this.
    pub sleep_speed: f32,
    /// The seconds over which that average is taken.
    pub sleep_time: f32,
    /// A move of more sizes than this in one step is a teleport.
    pub teleport_distance: f32,
    pub reserved: [u32; 8],
}

mirror!(FfPhysicalSettings, PhysicalSettings:
    gravity, friction, self_collision, substep_rate, max_step, blend_time, sleep_speed, sleep_time,
    teleport_distance);

/// A collider that is its `capsule`.
pub const FF_COLLIDER_CAPSULE: u32 = 0;
/// Everything behind the plane through `centre` with this `normal`.
pub const FF_COLLIDER_PLANE: u32 = 1;
/// A box with a `centre`, a `rotation` and a `half_size`.
pub const FF_COLLIDER_BOX: u32 = 2;

/// A solid that pushes a ragdoll, and is not pushed back.
#[repr(C)]
pub struct FfCollider {
    /// An FF_COLLIDER_*, which says which fields count.
    pub kind: u32,
    pub capsule: FfCapsule,
    pub centre: FfVec3,
    pub normal: FfVec3,
    pub rotation: FfQuat,
    pub half_size: FfVec3,
    /// Lengths per second through the world, along the model's axes.
    pub velocity: FfVec3,
    pub reserved: [u32; 4],
}

impl FfCollider {
    fn to_collider(&self) -> Result<Collider> {
        check_reserved("colliders", &self.reserved)?;
        let centre = self.centre.into();
        let collider = match self.kind {
            FF_COLLIDER_CAPSULE => Collider::capsule(self.capsule.into()),
            FF_COLLIDER_PLANE => Collider::plane(centre, self.normal.into()),
            FF_COLLIDER_BOX => {
                Collider::cuboid(centre, self.rotation.into(), self.half_size.into())
            }
            other => return Err(Failure::unknown("colliders.kind", other, "FF_COLLIDER_*")),
        };
        Ok(collider.with_velocity(self.velocity.into()))
    }
}

/// A ragdoll's surroundings in one step.
#[repr(C)]
pub struct FfPhysicalInput<'a> {
    /// From this frame's model space to the last frame's. Null if the character has not moved.
    pub motion: Option<&'a FfMatrix>,
    pub ground: FfGroundHit,
    /// For uneven ground: empty, or an FfGroundHit per joint, which replaces `ground` for its body.
    pub ground_hits: FfInput,
    pub colliders: *const FfCollider,
    pub collider_count: usize,
    pub reserved: [u32; 16],
}

/// The arrays of an `FfPhysicalInput`, as the library takes them.
#[derive(Clone, Default)]
struct Surroundings {
    colliders: Vec<Collider>,
    joint_hits: Vec<Option<(Vec3, Vec3)>>,
    body_hits: Vec<Option<(Vec3, Vec3)>>,
}

impl Surroundings {
    fn read<'a>(
        &'a mut self,
        input: &FfPhysicalInput<'_>,
        ragdoll: &Ragdoll,
        animated: &'a [Affine3A],
    ) -> Result<PhysicalInput<'a>> {
        check_reserved("input", &input.reserved)?;
        let Self { colliders, joint_hits, body_hits } = self;
        colliders.clear();
        // SAFETY: only C makes an `FfPhysicalInput`, and it promises this many colliders.
        for collider in unsafe { list("colliders", input.colliders, input.collider_count) }? {
            colliders.push(collider.to_collider()?);
        }
        input.ground_hits.read_optional("ground_hits", animated.len(), joint_hits)?;
        body_hits.clear();
        body_hits
            .extend(ragdoll.view().bodies().iter().filter_map(|body| joint_hits.get(body.joint)));
        let world = PhysicalInput::new(animated).with_motion(motion_from(input.motion));
        Ok(world
            .with_ground(input.ground.plane())
            .with_ground_hits(body_hits)
            .with_colliders(colliders))
    }
}

/// One character's physical animation. It starts with FF_PROFILE_ANIMATED.
#[derive(Clone)]
pub struct FfRagdoll {
    ragdoll: Ragdoll,
    state: PhysicalState,
    scratch: Vec<BodyScratch>,
    surroundings: Surroundings,
}

impl From<Ragdoll> for FfRagdoll {
    fn from(ragdoll: Ragdoll) -> Self {
        let (state, scratch) = (PhysicalState::new(ragdoll.view()), ragdoll.scratch());
        Self { ragdoll, state, scratch, surroundings: Surroundings::default() }
    }
}

impl Object for FfRagdoll {
    fn reset(&mut self) {
        self.state.reset();
    }

    fn teleport(&mut self) {
        self.state.teleport();
    }
}

/// A character of 70 kg.
#[unsafe(no_mangle)]
pub extern "C" fn ff_ragdoll_settings_default() -> FfRagdollSettings {
    Mirror::from_rust(RagdollSettings::default())
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_physical_settings_default(space: FfSpace) -> FfPhysicalSettings {
    let settings = PhysicalSettings::default().scaled(space.units_per_metre);
    Mirror::from_rust(settings.with_gravity(space.turn(settings.gravity)))
}

/// Makes a body for each joint index in `joints`, from the FfCapsule at the same place in
/// `capsules`, as it lies in `rest`. Limits come from the skeleton's shape. There may be up to 128
/// bodies.
#[unsafe(no_mangle)]
pub extern "C" fn ff_ragdoll_create(
    rest: Option<&FfPose>,
    joints: FfInput,
    capsules: FfInput,
    settings: Option<&FfRagdollSettings>,
    result: Option<&mut MaybeUninit<*mut FfRagdoll>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(rest, settings);
            let capsules = capsules.to_exact_vec("capsules", joints.len())?;
            let bodies = joints.to_vec("joints")?.into_iter().zip(capsules);
            let settings = settings.to_rust("settings")?;
            Ok(Ragdoll::new(&rest.parents, &rest.now.model, bodies, &settings)?.into())
        })
    })
}

/// Makes a body for each of `bones`, as an FfAnatomyInfo lists them, with the shape of its skin. Knees
/// and elbows are hinges even if they are straight at rest, and no joint turns so far as to tear the
/// skin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_ragdoll_fit(
    rest: Option<&FfPose>,
    bones: *const FfBone,
    bone_count: usize,
    skin: Option<&FfRestingSkin>,
    settings: Option<&FfRagdollSettings>,
    result: Option<&mut MaybeUninit<*mut FfRagdoll>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(rest, skin, settings);
            // SAFETY: C promises this many bones.
            let bones = unsafe { list("bones", bones, bone_count) }?;
            let bones = bones.iter().map(bone_kind).collect::<Result<Vec<_>>>()?;
            let (parents, settings) = (&rest.parents, settings.to_rust("settings")?);
            let skin = skin.read(parents.len())?;
            Ok(Ragdoll::for_skin(parents, &rest.now.model, bones, &skin.for_solvers(), &settings)?
                .into())
        })
    })
}

fn bone_kind(bone: &FfBone) -> Result<(usize, BoneKind)> {
    let kind = match bone.kind {
        FF_BONE_TRUNK => BoneKind::Trunk,
        FF_BONE_NECK => BoneKind::Neck,
        FF_BONE_TAIL => BoneKind::Tail,
        FF_BONE_HIP => BoneKind::Hip,
        FF_BONE_SHOULDER => BoneKind::Shoulder,
        FF_BONE_HINGE => BoneKind::Hinge(bone.bend.into()),
        FF_BONE_EXTREMITY => BoneKind::Extremity,
        FF_BONE_PROP => BoneKind::Prop,
        other => return Err(Failure::unknown("bones.kind", other, "FF_BONE_*")),
    };
    Ok((bone.joint as usize, kind))
}

/// Simulates one frame, and mixes the bodies into `pose`, which is fresh from the animation. Call
/// it while physics is off too, so that the bodies know the animation's velocity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_ragdoll_step(
    ragdoll: Option<&mut FfRagdoll>,
    settings: Option<&FfPhysicalSettings>,
    input: Option<&FfPhysicalInput<'_>>,
    seconds: f64,
    pose: Option<&mut FfPose>,
) -> FfStatus {
    guard(|| {
        require!(ragdoll, settings, input, pose);
        let (settings, time_step) = (settings.to_rust("settings")?, duration("seconds", seconds)?);
        let FfRagdoll { ragdoll, state, scratch, surroundings } = ragdoll;
        // A pose with no local form must be refused now, before the state has moved on.
        pose.check_reversible()?;
        pose.replace_model(|animated, simulated| {
            let world = surroundings.read(input, ragdoll, animated)?;
            Ok(state.step(ragdoll.view(), &settings, &world, time_step, simulated, scratch)?)
        })
    })
}
