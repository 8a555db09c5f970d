//! A window on any scene or model.
//!
//! The window has the main thread, and only passes [`Event`]s on and shows [`Screen`]s. A [`Viewer`]
//! does the rest on other threads, so a slow frame loses no input, and tests need no display.

mod hud;
mod keys;
mod live_scene;
mod orbit;
mod overlay;
mod quality;
mod screen;
mod viewer;
mod window;

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::Instant;

use anyhow::{Result, ensure};

pub use keys::Event;
pub use minifb::Key;
pub use quality::Quality;
pub use screen::Screen;
pub use viewer::Viewer;

use super::recording::Recording;
use super::scenes::SceneSpec;
use window::MAX_SIDE;

/// Opens a window on a scene. The recording's `frames` are the most to show, its `fps` the rate to
/// keep up, and its folder the one for saved pictures.
pub fn run(spec: &SceneSpec, recording: &Recording) -> Result<()> {
    ensure!(
        spec.size.iter().all(|&side| side <= MAX_SIDE),
        "--size is too large: a window is at most {MAX_SIDE} pixels a side"
    );
    spec.check()?;
    let window = window::open(spec.size)?;
    let (event_sender, events) = mpsc::channel();
    // With room for no screen, drawing never runs ahead of the window by more than one.
    let (screen_sender, screens) = mpsc::sync_channel(0);
    std::thread::scope(|scope| {
        let drawing = scope.spawn(move || {
            recording.on_threads(move || draw(spec, recording, &events, &screen_sender))
        });
        let shown = window::show(window, Screen::waiting(spec.size), event_sender, screens);
        drawing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(shown)
    })
}

/// Draws until the window has gone, or enough frames have been shown.
fn draw(
    spec: &SceneSpec,
    recording: &Recording,
    events: &Receiver<Event>,
    screens: &SyncSender<Screen>,
) -> Result<()> {
    let mut viewer = Viewer::new(spec, recording)?;
    let mut last = Instant::now();
    for _ in 0..recording.frames {
        let timeout = viewer.event_timeout();
        let first = match events.recv_timeout(timeout) {
            Err(RecvTimeoutError::Disconnected) => break,
            first => first.ok(),
        };
        if !timeout.is_zero() {
            last = Instant::now();
        }
        first.into_iter().chain(events.try_iter()).for_each(|event| viewer.handle(event));

        let start = Instant::now();
        let screen = viewer.frame(start - std::mem::replace(&mut last, start))?;
        viewer.took(start.elapsed());
        if screens.send(screen).is_err() {
            break;
        }
    }
    Ok(())
}
