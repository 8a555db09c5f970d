//! A character that catches itself when it is hit, and gets up when it has fallen.

use std::mem::MaybeUninit;
use std::sync::Arc;

use ff_kinematics::physical::{
    Balance, BalanceEvent, BalanceInput, BalancePhase, BalanceRig, BalanceSettings, BalanceState,
    BodyScratch, GetUp, Lying, PhysicalState, Ragdoll,
};
use glam::Affine3A;

use super::control::FfHit;
use super::{
    FfPhysicalInput, FfPhysicalSettings, FfRagdoll, Surroundings, ff_physical_settings_default,
};
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::kinematics::limb::{FfLimb, limbs};
use crate::kinematics::pose::FfPose;
use crate::object::{Object, create};
use crate::status::{Failure, FfStatus, guard, require};
use crate::values::{FfBool, FfMatrix, FfSpace, FfVec3, index_or_none};

/// It follows the animation. The last of a hit may still be fading.
pub const FF_PHASE_STEADY: u32 = 0;
/// It sways, and its feet stay where the animation has them.
pub const FF_PHASE_FLINCH: u32 = 1;
/// It steps to catch itself. From this phase on, let your locomotion come to a stand.
pub const FF_PHASE_STAGGER: u32 = 2;
/// It is falling, or has landed and not yet come to rest.
pub const FF_PHASE_FALL: u32 = 3;
pub const FF_PHASE_DOWN: u32 = 4;
pub const FF_PHASE_GET_UP: u32 = 5;

/// The side that a character lies on, while it is down.
pub const FF_LYING_BACK: u32 = 0;
pub const FF_LYING_FRONT: u32 = 1;
/// The side toward cross(up, forward), which is the left in right-handed axes.
pub const FF_LYING_LEFT: u32 = 2;
pub const FF_LYING_RIGHT: u32 = 3;

pub(crate) fn phase_number(phase: BalancePhase) -> u32 {
    match phase {
        BalancePhase::Flinch => FF_PHASE_FLINCH,
        BalancePhase::Stagger => FF_PHASE_STAGGER,
        BalancePhase::Fall => FF_PHASE_FALL,
        BalancePhase::Down(_) => FF_PHASE_DOWN,
        BalancePhase::GetUp => FF_PHASE_GET_UP,
        _ => FF_PHASE_STEADY,
    }
}

/// The joints of a character that balances, and the floor that its rest pose stands on.
#[repr(C)]
pub struct FfBalanceRig<'a> {
    /// Up to 8, in left and right pairs. With none, it skids where it would step.
    pub legs: *const Option<&'a FfLimb>,
    pub leg_count: usize,
    /// Up to 4 arms or wings, of three joints each.
    pub arms: *const Option<&'a FfLimb>,
    pub arm_count: usize,
    /// The top of the spine.
    pub chest: u32,
    /// Or -1.
    pub head: i32,
    pub up: FfVec3,
    pub forward: FfVec3,
    /// The floor's height: a length.
    pub floor: f32,
    pub reserved: [u32; 15],
}

/// How a character keeps its balance. The defaults suit any body, since its size sets its pace.
#[repr(C)]
pub struct FfBalanceSettings {
    pub physical: FfPhysicalSettings,
    /// The greatest level force that helps it to stay up, as a share of its weight.
    pub max_help: f32,
    /// How hard it braces in a fall, from 0 for limp to 1.
    pub brace: f32,
    /// The share of that which it keeps once it has landed.
    pub tension: f32,
    pub gets_up: FfBool,
    /// The seconds that it lies still first.
    pub down_time: f32,
    pub reserved: [u32; 8],
}

mirror!(FfBalanceSettings, BalanceSettings: physical, max_help, brace, tension, gets_up, down_time);

/// What one step did.
#[repr(C)]
pub struct FfBalanceStep {
    /// How the character has moved itself. Multiply its model-to-world transform by this, on the right
    /// for column vectors, and leave it out of the next input's `motion`.
    pub motion: FfMatrix,
    /// An FF_PHASE_*.
    pub phase: u32,
    /// An FF_LYING_*, if it is down.
    pub lying: u32,
    /// The feet that came down: bit 0 for the first leg, and so on.
    pub footsteps: u32,
    /// Whether its trunk or its head met the ground.
    pub landed: FfBool,
    pub reserved: [u32; 12],
}

