//! Lights hair at its points.
//!
//! The lobes are those that Marschner and others measured in 2003: a white reflection off the
//! surface, a wider and coloured one from the inside of the far wall, and light straight through.
//! A diffuse term stands for light that has been through many hairs.

use super::{Painter, gather::Knot, tone};
use crate::lanes::{Floats, LANES, Maths, Vectors, padded, splat};
use crate::shadow::{FILL, SKY};
use crate::{HairMaterial, Shading, Strands};
use fearless_simd::{dispatch, prelude::*, u32x8};
use glam::Vec3;

/// Eight points on hairs.
struct Fibres<S: Simd> {
    position: Vectors<S>,
    /// From root to tip, of unit length.
    tangent: Vectors<S>,
    colour: Vectors<S>,
    /// 0 at the root and 1 at the tip.
    along: Floats<S>,
    /// Two numbers in ±1 that are fixed for each strand.
    quirks: [Floats<S>; 2],
}

impl<S: Simd> Fibres<S> {
    #[inline(always)]
    fn load(simd: S, batch: &Strands<'_>, knots: &[Knot; LANES]) -> Self {
        let [mut position, mut tangent, mut colour] = [[Vec3::ZERO; LANES]; 3];
        let [mut point, mut root, mut tip] = [[0; LANES]; 3];
        for (lane, knot) in knots.iter().enumerate() {
            let (before, after) = (knot.point.max(knot.root + 1) - 1, knot.tip.min(knot.point + 1));
            position[lane] = batch.points[knot.point as usize];
            tangent[lane] = batch.points[after as usize] - batch.points[before as usize];
            colour[lane] = batch.colours[knot.point as usize];
            (point[lane], root[lane], tip[lane]) = (knot.point, knot.root, knot.tip);
        }
        let root = u32x8::load_array(simd, root);
        let (point, tip) =
            (u32x8::load_array(simd, point) - root, u32x8::load_array(simd, tip) - root);
        let hash = (root + 1) * 0x9e37_79b1;
        let hash = (hash ^ (hash >> 15)) * 0x85eb_ca6b;
        Self {
            position: Vectors::load(simd, &position),
            tangent: Vectors::load(simd, &tangent).normalise(),
            colour: Vectors::load(simd, &colour),
            along: small(point) / small(tip),
            quirks: [
                small(hash >> 24) * (1.0 / 127.5) - 1.0,
                small((hash >> 16) & 255) * (1.0 / 127.5) - 1.0,
            ],
        }
    }
}

/// Converts numbers under 2³¹.
#[inline(always)]
fn small<S: Simd>(values: u32x8<S>) -> Floats<S> {
    Floats::float_from(values.bitcast::<crate::lanes::Ints<S>>())
}

/// A bell curve of height 1, with a standard deviation of about 1.
#[inline(always)]
fn bell<S: Simd>(x: Floats<S>) -> Floats<S> {
    let inside = (1.0 - x * x * (1.0 / 9.0)).max(0.0);
    (inside * inside) * (inside * inside)
}

