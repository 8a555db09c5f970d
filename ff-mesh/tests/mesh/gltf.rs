//! The glTF reader, on one small primitive stored in many ways.

use std::io;

use ff_mesh::glam::{Vec2, Vec3};
use ff_mesh::{GltfError, GltfMesh, GltfSampler, GltfWrap};
use serde_json::{Value, json};

use crate::images::ImageFormat;

const U8: u32 = 5121;
const U16: u32 = 5123;
const F32: u32 = 5126;
const SQUARE: [f32; 12] = [0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0.];

fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// A file whose every accessor has a buffer of its own, named by its number.
struct File {
    json: Value,
    files: Vec<Vec<u8>>,
}

impl File {
    /// A unit square that faces +Z, as a strip that follows the first of six joints.
    fn square() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "nodes": [{}, {}, {}, {}, {}, {}, {"mesh": 0, "skin": 0}],
            "skins": [{"joints": [0, 1, 2, 3, 4, 5]}],
            "meshes": [{"name": "square", "primitives": [{"mode": 5}]}],
            "accessors": [], "bufferViews": [], "buffers": [],
        });
        let mut file = Self { json, files: Vec::new() };
        file.attribute("POSITION", "VEC3", F32, floats(&SQUARE));
        file.attribute("JOINTS_0", "VEC4", U8, vec![0; 16]);
        file.attribute("WEIGHTS_0", "VEC4", U8, [255, 0, 0, 0].repeat(4));
        file
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn push(&mut self, array: &str, item: Value) -> usize {
        let array = self.json[array].as_array_mut().unwrap();
        array.push(item);
        array.len() - 1
    }

    fn view(&mut self, bytes: Vec<u8>) -> usize {
        let buffer = json!({"uri": self.files.len().to_string(), "byteLength": bytes.len()});
        let view = json!({"buffer": self.push("buffers", buffer), "byteLength": bytes.len()});
        self.files.push(bytes);
        self.push("bufferViews", view)
    }

    fn attribute(&mut self, name: &str, shape: &str, component: u32, bytes: Vec<u8>) -> &mut Value {
        let accessor = json!({
            "bufferView": self.view(bytes), "type": shape, "componentType": component, "count": 4,
            "normalized": component != F32 && !name.starts_with("JOINTS"),
        });
        let index = self.push("accessors", accessor);
        self.primitive()["attributes"][name] = index.into();
        &mut self.json["accessors"][index]
    }

    fn indices(&mut self, mode: u32, corners: &[u8]) {
        let view = self.view(corners.to_vec());
        let accessor = json!({"bufferView": view, "type": "SCALAR", "componentType": U8, "count": corners.len()});
        self.primitive()["indices"] = self.push("accessors", accessor).into();
        self.primitive()["mode"] = mode.into();
    }

    /// Gives it an image whose left half is red and right half blue, mapped by a second UV set.
    fn textured(format: ImageFormat) -> Self {
        let mut file = Self::square();
        let encoded = format.halves([255, 0, 0], [0, 0, 188]);
        file.json["images"] = json!([{"bufferView": file.view(encoded)}]);
        file.json["textures"] = json!([{"source": 0}]);
        let colour = json!({"baseColorTexture": {"index": 0, "texCoord": 1}});
        file.json["materials"] = json!([{"pbrMetallicRoughness": colour}]);
        file.primitive()["material"] = 0.into();
        file.attribute("TEXCOORD_0", "VEC2", F32, floats(&[0.0; 8]));
        file.attribute("TEXCOORD_1", "VEC2", U8, vec![0, 0, 255, 0, 0, 255, 255, 255]);
        file
    }

    fn read(&self) -> Result<GltfMesh, GltfError> {
        GltfMesh::from_bytes_with_loader(self.json.to_string().as_bytes(), |name| {
            let file = name.parse().ok().and_then(|number: usize| self.files.get(number));
            file.cloned().ok_or(io::ErrorKind::NotFound.into())
        })
    }
}

