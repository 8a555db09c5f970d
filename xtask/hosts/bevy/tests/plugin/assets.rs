//! Grooms and clips as assets: shared, reloaded, and made away from the frame.

use bevy::prelude::*;
use bevy_furfiend::kit::export::Exporter;
use bevy_furfiend::kit::{GroomFile, Growth, Model};
use bevy_furfiend::prelude::*;

use crate::game::{Game, SHAGGY, WATCHED, data, logged, scratch};

fn strand_count(game: &Game, character: Entity) -> usize {
    game.get::<Character>(character)
        .coats()
        .iter()
        .map(|coat| coat.groom.view().strand_count())
        .sum()
}

#[test]
fn a_groom_file_reloads_with_the_files_that_it_names_and_a_bad_one_leaves_the_fur() {
    let folder = scratch(WATCHED);
    let curves = "\n[[groom]]\nname = 'spike'\nstrand_count = 5\n[groom.curves]\nfile = 'spike.obj'\nmax_distance = 1\n";
    let save = |name: &str, text: &str| std::fs::write(folder.join(name), text).unwrap();
    save("cat.toml", &[SHAGGY, curves].concat());
    save("spike.obj", "v 0 1 0\nv 0 1.2 0\nl 1 2\n");
    let mut game = Game::blind(&folder, |_| {});
    let fur = Fur::new([game.world().load_asset("cat.toml")]);
    let [first, second] = [(); 2].map(|()| game.spawn("cat.glb".as_ref(), fur.clone()));
    game.wait_until_ready();
    assert_eq!(strand_count(&game, first), 3005);
    assert!(std::ptr::eq(game.model(first), game.model(second)));

    save("cat.toml", &[&SHAGGY.replace("3000", "1234"), curves].concat());
    game.wait("the groom to reload", |game| {
        strand_count(game, first) == 1239 && strand_count(game, second) == 1239
    });
    let spike =
        |game: &Game| game.model(first).coats[1].groom.view().guides().next().unwrap().length;
    save("spike.obj", "v 0 1 0\nv 0 1.5 0\nl 1 2\n");
    game.wait("the curves to reload", |game| spike(game) > 0.4);

    save("cat.toml", &SHAGGY.replace("length", "lenght"));
    game.wait("the mistake to be logged", |_| {
        !logged(&["cat.toml", "line 7", "lenght"]).is_empty()
    });
    assert!(game.get::<Character>(first).is_ready() && strand_count(&game, first) == 1239);
}

#[test]
fn a_groom_from_our_reader_fits_the_vertices_that_bevy_keeps() {
    let Some(file) = data("gltf/Fox.glb") else { return };
    let folder = scratch("fox");
    std::fs::copy(&file, folder.join("Fox.glb")).unwrap();
    std::fs::write(folder.join("fox.toml"), SHAGGY.replace("skin_colour = false", "fit = true"))
        .unwrap();
    let mut fox = Model::open(file).unwrap();
    fox.grow_groom_file(&GroomFile::open(folder.join("fox.toml")).unwrap(), Growth::FULL).unwrap();
    std::fs::write(
        folder.join("fox.ffgroom"),
        Exporter::new(&fox).unwrap().groom(0).unwrap().as_bytes(),
    )
    .unwrap();

    let mut game = Game::blind(&folder, |_| {});
    for groom in ["fox.toml", "fox.ffgroom"] {
        let fur = Fur::new([game.world().load_asset(groom)]);
        let character = game.spawn("Fox.glb".as_ref(), fur);
        game.wait_until_ready();
        let [ours, theirs] = [&fox, game.model(character)].map(|model| {
            let mut character = bevy_furfiend::kit::Character::new(model, 1).unwrap();
            character.settle(model, &default()).unwrap();
            (character.furs[0].points().to_vec(), model.coats[0].groom.colours().to_vec())
        });
        let [ours, theirs] = [ours, theirs].map(|(points, colours)| match groom {
            // Bevy rounds the joints otherwise, which is enough to reorder the strands as they grow.
            "fox.toml" => {
                [points, colours].map(|all| vec![all.iter().sum::<Vec3>() / all.len() as f32])
            }
            _ => [points, colours],
        });
        for ((ours, theirs), tolerance) in ours.iter().zip(theirs).zip([2e-3 * fox.size, 2e-3]) {
            let miss = ours.iter().zip(&theirs).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
            assert!(ours.len() == theirs.len() && miss < tolerance, "{groom} differs by {miss}");
        }
    }
}

#[test]
fn frames_go_on_while_fur_grows_and_the_body_does_not_wait_for_it() {
    let mut game = Game::blind(&crate::game::exported(), |_| {});
    let cat = game.spawn("cat.glb".as_ref(), Idle::default());
    game.wait_until_ready();
    let (pool, gate) =
        (bevy::tasks::AsyncComputeTaskPool::get(), std::sync::Arc::new(std::sync::RwLock::new(())));
    // While the gate is closed, the pool's threads can grow nothing.
    let closed = gate.write().unwrap();
    let (held, holding) = std::sync::mpsc::channel();
    for _ in 0..pool.thread_num() {
        let (gate, held) = (gate.clone(), held.clone());
        pool.spawn(async move { drop((held.send(()), gate.read())) }).detach();
    }
    holding.iter().take(pool.thread_num()).for_each(drop);

    game.entity(cat).insert(Fur { strands: 0.02, ..default() });
    let head = game.model(cat).anatomy().head.unwrap();
    let before = game.joint(cat, head);
    game.play(20);
    assert!(!game.get::<Character>(cat).is_ready() && game.joint(cat, head) != before);
    drop(closed);
    game.wait_until_ready();
}

#[test]
fn a_character_walks_by_the_clips_of_another_file() {
    let Some((wolf, fox)) = data("characters/animals/q_Wolf.glb").zip(data("gltf/Fox.glb")) else {
        return;
    };
    let folder = scratch("clips");
    [wolf, fox]
        .iter()
        .for_each(|file| _ = std::fs::copy(file, folder.join(file.file_name().unwrap())).unwrap());
    let mut game = Game::blind(&folder, |_| {});
    let steering = Steering {
        velocity: Vec3::X * 2.0,
        clips: vec![game.world().load_asset("Fox.glb")],
        ..default()
    };
    let wolf = game.spawn("q_Wolf.glb".as_ref(), steering);
    game.wait_until_ready();
    game.play(90);
    let gaits = Vec::from_iter(
        game.model(wolf).loops().unwrap().gaits().gaits().iter().map(|it| it.clip.name()),
    );
    assert!(gaits.contains(&"Run") && game.get::<Transform>(wolf).translation.x > 3.0, "{gaits:?}");
}
