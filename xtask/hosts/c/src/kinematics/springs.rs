//! Tails, ears, hair and skirts that swing.

use std::mem::MaybeUninit;
use std::sync::Arc;

use ff_kinematics::springs::{
    LooseKind, Spring, SpringCollider, SpringInput, SpringJoint, SpringState, Springs,
};

use super::FfGroundHit;
use super::pose::FfPose;
use crate::array::{FfInput, list};
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::object::{Object, create};
use crate::resting_skin::FfRestingSkin;
use crate::status::{FfStatus, Result, guard, require};
use crate::values::{FfMatrix, FfVec3, motion_from};

/// How the tip of one bone is drawn to where the animation, and the bones above it, put it.
#[repr(C)]
pub struct FfSpringSettings {
    /// The hertz at which it would swing with no damping, from 0 to 30.
    pub frequency: f32,
    /// The seconds in which a swing dies down by half.
    pub half_life: f32,
    /// The share of the swing of the bones above that turns it too. At 1 a long chain cracks like a
    /// whip.
    pub follow: f32,
    /// The share of its damping that is against the air. With more, it trails, and streams in the wind.
    pub drag: f32,
    /// The share of the character's motion through the world that it feels.
    pub inertia: f32,
    /// In lengths per second squared. A pose has its sag already, so it is usually zero.
    pub gravity: FfVec3,
    /// The most radians by which it bends from the bone above, beyond the animation.
    pub max_angle: f32,
    /// Of the ball at its tip that meets colliders and the ground: a length.
    pub radius: f32,
    pub reserved: [u32; 6],
}

mirror!(FfSpringSettings, Spring: frequency, half_life, follow, drag, inertia, gravity, max_angle, radius);

/// A joint that swings. All below it go along.
#[repr(C)]
pub struct FfSpringJoint {
    /// The colliders that its tip passes through: bit 0 of the first number for the first, and so on.
    pub ignored: [u64; 2],
    pub joint: u32,
    /// Where its bone ends, at rest.
    pub tip: FfVec3,
    pub settings: FfSpringSettings,
}

/// The joints that can swing, as ff_anatomy_joints finds them, and what they meet. Any of it may be
/// empty or null.
#[repr(C)]
pub struct FfLooseJoints<'a> {
    /// Joint indices. A tail keeps its shape, an ear only bounces, and hair or cloth hangs.
    pub tail: FfInput,
    pub ears: FfInput,
    pub hair: FfInput,
    /// The skin's FfCapsule list at rest, and the index of each one's joint. They give the last bones
    /// their length, and hair something to lie on.
    pub capsules: FfInput,
    pub capsule_joints: FfInput,
    /// With a skin, no joint swings so far as to tear it.
    pub skin: Option<&'a FfRestingSkin>,
    pub reserved: [u32; 16],
}

/// What surrounds the springs in one step.
#[repr(C)]
pub struct FfSpringsInput<'a> {
    /// From this frame's model space to the last frame's. Null if the character has not moved.
    pub motion: Option<&'a FfMatrix>,
    /// The air's velocity, in lengths per second.
    pub wind: FfVec3,
    /// No tip swings lower into it than it is animated.
    pub ground: FfGroundHit,
    pub reserved: [u32; 7],
}

/// One character's springs. They move alike at any frame rate.
#[derive(Clone)]
pub struct FfSprings {
    springs: Arc<Springs>,
    state: SpringState,
}

impl Object for FfSprings {
    fn reset(&mut self) {
        self.state.reset();
    }

    fn teleport(&mut self) {
        self.state.teleport();
    }
}

impl From<Springs> for FfSprings {
    fn from(springs: Springs) -> Self {
        Self { state: SpringState::new(&springs), springs: Arc::new(springs) }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_spring_settings_default() -> FfSpringSettings {
    Mirror::from_rust(Spring::default())
}

/// Makes springs that suit a body's tail, ears and hair, with no tuning.
#[unsafe(no_mangle)]
pub extern "C" fn ff_springs_fit(
    rest: Option<&FfPose>,
    loose: Option<&FfLooseJoints<'_>>,
    up: FfVec3,
    result: Option<&mut MaybeUninit<*mut FfSprings>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(rest, loose);
            check_reserved("loose", &loose.reserved)?;
            let mut joints = Vec::new();
            for (name, indices, kind) in [
                ("tail", &loose.tail, LooseKind::Tail),
                ("ears", &loose.ears, LooseKind::Ear),
                ("hair", &loose.hair, LooseKind::Hair),
            ] {
                joints
                    .extend(indices.to_vec::<usize>(name)?.into_iter().map(|joint| (joint, kind)));
            }
            let owners =
                loose.capsule_joints.to_exact_vec("capsule_joints", loose.capsules.len())?;
            let capsules =
                Vec::from_iter(owners.into_iter().zip(loose.capsules.to_vec("capsules")?));
            let (parents, model) = (&rest.parents, &rest.now.model);
            let mut springs = Springs::fit(parents, model, joints, &capsules, up.into())?;
            if let Some(skin) = loose.skin {
                springs = springs.narrowed_for(model, &skin.read(parents.len())?.for_solvers())?;
            }
            Ok(springs.into())
        })
    })
}

/// Makes springs with settings of your own. `colliders` has up to 128 of FfCapsule, as they lie in
/// `rest`, and `collider_joints` the index of the joint that carries each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_springs_create(
    rest: Option<&FfPose>,
    joints: *const FfSpringJoint,
    joint_count: usize,
    colliders: FfInput,
    collider_joints: FfInput,
    result: Option<&mut MaybeUninit<*mut FfSprings>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(rest);
            let joint = |given: &FfSpringJoint| {
                let ignored = u128::from(given.ignored[0]) | u128::from(given.ignored[1]) << 64;
                let spring = given.settings.to_rust("settings")?;
                Ok(SpringJoint::new(given.joint as usize, given.tip.into(), spring)
                    .with_colliders(!ignored))
            };
            // SAFETY: C promises this many joints.
            let joints = unsafe { list("joints", joints, joint_count) }?.iter().map(joint);
            let owners = collider_joints.to_exact_vec("collider_joints", colliders.len())?;
            let colliders = owners.into_iter().zip(colliders.to_vec("colliders")?);
            let colliders = colliders.map(|(joint, capsule)| SpringCollider::new(joint, capsule));
            let (joints, colliders) = (joints.collect::<Result<_>>()?, colliders.collect());
            Ok(Springs::new(&rest.parents, &rest.now.model, joints, colliders)?.into())
        })
    })
}

/// Swings the joints of `pose`. Call it last, after any other solver and any physics.
#[unsafe(no_mangle)]
pub extern "C" fn ff_springs_step(
    springs: Option<&mut FfSprings>,
    input: Option<&FfSpringsInput<'_>>,
    seconds: f64,
    pose: Option<&mut FfPose>,
) -> FfStatus {
    guard(|| {
        require!(springs, input, pose);
        check_reserved("input", &input.reserved)?;
        let air = SpringInput::default()
            .with_motion(motion_from(input.motion))
            .with_wind(input.wind.into());
        let (air, time_step) =
            (air.with_ground(input.ground.plane()), duration("seconds", seconds)?);
        pose.check_reversible()?;
        pose.replace_model(|animated, swung| {
            swung.copy_from_slice(animated);
            Ok(springs.state.step(&*springs.springs, &air, time_step, swung)?)
        })
    })
}
