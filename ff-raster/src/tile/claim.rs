//! Lists what still shows of each triangle in each pixel.

use super::{FINE, NO_TRIANGLE, Painter, Tile};
use bytemuck::{Pod, Zeroable};
use glam::Vec4;

/// A triangle that shows in less than this share of a pixel is not shaded.
const FAINT: f32 = 2.5e-4;
/// Skin that shows through fur less than this is shaded once for two by two pixels, in a
/// [`FINE`] image.
const VEILED: f32 = 0.7;
/// That also needs shadows no sharper than this many pixels to a texel.
const SHADOW_TEXEL: f32 = 2.5;

/// What shows of one triangle in one pixel, or in a block of two by two.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Claim {
    pub identity: u32,
    /// Its place in the paint; for a block, the upper left pixel's.
    pub pixel: u32,
    /// The share of the pixel. A block takes all that is still clear.
    pub weight: f32,
    /// In pixels from the tile's corner.
    pub centroid: [f32; 2],
}

/// Room for the claims in two rows of pixels, twice over.
pub(super) fn capacity(width: usize, side: usize) -> usize {
    4 * width * side * side + width
}

pub(super) struct Claims<'a> {
    pub pixels: List<'a>,
    pub blocks: List<'a>,
}

impl<'a> Claims<'a> {
    pub(super) fn new(room: &'a mut [Claim], width: usize, side: usize) -> Self {
        let (blocks, pixels) = room.split_at_mut(room.len() / capacity(1, side));
        Self {
            pixels: List { claims: pixels, len: 0, burst: 2 * width * side * side },
            blocks: List { claims: blocks, len: 0, burst: width / 2 },
        }
    }
}

pub(super) struct List<'a> {
    claims: &'a mut [Claim],
    len: usize,
    /// The most that two rows of pixels add.
    burst: usize,
}

impl List<'_> {
    pub(super) fn is_full(&self) -> bool {
        self.len + self.burst > self.claims.len()
    }

    pub(super) fn drain(&mut self) -> &[Claim] {
        &self.claims[..core::mem::take(&mut self.len)]
    }

    #[inline(always)]
    fn push(&mut self, claim: Claim) {
        self.claims[self.len] = claim;
        self.len += usize::from(claim.weight >= FAINT);
    }
}

impl Painter<'_> {
    /// Lists the claims in two rows of pixels.
    pub(super) fn claim_rows(&self, tile: &mut Tile<'_>, top: usize, claims: &mut Claims<'_>) {
        // The usual sizes get loops of their own, unrolled.
        match tile.side {
            1 => self.claim_blocks(tile, 1, top, claims),
            2 => self.claim_blocks(tile, 2, top, claims),
            side => self.claim_blocks(tile, side, top, claims),
        }
    }

    #[inline(always)]
    fn claim_blocks(&self, tile: &mut Tile<'_>, side: usize, top: usize, claims: &mut Claims<'_>) {
        let (width, bottom) = (tile.rect.width(), tile.rect.height().min(top + 2));
        let coarse = self.context.settings.height >= FINE && bottom == top + 2;
        let least_nearness = SHADOW_TEXEL * self.shadows.finest() / self.context.view.focal;
        for left in (0..width).step_by(2) {
            let right = width.min(left + 2);
            if tile.is_bare(side, left, top, bottom) {
                continue;
            }
            if coarse
                && right == left + 2
                && let Some(claim) = self.veiled_block(tile, side, [left, top], least_nearness)
            {
                claims.blocks.push(claim);
                continue;
            }
            for y in top..bottom {
                for x in left..right {
                    tile.claim_pixel(side, x, y, &mut claims.pixels);
                }
            }
        }
    }

    /// One claim for two by two pixels, if they all show the same surface through fur.
    #[inline(always)]
    fn veiled_block(
        &self,
        tile: &Tile<'_>,
        side: usize,
        [x, y]: [usize; 2],
        least_nearness: f32,
    ) -> Option<Claim> {
        let (pixel, row) = (y * tile.stride + x, tile.stride * side);
        // The four samples around the middle of the block.
        let sample = ((y + 1) * side - 1) * row + (x + 1) * side - 1;
        let identities =
            [sample, sample + 1, sample + row, sample + row + 1].map(|at| tile.triangle[at]);
        if identities.contains(&NO_TRIANGLE) {
            return None;
        }
        let (mut weight, mut nearest, mut farthest, mut outline) = (0.0, 0.0, f32::MAX, false);
        for pixel in [pixel, pixel + 1, pixel + tile.stride, pixel + tile.stride + 1] {
            let [front, back] = tile.depths(pixel);
            weight += 0.25 * tile.paint[pixel][3];
            nearest = if front > nearest { front } else { nearest };
            farthest = if back < farthest { back } else { farthest };
            outline |= front > back;
        }
        let unbroken = !outline & (nearest - farthest <= 2.0 * nearest * self.outline_gap());
        let [identity, others @ ..] = identities;
        let one_mesh = others
            .iter()
            .fold(true, |same, &other| same & (self.owner(other) == self.owner(identity)));
        let centroid = [(x as i32 + 1) as f32, (y as i32 + 1) as f32];
        ((weight <= VEILED) & (farthest >= least_nearness) & unbroken & one_mesh).then_some(Claim {
            identity,
            pixel: pixel as u32,
            weight,
            centroid,
        })
    }
}

