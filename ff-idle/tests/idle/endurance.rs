//! A month without a break.

use std::time::Duration;

use ff_idle::{Channel, EventKind, Frame};

use crate::common::director;

const DAY: Duration = Duration::from_secs(24 * 3_600);
/// 60 Hz, to the nanosecond.
const FRAME: Duration = Duration::from_nanos(16_666_667);
/// Each day begins with this many frames, which is 20 minutes. The rest of it runs at 1 Hz.
const WATCHED: usize = 72_000;

/// How one channel moved in a run of frames.
#[derive(Debug)]
struct Movement {
    mean: f64,
    /// The distance covered, which a stall would shrink.
    travel: f64,
    /// The largest change of speed from frame to frame, which jitter would raise.
    roughness: f64,
}

fn movement(frames: &[Frame], channel: Channel) -> Movement {
    let values: Vec<f64> = frames.iter().map(|frame| frame.get(channel).into()).collect();
    Movement {
        mean: values.iter().sum::<f64>() / values.len() as f64,
        travel: values.windows(2).map(|v| (v[1] - v[0]).abs()).sum(),
        roughness: values.windows(3).map(|v| (v[2] - 2.0 * v[1] + v[0]).abs()).fold(0.0, f64::max),
    }
}

#[test]
fn the_thirtieth_day_moves_as_the_first_did() {
    let (mut director, mut first_day) = (director(11), Vec::new());
    for day in 1..=30 {
        let frames: Vec<_> = (0..WATCHED).map(|_| director.step(FRAME).unwrap()).collect();
        let today: Vec<_> = Channel::ALL.iter().map(|&c| movement(&frames, c)).collect();
        for ((channel, now), first) in Channel::ALL.iter().zip(&today).zip(&first_day) {
            let Movement { mean, travel, roughness } = *first;
            let alike = (now.mean - mean).abs() < 0.2
                && (0.75..1.33).contains(&(now.travel / travel))
                && (0.75..1.33).contains(&(now.roughness / roughness));
            assert!(alike, "{channel:?} on day {day}: {now:?}, and at first {first:?}");
        }
        if day == 1 {
            first_day = today;
        }

        let (start, mut breaths) = (director.time(), 0);
        while director.time() < DAY * day {
            let frame = director.step(Duration::from_secs(1).min(DAY * day - director.time()));
            breaths += frame.unwrap().events().filter(|e| e.kind == EventKind::Breath).count();
        }
        let period = (director.time() - start).as_secs_f64() / breaths as f64;
        assert!((period - 3.2).abs() < 0.01, "a breath takes {period} s on day {day}");
    }

    // Nothing was lost to rounding on the way: one step arrives at the same bits.
    let mut jumped = crate::common::director(11);
    jumped.step(DAY * 30).unwrap();
    assert_eq!(director, jumped);
}
