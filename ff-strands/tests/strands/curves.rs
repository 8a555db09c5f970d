//! Guides bound from curves that were made elsewhere.

use ff_strands::glam::Vec3;
use ff_strands::{Error, Groom, GroomSettings, GroomView, GuideCurves};
use proptest::prelude::*;

use crate::scene::{FRAME, Scene, furthest, length, mean, seeded, small};
use crate::shapes::Shape;

fn plain() -> GroomSettings {
    small().with_variation(0.0).with_clump(0.0).with_kink(0.0)
}

fn bound(
    shape: &Shape,
    curves: &[Vec<Vec3>],
    spread: Option<f32>,
    look: GroomSettings,
) -> Result<Scene, Error> {
    let counts: Vec<u32> = curves.iter().map(|curve| curve.len() as u32).collect();
    let points = curves.concat();
    let curves = GuideCurves::new(&points, &counts).with_spread(spread);
    let groom = Groom::bind(&shape.skin(), &curves, &look)?;
    GroomView::new(groom.as_bytes()).unwrap();
    Ok(Scene::with_groom(shape.clone(), groom))
}

/// A quarter circle that rises from the root and leans along X, at `along` of its length.
fn arc(along: f32) -> Vec3 {
    let (sine, cosine) = (along * std::f32::consts::FRAC_PI_2).sin_cos();
    Vec3::new(1.0 - cosine, sine, 0.0) * 0.03
}

/// Arcs on a square grid, with unlike counts of unevenly spaced points, a little off the skin.
fn patch() -> Vec<Vec<Vec3>> {
    let curve = |index: usize| {
        let (count, height) = (20 + index % 50, 0.002 * (index % 3) as f32 - 0.002);
        let root =
            Vec3::new(0.4 + 0.02 * (index % 11) as f32, height, 0.4 + 0.02 * (index / 11) as f32);
        (0..count).map(|point| root + arc((point as f32 / (count - 1) as f32).powi(2))).collect()
    };
    (0..121).map(curve).collect()
}

#[test]
fn curves_keep_their_shape_and_come_to_sit_on_the_skin() {
    let curves = patch();
    let mut scene = bound(&Shape::sheet(1.0, 7), &curves, None, plain()).unwrap();
    assert_eq!(scene.guides().len(), 121);
    for curve in &curves {
        let expected: Vec<Vec3> =
            (0..8).map(|i| curve[0].with_y(0.0) + arc(i as f32 / 7.0)).collect();
        assert_eq!(scene.guides().filter(|guide| furthest(guide, &expected) < 1e-4).count(), 1);
    }
    let groomed = scene.tips();
    scene.settings.wind = Vec3::Z * 5.0;
    scene.run(0.3, FRAME);
    scene.assert_intact();
    assert!(scene.tips().iter().zip(groomed).all(|(tip, groomed)| tip.z > groomed.z + 0.001));
}

#[test]
fn strands_fill_the_patch_that_the_curves_cover_and_no_more() {
    for shape in [Shape::sheet(1.0, 1), Shape::sheet(1.0, 60)] {
        let scene = bound(&shape, &patch(), None, plain().with_strand_count(4000)).unwrap();
        assert_eq!(scene.strands().len(), 4000);
        let mut cells = [0; 100];
        for points in scene.strands() {
            let from_middle = (points[0] - Vec3::new(0.5, 0.0, 0.5)).abs().max_element();
            assert!(from_middle < 0.141, "{from_middle}");
            assert!(points[7].distance(points[0] + arc(1.0)) < 2e-4);
            if from_middle < 0.0999 {
                let cell = (points[0] - 0.4) * 50.0;
                cells[cell.x as usize * 10 + cell.z as usize] += 1;
            }
        }
        // About 24 are due in each gap between four guides.
        assert!(cells.iter().all(|count| (15..34).contains(count)), "{cells:?}");
    }
}

