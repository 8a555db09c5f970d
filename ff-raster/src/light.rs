//! What surrounds the subject: lights, background and ground.

use crate::camera::View;
use glam::Vec3;

/// The axes in which a light's direction is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum LightSpace {
    /// X to the image's right, Y to its top and Z towards the viewer, whatever the scene's axes.
    #[default]
    Camera,
    /// The scene's own axes.
    World,
}

/// A distant light. The default is white, from the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Light {
    /// Points *towards* the light; any length but zero.
    pub direction: Vec3,
    /// The axes of `direction`.
    pub space: LightSpace,
    /// The linear colour that a matt white surface shows when it faces the light; 0 or more.
    pub colour: Vec3,
    /// How dark its shadows are, 0 to 1. Default 1.
    pub shadow: f32,
}

impl Default for Light {
    fn default() -> Self {
        Self::from_camera(Vec3::Z, Vec3::ONE)
    }
}

impl Light {
    /// No light.
    pub const OFF: Self = Self::from_camera(Vec3::Z, Vec3::ZERO);

    /// A light that turns with the camera: see [`LightSpace::Camera`].
    pub const fn from_camera(direction: Vec3, colour: Vec3) -> Self {
        Self { direction, space: LightSpace::Camera, colour, shadow: 1.0 }
    }

    /// A light that is fixed in the scene.
    pub const fn from_world(direction: Vec3, colour: Vec3) -> Self {
        Self { direction, space: LightSpace::World, colour, shadow: 1.0 }
    }

    setters! {
        with_direction: direction: Vec3,
        with_space: space: LightSpace,
        with_colour: colour: Vec3,
        with_shadow: shadow: f32,
    }

    /// The same light with a unit direction in the scene's axes.
    pub(crate) fn in_world(self, view: &View) -> Self {
        let given = self.direction.normalize();
        let direction = match self.space {
            LightSpace::World => given,
            LightSpace::Camera => view.right * given.x - view.down * given.y - view.ahead * given.z,
        };
        Self { direction, space: LightSpace::World, ..self }
    }
}

/// Three lights and the ambient light. The default is a studio portrait that follows the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Lighting {
    /// The main light, with the sharpest shadows. Default warm, from the upper left.
    pub key: Light,
    /// Lifts the key's shadows. Default dim and cool, from the right.
    pub fill: Light,
    /// Draws the outline. Default bright and cool, from behind.
    pub rim: Light,
    /// Ambient light from above, linear, 0 or more.
    pub sky: Vec3,
    /// Ambient light from below, linear, 0 or more.
    pub bounce: Vec3,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            key: Light::from_camera(Vec3::new(-0.53, 0.6, 0.6), Vec3::new(2.2, 2.0, 1.7)),
            fill: Light::from_camera(Vec3::new(0.7, 0.05, 0.7), Vec3::new(0.26, 0.3, 0.38))
                .with_shadow(0.8),
            rim: Light::from_camera(Vec3::new(0.33, 0.52, -0.8), Vec3::new(2.4, 2.7, 3.3)),
            sky: Vec3::new(0.24, 0.27, 0.34),
            bounce: Vec3::new(0.1, 0.085, 0.07),
        }
    }
}

impl Lighting {
    /// No light at all, to build on.
    pub const OFF: Self = Self {
        key: Light::OFF,
        fill: Light::OFF,
        rim: Light::OFF,
        sky: Vec3::ZERO,
        bounce: Vec3::ZERO,
    };

    setters! {
        with_key: key: Light,
        with_fill: fill: Light,
        with_rim: rim: Light,
        with_sky: sky: Vec3,
        with_bounce: bounce: Vec3,
    }
}

/// What shows where nothing is drawn. The default is a dark blue-grey gradient.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Background {
    /// The linear colour at the top of the image.
    pub top: Vec3,
    /// The linear colour at the bottom of the image.
    pub bottom: Vec3,
}

impl Default for Background {
    fn default() -> Self {
        Self::gradient(Vec3::new(0.008, 0.01, 0.015), Vec3::new(0.03, 0.034, 0.044))
    }
}

impl Background {
    /// One colour all over.
    pub const fn solid(colour: Vec3) -> Self {
        Self::gradient(colour, colour)
    }

    /// A blend from the top of the image to the bottom.
    pub const fn gradient(top: Vec3, bottom: Vec3) -> Self {
        Self { top, bottom }
    }
}

/// A level, matt floor that takes shadows and fades into the background. It hides whatever is
/// under its plane, and is not drawn from below.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Ground {
    /// The point of the floor that it fades away from. Default the origin.
    pub centre: Vec3,
    /// The distance at which only the background is left; above 0. Default 4 m.
    pub radius: f32,
    /// Linear. Default a dark grey.
    pub colour: Vec3,
}

impl Default for Ground {
    fn default() -> Self {
        Self::new(Vec3::ZERO, 4.0)
    }
}

impl Ground {
    /// A dark grey floor around `centre`.
    pub const fn new(centre: Vec3, radius: f32) -> Self {
        Self { centre, radius, colour: Vec3::new(0.028, 0.028, 0.028) }
    }

    /// Multiplies every length by `factor`: 100 turns metres into centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self { centre: self.centre * factor, radius: self.radius * factor, ..self }
    }

    setters! {
        with_centre: centre: Vec3,
        with_radius: radius: f32,
        with_colour: colour: Vec3,
    }
}
