//! One steered character: match, inertialize, correct the root, lock the feet.

use std::time::Duration;

use anyhow::Result;
use ff_kinematics::{FeetInput, FeetState, IkPose};
use ff_motionmatch::{
    AdjustSettings, Goal, Matcher, MatcherSettings, Playhead, Root, Steering, SteeringSettings,
    Step, Trajectory, adjust_root, clamp_root,
};
use ff_rig::{Inertializer, Pose};
use glam::{Affine3A, Vec3};

use super::Library;

/// The most of the distance travelled so far that root correction may have supplied.
const CORRECTION_BUDGET: f32 = 0.22;
/// The most of one step's motion that it may add.
const MOST_CORRECTION: f32 = 0.4;
/// In metres, the widest gap from the steered position that the character can soon close.
const WITHIN_REACH: f32 = 0.5;
/// In metres, the gap at which correction starts to fade. At twice this there is none.
const LEFT_BEHIND: f32 = 1.0;
/// In radians, the furthest that it faces from the steered way. Takes with no turns rely on this.
const MOST_ASKEW: f32 = 0.35;
/// The share of the cost, and the cost on top, that a jump must save.
const RELUCTANCE: f32 = 0.15;
/// Seconds until a transition has half faded.
const HALF_LIFE: f32 = 0.1;
/// Velocities at a transition are measured over this time.
const SPAN: Duration = Duration::from_millis(10);

/// What one step did, beyond the pose.
#[derive(Clone, Debug)]
pub struct Moment {
    /// The velocity that the stick asked for.
    pub stick: Vec3,
    /// Where the game has the character.
    pub steered: Root,
    /// Where the game expects it to go.
    pub trajectory: Trajectory,
    /// Where the animation has it.
    pub root: Root,
    /// How far the root was moved beyond the clip's own motion.
    pub correction: f32,
    /// What is playing.
    pub playhead: Playhead,
    /// Whether the clip labels each foot as planted.
    pub planted: [bool; 2],
}

/// One character's state.
#[derive(Debug)]
pub struct Walker {
    steering: Steering,
    matcher: Matcher,
    root: Root,
    /// The correction that the distance travelled has earned, and that is not yet spent.
    allowance: f32,
    inertializer: Inertializer,
    feet: FeetState,
    samples: [Pose; 4],
    model: Vec<Affine3A>,
}

impl Walker {
    /// Stands at the origin.
    pub fn new(library: &Library) -> Self {
        let skeleton = &library.actor.skeleton;
        Self {
            steering: Steering::default(),
            matcher: Matcher::default(),
            root: Root::IDENTITY,
            allowance: 0.0,
            inertializer: Inertializer::new(skeleton.joint_count()),
            feet: FeetState::default(),
            samples: std::array::from_fn(|_| skeleton.rest().clone()),
            model: vec![Affine3A::IDENTITY; skeleton.joint_count()],
        }
    }

    /// Moves on by `dt` toward the velocity `stick`, and writes the pose in world space.
    pub fn step(
        &mut self,
        library: &Library,
        stick: Vec3,
        dt: Duration,
        pose: &mut Pose,
    ) -> Result<Moment> {
        let (database, before) = (library.database.view(), self.root);
        let space = &library.space;
        let axes = SteeringSettings::default().with_up(space.up).with_forward(space.forward);
        self.steering.step(&axes, stick, None, dt)?;
        let trajectory = self.steering.predict(database.trajectory_times())?;
        // No take closes a wide gap within a second, and asking for that picks wild ones.
        let gap = self.steering.root().position - before.position;
        let excess = gap - gap.clamp_length_max(WITHIN_REACH * library.space.metre);
        let mut wanted = trajectory.clone();
        wanted.iter_mut().for_each(|point| point.position -= excess);
        let reluctant =
            MatcherSettings::default().with_keep_share(RELUCTANCE).with_keep_bias(RELUCTANCE);
        let step = self.matcher.step(database, &reluctant, &Goal::new(before, &wanted), dt)?;
        let correction = self.move_root(library, &step, dt)?;
        let planted = [0, 1].map(|foot| step.contacts.is_planted(foot));

        self.play(library, &step, dt, pose)?;
        let motion = (before.inverse() * self.root).to_affine();
        let input = FeetInput::default().with_contacts(&planted).with_motion(motion);
        let Pose { translations, rotations, scales } = pose;
        let parents = library.actor.skeleton.parents();
        let mut posed = IkPose::new(parents, translations, rotations, scales, &mut self.model)?;
        self.feet.step(&library.feet, &input, 1.0, dt, &mut posed)?;

        let (root, steered, playhead) = (self.root, self.steering.root(), step.playhead);
        library.actor.carry(pose, root.rotation, root.position);
        Ok(Moment { stick, steered, trajectory, root, correction, playhead, planted })
    }

    /// Follows the clip, eased toward the steered place. Returns the distance added.
    fn move_root(&mut self, library: &Library, step: &Step, dt: Duration) -> Result<f32> {
        let moved = step.motion.position.length().max(f32::MIN_POSITIVE);
        // Correction that acts against the motion shortens the travel, and so is charged more.
        let affordable = (self.allowance / moved + CORRECTION_BUDGET) / (1.0 + CORRECTION_BUDGET);
        // A character whose takes cannot keep up gains nothing by being dragged.
        let gap = step.root.position.distance(self.steering.root().position) / library.space.metre;
        let useful = MOST_CORRECTION * (2.0 - gap / LEFT_BEHIND).clamp(0.0, 1.0);
        let settings = AdjustSettings::default()
            .with_move_share(affordable.clamp(0.0, useful))
            .with_max_distance(f32::INFINITY)
            .with_max_angle(MOST_ASKEW)
            .scaled(library.space.metre);
        let before = std::mem::replace(&mut self.root, step.root);
        adjust_root(&mut self.root, &settings, self.steering.root(), step.motion, dt)?;
        clamp_root(&mut self.root, &settings, self.steering.root())?;
        let correction = self.root.position.distance(step.root.position);
        self.allowance +=
            CORRECTION_BUDGET * self.root.position.distance(before.position) - correction;
        Ok(correction)
    }

    /// Samples the clip and adds the transitions. One that begins now starts from the old clip.
    fn play(
        &mut self,
        library: &Library,
        step: &Step,
        dt: Duration,
        pose: &mut Pose,
    ) -> Result<()> {
        let (new, shown) = (step.playhead, step.jumped_from.unwrap_or(step.playhead));
        library.sample(shown, shown.time, pose)?;
        self.inertializer.step(HALF_LIFE, dt, pose)?;
        let Some(old) = step.jumped_from else { return Ok(()) };

        // Each side is seen from its root at the jump, so that a change of speed is smoothed too.
        let (before, after) = (old.time.saturating_sub(SPAN), new.time + SPAN);
        let moments = [(old, before), (old, old.time), (new, new.time), (new, after)];
        for ((at, time), sample) in moments.into_iter().zip(&mut self.samples) {
            library.sample(at, time, sample)?;
        }
        Ok(self.inertializer.transition(self.samples.each_ref(), SPAN)?)
    }
}
