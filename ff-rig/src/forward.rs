//! Forward kinematics: local axes eight joints at a time, then each joint times its parent.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use crate::arc::dot;
use crate::lanes::{self, LANES, Largest, Number, block, blocks};
use crate::{Error, PoseView, check};

/// The lane that each joint of a block is in.
const LANE_OF: [usize; LANES] = [0, 4, 1, 5, 2, 6, 3, 7];
/// Scales may multiply to this. With 32,768 translations of up to 10¹⁵, a pose then stays below 10³⁸.
const MOST_GROWTH: f32 = 1e18;

/// `parents` has been checked.
pub(crate) fn write(
    parents: &[i16],
    pose: PoseView<'_>,
    model: &mut [Affine3A],
) -> Result<(), Error> {
    pose.check_lengths(parents.len())?;
    if model.len() == parents.len()
        && dispatch!(lanes::level(), simd => compose(simd, parents, &pose, model))
    {
        return Ok(());
    }
    pose.check(parents.len())?;
    check::length("model transforms", model.len(), parents.len())?;
    check_growth(parents, pose)?;
    for (joint, &parent) in parents.iter().enumerate() {
        let own = child(
            parent_of(model, parent),
            axes(pose.rotations[joint].to_array()),
            pose.translations[joint],
        );
        model[joint] = scaled(own, pose.scale(joint));
    }
    Ok(())
}

/// Gives false, with `model` untouched, unless the pose is plainly valid.
#[inline(always)]
fn compose<S: Simd>(simd: S, parents: &[i16], pose: &PoseView<'_>, model: &mut [Affine3A]) -> bool {
    let count = parents.len();
    if !pose.is_plainly_valid(simd) {
        return false;
    }
    // Most poses have no scale, and multiplying by one would change no bit.
    let mut excess = Largest::new(simd);
    if !pose.scales.is_empty() {
        for first in blocks(count) {
            for third in lanes::load_flat(simd, block(pose.scales, first)) {
                excess.include(third - 1.0);
            }
        }
    }
    // A chain grows by at most sⁿ ≤ exp(n (s − 1)).
    let is_scaled = !excess.is_up_to(0.0);
    if is_scaled && !excess.is_up_to(40.0 / count as f32) && check_growth(parents, *pose).is_err() {
        return false;
    }
    // Most joints follow their parent, so the latest one stays in registers.
    let (mut done, mut latest) = (0, (-1, Affine3A::IDENTITY));
    for first in blocks(count) {
        let [x, y, z] = axes(lanes::load_rotations(simd, block(pose.rotations, first)));
        let (parents, translations, model) =
            (block(parents, first), block(pose.translations, first), &mut model[..first + LANES]);
        for at in done - first..LANES {
            if isize::from(parents[at]) != latest.0 {
                latest.1 = *parent_of(model, parents[at]);
            }
            let axes = [in_lane(&x, at), in_lane(&y, at), in_lane(&z, at)];
            latest = ((first + at) as isize, child(&latest.1, axes, translations[at]));
            if is_scaled {
                latest.1 = scaled(latest.1, pose.scales[first + at]);
            }
            model[first + at] = latest.1;
        }
        done = first + LANES;
    }
    true
}

#[inline(always)]
fn in_lane<S: Simd>([x, y, z]: &[f32x8<S>; 3], joint: usize) -> [f32; 3] {
    let lane = LANE_OF[joint] % LANES;
    [x[lane], y[lane], z[lane]]
}

/// The columns of the rotation that a quaternion of any length stands for.
#[inline(always)]
fn axes<T: Number>(rotation @ [x, y, z, w]: [T; 4]) -> [[T; 3]; 3] {
    let (one, twice) = (x.like(1.0), x.like(2.0) / dot(rotation, rotation));
    let (xx, yy, zz) = (x * x, y * y, z * z);
    let (xy, xz, yz) = (x * y, x * z, y * z);
    let (wx, wy, wz) = (w * x, w * y, w * z);
    [
        [one - (yy + zz) * twice, (xy + wz) * twice, (xz - wy) * twice],
        [(xy - wz) * twice, one - (xx + zz) * twice, (yz + wx) * twice],
        [(xz + wy) * twice, (yz - wx) * twice, one - (xx + yy) * twice],
    ]
}

#[inline(always)]
fn scaled(Affine3A { matrix3: axes, translation }: Affine3A, scale: Vec3) -> Affine3A {
    Affine3A::from_cols(
        axes.x_axis * scale.x,
        axes.y_axis * scale.y,
        axes.z_axis * scale.z,
        translation,
    )
}

/// A joint's model transform, from its parent's and its own local axes and translation.
#[inline(always)]
fn child(parent: &Affine3A, [x, y, z]: [[f32; 3]; 3], translation: Vec3) -> Affine3A {
    #[inline(always)]
    fn carried(axes: &Mat3A, [x, y, z]: [f32; 3]) -> Vec3A {
        axes.x_axis * x + (axes.y_axis * y + axes.z_axis * z)
    }
    let axes = &parent.matrix3;
    let origin = (axes.x_axis * translation.x + axes.y_axis * translation.y)
        + (axes.z_axis * translation.z + parent.translation);
    Affine3A::from_cols(carried(axes, x), carried(axes, y), carried(axes, z), origin)
}

#[inline(always)]
fn parent_of(model: &[Affine3A], parent: i16) -> &Affine3A {
    // A root's −1 wraps round to an index that no slice has.
    model.get(parent as usize).unwrap_or(&Affine3A::IDENTITY)
}

/// Refuses scales that could multiply to infinity, before anything is written.
#[inline(never)]
fn check_growth(parents: &[i16], pose: PoseView<'_>) -> Result<(), Error> {
    let growth = |joint: usize| pose.scale(joint).abs().max_element();
    if (0..pose.scales.len()).map(|joint| growth(joint).max(1.0)).product::<f32>() <= MOST_GROWTH {
        return Ok(());
    }
    // Only the scales on one path multiply, which takes longer to find out.
    let overflows = |&joint: &usize| {
        let lineage = core::iter::successors(Some(joint), |&below| parents[below].try_into().ok());
        let mut products = lineage.scan(1.0, |product, joint| {
            *product *= growth(joint);
            Some(*product)
        });
        growth(joint) > 1.0 && products.any(|product| product > MOST_GROWTH)
    };
    (0..parents.len()).find(overflows).map_or(Ok(()), |joint| Err(Error::Overflow { joint }))
}
