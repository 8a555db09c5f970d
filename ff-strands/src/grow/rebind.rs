//! Moves a groom to the same surface in another vertex order, or to other capsules.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::time::Duration;

use bytemuck::cast_slice;
use glam::Vec3;

use super::guides::overlaps;
use crate::baked::Baked;
use crate::lanes::{LANES, set_lane};
use crate::tables::{GuideBlock, Summary};
use crate::view::bounds;
use crate::{Error, FurInput, GroomView, GuideState, SimulationSettings, check, simulate};

/// Vertices are in the same place if they are this near, as a share of the skin's size. That allows for
/// positions stored in 14 bits.
const SAME_PLACE: f32 = 2e-4;

pub(crate) fn rebind(
    groom: &GroomView<'_>,
    positions: &[Vec3],
    triangles: &[[u32; 3]],
) -> Result<Baked, Error> {
    check::vertices("position", positions)?;
    check::triangles(triangles, positions.len())?;
    let places = Places::new(groom.rest_positions(), positions, triangles);
    // Where vertices share a place, as on a seam or closed lips, only its triangle tells them apart.
    let mut by_places = BTreeMap::new();
    for &[a, b, c] in triangles {
        for corners in [[a, b, c], [b, c, a], [c, a, b]] {
            by_places.entry(corners.map(|it| places.of_vertex[it as usize])).or_insert(corners);
        }
    }
    let mut is_furred = vec![false; groom.triangles().len()];
    let roots = groom.guides().map(|it| it.root).chain(groom.strands().iter().map(|it| it.root));
    roots.for_each(|root| is_furred[root.triangle as usize] = true);

    let nearest = Vec::from_iter(groom.rest_positions().iter().map(|&at| places.nearest(at)));
    let counterpart = |(old, is_furred): (&[u32; 3], bool)| {
        let found = old.map(|vertex| nearest[vertex as usize].ok_or(vertex));
        let [a, b, c] = match found {
            [Ok(a), Ok(b), Ok(c)] => [a, b, c],
            [Err(vertex), ..] | [_, Err(vertex), _] | [.., Err(vertex)] if is_furred => {
                let position = groom.rest_positions()[vertex as usize];
                return Err(Error::OtherSurface { vertex: vertex as usize, position });
            }
            _ => return Ok([0; 3]),
        };
        let reversed = || by_places.get(&[a, c, b]).map(|&[a, c, b]| [a, b, c]);
        // An importer may have cut a quad along its other diagonal.
        Ok(by_places.get(&[a, b, c]).copied().or_else(reversed).unwrap_or([a, b, c]))
    };
    let triangles: Vec<_> =
        groom.triangles().iter().zip(is_furred).map(counterpart).collect::<Result<_, _>>()?;
    let mut blocks = groom.blocks.to_vec();
    for block in &mut blocks {
        for (lane, triangle) in block.triangle.into_iter().enumerate() {
            set_lane(&mut block.corners, lane, triangles[triangle as usize]);
        }
    }
    Ok(repack(groom, groom.summary, positions, &triangles, &blocks))
}

/// The guides' points and axes as they were groomed, on a skin.
pub(crate) fn groomed_guides(
    groom: &GroomView<'_>,
    body: &FurInput<'_>,
) -> Result<(Vec<Vec3>, Vec<[Vec3; 2]>), Error> {
    let mut points = vec![Vec3::ZERO; groom.guide_point_count()];
    let mut axes = vec![[Vec3::ZERO; 2]; groom.guide_count()];
    // A step of no time moves nothing. It wants the groom's capsules, and those of no radius will do.
    let unused = vec![Default::default(); groom.capsule_count()];
    let bare = FurInput::new(body.positions, body.normals).with_capsules(&unused);
    let mut state = GuideState::in_buffer(vec![0.0; groom.state_len()]);
    let settings = SimulationSettings::default();
    simulate(&mut state, *groom, &settings, &bare, Duration::ZERO, &mut points, &mut axes)?;
    Ok((points, axes))
}

