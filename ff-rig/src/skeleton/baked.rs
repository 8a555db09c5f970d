//! A skeleton as bytes that are used in place.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

#[cfg(feature = "alloc")]
use super::Skeleton;
use super::{Names, SkeletonView, check_skeleton};
#[cfg(feature = "alloc")]
use crate::baked::Baked;
use crate::baked::{intact, locate, section, verify};
use crate::{Error, PoseView};

const MAGIC: [u8; 8] = *b"FFSKEL\r\n";

impl<'a> SkeletonView<'a> {
    /// Checks the bytes of a baked skeleton, and uses them in place.
    ///
    /// # Errors
    ///
    /// If they are damaged, of another kind or version, or do not start at a multiple of 16 bytes, as
    /// [`include_baked!`](crate::include_baked) has them do.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        verify(bytes, MAGIC)?;
        let [parents, translations, rotations, scales, ends, text] = locate(bytes)?;
        let (parents, ends) = (section(bytes, parents)?, section::<u32>(bytes, ends)?);
        let rest = PoseView {
            translations: section(bytes, translations)?,
            rotations: section(bytes, rotations)?,
            scales: section(bytes, scales)?,
        };
        let text = str::from_utf8(section(bytes, text)?)
            .or(Err(Error::Damaged { reason: "a name is not UTF-8" }))?;
        let are_cuts =
            ends.is_sorted() && ends.iter().all(|&end| text.is_char_boundary(end as usize));
        intact(are_cuts, "a name lies outside their text")?;
        check_skeleton(ends.len(), parents, rest)?;
        Ok(Self { names: Names::Baked(text, ends), parents, rest })
    }
}

#[cfg(feature = "alloc")]
impl Skeleton {
    /// Copies a baked skeleton from bytes at any address.
    ///
    /// # Errors
    ///
    /// If they are damaged, or of another kind or version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let aligned = Baked::copy(bytes, MAGIC)?;
        let view = SkeletonView::from_bytes(aligned.bytes())?;
        let PoseView { translations, rotations, scales } = view.rest;
        let rest = crate::Pose {
            translations: translations.into(),
            rotations: rotations.into(),
            scales: scales.into(),
        };
        Self::new(view.names(), view.parents, rest)
    }

    /// The bytes of an `.ffskel` file.
    ///
    /// # Errors
    ///
    /// If they would pass 4 GiB.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let ends = self.names.iter().scan(0u32, |end, name| {
            *end = end.saturating_add(name.len() as u32);
            Some(*end)
        });
        let (ends, text, rest) = (Vec::from_iter(ends), self.names.concat(), &self.rest);
        let sections = [
            bytemuck::cast_slice(&self.parents),
            bytemuck::cast_slice(&rest.translations),
            bytemuck::cast_slice(&rest.rotations),
            bytemuck::cast_slice(&rest.scales),
            bytemuck::cast_slice(&ends),
            text.as_bytes(),
        ];
        Ok(Baked::write(MAGIC, &sections)?.bytes().into())
    }
}
