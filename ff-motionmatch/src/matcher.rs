//! Decides when to search, and whether to jump to what is found.

use core::time::Duration;

use glam::{Affine3A, Vec2};

use crate::database::TrajectoryEnd;
use crate::rest::Rest;
use crate::setters::setters;
use crate::{Contacts, DatabaseView, Error, Found, Goal, Playhead, Query, Root};
use crate::{check, stall};

/// The most stretches of rows that one step passes over, which bounds its searches too.
const MAX_SKIPPED: usize = 16;

/// How eagerly a [`Matcher`] searches and jumps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct MatcherSettings {
    /// Seconds between searches. From 0 to 3,600; default 0.1.
    pub search_interval: f32,
    /// Seconds after a jump in which only a forced search happens. A jump also avoids rows that
    /// would fail the filter this soon. From 0 to 3,600; default 0.25.
    pub settle_time: f32,
    /// A search is forced once the trajectory's last point has moved or turned by this many
    /// standard deviations since the last search. Zero or more; default 0.75.
    pub sharp_change: f32,
    /// A jump must save this share of the playing row's cost. From 0 to 1; default 0.1.
    pub keep_share: f32,
    /// A jump must save this much cost as well. Zero or more; default 0.05.
    pub keep_bias: f32,
    /// Seconds back in the playing clip to which no jump goes, unless there is nowhere else. This
    /// stops a few frames from being played over and over. Zero or more; default 0.6.
    pub skip_behind: f32,
    /// The same, for seconds ahead. Zero or more; default 0.2.
    pub skip_ahead: f32,
    /// Seconds for which what plays may plainly fail the trajectory, before it is left for a row
    /// that does far better, however unlike its pose is. Zero or more; default 0.5.
    pub patience: f32,
}

impl Default for MatcherSettings {
    fn default() -> Self {
        Self {
            search_interval: 0.1,
            settle_time: 0.25,
            sharp_change: 0.75,
            keep_share: 0.1,
            keep_bias: 0.05,
            skip_behind: 0.6,
            skip_ahead: 0.2,
            patience: 0.5,
        }
    }
}

impl MatcherSettings {
    setters! {
        with_search_interval => search_interval: f32,
        with_settle_time => settle_time: f32,
        with_sharp_change => sharp_change: f32,
        with_keep_share => keep_share: f32,
        with_keep_bias => keep_bias: f32,
        with_skip_behind => skip_behind: f32,
        with_skip_ahead => skip_ahead: f32,
        with_patience => patience: f32,
    }

    fn check(&self) -> Result<(), Error> {
        for (name, seconds) in
            [("`search_interval`", self.search_interval), ("`settle_time`", self.settle_time)]
        {
            check::require((0.0..=3600.0).contains(&seconds), name, "from 0 to 3600 seconds")?;
        }
        check::require((0.0..=1.0).contains(&self.keep_share), "`keep_share`", "from 0 to 1")?;
        check::not_negative("`sharp_change`", self.sharp_change)?;
        check::not_negative("`keep_bias`", self.keep_bias)?;
        check::not_negative("`skip_behind`", self.skip_behind)?;
        check::not_negative("`skip_ahead`", self.skip_ahead)?;
        check::not_negative("`patience`", self.patience)
    }

    /// What a row must cost less than, to be worth leaving one of this `cost` for.
    pub(crate) fn to_beat(self, cost: f32) -> f32 {
        cost - cost.abs() * self.keep_share - self.keep_bias
    }
}

/// To the microsecond, so that 0.1 s is a whole number of 20 ms steps.
fn duration(seconds: f32) -> Duration {
    Duration::from_micros((f64::from(seconds) * 1e6 + 0.5) as u64)
}

