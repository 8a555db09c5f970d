//! Welding, normals, joining and validation.

use ff_mesh::glam::{Vec2, Vec3};
use ff_mesh::{Error, Mesh, Winding};

use crate::common::{TO_CENTIMETRES, corners, genus, limb};

/// A cube from −1 to 1 as 36 loose vertices, each face with its own UVs.
fn loose_cube() -> Mesh {
    let mut mesh = Mesh::default();
    for (face, normal) in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).enumerate() {
        let across = Vec3::new(normal.y, normal.z, normal.x);
        for (u, v) in [(-1., -1.), (1., -1.), (1., 1.), (-1., -1.), (1., 1.), (-1., 1.)] {
            mesh.positions.push(normal + across * u + normal.cross(across) * v);
            mesh.uvs.push(Vec2::new(u + 3.0 * face as f32, v));
        }
    }
    mesh.triangles =
        (0..12).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner)).collect();
    mesh
}

fn assert_normals_point_from_the_centre(mesh: &Mesh) {
    for (position, normal) in mesh.positions.iter().zip(&mesh.normals) {
        assert!(normal.abs_diff_eq(position.normalize(), 1e-5), "{normal} at {position}");
    }
    assert_eq!(mesh.normals.len(), mesh.positions.len());
}

#[test]
fn welding_keeps_seams_and_normals_are_smooth_across_them() {
    let mut mesh = loose_cube();
    mesh.weld(0.0).unwrap();
    assert_eq!(mesh.positions.len(), 24);
    assert!(corners(&mesh).eq(corners(&loose_cube())));
    mesh.derive_normals(Winding::CounterClockwise).unwrap();
    assert_normals_point_from_the_centre(&mesh);
}

#[test]
fn welding_closes_cracks_within_the_tolerance_only() {
    let mut cracked = Mesh { uvs: Vec::new(), ..loose_cube() };
    for (index, position) in cracked.positions.iter_mut().enumerate() {
        *position += 1e-5 * (index as f32 - 18.0);
    }
    let mut exact = cracked.clone();
    exact.weld(1e-6).unwrap();
    assert_eq!(exact.positions.len(), 36);
    cracked.weld(1e-3).unwrap();
    assert_eq!((cracked.positions.len(), genus(&cracked)), (8, 0));
}

#[test]
fn welding_compares_influences_and_not_their_slots() {
    let mut mesh = Mesh { uvs: Vec::new(), ..loose_cube() };
    (mesh.joints, mesh.weights) = (0..36)
        .map(|n| match n % 2 {
            0 => ([1, 2, n, 0], [0.25, 0.75, 0.0, 0.0]),
            _ => ([9, 2, 1, 0], [0.0, 0.75, 0.25, 0.0]),
        })
        .unzip();
    mesh.weights[0] = [1.0, 0.0, 0.0, 0.0];
    mesh.weld(0.0).unwrap();
    assert_eq!(mesh.positions.len(), 9);
}

#[test]
fn degenerate_triangles_do_not_bend_normals() {
    let mut mesh = loose_cube();
    mesh.positions.push(mesh.positions[0].midpoint(mesh.positions[1]));
    mesh.uvs.push(Vec2::ZERO);
    mesh.triangles.extend([[0, 0, 0], [0, 3, 1], [0, 36, 1]]);
    mesh.derive_normals(Winding::CounterClockwise).unwrap();
    assert!(mesh.normals[36].is_normalized());
    mesh.triangles.pop();
    mesh.weld(0.0).unwrap();
    assert_eq!(mesh.triangles.len(), 12);
    assert_normals_point_from_the_centre(&mesh);
}

#[test]
fn each_side_of_a_sheet_keeps_its_normal() {
    let positions = [Vec3::ZERO, Vec3::X, Vec3::Y].repeat(2);
    let mut mesh = Mesh { positions, triangles: vec![[0, 1, 2], [5, 4, 3]], ..Mesh::default() };
    mesh.derive_normals(Winding::CounterClockwise).unwrap();
    assert_eq!(mesh.normals, [[Vec3::Z; 3], [-Vec3::Z; 3]].concat());
}

#[test]
fn normals_point_outward_in_mirrored_space_at_any_size() {
    for scale in [1e-12, 1.0, 1e9] {
        let mut mesh = loose_cube();
        mesh.positions.iter_mut().for_each(|p| *p = TO_CENTIMETRES * *p * scale);
        mesh.derive_normals(Winding::Clockwise).unwrap();
        assert_normals_point_from_the_centre(&mesh);
    }
}

