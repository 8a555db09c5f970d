//! Physical animation: profiles, weights, drives and hits.

use ff_kinematics::physical::{Drive, Hit, Profile, Space};
use glam::Vec3;

use super::FfRagdoll;
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::status::{Failure, FfStatus, Result, guard, require};
use crate::values::FfVec3;

/// Physics is off until a hit.
pub const FF_PROFILE_ANIMATED: u32 = 0;
/// Limp.
pub const FF_PROFILE_RAGDOLL: u32 = 1;
/// Soft physics on one joint and all below it, such as a tail.
pub const FF_PROFILE_BELOW_BONE: u32 = 2;
/// Light physics that adds lag and jiggle.
pub const FF_PROFILE_SECONDARY_MOTION: u32 = 3;

/// A drive turns against the parent body, as a muscle does.
pub const FF_DRIVE_LOCAL: u32 = 0;
/// A drive turns against the world, as a puppeteer does.
pub const FF_DRIVE_WORLD: u32 = 1;

/// Damped springs that pull one body toward its animated pose. Strengths suit any mass and unit.
#[repr(C)]
pub struct FfDrive {
    /// Toward the animated rotation, per second squared.
    pub orientation: f32,
    /// Toward the animated angular velocity, per second.
    pub angular_velocity: f32,
    /// Toward the animated position, per second squared.
    pub position: f32,
    /// Toward the animated velocity, per second.
    pub velocity: f32,
    /// The most force, in your units of mass and length.
    pub max_force: f32,
    /// The most torque, in the same.
    pub max_torque: f32,
    /// The share of the body's weight that the drive carries.
    pub support: f32,
    /// An FF_DRIVE_*.
    pub space: u32,
    pub reserved: [u32; 4],
}

impl Mirror<Space> for u32 {
    fn from_rust(space: Space) -> Self {
        if space == Space::World { FF_DRIVE_WORLD } else { FF_DRIVE_LOCAL }
    }

    fn to_rust(&self, name: &str) -> Result<Space> {
        match *self {
            FF_DRIVE_LOCAL => Ok(Space::Local),
            FF_DRIVE_WORLD => Ok(Space::World),
            other => Err(Failure::unknown(name, other, "FF_DRIVE_*")),
        }
    }
}

mirror!(FfDrive, Drive:
    orientation, angular_velocity, position, velocity, max_force, max_torque, support, space);

/// A blow to one bone.
#[repr(C)]
pub struct FfHit {
    /// One with no body passes it to the nearest body above.
    pub joint: u32,
    /// Where, in the last step's model space.
    pub point: FfVec3,
    /// Mass times lengths per second.
    pub impulse: FfVec3,
    /// How far the struck body's drive slackens, from 0 to 1 for limp.
    pub weakening: f32,
    /// The distance at which others slacken half as much, as a share of the ragdoll's size.
    pub radius: f32,
    /// Seconds in which half of the weakening passes.
    pub half_life: f32,
    pub reserved: [u32; 4],
}

impl FfHit {
    pub(super) fn to_hit(&self) -> Result<Hit> {
        check_reserved("hit", &self.reserved)?;
        let mut hit = Hit::new(self.joint as usize, self.point.into(), self.impulse.into());
        (hit.weakening, hit.radius, hit.half_life) = (self.weakening, self.radius, self.half_life);
        Ok(hit)
    }
}

/// A limp drive.
#[unsafe(no_mangle)]
pub extern "C" fn ff_drive_default() -> FfDrive {
    Mirror::from_rust(Drive::default())
}

/// The usual reaction. Set the joint, the point and the impulse.
#[unsafe(no_mangle)]
pub extern "C" fn ff_hit_default() -> FfHit {
    let Hit { weakening, radius, half_life, .. } = Hit::new(0, Vec3::ZERO, Vec3::ZERO);
    let zero = FfVec3::default();
    FfHit { joint: 0, point: zero, impulse: zero, weakening, radius, half_life, reserved: [0; 4] }
}

/// Gives every body the weight and drive of an FF_PROFILE_*, over `seconds`. Only
/// FF_PROFILE_BELOW_BONE reads `joint`.
#[unsafe(no_mangle)]
pub extern "C" fn ff_ragdoll_set_profile(
    ragdoll: Option<&mut FfRagdoll>,
    profile: u32,
    joint: u32,
    seconds: f64,
) -> FfStatus {
    guard(|| {
        require!(ragdoll);
        let profile = match profile {
            FF_PROFILE_ANIMATED => Profile::Animated,
            FF_PROFILE_RAGDOLL => Profile::Ragdoll,
            FF_PROFILE_BELOW_BONE => Profile::BelowBone(joint as usize),
            FF_PROFILE_SECONDARY_MOTION => Profile::SecondaryMotion,
            other => return Err(Failure::unknown("profile", other, "FF_PROFILE_*")),
        };
        let time = duration("seconds", seconds)?;
        Ok(ragdoll.state.fade_to_profile(ragdoll.ragdoll.view(), profile, time)?)
    })
}

/// Moves one joint's weight, from 0 for animated to 1 for simulated, over `seconds`.
#[unsafe(no_mangle)]
pub extern "C" fn ff_ragdoll_set_weight(
    ragdoll: Option<&mut FfRagdoll>,
    joint: u32,
    weight: f32,
    seconds: f64,
) -> FfStatus {
    guard(|| {
        require!(ragdoll);
        let time = duration("seconds", seconds)?;
        Ok(ragdoll.state.fade_weight(ragdoll.ragdoll.view(), joint as usize, weight, time)?)
    })
}

/// Sets one joint's drive.
#[unsafe(no_mangle)]
pub extern "C" fn ff_ragdoll_set_drive(
    ragdoll: Option<&mut FfRagdoll>,
    joint: u32,
    drive: Option<&FfDrive>,
) -> FfStatus {
    guard(|| {
        require!(ragdoll, drive);
        let drive = drive.to_rust("drive")?;
        Ok(ragdoll.state.set_drive(ragdoll.ragdoll.view(), joint as usize, drive)?)
    })
}

/// Multiplies every drive: 0 is limp, and 1 is as given.
#[unsafe(no_mangle)]
pub extern "C" fn ff_ragdoll_set_strength(
    ragdoll: Option<&mut FfRagdoll>,
    strength: f32,
) -> FfStatus {
    guard(|| {
        require!(ragdoll);
        Ok(ragdoll.state.set_strength(strength)?)
    })
}

/// Weakens the drives around a bone, pushes it, and lets the character recover, under any profile.
#[unsafe(no_mangle)]
pub extern "C" fn ff_ragdoll_hit(ragdoll: Option<&mut FfRagdoll>, hit: Option<&FfHit>) -> FfStatus {
    guard(|| {
        require!(ragdoll, hit);
        Ok(ragdoll.state.hit(ragdoll.ragdoll.view(), &hit.to_hit()?)?)
    })
}
