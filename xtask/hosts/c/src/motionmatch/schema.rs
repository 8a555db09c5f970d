//! What a motion database measures.

use ff_motionmatch::{Feature, FeatureChannel, RootSource, Schema};

use crate::convert::check_reserved;
use crate::status::{Failure, Result};
use crate::values::FfVec3;

/// The character's place is under the hips. `root_joints` are the hips, and a left and a right
/// joint.
pub const FF_ROOT_HIPS: u32 = 0;
/// It is along a level spine. `root_joints` are the hips and the chest.
pub const FF_ROOT_SPINE: u32 = 1;
/// It is under the first of `root_joints`, which carries authored root motion.
pub const FF_ROOT_JOINT: u32 = 2;

/// A joint's position: three columns.
pub const FF_FEATURE_POSITION: u32 = 0;
/// A joint's velocity: three columns.
pub const FF_FEATURE_VELOCITY: u32 = 1;
/// The root's position, along forward and along cross(up, forward): two columns.
pub const FF_FEATURE_TRAJECTORY_POSITION: u32 = 2;
/// The root's facing, as a unit vector on the same axes: two columns.
pub const FF_FEATURE_TRAJECTORY_FACING: u32 = 3;
/// Values of your own: `columns` of them.
pub const FF_FEATURE_CUSTOM: u32 = 4;

/// One thing that is compared, in the character's own space.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FfFeature {
    /// An FF_FEATURE_*.
    pub kind: u32,
    pub joint: u32,
    pub columns: u32,
    /// When it is measured, in seconds from now: negative for the past.
    pub time: f32,
    /// The cost of a difference of one standard deviation.
    pub weight: f32,
}

/// What a database measures on a skeleton. Start from a preset and edit it, or from zero.
#[repr(C)]
pub struct FfSchema {
    /// How many joints the sampling callback writes.
    pub joint_count: u32,
    /// An FF_ROOT_*.
    pub root: u32,
    pub root_joints: [u32; 3],
    /// For FF_ROOT_JOINT: the way that the character faces, in that joint's own axes.
    pub root_forward: FfVec3,
    /// In the order of a row's columns, of which there may be 256, with 16 trajectory times.
    pub features: [FfFeature; 128],
    pub feature_count: u32,
    /// The joints whose contact with the ground is labelled.
    pub contacts: [u32; 16],
    pub contact_count: u32,
    pub reserved: [u32; 16],
}

impl FfSchema {
    /// The presets have no custom features, and no root joint.
    fn from_preset(preset: &Schema) -> Self {
        let (root, root_joints) = match preset.root {
            RootSource::Hips { hips, left, right } => (FF_ROOT_HIPS, [hips, left, right]),
            RootSource::Spine { back, front } => (FF_ROOT_SPINE, [back, front, 0]),
            _ => (u32::MAX, [0; 3]),
        };
        let mut schema = Self {
            joint_count: preset.joint_count as u32,
            root,
            root_joints: root_joints.map(|joint| joint as u32),
            root_forward: FfVec3::default(),
            features: [FfFeature::default(); 128],
            feature_count: preset.channels.len() as u32,
            contacts: [0; 16],
            contact_count: preset.contacts.len() as u32,
            reserved: [0; 16],
        };
        for (slot, &FeatureChannel { feature, weight, .. }) in
            schema.features.iter_mut().zip(&preset.channels)
        {
            let (kind, joint, time) = match feature {
                Feature::Position { joint, time } => (FF_FEATURE_POSITION, joint, time),
                Feature::Velocity { joint, time } => (FF_FEATURE_VELOCITY, joint, time),
                Feature::TrajectoryPosition { time } => (FF_FEATURE_TRAJECTORY_POSITION, 0, time),
                Feature::TrajectoryFacing { time } => (FF_FEATURE_TRAJECTORY_FACING, 0, time),
                _ => (u32::MAX, 0, 0.0),
            };
            *slot = FfFeature { kind, joint: joint as u32, columns: 0, time, weight };
        }
        for (slot, &joint) in schema.contacts.iter_mut().zip(&preset.contacts) {
            *slot = joint as u32;
        }
        schema
    }

    pub(super) fn to_schema(&self) -> Result<Schema> {
        check_reserved("schema", &self.reserved)?;
        let [first, second, third] = self.root_joints.map(|joint| joint as usize);
        let root = match self.root {
            FF_ROOT_HIPS => RootSource::Hips { hips: first, left: second, right: third },
            FF_ROOT_SPINE => RootSource::Spine { back: first, front: second },
            FF_ROOT_JOINT => RootSource::Joint { joint: first, forward: self.root_forward.into() },
            other => return Err(Failure::unknown("schema.root", other, "FF_ROOT_*")),
        };
        let mut schema = Schema::new(self.joint_count as usize, root);
        for wanted in used("feature_count", &self.features, self.feature_count)? {
            let (joint, time) = (wanted.joint as usize, wanted.time);
            let feature = match wanted.kind {
                FF_FEATURE_POSITION => Feature::Position { joint, time },
                FF_FEATURE_VELOCITY => Feature::Velocity { joint, time },
                FF_FEATURE_TRAJECTORY_POSITION => Feature::TrajectoryPosition { time },
                FF_FEATURE_TRAJECTORY_FACING => Feature::TrajectoryFacing { time },
                FF_FEATURE_CUSTOM => Feature::Custom { columns: wanted.columns as usize },
                other => return Err(Failure::unknown("features.kind", other, "FF_FEATURE_*")),
            };
            schema.channels.push(FeatureChannel::new(feature, wanted.weight));
        }
        let contacts = used("contact_count", &self.contacts, self.contact_count)?;
        schema.contacts.extend(contacts.iter().map(|&joint| joint as usize));
        Ok(schema)
    }
}

fn used<'a, T>(name: &str, room: &'a [T], count: u32) -> Result<&'a [T]> {
    let too_many = || Failure::invalid(format!("`{name}` is {count}, above {}", room.len()));
    room.get(..count as usize).ok_or_else(too_many)
}

/// For people: the hips, feet and hands, then the trajectory up to a second ahead.
#[unsafe(no_mangle)]
pub extern "C" fn ff_schema_biped(
    joint_count: u32,
    hips: u32,
    left_foot: u32,
    right_foot: u32,
    left_hand: u32,
    right_hand: u32,
) -> FfSchema {
    let [feet, hands] =
        [[left_foot, right_foot], [left_hand, right_hand]].map(|pair| pair.map(|at| at as usize));
    FfSchema::from_preset(&Schema::biped(joint_count as usize, hips as usize, feet, hands))
}

/// For four legs: the hips and paws, then the trajectory up to a second ahead.
#[unsafe(no_mangle)]
pub extern "C" fn ff_schema_quadruped(
    joint_count: u32,
    hips: u32,
    chest: u32,
    front_left: u32,
    front_right: u32,
    hind_left: u32,
    hind_right: u32,
) -> FfSchema {
    let paws = [front_left, front_right, hind_left, hind_right].map(|paw| paw as usize);
    let [joint_count, hips, chest] = [joint_count, hips, chest].map(|number| number as usize);
    FfSchema::from_preset(&Schema::quadruped(joint_count, hips, chest, paws))
}
