//! Binding each render strand to its guides, and giving it its own kink, width and colour.

use alloc::vec::Vec;

use glam::Vec3;

use super::guides::GrownGuide;
use super::hair::{Hair, Waves};
use super::layers::Rooted;
use super::random::{Random, Stream};
use super::scatter::Site;
use super::{GroomSettings, GroomSkin};
use crate::check::HUGE;
use crate::tables::{Strand, StrandLook, Wander};
use crate::{Error, check};

/// The fine octave's amplitude, relative to the coarse one's.
const FINE_KINK: f32 = 0.45;
/// The share of strands that are guard hairs: longer, and free of their clump.
const GUARD_HAIRS: f32 = 0.06;
/// At full frizz, how far a tip can fly and a hair can crimp, as fractions of its length.
const FLYAWAY: f32 = 0.6;
const CRIMP: f32 = 0.12;

/// The tables of the render strands.
type Tables = (Vec<Strand>, Vec<Wander>, Vec<StrandLook>);

pub(super) fn grow(
    skin: &GroomSkin<'_>,
    settings: &GroomSettings,
    guides: &[GrownGuide],
    roots: &[Rooted],
) -> Result<Tables, Error> {
    let mut random = Random::new(settings.seed, Stream::Strands);
    let mut frizz_random = Random::new(settings.seed, Stream::Frizz);
    let waves = Waves::new(settings.points_per_guide);
    let mut strands = Vec::with_capacity(roots.len());
    let mut wanders = Vec::with_capacity(roots.len() * settings.points_per_guide);
    let mut looks = Vec::with_capacity(roots.len());
    for (index, root @ Rooted { site, .. }) in roots.iter().enumerate() {
        let settings = &settings.painted(&skin.paint_at(site.root)?);
        let mut hair = bind(settings, guides, root, &mut random);
        frizz(&mut hair, settings.frizz, guides, &mut frizz_random);
        looks.push(look(skin, settings, site, &guides[hair.guides[0] as usize], &mut random)?);
        strands.push(hair.bake(root, guides, waves.of(index), &mut wanders));
    }
    Ok((strands, wanders, looks))
}

fn bind(
    settings: &GroomSettings,
    guides: &[GrownGuide],
    root @ &Rooted { site, neighbours, .. }: &Rooted,
    random: &mut Random,
) -> Hair {
    let (dominant, nearest) = neighbours[0];
    // Inverse-square weights. A guide much further off than the nearest is no neighbour at all.
    let weights = neighbours.map(|(_, squared)| {
        let weight = if squared <= nearest { 1.0 } else { nearest / squared };
        if weight > 0.02 { weight } else { 0.0 }
    });
    let indices = [0, 1, 2].map(|k| if weights[k] > 0.0 { neighbours[k].0 } else { dominant });
    let blend = |value: fn(&GrownGuide) -> f32| -> f32 {
        (0..3).map(|k| weights[k] * value(&guides[indices[k] as usize])).sum()
    };

    let variation = settings.variation;
    let is_guard_hair = random.unit() < GUARD_HAIRS;
    let own_length = if is_guard_hair { 0.8 * random.unit() } else { 0.6 * random.signed() - 0.05 };
    // The strand answers to the length mask at its own root, not at the guides'.
    let masked = (site.length / blend(|guide| guide.site.length)).min(4.0);
    let scale = masked * (1.0 + variation * own_length);
    let segments = (settings.points_per_guide - 1) as f32;
    let length = scale * blend(|guide| guide.record.segment_length) * segments;

    // Short fur cannot reach a distant guide without stretching.
    let reach = 0.6 * length / libm::sqrtf(nearest).max(f32::MIN_POSITIVE);
    let grip = if is_guard_hair { 0.2 } else { 1.25 + 0.3 * random.signed() };
    // It leans no further toward a coarse guide than it would toward its nearest.
    let lean = root.closeness();
    let stray = variation * if is_guard_hair { 0.6 } else { 0.25 * (1.0 - 0.7 * settings.clump) };
    let kink = settings.kink * length;
    Hair {
        guides: indices,
        weights: Vec3::from(weights) * scale,
        clump: ((settings.clump * grip).min(1.0) * lean).min(reach),
        stray: random.in_disc() * (stray * length),
        kinks: [random.in_disc() * kink, random.in_disc() * (kink * FINE_KINK)],
    }
}

/// Most hairs stay near their lock, and a few fly far from it.
fn frizz(hair: &mut Hair, amount: f32, guides: &[GrownGuide], random: &mut Random) {
    let lengths = Vec3::from(hair.guides.map(|guide| guides[guide as usize].length()));
    let reach = amount * lengths.dot(hair.weights);
    hair.stray += random.in_disc() * (random.unit() * FLYAWAY * reach);
    hair.kinks[1] += random.in_disc() * (CRIMP * reach);
}

fn look(
    skin: &GroomSkin<'_>,
    settings: &GroomSettings,
    site: &Site,
    dominant: &GrownGuide,
    random: &mut Random,
) -> Result<StrandLook, Error> {
    let colour = skin.colour.map_or(Vec3::ONE, |colour| colour(site.root));
    if !check::is_sound(colour) {
        return Err(Error::InvalidColour { triangle: site.root.triangle as usize });
    }
    let shade = 1.0 + settings.variation * (0.35 * dominant.shade + 0.5 * random.signed());
    let width = 1.0 + 0.5 * settings.variation * random.signed();
    Ok(StrandLook {
        widths: [settings.root_width * width, settings.tip_width * width],
        colours: [settings.root_colour, settings.tip_colour]
            .map(|tint| (tint * colour * shade).clamp(Vec3::splat(-HUGE), Vec3::splat(HUGE))),
    })
}
