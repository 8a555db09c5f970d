//! Labels the rows at which each foot is planted.

use alloc::vec;
use alloc::vec::Vec;

use glam::Vec3;

use super::DatabaseSettings;
use super::take::Take;

/// A contact or a gap between two is kept only if it lasts about this long, in seconds.
const SHORTEST: f32 = 0.04;
/// The share of a joint's slow moments that are below its resting height.
const BELOW_REST: f32 = 0.2;

/// A bit per contact joint, for every row of every take.
pub(super) fn label(takes: &[Take], joints: &[usize], settings: &DatabaseSettings) -> Vec<u16> {
    let mut labels = vec![0; takes.iter().map(Take::rows).sum()];
    for (bit, &joint) in joints.iter().enumerate() {
        let heights: Vec<_> =
            takes.iter().map(|take| heights_while_slow(take, joint, settings)).collect();
        let mut all: Vec<f32> = heights.iter().flatten().flatten().copied().collect();
        if all.is_empty() {
            continue;
        }
        let rank = (all.len() as f32 * BELOW_REST) as usize;
        let highest = *all.select_nth_unstable_by(rank, f32::total_cmp).1 + settings.contact_height;
        let planted = takes.iter().zip(&heights).flat_map(|(take, heights)| {
            let radius = (SHORTEST * take.rate()).min(take.rows() as f32) as i64;
            let is_down = move |row: &i64| {
                heights[take.record.inside(*row)].is_some_and(|height| height <= highest)
            };
            (0..take.rows() as i64).map(move |row| {
                (row - radius..=row + radius).filter(is_down).count() as i64 > radius
            })
        });
        for (label, planted) in labels.iter_mut().zip(planted) {
            *label |= u16::from(planted) << bit;
        }
    }
    labels
}

fn heights_while_slow(take: &Take, joint: usize, settings: &DatabaseSettings) -> Vec<Option<f32>> {
    let height = |(row, position): (usize, &Vec3)| {
        let speed = take.velocity(joint, row as i64, take.roots[row]).length();
        let limit =
            settings.contact_speed.max(settings.contact_speed_share * take.speed(row as i64));
        (speed <= limit).then(|| position.dot(take.ground.up))
    };
    take.positions(joint).iter().enumerate().map(height).collect()
}
