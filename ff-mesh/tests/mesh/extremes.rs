//! Every per-frame call on NaN, infinite, huge, empty and mismatched input.

use ff_mesh::glam::{Affine3A, Vec3};
use ff_mesh::{JointCapsule, Mesh, Skin, SkinJob, SkinMatrix, pose_capsules, prepare_skinning};
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::seeded;

fn number() -> impl Strategy<Value = f32> + Clone {
    const EXTREME: &[f32] =
        &[f32::NAN, f32::INFINITY, f32::MIN, 1e12, -1e12, 1e6, 1e-20, 1e-40, 0.0];
    prop_oneof![5 => 0.1_f32..1.0, 1 => select(EXTREME)]
}

fn vector() -> impl Strategy<Value = Vec3> + Clone {
    prop_oneof![[number(), number(), number()].prop_map(Vec3::from), number().prop_map(Vec3::splat)]
}

fn pose() -> impl Strategy<Value = Vec<Affine3A>> {
    let joint = (vector(), number()).prop_map(|(scale, offset)| {
        Affine3A::from_translation(Vec3::X * offset)
            * Affine3A::from_rotation_y(0.7)
            * Affine3A::from_scale(scale)
    });
    select(&[0, 1, 2, 2, 2, 3][..]).prop_flat_map(move |count| vec![joint.clone(); count])
}

/// One triangle on two joints, if its numbers are accepted.
fn skin(corner: Vec3, normal: Vec3, weight: f32, bind: Vec3) -> Option<Skin> {
    let mesh = Mesh {
        positions: vec![Vec3::X, Vec3::Y, corner],
        normals: vec![Vec3::Z, Vec3::Z, normal],
        triangles: vec![[0, 1, 2]],
        joints: vec![[0, 1, 0, 0]; 3],
        weights: vec![[0.5, weight, 0.0, 0.0]; 3],
        ..Mesh::default()
    };
    Skin::new(mesh, vec![Affine3A::IDENTITY, Affine3A::from_scale(bind)], vec![0, 1]).ok()
}

proptest! {
    #![proptest_config(seeded(5_000))]

    #[test]
    fn skinning_is_finite_or_writes_nothing(
        [corner, normal, bind] in [vector(), vector(), vector()],
        weight in number(),
        pose in pose(),
        lengths in prop::array::uniform3(select(&[0, 1, 3, 3, 3, 3, 3, 4][..])),
        parts in select(&[0, 1, 2, usize::MAX][..]),
    ) {
        let Some(skin) = skin(corner, normal, weight, bind) else { return Ok(()) };
        let mut scratch = vec![SkinMatrix::default(); lengths[2]];
        let [mut positions, mut normals] = [0, 1].map(|index| vec![Vec3::MAX; lengths[index]]);
        let job = prepare_skinning(&skin, &pose, &mut positions, &mut normals, &mut scratch);
        if job.map(|job| job.split(parts).for_each(SkinJob::run)).is_ok() {
            prop_assert!(positions.iter().all(|&point| point.is_finite() && point != Vec3::MAX));
            for (normal, bound) in normals.iter().zip(&skin.mesh().normals) {
                let has_direction = bound.try_normalize().is_some();
                prop_assert!(if has_direction { normal.is_normalized() } else { *normal == Vec3::ZERO }, "{normal}");
            }
        } else {
            prop_assert!(positions.iter().chain(&normals).all(|&vector| vector == Vec3::MAX));
        }

        // Whatever was left in the scratch is gone by the next frame.
        scratch.resize(2, SkinMatrix::default());
        let [mut used, mut fresh] = [[Vec3::ZERO; 3]; 2];
        let rest = [Affine3A::IDENTITY; 2];
        ff_mesh::skin(&skin, &rest, &mut used, &mut [], &mut scratch)?;
        ff_mesh::skin(&skin, &rest, &mut fresh, &mut [], &mut [SkinMatrix::default(); 2])?;
        prop_assert_eq!(used, fresh);
    }

    #[test]
    fn capsules_are_finite_or_unwritten(
        capsules in prop::collection::vec((0..3_usize, vector(), vector(), number()), 0..3),
        pose in pose(),
        spare in select(&[0, 0, 0, 1][..]),
    ) {
        let capsule = |(joint, start, end, radius)| JointCapsule { joint, start, end, radius };
        let capsules: Vec<_> = capsules.into_iter().map(capsule).collect();
        let before = vec![(Vec3::ZERO, Vec3::ZERO, -1.0); capsules.len() + spare];
        let mut posed = before.clone();
        if pose_capsules(&capsules, &pose, &mut posed).is_err() {
            prop_assert_eq!(&posed, &before);
            return Ok(());
        }
        for (start, end, radius) in posed {
            prop_assert!(start.is_finite() && end.is_finite() && (0.0..f32::MAX).contains(&radius));
        }
    }
}
