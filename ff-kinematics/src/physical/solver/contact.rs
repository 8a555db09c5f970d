//! Contacts between a body and the ground or a collider, with friction.

use glam::Vec3A;

use super::super::maths::larger;
use super::super::state::{MAX_CONTACTS, Rigid};
use super::super::{Body, Collider, PhysicalInput};
use super::{BodyScratch, Phase, SLACK, Substep, TOLERANCE, reconsider};

/// How far beyond its own movement a body looks for contacts, in sizes per second.
const MARGIN: f32 = 4.0;
/// The lever with which a load resists rolling and spinning, in radii, at a friction of 1.
const ROLLING: f32 = 0.05;
/// A surplus of friction that is not worth another solve, as the displacement that it would give
/// the whole ragdoll, in sizes.
const SLIGHT: f32 = 5e-5;

#[derive(Clone, Copy, Debug, Default)]
struct Contact {
    /// Tells it from the body's others in the next substep.
    name: u32,
    /// From the body's joint to the touching point.
    offset: Vec3A,
    normal: Vec3A,
    /// How far the other surface moves.
    pace: Vec3A,
    /// How far the two may close in.
    allowance: f32,
    presses: bool,
    load: f32,
    /// The most friction that the last substep's load can give, and the stiffness used for it.
    grip: f32,
    drag: f32,
}

impl Contact {
    /// By how much the body's displacement oversteps the contact, and how far it slips.
    #[inline]
    fn excess_and_slip(&self, shift: Vec3A, turn: Vec3A) -> (f32, Vec3A) {
        let relative = shift + turn.cross(self.offset) - self.pace;
        let parting = relative.dot(self.normal);
        (-parting - self.allowance, relative - self.normal * parting)
    }
}

/// One body's nearest contacts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contacts {
    slots: [Contact; MAX_CONTACTS],
    count: usize,
}

impl Contacts {
    /// Adds a contact, in place of the furthest if there is no room.
    #[inline]
    fn offer(&mut self, contact: Contact) {
        if let Some(slot) = self.slots.get_mut(self.count) {
            *slot = contact;
            self.count += 1;
            return;
        }
        let furthest = self.slots.iter_mut().max_by(|a, b| a.allowance.total_cmp(&b.allowance));
        if let Some(slot) = furthest.filter(|slot| slot.allowance > contact.allowance) {
            *slot = contact;
        }
    }

    /// What the next substep needs to know of these.
    #[inline]
    pub(super) fn loads(&self) -> [(u32, f32); MAX_CONTACTS] {
        let mut loads = [(0, 0.0); MAX_CONTACTS];
        for (load, contact) in loads.iter_mut().zip(&self.slots[..self.count]) {
            *load = (contact.name, contact.load);
        }
        loads
    }
}

/// Finds the contacts that a body could make in this substep.
#[inline]
pub(super) fn find(
    own: &mut BodyScratch,
    body: &Body,
    index: usize,
    rigid: &Rigid,
    input: &PhysicalInput<'_>,
    step: &Substep,
) {
    own.contacts.count = 0;
    let (segment, radius) = (own.segment(body), body.capsule.2);
    let speed = rigid.velocity.length() + rigid.spin.length() * body.extent();
    let margin = (2.0 * speed + MARGIN * step.size) * step.seconds;

    let mut touch = |number: u32, collider: &Collider| {
        let velocity = Vec3A::from(collider.velocity);
        let (pace, moved) = (velocity * step.seconds, velocity * (step.end - step.seconds));
        let margin = margin + pace.abs().element_sum();
        if collider.distance(segment.centre - moved).0 > body.extent() + margin {
            return;
        }
        let seen = super::Segment { centre: segment.centre - moved, ..segment };
        let is_ball = body.derived.half_length < 1e-3 * radius;
        let ends = [Some(seen.at(-1.0)), (!is_ball).then(|| seen.at(1.0))];
        let is_new =
            |point: &Vec3A| ends.iter().flatten().all(|end| end.distance(*point) > 0.05 * radius);
        let middle = collider.nearest_on(&seen).filter(is_new);
        for (feature, point) in (0..).zip([ends[0], ends[1], middle]) {
            let Some(point) = point else { continue };
            let (distance, normal) = collider.distance(point);
            if distance - radius > margin {
                continue;
            }
            let name = number.wrapping_mul(3).wrapping_add(feature);
            let load = rigid.loads.iter().find(|load| load.0 == name).map_or(0.0, |load| load.1);
            let mut contact = Contact {
                name,
                offset: point + moved - normal * radius - own.pivot,
                normal,
                pace,
                allowance: step.allowance(distance - radius),
                grip: step.friction * load,
                ..Contact::default()
            };
            contact.presses = load > 0.0 || contact.excess_and_slip(own.shift, own.turn).0 > 0.0;
            own.contacts.offer(contact);
        }
    };
    if let Some((point, normal)) = input.ground_under(index) {
        touch(1, &Collider::plane(point, normal));
    }
    (2..).zip(input.colliders).for_each(|(number, collider)| touch(number, collider));
}

/// Adds the contacts' stiffness and forces. Friction is a damper of just the strength that gives
/// Coulomb's force at the present slip, so it can only ever take energy away.
#[inline]
pub(super) fn assemble(own: &mut BodyScratch, body: &Body) {
    let BodyScratch { contacts, node, shift, turn, .. } = own;
    let (firm, radius) = (body.derived.contact_stiffness, body.capsule.2);
    let mut grip = 0.0;
    for contact in &mut contacts.slots[..contacts.count] {
        if !contact.presses && contact.grip <= 0.0 {
            continue;
        }
        let (excess, slip) = contact.excess_and_slip(*shift, *turn);
        contact.drag =
            contact.grip / larger(slip.length(), contact.grip / firm + f32::MIN_POSITIVE);
        let stiffness = if contact.presses { firm } else { 0.0 };
        // The drag acts in every direction, so its part along the normal is taken back.
        let force = contact.normal * (stiffness * excess) - slip * contact.drag;
        node.add_point(contact.offset, contact.drag, force);
        node.add_plane(contact.offset, contact.normal, stiffness - contact.drag);
        grip += contact.grip;
    }
    if grip > 0.0 {
        let torque = ROLLING * radius * grip;
        let firmest = 20.0 * body.derived.inertia_across;
        node.add_brake(torque / larger(turn.length(), torque / firmest + f32::MIN_POSITIVE), *turn);
    }
}

/// Chooses the contacts that press after a solve. Returns whether its answer can stand.
#[inline]
pub(super) fn review(own: &mut BodyScratch, body: &Body, step: &Substep, phase: Phase) -> bool {
    let mut stands = true;
    if own.contacts.count == 0 {
        return stands;
    }
    let (firm, slight) = (body.derived.contact_stiffness, SLIGHT * step.size * step.mass);
    let movement = own.shift_at(own.arm).length();
    let over = (SLACK * movement).clamp(TOLERANCE[0] * step.size, TOLERANCE[1] * step.size);
    let tolerances = [over, over * body.mass / firm];
    for contact in &mut own.contacts.slots[..own.contacts.count] {
        let (excess, slip) = contact.excess_and_slip(own.shift, own.turn);
        contact.load = if contact.presses { firm * larger(excess, 0.0) } else { 0.0 };
        let most = 1.5 * contact.grip + slight;
        stands &= (slip * contact.drag).length_squared() <= most * most;
        stands &= reconsider(&mut contact.presses, excess, tolerances, phase);
        if contact.presses && phase != Phase::Choosing {
            contact.allowance = contact.allowance.min(0.0);
        }
    }
    stands
}
