//! The groomed shape of each guide: combed, lifted and gathered into tufts.

use alloc::vec::Vec;
use core::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Mat3, Vec2, Vec3};

use super::enclosure::Enclosure;
use super::nearest::Finder;
use super::random::{Random, Stream};
use super::scatter::Site;
use super::skin::squared_distance_to_segment;
use super::topology::Topology;
use super::{GroomSettings, GroomSkin};
use crate::Error;
use crate::tables::{GuideRecord, OVERLAPS};

/// Even fur that is combed flat leaves the skin at this angle, in radians.
const LEAST_LIFT: f32 = 0.06;
/// Fur starts to stand up where less than this much of the comb lies along the skin.
const CROWN: f32 = 0.35;
/// Fur that would run into the skin is lifted by these shares of the way to upright, in turn.
const RAISES: [f32; 4] = [0.0, 0.2, 0.45, 0.75];
/// Room left between a guide and a capsule that overlaps it, as a fraction of its length, so that
/// it can sag and sway like its neighbours.
const OVERLAP_SLACK: f32 = 0.25;
/// The angle between the tightest curl and its axis, in radians.
const TIGHTEST_CURL: f32 = 1.15;

#[derive(Clone)]
pub(super) struct GrownGuide {
    pub(super) record: GuideRecord,
    /// Its points in its own frame, the root included.
    pub(super) shape: Vec<Vec3>,
    /// Its points relative to its root, in the rest pose's model space.
    pub(super) offsets: Vec<Vec3>,
    pub(super) site: Site,
    /// The directions in which its render strands stray, in the rest pose's model space.
    pub(super) axes: [Vec3; 2],
    /// Its tuft's brightness, from −1 to 1.
    pub(super) shade: f32,
}

impl GrownGuide {
    /// The unit direction from root to tip, in the rest pose's model space.
    pub(super) fn heading(&self) -> Vec3 {
        self.offsets[self.offsets.len() - 1].normalize_or_zero()
    }

    pub(super) fn length(&self) -> f32 {
        self.record.segment_length * (self.offsets.len() - 1) as f32
    }
}

/// How one tuft or guide differs from the mean, each from −1 to 1.
#[derive(Clone, Copy)]
struct Quirks {
    length: f32,
    yaw: f32,
    lift: f32,
    clump: f32,
    shade: f32,
    gust: f32,
}

impl Quirks {
    fn draw(random: &mut Random) -> Self {
        let [length, yaw, lift, clump, shade, gust] = core::array::from_fn(|_| random.signed());
        Self { length, yaw, lift, clump, shade, gust }
    }

    /// Mostly the tuft's, so that it holds together.
    fn within(self, tuft: Self) -> Self {
        let mix = |own: f32, shared: f32| 0.25 * own + 0.75 * shared;
        Self {
            length: mix(self.length, tuft.length),
            yaw: mix(self.yaw, tuft.yaw),
            lift: mix(self.lift, tuft.lift),
            clump: mix(self.clump, tuft.clump),
            shade: mix(self.shade, tuft.shade),
            gust: mix(self.gust, tuft.gust),
        }
    }
}

/// A root's frame, as the solver will find it, and how the comb meets the skin there.
struct Footing {
    /// From the guide's frame to model space.
    frame: Mat3,
    /// The comb direction as weights of the triangle's edges.
    edge_weights: Vec2,
    /// From 0 where the comb lies along the skin to 1 where it meets the normal.
    upright: f32,
}

/// Shapes the guide at one site.
struct Groomer<'a> {
    skin: &'a GroomSkin<'a>,
    /// As painted there.
    settings: GroomSettings,
    /// The painted comb, if any.
    comb: Option<Vec3>,
    site: &'a Site,
}

pub(super) fn grow(
    skin: &GroomSkin<'_>,
    settings: &GroomSettings,
    topology: &Topology,
    enclosure: &Enclosure,
    sites: &[Site],
    tuft_sites: &[Site],
) -> Result<Vec<GrownGuide>, Error> {
    let mut random = Random::new(settings.seed, Stream::Tufts);
    let tuft = |site: &Site| {
        let groomer = Groomer::new(skin, settings, site)?;
        let (quirks, footing) = (Quirks::draw(&mut random), groomer.footing());
        let tip = groomer.clear_arc(enclosure, &footing, quirks)[settings.points_per_guide - 1];
        Ok((quirks, site.position + footing.frame * tip))
    };
    let tufts: Vec<(Quirks, Vec3)> = tuft_sites.iter().map(tuft).collect::<Result<_, Error>>()?;

    let mut finder = Finder::new(topology, tuft_sites);
    let mut random = Random::new(settings.seed, Stream::Guides);
    let guide = |site: &Site| {
        let (groomer, own) = (Groomer::new(skin, settings, site)?, Quirks::draw(&mut random));
        let [(tuft, distance)] = finder.nearest(site);
        Ok(if settings.guides_per_tuft > 1 && distance.is_finite() {
            let (shared, tip) = tufts[tuft as usize];
            groomer.comb_out(enclosure, own.within(shared), Some(tip))
        } else {
            groomer.comb_out(enclosure, own, None)
        })
    };
    sites.iter().map(guide).collect()
}

