//! The rays by which an engine tells a character of the ground.

use glam::Vec3;

use super::place::Place;
use crate::Model;

/// How far above and below the model's floor the ground is sought, in hip heights.
const RANGE: [f32; 2] = [1.0, 2.0];

/// A ray for the engine to cast at the ground, in its world. Leave out the character's own colliders.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundRay {
    /// Where it starts.
    pub origin: Vec3,
    /// Down, with unit length.
    pub direction: Vec3,
    /// How far it goes.
    pub length: f32,
    /// For you to set: the point and the normal of what it hits. With `None`, the character stands on the
    /// level floor of its clips.
    pub hit: Option<(Vec3, Vec3)>,
}

impl GroundRay {
    /// The upright ray through a point in model space.
    pub(super) fn through(point: Vec3, model: &Model, place: &Place) -> Self {
        let ([above, below], height) = (RANGE, model.rig.hip_height());
        let top = point.with_y(model.anatomy().floor + above * height);
        let way = place.to_world.transform_vector3(Vec3::NEG_Y * (above + below) * height);
        let (direction, length) = way.normalize_and_length();
        Self { origin: place.to_world.transform_point3(top), direction, length, hit: None }
    }

    /// Its hit in model space, if something can stand on that.
    pub(super) fn ground(&self, place: &Place) -> Option<(Vec3, Vec3)> {
        place.plane(self.hit?).filter(|(_, normal)| normal.y > 0.1)
    }
}
