//! Files past the limits, awkward names, and writes that fail.

use std::fs;
use std::process::Command;

use ff_mesh::{GltfImage, GltfMesh};
use ff_motionmatch::IndexView;
use ff_raster::RenderSettings;
use ff_rig::{Bvh, GltfRig};
use furfiend_kit::{GroomFile, RigFile};
use serde_json::{Value, json};
use tempfile::TempDir;
use xtask::demo::ik::Scenario;
#[cfg(unix)]
use xtask::{output::write_atomically, support::output::Staged};

const GROOM: &str = "version = 1\n[[groom]]\nname = 'coat'\nguide_count = 8\nstrand_count = 20\n";
const EXPORT: &str = "export --model model.gltf --groom groom.toml";
/// It clears a terminal, breaks a line, ends a JSON string and turns the text round.
const AWKWARD: &str = "a\u{1b}[2J\n\"}\\\u{9b}\u{202e}";

/// Two triangles on two joints. Accessors 0 and 4 are the positions and the corners.
fn model() -> Value {
    serde_json::from_str(include_str!("../../fuzz/seeds/gltf/plain.gltf")).unwrap()
}

/// A folder with a small model and a groom for it.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.put("model.gltf", model().to_string()).put("groom.toml", GROOM);
        folder
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::write(self.0.path().join(name), bytes).unwrap();
        self
    }

    /// A file of zeros, which takes no room on the disk.
    #[cfg(unix)]
    fn put_hollow(&self, name: &str, length: u64) -> &Self {
        fs::File::create(self.0.path().join(name)).unwrap().set_len(length).unwrap();
        self
    }

    /// A command's exit code and all that it prints. On Linux it has 1 GB of memory.
    fn run(&self, words: &str) -> (Option<i32>, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
        if cfg!(target_os = "linux") {
            command = Command::new("sh");
            command.args(["-c", r#"ulimit -v 1000000 && exec "$0" "$@""#]);
            command.arg(env!("CARGO_BIN_EXE_xtask")).env("RAYON_NUM_THREADS", "2");
        }
        let output = command.current_dir(&self.0).args(words.split(' ')).output().unwrap();
        (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    #[track_caller]
    fn assert_says(&self, words: &str, code: i32, cause: &str) {
        let (found, text) = self.run(words);
        assert!(found == Some(code) && text.contains(cause), "{found:?}, no `{cause}`: {text}");
        let obeyed = |letter: char| letter.is_control() && letter != '\n' || letter == '\u{202e}';
        assert!(!text.contains(obeyed), "{text:?}");
    }
}

/// A PNG that states a size, and has next to no data.
fn png_claiming(side: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, side, side).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9c]).unwrap();
    drop(writer);
    bytes
}

#[test]
fn the_manual_gives_each_limit_its_value() {
    let manual = include_str!("../../../docs/limits.md").replace(',', "");
    macro_rules! check {
        ($($limit:path)*) => {$(
            let name = format!("`{}`", stringify!($limit));
            let row = manual.lines().find(|line| line.contains(&name)).expect(&name);
            let (count, mebibytes) = (format!("| {}", $limit), format!("| {} MiB", $limit >> 20));
            assert!(row.contains(&format!("{count} ")) || row.contains(&mebibytes), "{row}");
        )*};
    }
    check! {
        Bvh::MAX_BYTES Bvh::MAX_JOINTS Bvh::MAX_DEPTH Bvh::MAX_FRAMES Bvh::MAX_KEYS
        GltfRig::MAX_BYTES GltfRig::MAX_JSON_VALUES GltfRig::MAX_NODES GltfRig::MAX_JOINTS
        GltfRig::MAX_KEYS GltfMesh::MAX_BYTES GltfMesh::MAX_JSON_VALUES GltfMesh::MAX_NODES
        GltfMesh::MAX_JOINTS GltfMesh::MAX_PARTS GltfMesh::MAX_VERTICES GltfMesh::MAX_TRIANGLES
        GltfMesh::MAX_PIXELS GltfImage::MAX_PIXELS ff_strands::MAX_POINTS ff_strands::MAX_CAPSULES
        ff_strands::MAX_GUIDES ff_strands::MAX_STRANDS RenderSettings::MAX_SIDE
        IndexView::MAX_ROWS IndexView::MAX_COLUMNS GroomFile::MAX_BYTES GroomFile::MAX_GROOMS
        GroomFile::MAX_MASKS GroomFile::MAX_POINTS GroomFile::MAX_LINKED_BYTES GroomFile::MAX_PIXELS
        GltfRig::MAX_MORPHS GltfMesh::MAX_MORPHS GltfMesh::MAX_MORPH_DELTAS RigFile::MAX_BYTES
        GroomFile::MAX_CURVE_POINTS Scenario::MAX_BYTES Scenario::MAX_BONES Scenario::MAX_DIRECTIONS
    }
}

