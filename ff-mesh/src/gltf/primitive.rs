//! Reads one primitive as welded vertices and triangles.

use alloc::string::{String, ToString};
use alloc::{format, vec, vec::Vec};
use std::collections::HashMap;

use glam::{Vec2, Vec3};
use gltf_json::accessor::ComponentType::{self, F32, I8, I16, U8, U16, U32};
use gltf_json::accessor::Type;
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index};

use super::GltfError;
use super::binding::Binding;
use super::file::{Document, item, valid};
use super::influences::{self, Influences};
use super::material::Material;
use crate::check;

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub(super) position: Vec3,
    /// Zero where the file has none.
    pub(super) normal: Vec3,
    pub(super) uv: Vec2,
    pub(super) colour: Vec3,
    pub(super) influences: Influences,
}

#[derive(Default)]
pub(super) struct Geometry {
    pub(super) vertices: Vec<Vertex>,
    pub(super) triangles: Vec<[u32; 3]>,
}

/// The geometry is empty for points and lines. A material loses a texture that has no UVs.
pub(super) fn read(
    document: &Document<'_>,
    primitive: &Primitive,
    binding: &Binding<'_>,
    material: &mut Material,
    warn: &mut impl FnMut(String),
) -> Result<Geometry, GltfError> {
    let mode = valid(&primitive.mode, "mode")?;
    let has_area = matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
    let Some(&positions) =
        primitive.attributes.get(&Valid(Semantic::Positions)).filter(|_| has_area)
    else {
        warn("it has no triangles: left out".into());
        return Ok(Geometry::default());
    };
    let quantised =
        document.root.extensions_used.iter().any(|name| name == "KHR_mesh_quantization");
    let allowed: &[_] = if quantised { &[F32, I8, U8, I16, U16] } else { &[F32] };
    let positions =
        document.floats(positions, allowed).map_err(|error| error.within("POSITION"))?;
    let attributes = Attributes { document, primitive, vertex_count: positions.len() };

    let normals = attributes.floats::<3>(Semantic::Normals, &[F32, I8, I16])?;
    let uvs =
        attributes.floats::<2>(Semantic::TexCoords(material.uv_set), &[F32, I8, U8, I16, U16])?;
    if uvs.is_none() && material.image.take().is_some() {
        warn(format!("it has no TEXCOORD_{} for its texture, which is left out", material.uv_set));
    }
    let colours = attributes.colours()?;
    let influences = match binding.rigid {
        true => vec![Influences::only(0); positions.len()],
        false => influences::read(&attributes, binding.nodes.len(), warn)?,
    };

    let vertex = |index: usize| {
        let vertex = Vertex {
            position: positions[index].into(),
            normal: normals
                .as_ref()
                .map_or(Vec3::ZERO, |all| Vec3::from(all[index]).normalize_or_zero()),
            uv: uvs.as_ref().map_or(Vec2::ZERO, |all| {
                material.uv_transform.transform_point2(all[index].into())
            }),
            colour: colours.as_ref().map_or(Vec3::ONE, |all| all[index].into()),
            influences: influences[index],
        };
        let vectors = [
            ("position", vertex.position),
            ("UV", vertex.uv.extend(0.0)),
            ("colour", vertex.colour),
        ];
        match vectors.into_iter().find(|&(_, vector)| !check::is_sane(vector)) {
            Some((what, _)) => {
                let problem = format!("its {what} is not finite, or is huge");
                Err(GltfError::invalid(format_args!("vertex {index}"), problem))
            }
            None => Ok(vertex),
        }
    };
    let geometry = weld(&attributes.triangles(mode)?, positions.len(), vertex)?;
    if geometry.triangles.is_empty() {
        warn("all its triangles are degenerate: left out".into());
    }
    Ok(geometry)
}

/// A primitive's accessors, each checked to have one element per vertex.
pub(super) struct Attributes<'a, 'file> {
    document: &'a Document<'file>,
    primitive: &'a Primitive,
    pub(super) vertex_count: usize,
}

impl Attributes<'_, '_> {
    pub(super) fn floats<const N: usize>(
        &self,
        semantic: Semantic,
        allowed: &[ComponentType],
    ) -> Result<Option<Vec<[f32; N]>>, GltfError> {
        self.read(semantic, |index| self.document.floats(index, allowed))
    }

    pub(super) fn integers<const N: usize>(
        &self,
        semantic: Semantic,
        allowed: &[ComponentType],
    ) -> Result<Option<Vec<[u32; N]>>, GltfError> {
        self.read(semantic, |index| self.whole_numbers(index, allowed))
    }

