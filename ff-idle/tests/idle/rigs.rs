//! The default table, judged by what it does to a rig in model space.

use ff_idle::glam::{Affine3A, Mat3, Quat, Vec3};
use ff_idle::{BindingSettings, BindingTable, Channel, Error, Frame, Roles};
use proptest::prelude::*;

use crate::common::{MILLISECOND, director, seeded};

const DOG: [(&str, i16, [f32; 3]); 18] = [
    ("root", -1, [0.0, 0.0, 0.0]),
    ("hips", 0, [0.0, 0.4, -0.2]),
    ("spine", 1, [0.0, 0.42, 0.0]),
    ("chest", 2, [0.0, 0.4, 0.2]),
    ("neck", 3, [0.0, 0.45, 0.3]),
    ("head", 4, [0.0, 0.5, 0.4]),
    ("ear_l", 5, [0.05, 0.58, 0.4]),
    ("ear_r", 5, [-0.05, 0.58, 0.4]),
    ("lid_l", 5, [0.03, 0.52, 0.46]),
    ("lid_r", 5, [-0.03, 0.52, 0.46]),
    ("arm_l", 3, [0.08, 0.35, 0.2]),
    ("paw_l", 10, [0.08, 0.0, 0.2]),
    ("thigh_l", 1, [0.08, 0.35, -0.2]),
    ("foot_l", 12, [0.08, 0.0, -0.2]),
    ("tail1", 1, [0.0, 0.42, -0.3]),
    ("tail2", 14, [0.0, 0.42, -0.4]),
    ("tail3", 15, [0.0, 0.5, -0.45]),
    ("tail4", 16, [0.0, 0.6, -0.45]),
];

struct Rig {
    parents: [i16; 18],
    rest: Vec<Affine3A>,
    roles: Roles,
    settings: BindingSettings,
}

impl Rig {
    /// The dog in another space, with the given model-space axes for each joint.
    fn new(space: Mat3, axes: impl Fn(usize) -> Mat3) -> Self {
        let parents = DOG.map(|joint| joint.1);
        let place =
            |i: usize| Affine3A::from_mat3_translation(axes(i), space * Vec3::from(DOG[i].2));
        let settings = BindingSettings::default().with_up(space.y_axis).with_forward(space.z_axis);
        Self {
            parents,
            rest: (0..DOG.len()).map(place).collect(),
            roles: Roles::guess(DOG.map(|joint| joint.0), &parents).unwrap(),
            settings: settings.scaled(space.x_axis.length()),
        }
    }

    fn plain() -> Self {
        Self::new(Mat3::IDENTITY, |_| Mat3::IDENTITY)
    }

    fn table(&self) -> Result<BindingTable, Error> {
        BindingTable::for_rig(&self.parents, &self.rest, &self.roles, &self.settings)
    }

    /// What each joint does to the skin that it carries.
    fn skinning(&self, frame: &Frame) -> Vec<Affine3A> {
        let above = |pose: &[Affine3A], joint: usize| {
            usize::try_from(self.parents[joint]).map_or(Affine3A::IDENTITY, |parent| pose[parent])
        };
        let (mut scales, mut rotations, mut translations): (Vec<_>, Vec<_>, Vec<_>) = (0..DOG
            .len())
            .map(|i| {
                (above(&self.rest, i).inverse() * self.rest[i]).to_scale_rotation_translation()
            })
            .collect();
        self.table().unwrap().apply(frame, &mut translations, &mut rotations, &mut scales).unwrap();
        let mut pose = Vec::new();
        for i in 0..DOG.len() {
            let local =
                Affine3A::from_scale_rotation_translation(scales[i], rotations[i], translations[i]);
            pose.push(above(&pose, i) * local);
        }
        pose.iter().zip(&self.rest).map(|(posed, rest)| *posed * rest.inverse()).collect()
    }
}

fn only(channel: Channel) -> Frame {
    let mut frame = Frame::default();
    frame.set(channel, 1.0);
    frame
}

/// A frame with every channel in play, and the sideways ones multiplied by `side`.
fn busy(side: f32) -> Frame {
    let mut frame = Frame::default();
    for (index, &channel) in Channel::ALL.iter().enumerate() {
        let sideways = matches!(channel, Channel::ShiftSide | Channel::Tail | Channel::TailFollow);
        frame.set(channel, (1.0 - 0.05 * index as f32) * if sideways { side } else { 1.0 });
    }
    frame
}

#[test]
fn breathing_swells_the_trunk_and_nothing_else() {
    for (joint, skin) in DOG.iter().zip(Rig::plain().skinning(&only(Channel::Breath))) {
        let expected = match joint.0 {
            "chest" => 1.04,
            "spine" => 1.025,
            _ => 1.0,
        };
        let scale = skin.to_scale_rotation_translation().0;
        assert!(scale.abs_diff_eq(Vec3::splat(expected), 1e-6), "{}: {scale}", joint.0);
    }
}

