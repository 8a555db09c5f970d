//! Where a character should be at the times that a database compares.

use core::ops::{Deref, DerefMut};

use glam::Vec3;

use crate::{Error, Root, check};

/// The most times that a trajectory may have.
pub(crate) const MAX_TIMES: usize = 16;
/// How far ahead or back a time may be, in seconds.
const MAX_TIME: f32 = 60.0;
pub(crate) const TIME_RANGE: &str = "from -60 to 60 seconds";

pub(crate) fn is_usable_time(time: f32) -> bool {
    time.abs() <= MAX_TIME
}

/// Up to 16 predicted roots in world space, held without an allocator. It is a slice of [`Root`],
/// so points can be moved, to keep them out of walls for example.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trajectory(heapless::Vec<Root, MAX_TIMES>);

impl Trajectory {
    /// Predicts a steady `velocity` and facing from `root`, at `times` in seconds from now.
    pub fn from_velocity(root: Root, velocity: Vec3, times: &[f32]) -> Result<Self, Error> {
        root.check("the root")?;
        check::vector("the velocity", velocity)?;
        Self::from_fn(times, |time| Root::new(root.position + velocity * time, root.rotation))
    }

    pub(crate) fn from_fn(times: &[f32], root_at: impl Fn(f32) -> Root) -> Result<Self, Error> {
        check::at_most("trajectory times", times.len(), MAX_TIMES)?;
        check::each("trajectory time", times.iter().copied(), TIME_RANGE, is_usable_time)?;
        Ok(Self(times.iter().copied().map(root_at).collect()))
    }
}

impl Deref for Trajectory {
    type Target = [Root];

    fn deref(&self) -> &[Root] {
        &self.0
    }
}

impl DerefMut for Trajectory {
    fn deref_mut(&mut self) -> &mut [Root] {
        &mut self.0
    }
}
