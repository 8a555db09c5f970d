//! The outlines that a surface draws on a cube, for each pattern of inside corners.
//!
//! Each face's segments depend on that face's corners alone, so two cells always agree about the
//! face between them. That is what closes the surface, whatever the ambiguity.

use alloc::vec::Vec;

/// A cube's edge: its lower corner, and the axis along which it runs.
pub(super) type Edge = (usize, usize);

/// Each face's corners, counter-clockwise from outside.
const FACES: [[usize; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// Whether the surface crosses a face: 0 and 1 are low and high x, then y, then z.
pub(super) fn crosses_face(inside: u8, face: usize) -> bool {
    let mask = FACES[face].iter().fold(0, |mask, corner| mask | 1 << corner);
    inside & mask != 0 && inside & mask != mask
}

/// Closed loops of crossed edges, counter-clockwise from outside the solid. Bit n of `inside` is
/// set if corner n is inside.
pub(super) fn outlines(inside: u8) -> Vec<Vec<Edge>> {
    let is_inside = |corner: usize| inside >> corner & 1 == 1;
    let edge = |a: usize, b: usize| (a.min(b), (a ^ b).trailing_zeros() as usize);
    // One segment cuts off each run of outside corners, so diagonal inside corners are joined and
    // thin sheets stay whole.
    let mut segments = Vec::new();
    for face in FACES {
        let corner = |index: usize| face[index % 4];
        for first in (0..4).filter(|&i| is_inside(corner(i)) && !is_inside(corner(i + 1))) {
            let outside = (1..4).take_while(|step| !is_inside(corner(first + step))).count();
            let last = first + outside;
            let from = edge(corner(last), corner(last + 1));
            segments.push((from, edge(corner(first), corner(first + 1))));
        }
    }
    let mut outlines = Vec::new();
    while let Some((first, mut next)) = segments.pop() {
        let mut outline = alloc::vec![first];
        while let Some(index) = segments.iter().position(|&(from, _)| from == next) {
            outline.push(next);
            next = segments.swap_remove(index).1;
        }
        outlines.push(outline);
    }
    outlines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn segments(inside: u8) -> Vec<(Edge, Edge)> {
        let around =
            |ring: Vec<Edge>| (0..ring.len()).map(move |i| (ring[i], ring[(i + 1) % ring.len()]));
        outlines(inside).into_iter().flat_map(around).collect()
    }

    /// The segments on one face, as if it were the low face on its axis.
    fn on_face(inside: u8, axis: usize, side: usize) -> Vec<(Edge, Edge)> {
        let lies_on = |(corner, along): Edge| along != axis && corner >> axis & 1 == side;
        let lower = |(corner, along): Edge| (corner & !(1 << axis), along);
        let found = segments(inside).into_iter().filter(|&(a, b)| lies_on(a) && lies_on(b));
        found.map(|(a, b)| (lower(a), lower(b))).collect()
    }

    #[test]
    fn every_pair_of_neighbours_draws_their_face_alike_and_in_opposite_directions() {
        for (axis, low_corners) in [(0, 0x55), (1, 0x33), (2, 0x0F)] {
            for (low, high) in (0..=u8::MAX).flat_map(|a| (0..=u8::MAX).map(move |b| (a, b))) {
                if low >> (1 << axis) & low_corners == high & low_corners {
                    let (ours, theirs) = (on_face(low, axis, 1), on_face(high, axis, 0));
                    assert_eq!(ours.len(), theirs.len());
                    assert!(ours.iter().all(|&(a, b)| theirs.contains(&(b, a))));
                    assert_eq!(crosses_face(low, 2 * axis + 1), !ours.is_empty());
                }
            }
        }
    }

    #[test]
    fn outlines_of_up_to_five_edges_cross_no_face_twice() {
        let share_face = |(a, along_a): Edge, (b, along_b): Edge| {
            (0..3).any(|axis| axis != along_a && axis != along_b && (a ^ b) >> axis & 1 == 0)
        };
        for ring in (0..=u8::MAX).flat_map(outlines).filter(|ring| ring.len() <= 5) {
            assert!(ring[2..ring.len() - 1].iter().all(|&edge| !share_face(ring[0], edge)));
        }
    }
}
