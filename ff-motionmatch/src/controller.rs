//! Steering, matching and root correction in one call.

use core::time::Duration;

use glam::{Quat, Vec3};

use crate::adjust::closed;
use crate::catch_up::Pace;
use crate::rest::Rest;
use crate::setters::setters;
use crate::{
    AdjustSettings, CatchUpSettings, DatabaseView, Error, Goal, Matcher, MatcherSettings, Root,
    Steering,
};
use crate::{SteeringSettings, Step, TagFilter, Trajectory, adjust_root, check, clamp_root};

/// The half-life, in seconds, with which clips slow down and speed up.
const SLOWING: f32 = 0.15;

/// The settings of a [`Controller`]'s parts.
///
/// The defaults differ from those of the parts on their own. A controller rations its correction,
/// so it can correct faster, and it leaves a character behind rather than drag it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct ControllerSettings {
    /// How quickly it answers the stick. Its `up` and `forward` are replaced by the database's.
    /// By default its `dead_zone` is 0, since the one below suits any unit.
    pub steering: SteeringSettings,
    /// A wanted velocity slower than this share of the clips' usual speed counts as zero. Zero or
    /// more; default 0.02.
    pub dead_zone: f32,
    /// How eagerly it searches and jumps. By default `keep_share` and `keep_bias` are 0.15.
    pub matcher: MatcherSettings,
    /// How the animation is kept near the steered place. By default `move_share` is 0.4,
    /// `max_angle` 0.35 rad and `max_distance` 10 km. Set that to 0.5 if staying with the game's
    /// position matters more than planted feet.
    pub adjust: AdjustSettings,
    /// How much of the gap to the steered place it tries to close.
    pub catch_up: CatchUpSettings,
}

impl Default for ControllerSettings {
    fn default() -> ControllerSettings {
        let adjust = AdjustSettings::default();
        Self {
            steering: SteeringSettings::default().with_dead_zone(0.0),
            dead_zone: 0.02,
            matcher: MatcherSettings::default().with_keep_share(0.15).with_keep_bias(0.15),
            // Not infinite, which JSON cannot store.
            adjust: adjust.with_move_share(0.4).with_max_angle(0.35).with_max_distance(1e4),
            catch_up: CatchUpSettings::default(),
        }
    }
}

impl ControllerSettings {
    setters! {
        with_steering => steering: SteeringSettings,
        with_dead_zone => dead_zone: f32,
        with_matcher => matcher: MatcherSettings,
        with_adjust => adjust: AdjustSettings,
        with_catch_up => catch_up: CatchUpSettings,
    }

    /// Multiplies every length by `factor`: 100 for centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        self.with_steering(self.steering.scaled(factor)).with_adjust(self.adjust.scaled(factor))
    }
}

/// What the game wants of one [`Controller::step`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ControllerInput<'a> {
    /// The wanted velocity in world space.
    pub velocity: Vec3,
    /// The way to face in world space. Default `None`, for the way of the velocity.
    pub facing: Option<Vec3>,
    /// As [`Goal::custom`]. Default empty.
    pub custom: &'a [f32],
    /// Which rows may be played. Default all.
    pub filter: TagFilter,
}

impl<'a> ControllerInput<'a> {
    /// A velocity to reach, with any row.
    pub fn new(velocity: Vec3) -> Self {
        Self { velocity, facing: None, custom: &[], filter: TagFilter::default() }
    }

    setters! {
        with_facing => facing: Option<Vec3>,
        with_custom => custom: &'a [f32],
        with_filter => filter: TagFilter,
    }
}

