//! A packed clip that owns its bytes, and packing one.

use alloc::vec::Vec;
use core::fmt;
use core::ops::Deref;
use core::time::Duration;

use bytemuck::Zeroable;

use super::PackedClipView;
use super::format::{Head, MAGIC, SECTIONS};
use super::rows::{Row, Source};
use super::shell::Shells;
use super::widths::Widths;
use crate::baked::Baked;
use crate::{Clip, Error, Playback, PoseMut, SkeletonView};

/// The shares of the tolerance that the rows are packed to, in turn, until the whole clip keeps to it.
const ATTEMPTS: [f32; 6] = [0.98, 0.9, 0.72, 0.5, 0.3, 0.1];

/// How near to its source a packed clip must be. Lengths are in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PackSettings<'a> {
    /// The furthest that any point of the skin may be from where the source clip puts it, through the
    /// whole hierarchy. Default 0.001, a millimetre.
    pub tolerance: f32,
    /// How far the skin reaches from each joint. Default 0.1.
    pub reach: f32,
    /// The same for each joint, in place of `reach`, as for one that carries a long sword. Default: empty.
    pub reaches: &'a [f32],
}

impl Default for PackSettings<'_> {
    fn default() -> Self {
        Self { tolerance: 0.001, reach: 0.1, reaches: &[] }
    }
}

impl<'a> PackSettings<'a> {
    /// Sets [`tolerance`](Self::tolerance).
    #[must_use]
    pub const fn with_tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// Sets [`reach`](Self::reach).
    #[must_use]
    pub const fn with_reach(self, reach: f32) -> Self {
        Self { reach, ..self }
    }

    /// Sets [`reaches`](Self::reaches).
    #[must_use]
    pub const fn with_reaches(self, reaches: &'a [f32]) -> Self {
        Self { reaches, ..self }
    }

    /// Converts the tolerance and the one reach to other units: 100 for centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        self.with_tolerance(self.tolerance * factor).with_reach(self.reach * factor)
    }
}

/// A clip, compressed for one skeleton to an error that you state. Any number of characters can share it.
///
/// ```
/// # use core::time::Duration;
/// # use ff_rig::{glam::*, *};
/// # fn example(skeleton: &Skeleton, clip: &Clip, time: Duration, pose: &mut Pose) -> Result<(), Error> {
/// let packed = PackedClip::new(clip, skeleton, &PackSettings::default())?;
/// let loaded = PackedClip::from_bytes(packed.as_bytes())?;
/// loaded.sample(skeleton, time, Playback::Loop, pose)?;
/// # Ok(()) }
/// ```
#[derive(Clone, PartialEq)]
pub struct PackedClip {
    baked: Baked,
    head: Head,
    places: [[u32; 2]; SECTIONS],
}

