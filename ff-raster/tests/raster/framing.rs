//! A framed subject, against where its picture lies.

use ff_raster::glam::{Vec3, vec3};
use ff_raster::{Background, Camera, Line, RenderSettings, Renderer, Scene};

#[test]
fn a_tall_subject_is_centred_and_fills_its_share_of_the_height_from_any_side() {
    let ends = [vec3(5.0, 1.0, -3.0), vec3(5.0, 9.0, -3.0)];
    let lines = [Line::new(ends[0], ends[1], Vec3::ONE)];
    let mut renderer = Renderer::new(&RenderSettings::new(160, 80).with_dither(false)).unwrap();
    for side in [Vec3::Z, vec3(-1.0, 0.6, 0.3)] {
        let camera = Camera::look_at(side, Vec3::ZERO).framing(&ends, 2.0, 1.25);
        let scene =
            Scene::new(camera).with_lines(&lines).with_background(Background::solid(Vec3::ZERO));
        let rows = renderer.render(&scene).unwrap().chunks(160 * 4).enumerate();
        let lit = Vec::from_iter(rows.filter(|(_, row)| row[80 * 4] > 30).map(|(row, _)| row));
        assert!(lit[0].abs_diff(8) <= 1 && lit[lit.len() - 1].abs_diff(71) <= 1, "{lit:?}");
    }
    assert_eq!(Camera::default().framing(&[], 2.0, 1.0), Camera::default());
}
