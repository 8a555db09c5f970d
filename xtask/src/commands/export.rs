//! `cargo xtask export`: the grooms, the skeleton and the clips, for other programs.

use std::path::PathBuf;

use anyhow::Result;
use furfiend_kit::export::Unit;
use furfiend_kit::{Growth, Model};

use super::model_flags::ModelFlags;
use crate::demo::export::{self, Source};
use crate::demo::load::load_files;

/// The flags of `cargo xtask export`.
#[derive(clap::Parser, Clone, Debug)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// The folder for the files
    #[arg(long, value_name = "DIR", default_value = "out")]
    pub out: PathBuf,
    /// Which character.
    #[command(flatten)]
    pub character: ModelFlags,
    /// The model's unit: m, cm, mm, in, ft or a length in metres [default: m, or cm if it is over 20 units long]
    #[arg(long, requires = "model")]
    pub unit: Option<Unit>,
    /// The seed of the fur and of the idle loop
    #[arg(long, default_value = "1")]
    pub seed: u64,
    /// The fraction of the render strands to grow; fewer are made wider
    #[arg(long, default_value = "1", value_parser = fraction)]
    pub strands: f32,
}

fn fraction(text: &str) -> Result<f32, &'static str> {
    let number = text.parse().ok().filter(|&number| number > 0.0 && number <= 8.0);
    number.ok_or("expected a number above 0 and at most 8")
}

impl Args {
    /// Builds the cat or reads the model, and grows its fur.
    pub fn grow(&self) -> Result<Model> {
        load_files(&self.character.files(), Some(Growth::new(self.strands, self.seed)))
    }

    /// Writes the files of a model that has been grown.
    pub fn write(&self, model: &Model) -> Result<()> {
        let source = match (&self.character.model, self.unit) {
            (None, _) => Source::Cat { seed: self.seed },
            (Some(_), Some(unit)) => Source::File(unit),
            (Some(_), None) => {
                let (units, unit) = (model.size, Unit::of(model));
                let metres = units * unit.centimetres() / 100.0;
                eprintln!(
                    "the model is {units:.2} units long, taken as {metres:.2} m; --unit changes that"
                );
                Source::File(unit)
            }
        };
        export::write(model, source, &self.out)
    }
}

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    eprintln!("growing the fur");
    args.write(&args.grow()?)
}
