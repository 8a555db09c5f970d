//! Times two ways of doing the same work, interleaved on one core.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cpu_time::ProcessTime;
use criterion::Criterion;
use serde::{Deserialize, Serialize};

/// How long one side runs before the other takes its turn.
const TURN: Duration = Duration::from_millis(25);
/// Turns per side. Odd, so that the median is a measured value.
pub(super) const ROUNDS: usize = 31;

/// Which benchmarks to run, and how.
#[derive(Clone, Debug)]
pub struct Options {
    /// Only those whose names contain this are run.
    pub filter: String,
    /// Whether to leave out criterion's report on each side.
    pub ratios_only: bool,
}

impl Options {
    pub(super) fn picks(&self, name: &str) -> bool {
        name.contains(&self.filter)
    }
}

/// One benchmark: our code against another way of doing the same work.
#[derive(Clone, Copy, Debug)]
pub struct Contest {
    /// Such as `mesh/skin`.
    pub name: &'static str,
    /// What the other side is, in a few words.
    pub against: &'static str,
    /// Builds the workload, and fails unless both sides give the same answer on it.
    pub prepare: fn() -> Result<Sides>,
}

/// The two sides of a [`Contest`]. One call does one unit of work.
pub struct Sides {
    /// What the work is, with its size, and whether it is real or generated.
    pub workload: String,
    /// Our side.
    pub ours: Box<dyn FnMut()>,
    /// The other side.
    pub theirs: Box<dyn FnMut()>,
}

impl fmt::Debug for Sides {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sides").field("workload", &self.workload).finish_non_exhaustive()
    }
}

/// The result of a [`Contest`].
#[derive(Debug, Deserialize, Serialize)]
pub struct Row {
    /// The contest's name.
    pub name: String,
    /// What the other side is.
    pub against: String,
    /// What the work is. It is empty for a row that was skipped.
    #[serde(default)]
    pub work: String,
    /// In JSON its fields are the row's own.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// For a row whose own side does ten times the work of the other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub growth: Option<Growth>,
}

impl Row {
    pub(super) fn new(name: &str, against: &str, outcome: Outcome) -> Self {
        Self {
            name: name.into(),
            against: against.into(),
            work: String::new(),
            outcome,
            growth: None,
        }
    }
}

/// What ten times the work takes, over what the work itself does.
#[derive(Debug, Deserialize, Serialize)]
pub struct Growth {
    /// Our time over theirs.
    pub time: f64,
    /// Our bytes over theirs.
    pub memory: f64,
    /// What ten times the work holds on the heap.
    pub ours_bytes: usize,
    /// What the work itself holds.
    pub theirs_bytes: usize,
}

/// What came of a [`Contest`].
#[derive(Debug, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Outcome {
    /// Both sides ran.
    Timed {
        /// Our median time per call, in nanoseconds.
        ours_ns: f64,
        /// The other side's median time per call, in nanoseconds.
        theirs_ns: f64,
        /// Theirs over ours.
        ratio: f64,
    },
    /// The other side is not on this machine.
    Skipped {
        /// What is missing.
        skipped: String,
    },
}

impl Outcome {
    pub(super) fn timed([ours_ns, theirs_ns]: [f64; 2]) -> Self {
        Self::Timed { ours_ns, theirs_ns, ratio: theirs_ns / ours_ns }
    }
}

/// The error with which [`Contest::prepare`] says that the other side is not on this machine.
#[derive(Debug)]
pub struct Skipped(pub String);

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Skipped {}

/// Times some calls of a side.
type Clock = fn(&mut dyn FnMut(), u32) -> Duration;

/// Runs the contests that match the filter. Criterion may report on each side first.
pub(super) fn run_contests(contests: &[Contest], options: &Options) -> Result<Vec<Row>> {
    // On a thread of its own, so that the pinning does not pass to later work.
    let measure = || {
        pin_to_one_core();
        run_chosen(contests, options, cpu_time)
    };
    std::thread::scope(|scope| scope.spawn(measure).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs `work` on one core, as the only thread of a rayon pool, so that its jobs run in place.
pub(super) fn in_place<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
        pin_to_one_core();
        work()
    })
}

