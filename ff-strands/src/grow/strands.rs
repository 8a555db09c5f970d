//! Binding each render strand to its guides, and giving it its own kink, width and colour.

use alloc::vec;
use alloc::vec::Vec;
use core::f32::consts::TAU;

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};

use super::guides::GrownGuide;
use super::layers::Rooted;
use super::random::{Random, Stream};
use super::scatter::Site;
use super::{GroomSettings, GroomSkin};
use crate::check::HUGE;
use crate::tables::{PHASES, Profiles, RUN, Strand, StrandLook, kink_phases};
use crate::{Error, check};

/// Waves per strand in the two octaves of kink.
const KINK_CYCLES: [f32; 2] = [0.9, 2.1];
/// The fine octave's amplitude, relative to the coarse one's.
const FINE_KINK: f32 = 0.45;
/// The share of strands that are guard hairs: longer, and free of their clump.
const GUARD_HAIRS: f32 = 0.06;
/// A render strand rises from its own patch of skin at least this steeply.
const LEAST_SLOPE: f32 = 0.05;
/// And up to this much more if its guide is far off, since the skin between them can bend.
const COARSE_SLOPE: f32 = 0.1;
/// At full frizz, how far a tip can fly and a hair can crimp, as fractions of its length.
const FLYAWAY: f32 = 0.6;
const CRIMP: f32 = 0.12;

pub(super) fn profiles(points: usize) -> Vec<Profiles> {
    let mut runs = vec![Profiles::zeroed(); points.div_ceil(RUN)];
    for point in 0..points {
        let (run, slot) = (&mut runs[point / RUN], point % RUN);
        let along = point as f32 / (points - 1) as f32;
        run.stray[slot] = Vec3::splat(along);
        run.clump[slot] = Vec3::splat(along * along);
        for (octave, cycles) in run.kinks.iter_mut().zip(KINK_CYCLES) {
            for (phase, wave) in octave.iter_mut().enumerate() {
                let turns = cycles * along + phase as f32 / PHASES as f32;
                wave[slot] = Vec3::splat(along * (2.0 - along) * libm::sinf(TAU * turns));
            }
        }
    }
    runs
}

pub(super) fn grow(
    skin: &GroomSkin<'_>,
    settings: &GroomSettings,
    guides: &[GrownGuide],
    profiles: &[Profiles],
    roots: &[Rooted],
) -> Result<(Vec<Strand>, Vec<StrandLook>), Error> {
    let mut random = Random::new(settings.seed, Stream::Strands);
    let mut frizz_random = Random::new(settings.seed, Stream::Frizz);
    let mut strands = Vec::with_capacity(roots.len());
    let mut looks = Vec::with_capacity(roots.len());
    for (index, root @ Rooted { site, .. }) in roots.iter().enumerate() {
        let settings = &settings.painted(&skin.paint_at(site.root)?);
        let mut strand = bind(settings, guides, root, &mut random);
        frizz(&mut strand, settings.frizz, guides, &mut frizz_random);
        lift_clear(&mut strand, kink_phases(index), root, guides, profiles);
        looks.push(look(skin, settings, site, &guides[strand.guides[0] as usize], &mut random)?);
        strands.push(strand);
    }
    Ok((strands, looks))
}

fn bind(
    settings: &GroomSettings,
    guides: &[GrownGuide],
    root @ &Rooted { site, neighbours, .. }: &Rooted,
    random: &mut Random,
) -> Strand {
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
    Strand {
        root: site.root,
        guides: indices,
        weights: weights.map(|weight| weight * scale),
        clump: ((settings.clump * grip).min(1.0) * lean).min(reach),
        stray: random.in_disc() * (stray * length),
        kinks: [random.in_disc() * kink, random.in_disc() * (kink * FINE_KINK)],
    }
}

/// Most hairs stay near their lock, and a few fly far from it.
fn frizz(strand: &mut Strand, amount: f32, guides: &[GrownGuide], random: &mut Random) {
    let lengths = Vec3::from(strand.guides.map(|guide| guides[guide as usize].length()));
    let reach = amount * lengths.dot(strand.weights.into());
    strand.stray += random.in_disc() * (random.unit() * FLYAWAY * reach);
    strand.kinks[1] += random.in_disc() * (CRIMP * reach);
}

/// Where the skin curves, borrowed offsets and kink can point under it. This adds just enough stray
/// to bring every point back above the strand's own tangent plane.
fn lift_clear(
    strand: &mut Strand,
    phases: [usize; 2],
    root @ Rooted { site, .. }: &Rooted,
    guides: &[GrownGuide],
    profiles: &[Profiles],
) {
    let followed = strand.guides.map(|guide| &guides[guide as usize]);
    let (dominant, normal) = (followed[0], site.normal);
    let rise = Vec2::from(dominant.axes.map(|axis| axis.dot(normal)));
    let scale: f32 = strand.weights.iter().sum();
    let points = dominant.offsets.len();
    let length = scale * dominant.record.segment_length * (points - 1) as f32;
    let dominant_height = (dominant.site.position - site.position).dot(normal);
    let slope = LEAST_SLOPE + COARSE_SLOPE * (1.0 - root.closeness());
    let mut shortfall = 0.0_f32;
    for point in 1..points {
        let (run, slot) = (&profiles[point / RUN], point % RUN);
        let heights = followed.map(|guide| guide.offsets[point].dot(normal));
        let own = Vec3::from(heights).dot(strand.weights.into());
        let clump = strand.clump * run.clump[slot].x;
        let wander = strand.stray * run.stray[slot].x
            + strand.kinks[0] * run.kinks[0][phases[0]][slot].x
            + strand.kinks[1] * run.kinks[1][phases[1]][slot].x;
        let height = own + (dominant_height + scale * heights[0] - own) * clump + wander.dot(rise);
        // A guide that was drawn hanging below its root takes its strands with it.
        if dominant.shape[point].z >= 0.0 {
            shortfall = shortfall.max(slope * length - height / run.stray[slot].x);
        }
    }
    strand.stray += (rise * (shortfall / rise.length_squared().max(0.05))).clamp_length_max(length);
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
