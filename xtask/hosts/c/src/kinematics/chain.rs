//! FABRIK on a skeleton's joints.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use ff_kinematics::fabrik::{FabrikSettings, Joint, SkeletonChains, SkeletonState};
use glam::Vec3;

use super::FfSolveReport;
use super::lines::{FfDrawLine, pen};
use super::pose::FfPose;
use crate::array::{FfInput, list};
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::object::{Object, create};
use crate::status::{Failure, FfStatus, Result, guard, put, require};
use crate::values::{FfBool, FfSpace, FfVec3};

pub(super) const MAX_BONES: usize = 64;

/// The bone may point anywhere.
pub const FF_LIMIT_FREE: u32 = 0;
/// The bone stays within `max_angle` of `axis`, or of its parent bone's direction if that is zero.
pub const FF_LIMIT_CONE: u32 = 1;
/// The bone turns about `axis`, between the two angles. At zero it points along `reference`, and
/// positive angles turn it toward cross(axis, reference).
pub const FF_LIMIT_HINGE: u32 = 2;

/// How one joint of a chain may turn. Vectors are as they lie in the rest pose; angles are radians.
#[repr(C)]
pub struct FfJointLimit {
    pub joint: u32,
    /// An FF_LIMIT_*.
    pub kind: u32,
    pub axis: FfVec3,
    pub reference: FfVec3,
    pub min_angle: f32,
    pub max_angle: f32,
    /// Whether the twist about the bone's length is held between the next two.
    pub limits_twist: FfBool,
    pub min_twist: f32,
    pub max_twist: f32,
    pub reserved: [u32; 8],
}

impl FfJointLimit {
    pub(super) fn to_joint(&self) -> Result<Joint> {
        check_reserved("limits", &self.reserved)?;
        let (axis, reference) = (self.axis.into(), self.reference.into());
        let joint = match self.kind {
            FF_LIMIT_FREE => Joint::FREE,
            FF_LIMIT_CONE if axis == Vec3::ZERO => Joint::cone(self.max_angle),
            FF_LIMIT_CONE => Joint::cone_about(axis, self.max_angle),
            FF_LIMIT_HINGE => Joint::hinge(axis, reference, self.min_angle..=self.max_angle),
            other => return Err(Failure::unknown("limits.kind", other, "FF_LIMIT_*")),
        };
        let twist = self.min_twist..=self.max_twist;
        Ok(if self.limits_twist == 0 { joint } else { joint.with_twist(twist) })
    }
}

/// How hard a chain's solver tries.
#[repr(C)]
pub struct FfChainSettings {
    /// A tip within this length of its target has arrived.
    pub tolerance: f32,
    pub max_iterations: u32,
    /// An attempt has stalled when an iteration gains less than this length.
    pub stall_threshold: f32,
    /// The most times that a stalled solve starts again from another pose.
    pub max_restarts: u32,
    /// The most radians that a bone turns in a sixtieth of a second, while its targets barely move.
    /// Pi is no limit.
    pub max_turn: f32,
    pub reserved: [u32; 8],
}

mirror!(FfChainSettings, FabrikSettings:
    tolerance, max_iterations, stall_threshold, max_restarts, max_turn);

/// One character's tail, tentacle or tree of joints, solved by FABRIK within limits. It remembers
/// the last frame, so that the next does not pop.
#[derive(Clone)]
pub struct FfChain {
    chains: SkeletonChains<MAX_BONES>,
    state: SkeletonState<MAX_BONES>,
    targets: Targets,
}

/// A point for each of some tips, or none.
#[derive(Clone)]
pub(super) struct Targets {
    points: Vec<Vec3>,
    active: Vec<bool>,
    wanted: Vec<Option<Vec3>>,
}

impl Targets {
    pub(super) fn new(count: usize) -> Self {
        Self {
            points: vec![Vec3::ZERO; count],
            active: vec![true; count],
            wanted: vec![None; count],
        }
    }

    pub(super) fn read(&mut self, targets: &FfInput, active: &FfInput) -> Result<&[Option<Vec3>]> {
        targets.copy_to("targets", &mut self.points)?;
        active.read_optional("active", self.points.len(), &mut self.active)?;
        for (tip, wanted) in self.wanted.iter_mut().enumerate() {
            *wanted = (self.active.get(tip) != Some(&false)).then_some(self.points[tip]);
        }
        Ok(&self.wanted)
    }
}

impl Object for FfChain {
    fn reset(&mut self) {
        self.state.reset();
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_chain_settings_default(space: FfSpace) -> FfChainSettings {
    Mirror::from_rust(FabrikSettings::default().scaled(space.units_per_metre))
}

/// Makes a chain from the joint `root` to each of up to 8 joint indices in `tips`, with up to 64
/// bones in all. Joints without a limit are free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_chain_create(
    rest: Option<&FfPose>,
    root: u32,
    tips: FfInput,
    limits: *const FfJointLimit,
    limit_count: usize,
    result: Option<&mut MaybeUninit<*mut FfChain>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(rest);
            let tips = tips.to_vec("tips")?;
            let mut chains =
                SkeletonChains::new(&rest.parents, &rest.now.model, root as usize, &tips)?;
            // SAFETY: C promises this many limits.
            for limit in unsafe { list("limits", limits, limit_count) }? {
                chains = chains.with_limits(limit.joint as usize, limit.to_joint()?)?;
            }
            Ok(FfChain {
                chains,
                state: SkeletonState::default(),
                targets: Targets::new(tips.len()),
            })
        })
    })
}

/// Brings each tip to its FfVec3 in `targets`. `active` is empty, or has a whole number per tip,
/// with 0 for one that has no target now. `weight` is from 0, which changes nothing, to 1.
#[unsafe(no_mangle)]
pub extern "C" fn ff_chain_step(
    chain: Option<&mut FfChain>,
    settings: Option<&FfChainSettings>,
    targets: FfInput,
    active: FfInput,
    weight: f32,
    seconds: f64,
    pose: Option<&mut FfPose>,
    report: Option<&mut MaybeUninit<FfSolveReport>>,
) -> FfStatus {
    guard(|| {
        require!(chain, settings, pose);
        let FfChain { chains, state, targets: room } = chain;
        let targets = room.read(&targets, &active)?;
        let settings = settings.to_rust("settings")?;
        let (time_step, mut pose) = (duration("seconds", seconds)?, pose.solvable()?);
        put(report, state.step(chains, targets, weight, &settings, time_step, &mut pose)?.into());
        Ok(())
    })
}

/// Draws the chain's bones in white as they lie in `pose`, with its cones in orange and its hinges'
/// arcs in blue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_chain_draw(
    chain: Option<&FfChain>,
    pose: Option<&mut FfPose>,
    draw: FfDrawLine,
    user: *mut c_void,
) -> FfStatus {
    guard(|| {
        require!(chain, pose);
        // SAFETY: C promises a function for its own `user`.
        let pen = unsafe { pen(draw, user) }?;
        Ok(chain.chains.debug_lines(&pose.solvable()?, pen)?)
    })
}
