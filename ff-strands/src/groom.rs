//! A groom, owned.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Deref;

use glam::Vec3;

use crate::baked::Baked;
use crate::{
    BodyRegions, CoatFit, Error, FurInput, GroomSettings, GroomSkin, GroomView, GuideCurves, grow,
};

/// Fur as grown on one skin: guides, render strands, widths and colours. It never changes, and any
/// number of characters can share it.
///
/// ```
/// # use ff_strands::{glam::*, *};
/// let (positions, normals) = ([Vec3::ZERO, Vec3::Z, Vec3::X], [Vec3::Y; 3]);
/// let look = GroomSettings::default().with_guide_count(20).with_strand_count(200);
/// let groom = Groom::grow(&GroomSkin::new(&positions, &normals, &[[0, 1, 2]]), &look)?;
/// assert_eq!(Groom::from_bytes(groom.as_bytes())?.view().strand_count(), 200);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Groom {
    baked: Baked,
    point_counts: Vec<u32>,
    widths: Vec<f32>,
    colours: Vec<Vec3>,
}

impl Groom {
    /// Grows fur on a skin in its rest pose. The same skin and settings give the same groom.
    ///
    /// # Errors
    ///
    /// If a setting, vertex, triangle, mask, colour or capsule is bad, or no skin is left to grow on.
    pub fn grow(skin: &GroomSkin<'_>, settings: &GroomSettings) -> Result<Self, Error> {
        Self::open(grow::grow(skin, settings)?)
    }

    /// Grows a coat that suits an animal's body: see [`CoatFit`]. Start the settings from
    /// [`GroomSettings::fitted`]. The skin's masks and paint apply on top, and a comb in either
    /// replaces the fitted one.
    ///
    /// # Errors
    ///
    /// As [`grow`](Self::grow) and [`CoatFit::new`].
    pub fn grow_fitted(
        skin: &GroomSkin<'_>,
        body: &BodyRegions<'_>,
        settings: &GroomSettings,
    ) -> Result<Self, Error> {
        let fit = CoatFit::new(skin, body)?;
        let paint = |root| {
            let fitted = fit.paint(root);
            let fitted = fitted.with_comb(fitted.comb.filter(|_| skin.comb.is_empty()));
            skin.paint.map_or(fitted, |paint| fitted.times(paint(root)))
        };
        Self::grow(&skin.with_paint(&paint), settings)
    }

    /// Binds curves made elsewhere to the nearest skin as guides, and grows strands between them.
    ///
    /// The curves take the place of `guide_count`, `length`, `comb`, `lift`, `curl` and the tufts.
    /// Everything else in the settings and the skin shapes the render strands as usual. The guides
    /// do not keep the curves' order.
    ///
    /// # Errors
    ///
    /// As [`grow`](Self::grow), and if a curve has no length or is too far from the skin.
    pub fn bind(
        skin: &GroomSkin<'_>,
        curves: &GuideCurves<'_>,
        settings: &GroomSettings,
    ) -> Result<Self, Error> {
        Self::open(grow::bind(skin, curves, settings)?)
    }

    /// Copies and checks the bytes that [`as_bytes`](Self::as_bytes) gave, from any address.
    ///
    /// # Errors
    ///
    /// If they are not a groom, are of another version, or are damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let baked = Baked::copy(bytes)?;
        GroomView::read(baked.bytes())?.check_tables()?;
        Self::open(baked)
    }

    /// The same groom, with other vertices as its [`GroomView::rest_positions`]: those of the bind pose,
    /// say, if it was grown on another. It moves just as this one does.
    ///
    /// # Errors
    ///
    /// If their number differs, or one is not finite.
    pub fn with_rest_positions(&self, positions: &[Vec3]) -> Result<Self, Error> {
        let old = self.view().rest_positions();
        crate::check::length("positions", positions.len(), old.len())?;
        crate::check::vertices("position", positions)?;
        let offset = old.as_ptr().addr() - self.as_bytes().as_ptr().addr();
        let mut groom = self.clone();
        groom.baked.overwrite(offset, bytemuck::cast_slice(positions));
        Ok(groom)
    }

    /// The same groom on the same surface as another importer has it: with vertices split, welded or in
    /// another order, and with any other triangles beside. `positions` are in the pose of the groom's
    /// [`rest_positions`](GroomView::rest_positions). Every strand keeps its number, place and look.
    ///
    /// # Errors
    ///
    /// If a vertex or a triangle is bad, or no vertex is where fur grows from one, to 2 × 10⁻⁴ of the
    /// skin's size.
    pub fn rebind(&self, positions: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        self.with_bytes(grow::rebind(&self.view(), positions, triangles)?)
    }

    /// The same groom, as if it had been grown with the capsules of `body`, which is in its rest pose.
    /// Use it when the capsules that you step it with are not those that it was grown with.
    ///
    /// # Errors
    ///
    /// If `body` does not have the groom's vertices, or a vertex or capsule is bad.
    pub fn with_capsules(&self, body: &FurInput<'_>) -> Result<Self, Error> {
        self.with_bytes(grow::with_capsules(&self.view(), body)?)
    }

    /// `baked` has the same strands.
    fn with_bytes(&self, baked: Baked) -> Result<Self, Error> {
        GroomView::read(baked.bytes())?.check_tables()?;
        let Self { point_counts, widths, colours, .. } = self;
        let (point_counts, widths, colours) =
            (point_counts.clone(), widths.clone(), colours.clone());
        Ok(Self { baked, point_counts, widths, colours })
    }

    fn open(baked: Baked) -> Result<Self, Error> {
        let view = GroomView::read(baked.bytes())?;
        let mut widths = vec![0.0; view.strand_point_count()];
        let mut colours = vec![Vec3::ZERO; view.strand_point_count()];
        view.write_appearance(&mut widths, &mut colours)?;
        let point_counts = vec![view.points_per_guide() as u32; view.strand_count()];
        Ok(Self { baked, point_counts, widths, colours })
    }

    /// The borrowed form, which has the counts and the tables, at full detail.
    pub fn view(&self) -> GroomView<'_> {
        GroomView::read(self.as_bytes()).expect("these bytes were read when the groom was made")
    }

    /// The baked form, which [`from_bytes`](Self::from_bytes) and [`GroomView::new`] open.
    pub fn as_bytes(&self) -> &[u8] {
        self.baked.bytes()
    }

    /// The number of points in each render strand.
    pub fn point_counts(&self) -> &[u32] {
        &self.point_counts
    }

    /// The width at each point of each render strand, at full detail.
    pub fn widths(&self) -> &[f32] {
        &self.widths
    }

    /// The colour at each point of each render strand, in linear RGB.
    pub fn colours(&self) -> &[Vec3] {
        &self.colours
    }
}

impl<'a> From<&'a Groom> for GroomView<'a> {
    fn from(groom: &'a Groom) -> Self {
        groom.view()
    }
}

/// For a shared groom, such as an `Arc` of one.
impl<'a, P: Deref<Target = Groom>> From<&'a P> for GroomView<'a> {
    fn from(groom: &'a P) -> Self {
        groom.view()
    }
}

impl fmt::Debug for Groom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Groom").field(&self.view()).finish()
    }
}
