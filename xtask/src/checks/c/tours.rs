//! Builds the C and C++ programs against the package, and holds them to the Rust API's results.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::source::cargo;
use super::{Part, header, host, package};
use crate::support::{data, workspace};

/// Each program, and the Debian package that has it.
const TOOLS: [(&str, &str); 6] = [
    ("cc", "gcc"),
    ("c++", "g++"),
    ("nm", "binutils"),
    ("make", "make"),
    ("cmake", "cmake"),
    ("valgrind", "valgrind"),
];
const CAST: [&str; 2] = ["characters/animals/q_Wolf.glb", "characters/fbx/Robot.fbx"];
const CBINDGEN: &str = "cbindgen --quiet src/lib.rs --config cbindgen.toml";

/// Builds and runs the C and C++ programs.
pub(crate) fn test() -> Result<()> {
    require_tools()?;
    check_template()?;
    workspace::run(&mut cargo("test --quiet --release --lib"))?;
    let [gltf, unreal] = ["gltf", "unreal"]
        .map(|space| text_of(cargo("run --quiet --release --example reference").arg(space)));
    let (gltf, unreal) = (gltf?, unreal?);

    let programs = ["tour_c", "tour_unreal", "misuse", "nulls", "character", "manual"];
    let whole = Build::new(&Part::ALL, &programs)?;
    for (program, expected) in [("tour_c", &gltf), ("tour_unreal", &unreal)] {
        compare(program, &text_of(&mut whole.program(program))?, expected)?;
        whole.check_every_function_runs(program)?;
    }
    let allocations = whole.valgrind("tour_c", &[])?;
    let at_first = whole.valgrind("tour_c", &["1"])?;
    ensure!(allocations == at_first, "one frame made {at_first}, and many made {allocations}");
    for program in ["tour_unreal", "misuse", "nulls"] {
        whole.valgrind(program, &[])?;
    }
    println!(
        "C (static) and C++ (shared, in Unreal's space) each call all {} functions, give Rust's \
         bits and are clean under valgrind. Later frames allocate nothing, and misuse is refused.",
        whole.functions.len()
    );
    whole.check_characters()?;

    let parts = [Part::IDLE, Part::STRANDS];
    let subset = Build::new(&parts, &["tour_c", "nulls"])?;
    let is_kept = |line: &&str| {
        let owner = Part::ALL.iter().find(|part| line.starts_with(part.name()));
        owner.is_none_or(|part| parts.contains(part))
    };
    let expected: String = gltf.split_inclusive('\n').filter(is_kept).collect();
    compare("tour_c with a subset", &text_of(&mut subset.program("tour_c"))?, &expected)?;
    text_of(&mut subset.program("nulls"))?;
    println!("So does C with `--crates idle,strands`, which has {}.", subset.functions.len());
    Ok(())
}

pub(crate) fn require_tools() -> Result<()> {
    let version = |program| Command::new(program).arg("--version").output().map(|out| out.stdout);
    let mut missing: Vec<_> = TOOLS
        .iter()
        .filter(|(program, _)| version(program).is_err())
        .map(|(program, package)| format!("\n  {program}: apt-get install {package}"))
        .collect();
    if !version(&"cbindgen").is_ok_and(|text| text.starts_with(b"cbindgen 0.29.")) {
        missing.push("\n  cbindgen 0.29: cargo install --locked --version '^0.29' cbindgen".into());
    }
    ensure!(missing.is_empty(), "tools are missing (.ci/install-c gets all):{}", missing.concat());
    Ok(())
}

pub(crate) fn check_template() -> Result<()> {
    let mut cbindgen = Command::new("cbindgen");
    let fresh = text_of(cbindgen.args(CBINDGEN.split(' ').skip(1)).current_dir(host()))?;
    ensure!(
        fresh.split_whitespace().eq(header::template()?.split_whitespace()),
        "the header is out of date: in {}, run `{CBINDGEN} -o furfiend.h.in`",
        host().display()
    );
    Ok(())
}

/// A package, and programs that CMake has built against it.
struct Build {
    folder: tempfile::TempDir,
    functions: BTreeSet<String>,
}

impl Build {
    fn new(parts: &[Part], programs: &[&str]) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let [first, moved, build] = ["out", "moved out", "build"].map(|at| folder.path().join(at));
        package(parts, false, None, &first)?;
        fs::rename(&first, &moved)?;

        let prototypes = header::prototypes(&fs::read_to_string(moved.join("furfiend.h"))?);
        let functions: BTreeSet<_> = prototypes.iter().map(|each| each.name.clone()).collect();
        let mut nm = Command::new("nm");
        let symbols = text_of(nm.args(["-D", "--defined-only"]).arg(moved.join("libfurfiend.so")))?;
        let symbols = symbols.lines().filter_map(|line| line.split(' ').next_back());
        let exported: BTreeSet<_> = symbols.map(String::from).collect();
        let odd: Vec<_> = exported.symmetric_difference(&functions).collect();
        ensure!(odd.is_empty(), "the header and the shared library disagree about {odd:?}");

