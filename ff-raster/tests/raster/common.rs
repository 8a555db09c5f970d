//! Scenes, and ways to read pictures.

use ff_raster::glam::{Vec2, Vec3, vec3};
use ff_raster::*;
use proptest::test_runner::{Config, RngSeed};

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// A small generator for bulk geometry.
pub(crate) struct Random(pub u64);

impl Random {
    pub(crate) fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    pub(crate) fn vector(&mut self) -> Vec3 {
        vec3(self.unit(), self.unit(), self.unit()) * 2.0 - 1.0
    }
}

pub(crate) fn to_linear(level: f32) -> f32 {
    let x = level / 255.0;
    if x <= 0.04045 { x / 12.92 } else { ((x + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn to_level(linear: f32) -> f32 {
    255.0
        * if linear <= 0.003_130_8 {
            linear * 12.92
        } else {
            1.055 * linear.powf(1.0 / 2.4) - 0.055
        }
}

#[derive(PartialEq)]
pub(crate) struct Picture {
    pub width: usize,
    pub bytes: Vec<u8>,
}

impl Picture {
    pub(crate) fn of(scene: &Scene<'_>, settings: RenderSettings) -> Self {
        let bytes = Renderer::new(&settings).unwrap().render(scene).unwrap().to_vec();
        Self { width: settings.width as usize, bytes }
    }

    pub(crate) fn levels(&self, x: usize, y: usize) -> [u8; 3] {
        std::array::from_fn(|channel| self.bytes[(y * self.width + x) * 4 + channel])
    }

    pub(crate) fn at(&self, x: usize, y: usize) -> Vec3 {
        self.levels(x, y).map(|level| to_linear(level.into())).into()
    }

    pub(crate) fn pixels(&self) -> impl Iterator<Item = (usize, usize, Vec3)> {
        (0..self.bytes.len() / 4).map(|index| {
            let (x, y) = (index % self.width, index / self.width);
            (x, y, self.at(x, y))
        })
    }

    pub(crate) fn total(&self) -> Vec3 {
        self.pixels().map(|pixel| pixel.2).sum()
    }

    /// The mean and the greatest difference, in levels.
    pub(crate) fn difference(&self, other: &Self) -> (f32, u8) {
        let gaps = self.bytes.iter().zip(&other.bytes).map(|(a, b)| a.abs_diff(*b));
        let total: f32 = gaps.clone().map(f32::from).sum();
        (total / (self.bytes.len() / 4 * 3) as f32, gaps.max().unwrap())
    }
}

/// The side of the test pictures, in pixels.
pub(crate) const SIDE: u32 = 64;

/// Lit, with nothing between linear light and sRGB.
pub(crate) fn plain() -> RenderSettings {
    RenderSettings::new(SIDE, SIDE)
        .with_supersample(1)
        .with_dither(false)
        .with_highlight_roll_off(0.0)
        .with_tile_size(24)
        .with_shadow_size(128)
}

pub(crate) fn unlit() -> RenderSettings {
    plain().with_shading(Shading::Unlit)
}

/// A black scene, seen from the origin along -Z with a right angle of view.
pub(crate) fn stage<'a>() -> Scene<'a> {
    let camera =
        Camera::look_at(Vec3::ZERO, Vec3::NEG_Z).with_vertical_fov(std::f32::consts::FRAC_PI_2);
    Scene::new(camera).with_background(Background::solid(Vec3::ZERO)).with_lighting(Lighting::OFF)
}

/// The point that the stage shows at `pixel`, `depth` away. At depth 32 a unit is a pixel.
pub(crate) fn behind(pixel: Vec2, depth: f32) -> Vec3 {
    vec3(pixel.x / 32.0 - 1.0, 1.0 - pixel.y / 32.0, -1.0) * depth
}

pub(crate) const QUAD: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

pub(crate) fn quad(centre: Vec3, u: Vec3, v: Vec3) -> [Vec3; 4] {
    [centre - u - v, centre + u - v, centre + u + v, centre - u + v]
}

pub(crate) fn matt(colour: Vec3) -> Material {
    Material::new(colour).with_specular(0.0)
}

#[derive(Clone, Default)]
pub(crate) struct Hair {
    pub points: Vec<Vec3>,
    pub counts: Vec<u32>,
    pub widths: Vec<f32>,
    pub colours: Vec<Vec3>,
}

impl Hair {
    /// Adds a straight strand.
    pub(crate) fn add(
        &mut self,
        ends: [Vec3; 2],
        widths: [f32; 2],
        colour: Vec3,
        points: u32,
    ) -> &mut Self {
        self.counts.push(points);
        for point in 0..points {
            let t = point as f32 / (points.max(2) - 1) as f32;
            self.points.push(ends[0].lerp(ends[1], t));
            self.widths.push(widths[0] + (widths[1] - widths[0]) * t);
            self.colours.push(colour);
        }
        self
    }

    pub(crate) fn batch(&self) -> Strands<'_> {
        Strands::new(&self.points, &self.counts, &self.widths, &self.colours)
    }
}

/// A ball of radius 0.5 that rests on y = 0, with fur of mixed point counts.
#[derive(Clone)]
pub(crate) struct Ball {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub hair: Hair,
}

impl Ball {
    pub(crate) const CENTRE: Vec3 = vec3(0.0, 0.5, 0.0);

    pub(crate) fn new(strands: u32) -> Self {
        const RINGS: u32 = 20;
        let (mut normals, mut triangles) = (Vec::new(), Vec::new());
        for (ring, step) in (0..=RINGS).flat_map(|ring| (0..=RINGS).map(move |step| (ring, step))) {
            let [down, round] =
                [ring, 2 * (step % RINGS)].map(|n| n as f32 * std::f32::consts::PI / RINGS as f32);
            let at = normals.len() as u32;
            normals.push(vec3(down.sin() * round.cos(), down.cos(), down.sin() * round.sin()));
            if ring < RINGS && step < RINGS {
                triangles.extend([
                    [at, at + 1, at + RINGS + 1],
                    [at + 1, at + RINGS + 2, at + RINGS + 1],
                ]);
            }
        }
        let (mut hair, mut random) = (Hair::default(), Random(1));
        for strand in 0..strands {
            let out = random.vector().normalize();
            let root = Self::CENTRE + out * 0.5;
            let tip = root + out * 0.1 + random.vector() * 0.05;
            hair.add(
                [root, tip],
                [0.012, 0.002],
                vec3(0.5, 0.3, 0.1) * (0.5 + random.unit()),
                2 + strand % 11,
            );
        }
        let positions = normals.iter().map(|&normal| Self::CENTRE + normal * 0.5).collect();
        Self { positions, normals, triangles, hair }
    }

    pub(crate) fn mesh(&self) -> MeshView<'_> {
        MeshView::new(&self.positions, &self.normals, &self.triangles)
            .with_material(Material::new(vec3(0.3, 0.2, 0.1)))
    }

    /// Calls `look` with the ball, a line and the ground, under the default lights.
    pub(crate) fn staged<T>(&self, look: impl FnOnce(Scene<'_>) -> T) -> T {
        let lines = [Line::new(vec3(-1.0, 0.2, 0.1), vec3(1.0, 0.9, 0.3), Vec3::Y)];
        let scene = Scene::new(Camera::look_at(vec3(0.6, 1.4, 2.8), Self::CENTRE));
        look(
            scene
                .with_meshes(&[self.mesh()])
                .with_strands(&[self.hair.batch()])
                .with_lines(&lines)
                .with_ground(Ground::default()),
        )
    }
}
