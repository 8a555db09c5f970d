//! From stick input to a trajectory, and keeping the animated character near it.

use std::mem::MaybeUninit;

use ff_motionmatch::{AdjustSettings, Root, Steering, SteeringSettings, adjust_root, clamp_root};

use crate::array::{FfInput, FfOutput};
use crate::convert::{Mirror, duration, mirror};
use crate::object::{Object, create};
use crate::status::{FF_ERROR_LENGTH, Failure, FfStatus, guard, require};
use crate::values::FfRoot;
use crate::values::{FfSpace, FfVec3};

const MAX_TIMES: usize = 16;

/// How quickly steering answers the stick.
#[repr(C)]
pub struct FfSteeringSettings {
    /// Seconds until half of a change in velocity is made.
    pub velocity_half_life: f32,
    /// Seconds until half of a turn is made.
    pub facing_half_life: f32,
    pub up: FfVec3,
    /// The way that a character with no rotation faces.
    pub forward: FfVec3,
    pub reserved: [u32; 8],
}

mirror!(FfSteeringSettings, SteeringSettings: velocity_half_life, facing_half_life, up, forward);

/// How the animated character is kept near the game's.
#[repr(C)]
pub struct FfAdjustSettings {
    /// Seconds to close half of the distance.
    pub position_half_life: f32,
    /// Seconds to close half of the angle.
    pub facing_half_life: f32,
    /// The most distance added, per distance that the animation moves.
    pub move_share: f32,
    /// The most turn added, per angle that the animation turns.
    pub turn_share: f32,
    /// The tightest curve into which straight travel is bent: a length.
    pub turn_radius: f32,
    /// Beyond this length the character is dragged, even if its feet slide.
    pub max_distance: f32,
    /// The same, in radians.
    pub max_angle: f32,
    pub reserved: [u32; 8],
}

mirror!(FfAdjustSettings, AdjustSettings:
    position_half_life, facing_half_life, move_share, turn_share, turn_radius, max_distance,
    max_angle);

/// The game's own idea of where one character is in the world, moved by stick input.
#[derive(Clone)]
pub struct FfSteering {
    steering: Steering,
    settings: SteeringSettings,
}

impl Object for FfSteering {
    fn reset(&mut self) {
        // Its own place has passed the same checks already.
        _ = self.steering.teleport(&self.settings, self.steering.root());
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_steering_settings_default(space: FfSpace) -> FfSteeringSettings {
    let settings = SteeringSettings::default();
    Mirror::from_rust(settings.with_up(space.up.into()).with_forward(space.forward.into()))
}

/// Makes steering that is at rest at `root`. To teleport, make another.
#[unsafe(no_mangle)]
pub extern "C" fn ff_steering_create(
    settings: Option<&FfSteeringSettings>,
    root: FfRoot,
    result: Option<&mut MaybeUninit<*mut FfSteering>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(settings);
            let (mut steering, settings) = (Steering::default(), settings.to_rust("settings")?);
            steering.teleport(&settings, root.into())?;
            Ok(FfSteering { steering, settings })
        })
    })
}

/// Moves on toward a `velocity` in the world, in lengths per second, and writes where it now is.
/// With a null `facing` it turns the way of that velocity.
#[unsafe(no_mangle)]
pub extern "C" fn ff_steering_step(
    steering: Option<&mut FfSteering>,
    velocity: FfVec3,
    facing: Option<&FfVec3>,
    seconds: f64,
    root: Option<&mut MaybeUninit<FfRoot>>,
) -> FfStatus {
    guard(|| {
        require!(steering, root);
        let facing = facing.map(|&facing| facing.into());
        steering.steering.step(
            &steering.settings,
            velocity.into(),
            facing,
            duration("seconds", seconds)?,
        )?;
        root.write(steering.steering.root().into());
        Ok(())
    })
}

/// Takes the position and velocity in the world that your collisions left.
#[unsafe(no_mangle)]
pub extern "C" fn ff_steering_correct(
    steering: Option<&mut FfSteering>,
    position: FfVec3,
    velocity: FfVec3,
) -> FfStatus {
    guard(|| {
        require!(steering);
        Ok(steering.steering.correct(position.into(), velocity.into())?)
    })
}

/// Writes an FfRoot for each of up to 16 `times`, in seconds from now, if the stick stays as it is.
#[unsafe(no_mangle)]
pub extern "C" fn ff_steering_predict(
    steering: Option<&FfSteering>,
    times: FfInput,
    trajectory: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(steering);
        let mut room = [0.0; MAX_TIMES];
        let too_many = || Failure::new(FF_ERROR_LENGTH, "`times` has more than 16 elements");
        let wanted = room.get_mut(..times.len()).ok_or_else(too_many)?;
        times.copy_to("times", wanted)?;
        trajectory.writer("trajectory", wanted.len())?.copy(&steering.steering.predict(wanted)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_adjust_settings_default(space: FfSpace) -> FfAdjustSettings {
    Mirror::from_rust(AdjustSettings::default().scaled(space.units_per_metre))
}

/// Eases the animated `root` toward the game's `target`, by a share of the step's `motion`, so that
/// a standing character does not slide. Then drags it to within the settings' distance and angle.
#[unsafe(no_mangle)]
pub extern "C" fn ff_root_adjust(
    root: Option<&mut FfRoot>,
    settings: Option<&FfAdjustSettings>,
    target: FfRoot,
    motion: FfRoot,
    seconds: f64,
) -> FfStatus {
    guard(|| {
        require!(root, settings);
        let (settings, time_step) = (settings.to_rust("settings")?, duration("seconds", seconds)?);
        let mut adjusted = Root::from(*root);
        adjust_root(&mut adjusted, &settings, target.into(), motion.into(), time_step)?;
        clamp_root(&mut adjusted, &settings, target.into())?;
        *root = adjusted.into();
        Ok(())
    })
}
