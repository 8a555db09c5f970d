//! A point that follows the stick on critically damped springs, and so knows its own future.

use core::ops::{Add, Mul, Sub};
use core::time::Duration;

use glam::Vec3;

use crate::root::{Ground, rotation_about, shortest};
use crate::setters::setters;
use crate::{Error, Root, Trajectory, check};

/// How many past places are kept, and how far apart in time.
const MEMORY: usize = 32;
const TICK: Duration = Duration::from_micros(62_500);
/// A critically damped spring let go from rest is halfway home when rate × time reaches this.
const HALFWAY: f32 = 1.678_347;
/// A wanted facing is about a unit long. One shorter than this is noise, and has no direction.
const SHORTEST_FACING: f32 = 1e-3;

/// How quickly a [`Steering`] answers the stick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct SteeringSettings {
    /// Seconds until half of a change in velocity is made. From 0.001 to 60; default 0.35.
    pub velocity_half_life: f32,
    /// Seconds until half of a turn is made. From 0.001 to 60; default 0.35.
    pub facing_half_life: f32,
    /// A wanted velocity slower than this counts as zero, so that what is left on a released stick
    /// neither moves nor turns the character. In lengths per second. Zero or more; default 0.005.
    pub dead_zone: f32,
    /// The axis of turns. Default +Y.
    pub up: Vec3,
    /// The facing of an unturned character. Default +Z.
    pub forward: Vec3,
}

impl Default for SteeringSettings {
    fn default() -> Self {
        Self {
            velocity_half_life: 0.35,
            facing_half_life: 0.35,
            dead_zone: 0.005,
            up: Vec3::Y,
            forward: Vec3::Z,
        }
    }
}

impl SteeringSettings {
    setters! {
        with_velocity_half_life => velocity_half_life: f32,
        with_facing_half_life => facing_half_life: f32,
        with_dead_zone => dead_zone: f32,
        with_up => up: Vec3,
        with_forward => forward: Vec3,
    }

    /// Multiplies every length by `factor`: 100 for centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        self.with_dead_zone(self.dead_zone * factor)
    }

    fn check(&self) -> Result<Ground, Error> {
        for (name, half_life) in [
            ("`velocity_half_life`", self.velocity_half_life),
            ("`facing_half_life`", self.facing_half_life),
        ] {
            check::require((0.001..=60.0).contains(&half_life), name, "from 0.001 to 60 seconds")?;
        }
        check::not_negative("`dead_zone`", self.dead_zone)?;
        Ground::new(self.up, self.forward)
    }
}

/// The game's own idea of where the character is, moved by stick input. The springs are solved
/// exactly, so it goes where it predicted at any frame rate. A new one rests at the origin.
///
/// ```
/// # use core::time::Duration;
/// # use ff_motionmatch::{glam::*, *};
/// let mut steering = Steering::default();
/// steering.step(&SteeringSettings::default(), Vec3::Z * 2.0, None, Duration::from_secs(2))?;
/// let ahead = steering.predict(&[1.0])?[0].position - steering.root().position;
/// assert!(ahead.abs_diff_eq(Vec3::Z * 2.0, 0.05));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Steering {
    /// Those of the last step, by which it predicts.
    settings: SteeringSettings,
    position: Vec3,
    velocity: Spring<Vec3>,
    heading: Spring<f32>,
    /// Positions and headings one tick apart, newest first.
    past: [(Vec3, f32); MEMORY],
    since_tick: Duration,
}

impl Steering {
    /// Moves on by `time_step` toward a `velocity` in world space. With no `facing` it turns the way of
    /// that velocity, and finishes its last turn when the velocity is within the dead zone, or the
    /// facing is shorter than 0.001.
    pub fn step(
        &mut self,
        settings: &SteeringSettings,
        velocity: Vec3,
        facing: Option<Vec3>,
        time_step: Duration,
    ) -> Result<(), Error> {
        let ground = settings.check()?;
        check::velocity(velocity)?;
        check::vector("the facing", facing.unwrap_or_default())?;
        let (way, shortest_way) =
            facing.map_or((velocity, settings.dead_zone), |facing| (facing, SHORTEST_FACING));
        // A falling character's velocity is long, and its level part may still be noise.
        let way = Some(way).filter(|&way| ground.flatten(way).length() >= shortest_way);
        let mut next = Self { settings: *settings, ..self.clone() };
        next.velocity.goal =
            if velocity.length() < settings.dead_zone { Vec3::ZERO } else { velocity };
        let goal = way.and_then(|way| ground.heading(way)).unwrap_or(self.heading.goal);
        next.heading.value = shortest(self.heading.value);
        next.heading.goal = next.heading.value + shortest(goal - next.heading.value);
        next.remember(time_step);
        let (position, velocity, heading) = next.after(time_step.as_secs_f32());
        check::vector("the position reached", position)?;
        *self = Self { position, velocity, heading, ..next };
        Ok(())
    }

