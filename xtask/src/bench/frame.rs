//! One whole frame of the cat without drawing, against the same frame on the plain baselines.

use std::cell::RefCell;
use std::hint::black_box;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cpu_time::ThreadTime;
use ff_strands::FurInput;
use glam::{Affine3A, Quat, Vec3, vec3};

use super::contest::{self, Outcome, ROUNDS};
use super::{Args, Row, Sides};
use crate::baseline;
use crate::baseline::strands::{Interpolator, Solver};
use crate::cat::gaits::TROT;
use crate::cat::{self, Roamer, Roaming};
use crate::character::Character;
use crate::model::{Growth, Model};

/// The whole frame's name and what it is against, and then each stage's.
pub(super) const ROWS: [(&str, &str); 1 + STAGES] = [
    ("frame/cat", "the same frame on the plain baselines"),
    ("frame/cat/pose", "the same code, as it has no baseline"),
    ("frame/cat/skin", "per-vertex glam loop"),
    ("frame/cat/guides", "scalar solver testing all capsules"),
    ("frame/cat/strands", "scalar loop"),
];
const STAGES: usize = 4;

pub(super) const TIME_STEP: Duration = Duration::from_nanos(16_666_667);
/// In metres per second.
const WIND: Vec3 = vec3(-2.4, 0.0, -1.8);
/// Radians per second.
const TURN: f32 = 0.4;
/// The cat is in its stride by then.
const LEAD_IN_FRAMES: u32 = 150;
const CHECKED_FRAMES: u32 = 32;

/// The cat's assets.
pub(super) struct Cat {
    pub(super) model: Model,
    roaming: Roaming,
}

impl Cat {
    pub(super) fn new() -> Result<Self> {
        let model = cat::build(Some(Growth::FULL))?;
        Ok(Self { roaming: Roaming::new(&model)?, model })
    }

    /// One that trots in a circle, with its fur not yet stepped.
    pub(super) fn trotting(&self, character: Character) -> Result<Roamer> {
        let mut roamer = Roamer::new((&self.model, &self.roaming), character)?;
        (0..LEAD_IN_FRAMES).try_for_each(|_| self.pose(&mut roamer))?;
        Ok(roamer)
    }

    /// Motion matching, the clip, the idle, foot IK and the swinging parts.
    pub(super) fn pose(&self, roamer: &mut Roamer) -> Result<()> {
        let heading = Quat::from_rotation_y(TURN * roamer.character.time.as_secs_f32());
        roamer.pose((&self.model, &self.roaming), heading * Vec3::Z * TROT, TIME_STEP)?;
        roamer.controls.wind = roamer.walker.controller.root().rotation.inverse() * WIND;
        Ok(())
    }
}

/// One way of making the cat's frame.
trait Stages: Sized {
    const EACH: [fn(&mut Self, &Cat) -> Result<()>; STAGES];

    /// Makes a frame, and returns each stage's CPU time.
    fn frame(&mut self, cat: &Cat) -> Result<[Duration; STAGES]> {
        let (mut times, mut last) = ([Duration::ZERO; STAGES], ThreadTime::now());
        for (stage, time) in Self::EACH.into_iter().zip(&mut times) {
            stage(black_box(self), cat)?;
            let now = ThreadTime::now();
            *time = now.duration_since(std::mem::replace(&mut last, now));
        }
        Ok(times)
    }
}

impl Stages for Roamer {
    const EACH: [fn(&mut Self, &Cat) -> Result<()>; STAGES] = [
        |ours, cat| cat.pose(ours),
        |ours, cat| ours.character.skin(&cat.model),
        |ours, cat| ours.character.simulate_fur(&cat.model, &ours.controls, TIME_STEP),
        |ours, cat| ours.character.interpolate_fur(&cat.model),
    ];
}

/// The cat on the baselines.
struct Plain {
    roamer: Roamer,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    palette: Vec<Affine3A>,
    furs: Vec<(Solver, Interpolator)>,
}

