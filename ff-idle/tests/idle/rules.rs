//! Replay, frame rate, long steps, memory and allocation.

use std::time::Duration;

use ff_idle::glam::{Quat, Vec3};
use ff_idle::{Binding, BindingTableView, Channel, Director, Error, Frame, IdleSettings, Source};
use proptest::prelude::*;

use crate::common::{MILLISECOND, director, events_until, raw_channels, seeded};
use crate::retuning::any_settings;

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_split_of_the_time_gives_the_same_state_and_event_count(
        seed: u64,
        settings in any_settings(),
        steps in prop::collection::vec(prop_oneof![Just(0), 0..20_000_000_u64, 0..30_000_000_000_u64], 1..60),
    ) {
        let mut split = Director::new(seed, &settings).unwrap();
        let mut whole = split.clone();
        let count = |frame: Frame| frame.events().len() + frame.dropped_events() as usize;
        let events: usize = steps.iter().map(|&n| count(split.step(Duration::from_nanos(n)).unwrap())).sum();
        prop_assert_eq!(count(whole.step(Duration::from_nanos(steps.iter().sum())).unwrap()), events);
        prop_assert_eq!(split, whole);
    }
}

#[test]
fn events_are_the_same_and_in_order_at_any_frame_rate() {
    let run = |seed, step| events_until(&mut director(seed), Duration::from_secs(1_800), step);
    let expected = run(1, Duration::from_secs(1) / 60);
    assert!(expected.is_sorted_by_key(|event| event.time) && expected.len() > 1_400);
    for step in [Duration::from_secs(1) / 240, Duration::from_secs(1) / 7, Duration::from_secs(12)]
    {
        assert_eq!(run(1, step), expected);
    }
    assert_ne!(run(2, Duration::from_secs(1)), expected);
}

#[test]
fn an_event_is_reported_once_by_the_step_that_reaches_it() {
    let first = director(2).step(Duration::from_secs(5)).unwrap().events().next().unwrap();
    let (mut director, tick) = (director(2), Duration::from_nanos(1));
    let mut events = |step| director.step(step).unwrap().events().collect::<Vec<_>>();
    assert_eq!(events(first.time - tick), []);
    assert_eq!(events(tick), [first]);
    assert_eq!(events(Duration::ZERO), []);
}

#[test]
fn thirty_days_in_one_step_keep_the_first_events_and_count_the_rest() {
    let month = Duration::from_secs(30 * 24 * 3_600);
    let (mut stepped, mut jumped) = (director(3), director(3));
    let all = events_until(&mut stepped, month, Duration::from_secs(10));
    let frame = jumped.step(month).unwrap();
    assert_eq!(frame.events().collect::<Vec<_>>(), all[..Frame::MAX_EVENTS]);
    assert_eq!(frame.dropped_events() as usize, all.len() - Frame::MAX_EVENTS);
    assert_eq!((jumped.time(), &jumped), (month, &stepped));

    let per_second = 1.0 / 3.2 + 1.0 / 5.0 + 1.0 / 12.5 + 2.0 / 8.75;
    assert!((all.len() as f64 / month.as_secs_f64() / per_second - 1.0).abs() < 1e-3);
    let next = jumped.step(MILLISECOND).unwrap();
    let turned = |channel| next.get(channel) - frame.get(channel);
    let speed = 1_000.0 * turned(Channel::Tail).hypot(turned(Channel::TailFollow));
    assert!((0.8..1.2).contains(&speed) && next.dropped_events() == 0, "{speed} rad/s");
}

#[test]
fn a_step_beyond_the_limit_is_refused_and_the_next_recovers() {
    let mut running = director(4);
    for step in [Duration::MAX, Director::MAX_STEP + Duration::from_nanos(1)] {
        assert_eq!(running.step(step), Err(Error::StepTooLong { time_step: step }));
    }
    assert_eq!(running.step(MILLISECOND), director(4).step(MILLISECOND));
}

#[test]
fn a_snapshot_replays_and_a_reset_starts_again() {
    let mut running = director(5);
    running.step(Duration::from_secs(100)).unwrap();
    let settings = IdleSettings::default().with_weights(0.3).with_fade(20.0);
    running.retune(&settings).unwrap();
    let mut snapshot = running.clone();
    let play = |d: &mut Director| (0..500).map(|_| d.step(MILLISECOND * 70)).collect::<Vec<_>>();
    assert_eq!(play(&mut running), play(&mut snapshot));
    running.reset(6);
    assert_eq!(running, Director::new(6, &settings).unwrap());
}

#[test]
fn the_calls_for_small_devices_give_what_frames_do() {
    let (mut slot, mut framed) = (Some(director(1)), director(8));
    let wrong = IdleSettings::DEFAULT.with_fade(-1.0);
    assert!(Director::new_in(&mut slot, 8, &wrong).is_err() && slot == Some(director(1)));
    let small = Director::new_in(&mut slot, 8, &IdleSettings::DEFAULT).unwrap();

    // Each layer fades to a weight of its own.
    let mut settings = IdleSettings::default().with_fade(20.0);
    (settings.breath.weight, settings.blink.weight, settings.shift.weight) = (2.0, 0.2, 0.5);
    (settings.ears.weight, settings.tail.weight) = (3.0, 1.5);
    small.retune(&settings).unwrap();
    framed.retune(&settings).unwrap();
    for _ in 0..1_000 {
        let (frame, mut events) = (framed.step(MILLISECOND * 70).unwrap(), Vec::new());
        small.advance(MILLISECOND * 70, |event| events.push(event)).unwrap();
        assert_eq!(events, frame.events().collect::<Vec<_>>());
        assert!(Channel::ALL.iter().all(|&channel| small.raw(channel) == frame.raw(channel)));
    }
}

#[test]
fn raw_and_float_reads_agree() {
    let frame = director(7).step(Duration::from_secs(3)).unwrap();
    let floats = Channel::ALL.iter().map(|&c| frame.get(c)).chain([frame.tail_at(1.0)]);
    for (float, raw) in floats.zip(raw_channels(&frame)) {
        assert_eq!(float, raw as f32 / Frame::RAW_ONE as f32);
    }
    assert!(Channel::ALL.iter().enumerate().all(|(index, &channel)| channel as usize == index));
    assert_eq!(frame.tail_at(f32::NAN), frame.get(Channel::Tail));
    assert_eq!(frame.tail_at(f32::INFINITY), frame.tail_at(1.0));
}

#[test]
fn nothing_allocates() {
    let bindings = [
        Binding::rotation(Source::TailAt(0.5), 0, Vec3::Y, 0.3),
        Binding::translation(Channel::ShiftSide, 0, Vec3::X),
        Binding::scale(Channel::Breath, 0, Vec3::ONE),
    ];
    let counted = allocation_counter::measure(|| {
        let (mut director, table) = (director(8), BindingTableView::new(&bindings, 1).unwrap());
        for step in 0..200 {
            director.retune(&IdleSettings::default().with_weights(step as f32 / 200.0)).unwrap();
            let frame = director.step(MILLISECOND * step * step).unwrap();
            table
                .apply(&frame, &mut [Vec3::ZERO], &mut [Quat::IDENTITY], &mut [Vec3::ONE])
                .unwrap();
            std::hint::black_box(frame.events().last());
        }
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn a_director_and_its_frame_fit_in_a_kilobyte() {
    assert!(size_of::<Director>() + size_of::<Frame>() <= 1_024);
}
