//! A groom on the same surface as other importers have it.

use ff_strands::glam::{Affine3A, Vec3};
use ff_strands::{Error, FurInput, Groom};

use crate::scene::{BALL_RADIUS, FRAME, Scene, furthest, small};
use crate::shapes::Shape;

/// The same surface, split, with its triangles reversed in order and each turned or flipped.
fn shuffled(shape: &Shape) -> Shape {
    let mut shape = shape.clone();
    shape.triangles.reverse();
    for (index, triangle) in shape.triangles.iter_mut().enumerate() {
        triangle.rotate_left(index % 3);
        triangle.swap(0, usize::from(index % 5 == 0));
    }
    shape.unindexed()
}

fn after_wind(shape: Shape, groom: Groom, pose: Affine3A) -> Vec<Vec3> {
    let mut scene = Scene::with_groom(shape.transformed(pose), groom);
    scene.settings.wind = Vec3::X * 4.0;
    scene.run(0.2, FRAME);
    scene.fur.points().to_vec()
}

#[test]
fn a_rebound_groom_moves_as_it_did_on_split_or_welded_vertices_and_beside_other_triangles() {
    let Scene { shape, groom, .. } = Scene::ball(small());
    let split = Shape::sheet(1.0, 3)
        .transformed(Affine3A::from_translation(Vec3::ONE))
        .join(&shuffled(&shape));
    let on_split = groom.rebind(&split.positions, &split.triangles).unwrap();
    let back = Groom::from_bytes(on_split.as_bytes())
        .unwrap()
        .rebind(&shape.positions, &shape.triangles)
        .unwrap();
    assert_eq!(on_split.view().rest_positions(), split.positions);
    for pose in [Affine3A::from_rotation_z(1.0), Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0))] {
        let wanted = after_wind(shape.clone(), groom.clone(), pose);
        assert!(furthest(&after_wind(split.clone(), on_split.clone(), pose), &wanted) < 1e-5);
        assert!(furthest(&after_wind(shape.clone(), back.clone(), pose), &wanted) < 1e-5);
    }
}

#[test]
fn vertices_that_share_a_place_are_told_apart_by_their_triangles() {
    // Two sheets meet along an edge, as closed lips do, and then part.
    let sheets = |gap: f32| {
        let sheet = |x| Shape::sheet(1.0, 2).transformed(Affine3A::from_translation(Vec3::X * x));
        sheet(0.0).join(&sheet(1.0 + gap))
    };
    let Scene { groom, .. } = Scene::new(sheets(0.0), small());
    let closed = shuffled(&sheets(0.0));
    let rebound = groom.rebind(&closed.positions, &closed.triangles).unwrap();
    let [ours, wanted] = [(shuffled(&sheets(0.5)), rebound), (sheets(0.5), groom)];
    let [ours, wanted] =
        [ours, wanted].map(|(shape, groom)| after_wind(shape, groom, Affine3A::IDENTITY));
    assert!(furthest(&ours, &wanted) < 1e-5);
}

#[test]
fn quantised_vertices_fit_and_another_surface_is_refused() {
    let Scene { shape, groom, .. } = Scene::ball(small());
    let step = 2.0 * BALL_RADIUS / 16_383.0;
    let rounded = Vec::from_iter(shape.positions.iter().map(|at| (at / step).round() * step));
    assert!(groom.rebind(&rounded, &shape.triangles).is_ok());

    let larger = shape.transformed(Affine3A::from_scale(Vec3::splat(1.01)));
    let error = groom.rebind(&larger.positions, &larger.triangles).unwrap_err();
    assert!(
        matches!(error, Error::OtherSurface { .. })
            && error.to_string().contains("another surface")
    );
    assert!(matches!(groom.rebind(&[], &[]), Err(Error::OtherSurface { .. })));
    assert!(matches!(
        groom.rebind(&[Vec3::splat(1e9)], &[[0; 3]]),
        Err(Error::OtherSurface { .. })
    ));
    assert!(matches!(
        groom.rebind(&shape.positions[..3], &shape.triangles),
        Err(Error::VertexOutOfRange { .. })
    ));
    assert!(matches!(groom.rebind(&[Vec3::NAN], &[]), Err(Error::InvalidVertex { vertex: 0, .. })));
}

#[test]
fn other_capsules_leave_the_coat_as_if_it_had_been_grown_with_them() {
    let shape = Shape::ball(Vec3::ZERO, BALL_RADIUS, 8);
    // The new capsule lies against the skin, in the fur, as a thigh does against a belly.
    let (old, new) =
        ([(Vec3::ZERO, Vec3::Y * 0.05, 0.09); 3], vec![(Vec3::X * 0.2, Vec3::X * 0.3, 0.099)]);
    let far = [(Vec3::X * 9.0, Vec3::X * 9.0, 0.1)];
    let grown = |capsules| Groom::grow(&shape.skin().with_capsules(capsules), &small()).unwrap();
    let refitted = grown(&old)
        .with_capsules(&FurInput::new(&shape.positions, &shape.normals).with_capsules(&new));
    let [ours, wanted, unfitted] = [refitted.unwrap(), grown(&new), grown(&far)].map(|groom| {
        let mut scene = Scene::new(shape.clone(), small());
        (scene.groom, scene.capsules) = (groom, new.clone());
        scene.run(0.3, FRAME);
        scene.fur.points().to_vec()
    });
    let [miss, unfitted_miss] = [ours, unfitted].map(|points| furthest(&points, &wanted));
    assert!(miss < 1e-4 && unfitted_miss > 3e-3, "{miss}, against {unfitted_miss}");
}
