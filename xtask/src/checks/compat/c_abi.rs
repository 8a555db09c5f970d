//! Holds today's C library to the released header, and runs the released tours against it.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::listing::{Listing, check_grown};
use crate::checks::c::{self, Part, header, tours};
use crate::support::output;

const HEADER: &str = "furfiend.h.in";
const TOURS: [&str; 2] = ["tour_c", "tour_unreal"];

/// `released` is the folder with the header and the tours as they were.
pub(super) fn check(released: &Path) -> Result<()> {
    tours::require_tools()?;
    // Only then does today's header speak for the library.
    tours::check_template()?;
    let then = fs::read_to_string(released.join(HEADER))?;
    let today = declarations(&header::template()?);
    println!("{}", check_grown("furfiend.h", &declarations(&then), &today)?);

    // A released program may be compiled again, or only linked again. Both must do the same.
    let (folder, parts) = (tempfile::tempdir()?, &Part::ALL);
    let package = folder.path().join("package");
    c::package(parts, false, None, &package)?;
    let recompiled = run_tours(released, &package, &folder.path().join("recompiled"))?;
    fs::write(package.join("furfiend.h"), header::with_only(&then, parts))?;
    let relinked = run_tours(released, &package, &folder.path().join("relinked"))?;
    ensure!(relinked == recompiled, "the released tours print other results with today's header");
    println!("The released tours run on today's library, alike with their header and today's.");
    Ok(())
}

/// Copies today's header and tours into `released`.
pub(super) fn record(released: &Path) -> Result<()> {
    let examples = c::host().join("examples").read_dir()?.map(|entry| entry.map(|it| it.path()));
    for source in examples.chain([Ok(c::host().join(HEADER))]) {
        let (source, bytes) = source.and_then(|path| fs::read(&path).map(|bytes| (path, bytes)))?;
        let copy = released.join(source.file_name().unwrap_or_default());
        output::write_atomically(&copy, |file| Ok(file.write_all(&bytes)?))?;
    }
    Ok(())
}

/// Builds the tours in `build`, and gives what each prints.
fn run_tours(sources: &Path, package: &Path, build: &Path) -> Result<Vec<String>> {
    tours::cmake_build(sources, package, build, &TOURS)?;
    TOURS.iter().map(|tour| tours::text_of(&mut tours::program(&build.join(tour)))).collect()
}

/// Each constant, type and function of a header, without its comments and layout.
fn declarations(header: &str) -> Listing {
    let lines = header.lines().map(|line| line.split("//").next().unwrap_or_default().trim());
    let (mut listing, mut pending, mut depth) = (Listing::new(), Vec::new(), 0);
    for line in lines.filter(|line| !["", "extern \"C\" {", "}"].contains(line)) {
        if line.starts_with('#') {
            // The version rises as the interface grows.
            let is_constant = line.starts_with("#define FF_") && !line.contains("FF_VERSION");
            listing.extend(is_constant.then(|| line.to_owned()));
            continue;
        }
        pending.extend(line.split_whitespace());
        depth = depth + line.matches('{').count() - line.matches('}').count();
        if depth == 0 && line.ends_with(';') {
            listing.insert(std::mem::take(&mut pending).join(" "));
        }
    }
    listing
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_field_a_new_name_and_a_new_value_are_breaks_and_a_new_function_is_none() {
        let header = header::template().unwrap();
        let after = |old: &str, new: &str| {
            assert!(header.contains(old), "{old}");
            let today = declarations(&header.replacen(old, new, 1));
            check_grown("furfiend.h", &declarations(&header), &today)
        };
        after("uint32_t ff_version(void);", "uint32_t ff_version(void);\nvoid ff_more(void);")
            .unwrap();
        for (old, new, named) in [
            ("} FfVec3;", "float w;\n} FfVec3;", "struct FfVec3 {"),
            ("ff_idle_step(", "ff_idle_advance(", "ff_idle_step("),
            ("FF_CHANNEL_TAIL 7", "FF_CHANNEL_TAIL 9", "FF_CHANNEL_TAIL 7"),
        ] {
            let message = after(old, new).unwrap_err().to_string();
            assert!(message.contains(named) && message.lines().count() == 2, "{message}");
        }
    }
}
