//! Input checks. Those that read every point run inside the survey's jobs; see [`strand_values`].

use crate::{Camera, Error, Line, MeshView, Object, RenderSettings, Scene, Strands};
use bytemuck::Pod;
use core::ops::Range;
use glam::Vec3;

/// The largest magnitude accepted, which keeps products of a few inputs finite.
const LIMIT: f32 = 1e9;
const FINITE: &str = "finite and within ±1e9";
const NOT_NEGATIVE: &str = "from 0 to 1e9";
const UNIT: &str = "from 0 to 1";
const DIRECTION: &str = "a finite direction, not zero";

#[inline(always)]
fn finite(value: Vec3) -> bool {
    (value.x.abs() <= LIMIT) & (value.y.abs() <= LIMIT) & (value.z.abs() <= LIMIT)
}

#[inline(always)]
fn not_negative(value: f32) -> bool {
    (0.0..=LIMIT).contains(&value)
}

fn unit(value: f32) -> bool {
    (0.0..=1.0).contains(&value)
}

fn length(value: f32) -> bool {
    (1.0 / LIMIT..=LIMIT).contains(&value)
}

fn colour(value: Vec3) -> bool {
    finite(value) && value.min_element() >= 0.0
}

fn direction(value: Vec3) -> bool {
    finite(value) && length(value.abs().max_element())
}

/// Each rule is whether it holds, the field, and what was expected.
fn require(object: Object, rules: &[(bool, &'static str, &'static str)]) -> Result<(), Error> {
    match rules.iter().find(|rule| !rule.0) {
        Some(&(_, field, expected)) => Err(Error::InvalidInput { object, field, expected }),
        None => Ok(()),
    }
}

fn same_length(
    object: Object,
    field: &'static str,
    found: usize,
    expected: usize,
) -> Result<(), Error> {
    if found == expected {
        Ok(())
    } else {
        Err(Error::LengthMismatch { object, field, expected, found })
    }
}

#[inline(always)]
fn elements<T: Copy>(
    object: Object,
    field: &'static str,
    values: &[T],
    range: Range<usize>,
    good: impl Fn(T) -> bool,
) -> Result<(), Error> {
    let part = values.get(range.clone()).unwrap_or_default();
    match part.iter().position(|&value| !good(value)) {
        Some(place) => Err(Error::InvalidEntry { object, field, index: range.start + place }),
        None => Ok(()),
    }
}

pub(crate) fn settings(settings: &RenderSettings) -> Result<(), Error> {
    let &RenderSettings { width, height, shadow_size, .. } = settings;
    if width.min(height) == 0 || width.max(height) > RenderSettings::MAX_SIDE {
        return Err(Error::InvalidImageSize { width, height });
    }
    require(
        Object::Settings,
        &[
            (matches!(settings.supersample, 1..=8), "supersample", "from 1 to 8"),
            (matches!(shadow_size, 0 | 32..=2048), "shadow_size", "0, or from 32 to 2048"),
            (matches!(settings.tile_size, 8..=256), "tile_size", "from 8 to 256"),
            (matches!(settings.max_strips, 1..=1024), "max_strips", "from 1 to 1024"),
            (not_negative(settings.exposure), "exposure", NOT_NEGATIVE),
            (unit(settings.highlight_roll_off), "highlight_roll_off", UNIT),
        ],
    )
}

/// Checks everything but the values in the scene's long slices.
pub(crate) fn scene(scene: &Scene<'_>) -> Result<(), Error> {
    camera(&scene.camera)?;
    surroundings(scene)?;
    scene.meshes.iter().enumerate().try_for_each(|(index, each)| mesh(index, each))?;
    scene.strands.iter().enumerate().try_for_each(|(index, each)| strands(index, each))
}

fn camera(camera: &Camera) -> Result<(), Error> {
    require(
        Object::Camera,
        &[
            (finite(camera.eye), "eye", FINITE),
            (finite(camera.target), "target", FINITE),
            (direction(camera.target - camera.eye), "target", "1e-9 to 1e9 away from the eye"),
            (direction(camera.up), "up", DIRECTION),
            ((0.001..=3.1).contains(&camera.vertical_fov), "vertical_fov", "0.001 to 3.1 radians"),
            (length(camera.near), "near", "from 1e-9 to 1e9"),
        ],
    )
}

fn surroundings(scene: &Scene<'_>) -> Result<(), Error> {
    let Scene { lighting, background, .. } = scene;
    for (light, names) in [
        (lighting.key, ["lighting.key.direction", "lighting.key.colour", "lighting.key.shadow"]),
        (
            lighting.fill,
            ["lighting.fill.direction", "lighting.fill.colour", "lighting.fill.shadow"],
        ),
        (lighting.rim, ["lighting.rim.direction", "lighting.rim.colour", "lighting.rim.shadow"]),
    ] {
        let rules = [
            (direction(light.direction), names[0], DIRECTION),
            (colour(light.colour), names[1], NOT_NEGATIVE),
            (unit(light.shadow), names[2], UNIT),
        ];
        require(Object::Scene, &rules)?;
    }
    let ground = scene.ground.unwrap_or_default();
    let (min, max) = scene.shadow_bounds.unwrap_or_default();
    require(
        Object::Scene,
        &[
            (colour(lighting.sky), "lighting.sky", NOT_NEGATIVE),
            (colour(lighting.bounce), "lighting.bounce", NOT_NEGATIVE),
            (colour(background.top), "background.top", NOT_NEGATIVE),
            (colour(background.bottom), "background.bottom", NOT_NEGATIVE),
            (finite(ground.centre), "ground.centre", FINITE),
            (length(ground.radius), "ground.radius", "from 1e-9 to 1e9"),
            (colour(ground.colour), "ground.colour", NOT_NEGATIVE),
            (finite(min) && finite(max), "shadow_bounds", FINITE),
            (min.cmple(max).all(), "shadow_bounds", "the least corner, then the greatest"),
        ],
    )
}

