//! `cargo xtask test --compat`: everything that was released is still there, and still works.
//!
//! `xtask/tests/released` records the release: a listing of each crate's API, one of the command
//! line, and the C header and tours as they were. Each line of a listing is a promise, so today's
//! listing must have them all.

mod c_abi;
mod command_line;
mod listing;
mod rust_api;
mod self_test;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::support::{output, workspace};
use listing::check_grown;

/// Runs the checks. With `bless`, today's interfaces then become the released ones.
pub fn run(command_line: &clap::Command, bless: bool) -> Result<()> {
    self_test::run()?;
    let mut listings = vec![("xtask".to_owned(), command_line::list(command_line))];
    listings.extend(rust_api::list(&workspace::published()?)?);

    let mut breaks = Vec::new();
    for entry in released().read_dir()? {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == "txt") {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let today = listings.iter().find(|listing| listing.0 == name);
            let (_, today) = today.with_context(|| format!("{name} was released, and is gone"))?;
            let promised = fs::read_to_string(&path)?.lines().map(String::from).collect();
            match check_grown(&name, &promised, today) {
                Ok(summary) => println!("{summary}"),
                Err(error) => breaks.push(error),
            }
        }
    }
    breaks.extend(c_abi::check(&released().join("c")).err());
    let breaks: Vec<_> = breaks.iter().map(|error| format!("{error:#}")).collect();
    ensure!(breaks.is_empty(), "released programs would break:\n{}", breaks.join("\n"));

    if bless {
        for (name, listing) in listings {
            output::write_atomically(&released().join(name).with_extension("txt"), |file| {
                Ok(listing.iter().try_for_each(|line| writeln!(file, "{line}"))?)
            })?;
        }
        c_abi::record(&released().join("c"))?;
    }
    Ok(())
}

fn released() -> PathBuf {
    workspace::root().join("xtask/tests/released")
}
