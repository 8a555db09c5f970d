//! Opens a baked database or index, searches it, and runs a matcher on it.

#![no_main]

use std::time::Duration;

use ff_motionmatch::glam::{Affine3A, Vec3};
use ff_motionmatch::{
    ClipSettings, Database, DatabaseSettings, DatabaseView, Error, Goal, Index, IndexView, Matcher,
    MatcherSettings, Playhead, Query, Root, RootSource, Rows, Schema, TagFilter, Trajectory,
};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let sections = if data.starts_with(b"FFMMINDX") { 12 } else { 17 };
    fuzz::baked::mutate(data, size, max_size, seed, sections)
});

fuzz_target!(init: seed(), |bytes: &[u8]| {
    fuzz::read(1, || Database::from_bytes(bytes));
    let repaired = fuzz::baked::repaired(bytes);
    if let Some(mut index) = fuzz::read(1, || Index::from_bytes(&repaired)) {
        search(index.view());
        let weights = vec![2.0; index.view().column_count()];
        if index.view().row_count() < 40 && index.set_weights(&weights).is_ok() {
            search(Index::from_bytes(index.as_bytes()).unwrap().view());
        }
    }
    if let Some(database) = fuzz::read(1, || Database::from_bytes(&repaired)) {
        search(database.view().index());
        play(database.view());
        run_matcher(database.view());
    }
});

fn seed() {
    for (rows, columns) in [(1, 1), (20, 3), (300, 1)] {
        let features: Vec<f32> = (0..rows * columns).map(|at| (at as f32).sin()).collect();
        let (tags, biases) = (Vec::from_iter(0..rows as u64), &features[..rows]);
        let rows = Rows::new(&features, columns).with_tags(&tags).with_biases(biases);
        fuzz::seed(features.len(), Index::new(&rows).unwrap().as_bytes());
    }

    let schema = Schema::new(2, RootSource::Spine { back: 0, front: 1 })
        .with_joints(&[1], 1.0, 1.0)
        .with_trajectory(&[-0.5, 1.0], 1.0, 1.0)
        .with_contacts(&[0]);
    let clip = |seconds| ClipSettings::new(Duration::from_secs(seconds));
    let clips = [clip(1).with_looping(true).with_mirrored(true), clip(0), clip(2).with_tags(1)];
    let sample = |at: Playhead, joints: &mut [Affine3A]| {
        let time = at.time.as_secs_f32();
        joints[0] = Affine3A::from_translation(Vec3::Z * time * at.clip as f32);
        joints[1] = joints[0] * Affine3A::from_translation(Vec3::new(time, time, 1.0));
        Ok::<(), Error>(())
    };
    let settings = DatabaseSettings::default().with_sample_rate(3.0);
    fuzz::seed("database", Database::build(&schema, &clips, &settings, sample).unwrap().as_bytes());
}

fn search(index: IndexView<'_>) {
    let last = index.features(index.row_count() - 1).unwrap();
    let (zeros, tagged) = (vec![0.0; last.len()], TagFilter::default().with_any(1));
    for query in [Query::new(last), Query::new(&zeros).with_filter(tagged)] {
        if let Some(Some(found)) = fuzz::read(0, || index.search(&query).map_err(|_| "refused")) {
            assert!(found.cost.is_finite() && index.is_searchable(found.row));
            assert_eq!(index.cost(query.features, found.row), Ok(found.cost));
        }
    }
}

fn is_finite(root: Root) -> bool {
    root.position.is_finite() && root.rotation.is_finite()
}

fn play(database: DatabaseView<'_>) {
    for row in [0, database.row_count() / 2, database.row_count() - 1] {
        let at = database.playhead_of(row).unwrap();
        assert!(database.row_at(at).unwrap() == row || !database.index().is_searchable(row));
        assert!(is_finite(database.root_at(at).unwrap()));
        let (velocity, turning) = database.velocity_at(at).unwrap();
        assert!(velocity.is_finite() && turning.is_finite());
        for time_step in [Duration::from_millis(16), Duration::from_secs(1000), Duration::MAX] {
            assert!(database.motion(at, time_step).ok().is_none_or(is_finite));
        }
    }
}

fn run_matcher(database: DatabaseView<'_>) {
    let settings = MatcherSettings::default();
    let (mut matcher, mut root) = (Matcher::default(), Root::IDENTITY);
    for (speed, milliseconds, tags) in [(0.0, 16, 0), (2.0, 16, 0), (2.0, 400, 1), (-1.0, 3000, 0)]
    {
        let times = database.trajectory_times();
        let Ok(trajectory) = Trajectory::from_velocity(root, Vec3::Z * speed, times) else {
            return;
        };
        let goal = Goal::new(root, &trajectory).with_filter(TagFilter::default().with_all(tags));
        let time_step = Duration::from_millis(milliseconds);
        let Ok(step) = matcher.step(database, &settings, &goal, time_step) else {
            continue;
        };
        assert!([step.root, step.motion, step.clip_root].into_iter().all(is_finite));
        assert!(step.cost.is_finite() && step.playhead.clip < database.clip_count());
        assert!(step.channel_costs(database, &goal).unwrap().all(f32::is_finite));
        root = step.root;
    }
}
