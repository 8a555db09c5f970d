//! `ff-kinematics`: forward kinematics, every IK solver, the ragdoll, and then a twin that is shoved.

use core::time::Duration;

use creature::bones::*;
use ff_kinematics::fabrik::{FabrikSettings, Joint, Posture, SkeletonChains};
use ff_kinematics::fabrik::{SkeletonState, Structure};
use ff_kinematics::glam::{Affine3A, Quat, Vec3, vec3};
use ff_kinematics::physical::{Body, BodyScratch, BodyState, Collider, Hit, PhysicalInput};
use ff_kinematics::physical::{PhysicalSettings, PhysicalState, Profile, RagdollSettings};
use ff_kinematics::physical::{RagdollView, fit_bodies};
use ff_kinematics::{Feet, FeetInput, FeetSettings, FeetState, IkPose, Limb, LimbGoal, LookAt};
use ff_kinematics::{LookAtSettings, SolveReport, Tracking, TwoBoneBatch, UpperBodyJoints};
use ff_kinematics::{UpperBodyRig, UpperBodySettings, UpperBodyState};

use super::shoved::{self, Shoved, ShovedPose};
use super::{Buffer, Cue, Frame, Hash, Stage, out_of_order};
use crate::baked::{CAPSULE_COUNT, CAPSULES, RESTING_CAPSULES};
use crate::{Error, TIME_STEP};

const LEASH_BONES: usize = 4;
/// More than one block of lanes, with some left over.
const ELBOWS: usize = 19;

#[derive(Clone)]
pub struct Kinematics {
    feet: FeetState,
    upper_body: UpperBodyState,
    tail: SkeletonState<3>,
    leash: Posture<LEASH_BONES>,
    physical: PhysicalState<[BodyState; CAPSULE_COUNT]>,
    twin: Shoved,
}

pub struct Solvers<'a> {
    feet: Feet,
    upper_body: UpperBodyRig,
    right_arm: Limb,
    look_at: LookAt,
    tail: SkeletonChains<3>,
    leash: Structure<LEASH_BONES>,
    ragdoll: RagdollView<'a>,
    twin: shoved::Assets<'a>,
}

#[derive(Default)]
pub struct ModelPose {
    /// After IK, and after physics too.
    pub animated: [Affine3A; JOINTS],
    pub physical: [Affine3A; JOINTS],
    /// The ground under the root: a point and a normal.
    pub ground: (Vec3, Vec3),
    pub leash: [(Vec3, Vec3); LEASH_BONES],
    pub reports: [Option<SolveReport>; 6],
    pub twin: ShovedPose,
    elbows: [Vec3; ELBOWS],
    scratch: Buffer<BodyScratch, CAPSULE_COUNT>,
}

impl Stage for Kinematics {
    type Tables = (Buffer<Body, CAPSULE_COUNT>, shoved::Tables);
    type Asset<'a> = Solvers<'a>;
    const BUFFER_BYTES: usize = size_of::<ModelPose>();

