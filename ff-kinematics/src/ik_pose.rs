//! A local pose and its model pose, kept in agreement while solvers change them.

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3, Vec3A};

use crate::check::{self, parent_index};
use crate::decompose::{Local, inverse, orientation};
use crate::forward::child_transform;
use crate::{Error, local_to_model};

/// Your pose's slices, borrowed for the solvers to work on, one after another.
///
/// After every solver, the model pose is bit for bit what [`local_to_model`] gives for the local
/// pose, so there is no need to run forward kinematics again.
///
/// ```
/// # use ff_kinematics::{glam::*, *};
/// let (parents, mut model) = ([-1, 0], [Affine3A::IDENTITY; 2]);
/// let (mut translations, mut rotations) = ([Vec3::Y; 2], [Quat::IDENTITY; 2]);
/// let pose = IkPose::new(&parents, &mut translations, &mut rotations, &[], &mut model)?;
/// assert_eq!(pose.model()[1].translation.y, 2.0);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct IkPose<'a> {
    pub(crate) parents: &'a [i16],
    pub(crate) translations: &'a mut [Vec3],
    pub(crate) rotations: &'a mut [Quat],
    pub(crate) scales: &'a [Vec3],
    pub(crate) model: &'a mut [Affine3A],
}

impl<'a> IkPose<'a> {
    /// Checks a local pose and writes its model pose. This takes the place of [`local_to_model`].
    ///
    /// # Errors
    ///
    /// As for [`local_to_model`].
    pub fn new(
        parents: &'a [i16],
        translations: &'a mut [Vec3],
        rotations: &'a mut [Quat],
        scales: &'a [Vec3],
        model: &'a mut [Affine3A],
    ) -> Result<Self, Error> {
        local_to_model(parents, translations, rotations, scales, model)?;
        Ok(Self { parents, translations, rotations, scales, model })
    }

    /// The model pose as it stands.
    pub fn model(&self) -> &[Affine3A] {
        self.model
    }

    pub(crate) fn position(&self, joint: usize) -> Vec3 {
        self.model[joint].translation.into()
    }

    pub(crate) fn orientation(&self, joint: usize) -> Quat {
        orientation(&self.model[joint])
    }

    /// The model transform of a joint's parent.
    pub(crate) fn above(&self, joint: usize) -> Affine3A {
        parent_transform(self.parents, self.model, joint)
    }

    /// Checks a chain of joints against this pose, and gives the space in which it hangs.
    pub(crate) fn space_of(&self, chain: &[usize]) -> Result<Space, Error> {
        check::chain(self.parents, self.model, chain)?;
        Space::above(self.parents, self.model, chain[0])
    }

    /// Turns a joint about itself by a rotation given in `space`. The model pose is left stale.
    pub(crate) fn turn(&mut self, space: &Space, joint: usize, rotation: Quat) {
        let parent = self.above(joint).matrix3;
        let axes = Mat3A::from(space.from_model) * parent;
        let (x, y, z) = (
            axes.x_axis.normalize_or_zero(),
            axes.y_axis.normalize_or_zero(),
            axes.z_axis.normalize_or_zero(),
        );
        // An axis of rotation changes sign in a mirror.
        let axis = Vec3A::from_vec4(rotation.into()) * x.cross(y).dot(z).signum();
        let local = Quat::from_xyzw(x.dot(axis), y.dot(axis), z.dot(axis), rotation.w);
        self.set_rotation(joint, local * self.rotations[joint]);
    }

    /// Gives a joint an orientation in model space. The model pose is left stale.
    pub(crate) fn orient(&mut self, joint: usize, wanted: Quat) {
        let turn = Mat3A::from_quat(wanted * self.orientation(joint).conjugate());
        let turned = Affine3A { matrix3: turn * self.model[joint].matrix3, ..self.model[joint] };
        let signs = self.scales.get(joint).copied().unwrap_or(Vec3::ONE);
        if let Some(local) = Local::between(&self.above(joint), &turned, signs) {
            self.set_rotation(joint, local.rotation);
        }
    }

