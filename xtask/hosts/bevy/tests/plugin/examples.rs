//! The two examples on each animal, with their screenshots checked.

use std::path::Path;
use std::time::Duration;

use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy_furfiend::kit::ff_kinematics::physical::BalancePhase;
use bevy_furfiend::prelude::*;

use crate::game::{FRAME, Game, animals, cat};
use crate::pixels::{count, only};
use crate::{fur_example, playground_example};

const SIZE: [u32; 2] = [400, 225];

/// The cat wears its own grooms, and the others the usual coat.
fn grooms(file: &Path) -> Vec<String> {
    let own =
        ["coat.ffgroom", "ruff.ffgroom", "whiskers.ffgroom"].into_iter().filter(|_| file == cat());
    own.map(Into::into).collect()
}

fn name(file: &Path, what: &str) -> String {
    format!("{}-{what}", file.file_stem().unwrap().display())
}

#[test]
fn the_fur_example_shows_each_animal_covered_in_fur() {
    for file in animals() {
        let files =
            fur_example::Files { model: file.file_name().unwrap().into(), grooms: grooms(&file) };
        let mut game = Game::drawn(file.parent().unwrap(), SIZE, |app| {
            _ = app.add_plugins(fur_example::example).insert_resource(files)
        });
        game.wait_until_ready();
        let animal = game.all::<Character>()[0];
        game.play(20);
        game.set_time_step(Duration::ZERO);
        let furred = game.screenshot(&name(&file, "fur"));
        game.entity(animal).remove::<Fur>();
        let bare = game.capture();
        game.entity(animal).despawn();
        let empty = game.capture();
        let (body, fur) = (bare.changed(&empty), furred.changed(&bare));
        let (hidden, beyond) = (
            1.0 - count(&only(&body, &fur)) / count(&body),
            count(&only(&fur, &body)) / count(&body),
        );
        println!(
            "{file:?}: fur changes {hidden:.2} of the animal and its shadows, and {beyond:.2} as much around them"
        );
        assert!(count(&body) > 0.03 * body.len() as f32);
        assert!(hidden > 0.2 && (0.03..0.5).contains(&beyond));
    }
}

fn press(game: &mut Game, key_code: KeyCode, state: ButtonState) {
    let (logical_key, window) = (Key::Dead(None), Entity::PLACEHOLDER);
    game.world_mut().write_message(KeyboardInput {
        key_code,
        logical_key,
        state,
        text: None,
        repeat: false,
        window,
    });
}

#[test]
fn in_the_playground_each_animal_walks_over_the_hills_falls_and_gets_up() {
    for file in animals() {
        let files = playground_example::Files {
            model: file.file_name().unwrap().into(),
            grooms: grooms(&file),
        };
        let mut game = Game::drawn(file.parent().unwrap(), SIZE, |app| {
            _ = app.add_plugins(playground_example::example).insert_resource(files)
        });
        game.wait_until_ready();
        let animal = game.all::<Character>()[0];
        let (hips, above_ground) =
            (game.model(animal).anatomy().hips, |at: Vec3| at.y - playground_example::height(at));
        game.set_time_step(2 * FRAME);
        game.play(2);
        let standing = above_ground(game.joint(animal, hips));

        press(&mut game, KeyCode::KeyD, ButtonState::Pressed);
        for _ in 0..50 {
            game.update();
            let height = above_ground(game.joint(animal, hips));
            assert!(
                (0.7..1.25).contains(&(height / standing)),
                "{file:?} has its hips at {height}, and stood at {standing}"
            );
        }
        let place = game.get::<Transform>(animal).translation;
        assert!(place.x > 1.5 && place.y.abs() > 0.05, "{file:?} is at {place}");
        let walking = game.screenshot(&name(&file, "walking"));

        press(&mut game, KeyCode::KeyD, ButtonState::Released);
        press(&mut game, KeyCode::KeyX, ButtonState::Pressed);
        let until = |game: &mut Game, is_so: fn(BalancePhase) -> bool| {
            assert!(
                (0..200).any(|_| is_so(game.next_phase(animal))),
                "{file:?} is {:?}",
                game.get::<Character>(animal).phase()
            );
        };
        until(&mut game, |phase| matches!(phase, BalancePhase::Down(_)));
        let lying = above_ground(game.joint(animal, hips)) / standing;
        assert!(
            (0.0..0.65).contains(&lying),
            "{file:?} lies with its hips at {lying} of their height"
        );
        press(&mut game, KeyCode::KeyG, ButtonState::Pressed);
        let down = game.screenshot(&name(&file, "down"));
        let cyan = down.colours.iter().filter(|it| it.y > 4.0 * it.x && it.z > 4.0 * it.x).count();
        assert!(
            count(&down.changed(&walking)) > 1000.0 && cyan > 20,
            "{file:?} has {cyan} pixels of debug lines"
        );
        until(&mut game, |phase| phase == BalancePhase::Steady);
        assert!(above_ground(game.joint(animal, hips)) > 0.7 * standing);
    }
}
