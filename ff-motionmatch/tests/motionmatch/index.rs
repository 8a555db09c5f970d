//! The search against brute force.

use core::ops::Range;

use ff_motionmatch::{Found, Index, Query, Rows, SimdLevel, TagFilter};
use proptest::prelude::*;

use crate::{Random, seeded};

#[derive(Clone, Copy, Debug)]
enum Shape {
    Cloud,
    Path,
    /// Few distinct values, so that costs tie.
    Lattice,
    /// Rows that differ by far less than a code.
    Clumps,
    Outliers,
    FarFromOrigin,
}

struct Table {
    columns: usize,
    features: Vec<f32>,
    weights: Vec<f32>,
    biases: Vec<f32>,
    tags: Vec<u64>,
    searchable: Vec<bool>,
}

impl Table {
    fn new(random: &mut Random, shape: Shape, count: usize, columns: usize, unit: f32) -> Self {
        let mut walk = vec![0.0; columns];
        let value = |at: usize| match shape {
            Shape::Cloud => random.signed(),
            Shape::Path => {
                walk[at % columns] += 0.05 * random.signed();
                walk[at % columns]
            }
            Shape::Lattice => random.below(3) as f32,
            Shape::Clumps => (at / columns % 3) as f32 + 1e-4 * random.signed(),
            Shape::Outliers => random.signed() * if at / columns % 150 == 7 { 1e5 } else { 1.0 },
            Shape::FarFromOrigin => 1e4 + random.signed(),
        };
        let features = (0..count * columns).map(value).map(|value| value * unit).collect();
        let bias = [0.0, 0.0, 0.1, 10.0, 1e5][random.below(5)] * (unit * unit).min(1e6);
        Self {
            columns,
            features,
            weights: (0..columns).map(|_| [1.0, 1.0, 0.0, 0.01, 30.0][random.below(5)]).collect(),
            biases: (0..count).map(|_| bias * (random.below(4) as f32 - 1.0)).collect(),
            tags: (0..count)
                .map(|row| (row as u64 / 40 % 4) | (random.below(2) as u64) << 63)
                .collect(),
            searchable: (0..count).map(|_| random.below(10) > 0).collect(),
        }
    }

    fn index(&self) -> Index {
        let rows = Rows::new(&self.features, self.columns).with_weights(&self.weights);
        let rows = rows.with_biases(&self.biases).with_tags(&self.tags);
        Index::new(&rows.with_searchable(&self.searchable)).unwrap()
    }

    /// A row, or a point near to or far from one.
    fn query(&self, random: &mut Random, unit: f32) -> Vec<f32> {
        let noise = [0.0, 1e-4, 0.03, 1.0, 1e3][random.below(5)] * unit;
        let row = &self.features[random.below(self.tags.len()) * self.columns..][..self.columns];
        row.iter().map(|value| value + noise * random.signed()).collect()
    }

    fn cost(&self, query: &[f32], row: usize) -> f64 {
        let columns = query.iter().zip(&self.features[row * self.columns..]).zip(&self.weights);
        let squares =
            columns.map(|((&a, &b), &w)| f64::from(w) * (f64::from(a) - f64::from(b)).powi(2));
        squares.sum::<f64>() + f64::from(self.biases[row])
    }

    fn allows(&self, row: usize, TagFilter { all, any, none, .. }: TagFilter) -> bool {
        let tags = self.tags[row];
        self.searchable[row]
            && !tags & all == 0
            && (any == 0 || tags & any != 0)
            && tags & none == 0
    }
}

fn levels() -> Vec<SimdLevel> {
    let best = SimdLevel::try_detect().unwrap_or(SimdLevel::baseline());
    let mut levels = vec![SimdLevel::fallback(), SimdLevel::baseline(), best];
    #[cfg(target_arch = "x86_64")]
    levels.extend(best.as_sse4_2().map(SimdLevel::Sse4_2));
    #[cfg(target_arch = "x86_64")]
    levels.extend(best.as_avx2().map(SimdLevel::Avx2));
    levels
}

