//! The surface that fur grows on.

use core::fmt;

use glam::Vec3;

use super::Paint;
use super::paint::MASK_RANGE;
use crate::setters::setters;
use crate::view::bounds;
use crate::{Error, StrandRoot, check};

/// The surface that fur grows on, in its rest pose, and what varies over it.
///
/// It may have split vertices, several shells, holes and degenerate triangles. Either winding will
/// do, since the normals say which side is out. A mask has one value per vertex, from 0 to 1,000,
/// and an empty one means 1 everywhere.
///
/// ```
/// # use ff_strands::{glam::*, *};
/// # fn example(positions: &[Vec3], normals: &[Vec3]) -> Result<(), Error> {
/// // The fur is shorter toward the second vertex.
/// let skin = GroomSkin::new(positions, normals, &[[0, 1, 2]]).with_length(&[1.0, 0.3, 1.0]);
/// let groom = Groom::grow(&skin, &GroomSettings::default().scaled(skin.size()))?;
/// # Ok(()) }
/// ```
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct GroomSkin<'a> {
    /// The vertices, in model space.
    pub positions: &'a [Vec3],
    /// Their normals, pointing out of the body. Smooth ones give a smooth coat.
    pub normals: &'a [Vec3],
    /// Three vertex indices each.
    pub triangles: &'a [[u32; 3]],
    /// A mask for roots per unit of area. It moves roots about, and leaves their number alone.
    pub density: &'a [f32],
    /// A mask that multiplies the length. Nothing grows where it is below 0.01.
    pub length: &'a [f32],
    /// A mask that multiplies the widths.
    pub width: &'a [f32],
    /// A mask that multiplies the lift, up to upright.
    pub lift: &'a [f32],
    /// A mask that multiplies the clump, up to 1.
    pub clump: &'a [f32],
    /// A mask that multiplies the curl, up to 1.
    pub curl: &'a [f32],
    /// A mask that multiplies the kink, up to 1.
    pub kink: &'a [f32],
    /// A mask that multiplies the frizz, up to 1.
    pub frizz: &'a [f32],
    /// A mask in linear RGB that multiplies the root colour.
    pub root_colour: &'a [Vec3],
    /// A mask in linear RGB that multiplies the tip colour.
    pub tip_colour: &'a [Vec3],
    /// The way that the fur lies at each vertex. Empty means the settings' one direction.
    pub comb: &'a [Vec3],
    /// The body's own capsules in this pose. They will push fur only when they come further into it
    /// than they are here, so those that stick out of the skin leave no bumps.
    pub capsules: &'a [(Vec3, Vec3, f32)],
    /// The colour at a root, in linear RGB, which multiplies the settings' colours.
    pub colour: Option<&'a dyn Fn(StrandRoot) -> Vec3>,
    /// Further masks, read at each root, for detail finer than the vertices, such as a texture's.
    pub paint: Option<&'a dyn Fn(StrandRoot) -> Paint>,
}

