//! Plays clips on an engine's own skeleton, and fades between them.

use std::time::Duration;

use ff_rig::{Clip, Playback, Pose};
use glam::Vec3;

use crate::error::require;
use crate::{Model, Result};

/// A clip on the skeleton that a model was made from, for a [`Player`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OwnClip {
    /// Its keys.
    pub clip: Clip,
    /// How far it takes the hips over the ground.
    pub travel: Vec3,
}

impl OwnClip {
    /// Measures a clip. One that the model has adopted goes through [`Model::own_clip`] first.
    ///
    /// # Errors
    ///
    /// If it does not fit that skeleton.
    pub fn new(model: &Model, clip: Clip) -> Result<Self> {
        let (rig, own) = (&model.rig, model.rig.own_skeleton());
        let hips = rig.indices().iter().position(|&joint| joint == model.anatomy().hips);
        let (mut pose, mut model_pose) = (own.rest().clone(), own.model_rest()?);
        let mut hips_at = |time| -> Result<Vec3> {
            clip.sample(own, time, Playback::Clamp, &mut pose)?;
            own.to_model(&pose, &mut model_pose)?;
            Ok(hips.map_or(Vec3::ZERO, |hips| model_pose[hips].translation.into()))
        };
        let travel = hips_at(clip.duration())? - hips_at(Duration::ZERO)?;
        Ok(Self { clip, travel: travel.reject_from_normalized(rig.turn().conjugate() * Vec3::Y) })
    }
}

/// How a [`Player`] plays a clip.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlaySettings {
    /// The seconds in which it takes over. Default 0.25.
    pub fade: f32,
    /// The seconds of the clip that pass in each second. Below 0 it plays backward. Default 1.
    pub speed: f32,
    /// Whether it starts again at its end, or holds its last pose. Default true.
    pub looping: bool,
    /// Whether its travel is taken out of the pose, for you to move the character by. Default false.
    pub root_motion: bool,
}

impl Default for PlaySettings {
    fn default() -> Self {
        Self { fade: 0.25, speed: 1.0, looping: true, root_motion: false }
    }
}

#[derive(Clone, Debug)]
struct Playing {
    clip: usize,
    /// In seconds, within the clip.
    time: f64,
    weight: f32,
    target: f32,
    /// The change of weight in a second.
    rate: f32,
    settings: PlaySettings,
    has_ended: bool,
}

/// Plays one character's clips, where no engine does. It writes the pose that a [`Hosted`](crate::Hosted)
/// starts from. A clone is a snapshot.
///
/// ```
/// # use core::time::Duration;
/// # use furfiend_kit::{glam::*, *};
/// # fn example(model: &Model, wolf: &mut Hosted, time_step: Duration) -> Result<(), Error> {
/// let clips = [OwnClip::new(model, model.own_clip(&model.clips[0])?)?];
/// let mut player = Player::new(model);
/// player.play(&clips, &[(0, 1.0)], &PlaySettings::default())?;
///
/// // Each frame, before `animate`:
/// player.step(model, &clips, time_step, &mut wolf.pose, &mut wolf.character.morph_weights)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Player {
    playing: Vec<Playing>,
    ended: Vec<usize>,
    sampled: (Pose, Vec<f32>),
}

impl Player {
    /// One that plays nothing.
    pub fn new(model: &Model) -> Self {
        let sampled =
            (model.rig.own_skeleton().rest().clone(), model.morphs.rest_weights().to_vec());
        Self { playing: Vec::new(), ended: Vec::new(), sampled }
    }

