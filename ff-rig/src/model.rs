//! Local poses as seen in model space.

use glam::{Affine3A, Mat3A, Quat};

use crate::{Error, PoseMut, PoseView, check};

pub(crate) fn write(
    parents: &[i16],
    pose: PoseView<'_>,
    model: &mut [Affine3A],
) -> Result<(), Error> {
    pose.check(parents.len())?;
    check::length("model transforms", model.len(), parents.len())?;
    check_growth(parents, pose)?;
    for (joint, &parent) in parents.iter().enumerate() {
        let local = pose.local(joint);
        model[joint] = usize::try_from(parent).map_or(local, |parent| model[parent] * local);
    }
    Ok(())
}

/// Refuses scales that could multiply to infinity, before anything is written.
fn check_growth(parents: &[i16], pose: PoseView<'_>) -> Result<(), Error> {
    // With 32,768 translations of up to 10¹⁵, this much growth stays below 10³⁸.
    const MOST: f32 = 1e18;
    let growth = |joint: usize| pose.scale(joint).abs().max_element();
    if (0..pose.scales.len()).map(|joint| growth(joint).max(1.0)).product::<f32>() <= MOST {
        return Ok(());
    }
    // Only the scales on one path multiply, which takes longer to find out.
    let overflows = |&joint: &usize| {
        let lineage = core::iter::successors(Some(joint), |&below| parents[below].try_into().ok());
        let mut products = lineage.scan(1.0, |product, joint| {
            *product *= growth(joint);
            Some(*product)
        });
        growth(joint) > 1.0 && products.any(|product| product > MOST)
    };
    (0..parents.len()).find(overflows).map_or(Ok(()), |joint| Err(Error::Overflow { joint }))
}

pub(crate) fn carry(parents: &[i16], transform: Affine3A, pose: PoseMut<'_>) -> Result<(), Error> {
    pose.view().check(parents.len())?;
    let axes = transform.matrix3;
    let is_rigid = (axes.transpose() * axes).abs_diff_eq(Mat3A::IDENTITY, 1e-3)
        && axes.determinant() > 0.0
        && check::in_range(transform.translation.into());
    if !is_rigid {
        let expected = "a finite rotation and translation, with no scale";
        return Err(Error::InvalidInput { name: "transform", expected });
    }
    let rotation = Quat::from_mat3a(&axes).normalize();
    for (root, _) in parents.iter().enumerate().filter(|&(_, &parent)| parent < 0) {
        pose.translations[root] = transform.transform_point3(pose.translations[root]);
        pose.rotations[root] = rotation * pose.rotations[root];
    }
    Ok(())
}
