//! Lays out the bytes of a packed clip.

use alloc::{vec, vec::Vec};

use bytemuck::{Zeroable, bytes_of, cast_slice};
use glam::Quat;

use super::format::{ConstantNumber, ConstantRotation, Group, Head, NumberBlock, RotationBlock};
use super::format::{MAGIC, NONE, SCALE, WINDOW};
use super::rows::{Row, Source};
use super::shell::WEIGHT_TOLERANCE;
use super::view::unprojected;
use super::widths::{Channel, Widths};
use crate::baked::Baked;
use crate::lanes::{LANES, ORDER};
use crate::{Error, check};

/// Rows whose times are this near to even, in shares of their spacing, need no table of times.
const EVEN: f64 = 1e-4;

/// Where a channel's values come from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// A joint, and one of its nine.
    Joint(usize, usize),
    /// A track of weights.
    Weight(usize),
}

/// The channels of a row, in the order of their bits.
#[derive(Default)]
struct Layout {
    channels: Vec<(Origin, Channel)>,
    bits: u32,
}

impl Layout {
    /// Gives bits to up to eight channels. One that is repeated straight away shares its bits.
    fn group(&mut self, channels: impl Iterator<Item = (Origin, Channel)>) -> Group {
        let mut group = Group::zeroed();
        for (lane, (origin, channel)) in channels.enumerate() {
            if self.channels.last().is_none_or(|last| last.0 != origin) {
                self.channels.push((origin, channel));
                self.bits += channel.width;
            }
            let first = self.bits - channel.width;
            if lane % 4 == 0 {
                group.windows[lane / 4] = first / 8;
            }
            group.lows[lane] = channel.low;
            group.layouts[lane] =
                channel.step.to_bits() | channel.width << 8 | (first - 8 * group.windows[lane / 4]);
        }
        group
    }

    fn numbers(&mut self, numbers: &[(u32, Origin, Channel)]) -> Vec<NumberBlock> {
        let block = |numbers: &[(u32, Origin, Channel)]| NumberBlock {
            count: numbers.len() as u32,
            targets: core::array::from_fn(|lane| numbers.get(lane).map_or(0, |it| it.0)),
            group: self.group(numbers.iter().map(|it| (it.1, it.2))),
        };
        numbers.chunks(LANES).map(block).collect()
    }
}

/// With `exact_times`, the rows' times are kept even if they are all but even.
pub(super) fn write(
    name: &str,
    source: &Source<'_>,
    rows: &[&Row],
    widths: &Widths<'_>,
    exact_times: bool,
) -> Result<Baked, Error> {
    let (rest, mut layout) = (source.skeleton.rest(), Layout::default());
    let (mut turning, mut moving, mut still_rotations, mut still_numbers) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (joint, channels) in widths.channels.iter().enumerate() {
        let rotation =
            Quat::from_array(unprojected([0, 1, 2].map(|axis| channels[axis].low))).normalize();
        if channels[..3].iter().any(|channel| channel.width > 0) {
            turning.push(joint);
        } else if ![rotation, -rotation]
            .iter()
            .any(|it| it.abs_diff_eq(rest.rotations[joint], 2e-7))
        {
            still_rotations
                .push(ConstantRotation { joint: joint as u32, parts: rotation.to_array() });
        }
        let resting =
            rest.translations[joint].to_array().into_iter().chain(rest.scale(joint).to_array());
        for (index, resting) in (3..9).zip(resting) {
            let (channel, target) = (
                channels[index],
                (3 * joint + index % 3) as u32 | if index < 6 { 0 } else { SCALE },
            );
            if channel.width > 0 {
                moving.push((target, Origin::Joint(joint, index), channel));
            } else if channel.low != resting {
                still_numbers.push(ConstantNumber { target, value: channel.low });
            }
        }
    }
    let block = |joints: &[usize]| {
        // The lanes hold the joints in order, and so come out in this one.
        let (joint_in, mut stored) = (|lane: usize| joints[lane.min(joints.len() - 1)], [0; LANES]);
        (0..LANES).for_each(|lane| stored[ORDER[lane]] = joint_in(lane) as u16);
        let channel = |lane, axis| {
            (Origin::Joint(joint_in(lane), axis), widths.channels[joint_in(lane)][axis])
        };
        RotationBlock {
            joints: stored,
            axes: [0, 1, 2].map(|axis| layout.group((0..LANES).map(|lane| channel(lane, axis)))),
        }
    };
    let rotations = Vec::from_iter(turning.chunks(LANES).map(block));
    let vectors = layout.numbers(&moving);
    let morphs = source.clip.weight_tracks().enumerate().map(|(index, track)| {
        let channel =
            Channel::over(rows.iter().map(|row| row.weights[index])).within(WEIGHT_TOLERANCE);
        let morph = u32::try_from(track.morph()).ok().filter(|&morph| morph < SCALE);
        Ok((
            morph.ok_or(Error::InvalidWeightTrack { morph: track.morph() })?,
            Origin::Weight(index),
            channel,
        ))
    });
    let morphs = morphs.collect::<Result<Vec<_>, Error>>()?;
    let weights = layout.numbers(&morphs);

    let (end, spans) = (rows[rows.len() - 1].time, (rows.len() - 1) as f64);
    let is_even = |(index, row): (usize, &&Row)| {
        index == 0 || (f64::from(row.time) / f64::from(end) * spans - index as f64).abs() < EVEN
    };
    let needs_times = exact_times || !rows.iter().enumerate().all(is_even);
    let times = Vec::from_iter(rows.iter().map(|row| row.time).filter(|_| needs_times));
    let scaled = |&joint: &usize| rows.iter().any(|row| check::is_scaled(&row.pose.scales[joint]));
    let too_long = Error::InvalidInput { name: "the clip", expected: "shorter than 500 years" };
    let head = Head {
        nanoseconds: source.clip.duration().as_nanos().try_into().or(Err(too_long))?,
        end,
        rows: rows.len() as u32,
        row_bytes: layout.bits.div_ceil(8),
        joint_count: widths.channels.len() as u32,
        scaled_joint: (0..widths.channels.len()).find(scaled).map_or(NONE, |joint| joint as u32),
        morph_count: morphs.iter().map(|it| it.0 + 1).max().unwrap_or(0),
    };
    let sections = [
        bytes_of(&head),
        name.as_bytes(),
        cast_slice(&times),
        cast_slice(&rotations),
        cast_slice(&vectors),
        cast_slice(&weights),
        cast_slice(&still_rotations),
        cast_slice(&still_numbers),
        &bits(&layout, rows, widths),
    ];
    Baked::write(MAGIC, &sections)
}

/// Every row's codes, lowest bit first.
fn bits(layout: &Layout, rows: &[&Row], widths: &Widths<'_>) -> Vec<u8> {
    let row_bytes = layout.bits.div_ceil(8) as usize;
    let mut bytes = vec![0; rows.len() * row_bytes + WINDOW];
    for (index, row) in rows.iter().enumerate() {
        let mut bit = 8 * index * row_bytes;
        for (origin, channel) in &layout.channels {
            let code = match *origin {
                Origin::Joint(joint, which) => widths.codes(index, joint)[which],
                Origin::Weight(track) => channel.code(row.weights[track]),
            };
            bytes[bit / 8..]
                .iter_mut()
                .zip((code << (bit % 8)).to_le_bytes())
                .for_each(|(byte, part)| *byte |= part);
            bit += channel.width as usize;
        }
    }
    bytes
}
