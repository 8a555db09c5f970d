//! `cargo xtask preview`.

/// The flags of `cargo xtask preview`.
#[derive(clap::Args, Debug)]
pub struct Args {}

/// Runs the command.
pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`preview` is not built yet")
}
