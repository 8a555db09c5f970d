//! The `idle` command, and the idle on real rigs with their limbs pinned.

use std::process::{Command, Output};
use std::time::Duration;

use ff_idle::{Director, IdleSettings};
use serde_json::{Value, json};

fn run(flags: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.arg("idle").args(flags.split(' ')).output().unwrap()
}

fn printed(flags: &str) -> String {
    let output = run(flags);
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_command_prints_the_directors_events_as_json() {
    let mut director = Director::new(7, &IdleSettings::default()).unwrap();
    let mut events = Vec::new();
    for _ in 0..600 {
        for event in director.step(Duration::from_secs(1)).unwrap().events() {
            let time = event.time.as_nanos() as f64 / 1e9;
            events.push(json!({"time": time, "kind": event.kind.name()}));
        }
    }
    for kind in ["breath", "blink", "double_blink", "weight_shift", "ear_left", "ear_right"] {
        assert!(events.iter().any(|event| event["kind"] == kind), "no {kind}");
    }
    let parsed = |flags| serde_json::from_str::<Value>(&printed(flags)).unwrap();
    assert_eq!(parsed("--seed 7 --seconds 600 --json"), json!({"events": events}));
    assert_eq!(parsed("--seed 7 --seconds 0 --json"), json!({"events": []}));

    let table = printed("--seed 7 --seconds 600");
    assert_eq!(table.lines().count(), 1 + events.len());
    for (line, event) in table.lines().skip(1).zip(&events) {
        let (time, kind) = line.trim().split_once("  ").unwrap();
        assert!((time.parse::<f64>().unwrap() - event["time"].as_f64().unwrap()).abs() < 1e-3);
        assert_eq!(event["kind"], kind);
    }
}

#[test]
fn the_command_prints_the_same_at_any_frame_rate() {
    let expected = printed("--seed 3 --seconds 1000.5 --json");
    for fps in ["240", "29.97", "1", "0.013", "1e-300"] {
        assert_eq!(printed(&format!("--seed 3 --seconds 1000.5 --json --fps {fps}")), expected);
    }
}

#[test]
fn the_command_names_a_bad_flag_and_prints_nothing() {
    for (flag, values) in [
        ("--fps", ["0", "-30", "nan", "inf", "fast"]),
        ("--seconds", ["-1", "1e30", "nan", "inf", "1m"]),
        ("--seed", ["-1", "1.5", "x", "0x", "18446744073709551616"]),
    ] {
        for value in values {
            let output = run(&format!("--json {flag} {value}"));
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(message.contains(&format!("invalid value '{value}' for '{flag}")), "{message}");
            assert!(!output.status.success() && output.stdout.is_empty());
        }
    }
}
