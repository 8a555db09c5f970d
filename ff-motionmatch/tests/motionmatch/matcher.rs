//! A character steered through the walker's clips, and the design's rules.

use core::time::Duration;

use ff_motionmatch::glam::{Affine3A, Mat3, Vec3};
use ff_motionmatch::{
    AdjustSettings, ClipSettings, Database, DatabaseSettings, DatabaseView, Error, Feature, Goal,
    Handedness, Matcher, MatcherSettings, Playhead, Root, Span, Steering, SteeringSettings, Step,
    TagFilter, Trajectory, adjust_root, clamp_root,
};

use crate::seconds;
use crate::walker::*;

const DT: Duration = Duration::from_millis(20);

#[derive(Clone, Debug, Default, PartialEq)]
struct Character {
    matcher: Matcher,
    steering: Steering,
    axes: SteeringSettings,
    adjust: AdjustSettings,
    root: Root,
}

impl Character {
    fn step(&mut self, database: DatabaseView<'_>, stick: Vec3, dt: Duration) -> Step {
        self.steering.step(&self.axes, stick, None, dt).unwrap();
        let trajectory = self.steering.predict(database.trajectory_times()).unwrap();
        let goal = Goal::new(self.root, &trajectory);
        let step = self.matcher.step(database, &MatcherSettings::default(), &goal, dt).unwrap();
        self.root = step.root;
        adjust_root(&mut self.root, &self.adjust, self.steering.root(), step.motion, dt).unwrap();
        clamp_root(&mut self.root, &self.adjust, self.steering.root()).unwrap();
        step
    }

    fn hold(&mut self, database: DatabaseView<'_>, stick: Vec3, steps: usize) -> Vec<Step> {
        (0..steps).map(|_| self.step(database, stick, DT)).collect()
    }
}

fn jumps(steps: &[Step]) -> usize {
    steps.iter().filter(|step| step.jumped_from.is_some()).count()
}

fn follow(matcher: &mut Matcher, database: &Database, gait: Gait, dt: Duration) -> Step {
    follow_with(matcher, database, &MatcherSettings::default(), gait, dt)
}

/// One step toward the trajectory of a gait.
fn follow_with(
    matcher: &mut Matcher,
    database: &Database,
    settings: &MatcherSettings,
    gait: Gait,
    dt: Duration,
) -> Step {
    let times = database.view().trajectory_times().iter();
    let trajectory: Vec<_> = times.map(|time| gait.motion(time + dt.as_secs_f32())).collect();
    matcher.step(database, settings, &Goal::new(Root::IDENTITY, &trajectory), dt).unwrap()
}

#[test]
fn it_stands_walks_runs_and_turns_as_asked_at_any_frame_rate() {
    for rate in [30, 60, 240] {
        let (mut character, dt) = (Character::default(), Duration::from_secs(1) / rate);
        for (stick, clip) in [
            (Vec3::ZERO, STAND),
            (Vec3::Z * 1.3, WALK),
            (Vec3::X * 3.5, RUN),
            (Vec3::NEG_Z * 1.3, WALK),
            (Vec3::ZERO, STAND),
        ] {
            let steps: Vec<_> =
                (0..5 * rate).map(|_| character.step(LOOPS.view(), stick, dt)).collect();
            let settled = &steps[4 * rate as usize..];
            assert!(jumps(&steps) <= 7, "{} jumps toward {stick}", jumps(&steps));
            assert!(settled.iter().all(|step| step.playhead.clip == clip) && jumps(settled) == 0);
            assert_near(character.root, character.steering.root(), 0.3);
        }
    }
}

#[test]
fn each_gaits_own_trajectory_picks_it_with_the_right_mirror_flag() {
    for (clip, mirrored) in (0..GAITS.len()).flat_map(|clip| [(clip, false), (clip, true)]) {
        let gait = Gait::of(Playhead { mirrored, ..at(clip, 0.0) });
        let mut matcher = Matcher::default();
        let last = (0..100).map(|_| follow(&mut matcher, &LOOPS, gait, DT)).last().unwrap();
        assert_eq!((last.playhead.clip, Gait::of(last.playhead).turn), (clip, gait.turn));
    }
}

#[test]
fn searches_come_at_the_interval_whatever_the_frame_rate() {
    for rate in [24, 50, 144] {
        let (mut matcher, dt) = (Matcher::default(), Duration::from_secs(1) / rate);
        matcher.play(at(WALK, 0.0));
        let steps = (0..10 * rate).map(|_| follow(&mut matcher, &LOOPS, GAITS[WALK], dt));
        assert_eq!(steps.filter(|step| step.searched).count(), 98);
    }
}