#[test]
#[cfg(unix)]
fn files_that_are_huge_or_endless_are_refused() {
    let folder = Folder::new();
    for name in ["huge.bvh", "huge.glb", "huge.json", "huge.toml", "huge.obj"] {
        folder.put_hollow(name, 3 << 30);
    }
    folder.put("curves.toml", "version = 1\n[[groom]]\nname = 'a'\ncurves.file = 'huge.obj'");
    for (words, cause) in [
        ("inspect huge.bvh", "limit of 1 GiB"),
        ("match huge.bvh", "limit of 1 GiB"),
        ("inspect huge.glb", "limit of 2 GiB"),
        ("export --model huge.glb", "limit of 2 GiB"),
        ("export --model /dev/zero", "not a regular file"),
        ("ik huge.json", "limit of 32 MiB"),
        ("ik /dev/zero", "limit of 32 MiB"),
        ("export --groom huge.toml", "limit of 1 MiB"),
        ("export --groom /dev/zero", "limit of 1 MiB"),
        ("export --groom curves.toml", "limit of 128 MiB"),
    ] {
        folder.assert_says(words, 1, cause);
    }
}

#[test]
fn what_a_model_only_claims_is_refused() {
    let folder = Folder::new();
    let refuses = |model: &Value, cause| {
        folder.put("model.gltf", model.to_string()).assert_says(EXPORT, 1, cause);
    };
    let unstored = |shape, count| json!({"type": shape, "componentType": 5126, "count": count});
    let with = |pointer, value| {
        let mut model = model();
        *model.pointer_mut(pointer).unwrap() = value;
        model
    };
    refuses(&with("/accessors/0", unstored("VEC3", 4e9)), "4000000000 vertices, and the limit");
    refuses(&with("/accessors/0", unstored("VEC3", 1e7)), "out of all proportion");
    refuses(&with("/accessors/4/count", json!(6e7)), "20000000 triangles, and the limit");
    refuses(&with("/skins/0/joints", json!(vec![0; 70_000])), "70000 joints, and the limit");

    let mut instanced = with("/accessors/0/count", json!(60_000));
    instanced["accessors"][4]["count"] = 60_000.into();
    let uses = vec![instanced["nodes"][2].clone(); 300];
    instanced["nodes"].as_array_mut().unwrap().extend(uses);
    instanced["scenes"][0]["nodes"] = (2..302).collect();
    refuses(&instanced, "18000000 vertices, and the limit");

    let mut animated = model();
    animated["accessors"].as_array_mut().unwrap().push(unstored("SCALAR", 1e6));
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "scale"}});
    animated["animations"] =
        json!([{"samplers": [{"input": 6, "output": 0}], "channels": vec![channel; 101]}]);
    refuses(&animated, "101000000 keys, and the limit");
}

