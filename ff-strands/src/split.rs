//! Cutting a job into parts.

/// Cuts `job`, which holds `items` of work, into at most `parts` even parts, and at least one.
/// `cut(job, n)` gives the first `n` items and the rest.
pub(crate) fn split_evenly<J>(
    job: J,
    mut items: usize,
    parts: usize,
    cut: impl Fn(J, usize) -> (J, J),
) -> impl Iterator<Item = J> {
    let mut remainder = Some(job);
    (1..=parts.min(items).max(1)).rev().filter_map(move |parts_left| {
        let job = remainder.take()?;
        if parts_left == 1 {
            return Some(job);
        }
        let share = items / parts_left;
        items -= share;
        let (part, rest) = cut(job, share);
        remainder = Some(rest);
        Some(part)
    })
}
