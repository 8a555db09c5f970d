//! The preview without its window: events go in, and screens come out.

use std::time::{Duration, Instant};

use anyhow::Result;
use ff_raster::{Camera, Renderer};
use glam::{Vec2, vec2};
use minifb::Key;

use super::hud::Hud;
use super::keys::Keys;
use super::live_scene::LiveScene;
use super::orbit::{self, Orbit};
use super::quality::Governor;
use super::{Event, Quality, Screen, overlay};
use crate::demo::recording::Recording;
use crate::demo::scenes::{CharacterScene, SceneSpec, Strike, Subject, Viewpoint};
use crate::demo::stage::{Shot, write_png};

/// After a slower frame the scene runs in slow motion, so that catching up cannot slow it further.
const LONGEST_STEP: Duration = Duration::from_millis(100);
/// A paused picture is refined after this long with no input.
const QUIET: Duration = Duration::from_millis(200);
/// Radians for a drag of the window's height, and for a second of an arrow key.
const DRAG_TURN: f32 = 3.0;
const KEY_TURN: f32 = 1.6;
/// The logarithm of the magnification for a notch of the wheel, and for a second of a key.
const WHEEL_ZOOM: f32 = 0.12;
const KEY_ZOOM: f32 = 1.2;
/// A shove that no one can stand up to, in metres per second.
const KNOCK_DOWN: f32 = 4.0;
const SHOT_KEYS: [Key; 6] = [Key::Key1, Key::Key2, Key::Key3, Key::Key4, Key::Key5, Key::Key6];

/// How far a paused picture has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Picture {
    Stale,
    Rough,
    Refined,
}

/// A scene, a camera on it, and what the keys have switched.
pub struct Viewer {
    live: LiveScene,
    recording: Recording,
    renderer: Renderer,
    governor: Governor,
    hud: Hud,
    keys: Keys,
    orbit: Orbit,
    size: [u32; 2],
    picture: Picture,
    is_paused: bool,
    is_steered: bool,
    shows_skeleton: bool,
    shows_capsules: bool,
    wants_screenshot: bool,
}

impl Viewer {
    /// Sets up a scene.
    pub fn new(spec: &SceneSpec, recording: &Recording) -> Result<Self> {
        Ok(Self {
            live: LiveScene::new(spec)?,
            recording: recording.clone(),
            renderer: Renderer::new(&Quality::BEST.settings([1, 1], 1))?,
            governor: Governor::new(recording.fps),
            hud: Hud::new(spec.size),
            keys: Keys::default(),
            orbit: Orbit::default(),
            size: spec.size,
            picture: Picture::Stale,
            is_paused: false,
            is_steered: false,
            shows_skeleton: false,
            shows_capsules: false,
            wants_screenshot: false,
        })
    }

    /// The character, if the scene has one.
    pub fn subject(&mut self) -> Option<&Subject> {
        self.live.scene.downcast::<CharacterScene>().map(|scene| &scene.subject)
    }

    /// Acts on an event. What cannot be done is said on the screen, and the scene plays on.
    pub fn handle(&mut self, event: Event) {
        self.picture = Picture::Stale;
        if let Err(error) = self.try_handle(event) {
            self.hud.notify(format!("{error:#}"));
        }
    }

    /// How long to wait for an event before the next frame. Only a paused picture waits.
    pub fn event_timeout(&self) -> Duration {
        match self.picture {
            Picture::Stale => Duration::ZERO,
            Picture::Rough => QUIET,
            Picture::Refined => Duration::MAX,
        }
    }

    /// The quality of the next frame.
    pub fn quality(&self) -> Quality {
        match self.picture != Picture::Stale || self.wants_screenshot {
            true => Quality::BEST,
            false => self.governor.quality(),
        }
    }

    /// Takes the time that the last frame cost, which sets the quality of those to come.
    pub fn took(&mut self, time: Duration) {
        if self.picture != Picture::Refined {
            self.governor.record(time);
        }
    }

