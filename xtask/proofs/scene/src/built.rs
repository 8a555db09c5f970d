//! Builds the assets again, on the target.

use alloc::format;
use alloc::string::String;

use creature::assets::{self, Result};

use crate::hash::Hash;

/// A line of `CRATE HASH` for each crate that builds an asset.
pub fn built_hashes() -> Result<String> {
    let (body, bindings) = (assets::body()?, assets::idle_table()?);
    let line = |name, bytes: &[u8]| {
        let mut hash = Hash::default();
        hash.bytes(bytes);
        format!("{name} {hash}\n")
    };
    // `Debug` prints different floats differently.
    Ok(line("ff-motionmatch", assets::database()?.as_bytes())
        + &line("ff-rig", assets::wave()?.as_bytes())
        + &line("ff-idle", format!("{:?}", bindings.bindings()).as_bytes())
        + &line("ff-mesh", format!("{:?}", (body.skin.mesh(), &body.capsules)).as_bytes())
        + &line("ff-strands", assets::groom(&body)?.as_bytes()))
}
