//! The Cortex-M4F host: its hashes, and each crate's flash and RAM.

use anyhow::{Context, Result, ensure};

use super::hashes::Printout;
use super::running;
use crate::support::tools::CORTEX_M;
use crate::support::workspace;

/// The most that the idle's whole firmware may take, in bytes.
const IDLE_FLASH: usize = 16 * 1024;
const IDLE_RAM: usize = 1024;

pub(super) fn test(reference: &Printout) -> Result<()> {
    let scene = running::play(&mut cargo("run", "scene"), "Cortex-M4F", "Fallback", reference)?;

    let mut table = String::from(
        "| Crate | Code | Constants | Asset | State | Buffers | Stack |\n\
         | --- | ---: | ---: | ---: | ---: | ---: | ---: |\n",
    );
    let bare = footprint(None)?;
    for line in scene.notes.iter().filter_map(|line| line.strip_prefix("ram ")) {
        let (name, ram) = line.split_once(' ').context("a line of RAM figures has none")?;
        let alone = footprint(Some(name))?;
        let (code, constants) = (alone.code - bare.code, alone.constants - bare.constants);
        ensure!(alone.statics == bare.statics, "{name} has static variables");
        table += &format!("| `{name}` | {code} | {constants} | {} |\n", ram.replace(' ', " | "));
    }
    println!("\nBytes of flash (code, constants) and of RAM (the rest):\n\n{table}");
    idle_alone()
}

fn idle_alone() -> Result<()> {
    let text = String::from_utf8(workspace::capture(&mut cargo("run", "idle"))?)?;
    let stack = text.trim().parse::<usize>();
    let stack = stack.with_context(|| format!("the idle's firmware printed `{text}`"))?;
    let image = Sections::of("idle")?;
    let (flash, ram) = (image.flash, image.statics + stack);
    println!("The idle alone: {flash} of {IDLE_FLASH} bytes of flash, {ram} of {IDLE_RAM} of RAM.");
    ensure!(flash <= IDLE_FLASH, "the idle takes {flash} bytes of flash, over {IDLE_FLASH}");
    ensure!(ram <= IDLE_RAM, "the idle takes {ram} bytes of RAM, over {IDLE_RAM}");
    Ok(())
}

/// Links one crate's stage of the scene, or none.
fn footprint(name: Option<&str>) -> Result<Sections> {
    let mut build = cargo("build --quiet", "footprint");
    workspace::capture(build.env_remove("FF_CRATE").envs(name.map(|name| ("FF_CRATE", name))))?;
    Sections::of("footprint")
}

fn cargo(verb: &str, image: &str) -> std::process::Command {
    running::cargo(&format!("{verb} --release -p mcu --bin {image}"), Some(CORTEX_M))
}

/// The sizes in a linked image, in bytes.
struct Sections {
    code: usize,
    constants: usize,
    /// Both, with the vector table and the statics' first values.
    flash: usize,
    statics: usize,
}

impl Sections {
    fn of(image: &str) -> Result<Self> {
        let file = workspace::target().join("hosts").join(CORTEX_M).join("release").join(image);
        let listing = workspace::capture(std::process::Command::new("size").arg("-A").arg(file))?;
        let listing = String::from_utf8(listing)?;
        let size = |section: &str| -> Result<usize> {
            let mut words = listing.split_whitespace().skip_while(|&word| word != section);
            Ok(words.nth(1).with_context(|| format!("{image} has no {section}"))?.parse()?)
        };
        let (code, constants, data) = (size(".text")?, size(".rodata")?, size(".data")?);
        let flash = size(".vector_table")? + code + constants + data;
        Ok(Self { code, constants, flash, statics: data + size(".bss")? + size(".uninit")? })
    }
}