impl<'a> GroomSkin<'a> {
    /// A skin with no masks.
    pub fn new(positions: &'a [Vec3], normals: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        Self {
            positions,
            normals,
            triangles,
            density: &[],
            length: &[],
            width: &[],
            lift: &[],
            clump: &[],
            curl: &[],
            kink: &[],
            frizz: &[],
            root_colour: &[],
            tip_colour: &[],
            comb: &[],
            capsules: &[],
            colour: None,
            paint: None,
        }
    }

    setters! {
        with_density => density: &'a [f32],
        with_length => length: &'a [f32],
        with_width => width: &'a [f32],
        with_lift => lift: &'a [f32],
        with_clump => clump: &'a [f32],
        with_curl => curl: &'a [f32],
        with_kink => kink: &'a [f32],
        with_frizz => frizz: &'a [f32],
        with_root_colour => root_colour: &'a [Vec3],
        with_tip_colour => tip_colour: &'a [Vec3],
        with_comb => comb: &'a [Vec3],
        with_capsules => capsules: &'a [(Vec3, Vec3, f32)],
    }

    /// Sets [`colour`](Self::colour). [`StrandRoot::sample`] gives the UV for a texture.
    #[must_use]
    pub fn with_colour(mut self, colour: &'a dyn Fn(StrandRoot) -> Vec3) -> Self {
        self.colour = Some(colour);
        self
    }

    /// Sets [`paint`](Self::paint). It may be asked about a root more than once.
    #[must_use]
    pub fn with_paint(mut self, paint: &'a dyn Fn(StrandRoot) -> Paint) -> Self {
        self.paint = Some(paint);
        self
    }

    /// The longest side of the bounding box. Pass it to both settings' `scaled` to fit their
    /// defaults to this model.
    pub fn size(&self) -> f32 {
        let (low, high) = bounds(self.positions.iter().copied());
        (high - low).max_element().max(0.0)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let vertex_count = self.positions.len();
        check::length("normals", self.normals.len(), vertex_count)?;
        check::vertices("position", self.positions)?;
        check::vertices("normal", self.normals)?;
        check::triangles(self.triangles, vertex_count)?;
        let masks: [(_, &[f32], usize); 10] = [
            ("density", self.density, 1),
            ("length", self.length, 1),
            ("width", self.width, 1),
            ("lift", self.lift, 1),
            ("clump", self.clump, 1),
            ("curl", self.curl, 1),
            ("kink", self.kink, 1),
            ("frizz", self.frizz, 1),
            ("root_colour", bytemuck::cast_slice(self.root_colour), 3),
            ("tip_colour", bytemuck::cast_slice(self.tip_colour), 3),
        ];
        for (name, mask, channels) in masks.into_iter().filter(|(_, mask, _)| !mask.is_empty()) {
            check::length(name, mask.len() / channels, vertex_count)?;
            if let Some(index) = mask.iter().position(|value| !MASK_RANGE.contains(value)) {
                return Err(Error::InvalidMask { name, vertex: index / channels });
            }
        }
        if !self.comb.is_empty() {
            check::length("comb", self.comb.len(), vertex_count)?;
            check::vertices("comb", self.comb)?;
        }
        check::capsules(self.capsules)
    }

    pub(super) fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|vertex| self.positions[vertex as usize])
    }

    /// The triangle's normal, on the side of its vertex normals, with twice its area as length.
    pub(super) fn outward(&self, triangle: usize) -> Vec3 {
        let [a, b, c] = self.corners(triangle);
        let normals = self.triangles[triangle].map(|vertex| self.normals[vertex as usize]);
        let normal = (b - a).cross(c - a);
        if normal.dot(normals[0] + normals[1] + normals[2]) < 0.0 { -normal } else { normal }
    }

    /// The triangle's doubled area, unless it is too thin to say which way its fur is combed.
    pub(super) fn sound_area(&self, triangle: usize) -> Option<f32> {
        let [a, b, c] = self.corners(triangle);
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let area = self.outward(triangle).length();
        (area > 1e-5 * longest * longest && area.is_finite()).then_some(area)
    }

    /// The paint at a root, times every mask but the density, which scattering takes care of.
    pub(super) fn paint_at(&self, root: StrandRoot) -> Result<Paint, Error> {
        let paint = self.paint.map(|paint| paint(root)).unwrap_or_default();
        paint.check(root.triangle as usize)?;
        let tint = |mask: &[Vec3]| match mask {
            [] => Vec3::ONE,
            _ => root.sample(self.triangles, mask).max(Vec3::ZERO),
        };
        let times =
            |painted: f32, mask| (painted * self.mask_at(mask, root)).min(*MASK_RANGE.end());
        Ok(Paint {
            length: times(paint.length, self.length),
            width: times(paint.width, self.width),
            lift: times(paint.lift, self.lift),
            clump: times(paint.clump, self.clump),
            curl: times(paint.curl, self.curl),
            kink: times(paint.kink, self.kink),
            frizz: times(paint.frizz, self.frizz),
            root_colour: paint.root_colour * tint(self.root_colour),
            tip_colour: paint.tip_colour * tint(self.tip_colour),
            ..paint
        })
    }

    pub(super) fn mask_at(&self, mask: &[f32], root: StrandRoot) -> f32 {
        if mask.is_empty() { 1.0 } else { root.sample(self.triangles, mask).max(0.0) }
    }
}

impl fmt::Debug for GroomSkin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GroomSkin")
            .field("vertex_count", &self.positions.len())
            .field("triangle_count", &self.triangles.len())
            .finish_non_exhaustive()
    }
}

/// The squared distance from a point to a line segment.
pub(super) fn squared_distance_to_segment(point: Vec3, start: Vec3, end: Vec3) -> f32 {
    let (offset, axis) = (point - start, end - start);
    let along = offset.dot(axis) / axis.length_squared().max(f32::MIN_POSITIVE);
    (offset - axis * along.clamp(0.0, 1.0)).length_squared()
}
