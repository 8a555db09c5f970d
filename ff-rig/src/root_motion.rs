//! Moving a clip's travel out of the pose and onto the character.

use core::f32::consts::TAU;
use core::time::Duration;

use glam::{Affine3A, Mat3, Vec3};

use crate::heading::heading;
use crate::model::to_model;
use crate::{ClipView, Error, Playback, PoseMut, PoseView, SkeletonView, check, rotation};

/// Splits one joint's motion into the character's travel over the ground, and what is left.
///
/// The character stands under the joint, on the plane through the origin, and turns with it about
/// `up`. Height and tilt stay in the pose, and so do rolls, flips and cartwheels: see
/// [`RootMotion::with_tumble_axis`].
///
/// ```
/// # use core::time::Duration;
/// # use ff_rig::{glam::*, *};
/// # fn example(skeleton: &Skeleton, clip: &Clip, time: Duration, pose: &mut Pose, time_step: Duration, to_world: &mut Affine3A) -> Result<(), Error> {
/// let root = RootMotion::new(skeleton, skeleton.find("hips")?, Vec3::Y)?;
///
/// // Each frame, move the character, and leave its pose on the spot:
/// *to_world *= root.motion(skeleton, clip, time, Playback::Loop, time_step)?;
/// clip.sample(skeleton, time + time_step, Playback::Loop, &mut *pose)?;
/// root.extract(skeleton, pose)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RootMotion {
    joint: usize,
    up: Vec3,
    /// The inverse of the joint's axes when it has not turned, unless turning stays in the pose.
    unturned: Option<Mat3>,
    tumble_axis: Option<Vec3>,
}

/// A place on the ground. An angle, unlike a matrix, stays a pure turn however many are joined.
#[derive(Clone, Copy, Default)]
struct Place {
    position: Vec3,
    heading: f32,
}