    /// Where it will be at `times` in seconds from now if the stick stays as it is. Negative times
    /// give where it was: two seconds are remembered, and a straight line leads into them.
    pub fn predict(&self, times: &[f32]) -> Result<Trajectory, Error> {
        let up = self.settings.check()?.up;
        Trajectory::from_fn(times, |time| {
            let (position, heading) = if time < 0.0 { self.before(-time) } else { self.at(time) };
            Root::new(position, rotation_about(up, heading))
        })
    }

    /// Where it is now, in world space.
    pub fn root(&self) -> Root {
        let up = self.settings.up.normalize_or(Vec3::Y);
        Root::new(self.position, rotation_about(up, self.heading.value))
    }

    /// Its velocity now, in world space.
    pub fn velocity(&self) -> Vec3 {
        self.velocity.value
    }

    /// Takes the position and velocity that the game's collisions left.
    pub fn correct(&mut self, position: Vec3, velocity: Vec3) -> Result<(), Error> {
        check::vector("the position", position)?;
        check::velocity(velocity)?;
        (self.position, self.velocity.value) = (position, velocity);
        Ok(())
    }

    /// Moves it and its past by `offset`, as when the game moves the world's origin.
    pub fn shift(&mut self, offset: Vec3) -> Result<(), Error> {
        check::vector("the offset", offset)?;
        check::vector("the position reached", self.position + offset)?;
        self.position += offset;
        self.past.iter_mut().for_each(|(position, _)| *position += offset);
        Ok(())
    }

    /// Puts it at rest at `root`, as if it had always been there.
    pub fn teleport(&mut self, settings: &SteeringSettings, root: Root) -> Result<(), Error> {
        let ground = settings.check()?;
        root.check("the root")?;
        let heading = ground.heading(root.rotation * ground.forward).unwrap_or(0.0);
        *self = Self {
            position: root.position,
            heading: Spring { value: heading, rate: 0.0, goal: heading },
            past: [(root.position, heading); MEMORY],
            settings: *settings,
            ..Self::default()
        };
        Ok(())
    }

    fn after(&self, time: f32) -> (Vec3, Spring<Vec3>, Spring<f32>) {
        let (velocity, travel) = self.velocity.after(self.settings.velocity_half_life, time);
        let (heading, _) = self.heading.after(self.settings.facing_half_life, time);
        (self.position + travel, velocity, heading)
    }

    fn at(&self, time: f32) -> (Vec3, f32) {
        let (position, _, heading) = self.after(time);
        (position, heading.value)
    }

    /// Notes the places at the ticks within the coming step.
    fn remember(&mut self, time_step: Duration) {
        let elapsed = self.since_tick.as_nanos() + time_step.as_nanos();
        let ticks = (elapsed / TICK.as_nanos()).min(MEMORY as u128) as usize;
        self.since_tick = Duration::from_nanos((elapsed % TICK.as_nanos()) as u64);
        self.past.rotate_right(ticks);
        for age in 0..ticks {
            let time = time_step.saturating_sub(self.since_tick + TICK * age as u32);
            self.past[age] = self.at(time.as_secs_f32());
        }
    }

    fn before(&self, age: f32) -> (Vec3, f32) {
        let newest = self.since_tick.as_secs_f32();
        let (later, earlier, fraction) = if age < newest {
            ((self.position, self.heading.value), self.past[0], age / newest)
        } else {
            let ticks = (age - newest) / TICK.as_secs_f32();
            let tick = (ticks as usize).min(MEMORY - 2);
            (self.past[tick], self.past[tick + 1], ticks - tick as f32)
        };
        let turn = shortest(earlier.1 - later.1) * fraction.min(1.0);
        (later.0 + (earlier.0 - later.0) * fraction, later.1 + turn)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Spring<T> {
    value: T,
    rate: T,
    goal: T,
}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Spring<T> {
    /// The spring `time` later, and the integral of its value until then.
    fn after(self, half_life: f32, time: f32) -> (Self, T) {
        // value(t) = goal + (offset + slope t) exp(−damping t)
        let damping = HALFWAY / half_life;
        let offset = self.value - self.goal;
        let slope = self.rate + offset * damping;
        let left = libm::expf(-damping * time);
        let faded = -libm::expm1f(-damping * time) / damping;
        let value = self.goal + offset * left + slope * (time * left);
        let rate = self.rate * left - slope * (damping * time * left);
        let integral =
            self.goal * time + offset * faded + slope * ((faded - time * left) / damping);
        (Self { value, rate, goal: self.goal }, integral)
    }
}
