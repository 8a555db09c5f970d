//! One tick. Each tip is a damped oscillator about the place that the bones above give it, and is then
//! put back at its bone's length, inside its cone and outside the colliders. Parents go first, and
//! never feel their children, so one pass is exact.

use glam::{Quat, Vec3A, Vec4};

use super::{Particle, SpringJoint, SpringsView};

/// What the joints have in common in one tick.
pub(super) struct Tick {
    /// The share of the frame that is still to come after it.
    pub(super) left: f32,
    /// From the last tick's model space to this one's, if the character has moved.
    pub(super) carry: Option<(Quat, Vec3A)>,
    /// How far the air moves in it.
    pub(super) air: Vec3A,
    /// A point and the unit normal.
    pub(super) ground: Option<(Vec3A, Vec3A)>,
}

pub(super) fn run(springs: SpringsView<'_>, tick: &Tick, particles: &mut [Particle]) {
    let (tips, colliders) = particles.split_at_mut(springs.joints.len());
    for collider in &mut *colliders {
        [collider.head, collider.tip] = collider.paths.map(|path| path.before(tick.left));
    }
    for (index, joint) in springs.joints.iter().enumerate() {
        let [offset, bone] = tips[index].paths.map(|path| path.before(tick.left));
        let (head, aim, above, animated) = match joint.parent.map(|parent| &tips[parent]) {
            Some(&Particle { head, animated, turns: [_, turn], .. }) => {
                (head + turn * offset, turn * bone, turn, animated + offset)
            }
            None => (offset, bone, Quat::IDENTITY, offset),
        };
        let own = &mut tips[index];
        if let Some((turn, shift)) = tick.carry {
            let felt = joint.spring.inertia;
            own.tip = own.tip.lerp(turn * own.tip + shift, felt);
            own.goal = own.goal.lerp(turn * own.goal + shift, felt);
            own.travel = own.travel.lerp(turn * own.travel, felt);
        }

        let (goal, gains) = (head + bone.lerp(aim, joint.spring.follow), &joint.gains);
        let damped_toward = (goal - own.goal).lerp(tick.air, joint.spring.drag);
        let travel = damped_toward.lerp(own.travel, gains.kept)
            + (own.goal - own.tip) * gains.pull
            + Vec3A::from(gains.fall);
        let squared = aim.length_squared();
        let mut swung =
            within_cone(at_length(own.tip + travel - head, squared, aim), aim, squared, gains.cone);
        if joint.colliders != 0 || tick.ground.is_some() {
            swung = collide(springs, joint, colliders, tick, [head, animated + bone, swung]);
        }

        let swing = aim.cross(swung).extend(squared + aim.dot(swung));
        let turn = Quat::from_vec4(
            Vec4::from(Quat::from_vec4(swing / squared) * above).normalize_or(above.into()),
        );
        let tip = head + swung;
        *own = Particle {
            head,
            goal,
            tip,
            animated,
            travel: tip - own.tip,
            turns: [own.turns[1], turn],
            ..*own
        };
    }
}

/// `vector` with this squared length, or `fallback` if it has no direction.
#[inline]
fn at_length(vector: Vec3A, squared: f32, fallback: Vec3A) -> Vec3A {
    let factor = libm::sqrtf(squared / vector.length_squared());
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

/// Swings a bone out of the colliders and the ground, which overrule its cone.
fn collide(
    springs: SpringsView<'_>,
    joint: &SpringJoint,
    colliders: &[Particle],
    tick: &Tick,
    [head, animated_tip, mut bone]: [Vec3A; 3],
) -> Vec3A {
    let (squared, mut mask) = (bone.length_squared(), joint.colliders);
    while mask != 0 {
        let index = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        let centre = nearest_on([colliders[index].head, colliders[index].tip], head + bone) - head;
        let reach = springs.colliders[index].capsule.2 + joint.spring.radius;
        if bone.distance_squared(centre) < reach * reach {
            // The tip's sphere about the head meets the collider's ball in a circle, which is a cone.
            let cosine = (squared + centre.length_squared() - reach * reach)
                / (2.0 * libm::sqrtf(squared) * centre.length());
            bone = outside_cone(bone, centre, squared, cosine);
        }
    }
    if let Some((point, normal)) = tick.ground {
        // It may be as low as it is animated.
        let least = joint.spring.radius.min((animated_tip - point).dot(normal))
            - (head - point).dot(normal);
        if bone.dot(normal) < least {
            bone = outside_cone(bone, -normal, squared, -least / libm::sqrtf(squared));
        }
    }
    bone
}

/// The nearest bone of the same length on the cone with this cosine about `axis`.
fn outside_cone(bone: Vec3A, axis: Vec3A, squared: f32, cosine: f32) -> Vec3A {
    let cosine = cosine.clamp(-1.0, 1.0);
    let back = at_length(-axis, squared, bone);
    if cosine.is_nan() {
        bone
    } else {
        within_cone(bone, back, squared, [-cosine, libm::sqrtf(1.0 - cosine * cosine)])
    }
}
