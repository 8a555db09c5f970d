//! What each host needs, and how to get it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::workspace;
use Need::{File, Installed, Program, Target};

pub(crate) const AARCH64: &str = "aarch64-unknown-linux-gnu";
pub(crate) const CORTEX_M: &str = "thumbv7em-none-eabihf";
pub(crate) const WINDOWS: &str = "x86_64-pc-windows-gnu";
pub(crate) const WASM: &str = "wasm32-unknown-unknown";

#[derive(Clone, Copy)]
pub(crate) enum Need {
    /// A program on the `PATH`, and its Debian package.
    Program(&'static str, &'static str),
    /// A program on the `PATH`, and the command that installs it.
    Installed(&'static str, &'static str),
    /// A file, and its Debian package.
    File(&'static str, &'static str),
    Target(&'static str),
}

pub(crate) const FOR_C: &[Need] = &[
    Program("cc", "gcc"),
    Program("c++", "g++"),
    Program("nm", "binutils"),
    Program("make", "make"),
    Program("cmake", "cmake"),
    Program("valgrind", "valgrind"),
    Installed("cbindgen", "cargo install --locked --version '^0.29' cbindgen"),
];
/// Elsewhere than on Linux, it takes the machine's own GPU.
pub(crate) const FOR_BEVY: &[Need] = if cfg!(target_os = "linux") {
    &[
        File("/usr/share/vulkan/icd.d", "mesa-vulkan-drivers libvulkan1"),
        Program("glslangValidator", "glslang-tools"),
    ]
} else {
    &[]
};
pub(crate) const FOR_NATIVE: &[Need] =
    if cfg!(target_arch = "x86_64") { &[Program("qemu-x86_64", "qemu-user")] } else { &[] };
pub(crate) const FOR_AARCH64: &[Need] = &[
    Target(AARCH64),
    Program("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu"),
    File("/usr/aarch64-linux-gnu/lib/Scrt1.o", "libc6-dev-arm64-cross"),
    Program("qemu-aarch64", "qemu-user"),
];
pub(crate) const FOR_WASM: &[Need] = &[Target(WASM), Program("node", "nodejs")];
pub(crate) const FOR_WEB: &[Need] =
    &[Target(WASM), Program("node", "nodejs"), Program("npm", "npm")];
pub(crate) const FOR_BROWSER: &[Need] = &[
    Target(WASM),
    Program("node", "nodejs"),
    Program("npm", "npm"),
    Program("chromium", "chromium"),
];
pub(crate) const FOR_WINDOWS: &[Need] = &[
    Target(WINDOWS),
    Program("x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64-win32"),
    Program("x86_64-w64-mingw32-g++", "g++-mingw-w64-x86-64-win32"),
    Program("cmake", "cmake"),
    Program("wine", "wine wine64"),
];
pub(crate) const FOR_MCU: &[Need] =
    &[Target(CORTEX_M), Program("qemu-system-arm", "qemu-system-arm"), Program("size", "binutils")];

/// Fails with everything that is missing, each with the command that installs it.
pub(crate) fn require<'a>(needs: impl IntoIterator<Item = &'a Need>) -> Result<()> {
    let missing: String = needs.into_iter().filter_map(|need| need.advice()).collect();
    ensure!(
        missing.is_empty(),
        "some tools are missing:\n{missing}For all but Windows, .ci/install-hosts does this."
    );
    Ok(())
}

impl Need {
    fn advice(self) -> Option<String> {
        let (name, command) = match self {
            Program(name, package) if !is_on_path(name) => {
                (name, format!("apt-get install {package}"))
            }
            Installed(name, command) if !is_on_path(name) => (name, command.into()),
            File(path, package) if !Path::new(path).exists() => {
                (path, format!("apt-get install {package}"))
            }
            Target(target) if !is_installed(target) && !std_source().exists() => {
                (target, format!("rustup target add {target}"))
            }
            _ => return None,
        };
        Some(format!("  {name}: {command}\n"))
    }
}

/// Makes a cargo command build for `target`, from the standard library's source if it must.
pub(crate) fn aim(cargo: &mut Command, target: &str) {
    cargo.args(["--target", target]);
    if !is_installed(target) {
        // All three are unstable, so check them after upgrading Rust.
        let crates = if target == CORTEX_M { "core" } else { "std,panic_abort" };
        cargo.arg(format!("-Zbuild-std={crates}")).env("RUSTC_BOOTSTRAP", "1");
        cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", std_source());
    }
}

/// Where `.ci/install-hosts` puts the standard library's source when rustup has no targets.
fn std_source() -> PathBuf {
    workspace::target().join("rust-src/lib/rustlib/src/rust/library")
}

fn is_installed(target: &str) -> bool {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let output =
        Command::new(rustc).args(["--print", "target-libdir", "--target", target]).output();
    output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}

fn is_on_path(program: &str) -> bool {
    find(program).is_some()
}

/// A program on the `PATH`. On Windows, npm's are batch files.
pub(crate) fn find(program: &str) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH")?));
    let names = |folder: PathBuf| {
        endings.iter().map(move |ending| folder.join(format!("{program}{ending}")))
    };
    folders.into_iter().flat_map(names).find(|path| path.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_missing_tool_is_named_with_its_command() {
        let needs =
            [Program("no-such-tool", "one"), File(".", "two"), File("no/such/file", "three")];
        let message = require(&needs).unwrap_err().to_string();
        assert!(message.contains("no-such-tool: apt-get install one\n"), "{message}");
        assert!(message.contains("no/such/file: apt-get install three\n"), "{message}");
        assert!(!message.contains("two"), "{message}");
    }
}
