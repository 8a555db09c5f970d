//! The npm package's tests in Node.js and in Chromium, and its types and lints.

use anyhow::Result;

use super::running::cargo_in;
use crate::demo::playground;
use crate::support::{npm, tools, workspace};

pub(super) fn test() -> Result<()> {
    let (site, folder) = (playground::build()?, workspace::target().join("web"));
    let mut tests = npm::tool("playwright test --config tests");
    tests.env("FF_SITE", site).env("FF_TARBALL", npm::pack(&folder)?).env("FF_OUT", &folder);
    tests
        .env("FF_XTASK", std::env::current_exe()?)
        .envs(tools::find("chromium").map(|it| ("FF_CHROMIUM", it)));
    let data = crate::support::data::folder().map(std::path::absolute).transpose()?;
    workspace::run(tests.envs(data.map(|it| ("FF_DATA", it))))?;
    println!("The screenshots are in {}.", folder.join("pictures").display());
    Ok(())
}

pub(super) fn lint() -> Result<()> {
    workspace::run(&mut cargo_in("hosts/web/wasm", "fmt --check"))?;
    npm::install()?;
    workspace::run(npm::cargo("clippy --release").args(["--", "-D", "warnings"]))?;
    // The playground takes the package's types from here.
    workspace::run(&mut npm::tool("tsc"))?;
    for tool in
        ["tsc --project playground", "tsc --project bench --noEmit", "biome ci --error-on-warnings"]
    {
        workspace::run(&mut npm::tool(tool))?;
    }
    Ok(())
}
