//! Where a model's space is in an engine's world, and how it has moved.

use glam::{Affine3A, Quat, Vec3};

use crate::Model;

/// Further than this in one frame, in the model's sizes, is a jump and not a movement.
const JUMP: f32 = 3.0;
/// So is a change this large, in sizes, in how far the hips move from one frame to the next.
const CUT: f32 = 0.2;
/// About how far rounding can move a transform that the engine has put together again, as a share of it.
const ROUNDING: f32 = 8.0 * f32::EPSILON;

/// Model space, in which Y is up, and the world.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub(super) to_world: Affine3A,
    pub(super) to_model: Affine3A,
}

impl Place {
    /// `to_world` is that of the engine's own skeleton. One that is scaled to nothing has no place.
    pub(super) fn new(model: &Model, to_world: Affine3A) -> Option<Self> {
        let to_world = to_world * Affine3A::from_quat(model.rig.turn().conjugate());
        let is_sound = to_world.is_finite() && to_world.matrix3.determinant().is_normal();
        is_sound.then(|| Self { to_world, to_model: to_world.inverse() })
    }

    pub(super) fn moved(self, motion: Affine3A) -> Self {
        Self { to_world: self.to_world * motion, to_model: motion.inverse() * self.to_model }
    }

    /// The rigid motion from an earlier place, unless that is a jump.
    pub(super) fn motion_from(&self, last: &Self, model: &Model) -> Option<Affine3A> {
        // Subtracting first keeps the precision of a small move far from the origin.
        let (here, there) = (self.to_world.translation, last.to_world.translation);
        let shift = last.to_model.matrix3 * (here - there);
        let turn = last.to_model.matrix3 * self.to_world.matrix3;
        let is_still = here.abs_diff_eq(there, ROUNDING * here.abs().max_element())
            && turn.abs_diff_eq(Default::default(), 4.0 * ROUNDING);
        if is_still {
            return Some(Affine3A::IDENTITY);
        }
        let (_, rotation, _) =
            Affine3A { matrix3: turn, translation: shift }.to_scale_rotation_translation();
        let motion = Affine3A::from_rotation_translation(Quat::normalize(rotation), shift.into());
        Some(motion).filter(|_| motion.is_finite() && shift.length() < JUMP * model.size)
    }

    /// A vector of the world along the model's axes, with its length kept.
    pub(super) fn turned(&self, vector: Vec3) -> Vec3 {
        self.to_model.transform_vector3(vector).normalize_or_zero() * vector.length()
    }

    /// A point and a normal of the world in model space, unless either is unusable.
    pub(super) fn plane(&self, (point, normal): (Vec3, Vec3)) -> Option<(Vec3, Vec3)> {
        let point = Some(self.to_model.transform_point3(point)).filter(|it| it.is_finite());
        point.zip(self.to_world.matrix3.transpose().mul_vec3(normal).try_normalize())
    }
}

/// Notices when the pose itself jumps, as it does when a clip that travels starts over.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cuts {
    /// In model space: where the hips were, and their move in the frame before.
    last: Option<(Vec3, Vec3)>,
}

impl Cuts {
    /// Whether this frame's model pose is a jump from the last one's.
    pub(super) fn is_cut(&mut self, model: &Model, pose: &[Affine3A]) -> bool {
        let hips = Vec3::from(pose[model.anatomy().hips].translation);
        let (before, expected) = self.last.unwrap_or((hips, Vec3::ZERO));
        let is_cut = (hips - before).distance(expected) > CUT * model.size;
        self.last = Some((hips, if is_cut { Vec3::ZERO } else { hips - before }));
        is_cut
    }
}
