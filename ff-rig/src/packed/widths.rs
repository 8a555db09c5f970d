//! Finds how many bits each channel needs.
//!
//! Every channel starts with a width that would be about enough alone. Joints that stray are given more,
//! and then each channel in turn gives up bits for as long as no joint below it strays.

use alloc::{vec, vec::Vec};

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::format::WIDEST;
use super::rows::{Row, Source};
use super::view::unprojected;

/// A joint's channels: three each for its rotation, its translation and its scale.
pub(super) type Channels = [Channel; 9];

/// A quaternion keeps its sign from row to row until its w is below this, so that its projection does not
/// jump across its range. The projection is then at most 2.
const FLIP: f32 = -0.6;

/// The range of one number, and the bits that it is given.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Channel {
    least: f32,
    range: f32,
    pub(super) width: u32,
    /// The value of code 0, and that of each further one.
    pub(super) low: f32,
    pub(super) step: f32,
}

impl Channel {
    pub(super) fn over(values: impl Iterator<Item = f32>) -> Self {
        let (least, most) = values.fold((f32::MAX, f32::MIN), |(a, b), it| (a.min(it), b.max(it)));
        Self { least, range: most - least, ..Self::default() }.with_width(0)
    }

    /// Cuts the range into equal parts, each of which stands for its middle.
    fn with_width(self, width: u32) -> Self {
        // A step is stored in 16 bits, so it is rounded up to one that they hold.
        let step =
            f32::from_bits(((self.range / (1 << width) as f32).to_bits() + 0xFFFF) & 0xFFFF_0000);
        let low = self.least + 0.5 * (self.range - step * ((1 << width) - 1) as f32);
        Self { width, low, step, ..self }
    }

    /// With the fewest bits that make a step no longer than this.
    pub(super) fn within(self, step: f32) -> Self {
        self.with_width(
            (0..WIDEST).find(|width| self.range <= step * (1 << width) as f32).unwrap_or(WIDEST),
        )
    }

    #[inline]
    pub(super) fn code(&self, value: f32) -> u32 {
        (((value - self.low) / self.step + 0.5) as u32).min((1 << self.width) - 1)
    }

    #[inline]
    fn value(&self, code: u32) -> f32 {
        code as f32 * self.step + self.low
    }
}

/// One joint in one row.
#[derive(Clone, Copy)]
struct Cell {
    /// The product of the rotations down to it, exactly and as packed.
    exact_turn: Quat,
    turn: Quat,
    /// Its exact local rotation, with the sign that is packed.
    rotation: Quat,
    /// As packed.
    model: Affine3A,
}

/// The search for one clip.
pub(super) struct Widths<'a> {
    source: &'a Source<'a>,
    rows: &'a [&'a Row],
    tolerance: f32,
    pub(super) channels: Vec<Channels>,
    /// Row by row.
    cells: Vec<Cell>,
    /// The row that strayed last, which is tried first.
    hardest: usize,
}

