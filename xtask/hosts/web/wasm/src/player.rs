//! Plays clips, and fades between them.

use std::time::Duration;

use furfiend_kit::ff_rig::{self, Playback, Pose};
use furfiend_kit::glam::Vec3;
use serde::Deserialize;

use crate::Result;
use crate::asset::Asset;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PlayOptions {
    /// In seconds.
    fade: f32,
    speed: f64,
    r#loop: bool,
    root_motion: bool,
}

struct Playing {
    clip: usize,
    /// In seconds, within the clip.
    time: f64,
    weight: f32,
    target: f32,
    /// The change of weight in a second.
    rate: f32,
    options: PlayOptions,
    has_ended: bool,
}

pub(crate) struct Player {
    playing: Vec<Playing>,
    /// The clips that came to their end in the last frame.
    pub(crate) ended: Vec<usize>,
    sampled: (Pose, Vec<f32>),
}

impl Player {
    pub(crate) fn new(asset: &Asset) -> Self {
        let sampled = (
            asset.model.rig.own_skeleton().rest().clone(),
            asset.model.morphs.rest_weights().to_vec(),
        );
        Self { playing: Vec::new(), ended: Vec::new(), sampled }
    }

    /// Fades to these clips and weights. One that is playing already keeps its time.
    pub(crate) fn play(
        &mut self,
        asset: &Asset,
        weights: &[(usize, f32)],
        options: PlayOptions,
    ) -> Result<()> {
        if weights.iter().any(|it| it.0 >= asset.clips.len()) {
            return Err("there is no such clip".into());
        }
        self.playing.iter_mut().for_each(|playing| playing.target = 0.0);
        for &(clip, target) in weights {
            match self.playing.iter_mut().find(|it| it.clip == clip && !it.has_ended) {
                Some(playing) => (playing.target, playing.options) = (target, options),
                None => {
                    let time = if options.speed < 0.0 {
                        asset.clips[clip].0.duration().as_secs_f64()
                    } else {
                        0.0
                    };
                    self.playing.push(Playing {
                        clip,
                        time,
                        weight: 0.0,
                        target,
                        rate: 0.0,
                        options,
                        has_ended: false,
                    });
                }
            }
        }
        for playing in &mut self.playing {
            if options.fade > 0.0 {
                playing.rate = (playing.target - playing.weight).abs() / options.fade;
            } else {
                playing.weight = playing.target;
            }
        }
        Ok(())
    }

    /// Whether nothing of the pose beneath its clips shows, now or later.
    pub(crate) fn covers(&self) -> bool {
        self.playing.iter().map(|it| it.weight.min(it.target)).sum::<f32>() >= 1.0
    }

    /// Blends its clips over a pose and its morph weights, which show as far as the clips' weights are short
    /// of 1. It returns the travel that it has taken out of them.
    pub(crate) fn step(
        &mut self,
        asset: &Asset,
        seconds: f32,
        pose: &mut Pose,
        weights: &mut [f32],
    ) -> Result<Vec3> {
        self.ended.clear();
        for playing in &mut self.playing {
            let (gap, most) = (playing.target - playing.weight, playing.rate * seconds);
            playing.weight = if gap.abs() <= most {
                playing.target
            } else {
                playing.weight + most.copysign(gap)
            };
        }
        self.playing.retain(|playing| playing.weight > 0.0 || playing.target > 0.0);

        let (skeleton, rest_weights) =
            (asset.model.rig.own_skeleton(), asset.model.morphs.rest_weights());
        let mut total = (1.0 - self.playing.iter().map(|it| it.weight).sum::<f32>()).max(0.0);
        let mut travel = Vec3::ZERO;
        for playing in self.playing.iter_mut().filter(|it| it.weight > 0.0) {
            let ((clip, whole), had_ended) = (&asset.clips[playing.clip], playing.has_ended);
            let length = clip.duration().as_secs_f64();
            let played = playing.advance(f64::from(seconds), length);
            self.ended.extend((playing.has_ended && !had_ended).then_some(playing.clip));

            total += playing.weight;
            let (share, time) =
                (playing.weight / total, Duration::try_from_secs_f64(playing.time)?);
            let (sampled, sampled_weights) = &mut self.sampled;
            let own = if share < 1.0 { &mut *sampled } else { &mut *pose };
            clip.sample(skeleton, time, Playback::Clamp, &mut *own)?;
            let mut moved = Vec3::ZERO;
            if playing.options.root_motion && length > 0.0 {
                let roots =
                    own.translations.iter_mut().zip(skeleton.parents()).filter(|it| *it.1 < 0);
                roots.for_each(|(root, _)| *root -= whole * (playing.time / length) as f32);
                moved = whole * (played / length) as f32;
            }
            if share < 1.0 {
                ff_rig::blend(&mut *pose, &*sampled, share, &[])?;
            }
            travel = travel.lerp(moved, share);
            clip.view().sample_weights(rest_weights, time, Playback::Clamp, sampled_weights)?;
            weights
                .iter_mut()
                .zip(&*sampled_weights)
                .for_each(|(weight, own)| *weight += share * (own - *weight));
        }
        Ok(travel)
    }
}

impl Playing {
    /// Returns the seconds of the clip that it played.
    fn advance(&mut self, seconds: f64, length: f64) -> f64 {
        let (before, wanted) = (self.time, self.time + seconds * self.options.speed);
        if self.options.r#loop && length > 0.0 {
            self.time = wanted.rem_euclid(length);
            return wanted - before;
        }
        self.time = wanted.clamp(0.0, length);
        self.has_ended |= self.time != wanted;
        self.time - before
    }
}
