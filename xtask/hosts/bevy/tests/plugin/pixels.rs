//! Pictures, and ways to compare them.

use bevy::asset::RenderAssetUsages;
use bevy::image::{CompressedImageFormats, ImageSampler, ImageType};
use bevy::prelude::*;

use crate::game::exported;

pub(crate) struct Pixels {
    image: Image,
    /// Linear.
    pub(crate) colours: Vec<Vec3>,
}

impl Pixels {
    pub(crate) fn of(image: Image) -> Self {
        let linear =
            Vec::from_iter((0..=255).map(|level| Srgba::gamma_function(level as f32 / 255.0)));
        let colour =
            |&[r, g, b, _]: &[u8; 4]| Vec3::from([r, g, b].map(|level| linear[usize::from(level)]));
        let colours = image.data.as_ref().unwrap().as_chunks().0.iter().map(colour).collect();
        Self { image, colours }
    }

    pub(crate) fn open(name: &str) -> Self {
        let bytes = std::fs::read(exported().join(format!("{name}.png"))).unwrap();
        let (kind, usage) = (ImageType::Extension("png"), RenderAssetUsages::all());
        Self::of(
            Image::from_buffer(
                &bytes,
                kind,
                CompressedImageFormats::NONE,
                true,
                ImageSampler::Default,
                usage,
            )
            .unwrap(),
        )
    }

    pub(crate) fn save(&self, name: &str) {
        let path = exported().join(format!("{name}.png"));
        self.image.clone().try_into_dynamic().unwrap().into_rgb8().save(path).unwrap();
    }

    /// Which pixels are over half covered, given this picture on black and the same on white.
    pub(crate) fn outline(&self, on_white: &Self) -> Vec<bool> {
        self.colours
            .iter()
            .zip(&on_white.colours)
            .map(|(dark, light)| (light - dark).max_element() < 0.5)
            .collect()
    }

    /// Which pixels are over half covered, in a picture on a clear background.
    pub(crate) fn opaque(&self) -> Vec<bool> {
        self.image
            .data
            .as_ref()
            .unwrap()
            .as_chunks()
            .0
            .iter()
            .map(|&[_, _, _, alpha]| alpha > 127)
            .collect()
    }

    /// Which pixels differ visibly from another picture's.
    pub(crate) fn changed(&self, other: &Self) -> Vec<bool> {
        let differs = |(a, b): (&Vec3, &Vec3)| {
            (a.map(f32::sqrt) - b.map(f32::sqrt)).abs().max_element() > 0.03
        };
        self.colours.iter().zip(&other.colours).map(differs).collect()
    }

    pub(crate) fn mean(&self, mask: &[bool]) -> Vec3 {
        self.colours.iter().zip(mask).filter(|it| *it.1).map(|it| it.0).sum::<Vec3>() / count(mask)
    }
}

pub(crate) fn count(mask: &[bool]) -> f32 {
    mask.iter().filter(|&&it| it).count() as f32
}

pub(crate) fn both(a: &[bool], b: &[bool]) -> Vec<bool> {
    a.iter().zip(b).map(|(a, b)| a & b).collect()
}

pub(crate) fn only(a: &[bool], b: &[bool]) -> Vec<bool> {
    a.iter().zip(b).map(|(a, b)| a & !b).collect()
}

/// The area that two masks share, over that of either.
pub(crate) fn overlap(a: &[bool], b: &[bool]) -> f32 {
    let shared = count(&both(a, b));
    shared / (count(a) + count(b) - shared)
}
