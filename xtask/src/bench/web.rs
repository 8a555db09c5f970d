//! The npm package under Node.js: against the same step natively, and against three.js.
//!
//! `hosts/web/bench/main.ts` holds the other sides, and times as many calls as it is asked to. A ratio under
//! 0.4 against native code is a regression, and so is one under 3 against `AnimationMixer`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ff_strands::gpu::{Layout, Texel};
use ff_strands::{Groom, SimulationSettings};
use furfiend_kit::{Coat, Hosted, HostedFur, HostedInput, Model};
use glam::Vec3;

use super::contest::{self, ROUNDS};
use super::{Options, Outcome, Row};
use crate::demo::playground;
use crate::support::{data, npm, tools, workspace};

const NATIVE: &str = "the same natively";
pub(super) const ROWS: [(&str, &str); 5] = [
    ("web/step-bare", NATIVE),
    ("web/step", NATIVE),
    ("web/blend", "three.js's `AnimationMixer`"),
    ("web/blend-sparse", "three.js's `AnimationMixer`"),
    ("web/retarget", "three.js's `SkeletonUtils`"),
];
const TIME_STEP: Duration = Duration::from_micros(16_667);
/// The frames after which both sides must be in the same place.
const CHECKED_FRAMES: usize = 120;

pub(super) fn run(options: &Options) -> Result<Vec<Row>> {
    let chosen = Vec::from_iter(ROWS.into_iter().filter(|(name, _)| options.picks(name)));
    if chosen.is_empty() || tools::require(tools::FOR_WEB).is_err() {
        let skipped = || Outcome::Skipped {
            skipped: "`cargo xtask web` names the tools that are missing".into(),
        };
        return Ok(chosen
            .into_iter()
            .map(|(name, against)| Row::new(name, against, skipped()))
            .collect());
    }
    let cat = workspace::target().join("web/bench");
    npm::build()?;
    npm::run(&mut npm::tool("tsc --project bench"))?;
    playground::write_cat(&cat)?;
    let row =
        |(name, against)| measure(name, against, &cat).with_context(|| format!("benchmark {name}"));
    // Node.js inherits the core that this is pinned to.
    contest::in_place(|| chosen.into_iter().map(row).collect())
}

fn measure(name: &str, against: &str, cat: &Path) -> Result<Row> {
    let node = std::cell::RefCell::new(Node::start(name, cat)?);
    let (work, place): (String, [f32; 3]) = serde_json::from_str(&node.borrow_mut().line()?)?;
    eprintln!("{name}: {work}");
    let mut ours = |calls| node.borrow_mut().time("ours", calls).expect("Node.js answers");
    let times = if against == NATIVE {
        let mut native = Native::new(cat, name == "web/step")?;
        (0..CHECKED_FRAMES).try_for_each(|_| native.step())?;
        let gap = native.input.to_world.translation.distance(place.into());
        ensure!(gap < 1e-3, "the two cats are {gap} m apart");
        let mut step = || native.step().expect("it has been stepped");
        contest::interleave([&mut ours, &mut |calls| contest::cpu_time(&mut step, calls)], ROUNDS)
    } else {
        let mut theirs = |calls| node.borrow_mut().time("theirs", calls).expect("Node.js answers");
        contest::interleave([&mut ours, &mut theirs], ROUNDS)
    };
    Ok(Row { work, ..Row::new(name, against, Outcome::timed(times)) })
}

struct Node {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Node {
    fn start(name: &str, cat: &Path) -> Result<Self> {
        let animals = data::folder().map(|folder| folder.join("characters/animals"));
        let mut node = Command::new("node");
        node.arg(npm::folder().join("build/main.js")).arg(name).arg(cat).args(animals);
        let mut child = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().context("Node.js has no output")?);
        Ok(Self { child, output })
    }

    fn line(&mut self) -> Result<String> {
        let mut line = String::new();
        ensure!(self.output.read_line(&mut line)? > 0, "Node.js stopped");
        Ok(line)
    }

    fn time(&mut self, side: &str, calls: u32) -> Result<Duration> {
        writeln!(self.child.stdin.as_mut().context("Node.js has no input")?, "{side} {calls}")?;
        Ok(Duration::from_micros(self.line()?.trim().parse()?))
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.child.wait().ok();
    }
}

/// The cat trotting in a circle, as the kit steps it for any engine.
struct Native {
    model: Model,
    body: Hosted,
    fur: Option<(HostedFur, Vec<Texel>)>,
    input: HostedInput,
    frames: u32,
}

impl Native {
    fn new(folder: &Path, has_fur: bool) -> Result<Self> {
        let mut model = Model::open(folder.join("cat.glb"))?;
        model.fit_footing()?;
        model.pick_loops()?;
        for name in ["coat", "ruff", "whiskers"].into_iter().filter(|_| has_fur) {
            let groom = Groom::from_bytes(&fs::read(folder.join(format!("{name}.ffgroom")))?)?;
            model.wear(Coat::new(
                name,
                groom,
                SimulationSettings::default().scaled(model.metre),
            ))?;
        }
        let room = model.coats.iter().map(|coat| Layout::Texture.frame_len(&coat.groom)).max();
        let fur = Some(HostedFur::new(&model)?).zip(room.map(|room| vec![[0; 4]; room]));
        let mut input = HostedInput::default();
        (input.idle, input.feet, input.springs) = (true, true, true);
        Ok(Self { body: Hosted::new(&model, 1)?, model, fur, input, frames: 0 })
    }

    fn step(&mut self) -> Result<()> {
        let Self { model, body, fur, input, frames } = self;
        let (sin, cos) = (0.01 * f64::from(*frames)).sin_cos();
        (*frames, input.velocity) =
            (*frames + 1, Some(1.5 * Vec3::new(sin as f32, 0.0, cos as f32)));
        body.animate(model, input, TIME_STEP)?;
        body.rays.iter_mut().for_each(|ray| ray.hit = Some((ray.origin.with_y(0.0), Vec3::Y)));
        let moved = input.to_world * body.finish(model, input, TIME_STEP)?;
        let (_, rotation, translation) = moved.to_scale_rotation_translation();
        input.to_world =
            glam::Affine3A::from_rotation_translation(rotation.normalize(), translation);
        let Some((fur, table)) = fur else { return Ok(()) };
        fur.pose.clone_from(&body.pose);
        fur.skin(model)?;
        fur.set_detail(model, 0.0)?;
        fur.step(model, input.to_world, Vec3::ZERO, body.ground(), TIME_STEP)?;
        for coat in 0..model.coats.len() {
            std::hint::black_box(fur.character.write_fur_table(
                model,
                coat,
                Layout::Texture,
                table,
            )?);
        }
        Ok(())
    }
}
