//! What fur writes in the prepass, read back through a material that shows it.

use bevy::asset::uuid_handle;
use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass};
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::shader::ShaderRef;

use crate::lighting::shaggy_cat;

const SHADER: Handle<Shader> = uuid_handle!("52c1e0b7-7d3a-4f96-8b24-c6a90e3d15f4");
/// Red is the motion to the right in tenths of the picture, and green the distance in tens of metres.
const SOURCE: &str = "
import bevy_pbr::prepass::utils::{prepass_depth, prepass_motion_vector};
import bevy_pbr::render::mesh_view_bindings::view;
@fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let distance = view.clip_from_view[3].z / prepass_depth(at, 0u);
    return vec4(10.0 * prepass_motion_vector(at, 0u).x, distance / 10.0, 0.0, 1.0);
}";

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct ShowPrepass {}

impl Material for ShowPrepass {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Blend
    }
}

#[test]
fn fur_writes_its_depth_and_its_motion() {
    let passes = (DepthPrepass, MotionVectorPrepass, NormalPrepass, Msaa::Off);
    let (mut game, [cat, camera], fur) =
        shaggy_cat(passes, |app| _ = app.add_plugins(MaterialPlugin::<ShowPrepass>::default()));
    game.world_mut()
        .resource_mut::<Assets<Shader>>()
        .insert(&SHADER, Shader::from_wesl(SOURCE, "show.wesl"))
        .unwrap();
    let screen = Mesh3d(game.world_mut().add_asset(Rectangle::new(2.0, 2.0)));
    let material = MeshMaterial3d::<ShowPrepass>(game.world_mut().add_asset(ShowPrepass {}));
    game.world_mut().spawn((
        screen,
        material,
        Transform::from_xyz(0.0, 0.0, -0.5),
        ChildOf(camera),
    ));
    game.flush();

    // First the whole character moves, and then only its joints. Each time it comes back to where it was.
    let (step, width) = (0.1, 2.0 * 4.0 * 0.225_f32.tan() * 240.0 / 135.0);
    for (mover, step) in [(cat, step), (game.get::<Children>(cat)[0], step), (cat, 0.0)] {
        game.entity(mover).insert(Transform::from_xyz(0.0, 0.0, step));
        game.set_drawing(true);
        game.play(2);
        game.entity(mover).insert(Transform::IDENTITY);
        let seen = game.screenshot("prepass").mean(&fur);
        assert!(
            (seen.x - 10.0 * step / width).abs() < 0.02,
            "a motion of {} for a step of {step}",
            seen.x
        );
        assert!((seen.y - 0.4).abs() < 0.02, "a distance of {}", 10.0 * seen.y);
    }
}