    fn read<T>(
        &self,
        semantic: Semantic,
        read: impl FnOnce(Index<Accessor>) -> Result<Vec<T>, GltfError>,
    ) -> Result<Option<Vec<T>>, GltfError> {
        let name = semantic.to_string();
        let Some(&index) = self.primitive.attributes.get(&Valid(semantic)) else { return Ok(None) };
        let elements = read(index).map_err(|error| error.within(&name))?;
        if elements.len() != self.vertex_count {
            let problem =
                format!("it has {} elements for {} vertices", elements.len(), self.vertex_count);
            return Err(GltfError::invalid(name, problem));
        }
        Ok(Some(elements))
    }

    fn whole_numbers<const N: usize>(
        &self,
        index: Index<Accessor>,
        allowed: &[ComponentType],
    ) -> Result<Vec<[u32; N]>, GltfError> {
        if item(&self.document.root.accessors, index, "accessors")?.normalized {
            let problem = "it holds indices, so it cannot be normalised";
            return Err(GltfError::invalid(format_args!("accessors[{index}]"), problem));
        }
        self.document.elements(index, allowed, |number| number as u32)
    }

    /// RGB or RGBA, without the alpha.
    fn colours(&self) -> Result<Option<Vec<[f32; 3]>>, GltfError> {
        self.read(Semantic::Colors(0), |index| {
            let accessor = item(&self.document.root.accessors, index, "accessors")?;
            let allowed: &[_] = if accessor.normalized { &[F32, U8, U16] } else { &[F32] };
            if accessor.type_ != Valid(Type::Vec4) {
                return self.document.floats(index, allowed);
            }
            let rgba = self.document.floats(index, allowed)?;
            Ok(rgba.into_iter().map(|[red, green, blue, _]| [red, green, blue]).collect())
        })
    }

    fn triangles(&self, mode: Mode) -> Result<Vec<[u32; 3]>, GltfError> {
        let corners = match self.primitive.indices {
            Some(index) => self
                .whole_numbers::<1>(index, &[U8, U16, U32])
                .map_err(|error| error.within("indices"))?
                .into_flattened(),
            None => (0..self.vertex_count as u32).collect(),
        };
        if let Some(vertex) = corners.iter().find(|&&vertex| vertex as usize >= self.vertex_count) {
            let problem = format!("{vertex} is out of range for {} vertices", self.vertex_count);
            return Err(GltfError::invalid("indices", problem));
        }
        let runs = corners.windows(3);
        match (mode, corners.as_chunks()) {
            (Mode::TriangleFan, _) => Ok(runs.map(|run| [corners[0], run[1], run[2]]).collect()),
            (Mode::TriangleStrip, _) => Ok(runs
                .enumerate()
                .map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]])
                .collect()),
            (_, (triangles, [])) => Ok(triangles.to_vec()),
            _ => {
                let problem = format!("{} corners do not make whole triangles", corners.len());
                Err(GltfError::invalid("indices", problem))
            }
        }
    }
}

/// Merges vertices that are alike in everything, so seams and creases stay. Drops the triangles
/// that have two corners in one place, and the vertices that no triangle uses.
fn weld(
    triangles: &[[u32; 3]],
    vertex_count: usize,
    vertex: impl Fn(usize) -> Result<Vertex, GltfError>,
) -> Result<Geometry, GltfError> {
    let mut welded = Geometry::default();
    let (mut by_bits, mut new_indices) = (HashMap::new(), vec![None; vertex_count]);
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| vertex(corner as usize));
        let corners = [a?, b?, c?];
        if (0..3).any(|i| corners[i].position == corners[(i + 1) % 3].position) {
            continue;
        }
        let triangle = [0, 1, 2].map(|i| {
            *new_indices[triangle[i] as usize].get_or_insert_with(|| {
                *by_bits.entry(corners[i].bits()).or_insert_with(|| {
                    welded.vertices.push(corners[i]);
                    welded.vertices.len() as u32 - 1
                })
            })
        });
        welded.triangles.push(triangle);
    }
    Ok(welded)
}

impl Vertex {
    fn bits(&self) -> impl Eq + core::hash::Hash + use<> {
        // Adding zero turns −0 into +0.
        let bits = |value: f32| (value + 0.0).to_bits();
        let vectors = [self.position, self.normal, self.uv.extend(0.0), self.colour];
        let Influences { joints, weights } = self.influences;
        (vectors.map(|vector| vector.to_array().map(bits)), joints, weights.map(bits))
    }
}
