//! Weights, retuning while running, and refusing bad settings.

use std::time::Duration;

use ff_idle::{Channel, Director, Error, EventKind, Frame, IdleSettings};
use proptest::prelude::*;

use crate::common::{MILLISECOND, director, events_until, raw_channels, seeded};

type Field = fn(&mut IdleSettings) -> &mut f32;

macro_rules! fields {
    ($($($path:ident).+: $min:literal to $max:literal,)*) => {
        &[$((stringify!($($path).+), |settings| &mut settings.$($path).+, $min, $max)),*]
    };
}

/// Every setting, with its documented range.
const FIELDS: &[(&str, Field, f32, f32)] = fields![
    breath.weight: 0.0 to 4.0,
    breath.period: 0.25 to 600.0,
    breath.period_variation: 0.0 to 0.5,
    breath.amplitude_variation: 0.0 to 1.0,
    breath.fill: 0.05 to 0.6,
    breath.hold: 0.0 to 0.35,
    blink.weight: 0.0 to 1.0,
    blink.min_interval: 0.25 to 600.0,
    blink.max_interval: 0.25 to 600.0,
    blink.duration: 0.05 to 10.0,
    blink.max_lid_offset: 0.0 to 1.0,
    blink.double_chance: 0.0 to 1.0,
    blink.double_gap: 0.05 to 10.0,
    shift.weight: 0.0 to 4.0,
    shift.min_interval: 0.25 to 600.0,
    shift.max_interval: 0.25 to 600.0,
    shift.duration: 0.1 to 60.0,
    shift.duration_variation: 0.0 to 0.5,
    shift.return_chance: 0.0 to 1.0,
    ears.weight: 0.0 to 4.0,
    ears.min_interval: 0.25 to 600.0,
    ears.max_interval: 0.25 to 600.0,
    ears.duration: 0.05 to 10.0,
    ears.min_strength: 0.0 to 1.0,
    ears.overshoot: 0.0 to 1.0,
    tail.weight: 0.0 to 4.0,
    tail.period: 0.25 to 600.0,
    tail.period_variation: 0.0 to 0.5,
    tail.tip_lag: 0.0 to 12.0,
    fade: 0.0 to 60.0,
];

/// Any valid settings, with most values at the ends of their ranges.
pub(crate) fn any_settings() -> impl Strategy<Value = IdleSettings> {
    let share = prop_oneof![Just(0.0), Just(1.0), 0.0..1.0_f32];
    prop::collection::vec(share, FIELDS.len()).prop_map(|shares| {
        let mut settings = IdleSettings::default();
        for (&(_, field, min, max), share) in FIELDS.iter().zip(shares) {
            *field(&mut settings) = (min + (max - min) * share).min(max);
        }
        settings.blink.min_interval = settings.blink.min_interval.min(settings.blink.max_interval);
        settings.shift.min_interval = settings.shift.min_interval.min(settings.shift.max_interval);
        settings.ears.min_interval = settings.ears.min_interval.min(settings.ears.max_interval);
        settings
    })
}

fn largest_change(from: &Frame, to: &Frame) -> f64 {
    let changes = raw_channels(from).into_iter().zip(raw_channels(to)).map(|(a, b)| a.abs_diff(b));
    f64::from(changes.max().unwrap()) / f64::from(Frame::RAW_ONE)
}

#[test]
fn a_bad_setting_is_named_and_changes_nothing() {
    for &(path, field, min, max) in FIELDS {
        for value in [f32::NAN, f32::INFINITY, f32::MIN, min - 0.01, max + 0.01] {
            let (mut settings, mut running) = (IdleSettings::default(), director(1));
            *field(&mut settings) = value;
            assert!(
                matches!(running.retune(&settings), Err(Error::SettingOutOfRange { name, .. }) if name == path)
            );
            assert_eq!(running, director(1));
            assert!(Director::new(1, &settings).is_err());
        }
    }
    let mut crossed = IdleSettings::default();
    crossed.blink.min_interval = 8.0;
    let message = Director::new(1, &crossed).unwrap_err().to_string();
    assert_eq!(message, "setting `blink.max_interval` is 7, but must be from 8 to 600");
}

