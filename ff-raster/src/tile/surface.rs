//! Shades what still shows of the triangles, once for each triangle in a pixel.

use super::{NO_TRIANGLE, Painter, Samples};
use crate::lanes::{Floats, LANES, Maths, Vectors, splat};
use crate::shadow::{FILL, SKY};
use crate::survey::CLUSTER;
use crate::{Mesh, Shading};
use fearless_simd::{dispatch, prelude::*};
use glam::{Vec2, Vec3};

/// A triangle, ready to be met by rays from the eye.
#[derive(Default)]
struct Facet {
    identity: u32,
    mesh: usize,
    vertices: [usize; 3],
    /// The first corner, from the eye.
    corner: Vec3,
    /// Of unit length, on the eye's side.
    normal: Vec3,
    /// The gradients of the second and third corners' weights.
    gradients: [Vec3; 2],
    /// Turned to the eye's side of the triangle.
    normals: [Vec3; 3],
}

/// Up to eight places on one mesh that wait to be lit.
#[derive(Default)]
struct Spots {
    len: usize,
    mesh: usize,
    position: [Vec3; LANES],
    normal: [Vec3; LANES],
    /// The vertex colour times the texture.
    paint: [Vec3; LANES],
    /// The sample that takes each result, and how many samples it counts for.
    sample: [usize; LANES],
    weight: [f32; LANES],
}

impl Painter<'_> {
    pub(super) fn shade_surfaces(&self, samples: &mut Samples<'_>) {
        let side = self.context.settings.supersample as usize;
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
                        facet = self.facet(identity);
                    }
                    if spots.len == LANES || facet.mesh != spots.mesh {
                        self.light_spots(&mut spots, samples);
                        spots.mesh = facet.mesh;
                    }
                    let lane = spots.len;
                    (spots.position[lane], spots.normal[lane], spots.paint[lane]) =
                        self.meet(&facet, corner + centroid);
                    (spots.sample[lane], spots.weight[lane]) = (sample, weight);
                    spots.len += 1;
                }
            }
        }
        self.light_spots(&mut spots, samples);
    }

    fn facet(&self, identity: u32) -> Facet {
        let cluster = &self.survey.clusters[identity as usize / CLUSTER];
        let mesh = &self.context.scene.meshes[cluster.owner as usize];
        let vertices = mesh.triangles[cluster.items().start + identity as usize % CLUSTER]
            .map(|vertex| vertex as usize);
        let [a, b, c] = vertices.map(|vertex| mesh.positions[vertex]);
        let (corner, area) = (a - self.context.view.eye, (b - a).cross(c - a));
        let per_area = area.length_recip();
        let wound = area * per_area;
        let normal = if wound.dot(corner) > 0.0 { -wound } else { wound };
        let normals = vertices.map(|vertex| mesh.normals.get(vertex).copied().unwrap_or(normal));
        let backwards = (normals[0] + normals[1] + normals[2]).dot(normal) < 0.0;
        Facet {
            identity,
            mesh: cluster.owner as usize,
            vertices,
            corner,
            normal,
            gradients: [(c - a).cross(wound) * per_area, wound.cross(b - a) * per_area],
            normals: if backwards { normals.map(|normal| -normal) } else { normals },
        }
    }

    /// The position, normal and paint of a triangle at a place on the screen.
    #[inline(always)]
    fn meet(&self, facet: &Facet, screen: Vec2) -> (Vec3, Vec3, Vec3) {
        let mesh = &self.context.scene.meshes[facet.mesh];
        let ray = self.context.view.ray(screen);
        let offset = ray * (facet.corner.dot(facet.normal) / ray.dot(facet.normal)) - facet.corner;
        // Snapped edges and edge-on triangles can put the ray outside, or nowhere.
        let limit = |weight: f32, most: f32| {
            if weight > 0.0 { if weight < most { weight } else { most } } else { 0.0 }
        };
        let second = limit(offset.dot(facet.gradients[0]), 1.0);
        let third = limit(offset.dot(facet.gradients[1]), 1.0 - second);
        let first = 1.0 - second - third;
        let [a, b, c] = facet.vertices;
        let mix = |values: &[Vec3]| values[a] * first + values[b] * second + values[c] * third;
        let mut paint = if mesh.colours.is_empty() { Vec3::ONE } else { mix(mesh.colours) };
        if let Some((texture, uvs)) = mesh.texture {
            paint *= texture.sample(uvs[a] * first + uvs[b] * second + uvs[c] * third);
        }
        let normal =
            facet.normals[0] * first + facet.normals[1] * second + facet.normals[2] * third;
        // A touch of the face's own normal stands in where the vertices' are zero or cancel.
        (mix(mesh.positions), normal + facet.normal * 1e-6, paint)
    }

    fn light_spots(&self, spots: &mut Spots, samples: &mut Samples<'_>) {
        if spots.len == 0 {
            return;
        }
        let mesh = &self.context.scene.meshes[spots.mesh];
        let colours = match self.context.settings.shading {
            Shading::Unlit => {
                spots.paint.map(|paint| paint * (mesh.material.colour + mesh.material.emission))
            }
            Shading::Lit => dispatch!(self.level, simd => self.light_surface(simd, mesh, spots)),
        };
        for (lane, colour) in colours.into_iter().enumerate().take(spots.len) {
            for (plane, value) in samples.light.iter_mut().zip(colour.to_array()) {
                plane[spots.sample[lane]] += value * spots.weight[lane];
            }
        }
        spots.len = 0;
    }

    /// Lambert's law under a GGX gloss.
    #[inline(always)]
    fn light_surface<S: Simd>(&self, simd: S, mesh: &Mesh<'_>, spots: &Spots) -> [Vec3; LANES] {
        let (material, view) = (&mesh.material, &self.context.view);
        let (position, paint) =
            (Vectors::load(simd, &spots.position), Vectors::load(simd, &spots.paint));
        let normal = Vectors::load(simd, &spots.normal).normalise();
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
        total = total + mirrored * (fresnel(cos_eye, 1.0 - material.roughness) * material.specular);
        core::array::from_fn(
            #[inline(always)]
            |lane| total.lane(lane),
        )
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
