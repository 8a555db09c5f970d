//! Inertialized transitions: cut to the new animation at once, and let the difference die away.

#[cfg(feature = "alloc")]
use alloc::{vec, vec::Vec};
use core::time::Duration;

use glam::{Affine3A, Vec3};

use crate::rotation::{exp, log};
use crate::{Error, PoseMut, PoseView, SkeletonView, check, model};

/// A half-life for [`Inertializer::step`] that suits walking and running, in seconds.
pub const TRANSITION_HALF_LIFE: f32 = 0.1;
/// A span for [`Inertializer::transition`]: short against a stride, and long against rounding.
pub const TRANSITION_SPAN: Duration = Duration::from_millis(10);

/// Rate times half-life: the root of (1 + x)·e⁻ˣ = ½.
const HALVING: f32 = 1.678_347;
/// The half-life of the hips' place, over that of the pose. A body cannot change speed as a limb does.
const HEAVINESS: f32 = 2.2;
/// In seconds. Anything shorter is a plain cut.
const SHORTEST_HALF_LIFE: f32 = 1e-6;
const LONGEST_HALF_LIFE: f32 = 3600.0;

/// How far one joint still is from its animation, and how fast that is changing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JointOffset {
    translation: Spring,
    /// An axis times an angle, in the parent's space.
    rotation: Spring,
    scale: Spring,
    /// Whether its translation has the body's change of speed in it.
    #[cfg_attr(feature = "serde", serde(default))]
    carries: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Spring {
    value: Vec3,
    velocity: Vec3,
}

impl Spring {
    /// Adds the jump in value and velocity between samples 1 and 2.
    fn absorb(self, [before, from, to, after]: [Vec3; 4], span: f32) -> Self {
        let velocity = self.velocity + ((from - before) - (after - to)) / span;
        Self { value: self.value + (from - to), velocity }
    }

    /// The exact path of a critically damped spring, so any steps reach the same place.
    fn decayed(self, rate: f32, seconds: f32, remaining: f32) -> Self {
        let drift = (self.velocity + self.value * rate) * (seconds * remaining);
        // Subnormal numbers are slow, and a spring that swung out of range could not step again.
        let held = |v: Vec3| {
            let limit = Vec3::splat(check::MAX_MAGNITUDE);
            Vec3::select(v.abs().cmplt(Vec3::splat(1e-15)), Vec3::ZERO, v.clamp(-limit, limit))
        };
        Self {
            value: held(self.value * remaining + drift),
            velocity: held(self.velocity * remaining - drift * rate),
        }
    }

    fn in_range(self) -> bool {
        check::in_range(self.value) && check::in_range(self.velocity)
    }
}

#[cfg(feature = "alloc")]
type Offsets = Vec<JointOffset>;
#[cfg(not(feature = "alloc"))]
type Offsets = &'static mut [JointOffset];

/// One character's transitions. Only the new animation is sampled while one fades, and another may
/// begin at any time: position and velocity stay continuous.
///
/// ```
/// # use core::time::Duration;
/// # use ff_rig::{glam::*, *};
/// let (mut old, new) = (Pose::identity(1), Pose::identity(1));
/// old.translations[0] = Vec3::Y;
/// let mut inertializer = Inertializer::new(1);
/// inertializer.transition([&old, &old, &new, &new], TRANSITION_SPAN)?;
///
/// // After one half-life, half of the jump is left.
/// let mut pose = new.clone();
/// inertializer.step(0.1, Duration::from_millis(100), &mut pose)?;
/// assert!((pose.translations[0].y - 0.5).abs() < 0.01);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Inertializer<S = Offsets> {
    offsets: S,
}

#[cfg(feature = "alloc")]
impl Inertializer {
    /// An inertializer with no transition under way.
    pub fn new(joint_count: usize) -> Self {
        Self { offsets: vec![JointOffset::default(); joint_count] }
    }
}

impl<S: AsMut<[JointOffset]>> Inertializer<S> {
    /// Keeps the state in your own array or slice, which has one entry per joint.
    pub fn in_buffer(offsets: S) -> Self {
        Self { offsets }
    }