#[test]
fn sharp_input_forces_a_search_and_gentle_input_waits() {
    let settings = MatcherSettings::default().with_search_interval(60.0);
    let mut matcher = Matcher::default();
    follow_with(&mut matcher, &LOOPS, &settings, GAITS[WALK], DT);
    assert!(
        !follow_with(&mut matcher, &LOOPS, &settings, Gait { speed: 1.5, turn: 0.1 }, DT).searched
    );
    let before = matcher.playhead().unwrap();
    let step = follow_with(&mut matcher, &LOOPS, &settings, GAITS[RUN], DT);
    assert_eq!(step.jumped_from, LOOPS.view().advance(before, DT).ok());
    assert!(GAITS[step.playhead.clip].speed > 2.0);
    matcher.force_search();
    assert!(follow_with(&mut matcher, &LOOPS, &settings, GAITS[RUN], DT).searched);
}

#[test]
fn the_bias_to_keep_playing_stops_flicker() {
    let count_jumps = |settings| {
        let mut matcher = Matcher::default();
        let wobble = |step: usize| Gait { speed: 1.3, turn: [0.36, 0.44][step / 15 % 2] };
        let steps: Vec<_> = (0..600)
            .map(|step| follow_with(&mut matcher, &LOOPS, &settings, wobble(step), DT))
            .collect();
        jumps(&steps)
    };
    let eager = MatcherSettings::default().with_keep_share(0.0).with_keep_bias(0.0);
    assert!(count_jumps(eager) > 10, "{}", count_jumps(eager));
    assert!(count_jumps(eager.with_keep_share(0.6)) <= 1);
    assert!(count_jumps(eager.with_keep_bias(1.0)) <= 1);
}

#[test]
fn a_clips_end_and_an_excluded_span_force_a_jump_that_does_not_stick() {
    let excluded = Span::new(seconds(2.0)..seconds(3.0)).with_excluded(true);
    let walk = ClipSettings::new(seconds(5.0)).with_span(excluded);
    let database = build(&schema(), &[ClipSettings::new(seconds(1.0)), walk]).unwrap();
    let settings = MatcherSettings::default().with_search_interval(3600.0);
    let mut matcher = Matcher::default();
    for start in [0.0, 3.0] {
        matcher.play(at(WALK, start));
        let steps: Vec<_> = (0..500)
            .map(|_| follow_with(&mut matcher, &database, &settings, GAITS[WALK], DT))
            .collect();
        for Step { playhead, motion, .. } in &steps {
            assert!(!(2.0..3.0).contains(&playhead.time.as_secs_f32()));
            assert_near(*motion, GAITS[WALK].motion(0.02), 2e-3);
        }
        assert!((3..=10).contains(&jumps(&steps)), "{}", jumps(&steps));
    }
}

#[test]
fn a_lone_short_clip_or_pose_plays_for_ever() {
    for (length, looping) in [(0.0, false), (0.0, true), (1e-9, true), (0.1, false)] {
        let clips = [ClipSettings::new(seconds(length)).with_looping(looping)];
        let database = build(&schema(), &clips).unwrap();
        let steps = Character::default().hold(database.view(), Vec3::X, 30);
        assert!(steps.iter().all(|step| step.playhead.time <= seconds(length) && step.cost == 0.0));
    }
}

#[test]
fn a_filter_takes_effect_at_once_and_one_that_matches_nothing_is_refused() {
    let (database, mut matcher) = (LOOPS.view(), Matcher::default());
    let goal = Goal::new(Root::IDENTITY, &[Root::IDENTITY; 3]);
    assert_eq!(
        matcher.step(database, &MatcherSettings::default(), &goal, DT).unwrap().playhead.clip,
        STAND
    );
    let only = |tags| goal.with_filter(TagFilter::default().with_all(tags));
    assert_eq!(
        matcher
            .step(database, &MatcherSettings::default(), &only(1 << RUN), DT)
            .unwrap()
            .playhead
            .clip,
        RUN
    );
    let before = matcher.clone();
    assert_eq!(
        matcher.step(database, &MatcherSettings::default(), &only(1 << 40), DT),
        Err(Error::NoCandidate)
    );
    assert_eq!(matcher, before);
}

#[test]
fn the_ends_of_tagged_spans_do_not_flicker() {
    // The bias makes the last tagged rows of both copies the best ones to jump to.
    let clip = (ClipSettings::new(seconds(3.0)).with_mirrored(true))
        .with_span(Span::new(seconds(0.5)..seconds(2.0)).with_tags(1))
        .with_span(Span::new(seconds(1.95)..seconds(2.0)).with_bias(-5.0));
    let (database, mut matcher) = (build(&schema(), &[clip]).unwrap(), Matcher::default());
    let goal = Goal::new(Root::IDENTITY, &[Root::IDENTITY; 3]);
    let goal = goal.with_filter(TagFilter::default().with_all(1));
    let steps: Vec<_> = (0..500)
        .map(|_| matcher.step(database.view(), &MatcherSettings::default(), &goal, DT).unwrap())
        .collect();
    assert!(steps.iter().all(|step| (0.49..2.0).contains(&step.playhead.time.as_secs_f32())));
    assert!(jumps(&steps) <= 10, "{}", jumps(&steps));
}

