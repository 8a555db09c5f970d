//! Reads a material's base colour and roughness, and loads its texture's image once.

use alloc::collections::BTreeMap;
use alloc::{format, string::String, vec::Vec};

use glam::{Affine2, Vec2, Vec3};
use gltf_json::texture::{Info, MagFilter, WrappingMode};
use gltf_json::validation::Checked::{self, Valid};
use gltf_json::{self as json, Image, Index, Root};

use super::file::{Document, item};
use super::{GltfError, GltfImage, GltfMesh, GltfSampler, GltfWrap};

pub(super) struct Material {
    pub(super) name: String,
    pub(super) base_colour: Vec3,
    pub(super) roughness: f32,
    pub(super) double_sided: bool,
    /// An index into [`Images::decoded`].
    pub(super) image: Option<usize>,
    pub(super) sampler: GltfSampler,
    pub(super) uv_set: u32,
    pub(super) uv_transform: Affine2,
}

pub(super) struct Images {
    pub(super) decoded: Vec<GltfImage>,
    /// What became of each of the file's images that has been tried.
    tried: BTreeMap<usize, Option<usize>>,
    pixels_left: usize,
}

pub(super) fn read(
    document: &Document<'_>,
    index: Option<Index<json::Material>>,
    images: &mut Images,
    warn: &mut impl FnMut(String),
) -> Result<Material, GltfError> {
    let (root, plain) = (&document.root, json::Material::default());
    let source = index.map_or(Ok(&plain), |index| item(&root.materials, index, "materials"))?;
    let metallic = &source.pbr_metallic_roughness;
    let glossy = source.extensions.as_ref().and_then(|all| all.pbr_specular_glossiness.as_ref());
    let (factor, info) = match glossy {
        Some(glossy) => (glossy.diffuse_factor.0, &glossy.diffuse_texture),
        None => (metallic.base_color_factor.0, &metallic.base_color_texture),
    };
    let roughness = match glossy {
        // A texture multiplies the factor, which alone would make the whole part a mirror.
        Some(glossy) if glossy.specular_glossiness_texture.is_some() => 1.0,
        Some(glossy) => 1.0 - glossy.glossiness_factor.0,
        None => metallic.roughness_factor.0,
    };
    let mut material = Material {
        name: source.name.as_deref().unwrap_or_default().chars().take(256).collect(),
        base_colour: Vec3::from_slice(&factor).clamp(Vec3::ZERO, Vec3::ONE),
        roughness: roughness.clamp(0.0, 1.0),
        double_sided: source.double_sided,
        image: None,
        sampler: GltfSampler::default(),
        uv_set: 0,
        uv_transform: Affine2::IDENTITY,
    };
    if let Some(info) = info {
        let texture = item(&root.textures, info.index, "textures")?;
        (material.uv_set, material.uv_transform) = uv_mapping(info);
        material.sampler = sampler(root, texture)?;
        material.image = images.load(document, texture.source, warn);
    }
    Ok(material)
}

fn uv_mapping(info: &Info) -> (u32, Affine2) {
    let Some(transform) = info.extensions.as_ref().and_then(|all| all.texture_transform.as_ref())
    else {
        return (info.tex_coord, Affine2::IDENTITY);
    };
    // The angle is counter-clockwise on an image whose v points down.
    let (sine, cosine) = libm::sincosf(transform.rotation.0);
    let [scale_u, scale_v] = transform.scale.0;
    let (u_axis, v_axis) = (Vec2::new(cosine, -sine) * scale_u, Vec2::new(sine, cosine) * scale_v);
    let mapping = Affine2::from_cols(u_axis, v_axis, transform.offset.0.into());
    (transform.tex_coord.unwrap_or(info.tex_coord), mapping)
}

fn sampler(root: &Root, texture: &json::Texture) -> Result<GltfSampler, GltfError> {
    let Some(index) = texture.sampler else { return Ok(GltfSampler::default()) };
    let sampler = item(&root.samplers, index, "samplers")?;
    let wrap = |mode: Checked<WrappingMode>| match mode {
        Valid(WrappingMode::ClampToEdge) => GltfWrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => GltfWrap::Mirror,
        _ => GltfWrap::Repeat,
    };
    let nearest = sampler.mag_filter == Some(Valid(MagFilter::Nearest));
    Ok(GltfSampler { wrap: [wrap(sampler.wrap_s), wrap(sampler.wrap_t)], nearest })
}

impl Images {
    pub(super) fn new() -> Self {
        Self { decoded: Vec::new(), tried: BTreeMap::new(), pixels_left: GltfMesh::MAX_PIXELS }
    }

    fn load(
        &mut self,
        document: &Document<'_>,
        index: Index<Image>,
        warn: &mut impl FnMut(String),
    ) -> Option<usize> {
        *self.tried.entry(index.value()).or_insert_with(|| {
            let image = decode(document, index, &mut self.pixels_left)
                .map_err(|error| warn(format!("its texture is left out: {error}")))
                .ok()?;
            self.decoded.push(image);
            Some(self.decoded.len() - 1)
        })
    }
}

fn decode(
    document: &Document<'_>,
    index: Index<Image>,
    pixels_left: &mut usize,
) -> Result<GltfImage, GltfError> {
    // This is how the `gltf-json` crate marks a texture whose only image is in an extension.
    if index.value() == u32::MAX as usize {
        return Err(GltfError::invalid("the texture", "it has no PNG or JPEG image"));
    }
    let place = format!("images[{index}]");
    let image = item(&document.root.images, index, "images")?;
    let decoded = match (&image.uri, image.buffer_view) {
        (_, Some(view)) => GltfImage::decode(document.view(view)?.0, pixels_left),
        (Some(uri), None) => GltfImage::decode(&document.resolve(uri)?, pixels_left),
        (None, None) => Err("it has neither a URI nor a buffer view".into()),
    };
    decoded.map_err(|problem| GltfError::invalid(place, problem))
}
