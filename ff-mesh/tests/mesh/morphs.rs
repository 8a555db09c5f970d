//! Morph targets, against skinning a mesh that was morphed beforehand.

use ff_mesh::glam::{Affine3A, Quat, Vec3, vec3};
use ff_mesh::{Error, Mesh, MorphDelta, Morphs, MorphsView, Skin, SkinnedSurface};
use proptest::prelude::*;

fn noise(seed: usize) -> Vec3 {
    vec3(1.0, 2.3, 3.7).map(|rate| (rate * 12.9898 * (seed + 1) as f32).sin())
}

fn cloud() -> (Mesh, Morphs) {
    let mesh = Mesh {
        positions: (0..100).map(noise).collect(),
        normals: (100..200).map(|seed| noise(seed).normalize()).collect(),
        joints: vec![[0, 1, 2, 9]; 100],
        weights: (200..300).map(|seed| noise(seed).abs().extend(0.0).to_array()).collect(),
        ..Mesh::default()
    };
    let mut morphs = Morphs::default();
    for (target, rest_weight) in [(2, 0.0), (3, 0.5), (7, 0.0)] {
        let delta =
            |at: usize| MorphDelta::new(at as u32, noise(at * target), noise(at + target) * 0.2);
        morphs.push("", rest_weight, &Vec::from_iter((0..100).step_by(target).map(delta))).unwrap();
    }
    (mesh, morphs)
}

fn posed(mesh: Mesh) -> (Skin, SkinnedSurface) {
    let skin = Skin::bind(mesh, &[Affine3A::IDENTITY; 3]).unwrap();
    let joint = |at| {
        Affine3A::from_scale_rotation_translation(
            noise(at) * 0.3 + 1.0,
            Quat::from_scaled_axis(noise(at + 3)),
            noise(at + 6),
        )
    };
    let mut surface = SkinnedSurface::new(&skin);
    surface.update(&skin, &[0, 1, 2].map(joint)).unwrap();
    (skin, surface)
}

#[test]
fn morphing_after_skinning_is_morphing_before_it() {
    let (mesh, morphs) = cloud();
    for weights in [[1.0, 0.5, 0.0], [0.3, -0.4, 1.5], [0.0; 3]] {
        let mut morphed = mesh.clone();
        for ((deltas, weight), at_rest) in
            morphs.view().targets().zip(weights).zip(morphs.rest_weights())
        {
            for delta in deltas {
                morphed.positions[delta.vertex as usize] += delta.position * (weight - at_rest);
                morphed.normals[delta.vertex as usize] += delta.normal * (weight - at_rest);
            }
        }
        let ((skin, mut found), (_, expected)) = (posed(mesh.clone()), posed(morphed));
        let counted =
            allocation_counter::measure(|| found.morph(&skin, &morphs, &weights).unwrap());
        assert_eq!(counted.count_total, 0);
        for (found, expected) in
            [(found.positions(), expected.positions()), (found.normals(), expected.normals())]
        {
            assert!(
                found.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(*b, 1e-5)),
                "{weights:?}"
            );
        }
    }
}

#[test]
fn weights_at_rest_and_bad_input_change_nothing() {
    let (mesh, morphs) = cloud();
    let (skin, mut surface) = posed(mesh);
    let before = surface.clone();
    surface.morph(&skin, &morphs, morphs.rest_weights()).unwrap();
    assert!(surface.morph(&skin, &morphs, &[1.0, f32::NAN, 0.0]).is_err());
    assert!(surface.morph(&skin, &morphs, &[1.0]).is_err());
    let beyond = [MorphDelta::new(100, Vec3::X, Vec3::ZERO)];
    assert!(surface.morph(&skin, MorphsView::new(&beyond, &[1], &[0.0]).unwrap(), &[1.0]).is_err());
    assert_eq!(surface, before);

    assert!(MorphsView::new(&beyond, &[2, 1], &[0.0; 2]).is_err());
    let wild = Morphs::default().push("", 0.0, &[MorphDelta::new(4, Vec3::NAN, Vec3::ZERO)]);
    assert_eq!(wild, Err(Error::InvalidVertex { vertex: 4, name: "morph delta" }));
}

fn wild() -> impl Strategy<Value = f32> {
    let awkward = &[f32::NAN, f32::INFINITY, f32::MIN, 1e20, 1e12, 1e6, 1e-20, 1e-40, 0.0][..];
    prop_oneof![2 => -1.0_f32..1.0, 1 => prop::sample::select(awkward)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2_000)
    })]

    #[test]
    fn any_input_gives_a_finite_surface_or_an_error_that_changes_nothing(
        weights in prop::collection::vec(wild(), 3..5),
        [offset, normal, rest_weight, scale] in prop::array::uniform4(wild()),
    ) {
        let (mesh, mut morphs) = cloud();
        let (skin, mut surface) = posed(mesh);
        morphs.push("", rest_weight, &[MorphDelta::new(6, Vec3::splat(offset), Vec3::X * normal)]).ok();
        surface.update(&skin, &[Affine3A::from_scale(Vec3::splat(scale)); 3]).ok();
        let before = surface.clone();
        match surface.morph(&skin, &morphs, &weights) {
            Ok(()) => prop_assert!(surface.positions().iter().chain(surface.normals()).all(|it| it.is_finite())),
            Err(_) => prop_assert!(surface == before),
        }
    }
}