/// One character's balance. It has a ragdoll of its own, so step it in place of an FfRagdoll.
#[derive(Clone)]
pub struct FfBalance {
    assets: Arc<(Ragdoll, Balance)>,
    get_ups: Vec<GetUp>,
    state: BalanceState,
    spare: Vec<Affine3A>,
    scratch: Vec<BodyScratch>,
    surroundings: Surroundings,
}

impl Object for FfBalance {
    fn reset(&mut self) {
        self.state = BalanceState::new(PhysicalState::new(&self.assets.0));
    }

    fn teleport(&mut self) {
        self.state.teleport();
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_balance_settings_default(space: FfSpace) -> FfBalanceSettings {
    let usual = Mirror::from_rust(BalanceSettings::default());
    FfBalanceSettings { physical: ff_physical_settings_default(space), ..usual }
}

/// Makes a steady character with a copy of a ragdoll's bodies, of which the first is the pelvis.
/// `rest` is the pose that the ragdoll was made from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_balance_create(
    ragdoll: Option<&FfRagdoll>,
    rest: Option<&FfPose>,
    rig: Option<&FfBalanceRig<'_>>,
    result: Option<&mut MaybeUninit<*mut FfBalance>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(ragdoll, rest, rig);
            check_reserved("rig", &rig.reserved)?;
            // SAFETY: C promises this many pointers, each null or valid.
            let (legs, arms) = unsafe {
                (limbs("legs", rig.legs, rig.leg_count)?, limbs("arms", rig.arms, rig.arm_count)?)
            };
            let joints = BalanceRig::new(&legs, rig.chest as usize)
                .with_arms(&arms)
                .with_head(rig.head.try_into().ok());
            let joints = joints
                .with_up(rig.up.into())
                .with_forward(rig.forward.into())
                .with_floor(rig.floor);
            let ragdoll = ragdoll.ragdoll.clone();
            let balance = Balance::new(&ragdoll, &rest.now.model, &joints)?;
            Ok(FfBalance {
                get_ups: Vec::new(),
                state: BalanceState::new(PhysicalState::new(&ragdoll)),
                spare: rest.now.model.clone(),
                scratch: ragdoll.scratch(),
                surroundings: Surroundings::default(),
                assets: Arc::new((ragdoll, balance)),
            })
        })
    })
}

/// Offers an animation to get up by, as its `first` and `last` poses and its `duration` in seconds. If
/// it goes from lying to standing, `get_up` gets its number for ff_balance_wanted_clip, and otherwise
/// -1, so you can offer all that you have. With none, it gets up by poses of its own.
#[unsafe(no_mangle)]
pub extern "C" fn ff_balance_add_get_up(
    balance: Option<&mut FfBalance>,
    first: Option<&FfPose>,
    last: Option<&FfPose>,
    duration: f64,
    get_up: Option<&mut MaybeUninit<i32>>,
) -> FfStatus {
    guard(|| {
        require!(balance, first, last, get_up);
        let ((ragdoll, shape), ends) = (&*balance.assets, [&first.now.model[..], &last.now.model]);
        let found = GetUp::new(ragdoll, shape, ends, self::duration("duration", duration)?)?;
        get_up.write(index_or_none(found.map(|_| balance.get_ups.len())));
        balance.get_ups.extend(found);
        Ok(())
    })
}

/// Writes which `get_up` animation the next step of `seconds` needs sampled, or -1, and at what `time`.
#[unsafe(no_mangle)]
pub extern "C" fn ff_balance_wanted_clip(
    balance: Option<&FfBalance>,
    settings: Option<&FfBalanceSettings>,
    seconds: f64,
    get_up: Option<&mut MaybeUninit<i32>>,
    time: Option<&mut MaybeUninit<f64>>,
) -> FfStatus {
    guard(|| {
        require!(balance, settings, get_up, time);
        let wanted = balance
            .state
            .wanted_clip(&settings.to_rust("settings")?, duration("seconds", seconds)?);
        get_up.write(index_or_none(wanted.map(|it| it.0)));
        time.write(wanted.map_or(0.0, |it| it.1.as_secs_f64()));
        Ok(())
    })
}

