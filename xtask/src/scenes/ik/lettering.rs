//! Capital letters drawn as lines, for labels.

use glam::{Vec3, vec3};

/// From A to Z. Each word is a stroke through points on a grid, as x from 0 to 4 and y from 0 to 6.
const LETTERS: [&str; 26] = [
    "002640 1232",
    "00063645443303 3342413000",
    "4536160501103041",
    "00062644422000",
    "46060040 0333",
    "460600 0333",
    "45361605011030414323",
    "0006 4046 0343",
    "2026 1030 1636",
    "3631201001",
    "0006 460340",
    "060040",
    "0006234640",
    "00064046",
    "100105163645413010",
    "00063645443303",
    "100105163645413010 2240",
    "00063645443303 2340",
    "453616050413334241301001",
    "2026 0646",
    "060110304146",
    "062046",
    "0610243046",
    "0046 0640",
    "062346 2320",
    "06460040",
];
/// From one letter to the next, in grid steps.
const PITCH: f32 = 6.0;

/// Calls `line` for each stroke of `text`, which faces +Z with the middle of its baseline at `at`.
/// Anything but a capital letter is a space.
pub(super) fn write(text: &str, at: Vec3, height: f32, mut line: impl FnMut(Vec3, Vec3)) {
    for (index, letter) in text.bytes().enumerate() {
        let strokes = LETTERS.get(usize::from(letter.wrapping_sub(b'A'))).unwrap_or(&"");
        let left = PITCH * (index as f32 - 0.5 * text.len() as f32) + 1.0;
        let point = |[x, y]: [u8; 2]| {
            at + vec3(left + f32::from(x - b'0'), f32::from(y - b'0'), 0.0) * (height / 6.0)
        };
        for stroke in strokes.split(' ') {
            for pair in stroke.as_bytes().as_chunks().0.windows(2) {
                line(point(pair[0]), point(pair[1]));
            }
        }
    }
}
