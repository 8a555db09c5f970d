//! One character's springs, and their frame.

use core::time::Duration;

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use super::SpringsView;
#[cfg(feature = "alloc")]
use super::alloc::{vec, vec::Vec};
use super::asset::UNMOVED;
use super::path::{Pace, Path};
use super::spring::TICK_RATE;
use super::tick::{self, Tick};
use crate::setters::setters;
use crate::{Error, check};

/// Rounded down, so that a frame of two ticks never has only one.
const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICK_RATE as u64);
/// The most of a frame that is simulated. The springs sit out the start of a longer one.
const MAX_STEP: Duration = Duration::from_millis(250);

#[cfg(feature = "alloc")]
type Owned = Vec<Particle>;
#[cfg(not(feature = "alloc"))]
type Owned = [Particle; 0];

/// What surrounds the springs in one frame, in this frame's model space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SpringInput {
    /// This frame's model-to-world transform in last frame's model space. Default: the identity.
    pub motion: Affine3A,
    /// The air's velocity. Default: zero.
    pub wind: Vec3,
    /// A point on the ground, and its normal. No tip swings lower into it than it is animated.
    /// Default: none.
    pub ground: Option<(Vec3, Vec3)>,
}

impl SpringInput {
    setters!(with_motion => motion: Affine3A, with_wind => wind: Vec3, with_ground => ground: Option<(Vec3, Vec3)>);
}

/// One joint's or collider's share of a [`SpringState`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Particle {
    /// The joint's offset from the spring above it, and its bone; or a collider's ends. As animated.
    pub(super) paths: [Path; 2],
    /// At the last tick: the bone's ends, and where its spring wanted the tip.
    pub(super) head: Vec3A,
    pub(super) tip: Vec3A,
    pub(super) goal: Vec3A,
    /// Where the animation had the joint then.
    pub(super) animated: Vec3A,
    /// How far the tip went through the world in it.
    pub(super) travel: Vec3A,
    /// The bone's turn from the animation, at the last two ticks.
    pub(super) turns: [Quat; 2],
    /// The latest before it was normalised, with 2 over its squared length. Its children need not wait
    /// for the square root.
    pub(super) raw_turn: (Quat, f32),
    /// The move from the animation that the last frame showed.
    pub(super) shown: Affine3A,
}

/// One character's springs. A clone is a snapshot.
///
/// `S` holds the [`Particle`]s: a `Vec` by default, or an array or a slice of yours.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SpringState<S = Owned> {
    clock: Clock,
    particles: S,
}

/// The part of the state that belongs to no one joint.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Clock {
    started: bool,
    teleporting: bool,
    since_tick: Duration,
    /// The seconds of the last frame that took any.
    seconds: f32,
    /// The model's origin and its turn, on their way to this frame's.
    root: [Path; 2],
    /// The last tick's model space, in this frame's.
    at_tick: (Quat, Vec3A),
}

#[cfg(feature = "alloc")]
impl SpringState {
    /// Springs that start at rest on the first pose.
    pub fn new<'s>(springs: impl Into<SpringsView<'s>>) -> Self {
        Self {
            clock: Clock::default(),
            particles: vec![Particle::default(); springs.into().particle_count()],
        }
    }
}

impl<S: AsRef<[Particle]> + AsMut<[Particle]>> SpringState<S> {
    /// The same, in memory of yours.
    ///
    /// # Errors
    ///
    /// Unless `buffer` has [`particle_count`](SpringsView::particle_count) entries.
    pub fn in_buffer<'s>(springs: impl Into<SpringsView<'s>>, buffer: S) -> Result<Self, Error> {
        check::length("buffer", buffer.as_ref().len(), springs.into().particle_count())?;
        Ok(Self { clock: Clock::default(), particles: buffer })
    }

    /// Says that the character has been put somewhere else. The next step ignores its `motion` and the
    /// change in its pose, and the springs swing on as they were.
    pub fn teleport(&mut self) {
        self.clock.teleporting = true;
    }

    /// Puts the springs at rest on the next step's pose.
    pub fn reset(&mut self) {
        self.clock = Clock::default();
    }

    /// Swings the joints of a model `pose` that is fresh from the animation.
    ///
    /// # Errors
    ///
    /// If a length is wrong, or the input or a joint that the springs read is not finite. Nothing is then
    /// changed.
    pub fn step<'s>(
        &mut self,
        springs: impl Into<SpringsView<'s>>,
        input: &SpringInput,
        time_step: Duration,
        pose: &mut [Affine3A],
    ) -> Result<(), Error> {
        self.clock.step(self.particles.as_mut(), springs.into(), input, time_step, pose)
    }
}

