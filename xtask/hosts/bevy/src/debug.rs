//! Debug lines, as gizmos.

use bevy::color::palettes::css::{AQUA, LIME, RED, YELLOW};
use bevy::gizmos::config::GizmoConfigStore;
use bevy::prelude::*;
use furfiend_kit::ff_kinematics::skeleton_lines;
use furfiend_kit::ff_mesh::pose_capsules;

use crate::FurfiendSystems;
use crate::body::Body;

/// Draws a character's bones, the capsules that its fur collides with, and its ground rays. The lines are
/// default gizmos, so set their `depth_bias` to −1 to see them through the skin.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Body)]
pub struct DebugLines;

pub(crate) fn plugin(app: &mut App) {
    let is_wanted = resource_exists::<GizmoConfigStore>.and_then(any_with_component::<DebugLines>);
    app.add_systems(PostUpdate, draw.after(FurfiendSystems::Pose).run_if(is_wanted));
}

fn draw(mut gizmos: Gizmos, bodies: Query<&Body, With<DebugLines>>) {
    for live in bodies.iter().filter_map(|body| body.live.as_deref()) {
        let (model, to_world) = (&live.built.model, live.hosted.model_to_world());
        let (pose, place) =
            (&live.hosted.character.model_pose, |point| to_world.transform_point3(point));
        // A pose that cannot be drawn has been logged by the step.
        let bone = |from, to, _| gizmos.line(place(from), place(to), YELLOW);
        skeleton_lines(model.skeleton.parents(), pose, Vec3::ONE, bone).ok();

        let mut capsules = vec![default(); model.capsules.len()];
        pose_capsules(&model.capsules, pose, &mut capsules).ok();
        for (start, end, radius) in capsules {
            let (start, end) = (place(start), place(end));
            let turn = Quat::from_rotation_arc(Vec3::Y, (end - start).normalize_or(Vec3::Y));
            let capsule =
                Capsule3d::new(radius * to_world.matrix3.x_axis.length(), start.distance(end));
            gizmos
                .primitive_3d(&capsule, Isometry3d::new(start.midpoint(end), turn), AQUA)
                .resolution(4);
        }
        for ray in &live.hosted.rays {
            match ray.hit {
                Some((point, _)) => gizmos.line(ray.origin, point, LIME),
                None => gizmos.ray(ray.origin, ray.direction * ray.length, RED),
            }
        }
    }
}
