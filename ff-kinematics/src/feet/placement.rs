//! Where one leg is to go, and what gives way when a locked foot is out of its reach.
//!
//! First the pelvis sinks a little, then the heel lifts, and last the foot is dragged.

use glam::{Quat, Vec3};

use super::FeetSettings;
use crate::turn::{about, direction};

/// The share of the length that softness keeps in hand which a locked leg may use.
const LOCKED_STRETCH: f32 = 0.5;

/// Where one leg is to go.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Placement {
    pub(super) hip: Vec3,
    /// For the limb's tip.
    pub(super) target: Vec3,
    /// For the limb's tip.
    pub(super) rotation: Quat,
    /// From the joint that is held still to the limb's tip.
    pub(super) heel: Vec3,
    /// What `target` would be with no lock.
    pub(super) unlocked: Vec3,
    /// How far the lock holds the foot from its animated place.
    pub(super) slip: Vec3,
    /// How fast that grows, while the foot is locked.
    pub(super) slip_velocity: Option<Vec3>,
    /// The ground's height above the floor.
    pub(super) ground: f32,
    pub(super) leg_length: f32,
    /// The distance from hip to tip up to which the leg is not eased.
    pub(super) easy_reach: f32,
}

impl Placement {
    /// How far a hip may rise, or must drop, for the leg to reach `target` with ease.
    pub(super) fn headroom(&self, settings: &FeetSettings, hip: Vec3, target: Vec3) -> f32 {
        let (above, across) = ((hip - target).dot(settings.up), settings.level(hip - target));
        let squared = self.easy_reach * self.easy_reach - across.length_squared();
        if above > 0.0 { crate::float::sqrt(squared.max(0.0)) - above } else { f32::INFINITY }
    }

    /// Brings a locked foot within reach of the hip, which is now at `hip`. Gives the rotation of
    /// the heel's lift, and the share of the slip that is kept.
    pub(super) fn hold(&mut self, settings: &FeetSettings, hip: Vec3) -> (Quat, f32) {
        let reach = self.easy_reach + LOCKED_STRETCH * (self.leg_length - self.easy_reach).max(0.0);
        let (mut lift, mut kept) = (Quat::IDENTITY, 1.0);
        // Ground that is out of reach is no fault of the lock's.
        let reach = reach.max(hip.distance(self.unlocked));
        if hip.distance(self.target) > reach {
            lift = self.heel_lift(settings, hip, reach);
            self.target += lift * self.heel - self.heel;
            self.rotation = lift * self.rotation;
            kept = self.slip_within(hip, reach);
            self.target -= self.slip * (1.0 - kept);
        }
        self.easy_reach = self.easy_reach.max(hip.distance(self.target));
        (lift, kept)
    }

    /// The least pitch about the toe that brings the tip within `reach`, or as near as it can.
    fn heel_lift(&self, settings: &FeetSettings, hip: Vec3, reach: f32) -> Quat {
        let Some(axis) = direction(self.heel.cross(settings.up)) else { return Quat::IDENTITY };
        // At a pitch of a, |to_hip − heel|² = |to_hip|² + |heel|² − 2 swing cos(a − nearest).
        let to_hip = hip - (self.target - self.heel);
        let (along, across) = (to_hip.dot(self.heel), to_hip.dot(axis.cross(self.heel)));
        let (swing, nearest) = (libm::hypotf(along, across), libm::atan2f(across, along));
        let excess = to_hip.length_squared() + self.heel.length_squared() - reach * reach;
        let pitch = nearest - libm::acosf((excess / (2.0 * swing)).clamp(-1.0, 1.0));
        // `max` also turns the NaN of a foot with no size into no lift.
        about(axis, pitch.max(0.0).min(settings.max_heel_lift))
    }

    /// The largest share of the slip, up to all of it, that leaves the tip within `reach`.
    fn slip_within(&self, hip: Vec3, reach: f32) -> f32 {
        let (free, squared) = (self.target - self.slip - hip, self.slip.length_squared());
        let along = free.dot(self.slip);
        let room = along * along + squared * (reach * reach - free.length_squared());
        let share = (crate::float::sqrt(room.max(0.0)) - along) / squared;
        if share.is_nan() { 1.0 } else { share.clamp(0.0, 1.0) }
    }
}