    fn open((bodies, tables): &mut Self::Tables) -> Result<(Solvers<'_>, Self), Error> {
        let (parents, rest) = (&PARENTS, &REST);
        let [left, right] = LEGS.map(|leg| Limb::digitigrade(parents, rest, leg, Vec3::Z));
        let joints = UpperBodyJoints {
            pelvis: Some(HIPS),
            spine: &[SPINE, CHEST],
            head: Some(HEAD),
            left_arm: &ARMS[0],
            right_arm: &ARMS[1],
        };
        let links = [0.0, 0.3, 0.6, 0.9, 1.2].map(|height| vec3(-0.9, height, 0.3));
        let capsules = CAPSULES.iter().map(|fit| fit.joint).zip(RESTING_CAPSULES.iter().copied());
        let bodies = fit_bodies(parents, rest, capsules, &RagdollSettings::default(), bodies)?;
        let (ragdoll, legs) = (RagdollView::new(parents, rest, bodies)?, [left?, right?]);
        let (twin_assets, twin) = Shoved::open(tables, ragdoll, &legs)?;
        let solvers = Solvers {
            feet: Feet::new(parents, rest, HIPS, &legs, &FeetSettings::default())?,
            upper_body: UpperBodyRig::new(parents, rest, &joints, &UpperBodySettings::default())?,
            right_arm: Limb::two_bone(parents, rest, ARMS[1], Vec3::NEG_Z)?,
            look_at: LookAt::new(parents, rest, &[CHEST, HEAD], &LookAtSettings::default())?,
            tail: SkeletonChains::new(parents, rest, TAIL[0], &[TAIL[3]])?
                .with_limits(TAIL[1], Joint::cone(1.0))?
                .with_limits(TAIL[2], Joint::hinge(Vec3::X, Vec3::NEG_Z, -1.5..=1.5))?,
            leash: Structure::from_points(&links, Joint::FREE)?,
            ragdoll,
            twin: twin_assets,
        };
        let state = Self {
            feet: FeetState::default(),
            upper_body: UpperBodyState::default(),
            tail: SkeletonState::default(),
            leash: Posture::new(&solvers.leash),
            physical: PhysicalState::in_buffer(solvers.ragdoll, [BodyState::default(); _])?,
            twin,
        };
        Ok((solvers, state))
    }

    fn step(&mut self, solvers: &Solvers, cue: Cue, frame: &mut Frame) -> Result<(), Error> {
        self.solve(solvers, cue, frame)?;
        solve_elbows(cue, &mut frame.pose.elbows)?;
        self.simulate(solvers.ragdoll, cue, frame)?;
        let ModelPose { twin, scratch, .. } = &mut frame.pose;
        self.twin.step(solvers.ragdoll, &solvers.twin, cue, twin, scratch)
    }

    fn hash(&self, Frame { local, pose, .. }: &Frame, hash: &mut Hash) {
        local.hash(hash);
        hash.transforms(&pose.animated);
        hash.transforms(&pose.physical);
        hash.vectors(&pose.leash.map(|(_, end)| end));
        hash.vectors(&pose.elbows);
        pose.twin.hash(hash);
        for report in pose.reports.iter().flatten() {
            hash.floats(&[report.residual]);
            hash.integers(&[report.arrived.into(), report.iterations.into()]);
        }
    }
}

impl Kinematics {
    fn solve(&mut self, solvers: &Solvers, cue: Cue, frame: &mut Frame) -> Result<(), Error> {
        let Frame { choice, local, pose: out, .. } = frame;
        let (translations, rotations) = (&mut local.translations, &mut local.rotations);
        let pose =
            &mut IkPose::new(&PARENTS, translations, rotations, &local.scales, &mut out.animated)?;
        let (wander, fabrik) = (cue.wander(), FabrikSettings::default());

        out.ground = ground(choice.to_world, Vec3::ZERO);
        let mut hits = [None; 2];
        let probes = self.feet.probes(&solvers.feet, choice.motion, pose)?;
        for (hit, probe) in hits.iter_mut().zip(probes) {
            *hit = Some(ground(choice.to_world, probe));
        }
        let input = FeetInput::default().with_hits(&hits).with_contacts(&choice.planted);
        let input = input.with_motion(choice.motion);
        let feet = self.feet.step(&solvers.feet, &input, 1.0, TIME_STEP, pose)?;

        let tracking = Tracking {
            head: (vec3(0.0, 1.56, 0.1) + wander * 0.03, Quat::from_rotation_y(wander.x * 0.5)),
            left_hand: Some((vec3(0.25, 1.2, 0.25) + wander * 0.1, Quat::IDENTITY)),
            right_hand: Some((vec3(-0.25, 1.3, 0.2), Quat::from_rotation_z(wander.y))),
        };
        let body = self.upper_body.step(&UpperBodySettings::default(), &tracking, TIME_STEP)?;
        let upper_body = solvers.upper_body.solve(&body, cue.weight(280..420), pose)?;

        let reach = LimbGoal::at(vec3(-0.35, 1.2, 0.25) + wander * 0.15).with_softness(0.05);
        let arm = solvers.right_arm.solve(&reach, cue.weight(30..270), pose)?;
        let sight = Some(vec3(0.0, 1.5, 2.0) + wander);
        let look_at = solvers.look_at.solve(sight, cue.weight(0..280), pose)?;
        let tip = [Some(vec3(0.0, 1.1, -0.55) + wander * 0.15)];
        let tail = self.tail.solve(&solvers.tail, &tip, cue.weight(100..400), &fabrik, pose)?;

        let hand = Vec3::from(pose.model()[ARMS[1][2]].translation);
        let leash = self.leash.solve(&solvers.leash, hand, &fabrik)?;
        for (line, bone) in out.leash.iter_mut().zip(self.leash.segments(&solvers.leash)) {
            *line = (bone.start, bone.end);
        }
        out.reports = [feet, upper_body, arm, look_at, tail, leash].map(Some);
        Ok(())
    }

