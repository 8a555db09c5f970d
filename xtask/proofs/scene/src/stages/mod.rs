//! One stage for each crate. Each reads what the earlier ones left in the [`Frame`].

mod idle;
mod kinematics;
mod matching;
mod mesh;
mod raster;
mod rig;
mod shoved;
mod strands;

use core::ops::Range;

use ff_rig::glam::Vec3;
pub use idle::Idle;
pub use kinematics::Kinematics;
pub use matching::Matching;
pub use mesh::Mesh;
pub use raster::{HEIGHT, Raster, WIDTH};
pub use rig::Rig;
pub use strands::Strands;

use crate::hash::Hash;
use crate::{Error, Plan};

/// One crate's part of the scene. `Self` is its state.
pub trait Stage: Clone {
    /// Memory that the asset fills once, and then borrows.
    type Tables: Default;
    type Asset<'a>;
    /// The size of this stage's outputs and scratch in the [`Frame`].
    const BUFFER_BYTES: usize;

    fn open(tables: &mut Self::Tables) -> Result<(Self::Asset<'_>, Self), Error>;
    fn step(&mut self, asset: &Self::Asset<'_>, cue: Cue, frame: &mut Frame) -> Result<(), Error>;
    /// Adds all that the step gave.
    fn hash(&self, frame: &Frame, hash: &mut Hash);
}

/// The tables of a stage that needs none.
type NoTables = [u8; 0];

/// Outputs and scratch. Nothing here is needed by the next frame.
#[derive(Default)]
pub struct Frame {
    pub choice: matching::Choice,
    pub local: rig::LocalPose,
    pub idle: ff_idle::Frame,
    pub pose: kinematics::ModelPose,
    pub surface: mesh::Surface,
    pub fur: strands::Fur,
    pub picture: raster::Picture,
}

/// Which frame this is.
#[derive(Clone, Copy)]
pub struct Cue {
    pub number: u32,
    pub plan: Plan,
}

impl Cue {
    /// A weight that rises over the first 20 of these frames and falls over the last 20.
    fn weight(self, frames: Range<u32>) -> f32 {
        let since = self.number.saturating_sub(frames.start);
        since.min(frames.end.saturating_sub(self.number)).min(20) as f32 / 20.0
    }

    /// A point that wanders within a unit cube.
    fn wander(self) -> Vec3 {
        let wave = |period: u32| ((self.number % period) as f32 / period as f32 - 0.5).abs() * 4.0;
        Vec3::from([130, 170, 230].map(wave)) - 1.0
    }
}

/// An array with a `Default` at any length.
#[derive(Clone)]
pub struct Buffer<T, const N: usize>([T; N]);

impl<T: Copy + Default, const N: usize> Default for Buffer<T, N> {
    fn default() -> Self {
        Self([T::default(); N])
    }
}

impl<T, const N: usize> core::ops::Deref for Buffer<T, N> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const N: usize> core::ops::DerefMut for Buffer<T, N> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

/// Runs each pair of a job's parts in reverse, since a scheduler may take them in any order.
fn out_of_order<Job>(mut parts: impl Iterator<Item = Job>, run: fn(Job)) {
    while let Some(first) = parts.next() {
        if let Some(second) = parts.next() {
            run(second);
        }
        run(first);
    }
}
