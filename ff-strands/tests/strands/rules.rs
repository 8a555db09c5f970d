//! The rules that every Furfiend crate keeps.

use ff_strands::glam::{Affine3A, Mat3, Vec3};
use ff_strands::{
    Detail, FurInput, GroomView, GuideState, SimdLevel, VertexLayout, interpolate, simulate,
};

use crate::scene::{FRAME, Scene, furthest, length, mean, mean_shift, small};
use crate::shapes::Shape;

const CAPSULES: [(Vec3, Vec3, f32); 2] = [
    (Vec3::new(-0.1, 0.14, 0.0), Vec3::new(0.1, 0.14, 0.0), 0.035),
    (Vec3::ZERO, Vec3::new(0.0, -0.05, 0.1), 0.06),
];

fn windy(points: usize) -> Scene {
    let mut scene = Scene::ball(small().with_points_per_guide(points));
    scene.settings.wind = Vec3::new(3.0, 1.0, 0.0);
    scene.capsules = CAPSULES.to_vec();
    scene
}

fn sway(frame: u32) -> Affine3A {
    let swing = (frame as f32 * 0.4).sin();
    Affine3A::from_rotation_y(0.05 * swing) * Affine3A::from_translation(Vec3::X * 0.01 * swing)
}

fn levels() -> Vec<SimdLevel> {
    let best = SimdLevel::new();
    #[allow(unused_mut, reason = "only x86 has levels in between")]
    let mut levels = vec![SimdLevel::fallback(), SimdLevel::baseline(), best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        [best.as_sse4_2().map(SimdLevel::Sse4_2), best.as_avx2().map(SimdLevel::Avx2)]
            .into_iter()
            .flatten(),
    );
    levels
}

fn bits(points: &[Vec3]) -> Vec<[u32; 3]> {
    points.iter().map(|point| point.to_array().map(f32::to_bits)).collect()
}

