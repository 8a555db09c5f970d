//! A coat with few guides still covers the skin.

use ff_raster::{Background, Camera, RenderSettings, Renderer, Scene, Shading};
use furfiend_kit::{Character, Controls, GroomFile, Growth, Model};
use glam::{Vec3, vec3};
use xtask::support::data;

const SIDE: usize = 256;
/// A patch is this many pixels square, which is about half the width of the Fox's ear.
const PATCH: usize = 6;

/// The share of the body's patches in which the skin is hardly hidden, from six sides.
fn bald_share(model: &mut Model, guides: usize, is_fitted: bool) -> f32 {
    let text = format!(
        "version = 1\n[[groom]]\nname = 'coat'\nguide_count = {guides}\nstrand_count = 20000\nfit = {is_fitted}\n\
         root_width = 0.0025\nroot_colour = 0\ntip_colour = 0"
    );
    model
        .grow_groom_file(&GroomFile::parse(text.as_bytes(), "".as_ref()).unwrap(), Growth::FULL)
        .unwrap();
    let mut character = Character::new(model, 1).unwrap();
    character.settle(model, &Controls::default()).unwrap();
    let (mesh, surface) = (model.skin.mesh(), &character.surface);
    let white = [ff_raster::MeshView::new(surface.positions(), surface.normals(), &mesh.triangles)];
    let strands = Vec::from_iter(character.strands(model));
    let settings = RenderSettings::new(SIDE as u32, SIDE as u32).with_shading(Shading::Unlit);
    let (mut renderer, (low, high)) =
        (Renderer::new(&settings.with_highlight_roll_off(0.0)).unwrap(), mesh.bounds().unwrap());
    let (mut bald, mut all) = (0, 0);
    for side in [
        Vec3::X,
        Vec3::NEG_X,
        Vec3::Z,
        vec3(0.7, 0.0, 0.7),
        vec3(0.0, 0.8, 0.6),
        vec3(-0.6, 0.0, -0.8),
    ] {
        let camera =
            Camera::look_at(low.midpoint(high) + side * 3.0 * model.size, low.midpoint(high))
                .with_vertical_fov(0.35);
        let mut scene = Scene::new(camera).with_meshes(&white);
        scene.background = Background::solid(Vec3::ZERO);
        let [bare, furred] =
            [scene, scene.with_strands(&strands)].map(|it| patches(renderer.render(&it).unwrap()));
        let on_body = furred.iter().zip(bare).filter(|(_, bare)| *bare > 0.9);
        all += on_body.clone().count();
        bald += on_body.filter(|(furred, _)| **furred > 0.7).count();
    }
    bald as f32 / all as f32
}

/// The mean light in each patch.
fn patches(rgba: &[u8]) -> Vec<f32> {
    let light = |x: usize, y: usize| (f32::from(rgba[4 * (y * SIDE + x)]) / 255.0).powf(2.2);
    let corners = (0..SIDE - PATCH)
        .step_by(2)
        .flat_map(|y| (0..SIDE - PATCH).step_by(2).map(move |x| (x, y)));
    let mean = |(x, y)| {
        (0..PATCH * PATCH).map(|at| light(x + at % PATCH, y + at / PATCH)).sum::<f32>()
            / (PATCH * PATCH) as f32
    };
    corners.map(mean).collect()
}

#[test]
fn five_hundred_guides_leave_no_more_bald_patches_than_five_thousand() {
    for file in
        ["gltf/Fox.glb", "characters/animals/q_Wolf.glb"].into_iter().filter_map(data::for_test)
    {
        let mut model = Model::open(&file).unwrap();
        for is_fitted in [false, true] {
            let [few, many] = [500, 5000].map(|guides| bald_share(&mut model, guides, is_fitted));
            println!("{file:?}, fitted {is_fitted}: {few} are bald, against {many}");
            // A fitted coat is short on the face and paws by design, whatever its guides.
            assert!(few < 1.15 * many + 0.002, "{file:?}: {few} are bald, against {many}");
        }
    }
}
