//! Bad input gets an error that names the cause, and changes nothing.

use std::time::Duration;

use ff_strands::glam::{Affine3A, Vec3};
use ff_strands::{
    Error, Fur, FurInput, Groom, GroomSkin, GroomView, MAX_CAPSULES, SimulationSettings,
    interpolate,
};
use proptest::prelude::*;

use crate::scene::{FRAME, Scene, furthest, seeded, small};
use crate::shapes::Shape;

const BAD: [f32; 4] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30];

fn with<T: Clone>(values: &[T], index: usize, value: T) -> Vec<T> {
    let mut values = values.to_vec();
    values[index] = value;
    values
}

#[track_caller]
fn assert_says(error: Error, words: &str) {
    assert!(error.to_string().contains(words), "`{error}` lacks `{words}`");
}

#[test]
fn a_bad_skin_is_refused_by_name() {
    let shape = Shape::sheet(1.0, 2);
    let Shape { positions, normals, triangles } = &shape;
    let refusal = |skin: GroomSkin<'_>| Groom::grow(&skin, &small()).unwrap_err();
    for bad in BAD {
        let (vectors, mask) = (with(normals, 4, Vec3::X * bad), with(&[1.0; 9], 5, bad));
        assert_says(refusal(GroomSkin::new(&vectors, normals, triangles)), "position of vertex 4");
        assert_says(refusal(GroomSkin::new(positions, &vectors, triangles)), "normal of vertex 4");
        assert_says(refusal(shape.skin().with_comb(&vectors)), "comb of vertex 4");
        assert_eq!(
            refusal(shape.skin().with_density(&mask)),
            Error::InvalidMask { name: "density", vertex: 5 }
        );
        assert_says(refusal(shape.skin().with_length(&mask)), "length mask");
        assert_says(refusal(shape.skin().with_width(&mask)), "width mask");
        assert_says(refusal(shape.skin().with_colour(&|_| Vec3::splat(bad))), "colour on triangle");
        assert_says(refusal(shape.skin().with_capsules(&[(Vec3::X, Vec3::Y, bad)])), "capsule 0");
    }
    let stray = with(triangles, 3, [0, 9, 1]);
    assert_says(refusal(GroomSkin::new(positions, normals, &stray)), "triangle 3 names vertex 9");
    assert_says(
        refusal(GroomSkin::new(positions, &[], triangles)),
        "normals has length 0, but needs 9",
    );
    assert_says(refusal(shape.skin().with_density(&[1.0])), "density has length 1");
    assert_says(refusal(shape.skin().with_comb(&[Vec3::X])), "comb has length 1");
}

#[test]
fn a_skin_with_nowhere_to_grow_says_so() {
    let shape = Shape::sheet(1.0, 2);
    for skin in [
        GroomSkin::new(&[], &[], &[]),
        GroomSkin::new(&[Vec3::ONE; 9], &shape.normals, &shape.triangles),
        GroomSkin::new(&shape.positions, &[Vec3::ZERO; 9], &shape.triangles),
        shape.skin().with_density(&[0.0; 9]),
        shape.skin().with_length(&[0.0; 9]),
    ] {
        assert_eq!(Groom::grow(&skin, &small()).unwrap_err(), Error::NowhereToGrow);
    }
}

#[test]
fn a_bad_groom_setting_is_named() {
    let shape = Shape::sheet(1.0, 2);
    let cases = [
        ("guide_count", small().with_guide_count(0)),
        ("strand_count", small().with_strand_count(usize::MAX)),
        ("points_per_guide", small().with_points_per_guide(1)),
        ("points_per_guide", small().with_points_per_guide(33)),
        ("guides_per_tuft", small().with_guides_per_tuft(0)),
        ("length", small().with_length(0.0)),
        ("lift", small().with_lift(45.0)),
        ("clump", small().with_clump(f32::NAN)),
        ("kink", small().with_kink(-1.0)),
        ("variation", small().with_variation(2.0)),
        ("root_width", small().with_root_width(f32::INFINITY)),
        ("tip_colour", small().with_tip_colour(Vec3::NAN)),
        ("comb", small().with_comb(Vec3::NAN)),
    ];
    for (name, look) in cases {
        assert_says(Groom::grow(&shape.skin(), &look).unwrap_err(), &format!("`{name}`"));
    }
}

#[test]
fn a_bad_frame_is_refused_and_leaves_the_fur_as_it_was() {
    let mut scene = Scene::ball(small());
    scene.run(0.1, FRAME);
    let Scene { shape, groom, mut fur, settings, .. } = scene.clone();
    let mut refusal = |settings: SimulationSettings, body: FurInput<'_>| {
        let error = fur.step(&groom, &settings, &body, FRAME).unwrap_err();
        assert!(fur == scene.fur);
        error
    };
    let body = FurInput::new(&shape.positions, &shape.normals);
    for bad in BAD {
        let vectors = with(&shape.positions, 152, Vec3::new(0.0, 0.0, bad));
        assert_says(
            refusal(settings, FurInput::new(&vectors, body.normals)),
            "position of vertex 152",
        );
        assert_says(
            refusal(settings, FurInput::new(body.positions, &vectors)),
            "normal of vertex 152",
        );
        let capsules = [(Vec3::X, Vec3::Y, 0.1), (Vec3::X * bad, Vec3::Y, 0.1)];
        assert_says(refusal(settings, body.with_capsules(&capsules)), "capsule 1");
        for motion in
            [Affine3A::from_translation, Affine3A::from_scale].map(|make| make(Vec3::splat(bad)))
        {
            assert_eq!(refusal(settings, body.with_motion(motion)), Error::InvalidMotion);
        }
        assert_says(refusal(settings.with_wind(Vec3::X * bad), body), "`wind`");
        assert_says(refusal(settings.with_gravity(Vec3::X * bad), body), "`gravity`");
        assert_says(refusal(settings.with_frequency(bad), body), "`frequency`");
    }
    assert_eq!(refusal(settings, body.with_motion(Affine3A::ZERO)), Error::InvalidMotion);
    assert_says(refusal(settings, FurInput::new(&[], &[])), "positions has length 0");
    assert_says(refusal(settings, body.with_capsules(&[(Vec3::X, Vec3::Y, -1.0)])), "negative");
    let crowd = [(Vec3::X, Vec3::Y, 0.1); MAX_CAPSULES + 1];
    assert_says(refusal(settings, body.with_capsules(&crowd)), "129 capsules");
    assert_says(refusal(settings.with_gust_period(Some(Duration::ZERO)), body), "`gust_period`");
    assert_says(refusal(settings.with_max_substep(Duration::ZERO), body), "`max_substep`");
    assert_says(refusal(settings.with_max_substeps(0), body), "`max_substeps`");
}

