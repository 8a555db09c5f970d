//! The rules that every crate keeps, on a frame that uses every per-frame call.

use std::time::Duration;

use ff_rig::Interpolation::{Cubic, Linear, Step};
use ff_rig::glam::{Quat, Vec3};
use ff_rig::{Clip, Playback, Pose, Skeleton, Track, add_layer, blend, blend_many, make_additive};
use proptest::prelude::*;

use crate::common::{JOINTS, assert_close, config, poses, skeleton};

fn clip_through(keys: &[Pose; 6]) -> Clip {
    let times = [0.0, 0.2, 0.3, 0.7, 1.0, 1.3];
    let tracks = (0..JOINTS).flat_map(|joint| {
        let (interpolation, times) =
            [(Linear, &times[..]), (Step, &times[..]), (Cubic, &[0.0, 1.3][..])][joint % 3];
        let keys = keys.each_ref();
        [
            Track::translation(joint, interpolation, times, keys.map(|k| k.translations[joint])),
            Track::rotation(joint, interpolation, times, keys.map(|k| k.rotations[joint])),
            Track::scale(joint, interpolation, times, keys.map(|k| k.scales[joint])),
        ]
    });
    Clip::new("random", tracks.collect::<Vec<_>>()).unwrap()
}

fn frame(skeleton: &Skeleton, clip: &Clip, time: Duration, [pose, a, b]: &mut [Pose; 3]) {
    clip.sample(skeleton, time, Playback::Loop, &mut *a).unwrap();
    clip.sample(skeleton, time / 2, Playback::Clamp, &mut *b).unwrap();
    blend_many(&[(a.view(), 1.0), (b.view(), 2.0)], &mut *pose).unwrap();
    blend(&mut *pose, a.view(), 0.4, &[1.0, 0.0, 0.5, 1.0, 1.0]).unwrap();
    make_additive(&mut *b, a.view()).unwrap();
    add_layer(pose, b.view(), 0.1, &[]).unwrap();
}

fn buffers() -> [Pose; 3] {
    [JOINTS; 3].map(Pose::identity)
}

/// Swaps y and z, which also changes handedness, and scales lengths. It is its own inverse.
fn converted(pose: &Pose, unit: f32) -> Pose {
    let swapped = |v: &Vec3| Vec3::new(v.x, v.z, v.y);
    Pose {
        translations: pose.translations.iter().map(|t| swapped(t) * unit).collect(),
        rotations: pose.rotations.iter().map(|q| Quat::from_xyzw(-q.x, -q.z, -q.y, q.w)).collect(),
        scales: pose.scales.iter().map(swapped).collect(),
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_step_allocates(keys in prop::array::uniform6(poses())) {
        let (skeleton, clip, mut poses) = (skeleton(), clip_through(&keys), buffers());
        let counted = allocation_counter::measure(|| {
            frame(&skeleton, &clip, Duration::from_millis(1500), &mut poses);
            skeleton.find("chets").unwrap_err();
        });
        prop_assert_eq!(counted.count_total, 0);
    }

    #[test]
    fn the_time_alone_is_a_snapshot(keys in prop::array::uniform6(poses())) {
        let (skeleton, clip) = (skeleton(), clip_through(&keys));
        let (mut played, mut restored) = (buffers(), buffers());
        for step in 0..=20 {
            frame(&skeleton, &clip, Duration::from_millis(100 * step), &mut played);
        }
        frame(&skeleton, &clip, Duration::from_secs(2), &mut restored);
        prop_assert_eq!(played, restored);
    }

    #[test]
    fn matches_in_centimetres_z_up_left_handed(
        keys in prop::array::uniform6(poses()),
        time in (0..3000u64).prop_map(Duration::from_millis),
    ) {
        let (mut metres, mut centimetres) = (buffers(), buffers());
        frame(&skeleton(), &clip_through(&keys), time, &mut metres);
        frame(&skeleton(), &clip_through(&keys.map(|k| converted(&k, 100.0))), time, &mut centimetres);
        assert_close(&converted(&centimetres[0], 0.01), &metres[0]);
    }

    #[cfg(feature = "serde")]
    #[test]
    fn a_pose_survives_serde(pose in poses()) {
        let saved = serde_json::to_string(&pose).unwrap();
        prop_assert_eq!(serde_json::from_str::<Pose>(&saved).unwrap(), pose);
    }
}
