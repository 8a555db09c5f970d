//! Steers a character that has only a few loops: which to blend, how fast, and when each foot is down.
//!
//! With so little data there is nothing to search. The root follows the stick along a curve that the
//! body can walk, and the loops are fitted to it: by play rate and stride length within a gait, and by
//! a blend in phase between gaits. A turn on the spot is walked too, at the speed of the outermost foot.

mod footstep;
mod path;
mod settings;

use core::time::Duration;

use glam::{Vec2, Vec3};

use crate::root::{Ground, Place, shortest};
use crate::{Error, Root, check};
pub use footstep::Footstep;
use footstep::Leg;
use path::{Follower, Path};
pub use settings::{GaitSettings, GaitTiming};

const MAX_GAITS: usize = 8;
const MAX_LEGS: usize = 8;
/// The phase wraps here, which is a whole number of loops of one to four strides.
const STRIDES: f32 = 12.0;
/// The most seconds in one substep, and in one step.
const SUBSTEP: f32 = 1.0 / 120.0;
const LONGEST_STEP: f32 = 2.0;
/// The share of a change in speed that is made by play rate, as an exponent. The stride does the rest.
const BY_RATE: f32 = 0.55;
/// The least play rate, and the longest stride, as shares of the loop's own.
const SLOWEST: f32 = 0.7;
const LONGEST_STRIDE: f32 = 1.2;
/// The ratio past the speed between two gaits at which it changes.
const HYSTERESIS: f32 = 1.08;

/// What the game wants of one [`GaitController::step`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct GaitInput<'a> {
    /// The wanted velocity in world space.
    pub velocity: Vec3,
    /// The way to face in world space, for strafing. Default `None`, for the way that it goes.
    pub facing: Option<Vec3>,
    /// For each leg, how far its planted foot is from where it belongs: 1 calls for a step, even at a
    /// standstill. `ff-kinematics` gives this. Default empty, for none.
    pub strains: &'a [f32],
}

impl<'a> GaitInput<'a> {
    /// A velocity to reach.
    pub fn new(velocity: Vec3) -> Self {
        Self { velocity, ..Self::default() }
    }

    crate::setters::setters! {
        with_facing => facing: Option<Vec3>,
        with_strains => strains: &'a [f32],
    }
}

/// What to play after one [`GaitController::step`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GaitStep {
    /// Where the character is in the world.
    pub root: Root,
    /// How it moved in this step, in its last character space.
    pub motion: Root,
    /// Its velocity, in character space.
    pub velocity: Vec3,
    /// The radians a second at which it turns, about up.
    pub turn_rate: f32,
    /// The radians by which its hips should turn toward the way that it strafes.
    pub twist: f32,
    /// One for each gait. The idle has what is left of 1.
    pub weights: heapless::Vec<f32, MAX_GAITS>,
    /// Where to sample them, in strides.
    pub phase: f32,
    /// What the blended pose's strides must be multiplied by.
    pub stride: f32,
    /// One for each leg.
    pub feet: heapless::Vec<Footstep, MAX_LEGS>,
}

/// One character, steered through a few loops. It is plain data: a copy is a snapshot.
///
/// ```
/// # use core::time::Duration;
/// # use ff_motionmatch::{glam::*, *};
/// // A walk of 1.2 m/s and 1 s, with the middle and the length of each foot's stance in strides.
/// let gaits = [GaitTiming::new(1.2, 1.0, [(0.7, 0.6), (0.2, 0.6)])];
/// let (mut controller, stick) = (GaitController::default(), GaitInput::new(Vec3::Z));
/// for _ in 0..100 {
///     let step = controller.step(&gaits, &GaitSettings::default(), &stick, Duration::from_millis(20))?;
///     assert!(step.feet.iter().any(|foot| foot.swing.is_none()));
/// }
/// assert!(controller.position()[2] > 1.0);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GaitController {
    position: [f64; 3],
    path: Path,
    gait: usize,
    /// Each gait's share of the moving, and the moving's share against the idle.
    shares: [Follower; MAX_GAITS],
    moving: Follower,
    /// The share by which the stride is hurried on, for a foot that is being left behind.
    hurry: Follower,
    is_stepping: bool,
    phase: f32,
    legs: [Leg; MAX_LEGS],
}

