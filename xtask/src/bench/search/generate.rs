//! Rows and queries that resemble captured locomotion, for when there is none.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use glam::{Vec2, Vec3};
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::workload::{COLUMNS, Case, Row, Set, Workload, solve};

const RATE: f32 = 60.0;
const CLIP_ROWS: usize = 360;
const AHEAD: [usize; 3] = [20, 40, 60];
/// The first column of each channel, and the end of the last.
const CHANNELS: [usize; 8] = [0, 3, 6, 9, 12, 15, 21, 27];
const TRAJECTORY: usize = 15;

/// From −1 to 1.
fn signed(random: &mut Pcg32) -> f32 {
    random.next_u32() as i32 as f32 / -(i32::MIN as f32)
}

fn direction(angle: f32) -> Vec2 {
    Vec2::new(libm::cosf(angle), libm::sinf(angle))
}

pub(super) fn clips(count: usize) -> (Vec<Row>, Vec<Range<usize>>) {
    let mut random = Pcg32::seed_from_u64(1);
    let mut rows: Vec<Row> = (0..count).flat_map(|_| wander(&mut random)).collect();
    for channel in CHANNELS.windows(2) {
        normalise(&mut rows, channel[0]..channel[1]);
    }
    (rows, (0..count).map(|clip| clip * CLIP_ROWS..(clip + 1) * CLIP_ROWS).collect())
}

/// One clip of a walker that changes its speed and its turn every second and a half.
fn wander(random: &mut Pcg32) -> Vec<Row> {
    let [stance, lift, bounce] = [0.12, 0.08, 0.1].map(|size| size * (1.0 + 0.4 * signed(random)));
    let (mut speed, mut turn, mut wanted) = (0.0, 0.0, (0.0, 0.0));
    let (mut position, mut heading, mut phase) = (Vec2::ZERO, 0.0, PI * signed(random));
    let moment = |row: usize| {
        if row.is_multiple_of(90) {
            let gait = [0.0, 1.3, 1.3, 3.5][random.next_u32() as usize % 4];
            wanted = (gait * (1.0 + 0.2 * signed(random)), 2.0 * signed(random).powi(3));
        }
        let ease = if row == 0 { 1.0 } else { 2.5 / RATE };
        speed += (wanted.0 - speed) * ease;
        turn += (wanted.1 - turn) * ease;
        heading += turn / RATE;
        position += direction(heading) * speed / RATE;
        phase += TAU * (0.7 + 0.2 * speed) / RATE;
        let feet = [1.0, -1.0].map(|side: f32| {
            let swing = direction(phase) * side * libm::sqrtf(speed);
            Vec3::new(0.3 * swing.y, side * stance + 0.1 * turn * swing.y, lift * swing.x.max(0.0))
        });
        let hips = Vec3::new(speed, 0.1 * speed * turn, bounce * speed * libm::sinf(2.0 * phase));
        (position, heading, feet, hips)
    };
    let moments: Vec<_> = (0..CLIP_ROWS + AHEAD[2]).map(moment).collect();
    let row = |moments: &[(Vec2, f32, [Vec3; 2], Vec3)]| {
        let (position, heading, feet, hips) = moments[0];
        let steps = [0, 1].map(|foot| (moments[1].2[foot] - feet[foot]) * RATE + hips.with_z(0.0));
        let pose = [feet[0], feet[1], steps[0], steps[1], hips].map(<[f32; 3]>::from);
        let places = AHEAD.map(|ahead| direction(-heading).rotate(moments[ahead].0 - position));
        let facings = AHEAD.map(|ahead| direction(moments[ahead].1 - heading));
        let trajectory = [places, facings].into_iter().flatten().flat_map(<[f32; 2]>::from);
        let mut values = pose.into_iter().flatten().chain(trajectory);
        std::array::from_fn(|_| values.next().unwrap_or(0.0))
    };
    moments.windows(AHEAD[2] + 1).map(row).collect()
}

/// Centres one channel's columns, and gives them an average variance of 1.
fn normalise(rows: &mut [Row], columns: Range<usize>) {
    let mut variance = 0.0;
    for column in columns.clone() {
        let mean = rows.iter().map(|row| row[column]).sum::<f32>() / rows.len() as f32;
        rows.iter_mut().for_each(|row| row[column] -= mean);
        variance += rows.iter().map(|row| row[column].powi(2)).sum::<f32>() / rows.len() as f32;
    }
    let deviation = libm::sqrtf(variance / columns.len() as f32);
    rows.iter_mut().flat_map(|row| &mut row[columns.clone()]).for_each(|value| *value /= deviation);
}

/// The same rows with each column stretched and shifted a little.
pub(super) fn restyle(rows: &[Row], seed: usize) -> Vec<Row> {
    let mut random = Pcg32::seed_from_u64(seed as u64);
    let [stretch, shift]: [Row; 2] = [(); 2].map(|()| [(); COLUMNS].map(|()| signed(&mut random)));
    let restyle = |row: &Row| -> Row {
        std::array::from_fn(|at| row[at] * (1.0 + 0.15 * stretch[at]) + 0.1 * shift[at])
    };
    rows.iter().map(restyle).collect()
}

pub(super) fn cases(workload: &Workload, set: Set, count: usize) -> Vec<Case> {
    let (rows, boxes) = (&workload.features, workload.boxes());
    let mut random = Pcg32::seed_from_u64(2);
    let (mut playing, mut stick, mut path) = (0, rows[0], rows[0]);
    let case = |number: usize| {
        let [one, other] = [(); 2].map(|()| random.next_u32() as usize % rows.len());
        let row = match set {
            // A search every six rows, while the wanted trajectory eases toward the stick's.
            Set::Gamepad => {
                stick = if number.is_multiple_of(20) { rows[other] } else { stick };
                path = std::array::from_fn(|at| path[at] + 0.3 * (stick[at] - path[at]));
                playing
            }
            Set::Mixed => {
                path = rows[other];
                one
            }
            Set::Noisy => {
                path = rows[one].map(|value| value + 0.5 * signed(&mut random));
                one
            }
        };
        let mut query = rows[row];
        query[TRAJECTORY..].copy_from_slice(&path[TRAJECTORY..]);
        let can_go_on = row % CLIP_ROWS + 6 < CLIP_ROWS;
        let mut case = Case { query, current: can_go_on.then_some(row), best: 0.0 };
        playing = solve(&boxes, &mut case) + 6;
        case
    };
    (0..count).map(case).collect()
}