impl RootMotion {
    /// Follows `joint`, usually the hips or a root bone. The rest pose counts as not turned.
    ///
    /// # Errors
    ///
    /// If `joint` is out of range or has no size, or `up` is not a direction.
    pub fn new<'s>(
        skeleton: impl Into<SkeletonView<'s>>,
        joint: usize,
        up: Vec3,
    ) -> Result<Self, Error> {
        let skeleton = skeleton.into();
        let root =
            Self { joint, up: check::direction("up", up)?, unturned: None, tumble_axis: None };
        root.with_reference(skeleton, skeleton.rest())
    }

    /// Counts `pose` as not turned, for a skeleton whose rest pose is not upright and facing ahead.
    ///
    /// # Errors
    ///
    /// If `pose` does not fit the skeleton, is not finite, or scales the joint to nothing.
    pub fn with_reference<'s, 'p>(
        self,
        skeleton: impl Into<SkeletonView<'s>>,
        pose: impl Into<PoseView<'p>>,
    ) -> Result<Self, Error> {
        let (skeleton, pose) = (skeleton.into(), pose.into());
        self.check(skeleton)?;
        pose.check(skeleton.joint_count())?;
        let model = to_model(skeleton, Some(self.joint), |joint| pose.local(joint));
        Ok(Self { unturned: Some(self.inverse(model.matrix3.into())?), ..self })
    }

    /// Names the level axis, in the reference pose's model space, about which the character goes
    /// upside down: its sides for a roll, its forward for a cartwheel.
    ///
    /// One upside-down pose does not tell which way a character faces. Without this call, a tumble
    /// about X is recognised within 120° of the reference's heading, and one about the other level
    /// axis within 45°. Any other tumble turns the character round and back.
    ///
    /// # Errors
    ///
    /// If `axis` is not a direction, or lies along `up`.
    pub fn with_tumble_axis(self, axis: Vec3) -> Result<Self, Error> {
        let level = self.up.cross(check::direction("tumble axis", axis)?).cross(self.up);
        Ok(Self { tumble_axis: Some(check::direction("tumble axis", level)?), ..self })
    }

    /// Leaves turning in the pose, as a straight walk whose hips swing needs.
    #[must_use]
    pub fn without_turning(self) -> Self {
        Self { unturned: None, ..self }
    }

    /// How the character moves while `clip` plays from `time` to `time + step`, over any number of
    /// loops: its new transform in the space of its old one, so `world *= motion`.
    ///
    /// # Errors
    ///
    /// If the skeleton lacks the joint, or the travel is beyond 10¹⁵.
    pub fn motion<'s, 'c>(
        &self,
        skeleton: impl Into<SkeletonView<'s>>,
        clip: impl Into<ClipView<'c>>,
        time: Duration,
        playback: Playback,
        time_step: Duration,
    ) -> Result<Affine3A, Error> {
        self.motion_views(skeleton.into(), clip.into(), time, playback, time_step)
    }

    fn motion_views(
        &self,
        skeleton: SkeletonView<'_>,
        clip: ClipView<'_>,
        time: Duration,
        playback: Playback,
        time_step: Duration,
    ) -> Result<Affine3A, Error> {
        self.check(skeleton)?;
        let place = |time: Duration| {
            self.under(to_model(skeleton, Some(self.joint), |j| clip.local(skeleton, j, time)))
        };
        let duration = clip.duration();
        let start = playback.clip_time(time, duration);
        let end = start.saturating_add(time_step);
        let wraps = match playback {
            Playback::Loop => end.as_nanos().checked_div(duration.as_nanos()).unwrap_or(0),
            Playback::Clamp => 0,
        };
        let (from, to) = (place(start), place(playback.clip_time(end, duration)));
        let travel = if wraps == 0 {
            self.between(from, to)
        } else {
            let (first, last) = (place(Duration::ZERO), place(duration));
            let whole_loops = self.repeated(self.between(first, last), wraps - 1);
            self.joined(self.joined(self.between(from, last), whole_loops), self.between(first, to))
        };
        self.transform(travel)
    }

    /// Takes the travel out of a sampled pose, which then plays on the spot, and returns where the
    /// character was in the clip's space.
    ///
    /// # Errors
    ///
    /// If `pose` does not fit the skeleton, is not finite, or scales the joint to nothing.
    pub fn extract<'s, 'p>(
        &self,
        skeleton: impl Into<SkeletonView<'s>>,
        pose: impl Into<PoseMut<'p>>,
    ) -> Result<Affine3A, Error> {
        self.extract_views(skeleton.into(), pose.into())
    }

    fn extract_views(
        &self,
        skeleton: SkeletonView<'_>,
        pose: PoseMut<'_>,
    ) -> Result<Affine3A, Error> {
        self.check(skeleton)?;
        pose.view().check(skeleton.joint_count())?;
        let parent = to_model(skeleton, skeleton.parent(self.joint), |j| pose.view().local(j));
        let to_parent = self.inverse(parent.matrix3.into())?;
        let model = parent * pose.view().local(self.joint);
        let place = self.under(model);
        let character = self.transform(place)?;

        let over_origin = self.up * self.up.dot(model.translation.into());
        pose.translations[self.joint] = to_parent * (over_origin - Vec3::from(parent.translation));
        // A parent that reflects also reverses the turn.
        let axis = (to_parent * self.up).normalize_or(self.up) * to_parent.determinant().signum();
        pose.rotations[self.joint] =
            rotation::about(axis, -place.heading) * pose.rotations[self.joint];
        Ok(character)
    }

    fn check(&self, skeleton: SkeletonView<'_>) -> Result<(), Error> {
        check::joint(self.joint, skeleton.joint_count())
    }

    fn inverse(&self, axes: Mat3) -> Result<Mat3, Error> {
        let invertible = (1e-30..=1e30).contains(&axes.determinant().abs());
        invertible.then(|| axes.inverse()).ok_or(Error::CollapsedJoint { joint: self.joint })
    }

    fn under(&self, model: Affine3A) -> Place {
        let heading = self.unturned.map_or(0.0, |unturned| {
            heading(Mat3::from(model.matrix3) * unturned, self.up, self.tumble_axis)
        });
        Place { position: Vec3::from(model.translation).reject_from_normalized(self.up), heading }
    }

    fn between(&self, from: Place, to: Place) -> Place {
        let position = rotation::about(self.up, -from.heading) * (to.position - from.position);
        Place { position, heading: to.heading - from.heading }
    }

    fn joined(&self, first: Place, then: Place) -> Place {
        let position = first.position + rotation::about(self.up, first.heading) * then.position;
        Place { position, heading: libm::remainderf(first.heading + then.heading, TAU) }
    }

    fn repeated(&self, mut travel: Place, mut count: u128) -> Place {
        let mut total = Place::default();
        while count > 0 {
            if count % 2 == 1 {
                total = self.joined(total, travel);
            }
            (travel, count) = (self.joined(travel, travel), count / 2);
        }
        total
    }

    fn transform(&self, Place { position, heading }: Place) -> Result<Affine3A, Error> {
        if !(check::in_range(position) && heading.is_finite()) {
            return Err(Error::InvalidTranslation { joint: self.joint });
        }
        Ok(Affine3A::from_rotation_translation(rotation::about(self.up, heading), position))
    }
}
