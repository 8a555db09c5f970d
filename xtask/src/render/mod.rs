//! `cargo xtask render`: draws a scene as PNG frames, and as a GIF if asked.

pub(crate) mod animation;
mod args;
mod picture;
mod shot;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use ff_raster::{RenderSettings, Renderer};
use indicatif::{ProgressBar, ProgressStyle};

pub use args::Args;
pub use picture::Picture;
pub use shot::{Shot, Stage};

use crate::output::write_atomically;
use crate::scenes;
use animation::Animation;

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    let progress = Progress::new(args.frames)?;
    let mut animation = None;
    film(args, |frame, rgba| {
        write_png(&args.out.join(format!("frame_{frame:04}.png")), args.size, rgba)?;
        if args.gif.is_some() {
            let animation = match &mut animation {
                Some(animation) => animation,
                None => animation.insert(Animation::new(args.size, args.fps, rgba)?),
            };
            animation.push(rgba)?;
        }
        progress.advance();
        Ok(())
    })?;
    progress.bar.finish_and_clear();

    let (plural, seconds) =
        (if args.frames == 1 { "" } else { "s" }, progress.bar.elapsed().as_secs_f32());
    eprintln!("wrote {} frame{plural} to {} in {seconds:.1} s", args.frames, args.out.display());
    if let (Some(path), Some(animation)) = (&args.gif, animation) {
        write_atomically(path, |file| Ok(file.write_all(&animation.finish()?)?))?;
        eprintln!("wrote {}", path.display());
    }
    Ok(())
}

/// Draws each frame that `args` asks for, and hands its number and sRGB RGBA8 pixels to `take`.
pub fn film(args: &Args, mut take: impl FnMut(u32, &[u8]) -> Result<()> + Send) -> Result<()> {
    let [width, height] = args.size;
    let mut renderer =
        Renderer::new(RenderSettings::new(width, height).with_supersample(args.supersample))?;
    let threads = rayon::ThreadPoolBuilder::new().num_threads(args.threads.unwrap_or(0).into());
    threads.build().context("cannot start the worker threads")?.install(|| {
        let mut scene = scenes::build(args)?;
        // Steps are differences of whole times, so that their rounding does not add up.
        let time = |frame: u32| Duration::from_secs_f64(f64::from(frame) / args.fps);
        for frame in 0..args.frames {
            if frame > 0 {
                scene
                    .step(time(frame) - time(frame - 1))
                    .with_context(|| format!("frame {frame}"))?;
            }
            take(frame, scene.picture()?.draw(&mut renderer)?)?;
        }
        Ok(())
    })
}

/// Saves sRGB RGBA8 pixels as an opaque PNG.
pub fn write_png(path: &Path, [width, height]: [u32; 2], rgba: &[u8]) -> Result<()> {
    let rgb: Vec<u8> = rgba.as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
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