#[test]
fn a_custom_channel_steers_and_the_channels_costs_add_up() {
    let schema = schema().with_channel(Feature::Custom { columns: 2 }, 500.0);
    let clips: Vec<_> = loops().into_iter().map(|clip| clip.with_bias(0.25)).collect();
    let database =
        Database::build_with_custom(&schema, &clips, &Default::default(), |at, joints, custom| {
            custom.copy_from_slice(&[1.0, at.clip as f32]);
            sample(at, joints)
        })
        .unwrap();
    let (database, mut matcher) = (database.view(), Matcher::default());
    let trajectory = Trajectory::from_velocity(Root::IDENTITY, Vec3::Z, &[0.3, 0.7, 1.0]).unwrap();
    let goal = Goal::new(Root::IDENTITY, &trajectory).with_custom(&[1.0, VEER as f32 + 0.1]);
    matcher.play(at(RUN, 0.0));
    for _ in 0..30 {
        let step = matcher.step(database, &MatcherSettings::default(), &goal, DT).unwrap();
        let costs: Vec<f32> = step.channel_costs(database, &goal).unwrap().collect();
        assert!((costs.iter().sum::<f32>() + 0.25 - step.cost).abs() < 1e-4 * step.cost);
        // The clips' numbers have a variance of 4.
        let expected = 500.0 * (3.1 - step.playhead.clip as f32).powi(2) / 4.0;
        assert!((costs[costs.len() - 1] - expected).abs() < 1e-3 * expected);
    }
    assert_eq!(matcher.playhead().unwrap().clip, VEER);
}

#[test]
fn no_step_allocates() {
    let (bytes, mut character) = (LOOPS.as_bytes(), Character::default());
    let counted = allocation_counter::measure(|| {
        let database = DatabaseView::new(bytes).unwrap();
        for _ in 0..100 {
            let step = character.step(LOOPS.view(), Vec3::X * 3.0, DT);
            let goal = Goal::new(Root::IDENTITY, &[Root::IDENTITY; 3]);
            assert!(step.channel_costs(database, &goal).unwrap().sum::<f32>() > 0.0);
        }
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn a_snapshot_replays() {
    let mut character = Character::default();
    character.hold(LOOPS.view(), Vec3::X * 1.3, 37);
    let mut snapshot = character.clone();
    #[cfg(feature = "serde")]
    {
        let text = serde_json::to_string(&(&snapshot.matcher, &snapshot.steering)).unwrap();
        (snapshot.matcher, snapshot.steering) = serde_json::from_str(&text).unwrap();
    }
    let steps = character.hold(LOOPS.view(), Vec3::NEG_Z * 3.5, 200);
    assert!(jumps(&steps) > 0);
    assert_eq!(snapshot.hold(LOOPS.view(), Vec3::NEG_Z * 3.5, 200), steps);
    assert_eq!(snapshot, character);
}

#[test]
fn centimetres_with_z_up_and_left_handed_give_the_same_motion() {
    let convert = Mat3::from_cols(Vec3::NEG_Y, Vec3::Z, Vec3::X) * 100.0;
    let basis = Affine3A::from_mat3(convert);
    let settings = DatabaseSettings::default().scaled(100.0).with_handedness(Handedness::Left);
    let settings = settings.with_up(Vec3::Z).with_forward(Vec3::X);
    let database = Database::build(&schema(), &loops(), &settings, |at, joints| {
        sample(at, joints)?;
        joints.iter_mut().for_each(|joint| *joint = basis * *joint * basis.inverse());
        Ok::<_, Error>(())
    })
    .unwrap();
    let mut here = Character::default();
    let mut there = Character {
        axes: SteeringSettings::default().with_up(Vec3::Z).with_forward(Vec3::X),
        adjust: AdjustSettings::default().scaled(100.0),
        ..here.clone()
    };
    // Standing rows all tie, so the two start on the same stride and keep moving.
    here.matcher.play(at(VEER, 0.3));
    there.matcher.play(at(VEER, 0.3));
    for stick in [Vec3::new(1.0, 0.0, 1.0), Vec3::X * 3.5, Vec3::NEG_Z * 1.3] {
        for _ in 0..100 {
            let a = here.step(LOOPS.view(), stick, DT);
            let b = there.step(database.view(), convert * stick, DT);
            assert_eq!(a.playhead.clip, b.playhead.clip);
            assert_eq!((a.contacts, a.searched), (b.contacts, b.searched));
            assert!((a.cost - b.cost).abs() < 0.01 * a.cost + 1e-3);
            assert!((convert * here.root.position).distance(there.root.position) < 0.1);
        }
    }
}
