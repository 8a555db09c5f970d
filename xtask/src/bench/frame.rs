//! One whole frame of the cat without drawing, against the same frame on the plain baselines.
//!
//! With AVX2, a ratio under 4 for the whole frame is a regression.

use std::cell::RefCell;
use std::hint::black_box;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cpu_time::ThreadTime;
use ff_strands::FurInput;
use furfiend_kit::{Character, Model};
use glam::{Affine3A, Vec3};

use super::baseline::strands::{Interpolator, Solver};
use super::contest::{self, Outcome, ROUNDS};
use super::trotter::{self, TIME_STEP, Trotter};
use super::{Options, Row, Sides, baseline};

/// The whole frame's name and what it is against, and then each stage's.
pub(super) const ROWS: [(&str, &str); 1 + STAGES] = [
    ("frame/cat", "the same frame on the plain baselines"),
    ("frame/cat/pose", "the same code, as it has no baseline"),
    ("frame/cat/skin", "per-vertex glam loop"),
    ("frame/cat/guides", "scalar solver that culls capsules by guide"),
    ("frame/cat/strands", "scalar loop"),
];
const WORK: [&str; 1 + STAGES] = [
    "a whole frame of the trotting cat at full detail, without drawing",
    "in that frame: motion matching, the clip, the idle, foot IK and the springs",
    "in that frame: the skin and the capsules",
    "in that frame: the roots and the guides",
    "in that frame: the render strands",
];
const STAGES: usize = 4;

const CHECKED_FRAMES: u32 = 32;

/// One way of making the cat's frame.
trait Stages: Sized {
    const EACH: [fn(&mut Self, &Model) -> Result<()>; STAGES];

    /// Makes a frame, and returns each stage's CPU time.
    fn frame(&mut self, cat: &Model) -> Result<[Duration; STAGES]> {
        let (mut times, mut last) = ([Duration::ZERO; STAGES], ThreadTime::now());
        for (stage, time) in Self::EACH.into_iter().zip(&mut times) {
            stage(black_box(self), cat)?;
            let now = ThreadTime::now();
            *time = now.duration_since(std::mem::replace(&mut last, now));
        }
        Ok(times)
    }
}

impl Stages for Trotter {
    const EACH: [fn(&mut Self, &Model) -> Result<()>; STAGES] = [
        |ours, cat| ours.pose(cat),
        |ours, cat| Ok(ours.character.skin(cat)?),
        |ours, cat| Ok(ours.character.simulate_fur(cat, &ours.controls, TIME_STEP)?),
        |ours, cat| Ok(ours.character.interpolate_fur(cat)?),
    ];
}

/// The cat on the baselines.
struct Plain {
    trotter: Trotter,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    palette: Vec<Affine3A>,
    furs: Vec<(Solver, Interpolator)>,
}

impl Plain {
    fn new(cat: &Model) -> Result<Self> {
        let (mesh, grooms) = (cat.skin.mesh(), cat.coats.iter().map(|it| &it.groom));
        Ok(Self {
            trotter: Trotter::new(cat, Character::bare(cat, 1)?)?,
            positions: mesh.positions.clone(),
            normals: mesh.normals.clone(),
            palette: Vec::new(),
            furs: grooms
                .map(|groom| (Solver::new(groom), Interpolator::new(groom.view())))
                .collect(),
        })
    }

    fn skin(&mut self, model: &Model) -> Result<()> {
        let Self { trotter: Trotter { character, .. }, positions, normals, palette, .. } = self;
        baseline::mesh::skin(&model.skin, &character.model_pose, positions, normals, palette);
        Ok(ff_mesh::pose_capsules(&model.capsules, &character.model_pose, &mut character.capsules)?)
    }

    fn simulate(&mut self, cat: &Model) -> Result<()> {
        let Trotter { character, controls, .. } = &self.trotter;
        let body = FurInput::new(&self.positions, &self.normals)
            .with_capsules(&character.capsules)
            .with_motion(controls.motion);
        for ((solver, _), coat) in self.furs.iter_mut().zip(&cat.coats) {
            let wind = controls.wind * cat.metre;
            solver.step(&coat.simulation.with_wind(wind), &body, TIME_STEP);
        }
        Ok(())
    }

