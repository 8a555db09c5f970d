//! One tick. Each tip is a damped oscillator about the place that the bones above give it, and is then
//! put back at its bone's length, inside its cone and outside the colliders. Parents go first, and
//! never feel their children, so one pass is exact.

use glam::{Affine3A, Quat, Vec3A, Vec4};

use super::spring::Gains;
use super::{Particle, Spring, SpringJoint, SpringsView};

/// What the joints have in common in one tick.
pub(super) struct Tick {
    /// The share of the frame that is still to come after it.
    pub(super) left: f32,
    /// From the last tick's model space to this one's, if the character has moved.
    pub(super) carry: Option<Affine3A>,
    /// How far the air moves in it.
    pub(super) air: Vec3A,
    /// A point and the unit normal.
    pub(super) ground: Option<(Vec3A, Vec3A)>,
}

pub(super) fn run(springs: SpringsView<'_>, tick: &Tick, particles: &mut [Particle]) {
    let (tips, colliders) = particles.split_at_mut(springs.joints.len());
    for collider in &mut *colliders {
        let [start, end] = &collider.paths;
        (collider.head, collider.tip) = (start.before(tick.left), end.before(tick.left));
    }
    for (index, joint) in springs.joints.iter().enumerate() {
        let [offset, bone] = &tips[index].paths;
        let (offset, bone) = (offset.before(tick.left), bone.before(tick.left));
        // Each joint waits for its parent's turn, so all that can be is worked out without it.
        let length = bone.length();
        let unit = bone / length.max(f32::MIN_POSITIVE);
        let (head, aim, above, animated) = match joint.parent.map(|parent| &tips[parent]) {
            Some(&Particle { head, animated, turns: [_, turn], raw_turn, .. }) => {
                (head + turned(raw_turn, offset), turned(raw_turn, unit), turn, animated + offset)
            }
            None => (offset, unit, Quat::IDENTITY, offset),
        };
        let (own, Spring { inertia, follow, .. }) = (&mut tips[index], joint.spring);
        if let Some(carry) = &tick.carry {
            own.tip += (carry.transform_point3a(own.tip) - own.tip) * inertia;
            own.goal += (carry.transform_point3a(own.goal) - own.goal) * inertia;
            own.travel += (carry.matrix3 * own.travel - own.travel) * inertia;
        }

        let Gains { kept, pull, with_goal, with_air, fall, cone } = joint.gains;
        let coasted = own.tip
            + own.travel * kept
            + tick.air * with_air
            + (own.goal - own.tip) * pull
            + Vec3A::from(fall);
        let (as_animated, as_led) = (bone * (1.0 - follow), length * follow);
        let goal = head + as_animated + aim * as_led;
        let free = (coasted + (as_animated - own.goal) * with_goal)
            + (aim * (as_led * with_goal) - head * (1.0 - with_goal));

        let (distance, along) = (free.length(), free.dot(aim));
        let mut swung = free * (length / distance);
        let swing = Quat::from_vec4(aim.cross(free).extend(distance + along));
        let mut raw_turn = (swing * above, (distance * (distance + along)).recip());
        let is_free = along > cone[0].max(0.0) * distance && distance > 1e-15;
        if !is_free {
            let (aim, squared) = (above * bone, length * length);
            swung = within_cone(at_length(free, squared, aim), aim, squared, cone);
        }
        let pushed = collide(springs, joint, colliders, tick, [head, animated + bone, swung]);
        if !is_free || pushed.is_some() {
            swung = pushed.unwrap_or(swung);
            raw_turn = (turn_toward(aim, swung / length, above), 2.0);
        }

        let (tip, turn) = (head + swung, raw_turn.0 * crate::float::sqrt(0.5 * raw_turn.1));
        own.raw_turn = raw_turn;
        (own.travel, own.turns) = (tip - own.tip, [own.turns[1], turn]);
        (own.head, own.goal, own.tip, own.animated) = (head, goal, tip, animated);
    }
}

/// Turns a vector by a [raw turn](Particle::raw_turn).
#[inline(always)]
fn turned((turn, factor): (Quat, f32), vector: Vec3A) -> Vec3A {
    let axis = Vec3A::from_vec4(turn.into());
    let across = axis.cross(vector);
    vector + (across * turn.w + axis.cross(across)) * factor
}

/// `above`, and then the shortest turn from one unit vector to another, at any angle.
#[cold]
fn turn_toward(from: Vec3A, to: Vec3A, above: Quat) -> Quat {
    let swing = Quat::from_vec4(from.cross(to).extend(1.0 + from.dot(to)));
    Quat::from_vec4(Vec4::from(swing * above).normalize_or(above.into()))
}

/// `vector` with this squared length, or `fallback` if it has no direction.
#[inline]
fn at_length(vector: Vec3A, squared: f32, fallback: Vec3A) -> Vec3A {
    let factor = crate::float::sqrt(squared / vector.length_squared());
    if factor.is_finite() { vector * factor } else { fallback }
}

#[inline]
fn within_cone(bone: Vec3A, axis: Vec3A, squared: f32, [cosine, sine]: [f32; 2]) -> Vec3A {
    let along = bone.dot(axis);
    if along >= cosine * squared {
        return bone;
    }
    at_length(
        axis * cosine + at_length(bone - axis * (along / squared), squared, Vec3A::ZERO) * sine,
        squared,
        axis,
    )
}

#[inline]
pub(super) fn nearest_on([start, end]: [Vec3A; 2], point: Vec3A) -> Vec3A {
    let along =
        (point - start).dot(end - start) / start.distance_squared(end).max(f32::MIN_POSITIVE);
    start.lerp(end, along.clamp(0.0, 1.0))
}

/// Swings a bone out of the colliders and the ground, which overrule its cone. `None` if it meets none.
#[inline(always)]
fn collide(
    springs: SpringsView<'_>,
    joint: &SpringJoint,
    colliders: &[Particle],
    tick: &Tick,
    [head, animated_tip, mut bone]: [Vec3A; 3],
) -> Option<Vec3A> {
    let (squared, mut mask, mut has_met) = (bone.length_squared(), joint.colliders, false);
    while mask != 0 {
        let index = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        let centre = nearest_on([colliders[index].head, colliders[index].tip], head + bone) - head;
        let reach = springs.colliders[index].capsule.2 + joint.spring.radius;
        if bone.distance_squared(centre) < reach * reach {
            // The tip's sphere about the head meets the collider's ball in a circle, which is a cone.
            let cosine = (squared + centre.length_squared() - reach * reach)
                / (2.0 * crate::float::sqrt(squared) * centre.length());
            (bone, has_met) = (outside_cone(bone, centre, squared, cosine), true);
        }
    }
    if let Some((point, normal)) = tick.ground {
        // It may be as low as it is animated.
        let least = joint.spring.radius.min((animated_tip - point).dot(normal))
            - (head - point).dot(normal);
        if bone.dot(normal) < least {
            (bone, has_met) =
                (outside_cone(bone, -normal, squared, -least / crate::float::sqrt(squared)), true);
        }
    }
    has_met.then_some(bone)
}

/// The nearest bone of the same length on the cone with this cosine about `axis`.
#[cold]
fn outside_cone(bone: Vec3A, axis: Vec3A, squared: f32, cosine: f32) -> Vec3A {
    let cosine = cosine.clamp(-1.0, 1.0);
    let back = at_length(-axis, squared, bone);
    if cosine.is_nan() {
        bone
    } else {
        within_cone(bone, back, squared, [-cosine, crate::float::sqrt(1.0 - cosine * cosine)])
    }
}
