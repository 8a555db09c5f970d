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

/// One node with a mesh of two morph targets, and an animation whose keys are at -1, 0 and 2 s.
fn animated(channels: Value) -> GltfRig {
    let numbers = [-1.0, 0.0, 2.0, 0., 0., 0., 0., 0., 1., 0., 0., 3., f32::NAN, 0., 0.];
    let accessor = |first: usize, shape: &str, count: usize| json!({"bufferView": 0, "byteOffset": 4 * first, "type": shape, "componentType": 5126, "count": count});
    let json = json!({
        "nodes": [{"mesh": 0, "weights": [0.25, 0.5]}, {}, {"name": "camera"}],
        "skins": [{"joints": [1]}],
        "meshes": [{"primitives": [{"attributes": {}, "targets": [{}, {}]}], "extras": {"targetNames": ["smile"]}}],
        "animations": [{"samplers": ([1, 2, 3].map(|output| json!({"input": 0, "output": output}))), "channels": channels}],
        "buffers": [{"uri": "keys.bin", "byteLength": 60}],
        "bufferViews": [{"buffer": 0, "byteLength": 60}],
        "accessors": [accessor(0, "SCALAR", 3), accessor(3, "VEC3", 3), accessor(6, "SCALAR", 6), accessor(6, "VEC3", 3)],
    });
    read(json, &numbers.map(f32::to_le_bytes).concat())
}

fn pointing(sampler: usize, pointer: &str) -> Value {
    let extensions = json!({"KHR_animation_pointer": {"pointer": pointer}});
    json!({"sampler": sampler, "target": {"path": "pointer", "extensions": extensions}})
}

#[test]
fn pointers_weights_and_keys_before_zero_all_play() {
    let rig =
        animated(json!([pointing(0, "/nodes/1/translation"), pointing(1, "/nodes/0/weights")]));
    assert_eq!((rig.warnings.len(), &rig.morph_weights[..]), (0, &[0.25, 0.5][..]));
    assert_eq!(rig.morph_names, ["smile", "morph_1"]);
    let (clip, mut pose, mut weights) = (&rig.clips[0], rig.skeleton.rest().clone(), [9.0; 2]);
    assert_eq!(clip.clone().without_lead_in().duration(), Duration::from_secs(3));
    for (seconds, z, expected) in [(0.5, 0.5, [0.5, 0.0]), (2.0, 2.0, [0.5, 1.5])] {
        let time = Duration::from_secs_f32(seconds);
        clip.sample(&rig.skeleton, time, Playback::Clamp, &mut pose).unwrap();
        clip.view()
            .sample_weights(&rig.morph_weights, time, Playback::Clamp, &mut weights)
            .unwrap();
        assert_eq!((pose.translations[0].z, weights), (z, expected));
    }
    let short = clip.view().sample_weights(&[0.0], Duration::ZERO, Playback::Loop, &mut [0.0]);
    assert_eq!(short, Err(ff_rig::Error::MorphOutOfRange { morph: 1, morph_count: 1 }));
}

#[test]
fn no_channel_is_dropped_without_a_word() {
    for (channel, cause) in [
        (pointing(0, "/materials/0/emissiveFactor"), "drive a material"),
        (pointing(0, "/nodes/2/translation"), "such as node 2"),
        (pointing(1, "/nodes/1/weights"), "such as node 1"),
        (pointing(2, "/nodes/1/scale"), "key 2 of joint 0 is NaN"),
    ] {
        let rig = animated(json!([pointing(0, "/nodes/1/translation"), channel]));
        assert_eq!(rig.clips[0].tracks().len(), 1);
        assert!(rig.warnings.len() == 1 && rig.warnings[0].contains(cause), "{:?}", rig.warnings);
    }
}

#[test]
fn the_default_scenes_character_is_read() {
    let nodes = json!([{"name": "Hips"}, {"skin": 0}, {"name": "Hips"}, {"skin": 1}]);
    let (skins, scenes) =
        (json!([{"joints": [0]}, {"joints": [2]}]), json!([{"nodes": [0, 1]}, {"nodes": [2, 3]}]));
    let rig = read(json!({"nodes": nodes, "skins": skins, "scenes": scenes, "scene": 1}), &[]);
    assert_eq!((&rig.nodes[..], rig.skeleton.find("Hips")), (&[2][..], Ok(0)));
    assert!(rig.warnings[0].contains("node 1 is not in the default scene"));
}

#[test]
fn a_later_version_is_refused_only_if_the_file_needs_it() {
    let of = |least: &str| {
        let json = json!({"asset": {"version": "2.3", "minVersion": least}, "nodes": [{}], "extensionsRequired": ["KHR_xmp_json_ld"]});
        GltfRig::from_bytes(json.to_string().as_bytes())
    };
    assert!(of("2.0").is_ok() && of("2.1").unwrap_err().to_string().contains("minVersion"));
}

