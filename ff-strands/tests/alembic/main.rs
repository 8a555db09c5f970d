//! The Alembic writer, against a file from the Alembic library and against the groom's own fur.
#![cfg(feature = "alembic")]

mod read;

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use ff_strands::alembic::{AlembicError, AlembicSettings, Curves};
use ff_strands::glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use ff_strands::{Fur, FurInput, Groom, GroomSettings, GroomSkin, SimulationSettings, StrandRoot};
use read::Tree;

/// What `reference-curves.abc` holds.
fn three_curves() -> Curves {
    let mut curves = Curves::default();
    curves.guide_count = 1;
    curves.point_counts = vec![4, 3, 2];
    for (curve, count) in [(0.0, 4), (1.0, 3), (2.0, 2)] {
        curves.root_uvs.push(vec2(curve / 4.0, 0.5));
        for point in (0..count).map(f64::from) {
            curves.points.push(vec3(curve, point as f32 / 4.0, point as f32));
            curves.widths.push((0.01 * (1.0 - point / f64::from(count))) as f32);
        }
    }
    curves.colours = (0..9).map(|point| vec3(point as f32 / 8.0, 0.5, 0.25)).collect();
    curves.closest_guides = vec![[0; 3]; 3];
    curves.guide_weights = vec![[1.0, 0.0, 0.0]; 3];
    curves
}

#[test]
fn every_byte_of_the_curves_is_as_the_alembic_library_writes_it() {
    let Some(data) = std::env::var_os("FF_DATA").filter(|folder| !folder.is_empty()) else {
        let skipped = "skipped: set FF_DATA to a folder with alembic/reference-curves.abc";
        return writeln!(std::io::stderr(), "{skipped}").unwrap();
    };
    let theirs = std::fs::read(Path::new(&data).join("alembic/reference-curves.abc")).unwrap();
    let ours = three_curves().to_alembic("groom", &AlembicSettings::default().scaled(100.0));
    let (ours, theirs) = (Tree::of(&ours.unwrap()), Tree::of(&theirs));

    // All but the top node and the name of the program: versions, clock and metadata table.
    for part in [0, 1, 4, 5] {
        assert_eq!(ours.children()[part], theirs.children()[part], "part {part}");
    }
    let (ours, theirs) = (ours.top().children(), theirs.top().children());
    assert_eq!(ours[1], theirs[1]);
    // The child's header and hash. Between them is the hash of the top node's own properties,
    // and only our file has any.
    let (ours, theirs) = (ours[2].bytes(), theirs[2].bytes());
    assert_eq!((&ours[..10], &ours[26..]), (&theirs[..10], &theirs[26..]));
}

const POSITIONS: [Vec3; 3] = [Vec3::ZERO, Vec3::Z, Vec3::X];
const NORMALS: [Vec3; 3] = [Vec3::Y; 3];
const TRIANGLES: [[u32; 3]; 1] = [[0, 1, 2]];

fn uv(root: StrandRoot) -> Vec2 {
    root.sample(&TRIANGLES, &POSITIONS).xz()
}

fn groom(strands: usize) -> Groom {
    let look = GroomSettings::default().with_guide_count(40).with_strand_count(strands);
    Groom::grow(&GroomSkin::new(&POSITIONS, &NORMALS, &TRIANGLES), &look).unwrap()
}

