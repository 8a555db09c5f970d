//! Level of detail, and bounds.

use std::sync::LazyLock;
use std::time::Duration;

use ff_strands::glam::{Affine3A, Quat, Vec3};
use ff_strands::{Detail, Fur, FurInput, Groom, GuideState, interpolate, simulate};

use crate::scene::{FRAME, Scene, furthest, mean, small};
use crate::shapes::Shape;

static BALL: LazyLock<Scene> = LazyLock::new(|| {
    let look = small().with_guide_count(1100).with_strand_count(5000);
    let mut scene = Scene::new(Shape::ball(Vec3::ZERO, 0.1, 12), look);
    scene.settings = scene.settings.with_wind(Vec3::new(4.0, 0.0, 1.0)).with_frequency(5.0);
    scene
});

fn at(detail: Detail) -> Scene {
    let mut scene = BALL.clone();
    scene.set_detail(detail);
    scene.fur.reset();
    scene
}

/// Each strand's width at its root, relative to full detail. Zero if it is not drawn.
fn width_factors(groom: &Groom, fur: &mut Fur, fraction: f32) -> Vec<f32> {
    fur.set_detail(groom, Detail::default().with_strands(fraction)).unwrap();
    let widths = fur.widths(groom).iter().chain(std::iter::repeat(&0.0));
    widths.zip(groom.widths()).step_by(8).map(|(width, own)| width / own).collect()
}

#[test]
fn any_prefix_of_the_strands_is_spread_evenly() {
    for shape in [Shape::sheet(1.0, 1), Shape::sheet(1.0, 37)] {
        let scene = Scene::new(shape, small().with_guide_count(1000).with_strand_count(12_345));
        for count in [64, 150, 400, 555, 1000, 3000, 7777, 12_345] {
            let mut cells = [0.0_f32; 16];
            for root in scene.strands().take(count).map(|points| points[0]) {
                cells[(root.x * 3.9999) as usize * 4 + (root.z * 3.9999) as usize] += 1.0;
            }
            // Independent random roots would give a deviation of the square root of the mean.
            // Even ones differ only along a cell's edges, which gives the fourth root.
            let expected = count as f32 / 16.0;
            let deviation = mean(cells.map(|count| (count - expected).powi(2))).sqrt();
            assert!(deviation < 1.1 * expected.powf(0.25), "{deviation} in {count}");
        }
    }
}

#[test]
fn fewer_strands_are_the_same_strands_and_cover_as_much() {
    let mut whole = at(Detail::default());
    whole.run(0.1, FRAME);
    let area = |scene: &Scene| -> f32 {
        let strands = scene.strands().zip(scene.fur.widths(&scene.groom).chunks(8));
        strands.map(|(points, widths)| crate::scene::length(points) * mean(widths.to_vec())).sum()
    };
    for fraction in [0.01, 0.03, 0.1, 0.25, 0.5, 0.77, 0.99] {
        let mut part = at(Detail::default().with_strands(fraction));
        part.run(0.1, FRAME);
        let (groom, points) = (&part.groom, part.fur.points());
        assert!(points == &whole.fur.points()[..points.len()]);
        assert_eq!(part.fur.point_counts(groom).len() * 8, points.len());
        assert_eq!(part.fur.colours(groom), &groom.colours()[..points.len()]);
        assert!((1.0..1.17).contains(&(points.len() as f32 / 39_999.0 / fraction)), "{fraction}");
        let cover = area(&part) / area(&whole);
        assert!((cover - 1.0).abs() < 0.05, "{cover} at {fraction}");
    }
}

#[test]
fn no_width_jumps_as_the_fraction_changes() {
    let Scene { groom, mut fur, .. } = BALL.clone();
    let mut last = width_factors(&groom, &mut fur, 1.0);
    assert!(last.iter().all(|&factor| factor == 1.0));
    let mut fraction = 1.0;
    while fraction > 0.005 {
        fraction *= 0.995;
        let factors = width_factors(&groom, &mut fur, fraction);
        // A strand that popped would change by all of the first strand's factor.
        let jump = factors.iter().zip(&last).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(jump < 0.045 * factors[0], "{jump} at {fraction}");
        assert!((mean(factors.iter().copied()) - 1.0).abs() < 1e-3, "at {fraction}");
        last = factors;
    }
    // Toward nothing at all, the coat fades out instead of becoming one huge hair.
    assert!(mean(width_factors(&groom, &mut fur, 1e-5)) < 0.01);
    assert!(width_factors(&groom, &mut fur, 0.0).iter().all(|&factor| factor == 0.0));
    assert!(fur.points().is_empty());
}

