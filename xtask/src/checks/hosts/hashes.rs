//! Reads and compares what the hosts of the scene print.

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::support::workspace;

/// The run that builds assets. All others play the scene.
const BUILT: &str = "built";

/// The lines `simd LEVEL`, then for each run `run NAME` and a `CRATE HASH` for each crate.
#[derive(Debug)]
pub(super) struct Printout {
    pub(super) simd: String,
    runs: Vec<Run>,
    /// Every other line.
    pub(super) notes: Vec<String>,
}

#[derive(Debug)]
struct Run {
    name: String,
    /// In the order in which data flows, so the first that differs is the one at fault.
    hashes: Vec<(String, String)>,
}

impl Printout {
    pub(super) fn of(command: &mut Command) -> Result<Self> {
        Self::parse(&String::from_utf8_lossy(&workspace::capture(command)?))
    }

    fn parse(text: &str) -> Result<Self> {
        let mut printout = Self { simd: String::new(), runs: Vec::new(), notes: Vec::new() };
        for line in text.lines() {
            match line.split_once(' ') {
                Some(("simd", level)) => printout.simd = level.into(),
                Some(("run", name)) => {
                    printout.runs.push(Run { name: name.into(), hashes: vec![] })
                }
                Some((name, hash)) if name.starts_with("ff-") => {
                    let run = printout.runs.last_mut().context("a hash came before any run")?;
                    run.hashes.push((name.into(), hash.into()));
                }
                _ => printout.notes.push(line.into()),
            }
        }
        let is_whole = |run: &Run| run.hashes.len() == if run.name == BUILT { 5 } else { 7 };
        let whole = !printout.runs.is_empty() && printout.runs.iter().all(is_whole);
        ensure!(whole, "some hashes are missing from:\n{text}");
        Ok(printout)
    }

    pub(super) fn show(&self) {
        for run in &self.runs {
            println!("{}, {}:", self.simd, run.name);
            run.hashes.iter().for_each(|(name, hash)| println!("  {name:15} {hash}"));
        }
    }

    /// The first run, and the first crate in it, whose hash is not the reference's.
    pub(super) fn first_difference(&self, reference: &Self) -> Option<(&str, &str)> {
        self.runs.iter().find_map(|run| {
            let like =
                reference.runs.iter().find(|like| (like.name == BUILT) == (run.name == BUILT));
            let is_there = |hash: &&_| like.is_some_and(|like| like.hashes.contains(hash));
            let (name, _) = run.hashes.iter().find(|hash| !is_there(hash))?;
            Some((run.name.as_str(), name.as_str()))
        })
    }

    /// Says that the hashes are the reference's, or shows them and fails.
    pub(super) fn compare(&self, cpu: &str, reference: &Self) -> Result<()> {
        if let Some((run, name)) = self.first_difference(reference) {
            self.show();
            bail!("{name} is the first to give other bits, on {cpu} at {}, in `{run}`", self.simd);
        }
        let runs: Vec<_> = self.runs.iter().map(|run| run.name.as_str()).collect();
        println!("The same bits on {cpu} at {}: {}.", self.simd, runs.join(", "));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printout(hashes: &str) -> Result<Printout> {
        let lines = hashes.chars().enumerate().map(|(index, hash)| format!("ff-{index} {hash}\n"));
        Printout::parse(&format!("simd Neon\nrun plain\n{}", lines.collect::<String>()))
    }

    #[test]
    fn the_first_crate_to_differ_is_named() {
        let reference = printout("abcdefg").unwrap();
        reference.compare("here", &reference).unwrap();
        let error = printout("abcXYZg").unwrap().compare("there", &reference).unwrap_err();
        assert!(error.to_string().starts_with("ff-3 is the first"), "{error}");
    }

    #[test]
    fn a_host_that_stops_early_does_not_pass() {
        assert!(printout("abc").is_err());
        assert!(Printout::parse("simd Neon\n").is_err());
    }
}
