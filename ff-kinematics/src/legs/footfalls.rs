//! Tells when each foot comes down, from its height alone, so that it works on any clip.

use glam::Affine3A;

use super::{Legs, MAX_LEGS};
use crate::{Error, check};

/// In leg lengths: how far a foot must rise to count as lifted, and fall again to count as landing.
const LIFT: f32 = 0.025;
const DROP: f32 = 0.015;
/// A falling foot has landed this near to the height that it left. Higher up, it must have stopped
/// falling, and be under the second height.
const NEAR: [f32; 2] = [0.01, 0.12];

/// Which of one character's feet are in the air. A copy is a snapshot.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Footfalls {
    feet: [Option<Foot>; MAX_LEGS],
}

/// Heights above the floor, in leg lengths.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Foot {
    /// The last two, since a foot that trembles can rise in one frame as it falls.
    last: [f32; 2],
    /// The lowest of its last stance.
    lowest: f32,
    /// The highest of this swing, while it is lifted.
    highest: Option<f32>,
}

impl Footfalls {
    /// Gives the index of each leg whose foot came down since the last step. `model` is this frame's
    /// pose on the level floor of the clips, before any [`Feet`](crate::Feet) have moved it.
    ///
    /// # Errors
    ///
    /// If the legs are not chains in this pose, or it is not finite. The state is then untouched.
    pub fn step(
        &mut self,
        legs: &Legs,
        parents: &[i16],
        model: &[Affine3A],
    ) -> Result<impl Iterator<Item = usize> + use<>, Error> {
        check::rest_pose(parents, model)?;
        legs.check(parents, model)?;
        let mut landed = [false; MAX_LEGS];
        for ((sole, foot), landed) in legs.soles.iter().zip(&mut self.feet).zip(&mut landed) {
            // Toes may barely clear the floor, so the heel counts too.
            let joints = sole.joints().map(|joint| model[joint]);
            let height = sole
                .height_at(&legs.settings, &joints)
                .midpoint(legs.settings.height(sole.heel(&joints)));
            let height = (height / sole.limb.length(model).max(f32::MIN_POSITIVE)).clamp(-1e3, 1e3);
            *landed = foot
                .get_or_insert(Foot { last: [height; 2], lowest: height, highest: None })
                .lands(height);
        }
        Ok((0..MAX_LEGS).filter(move |&leg| landed[leg]))
    }
}

impl Foot {
    fn lands(&mut self, height: f32) -> bool {
        let has_stopped = self.last.iter().all(|&last| height >= last);
        self.last = [height, self.last[0]];
        let Some(highest) = self.highest else {
            self.lowest = self.lowest.min(height);
            self.highest = Some(height).filter(|_| height > self.lowest.max(0.0) + LIFT);
            return false;
        };
        let is_near =
            height < self.lowest.clamp(0.0, NEAR[1]) + NEAR[0] || (has_stopped && height < NEAR[1]);
        let lands = is_near && height < highest - DROP;
        (self.lowest, self.highest) =
            if lands { (height, None) } else { (self.lowest, Some(highest.max(height))) };
        lands
    }
}