#[track_caller]
fn assert_square(model: &GltfMesh) {
    let mesh = &model.mesh;
    assert_eq!((mesh.positions.len(), mesh.triangles.len()), (4, 2));
    assert_eq!(mesh.bounds(), Some((Vec3::ZERO, Vec3::new(1.0, 1.0, 0.0))));
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
        assert_eq!((b - a).cross(c - a), Vec3::Z);
    }
    assert!(mesh.normals.iter().all(|normal| normal.abs_diff_eq(Vec3::Z, 1e-6)));
}

#[test]
fn lists_strips_and_fans_give_the_same_square() {
    assert_square(&File::square().read().unwrap());
    for (mode, corners) in
        [(4, &[0, 1, 2, 2, 1, 3][..]), (5, &[0, 1, 2, 2, 2, 3, 3, 2, 1]), (6, &[0, 1, 3, 2])]
    {
        let mut file = File::square();
        file.indices(mode, corners);
        assert_square(&file.read().unwrap());
    }
}

#[test]
fn interleaved_sparse_and_quantised_positions_give_the_same_square() {
    let mut file = File::square();
    let padded = SQUARE.chunks(3).flat_map(|position| [floats(&[9.0]), floats(position)].concat());
    file.attribute("POSITION", "VEC3", F32, padded.collect())["byteOffset"] = 4.into();
    file.json["bufferViews"][3]["byteStride"] = 16.into();
    assert_square(&file.read().unwrap());

    let mut file = File::square();
    let sparse = json!({
        "count": 3,
        "indices": {"bufferView": file.view(vec![1, 2, 3]), "componentType": U8},
        "values": {"bufferView": 0, "byteOffset": 12},
    });
    file.json["accessors"][0] =
        json!({"type": "VEC3", "componentType": F32, "count": 4, "sparse": sparse});
    assert_square(&file.read().unwrap());

    let mut file = File::square();
    file.attribute("POSITION", "VEC3", U16, SQUARE.map(|x| [x as u8 * 255; 2]).concat());
    file.json["extensionsUsed"] = json!(["KHR_mesh_quantization"]);
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_square(&file.read().unwrap());
}

#[test]
fn the_four_heaviest_influences_are_kept_and_sum_to_one() {
    let mut file = File::square();
    file.attribute("JOINTS_0", "VEC4", U8, [0, 1, 2, 3].repeat(4));
    file.attribute("WEIGHTS_0", "VEC4", U8, [5, 10, 2, 30].repeat(4));
    file.attribute("JOINTS_1", "VEC4", U8, [4, 5, 1, 200].repeat(4));
    file.attribute("WEIGHTS_1", "VEC4", U16, [40, 40, 10, 10, 10, 10, 0, 0].repeat(4));
    let mesh = file.read().unwrap().mesh;
    assert_eq!(mesh.joints, [[4, 3, 1, 5]; 4]);
    assert!(mesh.weights[3].iter().zip([0.4, 0.3, 0.2, 0.1]).all(|(a, b)| (a - b).abs() < 1e-6));
}

#[test]
fn a_vertex_without_weights_follows_its_first_joint() {
    let mut file = File::square();
    file.attribute("JOINTS_0", "VEC4", U8, [3, 1, 0, 0].repeat(4));
    file.attribute("WEIGHTS_0", "VEC4", U8, vec![0; 16]);
    let model = file.read().unwrap();
    assert_eq!((model.mesh.joints[0][0], model.mesh.weights[0][0]), (3, 1.0));
    assert!(model.warnings[0].contains("4 vertices have no weights"));
}

#[test]
fn given_normals_are_kept_and_unusable_ones_derived() {
    let mut file = File::square();
    let normals = [0., 2., 0., 0., 0., 0., f32::NAN, 0., 0., 1., 0., 0.];
    file.attribute("NORMAL", "VEC3", F32, floats(&normals));
    assert_eq!(file.read().unwrap().mesh.normals, [Vec3::Y, Vec3::Z, Vec3::Z, Vec3::X]);
}

