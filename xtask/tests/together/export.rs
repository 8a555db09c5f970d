//! `cargo xtask export`, read back with our own readers. `cargo xtask test --interop` uses others.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::time::Duration;

use clap::Parser;
use ff_idle::{Channel, IdleLoop, IdleSettings};
use ff_mesh::SkinnedSurface;
use ff_rig::{Playback, Pose};
use ff_strands::Groom;
use furfiend_kit::export::Unit;
use furfiend_kit::{Character, Controls, Growth, Model, Part};
use glam::{Affine3A, Vec3};
use serde_json::Value;
use xtask::commands::export::Args;
use xtask::demo::export::IDLE_LOOP;
use xtask::demo::load::load;
use xtask::support::data;

const SEED: u64 = 5;

/// One export of a thinly furred cat, and its `cat.glb` read back.
struct Exported {
    cat: Model,
    files: BTreeMap<String, Vec<u8>>,
    copy: Model,
}

static EXPORTED: LazyLock<Exported> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let args = flags(folder.path(), &format!("--strands 0.02 --seed {SEED}"));
    let cat = args.grow().unwrap();
    args.write(&cat).unwrap();
    let copy = load(Some(&folder.path().join("cat.glb")), None, None).unwrap();
    Exported { cat, files: files_in(folder.path()), copy }
});

fn flags(out: &Path, others: &str) -> Args {
    let args = Args::parse_from(["export"].into_iter().chain(others.split_whitespace()));
    Args { out: out.into(), ..args }
}

fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let read = |entry: fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap_or_default())
    };
    fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap())).collect()
}

fn xtask(folder: &Path, words: &str) -> (Output, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let output = command.current_dir(folder).args(words.split(' ')).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    (output, message)
}

fn sample(model: &Model, clip: &str, time: Duration) -> Pose {
    let (clip, mut pose) = (model.find_clip(clip).unwrap(), model.skeleton.rest().clone());
    pose.scales.resize(pose.rotations.len(), Vec3::ONE);
    model.clips[clip].sample(&model.skeleton, time, Playback::Clamp, &mut pose).unwrap();
    pose
}

/// Each joint's transform, by its name.
fn joints<'m>(model: &'m Model, pose: &Pose) -> BTreeMap<&'m str, Affine3A> {
    model.skeleton.names().iter().map(String::as_str).zip(to_model(model, pose)).collect()
}

fn to_model(model: &Model, Pose { translations, rotations, scales }: &Pose) -> Vec<Affine3A> {
    let (parents, mut joints) = (model.skeleton.parents(), model.rest.clone());
    ff_kinematics::local_to_model(parents, translations, rotations, scales, &mut joints).unwrap();
    joints
}

/// The furthest that a point within 10 cm of a joint is between a pose of the cat and of its copy.
fn gap(of_cat: &Pose, of_copy: &Pose) -> f32 {
    let (ours, theirs) = (joints(&EXPORTED.cat, of_cat), joints(&EXPORTED.copy, of_copy));
    let apart = |(name, joint): (&&str, &Affine3A)| {
        let probes = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|axis| 0.1 * axis);
        probes.map(|at| joint.transform_point3(at).distance(theirs[name].transform_point3(at)))
    };
    ours.iter().flat_map(apart).fold(0.0, f32::max)
}

#[test]
fn each_groom_is_written_twice_and_nothing_else_is_left() {
    let Exported { cat, files, .. } = &*EXPORTED;
    for name in ["coat.abc", "ruff.abc", "coat.ffgroom", "ruff.ffgroom", "cat.glb"] {
        assert!(files.contains_key(name), "{name}");
    }
    assert_eq!(files.len(), 2 * cat.coats.len() + cat.clips.len() + 2);
    for coat in &cat.coats {
        assert!(
            Groom::from_bytes(&files[&format!("{}.ffgroom", coat.name)]).unwrap() == coat.groom
        );
        assert!(files[&format!("{}.abc", coat.name)].starts_with(b"Ogawa\xff"));
    }
}

