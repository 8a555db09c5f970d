//! What varies over the skin, by vertex and by paint, and the curl and frizz that it can vary.

use std::f32::consts::{FRAC_PI_2, TAU};

use ff_strands::glam::Vec3;
use ff_strands::{Error, Groom, GroomSettings, GroomSkin, Paint, StrandRoot};

use crate::scene::{Scene, furthest, length, mean, small};
use crate::shapes::Shape;

fn plain() -> GroomSettings {
    small().with_variation(0.0).with_clump(0.0).with_kink(0.0).with_strand_count(1500)
}

/// Two sheets apart, so that no guide or tuft is shared. The second starts at x = 1.
fn two_sheets() -> Shape {
    let mut far = Shape::sheet(0.1, 2);
    far.positions.iter_mut().for_each(|position| position.x += 1.0);
    Shape::sheet(0.1, 2).join(&far)
}

fn grown(shape: &Shape, skin: GroomSkin<'_>, look: GroomSettings) -> Scene {
    Scene::with_groom(shape.clone(), Groom::grow(&skin, &look).unwrap())
}

type Setting = fn(GroomSettings, f32) -> GroomSettings;
type Mask = for<'a> fn(GroomSkin<'a>, &'a [f32]) -> GroomSkin<'a>;
type Brush = fn(Paint, f32) -> Paint;

#[test]
fn a_mask_or_paint_does_locally_what_its_setting_does_everywhere() {
    let cases: [(Setting, Mask, Brush); 5] = [
        (GroomSettings::with_lift, |skin, mask| skin.with_lift(mask), Paint::with_lift),
        (GroomSettings::with_clump, |skin, mask| skin.with_clump(mask), Paint::with_clump),
        (GroomSettings::with_curl, |skin, mask| skin.with_curl(mask), Paint::with_curl),
        (GroomSettings::with_kink, |skin, mask| skin.with_kink(mask), Paint::with_kink),
        (GroomSettings::with_frizz, |skin, mask| skin.with_frizz(mask), Paint::with_frizz),
    ];
    let shape = two_sheets();
    let factor = |position: Vec3| if position.x < 0.5 { 0.25 } else { 2.0 };
    // Too few strands for any to be bound coarsely, which would order them by the guides' shapes.
    let base = plain().with_strand_count(400);
    for (index, (setting, mask, brush)) in cases.into_iter().enumerate() {
        let [low, high] = [0.1, 0.8].map(|value| grown(&shape, shape.skin(), setting(base, value)));
        assert!(furthest(low.fur.points(), high.fur.points()) > 0.005, "case {index}");
        let values = shape.per_vertex(factor);
        let paint = |root: StrandRoot| {
            brush(Paint::default(), factor(root.sample(&shape.triangles, &shape.positions)))
        };
        for skin in [mask(shape.skin(), &values), shape.skin().with_paint(&paint)] {
            let masked = grown(&shape, skin, setting(base, 0.4));
            for ((points, low), high) in masked.strands().zip(low.strands()).zip(high.strands()) {
                let expected = if points[0].x < 0.5 { low } else { high };
                assert!(furthest(points, expected) < 1e-5, "case {index}");
            }
        }
    }
}

#[test]
fn root_and_tip_colours_have_their_own_masks() {
    let shape = Shape::sheet(1.0, 2);
    let (roots, tips) = (shape.per_vertex(|at| at), shape.per_vertex(|at| Vec3::ONE - at));
    let paint = |_| Paint::default().with_tip_colour(Vec3::new(1.0, 0.5, 2.0));
    let skin = shape.skin().with_root_colour(&roots).with_tip_colour(&tips).with_paint(&paint);
    let scene =
        grown(&shape, skin, plain().with_root_colour(Vec3::splat(0.5)).with_tip_colour(Vec3::ONE));
    for (points, colours) in scene.strands().zip(scene.groom.colours().chunks(8)) {
        assert!(colours[0].abs_diff_eq(points[0] * 0.5, 1e-5));
        assert!(colours[7].abs_diff_eq((1.0 - points[0]) * Vec3::new(1.0, 0.5, 2.0), 1e-5));
    }
}