#[test]
fn numbers_that_would_overflow_later_are_refused() {
    for (name, shape) in [("POSITION", "VEC3"), ("TEXCOORD_0", "VEC2"), ("COLOR_0", "VEC3")] {
        let mut file = File::square();
        file.attribute(name, shape, F32, floats(&SQUARE.map(|number| number * f32::MAX)));
        assert!(file.read().unwrap_err().to_string().contains("is huge"), "{name}");
    }
    let mut file = File::square();
    let view = file.view(floats(&[3e38; 6 * 16]));
    let matrices = json!({"bufferView": view, "type": "MAT4", "componentType": F32, "count": 6});
    file.json["skins"][0]["inverseBindMatrices"] = file.push("accessors", matrices).into();
    assert!(file.read().unwrap_err().to_string().contains("joint 0 is not finite, or is huge"));
}

#[test]
fn vertex_colours_multiply_the_base_colour() {
    for (shape, colour) in [("VEC3", &[255, 51, 0][..]), ("VEC4", &[255, 51, 0, 7])] {
        let mut file = File::square();
        file.attribute("COLOR_0", shape, U8, colour.repeat(4));
        file.json["materials"] =
            json!([{"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 1, 1]}}]);
        file.primitive()["material"] = 0.into();
        assert_eq!(file.read().unwrap().colours, [Vec3::new(0.5, 0.1, 0.0); 4]);
    }
}

#[test]
fn roughness_is_read_from_either_kind_of_material() {
    let glossy = |glossy| json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}});
    for (material, roughness) in [
        (json!({}), 1.0),
        (json!({"pbrMetallicRoughness": {"roughnessFactor": 0.25}}), 0.25),
        (json!({"pbrMetallicRoughness": {"roughnessFactor": -3}}), 0.0),
        (glossy(json!({"glossinessFactor": 0.25})), 0.75),
        (glossy(json!({"specularGlossinessTexture": {"index": 0}})), 1.0),
    ] {
        let mut file = File::square();
        file.json["materials"] = json!([material]);
        file.primitive()["material"] = 0.into();
        assert_eq!(file.read().unwrap().parts[0].roughness, roughness);
    }
}

#[test]
fn png_and_jpeg_textures_are_read_through_their_own_uv_set() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg] {
        let model = File::textured(format).read().unwrap();
        let at = |u: f32| model.colour_at(0, Vec3::new(1.0 - u, u, 0.0)).unwrap();
        assert!(at(0.25).abs_diff_eq(Vec3::X, 0.02), "{format:?}: {}", at(0.25));
        assert!(at(0.75).abs_diff_eq(Vec3::Z * 0.503, 0.02), "{format:?}: {}", at(0.75));
        assert_eq!(model.colour_at(2, Vec3::X), None);
    }
}

#[test]
fn textures_of_any_colour_type_and_depth_are_read() {
    use ImageFormat::*;
    for format in [GreyPng, GreyAlphaPng, PalettePng, DeepPng, GreyJpeg, ProgressiveJpeg] {
        let mut file = File::textured(Png);
        file.json["images"] = json!([{"bufferView": file.view(format.halves([40; 3], [200; 3]))}]);
        let model = file.read().unwrap();
        assert_eq!(model.warnings, [""; 0], "{format:?}");
        let image = &model.images[0];
        assert_eq!((image.width(), image.height(), image.pixels().len()), (32, 16, 512));
        for (pixel, level) in [(image.pixels()[8], 40), (image.pixels()[504], 200)] {
            let is_near = pixel[..3].iter().all(|channel| channel.abs_diff(level) <= 1);
            assert!(is_near && pixel[3] == 255, "{format:?}: {pixel:?}");
        }
    }
}

#[test]
fn textures_wrap_and_filter_as_their_sampler_says() {
    let mut file = File::textured(ImageFormat::Png);
    file.json["textures"][0]["sampler"] = 0.into();
    file.json["samplers"] = json!([{"wrapS": 33648, "wrapT": 33071, "magFilter": 9728}]);
    let model = file.read().unwrap();
    let mut sampler = model.parts[0].sampler;
    assert_eq!((sampler.wrap, sampler.nearest), ([GltfWrap::Mirror, GltfWrap::Clamp], true));
    let red = |sampler, u| model.images[0].sample(sampler, Vec2::new(u, 0.5)).x;
    for (wrap, expected) in [
        (GltfWrap::Repeat, [0.0, 1.0, 0.0]),
        (GltfWrap::Mirror, [1.0, 0.0, 1.0]),
        (GltfWrap::Clamp, [1.0, 0.0, 0.0]),
    ] {
        sampler.wrap[0] = wrap;
        assert_eq!([-0.25, 1.25, 1.75].map(|u| red(sampler, u)), expected);
    }
    assert_eq!([0.5, f32::NAN].map(|u| red(GltfSampler::default(), u)), [0.5; 2]);
}

