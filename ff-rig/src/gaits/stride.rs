//! Works out a loop's speed, direction and footfalls from its feet.

use alloc::{vec, vec::Vec};
use core::time::Duration;

use glam::{Affine3A, Vec3};

use crate::{Clip, Error, Playback, Pose, SolverRig};

/// A foot steps if it goes this share of the hips' height to and fro.
const STEP: f32 = 0.1;
/// A foot is down within the larger of these shares of the hips' height and of its own lift.
const DOWN: [f32; 2] = [0.03, 0.3];
/// The fastest walk a second, and the furthest that its body goes over a planted foot, in legs.
const FASTEST_WALK: f32 = 2.0;
const LONGEST_SWEEP: f32 = 0.95;
/// The most strides in one loop.
const MAX_CYCLES: u32 = 4;

/// When and where one foot is down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Footfall {
    /// The share of a stride, from the clip's start, at which it lands.
    pub lands: f32,
    /// The share of a stride for which it stays down.
    pub share: f32,
    /// The middle of its ankle's path over the floor meanwhile, in model space without any travel.
    pub centre: Vec3,
}

/// What a clip's feet say of it. Lengths are in the rig's own units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stride {
    /// The velocity over the ground that would keep its planted feet still.
    pub velocity: Vec3,
    /// The part of that which the clip travels by itself. It is zero for one on the spot.
    pub travel: Vec3,
    /// How many strides it has, or 0 if not every foot steps.
    pub cycles: u32,
    /// One for each leg. A foot that does not step is down all the time.
    pub footfalls: Vec<Footfall>,
    /// Whether it ends in the pose that it starts in.
    pub is_loop: bool,
    /// The mean height of its head, or else its hips, over that in the reference pose.
    pub stature: f32,
    /// How far the feet are from coming down to the floor, at worst, in hip heights.
    pub hover: f32,
    /// How far the furthest foot goes, in hip heights.
    pub foot_range: f32,
    /// The mean speed of its trunk and the ends of its limbs, in hip heights a second.
    pub liveliness: f32,
    /// How far its hands lie from hanging at its sides, on average, in arm lengths.
    pub gesture: f32,
}

/// One foot at even times through a loop.
struct Path {
    /// Of the ankle, without travel.
    places: Vec<Vec3>,
    /// Of the sole's lowest point, above the floor, and how that point moves to the next time.
    heights: Vec<f32>,
    moves: Vec<Vec3>,
}

impl Stride {
    /// Measures a clip on a rig's [`skeleton`](SolverRig::skeleton).
    ///
    /// # Errors
    ///
    /// If the clip does not fit it.
    pub fn of(rig: &SolverRig, clip: &Clip) -> Result<Self, Error> {
        let (anatomy, skeleton) = (rig.anatomy(), rig.skeleton());
        let count = ((clip.duration().as_secs_f32() * 60.0) as usize).clamp(60, 240);
        let mut rest = skeleton.model_rest()?;
        skeleton.to_model(&anatomy.reference, &mut rest)?;
        let (mut pose, mut frames) = (Pose::identity(rest.len()), vec![rest.clone(); count + 1]);
        for (index, frame) in frames.iter_mut().enumerate() {
            clip.sample(
                skeleton,
                clip.duration().mul_f64(index as f64 / count as f64),
                Playback::Clamp,
                &mut pose,
            )?;
            skeleton.to_model(&pose, frame)?;
        }
        let (hip, seconds) =
            (rig.hip_height(), clip.duration().max(Duration::from_millis(1)).as_secs_f32());
        let travel = Vec3::from(
            frames[count][anatomy.hips].translation - frames[0][anatomy.hips].translation,
        )
        .with_y(0.0);
        let travel = if travel.length() > STEP * hip { travel } else { Vec3::ZERO };
        for (index, frame) in frames.iter_mut().enumerate() {
            frame.iter_mut().for_each(|joint| {
                joint.translation -= glam::Vec3A::from(travel) * index as f32 / count as f32
            });
        }

        let watched = Vec::from_iter(
            anatomy.limbs().filter_map(|it| it.end).chain(anatomy.head).chain([anatomy.hips]),
        );
        let gap = |a: usize, b: usize| {
            watched
                .iter()
                .map(|&it| frames[a][it].translation.distance(frames[b][it].translation))
                .sum::<f32>()
                / watched.len() as f32
        };
        let liveliness = (0..count).map(|at| gap(at, at + 1)).sum::<f32>() / seconds / hip;
        let mean = |value: &dyn Fn(&[Affine3A]) -> f32| {
            frames.iter().map(|it| value(it)).sum::<f32>() / frames.len() as f32
        };
        let height = |frame: &[Affine3A]| {
            frame[anatomy.head.filter(|_| anatomy.is_upright).unwrap_or(anatomy.hips)].translation.y
                - anatomy.floor
        };
        let gesture = mean(&|frame| {
            let raised = anatomy.arms.iter().filter_map(|arm| {
                Some(
                    1.0 + (frame[arm.end?].translation.y - frame[arm.top].translation.y)
                        / arm.length,
                )
            });
            raised.sum::<f32>() / anatomy.arms.len().max(1) as f32
        });
        let paths = Vec::from_iter(
            anatomy.legs.iter().map(|leg| Path::of(leg, &rest, &frames, anatomy.floor)),
        );
        let mut stride = Self {
            velocity: travel / seconds,
            travel: travel / seconds,
            cycles: 0,
            footfalls: paths
                .iter()
                .map(|path| Footfall { lands: 0.0, share: 1.0, centre: path.middle(0..count) })
                .collect(),
            // Some loops leave out their last frame, since it is their first.
            is_loop: gap(0, count) < (0.03 + liveliness / 12.0) * hip,
            stature: mean(&height) / height(&rest),
            hover: paths.iter().map(|path| least(&path.heights).abs() / hip).fold(0.0, f32::max),
            foot_range: paths
                .iter()
                .map(|path| path.range(Vec3::X).max(path.range(Vec3::Z)) / hip)
                .fold(0.0, f32::max),
            liveliness,
            gesture,
        };
        stride.find_steps(
            &paths,
            [hip, anatomy.legs.iter().map(|leg| leg.length).fold(hip, f32::max)],
            seconds,
        );
        Ok(stride)
    }

