//! Many objects, tiny triangles, and things that are out of sight.

use crate::common::*;
use ff_raster::glam::{Vec2, Vec3, vec2, vec3};
use ff_raster::*;

/// A square from -1 to 1, cut into `cells` by `cells` uneven quads.
fn lattice(cells: u32, place: impl Fn(Vec2) -> Vec3) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (mut random, side) = (Random(2), cells + 1);
    let positions = (0..side * side).map(|at| {
        let (x, y) = (at % side, at / side);
        let inner = f32::from(x % cells != 0 && y % cells != 0);
        let point = vec2(x as f32, y as f32) + random.vector().truncate() * (0.24 * inner);
        place(point * (2.0 / cells as f32) - 1.0)
    });
    let corners = (0..side * cells).filter(|at| at % side < cells);
    let quads = corners.map(|at| [[at, at + 1, at + side + 1], [at, at + side + 1, at + side]]);
    (positions.collect(), quads.flatten().collect())
}

#[test]
fn tiny_triangles_draw_and_shadow_as_one_large_one_does() {
    let light = Light::from_world(vec3(-1.0, 1.5, 0.2), Vec3::ONE);
    let scene = Scene::new(Camera::look_at(vec3(0.4, 7.0, 3.0), Vec3::ZERO))
        .with_lighting(Lighting::default().with_key(light))
        .with_ground(Ground::new(Vec3::ZERO, 20.0).with_colour(Vec3::ONE));
    for supersample in 1..=3 {
        let draw = |cells| {
            let (positions, triangles) = lattice(cells, |at| vec3(at.x, 1.0 + 0.25 * at.x, at.y));
            let meshes = [MeshView::new(&positions, &[], &triangles).with_material(matt(Vec3::X))];
            let settings = plain().with_supersample(supersample).with_shadow_size(48);
            Picture::of(&scene.with_meshes(&meshes), settings)
        };
        let whole = draw(1);
        for cells in [5, 24, 150] {
            // Snapping may flip a sample on the outline.
            let cut = draw(cells);
            let wrong =
                cut.pixels().filter(|&(x, y, found)| !found.abs_diff_eq(whole.at(x, y), 0.02));
            let wrong = wrong.count();
            assert!(wrong <= 4, "{wrong} pixels differ with {cells} cells at {supersample}x");
        }
    }
}

#[test]
fn a_narrower_image_is_the_middle_of_a_wider_one() {
    // Balls lie all around the camera, across each edge of the image, and through the near plane.
    let (mut random, ball) = (Random(9), Ball::new(60));
    let balls: Vec<_> = (0..40)
        .map(|_| {
            let (mut ball, offset) =
                (ball.clone(), random.vector() * vec3(5.0, 2.0, 4.0) - Vec3::Z * 2.0);
            ball.positions
                .iter_mut()
                .chain(&mut ball.hair.points)
                .for_each(|point| *point += offset);
            ball.hair.widths.iter_mut().for_each(|width| *width *= 12.0);
            ball
        })
        .collect();
    let meshes: Vec<_> = balls.iter().map(Ball::mesh).collect();
    let strands: Vec<_> = balls.iter().map(|ball| ball.hair.batch()).collect();
    let scene =
        stage().with_lighting(Lighting::default()).with_meshes(&meshes).with_strands(&strands);
    let scene = scene.with_camera(scene.camera.with_near(0.5));
    // The wide image has more columns of tiles than the survey has bands.
    let wide = Picture::of(&scene, plain().with_width(640).with_tile_size(8));
    for width in [16, 64] {
        let narrow = Picture::of(&scene, plain().with_width(width).with_tile_size(8));
        let left = (640 - width as usize) / 2;
        let wrong =
            narrow.pixels().filter(|&(x, y, found)| !found.abs_diff_eq(wide.at(left + x, y), 0.01));
        assert_eq!(wrong.count(), 0, "{width} wide");
        assert!(narrow.total().x > 0.2 * width as f32);
    }
}

#[test]
fn scratch_is_small_and_grows_no_faster_than_the_scene() {
    // Only lengths count. These are a furred character's.
    let (triangles, counts, points) =
        (vec![[0; 3]; 11_000], vec![8; 117_000], vec![Vec3::ZERO; 936_000]);
    let megabytes = |characters: usize, width, height| {
        let meshes = vec![MeshView::new(&[], &[], &triangles); characters];
        let strands = vec![Strands::new(&points, &counts, &[], &[]); characters];
        let scene = Scene::default().with_meshes(&meshes).with_strands(&strands);
        scratch_len(&scene, &RenderSettings::new(width, height)).unwrap() as f32 * 4e-6
    };
    let [one, ten, hundred] = [1, 10, 100].map(|characters| megabytes(characters, 1920, 1080));
    assert!(one < 60.0 && ten < 10.0 * one && hundred < 10.0 * ten, "{one}, {ten}, {hundred}");
    assert!(megabytes(1, RenderSettings::MAX_SIDE, RenderSettings::MAX_SIDE) < 120.0);
}

#[test]
fn a_shadow_on_the_ground_stays_dark_in_a_wide_scene() {
    let ball = Ball::new(0);
    let light = Light::from_world(vec3(-1.0, 1.0, 0.0), Vec3::ONE);
    let meshes = [ball.mesh()];
    // The camera looks down at the middle of the ball's shadow, from beyond it.
    let scene = Scene::new(Camera::look_at(vec3(4.5, 2.0, 0.0), Vec3::X * 0.5))
        .with_meshes(&meshes)
        .with_lighting(Lighting::OFF.with_key(light))
        .with_ground(Ground::new(Vec3::ZERO, 1e3).with_colour(Vec3::ONE))
        .with_shadow_bounds(vec3(-40.0, 0.0, -40.0), vec3(40.0, 1.0, 40.0));
    let picture = Picture::of(&scene, plain().with_shadow_size(1024));
    let (shadow, lit) = (picture.at(32, 33).x, picture.at(2, 60).x);
    assert!(shadow < 0.02 && lit > 0.65, "{shadow} beside {lit}");
}

#[test]
fn shadows_do_not_jump_as_strands_come_and_go_elsewhere() {
    let (ball, nothing) = (Ball::new(2_000), [0; 36_000]);
    let draw = |others: usize| {
        let strands = [ball.hair.batch(), Strands::new(&[], &nothing[..others], &[], &[])];
        ball.staged(|scene| {
            Picture::of(&scene.with_strands(&strands), plain().with_shadow_size(96))
        })
    };
    // Over this range the soft maps go from every strand to every second one.
    let pictures: Vec<_> = (21_000..34_000).step_by(500).map(draw).collect();
    let (whole, _) = pictures[0].difference(&pictures[pictures.len() - 1]);
    for pair in pictures.windows(2) {
        let (step, _) = pair[0].difference(&pair[1]);
        assert!(step < 0.3 * whole, "a step of {step} in a change of {whole}");
    }
}
