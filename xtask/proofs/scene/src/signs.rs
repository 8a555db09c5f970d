//! Signs of life. A scene in which nothing happened would hash the same everywhere too.

use creature::bones::{HEAD, JOINTS};
use ff_kinematics::physical::BalancePhase::{Fall, GetUp, Stagger, Steady};

use crate::Error;
use crate::stages::Frame;

/// What has happened so far.
#[derive(Clone, Debug, Default)]
pub struct Signs {
    /// A bit for each clip, and the next for any mirrored one.
    clips_played: u8,
    jumps: u32,
    planted_frames: u32,
    idle_events: usize,
    /// For each IK solver, the frames in which it arrived.
    arrivals: [u32; 6],
    /// Frames in which physics moved the head, and in which the head was near the ground.
    physical_frames: u32,
    fallen_frames: u32,
    /// How many of a stagger, a fall, getting up and standing again the twin has been through.
    twin_phases: usize,
    /// The deepest that a joint has been under the ground, in metres.
    sinking: f32,
    /// The most pixels in one frame that were clearly of the creature's colour.
    orange_pixels: usize,
}

impl Signs {
    pub(crate) fn note(&mut self, frame: &Frame) {
        let (choice, pose) = (&frame.choice, &frame.pose);
        let mirrored = u8::from(choice.playhead.mirrored);
        self.clips_played |= 1 << choice.playhead.clip | mirrored << creature::clips::GAITS.len();
        self.jumps += u32::from(choice.around_jump.is_some());
        self.planted_frames += u32::from(choice.planted.contains(&true));
        self.idle_events += frame.idle.events().len();
        for (count, report) in self.arrivals.iter_mut().zip(pose.reports) {
            *count += u32::from(report.is_some_and(|report| report.arrived));
        }
        let (point, normal) = pose.ground;
        let height = |joint: usize| {
            normal.dot(pose.physical[joint].transform_point3(Default::default()) - point)
        };
        self.physical_frames += u32::from(pose.physical[HEAD] != pose.animated[HEAD]);
        self.fallen_frames += u32::from(height(HEAD) < 0.4);
        let phases = [Stagger, Fall, GetUp, Steady];
        self.twin_phases += usize::from(phases.get(self.twin_phases) == Some(&pose.twin.phase));
        self.sinking = (0..JOINTS).map(|joint| -height(joint)).fold(self.sinking, f32::max);
        let pixels = frame.picture.pixels.iter();
        let orange = pixels.filter(|[red, _, blue, _]| red.saturating_sub(*blue) > 40).count();
        self.orange_pixels = self.orange_pixels.max(orange);
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let checks = [
            (self.clips_played == 0b11111 && self.jumps >= 5, "not every clip was played"),
            (self.planted_frames > 60, "no foot was planted for long"),
            (self.idle_events >= 5, "the idle did too little"),
            (self.arrivals.iter().all(|&frames| frames > 30), "an IK solver seldom arrived"),
            (self.physical_frames > 200, "physics seldom showed"),
            (self.fallen_frames > 20, "the ragdoll did not fall"),
            (self.twin_phases == 4, "the twin did not stagger, fall and get up"),
            (self.sinking < 0.3, "the ground did not hold"),
            (self.orange_pixels > 30, "the creature was not drawn"),
        ];
        checks.iter().find(|(held, _)| !held).map_or(Ok(()), |&(_, fault)| Err(fault.into()))
    }
}
