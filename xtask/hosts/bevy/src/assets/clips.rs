//! Files of clips.

use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, AssetServerMode, LoadContext};
use bevy::prelude::*;
use furfiend_kit::ClipFile;
use furfiend_kit::ff_rig::Corrections;

use super::linked::{Attempt, LinkedFiles, beside};

/// The clips of a glTF or BVH file, for [`Steering`](crate::Steering) and [`Balance`](crate::Balance). They
/// are retargeted to each character that uses them.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Clips(pub(crate) Arc<ClipFile>);

impl From<ClipFile> for Clips {
    fn from(file: ClipFile) -> Self {
        Self(Arc::new(file))
    }
}

/// Only a clone is equal, so clips that have been reloaded differ.
impl PartialEq for Clips {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(TypePath)]
pub(super) struct ClipsLoader;

impl AssetLoader for ClipsLoader {
    type Asset = Clips;
    type Settings = ();
    type Error = furfiend_kit::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> furfiend_kit::Result<Clips> {
        let (mut bytes, mut linked) = (Vec::new(), LinkedFiles::default());
        reader.read_to_end(&mut bytes).await?;
        loop {
            let name = match attempt(context.path(), &bytes, &Corrections::default(), &linked) {
                Attempt::Done(file) => return Ok(file?.into()),
                Attempt::Needs(name) => name,
            };
            let bytes = match beside(context.path(), &name) {
                Ok(path) => context.read_asset_bytes(path).await.map_err(|error| error.to_string()),
                Err(reason) => Err(reason),
            };
            linked.insert(name, bytes);
        }
    }

    /// Bevy's own loader keeps `glb` and `gltf`. This one is picked for them by the type of the handle.
    fn extensions(&self) -> &[&str] {
        &["bvh"]
    }
}

fn attempt(
    path: &AssetPath<'_>,
    bytes: &[u8],
    corrections: &Corrections,
    linked: &LinkedFiles,
) -> Attempt<furfiend_kit::Result<ClipFile>> {
    let name = path.path().to_string_lossy();
    linked.attempt(|load| ClipFile::from_bytes_with_loader(&name, bytes, corrections, load))
}

/// Reads the clips of a character's own file. Loading that as an asset again would respawn its scene.
pub(crate) async fn read_own_clips(
    server: &AssetServer,
    path: &AssetPath<'_>,
    corrections: &Corrections,
) -> Result<ClipFile, String> {
    let (bytes, mut linked) = (read(server, path).await?, LinkedFiles::default());
    loop {
        let name = match attempt(path, &bytes, corrections, &linked) {
            Attempt::Done(file) => return file.map_err(|error| error.to_string()),
            Attempt::Needs(name) => name,
        };
        let bytes = match beside(path, &name) {
            Ok(path) => read(server, &path).await,
            Err(reason) => Err(reason),
        };
        linked.insert(name, bytes);
    }
}

async fn read(server: &AssetServer, path: &AssetPath<'_>) -> Result<Vec<u8>, String> {
    let bytes = async {
        let (source, mut bytes) = (server.get_source(path.source())?, Vec::new());
        let files = match server.mode() {
            AssetServerMode::Unprocessed => source.reader(),
            AssetServerMode::Processed => source.processed_reader()?,
        };
        files.read(path.path()).await?.read_to_end(&mut bytes).await?;
        Ok::<_, Box<dyn std::error::Error + Send + Sync>>(bytes)
    };
    bytes.await.map_err(|error| error.to_string())
}