impl Clock {
    fn step(
        &mut self,
        particles: &mut [Particle],
        springs: SpringsView<'_>,
        input: &SpringInput,
        time_step: Duration,
        pose: &mut [Affine3A],
    ) -> Result<(), Error> {
        check::length("state", particles.len(), springs.particle_count())?;
        check::length("pose", pose.len(), springs.movers.len())?;
        check::point("wind", input.wind)?;
        let ground = input
            .ground
            .map(|(point, normal)| (point.into(), normal.normalize_or(Vec3::NAN).into()));
        let is_ground =
            |(point, normal): (Vec3A, Vec3A)| check::in_range(point.into()) && normal.is_finite();
        check::input(
            ground.is_none_or(is_ground),
            "ground",
            "a finite point, and a normal that is not zero",
        )?;
        let back =
            (input.motion != Affine3A::IDENTITY).then(|| undone(&input.motion)).transpose()?;
        let read = springs
            .joints
            .iter()
            .map(|it| it.joint)
            .chain(springs.colliders.iter().map(|it| it.joint));
        read.into_iter().try_for_each(|joint| check::sound_transform(joint, &pose[joint]))?;

        let is_cut = core::mem::take(&mut self.teleporting) || !self.started;
        let seconds = time_step.as_secs_f32();
        let pace = if is_cut { Pace::Cut } else { Pace::new(seconds, self.seconds) };
        if !core::mem::replace(&mut self.started, true) {
            particles.fill(Particle::default());
        }
        read_pose(springs, pose, pace, particles);
        self.seconds = if seconds > 0.0 && !is_cut { seconds } else { self.seconds };
        if is_cut {
            // Time stands still for the jump, so the character comes out of it at the speed that it had.
            carry_to(springs, 0.0, particles);
            self.at_tick = (
                Quat::IDENTITY,
                -self.root[0].change * (self.since_tick.as_secs_f32() / self.seconds.max(1e-9)),
            );
        } else {
            self.follow_root(back, pace);
            self.run(springs, (input.wind.into(), ground), time_step, particles);
        }
        if !particles
            .iter()
            .map(|it| it.travel + it.goal + it.turns[1].xyz().to_vec3a())
            .sum::<Vec3A>()
            .is_finite()
        {
            // Inputs that are each in range have overflowed together.
            *self = Self::default();
            particles.fill(Particle::default());
            return Ok(());
        }
        write_pose(springs, self.since_tick.div_duration_f32(TICK), particles, pose);
        Ok(())
    }

    /// `back` goes from last frame's model space to this one's.
    fn follow_root(&mut self, back: Option<(Quat, Vec3A)>, pace: Pace) {
        if let Some((turn, shift)) = back {
            self.at_tick = ((turn * self.at_tick.0).normalize(), turn * self.at_tick.1 + shift);
            (self.root[0].end, self.root[0].change) = (shift, turn * self.root[0].change);
            self.root[1].end = Vec3A::from(turn.xyz()) / turn.w.max(1e-3);
        }
        self.root.iter_mut().for_each(|path| path.move_to(Vec3A::ZERO, pace));
    }

    /// The model space when this share of the frame is still to come, in this frame's.
    fn space(&self, left: f32) -> (Quat, Vec3A) {
        (
            Quat::from_vec4(self.root[1].before(left).extend(1.0).normalize()),
            self.root[0].before(left),
        )
    }

    /// Runs the ticks that fall in this frame. They fall at the same times at any frame rate.
    fn run(
        &mut self,
        springs: SpringsView<'_>,
        (wind, ground): (Vec3A, Option<(Vec3A, Vec3A)>),
        time_step: Duration,
        particles: &mut [Particle],
    ) {
        let seconds = time_step.as_secs_f32();
        if time_step > MAX_STEP {
            let left = MAX_STEP.as_secs_f32() / seconds;
            carry_to(springs, left, particles);
            self.at_tick = self.space(left);
        }
        self.since_tick += time_step.min(MAX_STEP);
        while self.since_tick >= TICK {
            self.since_tick -= TICK;
            let left = (self.since_tick.as_secs_f32() / seconds).min(1.0);
            let (now, then) = (self.space(left), self.at_tick);
            let into = now.0.conjugate();
            let carry = (now != then).then(|| Affine3A {
                matrix3: Mat3A::from_quat(into * then.0),
                translation: into * (then.1 - now.1),
            });
            let ground = ground.map(|(point, normal)| (into * (point - now.1), into * normal));
            tick::run(
                springs,
                &Tick { left, carry, air: wind / TICK_RATE as f32, ground },
                particles,
            );
            self.at_tick = now;
        }
    }
}

