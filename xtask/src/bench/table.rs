//! The table of `docs/performance.md`, from the rows of one or more runs.

use anyhow::{Context, Result};

use super::{Outcome, Row};

const HEAD: &str = "| Name | Work | Ours | Against | Ratio |\n| --- | --- | ---: | --- | ---: |\n";

/// A time, in the unit that suits it.
pub fn with_unit(nanoseconds: f64) -> String {
    match nanoseconds {
        ns if ns < 1e3 => format!("{ns:.1} ns"),
        ns if ns < 1e6 => format!("{:.2} µs", ns / 1e3),
        ns => format!("{:.2} ms", ns / 1e6),
    }
}

/// The page with its table made anew. Rows of one name give our least time, and the range of their ratios.
pub fn rewritten(page: &str, rows: &[Row]) -> Result<String> {
    let (before, rest) = page.split_once(HEAD).context("the page has no table of figures")?;
    let after = &rest[rest.find("\n\n").map_or(rest.len(), |end| end + 1)..];
    let mut runs: Vec<Vec<(&Row, f64, f64)>> = Vec::new();
    for row in rows {
        let Outcome::Timed { ours_ns, ratio, .. } = row.outcome else { continue };
        let timed = (row, ours_ns, row.growth.as_ref().map_or(ratio, |growth| growth.time));
        match runs.iter_mut().find(|runs| runs[0].0.name == row.name) {
            Some(runs) => runs.push(timed),
            None => runs.push(vec![timed]),
        }
    }
    Ok([before, HEAD, &String::from_iter(runs.iter().map(|runs| line(runs))), after].concat())
}

fn line(runs: &[(&Row, f64, f64)]) -> String {
    let Row { name, work, against, growth, .. } = runs[0].0;
    let time = with_unit(runs.iter().map(|run| run.1).fold(f64::MAX, f64::min));
    let [least, most] = [f64::min, f64::max].map(|pick| {
        let ratio = runs.iter().map(|run| run.2).fold(runs[0].2, pick);
        format!("{ratio:.*}", usize::from(ratio < 20.0) + usize::from(ratio < 2.0))
    });
    let ratio = if least == most { format!("{least}×") } else { format!("{least} to {most}×") };
    let (ours, ratio) = match growth {
        Some(it) => (
            format!("{time}, {:.1} MB", it.ours_bytes as f64 / 1e6),
            format!("time {ratio}, memory {:.1}×", it.memory),
        ),
        None => (time, ratio),
    };
    format!("| `{name}` | {work} | {ours} | {against} | {ratio} |\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_become_ranges_and_the_rest_of_the_page_stays() {
        let row = |name, times| Row {
            work: "work".into(),
            ..Row::new(name, "them", Outcome::timed(times))
        };
        let rows = [row("a", [2e3, 6e3]), row("b", [10.0, 15.0]), row("a", [1e3, 25e3])];
        let lines = "| `a` | work | 1.00 µs | them | 3.0 to 25× |\n| `b` | work | 10.0 ns | them | 1.50× |\n";
        let page = rewritten(&format!("Before\n{HEAD}| old |\n\nAfter\n"), &rows).unwrap();
        assert_eq!(page, format!("Before\n{HEAD}{lines}\nAfter\n"));
    }
}
