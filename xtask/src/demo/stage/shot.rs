//! Places the camera and the floor around any model.

use std::time::Duration;

use anyhow::Result;
use ff_raster::{Camera, Ground, Lighting};
use furfiend_kit::{Character, Controls, Model};
use glam::{Vec3, vec3};

/// A long lens, which flatters faces. In radians.
const VERTICAL_FOV: f32 = 0.42;
/// How many poses of a clip the framing looks at.
const CLIP_SAMPLES: u32 = 24;

/// Where the camera stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shot {
    /// The whole character, from in front and to one side.
    Full,
    /// Close on the head.
    Face,
    /// Side on, close on the trunk.
    Flank,
}

impl Shot {
    /// Every one, in order.
    pub const ALL: [Self; 3] = [Self::Full, Self::Face, Self::Flank];

    /// As it is spelt on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Face => "face",
            Self::Flank => "flank",
        }
    }
}

/// What surrounds the characters in a picture.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    /// The point of view.
    pub camera: Camera,
    /// The lights.
    pub lighting: Lighting,
    /// A level floor.
    pub ground: Option<Ground>,
    /// The box that the shadow maps cover. It is fixed, so that shadows do not crawl.
    pub shadow_bounds: Option<(Vec3, Vec3)>,
}

impl Stage {
    /// Frames a model so that the shot holds it all through its clip. `size` is in pixels.
    pub fn around(model: &Model, clip: Option<usize>, shot: Shot, size: [u32; 2]) -> Result<Self> {
        let poses = sampled_surfaces(model, clip)?;
        let everything = poses.concat();
        let featured = featured_vertices(model, shot);
        let subject: Vec<_> =
            poses.iter().flat_map(|pose| featured.iter().map(|&vertex| pose[vertex])).collect();
        let (toward_camera, margin) = match shot {
            Shot::Full => (vec3(0.86, 0.08, 1.0), 1.27),
            Shot::Face => (vec3(0.26, 0.06, 1.0), 1.3),
            Shot::Flank => (vec3(1.0, 0.08, 0.05), 1.25),
        };
        let camera =
            Self::camera_on(&subject, model.anatomy().facing() * toward_camera, margin, size);
        // Clips let a toe dip through the floor now and then, so the lowest pose would lift the rest.
        let mut soles: Vec<_> = poses.iter().map(|pose| bounds(pose).0.y).collect();
        soles.sort_by(f32::total_cmp);
        let mut stage = Self::with_floor_under(&everything, camera);
        if let Some(ground) = &mut stage.ground {
            ground.centre.y = soles[soles.len() / 2];
        }
        Ok(stage)
    }

    /// A camera that shows all of `points` from a direction. A `margin` of 1 just fits them.
    pub fn camera_on(points: &[Vec3], toward_camera: Vec3, margin: f32, size: [u32; 2]) -> Camera {
        let camera = Camera::look_at(toward_camera, Vec3::ZERO).with_vertical_fov(VERTICAL_FOV);
        camera.framing(points, size[0] as f32 / size[1] as f32, margin)
    }

    /// A floor at the lowest of `points`, and shadows that cover them with room for fur and sway.
    pub fn with_floor_under(points: &[Vec3], camera: Camera) -> Self {
        let (low, high) = bounds(points);
        let extent = (high - low).max_element();
        // Low enough to reach under a brow, and leave a catchlight.
        let studio = Lighting::default();
        let key = studio.key.with_direction(vec3(-0.5, 0.48, 0.72));
        Self {
            camera,
            lighting: studio.with_key(key),
            ground: Some(Ground::new(low.midpoint(high).with_y(low.y), 1.8 * extent)),
            shadow_bounds: Some((
                low - vec3(0.1, 0.01, 0.06) * extent,
                high + vec3(0.1, 0.06, 0.06) * extent,
            )),
        }
    }
}

fn bounds(points: &[Vec3]) -> (Vec3, Vec3) {
    points
        .iter()
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), &point| (low.min(point), high.max(point)))
}

/// The skinned vertices at even times through a clip, or once at rest.
fn sampled_surfaces(model: &Model, clip: Option<usize>) -> Result<Vec<Vec<Vec3>>> {
    let controls = Controls::default().with_clip(clip).with_idle(false);
    let (samples, step) = match clip {
        Some(clip) => (CLIP_SAMPLES, model.clips[clip].duration() / CLIP_SAMPLES),
        None => (1, Duration::ZERO),
    };
    let mut character = Character::bare(model, 0)?;
    let mut sample = || {
        character.animate(model, &controls, step)?;
        character.skin(model)?;
        Ok(character.surface.positions().to_vec())
    };
    (0..samples).map(|_| sample()).collect()
}

/// The vertices that a shot is about. A rig that lacks the part is shown whole.
fn featured_vertices(model: &Model, shot: Shot) -> Vec<usize> {
    let roles = &model.roles;
    let is_featured = |joint| match shot {
        Shot::Full => true,
        Shot::Face => roles.head.is_some_and(|head| model.is_below(joint, head)),
        Shot::Flank => roles
            .pelvis
            .iter()
            .chain(&roles.spine)
            .chain(&roles.chest)
            .chain(&roles.neck)
            .any(|&trunk| trunk == joint),
    };
    let shares = model.per_vertex(|joint| f32::from(is_featured(joint)));
    let vertices = 0..shares.len();
    let featured: Vec<_> = vertices.clone().filter(|&vertex| shares[vertex] > 0.5).collect();
    if featured.len() < 4 { vertices.collect() } else { featured }
}