    /// Moves on by the time since the last frame, and draws.
    pub fn frame(&mut self, elapsed: Duration) -> Result<Screen> {
        let (start, quality) = (Instant::now(), self.quality());
        let is_camera_moving = self.follow_keys(elapsed.min(LONGEST_STEP))?;
        let time_step = if self.is_paused { Duration::ZERO } else { elapsed.min(LONGEST_STEP) };
        let viewpoint =
            Viewpoint { camera: self.camera()?, size: self.size, strands: quality.strands };
        let times = self.live.step(time_step, viewpoint)?;
        let pose = start.elapsed().saturating_sub(times.skinning + times.guides + times.strands);

        let start = Instant::now();
        self.draw(quality)?;
        let (draw, settings) = (start.elapsed(), *self.renderer.settings());
        let drawn = [settings.width, settings.height];
        let mut screen = Screen::scaled(self.renderer.pixels(), drawn, self.size);
        let show = start.elapsed() - draw;
        if std::mem::take(&mut self.wants_screenshot) {
            let message = self.save(&screen).unwrap_or_else(|error| format!("{error:#}"));
            self.hud.notify(message);
        }
        self.hud.record([pose, times.skinning, times.guides, times.strands, draw, show], time_step);
        self.hud.draw(&mut screen, quality, &settings, &self.legend());
        screen.title = self.title();

        self.picture = match self.is_paused && !is_camera_moving {
            true if quality == Quality::BEST => Picture::Refined,
            true => Picture::Rough,
            false => Picture::Stale,
        };
        Ok(screen)
    }