    fn find_steps(&mut self, paths: &[Path], [hip, leg]: [f32; 2], seconds: f32) {
        // Feet go back while they are low, and forward while they are high.
        let sweep = paths.iter().flat_map(|path| {
            let mean = path.heights.iter().sum::<f32>() / path.heights.len() as f32;
            path.moves.iter().zip(&path.heights).map(move |(&step, height)| step * (height - mean))
        });
        let way =
            self.travel.try_normalize().unwrap_or_else(|| sweep.sum::<Vec3>().normalize_or_zero());
        let stances = Option::<Vec<_>>::from_iter(paths.iter().map(|path| path.stance(way, hip)));
        let Some(stances) = stances
            .filter(|it| !it.is_empty() && it.iter().all(|stance| stance.cycles == it[0].cycles))
        else {
            return;
        };
        let (cycles, count) = (stances[0].cycles, paths[0].moves.len() as f32);
        // A foot eases into its stance and out of it, so a steady middle tells the speed best. One that
        // is keyed by hand has no one speed, and then the whole stance keeps the stride's length.
        let middles = stances.iter().zip(paths).flat_map(|(Stance { samples, .. }, path)| {
            let ends = samples.len() / 5;
            (samples.start + ends..samples.end - ends).map(|at| -path.moves[at % path.moves.len()])
        });
        let mean = |sum: Vec3, count: usize| sum / count as f32;
        let middle = mean(middles.clone().sum(), middles.clone().count());
        let spread = mean(middles.clone().map(|step| (step - middle).abs()).sum(), middles.count());
        let whole = mean(
            stances.iter().map(|it| it.sweep).sum(),
            stances.iter().map(|it| it.samples.len()).sum(),
        );
        let per_sample = if spread.length() < 0.1 * middle.length() { middle } else { whole };
        // A walker is carried by each of two feet for half the time or more, even if they are keyed to wait
        // in the air. And it can only keep a foot down for as far as its leg reaches.
        let carried =
            stances.iter().map(|it| it.samples.len()).sum::<usize>() as f32 * cycles as f32 / count;
        let walks = paths.len() == 2
            && self.travel == Vec3::ZERO
            && per_sample.length() * count / seconds < FASTEST_WALK * leg;
        let stretch = if walks { (1.05 / carried).clamp(1.0, 1.6) } else { 1.0 };
        let sweep = per_sample.length() * carried * count / cycles as f32 / 2.0;
        let per_sample =
            per_sample / stretch * if walks { (LONGEST_SWEEP * leg / sweep).min(1.0) } else { 1.0 };
        self.cycles = cycles;
        self.velocity =
            if self.travel == Vec3::ZERO { per_sample * count / seconds } else { self.travel };
        for ((footfall, stance), path) in self.footfalls.iter_mut().zip(stances).zip(paths) {
            // A foot that is keyed to go back slower than the rest cannot stay down for as long.
            let span = stance.samples.len() as f32;
            let kept = (span * stretch)
                .min(1.1 * stance.sweep.length() * count / (self.velocity.length() * seconds));
            let lands =
                (stance.samples.start as f32 + (span - kept) / 2.0) * cycles as f32 / count + 1.0;
            let lands = lands % 1.0;
            *footfall = Footfall {
                lands,
                share: (kept * cycles as f32 / count).min(0.85),
                centre: path.middle(stance.samples),
            };
        }
    }
}

