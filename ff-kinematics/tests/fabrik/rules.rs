//! The rules that every Furfiend crate keeps.

use ff_kinematics::IkPose;

use crate::common::*;

/// Wanders in and out of the arm's reach.
fn wander(frame: usize) -> Vec3 {
    let time = frame as f32 * 0.01;
    vec3(1.0 + 1.5 * (2.0 * time).cos(), 1.5 * (3.0 * time).sin(), 0.9 + 0.2 * time.sin())
}

#[test]
fn building_solving_and_drawing_do_not_allocate() {
    let counted = allocation_counter::measure(|| {
        let bones = arm().map(|joint| Bone::new(Vec3::X, 1.0, joint));
        let mut chains = Chains::from_bones(Vec3::ZERO, &bones).unwrap();
        chains.add_chain(Base::Branch(Socket::End { chain: 0, bone: 0 }), &bones).unwrap();
        let mut figure = Figure::new(chains);

        let (parents, mut model) = ([-1, 0, 1], [Affine3A::IDENTITY; 3]);
        let (mut translations, mut rotations) = ([Vec3::X; 3], [Quat::IDENTITY; 3]);
        let mut pose =
            IkPose::new(&parents, &mut translations, &mut rotations, &[], &mut model).unwrap();
        let skeleton = SkeletonChains::<2>::new(&parents, pose.model(), 0, &[2]).unwrap();
        let mut state = SkeletonState::default();
        for frame in 0..200 {
            figure.solve(wander(frame));
            figure
                .posture
                .debug_lines(&figure.chains, |from, _, _| assert!(from.is_finite()))
                .unwrap();
            state
                .solve(&skeleton, &[Some(wander(frame))], 1.0, &figure.settings, &mut pose)
                .unwrap();
        }
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn a_snapshot_replays() {
    let mut figure = Figure::straight(&arm());
    for start in (0..400).step_by(40) {
        let mut copy = figure.clone();
        #[cfg(feature = "serde")]
        {
            let saved = serde_json::to_string(&figure.posture).unwrap();
            copy.posture = serde_json::from_str(&saved).unwrap();
        }
        let play = |figure: &mut Figure| -> Vec<_> {
            (start..start + 40).map(|frame| (figure.solve(wander(frame)), figure.bones())).collect()
        };
        assert_eq!(play(&mut figure), play(&mut copy));
    }
}

#[test]
fn centimetres_with_z_up_and_left_handed_axes_give_the_matching_pose() {
    let convert = |point: Vec3| vec3(point.x, point.z, point.y) * 100.0;
    // An axis of rotation changes sign in a mirror.
    let elbow = Joint::hinge(-convert(Vec3::Z), Vec3::X, 0.0..=2.5);
    for (joints, mirrored) in
        [(arm(), [arm()[0], elbow, arm()[2]]), ([Joint::FREE; 3], [Joint::FREE; 3])]
    {
        let mut plain = Figure::straight(&joints);
        let mut other = Figure::of(&mirrored.map(|joint| Bone::new(Vec3::X, 100.0, joint)));
        other.settings = other.settings.scaled(100.0);
        for frame in 0..100 {
            let target = vec3(1.8, 1.0, 0.5) + heading(frame as f32 * 3.0) * 0.4;
            assert!(plain.solve(target).arrived && other.solve(convert(target)).arrived);
            for (other, plain) in other.bones().iter().zip(plain.bones()) {
                assert_near(other.end, convert(plain.end), 0.2);
            }
        }
    }
}
