//! Shades what still shows of the triangles, once for each triangle in a pixel.

use super::{NO_TRIANGLE, Painter, Samples, tone};
use crate::lanes::{Floats, LANES, Maths, Vectors, splat};
use crate::shadow::{FILL, SKY};
use crate::survey::CLUSTER;
use crate::{Mesh, Shading};
use fearless_simd::{dispatch, prelude::*};
use glam::{Vec2, Vec3, Vec3A};

/// A triangle, ready to be met by rays from the eye.
#[derive(Default)]
struct Facet {
    identity: u32,
    mesh: usize,
    vertices: [usize; 3],
    /// The corners' weights, up to a common factor, are linear on the screen. These are their values
    /// at the tile's first sample, and what they gain per sample across and down.
    weights: [Vec3A; 3],
    positions: [Vec3A; 3],
    /// Turned to the eye's side of the triangle.
    normals: [Vec3A; 3],
    colours: [Vec3A; 3],
}

/// Up to eight places on one mesh that wait to be lit.
#[derive(Default)]
struct Spots {
    len: usize,
    mesh: usize,
    position: [[f32; 4]; LANES],
    normal: [[f32; 4]; LANES],
    /// The vertex colour times the texture.
    paint: [[f32; 4]; LANES],
    /// The sample that takes each result, and how many samples it counts for.
    sample: [usize; LANES],
    weight: [f32; LANES],
}

