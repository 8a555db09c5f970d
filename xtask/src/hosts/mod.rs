//! `cargo xtask test --hosts`.

/// Builds and runs the hosts whose names contain `filter`.
pub fn run(_filter: Option<&str>) -> anyhow::Result<()> {
    crate::capi::test()
}
