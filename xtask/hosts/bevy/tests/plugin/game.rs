//! An app with no window, stepped by hand.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};

use bevy::camera::RenderTarget;
use bevy::log::tracing_subscriber::{self, util::SubscriberInitExt};
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::settings::WgpuSettings;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_furfiend::prelude::*;

use crate::pixels::Pixels;

pub(crate) const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 30);
/// Only a failure waits this long.
const TIMEOUT: Duration = Duration::from_secs(300);
/// Assets in a folder of this name reload when they change.
pub(crate) const WATCHED: &str = "watched";
const CAT_GROOMS: [&str; 3] = ["coat.ffgroom", "ruff.ffgroom", "whiskers.ffgroom"];

/// The folder with the exported cat and its reference pictures. Screenshots go there too.
pub(crate) fn exported() -> PathBuf {
    std::env::var_os("FF_EXPORT").expect("run these by `cargo xtask test --hosts bevy`").into()
}

pub(crate) fn cat() -> PathBuf {
    exported().join("cat.glb")
}

/// An empty folder of a test's own, with the cat in it.
pub(crate) fn scratch(name: &str) -> PathBuf {
    let folder = exported().join(name);
    std::fs::remove_dir_all(&folder).ok();
    std::fs::create_dir(&folder).unwrap();
    std::fs::copy(cat(), folder.join("cat.glb")).unwrap();
    folder
}

/// Long, wide and few: fur that is quick to draw, and stands well clear of the skin.
pub(crate) const SHAGGY: &str = "version = 1\n[[groom]]\nname = 'shag'\nguide_count = 300\nstrand_count = 3000\n\
    points_per_guide = 4\nlength = 0.07\nlift = 1.2\nroot_width = 0.008\ntip_width = 0.005\nskin_colour = false\n\
    root_colour = 0.5\ntip_colour = 0.5\n";

/// A real file, or `None` after saying that it is skipped.
pub(crate) fn data(relative: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("FF_DATA").filter(|folder| !folder.is_empty());
    if folder.is_none() {
        std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped {relative}: set FF_DATA\n").as_bytes(),
        )
        .unwrap();
    }
    let path = Path::new(&folder?).join(relative);
    assert!(path.exists(), "FF_DATA is set, but {} does not exist", path.display());
    Some(path)
}

/// The cat and, with data, the Fox and the wolf.
pub(crate) fn animals() -> Vec<PathBuf> {
    let others = ["gltf/Fox.glb", "characters/animals/q_Wolf.glb"].into_iter().filter_map(data);
    [cat()].into_iter().chain(others).collect()
}

/// The warnings and errors of all the tests, since a process has one log.
static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct LogWriter;

impl std::io::Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        eprint!("{}", String::from_utf8_lossy(bytes));
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// The lines of the log that have all of these words.
pub(crate) fn logged(words: &[&str]) -> Vec<String> {
    let log = String::from_utf8_lossy(&LOG.lock().unwrap()).into_owned();
    log.lines()
        .filter(|line| words.iter().all(|word| line.contains(word)))
        .map(Into::into)
        .collect()
}

#[derive(Deref, DerefMut)]
pub(crate) struct Game {
    #[deref]
    app: App,
    screen: Handle<Image>,
}

impl Game {
    /// With no GPU. Its assets are in `folder`.
    pub(crate) fn blind(folder: &Path, set_up: impl FnOnce(&mut App)) -> Self {
        Self::new(folder, None, set_up)
    }

    /// Its cameras draw to a picture of this size, once it is [ready](Self::wait_until_ready).
    pub(crate) fn drawn(folder: &Path, size: [u32; 2], set_up: impl FnOnce(&mut App)) -> Self {
        Self::new(folder, Some(size), set_up)
    }

