//! How a game tells its characters of the ground.

use bevy::prelude::*;
use furfiend_kit::GroundRay;

/// The few rays by which a character finds the ground in this frame. Cast them with your physics engine,
/// in [`FurfiendSystems::Ground`](crate::FurfiendSystems::Ground). If you do not, it stands on a level floor.
///
/// ```
/// use bevy::prelude::*;
/// use bevy_furfiend::prelude::*;
///
/// fn find_ground(mut characters: Query<&mut GroundRays>) {
///     let (point, slope) = (Vec3::ZERO, InfinitePlane3d::new(vec3(0.2, 1.0, 0.0)));
///     for mut rays in &mut characters {
///         rays.cast(|ray, length| {
///             let distance = ray.intersect_plane(point, slope).filter(|&it| it <= length)?;
///             Some((distance, *slope.normal))
///         });
///     }
/// }
///
/// # let mut app = App::new();
/// app.add_systems(PostUpdate, find_ground.in_set(FurfiendSystems::Ground));
/// ```
#[derive(Component, Clone, Debug, Default)]
pub struct GroundRays(pub(crate) Vec<GroundRay>);

impl GroundRays {
    /// Calls `cast` with each ray in the world, and its length. It gives the distance to the hit and the
    /// normal there. Leave out the character's own colliders. Of several calls, the nearest hit counts.
    pub fn cast(&mut self, mut cast: impl FnMut(Ray3d, f32) -> Option<(f32, Vec3)>) {
        for ray in &mut self.0 {
            let Ok(direction) = Dir3::new(ray.direction) else { continue };
            let length = ray.hit.map_or(ray.length, |(point, _)| point.distance(ray.origin));
            let hit = cast(Ray3d::new(ray.origin, direction), length).filter(|hit| hit.0 <= length);
            ray.hit = hit
                .map(|(distance, normal)| (ray.origin + direction * distance, normal))
                .or(ray.hit);
        }
    }
}