    /// Fades to a blend of `clips`, each given by its index and a weight. One that is playing already keeps
    /// its time. With none, it fades back to the pose beneath.
    ///
    /// # Errors
    ///
    /// If there is no such clip, or a weight or a setting is out of range.
    pub fn play(
        &mut self,
        clips: &[OwnClip],
        blend: &[(usize, f32)],
        settings: &PlaySettings,
    ) -> Result<()> {
        let (PlaySettings { fade, speed, .. }, count) = (*settings, clips.len());
        require!(
            (0.0..=1e6).contains(&fade),
            "`fade` is {fade}, and must be from 0 to 1e6 seconds"
        );
        require!(speed.abs() <= 1e6, "`speed` is {speed}, and must be from -1e6 to 1e6");
        for &(clip, weight) in blend {
            require!(clip < count, "there is no clip {clip}: there are {count}");
            require!(
                (0.0..=1e6).contains(&weight),
                "a weight is {weight}, and must be from 0 to 1e6"
            );
        }
        self.playing.iter_mut().for_each(|playing| playing.target = 0.0);
        for &(clip, target) in blend {
            match self.playing.iter_mut().find(|it| it.clip == clip && !it.has_ended) {
                Some(playing) => (playing.target, playing.settings) = (target, *settings),
                None => self.playing.push(Playing {
                    clip,
                    time: if speed < 0.0 { clips[clip].clip.duration().as_secs_f64() } else { 0.0 },
                    weight: 0.0,
                    target,
                    rate: 0.0,
                    settings: *settings,
                    has_ended: false,
                }),
            }
        }
        for playing in &mut self.playing {
            match (playing.target - playing.weight).abs() / fade {
                rate if rate.is_finite() => playing.rate = rate,
                _ => playing.weight = playing.target,
            }
        }
        self.ended.reserve(self.playing.len());
        Ok(())
    }

    /// Whether nothing of the pose beneath its clips shows, now or later.
    pub fn covers(&self) -> bool {
        self.playing.iter().map(|it| it.weight.min(it.target)).sum::<f32>() >= 1.0
    }

    /// The clips that came to their end in the last step.
    pub fn ended(&self) -> &[usize] {
        &self.ended
    }

    /// Blends its clips over a pose and its morph weights, which show as far as the clips' weights are short
    /// of 1. It returns the travel that it has taken out of them, and allocates nothing.
    ///
    /// # Errors
    ///
    /// If the clips, the pose or the weights are not this model's.
    pub fn step(
        &mut self,
        model: &Model,
        clips: &[OwnClip],
        time_step: Duration,
        pose: &mut Pose,
        weights: &mut [f32],
    ) -> Result<Vec3> {
        let (skeleton, rest_weights) = (model.rig.own_skeleton(), model.morphs.rest_weights());
        let has_clips = self.playing.iter().all(|playing| playing.clip < clips.len());
        require!(has_clips, "a clip that is playing is not among the {}", clips.len());
        let (found, wanted) = (weights.len(), rest_weights.len());
        require!(found == wanted, "there are {found} morph weights, and the model has {wanted}");
        self.ended.clear();
        self.playing.iter_mut().for_each(|playing| playing.fade(time_step.as_secs_f32()));
        self.playing.retain(|playing| playing.weight > 0.0 || playing.target > 0.0);

        let mut total = (1.0 - self.playing.iter().map(|it| it.weight).sum::<f32>()).max(0.0);
        let mut travel = Vec3::ZERO;
        for playing in self.playing.iter_mut().filter(|it| it.weight > 0.0) {
            let (OwnClip { clip, travel: whole }, had_ended) =
                (&clips[playing.clip], playing.has_ended);
            let length = clip.duration().as_secs_f64();
            let played = playing.advance(time_step.as_secs_f64(), length);
            self.ended.extend((playing.has_ended && !had_ended).then_some(playing.clip));

            total += playing.weight;
            let share = playing.weight / total;
            let time = Duration::try_from_secs_f64(playing.time).unwrap_or(clip.duration());
            let (sampled, sampled_weights) = &mut self.sampled;
            let own = if share < 1.0 { &mut *sampled } else { &mut *pose };
            clip.sample(skeleton, time, Playback::Clamp, &mut *own)?;
            let mut moved = Vec3::ZERO;
            if playing.settings.root_motion && length > 0.0 {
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
            for (weight, own) in weights.iter_mut().zip(&*sampled_weights) {
                *weight += share * (own - *weight);
            }
        }
        Ok(travel)
    }
}

impl Playing {
    fn fade(&mut self, seconds: f32) {
        let (gap, most) = (self.target - self.weight, self.rate * seconds);
        self.weight =
            if gap.abs() <= most { self.target } else { self.weight + most.copysign(gap) };
    }

    /// Returns the seconds of the clip that it played.
    fn advance(&mut self, seconds: f64, length: f64) -> f64 {
        let (before, wanted) = (self.time, self.time + seconds * f64::from(self.settings.speed));
        if self.settings.looping && length > 0.0 {
            self.time = wanted.rem_euclid(length);
            return wanted - before;
        }
        self.time = wanted.clamp(0.0, length);
        self.has_ended |= self.time != wanted;
        self.time - before
    }
}
