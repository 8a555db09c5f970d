//! Settings that move to their new values instead of jumping.

use crate::IdleSettings;
use crate::curves::{Fixed, Nanos, lerp, progress, stretch, to_fixed, to_nanos};
use crate::director::ramped;

/// In the order of `ramped`.
#[derive(Clone, Copy)]
pub(crate) enum Ramp {
    Breath,
    Blink,
    Shift,
    Ears,
    Tail,
    TipLag,
}

impl Ramp {
    pub(crate) const ALL: [Self; 6] =
        [Self::Breath, Self::Blink, Self::Shift, Self::Ears, Self::Tail, Self::TipLag];
}

/// Where and when each of the `ramped` settings set off. Their targets and speed are the present
/// settings'. They move at a steady rate: an eased start would stall if a target changed every frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ramps {
    from: [Fixed; 6],
    start: [Nanos; 6],
}

impl Ramps {
    pub(crate) fn reset(&mut self, settings: &IdleSettings) {
        (self.from, self.start) = (ramped(settings).map(to_fixed), [0; 6]);
    }

    pub(crate) fn at(&self, ramp: Ramp, now: Nanos, settings: &IdleSettings) -> Fixed {
        let ramp = ramp as usize;
        let (from, to) = (self.from[ramp], to_fixed(ramped(settings)[ramp]));
        let length = stretch(to_nanos(settings.fade), (to - from).abs());
        lerp(from, to, progress(now - self.start[ramp], length))
    }

    /// Sets off afresh wherever the target or the speed changes.
    pub(crate) fn retune(&mut self, now: Nanos, old: &IdleSettings, new: &IdleSettings) {
        for ((ramp, was), target) in Ramp::ALL.into_iter().zip(ramped(old)).zip(ramped(new)) {
            if target != was || new.fade != old.fade {
                self.from[ramp as usize] = self.at(ramp, now, old);
                self.start[ramp as usize] = now;
            }
        }
    }
}

#[cfg(feature = "serde")]
impl Ramps {
    pub(crate) fn is_sound(&self, now: Nanos) -> bool {
        self.start.iter().all(|start| (0..=now).contains(start))
            && self.from.iter().all(|value| (0..=12).contains(value))
    }
}