/// The guide that has these evenly spaced points, which are relative to its root in model space.
pub(super) fn adopt(
    skin: &GroomSkin<'_>,
    settings: &GroomSettings,
    site: &Site,
    offsets: &[Vec3],
    random: &mut Random,
) -> GrownGuide {
    let comb = Some(offsets[offsets.len() - 1].normalize_or_zero());
    let groomer = Groomer { skin, settings: *settings, comb, site };
    let footing = groomer.footing();
    let shape = offsets.iter().map(|&offset| footing.frame.transpose() * offset).collect();
    groomer.guide(&footing, shape, Quirks::draw(random))
}

impl<'a> Groomer<'a> {
    fn new(
        skin: &'a GroomSkin<'a>,
        settings: &GroomSettings,
        site: &'a Site,
    ) -> Result<Self, Error> {
        let paint = skin.paint_at(site.root)?;
        Ok(Self { skin, settings: settings.painted(&paint), comb: paint.comb, site })
    }

    fn comb_out(
        &self,
        enclosure: &Enclosure,
        quirks: Quirks,
        tuft_tip: Option<Vec3>,
    ) -> GrownGuide {
        let (footing, settings) = (self.footing(), &self.settings);
        let mut shape = self.clear_arc(enclosure, &footing, quirks);
        if let Some(tip) = tuft_tip {
            let strength = (settings.clump * (0.9 + 0.5 * quirks.clump)).min(1.0);
            gather(&mut shape, footing.frame.transpose() * (tip - self.site.position), strength);
        }
        if settings.curl > 0.0 {
            // A tuft's guides are nearly in phase, so that it winds as one lock.
            wind(&mut shape, settings.curl, settings.curl_turns, PI * quirks.gust);
        }
        self.guide(&footing, shape, quirks)
    }

    fn guide(&self, footing: &Footing, shape: Vec<Vec3>, quirks: Quirks) -> GrownGuide {
        let (site, frame, segment_length) = (self.site, footing.frame, shape[1].length());
        let length = segment_length * (shape.len() - 1) as f32;
        let offsets: Vec<Vec3> = shape.iter().map(|&point| frame * point).collect();
        let chord = shape[shape.len() - 1].normalize_or(Vec3::Z);
        // Gusts roll over the coat in waves some ten strand lengths apart, against the lie of it.
        let wave = site.position.dot(self.settings.comb.normalize_or_zero()) / self.settings.length;
        let (sine, cosine) = libm::sincosf(-0.06 * TAU * wave + 1.2 * quirks.gust);
        let record = GuideRecord {
            root: site.root,
            comb: footing.edge_weights,
            segment_length,
            chord,
            give: length / self.settings.length,
            gust_phase: Vec2::new(cosine, sine),
            overlaps: overlaps(self.skin.capsules, site.position, &offsets, length),
        };
        let axes = [frame.y_axis, (frame * chord).cross(frame.y_axis)];
        GrownGuide { record, shape, offsets, site: *site, axes, shade: quirks.shade }
    }

    fn footing(&self) -> Footing {
        let (skin, site, normal) = (self.skin, self.site, self.site.normal);
        let comb = if let Some(comb) = self.comb {
            comb.clamp_length_max(1.0)
        } else if skin.comb.is_empty() {
            self.settings.comb.normalize_or_zero()
        } else {
            // Not normalised after blending, so that fur stands up where two combs meet.
            let corners = skin.triangles[site.root.triangle as usize];
            let [a, b, c] = corners.map(|vertex| skin.comb[vertex as usize].normalize_or_zero());
            let [u, v, w] = site.root.weights();
            a * u + b * v + c * w
        };
        let along_skin = comb.reject_from_normalized(normal);
        let lying = (along_skin.length() / CROWN).min(1.0);

        // The triangle carries the comb. Sliding it onto the triangle along the smooth normal means
        // that the solver gets the same direction back, so the coat does not show the facets.
        let [a, b, c] = skin.corners(site.root.triangle as usize);
        let (to_b, to_c) = (b - a, c - a);
        let (face, area) = to_b.cross(to_c).normalize_and_length();
        let wanted = if lying > 1e-3 { along_skin } else { to_b }.normalize_or_zero();
        let slide = if face.dot(normal).abs() > 0.1 { normal / face.dot(normal) } else { face };
        let flat = wanted - slide * wanted.dot(face);
        let edge_weights = Vec2::new(flat.cross(to_c).dot(face), to_b.cross(flat).dot(face)) / area;
        let carried = to_b * edge_weights.x + to_c * edge_weights.y;
        let x = carried.reject_from_normalized(normal).try_normalize();
        let x = x.unwrap_or_else(|| normal.any_orthonormal_vector());
        Footing {
            frame: Mat3::from_cols(x, normal.cross(x), normal),
            edge_weights,
            upright: 1.0 - lying * lying * (3.0 - 2.0 * lying),
        }
    }

