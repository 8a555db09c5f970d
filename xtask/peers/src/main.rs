//! The benchmarks against other libraries. `cargo xtask bench` builds and runs this program.

mod fabrik;
#[cfg(feature = "rapier")]
mod ragdoll;
mod raster;
mod search;
mod two_bone;

use clap::Parser;
use xtask::bench::{Contest, PeerArgs};

const CONTESTS: &[&[Contest]] = &[
    fabrik::CONTESTS,
    two_bone::CONTESTS,
    search::CONTESTS,
    raster::CONTESTS,
    #[cfg(feature = "rapier")]
    ragdoll::CONTESTS,
];

fn main() -> anyhow::Result<()> {
    PeerArgs::parse().run(&CONTESTS.concat())
}
