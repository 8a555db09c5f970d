//! Which pairs are legs, and where each has its hip, knee and ankle.

use alloc::vec::Vec;

use glam::Vec3;

use super::axes::{Axes, extent, is_on_origin, reaches_floor};
use super::body::{Body, best};
use super::limb::{Articulation, CLEAR_BEND, Line};
use super::symmetry::{Pair, Symmetry};
use super::words::Word;
use super::{Limb, Side};

/// An ankle is within this share of its hip's height from the sole, or within the second if the
/// bone after it lies fairly flat.
const ANKLE: [f32; 2] = [0.2, 0.36];

/// The indices of the pairs that the body stands on.
pub(super) fn choose(body: &Body<'_>, symmetry: &Symmetry, up: Vec3) -> Vec<usize> {
    let (pairs, height) = (&symmetry.pairs, extent(body, up));
    let could_stand = |pair: &Pair| {
        let hangs = pair.base.dot(up) > pair.least(body, up) + 0.02 * height;
        hangs
            && pair.length > 0.05 * body.size
            && !pair.is_worn(body)
            && !pair.is_named(body, Word::Wing)
    };
    let among = |test: &dyn Fn(&Pair) -> bool| {
        Vec::from_iter((0..pairs.len()).filter(|&at| could_stand(&pairs[at]) && test(&pairs[at])))
    };
    let mut legs = among(&|pair| reaches_floor(body, pair, up));
    let Some(lowest) =
        best(&legs, |&&at| -pairs[at].least(body, up) - 0.2 * pairs[at].base.dot(up))
    else {
        // In flight, or under a long tail, only names tell.
        return among(&|pair| pair.is_named(body, Word::Leg) && !pair.is_named(body, Word::Hand));
    };
    let lowest = &pairs[*lowest];
    legs.retain(|&at| {
        let (pair, offset) = (&pairs[at], pairs[at].base - lowest.base);
        let (rise, ahead) = (offset.dot(up), offset.reject_from_normalized(up).length());
        let is_long_arm = rise > 1.3 * ahead && rise > 0.3 * lowest.length;
        let is_short = pair.least(body, up) > lowest.least(body, up) + 0.04 * height;
        let is_skirt = is_short && ahead < 0.3 * lowest.length;
        !(is_long_arm || is_skirt || pair.length < 0.3 * lowest.length)
    });
    // Nothing stands on one pair of fins.
    let is_fin =
        lowest.length < 0.22 * body.size && height < 0.7 * body.size && !is_on_origin(body, up);
    if legs.len() == 1
        && !lowest.is_named(body, Word::Leg)
        && (is_fin || lowest.is_named(body, Word::Arm))
    {
        legs.clear();
    }
    legs
}

