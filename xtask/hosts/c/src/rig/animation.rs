//! Clips, plain or packed. C calls them animations, since an FfClip is an entry of a database.

use std::ffi::{c_char, c_void};
use std::mem::{MaybeUninit, swap};
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use ff_rig::{Clip, Interpolation, PackSettings, PackedClip, Playback, Track, WeightTrack};

use super::local_pose::FfLocalPose;
use super::skeleton::FfSkeleton;
use crate::array::{FfInput, list, objects};
use crate::convert::{check_reserved, duration};
use crate::object::{Object, create};
use crate::status::{Failure, FfStatus, Result, guard, require};
use crate::text;
use crate::values::{FfBool, FfSpace};

/// A track of an FfVec3 per key.
pub const FF_TRACK_TRANSLATION: u32 = 0;
/// A track of an FfQuat per key, which need not have unit length.
pub const FF_TRACK_ROTATION: u32 = 1;
/// A track of an FfVec3 per key.
pub const FF_TRACK_SCALE: u32 = 2;
/// A track of one number per key, for a morph target.
pub const FF_TRACK_WEIGHT: u32 = 3;

pub const FF_KEYS_LINEAR: u32 = 0;
/// Each key is held until the next.
pub const FF_KEYS_STEP: u32 = 1;
/// As in glTF, each key has three values: a tangent in, the value, and a tangent out.
pub const FF_KEYS_CUBIC: u32 = 2;

/// The keys of one property of one joint, or of one morph target's weight.
#[repr(C)]
pub struct FfTrack {
    /// The index of the joint or the morph target.
    pub target: u32,
    /// An FF_TRACK_*.
    pub kind: u32,
    /// An FF_KEYS_*.
    pub interpolation: u32,
    /// Seconds, in order.
    pub times: FfInput,
    pub values: FfInput,
    pub reserved: [u32; 4],
}

impl FfTrack {
    fn add_to(&self, joints: &mut Vec<Track>, weights: &mut Vec<WeightTrack>) -> Result {
        check_reserved("track", &self.reserved)?;
        let keys = match self.interpolation {
            FF_KEYS_LINEAR => Interpolation::Linear,
            FF_KEYS_STEP => Interpolation::Step,
            FF_KEYS_CUBIC => Interpolation::Cubic,
            other => return Err(Failure::unknown("interpolation", other, "FF_KEYS_*")),
        };
        let (target, times, values) =
            (self.target as usize, self.times.to_vec("times")?, &self.values);
        match self.kind {
            FF_TRACK_TRANSLATION => {
                joints.push(Track::translation(target, keys, times, values.to_vec("values")?))
            }
            FF_TRACK_ROTATION => {
                joints.push(Track::rotation(target, keys, times, values.to_vec("values")?))
            }
            FF_TRACK_SCALE => {
                joints.push(Track::scale(target, keys, times, values.to_vec("values")?))
            }
            FF_TRACK_WEIGHT => {
                weights.push(WeightTrack::new(target, keys, times, values.to_vec("values")?))
            }
            other => return Err(Failure::unknown("kind", other, "FF_TRACK_*")),
        }
        Ok(())
    }
}

/// How near to its source a packed animation must be.
#[repr(C)]
pub struct FfPackSettings {
    /// The furthest that any point of the skin may be from where the source puts it: a length.
    pub tolerance: f32,
    /// The length by which the skin reaches from each joint.
    pub reach: f32,
    /// Empty, or that length for each joint, as for a hand that holds a sword.
    pub reaches: FfInput,
    pub reserved: [u32; 8],
}

enum Keys {
    Plain(Clip),
    Packed(PackedClip),
}

/// A clip, plain or packed. It keeps no state, so characters can share one.
#[derive(Clone)]
pub struct FfAnimation {
    keys: Arc<Keys>,
}

impl Object for FfAnimation {}

impl From<Clip> for FfAnimation {
    fn from(clip: Clip) -> Self {
        Self { keys: Arc::new(Keys::Plain(clip)) }
    }
}

impl FfAnimation {
    pub(crate) fn plain(&self) -> Result<&Clip> {
        match &*self.keys {
            Keys::Plain(clip) => Ok(clip),
            Keys::Packed(_) => {
                Err(Failure::invalid("the animation is packed, and this needs a plain one"))
            }
        }
    }
}

/// The plain clips of a C array of animations, which must be as for [`objects`].
pub(crate) unsafe fn plain_clips(
    animations: *const Option<&FfAnimation>,
    count: usize,
) -> Result<Vec<Clip>> {
    // SAFETY: the caller's promise is the same.
    let animations = unsafe { objects("animations", animations, count) }?;
    animations.into_iter().map(|animation| animation.plain().cloned()).collect()
}

pub(super) fn playback(looping: FfBool) -> Playback {
    if looping == 0 { Playback::Clamp } else { Playback::Loop }
}

/// What an animation holds. The pointer lasts as long as it does.
#[repr(C)]
pub struct FfAnimationInfo {
    /// Seconds.
    pub duration: f64,
    /// If it is packed, an .ffclip file, for ff_animation_load. Otherwise null.
    pub bytes: *const c_void,
    pub byte_count: usize,
    pub reserved: [u32; 8],
}

