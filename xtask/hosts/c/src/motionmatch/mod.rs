//! Motion matching.

mod schema;

mod build;
mod database;
mod matcher;
mod steering;

use ff_motionmatch::{Playhead, Root, TagFilter};
use glam::{Quat, Vec3};

use crate::convert::duration;
use crate::status::Result;
use crate::values::{FfBool, FfRoot, float_element};

/// A moment of a clip.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FfPlayhead {
    /// Seconds from the clip's start.
    pub time: f64,
    /// Counted in the order given to ff_database_build.
    pub clip: u32,
    /// Whether left and right are swapped.
    pub mirrored: FfBool,
}

impl From<Playhead> for FfPlayhead {
    fn from(Playhead { clip, time, mirrored }: Playhead) -> Self {
        Self { time: time.as_secs_f64(), clip: clip as u32, mirrored: mirrored.into() }
    }
}

impl FfPlayhead {
    fn to_playhead(self) -> Result<Playhead> {
        let time = duration("playhead.time", self.time)?;
        Ok(Playhead { clip: self.clip as usize, time, mirrored: self.mirrored != 0 })
    }
}

impl From<Root> for FfRoot {
    fn from(root: Root) -> Self {
        Self { position: root.position.into(), rotation: root.rotation.into() }
    }
}

impl From<FfRoot> for Root {
    fn from(root: FfRoot) -> Self {
        Self::new(root.position.into(), root.rotation.into())
    }
}

float_element!(
    Root,
    7,
    |numbers| Root::new(Vec3::from_slice(&numbers), Quat::from_slice(&numbers[3..])),
    |root| {
        let (Vec3 { x, y, z }, [i, j, k, w]) = (root.position, root.rotation.to_array());
        [x, y, z, i, j, k, w]
    }
);

/// Which rows may be chosen, by tags whose bits mean what you like. All zero, any may.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FfTagFilter {
    /// A row must have all of these.
    pub all: u64,
    /// A row must have one of these, unless there are none.
    pub any: u64,
    /// A row must have none of these.
    pub none: u64,
}

impl From<FfTagFilter> for TagFilter {
    fn from(filter: FfTagFilter) -> Self {
        Self::default().with_all(filter.all).with_any(filter.any).with_none(filter.none)
    }
}
