//! `cargo xtask idle`: prints the idle director's events.

/// The flags of `cargo xtask idle`.
#[derive(clap::Args, Debug)]
pub struct Args {}

/// Runs the command.
pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("the idle director is not built yet")
}
