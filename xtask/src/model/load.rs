//! The model that a command's `--model` and `--groom` describe.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ff_strands::StrandRoot;
use glam::Vec3;

use super::hide::Hide;
use super::image::to_linear;
use super::{GroomFile, Growth, Model, import};
use crate::{cat, data};

/// The glTF file `model`, or else the cat, with the fur of the file `groom`, or else its usual fur.
///
/// A bare model name is also sought among the sample models. With no `fur` nothing is grown, but
/// the groom file is still checked.
pub fn load(model: Option<&Path>, groom: Option<&Path>, fur: Option<Growth>) -> Result<Model> {
    let Some(groom) = groom else {
        return model.map_or_else(|| cat::build(fur), |path| import::open(&locate(path), fur));
    };
    let context = || format!("cannot use {}", groom.display());
    let file = GroomFile::open(groom).with_context(context)?;
    let grow = |hide: &Hide<'_>| match fur {
        Some(growth) => file.grow(hide, growth).with_context(context),
        None => Ok(Vec::new()),
    };
    if let Some(path) = model {
        return import::open_with(&locate(path), grow);
    }

    let mut cat = cat::build(None)?;
    // Its eyes, teeth and claws are later parts, and stay bare.
    let colour = |root| first_part_colour(&cat, root);
    let mut coats = grow(&Hide::new(&cat, &cat.parts[0].triangles, &colour)?)?;
    // Its whiskers stay too, unless the file has its own.
    cat.coats.retain(|kept| coats.iter().all(|coat| !coat.name.eq_ignore_ascii_case(&kept.name)));
    coats.append(&mut cat.coats);
    Ok(Model { coats, ..cat })
}

fn first_part_colour(model: &Model, root: StrandRoot) -> Vec3 {
    let part = &model.parts[0];
    let painted = if part.colours.is_empty() {
        Vec3::ONE
    } else {
        root.sample(&part.triangles, &part.colours)
    };
    let textured = part.image.as_ref().map_or(Vec3::ONE, |image| {
        image.sample(root.sample(&part.triangles, &model.skin.mesh().uvs)).truncate().map(to_linear)
    });
    part.material.colour * painted * textured
}

/// The path itself, unless it exists only among the sample models.
fn locate(path: &Path) -> PathBuf {
    let sample = data::folder().map(|folder| folder.join("gltf").join(path));
    sample.filter(|sample| !path.exists() && sample.exists()).unwrap_or_else(|| path.into())
}
