//! Keeps the skin covered when the guides are about as far apart as the fur is long.
//!
//! Strands that gathered toward such guides would leave wide partings. And the nearest guide may be round a
//! corner, as on an ear or a thin leg, so that a strand which copied it would run under the skin.

use glam::Vec3;

use super::GroomSkin;
use super::guides::GrownGuide;
use super::nearest::{Finder, Neighbour};
use super::scatter::Site;

/// Guides are sparse if the nearest is on average further away than this share of the fur's length. With
/// the default settings it is half of that.
const SPARSE: f32 = 0.3;
/// The sines of the least and the greatest angle from a strand's own triangle at which a guide covers it well.
const COVERING: [f32; 2] = [0.2, 0.7];
/// A guide that lies flat on that triangle, or stands on end, counts as this many times further in squared
/// distance. One that runs into it counts as further still.
const PENALTY: f32 = 5.0;

/// The share of its clumping that a coat can keep, which is 1 unless its guides are sparse. `probes` are any
/// sites that are spread like the fur, and `length` is the settings' own.
pub(super) fn clump_share(guides: &mut Finder<'_>, probes: &[Site], length: f32) -> f32 {
    let (mut gaps, mut lengths) = (0.0, 0.0);
    for probe in probes {
        let [(_, squared)] = guides.nearest(probe);
        let own = probe.length * length;
        // A probe with no guide on its own side must not outweigh the rest.
        gaps += libm::sqrtf(squared).min(4.0 * own);
        lengths += own;
    }
    let share = SPARSE * lengths / gaps;
    if share < 1.0 { share * share } else { 1.0 }
}

/// The unit normal of a site's own triangle, on the side that its fur grows.
pub(super) fn face_of(skin: &GroomSkin<'_>, site: &Site) -> Vec3 {
    let [a, b, c] = skin.corners(site.root.triangle as usize);
    let face = (b - a).cross(c - a).normalize_or(site.normal);
    if face.dot(site.normal) < 0.0 { -face } else { face }
}

/// The three guides that are nearest to a site, of those whose direction would cover its `face`.
pub(super) fn neighbours(
    finder: &mut Finder<'_>,
    guides: &[GrownGuide],
    site: &Site,
    face: Vec3,
) -> [Neighbour; 3] {
    let mut near: [Neighbour; 10] = finder.nearest(site);
    for (guide, squared) in &mut near {
        let (guide, [least, most]) = (&guides[*guide as usize], COVERING);
        let [rise, groomed] = [face, guide.site.normal].map(|normal| guide.heading().dot(normal));
        // The angle that it has on its own skin is the groomer's choice, and no fault.
        let [under, over] = [least.min(groomed) - rise, rise - most.max(groomed)];
        let miss = (under / least).max(over / (1.0 - most)).max(0.0);
        *squared *= 1.0 + (PENALTY - 1.0) * miss * miss;
    }
    near.sort_by(|a, b| a.1.total_cmp(&b.1));
    [near[0], near[1], near[2]]
}
