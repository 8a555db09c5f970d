//! The ground and the background, which show wherever a tile is still clear.

use super::Painter;
use crate::lanes::{Floats, Maths, Vectors};
use crate::shadow::SKY;
use crate::{Ground, Shading};
use fearless_simd::prelude::*;

impl Painter<'_> {
    /// The ground and the eye's height above it, if it is seen from above.
    #[inline(always)]
    pub(super) fn ground(&self) -> Option<(&Ground, f32)> {
        let (ground, view) = (self.context.scene.ground.as_ref()?, &self.context.view);
        let height = (view.eye - ground.centre).dot(view.up);
        (height > 1e-12).then_some((ground, height))
    }

    /// The linear colour behind everything, at eight places in a row of the screen.
    #[inline(always)]
    pub(super) fn backdrop<S: Simd>(&self, simd: S, x: Floats<S>, y: f32) -> Vectors<S> {
        let (scene, view) = (&self.context.scene, &self.context.view);
        let (top, bottom) = (scene.background.top, scene.background.bottom);
        let background = Vectors::splat(simd, top + (bottom - top) * (0.5 * y / view.centre.y));
        let Some((ground, eye_height)) = self.ground() else { return background };

        let rays = view.rays(x, y);
        let drop = -rays.along(view.up);
        if !drop.simd_gt(1e-6).any_true() {
            return background;
        }
        let position = rays * (eye_height / drop.max(1e-6)) + view.eye;
        let offset = position - ground.centre;
        let inside =
            (1.0 - offset.dot(offset) * (1.0 / (ground.radius * ground.radius))).saturate();
        // It also thins out towards the horizon, which would otherwise be a hard line.
        let presence = inside * inside * inside * (drop * 50.0).saturate();
        if !presence.simd_gt(0.0).any_true() {
            return background;
        }

        let mut colour = Vectors::splat(simd, ground.colour);
        if self.context.settings.shading == Shading::Lit {
            let open = self.shadows.on_ground(simd, SKY, position);
            let mut arriving = Vectors::scale(scene.lighting.sky, open);
            for (index, light) in self.context.lights.iter().enumerate() {
                let cosine = light.direction.dot(view.up);
                if cosine > 0.0 {
                    let reaching = self.shadows.on_ground(simd, index, position) * light.shadow
                        + (1.0 - light.shadow);
                    arriving = arriving + Vectors::scale(light.colour * cosine, reaching);
                }
            }
            // The maps hold distant lights, so dim them too where the sky is shut out.
            colour = colour * arriving * (open * 0.5 + 0.5);
        }
        background + (colour - background) * presence
    }
}