    fn try_handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Press(key) if self.keys.press(key) => self.press(key)?,
            Event::Press(_) => {}
            Event::Release(key) => self.keys.release(key),
            Event::Blur => self.keys = Keys::default(),
            Event::Drag(pixels) => {
                let radians = pixels * vec2(-DRAG_TURN, DRAG_TURN) / self.size[1] as f32;
                self.orbit.turn(&self.shot()?, radians);
            }
            Event::Pan(pixels) => self.orbit.pan(&self.camera()?, self.size, pixels),
            Event::Scroll(notches) => self.orbit.zoom(notches * WHEEL_ZOOM),
            Event::Strike(pixel) => {
                let camera = self.camera()?;
                let direction = orbit::ray(&camera, self.size, pixel);
                self.live
                    .character_scene()?
                    .strike(Strike { direction, through: Some(camera.eye) })?;
            }
            Event::Resize(size) => {
                self.size = size.map(|side| side.max(1));
                self.hud.resize(self.size);
            }
        }
        Ok(())
    }

    fn press(&mut self, key: Key) -> Result<()> {
        match key {
            Key::F => self.live.toggle_fur()?,
            Key::I => self.live.toggle_idle()?,
            Key::G => self.live.next_wind()?,
            Key::B => self.shows_skeleton = !self.shows_skeleton,
            Key::C => self.shows_capsules = !self.shows_capsules,
            Key::H => self.hud.is_shown = !self.hud.is_shown,
            Key::P => self.is_paused = !self.is_paused,
            Key::Enter => self.wants_screenshot = true,
            Key::R => {
                self.live.restart()?;
                self.is_steered = false;
            }
            Key::W | Key::A | Key::S | Key::D => {
                self.live.start_walking()?;
                self.is_steered = true;
            }
            Key::X => {
                let usual = self.live.spec.push.unwrap_or(SceneSpec::PUSH) as f32;
                let speed = if self.keys.is_hurrying() { KNOCK_DOWN } else { usual };
                self.live.shove(orbit::on_floor(&self.camera()?, Vec2::Y) * speed)?;
            }
            Key::Space => {
                let direction = orbit::on_floor(&self.camera()?, Vec2::Y);
                self.live.character_scene()?.strike(Strike { direction, through: None })?;
            }
            _ => {
                let mut shots = SHOT_KEYS.iter().zip(&Shot::ALL);
                if let Some((_, &shot)) = shots.find(|shot| *shot.0 == key) {
                    self.live.set_shot(shot)?;
                    self.orbit = Orbit::default();
                }
            }
        }
        Ok(())
    }

    /// Applies the keys that are held, and says whether they move the camera.
    fn follow_keys(&mut self, elapsed: Duration) -> Result<bool> {
        // A tap that wakes a paused picture follows no time at all, and should still show.
        let seconds =
            if self.is_paused { elapsed.max(LONGEST_STEP / 5) } else { elapsed }.as_secs_f32();
        let (turn, zoom) = (self.keys.orbit(), self.keys.zoom());
        self.orbit.turn(&self.shot()?, turn * KEY_TURN * seconds);
        self.orbit.zoom(zoom * KEY_ZOOM * seconds);
        if self.is_steered {
            let way = orbit::on_floor(&self.camera()?, self.keys.stick());
            self.live.character_scene()?.steer(way, self.keys.is_hurrying());
        }
        self.keys.end_frame();
        Ok(turn != Vec2::ZERO || zoom != 0.0)
    }

    /// The scene's own camera.
    fn shot(&self) -> Result<Camera> {
        Ok(self.live.scene.picture()?.stage.camera)
    }

    fn camera(&self) -> Result<Camera> {
        Ok(self.orbit.camera(&self.shot()?, self.live.spec.size, self.size))
    }

    fn draw(&mut self, quality: Quality) -> Result<()> {
        let (camera, mut lines) = (self.camera()?, Vec::new());
        if let Some(scene) = self.live.scene.downcast::<CharacterScene>() {
            if self.shows_capsules {
                overlay::capsules(&scene.subject, camera.eye, &mut lines);
            }
            if self.shows_skeleton {
                overlay::skeleton(&scene.subject, &mut lines);
            }
        }
        let mut picture = self.live.scene.picture()?;
        picture.stage.camera = camera;
        picture.lines.append(&mut lines);
        // Widths are in pixels, and would grow as the picture is scaled up.
        picture.lines.iter_mut().for_each(|line| line.width *= quality.resolution);
        let usual = quality.settings(self.size, self.recording.supersample);
        self.renderer.set_settings(&self.live.scene.settings(usual))?;
        picture.draw(&mut self.renderer)?;
        Ok(())
    }

    /// Saves under the first name that is free, and says which.
    fn save(&self, screen: &Screen) -> Result<String> {
        let name = |number: u32| self.recording.out.join(format!("preview_{number:04}.png"));
        let path = name((0..u32::MAX).find(|&number| !name(number).exists()).unwrap_or(u32::MAX));
        write_png(&path, screen.size, &screen.rgba())?;
        Ok(format!("wrote {}", path.display()))
    }

    fn legend(&self) -> Vec<(&'static str, String)> {
        let spec = &self.live.spec;
        let switch = |name, is_on| format!("{name} {}", if is_on { "on" } else { "off" });
        vec![
            ("arrows", "orbit, or drag".into()),
            ("Q E", "zoom, or wheel".into()),
            ("1 2 3", format!("shot: {}", spec.shot.name())),
            ("WASD", "steer".into()),
            ("shift", "trot".into()),
            ("space", "strike".into()),
            ("X", "shove; shift fells".into()),
            ("F", switch("fur", spec.fur)),
            ("I", switch("idle", spec.idle)),
            ("G", format!("wind {:.1} m/s", spec.wind)),
            ("B", switch("skeleton", self.shows_skeleton)),
            ("C", switch("capsules", self.shows_capsules)),
            ("P", if self.is_paused { "play" } else { "pause" }.into()),
            ("R", "restart".into()),
            ("enter", "save a PNG".into()),
            ("H", "hide this".into()),
            ("esc", "close".into()),
        ]
    }

    fn title(&self) -> String {
        let (spec, [width, height]) = (&self.live.spec, self.size);
        let (scene, shot) = (spec.kind.name(), spec.shot.name());
        let paused = if self.is_paused { ", paused" } else { "" };
        format!("Furfiend: {scene}, {shot} shot, {width}x{height}{paused}")
    }
}

impl std::fmt::Debug for Viewer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Viewer").field("spec", &self.live.spec).finish_non_exhaustive()
    }
}
