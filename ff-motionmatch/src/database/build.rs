//! Builds a database from clips, and owns its bytes.

use alloc::vec::Vec;
use core::ops::Deref;
use core::{fmt, iter};

use bytemuck::{bytes_of, cast_slice};
use glam::Affine3A;

use super::channel::ChannelRecord;
use super::clips::check_clips;
use super::schema::check_weights;
use super::take::Take;
use super::view::{Axes, ClipRecord, RowRecord};
use super::{ClipSettings, DatabaseSettings, DatabaseView, MAGIC, Playhead, Schema};
use super::{contacts, features, root_path};
use crate::baked::Baked;
use crate::index::{MAX_ROWS, Rows, Sections};
use crate::{Error, check};

/// Sampled clips and their search index. It owns its baked bytes, and holds no poses.
///
/// ```
/// # use core::time::Duration;
/// # use ff_motionmatch::{glam::*, *};
/// # fn example(sample: fn(Playhead, &mut [Affine3A]) -> Result<(), Error>) -> Result<(), Error> {
/// // 22 joints, of which 0 is the hips, 4 and 8 are the feet, and 15 and 19 the hands.
/// let schema = Schema::biped(22, 0, [4, 8], [15, 19]);
/// let clips = [ClipSettings::new(Duration::from_secs(12))];
/// let database = Database::build(&schema, &clips, &DatabaseSettings::default(), sample)?;
/// let file: &[u8] = database.as_bytes();
/// # Ok(()) }
/// ```
#[derive(Clone, PartialEq)]
pub struct Database(Baked);

impl Database {
    /// Samples every clip, in order of clip and time.
    ///
    /// `sample` writes the model-space joints at a playhead, root motion included. When the
    /// playhead is mirrored, it writes the mirrored pose just as the game will play it. Its error
    /// type is yours, so long as this crate's converts to it.
    pub fn build<E: From<Error>>(
        schema: &Schema,
        clips: &[ClipSettings],
        settings: &DatabaseSettings,
        mut sample: impl FnMut(Playhead, &mut [Affine3A]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let plain = schema.features().all(|feature| feature.custom_columns() == 0);
        check::require(plain, "a schema with custom channels", "built by `build_with_custom`")?;
        Self::build_with_custom(schema, clips, settings, |at, joints, _| sample(at, joints))
    }

    /// As [`build`](Self::build), but `sample` also writes the values of the custom channels, one
    /// channel after another.
    pub fn build_with_custom<E: From<Error>>(
        schema: &Schema,
        clips: &[ClipSettings],
        settings: &DatabaseSettings,
        mut sample: impl FnMut(Playhead, &mut [Affine3A], &mut [f32]) -> Result<(), E>,
    ) -> Result<Self, E> {
        schema.check()?;
        let ground = settings.check()?;
        let records = lay_out(clips, settings)?;
        let mut takes = Vec::new();
        for (clip, &record) in records.iter().enumerate() {
            for mirrored in [false, true].into_iter().take(record.copies()) {
                takes.push(Take::sample(schema, ground, (clip, mirrored), record, &mut sample)?);
            }
        }
        Ok(Self::bake(schema, clips, settings, &records, takes)?)
    }

    /// Checks and copies baked bytes, which may be at any address.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let baked = Baked::copy(bytes, MAGIC)?;
        DatabaseView::read(baked.bytes())?.check()?;
        Ok(Self(baked))
    }

