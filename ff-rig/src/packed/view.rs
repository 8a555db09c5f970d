//! A packed clip in the caller's own bytes, and sampling it.

use core::time::Duration;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use glam::Quat;

use super::format::{ConstantNumber, ConstantRotation, Head, NumberBlock, RotationBlock};
use super::format::{MAGIC, NONE, SCALE, SECTIONS, WINDOW};
use super::unpack::unpack;
use crate::arc::Fraction;
use crate::baked::{intact, locate, section, try_section, verify};
use crate::clip::{Span, to_seconds};
use crate::lanes::{self, LANES, Number};
use crate::{Error, Playback, PoseMut, SkeletonView, check};

/// No projection of a rotation is packed beyond this, so that its quaternion's length is usable.
const LARGEST_PROJECTION: f32 = 8.0;

/// A packed clip, checked once and sampled in place, with no allocator.
#[derive(Clone, Copy, Debug)]
pub struct PackedClipView<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) head: &'a Head,
    pub(super) places: [[u32; 2]; SECTIONS],
}

/// Two rows, and the fraction of the way from one to the other.
type Moment<'a> = ([&'a [u8]; 2], f32);

impl<'a> PackedClipView<'a> {
    /// Checks the bytes of a packed clip.
    ///
    /// # Errors
    ///
    /// If they are damaged, of another kind or version, or do not start at a multiple of 16 bytes, as
    /// [`include_baked!`](crate::include_baked) has them do.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        verify(bytes, MAGIC)?;
        let places = locate::<SECTIONS>(bytes)?;
        let [head, name, times, rotations, vectors, weights, still_rotations, still_numbers, rows] =
            places;
        let [head] = section::<Head>(bytes, head)? else {
            return Err(Error::Damaged { reason: "they have no head" });
        };
        intact(str::from_utf8(section(bytes, name)?).is_ok(), "the name is not UTF-8")?;

        let times = section::<f32>(bytes, times)?;
        let are_times = times.is_sorted()
            && times.iter().chain([&head.end]).all(|time| (0.0..=1e9).contains(time));
        intact(
            are_times && (times.is_empty() || times.len() == head.rows as usize),
            "the times are out of order",
        )?;
        let size = u64::from(head.rows) * u64::from(head.row_bytes) + WINDOW as u64;
        intact(
            head.rows > 0 && (rows[1] - rows[0]) as u64 == size,
            "the rows have the wrong length",
        )?;

