//! `cargo xtask match`: from a folder of mocap to a steered character.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use furfiend_kit::export::Recorder;
use furfiend_kit::person::{Axis, JointNames};

use crate::demo::course::Course;
use crate::demo::load;
use crate::demo::mocap::{self, Figures, Library, Overrides, Session};
use crate::demo::motion::{self, Motion};
use crate::support::output::{self, write_atomically};

const MAX_SECONDS: f64 = 3600.0;
/// A character that is further behind than this on average, in centimetres, is not following.
const LOST: f32 = 50.0;

/// The flags of `cargo xtask match`.
#[derive(clap::Args, Debug)]
#[command(allow_negative_numbers = true)]
pub(super) struct Args {
    /// BVH, FBX or glTF files of one person, or folders that have BVH or FBX files at any depth
    #[arg(value_name = "FILE_OR_DIR", required_unless_present = "model")]
    paths: Vec<PathBuf>,
    /// A skinned glTF, VRM or FBX file to steer: by those files, or with none by its own loops
    #[arg(long, value_name = "FILE", conflicts_with = "gif")]
    model: Option<PathBuf>,
    /// How long to steer, up to an hour
    #[arg(long, value_name = "S", default_value = "60", value_parser = parse_seconds)]
    seconds: Duration,
    /// Chooses the stick's moves; the same seed gives the same motion
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Save the motion at 60 frames a second, in the units and axes of the takes, or on the --model
    #[arg(long, value_name = "FILE.bvh|FILE.glb")]
    out: Option<PathBuf>,
    /// Draw the motion, with the steered trajectory in orange and the animated one in blue
    #[arg(long, value_name = "FILE.gif", num_args = 0..=1, default_missing_value = "match.gif")]
    gif: Option<PathBuf>,
    /// Print {"foot_slide_cm_s", "follow_error_cm", "transitions_per_s", ...} instead of a table
    #[arg(long)]
    json: bool,
    /// The hips [default: where the legs meet]
    #[arg(long, value_name = "JOINT")]
    hips: Option<String>,
    /// The left ankle [default: from the anatomy]
    #[arg(long, value_name = "JOINT")]
    left_foot: Option<String>,
    /// The right ankle [default: from the anatomy]
    #[arg(long, value_name = "JOINT")]
    right_foot: Option<String>,
    /// The left wrist [default: from the anatomy]
    #[arg(long, value_name = "JOINT")]
    left_hand: Option<String>,
    /// The right wrist [default: from the anatomy]
    #[arg(long, value_name = "JOINT")]
    right_hand: Option<String>,
    /// A TOML file that corrects the anatomy; see docs/characters.md
    #[arg(long, value_name = "FILE.toml")]
    rig: Option<PathBuf>,
    /// The files' unit in metres, such as 0.01 [default: from the length of the legs]
    #[arg(long, value_name = "M", value_parser = parse_unit)]
    unit: Option<f32>,
    /// The files' up axis [default: from the way the legs point]
    #[arg(long, value_name = "AXIS", ignore_case = true, value_parser = axis())]
    up: Option<Axis>,
    /// Add no mirrored copies of the takes
    #[arg(long)]
    no_mirror: bool,
}

impl Args {
    fn open(&self) -> Result<Library> {
        let mut joints = JointNames::default();
        joints.hips = self.hips.clone();
        joints.feet = [self.left_foot.clone(), self.right_foot.clone()];
        joints.hands = [self.left_hand.clone(), self.right_hand.clone()];
        joints.corrections = load::corrections(self.rig.as_deref())?;
        let unit = self.unit.or(joints.corrections.unit);
        let mut overrides = Overrides::default();
        (overrides.joints, overrides.unit) = (joints, unit);
        (overrides.up, overrides.no_mirror) = (self.up, self.no_mirror);
        mocap::open(&self.paths, &overrides)
    }
}

/// Runs the command.
pub(super) fn run(args: &Args) -> Result<()> {
    let wants_glb =
        args.out.as_ref().map(|it| it.extension().is_some_and(|it| it.eq_ignore_ascii_case("glb")));
    ensure!(
        wants_glb.is_none_or(|it| it == args.model.is_some()),
        "--out writes a .glb file with --model, and a .bvh file without"
    );
    if let Some(path) = &args.model {
        return run_on_model(args, path);
    }
    let library = args.open()?;
    let session = Session::play(&library, args.seconds, args.seed)?;
    let poses = session.saved_poses()?;
    let figures = Figures::of(&library, &session.log, &poses);
    if figures.follow_error_cm > LOST {
        eprintln!(
            "warning: the character cannot keep up with the stick; it needs takes that stand, \
             walk at 1.3 m/s, run at 3.5 m/s, start, stop and turn"
        );
    }
    if figures.planted_share == 0.0 {
        eprintln!("warning: no foot is ever planted, so no slide could be measured");
    }
    if let Some(path) = &args.out {
        write_atomically(path, |file| Ok(file.write_all(session.bvh.as_bytes())?))?;
        eprintln!("wrote {}", path.display());
    }
    if let Some(path) = &args.gif {
        let gif = mocap::gif(&library, &session.log, &poses)?;
        write_atomically(path, |file| Ok(file.write_all(&gif)?))?;
        eprintln!("wrote {}", path.display());
    }
    if args.json {
        output::print_json(&figures)
    } else {
        output::print(|stdout| write_table(&library, &figures, stdout))
    }
}

