//! Times two ways of doing the same work, interleaved on one core.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result};
use cpu_time::ThreadTime;
use criterion::Criterion;
use serde::{Deserialize, Serialize};

use super::Args;

/// How long one side runs before the other takes its turn.
const TURN: Duration = Duration::from_millis(25);
/// Turns per side. Odd, so that the median is a measured value.
const ROUNDS: usize = 31;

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
    /// Our median CPU time per call, in nanoseconds.
    pub ours_ns: f64,
    /// The other side's median CPU time per call, in nanoseconds.
    pub theirs_ns: f64,
    /// Theirs over ours.
    pub ratio: f64,
}

/// Runs the contests that match the filter. Without `--json`, criterion reports on each side first.
pub(super) fn run_contests(contests: &[Contest], args: &Args) -> Result<Vec<Row>> {
    // On a thread of its own, so that the pinning does not pass to later work.
    let measure = || {
        if let Some(&core) = core_affinity::get_core_ids().unwrap_or_default().last() {
            core_affinity::set_for_current(core);
        }
        let chosen = contests.iter().filter(|contest| contest.name.contains(&args.filter));
        chosen.map(|contest| run_contest(contest, args)).collect()
    };
    std::thread::scope(|scope| scope.spawn(measure).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run_contest(contest: &Contest, args: &Args) -> Result<Row> {
    let mut sides = (contest.prepare)().with_context(|| format!("benchmark {}", contest.name))?;
    eprintln!("{}: {}", contest.name, sides.workload);
    if !args.json {
        report_with_criterion(contest.name, &mut sides);
    }
    let [ours_ns, theirs_ns] = interleave([&mut *sides.ours, &mut *sides.theirs]);
    Ok(Row {
        name: contest.name.into(),
        against: contest.against.into(),
        ours_ns,
        theirs_ns,
        ratio: theirs_ns / ours_ns,
    })
}

fn report_with_criterion(name: &str, sides: &mut Sides) {
    let mut criterion = Criterion::default()
        .output_directory(&crate::workspace::root().join("target/criterion"))
        .sample_size(10)
        .nresamples(10_000)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2));
    let mut group = criterion.benchmark_group(name);
    group.bench_function("ours", |bencher| bencher.iter(&mut sides.ours));
    group.bench_function("theirs", |bencher| bencher.iter(&mut sides.theirs));
    group.finish();
}

/// Each side's median time per call, in nanoseconds.
fn interleave(mut sides: [&mut dyn FnMut(); 2]) -> [f64; 2] {
    let calls = sides.each_mut().map(|side| calls_per_turn(side));
    let mut samples = [[0.0; ROUNDS]; 2];
    for round in 0..ROUNDS {
        for ((side, calls), samples) in sides.iter_mut().zip(calls).zip(&mut samples) {
            samples[round] = time(side, calls).as_nanos() as f64 / f64::from(calls);
        }
    }
    samples.map(|mut samples| *samples.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1)
}

fn calls_per_turn(side: &mut dyn FnMut()) -> u32 {
    // The first call pays for cold caches and untouched pages.
    side();
    let mut calls = 1;
    while calls < 1 << 30 && time(side, calls) < TURN {
        calls *= 2;
    }
    calls
}

/// CPU time, so that another process on the same core is not charged to either side.
fn time(side: &mut dyn FnMut(), calls: u32) -> Duration {
    let start = ThreadTime::now();
    for _ in 0..calls {
        side();
    }
    start.elapsed()
}
