//! Makes a model from a snapshot of a scene.

use std::sync::Arc;

use bevy::prelude::*;
use bevy::render::render_resource::{Buffer, BufferInitDescriptor, BufferUsages};
use bevy::render::renderer::RenderDevice;
use furfiend_kit::ff_rig::{Corrections, Gaits};
use furfiend_kit::ff_strands::gpu::{Layout, Texel};
use furfiend_kit::{ClipFile, Coat, Growth, Model};

use crate::assets::read_own_clips;
use crate::scene::Snapshot;
use crate::{Clips, Groom};

/// What a model is for. The two are apart, so that a change to the fur leaves the body alone.
#[derive(Clone, PartialEq)]
pub(crate) enum Recipe {
    Body {
        reads_own_clips: bool,
        gaits: Vec<Clips>,
        get_ups: Vec<Clips>,
    },
    /// With no grooms, it is the usual coat.
    Fur {
        grooms: Vec<Groom>,
        growth: Growth,
    },
}

pub(crate) struct Built {
    pub(crate) model: Arc<Model>,
    /// Why it cannot be steered, and why it cannot balance. Neither matters until a component asks for it.
    pub(crate) steering: Result<(), String>,
    pub(crate) balance: Result<(), String>,
    /// Each coat's strands, if there is a GPU.
    pub(crate) strand_tables: Vec<Buffer>,
}

pub(super) async fn build(
    snapshot: Snapshot,
    corrections: Corrections,
    recipe: Recipe,
    server: AssetServer,
    device: Option<RenderDevice>,
) -> Result<Built, String> {
    let file = snapshot.shape.file.clone();
    let mut model = snapshot.into_model(&corrections)?;
    let (mut steering, mut balance, mut strand_tables) = (Ok(()), Ok(()), Vec::new());
    match recipe {
        Recipe::Body { reads_own_clips, gaits, get_ups } => {
            let own = match file.filter(|_| reads_own_clips) {
                Some(file) => read_own_clips(&server, &file, &corrections).await,
                None => Err("it comes from no file".into()),
            };
            let own = own.and_then(|file| adopt(&mut model, [&file]));
            model.fit_footing().map_err(|error| format!("cannot set up its legs: {error}"))?;
            let gaits = match gaits.is_empty() {
                true => own.clone(),
                false => adopt(&mut model, gaits.iter().map(|it| &*it.0)),
            };
            steering = gaits
                .and_then(|clips| {
                    let gaits =
                        Gaits::pick(&model.rig, &clips).map_err(|error| error.to_string())?;
                    model.use_gaits(gaits).map_err(|error| error.to_string())
                })
                .map_err(|cause| {
                    format!("cannot steer it, so give `Steering` other clips: {cause}")
                });
            balance = adopt(&mut model, get_ups.iter().map(|it| &*it.0))
                .and_then(|clips| {
                    model.clips = [own.unwrap_or_default(), clips].concat();
                    model.fit_balance().map_err(|error| error.to_string())
                })
                .map_err(|cause| format!("cannot make it balance: {cause}"));
        }
        Recipe::Fur { grooms, growth } => {
            if grooms.is_empty() {
                model.grow_fur(growth).map_err(|error| format!("cannot grow fur: {error}"))?;
            }
            grooms.iter().try_for_each(|groom| groom.put_on(&mut model, growth))?;
            if let Some(device) = &device {
                strand_tables = upload(&model, device)?;
            }
        }
    }
    Ok(Built { model: Arc::new(model), steering, balance, strand_tables })
}

fn adopt<'a>(
    model: &mut Model,
    files: impl IntoIterator<Item = &'a ClipFile>,
) -> Result<Vec<furfiend_kit::ff_rig::Clip>, String> {
    let mut clips = Vec::new();
    for file in files {
        model.warnings.extend_from_slice(&file.warnings);
        clips.extend(model.adopt(file).map_err(|error| error.to_string())?);
    }
    Ok(clips)
}

fn upload(model: &Model, device: &RenderDevice) -> Result<Vec<Buffer>, String> {
    let tables = model.strand_tables(Layout::Storage).map_err(|error| error.to_string())?;
    let buffer = |(table, coat): (Vec<Texel>, &Coat)| {
        let bytes =
            size_of::<Texel>() * table.len().max(1 + 2 * Layout::Storage.frame_len(&coat.groom));
        let limit = device.limits().max_storage_buffer_binding_size;
        if bytes as u64 > limit {
            return Err(format!(
                "{} needs a storage buffer of {bytes} bytes, and this GPU allows {limit}",
                coat.name
            ));
        }
        let (label, contents) = (Some("fur strands"), bytemuck::cast_slice(&table));
        Ok(device.create_buffer_with_data(&BufferInitDescriptor {
            label,
            contents,
            usage: BufferUsages::STORAGE,
        }))
    };
    tables.into_iter().zip(&model.coats).map(buffer).collect()
}