#[test]
fn a_texture_transform_is_applied_to_the_uvs() {
    let mut file = File::textured(ImageFormat::Png);
    let transform =
        json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 0.5]});
    let info = &mut file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
    info["extensions"] = json!({"KHR_texture_transform": transform});
    let uvs = file.read().unwrap().mesh.uvs;
    assert!(
        uvs[1].abs_diff_eq(Vec2::new(0.0, 0.5), 1e-6)
            && uvs[2].abs_diff_eq(Vec2::new(0.5, 1.0), 1e-6)
    );
}

#[test]
fn a_missing_or_damaged_image_is_only_a_warning() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg] {
        for image in [json!({"uri": "gone.png"}), json!({"bufferView": 0}), json!({})] {
            let mut file = File::textured(format);
            file.json["images"][0] = image;
            let model = file.read().unwrap();
            assert_eq!(
                (model.parts[0].image, model.colour_at(0, Vec3::X)),
                (None, Some(Vec3::ONE))
            );
            assert!(model.warnings[0].contains("its texture is left out"));
        }
        let mut file = File::textured(format);
        for at in 0..file.files[3].len() {
            file.files[3][at] ^= 0x5a;
            let model = file.read().unwrap();
            assert_eq!(model.images.len() + model.warnings.len(), 1, "{format:?}, byte {at}");
            assert!(!model.warnings.concat().contains(char::is_control), "{:?}", model.warnings);
            file.files[3][at] ^= 0x5a;
        }
    }
}

#[test]
fn scenery_lines_and_other_scenes_are_left_out() {
    let mut file = File::square();
    let (scenery, elsewhere) = (json!({"mesh": 0}), json!({"mesh": 0, "skin": 0}));
    file.json["scenes"] = json!([{"nodes": [0, 6, file.push("nodes", scenery)]}]);
    file.push("nodes", elsewhere);
    let mut lines = file.primitive().clone();
    lines["mode"] = 1.into();
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(lines);
    let model = file.read().unwrap();
    assert_square(&model);
    assert_eq!((model.parts[0].name.as_str(), model.warnings.len()), ("square", 3));

    file.json["nodes"] = json!([{"mesh": 0}]);
    (file.json["skins"], file.json["scenes"]) = (json!([]), json!([]));
    assert!(file.read().unwrap_err().to_string().starts_with("the file is unskinned"));
}

#[test]
fn dropping_influences_that_count_is_reported() {
    for (fifth, is_reported) in [(1, false), (40, true)] {
        let mut file = File::square();
        file.attribute("JOINTS_0", "VEC4", U8, [0, 1, 2, 3].repeat(4));
        file.attribute("WEIGHTS_0", "VEC4", U8, vec![50; 16]);
        file.attribute("JOINTS_1", "VEC4", U8, [4, 0, 0, 0].repeat(4));
        file.attribute("WEIGHTS_1", "VEC4", U8, [fifth, 0, 0, 0].repeat(4));
        assert_eq!(file.read().unwrap().warnings.concat().contains("up to 17%"), is_reported);
    }
}

