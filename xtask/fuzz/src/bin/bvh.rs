//! Reads BVH, samples its clip, and writes and reads it again.

#![no_main]

use std::time::Duration;

use ff_rig::glam::Vec3;
use ff_rig::{Bvh, BvhSettings, Playback, Pose, write_bvh};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    fuzz::mutate_text(data, size, max_size, seed)
});

fuzz_target!(|bytes: &[u8]| {
    let converted = BvhSettings::default().with_unit(0.01).with_file_up(Vec3::Z);
    let settings = if bytes.len().is_multiple_of(4) { converted } else { BvhSettings::default() };
    let text = str::from_utf8(bytes).ok().filter(|_| bytes.len().is_multiple_of(3));
    let read = || match text {
        Some(text) => Bvh::from_text(text, &settings),
        None => Bvh::from_bytes_with(bytes, &settings),
    };
    let Some(bvh) = fuzz::read(8, read) else { return };
    bvh.warnings.iter().for_each(|warning| fuzz::assert_printable(warning));
    sample(&bvh, Duration::MAX, Playback::Loop);
    let times = [Duration::ZERO, bvh.frame_time / 3, bvh.clip.duration()];
    round_trip(&bvh, &times.map(|time| sample(&bvh, time, Playback::Clamp)));
});

fn sample(bvh: &Bvh, time: Duration, playback: Playback) -> Pose {
    let mut pose = bvh.skeleton.rest().clone();
    bvh.clip.sample(&bvh.skeleton, time, playback, &mut pose).unwrap();
    assert!(pose.translations.iter().chain(&pose.scales).all(|vector| vector.is_finite()));
    assert!(pose.rotations.iter().all(|rotation| rotation.is_normalized()));
    pose
}

/// Whatever is written must read back as the same joints in the same poses.
fn round_trip(bvh: &Bvh, poses: &[Pose]) {
    let second = Duration::from_secs(1);
    let Some(text) = fuzz::read(8, || write_bvh(&bvh.skeleton, &bvh.end_sites, poses, second))
    else {
        return;
    };
    let again = Bvh::from_bytes(text.as_bytes()).unwrap();
    // Poses that really do put joints on their parents earn that one hint in any file.
    let is_hint = |warning: &String| warning.contains("`positions_add_to_offsets`");
    assert!(again.warnings.iter().all(is_hint), "{:?}", again.warnings);
    assert_eq!(again.frame_count, poses.len());
    assert_eq!(again.skeleton.parents(), bvh.skeleton.parents());
    for (read, given) in again.skeleton.names().iter().zip(bvh.skeleton.names()) {
        assert_eq!(read.chars().count(), given.chars().count(), "{given:?} became {read:?}");
    }
    for (frame, given) in (0..).zip(poses) {
        let read = sample(&again, second * frame, Playback::Clamp);
        let is_unscaled = given.scales.iter().all(|&scale| scale == Vec3::ONE);
        for joint in 0..bvh.skeleton.joint_count() {
            assert!(read.rotations[joint].dot(given.rotations[joint]).abs() > 0.9999);
            let (read, given) = (read.translations[joint], given.translations[joint]);
            let slack = 1e-5 * given.abs().max_element() + 1e-15;
            assert!(!is_unscaled || read.abs_diff_eq(given, slack), "{given} became {read}");
        }
    }
}
