//! More of `ff-kinematics`: a twin of the creature that staggers, falls and gets up, with its tail on springs.

use creature::bones::*;
use ff_kinematics::Limb;
use ff_kinematics::glam::{Affine3A, Vec3, vec3};
use ff_kinematics::physical::{
    Balance, BalanceInput, BalancePhase, BalanceRig, BalanceSettings, BalanceState,
};
use ff_kinematics::physical::{BodyScratch, BodyState, PhysicalInput, PhysicalState, RagdollView};
use ff_kinematics::springs::{
    Particle, Spring, SpringCollider, SpringInput, SpringJoint, SpringState, SpringsView,
};

use super::{Cue, Hash};
use crate::baked::CAPSULE_COUNT;
use crate::{Error, TIME_STEP};

const SPRINGS: usize = TAIL.len() - 1;

#[derive(Clone)]
pub struct Shoved {
    balance: BalanceState<[BodyState; CAPSULE_COUNT]>,
    springs: SpringState<[Particle; SPRINGS + 1]>,
}

#[derive(Default)]
pub struct Tables {
    joints: [SpringJoint; SPRINGS],
    colliders: [SpringCollider; 1],
    movers: [u16; JOINTS],
}

pub struct Assets<'a> {
    balance: Balance,
    springs: SpringsView<'a>,
}

#[derive(Default)]
pub struct ShovedPose {
    pub phase: BalancePhase,
    motion: Affine3A,
    pose: [Affine3A; JOINTS],
    spare: [Affine3A; JOINTS],
}

impl ShovedPose {
    pub(super) fn hash(&self, hash: &mut Hash) {
        hash.transforms(&self.pose);
        hash.transforms(&[self.motion]);
    }
}

impl Shoved {
    pub(super) fn open<'a>(
        tables: &'a mut Tables,
        ragdoll: RagdollView<'_>,
        legs: &[Limb],
    ) -> Result<(Assets<'a>, Self), Error> {
        let [left, right] = ARMS.map(|arm| Limb::two_bone(&PARENTS, &REST, arm, Vec3::NEG_Z));
        let (arms, at) = ([left?, right?], |joint: usize| Vec3::from(REST[joint].translation));
        let rig = BalanceRig::new(legs, CHEST).with_arms(&arms).with_head(Some(HEAD));
        let spring = Spring::from_vrm(1.5, 0.3, Vec3::NEG_Y * 0.2, 0.2).with_radius(0.05);
        let Tables { joints, colliders, movers } = tables;
        *joints =
            core::array::from_fn(|link| SpringJoint::new(TAIL[link], at(TAIL[link + 1]), spring));
        *colliders = [SpringCollider::new(HIPS, (at(HIPS), at(CHEST), 0.17))];
        let assets = Assets {
            balance: Balance::new(ragdoll, &REST, &rig)?,
            springs: SpringsView::new(&PARENTS, &REST, joints, colliders, movers)?,
        };
        let state = Self {
            balance: BalanceState::new(PhysicalState::in_buffer(
                ragdoll,
                [BodyState::default(); _],
            )?),
            springs: SpringState::in_buffer(assets.springs, [Particle::default(); _])?,
        };
        Ok((assets, state))
    }

    pub(super) fn step(
        &mut self,
        ragdoll: RagdollView<'_>,
        assets: &Assets<'_>,
        cue: Cue,
        out: &mut ShovedPose,
        scratch: &mut [BodyScratch],
    ) -> Result<(), Error> {
        let settings = BalanceSettings::default();
        for (_, velocity) in [(10, vec3(1.0, 0.0, 0.8)), (90, vec3(-3.0, 0.0, 3.0))]
            .into_iter()
            .filter(|it| it.0 == cue.number)
        {
            self.balance
                .hit(ragdoll, &assets.balance.shove(ragdoll, &settings, &REST, velocity)?)?;
        }
        let (input, scratch) =
            (BalanceInput::new(PhysicalInput::new(&REST)), (&mut out.spare[..], scratch));
        let step = self.balance.step(
            (ragdoll, &assets.balance),
            &settings,
            &input,
            TIME_STEP,
            &mut out.pose,
            scratch,
        )?;
        (out.phase, out.motion) = (self.balance.phase(), step.motion);
        let input = SpringInput::default().with_motion(step.motion).with_wind(cue.wander());
        Ok(self.springs.step(
            assets.springs,
            &input.with_ground(Some((Vec3::ZERO, Vec3::Y))),
            TIME_STEP,
            &mut out.pose,
        )?)
    }
}
