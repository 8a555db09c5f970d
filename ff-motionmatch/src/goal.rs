//! What the game wants, and the query that it makes.

use crate::index::MAX_COLUMNS;
use crate::setters::setters;
use crate::{DatabaseView, Error, Feature, FeatureChannel, Root, TagFilter, check};

/// What the game wants of one [`Matcher::step`](crate::Matcher::step).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Goal<'a> {
    /// Where the animated character is in the world, before this step.
    pub root: Root,
    /// Where it should be in the world at each of the database's
    /// [`trajectory_times`](DatabaseView::trajectory_times), counted from the end of this step.
    pub trajectory: &'a [Root],
    /// The wanted values of the custom channels, one channel after another. If it is empty, as by
    /// default, they are taken from the playing row, as the pose is.
    pub custom: &'a [f32],
    /// Which rows may be played. Default all.
    pub filter: TagFilter,
}

impl<'a> Goal<'a> {
    /// A trajectory to follow, with any row.
    pub fn new(root: Root, trajectory: &'a [Root]) -> Self {
        Self { root, trajectory, custom: &[], filter: TagFilter::default() }
    }

    setters! { with_custom => custom: &'a [f32], with_filter => filter: TagFilter }

    pub(crate) fn check(&self, database: &DatabaseView<'_>) -> Result<(), Error> {
        self.root.check("the goal's root")?;
        let times = database.trajectory_times().len();
        check::length("trajectory points", times, self.trajectory.len())?;
        check::each("trajectory point", self.trajectory, Root::USABLE, |root| root.is_usable())?;
        if !self.custom.is_empty() {
            let columns = database.channels().map(|channel| channel.feature.custom_columns());
            check::length("custom values", columns.sum(), self.custom.len())?;
        }
        check::each("custom value", self.custom.iter().copied(), check::USABLE, check::is_usable)
    }

    /// The features wanted by a character at `root` in the pose of `row`, or else in the middle of
    /// all poses.
    pub(crate) fn features(
        &self,
        database: &DatabaseView<'_>,
        root: Root,
        row: Option<usize>,
    ) -> heapless::Vec<f32, MAX_COLUMNS> {
        let index = database.index;
        let pose = row.map_or(index.centre(), |row| index.row(row));
        let mut features: heapless::Vec<_, MAX_COLUMNS> = pose.iter().copied().collect();
        let (ground, inward) = (database.ground(), root.rotation.conjugate());
        let point = |time: f32| {
            self.trajectory[database.trajectory_times().partition_point(|&other| other < time)]
        };
        let (mut column, mut custom) = (0, self.custom.iter());
        for FeatureChannel { feature, .. } in database.channels() {
            let values = &mut features[column..][..feature.columns()];
            column += values.len();
            match feature {
                Feature::TrajectoryPosition { time } => {
                    let offset = inward * (point(time).position - root.position);
                    ground.flatten(offset).write_to_slice(values);
                }
                Feature::TrajectoryFacing { time } => {
                    let facing = inward * (point(time).rotation * ground.forward);
                    ground.flatten(facing).normalize_or_zero().write_to_slice(values);
                }
                Feature::Custom { .. } => {
                    values.iter_mut().zip(&mut custom).for_each(|(to, from)| *to = *from);
                }
                Feature::Position { .. } | Feature::Velocity { .. } => {}
            }
        }
        features
    }
}
