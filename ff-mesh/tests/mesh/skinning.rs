//! Skinning, against plain maths and the rules that every step keeps.

use ff_mesh::glam::{Affine3A, Quat, Vec3};
use ff_mesh::{Error, Mesh, SimdLevel, Skin, SkinMatrix, SkinSource, SkinView, SkinnedSurface};
use proptest::prelude::*;

use crate::common::{TO_CENTIMETRES, limb, seeded, vector};

const JOINTS: usize = 7;

fn transform(scales: impl Strategy<Value = Vec3>) -> impl Strategy<Value = Affine3A> {
    (scales, vector(-0.5..0.5), vector(-2.0..2.0)).prop_map(|(scale, turn, shift)| {
        Affine3A::from_scale_rotation_translation(scale, Quat::from_scaled_axis(turn), shift)
    })
}

fn even() -> impl Strategy<Value = Vec3> {
    (0.5f32..2.0).prop_map(Vec3::splat)
}

fn pose(scales: impl Strategy<Value = Vec3>) -> impl Strategy<Value = Vec<Affine3A>> {
    prop::collection::vec(transform(scales), JOINTS + 2)
}

/// Unsorted vertices with repeated joints and unnormalised weights, on shuffled pose indices.
fn skin() -> impl Strategy<Value = Skin> {
    let weights = (0.1f32..2.0, prop::array::uniform3(-1.0f32..2.0))
        .prop_map(|(a, [b, c, d])| [b, a, c, d].map(|weight| weight.max(0.0)));
    let joints = prop::array::uniform4(0..JOINTS as u16);
    let vertex = (vector(-1.0..1.0), vector(-1.0..1.0).prop_map(Vec3::normalize), joints, weights);
    let indices = Just((2..JOINTS + 2).collect::<Vec<_>>()).prop_shuffle();
    let binds = prop::collection::vec(transform(even()), JOINTS);
    (prop::collection::vec(vertex, 0..70), binds, indices).prop_map(|(vertices, binds, indices)| {
        let (positions, normals, joints, weights) = vertices.into_iter().collect();
        Skin::new(Mesh { positions, normals, joints, weights, ..Mesh::default() }, binds, indices)
            .unwrap()
    })
}

fn skinned(skin: &Skin, pose: &[Affine3A]) -> SkinnedSurface {
    let mut surface = SkinnedSurface::new(skin);
    surface.update(skin, pose).unwrap();
    surface
}

fn bits(surface: &SkinnedSurface) -> Vec<[u32; 3]> {
    let vectors = surface.positions().iter().chain(surface.normals());
    vectors.map(|vector| vector.to_array().map(f32::to_bits)).collect()
}

