//! Turns animations into clips.

use alloc::{format, string::String, vec::Vec};

use glam::{Quat, Vec3};
use gltf_json::Root;
use gltf_json::accessor::ComponentType::{F32, I8, I16, U8, U16};
use gltf_json::animation::{self, Animation, Channel, Property};

use super::file::{Document, at_most, item, valid};
use super::names::UniqueNames;
use super::{GltfError, GltfRig};
use crate::{Clip, Interpolation, Track, clip};

pub(super) fn read(
    document: &Document<'_>,
    joint_of_node: &[Option<usize>],
) -> Result<Vec<Clip>, GltfError> {
    let animations = &document.root.animations;
    at_most("animations", claimed_keys(&document.root), GltfRig::MAX_KEYS, "keys")?;
    let mut names = UniqueNames::new(animations.iter().map(|animation| &animation.name));
    let clips = animations.iter().enumerate().map(|(index, animation)| {
        let name = names.claim(animation.name.as_deref(), "clip", index);
        read_clip(document, joint_of_node, animation, name)
            .map_err(|error| error.within(format_args!("animations[{index}]")))
    });
    clips.collect()
}

/// Channels may share their accessors, but each track gets its own copy of the keys.
fn claimed_keys(root: &Root) -> u64 {
    let samplers = root.animations.iter().flat_map(|Animation { channels, samplers, .. }| {
        channels.iter().filter_map(|channel| samplers.get(channel.sampler.value()))
    });
    let inputs = samplers.filter_map(|sampler| root.accessors.get(sampler.input.value()));
    inputs.fold(0, |keys, input| keys.saturating_add(input.count.0))
}

fn read_clip(
    document: &Document<'_>,
    joint_of_node: &[Option<usize>],
    animation: &Animation,
    name: String,
) -> Result<Clip, GltfError> {
    let (mut tracks, mut end) = (Vec::new(), 0.0f32);
    for (index, channel) in animation.channels.iter().enumerate() {
        let (track, last_key) = read_channel(document, joint_of_node, animation, channel)
            .map_err(|error| error.within(format_args!("channels[{index}]")))?;
        tracks.extend(track);
        // Channels that are left out still count, so that a loop keeps the file's period.
        end = end.max(last_key);
    }
    let clip = Clip::new(name, tracks).map_err(|error| GltfError::invalid("channels", error))?;
    Ok(clip.with_duration(clip::to_duration(end)))
}

/// The channel's track, unless it drives a morph target or a node outside the skeleton, and the
/// time of its last key.
fn read_channel(
    document: &Document<'_>,
    joint_of_node: &[Option<usize>],
    animation: &Animation,
    channel: &Channel,
) -> Result<(Option<Track>, f32), GltfError> {
    item(&document.root.nodes, channel.target.node, "nodes")?;
    let sampler = item(&animation.samplers, channel.sampler, "samplers")?;
    let times = document.floats::<1>(sampler.input, &[F32])?.into_flattened();
    let last_key = times.last().copied().unwrap_or_default();
    if !(-1e9..=1e9).contains(&last_key) {
        return Err(GltfError::invalid("input", format!("the last key is at {last_key} s")));
    }
    let Some(joint) = joint_of_node[channel.target.node.value()] else {
        return Ok((None, last_key));
    };

    let interpolation = match valid(&sampler.interpolation, "interpolation")? {
        animation::Interpolation::Step => Interpolation::Step,
        animation::Interpolation::Linear => Interpolation::Linear,
        animation::Interpolation::CubicSpline => Interpolation::Cubic,
    };
    let vectors = || -> Result<Vec<Vec3>, GltfError> {
        Ok(document.floats(sampler.output, &[F32])?.into_iter().map(Vec3::from).collect())
    };
    let track = match valid(&channel.target.path, "target.path")? {
        Property::Translation => Track::translation(joint, interpolation, times, vectors()?),
        Property::Scale => Track::scale(joint, interpolation, times, vectors()?),
        Property::Rotation => {
            let keys = document.floats(sampler.output, &[F32, I8, U8, I16, U16])?;
            let keys: Vec<_> = keys.into_iter().map(Quat::from_array).collect();
            Track::rotation(joint, interpolation, times, keys)
        }
        Property::MorphTargetWeights => return Ok((None, last_key)),
    };
    track.view().check().map_err(|error| GltfError::invalid("sampler", error))?;
    Ok((Some(track), last_key))
}
