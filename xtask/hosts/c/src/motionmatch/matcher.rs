//! The matcher, which says what to play.

use std::mem::MaybeUninit;
use std::sync::Arc;

use ff_motionmatch::{Database, Goal, Matcher, MatcherSettings, Root, Step};

use super::database::FfDatabase;
use super::{FfPlayhead, FfTagFilter};
use crate::array::FfInput;
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::object::{Object, create};
use crate::status::{Failure, FfStatus, guard, require};
use crate::values::{FfBool, FfRoot};

/// How eagerly a matcher searches and jumps.
#[repr(C)]
pub struct FfMatcherSettings {
    /// Seconds between searches.
    pub search_interval: f32,
    /// Seconds after a jump in which only a forced search happens.
    pub settle_time: f32,
    /// A search is forced once the trajectory's end has changed by this many standard deviations.
    pub sharp_change: f32,
    /// A jump must save this share of the playing row's cost.
    pub keep_share: f32,
    /// A jump must save this much cost as well.
    pub keep_bias: f32,
    /// Seconds back in the playing clip to which no jump goes.
    pub skip_behind: f32,
    /// The same, for seconds ahead.
    pub skip_ahead: f32,
    pub reserved: [u32; 8],
}

mirror!(FfMatcherSettings, MatcherSettings:
    search_interval, settle_time, sharp_change, keep_share, keep_bias, skip_behind, skip_ahead);

/// What the game wants of one step.
#[repr(C)]
pub struct FfMatchGoal {
    /// An FfRoot in the world for each of the database's trajectory times.
    pub trajectory: FfInput,
    /// A number for each custom column. If empty, they come from the playing row.
    pub custom: FfInput,
    pub filter: FfTagFilter,
    /// Where the animated character is in the world, before this step.
    pub root: FfRoot,
    pub reserved: [u32; 15],
}

/// What to play after one step.
#[repr(C)]
pub struct FfMatch {
    /// The pose to show.
    pub playhead: FfPlayhead,
    /// If `jumped`, the pose that would have been shown otherwise: blend from there.
    pub jumped_from: FfPlayhead,
    pub jumped: FfBool,
    /// The goal's root, moved on by `motion`.
    pub root: FfRoot,
    /// How the animation moved in this step, in the character's own space.
    pub motion: FfRoot,
    /// The root at `playhead`, in the clip's model space. A sampled joint goes to the world by the
    /// inverse of this, and then by `root`.
    pub clip_root: FfRoot,
    /// Which of the schema's contacts are planted: bit 0 for the first, and so on.
    pub contacts: u32,
    /// What the row at `playhead` costs.
    pub cost: f32,
    pub reserved: [u32; 8],
}

/// Both sides of a jump, for ff_inertializer_transition.
#[repr(C)]
pub struct FfJump {
    /// What to sample: the old clip `span` before the jump and at it, then the new one at it and
    /// `span` after.
    pub playheads: [FfPlayhead; 4],
    /// The root at each of those, in its clip's model space.
    pub clip_roots: [FfRoot; 4],
    /// How the root moves from the first to the second, and from the third to the fourth.
    pub motions: [FfRoot; 2],
    pub reserved: [u32; 8],
}

/// One character's place in a database.
#[derive(Clone)]
pub struct FfMatcher {
    matcher: Matcher,
    database: Arc<Database>,
    trajectory: Vec<Root>,
    custom: Vec<f32>,
    last_step: Option<Step>,
}

impl Object for FfMatcher {
    fn reset(&mut self) {
        self.matcher.reset();
        self.last_step = None;
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_matcher_settings_default() -> FfMatcherSettings {
    Mirror::from_rust(MatcherSettings::default())
}

/// Makes a matcher whose first step picks the best row of the whole database.
#[unsafe(no_mangle)]
pub extern "C" fn ff_matcher_create(
    database: Option<&FfDatabase>,
    result: Option<&mut MaybeUninit<*mut FfMatcher>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(database);
            let (matcher, database) = (Matcher::default(), database.database.clone());
            Ok(FfMatcher {
                matcher,
                database,
                trajectory: Vec::new(),
                custom: Vec::new(),
                last_step: None,
            })
        })
    })
}

/// Plays on from a moment of your choice.
#[unsafe(no_mangle)]
pub extern "C" fn ff_matcher_play(
    matcher: Option<&mut FfMatcher>,
    playhead: FfPlayhead,
) -> FfStatus {
    guard(|| {
        require!(matcher);
        let playhead = playhead.to_playhead()?;
        matcher.database.view().row_at(playhead)?;
        matcher.matcher.play(playhead);
        Ok(())
    })
}

/// Plays on, and searches if that is due, if the goal has changed sharply, or if the clip cannot go
/// on.
#[unsafe(no_mangle)]
pub extern "C" fn ff_matcher_step(
    matcher: Option<&mut FfMatcher>,
    settings: Option<&FfMatcherSettings>,
    goal: Option<&FfMatchGoal>,
    seconds: f64,
    result: Option<&mut MaybeUninit<FfMatch>>,
) -> FfStatus {
    guard(|| {
        require!(matcher, settings, goal, result);
        check_reserved("goal", &goal.reserved)?;
        let FfMatcher { matcher, database, trajectory, custom, last_step } = matcher;
        let view = database.view();
        goal.trajectory.read_exactly("trajectory", view.trajectory_times().len(), trajectory)?;
        goal.custom.read("custom", custom)?;
        let wanted = Goal::new(goal.root.into(), trajectory).with_custom(custom);
        let wanted = wanted.with_filter(goal.filter.into());
        let settings = settings.to_rust("settings")?;
        let step = matcher.step(view, &settings, &wanted, duration("seconds", seconds)?)?;
        *last_step = Some(step);
        result.write(FfMatch {
            playhead: step.playhead.into(),
            jumped_from: step.jumped_from.unwrap_or(step.playhead).into(),
            jumped: step.jumped_from.is_some().into(),
            root: step.root.into(),
            motion: step.motion.into(),
            clip_root: step.clip_root.into(),
            contacts: step.contacts.0.into(),
            cost: step.cost,
            reserved: [0; 8],
        });
        Ok(())
    })
}

/// Describes the jump of a last step that `jumped`. FF_TRANSITION_SPAN is a good `span`, in seconds.
#[unsafe(no_mangle)]
pub extern "C" fn ff_matcher_last_jump(
    matcher: Option<&FfMatcher>,
    span: f64,
    jump: Option<&mut MaybeUninit<FfJump>>,
) -> FfStatus {
    guard(|| {
        require!(matcher, jump);
        let (view, span) = (matcher.database.view(), duration("span", span)?);
        let moments = matcher.last_step.map(|step| step.around_jump(view, span)).transpose()?;
        let moments =
            moments.flatten().ok_or_else(|| Failure::invalid("the last step did not jump"))?;
        let [before, old, new, after] = moments.map(|at| view.root_at(at).map(FfRoot::from));
        let [from, to] = [moments[0], moments[2]].map(|at| view.motion(at, span).map(FfRoot::from));
        jump.write(FfJump {
            playheads: moments.map(FfPlayhead::from),
            clip_roots: [before?, old?, new?, after?],
            motions: [from?, to?],
            reserved: [0; 8],
        });
        Ok(())
    })
}