impl<'a> Widths<'a> {
    /// `None` if no widths keep the rows within `tolerance`.
    pub(super) fn find(
        source: &'a Source<'a>,
        rows: &'a [&'a Row],
        tolerance: f32,
    ) -> Option<Self> {
        let mut search = Self::start(source, rows, tolerance);
        let all = Vec::from_iter(0..search.channels.len());
        while let Some((row, joint)) = search.quantise(&all) {
            let (joint, channel) = search.most_to_blame(row, joint)?;
            let own = &mut search.channels[joint][channel];
            *own = own.with_width(own.width + 1);
        }
        // Each pass takes at most a bit from each, so that none uses up what all share.
        let mut open = Vec::from_iter(
            all.iter().rev().flat_map(|&joint| (0..9).map(move |channel| (joint, channel))),
        );
        while !open.is_empty() {
            open.retain(|&(joint, channel)| search.narrow(joint, channel));
        }
        Some(search)
    }

    fn start(source: &'a Source<'a>, rows: &'a [&'a Row], tolerance: f32) -> Self {
        let (skeleton, count) = (source.skeleton, source.skeleton.joint_count());
        let blank = Cell {
            exact_turn: Quat::IDENTITY,
            turn: Quat::IDENTITY,
            rotation: Quat::IDENTITY,
            model: Affine3A::IDENTITY,
        };
        let (mut cells, mut channels) = (vec![blank; rows.len() * count], Vec::new());
        for joint in 0..count {
            let mut last = Quat::IDENTITY;
            for (row, cells) in rows.iter().zip(cells.chunks_mut(count)) {
                let own = row.pose.rotations[joint].normalize();
                let own = if own.dot(last) < 0.0 { -own } else { own };
                last = if own.w < FLIP { -own } else { own };
                let above = skeleton
                    .parent(joint)
                    .map_or(Quat::IDENTITY, |parent| cells[parent].exact_turn);
                (cells[joint].rotation, cells[joint].exact_turn) =
                    (last, (above * last).normalize());
            }
            let numbers =
                |row: usize| numbers(cells[row * count + joint].rotation, rows[row], joint);
            channels.push(core::array::from_fn(|channel| {
                Channel::over((0..rows.len()).map(|row| numbers(row)[channel]))
            }));
        }
        let mut search = Self { source, rows, tolerance, channels, cells, hardest: 0 };
        for joint in 0..count {
            let children =
                (joint..count).filter(|&it| it == joint || skeleton.parent(it) == Some(joint));
            let levers =
                children.map(|below| search.levers(0, joint, below)).fold(Vec3::ZERO, Vec3::max);
            for (index, channel) in search.channels[joint].iter_mut().enumerate() {
                *channel = channel.within(0.4 * tolerance / levers[index / 3]);
            }
        }
        search
    }

    /// About how far the skin at a joint `below` moves for each unit of a joint's rotation, translation
    /// and scale channels.
    fn levers(&self, row: usize, joint: usize, below: usize) -> Vec3 {
        let (row, size) = (self.rows[row], |axes: &Mat3A| {
            axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length())
        });
        let skin = self.source.shells.0[below] * size(&row.model[below].matrix3);
        let arm = row.model[below].translation.distance(row.model[joint].translation) + skin;
        let above = self
            .source
            .skeleton
            .parent(joint)
            .map_or(1.0, |parent| size(&row.model[parent].matrix3));
        // A projection moves a quarter as much as its angle.
        Vec3::new(4.0 * arm, above, arm / row.pose.scales[joint].abs().max_element().max(1e-3))
    }

    /// The channel at or above a joint whose steps move it most, of those that can have more bits.
    fn most_to_blame(&self, row: usize, strayed: usize) -> Option<(usize, usize)> {
        let lineage =
            core::iter::successors(Some(strayed), |&joint| self.source.skeleton.parent(joint));
        // A joint that turns takes out the error of the rotations above it, from there on.
        let (mut below, mut worst) = (strayed, (0.0, None));
        for joint in lineage {
            let (near, far) = (self.levers(row, joint, below), self.levers(row, joint, strayed));
            for (index, channel) in
                self.channels[joint].iter().enumerate().filter(|it| it.1.width < WIDEST)
            {
                let blame = channel.step
                    * if index < 3 { near.x.max(0.05 * far.x) } else { far[index / 3] };
                worst = if blame > worst.0 { (blame, Some((joint, index))) } else { worst };
            }
            below =
                if self.channels[joint][..3].iter().all(|it| it.width > 0) { joint } else { below };
        }
        worst.1
    }

    /// Takes a bit from a channel, if it can be spared.
    fn narrow(&mut self, joint: usize, channel: usize) -> bool {
        let before = self.channels[joint][channel];
        if before.width == 0 {
            return false;
        }
        let mut branch = vec![joint];
        for other in joint + 1..self.channels.len() {
            if self
                .source
                .skeleton
                .parent(other)
                .is_some_and(|parent| branch.binary_search(&parent).is_ok())
            {
                branch.push(other);
            }
        }
        self.channels[joint][channel] = before.with_width(before.width - 1);
        let start = self.hardest;
        let Some((strayed, _)) = self.quantise(&branch) else { return true };
        self.channels[joint][channel] = before;
        let tried = (strayed + self.rows.len() - start) % self.rows.len();
        for row in (start..=start + tried).map(|row| row % self.rows.len()) {
            branch.iter().for_each(|&joint| _ = self.quantise_cell(row, joint));
        }
        false
    }

    /// Packs these joints in every row, until one strays. Gives that row and joint.
    fn quantise(&mut self, joints: &[usize]) -> Option<(usize, usize)> {
        for row in (self.hardest..self.rows.len()).chain(0..self.hardest) {
            for &joint in joints {
                let model = self.quantise_cell(row, joint);
                if !self.source.shells.is_within(
                    joint,
                    &model,
                    &self.rows[row].model[joint],
                    self.tolerance,
                ) {
                    self.hardest = row;
                    return Some((row, joint));
                }
            }
        }
        None
    }

    /// A joint's codes in a row, given how its parent is packed there.
    #[inline]
    pub(super) fn codes(&self, row: usize, joint: usize) -> [u32; 9] {
        let cells = &self.cells[row * self.channels.len()..];
        let undo = self
            .source
            .skeleton
            .parent(joint)
            .map_or(Quat::IDENTITY, |parent| cells[parent].turn.conjugate());
        let (numbers, channels) =
            (numbers(undo * cells[joint].exact_turn, self.rows[row], joint), &self.channels[joint]);
        core::array::from_fn(|channel| {
            if channels[channel].width > 0 { channels[channel].code(numbers[channel]) } else { 0 }
        })
    }

    fn quantise_cell(&mut self, row: usize, joint: usize) -> Affine3A {
        let (codes, channels) = (self.codes(row, joint), &self.channels[joint]);
        let three =
            |first: usize| [first, first + 1, first + 2].map(|it| channels[it].value(codes[it]));
        let rotation = Quat::from_array(unprojected(three(0))).normalize();
        let local =
            Affine3A::from_scale_rotation_translation(three(6).into(), rotation, three(3).into());
        let cells = &mut self.cells[row * self.channels.len()..];
        (cells[joint].turn, cells[joint].model) = match self.source.skeleton.parent(joint) {
            Some(parent) => (cells[parent].turn * rotation, cells[parent].model * local),
            None => (rotation, local),
        };
        cells[joint].model
    }
}

/// The values of a joint's channels in a row, with this unit rotation.
#[inline]
fn numbers(rotation: Quat, row: &Row, joint: usize) -> [f32; 9] {
    let parts = [
        rotation.xyz() / (1.0 + rotation.w.max(-0.9)),
        row.pose.translations[joint],
        row.pose.scales[joint],
    ];
    bytemuck::cast(parts)
}
