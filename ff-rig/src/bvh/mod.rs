//! Reads and writes BVH motion capture.

mod error;
mod hierarchy;
mod motion;
mod settings;
mod text;
mod write;

use alloc::{format, string::String, vec::Vec};
use core::time::Duration;

use glam::Vec3;

pub use error::BvhError;
pub use settings::BvhSettings;
pub use write::write_bvh;

use crate::{Clip, Skeleton};

/// The skeleton and motion of a BVH file.
///
/// ```
/// use ff_rig::{Bvh, Playback};
///
/// let bvh = Bvh::from_bytes(
///     b"HIERARCHY
///       ROOT Hips { OFFSET 0 90 0  CHANNELS 2 Zposition Yrotation }
///       MOTION
///       Frames: 2
///       Frame Time: 0.5
///       0 0
///       70 45",
/// )?;
/// let mut pose = bvh.skeleton.rest().clone();
/// bvh.clip.sample(&bvh.skeleton, bvh.frame_time / 2, Playback::Clamp, &mut pose)?;
/// assert_eq!(pose.translations[0].to_array(), [0.0, 90.0, 35.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bvh {
    /// The joints in the file's order, without end sites. At rest each is at its offset, unturned.
    pub skeleton: Skeleton,
    /// The motion, with linear keys. It lasts from the first frame to the last.
    pub clip: Clip,
    /// How many rows of motion there are.
    pub frame_count: usize,
    /// The time between frames. Frame `n` is at `frame_time * n`.
    pub frame_time: Duration,
    /// Each end site's joint, and its offset from that joint.
    pub end_sites: Vec<(usize, Vec3)>,
    /// Whether the file seems to need [`BvhSettings::positions_add_to_offsets`], and was read without.
    pub looks_collapsed: bool,
    /// What was wrong with the file, and how it was read all the same.
    pub warnings: Vec<String>,
}

impl Bvh {
    /// The most bytes in a file: 1 GiB.
    pub const MAX_BYTES: u64 = 1 << 30;
    /// The most joints, end sites aside.
    pub const MAX_JOINTS: usize = 32_767;
    /// The most joints from a root to a tip.
    pub const MAX_DEPTH: usize = 2048;
    /// The most frames.
    pub const MAX_FRAMES: usize = 10_000_000;
    /// The most keys. A frame has one for each animated translation, rotation and scale.
    pub const MAX_KEYS: usize = 100_000_000;

    /// Reads a file in its own units and axes, and names the clip after it.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is malformed or is past a limit.
    #[cfg(feature = "std")]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, BvhError> {
        Self::open_with(path, &BvhSettings::default())
    }

    /// Reads a file, converts its units and axes, and names the clip after it.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open), or if a setting is out of range.
    #[cfg(feature = "std")]
    pub fn open_with(
        path: impl AsRef<std::path::Path>,
        settings: &BvhSettings,
    ) -> Result<Self, BvhError> {
        use alloc::string::ToString;
        use std::io::Read;

        let path = path.as_ref();
        let unreadable = |cause: std::io::Error| BvhError::Unreadable {
            path: path.display().to_string(),
            cause: cause.to_string(),
        };
        let file = std::fs::File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > Self::MAX_BYTES {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        file.take(Self::MAX_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        Self::read(&path.file_stem().unwrap_or_default().to_string_lossy(), &bytes, settings)
    }

    /// Reads a file's bytes, in its own units and axes.
    ///
    /// # Errors
    ///
    /// If the file is malformed or past a limit.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BvhError> {
        Self::from_bytes_with(bytes, &BvhSettings::default())
    }

    /// Reads a file's bytes, and converts its units and axes.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), or if a setting is out of range.
    pub fn from_bytes_with(bytes: &[u8], settings: &BvhSettings) -> Result<Self, BvhError> {
        Self::read("motion", bytes, settings)
    }

    /// The same for text that you have decoded. It links no decoder, whose tables are large.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes_with`](Self::from_bytes_with).
    pub fn from_text(text: &str, settings: &BvhSettings) -> Result<Self, BvhError> {
        Self::parse("motion", text.trim_start_matches('\u{feff}'), settings, Vec::new())
    }

    fn read(name: &str, bytes: &[u8], settings: &BvhSettings) -> Result<Self, BvhError> {
        if bytes.len() as u64 > Self::MAX_BYTES {
            return Err(too_large());
        }
        // Text that is not UTF-8 is copied, at up to three bytes for one, and that cannot fail gently.
        let room = str::from_utf8(bytes).map_or(bytes.len().saturating_mul(3), |_| 0);
        if core::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(room).is_err() {
            return Err(BvhError::invalid(1, "there is not enough memory to decode the text"));
        }
        let ((decoded, encoding, is_malformed), mut warnings) =
            (crate::text::decode(bytes), Vec::new());
        if encoding == encoding_rs::WINDOWS_1252 {
            warnings.push("the text is not UTF-8, so it is read as Windows-1252".into());
        } else if is_malformed {
            warnings
                .push(format!("some bytes are not {}, and are read as \u{fffd}", encoding.name()));
        }
        Self::parse(name, &decoded, settings, warnings)
    }

    fn parse(
        name: &str,
        text: &str,
        settings: &BvhSettings,
        mut warnings: Vec<String>,
    ) -> Result<Self, BvhError> {
        let space = settings.space()?;
        if text.starts_with("version https://git-lfs") {
            return Err(BvhError::invalid(1, "it is only a Git LFS pointer; run `git lfs pull`"));
        }
        let mut text = text::Cursor::new(text);
        let joints = hierarchy::read(&mut text)?;
        let motion = motion::read(&mut text, &joints, space)?;
        warnings.append(&mut text.warnings);

        let end_sites = joints.iter().enumerate().flat_map(|(index, joint)| {
            joint.end_sites.iter().map(move |&offset| (index, space.translation(offset)))
        });
        let duration = motion.frame_time * motion.frame_count.saturating_sub(1) as u32;
        Ok(Self {
            skeleton: hierarchy::skeleton(&joints, space)?,
            clip: Clip::new(name, motion.tracks)?.with_duration(duration),
            frame_count: motion.frame_count,
            frame_time: motion.frame_time,
            end_sites: end_sites.collect(),
            looks_collapsed: motion.looks_collapsed,
            warnings,
        })
    }
}

fn too_large() -> BvhError {
    BvhError::invalid(1, "the file is larger than the limit of 1 GiB")
}
