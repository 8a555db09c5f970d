//! Builds for Windows with MinGW, and runs the C tour, the scene and a render under Wine.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::hashes::Printout;
use super::running::cargo;
use crate::checks::c::tours::{compare, text_of};
use crate::checks::c::{self, Part};
use crate::demo::stage::read_png;
use crate::support::tools::WINDOWS;
use crate::support::workspace;

const COMPILER: &str = "x86_64-w64-mingw32-gcc";
const SIZE: [u32; 2] = [320, 180];
/// Rust's standard library takes its random numbers from this library, which Wine 8 lacks.
const RANDOM_NUMBERS: &str = "#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
";

pub(super) fn test(reference: &Printout) -> Result<()> {
    let folder = workspace::target().join("windows");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("random.c"), RANDOM_NUMBERS)?;
    workspace::run(
        Command::new(COMPILER)
            .current_dir(&folder)
            .args("-shared random.c -o bcryptprimitives.dll".split(' ')),
    )?;

    tour(&folder)?;
    let mut scene = cargo("run --release -p native", Some(WINDOWS));
    Printout::of(with_wine(scene.args(["--", "awkward", "built"]), &folder))?
        .compare("Windows", reference)?;
    render(&folder)?;
    let lint = format!("clippy --workspace --all-targets --target {WINDOWS} -- -D warnings");
    workspace::run(&mut workspace::cargo(&lint))
}

/// For Wine itself, or for cargo to start it. It keeps its own files in `folder`, and finds libraries there.
fn with_wine<'a>(command: &'a mut Command, folder: &Path) -> &'a mut Command {
    command.env("WINEPREFIX", folder.join("wine")).env("WINEPATH", folder).env("WINEDEBUG", "-all");
    command.env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", "wine")
}

fn tour(folder: &Path) -> Result<()> {
    let (package, build) = (folder.join("package"), folder.join("build"));
    c::package(&Part::ALL, false, Some(WINDOWS), &package)?;
    let mut configure = Command::new("cmake");
    configure.arg("-S").arg(c::host().join("examples")).arg("-B").arg(&build);
    configure.args(["-DCMAKE_SYSTEM_NAME=Windows", &format!("-DCMAKE_C_COMPILER={COMPILER}")]);
    configure.arg("-DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++");
    text_of(configure.arg(format!("-DCMAKE_PREFIX_PATH={}", package.display())))?;
    text_of(Command::new("cmake").arg("--build").arg(&build).args(["--target", "tour_c"]))?;
    // The same program again, on the shared library.
    let mut link = Command::new(COMPILER);
    let examples = c::host().join("examples");
    link.args(["tour.c", "tour_clips.c"].map(|file| examples.join(file)));
    link.arg(format!("-DCREATURE_FILE={:?}", examples.join("creature.glb")));
    link.arg("-ffp-contract=off").arg("-I").arg(&package);
    workspace::run(
        link.arg(package.join("libfurfiend.dll.a")).arg("-o").arg(package.join("tour.exe")),
    )?;

    let mut rust =
        c::cargo(&format!("run --quiet --release --target {WINDOWS} --example reference gltf"));
    let expected = text_of(with_wine(&mut rust, folder))?;
    for program in [build.join("tour_c.exe"), package.join("tour.exe")] {
        let found = text_of(with_wine(Command::new("wine").arg(&program), folder))?;
        compare(&program.display().to_string(), &found, &expected)?;
    }
    println!("Under Wine, the C tour gives Rust's bits with the static library and with the DLL.");
    Ok(())
}

/// Each system has its own trigonometry, so the two pictures may differ a little.
fn render(folder: &Path) -> Result<()> {
    let draw = |command: &mut Command, name: &str| {
        let size = format!("{}x{}", SIZE[0], SIZE[1]);
        workspace::run(
            command.current_dir(folder).args(["render", "--size", &size, "--out", name]),
        )?;
        read_png(&folder.join(name).join("frame_0000.png"), SIZE)
    };
    workspace::run(&mut workspace::cargo(&format!("build --package xtask --target {WINDOWS}")))?;
    let program = workspace::target().join(WINDOWS).join("debug/xtask.exe");
    let theirs = draw(with_wine(Command::new("wine").arg(program), folder), "there")?;
    let ours = draw(&mut Command::new(std::env::current_exe()?), "here")?;
    let gaps = ours.iter().zip(&theirs).map(|(a, b)| f64::from(a.abs_diff(*b)));
    let gap = gaps.sum::<f64>() / ours.len() as f64;
    ensure!(gap < 1.0, "the picture differs from this machine's by a mean of {gap:.2} levels");
    println!("Under Wine, `render` draws this machine's picture to a mean of {gap:.3} levels.");
    Ok(())
}
