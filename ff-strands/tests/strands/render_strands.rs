//! How render strands follow their guides.

use std::f32::consts::FRAC_PI_2;
use std::time::Duration;

use ff_strands::glam::{Affine3A, Quat, Vec3};
use ff_strands::{Detail, Strand};

use crate::scene::{FRAME, Scene, furthest, length, mean, small};
use crate::shapes::Shape;

/// Each strand's root, with the roots of its three guides.
fn bindings(scene: &Scene) -> Vec<(Vec3, [Vec3; 3])> {
    let guides: Vec<Vec3> = scene.guides().map(|points| points[0]).collect();
    let table = scene.groom.view().strands().iter();
    let roots = scene.strands().map(|points| points[0]);
    roots.zip(table.map(|strand| strand.guides.map(|guide| guides[guide as usize]))).collect()
}

#[test]
fn strands_follow_the_documented_formula() {
    for count in [2, 5, 8, 13, 32] {
        let mut scene = Scene::ball(small().with_points_per_guide(count));
        scene.settings.wind = Vec3::X * 4.0;
        scene.run(0.2, FRAME);
        let (view, guides) = (scene.groom.view(), scene.guides().collect::<Vec<_>>());
        for (index, (strand, points)) in view.strands().iter().zip(scene.strands()).enumerate() {
            let root = strand.root.sample(view.triangles(), &scene.shape.positions);
            let [a, b, c] = strand.guides.map(|guide| guides[guide as usize]);
            let [wa, wb, wc] = strand.weights;
            let axes = scene.fur.guide_axes()[strand.guides[0] as usize];
            for (i, wander) in view.wanders()[index * count..][..count].iter().enumerate() {
                let own = root + (a[i] - a[0]) * wa + (b[i] - b[0]) * wb + (c[i] - c[0]) * wc;
                let expected = own + axes[0] * wander.lengths().x + axes[1] * wander.lengths().y;
                assert!(points[i].distance(expected) < 1e-6);
            }
            assert!(points[0].distance(root) < 1e-6);
        }
    }
}

#[test]
fn the_dominant_guide_is_the_nearest_across_seams_and_at_any_resolution() {
    for shape in [Shape::sheet(0.3, 1), Shape::sheet(0.3, 12).unindexed(), Shape::sheet(0.3, 150)] {
        let scene = Scene::new(shape, small());
        let drawn = |fraction| {
            scene.groom.view().with_detail(Detail::new(fraction)).unwrap().strand_count()
        };
        let is_nearest = |(index, (root, [dominant, ..])): (usize, &(Vec3, [Vec3; 3]))| {
            // The first strands choose among the guides that a far character keeps.
            let tiers = [(drawn(1.0 / 32.0), 16), (drawn(0.125), 64)];
            let kept = tiers.iter().find(|tier| index < tier.0).map_or(256, |tier| tier.1);
            let guides = scene.guides().take(kept);
            let nearest = guides.map(|g| g[0].distance(*root)).fold(f32::MAX, f32::min);
            f32::from(dominant.distance(*root) < nearest + 1e-6)
        };
        let share = mean(bindings(&scene).iter().enumerate().map(is_nearest));
        assert!(share > 0.99, "{share}");
    }
}

#[test]
fn strands_never_borrow_from_the_other_leg() {
    // Two legs 2 mm apart, with guides ten times further apart than that.
    let leg = |x: f32| Shape::tube(Vec3::X * x, 0.02, 0.3, 10);
    let scene = Scene::new(leg(-0.021).join(&leg(0.021)), small().with_strand_count(3000));
    for (root, guides) in bindings(&scene) {
        assert!(guides.iter().all(|guide| guide.x * root.x > 0.0));
    }
}

#[test]
fn strands_never_borrow_across_a_slit_in_one_shell() {
    // Trousers: two strips that face the same way, 2 mm apart, joined only at the top.
    for (columns, rows) in [(1, 1), (2, 12), (25, 150)] {
        let strip = |from: f32, to: f32| {
            Shape::patch(columns, rows, |u, v| {
                (Vec3::new(from + (to - from) * u, 0.0, 0.3 * v), Vec3::Y)
            })
        };
        let mut legs = strip(-0.05, 0.0).join(&strip(0.0, 0.05));
        for (index, position) in legs.positions.iter_mut().enumerate() {
            let side = if index < ((columns + 1) * (rows + 1)) as usize { -1.0 } else { 1.0 };
            position.x += if position.z > 0.26 { 0.0 } else { side * 0.001 };
        }
        let scene = Scene::new(legs, small().with_strand_count(3000));
        let crossings = bindings(&scene)
            .into_iter()
            .filter(|(root, guides)| guides.iter().any(|guide| guide.x * root.x < 0.0));
        let heights: Vec<f32> = crossings.map(|(root, _)| root.z).collect();
        assert!(heights.iter().all(|&z| z > 0.24));
        assert!(rows == 1 || !heights.is_empty());
    }
}

