//! The baked form: round trips, the documented layout, and damage.

use ff_motionmatch::glam::Vec3;
use ff_motionmatch::{
    Database, DatabaseSettings, DatabaseView, Error, Feature, Found, Goal, Index, IndexView,
    Matcher, MatcherSettings, Query, Root, RootSource, Rows, Schema, TagFilter, Trajectory,
    include_baked,
};

use crate::walker::*;
use crate::{Random, seconds};

fn small() -> Database {
    let schema = Schema::new(6, RootSource::Spine { back: 0, front: 5 })
        .with_trajectory(&[1.0], 1.0, 1.0)
        .with_contacts(&[1, 2]);
    let mut clips = loops()[..4].to_vec();
    (clips[1].looping, clips[2].bias) = (false, 0.5);
    let settings = DatabaseSettings::default().with_sample_rate(3.0);
    Database::build(&schema, &clips, &settings, sample).unwrap()
}

/// Bit by bit, from the definition of CRC-32.
fn sign(bytes: &mut [u8]) {
    let shift = |crc: u32, _| (crc >> 1) ^ (0xEDB8_8320 * (crc & 1));
    let crc = bytes[16..].iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift));
    bytes[12..16].copy_from_slice(&(!crc).to_le_bytes());
}

fn run_at(database: DatabaseView<'_>, matcher: &mut Matcher, speed: f32) -> Result<usize, Error> {
    let times = database.trajectory_times();
    let trajectory = Trajectory::from_velocity(Root::IDENTITY, Vec3::Z * speed, times)?;
    let step = matcher.step(
        database,
        &MatcherSettings::default(),
        &Goal::new(Root::IDENTITY, &trajectory),
        seconds(0.4),
    )?;
    Ok(step.playhead.clip)
}

#[test]
fn a_file_baked_in_format_1_opens_in_place() {
    let database = DatabaseView::new(include_baked!("format-1.ffmm")).unwrap();
    assert_eq!((database.clip_count(), database.row_count()), (4, 32));
    for clip in [STAND, WALK, RUN] {
        assert_eq!(run_at(database, &mut Matcher::default(), GAITS[clip].speed), Ok(clip));
    }
}

/// Its rows are a 10 × 6 × 5 grid, weighted 1, 4 and 1. Odd rows have tag 2, and row 7 has a bias.
#[test]
fn an_index_baked_in_format_1_opens_in_place() {
    let index = IndexView::new(include_baked!("format-1-index.ffmm")).unwrap();
    assert_eq!((index.row_count(), index.column_count()), (300, 3));
    for row in 0..300 {
        let near = [row % 10, row / 10 % 6, row / 60].map(|place| place as f32 + 0.25);
        let cost = if row == 7 { 0.625 } else { 0.375 };
        assert_eq!(index.search(&Query::new(&near)), Ok(Some(Found { row, cost })));
        let odd = Query::new(&near).with_filter(TagFilter::default().with_all(2));
        assert_eq!(index.search(&odd).unwrap().unwrap().row, row | 1);
    }
}

#[test]
fn bytes_load_from_any_address_but_are_viewed_only_when_aligned() {
    let shifted = [&[0; 16], LOOPS.as_bytes()].concat();
    let mut outcomes = Vec::new();
    for shift in 0..16 {
        let mut buffer = shifted.clone();
        buffer.copy_within(16.., shift);
        let bytes = &buffer[shift..][..LOOPS.as_bytes().len()];
        assert_eq!(Database::from_bytes(bytes).as_ref(), Ok(&*LOOPS));
        let is_aligned = bytes.as_ptr().addr().is_multiple_of(16);
        assert_eq!(DatabaseView::new(bytes).err(), (!is_aligned).then_some(Error::Misaligned));
        outcomes.push(is_aligned);
    }
    assert!(outcomes.contains(&false));
}

