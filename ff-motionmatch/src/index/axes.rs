//! The principal axes of a cloud of points, along which boxes fit it most tightly.

use alloc::vec;
use alloc::vec::Vec;

/// Any rotation keeps the search exact, so the axes need only be roughly right.
const MOST_SWEEPS: usize = 12;

/// Unit axes at right angles, widest spread first. `point` writes each of `count` points.
pub(super) fn principal_axes(
    size: usize,
    count: usize,
    point: impl Fn(usize, &mut [f64]),
) -> Vec<Vec<f64>> {
    let mut spread = covariance(size, count, point);
    let mut axes = vec![vec![0.0; size]; size];
    for (number, axis) in axes.iter_mut().enumerate() {
        axis[number] = 1.0;
    }
    let negligible = 1e-7 * (0..size).map(|axis| spread[axis][axis]).sum::<f64>();
    // Jacobi's method: each turn in the plane of two axes removes the covariance between them.
    for _ in 0..MOST_SWEEPS {
        for (a, b) in (0..size).flat_map(|b| (0..b).map(move |a| (a, b))) {
            if spread[a][b].abs() <= negligible {
                continue;
            }
            let angle = 0.5 * libm::atan2(2.0 * spread[a][b], spread[a][a] - spread[b][b]);
            let (sin, cos) = libm::sincos(angle);
            let turn = |x: f64, y: f64| (cos * x + sin * y, cos * y - sin * x);
            for matrix in [&mut spread, &mut axes] {
                let (before, from_b) = matrix.split_at_mut(b);
                for (x, y) in before[a].iter_mut().zip(&mut from_b[0]) {
                    (*x, *y) = turn(*x, *y);
                }
            }
            for row in &mut spread {
                (row[a], row[b]) = turn(row[a], row[b]);
            }
        }
    }
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| spread[b][b].total_cmp(&spread[a][a]));
    order.into_iter().map(|axis| core::mem::take(&mut axes[axis])).collect()
}

/// Times the number of points.
fn covariance(size: usize, count: usize, point: impl Fn(usize, &mut [f64])) -> Vec<Vec<f64>> {
    let mut products = vec![vec![0.0; size]; size];
    let (mut values, mut sums) = (vec![0.0; size], vec![0.0; size]);
    for number in 0..count {
        point(number, &mut values);
        for ((row, sum), a) in products.iter_mut().zip(&mut sums).zip(&values) {
            *sum += a;
            row.iter_mut().zip(&values).for_each(|(product, b)| *product += a * b);
        }
    }
    for (row, a) in products.iter_mut().zip(&sums) {
        let remove_mean = |(product, b): (&mut f64, &f64)| *product -= a * b / count.max(1) as f64;
        row.iter_mut().zip(&sums).for_each(remove_mean);
    }
    products
}
