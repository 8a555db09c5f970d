//! Smooth skin weights.
//!
//! Each vertex starts with the joints of the shape that it lies on. These then diffuse along the
//! mesh's edges, so they cross every junction and never a gap.

use alloc::vec;
use alloc::vec::Vec;

use super::grid::Grid;
use super::solid::Ownership;
use super::surface::Surface;

const STEPS: usize = 32;
/// The standard deviation of the blur, as a fraction of the thinner shape's radius.
const BLUR: f32 = 0.35;
/// Weights this small are not worth skinning.
const NEGLIGIBLE: f32 = 0.01;

/// Two vertices, and the share of their difference that each step passes between them.
type Link = (usize, usize, f32);

pub(super) fn paint(surface: &Surface, grid: &mut Grid) -> (Vec<[u16; 4]>, Vec<[f32; 4]>) {
    let owners: Vec<_> = surface.positions.iter().map(|&point| grid.describe(point).0).collect();
    let links = links(surface, &owners);
    let mut joints: Vec<_> = owners.iter().flat_map(|owner| owner.shares.map(|s| s.0)).collect();
    joints.sort_unstable();
    joints.dedup();

    let mut strongest = vec![[(0, 0.0); 5]; owners.len()];
    for joint in joints {
        let share = |owner: &Ownership| {
            owner.shares.iter().filter(|share| share.0 == joint).map(|share| share.1).sum()
        };
        let weights = diffuse(owners.iter().map(share).collect(), &links);
        for (five, weight) in strongest.iter_mut().zip(weights) {
            if let Some(rank) = five.iter().position(|&(_, other)| weight > other) {
                five[rank..].rotate_right(1);
                five[rank] = (joint, weight);
            }
        }
    }
    strongest.into_iter().map(keep_four).unzip()
}

fn links(surface: &Surface, owners: &[Ownership]) -> Vec<Link> {
    let valences: Vec<_> = (0..owners.len()).map(|vertex| surface.fan(vertex).count()).collect();
    let link = |edge: usize| {
        let (a, b) = (surface.start(edge), surface.end(edge));
        let blur = BLUR * owners[a].girth.min(owners[b].girth);
        // With six edges of length e, one step adds a variance of 3 × rate × e² on each axis.
        let length_squared = surface.positions[a].distance_squared(surface.positions[b]);
        let rate = blur * blur / (3.0 * STEPS as f32 * length_squared);
        (a, b, rate.min(0.8 / valences[a].max(valences[b]) as f32))
    };
    surface.edges().map(link).collect()
}

fn diffuse(mut weights: Vec<f32>, links: &[Link]) -> Vec<f32> {
    let mut before = weights.clone();
    for _ in 0..STEPS {
        before.copy_from_slice(&weights);
        for &(a, b, rate) in links {
            let difference = before[a] - before[b];
            if difference.abs() > 1e-5 {
                weights[a] -= rate * difference;
                weights[b] += rate * difference;
            }
        }
    }
    weights
}

/// Takes the fifth weight off the other four, so that a joint fades out before it is dropped.
fn keep_four(five: [(u16, f32); 5]) -> ([u16; 4], [f32; 4]) {
    let cut = five[4].1.max(NEGLIGIBLE).min(0.99 * five[0].1);
    let weights = [0, 1, 2, 3].map(|slot| (five[slot].1 - cut).max(0.0));
    let joints = [0, 1, 2, 3].map(|slot| five[if weights[slot] > 0.0 { slot } else { 0 }].0);
    let total: f32 = weights.iter().sum();
    (joints, weights.map(|weight| weight / total))
}
