//! Joins a skin to a skeleton's anatomy, and that to the idle.

use ff_idle::{BindingSettings, BindingTable, Eyes, MorphBinding, Roles};
use ff_kinematics::{LookAt, LookAtSettings};
use ff_mesh::{Skin, SkinnedSurface};
use ff_rig::{Anatomy, Corrections, Evidence, Limb, Skeleton, SkinSummary, Vrm};
use glam::{Affine3A, Vec3};

use crate::Result;
use crate::error::require;

/// `attachments` are the joints that stand for rigid meshes.
pub(super) fn anatomy(
    skeleton: &Skeleton,
    skin: &Skin,
    attachments: &[usize],
    corrections: &Corrections,
) -> Result<Anatomy> {
    let (mesh, indices, count) = (skin.mesh(), skin.pose_indices(), skeleton.joint_count());
    let last = indices.iter().copied().max().unwrap_or(0);
    require!(last < count, "the skin follows joint {last}, and the skeleton has {count}");
    let mut surface = SkinnedSurface::new(skin);
    surface.update(skin, &skeleton.model_rest()?)?;
    let summary = SkinSummary::new(
        count,
        surface.positions(),
        &mesh.triangles,
        &mesh.joints,
        &mesh.weights,
        indices,
    )?
    .with_attachments(attachments.iter().copied());
    Ok(Anatomy::find(
        skeleton,
        &Evidence::default().with_skin(&summary).with_corrections(corrections),
    )?)
}

pub(super) fn roles(anatomy: &Anatomy) -> Roles {
    let first = |limb: &Limb| limb.joints[0];
    let (hind, fore): (Vec<_>, Vec<_>) = anatomy.legs.iter().partition(|leg| leg.pair == 0);
    let mut roles = Roles::default();
    roles.spine.clone_from(&anatomy.spine);
    (roles.pelvis, roles.chest, roles.head) = (Some(anatomy.hips), roles.spine.pop(), anatomy.head);
    (roles.neck, roles.tail) = (anatomy.neck.clone(), anatomy.tail.clone());
    [roles.lid_left, roles.lid_right] = anatomy.lids;
    [roles.ear_left, roles.ear_right] = anatomy.ears;
    roles.arm_roots =
        fore.into_iter().chain(&anatomy.arms).chain(&anatomy.wings).map(first).collect();
    roles.leg_roots = hind.into_iter().map(first).collect();
    roles
}

/// The rest pose in model space, with any joint that a zero scale hides at its full size.
pub(super) fn unhidden_rest(skeleton: &Skeleton) -> Result<Vec<Affine3A>> {
    let (mut pose, mut model) = (skeleton.rest().clone(), skeleton.model_rest()?);
    let is_hidden = |scale: &&mut Vec3| !scale.element_product().is_normal();
    pose.scales.iter_mut().filter(is_hidden).for_each(|scale| *scale = Vec3::ONE);
    skeleton.to_model(&pose, &mut model)?;
    Ok(model)
}

pub(super) fn idle(
    skeleton: &Skeleton,
    anatomy: &Anatomy,
    roles: &Roles,
    size: f32,
) -> Result<(BindingTable, Option<Eyes>)> {
    let (rest, forward) = (unhidden_rest(skeleton)?, anatomy.forward);
    let proportions = BindingSettings::default().with_size(size).with_forward(forward);
    let eyes = anatomy.head.map(|head| eyes(&rest, anatomy, head, anatomy.eyes));
    Ok((BindingTable::for_rig(skeleton.parents(), &rest, roles, &proportions)?, eyes.transpose()?))
}

pub(super) fn eyes(
    rest: &[Affine3A],
    anatomy: &Anatomy,
    head: usize,
    joints: [Option<usize>; 2],
) -> Result<Eyes> {
    let eyes = Eyes::new(rest, head, joints, Vec3::Y, anatomy.forward)?;
    let is_left_handed = Vec3::Y.cross(anatomy.forward).dot(anatomy.left) < 0.0;
    Ok(if is_left_handed { eyes.left_handed() } else { eyes })
}

/// The morph targets that blink and look: those that a VRM lists, or else those so named.
pub(super) fn face(names: &[String], vrm: Option<&Vrm>, anatomy: &Anatomy) -> Vec<MorphBinding> {
    let expressions = vrm.iter().flat_map(|vrm| &vrm.expressions);
    let mut face =
        MorphBinding::from_expressions(expressions.map(|(name, morphs)| (&name[..], &morphs[..])));
    face.retain(|binding| binding.morph < names.len());
    if !face.iter().any(|binding| binding.motion.is_blink()) {
        face = MorphBinding::guess(names);
    }
    let turns_joints = anatomy.eyes != [None; 2] && vrm.is_none_or(|vrm| !vrm.looks_by_expression);
    face.retain(|binding| binding.motion.is_blink() || !turns_joints);
    face
}

/// The most joints of a neck that turn with the head.
const MAX_NECK: usize = 8;

/// Turns the neck and the head, if they can turn with no limb coming along.
pub(super) fn look_at(
    parents: &[i16],
    rest: &[Affine3A],
    anatomy: &Anatomy,
) -> Result<Option<LookAt>> {
    let mut holds_limb = vec![false; parents.len()];
    anatomy.limbs().for_each(|limb| holds_limb[limb.top] = true);
    for (joint, &parent) in parents.iter().enumerate().rev() {
        usize::try_from(parent)
            .into_iter()
            .for_each(|parent| holds_limb[parent] |= holds_limb[joint]);
    }
    let Some(head) = anatomy.head.filter(|&head| !holds_limb[head]) else { return Ok(None) };
    let above = std::iter::successors(Some(head), |&joint| usize::try_from(parents[joint]).ok());
    let turns =
        |joint: &usize| *joint == head || (anatomy.neck.contains(joint) && !holds_limb[*joint]);
    let mut chain = Vec::from_iter(above.take(MAX_NECK + 1).filter(turns));
    chain.reverse();
    let look_at = LookAt::new(
        parents,
        rest,
        &chain,
        &LookAtSettings::default().with_forward(anatomy.forward),
    )?;
    // With no legs, what was taken for the head may be half of the body.
    let most = if anatomy.legs.is_empty() { 0.35 } else { 0.7 };
    let look_at = chain
        .iter()
        .try_fold(look_at, |look_at, &joint| look_at.with_joint(joint, 1.0, 0.65 * most))?;
    Ok(Some(look_at.with_joint(head, 1.5, most)?))
}
