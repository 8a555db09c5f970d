use std::time::Duration;

use ff_rig::glam::{Affine3A, Mat4, Quat, Vec3};
use ff_rig::{GltfRig, Playback};
use serde_json::{Value, json};

use crate::common::assert_same_turn;

fn read(mut json: Value, buffer: &[u8]) -> GltfRig {
    json["asset"] = json!({"version": "2.0"});
    GltfRig::from_bytes_with_loader(json.to_string().as_bytes(), |_| Ok(buffer.to_vec())).unwrap()
}

#[test]
fn the_skeleton_is_the_joints_and_their_relatives_with_unique_names() {
    let nodes = json!([
        {"name": "socket"},
        {"name": "bone", "children": [0]},
        {"name": "camera"},
        {"children": [1, 6]},
        {"name": "bone", "children": [3]},
        {"name": "bone", "children": [2, 4]},
        {"name": "bone_2"},
    ]);
    let rig = read(json!({"nodes": nodes, "skins": [{"joints": [4, 6, 1]}]}), &[]);
    assert_eq!(rig.nodes, [5, 4, 3, 1, 0, 6]);
    assert_eq!(rig.skeleton.parents(), [-1, 0, 1, 2, 3, 2]);
    assert_eq!(rig.skeleton.names(), ["bone_4", "bone", "node_3", "bone_3", "socket", "bone_2"]);
}

#[test]
fn matrices_may_be_mirrored_or_flat_and_shear_is_reported() {
    let turn = Quat::from_scaled_axis(Vec3::new(0.4, -2.0, 1.0));
    let of = |matrix: Mat4| read(json!({"nodes": [{"matrix": matrix.to_cols_array()}]}), &[]);
    for scale in [[1., -2., 3.], [-1., -1., -1.], [0., 2., -1.], [0., 0., 3.], [0.; 3]] {
        let matrix = Affine3A::from_scale_rotation_translation(scale.into(), turn, Vec3::X);
        let rig = of(matrix.into());
        let rest = rig.skeleton.rest();
        let (scale, rotation, translation) =
            (rest.scales[0], rest.rotations[0], rest.translations[0]);
        let found = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
        assert!(found.abs_diff_eq(matrix, 1e-5) && rig.warnings.is_empty(), "{found} ≠ {matrix}");
    }
    let sheared = of(Mat4::from_scale(Vec3::new(1.0, 2.0, 3.0)) * Mat4::from_quat(turn));
    assert!(sheared.warnings[0].contains("shear"));
}

#[test]
fn short_rotations_are_read_and_morph_channels_only_set_the_length() {
    let times = [0.5f32, 1.5, 4.0].map(f32::to_le_bytes).concat();
    let rotations = [0i16, 0, 0, 32767, 0, -23170, 0, 23170].map(i16::to_le_bytes).concat();
    let animation = json!({
        "samplers": [{"input": 0, "output": 2}, {"input": 1, "output": 1}],
        "channels": [
            {"sampler": 0, "target": {"node": 0, "path": "rotation"}},
            {"sampler": 1, "target": {"node": 0, "path": "weights"}},
            {"sampler": 1, "target": {"path": "pointer"}},
        ],
    });
    let json = json!({
        "nodes": [{}],
        "animations": [animation, animation],
        "buffers": [{"uri": "keys.bin", "byteLength": 28}],
        "bufferViews": [{"buffer": 0, "byteLength": 28}],
        "accessors": [
            {"bufferView": 0, "type": "SCALAR", "componentType": 5126, "count": 2},
            {"bufferView": 0, "type": "SCALAR", "componentType": 5126, "count": 3},
            {"bufferView": 0, "type": "VEC4", "componentType": 5122, "count": 2,
             "byteOffset": 12, "normalized": true},
        ],
    });
    let rig = read(json, &[times, rotations].concat());
    let (clip, mut pose) = (rig.clip("clip_1").unwrap(), rig.skeleton.rest().clone());
    assert_eq!((clip.tracks().len(), clip.duration()), (1, Duration::from_secs(4)));
    clip.sample(&rig.skeleton, Duration::from_secs(5), Playback::Loop, &mut pose).unwrap();
    assert_same_turn(pose.rotations[0], Quat::from_rotation_y(-std::f32::consts::FRAC_PI_4));
}
