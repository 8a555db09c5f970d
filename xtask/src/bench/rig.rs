//! The benchmarks of `ff-rig`.

use std::hint::black_box;

use anyhow::{Result, ensure};
use ff_rig::{Playback, Retarget};

use super::baseline::clips::Plain;
use super::{Contest, Sides, clips};
use crate::demo::cat;

const PLAIN: &str = "rows of keys and glam's slerp";

pub(super) const CONTESTS: &[Contest] = &[
    Contest { name: "rig/sample", against: PLAIN, prepare: clips::sample::<Plain> },
    Contest { name: "rig/sample-packed", against: PLAIN, prepare: clips::sample_packed::<Plain> },
    Contest { name: "rig/blend", against: "a plain glam loop", prepare: clips::blend::<Plain> },
    Contest { name: "rig/crowd", against: PLAIN, prepare: clips::crowd::<Plain> },
    Contest {
        name: "retarget/pose",
        against: "three of our forward-kinematics passes",
        prepare: retarget,
    },
];

/// Onto the same rig every joint has a counterpart, which is the most work that there can be.
fn retarget() -> Result<Sides> {
    let cat = cat::build(None)?;
    let (retarget, mut source) = (Retarget::new(&cat.rig, &cat.rig)?, cat.skeleton.rest().clone());
    let clip = &cat.clips[cat.find_clip("trot")?];
    clip.sample(&cat.skeleton, clip.duration() / 3, Playback::Clamp, &mut source)?;
    let (mut target, mut scratch, pose) = (source.clone(), retarget.scratch(), source.clone());
    retarget.pose(&source, &mut target, &mut scratch)?;
    let (mut model, mut retargeted) = (cat.rest.clone(), cat.rest.clone());
    cat.skeleton.to_model(&source, &mut model)?;
    cat.skeleton.to_model(&target, &mut retargeted)?;
    let agree = cat
        .anatomy()
        .legs
        .iter()
        .filter_map(|leg| leg.end)
        .all(|paw| model[paw].abs_diff_eq(retargeted[paw], 0.01));
    ensure!(agree, "the cat's paws are not where they were");
    Ok(Sides {
        workload: format!("one pose of the cat's {} joints onto the same rig", model.len()),
        ours: Box::new(move || {
            retarget
                .pose(black_box(&source), black_box(&mut target), &mut scratch)
                .expect("the pose is valid")
        }),
        theirs: Box::new(move || {
            let (parents, ff_rig::Pose { translations, rotations, scales }) =
                (cat.skeleton.parents(), &pose);
            for _ in 0..3 {
                ff_kinematics::local_to_model(
                    black_box(parents),
                    translations,
                    rotations,
                    scales,
                    black_box(&mut model),
                )
                .expect("the pose is valid");
            }
        }),
    })
}