fn levels() -> Vec<SimdLevel> {
    let best = SimdLevel::try_detect().unwrap_or(SimdLevel::baseline());
    let mut levels = vec![SimdLevel::fallback(), SimdLevel::baseline(), best];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        best.as_sse4_2()
            .map(SimdLevel::Sse4_2)
            .into_iter()
            .chain(best.as_avx2().map(SimdLevel::Avx2)),
    );
    levels
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn matches_the_weighted_mean_of_each_joints_answer(skin in skin(), pose in pose(even())) {
        let (mesh, surface) = (skin.mesh(), skinned(&skin, &pose));
        for vertex in 0..mesh.positions.len() {
            let (mut position, mut normal) = (Vec3::ZERO, Vec3::ZERO);
            for (joint, weight) in mesh.joints[vertex].into_iter().zip(mesh.weights[vertex]) {
                let joint = usize::from(joint);
                let matrix = pose[skin.pose_indices()[joint]] * skin.inverse_binds()[joint];
                position += matrix.transform_point3(mesh.positions[vertex]) * weight;
                normal += matrix.transform_vector3(mesh.normals[vertex]) * weight;
            }
            position /= mesh.weights[vertex].iter().sum::<f32>();
            prop_assert!(surface.positions()[vertex].abs_diff_eq(position, 1e-4));
            prop_assert!(surface.normals()[vertex].abs_diff_eq(normal.normalize(), 1e-4));
        }
    }

    #[test]
    fn any_level_and_split_gives_the_same_bits(
        skin in skin(),
        pose in prop_oneof![pose(even()), pose(vector(-2.0..2.0))],
    ) {
        let expected = bits(&skinned(&skin, &pose));
        for level in levels() {
            for parts in [0, 1, 2, 3, 7, usize::MAX] {
                let mut surface = SkinnedSurface::new(&skin);
                let jobs: Vec<_> = surface.prepare(&skin, &pose).unwrap().split(parts).collect();
                prop_assert!(jobs.len() <= parts.max(1));
                jobs.into_iter().rev().flat_map(|job| job.split(2)).for_each(|job| job.run_at(level));
                prop_assert_eq!(&bits(&surface), &expected);
            }
        }
    }

    #[test]
    fn normals_follow_the_inverse_transpose(
        skin in skin(),
        scale in vector(0.2..3.0),
        mirror in prop::sample::select(vec![1.0f32, -1.0]),
        size in prop::sample::select(vec![1e-4f32, 1.0, 1e4]),
        turn in transform(even()),
    ) {
        let root = turn * Affine3A::from_scale(scale * size * Vec3::new(1.0, mirror, 1.0));
        let skin = Skin::bind(skin.mesh().clone(), &[Affine3A::IDENTITY; JOINTS]).unwrap();
        let surface = skinned(&skin, &[root; JOINTS]);
        for (&rest, normal) in skin.mesh().normals.iter().zip(surface.normals()) {
            let expected = (root.matrix3.inverse().transpose() * rest).normalize();
            prop_assert!(normal.abs_diff_eq(expected, 1e-3), "{normal} is not {expected}");
        }
    }

    #[test]
    fn centimetres_z_up_left_handed_match(skin in skin(), pose in pose(vector(0.5..2.0))) {
        let change = Affine3A::from_mat3(TO_CENTIMETRES);
        let convert = |list: &[Affine3A]| -> Vec<_> {
            list.iter().map(|&matrix| change * matrix * change.inverse()).collect()
        };
        let mut mesh = skin.mesh().clone();
        mesh.positions.iter_mut().for_each(|p| *p = TO_CENTIMETRES * *p);
        mesh.normals.iter_mut().for_each(|n| *n = TO_CENTIMETRES * *n / 100.0);
        let other = Skin::new(mesh, convert(skin.inverse_binds()), skin.pose_indices().into());
        let (ours, theirs) = (skinned(&skin, &pose), skinned(&other.unwrap(), &convert(&pose)));
        for vertex in 0..skin.mesh().positions.len() {
            let position = TO_CENTIMETRES * ours.positions()[vertex];
            prop_assert!(position.abs_diff_eq(theirs.positions()[vertex], 1e-2));
            let normal = TO_CENTIMETRES * ours.normals()[vertex] / 100.0;
            prop_assert!(normal.abs_diff_eq(theirs.normals()[vertex], 1e-3));
        }
    }

    #[test]
    fn any_pose_gives_an_error_or_unit_normals(
        skin in skin(),
        good in pose(even()),
        spoils in prop::collection::vec((0..JOINTS + 2, 0..12usize, prop::num::f32::ANY), 1..4),
        flatten in prop::sample::select(vec![Vec3::ONE, Vec3::ZERO, Vec3::X, Vec3::ONE - Vec3::Y]),
    ) {
        let mut pose: Vec<_> = good.iter().map(|&m| Affine3A::from_scale(flatten) * m).collect();
        for (joint, element, value) in spoils {
            let mut elements = pose[joint].to_cols_array();
            elements[element] = value;
            pose[joint] = Affine3A::from_cols_array(&elements);
        }
        let mut surface = skinned(&skin, &good);
        let before = bits(&surface);
        if surface.update(&skin, &pose).is_ok() {
            prop_assert!(surface.positions().iter().all(|position| position.is_finite()));
            prop_assert!(surface.normals().iter().all(|normal| normal.is_normalized()));
        } else {
            prop_assert_eq!(&bits(&surface), &before);
        }
        surface.update(&skin, &good).unwrap();
        prop_assert_eq!(bits(&surface), before);
    }
}

fn bent(scale: Vec3) -> [Affine3A; 2] {
    let turn = Quat::from_rotation_z(1.5);
    [Affine3A::IDENTITY, Affine3A::from_scale_rotation_translation(scale, turn, Vec3::ZERO)]
}

