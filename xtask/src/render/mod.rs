//! `cargo xtask render`: draws a scene as PNG frames, and as a GIF if asked.

pub(crate) mod animation;
mod args;
pub(crate) mod lettering;
mod picture;
mod shot;

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ff_raster::{RenderSettings, Renderer};
use indicatif::{ProgressBar, ProgressStyle};

pub use args::Args;
pub use picture::Picture;
pub use shot::{Shot, Stage};

use crate::output::write_atomically;
use crate::scenes::{self, Scene};
use animation::Reel;

/// Sets a scene up from the flags.
pub type Build = fn(&Args) -> Result<Box<dyn Scene>>;

/// How many levels a textured pixel of `--gif` may stray, to make the file smaller.
const GIF_LOSS: u32 = 4;

impl Args {
    /// When a frame is drawn. Steps are differences of these, so that their rounding does not add up.
    pub fn time_of(&self, frame: u32) -> Duration {
        Duration::from_secs_f64(f64::from(frame) / self.fps)
    }

    /// Runs `work` on as many threads as `--threads` asks for.
    pub(crate) fn on_threads<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into());
        threads.build().context("cannot start the worker threads")?.install(work)
    }

    fn path_of(&self, frame: u32) -> PathBuf {
        self.out.join(format!("frame_{frame:04}.png"))
    }
}

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    let seconds = write_frames(args, scenes::build)?.as_secs_f32();
    let plural = if args.frames == 1 { "" } else { "s" };
    eprintln!("wrote {} frame{plural} to {} in {seconds:.1} s", args.frames, args.out.display());
    if let Some(path) = &args.gif {
        let gif = written_frames(args)?.encode(GIF_LOSS)?;
        write_atomically(path, |file| Ok(file.write_all(&gif)?))?;
        eprintln!("wrote {}", path.display());
    }
    Ok(())
}

/// Draws the frames into `args.out` with a progress bar, and says how long that took.
pub(crate) fn write_frames(args: &Args, build: Build) -> Result<Duration> {
    let progress = Progress::new(args.frames)?;
    film_scene(args, build, |frame, rgba| {
        write_png(&args.path_of(frame), args.size, rgba)?;
        progress.advance();
        Ok(())
    })?;
    progress.bar.finish_and_clear();
    Ok(progress.bar.elapsed())
}

/// The frames in `args.out`. They are read back one at a time, so a long film needs no more memory.
pub(crate) fn written_frames(args: &Args) -> Result<Reel<impl Fn(u32) -> Result<Vec<u8>>>> {
    Reel::new(args.size, args.fps, args.frames, |frame| {
        let path = args.path_of(frame);
        read_png(&path, args.size).with_context(|| format!("cannot read {} back", path.display()))
    })
}

/// Draws each frame that `args` asks for, and hands its number and sRGB RGBA8 pixels to `take`.
pub fn film(args: &Args, take: impl FnMut(u32, &[u8]) -> Result<()> + Send) -> Result<()> {
    film_scene(args, scenes::build, take)
}

/// As [`film`], of the scene that `build` sets up.
pub fn film_scene(
    args: &Args,
    build: Build,
    mut take: impl FnMut(u32, &[u8]) -> Result<()> + Send,
) -> Result<()> {
    let [width, height] = args.size;
    let mut renderer =
        Renderer::new(&RenderSettings::new(width, height).with_supersample(args.supersample))?;
    args.on_threads(|| {
        let mut scene = build(args)?;
        renderer.set_settings(&scene.settings(*renderer.settings()))?;
        for frame in 0..args.frames {
            if frame > 0 {
                scene
                    .step(args.time_of(frame) - args.time_of(frame - 1))
                    .with_context(|| format!("frame {frame}"))?;
            }
            take(frame, scene.picture()?.draw(&mut renderer)?)?;
        }
        Ok(())
    })
}

/// The RGBA8 pixels of a file from [`write_png`].
fn read_png(path: &Path, [width, height]: [u32; 2]) -> Result<Vec<u8>> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path)?)).read_info()?;
    let mut rgb = vec![0; width as usize * height as usize * 3];
    ensure!(reader.output_buffer_size() == Some(rgb.len()), "it has changed since it was written");
    reader.next_frame(&mut rgb)?;
    Ok(rgb.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, 255]).collect())
}

/// Saves sRGB RGBA8 pixels as an opaque PNG.
pub fn write_png(path: &Path, [width, height]: [u32; 2], rgba: &[u8]) -> Result<()> {
    let mut rgb = Vec::new();
    rgb.try_reserve_exact(rgba.len() / 4 * 3)
        .with_context(|| format!("not enough memory to save a picture of {width}x{height}"))?;
    rgb.extend(rgba.as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]));
    write_atomically(path, |file| {
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&rgb)?;
        Ok(writer.finish()?)
    })
}

/// A bar on a terminal, and a line for each tenth of the work in a log.
struct Progress {
    bar: ProgressBar,
    frames: u64,
}

impl Progress {
    fn new(frames: u32) -> Result<Self> {
        let style = ProgressStyle::with_template("frame {pos}/{len} {wide_bar} {eta} left")?;
        let bar = ProgressBar::new(frames.into()).with_style(style);
        bar.tick();
        Ok(Self { bar, frames: frames.into() })
    }

    fn advance(&self) {
        self.bar.inc(1);
        let done = self.bar.position();
        if self.bar.is_hidden() && done.is_multiple_of(self.frames.div_ceil(10)) {
            eprintln!("frame {done}/{}", self.frames);
        }
    }
}
