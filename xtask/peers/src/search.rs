//! Motion matching's exact search against `nabo`, a k-d tree.

use anyhow::Result;
use nabo::simple_point::SimplePoint;
use nabo::{CandidateContainer, KDTree, NotNan, Parameters};
use xtask::bench::search::{COLUMNS, Case, Set, Workload, sides};
use xtask::bench::{Contest, Sides};

const AGAINST: &str = "nabo's k-d tree";

pub(crate) const CONTESTS: &[Contest] = &[
    Contest { name: "search/gamepad-nabo", against: AGAINST, prepare: || prepare(Set::Gamepad) },
    Contest { name: "search/mixed-nabo", against: AGAINST, prepare: || prepare(Set::Mixed) },
    Contest { name: "search/noisy-nabo", against: AGAINST, prepare: || prepare(Set::Noisy) },
];

fn point(features: &[f32; COLUMNS]) -> SimplePoint<COLUMNS> {
    SimplePoint(features.map(|value| NotNan::new(value).unwrap_or_default()))
}

fn prepare(set: Set) -> Result<Sides> {
    let workload = Workload::new(set)?;
    let features = workload.features.clone();
    let rows: Vec<usize> = workload.candidates().into_iter().flatten().collect();
    let tree = KDTree::new(&rows.iter().map(|&row| point(&features[row])).collect::<Vec<_>>());
    sides(workload, move |case: &Case| {
        let cost = |row: usize| -> f32 {
            case.query.iter().zip(features[row]).map(|(a, b)| (a - b) * (a - b)).sum()
        };
        // It starts from the playing row's cost too.
        let playing = case.current.map(cost);
        let max_radius = playing.map_or(f32::INFINITY, f32::sqrt);
        let parameters =
            Parameters { epsilon: 0.0, max_radius, allow_self_match: true, sort_results: true };
        // It cannot skip rows, so it is asked for more neighbours when all that it found are skipped.
        let (query, skipped) = (point(&case.query), case.skipped());
        for count in [1, 8, skipped.len() as u32 + 1] {
            let found =
                tree.knn_advanced(count, &query, CandidateContainer::Linear, &parameters, None);
            let allowed = found.iter().find(|near| !skipped.contains(&rows[near.index as usize]));
            if allowed.is_some() || found.len() < count as usize {
                return allowed.map(|near| near.dist2.into_inner()).or(playing);
            }
        }
        playing
    })
}
