//! Steer an animal over uneven ground, and knock it down.
//!
//! `cargo run --release --example playground -- Wolf.glb [GROOM...]`
//!
//! W, A, S and D steer, and Shift runs. Space shoves it, and X fells it. R lets it go limp, and get up again.
//! G shows the debug lines. The model's file must have a walk or a run.

use std::path::PathBuf;

use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;
use bevy_furfiend::prelude::*;

/// From the animal to the camera, in metres.
const CAMERA: Vec3 = vec3(0.0, 1.5, 3.6);

fn main() -> AppExit {
    let mut arguments = std::env::args().skip(1);
    let Some(Ok(model)) = arguments.next().map(std::path::absolute) else {
        eprintln!("give a skinned glTF file with a walk, and any grooms in its folder");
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
    app.insert_resource(Wind(vec3(1.5, 0.0, 0.5)))
        .insert_resource(ClearColor(Color::srgb(0.6, 0.72, 0.85)))
        .insert_resource(GlobalAmbientLight { brightness: 1500.0, ..default() })
        .insert_gizmo_config(DefaultGizmoConfigGroup, GizmoConfig { depth_bias: -1.0, ..default() })
        .add_systems(Startup, (spawn_animal, spawn_hills))
        .add_systems(Update, (steer, knock_about, follow))
        .add_systems(PostUpdate, find_ground.in_set(FurfiendSystems::Ground));
}

fn spawn_animal(mut commands: Commands, assets: Res<AssetServer>, files: Res<Files>) {
    let camera = commands.spawn((Camera3d::default(), Transform::from_translation(CAMERA))).id();
    commands
        .spawn((
            WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(files.model.clone()))),
            Fur::new(files.grooms.iter().map(|name| assets.load(name))),
            (Idle::default(), LookAt::Entity(camera), Feet, Springs),
            (Steering::default(), Balance::default()),
        ))
        .observe(|_: On<Fell>| info!("It fell."))
        .observe(|_: On<GotUp>| info!("It got up."));
}

/// The ground's height, in metres.
pub(crate) fn height(at: Vec3) -> f32 {
    0.45 * (0.5 * at.x).sin() * (0.4 * at.z).cos() + 0.08 * (1.7 * at.x + 1.1 * at.z).sin()
}

fn normal(at: Vec3) -> Vec3 {
    let slope = |axis: Vec3| (height(at + 0.01 * axis) - height(at - 0.01 * axis)) / 0.02;
    vec3(-slope(Vec3::X), 1.0, -slope(Vec3::Z)).normalize()
}

/// A game would ask its physics engine here. These rays point straight down, so the height is enough.
fn find_ground(mut animals: Query<&mut GroundRays>) {
    for mut rays in &mut animals {
        rays.cast(|ray, _| Some((ray.origin.y - height(ray.origin), normal(ray.origin))));
    }
}

fn spawn_hills(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let mut hills = Plane3d::default().mesh().size(60.0, 60.0).subdivisions(200).build();
    if let Some(VertexAttributeValues::Float32x3(points)) =
        hills.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        points.iter_mut().for_each(|point| point[1] = height(Vec3::from(*point)));
    }
    let grass =
        StandardMaterial { perceptual_roughness: 1.0, ..Color::srgb(0.27, 0.36, 0.18).into() };
    commands.spawn((
        Mesh3d(meshes.add(hills.with_computed_normals())),
        MeshMaterial3d(materials.add(grass)),
    ));
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(vec3(0.6, -0.7, -0.6), Vec3::Y)));
}

fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    animal: Single<(&Character, &mut Steering, &mut Transform)>,
) {
    let (character, mut steering, mut place) = animal.into_inner();
    let Some(model) = character.model() else { return };
    // Files come in any unit, so this makes the animal 2 m long.
    place.scale = Vec3::splat(2.0 / model.size);
    let speed = if keys.pressed(KeyCode::ShiftLeft) {
        model.speeds().last()
    } else {
        model.speeds().next()
    };
    let axis = |plus, minus| f32::from(keys.pressed(plus)) - f32::from(keys.pressed(minus));
    let way = vec3(axis(KeyCode::KeyD, KeyCode::KeyA), 0.0, axis(KeyCode::KeyS, KeyCode::KeyW));
    steering.velocity = way.normalize_or_zero() * speed.unwrap_or(0.0) * place.scale.x;
}

fn knock_about(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    animal: Single<(Entity, &mut Balance, Has<Ragdoll>, Has<DebugLines>)>,
) {
    let (entity, mut balance, is_limp, has_lines) = animal.into_inner();
    let mut animal = commands.entity(entity);
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::Space => balance.shove(Vec3::NEG_Z * 1.5),
            KeyCode::KeyX => balance.shove(Vec3::NEG_Z * 4.0),
            KeyCode::KeyR if is_limp => _ = animal.remove::<Ragdoll>(),
            KeyCode::KeyR => _ = animal.insert(Ragdoll),
            KeyCode::KeyG if has_lines => _ = animal.remove::<DebugLines>(),
            KeyCode::KeyG => _ = animal.insert(DebugLines),
            _ => {}
        }
    }
}

fn follow(
    animal: Single<&Transform, (With<Character>, Without<Camera>)>,
    mut camera: Single<&mut Transform, With<Camera>>,
    time: Res<Time>,
) {
    camera.translation.smooth_nudge(&(animal.translation + CAMERA), 3.0, time.delta_secs());
    camera.look_to(Vec3::Y * 0.5 - CAMERA, Vec3::Y);
}
