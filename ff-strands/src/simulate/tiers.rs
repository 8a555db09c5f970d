//! Which tiers of guides are simulated and which follow, and the fade from one to the other.

use core::time::Duration;

use crate::GroomView;
use crate::families::TIERS;

/// How long a tier takes to go from simulated to following, or back.
const FADE: Duration = Duration::from_millis(400);

/// What carries over for one tier of guides.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Tier {
    history: History,
    /// How far it has gone toward following, up to [`FADE`]. There, its state is no longer kept.
    faded: Duration,
    was_written: bool,
}

/// What the buffer knows of how the skin was moving.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum History {
    #[default]
    Nothing,
    Position,
    /// Also the velocity, which was measured over this long.
    Velocity(Duration),
}

/// What one tier of guides does in a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Role {
    /// From 0 for guides that are simulated to 1 for those that only follow their leaders.
    pub(super) following: f32,
    /// Whether they were not simulated in the last step, and are in this.
    pub(super) wakes: bool,
    pub(super) is_written: bool,
    pub(super) was_written: bool,
    /// Whether the skin's remembered position is of use.
    pub(super) continuous: bool,
    /// One over the time since that position, if the skin's velocity is measured in this step.
    pub(super) velocity_rate: Option<f32>,
    /// One over the time between that velocity and the last, or zero if there was none.
    pub(super) acceleration_rate: f32,
}

impl Tier {
    pub(super) fn forget(&mut self) {
        (self.history, self.was_written) = (History::Nothing, false);
    }

    /// Whether it was simulated in the last step, with no jump since.
    #[cfg(feature = "alloc")]
    pub(super) fn is_moving(&self) -> bool {
        self.history != History::Nothing
    }

    /// Notes that its state has been thrown away, and perhaps its output too.
    #[cfg(feature = "alloc")]
    pub(super) fn discard(&mut self, keeps_output: bool) {
        let was_written = self.was_written && keeps_output;
        *self = Self { history: History::Nothing, faded: FADE, was_written };
    }
}

/// Each tier's role in a step that simulates `span`, if any time, and the tiers after it. Those
/// that there is no `room` to simulate stop at once.
pub(super) fn advance(
    mut tiers: [Tier; TIERS],
    groom: &GroomView<'_>,
    room: usize,
    span: Option<Duration>,
) -> ([Role; TIERS], [Tier; TIERS]) {
    let is_cut = tiers[0].history == History::Nothing;
    let pace = if is_cut { Duration::MAX } else { span.unwrap_or_default() };
    let roles = core::array::from_fn(|index| {
        let before = tiers[index];
        let faded = match index < groom.simulated_tiers {
            true => before.faded.saturating_sub(pace),
            false if index >= room => FADE,
            false => before.faded.saturating_add(pace).min(FADE),
        };
        let is_simulated = faded < FADE;
        let continuous = before.history != History::Nothing;
        let history = match span {
            _ if !is_simulated => History::Nothing,
            _ if !continuous => History::Position,
            Some(span) => History::Velocity(span),
            None => before.history,
        };
        let is_written = is_simulated || index < groom.followed_tiers();
        tiers[index] = Tier { history, faded, was_written: is_written };

        let share = faded.min(FADE).div_duration_f32(FADE);
        Role {
            following: share * share * (3.0 - 2.0 * share),
            wakes: is_simulated && before.faded >= FADE,
            is_written,
            was_written: before.was_written,
            continuous,
            velocity_rate: span.filter(|_| continuous).map(|span| 1.0 / span.as_secs_f32()),
            acceleration_rate: match (before.history, span) {
                (History::Velocity(last), Some(span)) => {
                    2.0 / last.saturating_add(span).as_secs_f32()
                }
                _ => 0.0,
            },
        }
    });
    (roles, tiers)
}