/// The run of samples in which a foot goes back furthest along the floor. It may wrap round.
struct Stance {
    samples: core::ops::Range<usize>,
    /// How far the body goes over the foot meanwhile.
    sweep: Vec3,
    cycles: u32,
}

impl Path {
    fn of(leg: &crate::Limb, rest: &[Affine3A], frames: &[Vec<Affine3A>], floor: f32) -> Self {
        let ankle = leg.end.unwrap_or(leg.top);
        let points = [(ankle, leg.sole[0]), (leg.toe.unwrap_or(ankle), leg.sole[1])];
        let points =
            points.map(|(joint, point)| (joint, rest[joint].inverse().transform_point3(point)));
        let sole =
            |frame: &[Affine3A]| points.map(|(joint, point)| frame[joint].transform_point3(point));
        let (mut heights, mut moves) = (Vec::new(), Vec::new());
        for pair in frames.windows(2) {
            let [now, next] = [sole(&pair[0]), sole(&pair[1])];
            let lower = usize::from(now[1].y < now[0].y);
            heights.push(now[lower].y - floor);
            moves.push((next[lower] - now[lower]).with_y(0.0));
        }
        let places = frames[..moves.len()]
            .iter()
            .map(|frame| Vec3::from(frame[ankle].translation).with_y(floor));
        Self { places: places.collect(), heights, moves }
    }

    fn range(&self, way: Vec3) -> f32 {
        let along = Vec::from_iter(self.places.iter().map(|place| place.dot(way)));
        along.iter().copied().fold(f32::MIN, f32::max) - least(&along)
    }

    fn middle(&self, samples: core::ops::Range<usize>) -> Vec3 {
        let count = samples.len() as f32;
        samples.map(|at| self.places[at % self.places.len()]).sum::<Vec3>() / count
    }

    fn stance(&self, way: Vec3, hip: f32) -> Option<Stance> {
        let (count, range) = (self.moves.len(), self.range(way));
        // The height that it slides back at, since a toe may be keyed through the floor as it swings.
        let back = |at: usize| -self.moves[at % count].dot(way);
        let mut sliding =
            Vec::from_iter((0..count).filter(|&at| back(at) > 0.0).map(|at| self.heights[at]));
        crate::order::sort_by(&mut sliding, |&height| height);
        let level = *sliding.get(sliding.len() / 4)?;
        let lift = self.heights.iter().copied().fold(f32::MIN, f32::max) - level;
        let is_down = |at: usize| {
            self.heights[at % count]
                < level + (DOWN[0] * hip).max((DOWN[1] * lift).min(2.0 * DOWN[0] * hip))
                && (back(at) > 0.0 || (back(at + count - 1) > 0.0 && back(at + 1) > 0.0))
        };
        let starts = (0..count).filter(|&at| is_down(at) && !is_down(at + count - 1));
        let runs = starts.map(|start| {
            start..(start..start + count).find(|&at| !is_down(at)).unwrap_or(start + count)
        });
        let swept = |run: &core::ops::Range<usize>| {
            -run.clone().map(|at| self.moves[at % count]).sum::<Vec3>()
        };
        let samples = runs.max_by(|a, b| swept(a).dot(way).total_cmp(&swept(b).dot(way)))?;

        // A stride takes the ankle from the front third of its range to the back third and round again.
        let rear = self.places.iter().map(|place| place.dot(way)).fold(f32::MAX, f32::min);
        let thirds = self
            .places
            .iter()
            .map(|place| (place.dot(way) - rear) / range)
            .filter(|it| (it - 0.5).abs() > 0.17);
        let ends = Vec::from_iter(thirds.map(|share| share > 0.5));
        let cycles =
            (0..ends.len()).filter(|&at| ends[at] && !ends[(at + 1) % ends.len()]).count() as u32;
        let sweep = swept(&samples);
        (range > STEP * hip && (1..=MAX_CYCLES).contains(&cycles) && sweep.dot(way) > 0.15 * range)
            .then_some(Stance { samples, sweep, cycles })
    }
}

fn least(values: &[f32]) -> f32 {
    values.iter().copied().fold(f32::MAX, f32::min)
}
