//! Tilts and lowers the body so that every foot can reach its place.

use glam::{Quat, Vec2, Vec3};

use super::Feet;
use crate::IkPose;
use crate::ik_pose::Space;
use crate::turn::{about, try_perpendicular};

/// In leg lengths, the difference in ground height that the legs take up before the pelvis drops
/// in full. It rounds the corner where one foot takes over from another as the lowest.
const GIVE: f32 = 0.03;

/// Where one leg is to go.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Placement {
    pub(super) hip: Vec3,
    /// For the limb's tip.
    pub(super) target: Vec3,
    /// For the limb's tip.
    pub(super) rotation: Quat,
    /// The ground's height above the floor.
    pub(super) ground: f32,
    pub(super) leg_length: f32,
    /// The distance from hip to tip up to which the leg is not eased.
    pub(super) easy_reach: f32,
}

impl Feet {
    pub(super) fn move_pelvis(&self, space: &Space, legs: &[Placement], pose: &mut IkPose<'_>) {
        let up = self.settings.up;
        let count = legs.len() as f32;
        let centre = legs.iter().map(|leg| leg.hip).sum::<Vec3>() / count;
        let leg_length = legs.iter().map(|leg| leg.leg_length).sum::<f32>() / count;
        let tilt = self.tilt(legs, leg_length, pose);
        let tilted = |point: Vec3| centre + tilt * (point - centre);

        // Follow the ground that is lowest for its hip, so that no leg is straighter than animated.
        let needs = legs.iter().map(|leg| leg.ground - (tilted(leg.hip) - leg.hip).dot(up));
        let mean = needs.clone().sum::<f32>() / count;
        let give = GIVE * leg_length;
        let mut rise = mean + give - libm::hypotf(mean - needs.fold(mean, f32::min), give);

        // Then drop as far as any foot needs, such as a locked one that the body is leaving behind.
        for leg in legs {
            let from_target = tilted(leg.hip) - leg.target;
            let across = self.settings.level(from_target).length();
            let highest = libm::sqrtf((leg.easy_reach * leg.easy_reach - across * across).max(0.0));
            if from_target.dot(up) > 0.0 {
                rise = rise.min(highest - from_target.dot(up));
            }
        }
        let limit = self.settings.max_pelvis_shift * leg_length;
        let pelvis = pose.position(self.pelvis);
        pose.shift(space, self.pelvis, tilted(pelvis) - pelvis + up * rise.max(-limit).min(limit));
        pose.turn(&Space::MODEL, self.pelvis, tilt);
        pose.refresh(self.pelvis);
    }

    /// Pitch and roll from the least-squares slopes of the ground over the hips' layout.
    fn tilt(&self, legs: &[Placement], leg_length: f32, pose: &IkPose<'_>) -> Quat {
        let settings = &self.settings;
        let facing = pose.model[self.pelvis].transform_vector3(self.forward);
        let forward = try_perpendicular(settings.up, facing).unwrap_or(settings.forward);
        let side = pose.model[self.pelvis].transform_vector3(self.side);

        let (mut moment, mut spread) = (Vec2::ZERO, Vec2::ZERO);
        for (leg, placement) in self.legs.iter().zip(legs) {
            moment += leg.station * (placement.ground / leg_length.max(f32::MIN_POSITIVE));
            // The constant gives no slope along a line on which the hips are not spread.
            spread += leg.station * leg.station + 1e-3;
        }
        let slopes = (moment / spread).map(libm::atanf);
        let limit = Vec2::splat(settings.max_pelvis_tilt);
        let shares = Vec2::new(settings.pelvis_pitch, settings.pelvis_roll);
        let angles = (slopes * shares).clamp(-limit, limit);
        // A mirrored pose has its sides swapped.
        let roll = angles.y * side.dot(settings.up.cross(forward)).signum();
        about(forward.cross(settings.up), angles.x) * about(forward, roll)
    }
}
