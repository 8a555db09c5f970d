//! Reads a glTF file's rig and mesh, then samples its clips and skins it.

#![no_main]

use std::time::Duration;

use ff_mesh::{GltfMesh, SkinnedSurface};
use ff_rig::glam::{Affine3A, Vec3};
use ff_rig::{GltfRig, Playback, Pose};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    fuzz::json::mutate(data, size, max_size, seed)
});

fuzz_target!(|bytes: &[u8]| {
    let (file, buffer) = fuzz::json::split(bytes);
    let load = |_: &str| Ok(buffer.to_vec());
    let rig = fuzz::read(100, || GltfRig::from_bytes_with_loader(file, load));
    let mesh = fuzz::read(400, || GltfMesh::from_bytes_with_loader(file, load));
    mesh.iter().for_each(check_mesh);
    let Some(rig) = rig else { return };
    rig.warnings.iter().for_each(|warning| fuzz::assert_printable(warning));

    let mut pose = rig.skeleton.rest().clone();
    for clip in &rig.clips {
        for clip in [clip, &clip.clone().without_lead_in()] {
            for time in [Duration::MAX, Duration::ZERO, clip.duration() / 3] {
                clip.sample(&rig.skeleton, time, Playback::Loop, &mut pose).unwrap();
                assert!(pose.translations.iter().chain(&pose.scales).all(|v| v.is_finite()));
                assert!(pose.rotations.iter().all(|rotation| rotation.is_normalized()));
            }
        }
    }
    mesh.iter().for_each(|mesh| skin(mesh, &rig, &pose));
});

fn check_mesh(mesh: &GltfMesh) {
    mesh.warnings.iter().for_each(|warning| fuzz::assert_printable(warning));
    mesh.mesh.validate().unwrap();
    assert!(mesh.inverse_binds.iter().all(Affine3A::is_finite));
    for part in &mesh.parts {
        assert!(mesh.colour_at(part.triangles.start, Vec3::splat(1.0 / 3.0)).unwrap().is_finite());
    }
}

fn skin(mesh: &GltfMesh, rig: &GltfRig, Pose { translations, rotations, scales }: &Pose) {
    let Some(skin) = fuzz::read(400, || mesh.skin(&rig.nodes)) else { return };
    let (parents, mut model) = (rig.skeleton.parents(), vec![Affine3A::IDENTITY; rig.nodes.len()]);
    let mut surface = SkinnedSurface::new(&skin);
    if ff_kinematics::local_to_model(parents, translations, rotations, scales, &mut model).is_ok()
        && surface.update(&skin, &model).is_ok()
    {
        assert!(surface.positions().iter().chain(surface.normals()).all(|v| v.is_finite()));
    }
}
