//! Ragdolls with default settings, on the cat, the Fox and CesiumMan.

use std::time::Duration;

use clap::Parser;
use ff_kinematics::physical::*;
use glam::{Affine3A, Quat, Vec3};
use xtask::character::{Character, Controls};
use xtask::model::{self, Model};
use xtask::{cat, data, render};

const FRAME: Duration = Duration::from_nanos(16_666_667);

struct Subject<'a> {
    model: &'a Model,
    character: Character,
    controls: Controls,
    ragdoll: Ragdoll,
    state: PhysicalState,
    pose: Vec<Affine3A>,
}

impl<'a> Subject<'a> {
    fn new(model: &'a Model, controls: Controls, profile: Profile) -> Self {
        let joints = model.capsules.iter().map(|capsule| capsule.joint);
        let capsules = joints.zip(model.resting_capsules().unwrap());
        let (parents, settings) = (model.skeleton.parents(), RagdollSettings::default());
        let ragdoll = Ragdoll::new(parents, &model.rest, capsules, &settings).unwrap();
        let mut state = PhysicalState::new(ragdoll.view());
        state.set_profile(ragdoll.view(), profile).unwrap();
        let character = Character::bare(model, 1).unwrap();
        Self { model, character, controls, ragdoll, state, pose: model.rest.clone() }
    }

    /// Steps, checks that no bone has stretched, and returns how far the pose is from the animation.
    fn step(&mut self) -> f32 {
        let (view, metre) = (self.ragdoll.view(), self.model.units_per_metre());
        self.character.animate(self.model, &self.controls, FRAME).unwrap();
        let animated = &self.character.model_pose;
        let input = PhysicalInput::new(animated).with_ground(Some((Vec3::ZERO, Vec3::Y)));
        let (settings, mut scratch) =
            (PhysicalSettings::default().scaled(metre), self.ragdoll.scratch());
        self.state.step(view, &settings, &input, FRAME, &mut self.pose, &mut scratch).unwrap();

        for (joint, &parent) in self.model.skeleton.parents().iter().enumerate() {
            let Some(parent) = usize::try_from(parent).ok().filter(|&p| view.body_of(p).is_some())
            else {
                continue;
            };
            let length =
                |pose: &[Affine3A]| pose[joint].translation.distance(pose[parent].translation);
            assert!((length(&self.pose) - length(animated)).abs() < 1e-4 * metre);
        }
        let moved =
            self.pose.iter().zip(animated).map(|(a, b)| a.translation.distance(b.translation));
        moved.fold(0.0, f32::max) / metre
    }

    /// The widest joint gap in metres, and the most degrees beyond a limit.
    fn faults(&self) -> (f32, f32) {
        let view = self.ragdoll.view();
        let (bodies, motions) = (view.bodies(), self.state.motions(view).collect::<Vec<_>>());
        let (mut gap, mut excess) = (0f32, 0f32);
        for (index, body) in bodies.iter().enumerate() {
            let Some(parent) = body.parent() else { continue };
            let joint = Vec3::from(self.model.rest[body.joint].translation);
            let seen = |by: usize| {
                motions[by].position + motions[by].rotation * (joint - bodies[by].centre())
            };
            gap = gap.max(seen(index).distance(seen(parent)));
            let (axis, swing, [low, high]) = match body.limit {
                Limit::Ball { axis, swing, twist } => (axis, swing, twist),
                Limit::Hinge { axis, range } => (axis, 0.0, range),
                _ => continue,
            };
            let relative = motions[parent].rotation.inverse() * motions[index].rotation;
            let twist = Quat::from_rotation_arc(axis, relative * axis).inverse() * relative;
            let twist = 2.0 * (twist.xyz().dot(axis) / twist.w).atan();
            excess = excess
                .max(axis.angle_between(relative * axis) - swing)
                .max(low - twist)
                .max(twist - high);
        }
        (gap / self.model.units_per_metre(), excess.to_degrees())
    }

    fn shove(&self, velocity: Vec3) -> Hit {
        let view = self.ragdoll.view();
        let trunk = view.bodies().iter().max_by(|a, b| a.mass.total_cmp(&b.mass)).unwrap();
        Hit::new(trunk.joint, trunk.centre(), velocity * view.mass() * self.model.units_per_metre())
    }
}

