//! `cargo xtask export`.

/// The flags of `cargo xtask export`.
#[derive(clap::Args, Debug)]
pub struct Args {}

/// Runs the command.
pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`export` is not built yet")
}
