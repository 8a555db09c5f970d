//! Fur and an idle on your own model, in a window.
//!
//! `cargo run --release --example fur -- Wolf.glb [GROOM...]`
//!
//! The grooms are groom files or baked grooms in the model's folder. Save one, and the fur grows again.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_furfiend::prelude::*;

fn main() -> AppExit {
    let mut arguments = std::env::args().skip(1);
    let Some(Ok(model)) = arguments.next().map(std::path::absolute) else {
        eprintln!("give a skinned glTF file, and any grooms in its folder");
        return AppExit::error();
    };
    let folder = model.parent().unwrap_or(&model).display().to_string();
    let files =
        Files { model: model.file_name().unwrap_or_default().into(), grooms: arguments.collect() };
    let assets = AssetPlugin { file_path: folder, ..default() };
    App::new()
        .add_plugins((DefaultPlugins.set(assets), FurfiendPlugin, example))
        .insert_resource(files)
        .run()
}

/// The model and its grooms, in the assets' folder.
#[derive(Resource)]
pub(crate) struct Files {
    pub(crate) model: PathBuf,
    pub(crate) grooms: Vec<String>,
}

pub(crate) fn example(app: &mut App) {
    app.insert_resource(Wind(vec3(-1.2, 0.0, -0.9)))
        .insert_resource(ClearColor(Color::srgb(0.13, 0.14, 0.17)))
        .insert_resource(GlobalAmbientLight { brightness: 900.0, ..default() })
        .add_systems(Startup, (spawn_character, spawn_stage))
        .add_systems(Update, fit_to_stage);
}

fn spawn_character(mut commands: Commands, assets: Res<AssetServer>, files: Res<Files>) {
    commands.spawn((
        WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(files.model.clone()))),
        Fur::new(files.grooms.iter().map(|name| assets.load(name))),
        Idle::default(),
        Springs,
    ));
}

fn spawn_stage(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let lens = Projection::Perspective(PerspectiveProjection { fov: 0.42, ..default() });
    commands.spawn((Camera3d::default(), lens, Transform::from_xyz(3.0, 1.3, 3.5)));
    for (toward, illuminance) in [(vec3(0.2, 0.6, 1.0), 8000.0), (vec3(-0.3, 0.5, -1.0), 7000.0)] {
        let sun = DirectionalLight { illuminance, shadow_maps_enabled: true, ..default() };
        commands.spawn((sun, Transform::default().looking_to(-toward, Vec3::Y)));
    }
    let matt = StandardMaterial {
        perceptual_roughness: 1.0,
        reflectance: 0.0,
        ..Color::srgb(0.2, 0.2, 0.22).into()
    };
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::default().mesh().size(200.0, 200.0))),
        MeshMaterial3d(materials.add(matt)),
    ));
}

/// Files come in any unit and face any way. This makes the character 2 m long, and aims the camera at it.
fn fit_to_stage(
    character: Single<(&Character, &mut Transform), Without<Camera>>,
    mut camera: Single<&mut Transform, With<Camera>>,
    mut is_done: Local<bool>,
) {
    let (character, mut place) = character.into_inner();
    let Some(model) = character.model().filter(|_| !*is_done) else { return };
    let Ok(surface) = model.resting_surface() else { return };
    let corners = |(low, high): (Vec3, Vec3), &point: &Vec3| (low.min(point), high.max(point));
    let (low, high) = surface.positions().iter().fold((Vec3::MAX, Vec3::MIN), corners);
    let (scale, facing) = (2.0 / (high - low).max_element(), model.anatomy().facing().inverse());
    *place = Transform {
        translation: facing * -low.midpoint(high).with_y(model.anatomy().floor) * scale,
        rotation: facing * model.rig.turn(),
        scale: Vec3::splat(scale),
    };
    let height = (high.y - low.y) * scale;
    camera.translation *= (0.65 * height).max(0.8);
    camera.look_at(Vec3::Y * height / 2.0, Vec3::Y);
    *is_done = true;
}