fn pin_to_one_core() {
    if let Some(&core) = core_affinity::get_core_ids().unwrap_or_default().last() {
        core_affinity::set_for_current(core);
    }
}

/// Like [`run_contests`], for sides that use several cores. Other work on the machine spoils it.
pub(super) fn run_in_wall_time(contests: &[Contest], options: &Options) -> Result<Vec<Row>> {
    run_chosen(contests, options, wall_time)
}

fn run_chosen(contests: &[Contest], options: &Options, clock: Clock) -> Result<Vec<Row>> {
    let chosen = contests.iter().filter(|contest| options.picks(contest.name));
    let row = |contest: &Contest| {
        run_contest(contest, options, clock).with_context(|| format!("benchmark {}", contest.name))
    };
    chosen.map(row).collect()
}

fn run_contest(contest: &Contest, options: &Options, clock: Clock) -> Result<Row> {
    let (work, outcome) = match (contest.prepare)() {
        Ok(sides) => (sides.workload.clone(), time(contest.name, sides, options, clock, ROUNDS)),
        Err(error) => (String::new(), Outcome::Skipped { skipped: error.downcast::<Skipped>()?.0 }),
    };
    Ok(Row { work, ..Row::new(contest.name, contest.against, outcome) })
}

/// Says what the work is, and times it in so many turns a side.
pub(super) fn time(
    name: &str,
    mut sides: Sides,
    options: &Options,
    clock: Clock,
    rounds: usize,
) -> Outcome {
    eprintln!("{name}: {}", sides.workload);
    if !options.ratios_only {
        report_with_criterion(name, &mut sides);
    }
    let Sides { ours, theirs, .. } = &mut sides;
    Outcome::timed(interleave(
        [&mut |calls| clock(ours, calls), &mut |calls| clock(theirs, calls)],
        rounds,
    ))
}

fn report_with_criterion(name: &str, sides: &mut Sides) {
    let mut criterion = Criterion::default()
        .output_directory(&crate::support::workspace::root().join("target/criterion"))
        .sample_size(10)
        .nresamples(10_000)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2));
    let mut group = criterion.benchmark_group(name);
    group.bench_function("ours", |bencher| bencher.iter(&mut sides.ours));
    group.bench_function("theirs", |bencher| bencher.iter(&mut sides.theirs));
    group.finish();
}

/// Makes so many calls of a side, and returns the time that they took.
type Timed<'a> = &'a mut dyn FnMut(u32) -> Duration;

/// Each side's median time per call, in nanoseconds.
pub(super) fn interleave(mut sides: [Timed<'_>; 2], rounds: usize) -> [f64; 2] {
    let calls = sides.each_mut().map(|side| calls_per_turn(side));
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        for ((side, calls), samples) in sides.iter_mut().zip(calls).zip(&mut samples) {
            samples.push(side(calls).as_nanos() as f64 / f64::from(calls));
        }
    }
    samples.map(median)
}

pub(super) fn median(mut samples: Vec<f64>) -> f64 {
    let middle = samples.len() / 2;
    *samples.select_nth_unstable_by(middle, f64::total_cmp).1
}

fn calls_per_turn(side: Timed<'_>) -> u32 {
    // The first call pays for cold caches and untouched pages.
    side(1);
    let mut calls = 1;
    while calls < 1 << 30 && side(calls) < TURN {
        calls *= 2;
    }
    calls
}

/// CPU time, so that another process on the same core is not charged to either side. It is the
/// whole process's, so that a side cannot hide work in a thread.
pub(super) fn cpu_time(side: &mut dyn FnMut(), calls: u32) -> Duration {
    let start = ProcessTime::now();
    (0..calls).for_each(|_| side());
    start.elapsed()
}

fn wall_time(side: &mut dyn FnMut(), calls: u32) -> Duration {
    let start = Instant::now();
    (0..calls).for_each(|_| side());
    start.elapsed()
}