pub(crate) fn with_capsules(groom: &GroomView<'_>, body: &FurInput<'_>) -> Result<Baked, Error> {
    check::capsules(body.capsules)?;
    let (points, _) = groomed_guides(groom, body)?;
    let (mut blocks, each) = (groom.blocks.to_vec(), groom.points_per_guide());
    let mut offsets = Vec::with_capacity(each);
    for slot in 0..blocks.len() * LANES {
        let (block, lane) = (&mut blocks[slot / LANES], slot % LANES);
        let curve = &points[slot.min(groom.guide_count() - 1) * each..][..each];
        offsets.clear();
        offsets.extend(curve.iter().map(|&point| point - curve[0]));
        let length = block.guide(lane, each - 1).length;
        block.set_overlaps(lane, overlaps(body.capsules, curve[0], &offsets, length));
    }
    let summary = Summary { capsule_count: body.capsules.len() as u32, ..*groom.summary };
    Ok(repack(groom, &summary, groom.rest_positions(), groom.triangles(), &blocks))
}

/// The groom's bytes, with these sections in place of its own.
fn repack(
    groom: &GroomView<'_>,
    summary: &Summary,
    positions: &[Vec3],
    triangles: &[[u32; 3]],
    blocks: &[GuideBlock],
) -> Baked {
    let sections: [&[u8]; crate::view::SECTIONS] = [
        bytemuck::bytes_of(summary),
        cast_slice(positions),
        cast_slice(triangles),
        cast_slice(blocks),
        cast_slice(groom.shapes),
        cast_slice(groom.leaders),
        cast_slice(groom.strands()),
        cast_slice(groom.wanders()),
        cast_slice(groom.looks()),
    ];
    Baked::write(bytemuck::bytes_of(&groom.windings), &sections)
}

/// The distinct places of the new surface's vertices, on a grid.
struct Places<'a> {
    positions: &'a [Vec3],
    origin: Vec3,
    /// How near is the same place, which is also the side of a cell.
    tolerance: f32,
    /// The first vertex at each place in a cell.
    cells: BTreeMap<[i32; 3], Vec<u32>>,
    /// For each vertex that a triangle uses, the first at its place.
    of_vertex: Vec<u32>,
}

impl<'a> Places<'a> {
    fn new(old: &[Vec3], positions: &'a [Vec3], triangles: &[[u32; 3]]) -> Self {
        let (origin, high) = bounds(old.iter().copied());
        let tolerance = (SAME_PLACE * (high - origin).max_element()).max(1e-20);
        let (cells, of_vertex) = (BTreeMap::new(), vec![u32::MAX; positions.len()]);
        let mut places = Self { positions, origin, tolerance, cells, of_vertex };
        for &vertex in triangles.as_flattened() {
            let position = positions[vertex as usize];
            let cell = places.cells.entry(places.cell_of(position)).or_default();
            // Far finer than the tolerance, so that only copies and their rounding are one place.
            let is_copy =
                |other: &&u32| positions[**other as usize].distance(position) <= 0.01 * tolerance;
            let first = cell.iter().find(is_copy).copied();
            cell.extend(first.is_none().then_some(vertex));
            places.of_vertex[vertex as usize] = first.unwrap_or(vertex);
        }
        places
    }

    fn cell_of(&self, position: Vec3) -> [i32; 3] {
        ((position - self.origin) / self.tolerance).floor().to_array().map(|along| along as i32)
    }

    /// The first vertex at the nearest place, if that is near enough.
    fn nearest(&self, position: Vec3) -> Option<u32> {
        let [x, y, z] = self.cell_of(position);
        let distance = |vertex: u32| self.positions[vertex as usize].distance(position);
        let rows = (0..9).map(|row| (x + row / 3 - 1, y + row % 3 - 1));
        rows.flat_map(|(x, y)| self.cells.range([x, y, z - 1]..=[x, y, z + 1]))
            .flat_map(|(_, vertices)| vertices.iter().copied())
            .filter(|&vertex| distance(vertex) <= self.tolerance)
            .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
    }
}
