//! What the host knows of an anatomy.

use std::ffi::c_char;

use ff_rig::{Corrections, LimbCorrection};
use glam::Vec3;

use crate::array::list;
use crate::convert::check_reserved;
use crate::status::Result;
use crate::text;
use crate::values::FfSpace;

/// Some joints, by name. With `names` null they are not given, which differs from there being none.
#[repr(C)]
pub struct FfNames {
    pub names: *const *const c_char,
    pub count: usize,
}

/// The parts of an anatomy that you give. Whatever is null is found, in the light of the rest.
#[repr(C)]
pub struct FfCorrections<'a> {
    /// Give it if you know it. No shape can show that a space is left-handed.
    pub space: Option<&'a FfSpace>,
    pub hips: *const c_char,
    pub head: *const c_char,
    /// From above the hips to the chest.
    pub spine: FfNames,
    pub neck: FfNames,
    /// From base to tip.
    pub tail: FfNames,
    /// Joints that, with all below them, are only carried.
    pub props: FfNames,
    /// Joints that are no part of the body.
    pub controls: FfNames,
    /// All the legs, each from its top to its tip.
    pub legs: *const FfNames,
    pub leg_count: usize,
    pub arms: *const FfNames,
    pub arm_count: usize,
    pub wings: *const FfNames,
    pub wing_count: usize,
    pub reserved: [u32; 32],
}

impl FfNames {
    fn read(&self, name: &str) -> Result<Option<Vec<String>>> {
        // SAFETY: only C makes an `FfNames`, and it promises this many strings.
        (!self.names.is_null())
            .then(|| unsafe { text::several(name, self.names, self.count) })
            .transpose()
    }
}

/// `limbs` must be as for [`list`].
unsafe fn limbs(
    name: &str,
    limbs: *const FfNames,
    count: usize,
) -> Result<Option<Vec<LimbCorrection>>> {
    let limb = |joints: &FfNames| Ok(LimbCorrection::new(joints.read(name)?.unwrap_or_default()));
    // SAFETY: the caller vouches for the memory.
    (!limbs.is_null())
        .then(|| unsafe { list(name, limbs, count) }?.iter().map(limb).collect())
        .transpose()
}

/// A null struct corrects nothing.
pub(crate) fn corrections_from(given: Option<&FfCorrections<'_>>) -> Result<Corrections> {
    let mut corrections = Corrections::default();
    let Some(given) = given else { return Ok(corrections) };
    check_reserved("corrections", &given.reserved)?;
    if let Some(space) = given.space {
        let [left, up, forward] = [space.left, space.up, space.forward].map(Vec3::from);
        (corrections.up, corrections.forward) = (Some(up), Some(forward));
        corrections.is_left_handed = up.cross(forward).dot(left) < 0.0;
        corrections.unit = Some(1.0 / space.units_per_metre);
    }
    (corrections.spine, corrections.neck) = (given.spine.read("spine")?, given.neck.read("neck")?);
    corrections.tail = given.tail.read("tail")?;
    corrections.props = given.props.read("props")?.unwrap_or_default();
    corrections.controls = given.controls.read("controls")?.unwrap_or_default();
    // SAFETY: only C makes an `FfCorrections`, and it promises these strings and lists, or null.
    unsafe {
        (corrections.hips, corrections.head) =
            (text::optional(given.hips), text::optional(given.head));
        corrections.legs = limbs("legs", given.legs, given.leg_count)?;
        corrections.arms = limbs("arms", given.arms, given.arm_count)?;
        corrections.wings = limbs("wings", given.wings, given.wing_count)?;
    }
    Ok(corrections)
}
