//! Orders coded rows so that each leaf, and each node above it, holds rows that lie close together.

use alloc::vec;
use alloc::vec::Vec;

use super::lanes::FAN;

/// How many of a group's widest axes are tried for its cut.
const AXES_TRIED: usize = 5;
/// About how many of a large group's rows its cut is chosen from.
const SAMPLE: usize = 1024;

/// The order in which to put rows of `width` codes into leaves.
pub(super) fn cluster(codes: &[i16], width: usize) -> Vec<u32> {
    let mut order: Vec<u32> = (0..(codes.len() / width) as u32).collect();
    let codes = Codes { codes, width };
    let mut groups = vec![order.as_mut_slice()];
    while let Some(group) = groups.pop() {
        if group.len() > FAN {
            let (axis, cut) = codes.best_cut(group);
            let mut keys = codes.keys(group, axis);
            keys.select_nth_unstable(cut);
            group.iter_mut().zip(keys).for_each(|(row, key)| *row = key as u32);
            let (left, right) = group.split_at_mut(cut);
            groups.extend([left, right]);
        }
    }
    order
}

struct Codes<'a> {
    codes: &'a [i16],
    width: usize,
}

impl Codes<'_> {
    fn row(&self, row: u32) -> &[i16] {
        &self.codes[row as usize * self.width..][..self.width]
    }

    /// Keys that order rows along an axis, with the row's number in the low half.
    fn keys(&self, rows: &[u32], axis: usize) -> Vec<u64> {
        let code = |row| u64::from(self.row(row)[axis].abs_diff(i16::MIN));
        rows.iter().map(|&row| code(row) << 32 | u64::from(row)).collect()
    }

    /// The axis, and the number of rows before the cut, that leave the least variance.
    fn best_cut(&self, group: &[u32]) -> (usize, usize) {
        let count = group.len();
        // Only whole subtrees go before a cut, which keeps the tree full.
        let subtree = FAN.pow((count - 1).ilog(FAN));
        let sample: Vec<u32> = group.iter().copied().step_by(count.div_ceil(SAMPLE)).collect();
        let (means, axes) = self.means_and_widest_axes(&sample);
        let (mut best_gain, mut best) = (-1.0, (axes[0], subtree));
        for &axis in axes.iter().take(AXES_TRIED) {
            let mut keys = self.keys(&sample, axis);
            keys.sort_unstable();
            let (mut totals, mut summed) = (vec![0_i32; self.width], 0);
            for cut in (subtree..count).step_by(subtree) {
                let before = (cut as u64 * keys.len() as u64 / count as u64) as usize;
                for &key in &keys[summed..before] {
                    let codes = totals.iter_mut().zip(self.row(key as u32));
                    codes.for_each(|(total, &code)| *total += i32::from(code));
                }
                summed = before;
                let (left, right) = (before as f32, (keys.len() - before) as f32);
                let gaps = totals.iter().zip(&means).map(|(&sum, mean)| sum as f32 - mean * left);
                let gain = gaps.map(|gap| gap * gap).sum::<f32>() / (left * right);
                if gain > best_gain {
                    (best_gain, best) = (gain, (axis, cut));
                }
            }
        }
        best
    }

    fn means_and_widest_axes(&self, rows: &[u32]) -> (Vec<f32>, Vec<usize>) {
        let (mut means, mut spreads) = (vec![0.0; self.width], vec![0.0; self.width]);
        for &row in rows {
            means.iter_mut().zip(self.row(row)).for_each(|(sum, &code)| *sum += f32::from(code));
        }
        means.iter_mut().for_each(|sum| *sum /= rows.len() as f32);
        for &row in rows {
            for ((spread, mean), &code) in spreads.iter_mut().zip(&means).zip(self.row(row)) {
                let gap = f32::from(code) - mean;
                *spread += gap * gap;
            }
        }
        let mut axes: Vec<usize> = (0..self.width).collect();
        axes.sort_by(|&a, &b| f32::total_cmp(&spreads[b], &spreads[a]));
        (means, axes)
    }
}
