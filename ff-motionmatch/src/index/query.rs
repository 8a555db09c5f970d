//! What a search is asked, and what it answers.

use core::ops::Range;

use crate::setters::setters;

/// Which rows a search may return, by their tags. Each bit is a tag whose meaning you choose.
/// The default lets every row through.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct TagFilter {
    /// A row must have all of these.
    pub all: u64,
    /// A row must have at least one of these, unless this is 0.
    pub any: u64,
    /// A row must have none of these.
    pub none: u64,
}

impl TagFilter {
    setters! { with_all => all: u64, with_any => any: u64, with_none => none: u64 }

    /// Whether a row with these tags gets through.
    pub fn accepts(&self, tags: u64) -> bool {
        self.may_accept(tags, tags)
    }

    /// Whether a group of rows might hold one that gets through.
    pub(super) fn may_accept(&self, on_some: u64, on_all: u64) -> bool {
        on_some & self.all == self.all
            && (self.any == 0 || on_some & self.any != 0)
            && on_all & self.none == 0
    }
}

/// One search of an index.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Query<'a> {
    /// The wanted value of each column, in the rows' own units.
    pub features: &'a [f32],
    /// Only a row that costs less than this is returned. The playing row's cost makes the search
    /// faster. Default infinity.
    pub below: f32,
    /// Which rows may be returned. Default all.
    pub filter: TagFilter,
    /// Rows to pass over, such as those around the playing one. Default none.
    pub skipped: &'a [Range<usize>],
}

impl<'a> Query<'a> {
    /// Asks for the cheapest of all searchable rows.
    pub fn new(features: &'a [f32]) -> Self {
        Self { features, below: f32::INFINITY, filter: TagFilter::default(), skipped: &[] }
    }

    setters! {
        with_below => below: f32,
        with_filter => filter: TagFilter,
        with_skipped => skipped: &'a [Range<usize>],
    }
}

/// The cheapest row. Of rows that cost the same, it is the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    /// The row, counted in the order given when building.
    pub row: usize,
    /// Its weighted squared distance from the query, plus its bias.
    pub cost: f32,
}