#[test]
fn morph_targets_follow_the_weld_and_the_files_weights_apply() {
    let mut file = File::square();
    let (indices, values) = (file.view(vec![3]), file.view(floats(&[0.0, 0.0, 2.0])));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": U8}, "values": {"bufferView": values}});
    let lifts = file.push(
        "accessors",
        json!({"type": "VEC3", "componentType": F32, "count": 4, "sparse": sparse}),
    );
    file.primitive()["targets"] = json!([{"POSITION": lifts}, {"POSITION": 0}]);
    file.indices(4, &[3, 2, 1, 2, 0, 1]);
    file.json["meshes"][0]["weights"] = json!([1, 0]);
    file.json["meshes"][0]["extras"] = json!({"targetNames": ["lift", "grow"]});
    file.json["nodes"][0]["scale"] = json!([3, 3, 3]);
    assert_eq!(file.read().unwrap().mesh.positions[0], Vec3::new(3.0, 3.0, 6.0));
    file.json["nodes"][6]["weights"] = json!([0.5, 0]);
    let model = file.read().unwrap();
    assert_eq!((model.mesh.positions[0].z, model.morphs.names()[1].as_str()), (3.0, "grow"));

    let skin = model.skin(&[0, 1, 2, 3, 4, 5]).unwrap();
    let mut surface = ff_mesh::SkinnedSurface::new(&skin);
    surface.update(&skin, &[Default::default(); 6]).unwrap();
    surface.morph(&skin, &model.morphs, &[0.0, 1.0]).unwrap();
    let expected = [[2., 2., 0.], [0., 2., 0.], [2., 0., 0.], [0.; 3]].map(Vec3::from);
    assert!(
        surface.positions().iter().zip(expected).all(|(found, it)| found.abs_diff_eq(it, 1e-6))
    );
}

#[test]
fn alpha_cuts_out_only_where_the_material_says_so() {
    for (mode, factor, shown) in [
        ("OPAQUE", 0.0, [true; 2]),
        ("MASK", 1.0, [false, true]),
        ("MASK", 0.4, [false; 2]),
        ("BLEND", 1.0, [false, true]),
    ] {
        let mut file = File::square();
        file.attribute("COLOR_0", "VEC4", U8, [[9, 9, 9, 0], [9, 9, 9, 255]].concat().repeat(2));
        file.json["materials"] = json!([{"alphaMode": mode, "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, factor]}}]);
        file.primitive()["material"] = 0.into();
        let model = file.read().unwrap();
        assert_eq!(
            [Vec3::X, Vec3::Y].map(|corner| model.is_visible_at(0, corner)),
            shown,
            "{mode}"
        );
    }
}

#[test]
fn a_flaw_in_what_the_character_can_do_without_is_only_a_warning() {
    let flaws = [
        ("nodes", json!({"scale": [0, 0, 0], "rotation": [null, null, null, null]})),
        ("nodes", json!({"rotation": [0, 0, 0, 0]})),
        ("nodes", json!({"mesh": 9})),
        (
            "nodes",
            json!({"mesh": 0, "skin": 0, "extensions": {"KHR_node_visibility": {"visible": false}}}),
        ),
        ("accessors", json!({"count": -1})),
        ("bufferViews", json!("none")),
        ("buffers", json!({"byteLength": "long"})),
        ("meshes", json!({"primitives": 3})),
        (
            "materials",
            json!({"emissiveFactor": [null, 0], "pbrMetallicRoughness": {"roughnessFactor": "rough"}}),
        ),
        ("samplers", json!({"wrapS": "mirror"})),
    ];
    for (array, flawed) in flaws {
        let mut file = File::textured(ImageFormat::Png);
        (file.json["samplers"], file.json["cameras"]) = (json!([]), json!([{"type": 7}]));
        file.json["animations"] = json!([{"channels": 3}]);
        file.json["materials"][0]["extensions"] =
            json!({"KHR_materials_specular": {"specularFactor": []}});
        file.push(array, flawed.clone());
        let model = file.read().unwrap_or_else(|error| panic!("{flawed}: {error}"));
        assert_square(&model);
        assert!(!model.warnings.is_empty() && model.parts[0].image.is_some(), "{flawed}");
    }
    for pointer in [
        "/meshes/0/primitives/0/material",
        "/materials/0/pbrMetallicRoughness/baseColorTexture/index",
    ] {
        let mut file = File::textured(ImageFormat::Png);
        *file.json.pointer_mut(pointer).unwrap() = 7.into();
        assert!(file.read().unwrap().warnings[0].contains("is left out"));
    }
}
