//! How surfaces and hair answer light.

use glam::Vec3;

/// The order in which a triangle's corners appear in the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Winding {
    /// As for front faces in glTF.
    CounterClockwise,
    /// The other way round.
    Clockwise,
}

/// An opaque surface: matt colour under a clear gloss.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Material {
    /// Linear. It multiplies the mesh's vertex colours and texture. Default white.
    pub colour: Vec3,
    /// The spread of highlights, 0 (a wet eye's catchlight) to 1 (chalk). Default 0.7.
    pub roughness: f32,
    /// The strength of highlights, 0 or more; 1 reflects 8% head on. Default 0.3.
    pub specular: f32,
    /// Linear light given off. The vertex colours and texture multiply it, so that an iris glows
    /// and its pupil does not. Default none.
    pub emission: Vec3,
    /// Draw only the triangles that appear in this order. Default `None`: both sides are drawn.
    pub front_face: Option<Winding>,
}

impl Default for Material {
    fn default() -> Self {
        Self::new(Vec3::ONE)
    }
}

impl Material {
    /// A nearly matt surface of this linear colour.
    pub const fn new(colour: Vec3) -> Self {
        Self { colour, roughness: 0.7, specular: 0.3, emission: Vec3::ZERO, front_face: None }
    }

    setters! {
        with_colour: colour: Vec3,
        with_roughness: roughness: f32,
        with_specular: specular: f32,
        with_emission: emission: Vec3,
        with_front_face: front_face: Option<Winding>,
    }
}

/// How the strands of a batch shine. Their colours come with their points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct HairMaterial {
    /// The strength of the white highlight off the hair's surface, 0 or more. Default 1.
    pub specular: f32,
    /// The strength of the wider, coloured highlight from inside the hair, 0 or more. Default 1.
    pub secondary: f32,
    /// The strength of light that comes through the hair from behind, 0 or more. Default 1.
    pub transmission: f32,
    /// The spread of the highlights along the hair, 0 (silk) to 1 (wool). Default 0.3.
    pub roughness: f32,
    /// The tilt of the hair's scales, which parts the two highlights, ±1 radian. Default 0.06.
    pub shift: f32,
    /// How much highlights differ from strand to strand, 0 to 1. Default 0.5.
    pub variation: f32,
    /// How much light is lost at the root, on top of shadows, 0 to 1. Default 0.6.
    pub root_occlusion: f32,
    /// Multiplies the light that the strands block, 0 (no shadow) or more. Default 1.
    pub shadow_density: f32,
}

impl Default for HairMaterial {
    fn default() -> Self {
        Self {
            specular: 1.0,
            secondary: 1.0,
            transmission: 1.0,
            roughness: 0.3,
            shift: 0.06,
            variation: 0.5,
            root_occlusion: 0.6,
            shadow_density: 1.0,
        }
    }
}

impl HairMaterial {
    setters! {
        with_specular: specular: f32,
        with_secondary: secondary: f32,
        with_transmission: transmission: f32,
        with_roughness: roughness: f32,
        with_shift: shift: f32,
        with_variation: variation: f32,
        with_root_occlusion: root_occlusion: f32,
        with_shadow_density: shadow_density: f32,
    }
}