#[test]
fn the_baked_skeleton_plays_every_packed_gait() {
    let Exported { cat, files, .. } = &*EXPORTED;
    let skeleton = ff_rig::Skeleton::from_bytes(&files["skeleton.ffskel"]).unwrap();
    let mut pose = skeleton.rest().clone();
    for clip in &cat.clips {
        let packed =
            ff_rig::PackedClip::from_bytes(&files[&format!("{}.ffclip", clip.name())]).unwrap();
        let time = clip.duration() * 3 / 7;
        packed.sample(&skeleton, time, Playback::Clamp, &mut pose).unwrap();
        for (found, exact) in
            to_model(cat, &pose).iter().zip(to_model(cat, &sample(cat, clip.name(), time)))
        {
            assert!(found.translation.distance(exact.translation) < 1e-3, "{}", clip.name());
        }
    }
}

#[test]
fn the_skeleton_and_every_gait_come_back() {
    let Exported { cat, copy, .. } = &*EXPORTED;
    let family = |model: &Model| -> BTreeMap<_, _> {
        let names = model.skeleton.names();
        let parent = |&parent: &i16| usize::try_from(parent).ok().map(|at| names[at].clone());
        names.iter().cloned().zip(model.skeleton.parents().iter().map(parent)).collect()
    };
    assert_eq!(family(copy), family(cat));
    assert!(gap(cat.skeleton.rest(), copy.skeleton.rest()) < 1e-6);
    for clip in &cat.clips {
        let read = &copy.clips[copy.find_clip(clip.name()).unwrap()];
        assert!(read.duration().abs_diff(clip.duration()) < Duration::from_micros(1));
        for time in (0..=7).map(|seventh| clip.duration() * seventh / 7) {
            let gap = gap(&sample(cat, clip.name(), time), &sample(copy, clip.name(), time));
            assert!(gap < 1e-5, "{} is {gap} m out at {time:?}", clip.name());
        }
    }
}

#[test]
fn the_skin_bends_and_is_coloured_as_the_cats_is() {
    let Exported { cat, copy, .. } = &*EXPORTED;
    // For each part, the position, normal and colour at each corner of each triangle with an area.
    let corners = |model: &Model| -> Vec<Vec<[Vec3; 3]>> {
        let mut surface = SkinnedSurface::new(&model.skin);
        let pose = to_model(model, &sample(model, "trot", Duration::from_millis(130)));
        surface.update(&model.skin, &pose).unwrap();
        let of_part = |part: &Part| {
            let bind = &model.skin.mesh().positions[part.vertices.clone()];
            let has_area = |triangle: &&[u32; 3]| {
                let [a, b, c] = triangle.map(|vertex| bind[vertex as usize]);
                (b - a).cross(c - a).length() > 1e-9
            };
            let corner = |&vertex: &u32| {
                let paint = part.colours.get(vertex as usize).copied().unwrap_or(Vec3::ONE);
                let vertex = part.vertices.start + vertex as usize;
                [
                    surface.positions()[vertex],
                    surface.normals()[vertex],
                    paint * part.material.colour,
                ]
            };
            part.triangles.iter().filter(has_area).flatten().map(corner).collect()
        };
        model.parts.iter().map(of_part).collect()
    };
    assert_eq!(copy.parts.len(), cat.parts.len());
    for (ours, theirs) in corners(cat).iter().zip(corners(copy)) {
        assert_eq!(ours.len(), theirs.len());
        for (ours, theirs) in ours.as_flattened().iter().zip(theirs.as_flattened()) {
            assert!(ours.abs_diff_eq(*theirs, 1e-4), "{ours} became {theirs}");
        }
    }
    for (ours, theirs) in cat.parts.iter().zip(&copy.parts) {
        let pixels = |part: &Part| part.image.as_ref().map(|image| image.pixels().to_vec());
        assert!(pixels(ours) == pixels(theirs));
        assert_eq!(ours.material.roughness, theirs.material.roughness);
    }
}

#[test]
fn the_eyes_glow_through_their_texture() {
    let Exported { cat, files, .. } = &*EXPORTED;
    let mut chunks = serde_json::Deserializer::from_slice(&files["cat.glb"][20..]).into_iter();
    let document: Value = chunks.next().unwrap().unwrap();
    let mut glowing = 0;
    for (part, material) in cat.parts.iter().zip(document["materials"].as_array().unwrap()) {
        assert_eq!(material["name"], part.name);
        let emission = material["emissiveFactor"][0].as_f64().unwrap_or(0.0);
        assert_eq!(emission > 0.0, part.material.emission.x > 0.0);
        if emission > 0.0 && part.image.is_some() {
            glowing += 1;
            assert_eq!(emission as f32, part.material.emission.x);
            let texture = &material["pbrMetallicRoughness"]["baseColorTexture"];
            assert!(texture.is_object() && material["emissiveTexture"] == *texture);
        }
    }
    assert!(glowing > 0);
}

