//! Grows coats, which a worker does, and steps them for the page.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use ff_raster::HairMaterial;
use ff_strands::gpu::{Layout, Texel};
use ff_strands::{Groom, GroomSettings, SimulationSettings};
use furfiend_kit::glam::Vec3;
use furfiend_kit::{Coat, GroomFile, Growth, HostedFur, Model};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Result;
use crate::blobs::{Blob, Blobs};
use crate::exchange::{Exchange, read_pose};
use crate::scene::Pixels;

/// The settings of the usual coat that the page may change. Lengths are shares of the model's size.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Look {
    length: f32,
    /// A share of the usual number of strands.
    density: f32,
    clump: f32,
    curl: f32,
    root_colour: [f32; 3],
    tip_colour: [f32; 3],
    skin_colour: bool,
}

impl Look {
    pub(crate) fn usual() -> Self {
        let GroomSettings { length, clump, curl, root_colour, tip_colour, .. } =
            GroomSettings::fitted();
        let (root_colour, tip_colour) = (root_colour.into(), tip_colour.into());
        Self { length, density: 1.0, clump, curl, root_colour, tip_colour, skin_colour: true }
    }

    pub(crate) fn groom_file(&self) -> Result<String> {
        let usual = GroomSettings::fitted();
        let settings = (usual.with_length(self.length).with_clump(self.clump).with_curl(self.curl))
            .with_strand_count((usual.strand_count as f32 * self.density).round() as usize)
            .with_root_colour(self.root_colour.into())
            .with_tip_colour(self.tip_colour.into());
        settings.check()?;
        Ok(GroomFile::text_of(&settings, self.skin_colour))
    }
}

/// What to grow.
#[derive(Deserialize)]
pub(crate) struct Order {
    grooms: Vec<Source>,
    /// What the groom files name.
    curves: Vec<(String, String)>,
    images: Vec<(String, Pixels)>,
    strands: f32,
    seed: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Source {
    Text(String),
    Baked(Blob),
}

/// A coat, as it goes from the worker's module to the page's.
#[derive(Deserialize, Serialize)]
pub(crate) struct CoatData {
    name: String,
    groom: Blob,
    simulation: SimulationSettings,
    material: HairMaterial,
}

impl Order {
    pub(crate) fn grow(
        &self,
        mut model: Model,
        input: &Blobs,
        output: &mut Blobs,
    ) -> Result<Value> {
        // The page has been told of the model's own faults.
        model.warnings.clear();
        let growth = Growth::new(self.strands, self.seed.into());
        if self.grooms.is_empty() {
            model.grow_fur(growth).map_err(|error| format!("cannot grow fur: {error}"))?;
        }
        for (number, source) in (1..).zip(&self.grooms) {
            let worn = self.put_on(&mut model, source, number, growth, input);
            worn.map_err(|error| format!("cannot use groom {number}: {error}"))?;
        }
        let tables = model.strand_tables(Layout::Texture)?;
        let describe = |(coat, table): (&Coat, Vec<Texel>)| {
            let Coat { name, groom, simulation, material, .. } = coat;
            let data = CoatData {
                name: name.clone(),
                groom: output.add(groom.as_bytes()),
                simulation: *simulation,
                material: *material,
            };
            let (points, strands) = (groom.view().points_per_guide(), groom.view().strand_count());
            json!({ "coat": data, "table": output.add(&table), "points": points, "strands": strands })
        };
        let coats = Vec::from_iter(model.coats.iter().zip(tables).map(describe));
        Ok(json!({ "coats": coats, "warnings": model.warnings }))
    }