#[test]
fn with_no_spread_the_strands_are_the_curves() {
    let ball = Shape::ball(Vec3::ZERO, 0.1, 12);
    let whisker = |index: usize| {
        let out = Vec3::new((index as f32).cos(), 0.3, (index as f32).sin()).normalize();
        // These droop below the skin's tangent plane.
        vec![out * 0.1, out * 0.1 + (out * 0.1 - Vec3::Y) * (0.02 + 0.001 * index as f32)]
    };
    let curves: Vec<_> = (0..24).map(whisker).collect();
    let mut scene = bound(&ball, &curves, Some(0.0), plain().with_strand_count(24)).unwrap();
    scene.settings.gravity = Vec3::ZERO;
    scene.run(0.2, FRAME);
    for curve in &curves {
        let is_it = |strand: &&[Vec3]| (strand[7] - strand[0]).distance(curve[1] - curve[0]) < 1e-5;
        assert_eq!(scene.strands().filter(is_it).count(), 1);
    }
    let clumps = bound(&ball, &curves, Some(0.004), plain().with_strand_count(240)).unwrap();
    let gap =
        |strand: &[Vec3]| clumps.guides().map(|g| g[0].distance(strand[0])).fold(1.0, f32::min);
    assert!(clumps.strands().all(|strand| gap(strand) <= 0.004));
    assert!(mean(clumps.strands().map(gap)) > 0.002 && clumps.strands().len() == 240);
}

#[test]
fn a_bad_curve_is_named() {
    let (shape, good) = (Shape::sheet(1.0, 2), vec![Vec3::ZERO, Vec3::Y]);
    for (bad, words) in [
        (vec![], "curve 1 has fewer than two"),
        (vec![Vec3::X], "curve 1 has fewer than two"),
        (vec![Vec3::X; 3], "curve 1 has no length"),
        (vec![Vec3::X, Vec3::NAN], "curve 1 has a NaN"),
        (vec![Vec3::Y * 0.5, Vec3::ZERO], "curve 1 is 0.5 from the skin, and the limit is 0.05"),
    ] {
        let error = bound(&shape, &[good.clone(), bad], None, small()).err().unwrap();
        assert!(error.to_string().contains(words), "{error}");
    }
    let refusal = |curves| Groom::bind(&shape.skin(), &curves, &small()).unwrap_err().to_string();
    assert!(refusal(GuideCurves::new(&[], &[])).contains("`point_counts`"));
    assert!(refusal(GuideCurves::new(&good, &[u32::MAX])).contains("points has length 2"));
    assert!(refusal(GuideCurves::new(&good, &[2]).with_spread(Some(-1.0))).contains("`spread`"));
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_root_goes_to_the_nearest_skin_and_any_tangle_gives_sound_fur(
        direction in [-1.0..1.0_f32, -1.0..1.0, -1.0..1.0],
        height in -0.008..0.008_f32,
        steps in prop::collection::vec([-0.02..0.02_f32, -0.02..0.02, -0.02..0.02], 1..40),
    ) {
        let ball = Shape::ball(Vec3::ZERO, 0.1, 10);
        let mut curve = vec![Vec3::from(direction).normalize() * (0.1 + height)];
        for step in steps {
            curve.push(curve[curve.len() - 1] + Vec3::from(step));
        }
        let mut scene = bound(&ball, &[curve.clone()], None, small().with_strand_count(20)).unwrap();
        let samples = ball.triangles.iter().flat_map(|corners| {
            let [a, b, c] = corners.map(|corner| ball.positions[corner as usize]);
            (0..=20).flat_map(move |u| (0..=20 - u).map(move |v| a + ((b - a) * u as f32 + (c - a) * v as f32) / 20.0))
        });
        let nearest = samples.map(|sample| sample.distance(curve[0])).fold(1.0, f32::min);
        let guide = scene.guides().next().unwrap();
        prop_assert!(guide[0].distance(curve[0]) <= nearest + 1e-6);
        prop_assert!(length(guide) <= length(&curve) * 1.0001);
        scene.run(0.1, FRAME);
        scene.assert_intact();
    }
}
