//! `cargo xtask render`: draws a scene as PNG frames, and as a GIF if asked.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::value_parser;
use ff_raster::RenderSettings;

use super::model_flags::ModelFlags;
use crate::demo::motion::Motion;
use crate::demo::recording::Recording;
use crate::demo::saving::Saving;
use crate::demo::scenes::{self, Scene, SceneKind, SceneSpec};
use crate::demo::stage::Shot;
use crate::support::output::write_atomically;

/// How many levels a textured pixel of `--gif` may stray, to make the file smaller.
const GIF_LOSS: u32 = 4;
/// Over an hour at the usual rate. More is surely a slip, which would fill the disk.
const MAX_FRAMES: i64 = 100_000;
const MAX_COUNT: i64 = 1_000;

/// The flags of `cargo xtask render`.
#[derive(clap::Parser, Clone, Debug)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// What happens
    #[arg(long, value_enum, default_value = "idle")]
    pub scene: SceneKind,
    /// How many cats the crowd scene has [default: 100]
    #[arg(long, value_parser = value_parser!(u16).range(1..=MAX_COUNT))]
    pub count: Option<u16>,
    /// The shove at 1 s, as the speed that it gives a person in m/s: 1 staggers, 4 fells [default: 1]
    #[arg(long, value_name = "SPEED", value_parser = number_in(0.0..=50.0))]
    pub push: Option<f64>,
    /// Which way the shove pushes: 0 is forward, 90 to the character's left [default: 0]
    #[arg(long, value_name = "DEGREES", value_parser = number_in(-3600.0..=3600.0))]
    pub direction: Option<f64>,
    /// Where the camera stands
    #[arg(long, value_enum, default_value = "full")]
    pub shot: Shot,
    /// How many frames to draw
    #[arg(long, default_value = "1", value_parser = value_parser!(u32).range(1..=MAX_FRAMES))]
    pub frames: u32,
    /// Frames per second
    #[arg(long, default_value = "20", value_parser = number_in(0.01..=10_000.0))]
    pub fps: f64,
    /// The seed of the idle and of the fur
    #[arg(long, default_value = "1")]
    pub seed: u64,
    /// Wind speed in metres per second, for a character of the cat's size; negative blows the other way
    #[arg(long, default_value = "1.5", value_parser = number_in(-100.0..=100.0))]
    pub wind: f64,
    /// The fraction of the render strands to grow; fewer are drawn wider
    #[arg(long, default_value = "1", value_parser = number_in(0.0..=8.0))]
    pub strands: f64,
    /// Draw the bare skin
    #[arg(long)]
    pub no_fur: bool,
    /// Leave out the idle: breath, blink, weight shift, ears and tail
    #[arg(long)]
    pub no_idle: bool,
    /// The picture's size in pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "960x540", value_parser = size)]
    pub size: [u32; 2],
    /// Samples per pixel along each axis
    #[arg(long, default_value = "2", value_parser = value_parser!(u32).range(1..=4))]
    pub supersample: u32,
    /// Worker threads; the picture does not depend on it [default: one per core]
    #[arg(long, value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The folder for frame_0000.png and so on
    #[arg(long, value_name = "DIR", default_value = "out")]
    pub out: PathBuf,
    /// Also write the frames as a looping GIF
    #[arg(long, value_name = "FILE")]
    pub gif: Option<PathBuf>,
    /// Also write the model with a clip of all the frames, in metres, with Y up and the floor at 0
    #[arg(long, value_name = "FILE.glb")]
    pub save: Option<PathBuf>,
    /// Which character.
    #[command(flatten)]
    pub character: ModelFlags,
    /// The clip to loop, by name or by index from 0 [default: the rest pose]
    #[arg(long, value_name = "NAME")]
    pub clip: Option<String>,
    /// Files or folders of clips or motion capture, on any skeleton, to walk by, to get up by, or to take --clip from
    #[arg(long, value_name = "FILE_OR_DIR", num_args = 1..)]
    pub clips: Vec<PathBuf>,
    /// The loops to walk and run by [default: picked by their motion]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub gaits: Vec<String>,
    /// The loop to stand in between walks [default: picked by its motion]
    #[arg(long, value_name = "NAME")]
    pub stand: Option<String>,
}

impl Args {
    /// The scene that the flags describe.
    pub fn scene_spec(&self) -> SceneSpec {
        let Self { scene: kind, count, shot, size, seed, wind, strands, push, direction, .. } =
            *self;
        let (fur, idle) = (!self.no_fur, !self.no_idle);
        let (files, clip) = (self.character.files(), self.clip.clone());
        let motion = Motion {
            clips: self.clips.clone(),
            gaits: self.gaits.clone(),
            stand: self.stand.clone(),
        };
        SceneSpec {
            motion,
            kind,
            count,
            shot,
            size,
            seed,
            wind,
            strands,
            fur,
            idle,
            files,
            clip,
            push,
            direction,
        }
    }

    /// The frames that the flags ask for.
    pub fn recording(&self) -> Recording {
        let Self { frames, fps, size, supersample, threads, .. } = *self;
        Recording { frames, fps, size, supersample, threads, out: self.out.clone() }
    }
}

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    let has_one = !matches!(args.scene, SceneKind::Ik | SceneKind::Crowd);
    ensure!(
        has_one || args.save.is_none(),
        "--save needs a scene with one character, and {} is not one",
        args.scene.name()
    );
    let mut saving =
        args.save.as_ref().map(|_| Saving::new(args.scene.name(), args.frames, args.fps));
    let watch =
        |scene: &mut dyn Scene| saving.as_mut().map_or(Ok(()), |saving| saving.watch(scene));
    let recording = args.recording();
    let seconds =
        recording.write_frames(|| scenes::build(&args.scene_spec()), watch)?.as_secs_f32();
    let plural = if args.frames == 1 { "" } else { "s" };
    eprintln!("wrote {} frame{plural} to {} in {seconds:.1} s", args.frames, args.out.display());
    if let Some((path, saving)) = args.save.as_ref().zip(saving) {
        write_atomically(path, |file| Ok(file.write_all(&saving.finish()?)?))?;
        eprintln!("wrote {}", path.display());
    }
    if let Some(path) = &args.gif {
        let gif = recording.written_frames()?.encode(GIF_LOSS)?;
        write_atomically(path, |file| Ok(file.write_all(&gif)?))?;
        eprintln!("wrote {}", path.display());
    }
    Ok(())
}

fn number_in(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let sides = text.split_once(['x', 'X', '×']);
    let size = sides.and_then(|(width, height)| {
        Some([width.trim().parse().ok()?, height.trim().parse().ok()?])
    });
    match size {
        None => Err("expected a width and a height in pixels, such as 960x540".into()),
        Some([0, _] | [_, 0]) => Err("an image cannot have a width or height of zero".into()),
        Some(size) if size.iter().any(|&side| side > RenderSettings::MAX_SIDE) => {
            Err(format!("an image is at most {} pixels a side", RenderSettings::MAX_SIDE))
        }
        Some(size) => Ok(size),
    }
}
