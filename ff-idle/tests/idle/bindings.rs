//! Tables written row by row.

use ff_idle::glam::{Quat, Vec3};
use ff_idle::{Binding, BindingTable, Channel, Error, Frame, Source};

use crate::common::director;

#[test]
fn each_effect_matches_plain_glam_and_other_joints_are_untouched() {
    let (axis, offset) = (Vec3::new(1.0, 2.0, -2.0), Vec3::new(0.1, 0.2, 0.3));
    let bindings = [
        Binding::rotation(Channel::EarLeft, 1, axis, 6.0),
        Binding::rotation(Source::TailAt(0.5), 1, Vec3::Y, 0.3),
        Binding::translation(Channel::EarLeft, 1, offset),
        Binding::scale(Channel::Breath, 1, Vec3::new(0.2, 0.0, -0.2)),
    ];
    let table = BindingTable::new(bindings, 2).unwrap();
    for value in [-8.0, -0.25, 0.0, 0.5, 8.0] {
        let (mut frame, rest) = (director(1).frame(), Quat::from_rotation_x(1.0));
        frame.set(Channel::EarLeft, value);
        frame.set(Channel::Breath, 0.5);
        let (mut translations, mut rotations, mut scales) =
            ([Vec3::X; 2], [rest; 2], [Vec3::splat(2.0); 2]);
        table.apply(&frame, &mut translations, &mut rotations, &mut scales).unwrap();

        let turned = rest
            * Quat::from_axis_angle(axis / 3.0, 6.0 * value)
            * Quat::from_rotation_y(0.3 * frame.tail_at(0.5));
        assert!(rotations[1].abs_diff_eq(turned, 2e-6));
        assert_eq!(translations[1], Vec3::X + offset * value);
        assert!(scales[1].abs_diff_eq(Vec3::new(2.2, 2.0, 2.0 / 1.1), 1e-6));
        assert_eq!((translations[0], rotations[0], scales[0]), (Vec3::X, rest, Vec3::splat(2.0)));

        let mut unscaled = [rest; 2];
        table.apply(&frame, &mut translations, &mut unscaled, &mut []).unwrap();
        assert_eq!(unscaled, rotations);
    }
}

#[test]
fn a_bad_binding_is_named() {
    let good = Binding::scale(Channel::Breath, 0, Vec3::ONE);
    for bad in [
        Binding::rotation(Channel::Tail, 1, Vec3::ZERO, 1.0),
        Binding::rotation(Channel::Tail, 1, Vec3::NAN, 1.0),
        Binding::rotation(Channel::Tail, 1, Vec3::MAX, 1.0),
        Binding::rotation(Channel::Tail, 1, Vec3::X, 45.0),
        Binding::rotation(Channel::Tail, 1, Vec3::X, f32::NAN),
        Binding::rotation(Source::TailAt(1.5), 1, Vec3::X, 1.0),
        Binding::rotation(Source::TailAt(f32::NAN), 1, Vec3::X, 1.0),
        Binding::translation(Channel::Tail, 1, Vec3::INFINITY),
        Binding::scale(Channel::Tail, 1, Vec3::new(0.0, f32::NAN, 0.0)),
    ] {
        let error = BindingTable::new([good, bad], 2).unwrap_err();
        assert!(error.to_string().starts_with("binding 1, on joint 1: "), "{error}");
    }
    assert_eq!(
        BindingTable::new([good], 0),
        Err(Error::JointOutOfRange { joint: 0, joint_count: 0 })
    );
}

#[test]
fn a_bad_pose_is_refused_before_anything_moves() {
    let bindings = [0, 1].map(|joint| Binding::translation(Channel::Breath, joint, Vec3::X));
    let (table, mut frame) = (BindingTable::new(bindings, 2).unwrap(), Frame::default());
    frame.set(Channel::Breath, 1.0);
    let (mut translations, mut rotations) = ([Vec3::ZERO; 2], [Quat::IDENTITY; 2]);
    let mismatch = |name, length| Err(Error::LengthMismatch { name, expected: 2, found: length });

    assert_eq!(table.apply(&frame, &mut [], &mut rotations, &mut []), mismatch("translations", 0));
    let mut apply = |rotations: &mut [Quat], scales: &mut [Vec3]| {
        table.apply(&frame, &mut translations, rotations, scales)
    };
    assert_eq!(apply(&mut [Quat::IDENTITY; 3], &mut []), mismatch("rotations", 3));
    assert_eq!(apply(&mut rotations, &mut [Vec3::ONE]), mismatch("scales", 1));
    assert_eq!(
        apply(&mut [Quat::IDENTITY, Quat::NAN], &mut []),
        Err(Error::InvalidPose { joint: 1 })
    );
    assert_eq!(
        apply(&mut rotations, &mut [Vec3::ONE, Vec3::MAX]),
        Err(Error::InvalidPose { joint: 1 })
    );
    assert_eq!(apply(&mut rotations, &mut []), Ok(()));
    assert_eq!(translations, [Vec3::X; 2]);
}
