//! The command line: each command's flags, and what it prints.

mod bench;
mod capi;
pub mod export;
mod fuzz;
mod gif;
mod idle;
mod ik;
pub mod inspect;
mod lint;
mod matching;
pub mod model_flags;
mod pictures;
mod preview;
pub mod render;
mod retarget;
mod test;
mod values;
mod web;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::support::output;

/// Renders, tests and benchmarks for the Furfiend crates.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Draw the furred cat, or a glTF model, as PNG frames
    Render(render::Args),
    /// Open a window on any scene or model
    Preview(preview::Args),
    /// Draw the README's looping pictures again
    Gif(gif::Args),
    /// Draw the tutorial's pictures again
    Pictures(pictures::Args),
    /// Write the grooms as Alembic and baked files, and the cat as glTF
    Export(export::Args),
    /// Build the C libraries, their header and a CMake package
    Capi(capi::Args),
    /// Build the web playground and serve it on this machine, or pack the npm package
    Web(web::Args),
    /// Print the idle director's events
    Idle(idle::Args),
    /// Solve a file of inverse-kinematics cases and print the success rate
    Ik(ik::Args),
    /// Describe a BVH or glTF file: its frames, and where its joints are
    Inspect(inspect::Args),
    /// Steer a character by motion matching on BVH files, and measure how well it follows
    Match(matching::Args),
    /// Put clips from any skeleton on a model, and save it
    Retarget(retarget::Args),
    /// Run the unit, doc and property tests, and compare the reference render
    Test(test::Args),
    /// Check formatting, clippy, feature sets, docs and the crates' independence
    Lint(lint::Args),
    /// Feed the file readers mutated input, guided by coverage
    Fuzz(fuzz::Args),
    /// Run the benchmarks and print each one's ratio to its baseline
    Bench(bench::Args),
}

/// Runs the command that the program was started with.
pub fn run() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Render(args) => render::run(&args),
        Command::Preview(args) => preview::run(&args),
        Command::Gif(args) => gif::run(&args),
        Command::Pictures(args) => pictures::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Capi(args) => capi::run(&args),
        Command::Web(args) => web::run(&args),
        Command::Idle(args) => idle::run(&args),
        Command::Ik(args) => ik::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Match(args) => matching::run(&args),
        Command::Retarget(args) => retarget::run(&args),
        Command::Test(args) => test::run(&args, &Command::command()),
        Command::Lint(args) => lint::run(&args),
        Command::Fuzz(args) => fuzz::run(&args),
        Command::Bench(args) => bench::run(&args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            for line in format!("error: {error:#}").lines() {
                eprintln!("{}", output::printable(line));
            }
            ExitCode::FAILURE
        }
    }
}
