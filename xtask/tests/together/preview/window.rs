//! The real window, on a virtual display of the test's own, with real key presses.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::change;

const SCREEN: [usize; 2] = [640, 480];
/// Only a failure waits this long.
const TIMEOUT: Duration = Duration::from_secs(120);

/// A process that ends with the test, however that ends.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

impl Process {
    fn status(&mut self) -> ExitStatus {
        eventually("the preview ends", || self.0.try_wait().unwrap())
    }
}

struct Display {
    _server: Process,
    name: String,
    folder: tempfile::TempDir,
}

impl Display {
    /// Starts Xvfb, or says that the test is skipped.
    fn start() -> Option<Self> {
        for (tool, flag) in [("Xvfb", "-help"), ("xdotool", "help")] {
            if Command::new(tool).arg(flag).output().is_err_and(|e| e.kind() == ErrorKind::NotFound)
            {
                let message = format!("{tool} is not installed; .ci/install-preview installs it");
                assert!(std::env::var_os("FF_REQUIRE_TOOLS").is_none_or(|v| v != "1"), "{message}");
                // Straight to the stream, since the harness hides what a passing test prints.
                writeln!(std::io::stderr(), "skipped the preview's window test: {message}").ok();
                return None;
            }
        }
        let folder = tempfile::tempdir().unwrap();
        let flags = format!(
            "-displayfd 1 -nolisten tcp -noreset -nocursor -screen 0 {}x{}x24",
            SCREEN[0], SCREEN[1]
        );
        let mut command = Command::new("Xvfb");
        command.args(flags.split(' ')).arg("-fbdir").arg(folder.path());
        let mut server =
            Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.trim().is_empty(), "Xvfb did not start");
        Some(Self { _server: server, name: format!(":{}", number.trim()), folder })
    }

    fn preview(&self, flags: &str) -> Process {
        Process(preview(flags).env("DISPLAY", &self.name).spawn().unwrap())
    }

    /// What xdotool prints, if it succeeds.
    fn xdotool(&self, words: &[&str]) -> Option<String> {
        let output =
            Command::new("xdotool").env("DISPLAY", &self.name).args(words).output().unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
    }

    fn act(&self, words: &str) {
        self.xdotool(&words.split(' ').collect::<Vec<_>>()).expect(words);
    }

    /// Waits for a window with these words in its title, and gives its number.
    fn window(&self, title: &str) -> String {
        eventually(title, || self.xdotool(&["search", "--name", title]))
    }

    /// The screen, from the end of the file in which Xvfb keeps it.
    fn pixels(&self) -> Vec<u32> {
        let file = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let pixels = file[file.len() - 4 * SCREEN[0] * SCREEN[1]..].as_chunks().0;
        pixels.iter().map(|&pixel| u32::from_ne_bytes(pixel) & 0xff_ffff).collect()
    }

    fn wait_for(&self, what: &str, is_so: impl Fn(&[u32]) -> bool) -> Vec<u32> {
        eventually(what, || Some(self.pixels()).filter(|pixels| is_so(pixels)))
    }
}

fn preview(flags: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.arg("preview").args(flags.split(' '));
    command
}

fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < TIMEOUT, "gave up waiting: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// How many pixels have the capsules' cyan.
fn cyan(pixels: &[u32]) -> usize {
    let is_cyan = |[_, r, g, b]: [u8; 4]| g.min(b).saturating_sub(r) > 40;
    pixels.iter().filter(|pixel| is_cyan(pixel.to_be_bytes())).count()
}

fn lit(pixels: &[u32]) -> usize {
    pixels.iter().filter(|&&pixel| pixel != 0).count()
}

#[test]
fn the_window_follows_keys_mouse_and_size_and_closes_cleanly() {
    let Some(display) = Display::start() else { return };
    let mut preview = display.preview("--size 320x180 --strands 0.02 --no-idle --wind 0");
    let window = display.window("idle, full shot, 320x180");
    // With no window manager, the keys go to the window under the pointer.
    display.act("mousemove 320 240 key h p");
    display.window("paused");
    let before =
        display.wait_for("a picture", |pixels| lit(pixels) > 320 * 170 && cyan(pixels) < 50);

    display.act("key c");
    display.wait_for("capsules", |pixels| cyan(pixels) > 300);
    display.act("key c mousedown 1");
    display.wait_for("no capsules", |pixels| cyan(pixels) < 50);
    // The mouse is polled, so it goes on moving until the window has seen a drag.
    eventually("an orbit", || {
        display.act("mousemove_relative 7 0");
        (change(&before, &display.pixels()) > 0.04).then_some(())
    });
    display.act("mouseup 1 mousemove 320 240 key 2");
    display.window("face shot");

    display.act(&format!("windowmove {window} 100 100 windowsize {window} 500 300"));
    display.window("500x300");
    display.wait_for("a larger picture", |pixels| lit(pixels) > 500 * 290);
    display.act("key p w");
    display.window("walk, face shot, 500x300$");

    display.act("key Escape");
    assert!(preview.status().success());
    display.wait_for("an empty screen", |pixels| lit(pixels) == 0);

    assert!(display.preview("--size 64x36 --no-fur --frames 2").status().success());
    assert_eq!(display.preview("--model missing.glb").status().code(), Some(1));
}

#[test]
fn with_no_display_it_says_so_and_points_to_render() {
    let output = preview("--no-fur").env_remove("DISPLAY").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(message.contains("no display") && message.contains("cargo xtask render"), "{message}");
}
