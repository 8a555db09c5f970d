//! `cargo xtask ik`: solves a file of inverse-kinematics cases.

/// The flags of `cargo xtask ik`.
#[derive(clap::Args, Debug)]
pub struct Args {}

/// Runs the command.
pub fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("the solver is not built yet")
}
