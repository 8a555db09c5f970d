//! Chooses the times of a packed clip's rows.

use alloc::{vec, vec::Vec};

use glam::Affine3A;

use super::shell::{Shells, WEIGHT_TOLERANCE};
use crate::clip::to_seconds;
use crate::{ClipView, Error, Interpolation, Pose, SkeletonView, blend};

/// The most rows times joints. Packing takes about 250 bytes for each.
const MAX_CELLS: usize = 1 << 22;
/// The share of the tolerance that interpolating between rows may use.
const SHARE: f32 = 0.25;
/// The most times that a span of a spline is halved, and the most rows in a run that one span replaces.
const MAX_HALVINGS: u32 = 10;
const MAX_RUN: usize = 32;

/// The clip at one time.
#[derive(Clone)]
pub(super) struct Row {
    pub(super) time: f32,
    pub(super) pose: Pose,
    pub(super) model: Vec<Affine3A>,
    /// One for each track of weights.
    pub(super) weights: Vec<f32>,
}

/// A clip, and how near to it a packed one must be.
pub(super) struct Source<'a> {
    pub(super) clip: ClipView<'a>,
    pub(super) skeleton: SkeletonView<'a>,
    pub(super) shells: Shells,
    pub(super) tolerance: f32,
}

impl Source<'_> {
    pub(super) fn row(&self, time: f32) -> Result<Row, Error> {
        let count = self.skeleton.joint_count();
        let (mut pose, mut model) = (Pose::identity(count), vec![Affine3A::IDENTITY; count]);
        self.clip.sample_at(&self.skeleton, time, &mut pose.view_mut())?;
        self.skeleton.to_model(&pose, &mut model)?;
        Ok(Row {
            time,
            pose,
            model,
            weights: self.clip.weight_tracks().map(|track| track.sample(time)).collect(),
        })
    }

    /// A row at every key, and more where a spline needs them.
    pub(super) fn all_rows(&self) -> Result<Vec<Row>, Error> {
        let joints = self.clip.tracks().map(|track| (track.times(), track.interpolation()));
        let tracks = joints
            .chain(self.clip.weight_tracks().map(|track| (track.times(), track.interpolation())));
        let (end, mut times, mut has_splines) =
            (to_seconds(self.clip.duration()), vec![0.0], false);
        let mut previous = None;
        for track @ (keys, interpolation) in tracks.filter(|track| track.0.len() > 1) {
            has_splines |= interpolation == Interpolation::Cubic;
            if previous.replace(track) == Some(track) {
                continue;
            }
            // A jump takes two rows: one at its time, and one just before.
            let jumps = keys
                .windows(2)
                .filter(|pair| interpolation == Interpolation::Step || pair[0] == pair[1]);
            let own = keys.iter().copied().chain(jumps.map(|pair| pair[1].next_down()));
            times.extend(own.map(|time| time.clamp(0.0, end) + 0.0));
        }
        times.sort_unstable_by(f32::total_cmp);
        times.dedup();
        let mut rows = Vec::new();
        self.check_size(times.len())?;
        for time in times {
            let row = self.row(time)?;
            self.extend(&mut rows, row, if has_splines { MAX_HALVINGS } else { 0 })?;
        }
        Ok(rows)
    }

    fn check_size(&self, rows: usize) -> Result<(), Error> {
        let cells =
            rows.saturating_mul(self.skeleton.joint_count() + self.clip.weight_tracks().len());
        let expected = "short enough to pack: at most 4 million keys times joints";
        if cells <= MAX_CELLS {
            Ok(())
        } else {
            Err(Error::InvalidInput { name: "the clip", expected })
        }
    }

    /// Adds a row, after as many as it takes to get to it.
    fn extend(&self, rows: &mut Vec<Row>, next: Row, halvings: u32) -> Result<(), Error> {
        if let Some(last) =
            rows.last().filter(|last| halvings > 0 && last.time.next_up() < next.time)
        {
            let at = |share: f32| self.row(last.time + (next.time - last.time) * share);
            let probes = [at(0.25)?, at(0.5)?, at(0.75)?];
            if !self.spans(last, &next, &probes)? {
                let [_, middle, _] = probes;
                self.extend(rows, middle, halvings - 1)?;
                return self.extend(rows, next, halvings - 1);
            }
        }
        rows.push(next);
        self.check_size(rows.len())
    }

    /// Whether going straight from one row to another passes near enough to those `between`.
    fn spans(&self, from: &Row, to: &Row, between: &[Row]) -> Result<bool, Error> {
        let (mut pose, mut model) = (from.pose.clone(), from.model.clone());
        for row in between {
            let t = (row.time - from.time) / (to.time - from.time);
            pose.view_mut().copy_from(from.pose.view());
            blend(&mut pose, &to.pose, t, &[])?;
            self.skeleton.to_model(&pose, &mut model)?;
            let strays = |((a, b), exact): ((&f32, &f32), &f32)| {
                (a + (b - a) * t - exact).abs() > SHARE * WEIGHT_TOLERANCE
            };
            if !self.shells.all_within(&model, &row.model, SHARE * self.tolerance)
                || from.weights.iter().zip(&to.weights).zip(&row.weights).any(strays)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The indices of the rows to keep. Those that their neighbours imply are left out, if there are
    /// enough of them to pay for a table of times and for the tolerance that it uses.
    pub(super) fn thinned(&self, rows: &[Row]) -> Result<Vec<usize>, Error> {
        let mut kept = vec![0];
        for next in 2..rows.len() {
            let from = kept[kept.len() - 1];
            if next - from > MAX_RUN
                || !self.spans(&rows[from], &rows[next], &rows[from + 1..next])?
            {
                kept.push(next - 1);
            }
        }
        kept.extend(Some(rows.len() - 1).filter(|&last| last > 0));
        Ok(if 5 * kept.len() < 4 * rows.len() { kept } else { (0..rows.len()).collect() })
    }
}
