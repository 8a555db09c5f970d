//! The CMake package file. It names the libraries relative to itself, so the folder can be moved.

use std::env;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::support::workspace;

/// The text of `furfiend-config.cmake`, given the libraries' file names.
pub(super) fn package_file(files: &[&str], target: Option<&str>) -> Result<String> {
    let find = |names: &[&'static str]| names.iter().copied().find(|name| files.contains(name));
    let archive =
        find(&["libfurfiend.a", "furfiend.lib"]).context("no static library was built")?;
    let shared = find(&["libfurfiend.so", "libfurfiend.dylib", "furfiend.dll"]);
    let shared = shared.context("no shared library was built")?;
    let linked_by = match find(&["furfiend.dll.lib", "libfurfiend.dll.a"]) {
        Some(import) => format!("IMPORTED_IMPLIB \"${{CMAKE_CURRENT_LIST_DIR}}/{import}\""),
        None if shared.ends_with(".dylib") => format!("IMPORTED_SONAME \"@rpath/{shared}\""),
        None => format!("IMPORTED_SONAME \"{shared}\""),
    };
    let system = system_libraries(target)?;
    Ok(format!(
        r#"# Written by `cargo xtask capi`. Put this folder in CMAKE_PREFIX_PATH, call
# find_package(furfiend REQUIRED), and link furfiend::static or furfiend::shared.
if(NOT TARGET furfiend::static)
  add_library(furfiend::static STATIC IMPORTED)
  set_target_properties(furfiend::static PROPERTIES
    IMPORTED_LOCATION "${{CMAKE_CURRENT_LIST_DIR}}/{archive}"
    INTERFACE_INCLUDE_DIRECTORIES "${{CMAKE_CURRENT_LIST_DIR}}"
    INTERFACE_LINK_LIBRARIES "{system}")

  add_library(furfiend::shared SHARED IMPORTED)
  set_target_properties(furfiend::shared PROPERTIES
    IMPORTED_LOCATION "${{CMAKE_CURRENT_LIST_DIR}}/{shared}"
    {linked_by}
    INTERFACE_INCLUDE_DIRECTORIES "${{CMAKE_CURRENT_LIST_DIR}}")
endif()
"#
    ))
}

/// What Rust's standard library links to there, as a CMake list. Our crates add nothing to it, so an
/// empty crate can be asked.
fn system_libraries(target: Option<&str>) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let output = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
        .args("- --color never --crate-type staticlib --print native-static-libs".split(' '))
        .args(target.map(|target| format!("--target={target}")))
        .arg("--out-dir")
        .arg(folder.path())
        .current_dir(workspace::root())
        .stdin(Stdio::null())
        .output()
        .context("cannot start `rustc`")?;
    let notes = String::from_utf8_lossy(&output.stderr);
    let list = notes.lines().find_map(|line| line.split_once("native-static-libs:"));
    let (_, list) = list.with_context(|| format!("rustc named no system libraries: {notes}"))?;
    // CMake would take MSVC's `/defaultlib:` for a path.
    let flags = list.split_whitespace().map(|flag| flag.replacen("/defaultlib", "-defaultlib", 1));
    Ok(flags.collect::<Vec<_>>().join(";"))
}
