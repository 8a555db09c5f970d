//! Mutations that leave a glTF file's JSON well formed.

use serde_json::Value;

use crate::{Dice, mutate_words, put};

/// An input's JSON, and what follows its first zero byte: the contents of every file that it names.
/// A GLB file is all of one piece.
pub fn split(bytes: &[u8]) -> (&[u8], &[u8]) {
    match bytes.iter().position(|&byte| byte == 0) {
        Some(end) if bytes.starts_with(b"{") => (&bytes[..end], &bytes[end + 1..]),
        _ => (bytes, &[]),
    }
}

/// Changes a value in the JSON or some words of the buffer, or else mutates as libFuzzer does.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let dice = &mut Dice::new(seed);
    let (text, buffer) = split(&data[..size]);
    let buffer_start = size - buffer.len();
    match dice.below(5) {
        0 => {}
        1 => {
            mutate_words(&mut data[buffer_start..size], dice);
            return size;
        }
        _ => {
            if let Ok(mut json) = serde_json::from_slice::<Value>(text) {
                change(&mut json, dice);
                let bytes = [json.to_string().as_bytes(), &[0], buffer].concat();
                return put(data, size, &bytes);
            }
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
}

fn change(json: &mut Value, dice: &mut Dice) {
    let goes_down = dice.below(8) > 0;
    match json {
        Value::Array(items) if !items.is_empty() => {
            let (at, other) = (dice.below(items.len()), dice.below(items.len()));
            match dice.below(4) {
                _ if goes_down => change(&mut items[at], dice),
                0 => drop(items.remove(at)),
                1 => items.swap(at, other),
                2 if items[at].is_number() => items.fill(dice.edge().into()),
                _ => items.push(items[at].clone()),
            }
        }
        Value::Object(entries) if !entries.is_empty() => {
            let key = entries.keys().nth(dice.below(entries.len())).cloned().unwrap_or_default();
            if goes_down { change(&mut entries[&key], dice) } else { drop(entries.remove(&key)) }
        }
        Value::Number(number) => {
            *json = match (number.as_u64(), dice.below(8)) {
                (Some(_), 0..3) => dice.below(12).into(),
                (Some(whole), 3..5) => whole.saturating_add_signed(dice.pick(&[-1, 1, 4])).into(),
                (Some(_), 5) => (5120 + dice.below(7)).into(),
                (Some(_), 6) => (1_u64 << dice.below(64)).into(),
                _ => dice.edge().into(),
            };
        }
        Value::Bool(flag) => *flag = !*flag,
        _ => {
            let words = "SCALAR VEC2 VEC3 VEC4 MAT4 STEP LINEAR CUBICSPLINE translation rotation \
                         scale weights data:,a data:;base64,AA== %ff \u{1b}[2J \u{9b}\u{7f} {} ";
            *json = dice.pick(&words.split(' ').collect::<Vec<_>>()).into();
        }
    }
}
