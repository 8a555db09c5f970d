//! Where guides grow, and how they lie.

use std::f32::consts::FRAC_PI_2;

use ff_strands::glam::{Affine3A, Quat, Vec3};
use ff_strands::{Groom, GroomSettings, StrandRoot};

use crate::scene::{Scene, length, mean, small};
use crate::shapes::Shape;

fn plain() -> GroomSettings {
    small().with_variation(0.0).with_clump(0.0).with_kink(0.0)
}

fn roots(scene: &Scene) -> Vec<Vec3> {
    scene.guides().chain(scene.strands()).map(|points| points[0]).collect()
}

fn chord(points: &[Vec3]) -> Vec3 {
    (points[points.len() - 1] - points[0]).normalize()
}

fn overlapping_balls() -> Shape {
    Shape::ball(Vec3::ZERO, 0.1, 16).join(&Shape::ball(Vec3::X * 0.1, 0.1, 16))
}

#[test]
fn counts_are_exact_whatever_the_size_or_overlap() {
    for scale in [0.01, 1.0, 155.0] {
        let shape = overlapping_balls().transformed(Affine3A::from_scale(Vec3::splat(scale)));
        for (guides, strands) in [(1, 0), (17, 5), (1000, 4321)] {
            let look = small().with_guide_count(guides).with_strand_count(strands);
            let groom = Groom::grow(&shape.skin(), &look.scaled(shape.skin().size())).unwrap();
            assert_eq!(
                (groom.view().guide_count(), groom.view().strand_count()),
                (guides, strands)
            );
        }
    }
}

#[test]
fn a_seed_repeats_and_the_strand_count_leaves_the_guides_alone() {
    let shape = overlapping_balls();
    let scene = |look| Scene::new(shape.clone(), look);
    assert_eq!(scene(small()).groom, scene(small()).groom);
    assert_ne!(scene(small()).tips(), scene(small().with_seed(1)).tips());
    assert_eq!(scene(small()).tips(), scene(small().with_strand_count(50)).tips());
}

#[test]
fn roots_are_even_by_area_on_any_triangulation() {
    let graded = Shape::patch(40, 3, |u, v| (Vec3::new(u * u * u, 0.0, v), Vec3::Y));
    for shape in [Shape::sheet(1.0, 1), Shape::sheet(1.0, 90), graded] {
        let scene = Scene::new(shape, small().with_guide_count(6400).with_strand_count(0));
        let mut cells = [0.0_f32; 64];
        for root in roots(&scene) {
            cells[(root.x * 7.9999) as usize * 8 + (root.z * 7.9999) as usize] += 1.0;
        }
        // Independent random roots would give a deviation of 10.
        let deviation = mean(cells.map(|count| (count - 100.0).powi(2))).sqrt();
        assert!(deviation < 6.0, "{deviation}");
    }
}

#[test]
fn density_follows_its_mask_inside_big_triangles() {
    let shape = Shape::sheet(1.0, 1);
    let density = shape.per_vertex(|position| position.x);
    let groom = Groom::grow(&shape.skin().with_density(&density), &small().with_strand_count(4000));
    let scene = Scene::with_groom(shape, groom.unwrap());
    let in_thin_half = mean(roots(&scene).iter().map(|root| f32::from(root.x < 0.5)));
    assert!((in_thin_half - 0.25).abs() < 0.01, "{in_thin_half}");
}

#[test]
fn length_and_width_follow_their_masks() {
    let shape = Shape::sheet(0.3, 6);
    let mask = |x: f32| (x * 10.0 - 1.0).max(0.0);
    let values = shape.per_vertex(|position| mask(position.x));
    let groom = Groom::grow(&shape.skin().with_length(&values).with_width(&values), &plain());
    let scene = Scene::with_groom(shape, groom.unwrap());
    assert!(roots(&scene).iter().all(|root| root.x > 0.1));
    for points in scene.guides().chain(scene.strands()) {
        assert!((length(points) / (0.03 * mask(points[0].x)) - 1.0).abs() < 0.01);
    }
    for (points, widths) in scene.strands().zip(scene.groom.widths().chunks(8)) {
        assert!((widths[0] - plain().root_width * mask(points[0].x)).abs() < 1e-8);
        assert!((widths[7] - plain().tip_width * mask(points[0].x)).abs() < 1e-8);
    }
}

#[test]
fn colour_comes_from_the_root_and_runs_to_the_tip() {
    let shape = Shape::sheet(1.0, 2);
    let paint = |root: StrandRoot| root.sample(&shape.triangles, &shape.positions);
    let look = plain().with_root_colour(Vec3::splat(0.5)).with_tip_colour(Vec3::ONE);
    let groom = Groom::grow(&shape.skin().with_colour(&paint), &look).unwrap();
    let scene = Scene::with_groom(shape, groom);
    for (points, colours) in scene.strands().zip(scene.groom.colours().chunks(8)) {
        assert!(colours[0].abs_diff_eq(points[0] * 0.5, 1e-5));
        assert!(colours[7].abs_diff_eq(points[0], 1e-5));
    }
}

