//! Each layer alone and on top of an `AnimationPlayer`, seen through Bevy's own transforms.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_furfiend::kit::ff_kinematics::physical::BalancePhase;
use bevy_furfiend::prelude::*;

use crate::game::{Game, cat, data};

/// The cat and, with data, others with four legs and two, some of whose feet are detached.
fn cast() -> Vec<PathBuf> {
    let others = [
        "gltf/Fox.glb",
        "characters/animals/q_Wolf.glb",
        "characters/people/RobotExpressive.glb",
        "gltf/cesium_man.gltf",
    ];
    [cat()].into_iter().chain(others.into_iter().filter_map(data)).collect()
}

/// A character that is turned, moved and scaled to 2 m, so that no mistake of space can hide.
fn start(file: &Path, set_up: impl FnOnce(&mut App)) -> (Game, Entity) {
    let mut game = Game::blind(file.parent().unwrap(), set_up);
    let character = game.spawn(file, (DebugLines, Balance::default()));
    game.wait_until_ready();
    let (size, turn) = (game.model(character).size, game.model(character).rig.turn());
    let place = Transform::from_xyz(5.0, 0.0, -3.0)
        .with_rotation(Quat::from_rotation_y(0.7) * turn)
        .with_scale(Vec3::splat(2.0 / size));
    game.entity(character).insert((place, Teleport)).remove::<Balance>();
    game.play(2);
    (game, character)
}

fn joints(game: &Game, character: Entity) -> Vec<Vec3> {
    let (found, model) = (game.get::<Character>(character), game.model(character));
    let entities = model.skin.pose_indices().iter().filter_map(|&joint| found.joint(joint));
    entities.map(|entity| game.get::<GlobalTransform>(entity).translation()).collect()
}

/// The furthest that any joint gets from its place in `from`, over some frames.
fn stray(game: &mut Game, character: Entity, from: &[Vec3], frames: usize) -> f32 {
    let mut furthest = 0.0_f32;
    for _ in 0..frames {
        game.update();
        furthest = joints(game, character)
            .iter()
            .zip(from)
            .fold(furthest, |most, (a, b)| most.max(a.distance(*b)));
    }
    furthest
}

#[derive(Resource, Default)]
struct Heard(Vec<&'static str>);

fn listen(app: &mut App) {
    fn note<E: Event>(_: On<E>, mut heard: ResMut<Heard>) {
        heard.0.push(std::any::type_name::<E>().rsplit(':').next().unwrap());
    }
    app.init_resource::<Heard>()
        .add_observer(note::<Footstep>)
        .add_observer(note::<Fell>)
        .add_observer(note::<Landed>)
        .add_observer(note::<GotUp>);
}

fn heard(game: &mut Game) -> Vec<&'static str> {
    std::mem::take(&mut game.world_mut().resource_mut::<Heard>().0)
}

#[derive(Resource, Default)]
struct Slope(f32);

/// A plane through the place where the characters start, which rises along X.
fn slope(app: &mut App) {
    let cast = |slope: Res<Slope>, characters: Query<&mut GroundRays>| {
        let normal = vec3(-slope.0, 1.0, 0.0);
        for rays in characters {
            rays.into_inner().cast(|ray, _| {
                Some((ray.intersect_plane(Vec3::X * 5.0, InfinitePlane3d::new(normal))?, normal))
            });
        }
    };
    app.init_resource::<Slope>().add_systems(PostUpdate, cast.in_set(FurfiendSystems::Ground));
}