fn shake(frame: u32) -> Affine3A {
    Affine3A::from_translation(Vec3::Y * 0.004 * (frame as f32 * 0.2).sin())
}

#[test]
fn guides_that_are_not_simulated_follow_those_that_are() {
    let groomed = BALL.tips();
    let tips = |guides| {
        let mut scene = at(Detail::default().with_guides(guides));
        (0..40).for_each(|frame| scene.step_moving(shake(frame), FRAME));
        scene.assert_intact();
        scene.tips()
    };
    let gap = |a: &[Vec3], b: &[Vec3]| mean(a.iter().zip(b).map(|(a, b)| a.distance(*b)));
    let whole = tips(1.0);
    for (guides, simulated) in [(0.25, 320), (0.0625, 80), (0.0, 80)] {
        let part = tips(guides);
        for (index, (part, whole)) in part.iter().zip(&whole).enumerate() {
            assert_eq!(part == whole, index < simulated, "guide {index}");
        }
        let miss = gap(&part, &whole) / gap(&groomed, &whole);
        assert!(miss < 0.5, "{miss} at {guides}");
    }
}

/// The furthest that any render point moves in a frame of steady wind, as the detail follows `guides`.
fn worst_jolt(guides: impl Fn(u32) -> f32) -> f32 {
    let mut scene = at(Detail::default().with_guides(guides(0)));
    // Pressed into the fur, so that simulated and following guides are far apart.
    scene.capsules = vec![(Vec3::new(-0.1, 0.14, 0.0), Vec3::new(0.1, 0.14, 0.0), 0.033)];
    scene.settings.gust_strength = 0.0;
    scene.run(1.0, FRAME);
    let (mut last, mut jolt) = (scene.fur.points().to_vec(), 0.0_f32);
    for frame in 1..70 {
        scene.set_detail(Detail::default().with_guides(guides(frame)));
        scene.step(FRAME);
        scene.assert_intact();
        jolt = jolt.max(furthest(&last, scene.fur.points()));
        last.copy_from_slice(scene.fur.points());
    }
    jolt
}

#[test]
fn switching_guides_off_or_on_does_not_pop() {
    let settled = |guides| {
        let mut scene = at(Detail::default().with_guides(guides));
        scene.capsules = vec![(Vec3::new(-0.1, 0.14, 0.0), Vec3::new(0.1, 0.14, 0.0), 0.033)];
        scene.settings.gust_strength = 0.0;
        scene.run(1.0, FRAME);
        scene.fur.points().to_vec()
    };
    let pop = furthest(&settled(1.0), &settled(0.0));
    assert!(pop > 0.005, "{pop}");
    let schedules: [fn(u32) -> f32; 4] = [
        |frame| if frame < 5 { 1.0 } else { 0.0 },
        |frame| if frame < 5 { 0.0 } else { 1.0 },
        |frame| [1.0, 0.25, 0.0, 0.0, 0.0, 0.25, 1.0][frame as usize / 10],
        |frame| (frame % 2) as f32,
    ];
    for (index, schedule) in schedules.into_iter().enumerate() {
        let jolt = worst_jolt(schedule);
        assert!(jolt < 0.15 * pop, "{jolt} of {pop} in schedule {index}");
    }
}

#[test]
fn guides_that_wake_on_a_moving_body_are_not_kicked_and_rejoin_the_rest() {
    let run = Affine3A::from_translation(Vec3::Z * 0.1);
    let (mut waking, mut awake) = (at(Detail::default().with_guides(0.0)), at(Detail::default()));
    let mut gaps = Vec::new();
    for frame in 0..150 {
        waking.set_detail(Detail::default().with_guides(f32::from(frame >= 60)));
        [&mut waking, &mut awake].into_iter().for_each(|scene| scene.step_moving(run, FRAME));
        gaps.push(mean(waking.tips().iter().zip(awake.tips()).map(|(a, b)| a.distance(b))));
    }
    assert!(gaps[60..].iter().all(|&gap| gap < 1.1 * gaps[59]), "{gaps:?}");
    assert!(gaps[149] < 1e-3 * gaps[59], "{gaps:?}");
}

