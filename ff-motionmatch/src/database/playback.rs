//! What a database knows about any moment of a clip.

use core::ops::Range;
use core::time::Duration;

use glam::Vec3;

use super::DatabaseView;
use super::view::{ClipRecord, RowRecord};
use crate::root::Place;
use crate::{Error, Root, check};

/// A moment of a clip. A time past the end wraps in a looping clip, and is the end in any other.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Playhead {
    /// The clip, counted in the order given when building.
    pub clip: usize,
    /// The time from its start.
    pub time: Duration,
    /// Whether left and right are swapped.
    pub mirrored: bool,
}

/// Which contact joints are planted: bit 0 for the schema's first, and so on.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Contacts(pub u16);

impl Contacts {
    /// Whether the joint at this place in the schema's list of contacts is planted.
    pub fn is_planted(self, contact: usize) -> bool {
        contact < u16::BITS as usize && self.0 >> contact & 1 == 1
    }
}

impl<'a> DatabaseView<'a> {
    /// Where the character stands and faces in the clip's own model space. Its inverse takes the
    /// sampled joints into character space.
    pub fn root_at(&self, playhead: Playhead) -> Result<Root, Error> {
        Ok(self.ground().root(self.cursor(playhead)?.place_after(Duration::ZERO)))
    }

    /// How the root moves in the `time_step` after a playhead, in its character space. It carries on
    /// round a loop, and straight on past the end of any other clip.
    pub fn motion(&self, playhead: Playhead, time_step: Duration) -> Result<Root, Error> {
        let cursor = self.cursor(playhead)?;
        let motion = cursor.place_after(Duration::ZERO).until(cursor.place_after(time_step));
        Ok(self.ground().root(motion))
    }

    /// The root's velocity in character space, and its turning about `up` in radians, both per
    /// second, at the nearest row.
    pub fn velocity_at(&self, playhead: Playhead) -> Result<(Vec3, f32), Error> {
        let cursor = self.cursor(playhead)?;
        let row = cursor.nearest() as i64;
        let (before, after) = cursor.record.neighbours(row);
        let [from, to] = [before, after].map(|end| cursor.place(row).until(cursor.place(end)));
        let rate = cursor.record.rate() / (after - before) as f32;
        let velocity = self.ground().lift(to.position - from.position) * rate;
        Ok((velocity, (to.heading - from.heading) * rate))
    }

    /// Which feet are planted, at the nearest row.
    pub fn contacts_at(&self, playhead: Playhead) -> Result<Contacts, Error> {
        let cursor = self.cursor(playhead)?;
        Ok(Contacts(cursor.rows[cursor.nearest()].contacts))
    }

    /// The playhead `time_step` later.
    pub fn advance(&self, playhead: Playhead, time_step: Duration) -> Result<Playhead, Error> {
        let cursor = self.cursor(playhead)?;
        Ok(Playhead { time: cursor.record.wrap(cursor.time.saturating_add(time_step)), ..playhead })
    }

    /// The playhead `span` earlier: back round a loop, or at the start of any other clip.
    pub(crate) fn rewind(&self, playhead: Playhead, span: Duration) -> Result<Playhead, Error> {
        let Cursor { record, time, .. } = self.cursor(playhead)?;
        let time = match record.is_looping() {
            true => record.wrap(time + record.duration() - record.wrap(span)),
            false => time.saturating_sub(span),
        };
        Ok(Playhead { time, ..playhead })
    }

    /// The row nearest to a playhead.
    pub fn row_at(&self, playhead: Playhead) -> Result<usize, Error> {
        let cursor = self.cursor(playhead)?;
        Ok(cursor.first_row + cursor.nearest())
    }

    /// The moment that a row was sampled at.
    pub fn playhead_of(&self, row: usize) -> Result<Playhead, Error> {
        check::index("row", row, self.rows.len())?;
        let clip = self.clips.partition_point(|record| record.first_row as usize <= row) - 1;
        let record = &self.clips[clip];
        let offset = row - record.first_row as usize;
        let time = record.time_of(offset % record.rows());
        Ok(Playhead { clip, time, mirrored: offset >= record.rows() })
    }