#[test]
fn a_clip_is_found_by_the_name_that_a_person_would_give() {
    let names =
        ["Rig|Walk", "Rig|Walk_Back", "Rig|Run", "Other|Run", "run fast", "Rig|Jump|Layer0"];
    let clips = names.map(|name| ff_rig::Clip::new(name, []).unwrap());
    let found =
        ["walk", "Other|Run", "Run Fast", "Jump"].map(|name| ff_rig::find_clip(&clips, name));
    assert_eq!(found, [Ok(0), Ok(3), Ok(4), Ok(5)]);
    let message = ff_rig::find_clip(&clips, "Run").unwrap_err().to_string();
    assert!(message.ends_with(r#"["Rig|Run", "Other|Run"]"#), "{message}");
}

#[cfg(feature = "vrm")]
#[test]
fn both_versions_of_vrm_give_the_same_tables() {
    let old = json!({"VRM": {
        "humanoid": {"humanBones": [{"bone": "hips", "node": 1}, {"bone": "jaw", "node": -1}]},
        "blendShapeMaster": {"blendShapeGroups": [{"presetName": "blink_l", "binds": [{"mesh": 0, "index": 1, "weight": 50}]}]},
    }});
    let new = json!({"VRMC_vrm": {
        "humanoid": {"humanBones": {"hips": {"node": 1}}},
        "expressions": {"preset": {"blinkLeft": {"morphTargetBinds": [{"node": 0, "index": 1, "weight": 0.5}]}}},
    }});
    for (extensions, forward) in [(old, Vec3::NEG_Z), (new, Vec3::Z)] {
        let meshes = json!([{"primitives": [{"attributes": {}, "targets": [{}, {}]}]}]);
        let json = json!({"nodes": [{"mesh": 0}, {}], "skins": [{"joints": [1]}], "meshes": meshes, "extensions": extensions});
        let vrm = read(json, &[]).vrm.unwrap();
        assert_eq!((vrm.forward, vrm.humanoid), (forward, [("hips".into(), 0)].into()));
        assert_eq!(vrm.expressions["blinkLeft"], [(1, 0.5)]);
    }
}

#[cfg(feature = "vrm")]
#[test]
fn both_versions_of_vrm_give_the_same_springs() {
    let xyz = |x: f32, y: f32, z: f32| json!({"x": x, "y": y, "z": z});
    let old = json!({"VRM": {"secondaryAnimation": {
        "colliderGroups": [{"node": 0, "colliders": [{"offset": xyz(0.0, 0.1, 0.2), "radius": 0.3}]}],
        "boneGroups": [{"bones": [1, 99], "stiffiness": 2, "dragForce": 0.25, "gravityPower": 0.5, "gravityDir": xyz(0.0, 0.0, 1.0), "hitRadius": 0.125, "center": -1, "colliderGroups": [0]}],
    }}});
    let settings = json!({"node": 1, "stiffness": 2, "dragForce": 0.25, "gravityPower": 0.5, "gravityDir": [0, 0, -1], "hitRadius": 0.125});
    let new = json!({"VRMC_vrm": {}, "VRMC_springBone": {
        "colliders": [{"node": 0, "shape": {"sphere": {"offset": [0, 0.1, -0.2], "radius": 0.3}}}],
        "colliderGroups": [{"colliders": [0]}],
        "springs": [{"joints": [settings, {"node": 2}], "colliderGroups": [0]}, {"joints": [{"node": 99}, {"node": 2}]}],
    }});
    // Only version 0.x swings a chain's last joint, with a bone of 7 cm.
    for (extensions, last) in [(old, Some(Vec3::NEG_Y * 0.07)), (new, None)] {
        let nodes = json!([{"children": [1]}, {"children": [2]}, {"translation": [0, -0.5, 0]}]);
        let rig = read(
            json!({"nodes": nodes, "skins": [{"joints": [0, 1, 2]}], "extensions": extensions}),
            &[],
        );
        let (vrm, centre) = (rig.vrm.unwrap(), Vec3::new(0.0, 0.1, -0.2));
        let spring = &vrm.springs[0];
        assert_eq!(
            (spring.joint, spring.tip, spring.gravity),
            (1, Vec3::NEG_Y * 0.5, Vec3::NEG_Z * 0.5)
        );
        assert_eq!([spring.stiffness, spring.drag_force, spring.radius], [2.0, 0.25, 0.125]);
        assert_eq!((&spring.colliders[..], spring.has_centre), (&[0][..], false));
        assert_eq!((vrm.colliders[0].joint, vrm.colliders[0].capsule), (0, (centre, centre, 0.3)));
        assert_eq!(vrm.springs.get(1).map(|it| it.tip), last);
        assert!(
            rig.warnings.iter().any(|it| it.contains("1 of the VRM's spring bones")),
            "{:?}",
            rig.warnings
        );
    }
}
