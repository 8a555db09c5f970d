//! Cross-fades, weighted blends and additive layers.

mod average;
mod blocks;

use fearless_simd::{Simd, dispatch};
use glam::{Quat, Vec3};

use crate::arc::Fraction;
use crate::lanes;
use crate::rotation::slerp;
use crate::{Error, PoseMut, PoseView, check};
use average::average;

/// Moves `pose` toward `target`: not at all at a `weight` of 0, all the way at 1.
///
/// `mask` multiplies the weight per joint, and is empty for all ones. The product is clamped to
/// 0 to 1. Rotations take the shorter arc, at an even speed.
///
/// # Errors
///
/// If the lengths differ, a value is not finite, or `target` is scaled and `pose` has no scales.
pub fn blend<'p, 't>(
    pose: impl Into<PoseMut<'p>>,
    target: impl Into<PoseView<'t>>,
    weight: f32,
    mask: &[f32],
) -> Result<(), Error> {
    blend_views(pose.into(), target.into(), weight, mask)
}

fn blend_views(
    mut pose: PoseMut<'_>,
    target: PoseView<'_>,
    weight: f32,
    mask: &[f32],
) -> Result<(), Error> {
    if dispatch!(lanes::level(), simd => blend_if_plain(simd, &mut pose, &target, weight, mask)) {
        return Ok(());
    }
    check_layer(&pose, target, weight, mask)?;
    for (joint, weight) in joint_weights(pose.rotations.len(), weight, mask).filter(|it| it.1 > 0.0)
    {
        let weight = weight.min(1.0);
        let mix = |from: Vec3, to: Vec3| from * (1.0 - weight) + to * weight;
        pose.translations[joint] = mix(pose.translations[joint], target.translations[joint]);
        pose.rotations[joint] =
            Fraction::new(weight).of(pose.rotations[joint], target.rotations[joint]);
        if let Some(scale) = pose.scales.get_mut(joint) {
            *scale = mix(*scale, target.scale(joint));
        }
    }
    Ok(())
}

/// Gives false, with `pose` untouched, unless the input is plainly valid.
#[inline(always)]
fn blend_if_plain<S: Simd>(
    simd: S,
    pose: &mut PoseMut<'_>,
    target: &PoseView<'_>,
    weight: f32,
    mask: &[f32],
) -> bool {
    let count = pose.translations.len();
    let is_plain = pose.view().check_lengths(count).is_ok()
        && target.check_lengths(count).is_ok()
        && (!pose.scales.is_empty() || target.first_scaled().is_none())
        && (mask.is_empty() || mask.len() == count)
        && mask.iter().fold(weight.abs() <= 1e6, |all, it| all & (it.abs() <= 1e6))
        && pose.view().is_plainly_valid(simd) & target.is_plainly_valid(simd);
    if is_plain && !mask.is_empty() {
        blocks::blend_masked(simd, pose, target, weight, mask);
    } else if is_plain && weight > 0.0 {
        blocks::blend(simd, pose, target, weight.min(1.0));
    }
    is_plain
}

