//! A coat for a model that brings no groom of its own.

use anyhow::Result;
use ff_raster::HairMaterial;
use ff_strands::{Groom, GroomSettings, SimulationSettings};
use glam::Vec3;

use super::fit::Fit;
use super::hide::Hide;
use super::{Coat, Growth, Part};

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
    let mut density = Vec::new();
    // A model that is nothing but such parts has been named for something else.
    let stays_bare = |part: &Part| is_bare(&part.name) || is_bare(&part.material_name);
    if !model.parts.iter().all(stays_bare) {
        for part in model.parts.iter().filter(|part| stays_bare(part)) {
            density.resize(model.skin.mesh().positions.len(), 1.0);
            density[part.vertices.clone()].fill(0.0);
        }
    }
    Ok(Coat {
        name: "coat".into(),
        groom: Groom::grow(&hide.skin().with_density(&density).with_paint(&paint), &settings)?,
        simulation: SimulationSettings::default().scaled(model.units_per_metre()),
        material: HairMaterial::default(),
    })
}

/// Whether a part's name has a whole word for something that grows no fur.
fn is_bare(name: &str) -> bool {
    const BARE: [&str; 10] =
        ["eye", "eyeball", "eyelid", "lid", "tooth", "teeth", "fang", "tongue", "claw", "nose"];
    let (mut words, mut last) = (String::new(), ' ');
    for letter in name.chars() {
        if last.is_lowercase() && letter.is_uppercase() {
            words.push(' ');
        }
        words.push(letter.to_ascii_lowercase());
        last = letter;
    }
    let mut words = words.split(|letter: char| !letter.is_alphabetic());
    words.any(|word| BARE.contains(&word.strip_suffix('s').unwrap_or(word)))
}

#[cfg(test)]
mod tests {
    use super::is_bare;

    #[test]
    fn only_whole_words_leave_a_part_bare() {
        for name in ["eyes", "LeftEye", "Wolf_Teeth.001", "CLAWS", "lid2", "cat nose"] {
            assert!(is_bare(name), "{name}");
        }
        for name in ["", "skin", "Solid", "Popeye", "eyebrow", "Clawdia"] {
            assert!(!is_bare(name), "{name}");
        }
    }
}