fn mesh(index: usize, mesh: &MeshView<'_>) -> Result<(), Error> {
    let (object, material) = (Object::Mesh(index), &mesh.material);
    for (field, optional) in [("normals", mesh.normals), ("colours", mesh.colours)] {
        if !optional.is_empty() {
            same_length(object, field, optional.len(), mesh.positions.len())?;
        }
    }
    if let Some((_, uvs)) = mesh.texture {
        same_length(object, "uvs", uvs.len(), mesh.positions.len())?;
    }
    require(
        object,
        &[
            (colour(material.colour), "material.colour", NOT_NEGATIVE),
            (unit(material.roughness), "material.roughness", UNIT),
            (not_negative(material.specular), "material.specular", NOT_NEGATIVE),
            (colour(material.emission), "material.emission", NOT_NEGATIVE),
        ],
    )
}

fn strands(index: usize, batch: &Strands<'_>) -> Result<(), Error> {
    let (object, material) = (Object::Strands(index), &batch.material);
    let total: u64 = batch.point_counts.iter().map(|&count| u64::from(count)).sum();
    same_length(object, "points", batch.points.len(), total.try_into().unwrap_or(usize::MAX))?;
    same_length(object, "widths", batch.widths.len(), batch.points.len())?;
    same_length(object, "colours", batch.colours.len(), batch.points.len())?;
    require(
        object,
        &[
            (not_negative(material.specular), "material.specular", NOT_NEGATIVE),
            (not_negative(material.secondary), "material.secondary", NOT_NEGATIVE),
            (not_negative(material.transmission), "material.transmission", NOT_NEGATIVE),
            (unit(material.roughness), "material.roughness", UNIT),
            (unit(material.shift.abs()), "material.shift", "from -1 to 1"),
            (unit(material.variation), "material.variation", UNIT),
            (unit(material.root_occlusion), "material.root_occlusion", UNIT),
            (not_negative(material.shadow_density), "material.shadow_density", NOT_NEGATIVE),
        ],
    )
}

/// The bits of the largest magnitude. Those order as magnitudes do, with NaN above them all, and
/// with no early exit this vectorises.
#[inline(always)]
fn largest<T: Pod>(values: &[T], range: Range<usize>) -> i32 {
    let values = values.get(range.start..range.end.min(values.len())).unwrap_or_default();
    bytemuck::cast_slice::<T, i32>(values).iter().fold(0, |all, bits| all.max(bits & i32::MAX))
}

/// The greatest width among some points, if [`strand_values`] would pass.
#[inline(always)]
pub(crate) fn widest_if_good(batch: &Strands<'_>, points: Range<usize>) -> Option<f32> {
    let widest = largest(batch.widths, points.clone());
    let mut all = widest;
    for vectors in [batch.points, batch.colours] {
        all = all.max(largest(vectors, points.clone()));
    }
    let negative = batch.widths[points].iter().fold(0, |any, &width| any | u32::from(width < 0.0));
    (all <= LIMIT.to_bits() as i32 && negative == 0).then_some(f32::from_bits(widest as u32))
}

/// Whether these vertices, as far as the mesh has them, would pass [`triangle_values`].
#[inline(always)]
pub(crate) fn vertices_are_good(mesh: &MeshView<'_>, vertices: Range<usize>) -> bool {
    let mut all = mesh.texture.map_or(0, |(_, uvs)| largest(uvs, vertices.clone()));
    for vectors in [mesh.positions, mesh.normals, mesh.colours] {
        all = all.max(largest(vectors, vertices.clone()));
    }
    all <= LIMIT.to_bits() as i32
}

/// Checks a run of a batch's points. A survey job only notes that they are bad; the frame then
/// calls this for the error.
pub(crate) fn strand_values(
    index: usize,
    batch: &Strands<'_>,
    points: Range<usize>,
) -> Result<(), Error> {
    let object = Object::Strands(index);
    elements(object, "points", batch.points, points.clone(), finite)?;
    elements(object, "widths", batch.widths, points.clone(), not_negative)?;
    elements(object, "colours", batch.colours, points, finite)
}

/// Checks a mesh's triangles, and the vertices that they use.
pub(crate) fn triangle_values(index: usize, mesh: &MeshView<'_>) -> Result<(), Error> {
    let (object, vertex_count) = (Object::Mesh(index), mesh.positions.len());
    let uvs = mesh.texture.map_or(&[][..], |(_, uvs)| uvs);
    for (triangle, &vertices) in mesh.triangles.iter().enumerate() {
        for vertex in vertices {
            let at = vertex as usize;
            if at >= vertex_count {
                return Err(Error::VertexOutOfRange {
                    mesh: index,
                    triangle,
                    vertex,
                    vertex_count,
                });
            }
            elements(object, "positions", mesh.positions, at..at + 1, finite)?;
            elements(object, "normals", mesh.normals, at..at + 1, finite)?;
            elements(object, "colours", mesh.colours, at..at + 1, finite)?;
            elements(object, "uvs", uvs, at..at + 1, |uv| finite(uv.extend(0.0)))?;
        }
    }
    Ok(())
}

pub(crate) fn line_values(lines: &[Line], mut range: Range<usize>) -> Result<(), Error> {
    range.try_for_each(|index| {
        let line = &lines[index];
        let rules = [
            (finite(line.from), "from", FINITE),
            (finite(line.to), "to", FINITE),
            (finite(line.colour), "colour", FINITE),
            (not_negative(line.width), "width", NOT_NEGATIVE),
        ];
        require(Object::Line(index), &rules)
    })
}