#[test]
fn the_idle_clip_is_the_live_loop_and_closes() {
    let Exported { cat, copy, .. } = &*EXPORTED;
    let mut live = Character::bare(cat, SEED).unwrap().looping(SEED, IDLE_LOOP).unwrap();
    let (mut worst, mut widest) = (0.0f32, 0.0f32);
    while live.time < IDLE_LOOP {
        live.animate(cat, &Controls::default(), Duration::from_millis(50)).unwrap();
        worst = worst.max(gap(&live.pose, &sample(copy, "idle", live.time)));
        widest = widest.max(gap(&live.pose, copy.skeleton.rest()));
    }
    assert!(worst < 1e-5 && widest > 0.05, "{worst} m out, in a motion of {widest} m");
    let length = copy.clips[copy.find_clip("idle").unwrap()].duration();
    assert!(length.abs_diff(IDLE_LOOP) < Duration::from_micros(1));
    assert_eq!(sample(copy, "idle", Duration::ZERO), sample(copy, "idle", 2 * IDLE_LOOP));
}

/// As an engine would: each pose less the reference, added with a weight that is never negative.
#[test]
fn the_additive_poses_rebuild_the_idle_from_its_channels() {
    let Exported { cat, copy, .. } = &*EXPORTED;
    let reference = sample(copy, "reference_pose", Duration::ZERO);
    assert!(gap(cat.skeleton.rest(), &reference) < 1e-6);
    let mut idle = IdleLoop::new(SEED, &IdleSettings::default(), IDLE_LOOP).unwrap();
    let mut live = Character::bare(cat, SEED).unwrap().looping(SEED, IDLE_LOOP).unwrap();
    let (step, mut worst) = (Duration::from_millis(50), 0.0f32);
    while live.time < IDLE_LOOP {
        live.animate(cat, &Controls::default(), step).unwrap();
        let (frame, mut pose) = (idle.step(step).unwrap(), reference.clone());
        for &channel in Channel::ALL {
            let value = frame.get(channel);
            let name = format!(
                "additive_{}{}",
                channel.name(),
                if value < 0.0 { "_negative" } else { "" }
            );
            let mut layer = sample(copy, &name, Duration::ZERO);
            ff_rig::make_additive(&mut layer, &reference).unwrap();
            ff_rig::add_layer(&mut pose, &layer, value.abs(), &[]).unwrap();
        }
        worst = worst.max(gap(&live.pose, &pose));
    }
    assert!(worst < 0.002, "the layers are {worst} m from the idle");
}

#[test]
fn the_exported_cat_renders_as_a_model() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cat.glb"), &EXPORTED.files["cat.glb"]).unwrap();
    let flags = "--clip walk --frames 2 --size 96x54 --strands 0.02";
    let (output, message) = xtask(folder.path(), &format!("render --model cat.glb {flags}"));
    assert!(output.status.success() && !message.contains("warning"), "{message}");
    let frames = files_in(&folder.path().join("out"));
    assert!(frames["frame_0000.png"] != frames["frame_0001.png"]);
}

#[test]
fn as_a_model_only_the_exported_cats_skin_grows_fur() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cat.glb");
    fs::write(&path, &EXPORTED.files["cat.glb"]).unwrap();
    let copy = load(Some(&path), None, Some(Growth::new(0.05, 1))).unwrap();

    let skin = copy.parts.iter().find(|part| part.material_name == "skin").unwrap();
    let groom = copy.coats[0].groom.view();
    assert!(copy.parts.len() > 1 && groom.strand_count() > 0);
    for strand in groom.strands() {
        let [corner, ..] = groom.triangles()[strand.root.triangle as usize];
        assert!(skin.vertices.contains(&(corner as usize)), "a hair grows on vertex {corner}");
    }
}

