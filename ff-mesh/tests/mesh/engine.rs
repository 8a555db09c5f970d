//! Primitives as an engine hands them over.
#![cfg(feature = "gltf")]

use ff_mesh::glam::{Affine3A, Vec3, Vec4};
use ff_mesh::{EngineMesh, EnginePrimitive, GltfError, GltfMesh, MorphDelta};

/// A rigid triangle on the second joint, and then a square of six loose vertices on the first.
fn meshes() -> EngineMesh {
    let (mut prop, mut square, mut whole) =
        (EnginePrimitive::default(), EnginePrimitive::default(), EngineMesh::default());
    (prop.mesh.positions, prop.mesh.triangles) =
        (vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]]);
    (prop.nodes, prop.inverse_binds) = (vec![1], vec![Affine3A::IDENTITY]);
    square.name = "square".into();
    square.mesh.positions = vec![Vec3::ZERO, Vec3::Z, Vec3::X, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z];
    square.mesh.triangles = vec![[0, 1, 2], [3, 4, 5]];
    (square.mesh.joints, square.mesh.weights) = (vec![[0; 4]; 6], vec![[2.0, 0.0, 0.0, 0.0]; 6]);
    (square.nodes, square.inverse_binds) = (vec![0], vec![Affine3A::IDENTITY]);
    square.morphs = vec![(0, vec![MorphDelta::new(5, Vec3::Y, Vec3::ZERO)])];
    square.base_colour = Vec4::new(0.5, 0.25, 1.0, 1.0);
    (whole.primitives, whole.morphs) = (vec![prop, square], vec![("smile".into(), 0.0)]);
    whole
}

fn assemble(meshes: EngineMesh) -> Result<GltfMesh, GltfError> {
    meshes.assemble(&[-1, 0], &[Affine3A::IDENTITY, Affine3A::from_translation(Vec3::Y * 3.0)])
}

#[test]
fn they_are_welded_given_normals_and_placed_with_the_skins_first() {
    let GltfMesh { mesh, parts, morphs, colours, .. } = assemble(meshes()).unwrap();
    assert_eq!(
        Vec::from_iter(parts.iter().map(|it| (it.vertices.clone(), it.is_rigid))),
        [(0..4, false), (4..7, true)]
    );
    assert_eq!(
        (mesh.normals[0], mesh.weights[0], mesh.positions[4]),
        (Vec3::Y, [1.0, 0.0, 0.0, 0.0], Vec3::Y * 3.0)
    );
    assert_eq!(
        (morphs.view().targets().next().unwrap()[0].vertex, colours[0]),
        (3, Vec3::new(0.5, 0.25, 1.0))
    );
}

#[test]
fn a_malformed_one_is_named() {
    type Damage = fn(&mut EnginePrimitive);
    let damages: [(&str, Damage); 9] = [
        ("attributes", |it| _ = it.mesh.weights.pop()),
        ("indices", |it| it.mesh.triangles[1][2] = 6),
        ("joints", |it| it.nodes[0] = 2),
        ("inverse bind", |it| it.inverse_binds.clear()),
        ("morph", |it| it.morphs[0].0 = 1),
        ("image", |it| it.image = Some(0)),
        ("vertex 2", |it| it.mesh.positions[2].x = f32::NAN),
        ("vertex 1", |it| it.mesh.joints[1][0] = 1),
        ("vertex 4", |it| it.mesh.weights[4][0] = -1.0),
    ];
    for (place, damage) in damages {
        let mut meshes = meshes();
        damage(&mut meshes.primitives[1]);
        let message = assemble(meshes).unwrap_err().to_string();
        assert!(message.contains("\"square\"") && message.contains(place), "{message}");
    }
    assert!(matches!(assemble(EngineMesh::default()), Err(GltfError::Unskinned)));
    assert!(meshes().assemble(&[1, -1], &[Affine3A::IDENTITY; 2]).is_err());
}