/// One character, steered by a stick. It is plain data: a copy is a snapshot.
///
/// It works in coordinates centred on the character, and adds up its travel in `f64`, so it moves
/// the same however far it is from the world's origin.
///
/// ```
/// # use core::time::Duration;
/// # use ff_motionmatch::{glam::*, *};
/// # fn example(database: &Database, stick: Vec3) -> Result<(), Error> {
/// let (mut controller, settings) = (Controller::default(), ControllerSettings::default());
///
/// // Each frame:
/// let step = controller.step(database, &settings, &ControllerInput::new(stick), Duration::from_millis(16))?;
/// println!("Play clip {} at {:?}.", step.playhead.clip, step.playhead.time);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Controller {
    /// Chooses what plays. Use it to start a clip of your choice, or to force a search.
    pub matcher: Matcher,
    /// In the world's axes, with the character at the origin.
    steering: Steering,
    position: [f64; 3],
    rotation: Quat,
    /// The length of root correction that its travel has earned, and that is not yet spent.
    #[cfg_attr(feature = "serde", serde(default))]
    saved: f32,
    /// What collisions have pushed the steered place by since the last step.
    #[cfg_attr(feature = "serde", serde(default))]
    pushed: Vec3,
    /// The share of their speed that the clips have given up.
    #[cfg_attr(feature = "serde", serde(default))]
    slowed: f32,
    /// The velocity of the root's correction.
    #[cfg_attr(feature = "serde", serde(default))]
    drift: Vec3,
}

