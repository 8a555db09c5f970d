//! Choosing the joints that get a capsule.

use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::patch::Patch;
use super::scatter::scatter;
use super::{CapsuleSettings, JointCapsule, transformed};
use crate::{Error, Skin};

/// Fewer spots than this do not show a shape.
const MIN_SPOTS: usize = 8;

/// Fits at most one capsule to each skin joint, in the order of their joints in the model pose.
///
/// A joint owns the surface on which it has the most weight. Its capsule comes as close to that as
/// it can without standing out of the skin anywhere. A joint that owns too little, or only a flat or
/// hollow patch with nothing behind it, gets none. Either winding works.
pub fn fit_capsules(skin: &Skin, settings: &CapsuleSettings) -> Result<Vec<JointCapsule>, Error> {
    settings.validate()?;
    let spots = scatter(skin.mesh());
    let mut counts = vec![0; skin.pose_indices().len()];
    for spot in &spots {
        counts[spot.joint] += 1;
    }
    let enough = MIN_SPOTS.max((settings.min_share * spots.len() as f32) as usize);
    let mut joints: Vec<_> = (0..counts.len()).filter(|&joint| counts[joint] >= enough).collect();
    joints.sort_by_key(|&joint| Reverse(counts[joint]));

    let fit = |joint: usize| {
        let capsule = Patch::new(&spots, joint)?.fit(settings.coverage)?;
        let (start, end, radius) = transformed(&skin.inverse_binds()[joint], capsule);
        Some(JointCapsule { joint: skin.pose_indices()[joint], start, end, radius })
    };
    let mut capsules: Vec<_> =
        joints.into_iter().filter_map(fit).take(settings.max_capsules).collect();
    capsules.sort_by_key(|capsule| capsule.joint);
    Ok(capsules)
}
