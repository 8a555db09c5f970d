//! Finds how each joint's own axes map onto its partner's, whatever the rigger chose for them.

use glam::{Mat3, Quat, Vec3};

use super::MirrorJoint;
use crate::{PoseView, SkeletonView, rotation};

/// Fills in the maps of joints whose partners are known. `reference` is about symmetric under
/// `reflection`.
pub(super) fn fit(
    skeleton: SkeletonView<'_>,
    reference: PoseView<'_>,
    reflection: Mat3,
    joints: &mut [MirrorJoint],
) {
    let signs = |joint: usize| Mat3::from_diagonal(reference.scale(joint).signum());
    let model_axes = |joint: usize| {
        let lineage = core::iter::successors(Some(joint), |&child| skeleton.parent(child));
        lineage.fold(Mat3::IDENTITY, |below, joint| {
            Mat3::from_quat(reference.rotations[joint].normalize()) * signs(joint) * below
        })
    };
    let offsets = skeleton.rest().translations;
    for joint in 0..joints.len() {
        let (partner, parent) = (joints[joint].partner, skeleton.parent(joint));
        let has_image = parent.is_none_or(|parent| {
            joints[parent].has_image && skeleton.parent(partner) == Some(joints[parent].partner)
        });
        if !has_image {
            joints[joint] = MirrorJoint { partner: joint, ..MirrorJoint::default() };
            continue;
        }
        let axes = if partner < joint {
            joints[partner].axes.transpose()
        } else {
            let bones = (joint + 1..joints.len())
                .filter(|&child| skeleton.parent(child) == Some(joint))
                .filter(|&child| joints[child].partner != child)
                .map(|child| (offsets[joints[child].partner], offsets[child]));
            aligned(model_axes(joint).transpose() * reflection * model_axes(partner), bones)
        };
        let parent_axes = parent.map_or(reflection, |parent| joints[parent].axes);
        joints[joint] = MirrorJoint {
            partner,
            has_image,
            axes,
            parent_axes,
            // A bone keeps its own length where the two sides differ.
            shift: parent.map_or(Vec3::ZERO, |_| offsets[joint] - parent_axes * offsets[partner]),
            signs: reference.scale(joint).signum(),
            before: proper(parent_axes),
            after: proper(signs(partner) * axes.transpose() * signs(joint)),
        };
    }
}

/// Turns `axes` as little as will take each partner's bone onto this joint's, so that limbs point
/// the right way even if the reference pose is lopsided.
fn aligned(mut axes: Mat3, bones: impl Iterator<Item = (Vec3, Vec3)> + Clone) -> Mat3 {
    const MOST_STEPS: usize = 64;
    for _ in 0..MOST_STEPS {
        let (mut torque, mut weight) = (Vec3::ZERO, 0.0);
        for (theirs, ours) in bones.clone() {
            torque += (axes * theirs).cross(ours);
            weight += theirs.length() * ours.length();
        }
        if !(torque.is_finite() && torque.length() > 1e-6 * weight) {
            break;
        }
        axes = Mat3::from_quat(rotation::exp(torque / weight)) * axes;
    }
    axes
}

/// A reflection is a rotation times −1. A joint's rotation is mapped by two, so the signs cancel.
fn proper(axes: Mat3) -> Quat {
    Quat::from_mat3(&(axes * axes.determinant().signum())).normalize()
}
