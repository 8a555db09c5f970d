//! Local poses as seen in model space.

use glam::{Affine3A, Mat3A, Quat};

use crate::{Error, PoseMut, PoseView, SkeletonView, check};

pub(crate) fn carry(parents: &[i16], transform: Affine3A, pose: PoseMut<'_>) -> Result<(), Error> {
    pose.view().check(parents.len())?;
    check_rigid("transform", transform)?;
    let rotation = Quat::from_mat3a(&transform.matrix3).normalize();
    for (root, _) in parents.iter().enumerate().filter(|&(_, &parent)| parent < 0) {
        pose.translations[root] = transform.transform_point3(pose.translations[root]);
        pose.rotations[root] = rotation * pose.rotations[root];
    }
    Ok(())
}

pub(crate) fn carry_body(
    skeleton: SkeletonView<'_>,
    hips: usize,
    transform: Affine3A,
    pose: PoseMut<'_>,
) -> Result<(), Error> {
    let rest = skeleton.rest();
    pose.view().check(skeleton.joint_count())?;
    check::joint(hips, skeleton.joint_count())?;
    check_rigid("transform", transform)?;
    // The body is whatever hangs from the joints above the hips, or from no joint. Each entry is
    // such a joint, or none, and its child on the way to the hips.
    let holders = || lineage(skeleton, Some(hips)).map(|child| (skeleton.parent(child), child));
    // What a holder's children must do to be carried while the holder goes to rest.
    let change = |pose: PoseView<'_>, holder: Option<usize>| {
        let at_rest = to_model(skeleton, holder, |joint| rest.local(joint));
        at_rest.inverse() * transform * to_model(skeleton, holder, |joint| pose.local(joint))
    };
    let carried = |pose: PoseView<'_>, change: Affine3A, joint: usize| {
        let (scale, rotation, _) = change.to_scale_rotation_translation();
        let translation = change.transform_point3(pose.translations[joint]);
        (translation, rotation.normalize() * pose.rotations[joint], pose.scale(joint) * scale)
    };
    let hanging = |holder: Option<usize>, child: usize| {
        let joints = 0..skeleton.joint_count();
        joints.filter(move |&j| skeleton.parent(j) == holder && (j != child || j == hips))
    };
    for (holder, child) in holders() {
        let change = change(pose.view(), holder);
        if !(change.is_finite() && (1e-30..=1e30).contains(&change.matrix3.determinant())) {
            return Err(Error::CollapsedJoint { joint: holder.unwrap_or(child) });
        }
        for joint in hanging(holder, child) {
            let (translation, _, scale) = carried(pose.view(), change, joint);
            if !(check::in_range(translation) && check::in_range(scale)) {
                return Err(Error::Overflow { joint });
            }
        }
    }
    // From the hips up, so that the joints above each holder are still as they were posed.
    for (holder, child) in holders() {
        let change = change(pose.view(), holder);
        // A scale that only rounding has moved from 1 is left alone.
        let is_rescaled = !is_rotation(change.matrix3);
        for joint in hanging(holder, child) {
            let (translation, rotation, scale) = carried(pose.view(), change, joint);
            (pose.translations[joint], pose.rotations[joint]) = (translation, rotation);
            if let Some(entry) = pose.scales.get_mut(joint).filter(|_| is_rescaled) {
                *entry = scale;
            }
        }
        if let Some(holder) = holder {
            pose.translations[holder] = rest.translations[holder];
            pose.rotations[holder] = rest.rotations[holder];
            if let Some(scale) = pose.scales.get_mut(holder) {
                *scale = rest.scale(holder);
            }
        }
    }
    Ok(())
}

fn is_rotation(axes: Mat3A) -> bool {
    (axes.transpose() * axes).abs_diff_eq(Mat3A::IDENTITY, 1e-3) && axes.determinant() > 0.0
}

pub(crate) fn check_rigid(name: &'static str, transform: Affine3A) -> Result<(), Error> {
    if is_rotation(transform.matrix3) && check::in_range(transform.translation.into()) {
        return Ok(());
    }
    Err(Error::InvalidInput { name, expected: "a finite rotation and translation, with no scale" })
}

/// A joint, its parent, and so on up to a root.
fn lineage(skeleton: SkeletonView<'_>, joint: Option<usize>) -> impl Iterator<Item = usize> {
    core::iter::successors(joint, move |&child| skeleton.parent(child))
}

/// The model transform of one joint, or the identity for none.
pub(crate) fn to_model(
    skeleton: SkeletonView<'_>,
    joint: Option<usize>,
    local: impl Fn(usize) -> Affine3A,
) -> Affine3A {
    lineage(skeleton, joint).fold(Affine3A::IDENTITY, |below, joint| local(joint) * below)
}
