//! A groom as plain curves, checked before it is written.

use alloc::vec;
use alloc::vec::Vec;
use core::time::Duration;

use glam::{Vec2, Vec3};

use super::{AlembicError, AlembicSettings, schema};
use crate::{
    FurInput, GroomView, GuideState, SimulationSettings, StrandRoot, interpolate, simulate,
};

/// The weights of a curve that follows one guide.
const ALONE: [f32; 3] = [1.0, 0.0, 0.0];

/// Guides and then render strands, in the model's space and units.
///
/// Take them from a groom with [`at_rest`](Self::at_rest), or fill in a `default()` with your own.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Curves {
    /// How many of the first curves are guides.
    pub guide_count: usize,
    /// Per curve: its number of points, 2 or more.
    pub point_counts: Vec<u32>,
    /// Per curve: the skin's UV at its root.
    pub root_uvs: Vec<Vec2>,
    /// Per curve: the guides that it follows, as indices into the curves.
    pub closest_guides: Vec<[u32; 3]>,
    /// Per curve: how much each of those guides counts. They are divided by their sum.
    pub guide_weights: Vec<[f32; 3]>,
    /// Per point, root first: its position.
    pub points: Vec<Vec3>,
    /// Per point: the curve's diameter.
    pub widths: Vec<f32>,
    /// Per point: linear RGB.
    pub colours: Vec<Vec3>,
}

impl Curves {
    /// A groom as it was groomed, with no gravity or wind, on the skin's resting vertices.
    ///
    /// A guide has no look of its own, so it takes that of the render strand that follows it most.
    ///
    /// # Errors
    ///
    /// If the groom has no guides, or the vertices are not finite or not as many as it was grown on.
    pub fn at_rest<'g>(
        groom: impl Into<GroomView<'g>>,
        positions: &[Vec3],
        normals: &[Vec3],
        uv: impl Fn(StrandRoot) -> Vec2,
    ) -> Result<Self, AlembicError> {
        let groom = groom.into();
        let (guide_count, strands) = (groom.guide_count(), groom.strands());
        if guide_count == 0 {
            return Err(AlembicError::NoGuides);
        }
        let guides = 0..guide_count as u32;
        let roots = groom.guides().map(|guide| guide.root);
        // A strand of no length has no weight either.
        let usable = |weights: [f32; 3]| if weights == [0.0; 3] { ALONE } else { weights };
        let (widths, colours) = appearance(groom)?;
        Ok(Self {
            guide_count,
            point_counts: vec![groom.points_per_guide() as u32; guide_count + strands.len()],
            points: resting_points(groom, positions, normals)?,
            root_uvs: roots.chain(strands.iter().map(|strand| strand.root)).map(uv).collect(),
            closest_guides: (guides.clone().map(|guide| [guide; 3]))
                .chain(strands.iter().map(|strand| strand.guides))
                .collect(),
            guide_weights: (guides.map(|_| ALONE))
                .chain(strands.iter().map(|strand| usable(strand.weights)))
                .collect(),
            widths,
            colours,
        })
    }

    /// The bytes of an `.abc` file that holds these curves as one object called `name`.
    ///
    /// # Errors
    ///
    /// If there are no guides, or the name, a setting, a field's length or a curve is bad.
    pub fn to_alembic(
        &self,
        name: &str,
        settings: &AlembicSettings,
    ) -> Result<Vec<u8>, AlembicError> {
        let scale = settings.centimetres_per_unit;
        if !(scale.is_normal() && scale > 0.0) {
            let expected = "finite and above 0";
            return Err(AlembicError::InvalidInput { name: "centimetres_per_unit", expected });
        }
        if settings.group_id < 0 {
            return Err(AlembicError::InvalidInput { name: "group_id", expected: "0 or more" });
        }
        if name.is_empty() || name.contains(['/', '\0']) || u32::try_from(name.len()).is_err() {
            return Err(AlembicError::InvalidName);
        }
        self.check_lengths()?;
        self.check_values(scale)?;
        Ok(schema::write(self, name, settings))
    }

    fn check_lengths(&self) -> Result<(), AlembicError> {
        if self.guide_count == 0 {
            return Err(AlembicError::NoGuides);
        }
        let curves = self.point_counts.len();
        let points: u64 = self.point_counts.iter().map(|&count| u64::from(count)).sum();
        let points = i32::try_from(points).map_err(|_| AlembicError::TooLarge)? as usize;
        let fields = [
            ("point_counts", curves, curves.max(self.guide_count)),
            ("root_uvs", self.root_uvs.len(), curves),
            ("closest_guides", self.closest_guides.len(), curves),
            ("guide_weights", self.guide_weights.len(), curves),
            ("points", self.points.len(), points),
            ("widths", self.widths.len(), points),
            ("colours", self.colours.len(), points),
        ];
        match fields.into_iter().find(|(_, length, expected)| length != expected) {
            Some((name, length, expected)) => {
                Err(AlembicError::LengthMismatch { name, length, expected })
            }
            None => Ok(()),
        }
    }

    fn check_values(&self, scale: f32) -> Result<(), AlembicError> {
        let is_amount = |value: f32| (0.0..=f32::MAX).contains(&value);
        let mut first = 0;
        for (curve, &count) in self.point_counts.iter().enumerate() {
            let require = |ok: bool, problem| {
                ok.then_some(()).ok_or(AlembicError::InvalidCurve { curve, problem })
            };
            let span = first..first + count as usize;
            first = span.end;
            require(count >= 2, "it has fewer than two points")?;
            require(
                self.points[span.clone()].iter().all(|&point| (point * scale).is_finite()),
                "a point is not finite in centimetres",
            )?;
            require(
                self.widths[span.clone()].iter().all(|width| is_amount(width * scale)),
                "a width is negative, or not finite in centimetres",
            )?;
            require(
                self.colours[span].iter().all(|colour| colour.is_finite()),
                "a colour is not finite",
            )?;
            require(self.root_uvs[curve].is_finite(), "its root's UV is not finite")?;
            require(
                self.closest_guides[curve].iter().all(|&guide| (guide as usize) < self.guide_count),
                "it follows a curve that is not a guide",
            )?;
            let weights = self.guide_weights[curve];
            require(
                weights.into_iter().all(is_amount) && weights.iter().sum::<f32>().is_normal(),
                "its guide weights must be finite, at least 0 and not all 0",
            )?;
        }
        Ok(())
    }
}

