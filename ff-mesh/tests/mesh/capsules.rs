//! Fitting and posing capsules.

use std::f32::consts::TAU;

use ff_mesh::glam::{Affine3A, Quat, Vec3};
use ff_mesh::{CapsuleSettings, Error, JointCapsule, Knot, Mesh, Sculpt, Shape, Skin};
use ff_mesh::{fit_capsules, pose_capsules};

use crate::common::{TO_CENTIMETRES, coarse, distance_to_segment, limb};

type Capsule = (Vec3, Vec3, f32);

fn posed(capsules: &[JointCapsule], pose: &[Affine3A]) -> Vec<Capsule> {
    let mut posed = vec![Capsule::default(); capsules.len()];
    pose_capsules(capsules, pose, &mut posed).unwrap();
    posed
}

fn fit(mesh: &Mesh, settings: &CapsuleSettings) -> Vec<JointCapsule> {
    fit_capsules(&Skin::bind(mesh.clone(), &[Affine3A::IDENTITY; 4]).unwrap(), settings).unwrap()
}

/// The share of the vertices that are inside a capsule.
fn swallowed(mesh: &Mesh, capsule: &JointCapsule) -> f32 {
    let inside = |p: &&Vec3| distance_to_segment(**p, capsule.start, capsule.end) < capsule.radius;
    mesh.positions.iter().filter(inside).count() as f32 / mesh.positions.len() as f32
}

fn assert_fits_limb(capsules: &[Capsule]) {
    assert_eq!(capsules.len(), 2);
    for (&(start, end, radius), tip) in capsules.iter().zip([Vec3::ZERO, Vec3::Y]) {
        assert!((0.095..=0.1).contains(&radius), "{radius}");
        assert!([start, end].iter().all(|&p| distance_to_segment(p, Vec3::ZERO, Vec3::Y) < 5e-3));
        assert!(distance_to_segment(tip, start, end) < 0.01);
        assert!(distance_to_segment(Vec3::Y * 0.5, start, end) < 0.05, "{start} to {end}");
        assert!(start.distance(end) < 0.65, "{start} to {end}");
    }
}

#[test]
fn a_limb_gets_its_own_capsules_back_through_any_bind() {
    let turn = Quat::from_scaled_axis(Vec3::new(1.0, 2.0, 0.5));
    let bind = |scale| Affine3A::from_scale_rotation_translation(scale, turn, Vec3::X);
    let pose = [Affine3A::NAN, bind(Vec3::splat(0.01)), bind(Vec3::new(1.0, -2.0, 3.0))];
    let skin = Skin::new(limb(), vec![pose[2].inverse(), pose[1].inverse()], vec![2, 1]).unwrap();
    let mut capsules = fit_capsules(&skin, &CapsuleSettings::default()).unwrap();
    assert_eq!(capsules.iter().map(|capsule| capsule.joint).collect::<Vec<_>>(), [1, 2]);
    capsules.reverse();
    assert_fits_limb(&posed(&capsules, &pose));
}

#[test]
fn centimetres_z_up_left_handed_match() {
    let mut mesh = limb();
    mesh.positions.iter_mut().for_each(|point| *point = TO_CENTIMETRES * *point);
    let back = Affine3A::from_mat3(TO_CENTIMETRES.inverse());
    assert_fits_limb(&posed(&fit(&mesh, &CapsuleSettings::default()), &[back; 2]));
}

#[test]
fn a_coarse_prism_is_fitted_to_its_faces() {
    let mut mesh = Mesh::default();
    for side in 0..6 {
        let spoke = Quat::from_rotation_y(TAU * side as f32 / 6.0) * Vec3::X * 10.0;
        mesh.positions.extend([spoke, spoke + Vec3::Y * 155.0]);
        let [a, b, c, d] = [0, 1, 2, 3].map(|step| (2 * side + step) % 12);
        mesh.triangles.extend([[a, c, b], [b, c, d]]);
    }
    (mesh.joints, mesh.weights) = (vec![[0; 4]; 12], vec![[0.25; 4]; 12]);
    let [capsule] = fit(&mesh, &CapsuleSettings::default())[..] else { panic!("not one capsule") };
    assert!((capsule.radius - 8.66).abs() < 0.3, "{capsule:?}");
    assert!(capsule.start.distance(capsule.end) > 135.0, "{capsule:?}");
}

