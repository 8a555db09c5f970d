//! FABRIK without a skeleton.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use ff_kinematics::fabrik::{Base, Bone, Joint, Posture, Socket, Structure, Target};
use glam::Vec3;

use super::FfSolveReport;
use super::chain::{FfChainSettings, FfJointLimit, MAX_BONES, Targets};
use super::lines::{FfDrawLine, pen};
use crate::array::{FfInput, FfOutput, list};
use crate::convert::{Mirror, check_reserved, duration};
use crate::object::{Object, create};
use crate::status::{Failure, FfStatus, Result, guard, put, require};
use crate::values::{FfQuat, FfVec3};

/// A chain starts at its first point, which only ff_posture_set_base moves.
pub const FF_BASE_FIXED: u32 = 0;
/// It drags its first point behind it.
pub const FF_BASE_FREE: u32 = 1;
/// It starts at the end of a bone of an earlier chain, which carries it.
pub const FF_BASE_ATTACHED: u32 = 2;
/// The same, but it pulls that bone too, so that several tips can bend one spine.
pub const FF_BASE_BRANCH: u32 = 3;

/// One chain of bones, as it lies at rest.
#[repr(C)]
pub struct FfChainShape {
    /// An FfVec3 for its start, and one for the end of each bone.
    pub points: FfInput,
    /// Each `joint` counts this chain's bones from 0. Bones without a limit are free.
    pub limits: *const FfJointLimit,
    pub limit_count: usize,
    /// An FF_BASE_*.
    pub base: u32,
    /// If it starts on another chain, the index of that, and of the bone in it.
    pub host_chain: u32,
    pub host_bone: u32,
    pub reserved: [u32; 9],
}

impl FfChainShape {
    fn add_to(&self, structure: &mut Structure<MAX_BONES>) -> Result {
        check_reserved("chain", &self.reserved)?;
        let points: Vec<Vec3> = self.points.to_vec("points")?;
        let bone =
            |ends: &[Vec3]| Bone::new(ends[1] - ends[0], ends[0].distance(ends[1]), Joint::FREE);
        let mut bones = Vec::from_iter(points.windows(2).map(bone));
        // SAFETY: only C makes an `FfChainShape`, and it promises this many limits.
        for limit in unsafe { list("limits", self.limits, self.limit_count) }? {
            let missing =
                || Failure::invalid(format!("a limit is for bone {}, which it lacks", limit.joint));
            bones.get_mut(limit.joint as usize).ok_or_else(missing)?.joint = limit.to_joint()?;
        }
        let start = points.first().copied().unwrap_or_default();
        let socket = Socket::End { chain: self.host_chain as usize, bone: self.host_bone as usize };
        let base = match self.base {
            FF_BASE_FIXED => Base::Fixed(start),
            FF_BASE_FREE => Base::Free(start),
            FF_BASE_ATTACHED => Base::Attached(socket),
            FF_BASE_BRANCH => Base::Branch(socket),
            other => return Err(Failure::unknown("base", other, "FF_BASE_*")),
        };
        structure.add_chain(base, &bones)?;
        Ok(())
    }
}

/// A rope, a robot's arm or a tree of chains that needs no skeleton, solved by FABRIK within limits.
/// Its places are in any space that you like. Each step starts from the last.
#[derive(Clone)]
pub struct FfPosture {
    structure: Arc<Structure<MAX_BONES>>,
    posture: Posture<MAX_BONES>,
    targets: Targets,
}

impl Object for FfPosture {
    fn reset(&mut self) {
        self.posture.reset(&self.structure);
    }
}

/// Makes a posture of chains at rest, with up to 64 bones in all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_posture_create(
    chains: *const FfChainShape,
    chain_count: usize,
    result: Option<&mut MaybeUninit<*mut FfPosture>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            let mut structure = Structure::new();
            // SAFETY: C promises this many chains.
            for (at, chain) in unsafe { list("chains", chains, chain_count) }?.iter().enumerate() {
                chain.add_to(&mut structure).map_err(|it| it.within(format!("`chains[{at}]`")))?;
            }
            let (posture, targets) = (Posture::new(&structure), Targets::new(chain_count));
            Ok(FfPosture { structure: Arc::new(structure), posture, targets })
        })
    })
}

/// Moves a fixed or free base, and all that hangs from it. `rotation` counts from the rest pose.
#[unsafe(no_mangle)]
pub extern "C" fn ff_posture_set_base(
    posture: Option<&mut FfPosture>,
    chain: u32,
    position: FfVec3,
    rotation: FfQuat,
) -> FfStatus {
    guard(|| {
        require!(posture);
        let FfPosture { structure, posture, .. } = posture;
        Ok(posture.set_base(structure, chain as usize, position.into(), rotation.into())?)
    })
}

/// Brings each chain's tip to its FfVec3 in `targets`. `active` is empty, or has a whole number per
/// chain, with 0 for one that has no target, such as a spine that only follows its branches.
#[unsafe(no_mangle)]
pub extern "C" fn ff_posture_step(
    posture: Option<&mut FfPosture>,
    settings: Option<&FfChainSettings>,
    targets: FfInput,
    active: FfInput,
    seconds: f64,
    report: Option<&mut MaybeUninit<FfSolveReport>>,
) -> FfStatus {
    guard(|| {
        require!(posture, settings);
        let (settings, time_step) = (settings.to_rust("settings")?, duration("seconds", seconds)?);
        let FfPosture { structure, posture, targets: room } = posture;
        for (chain, target) in room.read(&targets, &active)?.iter().enumerate() {
            posture.set_target(chain, target.map_or(Target::None, Target::Own))?;
        }
        put(report, posture.step(structure, None, &settings, time_step)?.into());
        Ok(())
    })
}

/// Writes every bone, chain by chain and from base to tip: an FfVec3 for its start and for its end,
/// and an FfQuat for its rotation from rest. Any of the arrays may be empty.
#[unsafe(no_mangle)]
pub extern "C" fn ff_posture_get(
    posture: Option<&FfPosture>,
    starts: FfOutput,
    ends: FfOutput,
    rotations: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(posture);
        let bones = || posture.posture.segments(&posture.structure);
        let count = bones().count();
        let (starts, ends) = (starts.optional("starts", count)?, ends.optional("ends", count)?);
        rotations.optional("rotations", count)?.write(bones().map(|bone| bone.rotation));
        starts.write(bones().map(|bone| bone.start));
        ends.write(bones().map(|bone| bone.end));
        Ok(())
    })
}

/// Draws its bones and limits, as ff_chain_draw does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_posture_draw(
    posture: Option<&FfPosture>,
    draw: FfDrawLine,
    user: *mut c_void,
) -> FfStatus {
    guard(|| {
        require!(posture);
        // SAFETY: C promises a function for its own `user`.
        let pen = unsafe { pen(draw, user) }?;
        Ok(posture.posture.debug_lines(&posture.structure, pen)?)
    })
}