impl Painter<'_> {
    /// Replaces each knot with its colour.
    pub(super) fn shade_knots(&self, knots: &mut [Knot]) {
        let (scene, settings) = (&self.context.scene, &self.context.settings);
        for knots in knots.chunk_by_mut(|one, next| one.batch == next.batch) {
            if knots[0].batch == Knot::LINE {
                for knot in knots {
                    let colour = tone::expose(scene.lines[knot.root as usize].colour, settings);
                    *knot = bytemuck::cast(colour.extend(0.0).to_array());
                }
            } else {
                let batch = &scene.strands[knots[0].batch as usize];
                dispatch!(self.level, simd => self.shade_batch(simd, batch, knots));
            }
        }
    }

    #[inline(always)]
    fn shade_batch<S: Simd>(&self, simd: S, batch: &Strands<'_>, knots: &mut [Knot]) {
        for knots in knots.chunks_mut(LANES) {
            let full = knots.first_chunk().copied().unwrap_or_else(|| padded(knots));
            let light = match self.context.settings.shading {
                Shading::Lit => {
                    self.light_fibres(simd, &batch.material, &Fibres::load(simd, batch, &full))
                }
                Shading::Unlit => {
                    Vectors::load(simd, &full.map(|knot| batch.colours[knot.point as usize]))
                }
            };
            let light = tone::expose_lanes(light, &self.context.settings);
            for (knot, colour) in knots.iter_mut().zip(light.to_quads()) {
                *knot = bytemuck::cast(colour);
            }
        }
    }

    #[inline(always)]
    fn light_fibres<S: Simd>(
        &self,
        simd: S,
        material: &HairMaterial,
        fibres: &Fibres<S>,
    ) -> Vectors<S> {
        let &Fibres { position, tangent, colour, along, quirks } = fibres;
        let to_eye = (Vectors::splat(simd, self.context.view.eye) - position).normalise();
        let sin_eye = tangent.dot(to_eye);
        let cos_eye = (1.0 - sin_eye * sin_eye).max(1e-4).sqrt();
        let per_spread = 1.0 / (0.04 + 0.36 * material.roughness);
        let tilt = quirks[0] * (0.25 * material.variation);
        let glint = quirks[1] * material.variation + 1.0;
        // Light that has crossed the hair once is less deeply coloured than the coat as a whole.
        let tint = colour.sqrt();

        let mut total = Vectors::splat(simd, Vec3::ZERO);
        let mut openness = splat(simd, 1.0);
        for (index, light) in self.context.lights.iter().enumerate() {
            if light.colour == Vec3::ZERO {
                continue;
            }
            let reaching = self.shadows.on_hair(simd, index, position);
            if index == FILL {
                openness = reaching;
            }
            let reaching = reaching * light.shadow + (1.0 - light.shadow);
            if !reaching.simd_gt(0.0).any_true() {
                continue;
            }
            let sin_light = tangent.along(light.direction);
            let cos_light = (1.0 - sin_light * sin_light).max(1e-4).sqrt();
            // Around the hair: 1 when the light is on the eye's side, 0 when it is opposite.
            let around =
                (to_eye.along(light.direction) - sin_light * sin_eye) / (cos_light * cos_eye);
            let front = (around * 0.5 + 0.5).saturate();
            let back = (1.0 - front) * (1.0 - front);
            let off_cone = sin_light + sin_eye + tilt;

            let surface = bell((off_cone + 2.0 * material.shift) * per_spread)
                * (back * 1.5 + 1.0)
                * (0.011 * material.specular * per_spread);
            let inner = bell((off_cone - 3.0 * material.shift) * (0.6 * per_spread))
                * front
                * (0.11 * material.secondary * per_spread);
            let through = bell(off_cone * 1.6) * back * back * (0.7 * material.transmission);
            let diffuse = (cos_light * 0.75 + 0.25) * (front * 0.45 + 0.3);

            let scattered = colour * (diffuse + inner * glint * cos_light)
                + (tint * through + surface * glint) * cos_light;
            total = total + scattered * Vectors::scale(light.colour, reaching);
        }

        let ambient =
            self.ambient(splat(simd, 0.5), self.shadows.on_hair(simd, SKY, position), openness);
        let buried = (1.0 - along) * (1.0 - along) * material.root_occlusion;
        (total + colour * ambient) * (1.0 - buried)
    }

    /// The ambient light on something that faces `skyward` (0 down, 1 up), given the share of
    /// light that reaches it from straight above, and from the fill light's side.
    #[inline(always)]
    pub(super) fn ambient<S: Simd>(
        &self,
        skyward: Floats<S>,
        above: Floats<S>,
        beside: Floats<S>,
    ) -> Vectors<S> {
        let lighting = &self.context.scene.lighting;
        Vectors::scale(lighting.sky, skyward * (above * 0.55 + beside * 0.3 + 0.15))
            + Vectors::scale(lighting.bounce, (1.0 - skyward) * (beside * 0.6 + 0.4))
    }
}