/// What to play after one [`Matcher::step`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The pose to show.
    pub playhead: Playhead,
    /// After a jump, the pose that would have been shown without it: blend from there.
    pub jumped_from: Option<Playhead>,
    /// The goal's root, moved on by `motion`.
    pub root: Root,
    /// How the animation moved in this step, in the character space of the goal's root.
    pub motion: Root,
    /// The root at `playhead` in the clip's own model space. A sampled joint's place in the world
    /// is `(root * clip_root.inverse()).to_affine() * joint`.
    pub clip_root: Root,
    /// Which feet are planted at `playhead`.
    pub contacts: Contacts,
    /// Whether this step searched.
    pub searched: bool,
    /// What the row at `playhead` costs, with its bias.
    pub cost: f32,
    /// How far a [`Controller`](crate::Controller) moved the root beyond the clip's own motion.
    pub correction: f32,
    /// How fast a [`Controller`](crate::Controller) plays the clip: 1, or less for a speed slower than the
    /// clips walk at. Step an inertializer by this share of the time.
    pub rate: f32,
    /// What the pose's strides must be multiplied by. It is 1 unless
    /// [`by_stride`](crate::CatchUpSettings::by_stride) is set.
    pub stride: f32,
    /// The row whose pose was asked for.
    pose_row: Option<usize>,
}

impl Step {
    /// After a jump, the four moments from which inertialization takes positions and velocities:
    /// the old clip `span` before the jump and at it, then the new one at it and `span` after.
    pub fn around_jump<'d>(
        &self,
        database: impl Into<DatabaseView<'d>>,
        span: Duration,
    ) -> Result<Option<[Playhead; 4]>, Error> {
        let (database, new) = (database.into(), self.playhead);
        let Some(old) = self.jumped_from else { return Ok(None) };
        Ok(Some([database.rewind(old, span)?, old, new, database.advance(new, span)?]))
    }

    /// After a jump, how the root moves between the first two moments of
    /// [`around_jump`](Self::around_jump), and between the last two. An inertializer that is given
    /// these smooths the change of speed as well as the change of pose.
    pub fn motions_around_jump<'d>(
        &self,
        database: impl Into<DatabaseView<'d>>,
        span: Duration,
    ) -> Result<Option<[Affine3A; 2]>, Error> {
        let database = database.into();
        let Some([before, _, new, _]) = self.around_jump(database, span)? else { return Ok(None) };
        Ok(Some([database.motion(before, span)?, database.motion(new, span)?].map(Root::to_affine)))
    }

    /// Each channel's part of [`cost`](Self::cost), given this step's database and goal. What is
    /// left over is the row's bias.
    pub fn channel_costs<'a>(
        &self,
        database: DatabaseView<'a>,
        goal: &Goal<'_>,
    ) -> Result<impl ExactSizeIterator<Item = f32> + use<'a>, Error> {
        goal.check(&database)?;
        check::index("row", self.pose_row.unwrap_or(0), database.row_count())?;
        let wanted = goal.features(&database, self.root, self.pose_row);
        let found = database.index.row(database.row_at(self.playhead)?);
        let gaps = wanted.into_iter().zip(found).zip(database.index.scales());
        let mut gaps = gaps.map(|((wanted, found), scale)| (wanted - found) * scale);
        Ok(database.channels().map(move |channel| {
            gaps.by_ref().take(channel.feature.columns()).map(|gap| gap * gap).sum()
        }))
    }
}

/// One character's place in a database. It is plain data: a copy is a snapshot.
///
/// The first step of a new one picks the best row from the whole database.
///
/// ```
/// # use core::time::Duration;
/// # use ff_motionmatch::{glam::*, *};
/// # fn example(database: &Database, root: Root, trajectory: &[Root]) -> Result<(), Error> {
/// let mut matcher = Matcher::default();
///
/// // Each frame. `trajectory` has a root for each of the database's trajectory times.
/// let goal = Goal::new(root, trajectory);
/// let step = matcher.step(database, &MatcherSettings::default(), &goal, Duration::from_millis(16))?;
/// if let Some(old) = step.jumped_from {
///     println!("Blend from clip {} to clip {}.", old.clip, step.playhead.clip);
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Matcher {
    playhead: Option<Playhead>,
    /// `None` after [`play`](Self::play), for a whole settle time.
    until_search: Option<Duration>,
    /// What the last search aimed for, unless the playhead was set since.
    aim: Option<Aim>,
    /// For how long what plays has plainly failed the trajectory.
    #[cfg_attr(feature = "serde", serde(default))]
    stalled_for: Duration,
    /// Whether it stands, for a controller that is at rest.
    #[cfg_attr(feature = "serde", serde(default))]
    is_resting: bool,
}