/// Writes the weighted average of any number of poses, as a blend space needs.
///
/// Weights need not sum to one, and those below zero count as zero. Rotations are summed and
/// normalised, which departs from the even speed of [`blend`] by under 1° for poses 90° apart.
/// The result is continuous in the weights, except where rotations spread round a whole turn
/// balance each other and so have no average.
///
/// # Errors
///
/// As for [`blend`], or if no weight is above zero.
pub fn blend_many<'p>(
    poses: &[(PoseView<'_>, f32)],
    output: impl Into<PoseMut<'p>>,
) -> Result<(), Error> {
    blend_many_views(poses, output.into())
}

fn blend_many_views(poses: &[(PoseView<'_>, f32)], mut output: PoseMut<'_>) -> Result<(), Error> {
    let joint_count = output.translations.len();
    output.view().check_lengths(joint_count)?;
    for (pose, weight) in poses {
        pose.check(joint_count)?;
        check::weight(*weight, None)?;
        output.check_room_for_scale(|| pose.first_scaled())?;
    }
    let counted = || poses.iter().filter(|(_, weight)| *weight > 0.0);
    let (heaviest, _) =
        counted().max_by(|a, b| a.1.total_cmp(&b.1)).ok_or(Error::NothingToBlend)?;
    let total: f32 = counted().map(|(_, weight)| weight).sum();

    let is_wide = joint_count >= lanes::LANES;
    if is_wide
        && dispatch!(lanes::level(), simd => blocks::average(simd, poses, (heaviest, total), &mut output))
    {
        return Ok(());
    }
    for joint in 0..joint_count {
        let (mut translation, mut scale) = (Vec3::ZERO, Vec3::ZERO);
        for (pose, weight) in counted() {
            let share = weight / total;
            translation += pose.translations[joint] * share;
            scale += pose.scale(joint) * share;
        }
        output.translations[joint] = translation;
        let unit = |pose: &PoseView<'_>| pose.rotations[joint].normalize();
        let terms = counted().map(|(pose, weight)| (unit(pose), weight / total));
        output.rotations[joint] = average(terms, unit(heaviest));
        if let Some(entry) = output.scales.get_mut(joint) {
            *entry = scale;
        }
    }
    Ok(())
}

/// Turns `pose` into its difference from `reference`, which [`add_layer`] can put on any pose.
///
/// An axis on which `reference` has zero scale gets a scale of one.
///
/// # Errors
///
/// As for [`blend`].
pub fn make_additive<'p, 'r>(
    pose: impl Into<PoseMut<'p>>,
    reference: impl Into<PoseView<'r>>,
) -> Result<(), Error> {
    make_additive_views(pose.into(), reference.into())
}

fn make_additive_views(pose: PoseMut<'_>, reference: PoseView<'_>) -> Result<(), Error> {
    check_layer(&pose, reference, 1.0, &[])?;
    for joint in 0..pose.rotations.len() {
        pose.translations[joint] -= reference.translations[joint];
        let undo = reference.rotations[joint].normalize().conjugate();
        pose.rotations[joint] = (undo * pose.rotations[joint]).normalize();
        if let Some(scale) = pose.scales.get_mut(joint) {
            let ratio = *scale / reference.scale(joint);
            *scale = Vec3::select(ratio.is_finite_mask(), ratio, Vec3::ONE);
        }
    }
    Ok(())
}

/// Adds a difference from [`make_additive`] to `pose`.
///
/// Translations add, scales multiply, and each joint turns about its own axes. A `weight` above 1
/// exaggerates the layer, and one below 0 reverses it. `mask` multiplies the weight per joint, and
/// is empty for all ones.
///
/// # Errors
///
/// As for [`blend`], or if a result would be beyond 10¹⁵.
pub fn add_layer<'p, 'l>(
    pose: impl Into<PoseMut<'p>>,
    layer: impl Into<PoseView<'l>>,
    weight: f32,
    mask: &[f32],
) -> Result<(), Error> {
    add_layer_views(pose.into(), layer.into(), weight, mask)
}

fn add_layer_views(
    pose: PoseMut<'_>,
    layer: PoseView<'_>,
    weight: f32,
    mask: &[f32],
) -> Result<(), Error> {
    check_layer(&pose, layer, weight, mask)?;
    let weights = joint_weights(pose.rotations.len(), weight, mask);
    let layered = |pose: PoseView<'_>, joint: usize, weight: f32| {
        let translation = pose.translations[joint] + layer.translations[joint] * weight;
        (translation, pose.scale(joint) * (1.0 + (layer.scale(joint) - 1.0) * weight))
    };
    for (joint, weight) in weights.clone() {
        let (translation, scale) = layered(pose.view(), joint, weight);
        if !check::in_range(translation) {
            return Err(Error::InvalidTranslation { joint });
        }
        if !check::in_range(scale) {
            return Err(Error::InvalidScale { joint });
        }
    }
    for (joint, weight) in weights {
        let (translation, scale) = layered(pose.view(), joint, weight);
        let turn = slerp(Quat::IDENTITY, layer.rotations[joint], weight);
        pose.translations[joint] = translation;
        pose.rotations[joint] = (pose.rotations[joint] * turn).normalize();
        if let Some(entry) = pose.scales.get_mut(joint) {
            *entry = scale;
        }
    }
    Ok(())
}

/// Each joint that the layer touches, with its weight. The others keep their bits.
fn joint_weights(
    joint_count: usize,
    weight: f32,
    mask: &[f32],
) -> impl Iterator<Item = (usize, f32)> + Clone {
    (0..joint_count)
        .map(move |joint| (joint, weight * mask.get(joint).unwrap_or(&1.0)))
        .filter(|&(_, weight)| weight != 0.0)
}

fn check_layer(
    pose: &PoseMut<'_>,
    layer: PoseView<'_>,
    weight: f32,
    mask: &[f32],
) -> Result<(), Error> {
    let joint_count = pose.translations.len();
    pose.view().check(joint_count)?;
    layer.check(joint_count)?;
    pose.check_room_for_scale(|| layer.first_scaled())?;
    check::weight(weight, None)?;
    if !mask.is_empty() {
        check::length("mask weights", mask.len(), joint_count)?;
    }
    mask.iter().enumerate().try_for_each(|(joint, &weight)| check::weight(weight, Some(joint)))
}