    /// Ends every transition at once, as after a teleport or a camera cut.
    pub fn reset(&mut self) {
        self.offsets.as_mut().fill(JointOffset::default());
    }

    /// Begins a transition at the instant of the last [`step`](Self::step).
    ///
    /// The four poses are as sampled, in order of time: the old animation `span` ago and now, then
    /// the new one now and `span` later. [`TRANSITION_SPAN`] is a good span. For clips that
    /// travel, use [`transition_moving`](Self::transition_moving).
    ///
    /// # Errors
    ///
    /// If the lengths differ, a value is not finite, or `span` is zero.
    pub fn transition<'p>(
        &mut self,
        poses: [impl Into<PoseView<'p>>; 4],
        span: Duration,
    ) -> Result<(), Error> {
        absorb_all(self.offsets.as_mut(), poses.map(Into::into), span)
    }

    /// Begins a transition between clips that travel, and smooths the change of speed as well as
    /// the change of pose. Without that, a cut from a walk to a run jerks the whole body.
    ///
    /// The four poses are as for [`transition`](Self::transition), on the spot, and are used as
    /// scratch. `motions` are the root motions from the first to the second, and from the third to
    /// the fourth, as [`RootMotion::motion`](crate::RootMotion::motion) gives them. The `hips` take
    /// up the difference, and then ease back over the character's root, at under half the others' pace.
    ///
    /// # Errors
    ///
    /// As for [`transition`](Self::transition) and [`SkeletonView::carry_body`].
    pub fn transition_moving<'s, 'p>(
        &mut self,
        skeleton: impl Into<SkeletonView<'s>>,
        hips: usize,
        poses: [impl Into<PoseMut<'p>>; 4],
        motions: [Affine3A; 2],
        span: Duration,
    ) -> Result<(), Error> {
        let (skeleton, mut poses) = (skeleton.into(), poses.map(Into::into));
        motions.iter().try_for_each(|&motion| model::check_rigid("motions", motion))?;
        // Each pose, as it is seen from where the character stands at the cut.
        let places = [motions[0].inverse(), Affine3A::IDENTITY, Affine3A::IDENTITY, motions[1]];
        for (pose, place) in poses.iter_mut().zip(places) {
            skeleton.carry_body(hips, place, pose)?;
        }
        self.transition(poses.each_ref(), span)?;
        self.offsets
            .as_mut()
            .iter_mut()
            .skip(hips)
            .take(1)
            .for_each(|offset| offset.carries = true);
        Ok(())
    }

    /// Lets `time_step` pass, and adds what is left of the transitions to a freshly sampled `pose`.
    ///
    /// A jump between two still poses is halved after `half_life` seconds, and 1% is left after four.
    ///
    /// # Errors
    ///
    /// If `half_life` is not from 0 to 3,600, if `pose` does not fit or is not finite, or if a
    /// scale is fading and `pose` has no scales.
    pub fn step<'p>(
        &mut self,
        half_life: f32,
        time_step: Duration,
        pose: impl Into<PoseMut<'p>>,
    ) -> Result<(), Error> {
        step_all(self.offsets.as_mut(), half_life, time_step, pose.into())
    }
}

