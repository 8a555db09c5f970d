//! The renderer's materials in glTF's terms.

use std::collections::HashMap;
use std::sync::Arc;

use ff_mesh::{GltfImage, GltfWrap};
use glam::Vec3;
use gltf_json::extensions::material::{self as extension, Specular, SpecularColorFactor};
use gltf_json::image::MimeType;
use gltf_json::material::{
    AlphaCutoff, AlphaMode, EmissiveFactor, PbrBaseColorFactor, PbrMetallicRoughness,
    StrengthFactor,
};
use gltf_json::texture::{Info, MagFilter, Sampler, WrappingMode};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Image, Index, Material, Texture};

use super::buffer::{Glb, Usage};
use crate::error::unsuitable;
use crate::{Part, Result};

pub(super) const SPECULAR: &str = "KHR_materials_specular";
/// A specular strength of 1 reflects 8% head on, and glTF's reflects 4%.
const SPECULAR_RATIO: f32 = 2.0;
/// Bevy squares the factor, so any more turns a wet eye into a white mirror there.
const MOST_SPECULAR: f32 = 2.0;

/// The images that have been written, which parts share.
pub(super) type Images = HashMap<*const GltfImage, Index<Image>>;

pub(super) fn add(glb: &mut Glb, part: &Part, images: &mut Images) -> Result<Index<Material>> {
    let (source, unit) = (part.material, |colour: Vec3| colour.clamp(Vec3::ZERO, Vec3::ONE));
    let texture =
        part.image.as_ref().map(|image| add_texture(glb, part, image, images)).transpose()?;
    // In glTF vertex colours do not tint emission, so their mean stands in for them.
    let mean = part.colours.iter().sum::<Vec3>() / part.colours.len() as f32;
    let tint = if part.colours.is_empty() { Vec3::ONE } else { mean };
    let specular = Specular {
        specular_color_factor: SpecularColorFactor(
            [(SPECULAR_RATIO * source.specular).min(MOST_SPECULAR); 3],
        ),
        ..Specular::default()
    };
    Ok(glb.root.push(Material {
        name: Some(part.material_name.clone()),
        alpha_mode: Valid(part.alpha_cutoff.map_or(AlphaMode::Opaque, |_| AlphaMode::Mask)),
        alpha_cutoff: part.alpha_cutoff.map(AlphaCutoff),
        double_sided: source.front_face.is_none(),
        emissive_factor: EmissiveFactor(unit(source.emission * tint).to_array()),
        emissive_texture: texture.clone().filter(|_| source.emission != Vec3::ZERO),
        pbr_metallic_roughness: PbrMetallicRoughness {
            base_color_factor: PbrBaseColorFactor(unit(source.colour).extend(1.0).to_array()),
            base_color_texture: texture,
            metallic_factor: StrengthFactor(0.0),
            roughness_factor: StrengthFactor(source.roughness),
            ..PbrMetallicRoughness::default()
        },
        extensions: Some(extension::Material { specular: Some(specular), ..Default::default() }),
        ..Material::default()
    }))
}

fn add_image(glb: &mut Glb, name: &str, image: &GltfImage) -> Result<Index<Image>> {
    let png = to_png(image).map_err(|error| unsuitable!("cannot encode a texture: {error}"))?;
    let image = Image {
        buffer_view: Some(glb.view(Usage::Other, &png)),
        mime_type: Some(MimeType("image/png".into())),
        name: Some(name.into()),
        uri: None,
        extensions: None,
        extras: Default::default(),
    };
    Ok(glb.root.push(image))
}

fn add_texture(
    glb: &mut Glb,
    part: &Part,
    image: &Arc<GltfImage>,
    images: &mut Images,
) -> Result<Info> {
    let known = images.get(&Arc::as_ptr(image)).copied();
    let source = known.map_or_else(|| add_image(glb, &part.material_name, image), Ok)?;
    images.insert(Arc::as_ptr(image), source);
    let [wrap_s, wrap_t] = part.sampler.wrap.map(|wrap| match wrap {
        GltfWrap::Repeat => Valid(WrappingMode::Repeat),
        GltfWrap::Mirror => Valid(WrappingMode::MirroredRepeat),
        GltfWrap::Clamp => Valid(WrappingMode::ClampToEdge),
    });
    let mag_filter = part.sampler.nearest.then_some(Valid(MagFilter::Nearest));
    let texture = Texture {
        source,
        sampler: Some(glb.root.push(Sampler { wrap_s, wrap_t, mag_filter, ..Sampler::default() })),
        name: None,
        extensions: None,
        extras: Default::default(),
    };
    Ok(Info {
        index: glb.root.push(texture),
        tex_coord: 0,
        extensions: None,
        extras: Default::default(),
    })
}

fn to_png(image: &GltfImage) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.pixels().as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
