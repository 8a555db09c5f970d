//! Grooms and clips as assets, which reload when their files change.

mod clips;
mod groom;
mod linked;

use bevy::prelude::*;

pub use clips::Clips;
pub(crate) use clips::read_own_clips;
pub use groom::Groom;

pub(crate) fn plugin(app: &mut App) {
    app.init_asset::<Groom>()
        .init_asset::<Clips>()
        .register_asset_loader(groom::GroomLoader)
        .register_asset_loader(clips::ClipsLoader);
}

/// The assets of some handles, unless one is still loading.
///
/// # Errors
///
/// If one has failed to load.
pub(crate) fn all_loaded<'a, A: Asset + Clone>(
    handles: impl IntoIterator<Item = &'a Handle<A>>,
    assets: &Assets<A>,
    server: &AssetServer,
) -> Result<Option<Vec<A>>, String> {
    let loaded = |handle: &Handle<A>| match assets.get(handle) {
        Some(asset) => Ok(Some(asset.clone())),
        None => failure(handle, server).map_or(Ok(None), Err),
    };
    let each: Vec<_> = handles.into_iter().map(loaded).collect::<Result<_, _>>()?;
    Ok(each.into_iter().collect())
}

/// Why an asset did not load.
pub(crate) fn failure<A: Asset>(handle: &Handle<A>, server: &AssetServer) -> Option<String> {
    match server.load_state(handle) {
        bevy::asset::LoadState::Failed(error) => Some(error.to_string()),
        _ => None,
    }
}
