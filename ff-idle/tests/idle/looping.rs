//! Loops: they repeat to the bit, stay smooth, and stay irregular.

use std::time::Duration;

use ff_idle::{Channel, Director, Error, Event, EventKind, Frame, IdleLoop, IdleSettings};
use proptest::prelude::*;

use crate::common::{MILLISECOND, raw_channels, seeded, track};
use crate::retuning::any_settings;

const LENGTH: Duration = Duration::from_millis(13_200);
const BLINKS: &[EventKind] = &[EventKind::Blink, EventKind::DoubleBlink];

fn usual(seed: u64, length: Duration) -> IdleLoop {
    IdleLoop::new(seed, &IdleSettings::default(), length).unwrap()
}

fn any_length() -> impl Strategy<Value = Duration> {
    let (least, most) = (IdleLoop::MIN_LENGTH.as_nanos(), IdleLoop::MAX_LENGTH.as_nanos());
    let (least, most) = (least as u64, most as u64);
    prop_oneof![Just(least), Just(most), least..5_000_000_000, least..60_000_000_000, least..most]
        .prop_map(Duration::from_nanos)
}

/// The events of the next lap.
fn lap(idle: &mut IdleLoop, step: Duration) -> Vec<Event> {
    let (end, mut events) = (idle.time() + idle.length(), Vec::new());
    while idle.time() < end {
        let frame = idle.step(step.min(end - idle.time())).unwrap();
        assert_eq!(frame.dropped_events(), 0);
        events.extend(frame.events());
    }
    events
}

/// The seconds from each event of these kinds to the next, round the loop.
fn intervals(idle: &IdleLoop, kinds: &[EventKind]) -> Vec<f64> {
    let events = lap(&mut idle.clone(), Duration::from_millis(200));
    let chosen = events.iter().filter(|event| kinds.contains(&event.kind));
    let mut times: Vec<_> = chosen.map(|event| event.time).collect();
    times.extend(times.first().map(|&first| first + idle.length()));
    times.windows(2).map(|pair| (pair[1] - pair[0]).as_secs_f64()).collect()
}

fn range(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::MAX, f64::MIN), |(low, high), &v| (low.min(v), high.max(v)))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_loop_repeats_to_the_bit(
        seed: u64,
        settings in any_settings(),
        length in any_length(),
        laps in 1..5_u32,
        steps in prop::collection::vec(0..2_000_000_000_u64, 20),
    ) {
        let mut first = IdleLoop::new(seed, &settings, length).unwrap();
        let mut later = first.clone();
        later.step(length * laps).unwrap();
        prop_assert_eq!(first.frame(), later.frame());
        for step in steps.into_iter().map(Duration::from_nanos) {
            let (a, b) = (first.step(step).unwrap(), later.step(step).unwrap());
            prop_assert_eq!(raw_channels(&a), raw_channels(&b));
            let moved = a.events().map(|event| (event.time + length * laps, event.kind));
            prop_assert!(moved.eq(b.events().map(|event| (event.time, event.kind))));
        }
    }

    #[test]
    fn any_split_of_the_time_and_a_seek_give_the_same_state(
        seed: u64,
        settings in any_settings(),
        length in any_length(),
        steps in prop::collection::vec(prop_oneof![Just(0), 0..20_000_000_u64, 0..30_000_000_000_u64], 1..30),
    ) {
        let mut split = IdleLoop::new(seed, &settings, length).unwrap();
        let (mut whole, mut sought) = (split.clone(), split.clone());
        let count = |frame: Frame| frame.events().len() + frame.dropped_events() as usize;
        let events: usize = steps.iter().map(|&n| count(split.step(Duration::from_nanos(n)).unwrap())).sum();
        prop_assert_eq!(count(whole.step(split.time()).unwrap()), events);
        sought.seek(split.time()).unwrap();
        prop_assert_eq!(&split, &whole);
        prop_assert_eq!(&split, &sought);
    }

    /// A gesture cut short, or a lap that does not end at home, would jump as the next one begins.
    #[test]
    fn no_channel_jumps_as_a_gesture_begins(seed: u64, settings in any_settings(), length in 250..40_000_u32) {
        let mut idle = IdleLoop::new(seed, &settings, MILLISECOND * length).unwrap();
        let tick = Duration::from_nanos(1);
        for event in lap(&mut idle.clone(), MILLISECOND * 100) {
            idle.seek(event.time - tick).unwrap();
            let (before, after) = (idle.frame(), idle.step(tick).unwrap());
            for &channel in Channel::ALL {
                let jump = (after.get(channel) - before.get(channel)).abs();
                prop_assert!(jump < 1e-4, "{channel:?} jumps by {jump} at {event:?}");
            }
        }
    }

    #[test]
    fn the_tail_never_jumps_in_speed(seed: u64, length in 3_000..40_000_u32) {
        let mut idle = usual(seed, MILLISECOND * length);
        let frames: Vec<_> = (0..length / 10 + 3).map(|_| idle.step(MILLISECOND * 10).unwrap()).collect();
        let (sin, cos) = (track(&frames, Channel::Tail), track(&frames, Channel::TailFollow));
        let speeds: Vec<_> = (1..frames.len()).map(|i| (sin[i] - sin[i - 1]).hypot(cos[i] - cos[i - 1])).collect();
        for pair in speeds.windows(2) {
            prop_assert!((pair[1] / pair[0] - 1.0).abs() < 2e-3, "{pair:?}");
        }
    }

    #[test]
    fn every_shift_shows_and_so_does_the_last(seed: u64, length in 5..90_u64) {
        let mut idle = usual(seed, Duration::from_secs(length));
        let events = lap(&mut idle, Duration::from_secs(1));
        let mut sides = Vec::new();
        for event in events.iter().filter(|event| event.kind == EventKind::WeightShift) {
            idle.seek(event.time).unwrap();
            sides.push(idle.frame().get(Channel::ShiftSide));
        }
        prop_assert!(sides.len() >= 2);
        sides.push(sides[0]);
        prop_assert!(sides.windows(2).all(|pair| (pair[1] - pair[0]).abs() > 0.499), "{sides:?}");
    }
}