#[test]
fn each_layer_works_alone_and_leaves_nothing_behind() {
    for file in cast() {
        let (mut game, it) = start(&file, |app| _ = app.add_plugins((listen, slope)));
        let rest = joints(&game, it);
        let is_back = |game: &mut Game, layer: &str| {
            game.play(1);
            let stray = stray(game, it, &rest, 2);
            assert!(stray < 1e-3, "{file:?} is {stray} from its rest after {layer}");
        };
        let anatomy = game.model(it).anatomy().clone();

        game.entity(it).insert(Idle::default());
        let moved = stray(&mut game, it, &rest, 60);
        assert!((0.002..0.5).contains(&moved), "{file:?} idles by {moved}");
        game.entity(it).remove::<Idle>();
        is_back(&mut game, "the idle");

        let head = game.get::<Character>(it).joint(anatomy.head.unwrap()).unwrap();
        let (turn, ahead) = (
            game.get::<GlobalTransform>(head).rotation(),
            Quat::from_rotation_y(0.7) * anatomy.forward,
        );
        let aside = Quat::from_rotation_y(0.5) * ahead;
        let target = Transform::from_translation(
            game.get::<GlobalTransform>(head).translation() + 20.0 * aside,
        );
        let target = game.world_mut().spawn(target).id();
        game.entity(it).insert(LookAt::Entity(target));
        game.play(40);
        let gaze = game.get::<GlobalTransform>(head).rotation() * turn.inverse() * ahead;
        assert!(gaze.angle_between(aside) < 0.1, "{file:?} looks along {gaze}, not {aside}");
        game.entity(target).despawn();
        game.play(70);
        is_back(&mut game, "looking");

        if game.model(it).springs.is_some() {
            game.entity(it).insert(Springs);
            game.insert_resource(Wind(vec3(8.0, 0.0, 0.0)));
            assert!(stray(&mut game, it, &rest, 20) > 0.003, "{file:?} does not swing");
            game.entity(it).remove::<Springs>();
            is_back(&mut game, "springs");
        }

        let ankles = Vec::from_iter(
            anatomy
                .legs
                .iter()
                .filter_map(|leg| leg.end)
                .filter(|&end| game.get::<Character>(it).joint(end).is_some()),
        );
        let level = Vec::from_iter(ankles.iter().map(|&ankle| game.joint(it, ankle).y));
        let floor = game
            .get::<GlobalTransform>(it)
            .transform_point(game.model(it).rig.turn().inverse() * Vec3::Y * anatomy.floor)
            .y;
        game.entity(it).insert(Feet);
        game.insert_resource(Slope(0.25));
        game.play(20);
        for (&ankle, level) in ankles.iter().zip(level) {
            let height =
                (game.joint(it, ankle) - Vec3::X * 5.0).dot(vec3(-0.25, 1.0, 0.0).normalize());
            assert!(
                (height - (level - floor)).abs() < 0.02,
                "{file:?} has an ankle at {height}, and had it at {level}"
            );
        }
        game.entity(it).remove::<Feet>();
        game.insert_resource(Slope(0.0));
        is_back(&mut game, "feet");
        assert_eq!(heard(&mut game), [""; 0]);

        let standing = game.joint(it, anatomy.hips).y;
        game.entity(it).insert(Ragdoll);
        game.play(150);
        let (phase, lying) = (game.get::<Character>(it).phase(), game.joint(it, anatomy.hips).y);
        assert!(
            !phase.is_up() && phase != BalancePhase::GetUp && lying < 0.8 * standing,
            "{file:?} is {phase:?} at {lying}"
        );
        game.entity(it).remove::<Ragdoll>();
        assert!(
            (0..300).any(|_| game.next_phase(it) == BalancePhase::Steady),
            "{file:?} stays down"
        );
        let mut events = heard(&mut game);
        events.retain(|event| ["Fell", "GotUp"].contains(event));
        assert_eq!(events, ["Fell", "GotUp"]);

        game.entity(it).insert(Balance::default());
        game.play(30);
        let from = game.get::<Transform>(it).translation;
        game.entity(it).get_mut::<Balance>().unwrap().shove(Vec3::X * 1.5);
        game.play(60);
        let (way, events) = (game.get::<Transform>(it).translation - from, heard(&mut game));
        assert!(way.x > 0.1 && way.x > 2.0 * way.z.abs(), "{file:?} staggers by {way}");
        assert!(
            !events.is_empty() && events.iter().all(|&event| event == "Footstep"),
            "{file:?}: {events:?}"
        );
    }
}