/// Checks and copies tracks. With a `duration` of 0 seconds, it ends at its last key. `name` may be
/// null; a model picks its gaits by their names too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_animation_create(
    name: *const c_char,
    tracks: *const FfTrack,
    track_count: usize,
    duration: f64,
    result: Option<&mut MaybeUninit<*mut FfAnimation>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            // SAFETY: C promises a string or null, and this many tracks.
            let (name, tracks) =
                unsafe { (text::optional(name), list("tracks", tracks, track_count)?) };
            let (mut joints, mut weights) = (Vec::new(), Vec::new());
            for (at, track) in tracks.iter().enumerate() {
                track
                    .add_to(&mut joints, &mut weights)
                    .map_err(|it| it.within(format!("`tracks[{at}]`")))?;
            }
            let clip = Clip::new(name.unwrap_or_default(), joints)?.with_weight_tracks(weights)?;
            Ok(match self::duration("duration", duration)? {
                Duration::ZERO => clip.into(),
                duration => clip.with_duration(duration).into(),
            })
        })
    })
}

/// Makes an animation that passes through the joints of `poses` at even intervals, from the first at
/// time zero to the last at `duration` seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_animation_from_poses(
    poses: *const Option<&FfLocalPose>,
    pose_count: usize,
    duration: f64,
    result: Option<&mut MaybeUninit<*mut FfAnimation>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            // SAFETY: C promises this many pointers, each null or valid.
            let poses = unsafe { objects("poses", poses, pose_count) }?;
            let poses = Vec::from_iter(poses.into_iter().map(|pose| pose.joints.clone()));
            Ok(Clip::from_poses("", &poses, self::duration("duration", duration)?)?.into())
        })
    })
}

/// A millimetre, 10 cm from each joint.
#[unsafe(no_mangle)]
pub extern "C" fn ff_pack_settings_default(space: FfSpace) -> FfPackSettings {
    let PackSettings { tolerance, reach, .. } =
        PackSettings::default().scaled(space.units_per_metre);
    FfPackSettings { tolerance, reach, reaches: FfInput::EMPTY, reserved: [0; 8] }
}

/// Compresses a plain animation for one skeleton.
#[unsafe(no_mangle)]
pub extern "C" fn ff_animation_pack(
    animation: Option<&FfAnimation>,
    skeleton: Option<&FfSkeleton>,
    settings: Option<&FfPackSettings>,
    result: Option<&mut MaybeUninit<*mut FfAnimation>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(animation, skeleton, settings);
            check_reserved("settings", &settings.reserved)?;
            let skeleton = &skeleton.rig.skeleton;
            let reaches = settings.reaches.to_optional_vec("reaches", skeleton.joint_count())?;
            let bounds = PackSettings::default().with_tolerance(settings.tolerance);
            let bounds = bounds.with_reach(settings.reach).with_reaches(&reaches);
            let packed = PackedClip::new(animation.plain()?, skeleton, &bounds)?;
            Ok(FfAnimation { keys: Arc::new(Keys::Packed(packed)) })
        })
    })
}

/// Checks and copies the bytes of an .ffclip file, which need no alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_animation_load(
    bytes: *const c_void,
    byte_count: usize,
    result: Option<&mut MaybeUninit<*mut FfAnimation>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            // SAFETY: C promises this many bytes.
            let bytes = unsafe { list("bytes", bytes.cast(), byte_count) }?;
            Ok(FfAnimation { keys: Arc::new(Keys::Packed(PackedClip::from_bytes(bytes)?)) })
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_animation_info(
    animation: Option<&FfAnimation>,
    info: Option<&mut MaybeUninit<FfAnimationInfo>>,
) -> FfStatus {
    guard(|| {
        require!(animation, info);
        let (duration, bytes, byte_count) = match &*animation.keys {
            Keys::Plain(clip) => (clip.duration(), ptr::null(), 0),
            Keys::Packed(clip) => {
                (clip.duration(), clip.as_bytes().as_ptr().cast(), clip.as_bytes().len())
            }
        };
        info.write(FfAnimationInfo {
            duration: duration.as_secs_f64(),
            bytes,
            byte_count,
            reserved: [0; 8],
        });
        Ok(())
    })
}

/// Writes the whole of `pose` after playing for `time` seconds. What it does not move is at rest.
/// Unless it is `looping`, it holds its last pose.
#[unsafe(no_mangle)]
pub extern "C" fn ff_animation_sample(
    animation: Option<&FfAnimation>,
    time: f64,
    looping: FfBool,
    pose: Option<&mut FfLocalPose>,
) -> FfStatus {
    guard(|| {
        require!(animation, pose);
        let (time, playback) = (duration("time", time)?, playback(looping));
        let FfLocalPose { rig, joints, weights, next_weights, .. } = pose;
        next_weights.resize(weights.len(), 0.0);
        match &*animation.keys {
            Keys::Plain(clip) => {
                clip.view().sample_weights(&rig.morph_weights, time, playback, next_weights)?;
                clip.sample(&rig.skeleton, time, playback, joints)?;
            }
            Keys::Packed(clip) => {
                clip.view().sample_weights(&rig.morph_weights, time, playback, next_weights)?;
                clip.sample(&rig.skeleton, time, playback, joints)?;
            }
        }
        swap(weights, next_weights);
        Ok(())
    })
}