/// What a fresh coat gives on a step that takes no time.
fn resting_points(
    groom: GroomView<'_>,
    positions: &[Vec3],
    normals: &[Vec3],
) -> Result<Vec<Vec3>, crate::Error> {
    let mut points = vec![Vec3::ZERO; groom.guide_point_count() + groom.strand_point_count()];
    let (guides, strands) = points.split_at_mut(groom.guide_point_count());
    let mut axes = vec![[Vec3::ZERO; 2]; groom.guide_count()];
    let mut state = GuideState::in_buffer(vec![0.0; groom.state_len()]);
    let still = SimulationSettings::default().with_gravity(Vec3::ZERO).with_wind(Vec3::ZERO);
    let body = FurInput::new(positions, normals);
    simulate(&mut state, groom, &still, &body, Duration::ZERO, guides, &mut axes)?;
    interpolate(groom, positions, guides, &axes, strands)?;
    Ok(points)
}

/// The width and the colour at each point.
fn appearance(groom: GroomView<'_>) -> Result<(Vec<f32>, Vec<Vec3>), crate::Error> {
    /// Of a guide that no strand follows, relative to its length. Its colour is white.
    const LONE_WIDTH: f32 = 0.01;

    let (per_curve, guide_points) = (groom.points_per_guide(), groom.guide_point_count());
    let mut widths = vec![0.0; guide_points + groom.strand_point_count()];
    let mut colours = vec![Vec3::ONE; widths.len()];
    groom.write_appearance(&mut widths[guide_points..], &mut colours[guide_points..])?;

    let mut followers = vec![None; groom.guide_count()];
    for (index, strand) in groom.strands().iter().enumerate() {
        for (guide, weight) in strand.guides.into_iter().zip(strand.weights) {
            let best: &mut Option<(f32, usize)> = &mut followers[guide as usize];
            if best.is_none_or(|(heaviest, _)| weight > heaviest) {
                *best = Some((weight, index));
            }
        }
    }
    let starts = (0..).step_by(per_curve);
    for ((start, follower), guide) in starts.zip(followers).zip(groom.guides()) {
        if let Some((_, strand)) = follower {
            let source = guide_points + strand * per_curve;
            widths.copy_within(source..source + per_curve, start);
            colours.copy_within(source..source + per_curve, start);
        } else {
            widths[start..start + per_curve].fill(LONE_WIDTH * guide.length);
        }
    }
    Ok((widths, colours))
}
