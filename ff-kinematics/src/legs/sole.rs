//! What a leg stands on: a heel, a ball and a toe, of which the lowest is its pivot.

use glam::{Affine3A, Quat, Vec3, Vec3A};

use super::LegsSettings;
use super::tread::Tread;
use crate::decompose::orientation;
use crate::ik_pose::{Space, vector_in_joint};
use crate::turn::{about, arc};
use crate::{Error, IkPose, Limb, check};

/// Points of the sole within this share of its length above the lowest bear weight too.
const FLAT: f32 = 0.03;
/// In radians.
const MOST_TOE_BEND: f32 = 1.0;

/// A limb, and the foot at its end.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leg {
    /// From the hip to the ankle.
    pub limb: Limb,
    /// The back and the front of the sole, in model space at rest.
    pub sole: [Vec3; 2],
    /// The joint at the ball of the foot, if it has one.
    pub toe: Option<usize>,
}

impl Leg {
    /// A leg from its parts, as `ff_rig::Anatomy` finds them.
    pub fn new(limb: Limb, sole: [Vec3; 2], toe: Option<usize>) -> Self {
        Self { limb, sole, toe }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Sole {
    pub(super) tread: Tread,
    pub(super) limb: Limb,
    /// The toe's joint, or else the ankle.
    toe: usize,
    /// The heel and the ball in the ankle's space, and the tip in the toe's.
    points: [Vec3; 3],
    /// The same from the ankle, along the floor, at rest.
    flat: [Vec3; 3],
    /// The ankle's and the toe's, at rest.
    rotations: [Quat; 2],
}

impl Sole {
    pub(super) fn new(
        leg: &Leg,
        parents: &[i16],
        rest: &[Affine3A],
        settings: &LegsSettings,
    ) -> Result<Self, Error> {
        let (ankle, [heel, tip]) = (leg.limb.tip(), leg.sole);
        let toe = leg.toe.unwrap_or(ankle);
        let mut sole = Self {
            tread: Tread::default(),
            limb: leg.limb,
            toe,
            points: [Vec3::ZERO; 3],
            flat: [Vec3::ZERO; 3],
            rotations: [Quat::IDENTITY; 2],
        };
        sole.check(parents, rest)?;
        leg.sole.iter().try_for_each(|&point| check::point("sole", point))?;
        let place = |joint: usize| Vec3::from(rest[joint].translation);
        let along =
            (place(toe) - heel).dot(tip - heel) / heel.distance_squared(tip).max(f32::MIN_POSITIVE);
        let points =
            [heel, heel.lerp(tip, if toe == ankle { 1.0 } else { along.clamp(0.0, 1.0) }), tip];
        for (at, joint) in [ankle, ankle, toe].into_iter().enumerate() {
            sole.points[at] = vector_in_joint(rest, joint, points[at] - place(joint))?;
            sole.flat[at] = settings.level(points[at] - place(ankle));
        }
        sole.tread.0.extend(
            sole.points
                .into_iter()
                .zip([0.0, 0.0, 1.0])
                .map(|(point, toes)| [(point, 1.0 - toes), (point, toes), (point, 0.0)]),
        );
        sole.rotations = [ankle, toe].map(|joint| orientation(&rest[joint]));
        Ok(sole)
    }

    pub(super) fn check(&self, parents: &[i16], model: &[Affine3A]) -> Result<(), Error> {
        check::chain(parents, model, self.limb.joints())?;
        if self.has_toe() {
            check::chain(parents, model, &[self.limb.tip(), self.toe])?;
        }
        let mut joints = self.limb.joints().iter().chain([&self.toe]);
        check::input(joints.all(|&joint| is_moderate(&model[joint])), "legs", "posed within 1e9")
    }

    fn has_toe(&self) -> bool {
        self.toe != self.limb.tip()
    }

    fn posed(&self, pose: &IkPose<'_>) -> [Vec3; 3] {
        let joints = [self.limb.tip(), self.limb.tip(), self.toe];
        [0, 1, 2].map(|at| pose.model[joints[at]].transform_point3(self.points[at]))
    }

    /// Of its lowest point, above the floor.
    pub(super) fn height(&self, settings: &LegsSettings, pose: &IkPose<'_>) -> f32 {
        self.height_at(settings, &self.joints().map(|joint| pose.model[joint]))
    }

    pub(super) fn height_at(&self, settings: &LegsSettings, joints: &[Affine3A; 3]) -> f32 {
        settings.height(self.tread.point(self.tread.lowest(joints, settings.up), joints))
    }

    pub(super) fn heel(&self, [ankle, ..]: &[Affine3A; 3]) -> Vec3 {
        ankle.transform_point3(self.points[0])
    }

    /// The ankle, the toe and the shin.
    pub(super) fn joints(&self) -> [usize; 3] {
        let limb = self.limb.joints();
        [self.limb.tip(), self.toe, limb[limb.len() - 2]]
    }

    /// The shin in the ankle's space.
    pub(super) fn shin(&self, pose: &IkPose<'_>) -> Option<Affine3A> {
        let [ankle, _, shin] = self.joints().map(|joint| pose.model[joint]);
        Some(ankle.inverse() * shin).filter(is_moderate)
    }

    /// Those of its joints. The leg is yet to be solved, so the `shin` is taken as it last was.
    pub(super) fn transforms(&self, shin: Option<Affine3A>, pose: &IkPose<'_>) -> [Affine3A; 3] {
        let [ankle, toe, posed] = self.joints().map(|joint| pose.model[joint]);
        [ankle, toe, shin.map_or(posed, |shin| ankle * shin)]
    }

    /// The level move that puts its lowest point back where it was, when its joints were at `before`.
    pub(super) fn unslip(
        &self,
        settings: &LegsSettings,
        before: &[Affine3A; 3],
        joints: &[Affine3A; 3],
    ) -> Vec3 {
        let lowest = self.tread.lowest(joints, settings.up);
        settings.level(self.tread.point(lowest, before) - self.tread.point(lowest, joints))
    }

    /// The radians about up from the foot's heading at rest.
    pub(super) fn heading(&self, settings: &LegsSettings, pose: &IkPose<'_>) -> f32 {
        let turn = pose.orientation(self.limb.tip()) * self.rotations[0].conjugate();
        2.0 * libm::atan2f(turn.xyz().dot(settings.up) * turn.w.signum(), turn.w.abs())
    }

    /// Where on the floor the ankle would stand if the foot came down flat about its pivot.
    pub(super) fn base(&self, settings: &LegsSettings, heading: f32, pose: &IkPose<'_>) -> Vec3 {
        let points = self.posed(pose);
        let lowest = points.iter().map(|&point| settings.height(point)).fold(f32::MAX, f32::min);
        let (turn, flat) = (
            about(settings.up, heading),
            FLAT * self.flat[0].distance(self.flat[2]) + f32::MIN_POSITIVE,
        );
        let loads = points.map(|point| (1.0 - (settings.height(point) - lowest) / flat).max(0.0));
        let bases =
            (0..3).map(|at| (settings.level(points[at]) - turn * self.flat[at]) * loads[at]);
        bases.sum::<Vec3>() / loads.iter().sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// Turns the foot to a `heading`, and lays it and its toes flat by a share each. `posed` is its
    /// heading now.
    pub(super) fn lay(
        &self,
        settings: &LegsSettings,
        [posed, heading]: [f32; 2],
        shares: [f32; 2],
        pose: &mut IkPose<'_>,
    ) {
        let (ankle, turn) = (self.limb.tip(), about(settings.up, heading));
        let swivelled = about(settings.up, heading - posed) * pose.orientation(ankle);
        // Only its pitch is kept, since a sole that banks has no one pivot.
        let ahead = swivelled * self.rotations[0].conjugate() * settings.forward;
        let pitch = libm::atan2f(ahead.dot(settings.up), ahead.dot(turn * settings.forward));
        let unbanked = turn
            * about(settings.forward.cross(settings.up), pitch * (1.0 - shares[0]))
            * self.rotations[0];
        pose.orient(ankle, swivelled.lerp(unbanked, shares[1]));
        pose.refresh(ankle);
        if self.has_toe() {
            // Toes go up with the foot, and stay on the floor while its heel is lifted.
            let pitch = pitch * (1.0 - shares[0]);
            let flat = turn
                * about(
                    settings.forward.cross(settings.up),
                    pitch.max(0.0) + (pitch + MOST_TOE_BEND).min(0.0),
                );
            pose.orient(
                self.toe,
                pose.orientation(self.toe).lerp(flat * self.rotations[1], shares[1]),
            );
            pose.refresh(self.toe);
        }
    }

    /// Bends the toes up as far as they would go under the floor, were the foot moved by `offset`.
    pub(super) fn keep_toes_up(
        &self,
        settings: &LegsSettings,
        offset: Vec3,
        pose: &mut IkPose<'_>,
    ) {
        let [_, ball, tip] = self.posed(pose).map(|point| point + offset);
        let depth = settings.height(ball).min(0.0) - settings.height(tip);
        if self.has_toe() && depth > 0.0 {
            let (toes, length) = (tip - ball, ball.distance(tip));
            let rise = toes.dot(settings.up) + depth;
            let along = settings.level(toes).normalize_or_zero()
                * crate::float::sqrt((length * length - rise * rise).max(0.0));
            pose.turn(&Space::MODEL, self.toe, arc(toes, along + settings.up * rise));
            pose.refresh(self.toe);
        }
    }
}

/// The pelvis sinks by a soft maximum of fourth powers, which must stay within an `f32`.
fn is_moderate(joint: &Affine3A) -> bool {
    let Affine3A { matrix3: axes, translation } = joint;
    (axes.x_axis.abs() + axes.y_axis.abs() + axes.z_axis.abs() + translation.abs())
        .cmple(Vec3A::splat(1e9))
        .all()
}
