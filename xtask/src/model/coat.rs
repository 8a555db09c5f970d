//! A coat for a model that brings no groom of its own.

use anyhow::Result;
use ff_raster::HairMaterial;
use ff_strands::{Groom, GroomSettings, SimulationSettings};
use glam::Vec3;

use super::fit::Fit;
use super::hide::Hide;
use super::{Coat, Growth};

pub(super) fn grow(hide: &Hide<'_>, growth: Growth) -> Result<Coat> {
    let (model, fit) = (hide.model, Fit::new(hide));
    let paint = |root| fit.paint(root);
    let settings = GroomSettings::default()
        .with_guide_count(12_000)
        .with_strand_count(100_000)
        .with_length(0.028)
        .with_lift(0.5)
        .with_clump(0.5)
        .with_frizz(0.08)
        .with_variation(0.3)
        .with_root_width(0.0006)
        // Roots lie deep in the coat, where light has been tinted by other hairs.
        .with_root_colour(Vec3::new(0.52, 0.44, 0.42))
        .with_tip_colour(Vec3::splat(1.05));
    let settings = growth.apply(settings).scaled(model.size);
    Ok(Coat {
        name: "coat".into(),
        groom: Groom::grow(&hide.skin().with_paint(&paint), &settings)?,
        simulation: SimulationSettings::default().scaled(model.units_per_metre()),
        material: HairMaterial::default(),
    })
}