#[test]
fn a_far_character_leaves_most_guides_untouched() {
    let Scene { shape, groom, settings, .. } = &*BALL;
    let body = FurInput::new(&shape.positions, &shape.normals);
    for (fraction, used) in [(1.0 / 32.0, 80), (0.125, 320), (0.2, 1100)] {
        let view = groom.view().with_detail(Detail::new(fraction)).unwrap();
        let mut state = GuideState::in_buffer(vec![0.0; view.state_len()]);
        let (mut guides, mut axes) = (vec![Vec3::NAN; 1100 * 8], vec![[Vec3::NAN; 2]; 1100]);
        let mut points = vec![Vec3::NAN; view.strand_point_count()];
        simulate(&mut state, view, settings, &body, FRAME, &mut guides, &mut axes).unwrap();
        interpolate(view, body.positions, &guides, &axes, &mut points).unwrap();
        assert!(points.iter().all(|point| point.is_finite()));
        for (index, guide) in guides.chunks(8).enumerate() {
            assert_eq!(guide[7].is_finite(), index < used);
        }
        assert_eq!((view.guide_count(), view.guides().len()), (used, used));
    }
}

#[test]
fn a_far_character_takes_little_memory_and_gives_it_back() {
    let (groom, far) = (&BALL.groom, Detail::new(1.0 / 32.0));
    let held = |make: &dyn Fn() -> Fur| {
        let mut fur = None;
        allocation_counter::measure(|| fur = Some(make())).bytes_current
    };
    let least = held(&|| Fur::at_detail(groom, far).unwrap());
    assert!(16 * least < held(&|| Fur::new(groom)), "{least}");
    let shrunk = || {
        let mut fur = Fur::new(groom);
        fur.set_detail(groom, far).and_then(|()| fur.shrink_to_fit(groom)).unwrap();
        fur
    };
    assert_eq!(held(&shrunk), least);
}

#[test]
fn fur_that_grows_and_shrinks_moves_as_fur_with_room_for_everything_does() {
    let mut roomy = at(Detail::new(0.02));
    let mut lean =
        Scene { fur: Fur::at_detail(&roomy.groom, Detail::new(0.02)).unwrap(), ..roomy.clone() };
    let details = [(0.02, 0.02), (0.1, 0.1), (0.6, 0.0), (1.0, 1.0), (0.1, 0.0), (0.9, 0.9)];
    for (strands, guides) in details {
        for frame in 0..26 {
            for scene in [&mut roomy, &mut lean] {
                scene.set_detail(Detail::new(strands).with_guides(guides));
                scene.step_moving(shake(frame), FRAME);
            }
            let [lean, roomy] = [&lean, &roomy].map(|Scene { fur, groom, .. }| {
                let used = groom.view().with_detail(fur.detail()).unwrap().guide_point_count();
                (fur.points(), fur.widths(groom), &fur.previous_guide_points()[..used])
            });
            assert!(lean == roomy, "frame {frame} at {strands} and {guides}");
        }
        lean.fur.shrink_to_fit(&lean.groom).unwrap();
    }
}

#[test]
fn trimming_every_frame_changes_no_point_and_frees_memory_once_the_fade_is_over() {
    let mut roomy = at(Detail::default());
    let mut lean = roomy.clone();
    let mut frees_at = |fractions: &dyn Fn(u32) -> f32| {
        let frees = |&frame: &u32| {
            roomy.set_detail(Detail::new(fractions(frame)));
            lean.set_detail(Detail::new(fractions(frame)));
            let change = allocation_counter::measure(|| lean.fur.trim(&lean.groom).unwrap());
            roomy.step_moving(shake(frame), FRAME);
            lean.step_moving(shake(frame), FRAME);
            assert!(lean.fur.points() == roomy.fur.points(), "frame {frame}");
            change.bytes_current < 0
        };
        (0..40).filter(frees).collect::<Vec<_>>()
    };
    let never = [0_u32; 0];
    assert_eq!(frees_at(&|_| 1.0), never);
    assert_eq!(frees_at(&|_| 0.4), [0], "no guide is dropped, so there is no fade to wait for");
    let fade = Duration::from_millis(400).div_duration_f64(FRAME).ceil() as u32;
    assert_eq!(frees_at(&|_| 0.02), [fade]);
    assert_eq!(frees_at(&|frame| [0.02, 0.022, 0.018][frame as usize % 3]), never);
}

