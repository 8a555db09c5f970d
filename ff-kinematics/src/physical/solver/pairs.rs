//! Contacts between a ragdoll's own bodies. They close loops, which the tree cannot hold, so each
//! is projected in turn, through the response of the whole tree.

use glam::Vec3A;

use super::super::{Body, BodyState};
use super::{BodyScratch, Substep, TOLERANCE, tree};

/// The most pairs that touch at once.
const MAX_PAIRS: usize = 32;
const PASSES: usize = 2;
/// How far beyond their own movement two bodies look for each other, in sizes per second.
const MARGIN: f32 = 1.0;
/// A pair resists with this share of the stiffness of the lighter one's contacts.
const FIRMNESS: f32 = 0.1;

#[derive(Clone, Copy, Debug)]
struct Pair {
    bodies: [usize; 2],
    /// From each body's joint to the touching point.
    offsets: [Vec3A; 2],
    /// Toward the first.
    normal: Vec3A,
    allowance: f32,
    compliance: f32,
    /// The force so far along the normal, and across it.
    load: f32,
    friction: Vec3A,
}

#[derive(Debug, Default)]
pub(super) struct Pairs(heapless::Vec<Pair, MAX_PAIRS>);

impl Pairs {
    pub(super) fn find(
        &mut self,
        bodies: &[Body],
        states: &[BodyState],
        scratch: &mut [BodyScratch],
        step: &Substep,
    ) {
        self.0.clear();
        let margin = MARGIN * step.size * step.seconds;
        for (own, body) in scratch.iter_mut().zip(bodies) {
            let sweep = own.turn.length() * body.derived.half_length + margin;
            let (segment, shift) = (own.segment(body), own.shift_at(own.arm));
            let reach = segment.half.abs() + shift.abs() * 0.5 + (body.capsule.2 + sweep);
            let middle = segment.centre + shift * 0.5;
            own.bounds = [middle - reach, middle + reach];
        }
        for (first, (own, body)) in scratch.iter().zip(bodies).enumerate() {
            for (second, other) in scratch[..first].iter().enumerate() {
                let near =
                    own.bounds[0].cmplt(other.bounds[1]) & other.bounds[0].cmplt(own.bounds[1]);
                if near.all()
                    && body.derived.collides_with >> second & 1 == 1
                    && (own.simulated || other.simulated)
                    && let Some(pair) = Pair::new([first, second], bodies, states, scratch, step)
                    && self.0.push(pair).is_err()
                {
                    return;
                }
            }
        }
    }

    pub(super) fn solve(&mut self, bodies: &[Body], scratch: &mut [BodyScratch], step: &Substep) {
        // Contacts that share a load need more than one look to agree on it.
        for _ in 0..self.0.len().min(PASSES) {
            self.project(bodies, scratch, step);
        }
    }

    /// Friction that suited one solve could drive the bodies in the next.
    pub(super) fn withdraw_friction(&mut self, scratch: &mut [BodyScratch]) {
        for pair in &mut self.0 {
            let friction = core::mem::take(&mut pair.friction);
            pair.apply(scratch, -friction);
        }
    }

    fn project(&mut self, bodies: &[Body], scratch: &mut [BodyScratch], step: &Substep) {
        let slight = TOLERANCE[0] * step.size;
        for pair in &mut self.0 {
            let closing = -pair.relative_shift(scratch).dot(pair.normal);
            let excess = closing - pair.allowance - pair.load * pair.compliance;
            if excess > slight || (excess < -slight && pair.load > 0.0) {
                pair.load +=
                    pair.push(bodies, scratch, pair.normal, excess, [-pair.load, f32::MAX]);
            }
            let grip = step.friction * pair.load - pair.friction.length();
            let slip = pair.relative_shift(scratch).reject_from_normalized(pair.normal);
            if grip > 0.0 && slip.length() > slight {
                let against = -slip.normalize_or_zero();
                pair.friction +=
                    against * pair.push(bodies, scratch, against, slip.length(), [0.0, grip]);
            }
        }
    }
}

impl Pair {
    /// The contact between two bodies, if they could touch in this substep.
    fn new(
        indices: [usize; 2],
        bodies: &[Body],
        states: &[BodyState],
        scratch: &[BodyScratch],
        step: &Substep,
    ) -> Option<Self> {
        let [a, b] = indices;
        let (ours, theirs) =
            scratch[a].segment(&bodies[a]).nearest_points(&scratch[b].segment(&bodies[b]));
        let (distance, radii) = (ours.distance(theirs), bodies[a].capsule.2 + bodies[b].capsule.2);
        let normal = (ours - theirs).try_normalize()?;
        let point = theirs.lerp(ours, bodies[b].capsule.2 / radii);
        let firmness = bodies[a].derived.contact_stiffness.min(bodies[b].derived.contact_stiffness);
        let mut pair = Self {
            bodies: indices,
            offsets: [point - scratch[a].pivot, point - scratch[b].pivot],
            normal,
            allowance: distance - radii,
            compliance: 1.0 / (FIRMNESS * firmness),
            load: 0.0,
            friction: Vec3A::ZERO,
        };
        let closing = -pair.relative_shift(scratch).dot(normal);
        if pair.allowance > closing.max(0.0) + MARGIN * step.size * step.seconds {
            return None;
        }
        // Where a guiding animation itself overlaps, so may the bodies.
        let animated = |index: usize| {
            let path = &states[index].animation.model;
            bodies[index].segment(path.position, path.rotation)
        };
        if indices.iter().any(|&index| states[index].control.acting.guides()) {
            pair.allowance += (radii - animated(a).distance(&animated(b))).max(0.0);
        }
        pair.allowance = step.allowance(pair.allowance);
        Some(pair)
    }

    #[inline]
    fn relative_shift(&self, scratch: &[BodyScratch]) -> Vec3A {
        let [a, b] = [0, 1].map(|side| scratch[self.bodies[side]].shift_at(self.offsets[side]));
        a - b
    }

    /// Moves the two `distance` apart along `direction`, with a force within bounds. Returns that.
    fn push(
        &self,
        bodies: &[Body],
        scratch: &mut [BodyScratch],
        direction: Vec3A,
        distance: f32,
        [least, most]: [f32; 2],
    ) -> f32 {
        let sides = [0, 1]
            .map(|side| (self.bodies[side], self.offsets[side], [direction, -direction][side]));
        for (index, offset, direction) in sides {
            scratch[index].node.add_force(offset, direction);
        }
        tree::respond(bodies, scratch);
        let give = sides.map(|(index, offset, direction)| {
            tree::response_at(&scratch[index], offset).dot(direction)
        });
        let force =
            (distance / ((give[0] + give[1]).max(0.0) + self.compliance)).max(least).min(most);
        tree::accept(scratch, force);
        self.apply(scratch, direction * force);
        force
    }

    /// Has later solves of this substep take a force on the first body, and its opposite, as given.
    fn apply(&self, scratch: &mut [BodyScratch], force: Vec3A) {
        for (side, force) in [force, -force].into_iter().enumerate() {
            let BodyScratch { free, arm, .. } = &mut scratch[self.bodies[side]];
            free.0 += force;
            free.1 += (self.offsets[side] - *arm).cross(force);
        }
    }
}