impl Plain {
    fn new(cat: &Cat) -> Result<Self> {
        let (mesh, grooms) = (cat.model.skin.mesh(), cat.model.coats.iter().map(|it| &it.groom));
        Ok(Self {
            roamer: cat.trotting(Character::bare(&cat.model, 1)?)?,
            positions: mesh.positions.clone(),
            normals: mesh.normals.clone(),
            palette: Vec::new(),
            furs: grooms
                .map(|groom| (Solver::new(groom), Interpolator::new(groom.view())))
                .collect(),
        })
    }

    fn skin(&mut self, Cat { model, .. }: &Cat) -> Result<()> {
        let Self { roamer: Roamer { character, .. }, positions, normals, palette, .. } = self;
        baseline::mesh::skin(&model.skin, &character.model_pose, positions, normals, palette);
        Ok(ff_mesh::pose_capsules(&model.capsules, &character.model_pose, &mut character.capsules)?)
    }

    fn simulate(&mut self, cat: &Cat) -> Result<()> {
        let Roamer { character, controls, .. } = &self.roamer;
        let body = FurInput::new(&self.positions, &self.normals)
            .with_capsules(&character.capsules)
            .with_motion(controls.motion);
        for ((solver, _), coat) in self.furs.iter_mut().zip(&cat.model.coats) {
            let wind = controls.wind * cat.model.units_per_metre();
            solver.step(&coat.simulation.with_wind(wind), &body, TIME_STEP);
        }
        Ok(())
    }

    fn interpolate(&mut self, cat: &Cat) -> Result<()> {
        for ((solver, strands), coat) in self.furs.iter_mut().zip(&cat.model.coats) {
            strands.run(coat.groom.view(), &self.positions, &solver.points, &solver.axes);
        }
        Ok(())
    }
}

impl Stages for Plain {
    const EACH: [fn(&mut Self, &Cat) -> Result<()>; STAGES] =
        [|plain, cat| cat.pose(&mut plain.roamer), Self::skin, Self::simulate, Self::interpolate];
}

/// The rows that match the filter. The stages are timed within the frame, with the caches as the
/// other stages leave them.
pub(super) fn run(args: &Args) -> Result<Vec<Row>> {
    if !ROWS.iter().any(|(name, _)| args.picks(name)) {
        return Ok(Vec::new());
    }
    let outcomes = contest::in_place(|| measure(args)).context("benchmark frame/cat")?;
    let rows = ROWS.into_iter().zip(outcomes).filter(|((name, _), _)| args.picks(name));
    Ok(rows.map(|((name, against), outcome)| Row::new(name, against, outcome)).collect())
}

fn measure(args: &Args) -> Result<Vec<Outcome>> {
    let cat = Rc::new(Cat::new()?);
    let (mut ours, mut plain) = (cat.trotting(Character::new(&cat.model, 1)?)?, Plain::new(&cat)?);
    for _ in 0..CHECKED_FRAMES {
        ours.frame(&cat)?;
        plain.frame(&cat)?;
    }
    check_agreement(&ours.character, &plain)?;

    let grooms = || cat.model.coats.iter().map(|coat| coat.groom.view());
    let workload = format!(
        "the generated cat, steered into a trot in wind: {} joints, {} vertices, {} guides and {} \
         render strands",
        cat.model.rest.len(),
        plain.positions.len(),
        grooms().map(|groom| groom.guide_count()).sum::<usize>(),
        grooms().map(|groom| groom.strand_count()).sum::<usize>(),
    );
    let logs = [Log::default(), Log::default()];
    let sides =
        Sides { workload, ours: side(ours, &cat, &logs[0]), theirs: side(plain, &cat, &logs[1]) };
    let mut outcomes = vec![contest::time(ROWS[0].0, sides, args, contest::cpu_time, ROUNDS)];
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

fn side(mut stages: impl Stages + 'static, cat: &Rc<Cat>, log: &Log) -> Box<dyn FnMut()> {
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
