//! One `[[groom]]` table, and the coat that it grows.

use ff_raster::HairMaterial;
use ff_strands::{Error, Groom, GroomSettings, GuideCurves, Paint, SimulationSettings};

use super::curves::Curves;
use super::document::{Colour, Line, Table};
use super::limits::MAX_MASKS;
use super::linked::LinkedFiles;
use super::mask::Mask;
use super::unit::Unit;
use crate::model::RestSkin;
use crate::{Coat, Growth, Result};

/// The keys whose work guide curves take over.
const SHAPED_BY_CURVES: [&str; 9] = [
    "leave_bare",
    "guide_count",
    "length",
    "comb",
    "lift",
    "curl",
    "curl_turns",
    "guides_per_tuft",
    "fit",
];

#[derive(Debug)]
pub(super) struct GroomSpec {
    pub(super) name: String,
    pub(super) line: Line,
    /// For a model of size 1.
    pub(super) settings: GroomSettings,
    /// The length and the two widths, where given, in the file's unit.
    lengths: [Option<f32>; 3],
    fit: bool,
    leave_bare: bool,
    skin_colour: bool,
    masks: Vec<Mask>,
    curves: Option<Curves>,
    simulation: SimulationSettings,
    material: HairMaterial,
}

impl GroomSpec {
    pub(super) fn read(
        table: &Table<'_>,
        files: &mut LinkedFiles<'_>,
        unit: Unit,
        seed: u64,
    ) -> Result<Self> {
        let (mut name, mut fit, mut leave_bare, mut skin_colour) =
            (String::new(), false, false, true);
        table.read("skin_colour", &mut skin_colour)?;
        let mut settings = GroomSettings::default().with_seed(seed);
        let tints = [0.6, 1.1].map(glam::Vec3::splat);
        let plain = [settings.root_colour, settings.tip_colour];
        let [mut root_colour, mut tip_colour] = if skin_colour { tints } else { plain }.map(Colour);
        let [mut length, mut root_width, mut tip_width] = [None::<f32>; 3];
        table.fill(
            &mut [
                ("name", &mut name),
                ("guide_count", &mut settings.guide_count),
                ("strand_count", &mut settings.strand_count),
                ("points_per_guide", &mut settings.points_per_guide),
                ("length", &mut length),
                ("comb", &mut settings.comb),
                ("lift", &mut settings.lift),
                ("clump", &mut settings.clump),
                ("guides_per_tuft", &mut settings.guides_per_tuft),
                ("curl", &mut settings.curl),
                ("curl_turns", &mut settings.curl_turns),
                ("frizz", &mut settings.frizz),
                ("kink", &mut settings.kink),
                ("variation", &mut settings.variation),
                ("root_width", &mut root_width),
                ("tip_width", &mut tip_width),
                ("root_colour", &mut root_colour),
                ("tip_colour", &mut tip_colour),
                ("skin_colour", &mut skin_colour),
                ("fit", &mut fit),
                ("leave_bare", &mut leave_bare),
                ("seed", &mut settings.seed),
            ],
            &["mask", "curves", "simulation", "shading"],
        )?;
        table.require(
            "name",
            is_file_stem(&name),
            "1 to 64 letters, digits, `_` or `-` that can name a file",
        )?;
        (settings.root_colour, settings.tip_colour) = (root_colour.0, tip_colour.0);
        locate_error(table, settings.check())?;
        table.require("length", length.is_none_or(|length| length > 0.0), "above 0")?;
        unit.check(table, "length", length, 2.0)?;
        unit.check(table, "root_width", root_width, 0.05)?;
        unit.check(table, "tip_width", tip_width, 0.05)?;
        table.require(
            "comb",
            !(fit && table.has("comb")),
            "left out, or put in a mask, when `fit` is on",
        )?;

        let masks = table.tables("mask", "[[groom.mask]]")?;
        if let Some(extra) = masks.get(MAX_MASKS) {
            return Err(extra.line.error(format!("a groom can have {MAX_MASKS} masks")));
        }
        let curves = table.table("curves", "[groom.curves]")?;
        if let Some(key) = SHAPED_BY_CURVES.iter().find(|key| curves.is_some() && table.has(key)) {
            return Err(table
                .line_of(key)
                .error(format!("`{key}` does nothing to a groom with curves")));
        }
        let (simulation, shading) = (
            table.table("simulation", "[groom.simulation]")?,
            table.table("shading", "[groom.shading]")?,
        );
        Ok(Self {
            name,
            line: table.line,
            settings,
            lengths: [length, root_width, tip_width],
            fit,
            leave_bare,
            skin_colour,
            masks: masks.iter().map(|mask| Mask::read(mask, files)).collect::<Result<_>>()?,
            curves: curves.map(|curves| Curves::read(&curves, files, unit)).transpose()?,
            simulation: simulation.as_ref().map(read_simulation).transpose()?.unwrap_or_default(),
            material: shading.as_ref().map(read_shading).transpose()?.unwrap_or_default(),
        })
    }

    /// How many guides and render strands it asks for.
    pub(super) fn strand_count(&self, growth: Growth) -> usize {
        let curves = self.curves.as_ref().map(|curves| curves.point_counts.len());
        curves.unwrap_or(self.settings.guide_count) + growth.apply(self.settings).strand_count
    }

