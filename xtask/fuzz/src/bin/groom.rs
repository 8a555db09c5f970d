//! Opens a baked groom, then simulates and interpolates it at several levels of detail.

#![no_main]

use std::time::Duration;

use ff_strands::glam::{Affine3A, Vec3};
use ff_strands::{
    Detail, Fur, FurInput, Groom, GroomSettings, GroomSkin, SimulationSettings, VertexLayout,
};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

const SECTIONS: usize = 9;
const CAPSULE: (Vec3, Vec3, f32) = (Vec3::ZERO, Vec3::new(0.5, 0.0, 0.5), 0.1);

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    fuzz::baked::mutate(data, size, max_size, seed, SECTIONS)
});

fuzz_target!(init: seed(), |bytes: &[u8]| {
    fuzz::read(8, || Groom::from_bytes(bytes));
    let repaired = fuzz::baked::repaired(bytes);
    if let Some(groom) = fuzz::read(8, || Groom::from_bytes(&repaired)) {
        step(&groom);
    }
});

fn seed() {
    let positions = [Vec3::ZERO, Vec3::Z, Vec3::X, Vec3::new(1.0, 0.0, 1.0)];
    let skin = GroomSkin::new(&positions, &[Vec3::Y; 4], &[[0, 1, 2], [2, 1, 3]]);
    for (guides, strands, points) in [(1, 0, 2), (3, 5, 3), (17, 40, 2), (2, 3, 9), (66, 20, 2)] {
        let settings = GroomSettings::default()
            .with_guide_count(guides)
            .with_strand_count(strands)
            .with_points_per_guide(points);
        let groom = Groom::grow(&skin.with_capsules(&[CAPSULE]), &settings).unwrap();
        fuzz::seed(guides, groom.as_bytes());
    }
}

fn step(groom: &Groom) {
    let view = groom.view();
    let finite = |vectors: &[Vec3]| vectors.iter().all(|vector| vector.is_finite());
    let normals = vec![Vec3::Y; view.vertex_count()];
    let capsules = vec![CAPSULE; view.capsule_count()];
    let body = FurInput::new(view.rest_positions(), &normals)
        .with_capsules(&capsules)
        .with_motion(Affine3A::from_rotation_y(0.1));
    let settings = SimulationSettings::default().with_wind(Vec3::X * 3.0);
    let mut fur = Fur::at_detail(groom, Detail::new(0.1)).unwrap();
    for (detail, milliseconds) in [(0.1, 16), (1.0, 16), (0.02, 400), (1.0, 8)] {
        fur.set_detail(groom, Detail::new(detail)).unwrap();
        let time_step = Duration::from_millis(milliseconds);
        if fuzz::read(0, || fur.step(groom, &settings, &body, time_step)).is_none() {
            return;
        }
        assert!(finite(fur.guide_points()) && finite(fur.guide_axes().as_flattened()));
        assert!(finite(fur.points()) && finite(fur.colours(groom)));
        assert!(fur.widths(groom).iter().all(|width| width.is_finite()));
        fur.shrink_to_fit(groom).unwrap();
    }

    let layout = VertexLayout::new(28, 0).with_width(12).with_tangent(16);
    let mut vertices = vec![0; 28 * view.strand_point_count()];
    fur.prepare_vertices(groom, body.positions, layout, &mut vertices).unwrap().run();
    assert!(vertices.as_chunks().0.iter().all(|&word| f32::from_ne_bytes(word).is_finite()));
}
