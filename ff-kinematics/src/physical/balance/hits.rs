//! Shares the blows that a character has taken between its ragdoll and its pendulum.

use glam::{Vec3, Vec3A};

use super::drives::{self, Effort};
use super::frame::Frame;
use super::state::{Behaviour, Physical};
use super::{BalancePhase, BalanceStep};

/// Speeds that a hit gives the whole body, in hip heights a beat. The struck body takes no more than
/// the first, since a tense body passes the rest on. The second knocks it down as it gets up. From the
/// third upward, or the fourth in any direction, it leaves its feet at once.
const SPEEDS: [f32; 4] = [0.2, 0.15, 0.6, 2.0];

impl Behaviour {
    /// Gives the impulses that wait on the bodies to the pendulum too.
    pub(super) fn take_hits(
        &mut self,
        physical: &mut Physical<'_>,
        frame: &Frame<'_>,
        step: &mut BalanceStep,
    ) {
        let (ragdoll, states) = (frame.ragdoll, &mut *physical.bodies);
        self.since_hit += frame.beats();
        if !self.knocked_down && states.iter().all(|state| state.impulse == Vec3A::ZERO) {
            return;
        }
        let velocity = states.iter().map(|state| state.impulse).sum::<Vec3A>() / ragdoll.mass;
        let push = Vec3::from(velocity) / frame.pace();
        let own = (SPEEDS[0] / push.length()).min(1.0);
        for (state, body) in states.iter_mut().zip(ragdoll.bodies) {
            (state.impulse, state.moment) = (state.impulse * own, state.moment * own);
            let passed_on = velocity * ((1.0 - own) * body.mass);
            state.impulse += passed_on;
            state.moment += state.rigid.position.cross(passed_on);
        }
        (self.is_active, self.since_hit) = (true, 0.0);
        if self.phase == BalancePhase::Steady {
            self.help_used = 0.0;
            self.enter(BalancePhase::Flinch, step);
        }
        self.knocked_down |= match self.phase.is_up() {
            true => push.dot(frame.balance.up) > SPEEDS[2] || push.length() > SPEEDS[3],
            false => push.length() > SPEEDS[1],
        };
        if self.knocked_down {
            // Nothing may hold it back in this frame, at whose end the fall begins.
            drives::set(frame, Effort::Bracing(0.0), states);
        } else if self.phase.is_up() {
            drives::set(frame, Effort::Standing, states);
            self.footwork.body.velocity += frame.balance.level(push);
        }
        if !self.phase.is_up() {
            // The muscles of a body that is down have their own course.
            states.iter_mut().for_each(|state| state.control.weakness = 0.0);
        }
    }
}
