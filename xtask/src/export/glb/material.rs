//! The renderer's materials in glTF's terms.

use anyhow::Result;
use glam::Vec3;
use serde_json::{Value, json};

use super::buffer::{Buffer, Usage, push};
use crate::model::{Image, Part};

pub(super) const SPECULAR: &str = "KHR_materials_specular";
/// A specular strength of 1 reflects 8% head on, and glTF's reflects 4%.
const SPECULAR_RATIO: f32 = 2.0;

/// Adds the part's picture, if it has one, to `images`. Each image has the texture of its index.
pub(super) fn material(buffer: &mut Buffer, images: &mut Vec<Value>, part: &Part) -> Result<Value> {
    let (name, source) = (&part.material_name, part.material);
    let unit = |colour: Vec3| colour.clamp(Vec3::ZERO, Vec3::ONE);
    let mut material = json!({
        "name": name,
        "doubleSided": source.front_face.is_none(),
        "pbrMetallicRoughness": {
            "baseColorFactor": unit(source.colour).extend(1.0).to_array(),
            "metallicFactor": 0,
            "roughnessFactor": source.roughness,
        },
        "extensions": {
            SPECULAR: { "specularColorFactor": vec![SPECULAR_RATIO * source.specular; 3] },
        },
    });
    let glows = source.emission != Vec3::ZERO;
    if glows {
        // In glTF vertex colours do not tint emission, so their mean stands in for them.
        let mean = part.colours.iter().sum::<Vec3>() / part.colours.len() as f32;
        let tint = if part.colours.is_empty() { Vec3::ONE } else { mean };
        material["emissiveFactor"] = json!(unit(source.emission * tint).to_array());
    }
    if let Some(image) = &part.image {
        let view = buffer.view(Usage::Other, &to_png(image)?);
        let image = json!({ "name": name, "bufferView": view, "mimeType": "image/png" });
        let texture = json!({ "index": push(images, image) });
        if glows {
            material["emissiveTexture"] = texture.clone();
        }
        material["pbrMetallicRoughness"]["baseColorTexture"] = texture;
    }
    Ok(material)
}

fn to_png(image: &Image) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.size[0], image.size[1]);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&image.rgba)?;
    writer.finish()?;
    Ok(bytes)
}