    fn simulate(&mut self, ragdoll: RagdollView, cue: Cue, frame: &mut Frame) -> Result<(), Error> {
        let (state, pose) = (&mut self.physical, &mut frame.pose);
        let chest = pose.animated[CHEST].translation.into();
        match cue.number {
            250 => state.hit(ragdoll, &Hit::new(CHEST, chest, vec3(40.0, 0.0, -30.0)))?,
            430 => {
                state.set_profile(ragdoll, Profile::Ragdoll)?;
                state.apply_impulse(ragdoll, CHEST, chest, vec3(60.0, 0.0, 20.0))?;
            }
            560 => state.fade_to_profile(ragdoll, Profile::Animated, Duration::from_millis(500))?,
            _ => {}
        }
        // The fall is across a log.
        let (point, _) = pose.ground;
        let log = Collider::capsule((point + vec3(0.5, 0., -1.), point + vec3(0.5, 0., 1.), 0.1));
        let colliders = if cue.number >= 430 { &[log][..] } else { &[] };
        let input = PhysicalInput::new(&pose.animated)
            .with_motion(frame.choice.motion)
            .with_ground(Some(pose.ground))
            .with_colliders(colliders);
        let settings = PhysicalSettings::default();
        Ok(state.step(
            ragdoll,
            &settings,
            &input,
            TIME_STEP,
            &mut pose.physical,
            &mut pose.scratch,
        )?)
    }
}

/// The point and normal under `probe`, all in model space. The ground rolls along the world's Z.
fn ground(to_world: Affine3A, probe: Vec3) -> (Vec3, Vec3) {
    let phase = to_world.transform_point3(probe).z % 2.0 - 1.0;
    let (height, slope) = (0.4 * phase * (1.0 - phase.abs()), 0.4 - 0.8 * phase.abs());
    (probe.with_y(height), to_world.inverse().transform_vector3(vec3(0.0, 1.0, -slope).normalize()))
}

/// A crowd's elbows, some with targets out of reach.
fn solve_elbows(cue: Cue, elbows: &mut [Vec3; ELBOWS]) -> Result<(), Error> {
    let targets: [_; ELBOWS] = core::array::from_fn(|arm| cue.wander() * (0.04 * arm as f32));
    let batch = TwoBoneBatch {
        roots: &[vec3(0.01, 0.02, 0.03); ELBOWS],
        upper_lengths: &[0.3; ELBOWS],
        lower_lengths: &[0.25; ELBOWS],
        targets: &targets,
        poles: &[Vec3::NEG_Z; ELBOWS],
    };
    let job = ff_kinematics::prepare_two_bone_elbows(batch, elbows)?;
    out_of_order(job.split(cue.plan.parts), |part| part.run());
    Ok(())
}