    fn put_on(
        &self,
        model: &mut Model,
        source: &Source,
        number: usize,
        growth: Growth,
        input: &Blobs,
    ) -> Result<()> {
        match source {
            Source::Text(text) => {
                let curves = |name: &str| named(&self.curves, name).cloned();
                let image = |name: &str| {
                    named(&self.images, name)?
                        .read(input)
                        .map_err(|error| io::Error::other(error.to_string()))
                };
                model.grow_groom_file(&GroomFile::from_text(text, curves, image)?, growth)?;
            }
            Source::Baked(bytes) => {
                let (groom, simulation) =
                    (Groom::from_bytes(input.bytes(*bytes)?)?, SimulationSettings::default());
                model.wear(Coat::new(
                    format!("baked {number}"),
                    groom,
                    simulation.scaled(model.metre),
                ))?;
            }
        }
        Ok(())
    }
}

fn named<'a, T>(files: &'a [(String, T)], name: &str) -> io::Result<&'a T> {
    let file = files.iter().find(|file| file.0 == name.trim_start_matches("./"));
    Ok(&file
        .ok_or_else(|| io::Error::other("it is not among the `files`, or cannot be decoded"))?
        .1)
}

impl CoatData {
    pub(crate) fn read(self, blobs: &Blobs) -> Result<Coat> {
        let groom = Groom::from_bytes(blobs.bytes(self.groom)?)?;
        Ok(Coat::new(self.name, groom, self.simulation).with_material(self.material))
    }
}

/// One character's fur.
pub(crate) struct Pelt {
    /// Clones share a model and may wear different coats, so these are lent to it for each call.
    pub(crate) coats: Rc<RefCell<Vec<Coat>>>,
    pub(crate) hosted: HostedFur,
    table: Vec<Texel>,
}

fn wearing<T>(
    model: &mut Model,
    coats: &RefCell<Vec<Coat>>,
    work: impl FnOnce(&Model) -> Result<T>,
) -> Result<T> {
    model.coats = coats.take();
    let result = work(model);
    coats.replace(std::mem::take(&mut model.coats));
    result
}

impl Pelt {
    pub(crate) fn new(model: &mut Model, coats: Rc<RefCell<Vec<Coat>>>) -> Result<Self> {
        let hosted = wearing(model, &coats, |model| Ok(HostedFur::new(model)?))?;
        Ok(Self { coats, hosted, table: Vec::new() })
    }

    /// Moves the skin to the exchange's pose, and writes its bounds there.
    pub(crate) fn skin(&mut self, model: &Model, exchange: &mut Exchange) -> Result<()> {
        let (header, nodes, weights, _) = exchange.parts();
        read_pose(nodes, &mut self.hosted.pose);
        self.hosted.character.morph_weights.copy_from_slice(weights);
        let (low, high) = self.hosted.skin(model)?;
        let margin =
            self.coats.borrow().iter().map(|coat| coat.groom.view().margin()).fold(0.0, f32::max);
        header.bounds = [low - margin, high + margin];
        Ok(())
    }

    /// Simulates the guides, at the detail that suits a pixel of this length.
    pub(crate) fn step(
        &mut self,
        model: &mut Model,
        exchange: &mut Exchange,
        ground: Option<(Vec3, Vec3)>,
        pixel: f32,
        time_step: Duration,
    ) -> Result<()> {
        let (header, ..) = exchange.parts();
        wearing(model, &self.coats, |model| {
            self.hosted.set_detail(model, pixel)?;
            self.hosted.step(model, header.place(), header.wind, ground, time_step)?;
            Ok(())
        })
    }

    /// Writes a coat's table, and puts its length in the exchange.
    pub(crate) fn table(
        &mut self,
        model: &mut Model,
        exchange: &mut Exchange,
        coat: usize,
    ) -> Result<&[Texel]> {
        exchange.parts().0.table = wearing(model, &self.coats, |model| {
            let character = &self.hosted.character;
            let (fur, own) = character
                .furs
                .get(coat)
                .zip(model.coats.get(coat))
                .ok_or("there is no such coat")?;
            let groom = own.groom.view().with_detail(fur.detail())?;
            self.table.resize(self.table.len().max(Layout::Texture.frame_len(groom)), [0; 4]);
            let texels =
                character.write_fur_table(model, coat, Layout::Texture, &mut self.table)?.len();
            Ok([texels as f32, groom.strand_count() as f32])
        })?;
        Ok(&self.table)
    }
}
