//! The slowest frame of FABRIK with limits, when its target jumps.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use ff_kinematics::fabrik::{FabrikSettings, Joint, Posture, Structure};
use glam::Vec3;

use super::{Contest, Sides};

pub(super) const CONTESTS: &[Contest] = &[Contest {
    name: "ik/fabrik-limits",
    against: "our slowest call at the default budget",
    prepare,
}];

const BONES: usize = 8;
const CONE: f32 = 0.6;
const BUDGET: u32 = 30;
const JUMPS: usize = 200;
/// Between two jumps.
const FRAMES: usize = 60;

/// Scattered around the base, and so many out of reach of the cones, which is the slowest case.
fn targets() -> impl Iterator<Item = Vec3> {
    let steps = Vec3::new(0.819_173, 0.671_044, 0.549_7);
    (1..=JUMPS).map(move |jump| (steps * jump as f32).fract() * 2.0 - 1.0)
}

/// Plays every jump. Gives the call with the most iterations, to be repeated, and how many arrived.
fn slowest(settings: FabrikSettings) -> Result<(Box<dyn FnMut()>, usize)> {
    let points = Vec::from_iter((0..=BONES).map(|joint| Vec3::Y * 0.2 * joint as f32));
    let chain = Structure::<BONES>::from_points(&points, Joint::cone(CONE))?;
    let (mut posture, mut calls, mut arrivals) = (Posture::new(&chain), Vec::new(), 0);
    for target in targets() {
        for _ in 0..FRAMES {
            let before = posture.clone();
            let report = posture.solve(&chain, target, &settings)?;
            calls.push((report.iterations, before, target));
            if report.arrived {
                arrivals += 1;
                break;
            }
        }
    }
    let (_, before, target) =
        calls.into_iter().max_by_key(|call| call.0).context("there are no calls")?;
    let call = move || {
        posture.clone_from(&before);
        black_box(posture.solve(&chain, black_box(target), &settings).is_ok());
    };
    Ok((Box::new(call), arrivals))
}

fn prepare() -> Result<Sides> {
    let (ours, budgeted) = slowest(FabrikSettings::default().with_max_iterations(BUDGET))?;
    let (theirs, usual) = slowest(FabrikSettings::default())?;
    ensure!(
        budgeted + JUMPS / 100 >= usual,
        "only {budgeted} arrive on a budget, and {usual} without"
    );
    let workload = format!(
        "the slowest call for {BONES} cones, over {JUMPS} jumps of the target, at {BUDGET} iterations a \
         call; {budgeted} arrive within {FRAMES} frames, and {usual} at the default"
    );
    Ok(Sides { workload, ours, theirs })
}
