//! Spreading roots evenly over the exposed skin.

use alloc::vec;
use alloc::vec::Vec;

use glam::{Vec2, Vec3};

use super::GroomSkin;
use super::enclosure::Enclosure;
use super::order::sort_spatially;
use super::random::Random;
use crate::{Error, StrandRoot};

/// Nothing grows where the length mask is below this.
const SHORTEST: f32 = 0.01;
/// How often the number of candidates is raised to make up for dropped ones.
const ATTEMPTS: usize = 8;
/// A triangle on which this many candidates all failed is taken to be bare.
const FAIR_TRIAL: f64 = 4.0;

/// A root, with what the rest pose says about it.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) root: StrandRoot,
    pub(super) position: Vec3,
    /// The interpolated vertex normal, of unit length.
    pub(super) normal: Vec3,
    /// The length mask.
    pub(super) length: f32,
}

pub(super) struct Scatter<'a> {
    skin: &'a GroomSkin<'a>,
    enclosure: &'a Enclosure,
    /// Each triangle that can bear fur, in spatial order, with its area times its density.
    patches: Vec<(u32, f64)>,
    /// The share of candidates that is expected to be kept.
    kept_share: f64,
}

/// One corner of a piece of a triangle.
#[derive(Clone, Copy)]
struct Corner {
    barycentrics: Vec2,
    position: Vec3,
    density: f32,
}

impl<'a> Scatter<'a> {
    pub(super) fn new(skin: &'a GroomSkin<'a>, enclosure: &'a Enclosure) -> Self {
        let mut patches = Vec::new();
        for triangle in 0..skin.triangles.len() {
            let centre = StrandRoot::centre_of(triangle);
            let [a, b, c] = skin.corners(triangle);
            let Some(area) = skin.sound_area(triangle) else { continue };
            let weight = f64::from(area) * f64::from(skin.mask_at(skin.density, centre));
            if weight > 0.0 && skin.mask_at(skin.length, centre) >= SHORTEST / 3.0 {
                patches.push((centre.triangle, weight, (a + b + c) / 3.0));
            }
        }
        sort_spatially(&mut patches, 2, &|patch| patch.2);
        let patches = patches.into_iter().map(|(triangle, weight, _)| (triangle, weight)).collect();
        Self { skin, enclosure, patches, kept_share: 1.0 }
    }

    pub(super) fn keep_triangles(&mut self, mut keep: impl FnMut(usize) -> bool) {
        self.patches.retain(|&(triangle, _)| keep(triangle as usize));
    }

    /// Exactly `count` sites, unless next to none of the skin is exposed. They are in the order of a
    /// curve that fills the skin.
    pub(super) fn sites(&mut self, count: usize, random: Random) -> Result<Vec<Site>, Error> {
        self.sites_where(count, random, &mut |_| true)
    }

    pub(super) fn sites_where(
        &mut self,
        count: usize,
        mut random: Random,
        allowed: &mut dyn FnMut(&Site) -> bool,
    ) -> Result<Vec<Site>, Error> {
        let mut sites = Vec::new();
        let most_candidates = (4 * count).max(1 << 20);
        for _ in 0..ATTEMPTS {
            let spare = if self.kept_share < 1.0 { 1.02 } else { 1.0 };
            let wanted = libm::ceil(count as f64 / self.kept_share * spare) as usize;
            let candidates = wanted.min(most_candidates);
            sites = self.exposed_sites(candidates, &mut random)?;
            sites.retain(&mut *allowed);
            if sites.len() >= count {
                break;
            }
            self.kept_share = (sites.len() as f64).max(0.25) / candidates as f64;
            if candidates == most_candidates && !self.drop_barren_triangles(&sites, candidates) {
                break;
            }
        }
        // Dropping the surplus at even intervals keeps the spread even.
        let (found, mut credit) = (sites.len(), 0);
        sites.retain(|_| {
            credit += count.min(found);
            let keep = credit >= found;
            credit -= if keep { found } else { 0 };
            keep
        });
        Ok(sites)
    }