impl GaitController {
    /// Moves on by `time_step`, of which at most 2 s count. `gaits` are in order of speed.
    ///
    /// # Errors
    ///
    /// If there are no gaits or more than eight, they differ in their legs, or a number is unusable.
    pub fn step(
        &mut self,
        gaits: &[GaitTiming],
        settings: &GaitSettings,
        input: &GaitInput<'_>,
        time_step: Duration,
    ) -> Result<GaitStep, Error> {
        let ground = settings.check()?;
        GaitTiming::check(gaits)?;
        check::velocity(input.velocity)?;
        check::vector("the facing", input.facing.unwrap_or_default())?;
        check::each("strains", input.strains, "finite", |strain| strain.is_finite())?;
        self.gait = self.gait.min(gaits.len() - 1);

        let seconds = time_step.as_secs_f32().min(LONGEST_STEP);
        let substeps = libm::ceilf(seconds / SUBSTEP - 1e-3).max(1.0);
        let (before, mut travel, mut pace) = (self.path.heading(), Vec2::ZERO, Pace::default());
        for _ in 0..substeps as u32 {
            let wanted =
                (ground.flatten(input.velocity), input.facing.and_then(|it| ground.heading(it)));
            travel += self.path.advance(gaits, settings, wanted, seconds / substeps);
            pace = self.advance(gaits, settings, input.strains, seconds / substeps);
        }
        for (position, travel) in self.position.iter_mut().zip(ground.lift(travel).to_array()) {
            *position += f64::from(travel);
        }
        let motion = Place { position: Vec2::ZERO, heading: before }.until(Place {
            position: travel,
            heading: before + shortest(self.path.heading() - before),
        });
        let total: f32 = self.shares.iter().map(|share| share.value.max(0.0)).sum();
        let moving = self.moving.value.clamp(0.0, 1.0);
        let weight = |share: &Follower| {
            Some(moving * share.value / total).filter(|it| *it > 1e-3).unwrap_or(0.0).min(1.0)
        };
        let footstep =
            |(leg, own): (usize, &Leg)| own.footstep(self.footfall(gaits, leg).y, pace.cadence);
        Ok(GaitStep {
            root: self.root_on(ground),
            motion: ground.root(motion),
            velocity: ground.lift(self.path.own_velocity()),
            turn_rate: self.path.turn_rate(),
            twist: self.path.twist(),
            weights: self.shares[..gaits.len()].iter().map(weight).collect(),
            phase: self.phase,
            stride: (pace.stride / moving.max(0.1)).min(LONGEST_STRIDE / moving.max(0.7)),
            feet: self.legs[..gaits[0].legs()].iter().enumerate().map(footstep).collect(),
        })
    }

    /// Where it is in the world, in full.
    pub fn position(&self) -> [f64; 3] {
        self.position
    }

    /// Takes the `offset` by which the game's collisions pushed it, and the share of its speed that
    /// they left.
    ///
    /// # Errors
    ///
    /// If either is unusable.
    pub fn push(&mut self, offset: Vec3, speed_share: f32) -> Result<(), Error> {
        check::vector("the offset", offset)?;
        check::require((0.0..=1.0).contains(&speed_share), "the share of speed", "from 0 to 1")?;
        self.position.iter_mut().zip(offset.to_array()).for_each(|(at, by)| *at += f64::from(by));
        self.path.slow(speed_share);
        Ok(())
    }

    /// Puts it at rest at `root`.
    ///
    /// # Errors
    ///
    /// If that or a setting is unusable.
    pub fn teleport(&mut self, settings: &GaitSettings, root: Root) -> Result<(), Error> {
        let ground = settings.check()?;
        root.check("the root")?;
        let path = Path::facing(ground.heading(root.rotation * ground.forward).unwrap_or(0.0));
        *self = Self { position: root.position.to_array().map(f64::from), path, ..Self::default() };
        Ok(())
    }

    fn root_on(&self, ground: Ground) -> Root {
        let facing = ground.root(Place { position: Vec2::ZERO, heading: self.path.heading() });
        Root { position: Vec3::from(self.position.map(|part| part as f32)), ..facing }
    }