    fn new(folder: &Path, size: Option<[u32; 2]>, set_up: impl FnOnce(&mut App)) -> Self {
        static LOGGING: Once = Once::new();
        LOGGING.call_once(|| {
            tracing_subscriber::fmt()
                .with_max_level(Level::WARN)
                .with_ansi(false)
                .with_writer(|| LogWriter)
                .finish()
                .init();
        });
        let mut gpu = WgpuSettings::default();
        gpu.backends.take_if(|_| size.is_none());
        let plugins = DefaultPlugins
            .set(AssetPlugin {
                file_path: folder.display().to_string(),
                watch_for_changes_override: Some(folder.ends_with(WATCHED)),
                ..default()
            })
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin {
                render_creation: gpu.into(),
                synchronous_pipeline_compilation: true,
                ..default()
            })
            .disable::<WinitPlugin>()
            .disable::<LogPlugin>()
            .disable::<bevy::app::TerminalCtrlCHandlerPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, FurfiendPlugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        let [width, height] = size.unwrap_or([1, 1]);
        let screen = Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None);
        let screen = app.world_mut().add_asset(screen);
        app.insert_resource(Screen(screen.clone())).add_observer(aim_at_screen);
        set_up(&mut app);
        while app.plugins_state() == bevy::app::PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();
        Self { app, screen }
    }

    /// Spawns a file's first scene.
    pub(crate) fn spawn(&mut self, file: &Path, components: impl Bundle) -> Entity {
        let name = PathBuf::from(file.file_name().unwrap());
        let scene = self.world().load_asset(GltfAssetLabel::Scene(0).from_asset(name));
        self.world_mut().spawn((WorldAssetRoot(scene), components)).id()
    }

    pub(crate) fn cat_fur(&self) -> Fur {
        Fur::new(CAT_GROOMS.map(|name| self.world().load_asset(name)))
    }

    pub(crate) fn shaggy_fur(&mut self) -> Fur {
        let file = bevy_furfiend::kit::GroomFile::parse(SHAGGY.as_bytes(), "".as_ref()).unwrap();
        Fur::new([self.world_mut().add_asset(Groom::from(file))])
    }

    /// Where a joint of a character's model is in the world.
    pub(crate) fn joint(&self, character: Entity, joint: usize) -> Vec3 {
        self.get::<GlobalTransform>(self.get::<Character>(character).joint(joint).unwrap())
            .translation()
    }

    pub(crate) fn model(&self, character: Entity) -> &bevy_furfiend::kit::Model {
        self.get::<Character>(character).model().unwrap()
    }

    /// The meshes that draw a character's strands.
    pub(crate) fn strands(&self, character: Entity) -> Vec<Entity> {
        let is_strands = |it: &Entity| {
            self.world().get::<Name>(*it).is_some_and(|name| name.starts_with("Strands of"))
        };
        self.get::<Children>(character).iter().filter(is_strands).collect()
    }

    pub(crate) fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub(crate) fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub(crate) fn all<C: Component>(&mut self) -> Vec<Entity> {
        self.world_mut().query_filtered::<Entity, With<C>>().iter(self.app.world()).collect()
    }

    pub(crate) fn set_time_step(&mut self, time_step: Duration) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(time_step));
    }

    pub(crate) fn play(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.update());
    }

    /// Runs a frame, and gives a character's phase.
    pub(crate) fn next_phase(
        &mut self,
        character: Entity,
    ) -> bevy_furfiend::kit::ff_kinematics::physical::BalancePhase {
        self.update();
        self.get::<Character>(character).phase()
    }

    /// Runs frames, with the clock stopped, until something is so.
    pub(crate) fn wait(&mut self, what: &str, is_so: impl Fn(&mut Self) -> bool) {
        let (start, clock) =
            (Instant::now(), self.world_mut().remove_resource::<TimeUpdateStrategy>().unwrap());
        self.set_time_step(Duration::ZERO);
        self.update();
        while !is_so(self) {
            assert_eq!(self.should_exit(), None, "the renderer has stopped");
            assert!(start.elapsed() < TIMEOUT, "gave up waiting for {what}");
            std::thread::sleep(Duration::from_millis(30));
            self.update();
        }
        self.insert_resource(clock);
    }

    /// Waits for every character, and fails if one does.
    pub(crate) fn wait_until_ready(&mut self) {
        self.wait("the characters", |game| {
            let characters =
                game.all::<Character>().into_iter().map(|it| game.get::<Character>(it));
            characters.inspect(|it| assert_eq!(it.error(), None)).all(Character::is_ready)
        });
    }

    /// A software GPU is slow, so cameras draw only when they are asked to.
    pub(crate) fn set_drawing(&mut self, is_active: bool) {
        let mut cameras = self.world_mut().query::<&mut Camera>();
        cameras
            .iter_mut(self.world_mut())
            .for_each(|camera| camera.into_inner().is_active = is_active);
    }

    /// As [`capture`](Self::capture), and saves the picture.
    pub(crate) fn screenshot(&mut self, name: &str) -> Pixels {
        let pixels = self.capture();
        pixels.save(&format!("bevy-{name}"));
        pixels
    }

    /// Lets new entities and assets reach the renderer, with the clock stopped.
    pub(crate) fn flush(&mut self) {
        let frames = std::cell::Cell::new(0);
        self.wait("three frames", |_| frames.replace(frames.get() + 1) == 2);
    }

    /// Runs one frame, and gives what it drew.
    pub(crate) fn capture(&mut self) -> Pixels {
        if self.all::<Camera>().iter().all(|&camera| !self.get::<Camera>(camera).is_active) {
            self.flush();
        }
        let taken = Arc::new(Mutex::new(None));
        let (keep, screenshot) = (taken.clone(), Screenshot::image(self.screen.clone()));
        self.world_mut().spawn(screenshot).observe(move |shot: On<ScreenshotCaptured>| {
            *keep.lock().unwrap() = Some(Pixels::of(shot.image.clone()));
        });
        self.set_drawing(true);
        self.update();
        self.set_drawing(false);
        self.wait("a screenshot", |_| taken.lock().unwrap().is_some());
        assert_eq!(logged(&["ERROR", "bevy_render"]), [""; 0]);
        taken.lock().unwrap().take().unwrap()
    }
}

#[derive(Resource)]
struct Screen(Handle<Image>);

/// Has each camera draw to the screen's image, and only when it is asked to.
fn aim_at_screen(added: On<Add<Camera3d>>, screen: Res<Screen>, mut commands: Commands) {
    let target = RenderTarget::from(screen.0.clone());
    commands.entity(added.entity).insert((target, Camera { is_active: false, ..default() }));
}
