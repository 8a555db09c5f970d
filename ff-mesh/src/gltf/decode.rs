//! From PNG or JPEG bytes to RGBA pixels.

use alloc::string::{String, ToString};
use alloc::{format, vec, vec::Vec};
use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

/// The most pixels in one image: 256 MiB of them.
const MAX_PIXELS: usize = 1 << 26;

/// The width and height, and four bytes a pixel.
type Decoded = Result<([u32; 2], Vec<u8>), String>;

/// Goes by the content, since stated types and file endings are often wrong.
pub(super) fn to_rgba(bytes: &[u8], max_pixels: usize) -> Decoded {
    // Deflate packs at most 1,032 bytes into one, and a pixel takes at least a bit.
    let room = bytes.len().saturating_mul(1032 * 8).min(max_pixels).min(MAX_PIXELS);
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => from_png(bytes, room),
        [0xff, 0xd8, 0xff, ..] => from_jpeg(bytes, room),
        _ => Err("it is not a PNG or JPEG image".into()),
    }
}

fn from_png(bytes: &[u8], room: usize) -> Decoded {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let size = decoder.read_header_info().map_err(describe)?.size().into();
    let pixels = check_size(size, room)?;
    let mut reader = decoder.read_info().map_err(describe)?;
    let mut samples = vec![0; pixels * reader.output_color_type().0.samples()];
    reader.next_frame(&mut samples).map_err(describe)?;
    Ok((size, widen(samples, pixels)?))
}

fn from_jpeg(bytes: &[u8], room: usize) -> Decoded {
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(describe)?;
    let size = decoder.info().map_or([0; 2], |info| [info.width.into(), info.height.into()]);
    let pixels = check_size(size, room)?;
    Ok((size, widen(decoder.decode().map_err(describe)?, pixels)?))
}

fn check_size([width, height]: [u32; 2], room: usize) -> Result<usize, String> {
    let pixels = (width as usize).checked_mul(height as usize);
    (pixels.filter(|pixels| (1..=room).contains(pixels)))
        .ok_or_else(|| format!("its size of {width}×{height} is zero or too large"))
}

/// From one to four samples a pixel, to four.
fn widen(samples: Vec<u8>, pixels: usize) -> Result<Vec<u8>, String> {
    let channels = samples.len() / pixels;
    match (channels, samples.len() % pixels) {
        (4, 0) => Ok(samples),
        (1..=3, 0) => {
            let rgba = samples.chunks_exact(channels).flat_map(|pixel| match *pixel {
                [red, green, blue] => [red, green, blue, 255],
                _ => [pixel[0], pixel[0], pixel[0], pixel.get(1).copied().unwrap_or(255)],
            });
            Ok(rgba.collect())
        }
        _ => Err("its pixels do not fill it".into()),
    }
}

fn describe(error: impl ToString) -> String {
    error.to_string()
}