fn absorb_all(
    offsets: &mut [JointOffset],
    poses: [PoseView<'_>; 4],
    span: Duration,
) -> Result<(), Error> {
    poses.iter().try_for_each(|pose| pose.check(offsets.len()))?;
    if span.is_zero() {
        return Err(Error::InvalidInput { name: "span", expected: "above zero" });
    }
    let span = span.as_secs_f32();
    let absorbed = |joint: usize, offset: JointOffset| {
        let [before, from, to, after] = poses.map(|pose| pose.rotations[joint].normalize());
        let (old_spin, new_spin) = (log(from * before.conjugate()), log(after * to.conjugate()));
        let old = exp(offset.rotation.value);
        let new = old * from * to.conjugate();
        let spin = spin_of(offset.rotation) + (old * old_spin - new * new_spin) / span;
        let translations = poses.map(|pose| pose.translations[joint]);
        JointOffset {
            translation: offset.translation.absorb(translations, span),
            rotation: with_spin(log(new), spin),
            scale: offset.scale.absorb(poses.map(|pose| pose.scale(joint)), span),
            ..offset
        }
    };
    for (joint, &offset) in offsets.iter().enumerate() {
        absorbed(joint, offset).check(joint)?;
    }
    offsets.iter_mut().enumerate().for_each(|(joint, offset)| *offset = absorbed(joint, *offset));
    Ok(())
}

fn step_all(
    offsets: &mut [JointOffset],
    half_life: f32,
    time_step: Duration,
    pose: PoseMut<'_>,
) -> Result<(), Error> {
    if !(0.0..=LONGEST_HALF_LIFE).contains(&half_life) {
        return Err(Error::InvalidInput { name: "half_life", expected: "from 0 to 3600 seconds" });
    }
    pose.view().check(offsets.len())?;
    if offsets.iter().all(JointOffset::has_faded) {
        return Ok(());
    }
    offsets.iter().enumerate().try_for_each(|(joint, offset)| offset.check(joint))?;
    let is_scaled = |offset: &JointOffset| check::is_scaled(&(offset.scale.value + 1.0));
    pose.check_room_for_scale(|| offsets.iter().position(is_scaled))?;
    if half_life < SHORTEST_HALF_LIFE {
        offsets.fill(JointOffset::default());
        return Ok(());
    }
    let (rate, seconds) = (HALVING / half_life, time_step.as_secs_f32());
    let remaining = libm::expf(-rate * seconds);
    for (joint, offset) in offsets.iter_mut().enumerate().filter(|(_, offset)| !offset.has_faded())
    {
        offset.translation = match offset.carries {
            true => offset.translation.decayed(
                rate / HEAVINESS,
                seconds,
                libm::expf(-rate / HEAVINESS * seconds),
            ),
            false => offset.translation.decayed(rate, seconds, remaining),
        };
        for spring in [&mut offset.rotation, &mut offset.scale] {
            *spring = spring.decayed(rate, seconds, remaining);
        }
        pose.translations[joint] += offset.translation.value;
        pose.rotations[joint] = exp(offset.rotation.value) * pose.rotations[joint];
        if let Some(scale) = pose.scales.get_mut(joint) {
            *scale += offset.scale.value;
        }
    }
    Ok(())
}

impl JointOffset {
    #[inline]
    fn has_faded(&self) -> bool {
        let size = |it: &Spring| it.value.abs() + it.velocity.abs();
        size(&self.translation) + size(&self.rotation) + size(&self.scale) == Vec3::ZERO
    }

    fn check(&self, joint: usize) -> Result<(), Error> {
        let valid = [self.translation, self.rotation, self.scale].into_iter().all(Spring::in_range);
        if valid { Ok(()) } else { Err(Error::InvalidOffset { joint }) }
    }
}

/// The angular velocity of a changing axis times angle. It is the rate of change itself only for
/// small angles or a fixed axis.
fn spin_of(Spring { value, velocity }: Spring) -> Vec3 {
    let (axis, angle) = (value.normalize_or_zero(), value.length());
    if angle < 1e-4 {
        return velocity;
    }
    let (across, half_sine) = (axis.cross(velocity), libm::sinf(angle / 2.0));
    velocity
        + across * (2.0 * half_sine * half_sine / angle)
        + axis.cross(across) * (1.0 - libm::sinf(angle) / angle)
}

/// The inverse of [`spin_of`], for angles up to half a turn.
fn with_spin(value: Vec3, spin: Vec3) -> Spring {
    let (axis, half) = (value.normalize_or_zero(), value.length() / 2.0);
    if half < 1e-4 {
        return Spring { value, velocity: spin };
    }
    let across = axis.cross(spin);
    let velocity = spin - across * half + axis.cross(across) * (1.0 - half / libm::tanf(half));
    Spring { value, velocity }
}
