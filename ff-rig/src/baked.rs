//! The container of baked skeletons and packed clips: a header, then sections that each start on a
//! multiple of 16 bytes.

use bytemuck::{Pod, Zeroable};

use crate::Error;

const _: () = assert!(cfg!(target_endian = "little"), "baked bytes are read in place");

const VERSION: u32 = 1;
/// What the first byte's address, and so each section's, must be a multiple of.
const ALIGNMENT: usize = 16;
/// The checksum covers everything from here on.
const CHECKED_FROM: usize = 16;

/// Includes a baked file as a `&'static [u8]` that is aligned for
/// [`PackedClipView::new`](crate::PackedClipView::new) or
/// [`SkeletonView::from_bytes`](crate::SkeletonView::from_bytes). The path is relative to the calling
/// file, as for `include_bytes!`.
#[macro_export]
macro_rules! include_baked {
    ($path:expr $(,)?) => {{
        static ALIGNED: &$crate::Aligned<[u8]> = &$crate::Aligned(*include_bytes!($path));
        &ALIGNED.0
    }};
}

/// What [`include_baked!`] aligns its bytes with.
#[derive(Debug)]
#[repr(C, align(16))]
pub struct Aligned<Bytes: ?Sized>(pub Bytes);

/// The length of each section follows it, as a `u32`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    checksum: u32,
    length: u32,
}

pub(crate) fn intact(holds: bool, reason: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Damaged { reason }) }
}

/// Checks that the bytes are whole, unchanged and of the expected kind and version.
pub(crate) fn verify(bytes: &[u8], magic: [u8; 8]) -> Result<(), Error> {
    if !bytes.starts_with(&magic) {
        return Err(Error::NotBaked);
    }
    let header: Header =
        bytemuck::pod_read_unaligned(bytes.get(..size_of::<Header>()).ok_or(CUT_SHORT)?);
    if header.version != VERSION {
        return Err(Error::UnsupportedVersion { found: header.version, supported: VERSION });
    }
    if bytes.len() < header.length as usize {
        return Err(CUT_SHORT);
    }
    intact(bytes.len() == header.length as usize, "they go on past their stated length")?;
    intact(
        crc32fast::hash(&bytes[CHECKED_FROM..]) == header.checksum,
        "the checksum does not match",
    )
}

const CUT_SHORT: Error = Error::Damaged { reason: "they are cut short" };
const WRONG_LENGTH: Error = Error::Damaged { reason: "a section has the wrong length" };

/// Where each section starts and ends.
pub(crate) fn locate<const N: usize>(bytes: &[u8]) -> Result<[[usize; 2]; N], Error> {
    if !bytes.as_ptr().addr().is_multiple_of(ALIGNMENT) {
        return Err(Error::Misaligned);
    }
    let mut end = size_of::<Header>() + N * size_of::<u32>();
    let lengths: &[u32] =
        bytemuck::cast_slice(bytes.get(size_of::<Header>()..end).ok_or(CUT_SHORT)?);
    let mut places = [[0; 2]; N];
    for (place, &length) in places.iter_mut().zip(lengths) {
        let start = end.next_multiple_of(ALIGNMENT);
        end = start
            .checked_add(length as usize)
            .filter(|&end| end <= bytes.len())
            .ok_or(WRONG_LENGTH)?;
        *place = [start, end];
    }
    Ok(places)
}

#[inline(always)]
pub(crate) fn try_section<T: Pod>(bytes: &[u8], [start, end]: [usize; 2]) -> Option<&[T]> {
    bytemuck::try_cast_slice(bytes.get(start..end)?).ok()
}

pub(crate) fn section<T: Pod>(bytes: &[u8], place: [usize; 2]) -> Result<&[T], Error> {
    try_section(bytes, place).ok_or(WRONG_LENGTH)
}

#[cfg(feature = "alloc")]
pub(crate) use owned::Baked;

#[cfg(feature = "alloc")]
mod owned {
    use alloc::vec;
    use alloc::vec::Vec;

    use super::*;

    #[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
    #[repr(C, align(16))]
    struct Chunk([u8; ALIGNMENT]);

    /// Baked bytes on the heap, aligned.
    #[derive(Clone, PartialEq)]
    pub(crate) struct Baked(Vec<Chunk>);

    impl Baked {
        pub(crate) fn write(magic: [u8; 8], sections: &[&[u8]]) -> Result<Self, Error> {
            let lengths = Vec::from_iter(sections.iter().map(|section| section.len() as u32));
            let table: &[u8] = bytemuck::cast_slice(&lengths);
            let mut offset = (size_of::<Header>() + table.len()).next_multiple_of(ALIGNMENT);
            let length = offset
                + sections.iter().map(|it| it.len().next_multiple_of(ALIGNMENT)).sum::<usize>();
            let too_long =
                Error::InvalidInput { name: "baked bytes", expected: "fewer than 4 GiB" };
            let header = Header {
                magic,
                version: VERSION,
                checksum: 0,
                length: length.try_into().or(Err(too_long))?,
            };
            let mut baked = Self(vec![Chunk::zeroed(); length / ALIGNMENT]);
            let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut baked.0);
            bytes[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
            bytes[size_of::<Header>()..][..table.len()].copy_from_slice(table);
            for section in sections {
                bytes[offset..][..section.len()].copy_from_slice(section);
                offset += section.len().next_multiple_of(ALIGNMENT);
            }
            let (start, checked) = bytes.split_at_mut(CHECKED_FROM);
            start[core::mem::offset_of!(Header, checksum)..]
                .copy_from_slice(&crc32fast::hash(checked).to_le_bytes());
            Ok(baked)
        }

        /// Copies bytes at any address, once they are verified.
        pub(crate) fn copy(bytes: &[u8], magic: [u8; 8]) -> Result<Self, Error> {
            verify(bytes, magic)?;
            let (chunks, rest) = bytes.as_chunks();
            intact(rest.is_empty(), "their length is not a multiple of 16")?;
            Ok(Self(chunks.iter().copied().map(Chunk).collect()))
        }

        #[inline]
        pub(crate) fn bytes(&self) -> &[u8] {
            bytemuck::cast_slice(&self.0)
        }
    }
}