#[test]
fn appending_shifts_indices_and_fills_in_uvs() {
    let mut moved = Mesh { uvs: Vec::new(), ..loose_cube() };
    moved.positions.iter_mut().for_each(|position| position.x += 5.0);
    let mut both = Mesh::default();
    assert_eq!(both.bounds(), None);
    both.append(&moved).unwrap();
    both.append(&loose_cube()).unwrap();
    both.validate().unwrap();
    assert!(corners(&both).eq(corners(&moved).chain(corners(&loose_cube()))));
    assert_eq!(both.uvs, [vec![Vec2::ZERO; 36], loose_cube().uvs].concat());
    assert_eq!(both.bounds(), Some((Vec3::NEG_ONE, Vec3::new(6.0, 1.0, 1.0))));

    let before = both.clone();
    assert_eq!(both.append(&limb()), Err(Error::MissingAttribute { name: "normals" }));
    assert_eq!(both, before);
}

#[test]
fn a_bad_mesh_is_refused_by_name_everywhere() {
    let check = |spoil: fn(&mut Mesh), message: &str| {
        let mut mesh = loose_cube();
        spoil(&mut mesh);
        let error = mesh.validate().unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(mesh.weld(0.0), Err(error.clone()));
        assert_eq!(mesh.derive_normals(Winding::Clockwise), Err(error.clone()));
        assert_eq!(Mesh::default().append(&mesh), Err(error.clone()));
        assert_eq!(mesh.append(&loose_cube()), Err(error));
        assert_eq!((mesh.positions.len(), mesh.normals.len()), (36, 0));
    };
    check(|mesh| mesh.positions[7].y = f32::NAN, "position of vertex 7");
    check(|mesh| mesh.positions[8].z = 1e30, "position of vertex 8");
    check(|mesh| mesh.uvs[3].x = f32::INFINITY, "UV of vertex 3");
    check(|mesh| mesh.triangles[5][1] = 36, "triangle 5 names vertex 36");
    check(|mesh| mesh.uvs.truncate(35), "UVs is 35, but must be 36");
    check(|mesh| mesh.joints = vec![[0; 4]; 36], "weights is 0");
    assert!(matches!(loose_cube().weld(f32::NAN), Err(Error::InvalidInput { .. })));
}

#[test]
fn reordering_groups_the_joints_and_keeps_the_morphed_and_skinned_surface() {
    use ff_mesh::glam::Affine3A;
    use ff_mesh::{MorphDelta, Morphs, Skin, SkinnedSurface};

    let mut mesh = limb();
    // Neighbours follow different joints, which is the slowest order.
    for (vertex, joints) in mesh.joints.iter_mut().enumerate() {
        *joints = joints.map(|joint| joint + 3 * (vertex % 5) as u16);
    }
    let mut morphs = Morphs::default();
    morphs
        .push("", 0.0, &[1, 7, 20].map(|vertex| MorphDelta::new(vertex, Vec3::Y, Vec3::X)))
        .unwrap();
    let skinned = |mesh: &Mesh, morphs: &Morphs| {
        let skin = Skin::bind(mesh.clone(), &[Affine3A::IDENTITY; 20]).unwrap();
        let mut surface = SkinnedSurface::new(&skin);
        surface
            .update(
                &skin,
                &Vec::from_iter((0..20).map(|joint| Affine3A::from_rotation_x(0.1 * joint as f32))),
            )
            .unwrap();
        surface.morph(&skin, morphs, &[0.5]).unwrap();
        let corner =
            |&vertex: &u32| [surface.positions(), surface.normals()].map(|it| it[vertex as usize]);
        (
            Vec::from_iter(mesh.triangles.as_flattened().iter().map(corner)),
            skin.view().source().table_len(),
        )
    };
    let mut sorted = mesh.clone();
    let order = sorted.reorder_for_skinning().unwrap();
    let (before, after) =
        (skinned(&mesh, &morphs), skinned(&sorted, &morphs.reordered(&order).unwrap()));
    assert!(
        before.0 == after.0 && 3 * after.1 < 2 * before.1,
        "{} words from {}",
        after.1,
        before.1
    );
    assert!(morphs.reordered(&order[1..]).is_err() && morphs.reordered(&[0]).is_err());
}