    fn interpolate(&mut self, cat: &Model) -> Result<()> {
        for ((solver, strands), coat) in self.furs.iter_mut().zip(&cat.coats) {
            strands.run(coat.groom.view(), &self.positions, &solver.points, &solver.axes);
        }
        Ok(())
    }
}

impl Stages for Plain {
    const EACH: [fn(&mut Self, &Model) -> Result<()>; STAGES] =
        [|plain, cat| plain.trotter.pose(cat), Self::skin, Self::simulate, Self::interpolate];
}

/// The rows that match the filter. The stages are timed within the frame, with the caches as the
/// other stages leave them.
pub(super) fn run(options: &Options) -> Result<Vec<Row>> {
    if !ROWS.iter().any(|(name, _)| options.picks(name)) {
        return Ok(Vec::new());
    }
    let outcomes = contest::in_place(|| measure(options)).context("benchmark frame/cat")?;
    let row = |(((name, against), work), outcome): ((_, &str), _)| Row {
        work: work.into(),
        ..Row::new(name, against, outcome)
    };
    Ok(ROWS
        .into_iter()
        .zip(WORK)
        .zip(outcomes)
        .map(row)
        .filter(|row| options.picks(&row.name))
        .collect())
}

fn measure(options: &Options) -> Result<Vec<Outcome>> {
    let cat = Rc::new(trotter::cat()?);
    let (mut ours, mut plain) = (Trotter::new(&cat, Character::new(&cat, 1)?)?, Plain::new(&cat)?);
    for _ in 0..CHECKED_FRAMES {
        ours.frame(&cat)?;
        plain.frame(&cat)?;
    }
    check_agreement(&ours.character, &plain)?;

    let grooms = || cat.coats.iter().map(|coat| coat.groom.view());
    let workload = format!(
        "the generated cat, steered into a trot in wind: {} joints, {} vertices, {} guides and {} \
         render strands",
        cat.rest.len(),
        plain.positions.len(),
        grooms().map(|groom| groom.guide_count()).sum::<usize>(),
        grooms().map(|groom| groom.strand_count()).sum::<usize>(),
    );
    let logs = [Log::default(), Log::default()];
    let sides =
        Sides { workload, ours: side(ours, &cat, &logs[0]), theirs: side(plain, &cat, &logs[1]) };
    let mut outcomes = vec![contest::time(ROWS[0].0, sides, options, contest::cpu_time, ROUNDS)];
    outcomes.extend((0..STAGES).map(|stage| {
        Outcome::timed(logs.each_ref().map(|log| {
            contest::median(
                log.borrow().iter().map(|times| times[stage].as_nanos() as f64).collect(),
            )
        }))
    }));
    Ok(outcomes)
}

/// The stages' times in every frame of one side.
type Log = Rc<RefCell<Vec<[Duration; STAGES]>>>;

fn side(mut stages: impl Stages + 'static, cat: &Rc<Model>, log: &Log) -> Box<dyn FnMut()> {
    let (cat, log) = (cat.clone(), log.clone());
    Box::new(move || log.borrow_mut().push(stages.frame(&cat).expect("the trot has been stepped")))
}

fn check_agreement(ours: &Character, plain: &Plain) -> Result<()> {
    let share_apart = |ours: &[Vec3], theirs: &[Vec3], tolerance: f32| {
        let close = ours.iter().zip(theirs).filter(|(a, b)| a.abs_diff_eq(**b, tolerance));
        1.0 - close.count() as f64 / theirs.len() as f64
    };
    ensure!(
        share_apart(ours.surface.positions(), &plain.positions, 1e-5) == 0.0,
        "the skins differ"
    );
    for (fur, (_, strands)) in ours.furs.iter().zip(&plain.furs) {
        // Rounding can decide whether a point grazes a capsule, so a few may go their own way.
        let apart = share_apart(fur.points(), &strands.points, 1e-4);
        ensure!(apart < 2e-3, "{:.2}% of the render strands' points differ", 100.0 * apart);
    }
    Ok(())
}
