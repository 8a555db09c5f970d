use ff_kinematics::glam::{Affine3A, Vec3};
use ff_kinematics::skeleton_lines;

use crate::body::assert_names;

#[test]
fn each_bone_runs_from_parent_to_child_and_a_fault_draws_nothing() {
    let mut model = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE].map(Affine3A::from_translation);
    let mut drawn = Vec::new();
    let mut draw = |parents: &[i16], model: &[Affine3A]| {
        skeleton_lines(parents, model, Vec3::ONE, |from, to, _| drawn.push((from, to)))
    };
    draw(&[-1, 0, -1, 0], &model).unwrap();
    assert_names(draw(&[-1, 0, 1], &model), "`model`");
    assert_names(draw(&[-1, 0, 1, 9], &model), "joint 3");
    model[2] = Affine3A::NAN;
    assert_names(draw(&[-1, 0, 1, 2], &model), "joint 2");
    assert_eq!(drawn, [(Vec3::X, Vec3::Y), (Vec3::X, Vec3::ONE)]);
}
