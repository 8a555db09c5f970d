//! `cargo xtask test --interop`.

/// Runs the checks.
pub fn run() -> anyhow::Result<()> {
    anyhow::bail!("`--interop` is not built yet")
}