#[test]
fn each_part_moves_the_way_that_it_should() {
    let rig = Rig::plain();
    let turned =
        |channel, joint: usize, v| rig.skinning(&only(channel))[joint].transform_vector3(v);
    assert!(
        turned(Channel::BlinkLeft, 8, Vec3::Z).abs_diff_eq(Vec3::new(0.0, -0.717, 0.697), 1e-3)
    );
    assert_eq!(turned(Channel::BlinkLeft, 9, Vec3::Z), Vec3::Z);
    assert!(
        turned(Channel::EarLeft, 6, Vec3::Z).x > 0.2
            && turned(Channel::EarRight, 7, Vec3::Z).x < -0.2
    );
    assert!(turned(Channel::EarLeft, 6, Vec3::Y).z < -0.2);
    assert!(
        turned(Channel::Tail, 14, -Vec3::Z).x > 0.1 && turned(Channel::Tail, 17, Vec3::Y).x > 0.2
    );
    assert!(
        turned(Channel::ShiftSide, 5, Vec3::Y).abs_diff_eq(Vec3::Y, 1e-3),
        "the head stays level"
    );
    let hips = Vec3::from(DOG[1].2);
    let moved = rig.skinning(&only(Channel::ShiftSide))[1].transform_point3(hips) - hips;
    assert!(moved.abs_diff_eq(Vec3::X * 0.012, 1e-6));
}

#[test]
fn centimetres_z_up_and_left_handed_give_the_mirrored_motion() {
    let unreal = Mat3::from_cols(-Vec3::Y, Vec3::Z, Vec3::X) * 100.0;
    assert!(unreal.determinant() < 0.0);
    let converted = Rig::new(unreal, |_| Mat3::IDENTITY).skinning(&busy(-1.0));
    let unreal = Affine3A::from_mat3(unreal);
    for (plain, converted) in Rig::plain().skinning(&busy(1.0)).into_iter().zip(converted) {
        assert!((unreal.inverse() * converted * unreal).abs_diff_eq(plain, 1e-5));
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn local_axes_scales_and_mirrored_joints_make_no_difference(
        joints in prop::array::uniform18((prop::array::uniform3(-3.0..3.0_f32), 0.01..10.0_f32, any::<bool>())),
    ) {
        let rig = Rig::new(Mat3::IDENTITY, |joint| {
            let (turn, scale, mirrored) = joints[joint];
            let scale = Vec3::new(if mirrored { -scale } else { scale }, scale, scale);
            Mat3::from_quat(Quat::from_scaled_axis(turn.into())) * Mat3::from_diagonal(scale)
        });
        for (plain, odd) in Rig::plain().skinning(&busy(1.0)).into_iter().zip(rig.skinning(&busy(1.0))) {
            prop_assert!(odd.abs_diff_eq(plain, 1e-4), "{odd} is not {plain}");
        }
    }

    #[test]
    fn any_roles_may_be_missing(keep: [bool; 6], tail_length in 0..=4_usize) {
        let mut rig = Rig::plain();
        let Roles { pelvis, chest, head, ear_left, lid_right, spine, tail, .. } = &mut rig.roles;
        for (role, keep) in [pelvis, chest, head, ear_left, lid_right].into_iter().zip(keep) {
            *role = role.filter(|_| keep);
        }
        spine.retain(|_| keep[5]);
        tail.truncate(tail_length);
        let frame = director(1).step(MILLISECOND).unwrap();
        prop_assert!(rig.skinning(&frame).iter().all(|skin| skin.abs_diff_eq(Affine3A::IDENTITY, 0.6)));
    }
}

#[test]
fn a_bad_rig_is_refused_with_its_cause() {
    let error = |spoil: fn(&mut Rig)| {
        let mut rig = Rig::plain();
        spoil(&mut rig);
        rig.table().unwrap_err()
    };
    assert_eq!(error(|rig| rig.parents[2] = 2), Error::InvalidParent { joint: 2, parent: 2 });
    assert_eq!(error(|rig| rig.parents[2] = -2), Error::InvalidParent { joint: 2, parent: -2 });
    assert_eq!(error(|rig| rig.rest[3] = Affine3A::NAN), Error::InvalidRestPose { joint: 3 });
    assert_eq!(error(|rig| rig.rest[0] = Affine3A::ZERO), Error::InvalidRestPose { joint: 0 });
    assert_eq!(
        error(|rig| rig.roles.tail.push(18)),
        Error::JointOutOfRange { joint: 18, joint_count: 18 }
    );
    assert_eq!(error(|rig| rig.settings.forward = Vec3::NEG_Y), Error::InvalidDirections);
    assert_eq!(error(|rig| rig.settings.up = Vec3::NAN), Error::InvalidDirections);
    assert!(matches!(
        error(|rig| rig.settings.size = 0.0),
        Error::SettingOutOfRange { name: "size", .. }
    ));
    assert!(matches!(error(|rig| rig.rest.clear()), Error::LengthMismatch { found: 0, .. }));
}
