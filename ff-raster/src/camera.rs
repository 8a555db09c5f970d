//! The camera, and the projection that it gives.

use crate::lanes::{Floats, Vectors};
use fearless_simd::prelude::*;
use glam::{Mat3, Vec2, Vec3, vec2};

/// Which way the scene's axes turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Handedness {
    /// As in glTF, Bevy, Blender and Godot.
    #[default]
    Right,
    /// As in Unreal and Unity.
    Left,
}

/// A level perspective camera. It also says which way is up, and how the axes turn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Camera {
    /// Where the camera is. Default 3 m along +Z.
    pub eye: Vec3,
    /// The point in the middle of the image. Default the origin.
    pub target: Vec3,
    /// The scene's up direction, for the camera, the sky and the ground. Default +Y.
    pub up: Vec3,
    /// The angle from the bottom of the image to its top, 0.001 to 3.1 radians. Default 0.6.
    pub vertical_fov: f32,
    /// Anything nearer along the line of sight is cut away; above 0. There is no far limit.
    /// [`Self::look_at`] makes it a hundredth of the distance to the target.
    pub near: f32,
    /// Default [`Handedness::Right`].
    pub handedness: Handedness,
}

impl Default for Camera {
    fn default() -> Self {
        Self::look_at(Vec3::new(0.0, 0.0, 3.0), Vec3::ZERO)
    }
}

impl Camera {
    /// A camera at `eye` that faces `target`, in any unit of length.
    pub fn look_at(eye: Vec3, target: Vec3) -> Self {
        Self {
            eye,
            target,
            up: Vec3::Y,
            vertical_fov: 0.6,
            near: 0.01 * eye.distance(target),
            handedness: Handedness::Right,
        }
    }

    /// Moves it, without turning it, until it shows all of `points` in an image that is `aspect` times as
    /// wide as it is high. A `margin` of 1 just fits them, and 1.2 leaves a border. With no points it stays.
    #[must_use]
    pub fn framing(self, points: &[Vec3], aspect: f32, margin: f32) -> Self {
        if points.is_empty() {
            return self;
        }
        let back = (self.eye - self.target).normalize();
        let right = perpendicular_to(self.up, back);
        let axes = Mat3::from_cols(right, back.cross(right), back);
        let slope = vec2(aspect, 1.0) * libm::tanf(self.vertical_fov / 2.0) / margin;

        // Slide each side of the view pyramid in until it touches a point; the eye is where they meet.
        let (mut low, mut high, mut depth) = (Vec2::MAX, Vec2::MIN, 0.0);
        for point in points.iter().map(|&point| axes.transpose() * point) {
            low = low.min(point.truncate() - slope * point.z);
            high = high.max(point.truncate() + slope * point.z);
            depth += point.z / points.len() as f32;
        }
        let (middle, distance) = ((low + high) / 2.0, ((high - low) / (2.0 * slope)).max_element());
        let Self { eye, target, near, .. } =
            Self::look_at(axes * middle.extend(distance), axes * middle.extend(depth));
        Self { eye, target, near, ..self }
    }

    /// Multiplies every length by `factor`: 100 turns metres into centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self {
            eye: self.eye * factor,
            target: self.target * factor,
            near: self.near * factor,
            ..self
        }
    }

    setters! {
        with_eye: eye: Vec3,
        with_target: target: Vec3,
        with_up: up: Vec3,
        with_vertical_fov: vertical_fov: f32,
        with_near: near: f32,
        with_handedness: handedness: Handedness,
    }
}

/// A unit vector perpendicular to both unit vectors, also when they are parallel.
pub(crate) fn perpendicular_to(direction: Vec3, up: Vec3) -> Vec3 {
    let side = direction.cross(up);
    if side.length_squared() > 1e-8 {
        return side.normalize();
    }
    let axis = if up.x.abs() < 0.9 { Vec3::X } else { Vec3::Y };
    axis.reject_from_normalized(direction).normalize()
}

