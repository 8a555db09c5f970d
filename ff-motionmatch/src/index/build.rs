//! Builds an index from feature rows.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use bytemuck::{Zeroable, bytes_of, cast_slice};

use super::axes::principal_axes;
use super::cluster::cluster;
use super::codes::{Coder, GROUP, RADIUS, bias_offset};
use super::lanes::{FAN, Pairs};
use super::view::{Summary, TagBounds, all_usable, level_sizes};
use super::{IndexView, MAGIC, MAX_COLUMNS, MAX_ROWS, SECTIONS};
use crate::baked::{Baked, Reader};
use crate::setters::setters;
use crate::{Error, check};

/// About how many rows the axes and the size of a code are chosen from.
const SAMPLE: usize = 16_384;

/// The rows that an [`Index`] is built from. An empty slice means the default for all.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rows<'a> {
    /// One row after another.
    pub features: &'a [f32],
    /// How many features a row has. From 1 to 256.
    pub columns: usize,
    /// What multiplies each column's squared difference. Zero or more; default 1.
    pub weights: &'a [f32],
    /// What is added to each row's cost. Either sign; default 0.
    pub biases: &'a [f32],
    /// Each row's tags. Default none.
    pub tags: &'a [u64],
    /// Whether a search may return each row. Default true.
    pub searchable: &'a [bool],
}

impl<'a> Rows<'a> {
    /// Rows that cost their squared distance.
    pub fn new(features: &'a [f32], columns: usize) -> Self {
        Self { features, columns, weights: &[], biases: &[], tags: &[], searchable: &[] }
    }

    setters! {
        with_weights => weights: &'a [f32],
        with_biases => biases: &'a [f32],
        with_tags => tags: &'a [u64],
        with_searchable => searchable: &'a [bool],
    }

    /// Gives the number of rows.
    fn check(&self) -> Result<usize, Error> {
        if self.columns == 0 {
            return Err(Error::NoChannels);
        }
        check::at_most("columns", self.columns, MAX_COLUMNS)?;
        if self.features.is_empty() {
            return Err(Error::Empty);
        }
        let count = self.features.len().div_ceil(self.columns);
        check::at_most("rows", count, MAX_ROWS)?;
        check::length("features", count * self.columns, self.features.len())?;
        for (name, expected, found) in [
            ("weights", self.columns, self.weights.len()),
            ("biases", count, self.biases.len()),
            ("sets of tags", count, self.tags.len()),
            ("searchable flags", count, self.searchable.len()),
        ] {
            if found > 0 {
                check::length(name, expected, found)?;
            }
        }
        check::each("row", self.features.chunks(self.columns), check::USABLE, all_usable)?;
        check::each("bias", self.biases.iter().copied(), check::USABLE, check::is_usable)?;
        let is_weight = |weight: &f32| weight.is_finite() && *weight >= 0.0;
        check::each("weight", self.weights, "finite and zero or more", is_weight)?;
        Ok(count)
    }

    fn row(&self, row: u32) -> &'a [f32] {
        &self.features[row as usize * self.columns..][..self.columns]
    }

    fn bias(&self, row: u32) -> f32 {
        self.biases.get(row as usize).copied().unwrap_or(0.0)
    }
}

/// An exact search over feature rows of your own. It owns its baked bytes.
///
/// ```
/// # use ff_motionmatch::{glam::*, *};
/// let index = Index::new(&Rows::new(&[0.0, 0.0, 1.0, 0.0, 4.0, 4.0], 2))?;
/// assert_eq!(index.view().search(&Query::new(&[3.0, 4.0]))?, Some(Found { row: 2, cost: 1.0 }));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Index(Baked);

impl Index {
    /// Copies the rows and builds their search tree.
    pub fn new(rows: &Rows<'_>) -> Result<Self, Error> {
        Ok(Self(Baked::write(MAGIC, &Sections::build(rows)?.bytes())))
    }

    /// Checks and copies baked bytes, which may be at any address.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let baked = Baked::copy(bytes, MAGIC)?;
        IndexView::read(&mut Reader::new(baked.bytes(), SECTIONS)?)?.check()?;
        Ok(Self(baked))
    }

    /// The baked form, to be saved.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.bytes()
    }

    /// Borrows the index, to search it.
    pub fn view(&self) -> IndexView<'_> {
        let read = || IndexView::read(&mut Reader::new(self.as_bytes(), SECTIONS)?);
        read().expect("the bytes were checked when the index was made")
    }

    /// Rebuilds the tree for a new weight per column.
    pub fn set_weights(&mut self, weights: &[f32]) -> Result<(), Error> {
        self.0 = Baked::write(MAGIC, &Sections::reweigh(self.view(), weights)?.bytes());
        Ok(())
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Index").field(&self.view()).finish()
    }
}

