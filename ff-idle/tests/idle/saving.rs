//! Settings and snapshots through serde.

use std::time::Duration;

use ff_idle::{Director, Error, IdleSettings};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::common::{MILLISECOND, director, seeded};
use crate::retuning::any_settings;

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_saved_director_loads(seed: u64, first in any_settings(), then in any_settings(), wait in 0..900_000_u32) {
        let mut director = Director::new(seed, &first).unwrap();
        director.step(MILLISECOND * wait).unwrap();
        director.retune(&then).unwrap();
        let text = serde_json::to_string(&director).unwrap();
        prop_assert_eq!(serde_json::from_str::<Director>(&text).unwrap(), director);
    }
}

#[test]
fn settings_may_be_partial_but_not_misspelt() {
    let settings: IdleSettings = serde_json::from_str(r#"{"tail": {"period": 2}}"#).unwrap();
    let usual = IdleSettings::default();
    assert_eq!(settings, usual.with_tail(usual.tail.with_period(2.0)));
    assert!(serde_json::from_str::<IdleSettings>(r#"{"tail": {"perod": 2}}"#).is_err());
}

/// The JSON pointer of every number.
fn numbers(value: &Value, path: &str) -> Vec<String> {
    match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(k, v)| numbers(v, &format!("{path}/{k}"))).collect()
        }
        Value::Array(items) => {
            (0..).zip(items).flat_map(|(i, v)| numbers(v, &format!("{path}/{i}"))).collect()
        }
        Value::Number(_) => vec![path.to_owned()],
        _ => Vec::new(),
    }
}

#[test]
fn a_damaged_snapshot_is_refused_or_still_steps() {
    let (saved, mut refused) = (serde_json::to_value(director(1)).unwrap(), 0);
    for path in numbers(&saved, "") {
        for number in [i64::MIN, i32::MIN.into(), -1, 0, i32::MAX.into(), i64::MAX] {
            let mut damaged = saved.clone();
            *damaged.pointer_mut(&path).unwrap() = json!(number);
            let Ok(mut director) = serde_json::from_value::<Director>(damaged) else {
                refused += 1;
                continue;
            };
            director.retune(&IdleSettings::default().with_weights(4.0)).unwrap();
            for _ in 0..20 {
                assert_eq!(
                    director.step(Duration::from_secs(1)).unwrap().dropped_events(),
                    0,
                    "{path}"
                );
            }
        }
    }
    assert!(refused > 300);
}

#[test]
fn the_clock_runs_as_well_at_250_years_and_then_says_that_it_is_full() {
    let offset = (250 * 31_557_600 - 100) * 1_000_000_000_i64;
    let mut saved = serde_json::to_value(director(2)).unwrap();
    for path in numbers(&saved, "") {
        if ["/now", "/start", "/due"].iter().any(|time| path.ends_with(time)) {
            let time = saved.pointer_mut(&path).unwrap();
            *time = json!(time.as_i64().unwrap() + offset);
        }
    }
    let (mut old, mut young) = (serde_json::from_value::<Director>(saved).unwrap(), director(2));
    for _ in 0..1_000 {
        let [a, b] = [&mut old, &mut young].map(|d| d.step(MILLISECOND * 100).unwrap());
        assert_eq!(crate::common::raw_channels(&a), crate::common::raw_channels(&b));
    }
    assert_eq!(old.step(Director::MAX_STEP), Err(Error::ClockFull));
}