#[test]
fn steering_goes_where_it_is_told_and_stays_on_a_slope() {
    for file in cast() {
        let (mut game, it) = start(&file, |app| _ = app.add_plugins((listen, slope)));
        game.entity(it).insert(Steering::default());
        game.insert_resource(Slope(0.2));
        game.wait_until_ready();
        let scale = game.get::<Transform>(it).scale.x;
        let velocity =
            vec3(0.8, 0.0, -0.6) * game.model(it).loops().unwrap().gaits().gaits()[0].speed * scale;
        game.entity(it).get_mut::<Steering>().unwrap().velocity = velocity;
        game.play(90);
        let from = game.get::<Transform>(it).translation;
        heard(&mut game);
        game.play(90);
        let (to, steps) = (game.get::<Transform>(it).translation, heard(&mut game).len() as f32);
        let (model, went) = (game.model(it), (to - from).with_y(0.0) / 3.0);
        assert!(
            went.distance(velocity) < 0.1 * velocity.length(),
            "{file:?} goes at {went}, not {velocity}"
        );
        assert!(
            (to.y + model.anatomy().floor * scale - 0.2 * (to.x - 5.0)).abs() < 1e-3,
            "{file:?} is at {to}"
        );
        let wanted = 3.0 / model.loops().unwrap().gaits().gaits()[0].period
            * model.anatomy().legs.len() as f32;
        assert!(
            (steps - wanted).abs() <= 0.25 * wanted + 1.0,
            "{file:?} takes {steps} steps, not {wanted}"
        );
    }
}

#[test]
fn layers_ride_on_an_animation_player_and_hear_its_footsteps() {
    let walks = [(Some(cat()), 2), (data("gltf/Fox.glb"), 1)];
    for (file, walk) in walks.into_iter().filter_map(|(file, walk)| Some((file?, walk))) {
        let mut game = Game::blind(file.parent().unwrap(), |app| _ = app.add_plugins(listen));
        let whole: Handle<Gltf> = game.world().load_asset(PathBuf::from(file.file_name().unwrap()));
        game.wait("the file", |game| game.world().resource::<Assets<Gltf>>().contains(&whole));
        let clip =
            game.world().resource::<Assets<Gltf>>().get(&whole).unwrap().animations[walk].clone();
        let (graph, node) = AnimationGraph::from_clip(clip.clone());
        let graph = AnimationGraphHandle(game.world_mut().add_asset(graph));
        let [plain, layered] = [(); 2].map(|()| game.spawn(&file, Character::default()));
        game.wait_until_ready();
        for player in game.all::<AnimationPlayer>() {
            game.entity(player)
                .insert(graph.clone())
                .get_mut::<AnimationPlayer>()
                .unwrap()
                .play(node)
                .repeat();
        }
        // The layers come when the clip has long left the rest pose.
        game.play(10);
        game.entity(plain).insert(DebugLines);
        game.entity(layered).insert((Idle::default(), Springs));
        game.wait_until_ready();
        assert!(std::ptr::eq(game.model(plain), game.model(layered)), "they do not share a model");
        let own = bevy_furfiend::kit::Model::open(&file).unwrap();
        let mut vertices =
            game.model(layered).skin.mesh().positions.iter().zip(&own.skin.mesh().positions);
        assert!(
            vertices.all(|(a, b)| a.distance(*b) < 1e-5 * own.size),
            "{file:?} is not as our reader has it"
        );

        let (first, size) = (joints(&game, plain), own.size);
        let (mut apart, mut played) = (0.0_f32, 0.0_f32);
        for _ in 0..150 {
            played = played.max(stray(&mut game, plain, &first, 1));
            let pairs = joints(&game, plain).into_iter().zip(joints(&game, layered));
            apart = pairs.fold(apart, |most, (a, b)| most.max(a.distance(b)));
        }
        assert!(
            played > 0.1 * size && (0.005 * size..0.25 * size).contains(&apart),
            "{file:?}: {played}, {apart}"
        );
        let period =
            game.world().resource::<Assets<AnimationClip>>().get(&clip).unwrap().duration();
        let (steps, wanted) = (heard(&mut game).len() as f32, 2.0 * 4.0 * 5.0 / period);
        assert!((steps - wanted).abs() <= 0.2 * wanted, "{file:?}: {steps} steps, not {wanted}");
    }
}
