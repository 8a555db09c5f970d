//! Joins a file's primitives into one mesh, with one list of skin joints.

use alloc::{format, vec, vec::Vec};

use glam::{Affine3A, Vec3};

use super::binding::{self, Binding};
use super::file::{Document, NodeTree};
use super::material::{self, Images, Material};
use super::primitive::{self, Geometry};
use super::{GltfError, GltfMesh, GltfPart, size};
use crate::{Mesh, Winding};

pub(super) fn read(document: &Document<'_>) -> Result<GltfMesh, GltfError> {
    let tree = NodeTree::new(&document.root)?;
    let rest = Rest::of(&tree);
    let mut model = GltfMesh {
        mesh: Mesh::default(),
        inverse_binds: Vec::new(),
        nodes: Vec::new(),
        colours: Vec::new(),
        parts: Vec::new(),
        images: Vec::new(),
        warnings: Vec::new(),
    };
    let mut images = Images::new();
    let bindings = binding::find(document, &tree, &mut model.warnings)?;
    if bindings.is_empty() {
        return Err(GltfError::Unskinned);
    }
    size::check_claims(&document.root, &bindings)?;
    for binding in &bindings {
        let mut pieces = Vec::new();
        for instance in &binding.instances {
            let (primitive, place) = (instance.primitive, &instance.place);
            let warn = &mut |warning| model.warnings.push(format!("{place}: {warning}"));
            let mut material = material::read(document, primitive.material, &mut images, warn)
                .map_err(|error| error.within(place))?;
            let geometry = primitive::read(document, primitive, binding, &mut material, warn)
                .map_err(|error| error.within(place))?;
            if !geometry.triangles.is_empty() {
                pieces.push(Piece { name: instance.name, material, geometry });
            }
        }
        add_binding(&mut model, binding, &pieces, &rest);
    }
    if model.parts.is_empty() {
        return Err(GltfError::invalid("meshes", "no skinned mesh has a triangle with any area"));
    }
    model.images = images.decoded;
    fill_normals(&mut model.mesh).map_err(|error| GltfError::invalid("the joined mesh", error))?;
    Ok(model)
}

struct Piece<'a> {
    name: &'a str,
    material: Material,
    geometry: Geometry,
}

/// Per node, with nothing animated.
struct Rest {
    to_scene: Vec<Affine3A>,
    depths: Vec<usize>,
}

impl Rest {
    fn of(tree: &NodeTree) -> Self {
        let mut rest = Self { to_scene: tree.locals.clone(), depths: vec![0; tree.order.len()] };
        for &node in &tree.order {
            if let Some(parent) = tree.parents[node] {
                rest.to_scene[node] = rest.to_scene[parent] * tree.locals[node];
                rest.depths[node] = rest.depths[parent] + 1;
            }
        }
        rest
    }

    /// From a skin's own bind space, which may be Z up or in other units, to the scene's.
    ///
    /// Moving the vertices by this, and the inverse bind matrices by its inverse, changes no skinned
    /// result. It goes by the topmost joint in use, as exporters leave unused ones unbound.
    fn placement(&self, binding: &Binding<'_>, pieces: &[Piece<'_>]) -> Affine3A {
        let vertices = pieces.iter().flat_map(|piece| &piece.geometry.vertices);
        let used = vertices.map(|vertex| usize::from(vertex.influences.joints[0]));
        let moderate = |matrix: Affine3A| matrix.to_cols_array().iter().all(|x| x.abs() < 1e8);
        used.min_by_key(|&joint| self.depths[binding.nodes[joint]])
            .map(|joint| self.to_scene[binding.nodes[joint]] * binding.inverse_binds[joint])
            .filter(|matrix| matrix.matrix3.determinant().is_normal())
            .filter(|&matrix| moderate(matrix) && moderate(matrix.inverse()))
            .unwrap_or(Affine3A::IDENTITY)
    }
}

fn add_binding(model: &mut GltfMesh, binding: &Binding<'_>, pieces: &[Piece<'_>], rest: &Rest) {
    let first_joint = model.nodes.len();
    let placement = rest.placement(binding, pieces);
    let inverse = placement.inverse();
    let mirrored = placement.matrix3.determinant() < 0.0;
    model.nodes.extend(&binding.nodes);
    model.inverse_binds.extend(binding.inverse_binds.iter().map(|&bind| bind * inverse));

    for Piece { name, material, geometry } in pieces {
        let mesh = &mut model.mesh;
        let (first_vertex, first_triangle) = (mesh.positions.len(), mesh.triangles.len());
        for vertex in &geometry.vertices {
            mesh.positions.push(placement.transform_point3(vertex.position));
            mesh.normals.push((inverse.matrix3.transpose() * vertex.normal).normalize_or_zero());
            mesh.uvs.push(vertex.uv);
            mesh.joints.push(vertex.influences.joints.map(|joint| joint + first_joint as u16));
            mesh.weights.push(vertex.influences.weights);
            model.colours.push(vertex.colour.max(Vec3::ZERO) * material.base_colour);
        }
        mesh.triangles.extend(geometry.triangles.iter().map(|&[a, b, c]| {
            if mirrored { [a, c, b] } else { [a, b, c] }.map(|vertex| vertex + first_vertex as u32)
        }));
        model.parts.push(GltfPart {
            name: name.chars().take(256).collect(),
            material_name: material.name.clone(),
            vertices: first_vertex..mesh.positions.len(),
            triangles: first_triangle..mesh.triangles.len(),
            base_colour: material.base_colour,
            image: material.image,
            sampler: material.sampler,
            roughness: material.roughness,
            double_sided: material.double_sided,
        });
    }
}

/// Derives the normals that are zero. Doing so on the joined mesh hides the seams between parts.
fn fill_normals(mesh: &mut Mesh) -> Result<(), crate::Error> {
    if !mesh.normals.contains(&Vec3::ZERO) {
        return mesh.validate();
    }
    let given = core::mem::take(&mut mesh.normals);
    mesh.derive_normals(Winding::CounterClockwise)?;
    for (normal, given) in mesh.normals.iter_mut().zip(given) {
        if given != Vec3::ZERO {
            *normal = given;
        }
    }
    Ok(())
}
