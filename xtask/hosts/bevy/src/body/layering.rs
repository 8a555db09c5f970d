//! Tells what the animation has written from what is left of the last frame's layers.
//!
//! An `AnimationPlayer` writes only the properties that its clips move. The others still hold the last
//! frame's result, and adding the layers to that again would wind the character up.

use bevy::prelude::*;

/// A value before the layers, and as they left it.
#[derive(Clone, Copy, Default)]
pub(super) struct Layered<T>(Option<(T, T)>);

/// A value with properties that are animated separately.
pub(super) trait Properties: Copy {
    /// Itself, with `beneath` wherever it is still as `written`.
    fn unlayered(self, beneath: Self, written: Self) -> Self;
}

fn pick<T: PartialEq>(now: T, beneath: T, written: T) -> T {
    if now == written { beneath } else { now }
}

impl Properties for f32 {
    fn unlayered(self, beneath: Self, written: Self) -> Self {
        pick(self, beneath, written)
    }
}

impl Properties for Transform {
    fn unlayered(self, beneath: Self, written: Self) -> Self {
        Self {
            translation: pick(self.translation, beneath.translation, written.translation),
            rotation: pick(self.rotation, beneath.rotation, written.rotation),
            scale: pick(self.scale, beneath.scale, written.scale),
        }
    }
}

impl<T: Properties> Layered<T> {
    /// This frame's value before the layers, given what the world has now.
    pub(super) fn read(&mut self, now: T) -> T {
        let beneath = self.0.map_or(now, |(beneath, written)| now.unlayered(beneath, written));
        self.0 = Some((beneath, now));
        beneath
    }

    /// Notes a value that is about to be written.
    pub(super) fn write(&mut self, value: T) -> T {
        self.0 = self.0.map(|(beneath, _)| (beneath, value));
        value
    }
}
