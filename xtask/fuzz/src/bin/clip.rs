//! Opens a packed clip or a baked skeleton, and samples or poses it.

#![no_main]

use std::time::Duration;

use ff_rig::glam::Affine3A;
use ff_rig::{PackedClip, Playback, Pose, Skeleton};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let dice = &mut fuzz::Dice::new(seed);
    if dice.below(2) == 0 {
        return fuzzer_mutate(data, size, max_size);
    }
    fuzz::mutate_words(&mut data[..size], dice);
    size
});

fuzz_target!(|bytes: &[u8]| {
    fuzz::read(1, || PackedClip::from_bytes(bytes));
    let repaired = repaired(bytes);
    if let Some(skeleton) = fuzz::read(1, || Skeleton::from_bytes(&repaired)) {
        let mut model = vec![Affine3A::IDENTITY; skeleton.joint_count()];
        if skeleton.to_model(skeleton.rest(), &mut model).is_ok() {
            assert!(model.iter().all(Affine3A::is_finite));
        }
        assert_eq!(Skeleton::from_bytes(&skeleton.to_bytes().unwrap()), Ok(skeleton));
    }
    if let Some(clip) = fuzz::read(1, || PackedClip::from_bytes(&repaired)) {
        play(&clip);
    }
});

/// The bytes, with the length and the checksum that they ought to have.
fn repaired(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let length = bytes.len().max(20).next_multiple_of(16);
    bytes.resize(length, 0);
    bytes[16..20].copy_from_slice(&(length as u32).to_le_bytes());
    let checksum = crc32fast::hash(&bytes[16..]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

fn play(clip: &PackedClip) {
    let skeleton =
        Skeleton::from_bytes(include_bytes!("../../../../ff-rig/tests/rig/format-1.ffskel"))
            .unwrap();
    let (mut pose, mut weights) = (Pose::identity(skeleton.joint_count()), [0.0; 4]);
    for time in [
        Duration::ZERO,
        Duration::from_millis(710),
        clip.duration() / 3,
        clip.duration(),
        Duration::MAX,
    ] {
        for playback in [Playback::Clamp, Playback::Loop] {
            if clip.sample(&skeleton, time, playback, &mut pose).is_ok() {
                assert!(pose.translations.iter().chain(&pose.scales).all(|it| it.is_finite()));
                assert!(pose.rotations.iter().all(|it| it.is_finite()));
            }
            if clip.view().sample_weights(&[0.0; 4], time, playback, &mut weights).is_ok() {
                assert!(weights.iter().all(|it| it.is_finite()));
            }
        }
    }
}