    /// The gaits' mean of something, by their shares.
    fn mean<T: core::iter::Sum + core::ops::Mul<f32, Output = T>>(
        &self,
        gaits: &[GaitTiming],
        of: impl Fn(&GaitTiming) -> T,
    ) -> T {
        let share =
            |at: usize| self.shares[at].value.max(0.0) + if at == self.gait { 1e-6 } else { 0.0 };
        let total: f32 = (0..gaits.len()).map(share).sum();
        gaits.iter().enumerate().map(|(at, gait)| of(gait) * (share(at) / total)).sum()
    }

    /// The phase at which a leg is halfway through its stance, and that stance's share of a stride.
    fn footfall(&self, gaits: &[GaitTiming], leg: usize) -> Vec2 {
        let middle = |gait: &GaitTiming| gait.footfalls[leg].0 + gait.footfalls[leg].1 / 2.0;
        let own = middle(&gaits[self.gait]);
        let mean = self.mean(gaits, |gait| {
            Vec2::new(own + footstep::nearest(middle(gait) - own), gait.footfalls[leg].1)
        });
        mean * Vec2::new(1.0, footstep::KEPT)
    }

    fn advance(
        &mut self,
        gaits: &[GaitTiming],
        settings: &GaitSettings,
        strains: &[f32],
        seconds: f32,
    ) -> Pace {
        let speed = self.path.speed();
        let between = |slower: usize| {
            libm::sqrtf(gaits[slower].speed * gaits[slower + 1].speed)
                .min(2.0 * gaits[slower].speed)
        };
        if self.gait + 1 < gaits.len() && speed > between(self.gait) * HYSTERESIS {
            self.gait += 1;
        } else if self.gait > 0 && speed < between(self.gait - 1) / HYSTERESIS {
            self.gait -= 1;
        }
        for (at, share) in self.shares.iter_mut().enumerate() {
            share.follow(f32::from(at == self.gait), settings.blend_half_life, seconds);
        }

        // The outermost foot covers this much ground.
        let effort = libm::hypotf(speed, self.path.turn_rate() * settings.radius);
        let own = self.mean(gaits, |gait| Vec2::new(gait.speed * gait.period, gait.period));
        let ratio = effort * own.y / own.x;
        let rate = libm::powf(ratio, BY_RATE).max(ratio / LONGEST_STRIDE).max(SLOWEST);
        let strain = strains.iter().copied().fold(0.0, f32::max);
        let is_moving = effort > 0.04 * gaits[0].speed;
        self.moving.follow(
            (1.6 * effort / gaits[0].speed).min(1.0),
            settings.blend_half_life / 2.0,
            seconds,
        );

        let legs = 0..gaits[0].legs();
        let is_stepping =
            is_moving || strain > 1.0 || self.legs[legs.clone()].iter().any(Leg::is_swinging);
        if is_stepping && !self.is_stepping && self.moving.value < 0.05 {
            // The loops have no weight yet, so they can start with the foot that most needs to step.
            let first = legs.clone().max_by(|&a, &b| {
                strains.get(a).partial_cmp(&strains.get(b)).unwrap_or(core::cmp::Ordering::Equal)
            });
            let footfall = first.map_or(Vec2::ZERO, |leg| self.footfall(gaits, leg));
            self.phase = (footfall.x + footfall.y / 2.0 + 0.36 * (1.0 - footfall.y) + 2.0) % 1.0;
        }
        self.is_stepping = is_stepping;
        self.hurry.follow(
            (strain / footstep::OVERSTRAIN - 1.0).clamp(0.0, 0.3),
            settings.blend_half_life * 0.7,
            seconds,
        );
        let cadence = rate * (1.0 + self.hurry.value.max(0.0)) / own.y;
        let (advance, is_reversed) =
            (if is_stepping { cadence * seconds } else { 0.0 }, self.path.is_reversed());
        self.phase = (self.phase + if is_reversed { STRIDES - advance } else { advance }) % STRIDES;
        for leg in legs {
            let footfall = self.footfall(gaits, leg);
            let past_middle = (self.phase - footfall.x) * if is_reversed { -1.0 } else { 1.0 };
            let may_lift = is_moving || strains.get(leg).is_some_and(|&strain| strain > 0.7);
            self.legs[leg].advance(past_middle, footfall.y, advance, may_lift);
        }
        Pace { cadence, stride: speed / (cadence * own.x) }
    }
}

#[derive(Default)]
struct Pace {
    /// In strides a second.
    cadence: f32,
    /// As a share of the loops' own.
    stride: f32,
}