/// A camera fitted to an image. View space has x right, y down and z ahead. Screen space counts
/// pixels from the top left corner, and its depth is *nearness*, 1 / z, which is linear there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub eye: Vec3,
    pub right: Vec3,
    pub down: Vec3,
    pub ahead: Vec3,
    /// The scene's up, of unit length.
    pub up: Vec3,
    pub near: f32,
    /// Pixels spanned by one unit of length at unit depth.
    pub focal: f32,
    pub centre: Vec2,
}

impl View {
    pub(crate) fn new(camera: &Camera, pixels: Vec2) -> Self {
        let up = camera.up.normalize();
        let ahead = (camera.target - camera.eye).normalize();
        let side = perpendicular_to(ahead, up);
        Self {
            eye: camera.eye,
            right: if camera.handedness == Handedness::Right { side } else { -side },
            down: ahead.cross(side),
            ahead,
            up,
            near: camera.near,
            focal: 0.5 * pixels.y / libm::tanf(0.5 * camera.vertical_fov),
            centre: 0.5 * pixels,
        }
    }

    /// The same view, with a screen space that counts `side` samples to a pixel.
    pub(crate) fn supersampled(self, side: usize) -> Self {
        Self { focal: self.focal * side as f32, centre: self.centre * side as f32, ..self }
    }

    #[inline(always)]
    pub(crate) fn view_point(&self, point: Vec3) -> Vec3 {
        let offset = point - self.eye;
        Vec3::new(offset.dot(self.right), offset.dot(self.down), offset.dot(self.ahead))
    }

    #[inline(always)]
    pub(crate) fn screen_point(&self, view: Vec3) -> Vec3 {
        let nearness = 1.0 / view.z;
        (view.truncate() * (self.focal * nearness) + self.centre).extend(nearness)
    }

    #[inline(always)]
    pub(crate) fn view_points<S: Simd>(&self, points: Vectors<S>) -> Vectors<S> {
        let offset = points - self.eye;
        Vectors {
            x: offset.along(self.right),
            y: offset.along(self.down),
            z: offset.along(self.ahead),
        }
    }

    #[inline(always)]
    pub(crate) fn screen_points<S: Simd>(&self, view: Vectors<S>) -> Vectors<S> {
        let nearness = 1.0 / view.z;
        let scale = nearness * self.focal;
        Vectors {
            x: view.x * scale + self.centre.x,
            y: view.y * scale + self.centre.y,
            z: nearness,
        }
    }

    /// Whether all that lies between eight points is out of sight, with a margin in the scene's
    /// units and another in pixels.
    #[inline(always)]
    pub(crate) fn misses<S: Simd>(&self, points: Vectors<S>, units: f32, pixels: f32) -> bool {
        let Vectors { x, y, z } = self.view_points(points);
        // Room for rounding, which grows with the distance from the eye.
        let units = units + 1e-6 * (x.abs() + y.abs() + z.abs()).reduce_max();
        let slopes = (self.centre + pixels) * (1.0 / self.focal);
        let (across, down) = (z * slopes.x + units, z * slopes.y + units);
        (z + units).simd_lt(self.near).all_true()
            | x.simd_gt(across).all_true()
            | x.simd_lt(-across).all_true()
            | y.simd_gt(down).all_true()
            | y.simd_lt(-down).all_true()
    }

    /// The step from the eye through a screen position that gains one unit of depth.
    #[inline(always)]
    pub(crate) fn ray(&self, screen: Vec2) -> Vec3 {
        let slope = (screen - self.centre) * (1.0 / self.focal);
        self.right * slope.x + self.down * slope.y + self.ahead
    }

    /// [`Self::ray`] along a row.
    #[inline(always)]
    pub(crate) fn rays<S: Simd>(&self, x: Floats<S>, y: f32) -> Vectors<S> {
        let slope = (x - self.centre.x) * (1.0 / self.focal);
        Vectors::scale(self.right, slope) + self.ray(Vec2::new(self.centre.x, y))
    }
}
