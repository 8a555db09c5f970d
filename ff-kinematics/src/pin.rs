//! Holds chosen joints where they were while the joints above them move.

use glam::{Affine3A, Quat, Vec3};

use crate::check::{self, parent_index};
use crate::decompose::{Local, inverse};
use crate::forward::{child_transform, parent_of};
use crate::{Error, local_to_model};

/// How many pinned joints' local transforms wait on the stack. Any more are worked out twice.
const KEPT: usize = 8;

/// Puts each of `joints` back at its transform in `before`, an earlier model pose.
///
/// Only the local transforms of `joints` change, and their descendants follow. `model` is an
/// output: it receives what [`local_to_model`] gives for the changed pose, so this call takes the
/// place of that one. `joints` may be in any order, and one may lie below another.
///
/// Positions are met exactly. So are rotation and scale, unless that takes shear (the parent was
/// stretched unevenly and at an angle to the joint) or a scale while `scales` is empty: then they
/// are the nearest that the local pose can hold.
///
/// # Errors
///
/// As for [`local_to_model`], or if a pinned joint is out of range, not finite in `before`, or has
/// a parent of zero scale. The local pose is then untouched.
pub fn pin_joints(
    parents: &[i16],
    joints: &[usize],
    before: &[Affine3A],
    translations: &mut [Vec3],
    rotations: &mut [Quat],
    scales: &mut [Vec3],
    model: &mut [Affine3A],
) -> Result<(), Error> {
    check::length("before", before.len(), parents.len())?;
    for &joint in joints {
        let out_of_range = Error::JointOutOfRange { joint, joint_count: parents.len() };
        check::model_transform(joint, before.get(joint).ok_or(out_of_range)?)?;
    }
    local_to_model(parents, translations, rotations, scales, model)?;
    for parent in joints.iter().filter_map(|&joint| parent_index(parents[joint])) {
        inverse(model[parent].matrix3.into()).ok_or(Error::CollapsedJoint { joint: parent })?;
    }

    // A joint below one that was pinned to zero scale has no say in where it is.
    let pinned = |joint: usize, model: &[Affine3A], scales: &[Vec3]| {
        let signs = scales.get(joint).copied().unwrap_or(Vec3::ONE);
        let parent = parent_of(model, parents[joint]);
        joints.contains(&joint).then(|| Local::between(parent, &before[joint], signs))?
    };

    // The model pose comes first, so that scales which overflow leave the local pose as it was.
    let first = joints.iter().copied().min().unwrap_or(parents.len());
    let mut largest = scales.iter().fold(Vec3::ONE, |largest, scale| largest.max(scale.abs()));
    let mut kept = heapless::Vec::<(usize, Local), KEPT>::new();
    for joint in first..parents.len() {
        let scale = scales.get(joint).copied().unwrap_or(Vec3::ONE);
        let mut local =
            Local { translation: translations[joint], rotation: rotations[joint], scale };
        if let Some(found) = pinned(joint, model, scales) {
            (local, largest) = (found, largest.max(found.scale.abs()));
            let _ = kept.push((joint, found));
        }
        let (parent, scale) =
            (parent_of(model, parents[joint]), scales.get(joint).and(Some(&local.scale)));
        model[joint] = child_transform(parent, local.translation, local.rotation, scale);
    }
    if !scales.is_empty() && check::may_overflow(parents.len(), largest.max_element()) {
        let scale = |joint| pinned(joint, model, scales).map_or(scales[joint], |local| local.scale);
        check::growth(parents, scale)?;
    }
    for joint in (first..parents.len()).filter(|joint| joints.contains(joint)) {
        let known = kept.iter().find(|kept| kept.0 == joint).map(|kept| kept.1);
        let Some(local) = known.or_else(|| pinned(joint, model, scales)) else { continue };
        let same_hemisphere = local.rotation.dot(rotations[joint]) >= 0.0;
        translations[joint] = local.translation;
        rotations[joint] = if same_hemisphere { local.rotation } else { -local.rotation };
        if let Some(scale) = scales.get_mut(joint) {
            *scale = local.scale;
        }
    }
    Ok(())
}
