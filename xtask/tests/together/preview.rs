//! `cargo xtask preview`: its logic with no window, and in `window` the real thing.

#[cfg(target_os = "linux")]
mod window;

use std::time::Duration;

use clap::Parser;
use ff_kinematics::physical::BalancePhase;
use glam::{Vec3, vec2};
use xtask::commands::render::Args;
use xtask::demo::preview::{Event, Key, Quality, Screen, Viewer};
use xtask::support::data;

use crate::drawing::frames;

const FRAME: Duration = Duration::from_millis(50);

fn args(flags: &str) -> Args {
    Args::parse_from(format!("preview --size 160x90 --strands 0.02 {flags}").split_whitespace())
}

fn open(args: &Args) -> Viewer {
    Viewer::new(&args.scene_spec(), &args.recording()).unwrap()
}

/// With its text hidden, since that has times in it.
fn viewer(flags: &str) -> Viewer {
    let mut viewer = open(&args(flags));
    tap(&mut viewer, Key::H);
    viewer
}

fn tap(viewer: &mut Viewer, key: Key) {
    viewer.handle(Event::Press(key));
    viewer.handle(Event::Release(key));
}

fn play(viewer: &mut Viewer, frames: u32) -> Screen {
    (0..frames).map(|_| viewer.frame(FRAME).unwrap()).last().unwrap()
}

/// The share of the pixels whose green differs by more than rounding.
fn change(a: &[u32], b: &[u32]) -> f64 {
    let differs = |(a, b): &(&u32, &u32)| ((*a >> 8) as u8).abs_diff((*b >> 8) as u8) > 3;
    a.iter().zip(b).filter(differs).count() as f64 / a.len() as f64
}

fn joints(viewer: &mut Viewer) -> Vec<Vec3> {
    viewer
        .subject()
        .unwrap()
        .character
        .model_pose
        .iter()
        .map(|joint| joint.translation.into())
        .collect()
}

/// How far the furthest joint is from its place in `from`, over the model's size.
fn stray(viewer: &mut Viewer, from: &[Vec3]) -> f32 {
    let furthest = joints(viewer).iter().zip(from).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
    furthest / viewer.subject().unwrap().model.size
}

#[test]
fn a_paused_picture_refines_to_what_render_draws_and_then_rests() {
    let mut viewer = viewer("--shot face");
    tap(&mut viewer, Key::P);
    let rough = play(&mut viewer, 1);
    assert!((Duration::from_millis(1)..Duration::from_secs(1)).contains(&viewer.event_timeout()));
    let refined = play(&mut viewer, 1);
    assert_eq!(viewer.event_timeout(), Duration::MAX);
    assert!(change(&rough.pixels, &refined.pixels) > 0.02);
    let rendered = frames(&args("--shot face")).remove(0);
    assert!(rendered.iter().zip(refined.rgba()).all(|(a, b)| a.abs_diff(b) <= 1));

    viewer.handle(Event::Scroll(1.0));
    assert!(viewer.event_timeout().is_zero() && viewer.quality() != Quality::BEST);
}

#[test]
fn each_switch_changes_the_picture_and_changes_it_back() {
    let mut viewer = viewer("");
    tap(&mut viewer, Key::P);
    let usual = play(&mut viewer, 1);
    let taps = |key| [Event::Press(key), Event::Press(key), Event::Release(key)];
    for (there, back) in [
        (&taps(Key::F)[..], &taps(Key::F)[..]),
        (&taps(Key::B), &taps(Key::B)),
        (&taps(Key::C), &taps(Key::C)),
        (&taps(Key::H), &taps(Key::H)),
        (&taps(Key::Key2), &taps(Key::Key1)),
        (&taps(Key::Key3), &taps(Key::Key1)),
        (&taps(Key::Left), &taps(Key::Right)),
        (&taps(Key::E), &taps(Key::Q)),
        (&[Event::Drag(vec2(20.0, 9.0))], &[Event::Drag(vec2(-20.0, -9.0))]),
        (&[Event::Pan(vec2(20.0, 9.0))], &taps(Key::Key1)),
        (&[Event::Scroll(3.0)], &[Event::Scroll(-3.0)]),
    ] {
        let [changed, restored] = [there, back].map(|events| {
            events.iter().for_each(|&event| viewer.handle(event));
            change(&usual.pixels, &play(&mut viewer, 1).pixels)
        });
        assert!(changed > 0.005 && restored < 0.001, "{there:?}: {changed}, then {restored}");
    }
}