impl Controller {
    /// Moves on by `time_step`. The step's `root` and `motion` include the correction toward the
    /// steered place, so that `motion` is what fur, feet and physics should be given.
    pub fn step<'d>(
        &mut self,
        database: impl Into<DatabaseView<'d>>,
        settings: &ControllerSettings,
        input: &ControllerInput<'_>,
        time_step: Duration,
    ) -> Result<Step, Error> {
        let mut next = self.clone();
        let step = next.advance(database.into(), settings, input, time_step)?;
        *self = next;
        Ok(step)
    }

    /// Where the animated character is in the world, to the nearest `f32`.
    pub fn root(&self) -> Root {
        Root::new(Vec3::from(self.position.map(|part| part as f32)), self.rotation)
    }

    /// The same position in full, for a world that `f32` cannot hold.
    pub fn position(&self) -> [f64; 3] {
        self.position
    }

    /// Where the stick has taken the game's own idea of the character, in the world.
    pub fn steered_root(&self) -> Root {
        self.in_world(self.steering.root())
    }

    /// As [`Steering::predict`].
    pub fn predict(&self, times: &[f32]) -> Result<Trajectory, Error> {
        let mut trajectory = self.steering.predict(times)?;
        trajectory.iter_mut().for_each(|point| *point = self.in_world(*point));
        Ok(trajectory)
    }

    /// The velocity of the steered place, in world space.
    pub fn velocity(&self) -> Vec3 {
        self.steering.velocity()
    }

    /// Takes the `offset` by which the game's collisions pushed the steered place, and the velocity
    /// that they left. The character is held back too, so that it does not walk on through a wall.
    pub fn push(&mut self, offset: Vec3, velocity: Vec3) -> Result<(), Error> {
        check::vector("the offset", offset)?;
        self.steering.correct(self.steering.root().position + offset, velocity)?;
        self.pushed += offset;
        Ok(())
    }

    /// Puts it at rest at `root`, in the axes of `database`. The clip plays on.
    pub fn teleport<'d>(
        &mut self,
        database: impl Into<DatabaseView<'d>>,
        root: Root,
    ) -> Result<(), Error> {
        root.check("the root")?;
        let settings = in_axes_of(&database.into(), SteeringSettings::default());
        self.steering.teleport(&settings, Root::new(Vec3::ZERO, root.rotation))?;
        self.position = root.position.to_array().map(f64::from);
        (self.rotation, self.pushed, self.drift) =
            (root.rotation.normalize(), Vec3::ZERO, Vec3::ZERO);
        Ok(())
    }

    fn advance(
        &mut self,
        database: DatabaseView<'_>,
        settings: &ControllerSettings,
        input: &ControllerInput<'_>,
        time_step: Duration,
    ) -> Result<Step, Error> {
        check::not_negative("`dead_zone`", settings.dead_zone)?;
        let (mut steering, pace) = (in_axes_of(&database, settings.steering), Pace::of(&database));
        if steering.dead_zone >= 0.0 {
            steering.dead_zone =
                steering.dead_zone.max(settings.dead_zone * pace.speed.unwrap_or(0.0));
        }
        self.steering.step(&steering, input.velocity, input.facing, time_step)?;
        let limits = settings.catch_up.limits(pace, self.steering.velocity().length())?;
        let target = self.steering.root();
        let mut trajectory = self.steering.predict(database.trajectory_times())?;
        limits.bring_within_reach(target.position, &mut trajectory);
        let (catch_up, speed) = (&settings.catch_up, self.steering.velocity().length());
        let wanted = Some(database.ground().flatten(input.velocity).length())
            .filter(|&it| it > steering.dead_zone);
        let is_facing = self.rotation.angle_between(target.rotation)
            < settings.adjust.max_angle.min(limits.angle) * 0.9
            || input.facing.is_none();
        let rest = Rest::at(speed, pace)
            .filter(|_| catch_up.rests && wanted.is_none() && is_facing && input.custom.is_empty());
        // A slow walk stops slowly too, and is back to its own pace once it stands.
        let share = wanted
            .zip(pace.walk)
            .map(|(wanted, walk)| (wanted.max(speed) / walk).clamp(catch_up.slowest, 1.0));
        let slowed = share.map_or(
            if self.matcher.is_resting() || speed == 0.0 { 0.0 } else { self.slowed },
            |share| 1.0 - share,
        );
        self.slowed += (slowed - self.slowed) * closed(SLOWING, time_step);
        let share = 1.0 - self.slowed.clamp(0.0, 0.99);
        let stride = libm::powf(share, catch_up.by_stride);
        trajectory.iter_mut().for_each(|point| point.position /= share);
        let before = Root::new(Vec3::ZERO, self.rotation);
        let goal = Goal::new(before, &trajectory).with_custom(input.custom);
        let goal = goal.with_filter(input.filter);
        let played =
            time_step - time_step.min(Duration::from_secs(3600)).mul_f32(1.0 - share / stride);
        let mut step = self.matcher.advance(database, &settings.matcher, &goal, rest, played)?;
        (step.rate, step.stride) = (share / stride, stride);
        step.root.position *= stride;
        step.motion.position *= stride;

        let (mut after, moved) = (step.root, step.motion.position.length());
        let gap = after.position.distance(target.position);
        settings.adjust.check()?;
        let share = limits.move_share(settings.adjust.move_share, self.saved, moved, gap);
        let adjust = settings
            .adjust
            .with_move_share(share)
            .with_max_angle(settings.adjust.max_angle.min(limits.angle));
        adjust_root(&mut after, &adjust, target, step.motion, time_step)?;
        after.position = limits.unhurried(after.position, moved, time_step.as_secs_f32());
        if catch_up.smoothing > 0.0 && !time_step.is_zero() {
            let (seconds, eased) = (time_step.as_secs_f32(), closed(catch_up.smoothing, time_step));
            self.drift = self.drift.lerp((after.position - step.root.position) / seconds, eased);
            // A clip that stands quite still must not be slid at all.
            self.drift = self.drift.clamp_length_max(4.0 * moved / seconds);
            after.position = step.root.position + self.drift * seconds;
        }
        let corrected = after.position.distance(step.root.position);
        self.saved = limits.saved_after(self.saved, after.position.length(), corrected);

        // These two may slide the feet, and are not held to the budget.
        clamp_root(&mut after, &adjust, target)?;
        let outward = core::mem::take(&mut self.pushed).normalize_or_zero();
        let past_wall = (target.position - after.position).dot(outward) - limits.reach / 2.0;
        after.position += outward * past_wall.max(0.0);
        step.correction = after.position.distance(step.root.position);

        self.steering.shift(-after.position)?;
        for (position, travel) in self.position.iter_mut().zip(after.position.to_array()) {
            *position += f64::from(travel);
        }
        self.rotation = after.rotation;
        (step.root, step.motion) = (self.root(), before.inverse() * after);
        step.root.check("the root reached")?;
        Ok(step)
    }

    fn in_world(&self, root: Root) -> Root {
        let part = |axis: usize| (self.position[axis] + f64::from(root.position[axis])) as f32;
        Root::new(Vec3::new(part(0), part(1), part(2)), root.rotation)
    }
}

fn in_axes_of(database: &DatabaseView<'_>, settings: SteeringSettings) -> SteeringSettings {
    let ground = database.ground();
    settings.with_up(ground.up).with_forward(ground.forward)
}