impl Tile<'_> {
    /// Whether two columns of pixels have no triangle in these rows.
    #[inline(always)]
    fn is_bare(&self, side: usize, left: usize, top: usize, bottom: usize) -> bool {
        let mut all = NO_TRIANGLE;
        for row in 0..2 * side {
            let start = ((top * side + row).min(bottom * side - 1) * self.stride + left) * side;
            all = self.triangle[start..start + 2 * side].iter().fold(all, |all, each| all & each);
        }
        all == NO_TRIANGLE
    }

    /// Also merges the pixel's second layer of paint into its first.
    #[inline(always)]
    fn claim_pixel(&mut self, side: usize, x: usize, y: usize, claims: &mut List<'_>) {
        let (pixel, row) = (y * self.stride + x, self.stride * side);
        let corner = y * side * row + x * side;
        let (identity, [front, back]) = (self.triangle[corner], self.depths(pixel));
        let mut plain = true;
        for down in 0..side {
            let samples = &self.triangle[corner + down * row..][..side];
            plain &= samples.iter().fold(true, |same, &other| same & (other == identity));
        }
        let (clear, place) = (self.paint[pixel][3], [x as i32 as f32, y as i32 as f32]);
        if side == 1 || (plain && front == back) {
            if identity != NO_TRIANGLE {
                let centroid = [place[0] + 0.5, place[1] + 0.5];
                claims.push(Claim { identity, pixel: pixel as u32, weight: clear, centroid });
            }
            return;
        }

        // Samples at the back are also behind the second layer.
        let between = Vec4::from(self.paint[self.fronts.len() + pixel]);
        let (share, middle) = (clear / (side * side) as f32, 0.5 * (front + back));
        let (mut left, mut at_back) = (u64::MAX >> (64 - side * side), 0.0);
        while left != 0 {
            let first = left.trailing_zeros() as usize;
            let identity = self.triangle[corner + first / side * row + first % side];
            let (mut count, mut behind, mut sum) = (0, 0, [0; 2]);
            for bit in 0..side * side {
                let (across, down) = (bit % side, bit / side);
                let sample = corner + down * row + across;
                let same = i32::from(self.triangle[sample] == identity);
                left &= !((same as u64) << bit);
                (count, behind) =
                    (count + same, behind + (same & i32::from(self.nearness[sample] < middle)));
                sum = [
                    sum[0] + same * (2 * across as i32 + 1),
                    sum[1] + same * (2 * down as i32 + 1),
                ];
            }
            at_back += behind as f32;
            if identity != NO_TRIANGLE {
                let weight = share * ((count - behind) as f32 + behind as f32 * between.w);
                // The samples' centroid is always on the triangle.
                let scale = 1.0 / (2 * side as i32 * count) as f32;
                let centroid = [place[0] + sum[0] as f32 * scale, place[1] + sum[1] as f32 * scale];
                claims.push(Claim { identity, pixel: pixel as u32, weight, centroid });
            }
        }
        self.paint[pixel] =
            (Vec4::from(self.paint[pixel]) + (between - Vec4::W) * (share * at_back)).into();
    }
}
