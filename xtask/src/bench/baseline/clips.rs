//! Clips as rows of keys: one look-up a pose, no constant tracks, `glam`'s slerp, and no checks.

use std::time::Duration;

use anyhow::Result;
use ff_rig::{Clip, Pose, TrackView};
use glam::{Affine3A, Quat, Vec3};

use crate::bench::clips::Runtime;
use crate::bench::takes::Takes;

/// The joints that change, and a row of their values for each key.
#[derive(Debug)]
struct Rows<T> {
    joints: Vec<usize>,
    values: Vec<T>,
}

impl<T: Copy + PartialEq> Rows<T> {
    /// Puts the constant tracks into `still`.
    fn new<'a>(
        clip: &'a Clip,
        keys: usize,
        values: fn(&TrackView<'a>) -> Option<&'a [T]>,
        still: &mut [T],
    ) -> Self {
        let tracks =
            clip.tracks().iter().filter_map(|it| Some((it.view().joint(), values(&it.view())?)));
        let (constant, moving): (Vec<_>, Vec<_>) =
            tracks.partition(|(_, all)| all.iter().all(|it| *it == all[0]));
        constant.into_iter().for_each(|(joint, all)| still[joint] = all[0]);
        let values =
            (0..keys).flat_map(|key| moving.iter().map(move |(_, all)| all[key])).collect();
        Self { joints: moving.iter().map(|&(joint, _)| joint).collect(), values }
    }

    fn sample(&self, key: usize, mix: impl Fn(T, T) -> T, pose: &mut [T]) {
        let (from, to) = self.values[key * self.joints.len()..].split_at(self.joints.len());
        for ((&joint, &from), &to) in self.joints.iter().zip(from).zip(to) {
            pose[joint] = mix(from, to);
        }
    }
}

#[derive(Debug)]
struct Take {
    times: Vec<f32>,
    still: Pose,
    translations: Rows<Vec3>,
    rotations: Rows<Quat>,
}

/// Plays takes that scale nothing.
#[derive(Debug)]
pub struct Plain {
    parents: Vec<i16>,
    takes: Vec<Take>,
    poses: [Pose; 2],
    models: Vec<Vec<Affine3A>>,
}

impl Runtime for Plain {
    fn new(takes: &Takes, characters: usize) -> Result<Self> {
        let mut rest = takes.skeleton.rest().clone();
        rest.scales.resize(rest.rotations.len(), Vec3::ONE);
        let take = |clip: &Clip| {
            let times = clip.tracks().iter().map(|it| it.view().times()).max_by_key(|it| it.len());
            let (times, mut still) = (times.unwrap_or_default().to_vec(), rest.clone());
            let translations =
                Rows::new(clip, times.len(), TrackView::translations, &mut still.translations);
            let rotations =
                Rows::new(clip, times.len(), TrackView::rotations, &mut still.rotations);
            Take { times, still, translations, rotations }
        };
        Ok(Self {
            parents: takes.skeleton.parents().to_vec(),
            takes: takes.clips.iter().map(take).collect(),
            poses: [rest.clone(), rest],
            models: vec![takes.skeleton.model_rest()?; characters],
        })
    }

    fn sample(&mut self, take: usize, time: Duration, pose: usize) {
        let (Take { times, still, translations, rotations }, pose) =
            (&self.takes[take], &mut self.poses[pose]);
        let time = time.as_secs_f32();
        let key = times.partition_point(|&at| at <= time).clamp(1, times.len() - 1) - 1;
        let t = (time - times[key]) / (times[key + 1] - times[key]);
        pose.translations.copy_from_slice(&still.translations);
        pose.rotations.copy_from_slice(&still.rotations);
        pose.scales.copy_from_slice(&still.scales);
        translations.sample(key, |from, to| from.lerp(to, t), &mut pose.translations);
        rotations.sample(key, |from, to| from.slerp(to, t), &mut pose.rotations);
    }

    fn blend(&mut self, weight: f32) {
        let [pose, other] = &mut self.poses;
        for (own, other) in
            [(&mut pose.translations, &other.translations), (&mut pose.scales, &other.scales)]
        {
            own.iter_mut().zip(other).for_each(|(own, &other)| *own = own.lerp(other, weight));
        }
        for (own, &other) in pose.rotations.iter_mut().zip(&other.rotations) {
            *own = own.slerp(other, weight);
        }
    }

    fn pose_character(&mut self, character: usize) {
        let Pose { translations, rotations, scales } = &self.poses[0];
        super::kinematics::local_to_model(
            &self.parents,
            translations,
            rotations,
            scales,
            &mut self.models[character],
        );
    }

    fn joints(&self, character: usize) -> Vec<Vec3> {
        self.models[character].iter().map(|joint| joint.translation.into()).collect()
    }
}