#[test]
fn an_index_is_laid_out_as_documented() {
    let index = Index::new(&Rows::new(&[1.5, 2.5, 3.5], 1)).unwrap();
    let mut bytes = index.as_bytes().to_vec();
    sign(&mut bytes);
    assert_eq!(bytes, index.as_bytes());
    assert_eq!(bytes[..12], *b"FFMMINDX\x01\0\0\0");
    assert_eq!(bytes[16..24], (bytes.len() as u64).to_le_bytes());
    assert_eq!(bytes[32..40], 12_u64.to_le_bytes());
    assert_eq!(bytes[192..204], *[1.5_f32, 2.5, 3.5].map(f32::to_le_bytes).as_flattened());
    assert_eq!(Index::from_bytes(&bytes).as_ref(), Ok(&index));
    let found = IndexView::new(index.as_bytes()).unwrap().search(&Query::new(&[3.0]));
    assert_eq!(found, Ok(Some(Found { row: 1, cost: 0.25 })));
    assert_eq!(Database::from_bytes(&bytes), Err(Error::NotBaked));
}

#[test]
fn a_database_takes_at_most_two_and_a_half_times_its_features() {
    let mut clips = loops();
    (clips[0].bias, clips[1].duration) = (1.0, seconds(30.0));
    let schema = Schema::new(6, schema().root)
        .with_joints(&[1, 2], 1.0, 1.0)
        .with_channel(Feature::Velocity { joint: 0, time: 0.0 }, 1.0)
        .with_trajectory(&[0.3, 0.6, 1.0], 1.0, 1.0);
    let database = build(&schema, &clips).unwrap();
    assert!(2 * database.as_bytes().len() <= 5 * database.view().row_count() * 27 * 4);
}

#[test]
fn every_changed_byte_and_every_cut_is_refused_with_a_reason() {
    let bytes = small().as_bytes().to_vec();
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1 << (at % 8);
        let error = Database::from_bytes(&changed).unwrap_err();
        match at {
            0..8 => assert_eq!(error, Error::NotBaked),
            8..12 => assert!(matches!(error, Error::UnsupportedVersion { supported: 1, .. })),
            _ => assert!(matches!(error, Error::Damaged { .. })),
        }
        let error = Database::from_bytes(&bytes[..at]).unwrap_err();
        assert!(at < 8 || error.to_string().contains("cut short"));
    }
    assert!(Database::from_bytes(&[&bytes[..], &[0; 64]].concat()).is_err());
}

#[test]
fn damage_under_a_good_checksum_never_panics() {
    let (bytes, mut random, mut opened) = (small().as_bytes().to_vec(), Random(3), 0);
    for at in (16..bytes.len()).step_by(4) {
        let word = u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
        let noise = random.below(1 << 31) as u32;
        for value in [0, 1, word ^ 1, word.wrapping_add(4), u32::MAX, f32::MAX.to_bits(), noise] {
            let mut changed = bytes.clone();
            changed[at..at + 4].copy_from_slice(&value.to_le_bytes());
            sign(&mut changed);
            let Ok(database) = Database::from_bytes(&changed) else { continue };
            let (database, mut matcher) = (database.view(), Matcher::default());
            for row in (0..database.row_count()).filter(|&row| database.index().is_searchable(row))
            {
                assert_eq!(database.row_at(database.playhead_of(row).unwrap()), Ok(row), "at {at}");
            }
            for speed in [1.3, 1.3, 1.3, 3.5, 0.0] {
                let clip = run_at(database, &mut matcher, speed);
                assert!(clip.unwrap_or(0) < database.clip_count());
            }
            opened += 1;
        }
    }
    assert!(opened > 100);
}

#[test]
fn a_file_whose_tags_are_all_zero_can_be_reweighed() {
    let tag = 0x0123_4567_89ab_cdef_u64;
    let index = Index::new(&Rows::new(&[1.0, 2.0], 1).with_tags(&[tag; 2])).unwrap();
    let mut bytes = index.as_bytes().to_vec();
    let words = bytes.as_chunks_mut().0.iter_mut();
    words.filter(|word| **word == tag.to_le_bytes()).for_each(|word| *word = [0; 8]);
    sign(&mut bytes);
    let mut index = Index::from_bytes(&bytes).unwrap();
    index.set_weights(&[2.0]).unwrap();
    assert_eq!(Ok(index), Index::new(&Rows::new(&[1.0, 2.0], 1).with_weights(&[2.0])));
}

#[test]
fn a_database_is_taken_through_an_arc() {
    let shared = std::sync::Arc::new(small());
    assert_eq!(DatabaseView::from(&shared).clip_count(), 4);
}
