//! A walker whose every joint, root and footfall is known in closed form.

use core::f32::consts::{PI, TAU};
use core::time::Duration;
use std::sync::LazyLock;

use ff_motionmatch::glam::{Affine3A, Quat, Vec3};
use ff_motionmatch::{ClipSettings, Database, DatabaseSettings, Error, Playhead, Root, Schema};

/// Steady travel along a circle, at one stride a second.
#[derive(Clone, Copy)]
pub(crate) struct Gait {
    pub(crate) speed: f32,
    /// Radians per second to the left.
    pub(crate) turn: f32,
}

pub(crate) const STAND: usize = 0;
pub(crate) const WALK: usize = 1;
pub(crate) const RUN: usize = 2;
pub(crate) const VEER: usize = 3;
pub(crate) const GAITS: [Gait; 7] = [
    Gait { speed: 0.0, turn: 0.0 },
    Gait { speed: 1.3, turn: 0.0 },
    Gait { speed: 3.5, turn: 0.0 },
    Gait { speed: 1.3, turn: 0.8 },
    Gait { speed: 3.5, turn: 0.8 },
    Gait { speed: 0.6, turn: 2.0 },
    Gait { speed: 2.3, turn: 0.0 },
];

impl Gait {
    pub(crate) fn of(at: Playhead) -> Self {
        let gait = GAITS[at.clip];
        Self { turn: if at.mirrored { -gait.turn } else { gait.turn }, ..gait }
    }

    /// The motion over `time`.
    pub(crate) fn motion(self, time: f32) -> Root {
        let angle = self.turn * time;
        let position = match self.turn {
            0.0 => Vec3::Z * time,
            turn => Vec3::new(1.0 - angle.cos(), 0.0, angle.sin()) / turn,
        };
        Root::new(position * self.speed, Quat::from_rotation_y(angle))
    }

    /// Clips start away from the origin, and facing any old way.
    pub(crate) fn root(self, time: f32) -> Root {
        Root::new(Vec3::new(2.0, 0.0, -3.0), Quat::from_rotation_y(2.9)) * self.motion(time)
    }
}

/// How far through its stride a foot is. It is planted for the first half.
pub(crate) fn phase(at: Playhead, foot: usize) -> f32 {
    (at.time.as_secs_f32() + if (foot == 1) != at.mirrored { 0.5 } else { 0.0 }).fract()
}

/// The hips, both feet, both hands and the chest.
pub(crate) fn sample(at: Playhead, joints: &mut [Affine3A]) -> Result<(), Error> {
    let (gait, time) = (Gait::of(at), at.time.as_secs_f32());
    let body = gait.root(time).to_affine();
    // The hips' own axes point nowhere in particular.
    let twist = Quat::from_scaled_axis(Vec3::new(1.0, 2.0, -0.5));
    joints[0] = body * Affine3A::from_rotation_translation(twist, Vec3::Y);
    for (foot, side) in [1.0, -1.0].into_iter().enumerate() {
        let phase = phase(at, foot);
        let swing = (2.0 * phase - 1.0).max(0.0);
        let lift = 0.15 * gait.speed.min(1.0) * (PI * swing).sin();
        let under = gait.root(time - phase + 0.25 + swing * swing * (3.0 - 2.0 * swing));
        let point = under.transform_point(Vec3::new(0.1 * side, 0.08 + lift, 0.0));
        joints[1 + foot] = Affine3A::from_translation(point);
        let hand = Vec3::new(0.3 * side, 0.9, -0.1 * gait.speed * (TAU * phase).cos());
        joints[3 + foot] = body * Affine3A::from_translation(hand);
    }
    joints[5] = body * Affine3A::from_translation(Vec3::new(0.0, 1.1, 0.6));
    Ok(())
}

pub(crate) fn schema() -> Schema {
    Schema::biped(6, 0, [1, 2], [3, 4])
}

/// A mirrored loop of each gait, tagged with the bit of its number.
pub(crate) fn loops() -> Vec<ClipSettings> {
    let clip = ClipSettings::new(Duration::from_secs(1)).with_looping(true).with_mirrored(true);
    (0..GAITS.len()).map(|number| clip.clone().with_tags(1 << number)).collect()
}

pub(crate) fn build(schema: &Schema, clips: &[ClipSettings]) -> Result<Database, Error> {
    Database::build(schema, clips, &DatabaseSettings::default(), sample)
}

pub(crate) static LOOPS: LazyLock<Database> = LazyLock::new(|| build(&schema(), &loops()).unwrap());

pub(crate) fn at(clip: usize, time: f64) -> Playhead {
    Playhead { clip, time: crate::seconds(time), mirrored: false }
}

#[track_caller]
pub(crate) fn assert_near(found: Root, expected: Root, tolerance: f32) {
    let facing = (found.rotation * Vec3::Z).distance(expected.rotation * Vec3::Z);
    let distance = found.position.distance(expected.position);
    assert!(distance <= tolerance && facing <= tolerance, "{found:?} is not {expected:?}");
}
