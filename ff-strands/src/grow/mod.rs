//! Grooming: from a skin and settings to guides and render strands.

mod enclosure;
mod guides;
mod nearest;
mod order;
mod random;
mod scatter;
mod settings;
mod skin;
mod strands;
mod topology;

use alloc::vec::Vec;

pub use settings::GroomSettings;
pub use skin::Skin;

use crate::Error;
use crate::tables::{Look, Profiles, Strand};
use enclosure::Enclosure;
use guides::GrownGuide;
use nearest::Finder;
use random::{Random, Stream};
use scatter::Scatter;
use topology::Topology;

/// The tables of a groom, before they are packed.
pub(crate) struct Grown {
    pub(crate) guides: Vec<GrownGuide>,
    pub(crate) profiles: Vec<Profiles>,
    pub(crate) strands: Vec<Strand>,
    pub(crate) looks: Vec<Look>,
}

pub(crate) fn grow(skin: &Skin<'_>, settings: &GroomSettings) -> Result<Grown, Error> {
    settings.check()?;
    skin.check()?;
    let random = |stream| Random::new(settings.seed, stream);
    let topology = Topology::new(skin);
    let enclosure = Enclosure::new(skin);
    let mut scatter = Scatter::new(skin, &enclosure);

    let mut sites = scatter.sites(settings.guide_count, random(Stream::GuideRoots));
    if sites.is_empty() {
        return Err(Error::NowhereToGrow);
    }
    order::sort_into_blocks(&mut sites);
    let tuft_count = sites.len().div_ceil(settings.guides_per_tuft);
    let tufts = scatter.sites(tuft_count, random(Stream::TuftRoots));
    let guides = guides::grow(skin, settings, &topology, &enclosure, &sites, &tufts);

    let mut finder = Finder::new(&topology, &sites);
    scatter.keep_triangles(|triangle| finder.reaches(triangle));
    let roots = scatter.sites(settings.strand_count, random(Stream::StrandRoots));
    let profiles = strands::profiles(settings.points_per_guide);
    let (strands, looks) = strands::grow(skin, settings, &guides, &profiles, &mut finder, &roots)?;
    Ok(Grown { guides, profiles, strands, looks })
}