#[test]
fn a_failure_at_the_last_file_replaces_none() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("coat.abc"), "earlier").unwrap();
    fs::create_dir(folder.path().join("cat.glb")).unwrap();
    let before = files_in(folder.path());
    let failure = flags(folder.path(), "").write(&EXPORTED.cat).unwrap_err();
    assert!(format!("{failure:#}").ends_with("cat.glb: it is a folder"), "{failure:#}");
    assert!(files_in(folder.path()) == before);
}

#[test]
fn a_groom_file_names_the_files_and_must_ask_for_guides() {
    let Some(model) = data::for_test("gltf/rigged_simple.gltf") else { return };
    let folder = tempfile::tempdir().unwrap();
    fs::copy(model, folder.path().join("arm.gltf")).unwrap();
    let export = |guides: u32| {
        let groom = |name| {
            format!("[[groom]]\nname = '{name}'\nguide_count = {guides}\nstrand_count = 200\n")
        };
        let text = format!("version = 1\n{}{}", groom("down"), groom("mane"));
        fs::write(folder.path().join("fur.toml"), text).unwrap();
        let (output, message) =
            xtask(folder.path(), "export --model arm.gltf --groom fur.toml --strands 0.5");
        (output.status.success(), message, files_in(&folder.path().join("out")))
    };

    let (succeeded, message, files) = export(30);
    assert!(succeeded && message.contains("file 6/6"), "{message}");
    let names = [
        "clip_0.ffclip",
        "down.abc",
        "down.ffgroom",
        "mane.abc",
        "mane.ffgroom",
        "skeleton.ffskel",
    ];
    assert!(files.keys().eq(names));
    let mane = Groom::from_bytes(&files["mane.ffgroom"]).unwrap();
    assert_eq!((mane.view().guide_count(), mane.view().strand_count()), (30, 100));

    let (succeeded, message, after) = export(0);
    assert!(!succeeded && message.contains("guide_count") && after == files, "{message}");
}

#[test]
fn bad_flags_are_named_and_write_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (flags, cause) in [
        ("--strands 0", "above 0"),
        ("--strands NaN", "above 0"),
        ("--unit cm", "--model"),
        ("--model fox.glb --unit cubit", "expected m, cm"),
        ("--model fox.glb --unit -1", "expected m, cm"),
        ("--model absent.glb", "absent.glb"),
    ] {
        let (output, message) = xtask(folder.path(), &format!("export {flags}"));
        assert!(matches!(output.status.code(), Some(1 | 2)), "{flags}: {message}");
        assert!(message.contains(cause), "{flags}: {message}");
        assert!(files_in(folder.path()).is_empty());
    }
}

#[test]
fn a_model_is_scaled_by_its_unit_and_its_grooms_stay_in_the_folder() {
    assert_eq!(Unit::of(&EXPORTED.cat), "m".parse().unwrap());
    assert_eq!("0.0254".parse::<Unit>(), "in".parse());
    let Some(path) = data::for_test("gltf/Fox.glb") else { return };
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    let mut args = flags(&out, "--strands 0.02");
    args.character.model = Some(path);
    let mut fox = args.grow().unwrap();

    // The bounds are the file's first sample, after the header, a length and a digest.
    let length_in = |unit: Option<&str>| {
        let unit = unit.map(|unit| unit.parse().unwrap());
        Args { unit, ..args.clone() }.write(&fox).unwrap();
        let files = files_in(&out);
        assert_eq!(files.len(), 2 * fox.coats.len() + fox.clips.len() + 1);
        let bounds = files["coat.abc"][40..].as_chunks().0;
        f64::from_le_bytes(bounds[5]) - f64::from_le_bytes(bounds[2])
    };
    let guessed = length_in(None);
    assert!((150.0..175.0).contains(&guessed), "the Fox is {guessed} cm long");
    assert!((length_in(Some("mm")) * 10.0 / guessed - 1.0).abs() < 1e-6);

    let before = files_in(&out);
    for name in ["../escaped", "a\\b", "", "new\nline"] {
        fox.coats[0].name = name.into();
        let failure = args.write(&fox).unwrap_err().to_string();
        assert!(failure.contains("needs a name that a file can have"), "{failure}");
    }
    assert!(files_in(&out) == before && files_in(folder.path()).len() == 1);
}