#[test]
fn strands_do_not_dip_under_a_thin_or_bent_limb() {
    let shape = Shape::tube(Vec3::ZERO, 0.008, 0.3, 30);
    let look = small().with_guide_count(100).with_strand_count(2000).with_lift(0.2).with_kink(0.1);
    let mut scene = Scene::new(shape, look.with_comb(Vec3::Y).with_length(0.02));
    let lowest = |scene: &Scene| {
        let table = scene.groom.view().strands().iter().zip(scene.strands());
        let heights = table.flat_map(|(strand, points)| {
            let normal =
                strand.root.sample(&scene.shape.triangles, &scene.shape.normals).normalize();
            points.iter().map(move |point| (point - points[0]).dot(normal))
        });
        heights.fold(0.0, f32::min)
    };
    assert!(lowest(&scene) > -1e-6, "{}", lowest(&scene));
    // Curled round a quarter circle.
    for (position, normal) in scene.shape.positions.iter_mut().zip(&mut scene.shape.normals) {
        let turn = Quat::from_rotation_z(position.y / 0.2);
        (*position, *normal) = (turn * (position.with_y(0.0) + Vec3::X * 0.2), turn * *normal);
    }
    scene.step(Duration::ZERO);
    assert!(lowest(&scene) > -5e-4, "{}", lowest(&scene));
}

#[test]
fn strands_turn_with_the_skin() {
    let mut scene = Scene::ball(small());
    let turn = Affine3A::from_quat(Quat::from_scaled_axis(Vec3::new(1.0, 2.0, 0.5)));
    let expected: Vec<_> = scene.fur.points().iter().map(|&p| turn.transform_point3(p)).collect();
    scene.shape = scene.shape.transformed(turn);
    scene.step(Duration::ZERO);
    assert!(furthest(scene.fur.points(), &expected) < 1e-5);
}

#[test]
fn tips_clump_toward_the_dominant_guide() {
    let spread = |clump| {
        let look = small().with_variation(0.0).with_kink(0.0).with_clump(clump);
        let scene = Scene::new(Shape::sheet(0.1, 2), look);
        let (tips, table) = (scene.tips(), scene.groom.view().strands().iter());
        mean(
            table
                .zip(scene.strands())
                .map(|(s, points)| points[7].distance(tips[s.guides[0] as usize])),
        )
    };
    assert!(spread(0.4) < 0.65 * spread(0.0));
    assert!(spread(1.0) < 0.15 * spread(0.0));
}

#[test]
fn tips_stay_clumped_in_a_gale() {
    let spread = |clump| {
        let look = small().with_variation(0.0).with_kink(0.0).with_clump(clump);
        let mut scene = Scene::new(Shape::sheet(0.1, 2), look);
        let groomed = scene.tips();
        scene.settings.wind = Vec3::X * 8.0;
        scene.run(0.5, FRAME);
        let (tips, table) = (scene.tips(), scene.groom.view().strands().iter());
        assert!(mean(tips.iter().zip(groomed).map(|(a, b)| a.distance(b))) > 0.01);
        let gap = |(strand, points): (&Strand, &[Vec3])| {
            points[7].distance(tips[strand.guides[0] as usize])
        };
        mean(table.zip(scene.strands()).map(gap))
    };
    assert!(spread(1.0) < 0.4 * spread(0.0), "{} of {}", spread(1.0), spread(0.0));
}

#[test]
fn kink_waves_each_strand_in_its_own_way() {
    let look = small().with_variation(0.0).with_clump(0.0).with_lift(FRAC_PI_2);
    let scene = |kink| Scene::new(Shape::sheet(0.1, 2), look.with_kink(kink));
    let (straight, kinked) = (scene(0.0), scene(0.1));
    assert!(straight.strands().all(|points| (length(points) - 0.03).abs() < 1e-5));
    let waves: Vec<Vec3> =
        kinked.fur.points().iter().zip(straight.fur.points()).map(|(a, b)| a - b).collect();
    let size = mean(waves.iter().map(|wave| wave.length()));
    assert!((0.0005..0.003).contains(&size), "{size}");
    assert!((waves.iter().sum::<Vec3>() / waves.len() as f32).length() < 0.1 * size);
}
