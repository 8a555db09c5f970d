//! Every figure of the default behaviour, measured from events and channels alone.

use std::f64::consts::TAU;
use std::time::Duration;

use ff_idle::{Channel, Event, EventKind, Frame};

use crate::common::{director, film, first_events, track};

const BLINKS: &[EventKind] = &[EventKind::Blink, EventKind::DoubleBlink];

fn gaps(events: &[Event]) -> Vec<f64> {
    events.windows(2).map(|pair| (pair[1].time - pair[0].time).as_secs_f64()).collect()
}

fn highest(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::MIN, f64::max)
}

fn lowest(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::MAX, f64::min)
}

fn smootherstep(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    6.0 * t.powi(5) - 15.0 * t.powi(4) + 10.0 * t.powi(3)
}

/// The Kolmogorov–Smirnov test at the 0.1% level, and a check of the bounds.
#[track_caller]
fn assert_uniform(values: &[f64], min: f64, max: f64) {
    let mut shares: Vec<f64> = values.iter().map(|value| (value - min) / (max - min)).collect();
    shares.sort_by(f64::total_cmp);
    let count = shares.len() as f64;
    assert!(lowest(&shares) > -2e-3 && highest(&shares) < 1.002, "outside {min} to {max}");
    let errors: Vec<f64> =
        (0..).zip(&shares).map(|(i, s)| (s - f64::from(i) / count).abs()).collect();
    assert!(highest(&errors) < 1.95 / count.sqrt(), "not uniform: {}", highest(&errors));
}

/// Within 3.3 standard deviations: the 0.1% level again.
#[track_caller]
fn assert_share(hits: usize, trials: usize, expected: f64) {
    let share = hits as f64 / trials as f64;
    let deviation = (expected * (1.0 - expected) / trials as f64).sqrt();
    assert!((share - expected).abs() < 3.3 * deviation, "{share} is not {expected}");
}

/// The fractional sample indices at which a track rises through a level.
fn rises(track: &[f64], level: f64) -> Vec<f64> {
    let rising = (0..).zip(track.windows(2)).filter(|(_, v)| v[0] < level && v[1] >= level);
    rising.map(|(i, v)| f64::from(i) + (level - v[0]) / (v[1] - v[0])).collect()
}

#[test]
fn intervals_are_uniform_over_their_ranges() {
    for (kinds, min, max) in [
        (&[EventKind::Breath][..], 3.2 * 0.88, 3.2 * 1.12),
        (BLINKS, 3.0, 7.0),
        (&[EventKind::WeightShift], 9.0, 16.0),
        (&[EventKind::EarLeft], 4.5, 13.0),
        (&[EventKind::EarRight], 4.5, 13.0),
    ] {
        assert_uniform(&gaps(&first_events(1, kinds, 20_000)), min, max);
    }
}

#[test]
fn a_breath_fills_for_a_third_holds_for_nine_percent_and_leaks_out() {
    let (events, mut director) = (first_events(2, &[EventKind::Breath], 2_000), director(2));
    let mut depths = Vec::new();
    for pair in events.windows(2) {
        let mut at = |share: f64| {
            let time = pair[0].time + (pair[1].time - pair[0].time).mul_f64(share);
            f64::from(director.step(time - director.time()).unwrap().get(Channel::Breath))
        };
        let samples: Vec<f64> = (0..50).map(|i| at(f64::from(i) / 50.0)).collect();
        let (depth, released) = (highest(&samples), 1.0 / 3.0 + 0.09);
        for (i, sample) in (0..).zip(samples) {
            let t = f64::from(i) / 50.0;
            let shape = smootherstep(3.0 * t) - smootherstep((t - released) / (1.0 - released));
            assert!((sample - depth * shape).abs() < 1e-5, "{sample} at {t}");
        }
        depths.push(depth);
    }
    assert_uniform(&depths, 0.85, 1.15);
}

#[test]
fn twenty_two_percent_of_blinks_are_doubles() {
    let events = first_events(3, BLINKS, 50_000);
    let doubles = events.iter().filter(|event| event.kind == EventKind::DoubleBlink);
    assert_share(doubles.count(), events.len(), 0.22);
}

#[test]
fn lids_shut_fully_take_turns_to_lead_and_double_after_320_ms() {
    let (mut director, mut leads) = (director(4), Vec::new());
    for event in first_events(4, BLINKS, 500) {
        let frames = film(&mut director, event.time, Duration::from_millis(700));
        let [left, right] = [Channel::BlinkLeft, Channel::BlinkRight].map(|channel| {
            let lid = track(&frames, channel);
            assert_eq!((lid[0], highest(&lid), lowest(&lid), lid[700]), (0.0, 1.0, 0.0, 0.0));
            let closings = rises(&lid, 0.5);
            assert_eq!(closings.len(), if event.kind == EventKind::Blink { 1 } else { 2 });
            assert!(closings.windows(2).all(|pair| (pair[1] - pair[0] - 320.0).abs() < 0.01));
            closings[0]
        });
        leads.push(right - left);
    }
    assert!(leads.windows(2).all(|pair| pair[0] * pair[1] < 0.0));
    assert_uniform(&leads.iter().map(|lead| lead.abs()).collect::<Vec<_>>(), 0.0, 18.0);
}

