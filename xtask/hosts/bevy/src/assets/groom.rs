//! Groom files and baked grooms.

use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use furfiend_kit::ff_strands::{self, SimulationSettings};
use furfiend_kit::{Coat, GroomFile, Growth, Model};

use super::linked::{Attempt, LinkedFiles, beside};

/// Fur for a [`Fur`](crate::Fur) to wear: a groom file (TOML), or a baked groom (`.ffgroom`).
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Groom(Arc<Kind>);

#[derive(Debug)]
enum Kind {
    File(GroomFile),
    Baked(Box<Coat>),
}

impl From<GroomFile> for Groom {
    fn from(file: GroomFile) -> Self {
        Self(Arc::new(Kind::File(file)))
    }
}

/// A baked groom with its own way to move and shine. Its gravity is in metres, whatever the model's unit.
impl From<Coat> for Groom {
    fn from(coat: Coat) -> Self {
        Self(Arc::new(Kind::Baked(coat.into())))
    }
}

/// Only a clone is equal, so a groom that has been reloaded differs.
impl PartialEq for Groom {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Groom {
    pub(crate) fn put_on(&self, model: &mut Model, growth: Growth) -> Result<(), String> {
        match &*self.0 {
            Kind::File(file) => model
                .grow_groom_file(file, growth)
                .map_err(|error| format!("in its groom file, {error}")),
            Kind::Baked(coat) => {
                let mut coat = (**coat).clone();
                coat.simulation = coat.simulation.scaled(model.metre);
                let name = coat.name.clone();
                model.wear(coat).map_err(|error| format!("cannot wear {name}: {error}"))
            }
        }
    }
}

#[derive(TypePath)]
pub(super) struct GroomLoader;

impl AssetLoader for GroomLoader {
    type Asset = Groom;
    type Settings = ();
    type Error = furfiend_kit::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> furfiend_kit::Result<Groom> {
        let (mut bytes, mut linked) = (Vec::new(), LinkedFiles::default());
        reader.read_to_end(&mut bytes).await?;
        let is_named_baked =
            context.path().path().extension().is_some_and(|it| it.eq_ignore_ascii_case("ffgroom"));
        match ff_strands::Groom::from_bytes(&bytes) {
            Err(ff_strands::Error::NotBaked) if !is_named_baked => {}
            baked => {
                return Ok(Coat::new(
                    context.path().to_string(),
                    baked?,
                    SimulationSettings::default(),
                )
                .into());
            }
        }
        loop {
            let name = match linked.attempt(|load| GroomFile::from_bytes_with_loader(&bytes, load))
            {
                Attempt::Done(file) => return Ok(file?.into()),
                Attempt::Needs(name) => name,
            };
            // Read this way, a change to a texture reloads the groom too.
            let bytes = match beside(context.path(), &name) {
                Ok(path) => context.read_asset_bytes(path).await.map_err(|error| error.to_string()),
                Err(reason) => Err(reason),
            };
            linked.insert(name, bytes);
        }
    }

    fn extensions(&self) -> &[&str] {
        &["ffgroom", "groom.toml"]
    }
}
