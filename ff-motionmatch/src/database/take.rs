//! One clip, or its mirrored copy, as sampled: what the rest of the building works on.

use alloc::vec;
use alloc::vec::Vec;
use core::time::Duration;

use glam::{Affine3A, Mat3, Vec3};

use super::view::ClipRecord;
use super::{Playhead, RootSource, Schema};
use crate::root::{Ground, Place};
use crate::{Error, check};

pub(super) struct Take {
    pub(super) clip: usize,
    pub(super) record: ClipRecord,
    pub(super) ground: Ground,
    /// The joints that are looked at, in order, each with its position at every row.
    joints: Vec<(usize, Vec<Vec3>)>,
    /// The axes of the root source's joint at every row.
    pub(super) axes: Vec<Mat3>,
    /// Every row's custom values.
    pub(super) custom: Vec<f32>,
    /// The root at every row, once it is found.
    pub(super) roots: Vec<Place>,
}

impl Take {
    pub(super) fn sample<E: From<Error>>(
        schema: &Schema,
        ground: Ground,
        (clip, mirrored): (usize, bool),
        record: ClipRecord,
        sample: &mut impl FnMut(Playhead, &mut [Affine3A], &mut [f32]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let joints = schema.used_joints().into_iter().map(|joint| (joint, Vec::new())).collect();
        let (axes, custom, roots) = Default::default();
        let mut take = Self { clip, record, ground, joints, axes, custom, roots };
        let mut pose = vec![Affine3A::IDENTITY; schema.joint_count];
        let mut custom = vec![0.0; schema.features().map(|f| f.custom_columns()).sum()];
        // A sampler that wraps would answer a loop's very end with its start, losing the travel.
        let early = Duration::from_nanos(record.is_looping().into());
        let latest = record.duration().saturating_sub(early);
        for row in 0..record.rows() {
            let time = record.time_of(row).min(latest);
            sample(Playhead { clip, time, mirrored }, &mut pose, &mut custom)?;
            take.push(schema.root, &pose, &custom, time)?;
        }
        Ok(take)
    }

    fn push(
        &mut self,
        root: RootSource,
        pose: &[Affine3A],
        custom: &[f32],
        time: Duration,
    ) -> Result<(), Error> {
        let bad = |name, index| Error::InvalidSample { clip: self.clip, time, name, index };
        // Well below the limit on features, which are these times a rate.
        let is_usable = |value: &f32| check::is_usable(value * 1e4);
        for (joint, positions) in &mut self.joints {
            if !pose[*joint].to_cols_array().iter().all(is_usable) {
                return Err(bad("joint", *joint));
            }
            positions.push(pose[*joint].translation.into());
        }
        if let Some(index) = custom.iter().position(|&value| !check::is_usable(value)) {
            return Err(bad("custom value", index));
        }
        self.custom.extend(custom);
        if let RootSource::Hips { hips: joint, .. } | RootSource::Joint { joint, .. } = root {
            self.axes.push(pose[joint].matrix3.into());
        }
        Ok(())
    }

    pub(super) fn rows(&self) -> usize {
        self.record.rows()
    }

    /// Rows per second. A single pose has none, and any will do.
    pub(super) fn rate(&self) -> f32 {
        if self.rows() == 1 { 1.0 } else { self.record.rate() }
    }

    pub(super) fn positions(&self, joint: usize) -> &[Vec3] {
        &self.joints[self.joints.partition_point(|(other, _)| *other < joint)].1
    }

    /// The root at any row, even before the first or after the last.
    pub(super) fn root(&self, row: i64) -> Place {
        self.record.place_at(row, |row| self.roots[row])
    }

    /// The root's speed at any row.
    pub(super) fn speed(&self, row: i64) -> f32 {
        let (before, after) = self.record.neighbours(row);
        let distance = self.root(before).position.distance(self.root(after).position);
        distance * self.rate() / (after - before) as f32
    }

    /// A joint at any row, seen from `viewer`. Beyond the ends of a clip that plays once, the pose
    /// is held and carried along by the root.
    pub(super) fn joint(&self, joint: usize, row: i64, viewer: Place) -> Vec3 {
        let inside = self.record.inside(row);
        let point = self.positions(joint)[inside];
        let mut place = Place { position: self.ground.flatten(point), heading: 0.0 };
        if inside as i64 != row {
            place = self.root(row).then(self.roots[inside].until(place));
        }
        self.ground.lift(viewer.until(place).position) + self.ground.up * point.dot(self.ground.up)
    }

    /// A joint's velocity at any row, in the axes of `viewer`.
    pub(super) fn velocity(&self, joint: usize, row: i64, viewer: Place) -> Vec3 {
        let (before, after) = self.record.neighbours(row);
        let step = self.joint(joint, after, viewer) - self.joint(joint, before, viewer);
        step * (self.rate() / (after - before) as f32)
    }
}
