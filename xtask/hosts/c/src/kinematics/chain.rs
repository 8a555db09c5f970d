//! FABRIK on a skeleton's joints.

use std::mem::MaybeUninit;

use ff_kinematics::fabrik::{FabrikSettings, Joint, SkeletonChains, SkeletonState};
use glam::Vec3;

use super::FfSolveReport;
use super::pose::FfPose;
use crate::array::{FfInput, list};
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::object::{Object, create};
use crate::status::{Failure, FfStatus, Result, guard, put, require};
use crate::values::{FfBool, FfSpace, FfVec3};

const MAX_BONES: usize = 64;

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
    fn to_joint(&self) -> Result<Joint> {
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
    tip_count: usize,
    points: Vec<Vec3>,
    active: Vec<bool>,
    targets: Vec<Option<Vec3>>,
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
                tip_count: tips.len(),
                points: Vec::new(),
                active: Vec::with_capacity(tips.len()),
                targets: Vec::new(),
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
        targets.read_exactly("targets", chain.tip_count, &mut chain.points)?;
        active.read_optional("active", chain.tip_count, &mut chain.active)?;
        let FfChain { chains, state, points, active, targets, .. } = chain;
        active.resize(points.len(), true);
        targets.clear();
        targets.extend(points.iter().zip(active).map(|(&point, active)| active.then_some(point)));
        let settings = settings.to_rust("settings")?;
        let (time_step, mut pose) = (duration("seconds", seconds)?, pose.solvable()?);
        put(report, state.step(chains, targets, weight, &settings, time_step, &mut pose)?.into());
        Ok(())
    })
}
