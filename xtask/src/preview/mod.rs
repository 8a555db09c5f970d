//! `cargo xtask preview`: a window on any scene or model.
//!
//! The window has the main thread, and only passes [`Event`]s on and shows [`Screen`]s. A [`Viewer`]
//! does the rest on other threads, so a slow frame loses no input, and tests need no display.

mod hud;
mod keys;
mod orbit;
mod overlay;
mod quality;
mod screen;
mod stagehand;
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

use crate::render;

/// The longest side of a window, in pixels.
const MAX_SIDE: u32 = 8192;

/// The flags of `cargo xtask preview`: those of `render`, of which a few mean something else here.
#[derive(clap::Args, Debug)]
#[group(skip)]
#[command(
    mut_arg("frames", |arg| arg
        .value_parser(clap::value_parser!(u32).range(1..))
        .default_value("4294967295")
        .hide_default_value(true)
        .help("Close after this many frames")),
    mut_arg("fps", |arg| arg.help("The frame rate to keep up, by lowering the quality")),
    mut_arg("size", |arg| arg.help("The window's size in pixels, at first")),
    mut_arg("supersample", |arg| arg.help("Samples per pixel along each axis, at the best quality")),
    mut_arg("out", |arg| arg.help("The folder for the pictures that Enter saves")),
    mut_arg("gif", |arg| arg.hide(true)),
)]
pub struct Args {
    #[command(flatten)]
    scene: render::Args,
}

/// Runs the command.
pub fn run(Args { scene: args }: &Args) -> Result<()> {
    ensure!(args.gif.is_none(), "the preview records no GIF; `cargo xtask render --gif` does");
    ensure!(
        args.size.iter().all(|&side| side <= MAX_SIDE),
        "--size is too large: a window is at most {MAX_SIDE} pixels a side"
    );
    args.check_count()?;
    let window = window::open(args.size)?;
    let (event_sender, events) = mpsc::channel();
    // With room for no screen, drawing never runs ahead of the window by more than one.
    let (screen_sender, screens) = mpsc::sync_channel(0);
    std::thread::scope(|scope| {
        let drawing =
            scope.spawn(move || args.on_threads(move || draw(args, &events, &screen_sender)));
        let shown = window::show(window, Screen::waiting(args.size), event_sender, screens);
        drawing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(shown)
    })
}

/// Draws until the window has gone, or `--frames` have been shown.
fn draw(args: &render::Args, events: &Receiver<Event>, screens: &SyncSender<Screen>) -> Result<()> {
    let mut viewer = Viewer::new(args)?;
    let mut last = Instant::now();
    for _ in 0..args.frames {
        let patience = viewer.patience();
        let first = match events.recv_timeout(patience) {
            Err(RecvTimeoutError::Disconnected) => break,
            first => first.ok(),
        };
        if !patience.is_zero() {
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