    pub(super) fn grow(
        &self,
        rest: &RestSkin<'_>,
        unit: Unit,
        growth: Growth,
        warnings: &mut Vec<String>,
    ) -> Result<Coat> {
        // Directions and curves are in the axes of the model's file.
        let (model, turn) = (rest.model, rest.model.rig.turn());
        let in_model_units = |length: Option<f32>| Some(length? * unit.on(model));
        let mut settings = self.settings.scaled(model.size);
        let targets = [&mut settings.length, &mut settings.root_width, &mut settings.tip_width];
        for (target, given) in targets.into_iter().zip(self.lengths) {
            *target = in_model_units(given).unwrap_or(*target);
        }
        let settings = growth.apply(settings).with_seed(growth.seed.wrapping_add(settings.seed));

        let masks: Vec<_> =
            self.masks.iter().map(|mask| mask.place(model)).collect::<Result<_>>()?;
        let fit = self.fit.then(|| rest.fit()).transpose()?;
        let plain = Paint::default().with_comb(Some(turn * settings.comb.normalize_or_zero()));
        let paint = |root| {
            let mut paint = fit.as_ref().map_or(plain, |fit| fit.paint(root));
            masks.iter().for_each(|mask| mask.apply(rest, root, &mut paint));
            rest.where_visible(root, paint)
        };
        let density = if self.leave_bare { model.fur_density() } else { Vec::new() };
        let (colour, mut skin) =
            (|root| rest.colour(root), rest.skin().with_density(&density).with_paint(&paint));
        skin.colour = self.skin_colour.then_some(&colour);
        let groom = match &self.curves {
            None => Groom::grow(&skin, &settings),
            Some(Curves { points, point_counts, spread, max_distance, .. }) => {
                let points = Vec::from_iter(points.iter().map(|&point| turn * point));
                let curves = GuideCurves::new(&points, point_counts)
                    .with_spread(in_model_units(*spread))
                    .with_max_distance(in_model_units(*max_distance));
                Groom::bind(&skin, &curves, &settings)
            }
        };
        let line = self.curves.as_ref().map_or(self.line, |curves| curves.line);
        let groom = groom.map_err(|error| line.error(format!("groom `{}`: {error}", self.name)))?;
        let (grown, wanted) = (groom.view().strand_count(), settings.strand_count);
        if grown < wanted {
            let name = &self.name;
            warnings
                .push(format!("the masks of `{name}` left room for {grown} of {wanted} strands"));
        }
        Ok(Coat {
            name: self.name.clone(),
            groom,
            simulation: self.simulation.scaled(model.metre),
            material: self.material,
        })
    }
}

/// Whether a name makes one plain file in its folder, on any system.
fn is_file_stem(name: &str) -> bool {
    let lower = name.to_lowercase();
    let port = lower.strip_prefix("com").or(lower.strip_prefix("lpt"));
    let is_device = ["con", "prn", "aux", "nul"].contains(&lower.as_str())
        || port.is_some_and(|rest| rest.chars().count() == 1 && rest.chars().all(char::is_numeric));
    (1..=64).contains(&name.len())
        && name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter))
        && !name.starts_with('-')
        && !is_device
}

/// Puts the library's complaint about a setting on that setting's line.
fn locate_error(table: &Table<'_>, outcome: Result<(), Error>) -> Result<()> {
    outcome.map_err(|error| match error {
        Error::InvalidInput { name: "lift", .. } => {
            table.must_be("lift", "from 0 to 1.57, in radians")
        }
        Error::InvalidInput { name, expected } => table.must_be(name, expected),
        other => table.line.error(other),
    })
}

fn read_simulation(table: &Table<'_>) -> Result<SimulationSettings> {
    if table.has("wind") {
        return Err(table
            .line_of("wind")
            .error("the wind belongs to the scene; set it with --wind, or in the controls"));
    }
    let mut settings = SimulationSettings::default();
    table.fill(
        &mut [
            ("frequency", &mut settings.frequency),
            ("damping", &mut settings.damping),
            ("velocity_correction", &mut settings.velocity_correction),
            ("inertia", &mut settings.inertia),
            ("drag", &mut settings.drag),
            ("gravity", &mut settings.gravity),
            ("gust_strength", &mut settings.gust_strength),
            ("gust_frequency", &mut settings.gust_frequency),
            ("gust_period", &mut settings.gust_period),
            ("keep_above_skin", &mut settings.keep_above_skin),
            ("max_substep", &mut settings.max_substep),
            ("max_substeps", &mut settings.max_substeps),
        ],
        &[],
    )?;
    table.require(
        "gravity",
        settings.gravity.abs().max_element() <= 1e3,
        "at most 1000 on each axis",
    )?;
    locate_error(table, settings.check())?;
    Ok(settings)
}

fn read_shading(table: &Table<'_>) -> Result<HairMaterial> {
    let mut material = HairMaterial::default();
    let mut fields = [
        ("specular", &mut material.specular, 0.0, 100.0),
        ("secondary", &mut material.secondary, 0.0, 100.0),
        ("transmission", &mut material.transmission, 0.0, 100.0),
        ("roughness", &mut material.roughness, 0.0, 1.0),
        ("shift", &mut material.shift, -1.0, 1.0),
        ("variation", &mut material.variation, 0.0, 1.0),
        ("root_occlusion", &mut material.root_occlusion, 0.0, 1.0),
        ("shadow_density", &mut material.shadow_density, 0.0, 100.0),
    ];
    table.fill(&mut fields.each_mut().map(|(key, value, ..)| (*key, &mut **value as _)), &[])?;
    for (key, value, low, high) in fields {
        table.require(key, (low..=high).contains(value), &format!("from {low} to {high}"))?;
    }
    Ok(material)
}
