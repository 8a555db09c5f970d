//! Clips on their way from three.js and back.

use std::time::Duration;

use furfiend_kit::ff_rig::{Clip, Interpolation, Pose, Track, WeightTrack};
use furfiend_kit::glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::blobs::{Blob, Blobs};

/// A track that is never further than this from its value at rest does nothing.
const STILL: f32 = 1e-6;

/// All the tracks' times lie in one array, and so do their values.
#[derive(Deserialize, Serialize)]
pub(crate) struct ClipData {
    name: String,
    duration: f64,
    tracks: Vec<TrackData>,
    times: Blob,
    values: Blob,
}

/// What it moves, the index of that joint or morph target, how, and with how many keys.
type TrackData = (Property, usize, Curve, usize);

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Property {
    Position,
    Quaternion,
    Scale,
    Weight,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Curve {
    Step,
    Linear,
    /// As in glTF.
    Cubic,
}

impl ClipData {
    pub(crate) fn read(&self, blobs: &Blobs) -> Result<Clip> {
        self.clip(blobs)
            .map_err(|error| format!("cannot use the clip {:?}: {error}", self.name).into())
    }

    fn clip(&self, blobs: &Blobs) -> Result<Clip> {
        let (times, values) = (blobs.array::<f32>(self.times)?, blobs.array::<f32>(self.values)?);
        let (mut times, mut values, mut tracks, mut weights) =
            (&times[..], &values[..], Vec::new(), Vec::new());
        for &(property, target, curve, keys) in &self.tracks {
            let (interpolation, each) = match curve {
                Curve::Step => (Interpolation::Step, 1),
                Curve::Linear => (Interpolation::Linear, 1),
                Curve::Cubic => (Interpolation::Cubic, 3),
            };
            let width = [3, 4, 3, 1][property as usize];
            let (times, values) =
                (times.split_off(..keys).zip(values.split_off(..keys * each * width)))
                    .ok_or("a track has too few values")?;
            let vectors = || bytemuck::pod_collect_to_vec::<_, Vec3>(values);
            match property {
                Property::Position => {
                    tracks.push(Track::translation(target, interpolation, times, vectors()))
                }
                Property::Scale => {
                    tracks.push(Track::scale(target, interpolation, times, vectors()))
                }
                Property::Quaternion => {
                    let rotations = bytemuck::pod_collect_to_vec::<_, Quat>(values);
                    tracks.push(Track::rotation(target, interpolation, times, rotations));
                }
                Property::Weight => {
                    weights.push(WeightTrack::new(target, interpolation, times, values))
                }
            }
        }
        let clip = Clip::new(&self.name, tracks)?.with_weight_tracks(weights)?;
        Ok(clip.with_duration(Duration::try_from_secs_f64(self.duration)?))
    }

    /// Leaves out the tracks that only hold the rest pose.
    pub(crate) fn write(clip: &Clip, rest: &Pose, blobs: &mut Blobs) -> Self {
        let (mut tracks, mut all_times, mut all_values) = (Vec::new(), Vec::new(), Vec::new());
        let mut add =
            |property, target, interpolation, times: &[f32], values: &[f32], rest: &[f32]| {
                let is_at_rest = |key: &[f32]| {
                    key.iter().zip(rest).all(|(a, b)| (a - b).abs() <= STILL * b.abs().max(1.0))
                };
                if !rest.is_empty() && values.chunks(rest.len()).all(is_at_rest) {
                    return;
                }
                let curve = match interpolation {
                    Interpolation::Step => Curve::Step,
                    Interpolation::Cubic => Curve::Cubic,
                    _ => Curve::Linear,
                };
                tracks.push((property, target, curve, times.len()));
                all_times.extend_from_slice(times);
                all_values.extend_from_slice(values);
            };
        for track in clip.tracks().iter().map(Track::view) {
            let joint = track.joint();
            let (property, values, rest): (_, &[f32], &[f32]) =
                match (track.translations(), track.rotations(), track.scales()) {
                    (Some(keys), ..) => (
                        Property::Position,
                        bytemuck::cast_slice(keys),
                        rest.translations[joint].as_ref(),
                    ),
                    (_, Some(keys), _) => (
                        Property::Quaternion,
                        bytemuck::cast_slice(keys),
                        rest.rotations[joint].as_ref(),
                    ),
                    (.., keys) => (
                        Property::Scale,
                        bytemuck::cast_slice(keys.unwrap_or_default()),
                        rest.scales[joint].as_ref(),
                    ),
                };
            add(property, joint, track.interpolation(), track.times(), values, rest);
        }
        for track in clip.weight_tracks().iter().map(WeightTrack::view) {
            add(
                Property::Weight,
                track.morph(),
                track.interpolation(),
                track.times(),
                track.weights(),
                &[],
            );
        }
        let (times, values) = (blobs.add(&all_times), blobs.add(&all_values));
        Self {
            name: clip.name().into(),
            duration: clip.duration().as_secs_f64(),
            tracks,
            times,
            values,
        }
    }
}
