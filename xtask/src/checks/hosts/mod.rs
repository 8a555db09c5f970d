//! `cargo xtask test --hosts`: builds and runs the programs under `xtask/hosts` and `xtask/proofs`.

mod bevy;
mod firmware;
mod hashes;
mod running;
mod web;
mod windows;

use anyhow::{Result, bail, ensure};

use crate::support::tools::{self, AARCH64, CORTEX_M, Need, WASM};
use crate::support::workspace;
use hashes::Printout;
use running::{cargo, cargo_in, play};

/// A program, or one program on one target.
struct Host {
    name: &'static str,
    needs: &'static [Need],
    kind: Kind,
}

enum Kind {
    /// It checks itself.
    Program(fn() -> Result<()>),
    /// It plays the shared scene, and its hashes must be those of this machine.
    Scene(fn(&Printout) -> Result<()>),
}

const HOSTS: &[Host] = &[
    Host { name: "c", needs: tools::FOR_C, kind: Kind::Program(super::c::tours::test) },
    Host { name: "bevy", needs: tools::FOR_BEVY, kind: Kind::Program(bevy::test) },
    Host { name: "web", needs: tools::FOR_BROWSER, kind: Kind::Program(web::test) },
    Host { name: "native", needs: tools::FOR_NATIVE, kind: Kind::Scene(native) },
    Host { name: "aarch64", needs: tools::FOR_AARCH64, kind: Kind::Scene(aarch64) },
    Host { name: "wasm", needs: tools::FOR_WASM, kind: Kind::Scene(wasm) },
    Host { name: "mcu", needs: tools::FOR_MCU, kind: Kind::Scene(firmware::test) },
];

/// It takes Wine and ten minutes, so it runs only when it is named.
const WINDOWS: Host =
    Host { name: "windows", needs: tools::FOR_WINDOWS, kind: Kind::Scene(windows::test) };

/// Builds and runs the hosts that `filter` picks. One that fails does not stop the rest.
pub fn run(filter: Option<&str>) -> Result<()> {
    let hosts = pick(filter.unwrap_or_default())?;
    tools::require(hosts.iter().flat_map(|host| host.needs))?;
    let (mut reference, mut failures) = (None, Vec::new());
    for host in hosts {
        eprintln!("== {}", host.name);
        let result = match host.kind {
            Kind::Program(test) => test(),
            Kind::Scene(test) => match reference.get_or_insert_with(this_machine) {
                Ok(reference) => test(reference),
                Err(error) => Err(anyhow::anyhow!("nothing to compare with: {error:#}")),
            },
        };
        failures.extend(result.err().map(|error| format!("\n  {}: {error:#}", host.name)));
    }
    ensure!(failures.is_empty(), "some hosts failed:{}", failures.concat());
    Ok(())
}

/// Runs rustfmt and clippy on every host, each for its own target, and the linter on the npm package.
pub fn lint() -> Result<()> {
    tools::require(&[Need::Target(WASM), Need::Target(CORTEX_M)])?;
    // Without `--all`, which would follow the paths to the libraries.
    workspace::run(&mut cargo("fmt --check", None))?;
    // Each in the profile that it runs in, so that build scripts and macros are built once.
    for (packages, target) in [
        ("--release -p native -p scene -p creature", None),
        ("--release -p wasm", Some(WASM)),
        ("--release -p mcu", Some(CORTEX_M)),
    ] {
        let mut clippy = cargo(&format!("clippy {packages}"), target);
        workspace::run(clippy.args(["--", "-D", "warnings"]))?;
    }
    web::lint()?;
    workspace::run(&mut cargo_in("hosts/c", "fmt --check"))?;
    workspace::run(&mut cargo_in("hosts/c", "clippy --release --all-targets -- -D warnings"))?;
    bevy::lint()
}

/// The host with this name, or else those whose names contain it.
fn pick(filter: &str) -> Result<Vec<&'static Host>> {
    let plays_scene = |host: &&Host| matches!(host.kind, Kind::Scene(_));
    let hosts: Vec<_> = match HOSTS.iter().chain([&WINDOWS]).find(|host| host.name == filter) {
        Some(host) => vec![host],
        None if filter == "determinism" => HOSTS.iter().filter(plays_scene).collect(),
        None => HOSTS.iter().filter(|host| host.name.contains(filter)).collect(),
    };
    if hosts.is_empty() {
        let names: Vec<_> = HOSTS.iter().map(|host| host.name).collect();
        bail!("no host matches `{filter}`; try {}, windows or determinism", names.join(", "));
    }
    Ok(hosts)
}

/// The hashes that all others must equal.
fn this_machine() -> Result<Printout> {
    let printout = Printout::of(&mut cargo("run --release -p native -- plain built", None))?;
    printout.show();
    Ok(printout)
}

fn native(reference: &Printout) -> Result<()> {
    let run = "run --release -p native --";
    let variations = format!("{run} rewound split-2 split-7 split-1000");
    Printout::of(&mut cargo(&variations, None))?.compare("this machine", reference)?;

    let nudged = Printout::of(&mut cargo(&format!("{run} nudged"), None))?;
    let noticed = nudged.first_difference(reference).map(|(_, name)| name);
    ensure!(noticed == Some("ff-strands"), "one bit of wind showed in {noticed:?}, not the fur");
    println!("The check can fail: one bit more wind changes the hash of ff-strands.");

    // An older CPU lowers the level in every crate, also in the calls that take no level.
    if cfg!(target_arch = "x86_64") {
        for (level, cpu) in [("Sse2", "qemu64"), ("Sse4_2", "Nehalem"), ("Avx2", "max")] {
            if level != reference.simd {
                let runner = format!("target.'cfg(unix)'.runner='qemu-x86_64 -cpu {cpu}'");
                let mut command = cargo("run --release -p native --config", None);
                play(
                    command.args([&runner, "--", "awkward", "built"]),
                    "x86-64",
                    level,
                    reference,
                )?;
            }
        }
    }
    Ok(())
}

fn aarch64(reference: &Printout) -> Result<()> {
    let mut command = cargo("run --release -p native", Some(AARCH64));
    play(command.args(["--", "awkward", "built"]), "aarch64", "Neon", reference).map(drop)
}

fn wasm(reference: &Printout) -> Result<()> {
    for (level, flags) in [("Fallback", ""), ("WasmSimd128", "-Ctarget-feature=+simd128")] {
        let mut command = cargo("run --release -p wasm", Some(WASM));
        play(command.env("CARGO_ENCODED_RUSTFLAGS", flags), "wasm32", level, reference)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_name_picks_only_that_host() {
        let names = |filter| pick(filter).unwrap().iter().map(|host| host.name).collect::<Vec<_>>();
        assert_eq!(names("c"), ["c"]);
        assert_eq!(names("as"), ["wasm"]);
        assert_eq!(names("determinism"), ["native", "aarch64", "wasm", "mcu"]);
        assert_eq!(names("").len(), HOSTS.len());
        let message = pick("unity").err().unwrap().to_string();
        assert!(message.contains("`unity`") && message.contains("bevy"), "{message}");
    }
}