/// Takes are measured on the actor too, with the same stick, since some figures are only theirs.
fn run_on_model(args: &Args, path: &Path) -> Result<()> {
    let mut model = load::load(Some(path), None, None)?;
    let mut all = serde_json::Map::new();
    let speeds = if args.paths.is_empty()
        || !motion::is_mocap(&motion::open(&args.paths, &Default::default(), None)?)?
    {
        Motion { clips: args.paths.clone(), ..Motion::default() }.prepare_to_steer(&mut model)?
    } else {
        let library = args.open()?;
        let session = Session::play(&library, args.seconds, args.seed)?;
        all = serde_json::from_value(serde_json::to_value(Figures::of(
            &library,
            &session.log,
            &session.saved_poses()?,
        ))?)?;
        motion::match_onto(library, &load::corrections(args.rig.as_deref())?, &mut model)?
    };
    let mut recorder = Recorder::new(&model, model.anatomy().floor)?;
    let course =
        Course { speeds, duration: args.seconds, time_step: mocap::FRAME, seed: args.seed };
    let figures = course.run(&model, |character| {
        Ok(args.out.iter().try_for_each(|_| recorder.push(&model, character))?)
    })?;
    if let Some(path) = &args.out {
        write_atomically(path, |file| {
            Ok(file.write_all(&recorder.glb(&model, "match", mocap::FRAME)?)?)
        })?;
        eprintln!("wrote {}", path.display());
    }
    all.append(&mut serde_json::from_value(serde_json::to_value(figures)?)?);
    if args.json {
        return output::print_json(&all);
    }
    output::print(|out| {
        all.iter()
            .filter_map(|(name, value)| Some((name, value.as_f64()?)))
            .try_for_each(|(name, value)| writeln!(out, "{name:<35}{value:>8.3}"))
    })
}

fn write_table(library: &Library, figures: &Figures, out: &mut dyn Write) -> io::Result<()> {
    let (database, body) = (library.locomotion.database.view(), &library.rig.body);
    let name = |joint: usize| &library.rig.skeleton.names()[joint];
    let hands = body.hands.map_or("none".into(), |hands| format!("{:?}", hands.map(name)));
    writeln!(out, "hips {:?}, feet {:?}, hands {hands}", name(body.hips), body.feet.map(name))?;
    writeln!(out, "unit {:.4} m, up {}", library.space.metre.recip(), library.space.up)?;
    writeln!(out, "{} clips, {} rows\n", database.clip_count(), database.row_count())?;
    for (what, value, unit) in [
        ("slide of planted feet", Some(figures.foot_slide_cm_s), "cm/s"),
        ("distance from the steered position", Some(figures.follow_error_cm), "cm"),
        ("transitions", Some(figures.transitions_per_s), "a second"),
        ("root correction", Some(100.0 * figures.root_correction_share), "% of the travel"),
        ("feet planted", Some(100.0 * figures.planted_share), "% of the time"),
        ("speed when asked for 0", figures.stand_speed_m_s, "m/s"),
        ("speed when asked for 1.3", figures.walk_speed_m_s, "m/s"),
        ("speed when asked for 3.5", figures.run_speed_m_s, "m/s"),
        ("angle from the stick", figures.facing_error_deg, "degrees"),
        ("worst change of the hips in 1/30 s", Some(figures.hips_change_m_s), "m/s"),
        ("lowest hips", Some(figures.lowest_hips_cm), "cm"),
    ] {
        if let Some(value) = value {
            writeln!(out, "{what:<35}{value:>8.2} {unit}")?;
        }
    }
    Ok(())
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 && seconds <= MAX_SECONDS => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err(format!("expected a number of seconds above 0 and at most {MAX_SECONDS}")),
    }
}

fn parse_unit(text: &str) -> Result<f32, &'static str> {
    let unit = text.parse().ok().filter(|unit| (1e-6..=1e3).contains(unit));
    unit.ok_or("expected the unit's length in metres, from 1e-6 to 1000")
}

fn axis() -> impl TypedValueParser<Value = Axis> {
    PossibleValuesParser::new(["x", "y", "z"]).map(|name| match &*name.to_lowercase() {
        "x" => Axis::X,
        "y" => Axis::Y,
        _ => Axis::Z,
    })
}
