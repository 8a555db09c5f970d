//! `cargo xtask capi`.

/// The flags of `cargo xtask capi`.
#[derive(clap::Args, Debug)]
pub struct Args {}

/// Runs the command.
pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("`capi` is not built yet")
}

/// Builds and runs the C and C++ programs.
pub fn test() -> anyhow::Result<()> {
    anyhow::bail!("the C host is not built yet")
}