impl Matcher {
    /// What is playing, once anything is.
    pub fn playhead(&self) -> Option<Playhead> {
        self.playhead
    }

    pub(crate) fn is_resting(&self) -> bool {
        self.is_resting
    }

    /// Plays on from a moment of your choice. The next search comes after the settle time.
    pub fn play(&mut self, playhead: Playhead) {
        *self = Self { playhead: Some(playhead), ..Self::default() };
    }

    /// Makes the next step search.
    pub fn force_search(&mut self) {
        self.until_search = Some(Duration::ZERO);
    }

    /// Forgets what was playing, as after a change of database.
    pub fn reset(&mut self) {
        *self = Self::default();
    }

    /// Plays on by `time_step`, then searches if that is due, if the goal has changed sharply, or if the
    /// clip cannot go on: it is about to end, or to enter an excluded span, or fails the filter.
    pub fn step<'d>(
        &mut self,
        database: impl Into<DatabaseView<'d>>,
        settings: &MatcherSettings,
        goal: &Goal<'_>,
        time_step: Duration,
    ) -> Result<Step, Error> {
        self.advance(database.into(), settings, goal, None, time_step)
    }

    /// With `rest`, a row that stands is kept for as long as it does.
    pub(crate) fn advance(
        &mut self,
        database: DatabaseView<'_>,
        settings: &MatcherSettings,
        goal: &Goal<'_>,
        rest: Option<Rest>,
        time_step: Duration,
    ) -> Result<Step, Error> {
        settings.check()?;
        goal.check(&database)?;
        let motion =
            self.playhead.map_or(Ok(Root::IDENTITY), |at| database.motion(at, time_step))?;
        let root = goal.root * motion;
        root.check("the root reached")?;
        let playing = self.playhead.map(|at| database.advance(at, time_step)).transpose()?;
        let pose_row = playing.map(|at| database.row_at(at)).transpose()?;
        let features = goal.features(&database, root, pose_row);
        let query = Query::new(&features).with_filter(goal.filter);

        // The playing row and its cost, if it can be kept. Looking a step ahead means that the
        // jump comes while the old clip is still moving.
        let mut kept = None;
        if let Some((at, row)) = playing.zip(pose_row)
            && goal.filter.accepts(database.index.tags_of(row))
            && !database.cursor(at)?.runs_out_within(time_step)
        {
            kept = Some(Found { row, cost: database.index.cost(&features, row)? });
        }
        let aim = Aim::of(&database, &features);
        let is_sharp = |last: Aim| aim.change_from(last, &database) > settings.sharp_change;
        let until_search = self.until_search.unwrap_or_else(|| duration(settings.settle_time));
        let due = until_search <= time_step;
        let is_forced = until_search.is_zero() && self.is_resting;
        let stands = rest.zip(kept).is_some_and(|(rest, kept)| rest.is_still(&database, kept.row))
            && !is_forced;
        let searched =
            !stands && (due || kept.is_none() || self.is_resting || self.aim.is_some_and(is_sharp));
        let mut found = rest
            .filter(|_| searched && self.is_resting && !is_forced)
            .and_then(|rest| rest.stay(&database, &query));
        if searched && found.is_none() {
            found = Self::search(&database, settings, query.clone(), playing, kept)?;
        }
        // The first search asks for the mean pose, which is no reason to start in the wrong clip.
        if let Some(first) =
            found.filter(|it| playing.is_none() && aim.is_missed_by(it.row, &database))
        {
            found = Self::leave_stall(&database, settings, &query, first).or(found);
        }
        let mut stalled_for = Duration::ZERO;
        if let Some(kept) = kept.filter(|kept| aim.is_missed_by(kept.row, &database)) {
            stalled_for = self.stalled_for.saturating_add(time_step);
            if searched && found.is_none() && stalled_for.as_secs_f32() > settings.patience {
                found = Self::leave_stall(&database, settings, &query, kept);
                stalled_for = Duration::ZERO;
            }
        }
        let cost = found.or(kept).ok_or(Error::NoCandidate)?.cost;
        let target = found.map(|found| database.playhead_of(found.row)).transpose()?;
        let playhead = target.or(playing).ok_or(Error::NoCandidate)?;
        let step = Step {
            playhead,
            jumped_from: playing.filter(|&playing| playing != playhead),
            root,
            motion,
            clip_root: database.root_at(playhead)?,
            contacts: database.contacts_at(playhead)?,
            searched,
            cost,
            correction: 0.0,
            rate: 1.0,
            stride: 1.0,
            pose_row,
        };

        (self.playhead, self.stalled_for, self.is_resting) = (Some(playhead), stalled_for, stands);
        if searched {
            let settle = if found.is_some() { settings.settle_time } else { 0.0 };
            // Lateness is made up, so that the rate of searches is the same at any frame rate.
            let late = if due { time_step - until_search } else { Duration::ZERO };
            let wait = duration(settings.search_interval.max(settle));
            (self.until_search, self.aim) = (Some(wait.saturating_sub(late)), Some(aim));
        } else {
            self.until_search = Some(if stands {
                duration(settings.search_interval).max(Duration::from_nanos(1))
            } else {
                until_search - time_step
            });
            self.aim.get_or_insert(aim);
        }
        Ok(step)
    }

    /// A row that is worth leaving `kept` for.
    fn search(
        database: &DatabaseView<'_>,
        settings: &MatcherSettings,
        query: Query<'_>,
        playing: Option<Playhead>,
        kept: Option<Found>,
    ) -> Result<Option<Found>, Error> {
        let MatcherSettings { skip_behind, skip_ahead, .. } = *settings;
        let query =
            query.with_below(kept.map_or(f32::INFINITY, |kept| settings.to_beat(kept.cost)));
        let mut skipped = heapless::Vec::<_, MAX_SKIPPED>::new();
        if let Some(playing) = playing {
            skipped.extend(database.cursor(playing)?.surroundings(skip_behind, skip_ahead));
        }
        // Landing just before the filter's tags run out would force the next jump at once.
        let is_refused = |row| !query.filter.accepts(database.index.tags_of(row));
        while let Some(found) = database.index.search(&query.clone().with_skipped(&skipped))? {
            let landing = database.cursor(database.playhead_of(found.row)?)?;
            let Some(rows) = landing.dead_end(settings.settle_time, is_refused) else {
                return Ok(Some(found));
            };
            if skipped.push(rows).is_err() {
                return Ok(kept.is_none().then_some(found));
            }
        }
        if kept.is_some() { Ok(None) } else { database.index.search(&query) }
    }

    /// A row that is worth leaving `kept` for if the pose is left out.
    fn leave_stall(
        database: &DatabaseView<'_>,
        settings: &MatcherSettings,
        query: &Query<'_>,
        kept: Found,
    ) -> Option<Found> {
        let is_refused = |row| !query.filter.accepts(database.index.tags_of(row));
        let may_land = |row| {
            let landing = database.playhead_of(row).and_then(|at| database.cursor(at));
            !is_refused(row)
                && landing.is_ok_and(|it| it.dead_end(settings.settle_time, is_refused).is_none())
        };
        stall::way_out(database, query, settings, kept, may_land)
    }
}

/// The trajectory's last position and facing in character space, which answer the stick first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Aim([Vec2; 2]);

impl Aim {
    fn of(database: &DatabaseView<'_>, features: &[f32]) -> Self {
        let value = |end: TrajectoryEnd| Vec2::from_slice(&features[end.column..]);
        Self(database.furthest_trajectory().map(|end| end.map_or(Vec2::ZERO, value)))
    }

    /// In standard deviations.
    fn change_from(self, last: Self, database: &DatabaseView<'_>) -> f32 {
        let precisions =
            database.furthest_trajectory().map(|end| end.map_or(0.0, |it| it.precision));
        let change = |part: usize| self.0[part].distance_squared(last.0[part]) * precisions[part];
        libm::sqrtf(change(0).max(change(1)))
    }

    fn is_missed_by(self, row: usize, database: &DatabaseView<'_>) -> bool {
        database.furthest_trajectory()[0].is_some_and(|end| {
            let found = Vec2::from_slice(&database.index.row(row)[end.column..]);
            stall::is_plain_miss(self.0[0], found, end.precision)
        })
    }
}