#[test]
fn no_step_allocates() {
    let mut scene = windy(8);
    let allocations = allocation_counter::measure(|| {
        scene.step_moving(sway(1), FRAME * 3);
        let Scene { shape, groom, fur, settings, .. } = &mut scene;
        let (groom, body) = (&*groom, FurInput::new(&shape.positions, &shape.normals));
        fur.teleport();
        fur.prepare_simulation(groom, settings, &body, FRAME)
            .unwrap()
            .split(3)
            .for_each(|job| job.run());
        fur.prepare_interpolation(groom, body.positions)
            .unwrap()
            .split(3)
            .for_each(|job| job.run());
        fur.reset();
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn every_simd_level_and_split_gives_the_same_bits() {
    for start in [5, 8, 11].map(windy) {
        let mut whole = start.clone();
        (0..12).for_each(|frame| whole.step_moving(sway(frame), FRAME * (frame % 3)));
        for (level, parts) in levels().into_iter().flat_map(|l| [0, 2, 7, 1000].map(|p| (l, p))) {
            let Scene { shape, groom, mut fur, settings, .. } = start.clone();
            for frame in 0..12 {
                let body = FurInput::new(&shape.positions, &shape.normals).with_capsules(&CAPSULES);
                let body = body.with_motion(sway(frame));
                let job = fur.prepare_simulation(&groom, &settings, &body, FRAME * (frame % 3));
                let jobs: Vec<_> = job.unwrap().split(parts).collect();
                assert_eq!(jobs.len(), parts.clamp(1, 13));
                jobs.into_iter().rev().for_each(|job| job.run_at(level));
            }
            let jobs: Vec<_> =
                fur.prepare_interpolation(&groom, &shape.positions).unwrap().split(parts).collect();
            jobs.into_iter().rev().for_each(|job| job.run_at(level));
            assert!(fur == whole.fur, "{level:?} in {parts} parts");
            assert!(bits(fur.points()) == bits(whole.fur.points()), "{level:?} in {parts} parts");
        }
    }
}

#[test]
fn every_simd_level_and_split_gives_the_same_bits_as_the_detail_changes() {
    let mut start = Scene::ball(small().with_guide_count(600).with_strand_count(5000));
    (start.settings.wind, start.capsules) = (Vec3::X * 3.0, CAPSULES.to_vec());
    let play = |level, parts| {
        let Scene { shape, groom, mut fur, settings, .. } = start.clone();
        for frame in 0..28 {
            let detail = Detail::new([0.5, 0.02, 0.02, 0.1, 0.1, 0.7, 0.03][frame as usize / 4]);
            let body = FurInput::new(&shape.positions, &shape.normals).with_capsules(&CAPSULES);
            let (body, time_step) = (body.with_motion(sway(frame)), FRAME * (frame % 4 * 3));
            let allocations = allocation_counter::measure(|| {
                fur.set_detail(&groom, detail).unwrap();
                let job = fur.prepare_simulation(&groom, &settings, &body, time_step).unwrap();
                job.split(parts).for_each(|job| job.run_at(level));
                let job = fur.prepare_interpolation(&groom, body.positions).unwrap();
                job.split(parts).for_each(|job| job.run_at(level));
            });
            assert_eq!(allocations.count_total, 0);
        }
        fur
    };
    let whole = play(SimdLevel::new(), 1);
    for (level, parts) in levels().into_iter().flat_map(|level| [2, 1000].map(|p| (level, p))) {
        let fur = play(level, parts);
        assert!(fur == whole && bits(fur.points()) == bits(whole.points()), "{level:?}, {parts}");
    }
}

#[test]
fn every_simd_level_gives_the_same_vertices_even_where_a_strand_has_no_direction() {
    let layout = VertexLayout::new(40, 0).with_tangent(12).with_width(24).with_colour(28);
    for mut scene in [5, 8].map(windy) {
        // So far out that rounding puts the points of some strands in one place.
        scene.shape.positions[..40].iter_mut().for_each(|position| *position += 1e7);
        scene.step(FRAME);
        let Scene { shape, groom, fur, .. } = &scene;
        let vertices = |level| {
            let mut vertices = vec![[0.0_f32; 10]; fur.points().len()];
            let bytes = bytemuck::cast_slice_mut(&mut vertices);
            fur.prepare_vertices(groom, &shape.positions, layout, bytes).unwrap().run_at(level);
            vertices
        };
        let best = vertices(SimdLevel::new());
        let tangents = || best.iter().map(|vertex| Vec3::from_slice(&vertex[3..]));
        assert!(
            tangents().all(Vec3::is_normalized) && tangents().any(|tangent| tangent == Vec3::Y)
        );
        assert!(levels().into_iter().all(|level| vertices(level) == best));
    }
}

#[test]
fn jobs_run_on_other_threads() {
    let mut expected = windy(8);
    let Scene { shape, groom, mut fur, settings, .. } = expected.clone();
    expected.step(FRAME);
    let body = FurInput::new(&shape.positions, &shape.normals).with_capsules(&CAPSULES);
    let jobs = fur.prepare_simulation(&groom, &settings, &body, FRAME).unwrap().split(2);
    std::thread::scope(|scope| jobs.for_each(|job| drop(scope.spawn(|| job.run()))));
    let jobs = fur.prepare_interpolation(&groom, body.positions).unwrap().split(2);
    std::thread::scope(|scope| jobs.for_each(|job| drop(scope.spawn(|| job.run()))));
    assert!(fur == expected.fur);
}

#[test]
fn a_snapshot_replays() {
    let mut scene = windy(8);
    scene.run(0.3, FRAME);
    let snapshot = scene.fur.state().clone();
    #[cfg(feature = "serde")]
    let snapshot: GuideState<Vec<f32>> =
        serde_json::from_str(&serde_json::to_string(&snapshot).unwrap()).unwrap();
    let play = |scene: &mut Scene| {
        (0..20).for_each(|frame| scene.step_moving(sway(frame), FRAME));
        bits(scene.fur.points())
    };
    let first = play(&mut scene);
    assert!(play(&mut scene) != first);
    *scene.fur.state_mut() = snapshot;
    assert!(play(&mut scene) == first);
}

#[test]
fn a_view_and_plain_buffers_give_what_the_owning_types_do() {
    let mut scene = windy(8);
    let groom = scene.groom.clone();
    let view = GroomView::new(groom.as_bytes()).unwrap();
    let mut buffer = vec![f32::NAN; view.state_len()];
    let mut state = GuideState::in_buffer(buffer.as_mut_slice());
    let (mut guides, mut axes) = ([Vec3::NAN; 203 * 8], [[Vec3::NAN; 2]; 203]);
    let mut points = [Vec3::NAN; 601 * 8];
    scene.fur.reset();
    for _ in 0..5 {
        scene.step(FRAME);
        let body =
            FurInput::new(&scene.shape.positions, &scene.shape.normals).with_capsules(&CAPSULES);
        simulate(&mut state, view, &scene.settings, &body, FRAME, &mut guides, &mut axes).unwrap();
        interpolate(view, body.positions, &guides, &axes, &mut points).unwrap();
    }
    assert!(bits(&points) == bits(scene.fur.points()));
}

/// From metres, Y up, right-handed to centimetres, Z up, left-handed.
const UNREAL: Mat3 = Mat3::from_cols(
    Vec3::new(100.0, 0.0, 0.0),
    Vec3::new(0.0, 0.0, 100.0),
    Vec3::new(0.0, 100.0, 0.0),
);

#[test]
fn centimetres_z_up_and_left_handed_give_the_matching_coat() {
    let convert = Affine3A::from_mat3(UNREAL);
    let look = small().with_guide_count(3000).with_strand_count(6000);
    let shape = Shape::ball(Vec3::ZERO, 0.1, 8);
    let mut unreal =
        Scene::new(shape.transformed(convert), look.with_comb(UNREAL * look.comb).scaled(100.0));
    let mut metric = Scene::new(shape, look);
    metric.settings.wind = Vec3::new(3.0, 1.0, 0.0);
    metric.capsules = CAPSULES.to_vec();
    unreal.settings = unreal
        .settings
        .with_gravity(Vec3::NEG_Z * 9.81)
        .with_wind(Vec3::new(3.0, 0.0, 1.0))
        .scaled(100.0);
    unreal.capsules =
        CAPSULES.map(|(a, b, radius)| (UNREAL * a, UNREAL * b, radius * 100.0)).to_vec();
    let groomed = [&metric, &unreal].map(Scene::tips);
    for frame in 0..30 {
        metric.step_moving(sway(frame), FRAME);
        unreal.step_moving(convert * sway(frame) * convert.inverse(), FRAME);
    }

    // The roots are scattered differently, so the coats match as a whole.
    let swing = UNREAL * mean_shift(&groomed[0], &metric.tips());
    assert!(swing.distance(mean_shift(&groomed[1], &unreal.tips())) < 0.05 * swing.length());
    let lie = |scene: &Scene| scene.strands().map(|p| p[7] - p[0]).sum::<Vec3>() / 6000.0;
    assert!((UNREAL * lie(&metric)).distance(lie(&unreal)) < 0.03 * lie(&unreal).length());
    let lengths = [&metric, &unreal].map(|scene| mean(scene.strands().map(length)));
    let widths = [&metric, &unreal].map(|scene| mean(scene.groom.widths().iter().copied()));
    for [metres, centimetres] in [lengths, widths] {
        assert!((centimetres / metres - 100.0).abs() < 2.0);
    }
}

#[test]
fn units_alone_change_nothing_but_rounding() {
    let mut metric = windy(8);
    let scale = Affine3A::from_scale(Vec3::splat(128.0));
    let mut large = Scene::new(metric.shape.transformed(scale), small().scaled(128.0));
    large.settings = metric.settings.scaled(128.0);
    large.capsules = CAPSULES.map(|(a, b, radius)| (a * 128.0, b * 128.0, radius * 128.0)).to_vec();
    metric.run(0.3, FRAME);
    large.run(0.3, FRAME);
    let shrunk: Vec<Vec3> = large.fur.points().iter().map(|point| point / 128.0).collect();
    assert!(furthest(&shrunk, metric.fur.points()) < 1e-4);
}

#[cfg(feature = "serde")]
#[test]
fn settings_load_with_defaults_and_refuse_typos() {
    use ff_strands::{GroomSettings, SimulationSettings};
    let look: GroomSettings = serde_json::from_str(r#"{"length": 0.5}"#).unwrap();
    assert_eq!(look, GroomSettings::default().with_length(0.5));
    assert!(serde_json::from_str::<SimulationSettings>(r#"{"dampng": 1}"#).is_err());
}
