//! FABRIK for one chain with no limits, which needs only positions until the end.
//!
//! FABRIK finds the shape in a pass or two and spends the rest creeping up on the target. So after
//! each drag, the chain's halves are tried as two rigid bones, which meet the target exactly.

use fearless_simd::dispatch;
use glam::{Mat3A, Quat, Vec3A, Vec4};

use super::link::Link;
use super::product::{product, product_pure, pure_product};
use super::rotation::arc;
use super::tree::{Placed, Tree};
use crate::SimdLevel;

/// After this many passes the chain is nearly taut or nearly folded, where least squares is faster.
const MAX_PASSES: u32 = 12;
/// Closing the gap may move the middle joint this many times as far as the tip. More would kink,
/// but is allowed once passes have failed to spread the bend.
const MAX_LEVERAGE: f32 = 4.0;

/// Moves the tip towards `target`, unless that would leave it further than `miss` away. Returns
/// the passes taken, at most `budget`, which is at least one.
pub(super) fn solve(
    tree: &Tree,
    pose: &mut [Placed],
    target: Vec3A,
    miss: f32,
    tolerance: f32,
    budget: u32,
) -> u32 {
    // No loop here is wide. Newer levels do the same sums in a quarter fewer instructions.
    let level = SimdLevel::try_detect().unwrap_or(SimdLevel::baseline());
    tree.room.vector_pairs.lend(tree.links.iter().map(|_| [Vec3A::ZERO; 2]), |scratch| {
        dispatch!(level, _ => drag(tree, pose, scratch.as_flattened_mut(), target, miss, tolerance, budget))
    })
}

#[inline(always)]
fn drag(
    tree: &Tree,
    pose: &mut [Placed],
    scratch: &mut [Vec3A],
    target: Vec3A,
    miss: f32,
    tolerance: f32,
    budget: u32,
) -> u32 {
    let links = tree.links;
    let (directions, starts) = scratch.split_at_mut(links.len());
    // Each bone's start, in units of the chain's length so that no square overflows.
    let scale = 1.0 / tree.size;
    let starts = &mut starts[..links.len()];
    for (start, placed) in starts.iter_mut().zip(&*pose) {
        *start = placed.start * scale;
    }
    let (target, tolerance) = (target * scale, tolerance * scale);

    let mut passes = 1;
    if target.length_squared() >= 1.0 {
        directions.fill(target.normalize());
    } else {
        loop {
            let leverage = MAX_LEVERAGE * (passes * passes) as f32;
            let tip = inwards(links, scale, starts, directions, target);
            if close(starts, directions, tip, target, leverage) {
                break;
            }
            let tip = outwards(links, scale, starts, directions, target);
            let gap = tip.distance(target);
            if gap <= tolerance || close(starts, directions, tip, target, leverage) {
                break;
            }
            if passes == budget.min(MAX_PASSES) {
                if gap < miss * scale {
                    break;
                }
                return passes;
            }
            passes += 1;
        }
    }
    carry(tree, pose, directions);
    passes
}

/// Drags the bones to the target, tip first. Returns where the tip would be if they were then slid
/// back to the base without turning.
#[inline(always)]
fn inwards(
    links: &[Link],
    scale: f32,
    starts: &mut [Vec3A],
    directions: &mut [Vec3A],
    target: Vec3A,
) -> Vec3A {
    let mut point = target;
    for ((link, start), direction) in links.iter().zip(starts).zip(directions).rev() {
        let (vector, unit) = towards(point - *start, link.length * scale, link.limit.direction);
        point -= vector;
        (*start, *direction) = (point, unit);
    }
    target - point
}

/// Drags the bones back to the base. Returns the tip.
#[inline(always)]
fn outwards(
    links: &[Link],
    scale: f32,
    starts: &mut [Vec3A],
    directions: &mut [Vec3A],
    target: Vec3A,
) -> Vec3A {
    let mut point = Vec3A::ZERO;
    for (bone, (link, direction)) in links.iter().zip(directions).enumerate() {
        let end = starts.get(bone + 1).copied().unwrap_or(target);
        let (vector, unit) = towards(end - point, link.length * scale, link.limit.direction);
        (starts[bone], *direction) = (point, unit);
        point += vector;
    }
    point
}