fn check_fall(model: &Model) {
    let metre = model.units_per_metre();
    for push in [Vec3::ZERO, Vec3::X, Vec3::NEG_Z, Vec3::new(-1.0, 2.0, 0.5)] {
        let still = Controls { idle: false, ..Controls::default() };
        let mut subject = Subject::new(model, still, Profile::Ragdoll);
        let Hit { joint, point, impulse, .. } = subject.shove(push);
        subject.state.apply_impulse(subject.ragdoll.view(), joint, point, impulse).unwrap();
        for frame in 0..600 {
            subject.step();
            let (gap, excess) = subject.faults();
            assert!(
                gap < 0.005 && excess < 3.0,
                "{gap} m and {excess}° in frame {frame} after {push}"
            );
        }
        assert!(subject.state.is_asleep(), "it still moves after {push}");
        let view = subject.ragdoll.view();
        assert_eq!(view.bodies().iter().filter(|body| body.parent().is_none()).count(), 1);
        let (mut lowest, mut height) = (f32::MAX, 0.0);
        for (body, motion) in view.bodies().iter().zip(subject.state.motions(view)) {
            let half = motion.rotation * (body.capsule.1 - body.centre());
            lowest = lowest.min(motion.position.y - half.y.abs() - body.capsule.2);
            height += motion.position.y * body.mass / view.mass();
        }
        assert!(
            lowest.abs() < 0.002 * metre && height < 0.35 * metre,
            "{lowest} and {height} after {push}"
        );
    }
}

fn check_hit_and_secondary_motion(model: &Model) {
    let controls = Controls { clip: model.clips.len().checked_sub(1), ..Controls::default() };
    let mut struck = Subject::new(model, controls, Profile::Animated);
    assert!((0..10).all(|_| struck.step() == 0.0));
    struck.state.hit(struck.ragdoll.view(), &struck.shove(Vec3::X)).unwrap();
    let flinch = (0..150).map(|_| struck.step()).fold(0.0, f32::max);
    assert!((0.05..0.7).contains(&flinch), "it flinched {flinch} m");
    assert_eq!(struck.pose, struck.character.model_pose);

    let mut light = Subject::new(model, controls, Profile::SecondaryMotion);
    let lag = (0..180).map(|_| light.step()).skip(30).sum::<f32>() / 150.0;
    assert!(lag > 0.0 && lag < 0.1, "it lags by {lag} m");
}

#[test]
fn the_cat_works_untuned() {
    let cat = cat::build(None).unwrap();
    check_fall(&cat);
    check_hit_and_secondary_motion(&cat);

    let tail = cat::Bone::Tail(0).joint();
    let mut subject = Subject::new(&cat, Controls::default(), Profile::BelowBone(tail));
    let droop = (0..120).map(|_| subject.step()).fold(0.0, f32::max);
    assert!((0.01..0.5).contains(&droop), "the tail drooped {droop} m");
    for joint in (0..cat.rest.len()).filter(|&joint| !cat.is_below(joint, tail)) {
        assert_eq!(subject.pose[joint], subject.character.model_pose[joint]);
    }
}

fn check_file(name: &str) {
    let Some(path) = data::for_test(name) else { return };
    let model = model::open(&path, None).unwrap();
    check_fall(&model);
    check_hit_and_secondary_motion(&model);
}

#[test]
fn the_fox_works_untuned() {
    check_file("gltf/Fox.glb");
}

#[test]
fn cesium_man_works_untuned() {
    check_file("gltf/cesium_man.gltf");
}

#[test]
fn both_scenes_act_within_a_second_and_stay_in_frame() {
    let Some(fox) = data::for_test("gltf/Fox.glb") else { return };
    for scene in ["hit", "ragdoll"] {
        let flags =
            ["render", "--no-fur", "--no-idle", "--scene", scene, "--model", fox.to_str().unwrap()];
        let mut playing = xtask::scenes::build(&render::Args::parse_from(flags)).unwrap();
        let mut film = Vec::new();
        for _ in 0..=100 {
            let picture = playing.picture().unwrap();
            let camera = picture.stage.camera;
            let back = (camera.eye - camera.target).normalize();
            let right = Vec3::Y.cross(back).normalize();
            let to_view = glam::Mat3::from_cols(right, back.cross(right), back).transpose();
            let slope = (camera.vertical_fov / 2.0).tan() * glam::vec2(16.0 / 9.0, 1.0);
            for point in picture.meshes[0].positions.iter().map(|&p| to_view * (p - camera.eye)) {
                assert!(
                    point.truncate().abs().cmplt(slope * -point.z).all(),
                    "{scene} leaves the frame"
                );
            }
            film.push(picture.meshes[0].positions.to_vec());
            playing.step(Duration::from_millis(50)).unwrap();
        }
        let moved = |frame: usize| {
            film[frame].iter().zip(&film[0]).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
        };
        assert!(moved(7) == 0.0 && moved(15) > 3.0, "{scene} moved {}", moved(15));
        assert_eq!(moved(100) == 0.0, scene == "hit");
    }
}