    /// The lowest arc that stays out of the body, as in a crease. If none does, the lowest of all.
    fn clear_arc(&self, enclosure: &Enclosure, footing: &Footing, quirks: Quirks) -> Vec<Vec3> {
        let is_clear = |shape: &Vec<Vec3>| {
            let probes = [shape[shape.len() - 1], shape[shape.len() / 2]];
            !probes.iter().any(|&at| enclosure.contains(self.site.position + footing.frame * at))
        };
        let arc = |raise| self.arc(footing.upright + (1.0 - footing.upright) * raise, quirks);
        RAISES.into_iter().map(arc).find(is_clear).unwrap_or_else(|| arc(0.0))
    }

    /// A strand that leaves the skin steeply and curves over along the comb, in its own frame.
    fn arc(&self, upright: f32, quirks: Quirks) -> Vec<Vec3> {
        let GroomSettings { length, lift, variation, points_per_guide, .. } = self.settings;
        let segments = (points_per_guide - 1) as f32;
        let length = length * self.site.length * (1.0 + 0.6 * variation * quirks.length);
        let lift = lift + lift.min(FRAC_PI_2 - lift) * 0.8 * variation * quirks.lift;
        let lift = lift.max(LEAST_LIFT) * (1.0 - upright) + FRAC_PI_2 * upright;
        let curve = lift.min(FRAC_PI_2 - lift);
        let (yaw_sine, yaw_cosine) = libm::sincosf(0.7 * variation * quirks.yaw);
        let mut point = Vec3::ZERO;
        let mut shape = Vec::with_capacity(points_per_guide);
        shape.push(point);
        for segment in 0..points_per_guide - 1 {
            let along = (segment as f32 + 0.5) / segments;
            let (rise, run) = libm::sincosf(lift + curve * (0.5 - along));
            point += Vec3::new(run * yaw_cosine, run * yaw_sine, rise) * (length / segments);
            shape.push(point);
        }
        shape
    }
}

/// The capsules that reach deepest into a guide at rest.
pub(super) fn overlaps(
    capsules: &[(Vec3, Vec3, f32)],
    root: Vec3,
    offsets: &[Vec3],
    length: f32,
) -> [(u32, f32); OVERLAPS] {
    let mut deepest = [(0, 0.0); OVERLAPS];
    let slack = OVERLAP_SLACK * length;
    for (index, &(start, end, radius)) in capsules.iter().enumerate() {
        let squared = |offset: &Vec3| squared_distance_to_segment(root + *offset, start, end);
        let reach = radius + length + slack;
        if squared(&Vec3::ZERO) < reach * reach {
            let nearest = offsets[1..].iter().map(squared).fold(f32::INFINITY, f32::min);
            let depth = radius + slack - libm::sqrtf(nearest);
            if let Some(place) = deepest.iter().position(|&(_, other)| depth > other) {
                deepest.copy_within(place..OVERLAPS - 1, place + 1);
                deepest[place] = (index as u32, depth);
            }
        }
    }
    deepest
}

/// Bends a shape sideways toward a tuft's tip, keeping its segments' length and staying off the skin.
fn gather(shape: &mut [Vec3], tuft_tip: Vec3, strength: f32) {
    let (segments, segment_length) = (shape.len() - 1, shape[1].length());
    let tip = shape[segments];
    let sideways = (tuft_tip - tip).reject_from_normalized(tip.normalize_or_zero());
    let shift = (sideways * strength).clamp_length_max(0.45 * tip.length());
    let mut last_goal = Vec3::ZERO;
    for index in 1..=segments {
        let along = index as f32 / segments as f32;
        let mut goal = shape[index] + shift * (along * libm::sqrtf(along));
        goal.z = goal.z.max(0.5 * shape[index].z);
        let direction = (goal - last_goal).normalize_or(Vec3::Z);
        shape[index] = shape[index - 1] + direction * segment_length;
        last_goal = goal;
    }
}

/// Winds a shape into a helix about itself, keeping its segments' length and staying off the skin.
fn wind(shape: &mut [Vec3], curl: f32, turns: f32, phase: f32) {
    let (segments, segment_length) = (shape.len() - 1, shape[1].length());
    let mut last_straight = Vec3::ZERO;
    for index in 1..=segments {
        let (along, straight) = ((index as f32 - 0.5) / segments as f32, shape[index]);
        let axis = (straight - last_straight).normalize_or(Vec3::Z);
        let side = Vec3::Y.reject_from_normalized(axis).normalize_or(Vec3::X);
        let (sine, cosine) = libm::sincosf(phase + TAU * turns * along);
        // The hair leaves the skin as it was combed, and is fully wound a third of the way along.
        let (outward, onward) = libm::sincosf(TIGHTEST_CURL * curl * (3.0 * along).min(1.0));
        let mut direction = axis * onward + (side * cosine + axis.cross(side) * sine) * outward;
        let least_rise = ((0.25 * straight.z - shape[index - 1].z) / segment_length).min(1.0);
        if direction.z < least_rise {
            let level = direction.truncate().normalize_or(Vec2::X);
            direction = (level * libm::sqrtf(1.0 - least_rise * least_rise)).extend(least_rise);
        }
        shape[index] = shape[index - 1] + direction * segment_length;
        last_straight = straight;
    }
}