        fs::create_dir(&build)?;
        fs::write(build.join("null_calls.h"), null_calls(&prototypes))?;
        fs::write(build.join("manual.c"), manuals_program()?)?;
        cmake_build(&host().join("tests"), &moved, &build, programs)?;
        Ok(Self { folder, functions })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("build").join(name)
    }

    fn program(&self, name: &str) -> Command {
        program(&self.path(name))
    }

    /// Fails on any bad access or any memory left in use. Gives the number of allocations.
    fn valgrind(&self, name: &str, arguments: &[&str]) -> Result<String> {
        let mut valgrind = program(Path::new("valgrind"));
        valgrind.args(["--error-exitcode=99", "--leak-check=full", "--show-leak-kinds=all"]);
        valgrind.arg("--errors-for-leak-kinds=all").arg(self.path(name)).args(arguments);
        let output = valgrind.output()?;
        let log = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{name} failed under valgrind:\n{log}");
        let usage =
            log.split_once("total heap usage: ").and_then(|(_, rest)| rest.split_once(", "));
        Ok(usage.context("valgrind counted no allocations")?.0.into())
    }

    /// The easy case, on the tours' creature and on files as people download them.
    fn check_characters(&self) -> Result<()> {
        let downloaded = data::folder().into_iter().flat_map(|data| CAST.map(|it| data.join(it)));
        for file in downloaded.chain([host().join("examples/creature.glb")]) {
            text_of(self.program("manual").arg(&file))?;
            let story = text_of(self.program("character").arg(&file))?;
            compare(&file.display().to_string(), &story, "It fell.\nIt got up.")?;
        }
        println!("The manual's program runs, and a character from a file falls and gets up.");
        Ok(())
    }

    /// By a trace of the run, since a call that is merely linked proves nothing.
    fn check_every_function_runs(&self, tour: &str) -> Result<()> {
        let trace = self.path("trace");
        let mut callgrind = program(Path::new("valgrind"));
        callgrind.args(["--quiet", "--tool=callgrind", "--compress-strings=no"]);
        callgrind.arg(format!("--callgrind-out-file={}", trace.display()));
        text_of(callgrind.arg(self.path(tour)).arg("1"))?;
        let trace = fs::read_to_string(trace)?;
        let ran: BTreeSet<_> = trace.lines().filter_map(|line| line.strip_prefix("fn=")).collect();
        let unused: Vec<_> =
            self.functions.iter().filter(|name| !ran.contains(&name[..])).collect();
        ensure!(unused.is_empty(), "{tour} never calls {unused:?}");
        Ok(())
    }
}

fn manuals_program() -> Result<String> {
    let page = fs::read_to_string(workspace::root().join("docs/c.md"))?;
    let block = page.split_once("```c\n").and_then(|(_, rest)| rest.split_once("```"));
    Ok(block.context("docs/c.md shows no program")?.0.into())
}

/// Builds `programs` of the CMake project in `sources` against a package, in the folder `build`.
pub(crate) fn cmake_build(
    sources: &Path,
    package: &Path,
    build: &Path,
    programs: &[&str],
) -> Result<()> {
    let mut configure = Command::new("cmake");
    configure.arg("-S").arg(sources).arg("-B").arg(build);
    text_of(configure.arg(format!("-DCMAKE_PREFIX_PATH={}", package.display())))?;
    let mut compile = Command::new("cmake");
    text_of(compile.arg("--build").arg(build).arg("--target").args(programs)).map(drop)
}

/// Cargo points the loader at its own folders, which have a `libfurfiend.so` too.
pub(crate) fn program(path: &Path) -> Command {
    let mut command = Command::new(path);
    command.env_remove("LD_LIBRARY_PATH");
    command
}

/// A line of `tests/nulls.c` for each function that can fail, with every argument zero.
fn null_calls(prototypes: &[header::Prototype]) -> String {
    let zero = |parameter: &String| match parameter.split(' ').collect::<Vec<_>>()[..] {
        ["struct", kind, name] if !name.starts_with('*') => format!("ZERO({kind})"),
        _ => "0".into(),
    };
    let call = |function: &header::Prototype| {
        let arguments: Vec<_> = function.parameters.iter().map(zero).collect();
        format!("CALL({}, {});\n", function.name, arguments.join(", "))
    };
    prototypes.iter().filter(|function| function.returns_status).map(call).collect()
}

pub(crate) fn compare(program: &str, found: &str, expected: &str) -> Result<()> {
    let mut pairs = found.lines().chain(["the end"]).zip(expected.lines().chain(["the end"]));
    match pairs.find(|(found, expected)| found != expected) {
        Some((found, expected)) => {
            bail!("{program} gave\n  {found}\nwhere Rust gave\n  {expected}")
        }
        None => Ok(()),
    }
}

pub(crate) fn text_of(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8(workspace::capture(command)?)?)
}