/// Finds the ankle by its height, passes over the girdle, and takes the sharpest bends between.
pub(super) fn articulate(
    body: &Body<'_>,
    line: &Line,
    axes: &Axes,
    is_upright: bool,
) -> Articulation {
    let (points, tip) = (&line.points, line.tip());
    let sole = body.branches[line.joints[0]].skin.least(axes.up).min(points[tip].dot(axes.up));
    let hip = points.iter().map(|point| point.dot(axes.up) - sole).fold(1e-20, f32::max);
    let height = |at: usize| (points[at].dot(axes.up) - sole) / hip;
    let steepness = |at: usize| (points[at] - points[at + 1]).normalize_or_zero().dot(axes.up);

    let is_low =
        |&at: &usize| height(at) < ANKLE[0] || (height(at) < ANKLE[1] && steepness(at) < 0.8);
    let is_named =
        |&at: &usize| is_upright && height(at) < 0.4 && body.words[line.joints[at]].is(Word::Foot);
    let end = (2..tip).find(is_named).or_else(|| (2..tip).find(is_low)).unwrap_or(tip);

    let middle = body.whole.centre().unwrap_or_default();
    let aside = |at: usize| (points[at] - middle).dot(axes.left).abs();
    let is_girdle = |at: usize| {
        let (share, left) = (line.length(at, at + 1) / line.length(at, end), end - at);
        let is_sprawled = aside(end) - aside(at) > 0.35 * line.length(at, end);
        let is_across = steepness(at) < 0.5 && share < if is_sprawled { 0.2 } else { 0.33 };
        let is_inner = !is_sprawled && share < 0.45 && aside(at) < 0.62 * aside(at + 1);
        let is_central = share < 0.3 && aside(at) < 0.15 * aside(at + 1);
        left > 2
            && (is_across
                || is_central
                || is_inner
                || share < 0.05
                || body.words[line.joints[at]].has(Word::Girdle))
    };
    let top = (0..end.min(4)).find(|&at| !is_girdle(at)).unwrap_or(0);

    let has_room = |&at: &usize| line.length(at - 1, at).min(line.length(at, end)) > 0.04 * hip;
    let between = Vec::from_iter((top + 1..end).take(64).filter(has_room));
    let angle = |&at: &usize| line.angle([at - 1, at, at + 1]);
    let mut bends = Vec::from_iter(between.iter().copied().filter(|at| angle(at) > CLEAR_BEND));
    crate::order::sort_by(&mut bends, |bend| -angle(bend));
    bends.truncate(2);
    // A straight stretch that is most of the leg has a joint that bends somewhere near its middle.
    let (from, to) = match bends[..] {
        [] => (top, end),
        [one] if line.length(one, end) > 0.66 * line.length(top, end) => (one, end),
        _ => (end, end),
    };
    let lopsided = |&at: &usize| (line.length(from, at) - line.length(at, to)).abs();
    bends.extend(best(between.into_iter().filter(|&at| from < at && at < to), |at| -lopsided(at)));
    bends.sort_unstable();
    Articulation { top, bends, end }
}

/// How a leg is placed on its body.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) side: Side,
    pub(super) is_upright: bool,
    pub(super) is_foreleg: bool,
}

pub(super) fn build(
    body: &Body<'_>,
    line: &Line,
    joints: &Articulation,
    axes: &Axes,
    at: Placement,
) -> Limb {
    let points = |number: usize, angle: f32, resting: Vec3| {
        // Knees point forward and elbows back, and the next joint down goes the other way.
        let usual = if at.is_foreleg == (number == 0) { -axes.forward } else { axes.forward };
        let is_knock_kneed = at.is_upright && resting.dot(axes.forward).abs() < 0.8;
        let clear = if is_knock_kneed { 2.0 * CLEAR_BEND } else { CLEAR_BEND };
        let leans = !at.is_upright && angle > 0.08 && resting.dot(usual) < -0.7;
        let is_nearly_usual = at.is_upright && resting.dot(usual) > 0.8;
        if angle > clear && !is_nearly_usual {
            resting
        } else if leans {
            -usual
        } else {
            usual
        }
    };
    let mut leg = line.limb(body, at.side, joints, points);
    let foot = line.joints.get(joints.end + 1..).unwrap_or_default();
    leg.toe = foot.iter().find(|&&joint| body.words[joint].is(Word::Toe)).or(foot.first()).copied();
    // Toes that each start at the ankle have no ball between them.
    leg.toe = leg.toe.filter(|_| leg.digits.len() < 3);
    leg.sole = sole(body, &leg, axes);
    leg
}

/// Along the bottom of the foot's skin, short of its rounded ends, or else under its joints.
fn sole(body: &Body<'_>, leg: &Limb, axes: &Axes) -> [Vec3; 2] {
    let ankle = leg.end.map_or(leg.tip, |end| body.places[end]);
    let moved = |point: Vec3, axis: Vec3, to: f32| point + axis * (to - point.dot(axis));
    let foot = leg
        .end
        .filter(|&end| body.summary.is_some() && body.contains(end))
        .map(|end| body.branches[end].skin);
    let ends = foot.and_then(|skin| {
        let (middle, [back, front]) =
            (skin.centre()?, [1.0, -1.0].map(|way| way * skin.least(way * axes.forward)));
        Some([0.1, 0.9].map(|share| moved(middle, axes.forward, back + share * (front - back))))
    });
    let bottom = body.branches[leg.joints[0]].skin.least(axes.up);
    ends.unwrap_or([ankle, leg.tip]).map(|point| moved(point, axes.up, bottom))
}