#[test]
fn normals_do_not_pop_when_a_joint_starts_to_stretch() {
    let skin = Skin::bind(limb(), &[Affine3A::IDENTITY; 2]).unwrap();
    let [rigid, stretched] = [1.0, 1.001].map(|x| skinned(&skin, &bent(Vec3::new(x, 1.0, 1.0))));
    assert!(rigid.normals().iter().zip(stretched.normals()).all(|(a, b)| a.distance(*b) < 3e-3));
}

#[test]
fn borrowed_buffers_match_and_nothing_allocates() {
    let skin = Skin::bind(limb(), &[Affine3A::IDENTITY; 2]).unwrap();
    let (source, pose) = (skin.view().source(), bent(Vec3::new(1.0, 2.0, 1.0)));
    let mut table = vec![u32::MAX; source.table_len() + 3];
    let mut positions = vec![Vec3::NAN; source.positions.len()];
    let mut surface = SkinnedSurface::new(&skin);
    let allocations = allocation_counter::measure(|| {
        let view = SkinView::new(SkinSource { normals: &[], ..source }, &mut table).unwrap();
        let scratch = &mut [SkinMatrix::default(); 5];
        ff_mesh::skin(view, &pose, &mut positions, &mut [], scratch).unwrap();
        surface.prepare(&skin, &pose).unwrap().split(3).for_each(|job| job.run());
    });
    assert_eq!(allocations.count_total, 0);
    assert_eq!(positions, surface.positions());

    let mut threaded = SkinnedSurface::new(&skin);
    std::thread::scope(|scope| {
        for job in threaded.prepare(&skin, &pose).unwrap().split(2) {
            scope.spawn(|| job.run());
        }
    });
    assert_eq!(bits(&threaded), bits(&surface));
}

#[test]
fn errors_name_the_joint_vertex_or_buffer() {
    let (mesh, identity) = (limb(), Affine3A::IDENTITY);
    let spoiled = |joints, weights| {
        let mut mesh = mesh.clone();
        (mesh.joints[9], mesh.weights[9]) = (joints, weights);
        Skin::bind(mesh, &[identity; 2]).err()
    };
    let out_of_range = Error::JointOutOfRange { vertex: 9, joint: 2, joint_count: 2 };
    assert_eq!(spoiled([0, 2, 0, 0], [0.5, 0.5, 0.0, 0.0]), Some(out_of_range));
    assert_eq!(spoiled([0, 999, 0, 0], [1.0, 0.0, 0.0, 0.0]), None);
    for weights in [[0.0; 4], [1.5, -0.5, 0.0, 0.0], [1.0, f32::NAN, 0.0, 0.0]] {
        assert_eq!(spoiled([0; 4], weights), Some(Error::InvalidWeights { vertex: 9 }));
    }
    let singular = Skin::bind(mesh.clone(), &[identity, Affine3A::ZERO]);
    assert_eq!(singular.err(), Some(Error::InvalidBind { joint: 1 }));

    let skin = Skin::new(mesh, vec![identity; 2], vec![2, 0]).unwrap();
    let mut surface = SkinnedSurface::new(&skin);
    let too_short = Error::PoseTooShort { joint: 2, joint_count: 2 };
    assert_eq!(surface.update(&skin, &[identity; 2]), Err(too_short));
    let pose = [identity, Affine3A::NAN, Affine3A::NAN];
    assert_eq!(surface.update(&skin, &pose), Err(Error::InvalidPose { joint: 2 }));

    let count = skin.view().vertex_count();
    for (positions, normals, scratch, name) in
        [(3, count, 2, "positions"), (count, 3, 2, "normals"), (count, count, 1, "scratch")]
    {
        let [mut positions, mut normals] = [positions, normals].map(|n| vec![Vec3::ZERO; n]);
        let scratch = &mut vec![SkinMatrix::default(); scratch];
        let result = ff_mesh::skin(&skin, &[identity; 3], &mut positions, &mut normals, scratch);
        assert!(result.unwrap_err().to_string().contains(name));
    }
    let short_table = SkinView::new(skin.view().source(), &mut [0; 8]).unwrap_err();
    assert!(short_table.to_string().contains("skin table"));
}