    pub(crate) fn cursor(&self, playhead: Playhead) -> Result<Cursor<'a>, Error> {
        let Playhead { clip, time, mirrored } = playhead;
        check::index("clip", clip, self.clips.len())?;
        let record = &self.clips[clip];
        if mirrored && record.copies() == 1 {
            return Err(Error::NotMirrored { clip });
        }
        let first_row = record.first_row as usize + usize::from(mirrored) * record.rows();
        let rows = &self.rows[first_row..][..record.rows()];
        Ok(Cursor { record, first_row, rows, time: record.wrap(time) })
    }
}

impl ClipRecord {
    fn wrap(&self, time: Duration) -> Duration {
        if self.is_looping() {
            Duration::from_nanos((time.as_nanos() % u128::from(self.nanoseconds.max(1))) as u64)
        } else {
            time.min(self.duration())
        }
    }
}

/// A playhead that is known to be in the database.
pub(crate) struct Cursor<'a> {
    record: &'a ClipRecord,
    first_row: usize,
    rows: &'a [RowRecord],
    time: Duration,
}

impl Cursor<'_> {
    /// Whether playing on for `time_step` would pass the clip's end or touch an excluded row.
    pub(crate) fn runs_out_within(&self, time_step: Duration) -> bool {
        let later = self.time.saturating_add(time_step);
        let rows = self.rounded(self.time)..=self.rounded(later);
        let is_excluded = |row| self.rows[self.record.inside(row)].excluded != 0;
        (!self.record.is_looping() && later > self.record.duration())
            || rows.take(self.rows.len()).any(is_excluded)
    }

    /// The database's rows from `behind` seconds back to `ahead` seconds on, within this clip. In
    /// a loop they may lie on both sides of the seam.
    pub(crate) fn surroundings(&self, behind: f32, ahead: f32) -> [Range<usize>; 3] {
        let count = self.rows.len() as i64;
        let rows = |seconds: f32| self.rows_in(seconds) as i64;
        let row = self.nearest() as i64;
        let lap = if self.record.is_looping() { count - 1 } else { 0 };
        [0, -lap, lap].map(|shift| {
            let clamp = |row: i64| self.first_row + (row + shift).clamp(0, count) as usize;
            clamp(row - rows(behind))..clamp(row + rows(ahead) + 1)
        })
    }

    /// If a row within `seconds` from here is refused, the rows that are that close before it.
    pub(crate) fn dead_end(
        &self,
        seconds: f32,
        is_refused: impl Fn(usize) -> bool,
    ) -> Option<Range<usize>> {
        let (row, reach) = (self.nearest(), self.rows_in(seconds));
        let at = |ahead: usize| self.first_row + self.record.inside((row + ahead) as i64);
        let end = row + (1..=reach).find(|&ahead| is_refused(at(ahead)))?;
        let rows = end.saturating_sub(reach)..end.min(self.rows.len());
        Some(self.first_row + rows.start..self.first_row + rows.end)
    }

    fn rows_in(&self, seconds: f32) -> usize {
        ((seconds * self.record.rate() + 0.5) as usize).min(self.rows.len())
    }

    fn rounded(&self, time: Duration) -> i64 {
        let (row, fraction) = self.record.locate(time);
        row + i64::from(fraction >= 0.5)
    }

    fn nearest(&self) -> usize {
        self.record.inside(self.rounded(self.time))
    }

    fn place(&self, row: i64) -> Place {
        self.record.place_at(row, |row| self.rows[row].place())
    }

    fn place_after(&self, time_step: Duration) -> Place {
        let (row, fraction) = self.record.locate(self.time.saturating_add(time_step));
        self.place(row).lerp(self.place(row + 1), fraction)
    }
}