    /// The baked form, to be saved.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.bytes()
    }

    /// Borrows the database, to match against it or look things up.
    pub fn view(&self) -> DatabaseView<'_> {
        DatabaseView::read(self.as_bytes()).expect("the bytes were checked when they were made")
    }

    /// Rebuilds the index for a new weight per channel, without sampling the clips again.
    pub fn set_weights(&mut self, weights: &[f32]) -> Result<(), Error> {
        let view = self.view();
        check::length("weights", view.channels.len(), weights.len())?;
        check_weights(weights.iter().copied())?;
        let reweigh = |(old, &weight): (&ChannelRecord, _)| ChannelRecord { weight, ..*old };
        let channels: Vec<_> = view.channels.iter().zip(weights).map(reweigh).collect();
        let index = Sections::reweigh(view.index, &column_weights(&channels))?;
        *self = Self::write(&index, view.axes, &channels, view.times, view.clips, view.rows);
        Ok(())
    }

    fn bake(
        schema: &Schema,
        clips: &[ClipSettings],
        settings: &DatabaseSettings,
        records: &[ClipRecord],
        mut takes: Vec<Take>,
    ) -> Result<Self, Error> {
        root_path::find_roots(&mut takes, schema.root, settings)?;
        let (mut values, mut marks) = (Vec::new(), Marks::default());
        for take in &takes {
            features::measure(take, schema, &mut values);
            marks.add(take, &clips[take.clip], settings.end_margin);
        }
        let channels = features::normalise(schema, &takes, &values, &marks.excluded);
        let weights = column_weights(&channels);
        let rows = Rows::new(&values, weights.len())
            .with_weights(&weights)
            .with_biases(&marks.biases)
            .with_tags(&marks.tags)
            .with_searchable(&marks.searchable);
        let index = Sections::build(&rows)?;

        let labels = contacts::label(&takes, &schema.contacts, settings);
        let rows: Vec<_> = (takes.iter().flat_map(|take| &take.roots))
            .zip(labels.into_iter().zip(&marks.excluded))
            .map(|(root, (contacts, &excluded))| RowRecord {
                position: root.position.to_array(),
                heading: root.heading,
                contacts,
                excluded: excluded.into(),
            })
            .collect();
        let ground = takes[0].ground;
        let axes = Axes { up: ground.up.to_array(), forward: ground.forward.to_array() };
        Ok(Self::write(&index, &axes, &channels, &schema.trajectory_times(), records, &rows))
    }

    /// In the order that [`DatabaseView::read`] takes them.
    fn write(
        index: &Sections<'_>,
        axes: &Axes,
        channels: &[ChannelRecord],
        times: &[f32],
        clips: &[ClipRecord],
        rows: &[RowRecord],
    ) -> Self {
        let own = [
            bytes_of(axes),
            cast_slice(channels),
            cast_slice(times),
            cast_slice(clips),
            cast_slice(rows),
        ];
        Self(Baked::write(MAGIC, &[&index.bytes()[..], &own].concat()))
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Database").field(&self.view()).finish()
    }
}

/// Gives each clip its rows, before any memory is taken for them.
fn lay_out(clips: &[ClipSettings], settings: &DatabaseSettings) -> Result<Vec<ClipRecord>, Error> {
    check_clips(clips)?;
    let mut next_row = 0;
    let record = |clip: &ClipSettings| {
        let steps = libm::round(clip.duration.as_secs_f64() * f64::from(settings.sample_rate));
        let record = ClipRecord {
            nanoseconds: clip.duration.as_nanos() as u64,
            first_row: next_row as u32,
            steps: (steps as u32).max((!clip.duration.is_zero()).into()),
            looping: clip.looping.into(),
            mirrored: clip.mirrored.into(),
        };
        next_row += record.rows() * record.copies();
        check::at_most("rows", next_row, MAX_ROWS).map(|()| record)
    };
    clips.iter().map(record).collect()
}

fn column_weights(channels: &[ChannelRecord]) -> Vec<f32> {
    let repeat = |channel: &ChannelRecord| {
        iter::repeat_n(channel.weight * channel.precision, channel.feature().columns())
    };
    channels.iter().flat_map(repeat).collect()
}

/// What the clips' settings say about each row.
#[derive(Default)]
struct Marks {
    tags: Vec<u64>,
    biases: Vec<f32>,
    excluded: Vec<bool>,
    searchable: Vec<bool>,
}

impl Marks {
    fn add(&mut self, take: &Take, clip: &ClipSettings, end_margin: f32) {
        let (first, rows) = (self.excluded.len(), take.rows());
        for row in 0..rows {
            let (tags, bias, excluded) = clip.marks_at(take.record.time_of(row));
            self.tags.push(tags);
            self.biases.push(bias);
            self.excluded.push(excluded);
        }
        let excluded = &self.excluded[first..];
        // Counts the rows that can be played from each one on, backward from the end.
        let lead_in = excluded.iter().position(|&excluded| excluded).unwrap_or(usize::MAX);
        let mut playable = if clip.looping { lead_in } else { 0 };
        let margin = libm::roundf(end_margin * take.rate()).min(rows as f32) as usize;
        self.searchable.resize(first + rows, false);
        for row in (0..rows).rev() {
            playable = if excluded[row] { 0 } else { playable.saturating_add(1) };
            let starts_stretch = row == 0 || excluded[row - 1];
            let repeats_first = clip.looping && row > 0 && row == rows - 1;
            self.searchable[first + row] =
                (playable > margin || (playable > 0 && starts_stretch)) && !repeats_first;
        }
    }
}

impl<'a> From<&'a Database> for DatabaseView<'a> {
    fn from(database: &'a Database) -> Self {
        database.view()
    }
}

/// For a shared database, such as an `Arc` of one.
impl<'a, P: Deref<Target = Database>> From<&'a P> for DatabaseView<'a> {
    fn from(database: &'a P) -> Self {
        database.view()
    }
}
