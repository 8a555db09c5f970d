//! How the image is cut up, and how the scratch buffer is shared out.

use crate::lanes::LANES;
use crate::survey::{Area, BLOCK, CLUSTER, Cluster, Grid, Items, Masks};
use crate::{Error, RenderSettings, Scene, Shading, check, shadow, tile::Workspace};
use bytemuck::Pod;

/// Words in a cache line. Every part of the scratch starts on one.
const LINE: usize = 16;
/// The most ribbons sorted at once. A fuller tile is drawn in slabs of depth.
const MAX_QUEUE: usize = 32_768;
/// How many times the image's mean density of ribbons a tile should have room for.
const CROWDING: u64 = 5;
const MAX_ITEMS: usize = 1 << 30;

/// How many words of scratch [`render`](crate::render) and [`prepare_frame`](crate::prepare_frame)
/// need. It depends on the settings and on the scene's slice lengths, never on their contents.
///
/// # Errors
/// If a setting is out of range, or the scene is too large.
pub fn scratch_len(scene: &Scene<'_>, settings: &RenderSettings) -> Result<usize, Error> {
    Ok(Layout::new(scene, settings)?.scratch_len)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub clusters: usize,
    /// How many of those hold triangles. They come first.
    pub solid_clusters: usize,
    pub grid: Grid,
    /// The side of each shadow map; all zero without shadows.
    pub map_sizes: [usize; shadow::MAPS],
    /// The side of a tile, in pixels: an even number.
    pub tile: usize,
    pub supersample: usize,
    /// No fewer than the scene's ribbons, and how many of them a tile's queue holds.
    pub ribbons: usize,
    pub queue: usize,
    /// The capacity of a tile's cache of triangles: a power of two.
    pub facets: usize,
    /// Rows of pixels in a strip: whole rows of tiles, and the least that a job draws.
    pub strip_rows: usize,
    pub strips: usize,
    pub scratch_len: usize,
}

impl Layout {
    pub(crate) fn new(scene: &Scene<'_>, settings: &RenderSettings) -> Result<Self, Error> {
        check::settings(settings)?;
        let item_counts = (scene.meshes.iter().map(|mesh| mesh.triangles.len()))
            .chain(scene.strands.iter().map(|batch| batch.point_counts.len()))
            .chain([scene.lines.len()]);
        let clusters =
            item_counts.map(|count| count.div_ceil(CLUSTER)).fold(0, usize::saturating_add);
        let mut point_counts = scene.strands.iter().map(|batch| batch.points.len());
        if clusters > MAX_ITEMS / CLUSTER || point_counts.any(|count| count > MAX_ITEMS) {
            return Err(Error::SceneTooLarge);
        }

        let (height, supersample) = (settings.height as usize, settings.supersample as usize);
        let ribbons = (scene.strands.iter().map(|batch| batch.points.len()))
            .fold(scene.lines.len().saturating_mul(LANES), usize::saturating_add);
        // Large tiles meet each strand fewer times, but a dense coat would overfill their queues.
        let pixels = u64::from(settings.width) * u64::from(settings.height);
        let roomy = (pixels * MAX_QUEUE as u64 / (CROWDING * ribbons.max(1) as u64)).isqrt();
        let roomy = if ribbons > MAX_QUEUE { roomy.clamp(32, 256) as usize / 8 * 8 } else { 256 };
        let tile_pixels = (settings.tile_size as usize / supersample)
            .min(height.max(settings.width as usize))
            .min(roomy)
            .max(2)
            & !1;
        // One of several tiles seldom meets more than half of the ribbons.
        let several = (settings.width as usize).min(height) > tile_pixels;
        let queue = if several { ribbons.div_ceil(2) } else { ribbons };
        let triangles = scene.meshes.iter().map(|mesh| mesh.triangles.len()).sum::<usize>();
        let strip_rows =
            height.div_ceil(tile_pixels).div_ceil(settings.max_strips as usize) * tile_pixels;
        let shadows = settings.shading == Shading::Lit && settings.shadow_size > 0;
        let mut layout = Self {
            clusters,
            solid_clusters: scene
                .meshes
                .iter()
                .map(|mesh| mesh.triangles.len().div_ceil(CLUSTER))
                .sum(),
            grid: Grid::new([settings.width as usize, height], tile_pixels),
            map_sizes: if shadows { shadow::sizes(settings.shadow_size as usize) } else { [0; _] },
            tile: tile_pixels,
            supersample,
            ribbons,
            queue: queue.min(MAX_QUEUE),
            facets: triangles.min(tile_pixels).next_power_of_two(),
            strip_rows,
            strips: height.div_ceil(strip_rows),
            scratch_len: 0,
        };
        // Summed in 64 bits, since a small target's addresses may not reach.
        let per_cluster = (size_of::<Cluster>() + size_of::<Items>()) / 4;
        let per_block = (size_of::<Area>() + layout.grid.bands() * size_of::<Masks>()) / 4;
        let total = clusters as u64 * per_cluster as u64
            + layout.blocks() as u64 * per_block as u64
            + (words::<f32>(layout.map_len()) + words::<f32>(layout.floor_len()) + 3 * LINE) as u64
            + layout.strips as u64 * Workspace::words(&layout) as u64;
        layout.scratch_len =
            total.try_into().map_err(|_| Error::out_of_memory(settings, 4 * total))?;
        Ok(layout)
    }

    pub(crate) fn blocks(&self) -> usize {
        self.clusters.div_ceil(BLOCK)
    }

    /// Numbers in all the shadow maps.
    pub(crate) fn map_len(&self) -> usize {
        self.floor_len() * shadow::TEXEL_LEN
    }

    /// Numbers in all the maps of shadows on the ground.
    pub(crate) fn floor_len(&self) -> usize {
        self.map_sizes.iter().map(|size| size * size).sum()
    }
}

/// The words that [`take`] uses for `count` values.
pub(crate) fn words<T>(count: usize) -> usize {
    (count * size_of::<T>()).div_ceil(4).next_multiple_of(LINE)
}

/// Takes `count` values from the front of the scratch.
pub(crate) fn take<'a, T: Pod>(scratch: &mut &'a mut [u32], count: usize) -> &'a mut [T] {
    let (front, rest) = core::mem::take(scratch).split_at_mut(words::<T>(count));
    *scratch = rest;
    bytemuck::cast_slice_mut(&mut front[..count * size_of::<T>() / 4])
}

/// Drops the words before the first cache line.
pub(crate) fn align(scratch: &mut [u32]) -> &mut [u32] {
    let skip = (scratch.as_ptr().addr() / 4).wrapping_neg() % LINE;
    &mut scratch[skip..]
}