impl PackedClip {
    /// Packs a clip. The error is checked at every key, and at three times between each two. Morph weights
    /// are kept to 0.001.
    ///
    /// # Errors
    ///
    /// If the clip does not fit the skeleton or has over 4 million keys times joints, a setting is out of
    /// range, or the tolerance is finer than `f32` can keep to.
    pub fn new<'s>(
        clip: &Clip,
        skeleton: impl Into<SkeletonView<'s>>,
        settings: &PackSettings<'_>,
    ) -> Result<Self, Error> {
        Self::pack(clip, skeleton.into(), settings)
    }

    fn pack(
        clip: &Clip,
        skeleton: SkeletonView<'_>,
        settings: &PackSettings<'_>,
    ) -> Result<Self, Error> {
        if !(1e-15..=1e15).contains(&settings.tolerance) {
            return Err(Error::InvalidInput { name: "tolerance", expected: "from 1e-15 to 1e15" });
        }
        if !(1..=1 << 16).contains(&skeleton.joint_count()) {
            return Err(Error::InvalidInput {
                name: "the skeleton",
                expected: "of 1 to 65,536 joints",
            });
        }
        let source = Source {
            clip: clip.view(),
            skeleton,
            shells: Shells::new(skeleton, settings)?,
            tolerance: settings.tolerance,
        };
        let all = source.all_rows()?;
        let thinned = Vec::from_iter(source.thinned(&all)?.into_iter().map(|index| &all[index]));
        // Leaving rows out has used some of the tolerance.
        for (attempt, share) in
            ATTEMPTS.into_iter().enumerate().skip(2 * usize::from(thinned.len() < all.len()))
        {
            let is_late = attempt >= 4;
            let rows = if is_late { Vec::from_iter(&all) } else { thinned.clone() };
            let Some(widths) = Widths::find(&source, &rows, share * source.tolerance) else {
                break;
            };
            let packed =
                Self::of(super::write::write(clip.name(), &source, &rows, &widths, is_late)?)?;
            if packed.keeps_to(&source, &all)? {
                return Ok(packed);
            }
        }
        Err(Error::InvalidInput {
            name: "tolerance",
            expected: "coarser, since an f32 is not so precise over this clip's distances",
        })
    }

    fn keeps_to(&self, source: &Source<'_>, rows: &[Row]) -> Result<bool, Error> {
        let (mut pose, mut model) = (rows[0].pose.clone(), rows[0].model.clone());
        let mut is_near = |row: &Row| {
            self.view().sample_at(&source.skeleton, row.time, &mut pose.view_mut())?;
            source.skeleton.to_model(&pose, &mut model)?;
            Ok::<_, Error>(source.shells.all_within(&model, &row.model, source.tolerance))
        };
        for (row, next) in rows.iter().zip(rows.iter().skip(1).map(Some).chain([None])) {
            let between = next.into_iter().flat_map(|next| {
                [0.25, 0.5, 0.75].map(|share| row.time + (next.time - row.time) * share)
            });
            for time in between {
                if !is_near(&source.row(time)?)? {
                    return Ok(false);
                }
            }
            if !is_near(row)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn of(baked: Baked) -> Result<Self, Error> {
        let mut clip = Self { baked, head: Head::zeroed(), places: [[0; 2]; SECTIONS] };
        let PackedClipView { head: &head, places, .. } = PackedClipView::new(clip.baked.bytes())?;
        (clip.head, clip.places) = (head, places);
        Ok(clip)
    }

    /// Copies a packed clip from bytes at any address.
    ///
    /// # Errors
    ///
    /// If they are damaged, or of another kind or version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::of(Baked::copy(bytes, MAGIC)?)
    }

    /// The bytes of an `.ffclip` file, which are also all the memory that it holds.
    pub fn as_bytes(&self) -> &[u8] {
        self.baked.bytes()
    }

    /// Borrows it.
    #[inline]
    pub fn view(&self) -> PackedClipView<'_> {
        PackedClipView { bytes: self.baked.bytes(), head: &self.head, places: self.places }
    }

    /// The name of the clip that it was packed from.
    pub fn name(&self) -> &str {
        self.view().name()
    }

    /// How long it lasts, and so the period of its loop.
    pub fn duration(&self) -> Duration {
        self.view().duration()
    }

    /// Writes the whole pose after playing for `time`. What it does not animate is at rest.
    ///
    /// # Errors
    ///
    /// As for [`PackedClipView::sample`].
    pub fn sample<'s, 'p>(
        &self,
        skeleton: impl Into<SkeletonView<'s>>,
        time: Duration,
        playback: Playback,
        pose: impl Into<PoseMut<'p>>,
    ) -> Result<(), Error> {
        self.view().sample(skeleton, time, playback, pose)
    }
}

impl fmt::Debug for PackedClip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PackedClip")
            .field("name", &self.name())
            .field("bytes", &self.as_bytes().len())
            .finish_non_exhaustive()
    }
}

impl<'a> From<&'a PackedClip> for PackedClipView<'a> {
    fn from(clip: &'a PackedClip) -> Self {
        clip.view()
    }
}

/// For a shared clip, such as an `Arc` of one.
impl<'a, P: Deref<Target = PackedClip>> From<&'a P> for PackedClipView<'a> {
    fn from(clip: &'a P) -> Self {
        clip.view()
    }
}
