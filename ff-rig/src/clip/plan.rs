//! How an owned clip is sampled: constants are copied, and tracks that share their times share one
//! look-up, and turn eight joints at a time.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use glam::{Quat, Vec3};

use super::Interpolation;
use super::curve::{Span, Value};
use super::owned::{Track, Values};
use crate::PoseMut;
use crate::arc::Fraction;
use crate::lanes::{self, LANES};

/// A checked clip's tracks, sorted by the work that they take. It names them by index, and keeps no keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Plan {
    /// The joints whose translation, scale or rotation never changes, with its value.
    translations: Vec<(usize, Vec3)>,
    scales: Vec<(usize, Vec3)>,
    rotations: Vec<(usize, Quat)>,
    timelines: Vec<Timeline>,
}

/// Tracks with the same key times.
#[derive(Clone, Debug, Default, PartialEq)]
struct Timeline {
    /// The track to look the time up in.
    clock: usize,
    /// Linear rotations. The last block is filled by repeating one.
    blocks: Vec<[u32; LANES]>,
    others: Vec<usize>,
}

impl Plan {
    pub(super) fn new(tracks: &[Track]) -> Self {
        // Of two tracks for one property, the later wins.
        let property = |track: &Track| {
            [track.view().translations(), track.view().scales()].map(|it| it.is_some())
        };
        let latest = BTreeMap::from_iter(
            tracks.iter().enumerate().map(|(index, it)| ((it.joint, property(it)), index)),
        );
        let (mut plan, mut timelines) = (Self::default(), BTreeMap::<&[u32], Vec<usize>>::new());
        for index in latest.into_values() {
            let track = &tracks[index];
            let is_plain = track.interpolation != Interpolation::Cubic;
            match &track.values {
                Values::Translations(keys) if is_plain && is_constant(keys) => {
                    plan.translations.push((track.joint, keys[0]))
                }
                Values::Scales(keys) if is_plain && is_constant(keys) => {
                    plan.scales.push((track.joint, keys[0]))
                }
                Values::Rotations(keys) if is_plain && is_constant(keys) => {
                    plan.rotations.push((track.joint, keys[0].held()))
                }
                _ => timelines.entry(bytemuck::cast_slice(&track.times)).or_default().push(index),
            }
        }
        for members in timelines.into_values() {
            let turns = |&it: &usize| {
                tracks[it].interpolation == Interpolation::Linear
                    && matches!(tracks[it].values, Values::Rotations(_))
            };
            let (rotations, mut others): (Vec<_>, Vec<_>) =
                members.iter().copied().partition(turns);
            let mut blocks = Vec::new();
            for block in rotations.chunks(LANES) {
                match block {
                    [lone] => others.push(*lone),
                    _ => blocks
                        .push(core::array::from_fn(|lane| block[lane.min(block.len() - 1)] as u32)),
                }
            }
            plan.timelines.push(Timeline { clock: members[0], blocks, others });
        }
        plan
    }

    /// Writes the tracks' values into a pose that has room for them.
    pub(super) fn sample(&self, tracks: &[Track], seconds: f32, pose: &mut PoseMut<'_>) {
        self.translations.iter().for_each(|&(joint, value)| pose.translations[joint] = value);
        self.rotations.iter().for_each(|&(joint, value)| pose.rotations[joint] = value);
        if !pose.scales.is_empty() {
            self.scales.iter().for_each(|&(joint, value)| pose.scales[joint] = value);
        }
        for Timeline { clock, blocks, others } in &self.timelines {
            let span = Span::find(&tracks[*clock].times, seconds);
            let mut one_by_one = |track: &Track| track.view().sample_in(span, track.joint, pose);
            others.iter().for_each(|&index| one_by_one(&tracks[index]));
            match span.fraction {
                None => blocks
                    .as_flattened()
                    .iter()
                    .for_each(|&index| one_by_one(&tracks[index as usize])),
                Some(_) if blocks.is_empty() => {}
                Some(t) => {
                    dispatch!(lanes::level(), simd => turn(simd, tracks, blocks, (span.key, t), pose.rotations))
                }
            }
        }
    }
}

fn is_constant<T: PartialEq>(keys: &[T]) -> bool {
    keys.iter().all(|key| *key == keys[0])
}

#[inline(always)]
fn turn<S: Simd>(
    simd: S,
    tracks: &[Track],
    blocks: &[[u32; LANES]],
    (key, t): (usize, f32),
    rotations: &mut [Quat],
) {
    let fraction = Fraction::new(f32x8::splat(simd, t));
    for block in blocks {
        let (mut joints, mut from, mut to) =
            ([0; LANES], [Quat::IDENTITY; LANES], [Quat::IDENTITY; LANES]);
        for (lane, &index) in block.iter().enumerate() {
            let track = &tracks[index as usize];
            let Values::Rotations(keys) = &track.values else { return };
            let Some(&[first, second]) = keys.get(key..key + 2) else { return };
            (joints[lane], from[lane], to[lane]) = (track.joint, first, second);
        }
        let between =
            fraction.between(lanes::load_rotations(simd, &from), lanes::load_rotations(simd, &to));
        lanes::store_rotations(between, &mut from);
        for (joint, rotation) in joints.into_iter().zip(from) {
            rotations[joint] = rotation;
        }
    }
}
