//! From JSON text to the `gltf-json` crate's types.

use alloc::format;
use alloc::string::ToString;

use gltf_json::Root;
use serde_json::Value;

use super::limits;
use crate::GltfError;

pub(super) fn parse(text: &str) -> Result<Root, GltfError> {
    // Some exporters pad a GLB's JSON chunk with zeros rather than spaces.
    let text = text.trim_end_matches('\0');
    limits::check_json(text)?;
    let mut json: Value = serde_json::from_str(text).map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
        let cause = match text.trim_start().starts_with('{') {
            true if error.is_eof() => "it is truncated".into(),
            true => format!("its JSON is malformed at `{rest:.20}`"),
            false => format!("it is neither GLB nor a JSON object, but has `{rest:.20}`"),
        };
        GltfError::invalid("the file", format!("{cause} ({error})"))
    })?;
    check_support(&json)?;
    tidy(&mut json);
    drop_what_the_schema_lacks(&mut json);
    serde_path_to_error::deserialize(json)
        .map_err(|error| GltfError::invalid(error.path(), error.inner()))
}

fn check_support(json: &Value) -> Result<(), GltfError> {
    let version = &json["asset"]["version"];
    if version.is_null() {
        return Err(GltfError::invalid("asset.version", "it is missing, so this is not glTF"));
    }
    if version.as_str().is_none_or(|version| version.split('.').next() != Some("2")) {
        let problem = format!("it is {version}, but only \"2.x\" is supported");
        return Err(GltfError::invalid("asset.version", problem));
    }
    let required = json["extensionsRequired"].as_array().into_iter().flatten();
    match required.filter_map(Value::as_str).find(|name| !can_do_without(name)) {
        Some(name) => Err(GltfError::UnsupportedExtension { name: name.to_string() }),
        None => Ok(()),
    }
}

/// Whether an extension is handled, or changes only shading and image formats.
fn can_do_without(extension: &str) -> bool {
    ["KHR_mesh_quantization", "KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_"]
        .iter()
        .any(|prefix| extension.starts_with(prefix))
}

/// Evens out what scripts and exporters write: `3.0` for an index, `null` for an absent property,
/// and `extras` of any type. The parser has already limited the depth.
fn tidy(json: &mut Value) {
    match json {
        Value::Object(object) => {
            object.retain(|key, value| key != "extras" && !value.is_null());
            object.values_mut().for_each(tidy);
        }
        Value::Array(array) => array.iter_mut().for_each(tidy),
        Value::Number(number) => {
            let real = number.as_f64().unwrap_or_default();
            if number.is_f64() && f64::from(real as u32) == real {
                *json = (real as u32).into();
            }
        }
        _ => {}
    }
}

/// Valid files have empty scenes and channels without a node, which the `gltf-json` crate refuses.
fn drop_what_the_schema_lacks(json: &mut Value) {
    fn items<'a>(json: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
        json.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    for scene in items(json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Default::default()));
    }
    for animation in items(json, "animations") {
        if let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) {
            channels.retain(|channel| {
                let target = &channel["target"];
                !(target["path"].is_string() && target["node"].is_null())
            });
        }
    }
}