#[test]
fn long_lists_are_refused_before_they_are_parsed() {
    let folder = Folder::new();
    let file = |key, item: &str, count| {
        format!(r#"{{"asset": {{"version": "2.0"}}, "{key}": [{}{{}}]}}"#, item.repeat(count))
    };
    for (text, cause) in [
        (file("nodes", "{},", 40_000), "40001 joints, and the limit"),
        (file("nodes", r#"{"mesh":0},"#, 2_000_000), "2000001 nodes, and the limit"),
        (file("extras", "0,", 1 << 24), "JSON values, and the limit"),
        (file("extras", "[", 100_000), "recursion limit"),
    ] {
        folder.put("long.gltf", text).assert_says("inspect long.gltf", 1, cause);
    }

    let bone = json!({"length": 1, "rest_direction": [0, 0, 1], "joint": {"type": "free"}});
    let cases = vec![json!({"target": [0, 0, 1]}); 80_000];
    let scenario = json!({"base": [0, 0, 0], "bones": vec![bone; 128], "cases": cases});
    folder.put("ik.json", scenario.to_string()).assert_says("ik ik.json", 1, "bones is 78125");

    folder.put("groom.toml", "version = 1\n[[groom]]\nname = 'a'\ncurves.file = 'long.obj'");
    folder.put("long.obj", format!("v 0 0 0\nv 0 1 0\nl{}", " 1 2".repeat(2_000_001)));
    folder.assert_says(EXPORT, 1, "limit of 4000000 points");
}

#[test]
fn an_image_that_only_claims_its_size_is_left_out_or_refused() {
    let jpeg_claiming = |side: u16| {
        let frame = [&[0xff, 0xd8, 0xff, 0xc0, 0, 11, 8][..], &side.to_be_bytes().repeat(2)];
        [&frame.concat()[..], &[1, 1, 0x11, 0, 0xff, 0xda, 0, 8, 1, 1, 0, 0, 63, 0]].concat()
    };
    let mut textured = model();
    textured["materials"][0]["pbrMetallicRoughness"] = json!({"baseColorTexture": {"index": 0}});
    textured["textures"] = json!([{"source": 0}]);
    textured["images"] = json!([{"uri": "bomb"}]);
    let folder = Folder::new();
    folder.put("model.gltf", textured.to_string());
    folder.put("masked.toml", format!("{GROOM}mask = [{{ texture = 'bomb', length = 2 }}]"));
    for (image, cause) in [
        (png_claiming(100_000), "100000×100000 pixels, and the limit"),
        (png_claiming(8192), "too short to hold them"),
        (jpeg_claiming(60_000), "60000×60000 pixels, and the limit"),
        (jpeg_claiming(8192), "too short to hold them"),
    ] {
        folder.put("bomb", image).assert_says(EXPORT, 0, cause);
        folder.assert_says("export --groom masked.toml", 1, cause);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn what_is_within_the_limits_but_not_within_memory_is_an_error() {
    let folder = Folder::new();
    folder.put("groom.toml", GROOM.replace("20", "4_900_000"));
    folder.assert_says(EXPORT, 1, "not enough memory for this much fur");
    folder.assert_says("render --size 16384x16384 --no-fur", 1, "memory");
    let objects = r#"{"a":0},"#.repeat(2_000_000);
    folder.put("model.gltf", format!(r#"{{"extras": [{objects}0]}}"#));
    folder.assert_says("inspect model.gltf", 1, "not enough memory");
}

#[test]
fn a_slip_that_is_hard_to_see_is_shown() {
    let folder = Folder::new();
    folder.put("nan.gltf", model().to_string().replace("[0,0,1]", "[0,NaN,1]"));
    folder.assert_says("inspect nan.gltf", 1, "malformed at `NaN,1]");
    folder.put("nan.json", "{\r\n\"base\": [Infinity]}");
    folder.assert_says("ik nan.json", 1, "malformed at `Infinity]}` (expected value at line 2");
    folder.put("lfs.glb", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n");
    folder.assert_says("inspect lfs.glb", 1, "git lfs pull");

    folder.put("model.gltf", model().to_string().replace("Tail", "Cre\u{302}te"));
    folder.put("groom.toml", format!("{GROOM}mask = [{{ joints = 'Crête', length = 2 }}]"));
    folder.assert_says(EXPORT, 1, r"no joint `Crête`; did you mean `Cre\u{302}te`?");

    folder.put("slow.bvh", include_str!("../../fuzz/seeds/bvh/arm.bvh").replace("0.0333", "33.3"));
    folder.assert_says("match slow.bvh", 1, "is that milliseconds?");
}

#[test]
fn names_stay_text_in_json_and_on_a_terminal() {
    let (folder, mut model) = (Folder::new(), model());
    model["nodes"][1]["name"] = AWKWARD.into();
    folder.put("model.gltf", model.to_string());
    let printed: Value = serde_json::from_str(&folder.run("inspect model.gltf --json").1).unwrap();
    assert_eq!(printed["joints"][1]["name"], AWKWARD);

    let shown = r"a\u{1b}[2J";
    folder.assert_says("inspect model.gltf", 0, shown);
    folder.put("groom.toml", format!("{GROOM}mask = [{{ joints = 'none', length = 2 }}]"));
    folder.assert_says(EXPORT, 1, shown);
    folder.assert_says("inspect a\u{1b}[2J.bvh", 1, shown);

    // A library's own messages are as tame, and as short, as the command's.
    for pointer in
        ["/asset/version", "/accessors/0/count", "/buffers/0/uri", "/extensionsRequired/0"]
    {
        let mut model = model.clone();
        model["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
        *model.pointer_mut(pointer).unwrap() = AWKWARD.repeat(1000).into();
        let message = GltfMesh::from_bytes(model.to_string().as_bytes()).unwrap_err().to_string();
        assert!(message.len() < 2000 && !message.contains(char::is_control), "{message:?}");
    }
}

#[test]
fn a_name_in_a_file_leads_nowhere_outside_its_folder() {
    let folder = Folder::new();
    fs::create_dir(folder.0.path().join("in")).unwrap();
    folder.put("secret", [0; 300]);
    let whole = folder.0.path().join("secret").display().to_string();
    let names = ["../secret", r"..\secret", "a/../../secret", "C:secret", "file:secret", &whole];
    for name in names {
        folder.put("in/a.toml", format!("{GROOM}mask = [{{ texture = '{name}', length = 2 }}]"));
        folder.assert_says("export --groom in/a.toml", 1, "in or below");
    }
    for name in names.into_iter().chain(["%2e%2e%2fsecret", "..%5Csecret"]) {
        let mut model = model();
        model["buffers"][0]["uri"] = name.into();
        folder.put("in/a.gltf", model.to_string());
        folder.assert_says("export --model in/a.gltf", 1, "in or below");
    }
}

#[cfg(unix)]
fn names_in(folder: &std::path::Path) -> Vec<String> {
    let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string();
    let mut names: Vec<_> = folder.read_dir().unwrap().flat_map(name).collect();
    names.sort();
    names
}

#[test]
#[cfg(unix)]
fn a_killed_export_leaves_the_earlier_one_whole_and_the_next_clears_up() {
    let folder = Folder::new();
    let out = folder.0.path().join("out");
    folder.assert_says(EXPORT, 0, "wrote 3 files");
    let earlier = fs::read(out.join("coat.abc")).unwrap();

    // The system kills a process whose file grows past this size.
    for _ in 0..3 {
        let script = format!(r#"ulimit -c 0 && ulimit -f 1 && exec "$0" {EXPORT} --seed 2"#);
        let mut killed = Command::new("sh");
        killed.args(["-c", &script, env!("CARGO_BIN_EXE_xtask")]).current_dir(&folder.0);
        assert_eq!(killed.output().unwrap().status.code(), None);
        assert_eq!(fs::read(out.join("coat.abc")).unwrap(), earlier);
        assert_eq!(names_in(&out).len(), 4, "{:?}", names_in(&out));
    }

    let living = Staged::write(&out.join("other"), |file| Ok(file.write_all(b"mine")?)).unwrap();
    folder.put("out/.partial-notes.txt", "not ours").assert_says(EXPORT, 0, "wrote 3 files");
    living.commit().unwrap();
    assert_eq!(
        names_in(&out),
        [".partial-notes.txt", "coat.abc", "coat.ffgroom", "other", "skeleton.ffskel"]
    );
}

#[test]
#[cfg(unix)]
fn only_a_file_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let refusal = write_atomically(&pipe, |_| Ok(())).unwrap_err();
    assert!(format!("{refusal:#}").contains("not a file") && !pipe.is_file());
}
