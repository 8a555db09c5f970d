//! The motion that the clip benchmarks play.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result};
use ff_rig::{Bvh, Clip, Pose, Skeleton};
use glam::{Quat, Vec3};

use crate::support::data;

/// Clips of one skeleton, with linear keys at one set of times in each. The first is a walk.
#[derive(Debug)]
pub struct Takes {
    /// What they move.
    pub skeleton: Skeleton,
    /// The clips.
    pub clips: Vec<Clip>,
    /// How many of their units make a metre.
    pub metre: f32,
    origin: &'static str,
}

impl Takes {
    /// The captured takes, or without `FF_DATA` generated ones.
    pub(super) fn new() -> Result<Self> {
        let Some(folder) = data::folder() else { return Self::generated(69, 22, 200) };
        let entries = folder.join("bvh/locomotion").read_dir()?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|it| it == "bvh"));
        paths.sort_by_key(|path| (!path.ends_with("Male1_B3_Walk.bvh"), path.clone()));
        let files = paths.iter().map(Bvh::open).collect::<Result<Vec<_>, _>>()?;
        let skeleton = files.first().context("there are no takes")?.skeleton.clone();
        Ok(Self {
            skeleton,
            clips: files.into_iter().map(|it| it.clip).collect(),
            metre: 100.0,
            origin: "captured",
        })
    }

    /// Every joint sways, and the root walks, at 30 keys a second.
    pub(super) fn generated(count: usize, joints: usize, keys: u32) -> Result<Self> {
        let rest = Pose { translations: vec![Vec3::Y * 0.2; joints], ..Pose::identity(joints) };
        // Limbs of five joints.
        let parents = (0..joints as i16).map(|joint| if joint % 5 == 1 { 0 } else { joint - 1 });
        let skeleton = Skeleton::new(
            (0..joints).map(|joint| joint.to_string()),
            Vec::from_iter(parents),
            rest.clone(),
        )?;
        let clip = |take: usize| {
            let pose = |key: u32| {
                let (mut pose, time) = (rest.clone(), key as f32 / 30.0);
                for (joint, rotation) in pose.rotations.iter_mut().enumerate() {
                    let waves = Vec3::new(3.1, 4.3, 5.9) * time + (joint + 3 * take) as f32;
                    *rotation = Quat::from_scaled_axis(0.3 * waves.map(libm::sinf));
                }
                pose.translations[0].z = 1.4 * time;
                pose
            };
            Clip::from_poses(
                "",
                &Vec::from_iter((0..keys).map(pose)),
                Duration::from_secs(1) * (keys - 1) / 30,
            )
        };
        Ok(Self {
            skeleton,
            clips: (0..count).map(clip).collect::<Result<_, _>>()?,
            metre: 1.0,
            origin: "generated",
        })
    }

    /// Only the walk.
    pub(super) fn first(mut self) -> Self {
        self.clips.truncate(1);
        self
    }
}

impl fmt::Display for Takes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, joints) = (self.clips.len(), self.skeleton.joint_count());
        write!(
            f,
            "{count} {} take{} of {joints} joints",
            self.origin,
            if count == 1 { "" } else { "s" }
        )
    }
}
