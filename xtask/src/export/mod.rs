//! `cargo xtask export`: each groom as Alembic curves and as baked bytes, and the cat as glTF.

mod glb;
mod surface;
mod takes;
mod unit;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ff_mesh::SkinnedSurface;
use ff_strands::alembic::{AlembicSettings, Curves};
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

use crate::model::{self, Coat, Growth, Model};
use crate::output::Staged;
use surface::Surface;
pub use takes::IDLE_LOOP;
pub use unit::Unit;

/// The flags of `cargo xtask export`.
#[derive(clap::Parser, Clone, Debug)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// The folder for the files
    #[arg(long, value_name = "DIR", default_value = "out")]
    pub out: PathBuf,
    /// A skinned .glb or .gltf to groom instead of the cat; a bare name is also sought in $FF_DATA/gltf
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// A TOML file that describes the fur, in place of the usual coat; see docs/grooming.md
    #[arg(long, value_name = "FILE")]
    pub groom: Option<PathBuf>,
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
        let fur = Some(Growth { strands: self.strands, seed: self.seed });
        model::load(self.model.as_deref(), self.groom.as_deref(), fur)
    }
}

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    eprintln!("growing the fur");
    write(&args.grow()?, args)
}

/// Writes the files of a model that has been grown. If any fails, none is replaced.
pub fn write(model: &Model, args: &Args) -> Result<()> {
    check_names(&model.coats)?;
    let is_cat = args.model.is_none();
    let unit = args.unit.unwrap_or_else(|| Unit::guess(model.size));
    if !is_cat && args.unit.is_none() {
        let (units, metres) = (model.size, model.size * unit.centimetres() / 100.0);
        eprintln!(
            "the model is {units:.2} units long, taken as {metres:.2} m; --unit changes that"
        );
    }
    let surface = Surface::new(model, is_cat)?;
    let mut resting = SkinnedSurface::new(&model.skin);
    resting.update(&model.skin, &model.rest)?;

    let mut batch = Batch::new(args, 2 * model.coats.len() + usize::from(is_cat))?;
    for (group, Coat { name, groom, .. }) in (0..).zip(&model.coats) {
        batch.add(format!("{name}.abc"), || {
            let view = groom.view();
            let uv = |root| surface.uv_at(view.triangles(), root);
            let curves = Curves::at_rest(view, resting.positions(), resting.normals(), uv)?;
            let settings = AlembicSettings::default()
                .with_centimetres_per_unit(unit.centimetres())
                .with_group_id(group);
            Ok(curves.to_alembic(name, &settings)?)
        })?;
        batch.add(format!("{name}.ffgroom"), || Ok(groom.as_bytes()))?;
    }
    if is_cat {
        let encode = || glb::encode("cat", model, &surface, &takes::all(model, args.seed)?);
        batch.add("cat.glb".into(), encode)?;
    }
    batch.commit()
}

/// Each groom's name must give files of its own, inside the folder, on any system.
fn check_names(coats: &[Coat]) -> Result<()> {
    ensure!(!coats.is_empty(), "there is no groom to export");
    let mut seen = HashSet::new();
    for Coat { name, .. } in coats {
        let unusable = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
        ensure!(
            !name.is_empty() && !name.contains(unusable),
            r#"the groom {name:?} needs a name that a file can have, with none of /\:*?"<>|"#
        );
        ensure!(seen.insert(name.to_lowercase()), "two grooms would share the file {name}.abc");
    }
    Ok(())
}

/// The files of one export, and a bar that counts them. A log gets a line for each.
struct Batch {
    folder: PathBuf,
    files: Vec<Staged>,
    total: usize,
    bar: ProgressBar,
}

impl Batch {
    fn new(args: &Args, total: usize) -> Result<Self> {
        let style = ProgressStyle::with_template("file {pos}/{len} {wide_bar} {msg}")?;
        let bar = ProgressBar::new(total as u64).with_style(style);
        Ok(Self { folder: args.out.clone(), files: Vec::new(), total, bar })
    }

    fn add<B: AsRef<[u8]>>(
        &mut self,
        name: String,
        encode: impl FnOnce() -> Result<B>,
    ) -> Result<()> {
        self.bar.set_message(name.clone());
        let bytes = encode().with_context(|| format!("cannot make {name}"))?;
        let bytes = bytes.as_ref();
        self.files
            .push(Staged::write(&self.folder.join(&name), |file| Ok(file.write_all(bytes)?))?);
        let (done, size) = (self.files.len(), HumanBytes(bytes.len() as u64));
        self.bar.suspend(|| eprintln!("file {done}/{}: {name}, {size}", self.total));
        self.bar.inc(1);
        Ok(())
    }

    fn commit(self) -> Result<()> {
        self.files.into_iter().try_for_each(Staged::commit)?;
        self.bar.finish_and_clear();
        eprintln!("wrote {} files to {}", self.total, self.folder.display());
        Ok(())
    }
}