/// The parts of an [`IndexView`], before they are baked.
pub(crate) struct Sections<'a> {
    features: &'a [f32],
    biases: &'a [f32],
    tags: &'a [u64],
    searchable: Vec<u8>,
    coding: Coding,
    tree: Tree,
}

impl<'a> Sections<'a> {
    pub(crate) fn build(rows: &Rows<'a>) -> Result<Self, Error> {
        let count = rows.check()?;
        let is_searchable = |row: &u32| rows.searchable.get(*row as usize) != Some(&false);
        let members: Vec<u32> = (0..count as u32).filter(is_searchable).collect();
        let mut searchable = vec![0; count.div_ceil(8)];
        members.iter().for_each(|&row| searchable[row as usize / 8] |= 1 << (row % 8));
        let biases = if rows.biases.iter().all(|&bias| bias == 0.0) { &[] } else { rows.biases };
        let tags = if rows.tags.iter().all(|&tags| tags == 0) { &[] } else { rows.tags };

        let mut coding = Coding::choose(rows, &members);
        let width = 2 * coding.summary.pairs as usize;
        let mut codes = vec![0; members.len() * width];
        let mut groups = vec![[0; GROUP]; width.div_ceil(GROUP)];
        for (&row, codes) in members.iter().zip(codes.chunks_mut(width)) {
            let expected = "within 1e18 of the others once it is weighted";
            let too_far = Error::InvalidEntry { name: "row", index: row as usize, expected };
            let moved = coding.coder().encode(rows.row(row), rows.bias(row), &mut groups);
            coding.summary.rounding = coding.summary.rounding.max(moved.ok_or(too_far)?);
            codes.copy_from_slice(&groups.as_flattened()[..width]);
        }
        let tree = Tree::grow(&members, &codes, width, tags);
        Ok(Self { features: rows.features, biases, tags, searchable, coding, tree })
    }

    pub(crate) fn reweigh(index: IndexView<'a>, weights: &[f32]) -> Result<Self, Error> {
        check::length("weights", index.column_count(), weights.len())?;
        let flags: Vec<bool> = (0..index.row_count()).map(|row| index.is_searchable(row)).collect();
        let IndexView { features, biases, tags, .. } = index;
        let rows =
            Rows { features, columns: weights.len(), weights, biases, tags, searchable: &flags };
        let built = Sections::build(&rows)?;
        // A file may hold tags or biases that are all zero, for which the new tree has no room.
        let (biases, tags) = (&biases[..built.biases.len()], &tags[..built.tags.len()]);
        let Sections { searchable, coding, tree, .. } = built;
        Ok(Self { features, biases, tags, searchable, coding, tree })
    }

    /// In the order that [`IndexView::read`] takes them.
    pub(crate) fn bytes(&self) -> [&[u8]; SECTIONS] {
        [
            bytes_of(&self.coding.summary),
            cast_slice(self.features),
            cast_slice(&self.coding.scales),
            cast_slice(self.biases),
            cast_slice(self.tags),
            &self.searchable,
            cast_slice(&self.coding.centre),
            cast_slice(&self.coding.projection),
            cast_slice(&self.tree.leaves),
            cast_slice(&self.tree.codes),
            cast_slice(&self.tree.boxes),
            cast_slice(&self.tree.tag_bounds),
        ]
    }
}

/// What a [`Coder`] borrows.
struct Coding {
    summary: Summary,
    scales: Vec<f32>,
    centre: Vec<f32>,
    projection: Vec<[f32; GROUP]>,
}

