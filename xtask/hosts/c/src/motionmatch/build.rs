//! Building a motion database from the host's clips.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use ff_motionmatch::{ClipSettings, Database, DatabaseSettings, Handedness, Span};
use glam::{Mat4, Vec3};

use super::FfPlayhead;
use super::database::FfDatabase;
use super::schema::FfSchema;
use crate::array::list;
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::object::create;
use crate::status::{FF_ERROR_CALLBACK, Failure, FfStatus, Result, guard, require};
use crate::values::{FfBool, FfMatrix, FfSpace, FfVec3};

/// cross(up, forward) is the character's left, as in glTF.
pub const FF_RIGHT_HANDED: u32 = 0;
/// cross(up, forward) is the character's right, as in Unreal and Unity.
pub const FF_LEFT_HANDED: u32 = 1;

/// As many as a hierarchy can have.
const MAX_JOINTS: u32 = 1 << 15;

/// How a database samples, smooths and labels its clips.
#[repr(C)]
pub struct FfDatabaseSettings {
    /// Rows per second.
    pub sample_rate: f32,
    /// The normal of the ground, which passes through the origin.
    pub up: FfVec3,
    /// The way that a character with no rotation faces.
    pub forward: FfVec3,
    /// FF_RIGHT_HANDED or FF_LEFT_HANDED.
    pub handedness: u32,
    /// The standard deviation of the window that smooths the root's position, in seconds.
    pub position_smoothing: f32,
    /// The same for its facing.
    pub facing_smoothing: f32,
    /// A joint is planted only below this many lengths per second.
    pub contact_speed: f32,
    /// That limit rises to this share of the root's speed.
    pub contact_speed_share: f32,
    /// A joint is planted only within this length of the height at which it usually rests.
    pub contact_height: f32,
    /// No search lands within this many seconds of a clip's end or an excluded span.
    pub end_margin: f32,
    pub reserved: [u32; 8],
}

impl Mirror<Handedness> for u32 {
    fn from_rust(handedness: Handedness) -> Self {
        if handedness == Handedness::Left { FF_LEFT_HANDED } else { FF_RIGHT_HANDED }
    }

    fn to_rust(&self, name: &str) -> Result<Handedness> {
        match *self {
            FF_RIGHT_HANDED => Ok(Handedness::Right),
            FF_LEFT_HANDED => Ok(Handedness::Left),
            other => Err(Failure::unknown(name, other, "FF_*_HANDED")),
        }
    }
}

mirror!(FfDatabaseSettings, DatabaseSettings:
    sample_rate, up, forward, handedness, position_smoothing, facing_smoothing, contact_speed,
    contact_speed_share, contact_height, end_margin);

/// A stretch of a clip. Its tags and bias add to the clip's.
#[repr(C)]
pub struct FfSpan {
    /// Seconds from the clip's start.
    pub start: f64,
    pub end: f64,
    pub tags: u64,
    pub bias: f32,
    /// Whether it is never played.
    pub excluded: FfBool,
    pub reserved: [u32; 4],
}

/// One clip of a database. Its poses come from the sampling callback.
#[repr(C)]
pub struct FfClip {
    /// In seconds.
    pub duration: f64,
    /// Bits for an FfTagFilter.
    pub tags: u64,
    pub spans: *const FfSpan,
    pub span_count: usize,
    /// Whether its end is its first pose again, wherever that has moved to.
    pub looping: FfBool,
    /// Whether to add a mirrored copy, for which the callback is asked too.
    pub mirrored: FfBool,
    /// Added to the cost of its rows. A negative one favours them.
    pub bias: f32,
    pub reserved: [u32; 7],
}

impl FfClip {
    /// `spans` must be null, or point to `span_count` of them.
    unsafe fn to_settings(&self) -> Result<ClipSettings> {
        check_reserved("clips", &self.reserved)?;
        let mut clip = ClipSettings::new(duration("clips.duration", self.duration)?);
        (clip.looping, clip.mirrored) = (self.looping != 0, self.mirrored != 0);
        (clip.tags, clip.bias) = (self.tags, self.bias);
        // SAFETY: the caller vouches for the spans.
        for span in unsafe { list("clips.spans", self.spans, self.span_count) }? {
            check_reserved("spans", &span.reserved)?;
            let times = duration("spans.start", span.start)?..duration("spans.end", span.end)?;
            let marked = Span::new(times).with_tags(span.tags).with_bias(span.bias);
            clip.spans.push(marked.with_excluded(span.excluded != 0));
        }
        Ok(clip)
    }
}

/// Writes the schema's `joint_count` matrices to `model`, with root motion, and mirrored if `at`
/// says so. Writes the custom features' values to `custom`, which is null if there are none.
/// Returns 0, or anything else to stop the build.
pub type FfSampler = Option<
    unsafe extern "C" fn(
        at: FfPlayhead,
        model: *mut FfMatrix,
        custom: *mut f32,
        user: *mut c_void,
    ) -> i32,
>;

#[unsafe(no_mangle)]
pub extern "C" fn ff_database_settings_default(space: FfSpace) -> FfDatabaseSettings {
    let mut settings = DatabaseSettings::default().scaled(space.units_per_metre);
    (settings.up, settings.forward) = (space.up.into(), space.forward.into());
    if settings.up.cross(settings.forward).dot(Vec3::from(space.left)) < 0.0 {
        settings.handedness = Handedness::Left;
    }
    Mirror::from_rust(settings)
}

/// Builds a database by calling `sample` with `user`, on this thread, through every clip in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_database_build(
    schema: Option<&FfSchema>,
    clips: *const FfClip,
    clip_count: usize,
    settings: Option<&FfDatabaseSettings>,
    sample: FfSampler,
    user: *mut c_void,
    result: Option<&mut MaybeUninit<*mut FfDatabase>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(schema, settings, sample);
            if schema.joint_count > MAX_JOINTS {
                return Err(Failure::invalid(format!("`joint_count` is above {MAX_JOINTS}")));
            }
            let (schema, settings) = (schema.to_schema()?, settings.to_rust("settings")?);
            // SAFETY: C promises this many clips.
            let clips = unsafe { list("clips", clips, clip_count) }?;
            // SAFETY: C promises each clip's spans.
            let clips = clips.iter().map(|clip| unsafe { clip.to_settings() });
            let clips = clips.collect::<Result<Vec<_>>>()?;

            let identity = FfMatrix { m: Mat4::IDENTITY.to_cols_array() };
            let mut matrices = vec![identity; schema.joint_count];
            let built =
                Database::build_with_custom(&schema, &clips, &settings, |at, model, custom| {
                    let custom =
                        if custom.is_empty() { ptr::null_mut() } else { custom.as_mut_ptr() };
                    // SAFETY: C promises a function of this type, and both arrays have the lengths
                    // that its schema gave.
                    let code = unsafe { sample(at.into(), matrices.as_mut_ptr(), custom, user) };
                    if code != 0 {
                        let (clip, time) = (at.clip, at.time);
                        let message =
                            format!("`sample` returned {code} for clip {clip} at {time:?}");
                        return Err(Failure::new(FF_ERROR_CALLBACK, message));
                    }
                    model
                        .iter_mut()
                        .zip(&matrices)
                        .for_each(|(joint, matrix)| *joint = matrix.into());
                    Ok(())
                });
            Ok(built?.into())
        })
    })
}
