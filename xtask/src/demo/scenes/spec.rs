//! A plain description of a scene.

use anyhow::{Result, ensure};
use glam::{Quat, Vec3};

use crate::demo::load::Files;
use crate::demo::motion::Motion;
use crate::demo::stage::Shot;

/// What happens in a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SceneKind {
    /// The character stands, or loops its clip, with the idle on top.
    Idle,
    /// The character walks, turns, runs and stops, steered through its clips.
    Walk,
    /// The character is struck, flinches and recovers.
    Hit,
    /// The character goes limp and falls.
    Ragdoll,
    /// The character is shoved, and catches itself or falls and gets up.
    Shove,
    /// The character stands on uneven ground, and its head follows a moving point.
    Slope,
    /// A gallery of chains, trees and an upper body that follow moving targets, in a lap of 6 s.
    Ik,
    /// Many cats roam in lanes, each with its own seed, and with less fur the further it is.
    Crowd,
}

impl SceneKind {
    /// Every one, in order.
    pub const ALL: [Self; 8] = [
        Self::Idle,
        Self::Walk,
        Self::Hit,
        Self::Ragdoll,
        Self::Shove,
        Self::Slope,
        Self::Ik,
        Self::Crowd,
    ];

    /// As it is spelt on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Walk => "walk",
            Self::Hit => "hit",
            Self::Ragdoll => "ragdoll",
            Self::Shove => "shove",
            Self::Slope => "slope",
            Self::Ik => "ik",
            Self::Crowd => "crowd",
        }
    }
}

/// Everything that a scene is set up from. The default is the cat, idling in a light wind.
#[derive(Clone, Debug, PartialEq)]
pub struct SceneSpec {
    /// What happens.
    pub kind: SceneKind,
    /// How many cats a crowd has, if not the usual number.
    pub count: Option<u16>,
    /// Where the camera stands.
    pub shot: Shot,
    /// The size in pixels of the picture that the camera is placed for.
    pub size: [u32; 2],
    /// The seed of the idle and of the fur.
    pub seed: u64,
    /// The wind's speed, in metres per second.
    pub wind: f64,
    /// The share of the usual render strands to grow.
    pub strands: f64,
    /// Whether there is fur.
    pub fur: bool,
    /// Whether the idle plays.
    pub idle: bool,
    /// Which character, and which fur.
    pub files: Files,
    /// Which other clips, and which gaits.
    pub motion: Motion,
    /// The name or index of a clip to loop.
    pub clip: Option<String>,
    /// How hard it is shoved, in metres per second for hips 1 m high.
    pub push: Option<f64>,
    /// Which way, in degrees to its left from forward.
    pub direction: Option<f64>,
}

impl Default for SceneSpec {
    fn default() -> Self {
        Self {
            kind: SceneKind::Idle,
            count: None,
            shot: Shot::Full,
            size: [960, 540],
            seed: 1,
            wind: 1.5,
            strands: 1.0,
            fur: true,
            idle: true,
            files: Files::default(),
            motion: Motion::default(),
            clip: None,
            push: None,
            direction: None,
        }
    }
}

impl SceneSpec {
    /// The speed of a shove, unless another is given.
    pub const PUSH: f64 = 1.0;

    /// The velocity of the scene's shove, in glTF's axes, if it has one.
    pub(super) fn shove(&self) -> Option<Vec3> {
        let speed = self.push.or((self.kind == SceneKind::Shove).then_some(Self::PUSH))?;
        Some(
            Quat::from_rotation_y(self.direction.unwrap_or(0.0).to_radians() as f32)
                * Vec3::Z
                * speed as f32,
        )
    }

    /// Refuses what would be ignored.
    pub(crate) fn check(&self) -> Result<()> {
        let shoves =
            self.kind == SceneKind::Shove || (self.kind == SceneKind::Walk && self.push.is_some());
        ensure!(
            shoves || self.push.or(self.direction).is_none(),
            "--push and --direction need --scene shove, or --scene walk with --push"
        );
        let Motion { clips, gaits, stand } = &self.motion;
        ensure!(
            self.kind == SceneKind::Walk || (gaits.is_empty() && stand.is_none()),
            "--gaits and --stand need --scene walk"
        );
        ensure!(
            clips.is_empty()
                || self.clip.is_some()
                || matches!(self.kind, SceneKind::Walk | SceneKind::Shove),
            "--clips needs --scene walk or shove, or --clip to say which one to play"
        );
        ensure!(
            self.count.is_none() || self.kind == SceneKind::Crowd,
            "--count sets the size of a crowd, so it needs --scene crowd"
        );
        Ok(())
    }
}
