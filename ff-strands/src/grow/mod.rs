//! Grooming: from a skin and settings to guides and render strands.

mod bare;
mod closest;
mod curves;
mod enclosure;
mod families;
mod fit;
mod guides;
mod hair;
mod layers;
mod nearest;
mod order;
mod pack;
mod paint;
mod random;
mod rebind;
mod regions;
mod rooting;
mod scatter;
mod settings;
mod skin;
mod sparse;
mod strands;
mod topology;

use alloc::vec::Vec;

pub use bare::{bare_parts, is_furless};
pub use curves::GuideCurves;
pub use fit::CoatFit;
pub use paint::Paint;
pub(crate) use rebind::{groomed_guides, rebind, with_capsules};
pub use regions::{BodyRegions, Region, RegionKind};
pub use settings::GroomSettings;
pub use skin::GroomSkin;

use crate::Error;
use crate::baked::Baked;
use enclosure::Enclosure;
use guides::GrownGuide;
use layers::{Layers, Rooted};
use nearest::Finder;
use pack::Grown;
use random::{Random, Stream};
use scatter::{Scatter, Site};
use topology::Topology;

pub(crate) fn grow(skin: &GroomSkin<'_>, settings: &GroomSettings) -> Result<Baked, Error> {
    settings.check()?;
    skin.check()?;
    let random = |stream| Random::new(settings.seed, stream);
    let (topology, enclosure) = (Topology::new(skin), Enclosure::new(skin));
    let mut scatter = Scatter::new(skin, &enclosure);

    let sites = scatter.sites(settings.guide_count, random(Stream::GuideRoots))?;
    if sites.is_empty() {
        return Err(Error::NowhereToGrow);
    }
    let tuft_count = sites.len().div_ceil(settings.guides_per_tuft);
    let tufts = scatter.sites(tuft_count, random(Stream::TuftRoots))?;
    let clump_share =
        sparse::clump_share(&mut Finder::new(&topology, &sites), &tufts, settings.length);
    let settings = &settings.with_clump(settings.clump * clump_share);
    let guides = guides::grow(skin, settings, &topology, &enclosure, &sites, &tufts)?;
    fill_in(skin, settings, &topology, guides, clump_share < 1.0, |_, finder| {
        scatter.keep_triangles(|triangle| finder.reaches(triangle));
        scatter.sites(settings.strand_count, random(Stream::StrandRoots))
    })
}

pub(crate) fn bind(
    skin: &GroomSkin<'_>,
    curves: &GuideCurves<'_>,
    settings: &GroomSettings,
) -> Result<Baked, Error> {
    settings.check()?;
    skin.check()?;
    let guides = curves.guides(skin, settings)?;
    let (topology, enclosure) = (Topology::new(skin), Enclosure::new(skin));
    fill_in(skin, settings, &topology, guides, false, |guides, finder| {
        curves.strand_sites(skin, settings, guides, finder, &mut Scatter::new(skin, &enclosure))
    })
}

/// Grows render strands between the guides, at the sites that `place` gives, and bakes it all.
fn fill_in(
    skin: &GroomSkin<'_>,
    settings: &GroomSettings,
    topology: &Topology,
    guides: Vec<GrownGuide>,
    are_sparse: bool,
    place: impl FnOnce(&[GrownGuide], &mut Finder<'_>) -> Result<Vec<Site>, Error>,
) -> Result<Baked, Error> {
    let (guides, leaders) = families::arrange(guides);
    let guide_sites: Vec<Site> = guides.iter().map(|guide| guide.site).collect();
    let mut finder = Finder::new(topology, &guide_sites);
    let sites = place(&guides, &mut finder)?.into_iter();
    let rooted = |site| match are_sparse {
        true => Rooted::among_few(site, sparse::face_of(skin, &site), &mut finder, &guides),
        false => Rooted::new(site, &mut finder),
    };
    let roots: Vec<_> = sites.map(rooted).collect();

    let layers = Layers::new(roots.len());
    let mut roots = layers.in_strand_order(&roots);
    let coarse_strands = layers::bind_coarsely(&layers, &mut finder, &guides, &mut roots);
    let (strands, wanders, looks) = strands::grow(skin, settings, &guides, &roots)?;
    Ok(Grown { guides, leaders, strands, wanders, looks, coarse_strands }.pack(skin))
}