impl Painter<'_> {
    pub(super) fn shade_surfaces(&self, samples: &mut Samples<'_>) {
        // The usual sizes get loops of their own, unrolled.
        match self.context.settings.supersample {
            1 => self.shade_pixels(samples, 1),
            2 => self.shade_pixels(samples, 2),
            side => self.shade_pixels(samples, side as usize),
        }
    }

    #[inline(always)]
    fn shade_pixels(&self, samples: &mut Samples<'_>, side: usize) {
        let corner = Vec2::new(samples.rect.left as f32, samples.rect.top as f32) + 0.5;
        let mut facet = Facet { identity: NO_TRIANGLE, ..Facet::default() };
        let mut spots = Spots::default();
        for y in 0..samples.rect.height() {
            let bottom = (y / side + 1) * side;
            for left in (0..samples.rect.width()).step_by(side) {
                for x in left..left + side {
                    let sample = y * samples.stride + x;
                    let identity = samples.triangle[sample];
                    if identity == NO_TRIANGLE {
                        continue;
                    }
                    let (weight, centroid) = samples.claim(identity, left..left + side, y..bottom);
                    if weight < 1e-3 {
                        continue;
                    }
                    if identity != facet.identity {
                        facet = self.facet(identity, corner);
                    }
                    if spots.len == LANES || facet.mesh != spots.mesh {
                        self.light_spots(&mut spots, samples);
                        spots.mesh = facet.mesh;
                    }
                    let lane = spots.len;
                    (spots.position[lane], spots.normal[lane], spots.paint[lane]) =
                        self.meet(&facet, centroid);
                    (spots.sample[lane], spots.weight[lane]) = (sample, weight);
                    spots.len += 1;
                }
            }
        }
        self.light_spots(&mut spots, samples);
    }

    fn facet(&self, identity: u32, origin: Vec2) -> Facet {
        let cluster = &self.survey.clusters[identity as usize / CLUSTER];
        let mesh = &self.context.scene.meshes[cluster.owner as usize];
        let vertices = mesh.triangles[cluster.items().start + identity as usize % CLUSTER]
            .map(|vertex| vertex as usize);
        let [a, b, c] = vertices.map(|vertex| mesh.positions[vertex]);
        let view = &self.context.view;
        let (corner, area) = (a - view.eye, (b - a).cross(c - a));
        let sign = if area.dot(corner) > 0.0 { 1.0 } else { -1.0 };
        // Möller and Trumbore's weights, whose small edges keep their precision far from the eye.
        let (second, third) = ((c - a).cross(corner) * sign, corner.cross(b - a) * sign);
        let weights = |ray: Vec3| {
            let (second, third) = (ray.dot(second), ray.dot(third));
            Vec3A::new(ray.dot(area) * sign - second - third, second, third)
        };
        let step = 1.0 / view.focal;
        let flat = (area * -sign).normalize_or_zero();
        let normals = vertices.map(|vertex| mesh.normals.get(vertex).copied().unwrap_or(flat));
        let turn = if (normals[0] + normals[1] + normals[2]).dot(flat) < 0.0 { -1.0 } else { 1.0 };
        Facet {
            identity,
            mesh: cluster.owner as usize,
            vertices,
            weights: [
                weights(view.ray(origin)),
                weights(view.right) * step,
                weights(view.down) * step,
            ],
            positions: [a.into(), b.into(), c.into()],
            // A touch of the face's own normal stands in where the vertices' are zero or cancel.
            normals: normals.map(|normal| (normal * turn + flat * 1e-6).into()),
            colours: vertices
                .map(|vertex| mesh.colours.get(vertex).map_or(Vec3A::ONE, |&colour| colour.into())),
        }
    }

    /// The position, normal and paint of a triangle at a place in the tile.
    #[inline(always)]
    fn meet(&self, facet: &Facet, at: Vec2) -> ([f32; 4], [f32; 4], [f32; 4]) {
        // Snapped edges and edge-on triangles can put the ray outside, or nowhere.
        let least = Vec3A::splat(1e-36);
        let weights = facet.weights[0] + facet.weights[1] * at.x + facet.weights[2] * at.y;
        let weights = Vec3A::select(weights.cmpgt(least), weights, least);
        let [first, second, third] = (weights / (weights.x + weights.y + weights.z)).to_array();
        let mix = |[a, b, c]: [Vec3A; 3]| a * first + b * second + c * third;
        let mut paint = mix(facet.colours);
        if let Some((texture, uvs)) = self.context.scene.meshes[facet.mesh].texture {
            let [a, b, c] = facet.vertices;
            paint *= Vec3A::from(texture.sample(uvs[a] * first + uvs[b] * second + uvs[c] * third));
        }
        let wide = |value: Vec3A| value.extend(0.0).to_array();
        (wide(mix(facet.positions)), wide(mix(facet.normals)), wide(paint))
    }

    fn light_spots(&self, spots: &mut Spots, samples: &mut Samples<'_>) {
        if spots.len == 0 {
            return;
        }
        let mesh = &self.context.scene.meshes[spots.mesh];
        let colours = dispatch!(self.level, simd => self.shade_spots(simd, mesh, spots));
        for (lane, colour) in colours.into_iter().enumerate().take(spots.len) {
            for (plane, value) in samples.light.iter_mut().zip(colour) {
                plane[spots.sample[lane]] += value * spots.weight[lane];
            }
        }
        spots.len = 0;
    }

    #[inline(always)]
    fn shade_spots<S: Simd>(&self, simd: S, mesh: &Mesh<'_>, spots: &Spots) -> [[f32; 4]; LANES] {
        let (settings, material) = (&self.context.settings, &mesh.material);
        let light = match settings.shading {
            Shading::Lit => self.light_surface(simd, mesh, spots),
            Shading::Unlit => {
                Vectors::from_quads(simd, &spots.paint) * (material.colour + material.emission)
            }
        };
        tone::expose_lanes(light, settings).to_quads()
    }

    /// Lambert's law under a GGX gloss.
    #[inline(always)]
    fn light_surface<S: Simd>(&self, simd: S, mesh: &Mesh<'_>, spots: &Spots) -> Vectors<S> {
        let (material, view) = (&mesh.material, &self.context.view);
        let (position, paint) =
            (Vectors::from_quads(simd, &spots.position), Vectors::from_quads(simd, &spots.paint));
        let normal = Vectors::from_quads(simd, &spots.normal).normalise();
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

impl Samples<'_> {
    /// Takes a triangle's samples out of a pixel. Returns how much of them was still clear, and
    /// their centroid, which is always on the triangle.
    #[inline(always)]
    fn claim(
        &mut self,
        identity: u32,
        columns: core::ops::Range<usize>,
        rows: core::ops::Range<usize>,
    ) -> (f32, Vec2) {
        let (mut weight, mut count, mut sum) = (0.0, 0, [0, 0]);
        for y in rows {
            for x in columns.clone() {
                let sample = y * self.stride + x;
                if self.triangle[sample] == identity {
                    self.triangle[sample] = NO_TRIANGLE;
                    weight += core::mem::take(&mut self.clear[sample]);
                    (count, sum) = (count + 1, [sum[0] + x as i32, sum[1] + y as i32]);
                }
            }
        }
        (weight, Vec2::new(sum[0] as f32, sum[1] as f32) / count as f32)
    }
}
