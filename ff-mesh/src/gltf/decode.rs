//! From PNG, JPEG or WebP bytes to RGBA pixels.

use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};
use core::hint::black_box;
use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::GltfImage;

/// The width and height, and four bytes a pixel.
type Decoded = Result<([u32; 2], Vec<u8>), String>;

/// Goes by the content, since stated types and file endings are often wrong. The image's pixels are
/// taken from `pixels_left`.
pub(super) fn to_rgba(bytes: &[u8], pixels_left: &mut usize) -> Decoded {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => from_png(bytes, pixels_left),
        [0xff, 0xd8, 0xff, ..] => from_jpeg(bytes, pixels_left),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
            from_webp(bytes, pixels_left)
        }
        [0xab, b'K', b'T', b'X', ..] => Err("it is KTX, and not a PNG or JPEG image".into()),
        _ => Err("it is not a PNG or JPEG image".into()),
    }
}

#[cfg(feature = "webp")]
fn from_webp(bytes: &[u8], pixels_left: &mut usize) -> Decoded {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes)).map_err(describe)?;
    let size = decoder.dimensions().into();
    // A plain colour of any size takes a few bytes.
    let mut rgba = claim(size, usize::MAX, pixels_left)?;
    // The decoder keeps an image of its own, and would abort for want of the memory.
    black_box(reserve(2 * rgba.len())?);
    let samples = decoder.output_buffer_size().unwrap_or(0).min(rgba.len());
    decoder.read_image(&mut rgba[..samples]).map_err(describe)?;
    widen(&mut rgba, samples)?;
    Ok((size, rgba))
}

#[cfg(not(feature = "webp"))]
fn from_webp(_: &[u8], _: &mut usize) -> Decoded {
    Err("it is WebP, which needs this crate's `webp` feature".into())
}

fn from_png(bytes: &[u8], pixels_left: &mut usize) -> Decoded {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let size = decoder.read_header_info().map_err(describe)?.size().into();
    // Deflate packs at most 1,032 bytes into one, and a pixel takes at least a bit.
    let mut rgba = claim(size, bytes.len().saturating_mul(1032 * 8), pixels_left)?;
    let frame = decoder.read_info().map_err(describe)?.next_frame(&mut rgba).map_err(describe)?;
    widen(&mut rgba, frame.buffer_size())?;
    Ok((size, rgba))
}

fn from_jpeg(bytes: &[u8], pixels_left: &mut usize) -> Decoded {
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(describe)?;
    let size = decoder.info().map_or([0; 2], |info| [info.width.into(), info.height.into()]);
    // A block of 64 pixels takes at least a bit.
    let mut rgba = claim(size, bytes.len().saturating_mul(64 * 8), pixels_left)?;
    // The decoder may take two bytes for each sample, and would abort for want of them.
    black_box(reserve(rgba.len() / 4 * 6)?);
    let samples = decoder.output_buffer_size().unwrap_or(0);
    decoder.decode_into(&mut rgba).map_err(describe)?;
    widen(&mut rgba, samples)?;
    Ok((size, rgba))
}

/// Room for the pixels that a header states, if its file `can_hold` them. They are spent even if
/// decoding then fails, so that damaged images cannot take more time than whole ones.
fn claim(size: [u32; 2], can_hold: usize, pixels_left: &mut usize) -> Result<Vec<u8>, String> {
    let [width, height] = size;
    let problem = match (width as usize).saturating_mul(height as usize) {
        0 => "which is empty".into(),
        pixels if pixels > GltfImage::MAX_PIXELS => "and the limit is as many as 8192×8192".into(),
        pixels if pixels > *pixels_left => format!("and other images leave room for {pixels_left}"),
        pixels if pixels > can_hold => "but is too short to hold them".into(),
        pixels => {
            *pixels_left -= pixels;
            let mut rgba = reserve(4 * pixels)?;
            rgba.resize(4 * pixels, 0);
            return Ok(rgba);
        }
    };
    Err(format!("it is {width}×{height} pixels, {problem}"))
}

fn reserve(bytes: usize) -> Result<Vec<u8>, String> {
    let mut room = Vec::new();
    room.try_reserve_exact(bytes).map_err(|_| "there is not enough memory to decode it")?;
    Ok(room)
}

/// Spreads the first `samples` bytes, from one to four a pixel, to four a pixel.
fn widen(rgba: &mut [u8], samples: usize) -> Result<(), String> {
    let pixels = rgba.len() / 4;
    let (channels @ 1..=4, 0) = (samples / pixels, samples % pixels) else {
        return Err("its pixels do not fill it".into());
    };
    // From the end, so that no sample is overwritten before it is read.
    for pixel in (0..pixels).rev() {
        let wide = match rgba[pixel * channels..][..channels] {
            [grey] => [grey, grey, grey, 255],
            [grey, alpha] => [grey, grey, grey, alpha],
            [red, green, blue] => [red, green, blue, 255],
            _ => break,
        };
        rgba[4 * pixel..][..4].copy_from_slice(&wide);
    }
    Ok(())
}

fn describe(error: impl ToString) -> String {
    super::file::printable(error.to_string().trim_end())
}
