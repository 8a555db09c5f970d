//! Packed clips and baked skeletons.

use std::time::Duration;

use ff_rig::Interpolation::{self, Cubic, Linear, Step};
use ff_rig::glam::{Quat, Vec3};
use ff_rig::{Clip, Error, PackSettings, PackedClip, PackedClipView, Playback, Pose, Skeleton};
use ff_rig::{SkeletonView, Track, WeightTrack, include_baked};
use proptest::prelude::*;

use crate::common::{config, model, poses_of, tree};

const JOINTS: usize = 11;
const LENGTH: Duration = Duration::from_secs(2);

fn limbs() -> Skeleton {
    tree(Pose { translations: vec![Vec3::Y * 0.3; JOINTS], ..Pose::identity(JOINTS) })
}

/// Every joint but the last sways, the root walks, one joint swells, and a morph weight rises.
fn swaying() -> Clip {
    let pose = |frame: u16| {
        let (mut pose, time) = (limbs().rest().clone(), f32::from(frame) / 30.0);
        for (joint, rotation) in pose.rotations[..JOINTS - 1].iter_mut().enumerate() {
            let wave = |rate: f32| (rate * time + joint as f32).sin();
            *rotation = Quat::from_scaled_axis(Vec3::new(wave(3.0), wave(2.0), wave(5.0)) * 0.4);
        }
        (pose.translations[0].z, pose.scales[4].y) = (1.5 * time, 1.0 + 0.2 * time);
        pose
    };
    let clip = Clip::from_poses("sway", &Vec::from_iter((0..=60).map(pose)), LENGTH).unwrap();
    clip.with_weight_tracks([WeightTrack::new(1, Linear, [0.0, 2.0], [0.0, 1.0])]).unwrap()
}

/// The furthest that a point at `reach` from a joint strays, at times that the packer has not looked at.
fn error(
    clip: &Clip,
    packed: PackedClipView<'_>,
    skeleton: &Skeleton,
    reach: impl Fn(usize) -> f32,
) -> f32 {
    let [mut exact, mut found] = [(); 2].map(|()| skeleton.rest().clone());
    let (rest, mut worst) = (model(skeleton, &exact), 0.0_f32);
    for time in (0..=211).map(|step| clip.duration() * step / 211) {
        clip.sample(skeleton, time, Playback::Clamp, &mut exact).unwrap();
        packed.sample(skeleton, time, Playback::Clamp, &mut found).unwrap();
        for (joint, (a, b)) in
            model(skeleton, &exact).iter().zip(model(skeleton, &found)).enumerate()
        {
            for way in
                (0..27).map(|at| Vec3::from([at % 3, at / 3 % 3, at / 9].map(|it| it as f32 - 1.0)))
            {
                let point =
                    rest[joint].inverse().transform_vector3(way.normalize_or_zero() * reach(joint));
                worst = worst.max(a.transform_point3(point).distance(b.transform_point3(point)));
            }
        }
    }
    worst
}

#[test]
fn the_skin_keeps_to_the_tolerance_and_a_looser_one_takes_fewer_bytes() {
    let (skeleton, clip) = (limbs(), swaying());
    let sizes = [1e-4, 1e-3, 1e-2].map(|tolerance| {
        let packed =
            PackedClip::new(&clip, &skeleton, &PackSettings::default().with_tolerance(tolerance))
                .unwrap();
        let error = error(&clip, packed.view(), &skeleton, |_| 0.1);
        assert!((0.3 * tolerance..=tolerance).contains(&error), "{error} for {tolerance}");
        assert_eq!((packed.name(), packed.duration()), ("sway", LENGTH));
        packed.as_bytes().len()
    });
    assert!(sizes[0] > sizes[1] && sizes[1] > sizes[2] && sizes[1] < 61 * 10 * 16 / 2, "{sizes:?}");
}

#[test]
fn the_tip_of_a_sword_keeps_to_it_too() {
    let (skeleton, clip, mut reaches) = (limbs(), swaying(), [0.1; JOINTS]);
    reaches[9] = 3.0;
    let [plain, armed] = [&[][..], &reaches].map(|given| {
        let packed =
            PackedClip::new(&clip, &skeleton, &PackSettings::default().with_reaches(given))
                .unwrap();
        error(&clip, packed.view(), &skeleton, |joint| reaches[joint])
    });
    assert!(plain > 0.002 && armed <= 0.001, "{plain} and {armed}");
}

