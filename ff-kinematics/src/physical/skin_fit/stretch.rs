//! Narrows the joints that would stretch the skin. An edge whose ends are weighted differently grows
//! by about the joint's angle, times that difference, times its distance from the joint.

use glam::Vec3;

use super::super::alloc::{vec, vec::Vec};
use super::super::{Body, Limit};
use super::RagdollSkin;

/// How far an edge might grow with every joint at its limit, as a share of the skin's size. They never
/// all pull the worst way, and it grows by about two thirds of this.
const MOST: f32 = 0.105;
/// No joint keeps less than this share of its range.
const LEAST_RANGE: f32 = 0.3;

/// `movers` gives each joint's body, and `above` each body's parent.
pub(super) fn narrow(
    bodies: &mut [Body],
    pivots: &[Vec3],
    above: &[Option<usize>],
    movers: &[Option<usize>],
    skin: &RagdollSkin<'_>,
    size: f32,
) {
    // For each body, a bit for itself and each above it.
    let mut lineages: Vec<u128> = Vec::new();
    for (body, parent) in above.iter().enumerate() {
        lineages.push(1 << body | parent.map_or(0, |parent| lineages[parent]));
    }
    let lineage = |joint: usize| movers[joint].map_or(0, |body| lineages[body]);
    let (mut kept, mut growths) = (vec![1f32; bodies.len()], Vec::new());
    for edge in skin.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
        let [from, to] = edge.map(|vertex| skin.influences(vertex as usize));
        let both =
            from.chain(to.map(|(joint, share)| (joint, -share))).map(|it| (lineage(it.0), it.1));
        let (any, all) =
            both.clone().fold((0, u128::MAX), |(any, all), it| (any | it.0, all & it.0));
        let (mut parting, ends) = (any & !all, edge.map(|vertex| skin.positions[vertex as usize]));
        growths.clear();
        while parting != 0 {
            let body = parting.trailing_zeros() as usize;
            parting &= parting - 1;
            let Limit::Ball { swing, .. } = bodies[body].limit else { continue };
            let difference: f32 =
                both.clone().filter(|it| it.0 >> body & 1 == 1).map(|it| it.1).sum();
            let lever = ends[0].distance(pivots[body]).min(ends[1].distance(pivots[body]));
            growths.push((body, swing * difference.abs() * lever));
        }
        let total: f32 = growths.iter().map(|it| it.1).sum();
        for &(body, _) in growths.iter().filter(|it| total > MOST * size && it.1 > 0.1 * total) {
            kept[body] = kept[body].min(MOST * size / total).max(LEAST_RANGE);
        }
    }
    for (body, kept) in bodies.iter_mut().zip(kept) {
        if let Limit::Ball { swing, twist, .. } = &mut body.limit {
            (*swing, *twist) = (*swing * kept, twist.map(|angle| angle * kept));
        }
    }
}