#[test]
fn each_setting_moves_its_own_layer_and_no_other() {
    for &(path, field, ..) in FIELDS.iter().filter(|field| field.0 != "fade") {
        let (mut plain, mut retuned, mut moved) = (director(2), director(2), false);
        let mut settings = IdleSettings::default();
        *field(&mut settings) *= 0.7;
        retuned.retune(&settings).unwrap();
        let is_own = |name: &str| name.contains(&path[..3]);
        for _ in 0..10_000 {
            let [a, b] = [&mut plain, &mut retuned].map(|d| d.step(MILLISECOND * 130).unwrap());
            moved |= raw_channels(&a) != raw_channels(&b);
            assert!(
                Channel::ALL.iter().all(|&c| is_own(c.name()) || a.raw(c) == b.raw(c)),
                "{path}"
            );
            let others =
                |f: &Frame| f.events().filter(|e| !is_own(e.kind.name())).collect::<Vec<_>>();
            assert_eq!(others(&a), others(&b), "{path}");
        }
        assert!(moved, "{path} does nothing");
    }
}

#[test]
fn a_weight_fades_at_its_rate_even_when_set_every_frame() {
    let (mut plain, mut once, mut chased) = (director(3), director(3), director(3));
    once.retune(&IdleSettings::default().with_weights(0.0)).unwrap();
    for step in 1..=100 {
        let seconds = step as f32 / 100.0;
        chased.retune(&IdleSettings::default().with_weights(1.0 - seconds)).unwrap();
        let [full, faded, followed] =
            [&mut plain, &mut once, &mut chased].map(|d| d.step(MILLISECOND * 10).unwrap());
        for &channel in Channel::ALL {
            let value = full.get(channel);
            assert!((faded.get(channel) - value * (1.0 - 2.0 * seconds).max(0.0)).abs() < 1e-6);
            assert!((followed.get(channel) - value * (1.0 - seconds)).abs() < 1e-6);
        }
    }
    assert!(raw_channels(&once.frame()).iter().all(|&raw| raw == 0));
}

#[test]
fn a_faster_pace_does_not_wait_for_the_slow_one_to_end() {
    let mut slow = IdleSettings::default();
    slow.breath.period = 600.0;
    slow.blink =
        slow.blink.with_min_interval(600.0).with_max_interval(600.0).with_double_chance(0.0);
    let mut director = Director::new(4, &slow).unwrap();
    let mut usual = IdleSettings::default();
    usual.blink.double_chance = 0.0;
    director.retune(&usual).unwrap();
    let events = events_until(&mut director, Duration::from_secs(7), MILLISECOND * 100);
    for kind in [EventKind::Breath, EventKind::Blink] {
        assert!(events.iter().any(|event| event.kind == kind));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn retuning_never_pops(
        seed: u64,
        first in any_settings(),
        changes in prop::collection::vec((any_settings(), 0..4_000_u32), 1..6),
    ) {
        let mut director = Director::new(seed, &first).unwrap();
        for (settings, wait) in changes {
            let mut before = director.step(MILLISECOND * wait).unwrap();
            director.retune(&settings.with_fade(settings.fade.max(0.1))).unwrap();
            prop_assert!(largest_change(&before, &director.frame()) < 1e-4);
            // The fastest valid motion, a 50 ms flick at weight 4, moves 0.75 in a millisecond.
            for _ in 0..200 {
                let after = director.step(MILLISECOND / 50).unwrap();
                prop_assert!(largest_change(&before, &after) < 0.025);
                before = after;
            }
        }
    }

    #[test]
    fn retuning_to_the_same_settings_changes_nothing(seed: u64, settings in any_settings(), wait in 0..60_000_u32) {
        let mut director = director(seed);
        director.retune(&settings).unwrap();
        director.step(MILLISECOND * wait).unwrap();
        let before = director.clone();
        director.retune(&settings).unwrap();
        prop_assert_eq!(director, before);
    }

    #[test]
    fn any_settings_keep_the_lids_and_the_stance_in_range(seed: u64, settings in any_settings()) {
        let mut director = Director::new(seed, &settings).unwrap();
        for step in 0..300 {
            let frame = director.step(MILLISECOND * step * step / 10).unwrap();
            prop_assert!((0.0..=1.0).contains(&frame.get(Channel::BlinkLeft)));
            prop_assert!((0.0..=1.0).contains(&frame.get(Channel::BlinkRight)));
            prop_assert!((0.0..=8.0).contains(&frame.get(Channel::Breath)));
            prop_assert!(frame.get(Channel::ShiftSide).abs() <= 4.0);
        }
    }
}
