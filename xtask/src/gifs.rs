//! `cargo xtask gif`.

/// The flags of `cargo xtask gif`.
#[derive(clap::Args, Debug)]
pub struct Args {}

/// Runs the command.
pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`gif` is not built yet")
}