    /// Moves a joint by an offset in model space. The model pose is left stale.
    pub(crate) fn shift(&mut self, space_above: &Space, joint: usize, offset: Vec3) {
        let translation = self.translations[joint] + space_above.vector(offset);
        if check::in_range(translation) {
            self.translations[joint] = translation;
        }
    }

    /// Keeps the quaternion's sign, so that hosts may interpolate between frames naively. One that
    /// overflow has spoilt is ignored.
    pub(crate) fn set_rotation(&mut self, joint: usize, rotation: Quat) {
        let unit = rotation * rotation.length_recip();
        if unit.is_normalized() {
            let same_sign = unit.dot(self.rotations[joint]) >= 0.0;
            self.rotations[joint] = if same_sign { unit } else { -unit };
        }
    }

    /// Keeps only `weight` of a joint's change from `before`. The model pose is left stale.
    pub(crate) fn weigh(&mut self, joint: usize, before: Quat, weight: f32) {
        if weight < 1.0 && before != self.rotations[joint] {
            self.set_rotation(joint, before.normalize().slerp(self.rotations[joint], weight));
        }
    }

    /// Brings the model pose of `top` and its descendants up to date.
    pub(crate) fn refresh(&mut self, top: usize) {
        // A bit for each of the first joints from `top` on, set if it has been refreshed.
        let mut refreshed = 0_u64;
        for joint in top..self.parents.len() {
            let is_below =
                match parent_index(self.parents[joint]).and_then(|it| it.checked_sub(top)) {
                    Some(parent @ ..64) => refreshed >> parent & 1 == 1,
                    Some(_) => check::is_below(self.parents, joint, top),
                    None => joint == top,
                };
            if is_below {
                let (translation, rotation) = (self.translations[joint], self.rotations[joint]);
                let scale = self.scales.get(joint);
                self.model[joint] =
                    child_transform(&self.above(joint), translation, rotation, scale);
                refreshed |= 1_u64.unbounded_shl((joint - top) as u32);
            }
        }
    }
}

fn parent_transform(parents: &[i16], model: &[Affine3A], joint: usize) -> Affine3A {
    parent_index(parents[joint]).map_or(Affine3A::IDENTITY, |parent| model[parent])
}

/// The axes of a joint's parent, with the origin at the joint.
///
/// Chains are solved here: whatever scales, mirrors or shears them from above has no effect in
/// this space, so bones keep their lengths as they turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Space {
    from_model: Mat3,
    origin: Vec3,
}

impl Space {
    pub(crate) const MODEL: Self = Self { from_model: Mat3::IDENTITY, origin: Vec3::ZERO };

    pub(crate) fn above(parents: &[i16], model: &[Affine3A], joint: usize) -> Result<Self, Error> {
        let parent = parent_index(parents[joint]).unwrap_or(joint);
        let from_model = inverse(parent_transform(parents, model, joint).matrix3.into())
            .ok_or(Error::CollapsedJoint { joint: parent })?;
        Ok(Self { from_model, origin: model[joint].translation.into() })
    }

    pub(crate) fn vector(&self, vector: Vec3) -> Vec3 {
        self.from_model * vector
    }

    pub(crate) fn point(&self, point: Vec3) -> Vec3 {
        self.vector(point - self.origin)
    }

    /// −1 if this space is a mirror image of model space, or else 1.
    pub(crate) fn handedness(&self) -> f32 {
        self.from_model.determinant().signum()
    }
}

/// A model-space vector in a joint's own space.
pub(crate) fn vector_in_joint(
    model: &[Affine3A],
    joint: usize,
    vector: Vec3,
) -> Result<Vec3, Error> {
    Ok(inverse(model[joint].matrix3.into()).ok_or(Error::CollapsedJoint { joint })? * vector)
}