#[test]
fn coverage_sets_how_much_skin_is_swallowed() {
    let lump = Shape::lump(Vec3::ZERO, Vec3::new(0.4, 0.2, 0.15), 0);
    let mesh = Sculpt::new().add(lump).fuse(&coarse()).unwrap();
    for coverage in [0.05, 0.5, 0.95] {
        let capsules = fit(&mesh, &CapsuleSettings::default().with_coverage(coverage));
        let share = swallowed(&mesh, &capsules[0]);
        assert!((share - coverage).abs() < 0.08, "{share} for {coverage}");
    }
}

#[test]
fn the_joints_that_own_most_come_first() {
    let knots = [(0.0, 0), (0.2, 1), (0.21, 2), (1.0, 3), (1.5, 3)];
    let tube = Shape::tube(&knots.map(|(y, joint)| Knot::new(Vec3::Y * y, 0.1, joint)));
    let mesh = Sculpt::new().add(tube).fuse(&coarse()).unwrap();
    let joints = |settings| fit(&mesh, &settings).iter().map(|c| c.joint).collect::<Vec<_>>();
    assert_eq!(joints(CapsuleSettings::default().with_min_share(0.05)), [0, 2, 3]);
    assert_eq!(joints(CapsuleSettings::default().with_max_capsules(2)), [2, 3]);
}

#[test]
fn meshes_without_volume_get_no_capsules() {
    let settings = CapsuleSettings::default();
    assert_eq!(fit(&Mesh::default(), &settings), []);
    for squash in [Vec3::ZERO, Vec3::Y, Vec3::ONE - Vec3::Z] {
        let mut mesh = limb();
        mesh.positions.iter_mut().for_each(|point| *point *= squash);
        assert_eq!(fit(&mesh, &settings), []);
    }
}

const UPRIGHT: JointCapsule =
    JointCapsule { joint: 0, start: Vec3::ZERO, end: Vec3::Y, radius: 1.0 };

#[test]
fn the_radius_follows_scale_across_the_axis() {
    let sphere = JointCapsule { end: Vec3::ZERO, ..UPRIGHT };
    for (capsule, scale, radius) in [
        (UPRIGHT, Vec3::splat(-3.0), 3.0),
        (UPRIGHT, Vec3::new(1.0, 5.0, 1.0), 1.0),
        (UPRIGHT, Vec3::new(1.0, 1.0, 4.0), 2.0),
        (UPRIGHT, Vec3::ZERO, 0.0),
        (sphere, Vec3::splat(2.0), 2.0),
    ] {
        let pose = Affine3A::from_scale_rotation_translation(scale, Quat::IDENTITY, Vec3::X);
        assert_eq!(posed(&[capsule], &[pose]), [(Vec3::X, Vec3::X + capsule.end * scale, radius)]);
    }
}

#[test]
fn posing_does_not_allocate_and_an_error_writes_nothing() {
    let mut out = [Capsule::default(); 2];
    let pose = [Affine3A::IDENTITY, Affine3A::NAN];
    let allocations = allocation_counter::measure(|| {
        for (bad, error) in [
            (JointCapsule { joint: 1, ..UPRIGHT }, Error::InvalidPose { joint: 1 }),
            (
                JointCapsule { joint: 2, ..UPRIGHT },
                Error::PoseTooShort { joint: 2, joint_count: 2 },
            ),
            (JointCapsule { radius: -1.0, ..UPRIGHT }, Error::InvalidCapsule { capsule: 1 }),
        ] {
            assert_eq!(pose_capsules(&[UPRIGHT, bad], &pose, &mut out), Err(error));
        }
        assert!(matches!(
            pose_capsules(&[UPRIGHT], &pose, &mut out),
            Err(Error::LengthMismatch { .. })
        ));
        assert_eq!(out, [Capsule::default(); 2]);
        pose_capsules(&[UPRIGHT; 2], &pose, &mut out).unwrap();
    });
    assert_eq!(allocations.count_total, 0);
    assert_eq!(out, [(Vec3::ZERO, Vec3::Y, 1.0); 2]);
}

#[test]
fn bad_settings_are_named() {
    let skin = Skin::bind(Mesh::default(), &[]).unwrap();
    let message = |settings| fit_capsules(&skin, &settings).unwrap_err().to_string();
    assert!(message(CapsuleSettings::default().with_coverage(0.0)).contains("coverage"));
    assert!(message(CapsuleSettings::default().with_min_share(f32::NAN)).contains("min_share"));
}