#[test]
fn a_character_that_is_no_longer_stepped_is_trimmed_after_a_teleport() {
    let mut scene = at(Detail::default());
    scene.step(FRAME);
    scene.set_detail(Detail::new(0.0));
    let Scene { fur, groom, .. } = &mut scene;
    fur.trim(&*groom).unwrap();
    assert_eq!(fur.guide_axes().len(), 1100);
    fur.teleport();
    fur.trim(&*groom).unwrap();
    assert_eq!(fur.guide_axes().len(), 80);
}

#[test]
fn guides_whose_memory_is_freed_in_mid_fade_wake_without_a_kick() {
    let mut scene = at(Detail::default());
    scene.shape.positions.iter_mut().for_each(|position| position.x += 5.0);
    scene.settings.gust_strength = 0.0;
    scene.run(1.0, FRAME);
    scene.set_detail(Detail::new(0.02));
    scene.fur.shrink_to_fit(&scene.groom).unwrap();
    scene.set_detail(Detail::default());
    scene.step(FRAME);
    assert!(furthest(scene.fur.previous_guide_points(), scene.fur.guide_points()) < 1e-4);
    assert!(scene.restlessness([FRAME; 30]) < 0.002);
}

#[test]
fn a_bad_detail_is_refused_by_name_and_changes_nothing() {
    let Scene { groom, mut fur, .. } = BALL.clone();
    for bad in [f32::NAN, -0.1, 1.1, f32::INFINITY] {
        let half = Detail::new(0.5);
        for (detail, name) in
            [(half.with_strands(bad), "`strands`"), (half.with_guides(bad), "`guides`")]
        {
            assert!(fur.set_detail(&groom, detail).unwrap_err().to_string().contains(name));
        }
    }
    assert!(fur == BALL.fur);
}

#[test]
fn bounds_hold_the_fur_in_any_pose_gale_or_detail_and_are_not_much_larger() {
    let wild = small().with_variation(1.0).with_kink(0.3).with_frizz(1.0).with_curl(0.6);
    for (look, slack) in [(small(), 2.2), (wild.with_root_width(0.003), 4.0)] {
        let mut scene = Scene::ball(look.with_lift(1.2));
        let rest = scene.shape.clone();
        let mut reached = 0.0_f32;
        for frame in 0..90 {
            let (turn, squash) = (frame as f32 * 0.7, 1.0 + 0.9 * (frame as f32).sin());
            let rotation = Quat::from_scaled_axis(Vec3::new(turn, 1.0, -turn));
            let scale = Vec3::new(squash, 1.0, 0.3);
            let shift = Vec3::X * turn;
            scene.shape =
                rest.transformed(Affine3A::from_scale_rotation_translation(scale, rotation, shift));
            scene.settings.wind = rotation * Vec3::X * 50.0;
            scene.capsules = vec![(shift, shift + Vec3::Y * 0.2, 0.05)];
            scene.set_detail(Detail::new([1.0, 0.2, 0.02][frame / 30]));
            scene.step(if frame % 7 == 0 { Duration::ZERO } else { FRAME });

            let view = scene.groom.view().with_detail(scene.fur.detail()).unwrap();
            let (low, high) = view.bounds(&scene.shape.positions).unwrap();
            for (&point, width) in scene.fur.points().iter().zip(scene.fur.widths(&scene.groom)) {
                let room = (point - low).min(high - point).min_element() - 0.5 * width;
                assert!(room >= 0.0, "{room} in frame {frame}");
                reached = reached.max(1.0 - room / view.margin());
            }
        }
        assert!(reached > 1.0 / slack, "{reached}");
    }
    assert!(BALL.groom.view().bounds(&[]).is_err());
}