#[test]
fn fur_made_for_another_groom_is_refused() {
    let Scene { shape, groom, settings, .. } = Scene::ball(small());
    for other in [small().with_guide_count(204), small().with_strand_count(5)] {
        let mut fur = Scene::ball(other).fur;
        let before = fur.clone();
        let result =
            fur.step(&groom, &settings, &FurInput::new(&shape.positions, &shape.normals), FRAME);
        assert!(matches!(result, Err(Error::LengthMismatch { .. })));
        assert!(fur == before);
    }
}

#[test]
fn interpolation_names_a_bad_guide() {
    let Scene { shape, groom, fur, .. } = Scene::ball(small());
    let guides = with(fur.guide_points(), 8 * 150 + 3, Vec3::NAN);
    let mut points = fur.points().to_vec();
    let result = interpolate(&groom, &shape.positions, &guides, fur.guide_axes(), &mut points);
    assert_eq!(result, Err(Error::InvalidGuide { guide: 150 }));
    assert!(points == fur.points());
}

#[test]
fn a_collapsed_skin_and_endless_steps_are_survived() {
    let mut scene = Scene::ball(small());
    scene.run(2.0, FRAME);
    let (settled, shape) = (scene.fur.points().to_vec(), scene.shape.clone());
    scene.shape.positions.fill(Vec3::ZERO);
    scene.step(FRAME);
    scene.assert_intact();
    scene.shape.normals.fill(Vec3::ZERO);
    for _ in 0..3 {
        scene.step(Duration::MAX);
        scene.assert_intact();
    }
    scene.shape = shape;
    scene.run(2.0, FRAME);
    assert!(furthest(scene.fur.points(), &settled) < 1e-5);
}

fn any_number() -> impl Strategy<Value = f32> {
    (-40..=9, -1.0..1.0_f32).prop_map(|(exponent, mantissa)| mantissa * 10.0_f32.powi(exponent))
}

fn any_vector() -> impl Strategy<Value = Vec3> {
    prop_oneof![
        [any_number(), any_number(), any_number()].prop_map(Vec3::from),
        [-1e9..1e9_f32, -1e9..1e9, -1e9..1e9].prop_map(Vec3::from),
        [-1.0..1.0_f32, -1.0..1.0, -1.0..1.0].prop_map(Vec3::from),
    ]
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn extreme_frames_stay_finite_and_the_coat_recovers(
        vectors in prop::collection::vec(any_vector(), 3 * 23),
        frequency in prop::sample::select(vec![0.1, 7.0, 1000.0]),
        micros in prop::sample::select(vec![0, 500, 16_000]),
    ) {
        let mut scene = Scene::new(Shape::sheet(0.1, 2), small().with_guide_count(20).with_strand_count(20));
        scene.run(2.0, FRAME);
        let mut wild = scene.clone();
        for vectors in vectors.chunks(23) {
            wild.shape.positions = vectors[..9].to_vec();
            wild.shape.normals = vectors[9..18].to_vec();
            wild.capsules = vec![(vectors[18], vectors[19], vectors[20].x.abs())];
            wild.settings = scene.settings.with_wind(vectors[21]).with_frequency(frequency).with_drag(1e3);
            wild.step_moving(Affine3A::from_translation(vectors[22]), Duration::from_micros(micros));
            prop_assert!(wild.fur.points().iter().all(|point| point.is_finite()));
        }
        let settled = std::mem::replace(&mut scene.fur, wild.fur);
        scene.run(2.0, FRAME);
        prop_assert!(furthest(scene.fur.points(), settled.points()) < 1e-5);
    }

    #[test]
    fn any_triangle_soup_grows_finite_fur_or_is_refused(
        positions in prop::collection::vec(any_vector(), 8),
        normals in prop::collection::vec(any_vector(), 8),
        triangles in prop::collection::vec([0..8_u32, 0..8_u32, 0..8_u32], 1..12),
    ) {
        let look = small().with_guide_count(20).with_strand_count(40);
        match Groom::grow(&GroomSkin::new(&positions, &normals, &triangles), &look) {
            Ok(groom) => {
                GroomView::new(groom.as_bytes()).unwrap();
                let mut fur = Fur::new(&groom);
                fur.step(&groom, &Default::default(), &FurInput::new(&positions, &normals), FRAME).unwrap();
                prop_assert!(fur.points().iter().all(|point| point.is_finite()));
            }
            Err(error) => prop_assert_eq!(error, Error::NowhereToGrow),
        }
    }
}
