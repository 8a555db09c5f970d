//! A pose that the solvers work on, so that the host's arrays are copied once a frame.

use std::mem::{MaybeUninit, swap};

use ff_kinematics::{IkPose, local_to_model, model_to_local, pin_joints};
use glam::{Affine3A, Quat, Vec3};

use crate::array::{FfInput, FfOutput};
use crate::object::{Object, create};
use crate::status::{Failure, FfStatus, Result, guard, require};

#[derive(Clone)]
pub(super) struct Transforms {
    pub(super) translations: Vec<Vec3>,
    pub(super) rotations: Vec<Quat>,
    /// Empty if the host gave none.
    pub(super) scales: Vec<Vec3>,
    pub(super) model: Vec<Affine3A>,
}

impl Transforms {
    fn copy_local(&mut self, other: &Self) {
        self.translations.clone_from(&other.translations);
        self.rotations.clone_from(&other.rotations);
        self.scales.clone_from(&other.scales);
    }
}

/// A skeleton with a local pose and a model pose. Setting or solving either updates the other.
#[derive(Clone)]
pub struct FfPose {
    pub(super) parents: Vec<i16>,
    pub(super) now: Transforms,
    /// A change is made here and then swapped in, so that a failure loses nothing.
    next: Transforms,
    pinned: Vec<usize>,
}

impl Object for FfPose {}

impl FfPose {
    pub(super) fn solvable(&mut self) -> Result<IkPose<'_>> {
        let Transforms { translations, rotations, scales, model } = &mut self.now;
        Ok(IkPose::new(&self.parents, translations, rotations, scales, model)?)
    }

    /// Has `write` make a new model pose from the present one, and finds the local pose for it.
    pub(super) fn replace_model(
        &mut self,
        write: impl FnOnce(&[Affine3A], &mut Vec<Affine3A>) -> Result,
    ) -> Result {
        self.change(|parents, now, next| {
            write(&now.model, &mut next.model)?;
            // Physics that is switched off must leave the local pose's bits alone too.
            if next.model == now.model {
                next.copy_local(now);
                return Ok(());
            }
            next.scales.resize(parents.len(), Vec3::ONE);
            let Transforms { translations, rotations, scales, model } = next;
            Ok(model_to_local(parents, model, translations, rotations, scales)?)
        })
    }

    /// Fails where `replace_model` would, as under a joint of zero scale.
    pub(super) fn check_reversible(&mut self) -> Result {
        self.make_room();
        let Transforms { translations, rotations, scales, .. } = &mut self.next;
        scales.resize(self.parents.len(), Vec3::ONE);
        Ok(model_to_local(&self.parents, &self.now.model, translations, rotations, scales)?)
    }

    /// A failed read may have left the arrays short.
    fn make_room(&mut self) {
        self.next.translations.resize(self.parents.len(), Vec3::ZERO);
        self.next.rotations.resize(self.parents.len(), Quat::IDENTITY);
        self.next.model.resize(self.parents.len(), Affine3A::IDENTITY);
    }

    fn change(
        &mut self,
        make: impl FnOnce(&[i16], &Transforms, &mut Transforms) -> Result,
    ) -> Result {
        self.make_room();
        make(&self.parents, &self.now, &mut self.next)?;
        swap(&mut self.now, &mut self.next);
        Ok(())
    }
}

/// Makes a pose with every joint at the origin. `parents` has an index for each joint, or -1 for a
/// root, with parents before children.
#[unsafe(no_mangle)]
pub extern "C" fn ff_pose_create(
    parents: FfInput,
    result: Option<&mut MaybeUninit<*mut FfPose>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            let parents = parents.to_vec("parents")?;
            let now = Transforms {
                translations: vec![Vec3::ZERO; parents.len()],
                rotations: vec![Quat::IDENTITY; parents.len()],
                scales: vec![Vec3::ONE; parents.len()],
                model: vec![Affine3A::IDENTITY; parents.len()],
            };
            let mut pose = FfPose { parents, next: now.clone(), now, pinned: Vec::new() };
            pose.solvable()?;
            Ok(pose)
        })
    })
}

/// Sets the local pose, and runs forward kinematics. Per joint, relative to its parent: an FfVec3,
/// an FfQuat and an FfVec3. `scales` may be empty, for all ones.
#[unsafe(no_mangle)]
pub extern "C" fn ff_pose_set_local(
    pose: Option<&mut FfPose>,
    translations: FfInput,
    rotations: FfInput,
    scales: FfInput,
) -> FfStatus {
    guard(|| {
        require!(pose);
        pose.change(|parents, _, next| {
            translations.read_exactly("translations", parents.len(), &mut next.translations)?;
            rotations.read_exactly("rotations", parents.len(), &mut next.rotations)?;
            scales.read_optional("scales", parents.len(), &mut next.scales)?;
            let Transforms { translations, rotations, scales, model } = next;
            Ok(local_to_model(parents, translations, rotations, scales, model)?)
        })
    })
}

/// Writes the local pose, as ff_pose_set_local takes it. Any of the arrays may be empty.
#[unsafe(no_mangle)]
pub extern "C" fn ff_pose_get_local(
    pose: Option<&FfPose>,
    translations: FfOutput,
    rotations: FfOutput,
    scales: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(pose);
        let translations = translations.optional("translations", pose.parents.len())?;
        let rotations = rotations.optional("rotations", pose.parents.len())?;
        let scales = scales.optional("scales", pose.parents.len())?;
        translations.copy(&pose.now.translations);
        rotations.copy(&pose.now.rotations);
        scales.write(pose.now.scales.iter().copied().chain(std::iter::repeat(Vec3::ONE)));
        Ok(())
    })
}

/// Sets the model pose from an FfMatrix per joint, and finds the local pose. That cannot hold
/// shear.
#[unsafe(no_mangle)]
pub extern "C" fn ff_pose_set_model(pose: Option<&mut FfPose>, model: FfInput) -> FfStatus {
    guard(|| {
        require!(pose);
        pose.replace_model(|now, next| model.read_exactly("model", now.len(), next))
    })
}

/// Writes an FfMatrix per joint, from the joint's space to model space.
#[unsafe(no_mangle)]
pub extern "C" fn ff_pose_get_model(pose: Option<&FfPose>, model: FfOutput) -> FfStatus {
    guard(|| {
        require!(pose);
        model.writer("model", pose.parents.len())?.copy(&pose.now.model);
        Ok(())
    })
}

/// Puts the `joints` with these indices back where they are in `before`, another pose of the same
/// skeleton. Their descendants follow. This keeps the feet still under an idle's weight shifts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_pose_pin(
    pose: *mut FfPose,
    joints: FfInput,
    before: *const FfPose,
) -> FfStatus {
    guard(|| {
        if !pose.is_null() && pose.cast_const() == before {
            return Err(Failure::invalid("`pose` and `before` are the same object"));
        }
        // SAFETY: C promises that each is null or valid, and they are two objects.
        let (pose, before) = unsafe { (pose.as_mut(), before.as_ref()) };
        require!(pose, before);
        let mut pinned = std::mem::take(&mut pose.pinned);
        let outcome = pose.change(|parents, now, next| {
            joints.read("joints", &mut pinned)?;
            next.copy_local(now);
            let Transforms { translations, rotations, scales, model } = next;
            let before = &before.now.model;
            Ok(pin_joints(parents, &pinned, before, translations, rotations, scales, model)?)
        });
        pose.pinned = pinned;
        outcome
    })
}