fn numbers<T: bytemuck::Pod>(object: &Tree, path: &str) -> Vec<T> {
    object.values(path).chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

#[test]
fn a_groom_is_written_as_groomed_and_in_centimetres() {
    let groom = groom(300);
    let curves = Curves::at_rest(&groom, &POSITIONS, &NORMALS, uv).unwrap();
    let file = curves.to_alembic("coat", &AlembicSettings::default().with_group_id(3)).unwrap();
    let file = Tree::of(&file);
    let object = &file.top().children()[1];
    let attribute = |name: &str| format!(".geom/.arbGeomParams/{name}");

    let points: Vec<Vec3> = numbers(object, ".geom/P");
    assert_eq!(numbers::<i32>(object, ".geom/nVertices"), [8; 340]);
    let (mut fur, still) =
        (Fur::new(&groom), SimulationSettings::default().with_gravity(Vec3::ZERO));
    fur.step(&groom, &still, &FurInput::new(&POSITIONS, &NORMALS), Duration::from_secs(1)).unwrap();
    for (groomed, written) in fur.guide_points().iter().chain(fur.points()).zip(&points) {
        assert!(written.abs_diff_eq(100.0 * groomed, 1e-4), "{written} is not at {groomed}");
    }
    let uvs: Vec<Vec2> = numbers(object, &attribute("groom_root_uv"));
    assert_eq!((uvs.len(), points.len()), (340, 340 * 8));
    for (uv, curve) in uvs.iter().zip(points.chunks(8)) {
        assert!(curve[0].abs_diff_eq(100.0 * vec3(uv.x, 0.0, 1.0 - uv.y), 1e-4));
    }

    let widths: Vec<f32> = numbers(object, &attribute("groom_width"));
    assert_eq!(widths, numbers::<f32>(object, ".geom/width"));
    assert!(widths[320..].iter().copied().eq(groom.widths().iter().map(|width| width * 100.0)));
    assert!(widths[..320].chunks(8).all(|guide| widths[320..].chunks(8).any(|it| it == guide)));
    assert_eq!(numbers::<Vec3>(object, &attribute("groom_color"))[320..], *groom.colours());

    let is_guide: Vec<i32> = numbers(object, &attribute("groom_guide"));
    assert_eq!((&is_guide[..40], &is_guide[40..]), (&[1; 40][..], &[0; 300][..]));
    assert_eq!(numbers::<i32>(object, &attribute("groom_group_id")), [3; 340]);
    assert!(numbers::<i32>(object, &attribute("groom_id")).into_iter().eq(0..340));
    let closest: Vec<[u32; 3]> = numbers(object, &attribute("groom_closest_guides"));
    let weights: Vec<Vec3> = numbers(object, &attribute("groom_guide_weights"));
    assert!(weights.iter().all(|weights| (weights.element_sum() - 1.0).abs() < 1e-6));
    for (index, strand) in groom.view().strands().iter().enumerate() {
        assert_eq!(closest[40 + index], strand.guides);
        let own = Vec3::from(strand.weights);
        assert!((weights[40 + index] * own.element_sum()).abs_diff_eq(own, 1e-6));
    }

    let low = points.iter().copied().reduce(Vec3::min).unwrap().to_array().map(f64::from);
    let high = points.iter().copied().reduce(Vec3::max).unwrap().to_array().map(f64::from);
    assert_eq!(numbers::<[f64; 3]>(object, ".geom/.selfBnds"), [low, high]);
    assert_eq!(numbers::<[f64; 3]>(file.top(), ".childBnds"), [low, high]);
    for (node, folder) in [(file.top(), ""), (object, ".geom/.userProperties/")] {
        assert_eq!(numbers::<i16>(node, &format!("{folder}groom_version_major")), [1]);
        assert_eq!(numbers::<i16>(node, &format!("{folder}groom_version_minor")), [5]);
    }
}

#[test]
fn guides_that_no_strand_follows_are_still_visible() {
    let curves = Curves::at_rest(groom(1).view(), &POSITIONS, &NORMALS, uv).unwrap();
    assert!(curves.widths.chunks(8).all(|curve| curve[0] > 0.0));
    curves.to_alembic("guides", &AlembicSettings::default()).unwrap();
}

#[test]
fn a_name_changes_nothing_but_the_name() {
    let write = |name: &str| three_curves().to_alembic(name, &AlembicSettings::default());
    let plain = Tree::of(&write("coat").unwrap());
    for name in ["a;schema=AbcGeom_Xform_v3", "crinière 毛\n", &"long".repeat(20_000)] {
        let file = Tree::of(&write(name).unwrap());
        assert_eq!(file.children()[3..], plain.children()[3..]);
        assert_eq!(file.top().children()[..2], plain.top().children()[..2]);
        let header = [&(name.len() as u32).to_le_bytes(), name.as_bytes()].concat();
        assert!(file.top().children()[2].bytes().starts_with(&header));
    }
    for name in ["", "coat/ruff", "coat\0"] {
        assert_eq!(write(name), Err(AlembicError::InvalidName));
    }
}

#[test]
fn bad_curves_and_settings_are_refused_with_their_cause() {
    type Change = fn(&mut Curves, &mut AlembicSettings);
    let cases: [(Change, &str); 16] = [
        (|curves, _| curves.guide_count = 0, "no guides"),
        (|curves, _| *curves = Curves::default(), "no guides"),
        (|curves, _| curves.guide_count = 4, "`point_counts` has 3 entries, but needs 4"),
        (|curves, _| curves.widths.truncate(8), "`widths` has 8 entries, but needs 9"),
        (|curves, _| curves.root_uvs.clear(), "`root_uvs` has 0"),
        (|curves, _| curves.point_counts[0] = u32::MAX, "more than 2147483647 points"),
        (|curves, _| curves.point_counts = vec![4, 4, 1], "curve 2: it has fewer than two"),
        (|curves, _| curves.points[4].x = 1e37, "curve 1: a point"),
        (|curves, _| curves.widths[8] = -1.0, "curve 2: a width"),
        (|curves, _| curves.colours[0].y = f32::NAN, "curve 0: a colour"),
        (|curves, _| curves.root_uvs[1].x = f32::INFINITY, "curve 1: its root's UV"),
        (|curves, _| curves.closest_guides[2][1] = 1, "curve 2: it follows a curve"),
        (|curves, _| curves.guide_weights[1] = [0.0; 3], "curve 1: its guide weights"),
        (|curves, _| curves.guide_weights[1] = [2.0, -1.0, 0.0], "curve 1: its guide weights"),
        (|_, settings| *settings = settings.scaled(0.0), "`centimetres_per_unit`"),
        (|_, settings| settings.group_id = -1, "`group_id`"),
    ];
    for (change, cause) in cases {
        let (mut curves, mut settings) = (three_curves(), AlembicSettings::default());
        change(&mut curves, &mut settings);
        let message = curves.to_alembic("coat", &settings).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let other_skin = Curves::at_rest(groom(10).view(), &POSITIONS[..2], &NORMALS[..2], uv);
    assert!(matches!(other_skin, Err(AlembicError::Skin(_))));
}
