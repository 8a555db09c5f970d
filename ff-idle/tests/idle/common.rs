//! Runs a director and records what it publishes.

use std::time::Duration;

use ff_idle::{Channel, Director, Event, EventKind, Frame, IdleSettings};
use proptest::test_runner::{Config, RngSeed};

pub(crate) const MILLISECOND: Duration = Duration::from_millis(1);

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() }
}

pub(crate) fn director(seed: u64) -> Director {
    Director::new(seed, &IdleSettings::default()).unwrap()
}

pub(crate) fn raw_channels(frame: &Frame) -> Vec<i32> {
    let tip = frame.raw_tail_at(Frame::RAW_ONE);
    Channel::ALL.iter().map(|&channel| frame.raw(channel)).chain([tip]).collect()
}

/// Steps to exactly `end`, and gives every event on the way.
pub(crate) fn events_until(director: &mut Director, end: Duration, step: Duration) -> Vec<Event> {
    let mut events = Vec::new();
    while director.time() < end {
        let frame = director.step(step.min(end - director.time())).unwrap();
        assert_eq!(frame.dropped_events(), 0);
        events.extend(frame.events());
    }
    events
}

/// The first `count` events of the given kinds.
pub(crate) fn first_events(seed: u64, kinds: &[EventKind], count: usize) -> Vec<Event> {
    let (mut director, mut events) = (director(seed), Vec::new());
    while events.len() < count {
        let frame = director.step(Duration::from_secs(5)).unwrap();
        events.extend(frame.events().filter(|event| kinds.contains(&event.kind)));
    }
    events.truncate(count);
    events
}

/// A frame every millisecond from `start`, for `length`.
pub(crate) fn film(director: &mut Director, start: Duration, length: Duration) -> Vec<Frame> {
    director.step(start - director.time()).unwrap();
    let first = director.frame();
    let rest = (0..length.as_millis()).map(|_| director.step(MILLISECOND).unwrap());
    [first].into_iter().chain(rest).collect()
}

pub(crate) fn track(frames: &[Frame], channel: Channel) -> Vec<f64> {
    frames.iter().map(|frame| f64::from(frame.get(channel))).collect()
}
