//! The looping idle, on small renders, and the GIFs that are made of it.

use std::time::Duration;

use clap::Parser;
use ff_idle::{Channel, IdleLoop, IdleSettings};
use xtask::gifs::{self, Gif};
use xtask::render::{self, Args, Build};
use xtask::scenes;

fn small(flags: &str) -> Args {
    Args::parse_from(
        format!("render --size 128x72 --supersample 1 --strands 0.02 {flags}").split(' '),
    )
}

/// The mean change of a channel, in levels.
fn step(from: &[u8], to: &[u8]) -> f64 {
    from.iter().zip(to).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / from.len() as f64
}

/// The step over the cut as a share of the median step.
fn cut_over_median(args: &Args, build: Build) -> f64 {
    let mut frames = Vec::new();
    render::film_scene(args, build, |_, rgba| {
        frames.push(rgba.to_vec());
        Ok(())
    })
    .unwrap();
    let mut steps: Vec<_> = frames.windows(2).map(|pair| step(&pair[0], &pair[1])).collect();
    steps.sort_by(f64::total_cmp);
    let ratio = step(&frames[frames.len() - 1], &frames[0]) / steps[steps.len() / 2];
    eprintln!("the cut is {ratio:.2} of the median step");
    ratio
}

#[test]
fn the_cut_is_quieter_than_the_median_step() {
    assert!(cut_over_median(&small("--frames 132 --fps 10"), scenes::idle_loop) < 1.0);
    assert!(
        cut_over_median(&small("--frames 32 --fps 10 --shot face --seed 2"), scenes::idle_loop)
            < 1.0
    );
}

#[test]
fn the_cut_of_an_idle_that_does_not_loop_is_louder() {
    assert!(cut_over_median(&small("--frames 32 --fps 10"), scenes::build) > 1.0);
}

/// This fails if the idle, the gusts or the warm-up is left out.
#[test]
fn every_strand_is_back_in_its_place_after_a_lap() {
    let args = small("--frames 31 --fps 10 --wind 4");
    let mut scene = scenes::idle_loop(&args).unwrap();
    let mut strands = |time_step| {
        scene.step(time_step).unwrap();
        scene.picture().unwrap().strands.iter().flat_map(|batch| batch.points.to_vec()).collect()
    };
    let first: Vec<_> = strands(Duration::ZERO);
    let gaps: Vec<_> = (0..args.frames)
        .map(|_| {
            let now: Vec<_> = strands(args.time_of(1));
            now.iter().zip(&first).map(|(now, first)| now.distance(*first)).fold(0.0, f32::max)
        })
        .collect();
    assert!(gaps[15] > 0.01 && gaps[30] < 1e-4, "{gaps:?}");
}

#[test]
fn the_readmes_loops_have_their_length_and_show_a_blink() {
    let idle = Gif::Idle.flags();
    assert_eq!((idle.time_of(idle.frames), idle.fps), (Duration::from_millis(13_200), 20.0));
    for args in [idle, Gif::Blink.flags()] {
        let length = args.time_of(args.frames);
        let mut idle = IdleLoop::new(args.seed, &IdleSettings::default(), length).unwrap();
        let lids =
            (0..args.frames).map(|_| idle.step(args.time_of(1)).unwrap().get(Channel::BlinkLeft));
        assert!(lids.fold(0.0, f32::max) > 0.99, "no frame has the eye shut");
    }
}

#[test]
fn a_gif_has_the_same_bytes_on_any_threads_and_is_refused_over_its_limit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("loop.gif");
    let write = |threads: u32, limit| {
        let flags = small(&format!("--no-fur --frames 5 --fps 10 --threads {threads}"));
        gifs::write_loop(&flags, &path, limit).map(|()| std::fs::read(&path).unwrap())
    };
    let bytes = write(1, usize::MAX).unwrap();
    assert_eq!(gif::Decoder::new(bytes.as_slice()).unwrap().into_iter().count(), 5);
    assert!(write(3, usize::MAX).unwrap() == bytes);

    let refusal = write(1, 1_000).unwrap_err().to_string();
    assert!(refusal.contains("loop.gif") && refusal.contains("fewer than 1000"), "{refusal}");
    assert!(std::fs::read(&path).unwrap() == bytes, "the earlier file must stay");
}
