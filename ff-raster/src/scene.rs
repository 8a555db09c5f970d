//! What is drawn: borrowed slices, all in one space.

use crate::{Background, Camera, Ground, HairMaterial, Lighting, Material, Texture};
use glam::{Vec2, Vec3};

/// Triangles, which are opaque except where their texture [cuts them out](Texture::with_alpha_cutoff).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MeshView<'a> {
    /// One for each vertex.
    pub positions: &'a [Vec3],
    /// One for each vertex, or none for flat shading.
    pub normals: &'a [Vec3],
    /// Vertex indices. A triangle with no area draws nothing.
    pub triangles: &'a [[u32; 3]],
    /// A linear colour for each vertex, or none (the default) for white.
    pub colours: &'a [Vec3],
    /// An image, and a UV for each vertex. Default none.
    pub texture: Option<(Texture<'a>, &'a [Vec2])>,
    /// Default white and nearly matt.
    pub material: Material,
    /// Default true. Turn it off for a large floor, so that the shadow maps fit the subject.
    pub casts_shadows: bool,
}

impl<'a> MeshView<'a> {
    /// A white mesh.
    pub fn new(positions: &'a [Vec3], normals: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        Self {
            positions,
            normals,
            triangles,
            colours: &[],
            texture: None,
            material: Material::default(),
            casts_shadows: true,
        }
    }

    /// Sets the image, and the UV of each vertex.
    #[must_use]
    pub fn with_texture(self, texture: Texture<'a>, uvs: &'a [Vec2]) -> Self {
        Self { texture: Some((texture, uvs)), ..self }
    }

    /// Its texture and UVs, if their alpha cuts it out.
    pub(crate) fn cut_out(&self) -> Option<&(Texture<'a>, &'a [Vec2])> {
        self.texture.as_ref().filter(|(texture, _)| texture.cuts_out())
    }

    setters! {
        with_colours: colours: &'a [Vec3],
        with_material: material: Material,
        with_casts_shadows: casts_shadows: bool,
    }
}

/// A batch of hairs that share a material.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Strands<'a> {
    /// Every strand's points, root first, one strand after another.
    pub points: &'a [Vec3],
    /// How many points each strand has. A strand with fewer than two draws nothing.
    pub point_counts: &'a [u32],
    /// The diameter at each point, in the scene's units.
    pub widths: &'a [f32],
    /// The linear colour at each point.
    pub colours: &'a [Vec3],
    /// Default fur with a soft sheen.
    pub material: HairMaterial,
}

impl<'a> Strands<'a> {
    /// A batch with the default material.
    pub fn new(
        points: &'a [Vec3],
        point_counts: &'a [u32],
        widths: &'a [f32],
        colours: &'a [Vec3],
    ) -> Self {
        Self { points, point_counts, widths, colours, material: HairMaterial::default() }
    }

    setters! { with_material: material: HairMaterial }
}

/// An unlit, anti-aliased line that casts no shadow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// One end.
    pub from: Vec3,
    /// The other end.
    pub to: Vec3,
    /// Linear.
    pub colour: Vec3,
    /// In pixels, 0 or more. Default 1.5.
    pub width: f32,
    /// Whether it shows through everything else. Default false.
    pub on_top: bool,
}

impl Line {
    /// A line that nearer things hide.
    pub const fn new(from: Vec3, to: Vec3, colour: Vec3) -> Self {
        Self { from, to, colour, width: 1.5, on_top: false }
    }

    setters! {
        with_width: width: f32,
        with_on_top: on_top: bool,
    }
}

/// Everything in one image.
///
/// ```
/// # use ff_raster::{glam::*, *};
/// let positions = [vec3(-0.5, 0.0, 0.0), vec3(0.5, 0.0, 0.0), vec3(0.0, 0.8, 0.0)];
/// let meshes = [MeshView::new(&positions, &[], &[[0, 1, 2]])];
/// let camera = Camera::look_at(vec3(0.0, 1.0, 3.0), vec3(0.0, 0.4, 0.0));
/// let scene = Scene::new(camera).with_meshes(&meshes).with_ground(Ground::default());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Scene<'a> {
    /// The point of view, and the scene's axes.
    pub camera: Camera,
    /// Default none.
    pub meshes: &'a [MeshView<'a>],
    /// Default none.
    pub strands: &'a [Strands<'a>],
    /// Default none.
    pub lines: &'a [Line],
    /// Default a studio portrait.
    pub lighting: Lighting,
    /// Default a dark gradient.
    pub background: Background,
    /// Default none.
    pub ground: Option<Ground>,
    /// The least and greatest corners of the box that the shadow maps cover. By default they fit
    /// each frame's casters. Pin them for an animation, so that their texels stay still.
    pub shadow_bounds: Option<(Vec3, Vec3)>,
}

impl<'a> Scene<'a> {
    /// An empty scene under the default lights.
    pub fn new(camera: Camera) -> Self {
        Self { camera, ..Self::default() }
    }

    /// Adds a floor.
    #[must_use]
    pub fn with_ground(self, ground: Ground) -> Self {
        Self { ground: Some(ground), ..self }
    }

    /// Pins the [`shadow_bounds`](field@Self::shadow_bounds).
    #[must_use]
    pub fn with_shadow_bounds(self, min: Vec3, max: Vec3) -> Self {
        Self { shadow_bounds: Some((min, max)), ..self }
    }

    setters! {
        with_camera: camera: Camera,
        with_meshes: meshes: &'a [MeshView<'a>],
        with_strands: strands: &'a [Strands<'a>],
        with_lines: lines: &'a [Line],
        with_lighting: lighting: Lighting,
        with_background: background: Background,
    }

    /// The least and greatest corners of everything that casts a shadow, if anything does. Points
    /// that are not finite are left out. Add room for movement and pass them to [`Self::with_shadow_bounds`].
    pub fn caster_bounds(&self) -> Option<(Vec3, Vec3)> {
        let meshes = self.meshes.iter().filter(|mesh| mesh.casts_shadows);
        let strands = self.strands.iter().filter(|batch| batch.material.shadow_density > 0.0);
        (meshes.flat_map(|mesh| mesh.positions))
            .chain(strands.flat_map(|batch| batch.points))
            .filter(|point| point.is_finite())
            .map(|&point| (point, point))
            .reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
    }
}