/// Strikes it. The impulse decides whether it flinches, staggers or falls.
#[unsafe(no_mangle)]
pub extern "C" fn ff_balance_hit(balance: Option<&mut FfBalance>, hit: Option<&FfHit>) -> FfStatus {
    guard(|| {
        require!(balance, hit);
        Ok(balance.state.hit(&balance.assets.0, &hit.to_hit()?)?)
    })
}

/// Shoves the chest of the last step's `pose`. `velocity` is what the blow would give a person, in
/// metres a second whatever your unit: 1 makes any character stagger, and 4 fells it.
#[unsafe(no_mangle)]
pub extern "C" fn ff_balance_shove(
    balance: Option<&mut FfBalance>,
    settings: Option<&FfBalanceSettings>,
    pose: Option<&FfPose>,
    velocity: FfVec3,
) -> FfStatus {
    guard(|| {
        require!(balance, settings, pose);
        let (ragdoll, shape) = &*balance.assets;
        let hit = shape.shove(
            ragdoll,
            &settings.to_rust("settings")?,
            &pose.now.model,
            velocity.into(),
        )?;
        Ok(balance.state.hit(ragdoll, &hit)?)
    })
}

/// Makes it fall in the next step, whether or not it has been hit.
#[unsafe(no_mangle)]
pub extern "C" fn ff_balance_knock_down(balance: Option<&mut FfBalance>) -> FfStatus {
    guard(|| {
        require!(balance);
        balance.state.knock_down();
        Ok(())
    })
}

/// Moves on by one frame, and changes `pose`, which is fresh from the animation. While nothing of a hit
/// shows, that is left alone. `clip_pose` is what ff_balance_wanted_clip asked for, or null. With no
/// `ground` in `input`, it stands on the rig's floor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_balance_step(
    balance: Option<&mut FfBalance>,
    settings: Option<&FfBalanceSettings>,
    input: Option<&FfPhysicalInput<'_>>,
    clip_pose: *const FfPose,
    seconds: f64,
    pose: *mut FfPose,
    result: Option<&mut MaybeUninit<FfBalanceStep>>,
) -> FfStatus {
    guard(|| {
        if !pose.is_null() && pose.cast_const() == clip_pose {
            return Err(Failure::invalid("`pose` and `clip_pose` are the same object"));
        }
        // SAFETY: C promises that each is null or valid, and they are two objects.
        let (pose, clip_pose) = unsafe { (pose.as_mut(), clip_pose.as_ref()) };
        require!(balance, settings, input, pose, result);
        let (settings, time_step) = (settings.to_rust("settings")?, duration("seconds", seconds)?);
        let FfBalance { assets, get_ups, state, spare, scratch, surroundings } = balance;
        let (ragdoll, shape) = &**assets;
        pose.check_reversible()?;
        pose.replace_model(|animated, balanced| {
            let world = BalanceInput::new(surroundings.read(input, ragdoll, animated)?)
                .with_get_ups(get_ups);
            let world = world.with_clip_pose(clip_pose.map_or(&[], |pose| &pose.now.model));
            let step = state.step(
                (ragdoll, shape),
                &settings,
                &world,
                time_step,
                balanced,
                (spare, scratch),
            )?;
            let footstep = |event: &BalanceEvent| {
                if let BalanceEvent::Footstep(leg) = event { 1 << leg } else { 0 }
            };
            result.write(FfBalanceStep {
                motion: step.motion.into(),
                phase: phase_number(state.phase()),
                lying: match state.phase() {
                    BalancePhase::Down(Lying::Front) => FF_LYING_FRONT,
                    BalancePhase::Down(Lying::Left) => FF_LYING_LEFT,
                    BalancePhase::Down(Lying::Right) => FF_LYING_RIGHT,
                    _ => FF_LYING_BACK,
                },
                footsteps: step.events().iter().fold(0, |legs, event| legs | footstep(event)),
                landed: step.events().contains(&BalanceEvent::Landed).into(),
                reserved: [0; 12],
            });
            Ok(())
        })
    })
}