fn stance(frame: &Frame) -> (i32, i32) {
    (frame.raw(Channel::ShiftSide), frame.raw(Channel::ShiftForward))
}

#[test]
fn a_shift_takes_about_two_seconds_from_where_the_last_ended() {
    let (mut director, mut ended, mut lengths) = (director(5), None, Vec::new());
    for event in first_events(5, &[EventKind::WeightShift], 200) {
        let frames = film(&mut director, event.time, Duration::from_millis(2_400));
        assert!(ended.is_none_or(|ended| ended == stance(&frames[0])));
        ended = frames.last().map(stance);
        let side = track(&frames, Channel::ShiftSide);
        let travel = side[2_400] - side[0];
        assert!(travel.abs() > 0.499 && side[2_400].abs() <= 1.0);
        let shares: Vec<f64> = side.iter().map(|value| (value - side[0]) / travel).collect();
        lengths.push(2.0 * rises(&shares, 0.5)[0]);
    }
    assert_uniform(&lengths, 1_700.0, 2_300.0);
}

#[test]
fn fifteen_percent_of_shifts_go_back_the_way_they_came() {
    let mut director = director(6);
    let stances: Vec<_> = (first_events(6, &[EventKind::WeightShift], 20_000).iter())
        .map(|event| stance(&director.step(event.time - director.time()).unwrap()))
        .collect();
    assert_share(stances.windows(3).filter(|s| s[0] == s[2]).count(), stances.len() - 2, 0.15);
    assert_share(stances.iter().filter(|stance| stance.0 > 0).count(), stances.len(), 0.5);
}

#[test]
fn a_flick_overshoots_centre_on_its_return_and_settles() {
    for (kind, channel) in
        [(EventKind::EarLeft, Channel::EarLeft), (EventKind::EarRight, Channel::EarRight)]
    {
        let mut director = director(7);
        for event in first_events(7, &[kind], 50) {
            let ear = track(&film(&mut director, event.time, Duration::from_millis(500)), channel);
            let (peak, trough) = (highest(&ear), lowest(&ear));
            assert!((0.7..=1.0).contains(&peak) && (trough / peak + 0.25).abs() < 1e-3);
            assert!(ear.iter().position(|&v| v == peak) < ear.iter().position(|&v| v == trough));
            assert_eq!((ear[0], ear[500]), (0.0, 0.0));
        }
    }
}

#[test]
fn the_tail_drifts_smoothly_within_18_percent_of_its_period_and_the_tip_trails() {
    let mut director = director(8);
    let phases: Vec<f64> = (0..200_000)
        .map(|_| {
            let frame = director.step(Duration::from_millis(50)).unwrap();
            let (sin, cos) = (frame.get(Channel::Tail), -frame.get(Channel::TailFollow));
            let phase = f64::from(sin).atan2(f64::from(cos));
            for position in [0.0, 0.3, 1.0] {
                let expected = (phase - 0.7 * f64::from(position)).sin();
                assert!((f64::from(frame.tail_at(position)) - expected).abs() < 2e-6);
            }
            phase
        })
        .collect();
    let periods: Vec<f64> =
        phases.windows(2).map(|p| 0.05 * TAU / (p[1] - p[0]).rem_euclid(TAU) / 6.5).collect();
    assert!(
        (0.819..0.83).contains(&lowest(&periods)) && (1.17..1.181).contains(&highest(&periods))
    );
    assert!((periods.iter().sum::<f64>() / periods.len() as f64 - 1.0).abs() < 0.01);
    assert!(periods.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.005));
}

#[test]
fn a_crowd_is_out_of_step_from_the_first_frame() {
    const CROWD: u64 = 4_000;
    let tail_phase = |seed| {
        let frame = director(seed).frame();
        f64::from(frame.get(Channel::Tail).atan2(frame.get(Channel::TailFollow))) / TAU
    };
    assert_uniform(&(0..CROWD).map(tail_phase).collect::<Vec<_>>(), -0.5, 0.5);

    // In a steady state, each half second holds the same share of every layer's events.
    for (kinds, mean_interval) in [
        (&[EventKind::Breath][..], 3.2),
        (BLINKS, 5.0),
        (&[EventKind::WeightShift], 12.5),
        (&[EventKind::EarLeft], 8.75),
        (&[EventKind::EarRight], 8.75),
    ] {
        let firsts: Vec<_> = (0..CROWD).map(|seed| first_events(seed, kinds, 1)[0].time).collect();
        for half_second in 0..4 {
            let hits = firsts.iter().filter(|time| time.as_millis() / 500 == half_second);
            assert_share(hits.count(), firsts.len(), 0.5 / mean_interval);
        }
    }
}

#[test]
fn the_two_ears_are_uncorrelated() {
    let [left, right] = [EventKind::EarLeft, EventKind::EarRight]
        .map(|kind| gaps(&first_events(9, &[kind], 10_001)));
    let agreeing = left.iter().zip(&right).filter(|&(&l, &r)| (l > 8.75) == (r > 8.75));
    assert_share(agreeing.count(), left.len(), 0.5);
}
