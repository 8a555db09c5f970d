//! Derives a standing pose for a person from motion capture, and puts it on the motion's floor.

use alloc::{vec, vec::Vec};

use glam::{Affine3A, Quat, Vec3};

use super::Anatomy;
use crate::rotation::{about, decompose};
use crate::{Clip, Error, Playback, Pose, SkeletonView};

/// How many moments of the motion are looked at.
const SAMPLES: usize = 240;
/// A moment counts for a third if the hips, or a foot, are this share of the leg out of place.
const SLACK: f32 = 0.025;

/// The anatomy's reference, or with `averages` the mean of the moments that stand tallest, with its
/// feet at the height at which the motion plants them.
pub(super) fn from_motion(
    skeleton: SkeletonView<'_>,
    anatomy: &Anatomy,
    clips: &[Clip],
    averages: bool,
) -> Result<Pose, Error> {
    let (mut pose, mut moments) = (anatomy.reference.clone(), Vec::new());
    for sample in 0..SAMPLES {
        let clip = &clips[sample * clips.len() / SAMPLES];
        // The golden ratio spreads the moments over a clip, however many it gets.
        let time = clip.duration().mul_f64(sample as f64 * 0.618_034 % 1.0);
        clip.sample(skeleton, time, Playback::Clamp, &mut pose)?;
        moments.push(in_model(skeleton, &pose)?);
    }
    let person = Person { anatomy, ankles: [0, 1].map(|side| anatomy.legs[side].end.unwrap_or(0)) };
    let mut pose = anatomy.reference.clone();
    if averages {
        let rotations = person.mean_rotations(skeleton, &moments);
        for (joint, &rotation) in rotations.iter().enumerate() {
            pose.rotations[joint] =
                skeleton.parent(joint).map_or(rotation, |it| rotations[it].conjugate() * rotation);
        }
        let model = in_model(skeleton, &pose)?;
        let middle = person.hips(&model).reject_from_normalized(anatomy.up);
        skeleton.carry(Affine3A::from_translation(-middle), &mut pose)?;
    }
    let mut lows = Vec::from_iter(moments.iter().map(|model| person.lower_ankle(model)));
    crate::order::sort_by(&mut lows, |&low| low);
    let lift = lows[SAMPLES / 5] - person.lower_ankle(&in_model(skeleton, &pose)?);
    // Keyed clips were made on the floor that their rest pose stands on.
    if averages || lift.abs() > 0.1 * anatomy.legs[0].length {
        skeleton.carry(Affine3A::from_translation(anatomy.up * lift), &mut pose)?;
    }
    Ok(pose)
}

fn in_model(skeleton: SkeletonView<'_>, pose: &Pose) -> Result<Vec<Affine3A>, Error> {
    let mut model = vec![Affine3A::IDENTITY; skeleton.joint_count()];
    skeleton.to_model(pose, &mut model)?;
    Ok(model)
}

struct Person<'a> {
    anatomy: &'a Anatomy,
    ankles: [usize; 2],
}

impl Person<'_> {
    fn height(&self, model: &[Affine3A], joint: usize) -> f32 {
        self.anatomy.up.dot(model[joint].translation.into())
    }

    fn lower_ankle(&self, model: &[Affine3A]) -> f32 {
        self.height(model, self.ankles[0]).min(self.height(model, self.ankles[1]))
    }

    fn hips(&self, model: &[Affine3A]) -> Vec3 {
        let [left, right] = [0, 1].map(|side| model[self.anatomy.legs[side].top].translation);
        left.midpoint(right).into()
    }

    /// Each joint's mean rotation in model space, with the hips facing along an axis of the file.
    fn mean_rotations(&self, skeleton: SkeletonView<'_>, moments: &[Vec<Affine3A>]) -> Vec<Quat> {
        let Anatomy { up, legs, .. } = self.anatomy;
        let (slack, across) =
            (SLACK * legs[0].length, if up.x.abs() > 0.7 { Vec3::Z } else { Vec3::X });
        let across = across.reject_from_normalized(*up).normalize();
        let stature = |model: &Vec<Affine3A>| {
            let top = self
                .anatomy
                .head
                .map_or(self.hips(model).dot(*up), |head| self.height(model, head));
            top - self.height(model, self.ankles[0]).midpoint(self.height(model, self.ankles[1]))
        };
        let tallest = moments.iter().map(stature).fold(f32::MIN, f32::max);
        let mut foot_of = vec![None; skeleton.joint_count()];
        for joint in 0..foot_of.len() {
            foot_of[joint] = self
                .ankles
                .contains(&joint)
                .then_some(joint)
                .or_else(|| foot_of[skeleton.parent(joint)?]);
        }
        let mut lows = Vec::from_iter(moments.iter().map(|model| self.lower_ankle(model)));
        crate::order::sort_by(&mut lows, |&low| low);

        let (mut sums, mut trunk) = (vec![Quat::from_array([0.0; 4]); foot_of.len()], Vec3::ZERO);
        for model in moments {
            let width = Vec3::from(model[legs[0].top].translation - model[legs[1].top].translation);
            let unturn = about(*up, libm::atan2f(width.cross(across).dot(*up), width.dot(across)));
            let stands = libm::expf((stature(model) - tallest) / (2.0 * slack)) + 1e-20;
            trunk +=
                self.anatomy.neck.first().or(self.anatomy.head.as_ref()).map_or(*up, |&neck| {
                    unturn * (Vec3::from(model[neck].translation) - self.hips(model))
                }) * stands;
            for (joint, sum) in sums.iter_mut().enumerate() {
                // A foot lies flat only while its ankle is down.
                let is_down = |ankle| {
                    libm::expf(-(self.height(model, ankle) - lows[SAMPLES / 5]).max(0.0) / slack)
                };
                let rotation = unturn * decompose(model[joint].matrix3.into()).1;
                let weight = stands * foot_of[joint].map_or(1.0, is_down).max(1e-9);
                *sum += rotation * weight.copysign(sum.dot(rotation));
            }
        }
        // Takes that only run lean in every moment.
        let lean = Quat::from_rotation_arc(trunk.normalize_or(*up), *up);
        let excess = (1.0 - 0.05 / lean.angle_between(Quat::IDENTITY).max(0.05)).clamp(0.0, 1.0);
        let (upright, mut in_leg) =
            (crate::rotation::slerp(Quat::IDENTITY, lean, excess), vec![false; sums.len()]);
        for (joint, sum) in sums.iter_mut().enumerate() {
            in_leg[joint] = legs.iter().any(|leg| leg.top == joint)
                || skeleton.parent(joint).is_some_and(|it| in_leg[it]);
            let largest = glam::Vec4::from(*sum).abs().max_element();
            let mean = if largest > 0.0 { (*sum / largest).normalize() } else { Quat::IDENTITY };
            *sum = if in_leg[joint] { mean } else { upright * mean };
        }
        sums
    }
}