#[test]
fn roots_buried_in_another_shell_are_dropped() {
    let turned = Affine3A::from_quat(Quat::from_scaled_axis(Vec3::new(0.5, 0.7, 0.2)));
    for shape in [overlapping_balls(), overlapping_balls().unindexed().transformed(turned)] {
        let far_centre = shape.positions.iter().sum::<Vec3>().normalize() * 0.1;
        let scene = Scene::new(shape, small().with_strand_count(4000));
        let inner = |root: &Vec3| root.length().min(root.distance(far_centre));
        assert!(roots(&scene).iter().all(|root| inner(root) > 0.098));
        // The fur still reaches into the crease.
        let outer = |root: &Vec3| root.length().max(root.distance(far_centre));
        assert!(roots(&scene).iter().filter(|root| outer(root) < 0.105).count() > 100);
    }
}

#[test]
fn an_open_limb_buries_the_skin_inside_it_and_is_buried_itself() {
    let shape = Shape::ball(Vec3::ZERO, 0.1, 16).join(&Shape::tube(Vec3::ZERO, 0.03, 0.3, 4));
    let roots = roots(&Scene::new(shape, small().with_strand_count(4000)));
    assert!(roots.iter().all(|root| root.length() > 0.098));
    assert!(roots.iter().all(|root| root.y < 0.0 || root.x.hypot(root.z) > 0.029));
    assert!(roots.iter().any(|root| root.y > 0.25));
}

#[test]
fn a_loose_sheet_overhead_buries_nothing() {
    let slope = Quat::from_scaled_axis(Vec3::new(0.4, 0.0, 0.4));
    let above =
        Affine3A::from_quat(slope) * Affine3A::from_translation(Vec3::new(-1.0, 0.12, -1.0));
    let shape = Shape::ball(Vec3::ZERO, 0.1, 16).join(&Shape::sheet(2.0, 1).transformed(above));
    let density = shape.per_vertex(|position| f32::from(position.length() < 0.11));
    let groom = Groom::grow(&shape.skin().with_density(&density), &small()).unwrap();
    let roots = roots(&Scene::with_groom(shape, groom));
    assert!((roots.iter().sum::<Vec3>() / roots.len() as f32).length() < 0.003);
}

#[test]
fn degenerate_triangles_and_winding_change_nothing() {
    let shape = overlapping_balls();
    let mut littered = shape.clone();
    littered.triangles.extend([[40, 40, 40], [40, 41, 40], [0, 1, 2]]);
    assert_eq!(Scene::new(littered, small()).tips(), Scene::new(shape.clone(), small()).tips());

    let mut reversed = shape;
    reversed.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
    let inner = |root: &Vec3| root.length().min(root.distance(Vec3::X * 0.1));
    assert!(roots(&Scene::new(reversed, small())).iter().all(|root| inner(root) > 0.098));
}

#[test]
fn fur_lies_along_the_comb_at_the_lift_angle_even_on_big_triangles() {
    let shape = Shape::ball(Vec3::ZERO, 1.0, 4);
    let scene = Scene::new(shape.clone(), plain().with_comb(Vec3::NEG_Z).with_lift(0.5));
    let mut crowned = 0;
    for (points, guide) in scene.guides().zip(scene.groom.view().guides()) {
        let normal = guide.root.sample(&shape.triangles, &shape.normals).normalize();
        let along_skin = Vec3::NEG_Z.reject_from(normal);
        if along_skin.length() > 0.4 {
            let expected = along_skin.normalize() * 0.5_f32.cos() + normal * 0.5_f32.sin();
            assert!(chord(points).distance(expected) < 0.01, "{} {expected}", chord(points));
        } else if along_skin.length() < 0.15 {
            assert!(chord(points).dot(normal) > 0.85);
            crowned += 1;
        }
    }
    assert!(crowned > 0);
}

#[test]
fn a_comb_along_the_normal_or_of_zero_stands_fur_up() {
    for comb in [Vec3::Y, Vec3::NEG_Y, Vec3::ZERO] {
        let scene = Scene::new(Shape::sheet(0.2, 2), plain().with_comb(comb));
        assert!(scene.guides().all(|points| chord(points).distance(Vec3::Y) < 1e-4));
    }
}

#[test]
fn each_vertex_can_have_its_own_comb() {
    let shape = Shape::sheet(1.0, 10);
    let whorl = |position: Vec3| (position - Vec3::new(-0.5, 0.0, 0.5)).normalize();
    let comb = shape.per_vertex(whorl);
    let groom = Groom::grow(&shape.skin().with_comb(&comb), &plain()).unwrap();
    for points in Scene::with_groom(shape, groom).guides() {
        assert!(chord(points).with_y(0.0).normalize().distance(whorl(points[0])) < 0.02);
    }
}

#[test]
fn guides_rise_out_of_a_hollow() {
    let hollow = Shape::ball(Vec3::ZERO, 0.1, 16).join(&Shape::ball(Vec3::X * 0.12, 0.1, 16));
    let look = plain().with_guide_count(2000).with_comb(Vec3::X).with_lift(0.2).with_length(0.02);
    let tips = Scene::new(hollow, look).tips();
    assert!(tips.iter().all(|tip| tip.length().min(tip.distance(Vec3::X * 0.12)) > 0.098));
}

#[test]
fn guides_gather_into_tufts() {
    let spacing = |clump| {
        let look = plain().with_guide_count(600).with_lift(FRAC_PI_2).with_clump(clump);
        let tips = Scene::new(Shape::sheet(0.15, 3), look).tips();
        let to_nearest = |tip: &Vec3| {
            tips.iter().filter(|&t| t != tip).map(|t| t.distance(*tip)).fold(f32::MAX, f32::min)
        };
        mean(tips.iter().map(to_nearest))
    };
    assert!(spacing(0.8) < 0.5 * spacing(0.0));
}
