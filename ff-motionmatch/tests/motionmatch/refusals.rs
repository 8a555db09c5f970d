//! Bad input gets an error that names its cause, and changes nothing.

use core::time::Duration;

use ff_motionmatch::glam::{Affine3A, Quat, Vec3};
use ff_motionmatch::{
    ClipSettings, Database, DatabaseSettings, Error, Feature, Goal, Index, Matcher,
    MatcherSettings, Playhead, Query, Root, RootSource, Rows, Schema, Span,
};

use crate::seconds;
use crate::walker::*;

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn bad_schemas() {
    let with = |feature, weight| schema().with_channel(feature, weight);
    let times: Vec<f32> = (0..17).map(|time| time as f32).collect();
    for (schema, words) in [
        (Schema::new(6, schema().root), "at least one channel"),
        (schema().with_contacts(&[6]), "joint 6 is out of range"),
        (schema().with_contacts(&[1; 17]), "more than 16 contact"),
        (schema().with_joints(&[0; 40], 1.0, 1.0), "more than 256 columns"),
        (schema().with_trajectory(&times, 1.0, 1.0), "more than 16 trajectory"),
        (with(Feature::TrajectoryFacing { time: f32::NAN }, 1.0), "time of channel 16"),
        (with(Feature::TrajectoryFacing { time: 1.0 }, -1.0), "weight of channel 16"),
        (with(Feature::Custom { columns: 0 }, 1.0), "channel 16 must be at least one"),
        (with(Feature::Custom { columns: 1 }, 1.0), "build_with_custom"),
        (schema().with_root(RootSource::Spine { back: 0, front: 0 }), "clip 0 never faces"),
    ] {
        assert_refused(build(&schema, &loops()), words);
    }
}

#[test]
fn bad_clips_and_settings() {
    let clip = ClipSettings::new(seconds(1.0));
    for (clips, words) in [
        (vec![], "at least one clip"),
        (vec![clip.clone(), ClipSettings::new(Duration::MAX)], "clip 1 must be at most a day"),
        (vec![ClipSettings::new(seconds(86_000.0)); 4], "more than 16777216 rows"),
        (vec![clip.clone().with_bias(f32::NAN)], "bias of clip 0"),
        (vec![clip.with_span(Span::new(seconds(1.0)..seconds(0.5)))], "span of clip 0"),
    ] {
        assert_refused(build(&schema(), &clips), words);
    }
    let settings = DatabaseSettings::default();
    for (settings, words) in [
        (settings.with_sample_rate(0.0), "sample_rate"),
        (settings.with_up(Vec3::Z), "right angles"),
        (settings.with_up(Vec3::NAN), "`up` must"),
        (settings.with_facing_smoothing(f32::NAN), "facing_smoothing"),
        (settings.scaled(-1.0), "contact_speed"),
    ] {
        assert_refused(Database::build(&schema(), &loops(), &settings, sample), words);
    }
}

#[test]
fn a_bad_sample_is_named_and_the_samplers_own_error_is_passed_on() {
    let broken = |at: Playhead, joints: &mut [Affine3A]| {
        sample(at, joints)?;
        // The chest is not looked at.
        joints[if at.clip == 2 && at.time >= seconds(0.5) { 4 } else { 5 }] = Affine3A::NAN;
        Ok(())
    };
    let settings = DatabaseSettings::default();
    let result = Database::build(&schema(), &loops(), &settings, broken);
    assert_refused(result, "joint 4 is not finite, or is huge, at 500ms in clip 2");
    let failing = |_, _: &mut [Affine3A]| Err::<(), Box<dyn core::error::Error>>("no file".into());
    let error = Database::build(&schema(), &loops(), &settings, failing).unwrap_err();
    assert_eq!(error.to_string(), "no file");
}

#[test]
fn bad_rows_and_queries() {
    let rows = Rows::new(&[1.0, 2.0, 3.0, 4.0], 2);
    for (rows, words) in [
        (Rows::new(&[], 2), "at least one clip or row"),
        (Rows::new(&[1.0], 0), "at least one channel"),
        (Rows::new(&[1.0; 3], 2), "expected 4 features"),
        (Rows::new(&[1.0, f32::INFINITY], 1), "row 1 must be finite"),
        (Rows::new(&[0.0, 1e12], 1).with_weights(&[1e30]), "once it is weighted"),
        (rows.with_weights(&[1.0, -1.0]), "weight 1"),
        (rows.with_biases(&[0.0, f32::NAN]), "bias 1"),
        (rows.with_tags(&[1]), "expected 2 sets of tags"),
    ] {
        assert_refused(Index::new(&rows), words);
    }
    let index = Index::new(&rows).unwrap();
    let index = index.view();
    assert_refused(index.search(&Query::new(&[0.0, f32::NAN])), "query feature 1");
    assert_refused(index.search(&Query::new(&[0.0])), "expected 2 query features");
    assert_refused(index.search(&Query::new(&[0.0; 2]).with_below(f32::NAN)), "below");
    assert_refused(index.cost(&[0.0; 2], 2), "row 2 is out of range");
}

#[test]
fn bad_goals_and_playheads() {
    let database = build(&schema(), &[ClipSettings::new(seconds(1.0))]).unwrap();
    let (database, mut matcher, dt) = (database.view(), Matcher::default(), seconds(0.01));
    let goal = Goal::new(Root::IDENTITY, &[Root::IDENTITY; 3]);
    let lost = [Root::IDENTITY, Root::new(Vec3::NAN, Quat::IDENTITY), Root::IDENTITY];
    assert_refused(
        matcher.step(database, &MatcherSettings::default(), &Goal::new(lost[0], &lost), dt),
        "trajectory point 1",
    );
    assert_refused(
        matcher.step(database, &MatcherSettings::default(), &Goal::new(lost[0], &[]), dt),
        "expected 3 trajectory",
    );
    assert_refused(
        matcher.step(database, &MatcherSettings::default(), &goal.with_custom(&[1.0]), dt),
        "expected 0 custom",
    );
    matcher.play(at(1, 0.0));
    assert_refused(
        matcher.step(database, &MatcherSettings::default(), &goal, dt),
        "clip 1 is out of range",
    );
    matcher.play(Playhead { mirrored: true, ..at(0, 0.0) });
    assert_refused(
        matcher.step(database, &MatcherSettings::default(), &goal, dt),
        "no mirrored copy",
    );
    matcher.reset();
    assert!(matcher.step(database, &MatcherSettings::default(), &goal, dt).is_ok());
}
