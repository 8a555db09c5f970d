//! Which joints and times a database looks at.

use alloc::vec::Vec;

use glam::Vec3;

use super::{Feature, FeatureChannel};
use crate::index::MAX_COLUMNS;
use crate::setters::setters;
use crate::trajectory::{MAX_TIMES, TIME_RANGE, is_usable_time};
use crate::{Error, check};

const MAX_JOINTS: usize = 65_536;
const MAX_CONTACTS: usize = u16::BITS as usize;
const TRAJECTORY_TIMES: [f32; 3] = [1.0 / 3.0, 2.0 / 3.0, 1.0];

/// How the character's place on the ground and its facing are found from its joints.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum RootSource {
    /// Under the hips and facing as they do, smoothed. Their local axes do not matter: their left
    /// is the average direction from `right` to `left` over all clips. The tops of the thighs give
    /// that exactly; the feet do if the clips are mirrored or even-sided.
    Hips {
        /// The joint that the legs hang from.
        hips: usize,
        /// A joint on the left.
        left: usize,
        /// Its twin on the right.
        right: usize,
    },
    /// Midway between two joints of a level spine and facing along it, smoothed.
    Spine {
        /// The hips.
        back: usize,
        /// The chest.
        front: usize,
    },
    /// Under a joint that carries authored root motion. It is not smoothed.
    Joint {
        /// The root joint.
        joint: usize,
        /// The way that the character faces, in that joint's own axes.
        forward: Vec3,
    },
}

impl RootSource {
    fn joints(self) -> [usize; 3] {
        match self {
            Self::Hips { hips, left, right } => [hips, left, right],
            Self::Spine { back, front } => [back, front, front],
            Self::Joint { joint, .. } => [joint; 3],
        }
    }
}

/// What a database measures on a skeleton.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct Schema {
    /// How many joints the sampling callback is handed.
    pub joint_count: usize,
    /// Where character space is.
    pub root: RootSource,
    /// What is compared, in the order of a row's columns. At most 256 columns and 16 distinct
    /// trajectory times.
    pub channels: Vec<FeatureChannel>,
    /// The joints whose contact with the ground is labelled. At most 16.
    pub contacts: Vec<usize>,
}

impl Schema {
    /// A schema with no channels or contacts yet.
    pub fn new(joint_count: usize, root: RootSource) -> Self {
        Self { joint_count, root, channels: Vec::new(), contacts: Vec::new() }
    }

    /// The default for people: positions and velocities of the hips, feet and hands, then the
    /// trajectory ⅓, ⅔ and 1 s ahead, which counts most. Pairs are left, then right.
    pub fn biped(joint_count: usize, hips: usize, feet: [usize; 2], hands: [usize; 2]) -> Self {
        Self::new(joint_count, RootSource::Hips { hips, left: feet[0], right: feet[1] })
            .with_joints(&[hips], 0.5, 1.0)
            .with_joints(&feet, 0.75, 0.5)
            .with_joints(&hands, 0.15, 0.05)
            .with_trajectory(&TRAJECTORY_TIMES, 3.0, 1.5)
            .with_contacts(&feet)
    }

    /// The same for four legs: the hips and the paws, then the trajectory.
    pub fn quadruped(joint_count: usize, hips: usize, chest: usize, paws: [usize; 4]) -> Self {
        Self::new(joint_count, RootSource::Spine { back: hips, front: chest })
            .with_joints(&[hips], 0.25, 1.0)
            .with_joints(&paws, 0.4, 0.25)
            .with_trajectory(&TRAJECTORY_TIMES, 3.0, 1.5)
            .with_contacts(&paws)
    }

    setters! { with_root => root: RootSource }

    /// Sets [`contacts`](Self::contacts).
    #[must_use]
    pub fn with_contacts(mut self, joints: &[usize]) -> Self {
        self.contacts = joints.into();
        self
    }

    /// Adds one channel.
    #[must_use]
    pub fn with_channel(mut self, feature: Feature, weight: f32) -> Self {
        self.channels.push(FeatureChannel::new(feature, weight));
        self
    }

    /// Adds each joint's present position and velocity.
    #[must_use]
    pub fn with_joints(self, joints: &[usize], position_weight: f32, velocity_weight: f32) -> Self {
        joints.iter().fold(self, |schema, &joint| {
            schema
                .with_channel(Feature::Position { joint, time: 0.0 }, position_weight)
                .with_channel(Feature::Velocity { joint, time: 0.0 }, velocity_weight)
        })
    }

    /// Adds the root's position and facing at each time, in seconds from now.
    #[must_use]
    pub fn with_trajectory(self, times: &[f32], position_weight: f32, facing_weight: f32) -> Self {
        times.iter().fold(self, |schema, &time| {
            schema
                .with_channel(Feature::TrajectoryPosition { time }, position_weight)
                .with_channel(Feature::TrajectoryFacing { time }, facing_weight)
        })
    }

    pub(super) fn features(&self) -> impl Iterator<Item = Feature> + Clone {
        self.channels.iter().map(|channel| channel.feature)
    }

    /// Every joint that is looked at, in order and once each.
    pub(super) fn used_joints(&self) -> Vec<usize> {
        let measured = self.features().filter_map(|feature| match feature {
            Feature::Position { joint, .. } | Feature::Velocity { joint, .. } => Some(joint),
            _ => None,
        });
        let mut joints: Vec<usize> =
            measured.chain(self.root.joints()).chain(self.contacts.iter().copied()).collect();
        joints.sort_unstable();
        joints.dedup();
        joints
    }

    pub(super) fn trajectory_times(&self) -> Vec<f32> {
        let mut times: Vec<f32> = self.features().filter_map(|f| f.trajectory_time()).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        times
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        if self.channels.is_empty() {
            return Err(Error::NoChannels);
        }
        check::at_most("joints", self.joint_count, MAX_JOINTS)?;
        check::at_most("contact joints", self.contacts.len(), MAX_CONTACTS)?;
        let columns = self.features().map(|feature| feature.columns());
        check::each("channel", columns.clone(), "at least one column wide", |count| count > 0)?;
        check::at_most("columns", columns.fold(0, usize::saturating_add), MAX_COLUMNS)?;
        check::each("the time of channel", self.features(), TIME_RANGE, |feature| match feature {
            Feature::Position { time, .. } | Feature::Velocity { time, .. } => is_usable_time(time),
            _ => feature.trajectory_time().is_none_or(is_usable_time),
        })?;
        check::at_most("trajectory times", self.trajectory_times().len(), MAX_TIMES)?;
        check_weights(self.channels.iter().map(|channel| channel.weight))?;
        if let RootSource::Joint { forward, .. } = self.root {
            let is_direction = forward.try_normalize().is_some();
            check::require(is_direction, "the root joint's `forward`", "a finite direction")?;
        }
        let in_range = |joint| check::index("joint", joint, self.joint_count);
        self.used_joints().into_iter().try_for_each(in_range)
    }
}

pub(super) fn check_weights(weights: impl Iterator<Item = f32>) -> Result<(), Error> {
    let in_range = |weight: f32| (0.0..=1e6).contains(&weight);
    check::each("the weight of channel", weights, "from 0 to 1e6", in_range)
}
