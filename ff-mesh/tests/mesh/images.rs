//! One small picture, encoded in many ways.

use png::{BitDepth, ColorType};

const WIDTH: u16 = 32;
const HEIGHT: u16 = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ImageFormat {
    Png,
    GreyPng,
    GreyAlphaPng,
    PalettePng,
    /// RGBA, with 16 bits a channel.
    DeepPng,
    Jpeg,
    GreyJpeg,
    ProgressiveJpeg,
}

impl ImageFormat {
    /// A picture whose left and right halves have these colours. Grey formats keep the red.
    pub(crate) fn halves(self, left: [u8; 3], right: [u8; 3]) -> Vec<u8> {
        let store = |colour @ [red, green, blue]: [u8; 3]| match self {
            Self::GreyPng | Self::GreyJpeg => vec![red],
            Self::GreyAlphaPng => vec![red, 255],
            Self::PalettePng => vec![u8::from(colour == right)],
            Self::DeepPng => [red, green, blue, 255].map(|level| [level; 2]).concat(),
            Self::Png | Self::Jpeg | Self::ProgressiveJpeg => colour.to_vec(),
        };
        let row = [left, right].map(|colour| store(colour).repeat(usize::from(WIDTH / 2)));
        let samples = row.concat().repeat(HEIGHT.into());
        let png = |colours, depth| png(&samples, colours, depth, [left, right].concat());
        match self {
            Self::Png => png(ColorType::Rgb, BitDepth::Eight),
            Self::GreyPng => png(ColorType::Grayscale, BitDepth::Eight),
            Self::GreyAlphaPng => png(ColorType::GrayscaleAlpha, BitDepth::Eight),
            Self::PalettePng => png(ColorType::Indexed, BitDepth::Eight),
            Self::DeepPng => png(ColorType::Rgba, BitDepth::Sixteen),
            Self::Jpeg => jpeg(&samples, jpeg_encoder::ColorType::Rgb, false),
            Self::GreyJpeg => jpeg(&samples, jpeg_encoder::ColorType::Luma, false),
            Self::ProgressiveJpeg => jpeg(&samples, jpeg_encoder::ColorType::Rgb, true),
        }
    }
}

fn png(samples: &[u8], colours: ColorType, depth: BitDepth, palette: Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, WIDTH.into(), HEIGHT.into());
    encoder.set_color(colours);
    encoder.set_depth(depth);
    if colours == ColorType::Indexed {
        encoder.set_palette(palette);
    }
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

fn jpeg(samples: &[u8], colours: jpeg_encoder::ColorType, progressive: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 95);
    encoder.set_progressive(progressive);
    encoder.encode(samples, WIDTH, HEIGHT, colours).unwrap();
    bytes
}