#[test]
fn fur_idle_and_wind_come_on_even_if_the_flags_left_them_out() {
    let mut viewer = viewer("--no-fur --no-idle --wind 0");
    let rest = joints(&mut viewer);
    play(&mut viewer, 3);
    assert!(stray(&mut viewer, &rest) < 1e-5);
    let bare = viewer.subject().unwrap().character.furs.len();
    for key in [Key::F, Key::I, Key::G] {
        tap(&mut viewer, key);
    }
    play(&mut viewer, 12);
    assert!(stray(&mut viewer, &rest) > 0.005);
    let subject = viewer.subject().unwrap();
    assert!(
        subject.character.furs.len() > bare && (subject.controls.wind.length() - 1.5).abs() < 1e-3
    );

    // The wind goes round to none, and lets the tail and the ears go.
    for key in [Key::I, Key::G, Key::G, Key::G] {
        tap(&mut viewer, key);
    }
    play(&mut viewer, 40);
    assert!(stray(&mut viewer, &rest) < 1e-5);
}

#[test]
fn the_cat_walks_trots_and_stops_with_the_keys() {
    let mut viewer = viewer("--no-fur");
    viewer.handle(Event::Resize([32, 18]));
    let mut speed_after = |event| {
        viewer.handle(event);
        play(&mut viewer, 50);
        // A frame is two steps of the walk.
        let walker = viewer.subject().unwrap().character.walker.as_ref().unwrap();
        walker.last_step().unwrap().motion.position.length() / (FRAME / 2).as_secs_f32()
    };
    let speeds =
        [Event::Press(Key::A), Event::Press(Key::LeftShift), Event::Blur].map(&mut speed_after);
    let wanted = [xtask::demo::cat::gaits::WALK, xtask::demo::cat::gaits::TROT, 0.0];
    assert!(
        speeds.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 0.25),
        "{speeds:?}"
    );
    assert!(play(&mut viewer, 1).title.contains("walk"));
}

#[test]
fn a_blow_moves_the_character_and_it_recovers() {
    let fox = data::for_test("gltf/Fox.glb").map(|_| "--model Fox.glb");
    for flags in ["--scene idle"].into_iter().chain(fox) {
        let mut viewer = viewer(&format!("--no-fur --no-idle {flags}"));
        viewer.handle(Event::Resize([32, 18]));
        let rest = joints(&mut viewer);
        for blow in [Event::Press(Key::Space), Event::Strike(vec2(16.0, 8.0))] {
            viewer.handle(blow);
            play(&mut viewer, 4);
            assert!(stray(&mut viewer, &rest) > 0.02, "{flags} {blow:?}");
            play(&mut viewer, 70);
            assert!(stray(&mut viewer, &rest) < 0.02, "{flags} {blow:?}");
        }
    }
}

#[test]
fn a_shove_moves_the_character_along_and_with_shift_fells_it() {
    for scene in ["idle", "walk"] {
        let mut viewer = viewer(&format!("--no-fur --scene {scene}"));
        viewer.handle(Event::Resize([32, 18]));
        for (keys, wanted) in [
            (&[Key::X][..], BalancePhase::Stagger),
            (&[Key::LeftShift, Key::X], BalancePhase::Fall),
        ] {
            keys.iter().for_each(|&key| viewer.handle(Event::Press(key)));
            keys.iter().for_each(|&key| viewer.handle(Event::Release(key)));
            play(&mut viewer, 6);
            assert_eq!(
                viewer.subject().unwrap().character.balancer.as_ref().unwrap().state.phase(),
                wanted
            );
        }
    }
}

#[test]
fn every_scene_takes_every_key_at_any_size() {
    use Key::*;
    let folder = tempfile::tempdir().unwrap();
    for scene in ["walk", "hit", "shove", "ragdoll", "slope", "ik"] {
        let flags =
            Args { out: folder.path().into(), ..args(&format!("--no-fur --scene {scene}")) };
        let mut viewer = open(&flags);
        let sizes = [[1, 1], [3, 200], [333, 2], [64, 36]].into_iter().cycle();
        for (key, size) in
            [Space, Key2, B, C, I, G, Key3, Enter, W, Space, Key1, Up, P, D].into_iter().zip(sizes)
        {
            tap(&mut viewer, key);
            viewer.handle(Event::Resize(size));
            let screen = play(&mut viewer, 1);
            assert_eq!((screen.size, screen.pixels.len() as u32), (size, size[0] * size[1]));
        }
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 6, "a picture was overwritten");
}

#[test]
fn slow_frames_lower_the_quality_and_quick_ones_raise_it() {
    let mut viewer = viewer("--no-fur --fps 30");
    let mut quality_at = |milliseconds| {
        (0..60).for_each(|_| viewer.took(Duration::from_millis(milliseconds)));
        viewer.quality()
    };
    let low = quality_at(45);
    assert!(low.resolution < 0.3 && low.strands < 0.1 && low.shadows < 0.2);
    assert_eq!(quality_at(15), Quality::BEST);
}