    /// Paint can confine fur to a sliver of the skin. This stops trying the triangles on which many
    /// candidates gave no site, and says whether that makes another attempt worth while.
    fn drop_barren_triangles(&mut self, sites: &[Site], candidates: usize) -> bool {
        let mut is_fertile = vec![false; self.skin.triangles.len()];
        sites.iter().for_each(|site| is_fertile[site.root.triangle as usize] = true);
        let before = self.total_weight();
        let well_tried = FAIR_TRIAL * before / candidates as f64;
        self.patches.retain(|patch| is_fertile[patch.0 as usize] || patch.1 < well_tried);
        let gain = before / self.total_weight();
        self.kept_share = (self.kept_share * gain).min(1.0);
        !sites.is_empty() && gain > 1.05
    }

    fn total_weight(&self) -> f64 {
        self.patches.iter().map(|patch| patch.1).sum()
    }

    /// Cuts the skin into compact cells of equal weight, and tries one random place in each.
    fn exposed_sites(&self, candidates: usize, random: &mut Random) -> Result<Vec<Site>, Error> {
        let total = self.total_weight();
        let mut sites = Vec::new();
        let (mut cell, mut start, mut credit) = (0, 0.0, 0.0);
        let mut next = f64::from(random.unit());
        for &(triangle, weight) in &self.patches {
            let cells = weight / total * candidates as f64;
            let outward = self.skin.outward(triangle as usize).normalize_or_zero();
            while next < start + cells && cell < candidates {
                let root = self.place(triangle, (next - start) / cells, cells, random);
                let paint = self.skin.paint_at(root)?;
                // Carrying the remainder along the curve thins roots more evenly than chance would.
                credit += f64::from(paint.density);
                if credit >= 1.0 {
                    credit -= 1.0;
                    sites.extend(self.site(root, outward, paint.length));
                }
                cell += 1;
                next = cell as f64 + f64::from(random.unit());
            }
            start += cells;
        }
        Ok(sites)
    }

    /// The place `fraction` of the way along a space-filling curve through a triangle, by weight.
    fn place(
        &self,
        triangle: u32,
        mut fraction: f64,
        mut cells: f64,
        random: &mut Random,
    ) -> StrandRoot {
        let positions = self.skin.corners(triangle as usize);
        let mut corners = [0, 1, 2].map(|index| {
            let barycentrics = [Vec2::ZERO, Vec2::X, Vec2::Y][index];
            let density =
                self.skin.mask_at(self.skin.density, StrandRoot { triangle, barycentrics });
            Corner { barycentrics, position: positions[index], density }
        });
        // Halving at least twice follows the density inside even a small triangle.
        cells = cells.max(1.0);
        while cells > 0.3 {
            let edge =
                |i: usize| corners[i].position.distance_squared(corners[(i + 1) % 3].position);
            let longest = Vec3::new(edge(0), edge(1), edge(2)).max_position();
            let [a, b, apex] = [0, 1, 2].map(|offset| corners[(longest + offset) % 3]);
            let middle = Corner {
                barycentrics: a.barycentrics.midpoint(b.barycentrics),
                position: a.position.midpoint(b.position),
                density: 0.5 * (a.density + b.density),
            };
            let shared = f64::from(middle.density + apex.density) + f64::MIN_POSITIVE;
            let share =
                (f64::from(a.density) + shared) / (f64::from(a.density + b.density) + 2.0 * shared);
            if fraction < share {
                (corners, fraction, cells) = ([a, middle, apex], fraction / share, cells * share);
            } else {
                let rest = 1.0 - share;
                (corners, fraction, cells) =
                    ([apex, middle, b], (fraction - share) / rest, cells * rest);
            }
        }
        let (u, v) = (random.unit(), random.unit());
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        let [a, b, c] = corners.map(|corner| corner.barycentrics);
        StrandRoot { triangle, barycentrics: a + (b - a) * u + (c - a) * v }
    }

    fn site(&self, root: StrandRoot, outward: Vec3, length: f32) -> Option<Site> {
        let GroomSkin { triangles, positions, normals, .. } = *self.skin;
        let position = root.sample(triangles, positions);
        let normal = root.sample(triangles, normals).try_normalize()?;
        let grows = length >= SHORTEST && !self.enclosure.buries(position, outward);
        grows.then_some(Site { root, position, normal, length })
    }
}
