//! Retargeting and gaits, on a built person and on hostile input. `xtask` tries them on real rigs.

use std::f32::consts::TAU;
use std::sync::LazyLock;
use std::time::Duration;

use ff_rig::glam::{Affine3A, Quat, Vec3};
use ff_rig::*;
use proptest::prelude::*;

use crate::common::config;
use crate::creature::person;
use crate::extremes::{finite_or_untouched, number, pose_of, time};

const JOINTS: usize = 22;

fn rig(placement: Affine3A) -> SolverRig {
    let anatomy = person().anatomy(placement, &Corrections::default()).unwrap();
    SolverRig::new(person().build(placement).0, anatomy).unwrap()
}

/// One stands along Y in metres, and the other along Z in centimetres.
static RIGS: LazyLock<[SolverRig; 2]> = LazyLock::new(|| {
    let z_up = Affine3A::from_rotation_x(TAU / 4.0) * Affine3A::from_scale(Vec3::splat(100.0));
    [Affine3A::IDENTITY, z_up].map(rig)
});

/// A stride of so many `milliseconds`, with its feet `hover` above the floor.
fn gait(name: &str, milliseconds: u64, hover: f32) -> Clip {
    let pose = |key: u8| {
        let mut pose = RIGS[0].skeleton().rest().clone();
        pose.translations[0].y += hover;
        for (leg, lag) in RIGS[0].anatomy().legs.iter().zip([0.0, 0.5]) {
            let (sin, cos) = (TAU * (f32::from(key) / 24.0 + lag)).sin_cos();
            for (joint, angle) in leg.articulation().zip([-0.3 * sin, 0.9 * cos.max(0.0)]) {
                pose.rotations[joint] = Quat::from_rotation_x(angle);
            }
        }
        pose
    };
    let poses = Vec::from_iter((0..=24).map(pose));
    Clip::from_poses(name, &poses, Duration::from_millis(milliseconds)).unwrap()
}

static WALK: LazyLock<Clip> = LazyLock::new(|| gait("walk", 1_000, 0.0));
static RETARGET: LazyLock<Retarget> = LazyLock::new(|| Retarget::new(&RIGS[0], &RIGS[1]).unwrap());
static GAITS: LazyLock<Gaits> = LazyLock::new(|| Gaits::new(&RIGS[0], None, [&*WALK]).unwrap());
static PACKED: LazyLock<PackedClip> =
    LazyLock::new(|| PackedClip::new(&WALK, RIGS[0].skeleton(), &PackSettings::default()).unwrap());

#[test]
fn a_loop_that_misses_the_floor_is_a_gait_only_if_its_name_says_so() {
    for (name, gaits) in [("Run", 2), ("Take 2", 1)] {
        let picked = Gaits::pick(&RIGS[0], &[WALK.clone(), gait(name, 400, 0.2)]).unwrap();
        assert_eq!(picked.gaits().len(), gaits, "{}", picked.describe());
    }
}

#[test]
fn no_step_allocates() {
    let ([small, large], retarget, gaits) = (&*RIGS, &*RETARGET, &*GAITS);
    let [mut pose, mut spare] = [(); 2].map(|()| small.skeleton().rest().clone());
    let (mut target, mut own) =
        (large.skeleton().rest().clone(), large.own_skeleton().rest().clone());
    let [mut source_model, mut model] =
        [small, large].map(|it| it.skeleton().model_rest().unwrap());
    let (mut scratch, mut goals) = (retarget.scratch(), [Vec3::ZERO; 2]);
    let allocations = allocation_counter::measure(|| {
        gaits.sample(&[0.7], 0.3, Duration::ZERO, &mut pose, &mut spare).unwrap();
        small.skeleton().to_model(&pose, &mut source_model).unwrap();
        retarget.pose(&pose, &mut target, &mut scratch).unwrap();
        retarget.goals(&source_model, &mut goals).unwrap();
        large.skeleton().to_model(&target, &mut model).unwrap();
        large.own_pose(&mut model, &mut own).unwrap();
        large.pose(&own, &mut target).unwrap();
    });
    assert_eq!((allocations.count_total, own.rotations.len()), (0, JOINTS));
    assert!((goals[0] - goals[1]).z.abs() > 10.0, "the feet are level with each other: {goals:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, ..config() })]

    #[test]
    fn retargeting(pose in pose_of(JOINTS), joint in 0..JOINTS, value in number()) {
        let ([small, large], mut scratch) = (&*RIGS, RETARGET.scratch());
        let rest = large.skeleton().rest();
        finite_or_untouched(rest, |target| RETARGET.pose(&pose, target, &mut scratch));
        finite_or_untouched(rest, |target| large.pose(&pose, target));
        finite_or_untouched(&pose, |target| RETARGET.pose(small.skeleton().rest(), target, &mut scratch));

        for fault in [Affine3A::from_translation(Vec3::X * value), Affine3A::from_scale(Vec3::splat(value))] {
            let (mut model, mut goals) = (small.skeleton().model_rest()?, [Vec3::ZERO; 2]);
            model[joint] *= fault;
            RETARGET.goals(&model, &mut goals).ok();
            prop_assert!(goals.iter().all(|goal| goal.is_finite()), "{goals:?}");
            finite_or_untouched(small.own_skeleton().rest(), |own| small.own_pose(&mut model, own));
        }
    }

    #[test]
    fn gaits_and_packed_clips(
        pose in pose_of(JOINTS),
        mut spare in pose_of(JOINTS),
        weights in prop::collection::vec(number(), 0..3),
        (phase, time) in (number(), time()),
    ) {
        finite_or_untouched(&pose, |pose| GAITS.sample(&weights, phase, time, pose, &mut spare));
        for playback in [Playback::Loop, Playback::Clamp] {
            finite_or_untouched(&pose, |pose| PACKED.sample(RIGS[0].skeleton(), time, playback, pose));
        }
    }
}