#[test]
fn thirteen_seconds_hold_the_same_gestures_for_every_seed_at_irregular_times() {
    use EventKind::{Breath, EarLeft, EarRight, WeightShift};
    let layers =
        [(&[Breath][..], 4), (BLINKS, 3), (&[WeightShift], 2), (&[EarLeft], 2), (&[EarRight], 2)];
    for (kinds, count) in layers {
        let mut ratios = Vec::new();
        for seed in 0..500 {
            let intervals = intervals(&usual(seed, LENGTH), kinds);
            assert_eq!(intervals.len(), count, "{kinds:?}, seed {seed}");
            let (shortest, longest) = range(&intervals);
            ratios.push(longest / shortest);
        }
        ratios.sort_by(f64::total_cmp);
        assert!(ratios[0] > 1.0 && ratios[250] > 1.1 && ratios[499] < 3.1, "{kinds:?}: {ratios:?}");
    }
}

#[test]
fn a_long_loop_keeps_the_intervals_in_the_settings() {
    let idle = usual(1, IdleLoop::MAX_LENGTH);
    for (kinds, least, most) in [
        (&[EventKind::Breath][..], 3.2 * 0.88, 3.2 * 1.12),
        (BLINKS, 3.0, 7.0),
        (&[EventKind::WeightShift], 9.0, 16.0),
        (&[EventKind::EarLeft], 4.5, 13.0),
    ] {
        let (shortest, longest) = range(&intervals(&idle, kinds));
        assert!((shortest / least - 1.0).abs() < 0.05, "{kinds:?}: {shortest}");
        assert!((longest / most - 1.0).abs() < 0.05, "{kinds:?}: {longest}");
    }
}

#[test]
fn events_are_the_same_at_any_frame_rate_and_after_a_century() {
    let expected = lap(&mut usual(2, LENGTH), Duration::from_secs(1) / 60);
    assert!(expected.is_sorted_by_key(|event| event.time));
    assert_eq!(lap(&mut usual(2, LENGTH), Duration::from_secs(1) / 7), expected);

    let (mut old, century) = (usual(2, LENGTH), LENGTH * 240_000_000);
    old.seek(century - LENGTH * 100_000).unwrap();
    old.step(LENGTH * 100_000).unwrap();
    assert_eq!(old.frame(), usual(2, LENGTH).frame());
    let events = lap(&mut old, LENGTH).into_iter().map(|event| (event.time - century, event.kind));
    assert!(events.eq(expected.iter().map(|event| (event.time, event.kind))));
}

#[test]
fn a_layer_that_does_not_fit_holds_still() {
    for seed in 0..50 {
        let mut idle = usual(seed, Duration::from_secs(3));
        assert!(intervals(&idle, &[EventKind::WeightShift]).is_empty());
        assert_eq!(intervals(&idle, BLINKS), [3.0]);
        let frames: Vec<_> = (0..60).map(|_| idle.step(MILLISECOND * 50).unwrap()).collect();
        let (low, high) = range(&track(&frames, Channel::ShiftSide));
        assert_eq!(low, high);

        let mut brief = usual(seed, IdleLoop::MIN_LENGTH);
        assert!((0..50).all(|_| brief.step(MILLISECOND * 7).unwrap().raw(Channel::EarLeft) == 0));
    }
}

#[test]
fn bad_lengths_settings_and_times_are_refused() {
    let (settings, tick) = (IdleSettings::default(), Duration::from_nanos(1));
    for length in
        [Duration::ZERO, IdleLoop::MIN_LENGTH - tick, IdleLoop::MAX_LENGTH + tick, Duration::MAX]
    {
        let error = IdleLoop::new(0, &settings, length).unwrap_err();
        assert_eq!(error, Error::LoopLengthOutOfRange { length });
        assert!(error.to_string().ends_with("from 250ms to 3600s"));
    }
    assert!(matches!(
        IdleLoop::new(0, &settings.with_fade(-1.0), LENGTH),
        Err(Error::SettingOutOfRange { .. })
    ));

    let (mut idle, step) = (usual(3, LENGTH), Director::MAX_STEP + tick);
    assert_eq!(idle.step(step), Err(Error::StepTooLong { time_step: step }));
    assert_eq!(idle.seek(Duration::MAX), Err(Error::ClockFull));
    assert_eq!(idle, usual(3, LENGTH));
}

#[test]
fn a_loop_allocates_nothing_and_fits_in_a_kilobyte_with_its_frame() {
    let counted = allocation_counter::measure(|| {
        std::hint::black_box(usual(4, IdleLoop::MAX_LENGTH).step(LENGTH * 1_000).unwrap());
    });
    assert_eq!(counted.count_total, 0);
    assert!(size_of::<IdleLoop>() + size_of::<Frame>() <= 1_024);
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_loop_carries_on_and_a_damaged_one_is_refused() {
    let mut idle = usual(5, LENGTH);
    idle.step(Duration::from_secs(100)).unwrap();
    let mut saved = serde_json::to_value(&idle).unwrap();
    assert_eq!(serde_json::from_value::<IdleLoop>(saved.clone()).unwrap(), idle);
    saved["length"] = serde_json::to_value(Duration::ZERO).unwrap();
    assert!(serde_json::from_value::<IdleLoop>(saved).is_err());
}
