//! `cargo xtask ik`: solves a file of inverse-kinematics cases.

mod scenario;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ff_kinematics::SolveReport;
use ff_kinematics::fabrik::{FabrikSettings, Posture};
use glam::Vec3;

pub use scenario::{HingeFrames, Scenario};

use crate::output;

/// The flags of `cargo xtask ik`.
#[derive(clap::Args, Debug)]
pub struct Args {
    /// A JSON file with `base`, `bones` and `cases`, each of which has a `target`
    file: PathBuf,
    /// How near the tip must come to the target, in the file's units
    #[arg(long, default_value_t = 0.01, allow_negative_numbers = true)]
    tolerance: f32,
    /// Print only an array with, for each case, the solved world direction of each bone
    #[arg(long)]
    json: bool,
}

/// One solved case.
#[derive(Clone, Debug)]
pub struct Solution {
    /// Each bone's unit direction, in world space.
    pub directions: Vec<Vec3>,
    /// What the solver achieved.
    pub report: SolveReport,
}

/// Runs the command.
pub fn run(args: &Args) -> Result<()> {
    let tolerance = args.tolerance;
    ensure!(
        tolerance.is_finite() && tolerance > 0.0,
        "--tolerance must be above 0, not {tolerance}"
    );
    let scenario = Scenario::read(&args.file)?;
    let solutions = solve(&scenario, HingeFrames::Levelled, tolerance)
        .with_context(|| format!("cannot solve {}", args.file.display()))?;
    if args.json {
        let arrays = |case: &Solution| case.directions.iter().map(Vec3::to_array).collect();
        return output::print_json(&solutions.iter().map(arrays).collect::<Vec<Vec<_>>>());
    }

    let reports = || solutions.iter().map(|solution| solution.report);
    let (solved, cases) =
        (reports().filter(|case| case.residual <= tolerance).count(), solutions.len());
    ensure!(cases > 0, "{} has no cases", args.file.display());
    let rate = 100.0 * solved as f64 / cases as f64;
    let mean = reports().map(|case| f64::from(case.iterations)).sum::<f64>() / cases as f64;
    let most = reports().map(|case| case.iterations).max().unwrap_or(0);
    let worst = reports().map(|case| case.residual).fold(0.0, f32::max);
    output::print(|out| {
        writeln!(out, "success rate: {rate:.1}% ({solved} of {cases} within {tolerance})")?;
        writeln!(out, "iterations: {mean:.1} on average, {most} at most")?;
        writeln!(out, "worst residual: {worst:.6}")
    })
}

/// Solves every case from the rest pose.
pub fn solve(scenario: &Scenario, frames: HingeFrames, tolerance: f32) -> Result<Vec<Solution>> {
    let structure = scenario.structure::<{ Scenario::MAX_BONES }>(frames)?;
    // A little inside the tolerance, so that a tip rebuilt from printed directions is within it too.
    let settings = FabrikSettings::default()
        .with_tolerance(0.9 * tolerance)
        .with_stall_threshold(0.01 * tolerance);
    let mut posture = Posture::new(&structure);
    let solve_case = |(case, target)| {
        posture.reset(&structure);
        let report = posture.solve(&structure, target, &settings);
        let report = report.with_context(|| format!("case {case}"))?;
        let directions = posture.segments(&structure).map(|bone| bone.direction).collect();
        Ok(Solution { directions, report })
    };
    scenario.targets().enumerate().map(solve_case).collect()
}
