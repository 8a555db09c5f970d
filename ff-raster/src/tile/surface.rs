//! Shades what still shows of the triangles, once for each triangle in a pixel.

use super::facet::Facet;
use super::{NO_TRIANGLE, Painter, Tile, claim::Claim, claim::Claims, tone};
use crate::lanes::{Floats, LANES, Maths, Quad, Vectors, kernel, splat};
use crate::shadow::{FILL, SKY};
use crate::{Material, Shading};
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};

/// Up to eight places on one mesh. Each vector is still to be divided by its fourth number.
#[derive(Default)]
struct Spots {
    position: [[f32; 4]; LANES],
    normal: [[f32; 4]; LANES],
    /// The vertex colour times the texture.
    paint: [[f32; 4]; LANES],
}

impl Painter<'_> {
    pub(super) fn shade_surfaces<S: Simd>(
        &self,
        simd: S,
        facets: &mut [Facet],
        claims: &mut [Claim],
        tile: &mut Tile<'_>,
    ) {
        facets.iter_mut().for_each(|facet| facet.identity = NO_TRIANGLE);
        let mut claims = Claims::new(claims, tile.rect.width(), tile.side);
        for top in (0..tile.rect.height()).step_by(2) {
            kernel!(simd, self.claim_rows(simd, tile, top, &mut claims));
            let last = top + 2 >= tile.rect.height();
            for (list, blocks) in [(&mut claims.pixels, false), (&mut claims.blocks, true)] {
                if last || list.is_full() {
                    kernel!(simd, self.shade_claims(simd, list.drain(), blocks, facets, tile));
                }
            }
        }
    }

    #[inline(always)]
    fn shade_claims<S: Simd>(
        &self,
        simd: S,
        mut claims: &[Claim],
        blocks: bool,
        facets: &mut [Facet],
        tile: &mut Tile<'_>,
    ) {
        let (settings, stride, paint) = (self.context.settings, tile.stride, &mut *tile.paint);
        let (lit, last_facet) = (settings.shading == Shading::Lit, facets.len() - 1);
        let corner = Vec2::new(tile.rect.left as f32, tile.rect.top as f32);
        let mut spots = Spots::default();
        while let Some(first) = claims.first() {
            let owner = self.owner(first.identity);
            let mesh = &self.context.scene.meshes[owner as usize];
            let mut len = 0;
            for claim in claims.iter().take(LANES) {
                let facet = &mut facets[claim.identity as usize & last_facet];
                if facet.identity != claim.identity {
                    *facet = self.facet(claim.identity, corner);
                }
                if facet.mesh != owner {
                    break;
                }
                let (weights, lane) = (facet.weights(simd, claim.centroid), len % LANES);
                let mut colour = weights.mix(&facet.colours);
                if let Some((texture, _)) = &mesh.texture {
                    let [u, v, _, total] = weights.mix(&facet.uvs).to_array();
                    let texel = texture.sample(Vec2::new(u, v) / total);
                    colour *= Quad::load_array(simd, texel.extend(1.0).to_array());
                }
                spots.paint[lane] = colour.to_array();
                if lit {
                    spots.position[lane] = weights.mix(&facet.positions).to_array();
                    spots.normal[lane] = weights.mix(&facet.normals).to_array();
                }
                len += 1;
            }
            // Spare lanes must not hold another mesh's places, or they would change what is skipped.
            for lane in len..LANES {
                (spots.position[lane], spots.normal[lane]) = (spots.position[0], spots.normal[0]);
                spots.paint[lane] = spots.paint[0];
            }

            let (colour, total) = Vectors::from_quads(simd, &spots.paint);
            let (material, share) = (&mesh.material, 1.0 / total);
            let light = if lit {
                let position = Vectors::from_quads(simd, &spots.position).0 * share;
                let normal = (Vectors::from_quads(simd, &spots.normal).0 * share).normalise();
                self.light_surface(simd, material, position, normal, colour * share)
            } else {
                colour * share * (material.colour + material.emission)
            };
            for (claim, colour) in claims[..len].iter().zip(&tone::paints(light, &settings)) {
                let (pixel, colour) = (claim.pixel as usize, Quad::load_array(simd, *colour));
                if blocks {
                    for pixel in [pixel, pixel + 1, pixel + stride, pixel + stride + 1] {
                        let under = paint[pixel];
                        paint[pixel] =
                            (Quad::load_array(simd, under) + colour * under[3]).to_array();
                    }
                } else {
                    paint[pixel] =
                        (Quad::load_array(simd, paint[pixel]) + colour * claim.weight).to_array();
                }
            }
            claims = &claims[len..];
        }
    }

    /// Lambert's law under a GGX gloss.
    #[inline(always)]
    fn light_surface<S: Simd>(
        &self,
        simd: S,
        material: &Material,
        position: Vectors<S>,
        normal: Vectors<S>,
        paint: Vectors<S>,
    ) -> Vectors<S> {
        let view = &self.context.view;
        let to_eye = (Vectors::splat(simd, view.eye) - position).normalise();
        let cos_eye = normal.dot(to_eye).within(1e-3, 1.0);
        // Lights have some size, so even a mirror shows them a few degrees wide.
        let spread = 0.03 + 0.97 * material.roughness * material.roughness;
        let albedo = paint * material.colour;

        let mut total = paint * material.emission;
        let mut openness = splat(simd, 1.0);
        for (index, light) in self.context.lights.iter().enumerate() {
            let cos_light = normal.along(light.direction).saturate();
            if light.colour == Vec3::ZERO || !cos_light.simd_gt(0.0).any_true() {
                continue;
            }
            let reaching = self.shadows.on_surface(simd, index, position, normal);
            if index == FILL {
                openness = openness.mix(reaching, (cos_light * 3.0).min(1.0));
            }
            let half = (to_eye + light.direction).normalise();
            let cos_half = normal.dot(half).saturate();
            let peak = cos_half * cos_half * (spread * spread - 1.0) + 1.0;
            let masking = (cos_light * cos_eye * 2.0).mix(cos_light + cos_eye, splat(simd, spread));
            let gloss = fresnel(half.dot(to_eye), 1.0)
                * (0.5 * spread * spread * material.specular)
                / (peak * peak * masking);
            let arriving = cos_light * (reaching * light.shadow + (1.0 - light.shadow));
            total = total + (albedo + gloss) * Vectors::scale(light.colour, arriving);
        }

        let rise = normal.along(view.up);
        // The side of a body is not under that body, though a map from above cannot tell.
        let above = openness.mix(
            self.shadows.on_surface(simd, SKY, position, normal),
            (rise * 1.5 + 0.5).saturate(),
        );
        total = total + albedo * self.ambient(rise * 0.5 + 0.5, above, openness);
        let mirrored_rise = rise * cos_eye * 2.0 - to_eye.along(view.up);
        let mirrored = self.ambient((mirrored_rise * 2.0 + 0.5).saturate(), above, openness);
        total + mirrored * (fresnel(cos_eye, 1.0 - material.roughness) * material.specular)
    }
}

/// Schlick's approximation, from 8% head on. `grazing` scales the gain towards the edge.
#[inline(always)]
fn fresnel<S: Simd>(cosine: Floats<S>, grazing: f32) -> Floats<S> {
    let x = (1.0 - cosine).within(1e-3, 1.0);
    (x * x) * (x * x) * x * (0.92 * grazing) + 0.08
}