impl Coding {
    fn choose(rows: &Rows<'_>, members: &[u32]) -> Self {
        let columns = rows.columns;
        let scale = |column| rows.weights.get(column).map_or(1.0, |&weight| libm::sqrtf(weight));
        let scales: Vec<f32> = (0..columns).map(scale).collect();
        let sample: Vec<u32> =
            members.iter().copied().step_by((members.len() / SAMPLE) | 1).collect();
        // Medians and a percentile, so that a few wild rows do not make every code coarse.
        let median = |column| quantile(sample.iter().map(|&row| rows.row(row)[column]), 0.5);
        let centre: Vec<f32> = (0..columns).map(median).collect();
        let weighted = |row: u32| {
            let offsets = rows.row(row).iter().zip(&centre).map(|(value, centre)| value - centre);
            offsets.zip(&scales).map(|(offset, &scale)| f64::from(offset) * f64::from(scale))
        };
        let length = |&row: &u32| libm::sqrt(weighted(row).map(|x| x * x).sum()) as f32;
        let typical = quantile(sample.iter().map(length), 0.99).clamp(1e-15, 1e18);
        // Beyond `RADIUS` the search is still exact, but rules out less.
        let codes_per_unit = RADIUS / (3.0 * typical);

        let biases = || members.iter().map(|&row| rows.bias(row));
        let least_bias = biases().reduce(f32::min).unwrap_or(0.0);
        let size = columns + usize::from(biases().any(|bias| bias > least_bias));
        let axes = principal_axes(size, sample.len(), |number, point| {
            let row = sample[number];
            let lift = bias_offset(rows.bias(row), least_bias, codes_per_unit);
            let values = weighted(row).chain([f64::from(lift)]);
            point.iter_mut().zip(values).for_each(|(to, value)| *to = value);
        });
        let mut projection = vec![[0.0; GROUP]; size.div_ceil(GROUP) * (columns + 1)];
        for (number, axis) in axes.iter().enumerate() {
            let group = &mut projection[number / GROUP * (columns + 1)..];
            for ((to, part), &scale) in group.iter_mut().zip(axis).zip(scales.iter().chain(&[1.0]))
            {
                to[number % GROUP] = (part * f64::from(scale)) as f32;
            }
        }
        let (rows, pairs) = ((rows.features.len() / columns) as u32, size.div_ceil(2) as u32);
        let summary = Summary { rows, pairs, codes_per_unit, least_bias, rounding: 0.0 };
        Self { summary, scales, centre, projection }
    }

    fn coder(&self) -> Coder<'_> {
        let Summary { codes_per_unit, least_bias, .. } = self.summary;
        Coder { centre: &self.centre, projection: &self.projection, codes_per_unit, least_bias }
    }
}

fn quantile(values: impl Iterator<Item = f32>, fraction: f32) -> f32 {
    let mut values: Vec<f32> = values.collect();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f32 * fraction) as usize, f32::total_cmp).1
}

struct Tree {
    leaves: Vec<[u32; FAN]>,
    codes: Vec<Pairs>,
    boxes: Vec<[Pairs; 2]>,
    tag_bounds: Vec<[TagBounds; FAN]>,
}

impl Tree {
    fn grow(members: &[u32], codes: &[i16], width: usize, tags: &[u64]) -> Self {
        let order = cluster(codes, width);
        let (leaves, pairs) = (order.len().div_ceil(FAN), width / 2);
        let nodes: usize = level_sizes(leaves).sum();
        let mut tree = Self {
            leaves: vec![[0; FAN]; leaves],
            codes: vec![[0; 2 * FAN]; leaves * pairs],
            boxes: vec![[[i16::MAX; 2 * FAN], [i16::MIN; 2 * FAN]]; nodes * pairs],
            tag_bounds: Vec::new(),
        };
        if !tags.is_empty() {
            tree.tag_bounds = vec![[TagBounds { on_all: !0, ..Zeroable::zeroed() }; FAN]; nodes];
        }
        for slot in 0..leaves * FAN {
            // The last leaf is filled up with its last row.
            let member = order[slot.min(order.len() - 1)] as usize;
            let (row, codes) = (members[member], codes[member * width..][..width].as_chunks().0);
            tree.leaves[slot / FAN][slot % FAN] = row;
            for (to, &pair) in tree.codes[slot / FAN * pairs..].iter_mut().zip(codes) {
                to.as_chunks_mut().0[slot % FAN] = pair;
            }
            let (mut child, mut first_node) = (slot / FAN, 0);
            for nodes in level_sizes(leaves) {
                let tags = tags.get(row as usize).copied();
                tree.enclose(first_node + child / FAN, child % FAN, codes, tags);
                (child, first_node) = (child / FAN, first_node + nodes);
            }
        }
        tree
    }

    /// Grows one child's bounds to hold a row.
    fn enclose(&mut self, node: usize, child: usize, codes: &[[i16; 2]], tags: Option<u64>) {
        for ([low, high], pair) in self.boxes[node * codes.len()..].iter_mut().zip(codes) {
            for (lane, &code) in (2 * child..).zip(pair) {
                (low[lane], high[lane]) = (low[lane].min(code), high[lane].max(code));
            }
        }
        if let Some(tags) = tags {
            let bounds = &mut self.tag_bounds[node][child];
            bounds.on_some |= tags;
            bounds.on_all &= tags;
        }
    }
}