fn check_against_brute_force(table: &Table, random: &mut Random, unit: f32) {
    let index = table.index();
    let (index, count) = (index.view(), table.tags.len());
    for _ in 0..12 {
        let features = table.query(random, unit);
        let [all, any, none] =
            [(); 3].map(|()| [0, 0, 0, 0, 0, 0, 1, 2, 3, 1 << 63][random.below(10)]);
        let filter = TagFilter::default().with_all(all).with_any(any).with_none(none);
        let skipped: [Range<usize>; 2] =
            [(); 2].map(|()| random.below(count)).map(|row| row..row + random.below(20));
        let query = Query::new(&features).with_filter(filter).with_skipped(&skipped);
        let is_skipped = |row: &usize| skipped.iter().any(|rows| rows.contains(row));
        let allowed = (0..count).filter(|row| table.allows(*row, filter) && !is_skipped(row));

        // Row by row with the index's own costs, it must agree to the bit, ties included.
        let costed = |row| Found { row, cost: index.cost(&features, row).unwrap() };
        let expected = allowed.clone().map(costed).min_by(|a, b| a.cost.total_cmp(&b.cost));
        for level in levels() {
            assert_eq!(index.search_at(level, &query).unwrap(), expected, "{level:?}");
        }
        let Some(found) = expected else { continue };
        let best = allowed.map(|row| table.cost(&features, row)).fold(f64::MAX, f64::min);
        let tolerance = 1e-4 * best.abs() + 1e-6 * f64::from(table.biases[found.row].abs());
        assert!((f64::from(found.cost) - best).abs() <= tolerance, "{found:?} is not {best}");
        assert_eq!(index.search(&query.clone().with_below(found.cost)), Ok(None));
        assert_eq!(index.search(&query.with_below(found.cost.next_up())), Ok(expected));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_search_finds_what_brute_force_finds(
        seed: u64,
        shape in prop::sample::select(&[
            Shape::Cloud, Shape::Path, Shape::Lattice, Shape::Clumps, Shape::Outliers,
            Shape::FarFromOrigin,
        ][..]),
        count in prop_oneof![1..40_usize, 250..300_usize, 1..1500_usize],
        columns in prop_oneof![1..5_usize, 1..42_usize],
        unit in prop::sample::select(&[1e-8_f32, 1.0, 100.0, 1e6][..]),
    ) {
        let mut random = Random(seed);
        let table = Table::new(&mut random, shape, count, columns, unit);
        check_against_brute_force(&table, &mut random, unit);
    }
}

/// Spoils one number in `rarity`.
fn spoil(values: &mut [f32], random: &mut Random, rarity: usize) {
    let sizes =
        [0.0, 1e-44, 1e-30, 1e-18, 1e-9, 1e6, 9e11, 1e20, f32::MAX, f32::INFINITY, f32::NAN];
    for value in values {
        if random.below(rarity) == 0 {
            *value = sizes[random.below(sizes.len())] * [1.0, 1.0, -1.0][random.below(3)];
        }
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn wild_rows_and_queries_give_an_error_or_the_cheapest_finite_cost(
        seed: u64,
        count in prop_oneof![1..40_usize, 250..300_usize],
        columns in 1..12_usize,
        unit in prop::sample::select(&[1e-30_f32, 1e-20, 1e-8, 1.0, 1.0, 9e11][..]),
    ) {
        let random = &mut Random(seed);
        let mut table = Table::new(random, Shape::Cloud, count, columns, unit);
        spoil(&mut table.features, random, count * columns);
        spoil(&mut table.weights, random, 2 * columns);
        spoil(&mut table.biases, random, count);
        let rows = Rows::new(&table.features, columns).with_weights(&table.weights);
        let Ok(index) = Index::new(&rows.with_biases(&table.biases)) else { return Ok(()) };
        let index = index.view();
        for _ in 0..6 {
            let (mut features, mut below) = (table.query(random, unit), [f32::INFINITY]);
            spoil(&mut features, random, 2 * columns);
            spoil(&mut below, random, 4);
            features.resize([0, columns + 1].get(random.below(20)).map_or(columns, |&n| n), 0.0);
            let skipped = [[0..0, 3..usize::MAX, Range { start: 9, end: 2 }][random.below(3)].clone()];
            let query = Query::new(&features).with_below(below[0]).with_skipped(&skipped);
            let found = index.search(&query);
            for level in levels() {
                prop_assert_eq!(&index.search_at(level, &query), &found);
            }
            let Ok(found) = found else { continue };
            let allowed = (0..count).filter(|row| !skipped[0].contains(row));
            let costs = allowed.map(|row| Found { row, cost: index.cost(&features, row).unwrap() });
            let cheapest = costs.min_by(|a, b| a.cost.total_cmp(&b.cost));
            prop_assert_eq!(found, cheapest.filter(|cheapest| cheapest.cost < below[0]));
        }
        let good = index.search(&Query::new(index.features(0).unwrap()));
        prop_assert!(good.is_ok_and(|found| found.is_some_and(|found| found.cost.is_finite())));
    }
}

#[test]
fn deep_trees_and_the_widest_rows_are_exact_too() {
    for (count, columns) in [(80_000, 3), (5000, 9), (300, 256)] {
        let mut random = Random(count as u64);
        let table = Table::new(&mut random, Shape::Path, count, columns, 1.0);
        check_against_brute_force(&table, &mut random, 1.0);
    }
}

#[test]
fn new_weights_give_the_index_that_building_with_them_would() {
    let mut table = Table::new(&mut Random(1), Shape::Path, 700, 5, 1.0);
    table.weights = vec![0.0, 1.0, 1.0, 0.0, 2.0];
    let mut index = table.index();
    table.weights = vec![4.0, 0.0, 0.5, 1.0, 1.0];
    index.set_weights(&table.weights).unwrap();
    assert_eq!(index, table.index());
    assert!(index.set_weights(&[1.0, 1.0, f32::NAN, 1.0, 1.0]).is_err());
    assert!(index.set_weights(&[]).is_err());
    assert_eq!(index, table.index());
}

#[test]
fn identical_rows_give_the_first() {
    let index = Index::new(&Rows::new(&[7.0; 2000], 2)).unwrap();
    let found = index.view().search(&Query::new(&[7.0, 10.0]));
    assert_eq!(found, Ok(Some(Found { row: 0, cost: 9.0 })));
}

#[test]
fn nothing_is_found_when_no_row_qualifies() {
    let (rows, query) = (Rows::new(&[1.0, 2.0], 1), Query::new(&[0.0]));
    let tagged = query.clone().with_filter(TagFilter::default().with_all(4));
    let search = |rows, query| Index::new(&rows).unwrap().view().search(query);
    assert_eq!(search(rows.with_searchable(&[false; 2]), &query), Ok(None));
    assert_eq!(search(rows, &tagged), Ok(None));
    assert_eq!(search(rows.with_tags(&[1, 2]), &tagged), Ok(None));
    let beneath_all = query.clone().with_below(f32::NEG_INFINITY);
    assert_eq!(search(rows, &beneath_all), Ok(None));
}