        let is_joint = |joint: u32| joint < head.joint_count;
        let is_part = |target: u32| is_joint((target & !SCALE) / 3);
        let turns = |it: &RotationBlock| {
            it.joints.iter().all(|&joint| is_joint(joint.into()))
                && it.axes.iter().all(|axis| axis.is_sound(head.row_bytes, LARGEST_PROJECTION))
        };
        let changes = |it: &NumberBlock, is_target: &dyn Fn(u32) -> bool, most: f32| {
            let targets = it.targets.get(..it.count as usize);
            targets.is_some_and(|all| all.iter().all(|&target| is_target(target)))
                && it.group.is_sound(head.row_bytes, most)
        };
        let is_sound = section(bytes, rotations)?.iter().all(turns)
            && section(bytes, vectors)?
                .iter()
                .all(|it| changes(it, &is_part, check::MAX_MAGNITUDE))
            && section(bytes, weights)?
                .iter()
                .all(|it| changes(it, &|morph| morph < head.morph_count, 2e6))
            && section::<ConstantRotation>(bytes, still_rotations)?
                .iter()
                .all(|it| is_joint(it.joint) && check::normalisable(it.rotation()))
            && section::<ConstantNumber>(bytes, still_numbers)?
                .iter()
                .all(|it| is_part(it.target) && it.value.abs() <= check::MAX_MAGNITUDE);
        intact(is_sound, "a channel is out of range")?;
        Ok(Self { bytes, head, places: places.map(|place| place.map(|at| at as u32)) })
    }

    /// A section, whose length has been checked.
    #[inline(always)]
    pub(super) fn section<T: bytemuck::Pod>(&self, index: usize) -> &'a [T] {
        let [start, end] = self.places[index];
        try_section(self.bytes, [start as usize, end as usize]).unwrap_or_default()
    }

    /// The name of the clip that it was packed from.
    pub fn name(&self) -> &'a str {
        str::from_utf8(self.section(1)).unwrap_or_default()
    }

    /// How long it lasts, and so the period of its loop.
    #[inline]
    pub fn duration(&self) -> Duration {
        Duration::from_nanos(self.head.nanoseconds)
    }

    /// Its bytes, as an `.ffclip` file has them.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Writes the whole pose after playing for `time`. What it does not animate is at rest. It keeps no
    /// state, so any time costs the same.
    ///
    /// # Errors
    ///
    /// If the skeleton has another number of joints than the one that it was packed for, `pose` does not
    /// fit, or something is scaled and `pose` has no scales.
    pub fn sample<'s, 'p>(
        &self,
        skeleton: impl Into<SkeletonView<'s>>,
        time: Duration,
        playback: Playback,
        pose: impl Into<PoseMut<'p>>,
    ) -> Result<(), Error> {
        self.sample_at(
            &skeleton.into(),
            to_seconds(playback.clip_time(time, self.duration())),
            &mut pose.into(),
        )
    }

    pub(super) fn sample_at(
        &self,
        skeleton: &SkeletonView<'_>,
        seconds: f32,
        pose: &mut PoseMut<'_>,
    ) -> Result<(), Error> {
        check::length(
            "joints in the packed clip",
            self.head.joint_count as usize,
            skeleton.joint_count(),
        )?;
        pose.view().check_lengths(skeleton.joint_count())?;
        let scaled = (self.head.scaled_joint != NONE).then_some(self.head.scaled_joint as usize);
        pose.check_room_for_scale(|| scaled.or(skeleton.rest().first_scaled()))?;
        let moment = self.moment(seconds);
        pose.copy_from(skeleton.rest());
        dispatch!(lanes::level(), simd => self.write(simd, moment, pose));
        Ok(())
    }

    /// Writes every morph weight after playing for `time`. Those that it does not animate are as in `rest`.
    ///
    /// # Errors
    ///
    /// If the two slices differ in length, or it animates a weight beyond them.
    pub fn sample_weights(
        &self,
        rest: &[f32],
        time: Duration,
        playback: Playback,
        weights: &mut [f32],
    ) -> Result<(), Error> {
        if rest.len() != weights.len() {
            return Err(Error::InvalidInput { name: "weights", expected: "as many as at rest" });
        }
        if self.head.morph_count as usize > rest.len() {
            return Err(Error::MorphOutOfRange {
                morph: self.head.morph_count as usize - 1,
                morph_count: rest.len(),
            });
        }
        weights.copy_from_slice(rest);
        let moment = self.moment(to_seconds(playback.clip_time(time, self.duration())));
        dispatch!(lanes::level(), simd => write_numbers(simd, self.section(5), moment, weights, &mut []));
        Ok(())
    }

    #[inline(always)]
    fn moment(&self, seconds: f32) -> Moment<'a> {
        let (head, times, last) = (self.head, self.section::<f32>(2), self.head.rows as usize - 1);
        let (row, t) = if times.is_empty() {
            // An `f32` cannot count the rows of a long clip finely enough.
            let place = if seconds < head.end {
                f64::from(seconds) / f64::from(head.end) * last as f64
            } else {
                last as f64
            };
            (place as u32 as usize, (place - f64::from(place as u32)) as f32)
        } else {
            let span = Span::find(times, seconds);
            (span.key, span.fraction.unwrap_or(0.0))
        };
        let rows = self.section::<u8>(8);
        let stride = head.row_bytes as usize;
        ([&rows[row * stride..], &rows[(row + 1).min(last) * stride..]], t)
    }

    #[inline(always)]
    fn write<S: Simd>(&self, simd: S, moment @ (rows, t): Moment<'_>, pose: &mut PoseMut<'_>) {
        let (fraction, mut turned) =
            (Fraction::new(f32x8::splat(simd, t)), [Quat::IDENTITY; LANES]);
        for RotationBlock { joints, axes: [x, y, z] } in self.section(3) {
            let (x, y, z) = (unpack(simd, x, rows), unpack(simd, y, rows), unpack(simd, z, rows));
            let (from, to) = (unprojected([x[0], y[0], z[0]]), unprojected([x[1], y[1], z[1]]));
            lanes::store_rotations(fraction.between(from, to), &mut turned);
            for (&joint, rotation) in joints.iter().zip(turned) {
                pose.rotations[usize::from(joint)] = rotation;
            }
        }
        for constant in self.section::<ConstantRotation>(6) {
            pose.rotations[constant.joint as usize] = constant.rotation();
        }
        let (translations, scales) =
            (bytemuck::cast_slice_mut(pose.translations), bytemuck::cast_slice_mut(pose.scales));
        write_numbers(simd, self.section(4), moment, translations, scales);
        for &ConstantNumber { target, value } in self.section(7) {
            set(target, value, translations, scales);
        }
    }
}

/// The quaternion, not of unit length, with this stereographic projection.
#[inline(always)]
pub(super) fn unprojected<T: Number>([x, y, z]: [T; 3]) -> [T; 4] {
    [x, y, z, (x.like(1.0) - x * x - (y * y + z * z)) * 0.5]
}

#[inline(always)]
fn write_numbers<S: Simd>(
    simd: S,
    blocks: &[NumberBlock],
    (rows, t): Moment<'_>,
    plain: &mut [f32],
    scales: &mut [f32],
) {
    for NumberBlock { count, targets, group } in blocks {
        let [from, to] = unpack(simd, group, rows);
        for (&target, value) in
            targets.iter().zip((from + (to - from) * t).to_array()).take(*count as usize)
        {
            set(target, value, plain, scales);
        }
    }
}

/// A pose may have no scales.
#[inline(always)]
fn set(target: u32, value: f32, plain: &mut [f32], scales: &mut [f32]) {
    let numbers = if target & SCALE == 0 { plain } else { scales };
    if let Some(number) = numbers.get_mut((target & !SCALE) as usize) {
        *number = value;
    }
}
