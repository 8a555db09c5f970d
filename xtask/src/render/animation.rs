//! Encodes frames as a looping GIF.

use std::borrow::Cow;

use anyhow::{Context, Result};
use color_quant::NeuQuant;

/// The palette's last entry marks pixels that are the same as in the frame before.
const UNCHANGED: u8 = 255;
/// A Bayer matrix. Dither that is fixed to the screen hides banding and does not crawl.
const DITHER: [[i16; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// A GIF in the making. All frames share the first one's palette, so that colours do not flicker.
pub(crate) struct Animation {
    encoder: gif::Encoder<Vec<u8>>,
    palette: NeuQuant,
    size: [u16; 2],
    frames_per_second: f64,
    frames: u32,
    shown: Vec<u8>,
}

impl Animation {
    /// Chooses the palette from an RGBA picture, which is not added as a frame.
    pub(crate) fn new(size: [u32; 2], frames_per_second: f64, sample: &[u8]) -> Result<Self> {
        let side = |pixels| u16::try_from(pixels).context("a GIF is at most 65535 pixels a side");
        let size = [side(size[0])?, side(size[1])?];
        let palette = NeuQuant::new(1, UNCHANGED.into(), sample);
        let mut encoder =
            gif::Encoder::new(Vec::new(), size[0], size[1], &palette.color_map_rgb())?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, palette, size, frames_per_second, frames: 0, shown: Vec::new() })
    }

    pub(crate) fn push(&mut self, rgba: &[u8]) -> Result<()> {
        let indices = self.quantise(rgba);
        let mut changes = indices.clone();
        for (index, shown) in changes.iter_mut().zip(&self.shown) {
            if index == shown {
                *index = UNCHANGED;
            }
        }
        // Delays are whole centiseconds. Rounding the running time keeps the overall speed right.
        let start = |frame: u32| (f64::from(frame) * 100.0 / self.frames_per_second).round();
        self.encoder.write_frame(&gif::Frame {
            width: self.size[0],
            height: self.size[1],
            delay: (start(self.frames + 1) - start(self.frames)) as u16,
            dispose: gif::DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            buffer: Cow::Owned(changes),
            ..gif::Frame::default()
        })?;
        self.shown = indices;
        self.frames += 1;
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<Vec<u8>> {
        Ok(self.encoder.into_inner()?)
    }

    fn quantise(&self, rgba: &[u8]) -> Vec<u8> {
        let width = usize::from(self.size[0]);
        let nearest = |(place, pixel): (usize, &[u8])| {
            let nudge = DITHER[place / width % 4][place % width % 4] / 3 - 2;
            let channel = |index: usize| (i16::from(pixel[index]) + nudge).clamp(0, 255) as u8;
            self.palette.index_of(&[channel(0), channel(1), channel(2), 255]) as u8
        };
        rgba.chunks_exact(4).enumerate().map(nearest).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A grey ramp with a white square at column `square`.
    fn picture(square: usize) -> Vec<u8> {
        let grey = |x: usize, y: usize| if x / 8 == square && y < 8 { 255 } else { 4 * x as u8 };
        (0..64 * 64).flat_map(|at| [grey(at % 64, at / 64); 3].into_iter().chain([255])).collect()
    }

    #[test]
    fn a_decoder_sees_the_frames_at_the_right_speed() {
        let mut animation = Animation::new([64, 64], 30.0, &picture(0)).unwrap();
        for square in 0..3 {
            animation.push(&picture(square)).unwrap();
        }
        let bytes = animation.finish().unwrap();

        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let mut decoder = options.read_info(bytes.as_slice()).unwrap();
        let (mut screen, mut centiseconds) = (vec![0; 64 * 64], 0);
        for square in 0..3 {
            let frame = decoder.read_next_frame().unwrap().unwrap();
            centiseconds += frame.delay;
            let expected = picture(square);
            for (at, pixel) in frame.buffer.chunks_exact(4).enumerate() {
                if pixel[3] != 0 {
                    screen[at] = pixel[0];
                }
                assert!(screen[at].abs_diff(expected[4 * at]) <= 8, "frame {square}, pixel {at}");
            }
        }
        assert_eq!(centiseconds, 10);
        assert!(decoder.read_next_frame().unwrap().is_none());
    }
}
