//! The walk down the tree, nearest box first.

use fearless_simd::{Simd, dispatch};

use super::codes::{GROUP, MAX_AXES};
use super::lanes::{self, FAN, Queue};
use super::view::{MAX_DEPTH, TOO_FAR, level_sizes};
use super::{Found, IndexView, Query, TagFilter};
use crate::{Error, SimdLevel, check};

impl IndexView<'_> {
    /// Finds the row that brute force would, or `None` if no row qualifies.
    pub fn search(&self, query: &Query<'_>) -> Result<Option<Found>, Error> {
        self.search_at(SimdLevel::try_detect().unwrap_or(SimdLevel::baseline()), query)
    }

    /// Searches at a chosen SIMD level. Every level gives the same bits.
    pub fn search_at(&self, level: SimdLevel, query: &Query<'_>) -> Result<Option<Found>, Error> {
        dispatch!(level, simd => self.search_with(simd, query))
    }

    #[inline(always)]
    fn search_with<S: Simd>(&self, simd: S, query: &Query<'_>) -> Result<Option<Found>, Error> {
        self.check_features(query.features)?;
        check::require(!query.below.is_nan(), "the query's `below`", "a number")?;
        let (coder, mut codes) = (self.coder(), [[0; GROUP]; MAX_AXES / GROUP]);
        let moved = coder.encode(query.features, coder.least_bias, &mut codes).ok_or(TOO_FAR)?;
        let rounding = moved + self.summary.rounding;
        if self.leaves.is_empty() || (self.tags.is_empty() && !query.filter.accepts(0)) {
            return Ok(None);
        }
        let mut search = Search {
            simd,
            index: self,
            query,
            codes: &codes.as_flattened().as_chunks().0[..self.pairs()],
            filtered: !self.tags.is_empty() && query.filter != TagFilter::default(),
            // No row comes before row 0, so a tie with `below` does not count.
            best: Found { row: 0, cost: query.below },
            reach: coder.reach(query.below, rounding),
            rounding,
        };
        search.walk();
        Ok((search.best.cost < query.below).then_some(search.best))
    }
}

struct Search<'a, S: Simd> {
    simd: S,
    index: &'a IndexView<'a>,
    query: &'a Query<'a>,
    codes: &'a [[i16; 2]],
    filtered: bool,
    best: Found,
    /// Codes further from the query's than this, squared, cannot beat `best`.
    reach: i32,
    /// How far rounding moved the query's codes and a row's, together.
    rounding: f32,
}

#[derive(Clone, Copy, Default)]
struct Level {
    first_node: usize,
    /// How many nodes or leaves the level below has.
    children: usize,
}

impl<S: Simd> Search<'_, S> {
    #[inline(always)]
    fn walk(&mut self) {
        let mut levels = [Level::default(); MAX_DEPTH];
        let mut next = Level { first_node: 0, children: self.index.leaves.len() };
        let mut top = 0;
        for (height, nodes) in level_sizes(next.children).enumerate() {
            (levels[height], top) = (next, height);
            next = Level { first_node: next.first_node + nodes, children: nodes };
        }
        let mut queues = [Queue::empty(self.simd); MAX_DEPTH];
        let (mut height, mut node) = (top, 0);
        let mut queue = self.open(levels[top], 0);
        loop {
            match queue.pop(self.reach) {
                Some(child) if height == 0 => self.visit_leaf(node * FAN + child),
                Some(child) => {
                    queues[height] = queue;
                    (height, node) = (height - 1, node * FAN + child);
                    queue = self.open(levels[height], node);
                }
                None if height == top => return,
                None => {
                    (height, node) = (height + 1, node / FAN);
                    queue = queues[height];
                }
            }
        }
    }

    #[inline(always)]
    fn open(&self, level: Level, node: usize) -> Queue<S> {
        let (place, pairs) = (level.first_node + node, self.codes.len());
        let boxes = &self.index.boxes[place * pairs..][..pairs];
        let mut children = (1 << (level.children - node * FAN).min(FAN)) - 1;
        if self.filtered {
            for (child, tags) in self.index.tag_bounds[place].iter().enumerate() {
                let refused = !self.query.filter.may_accept(tags.on_some, tags.on_all);
                children &= !(u64::from(refused) << child);
            }
        }
        Queue::new(lanes::to_boxes(self.simd, self.codes, boxes), children)
    }

    #[inline(always)]
    fn visit_leaf(&mut self, leaf: usize) {
        let pairs = self.codes.len();
        let rows = &self.index.codes[leaf * pairs..][..pairs];
        let distances = lanes::to_rows(self.simd, self.codes, rows);
        let near = lanes::within(distances, self.reach);
        if near != 0 {
            let mut queue = Queue::new(distances, near);
            while let Some(slot) = queue.pop(self.reach) {
                self.consider(self.index.leaves[leaf][slot] as usize);
            }
        }
    }

    #[inline(always)]
    fn consider(&mut self, row: usize) {
        if self.query.skipped.iter().any(|skipped| skipped.contains(&row))
            || (self.filtered && !self.query.filter.accepts(self.index.tags_of(row)))
        {
            return;
        }
        let cost = self.index.exact_cost(self.query.features, row);
        if (cost, row) < (self.best.cost, self.best.row) {
            self.best = Found { row, cost };
            self.reach = self.index.coder().reach(cost, self.rounding);
        }
    }
}