fn through(keys: &[Pose; 6], kinds: [Interpolation; 3]) -> Clip {
    let times = [0.1, 0.2, 0.45, 0.7, 1.0, 1.3];
    let tracks = (0..keys[0].rotations.len()).flat_map(|joint| {
        let kind = kinds[joint % 3];
        let times = if kind == Cubic { &[0.0, 1.3][..] } else { &times[..] };
        let keys = keys.each_ref();
        [
            Track::translation(joint, kind, times, keys.map(|key| 0.1 * key.translations[joint])),
            Track::rotation(
                joint,
                kind,
                times,
                keys.map(|key| Quat::IDENTITY.slerp(key.rotations[joint], 0.5)),
            ),
            Track::scale(joint, kind, times, keys.map(|key| 0.8 + 0.2 * key.scales[joint])),
        ]
    });
    Clip::new("random", Vec::from_iter(tracks)).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..config() })]

    #[test]
    fn steps_curves_and_scales_keep_to_it(
        keys in (1..12usize).prop_flat_map(|joints| prop::array::uniform6(poses_of(joints))),
        kinds in prop::array::uniform3(prop::sample::select(&[Step, Linear, Cubic][..])),
    ) {
        let (skeleton, clip) = (tree(Pose::identity(keys[0].rotations.len())), through(&keys, kinds));
        let packed = PackedClip::new(&clip, &skeleton, &PackSettings::default()).unwrap();
        let error = error(&clip, packed.view(), &skeleton, |_| 0.1);
        prop_assert!(error <= 0.001, "{error}");
    }
}

#[test]
fn files_of_format_1_are_sampled_in_place_with_no_allocator() {
    let (mut pose, mut weights) = (Pose::identity(JOINTS), [0.0; 3]);
    let (time, mut opened) = (Duration::from_millis(2500), None);
    let counted = allocation_counter::measure(|| {
        let skeleton = SkeletonView::from_bytes(include_baked!("format-1.ffskel")).unwrap();
        let clip = PackedClipView::new(include_baked!("format-1.ffclip")).unwrap();
        clip.sample(skeleton, time, Playback::Loop, &mut pose).unwrap();
        clip.sample_weights(&[0.5; 3], time, Playback::Loop, &mut weights).unwrap();
        opened = Some((skeleton, clip));
    });
    let (skeleton, clip) = opened.unwrap();
    assert_eq!((counted.count_total, skeleton.find("joint 7"), clip.name()), (0, Ok(7), "sway"));
    assert!((pose.translations[0].z - 0.75).abs() < 1e-3);
    assert!(Vec3::from(weights).abs_diff_eq(Vec3::new(0.5, 0.25, 0.5), 1e-3));
    assert!(error(&swaying(), clip, &limbs(), |_| 0.1) <= 0.001);
    assert_eq!(Skeleton::from_bytes(include_bytes!("format-1.ffskel")), Ok(limbs()));
}

#[test]
fn any_changed_or_missing_byte_is_refused() {
    let packed = PackedClip::new(&swaying(), &limbs(), &PackSettings::default()).unwrap();
    let (clip, skeleton) = (packed.as_bytes(), limbs().to_bytes().unwrap());
    assert_eq!(PackedClip::from_bytes(clip).as_ref(), Ok(&packed));
    assert_eq!(PackedClip::from_bytes(&skeleton), Err(Error::NotBaked));
    let opens =
        |bytes: &[u8]| PackedClip::from_bytes(bytes).is_ok() || Skeleton::from_bytes(bytes).is_ok();
    for bytes in [clip, &skeleton] {
        assert!(opens(bytes));
        for at in 0..bytes.len() {
            let mut changed = bytes.to_vec();
            changed[at] ^= 1 << (at % 8);
            assert!(!opens(&changed) && !opens(&bytes[..at]), "byte {at}");
        }
    }
    let mut newer = clip.to_vec();
    newer[8] = 2;
    assert_eq!(
        PackedClip::from_bytes(&newer),
        Err(Error::UnsupportedVersion { found: 2, supported: 1 })
    );
    let mut shifted = vec![0; clip.len() + 2];
    let start = if shifted.as_ptr().addr() % 16 == 15 { 2 } else { 1 };
    shifted[start..][..clip.len()].copy_from_slice(clip);
    assert_eq!(PackedClipView::new(&shifted[start..][..clip.len()]).err(), Some(Error::Misaligned));
}

#[test]
fn bad_settings_and_other_skeletons_are_named() {
    let (skeleton, clip, usual) = (limbs(), swaying(), PackSettings::default());
    for (settings, cause) in [
        (usual.with_tolerance(f32::NAN), "tolerance"),
        (usual.with_tolerance(1e-9), "coarser"),
        (usual.with_reach(-1.0), "reach"),
        (usual.with_reaches(&[0.1]), "reaches"),
    ] {
        let message = PackedClip::new(&clip, &skeleton, &settings).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let (other, mut pose) = (tree(Pose::identity(3)), Pose::identity(3));
    assert!(PackedClip::new(&clip, &other, &usual).is_err());
    let packed = PackedClip::new(&clip, &skeleton, &usual).unwrap();
    let message = packed.sample(&other, LENGTH, Playback::Loop, &mut pose).unwrap_err().to_string();
    assert!(message.contains("packed clip") && pose == Pose::identity(3), "{message}");
}
