//! Clips against `bevy_animation`.
//!
//! Bevy gets its fastest case: its curves and its blend are called directly, on transforms that lie side
//! by side, with no entities, animation graph or dynamic dispatch, and with constant tracks left out.

use std::time::Duration;

use anyhow::Result;
use bevy_animation::animatable::Animatable;
use bevy_animation::animation_curves::AnimatableKeyframeCurve;
use bevy_curve::Curve;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::{GlobalTransform, Transform};
use ff_kinematics::glam;
use xtask::bench::Contest;
use xtask::bench::clips::{self, Runtime};
use xtask::bench::takes::Takes;

const BEVY: &str = "bevy_animation's curves";

pub(crate) const CONTESTS: &[Contest] = &[
    Contest { name: "rig/sample-bevy", against: BEVY, prepare: clips::sample::<Bevy> },
    Contest {
        name: "rig/sample-packed-bevy",
        against: BEVY,
        prepare: clips::sample_packed::<Bevy>,
    },
    Contest {
        name: "rig/blend-bevy",
        against: "bevy_animation's blend",
        prepare: clips::blend::<Bevy>,
    },
    Contest { name: "rig/crowd-bevy", against: BEVY, prepare: clips::crowd::<Bevy> },
];

type Curves<T> = Vec<(usize, AnimatableKeyframeCurve<T>)>;

struct Take {
    still: Vec<Transform>,
    translations: Curves<Vec3>,
    rotations: Curves<Quat>,
}

struct Bevy {
    parents: Vec<i16>,
    takes: Vec<Take>,
    poses: [Vec<Transform>; 2],
    models: Vec<Vec<GlobalTransform>>,
}

/// The curve through some keys, or if they never change none. The first goes into `still`.
fn curve<T: Animatable + Copy + PartialEq>(
    times: &[f32],
    keys: Vec<T>,
    still: &mut T,
) -> Result<Option<AnimatableKeyframeCurve<T>>> {
    *still = keys[0];
    let moves = keys.iter().any(|key| key != still);
    Ok(moves.then(|| AnimatableKeyframeCurve::new(times.iter().copied().zip(keys))).transpose()?)
}

impl Runtime for Bevy {
    fn new(takes: &Takes, characters: usize) -> Result<Self> {
        // Bevy may have another version of `glam`.
        let (vector, rotation) = (
            |it: &glam::Vec3| Vec3::from(it.to_array()),
            |it: &glam::Quat| Quat::from_array(it.to_array()),
        );
        let rest = takes.skeleton.rest();
        let rest = rest.translations.iter().zip(&rest.rotations);
        let rest = Vec::from_iter(rest.map(|(at, turn)| {
            Transform::from_translation(vector(at)).with_rotation(rotation(turn))
        }));
        let mut converted = Vec::new();
        for clip in &takes.clips {
            let mut take =
                Take { still: rest.clone(), translations: Vec::new(), rotations: Vec::new() };
            for track in clip.tracks().iter().map(|track| track.view()) {
                let (joint, times) = (track.joint(), track.times());
                let still = &mut take.still[joint];
                if let Some(keys) = track.translations() {
                    let curve =
                        curve(times, keys.iter().map(vector).collect(), &mut still.translation)?;
                    take.translations.extend(Some(joint).zip(curve));
                } else if let Some(keys) = track.rotations() {
                    let curve =
                        curve(times, keys.iter().map(rotation).collect(), &mut still.rotation)?;
                    take.rotations.extend(Some(joint).zip(curve));
                }
            }
            converted.push(take);
        }
        Ok(Self {
            parents: takes.skeleton.parents().to_vec(),
            takes: converted,
            models: vec![vec![GlobalTransform::IDENTITY; rest.len()]; characters],
            poses: [rest.clone(), rest],
        })
    }

    fn sample(&mut self, take: usize, time: Duration, pose: usize) {
        let (take, pose, time) = (&self.takes[take], &mut self.poses[pose], time.as_secs_f32());
        pose.copy_from_slice(&take.still);
        for (joint, curve) in &take.translations {
            pose[*joint].translation = curve.sample_clamped(time);
        }
        for (joint, curve) in &take.rotations {
            pose[*joint].rotation = curve.sample_clamped(time);
        }
    }

    fn blend(&mut self, weight: f32) {
        let [pose, other] = &mut self.poses;
        for (own, other) in pose.iter_mut().zip(other) {
            *own = Transform::interpolate(own, other, weight);
        }
    }

    fn pose_character(&mut self, character: usize) {
        let model = &mut self.models[character];
        for (joint, (&local, &parent)) in self.poses[0].iter().zip(&self.parents).enumerate() {
            model[joint] = usize::try_from(parent)
                .map_or_else(|_| local.into(), |parent| model[parent].mul_transform(local));
        }
    }

    fn joints(&self, character: usize) -> Vec<glam::Vec3> {
        self.models[character].iter().map(|joint| joint.translation().to_array().into()).collect()
    }
}