#[test]
fn paint_is_finer_than_the_triangles() {
    let shape = Shape::sheet(1.0, 1);
    let stripe = |at: Vec3| (at.x * 4.0) as usize;
    let paint = |root: StrandRoot| match stripe(root.sample(&shape.triangles, &shape.positions)) {
        0 => Paint::default().with_length(0.0),
        1 => Paint::default().with_density(0.25).with_width(3.0),
        2 => Paint::default().with_comb(Some(Vec3::X)),
        _ => Paint::default().with_length(2.0),
    };
    let scene = grown(&shape, shape.skin().with_paint(&paint), plain().with_strand_count(4500));
    let mut counts = [0_i32; 4];
    for (points, widths) in scene.strands().zip(scene.groom.widths().chunks(8)) {
        counts[stripe(points[0])] += 1;
        assert_eq!(widths[0] > 0.002, stripe(points[0]) == 1);
    }
    let near = counts.iter().zip([0, 500, 2000, 2000]).all(|(count, due)| (count - due).abs() < 30);
    assert!(near && counts[0] == 0, "{counts:?}");
    for points in scene.guides() {
        assert_eq!(points[7].x > points[0].x + 0.02, stripe(points[0]) == 2);
        assert_eq!(length(points) > 0.059, stripe(points[0]) == 3);
    }
}

#[test]
fn fur_painted_onto_a_speck_of_the_skin_still_has_its_full_count() {
    let shape = Shape::sheet(1.0, 40);
    let paint = |root: StrandRoot| {
        let at = root.sample(&shape.triangles, &shape.positions);
        Paint::default().with_length(f32::from(at.distance(Vec3::new(0.3, 0.0, 0.6)) < 0.02))
    };
    let groom = Groom::grow(&shape.skin().with_paint(&paint), &plain().with_strand_count(5000));
    assert_eq!(groom.unwrap().view().strand_count(), 5000);
}

#[test]
fn a_curl_makes_its_turns_and_keeps_its_length() {
    let look = plain().with_lift(FRAC_PI_2).with_points_per_guide(32).with_curl(0.7);
    for turns in [1.0, 3.0] {
        let scene = Scene::new(Shape::sheet(0.1, 2), look.with_curl_turns(turns));
        scene.assert_intact();
        for points in scene.guides() {
            let level = |pair: &[Vec3]| (pair[1] - pair[0]).with_y(0.0);
            let headings: Vec<Vec3> = points.windows(2).map(level).collect();
            let turned: f32 = headings.windows(2).map(|pair| pair[0].angle_between(pair[1])).sum();
            assert!((turned / TAU - turns * 30.0 / 31.0).abs() < 0.02, "{turned}");
            assert!((length(points) - 0.03).abs() < 1e-5 && points[31].y < 0.025);
        }
    }
}

#[test]
fn flat_curly_frizzy_fur_stays_above_the_skin() {
    let look = small().with_lift(0.0).with_curl(1.0).with_frizz(1.0).with_points_per_guide(16);
    let scene = Scene::new(Shape::sheet(0.1, 2), look);
    scene.assert_intact();
    assert!(scene.fur.guide_points().iter().all(|point| point.y >= 0.0));
    let under = mean(scene.fur.points().iter().map(|point| f32::from(point.y < -1e-4)));
    assert!(under < 0.002, "{under}");
}

#[test]
fn a_bad_mask_or_paint_is_named() {
    let shape = Shape::sheet(1.0, 1);
    let refusal = |skin: GroomSkin<'_>| Groom::grow(&skin, &small()).unwrap_err();
    for bad in [f32::NAN, -1.0, 1e4] {
        let (mask, colours) =
            ([1.0, 1.0, bad, 1.0], [1.0, 1.0, bad, 1.0].map(|z| Vec3::ONE.with_z(z)));
        for (skin, name) in [
            (shape.skin().with_lift(&mask), "lift"),
            (shape.skin().with_clump(&mask), "clump"),
            (shape.skin().with_curl(&mask), "curl"),
            (shape.skin().with_kink(&mask), "kink"),
            (shape.skin().with_frizz(&mask), "frizz"),
            (shape.skin().with_root_colour(&colours), "root_colour"),
            (shape.skin().with_tip_colour(&colours), "tip_colour"),
        ] {
            assert_eq!(refusal(skin), Error::InvalidMask { name, vertex: 2 });
        }
        let paint =
            |root: StrandRoot| Paint::default().with_curl([1.0, bad][root.triangle as usize]);
        assert_eq!(
            refusal(shape.skin().with_paint(&paint)),
            Error::InvalidPaint { name: "curl", triangle: 1 }
        );
    }
    let bald = |_| Paint::default().with_density(0.0);
    assert_eq!(refusal(shape.skin().with_paint(&bald)), Error::NowhereToGrow);
}
