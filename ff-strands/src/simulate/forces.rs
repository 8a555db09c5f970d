//! Gravity, the body's own motion and the wind, as one bend per guide.

use fearless_simd::prelude::*;

use super::frames::Frames;
use super::plan::Plan;
use super::tiers::Role;
use crate::check::HUGE;
use crate::lanes::{Bound, Part, Row3, Wide, Wide3};
use crate::tables::GuideBlock;

/// No force draws a tip's goal further than this many strand lengths.
const MAX_BEND: f32 = 3.0;
/// A rod answers to the motion of its centre of percussion, two thirds of the way along. Watching
/// that point instead of the root lets the fur feel the skin turn as well as move.
const PERCUSSION: f32 = 2.0 / 3.0;

/// How far the forces would move each tip from its groomed place, in the guide's frame.
///
/// `carried` is the position and velocity of the point that the skin carries, and is updated.
#[inline(always)]
pub(super) fn bend<S: Simd>(
    part: Part<S>,
    plan: &Plan,
    role: &Role,
    block: &GuideBlock,
    frames: &Frames<S>,
    length: Wide<S>,
    carried: &mut [Row3; 2],
) -> Wide3<S> {
    let settings = &plan.settings;
    let chord = part.load3(&block.chord);
    let position = frames.point_to_model(chord.scale(length * PERCUSSION));
    let (velocity, acceleration) = follow(part, plan, role, position, carried);

    let air = part.splat3(settings.wind).scale(gust(part, plan, block)) - velocity;
    let force =
        part.splat3(settings.gravity) + air * settings.drag - acceleration * settings.inertia;
    let bend = frames.vector_to_local(force).scale(part.load(&block.give) * plan.compliance);
    // A hair carries a push along its length without crumpling.
    let mut bend = bend - chord.scale(bend.dot(chord).at_most(0.0));
    bend = bend.scale(length * MAX_BEND / bend.length().at_least(length * MAX_BEND));
    // Far too small to see, but it keeps fur at rest from decaying into slow denormals.
    bend.y += length * 1e-8;
    bend
}

/// The velocity and acceleration through the world of a point on the body, in model space.
#[inline(always)]
fn follow<S: Simd>(
    part: Part<S>,
    plan: &Plan,
    role: &Role,
    position: Wide3<S>,
    [stored_position, stored_velocity]: &mut [Row3; 2],
) -> (Wide3<S>, Wide3<S>) {
    let (mut last_position, mut last_velocity) = (position, part.load3(stored_velocity));
    if role.continuous {
        let (turn, shift) = &plan.carry;
        last_position = part.load3(stored_position).transform(turn) + part.splat3(*shift);
        last_velocity = last_velocity.transform(turn);
    }
    let (position, velocity) = match role.velocity_rate {
        Some(rate) => (position, ((position - last_position) * rate).clamp_components(HUGE)),
        None => (last_position.clamp_components(1e3 * HUGE), last_velocity.clamp_components(HUGE)),
    };
    part.store3(position, stored_position);
    part.store3(velocity, stored_velocity);
    (velocity, (velocity - last_velocity) * role.acceleration_rate)
}

/// The wind's strength at each guide, relative to its mean. Wave n is shifted by n times the
/// guide's phase, so no two guides feel the same pattern.
#[inline(always)]
fn gust<S: Simd>(part: Part<S>, plan: &Plan, block: &GuideBlock) -> Wide<S> {
    let (first_cos, first_sin) = (part.load(&block.gust_phase[0]), part.load(&block.gust_phase[1]));
    let (mut cos, mut sin) = (first_cos, first_sin);
    let mut strength = part.splat(1.0);
    for wave in plan.gusts {
        strength += cos * wave.x + sin * wave.y;
        (cos, sin) = (cos * first_cos - sin * first_sin, sin * first_cos + cos * first_sin);
    }
    strength
}