/// `vector` at the given length and at unit length, or else `fallback` if it has no direction.
#[inline(always)]
fn towards(vector: Vec3A, length: f32, fallback: Vec3A) -> (Vec3A, Vec3A) {
    let square = vector.length_squared();
    if square < 1e-20 {
        return (fallback * length, fallback);
    }
    // Written so that the root and the division, on which every later bone waits, overlap.
    let (root, inverse) = (crate::float::sqrt(square), 1.0 / square);
    (vector * length * (root * inverse), vector * (root * inverse))
}

/// Turns the two halves rigidly so that the tip meets the target, if a small move does it.
#[inline(always)]
fn close(
    starts: &[Vec3A],
    directions: &mut [Vec3A],
    tip: Vec3A,
    target: Vec3A,
    leverage: f32,
) -> bool {
    let half = starts.len() / 2;
    let middle = starts[half] - starts[0];
    let outer = tip - middle;
    let (inner_square, outer_square) = (middle.length_squared(), outer.length_squared());

    // The middle joint must lie on a circle about the line from the base to the target.
    let inverse = 1.0 / target.length_squared();
    let along = 0.5 + 0.5 * (inner_square - outer_square) * inverse;
    let radius_square = inner_square - along * along * target.length_squared();
    let across = middle - target * (middle.dot(target) * inverse);
    let moved =
        target * along + across * crate::float::sqrt(radius_square / across.length_squared());
    let most = leverage * leverage * tip.distance_squared(target);
    // Where there is no such circle, `moved` is NaN.
    if !(moved.distance_squared(middle) <= most && inner_square.min(outer_square) > 1e-6) {
        return false;
    }

    let (inner_directions, outer_directions) = directions.split_at_mut(half);
    for (directions, from, to, square) in [
        (inner_directions, middle, moved, inner_square),
        (outer_directions, outer, target - moved, outer_square),
    ] {
        let turn = arc_matrix(from, to, square);
        directions.iter_mut().for_each(|direction| *direction = turn * *direction);
    }
    true
}

/// The shortest rotation between two vectors whose lengths both have this `square`.
#[inline(always)]
fn arc_matrix(from: Vec3A, to: Vec3A, square: f32) -> Mat3A {
    // The quaternion is left at any length, which saves waiting for a square root.
    let (axis, w) = (from.cross(to), square + from.dot(to));
    if w <= 0.02 * square {
        return Mat3A::from_quat(arc(from.normalize(), to.normalize()));
    }
    let twice = 2.0 / (axis.length_squared() + w * w);
    let column = |unit: Vec3A| {
        let across = axis.cross(unit);
        unit + (across * w + axis.cross(across)) * twice
    };
    Mat3A::from_cols(column(Vec3A::X), column(Vec3A::Y), column(Vec3A::Z))
}

/// Swings each bone from where its parent carries it to its new direction, adding no twist.
#[inline(always)]
fn carry(tree: &Tree, pose: &mut [Placed], directions: &[Vec3A]) {
    // `loose` is `parent` at a squared length of `square`, so that no bone waits for a square root.
    let (mut parent, mut loose, mut square) = (tree.anchor, Vec4::from(tree.anchor), 1.0);
    let mut start = Vec3A::ZERO;
    for ((link, placed), &direction) in tree.links.iter().zip(pose).zip(directions) {
        // The shortest swing from `a` to `b` is along 1 − ba, and here a = carried rest carried⁻¹.
        let (rest, local) = (link.limit.direction, Vec4::from(placed.local));
        let carried = product(loose, local);
        loose = carried - product(pure_product(direction, loose), product_pure(local, rest));
        let before = core::mem::replace(&mut square, loose.length_squared());
        if square < 0.04 * before || !(1e-12..1e12).contains(&square) {
            (loose, square) = (swing(carried, rest, direction), 1.0);
        }
        let rotation = Quat::from_vec4(loose * (1.0 / crate::float::sqrt(square)));
        let local = Quat::from_vec4(product(parent.conjugate().into(), rotation.into()));
        *placed = Placed { local, rotation, start };
        (parent, start) = (rotation, start + direction * link.length);
    }
}

/// One step of [`carry`] at unit length, which holds for a half turn too.
#[cold]
fn swing(carried: Vec4, rest: Vec3A, direction: Vec3A) -> Vec4 {
    let carried = Quat::from_vec4(carried).normalize();
    (arc(carried * rest, direction) * carried).into()
}
