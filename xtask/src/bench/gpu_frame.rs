//! The CPU's share of the cat's frame when a GPU builds the render strands, against the whole frame.
//!
//! A ratio under 2.22, which is 45% of `frame/cat`, is a regression. So is an upload of over 2 MB.

use std::hint::black_box;
use std::rc::Rc;

use anyhow::{Result, ensure};
use ff_strands::Detail;
use ff_strands::gpu::{Layout, Texel};
use furfiend_kit::{Character, Model};

use super::contest::{self, ROUNDS};
use super::trotter::{self, Trotter};
use super::{Options, Row, Sides};

pub(super) const NAME: &str = "frame/cat-gpu";
const MOST_BYTES: usize = 2_000_000;

struct GpuCat {
    trotter: Trotter,
    tables: Vec<Vec<Texel>>,
}

impl GpuCat {
    /// Makes a frame, and returns the bytes to upload.
    fn frame(&mut self, cat: &Model) -> Result<usize> {
        self.trotter.whole_frame(cat)?;
        let tables = self.tables.iter_mut().enumerate().map(|(coat, table)| {
            let upload =
                self.trotter.character.write_fur_table(cat, coat, Layout::Storage, table)?;
            Ok(size_of_val(black_box(upload)))
        });
        tables.sum()
    }
}

/// The row, if it matches the filter.
pub(super) fn run(options: &Options) -> Result<Option<Row>> {
    options.picks(NAME).then(|| contest::in_place(|| measure(options))).transpose()
}

fn measure(options: &Options) -> Result<Row> {
    let cat = Rc::new(trotter::cat()?);
    let tables =
        cat.coats.iter().map(|coat| vec![[0; 4]; Layout::Storage.frame_len(&coat.groom)]).collect();
    let mut ours = GpuCat {
        trotter: Trotter::new(&cat, Character::for_gpu(&cat, 1, Detail::default())?)?,
        tables,
    };
    let mut whole = Trotter::new(&cat, Character::new(&cat, 1)?)?;
    let mut bytes = 0;
    for _ in 0..8 {
        bytes = ours.frame(&cat)?;
        whole.whole_frame(&cat)?;
    }
    let mut furs = ours.trotter.character.furs.iter().zip(&whole.character.furs);
    ensure!(furs.all(|(a, b)| a.guide_points() == b.guide_points()), "the guides of {NAME} differ");
    ensure!(bytes <= MOST_BYTES, "{NAME} uploads {bytes} bytes");

    let work = format!(
        "the CPU's share of that frame with a GPU, packing its upload of {:.2} MB included",
        bytes as f64 / 1e6
    );
    let same_cat = cat.clone();
    let sides = Sides {
        workload: work.clone(),
        ours: Box::new(move || _ = ours.frame(&cat).expect("the trot has been stepped")),
        theirs: Box::new(move || whole.whole_frame(&same_cat).expect("the trot has been stepped")),
    };
    let outcome = contest::time(NAME, sides, options, contest::cpu_time, ROUNDS);
    Ok(Row { work, ..Row::new(NAME, "our own `frame/cat`", outcome) })
}