/// The turn and the shift that undo a motion.
fn undone(motion: &Affine3A) -> Result<(Quat, Vec3A), Error> {
    let is_sound =
        check::sound_transform(0, motion).is_ok() && motion.matrix3.determinant().abs() > 1e-12;
    check::input(is_sound, "motion", "finite and invertible")?;
    let turn = Quat::from_mat3a(&motion.matrix3).normalize().conjugate();
    let turn = if turn.w < 0.0 { -turn } else { turn };
    Ok((turn, turn * -motion.translation))
}

fn read_pose(springs: SpringsView<'_>, pose: &[Affine3A], pace: Pace, particles: &mut [Particle]) {
    let (tips, colliders) = particles.split_at_mut(springs.joints.len());
    for (Particle { paths, .. }, joint) in tips.iter_mut().zip(springs.joints) {
        let own = &pose[joint.joint];
        let above = joint
            .parent
            .map_or(Vec3A::ZERO, |parent| pose[springs.joints[parent].joint].translation);
        paths[0].move_to(own.translation - above, pace);
        paths[1].move_to(own.matrix3 * Vec3A::from(joint.bone), pace);
    }
    for (Particle { paths, .. }, collider) in colliders.iter_mut().zip(springs.colliders) {
        for (path, end) in paths.iter_mut().zip(collider.ends) {
            path.move_to(pose[collider.joint].transform_point3a(end.into()), pace);
        }
    }
}

/// Puts the bones, turned as they are, on the animation when this share of the frame is still to come.
fn carry_to(springs: SpringsView<'_>, left: f32, particles: &mut [Particle]) {
    for (index, joint) in springs.joints.iter().enumerate() {
        let (origin, above) = joint.parent.map_or((Vec3A::ZERO, Quat::IDENTITY), |it| {
            (particles[it].head, particles[it].turns[1])
        });
        let own = &mut particles[index];
        let [offset, bone] = own.paths.map(|path| path.before(left));
        own.head = origin + above * offset;
        (own.goal, own.tip) = (
            own.head + bone.lerp(above * bone, joint.spring.follow),
            own.head + own.turns[1] * bone,
        );
    }
}

/// Shows each turn as it was one tick ago, `share` of the way between the last two.
fn write_pose(
    springs: SpringsView<'_>,
    share: f32,
    particles: &mut [Particle],
    pose: &mut [Affine3A],
) {
    let first = springs.joints.first().map_or(pose.len(), |first| first.joint);
    for (index, (own, &mover)) in pose.iter_mut().zip(springs.movers).enumerate().skip(first) {
        if mover == UNMOVED {
            continue;
        }
        let (mover, joint) = (usize::from(mover), &springs.joints[usize::from(mover)]);
        if joint.joint == index {
            let [before, latest] = particles[mover].turns;
            let matrix3 = matrix_of(before, latest, share);
            let head = joint.parent.map_or(own.translation, |it| {
                particles[it].shown.transform_point3a(own.translation)
            });
            particles[mover].shown =
                Affine3A { matrix3, translation: head - matrix3 * own.translation };
        }
        *own = particles[mover].shown * *own;
    }
}

/// The rotation `share` of the way between two that are close, with no square root.
#[inline(always)]
fn matrix_of(before: Quat, latest: Quat, share: f32) -> Mat3A {
    let turn = before * (1.0 - share) + latest * share.copysign(before.dot(latest));
    let axis = Vec3A::from_vec4(turn.into());
    let scaled = axis * (2.0 / turn.length_squared());
    let (diagonal, skew) = (1.0 - axis.dot(scaled), scaled * turn.w);
    let column = |unit: Vec3A, part: f32| unit * diagonal + scaled * part + skew.cross(unit);
    Mat3A::from_cols(column(Vec3A::X, axis.x), column(Vec3A::Y, axis.y), column(Vec3A::Z, axis.z))
}
