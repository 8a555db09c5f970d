//! Orders coded rows so that each leaf, and each node above it, holds rows that lie close together.

use alloc::vec;
use alloc::vec::Vec;

use super::lanes::FAN;

/// How many of a group's widest axes are tried for its cut.
const AXES_TRIED: usize = 5;

/// The order in which to put rows of `width` codes into leaves.
pub(super) fn cluster(codes: &[i16], width: usize) -> Vec<u32> {
    let mut order: Vec<u32> = (0..(codes.len() / width) as u32).collect();
    let mut cutter = Cutter { codes, width, keys: Vec::new() };
    let mut groups = vec![order.as_mut_slice()];
    while let Some(group) = groups.pop() {
        if group.len() > FAN {
            let cut = cutter.cut(group);
            let (left, right) = group.split_at_mut(cut);
            groups.extend([left, right]);
        }
    }
    order
}

struct Cutter<'a> {
    codes: &'a [i16],
    width: usize,
    keys: Vec<u64>,
}

impl Cutter<'_> {
    fn row(&self, row: u32) -> &[i16] {
        &self.codes[row as usize * self.width..][..self.width]
    }

    /// Sorts the group along one axis, and says where cutting it leaves the least variance.
    fn cut(&mut self, group: &mut [u32]) -> usize {
        let count = group.len();
        // Only whole subtrees go to the left of a cut, which keeps the tree full.
        let subtree = FAN.pow((count - 1).ilog(FAN));
        let (mut totals, mut squares) = (vec![0_i64; self.width], vec![0_i64; self.width]);
        for &row in &*group {
            for ((total, square), &code) in totals.iter_mut().zip(&mut squares).zip(self.row(row)) {
                *total += i64::from(code);
                *square += i64::from(i32::from(code) * i32::from(code));
            }
        }
        let means: Vec<f64> = totals.iter().map(|&total| total as f64 / count as f64).collect();
        let spread = |axis: usize| squares[axis] as f64 - totals[axis] as f64 * means[axis];
        let mut axes: Vec<usize> = (0..self.width).collect();
        axes.sort_by(|&a, &b| spread(b).total_cmp(&spread(a)));

        let (mut best_gain, mut best_cut) = (-1.0, subtree);
        for &axis in axes.iter().take(AXES_TRIED) {
            self.sort(group, axis);
            let gain_before = best_gain;
            totals.fill(0);
            for (cut, keys) in (subtree..count).step_by(subtree).zip(self.keys.chunks(subtree)) {
                for &key in keys {
                    let codes = totals.iter_mut().zip(self.row(key as u32));
                    codes.for_each(|(total, &code)| *total += i64::from(code));
                }
                let (left, right) = (cut as f64, (count - cut) as f64);
                let gaps = totals.iter().zip(&means).map(|(&sum, mean)| sum as f64 - mean * left);
                let gain = gaps.map(|gap| gap * gap).sum::<f64>() / (left * right);
                // Among equal rows the middle is best, or the work would grow with the square.
                if gain > best_gain || (gain == best_gain && 2 * cut <= count) {
                    (best_gain, best_cut) = (gain, cut);
                }
            }
            if best_gain > gain_before {
                group.iter_mut().zip(&self.keys).for_each(|(row, &key)| *row = key as u32);
            }
        }
        best_cut
    }

    /// Leaves each row's number in the low half of its key.
    fn sort(&mut self, group: &[u32], axis: usize) {
        let key = |&row: &u32| {
            let code = self.codes[row as usize * self.width + axis];
            u64::from(code.abs_diff(i16::MIN)) << 32 | u64::from(row)
        };
        self.keys.clear();
        self.keys.extend(group.iter().map(key));
        self.keys.sort_unstable();
    }
}
