//! The layers on an engine's own pose, in two halves, with the engine's ray casts between them.

use std::time::Duration;

use ff_kinematics::physical::{BalanceEvent, BalancePhase, BalanceSettings};
use ff_kinematics::springs::SpringState;
use ff_kinematics::{FeetInput, FeetState, Footfalls};
use ff_rig::Pose;
use glam::{Affine3A, Quat, Vec3};

use super::place::{Cuts, Place};
use super::{GroundRay, HostedInput};
use crate::{Balancer, Character, Controls, Model, Result};

/// The most legs that have rays.
const MAX_LEGS: usize = 8;
/// The seconds in which steering takes over from the engine's animation, and hands back.
const FADE: f32 = 0.25;
/// Room for any frame's events.
const MAX_EVENTS: usize = 48;

/// Something that happened to a [`Hosted`] character.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum HostedEvent {
    /// A foot came down.
    Footstep {
        /// Its index among the model's [`legs`](Model::legs).
        leg: usize,
        /// Where its ankle is in the world.
        place: Vec3,
    },
    /// It lost its footing.
    Fell,
    /// Its trunk or its head met the ground.
    Landed,
    /// It is back on its feet.
    GotUp,
}

/// A character whose joints and place belong to an engine. Each frame:
///
/// 1. Write the engine's animated joints to [`pose`](Self::pose), and call [`animate`](Self::animate).
/// 2. Cast the [`rays`](Self::rays).
/// 3. Call [`finish`](Self::finish), move the character as it says, and copy `pose` back.
///
/// It allocates only in a frame in which a layer is turned on. A clone is a snapshot.
///
/// ```
/// # use core::time::Duration;
/// # use furfiend_kit::{glam::*, *};
/// # fn example(model: &Model, animated: &ff_rig::Pose, time_step: Duration, cast: fn(Vec3, Vec3, f32) -> Option<(Vec3, Vec3)>) -> Result<(), Error> {
/// let (mut wolf, mut input) = (Hosted::new(model, 1)?, HostedInput::default());
/// (input.idle, input.feet, input.springs) = (true, true, true);
///
/// // Each frame:
/// wolf.pose.clone_from(animated);
/// wolf.animate(model, &input, time_step)?;
/// wolf.rays.iter_mut().for_each(|ray| ray.hit = cast(ray.origin, ray.direction, ray.length));
/// input.to_world *= wolf.finish(model, &input, time_step)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hosted {
    /// Its state. Its `morph_weights` go in and come out with the pose.
    pub character: Character,
    /// The local pose of the engine's own skeleton.
    pub pose: Pose,
    /// One under the body, and then one for each foot. There are none while it is scaled to nothing.
    pub rays: Vec<GroundRay>,
    place: Option<Place>,
    cuts: Cuts,
    /// In model space: how the engine has moved it since the last frame, and how it has moved itself.
    motions: [Affine3A; 2],
    /// Where the hips were last seen, in model space.
    hips: Vec3,
    ground: Option<(Vec3, Vec3)>,
    feet: FeetState,
    footfalls: Footfalls,
    ankles: Vec<usize>,
    /// The legs that came down in this frame's animation, a bit for each.
    landed: u8,
    /// The last phase that it entered.
    told: BalancePhase,
    events: Vec<HostedEvent>,
    own_model_pose: Vec<Affine3A>,
    /// The pose that it last gave, and the seconds for which it still fades from there.
    last_pose: Pose,
    fade: f32,
}

impl Hosted {
    /// A character at rest. `seed` picks its idle.
    pub fn new(model: &Model, seed: u64) -> Result<Self> {
        Ok(Self {
            character: Character::bare(model, seed)?,
            pose: model.rig.own_skeleton().rest().clone(),
            rays: Vec::with_capacity(1 + MAX_LEGS),
            place: None,
            cuts: Cuts::default(),
            motions: Default::default(),
            hips: Vec3::ZERO,
            ground: None,
            feet: FeetState::default(),
            footfalls: Footfalls::default(),
            ankles: model.legs()?.iter().filter_map(|leg| leg.joints().last().copied()).collect(),
            landed: 0,
            told: BalancePhase::Steady,
            events: Vec::with_capacity(MAX_EVENTS),
            own_model_pose: model.rest.clone(),
            last_pose: model.rig.own_skeleton().rest().clone(),
            fade: 0.0,
        })
    }

    /// What it is doing about the hits that it has taken.
    pub fn phase(&self) -> BalancePhase {
        self.character.balancer.as_ref().map(|it| it.state.phase()).unwrap_or_default()
    }

    /// What happened in the last frame, in order.
    pub fn events(&self) -> &[HostedEvent] {
        &self.events
    }

    /// The plane that it last stood or lay on, in the world, if a ray found one or it has fallen.
    pub fn ground(&self) -> Option<(Vec3, Vec3)> {
        self.ground
    }

    /// From the space of the [`character`](Self::character)'s model pose to the world, after the last frame.
    pub fn model_to_world(&self) -> Affine3A {
        self.place.unwrap_or_default().to_world
    }

    /// Says that its next place is a jump. One of over three times its size needs no telling.
    pub fn teleport(&mut self) {
        self.place = None;
    }

    /// As [`Character::strike`] with a point, and as [`Character::shove`] without, in the world. Call it
    /// between frames. It does nothing unless the last frame had `balance` or was `limp`.
    pub fn hit(&mut self, model: &Model, through: Option<Vec3>, velocity: Vec3) -> Result<()> {
        let Some(place) = self.place.filter(|_| self.character.balancer.is_some()) else {
            return Ok(());
        };
        match through.map(|point| place.to_model.transform_point3(point)) {
            None => self.character.shove(model, place.turned(velocity)),
            through => self.character.strike(model, through, place.turned(velocity)),
        }
    }

    /// The first half of a frame: steers it or takes [`pose`](Self::pose), adds the idle, and sets the rays.
    pub fn animate(
        &mut self,
        model: &Model,
        input: &HostedInput,
        time_step: Duration,
    ) -> Result<()> {
        self.rays.clear();
        self.events.clear();
        let (last, Some(place)) = (self.place.take(), Place::new(model, input.to_world)) else {
            return Ok(());
        };
        let was_steered = self.is_steered();
        self.switch_layers(model, input)?;
        let is_steered = self.is_steered();
        if is_steered != was_steered && last.is_some() {
            self.fade = FADE;
        }
        let moved = last.and_then(|last| place.motion_from(&last, model));
        let character = &mut self.character;
        let mut controls = Controls::default().with_idle(input.idle);
        let steered = if is_steered {
            // The controller has a world of its own, which knows nothing of the engine's moves.
            let heading = character.root().unwrap_or_default().rotation;
            let in_own_world =
                |vector| heading * place.to_model.transform_vector3(vector).with_y(0.0);
            controls.velocity = input.velocity.map_or(Vec3::ZERO, in_own_world);
            controls.facing = input.facing.map(in_own_world).and_then(Vec3::try_normalize);
            character.animate(model, &controls, time_step)?;
            character.motion(&controls)
        } else {
            model.rig.pose(&self.pose, &mut character.pose)?;
            character.add_idle(model, &controls, time_step)?;
            Affine3A::IDENTITY
        };
        if self.cuts.is_cut(model, &character.model_pose) || moved.is_none() {
            character.teleport();
            self.feet.teleport();
        }
        self.motions = [moved.unwrap_or_default(), steered];
        let place = place.moved(steered);

        let body = if self.phase().is_up() { Vec3::ZERO } else { self.hips };
        self.rays.push(GroundRay::through(body, model, &place));
        let pose = &self.character.model_pose;
        if input.feet && model.footing.is_some() {
            let ankles = self.ankles.iter().map(|&ankle| pose[ankle].translation.into());
            self.rays.extend(ankles.map(|ankle| GroundRay::through(ankle, model, &place)));
        }
        if let Some(legs) = model.footing.as_ref().and_then(|it| it.legs.as_deref()) {
            let landed = self.footfalls.step(legs, model.skeleton.parents(), pose)?;
            self.landed = landed.map(|leg| 1 << leg).sum();
        }
        self.place = Some(place);
        Ok(())
    }

    fn is_steered(&self) -> bool {
        self.character.walker.is_some() || self.character.strider.is_some()
    }

    /// Makes or drops the state of each layer that has been turned on or off.
    fn switch_layers(&mut self, model: &Model, input: &HostedInput) -> Result<()> {
        // It gets up before its balance goes.
        let balances = input.balance || input.limp || self.phase() != BalancePhase::Steady;
        let character = &mut self.character;
        if input.springs != character.springs.is_some() {
            character.springs =
                model.springs.as_ref().filter(|_| input.springs).map(SpringState::new);
        }
        let steers =
            input.velocity.is_some() && (model.loops.is_some() || model.locomotion.is_some());
        match (steers, character.walker.is_some() || character.strider.is_some()) {
            (true, false) => character.start_steering(model)?,
            (false, true) => (character.walker, character.strider) = (None, None),
            _ => {}
        }
        if balances != character.balancer.is_some() {
            let is_fitted = balances && model.balancing.is_some();
            character.balancer = is_fitted.then(|| Balancer::new(model)).transpose()?;
        }
        let Some(Balancer { state, settings, .. }) = &mut character.balancer else { return Ok(()) };
        if settings.gets_up == input.limp {
            let brace = if input.limp { 0.0 } else { BalanceSettings::default().brace };
            (settings.gets_up, settings.brace) = (!input.limp, brace);
        }
        if input.limp && !matches!(state.phase(), BalancePhase::Fall | BalancePhase::Down(_)) {
            state.knock_down();
        }
        Ok(())
    }

    /// The second half: feet, gaze, balance and springs. It writes [`pose`](Self::pose), and returns how the
    /// character has moved itself: multiply its transform by that, on the right.
    pub fn finish(
        &mut self,
        model: &Model,
        input: &HostedInput,
        time_step: Duration,
    ) -> Result<Affine3A> {
        let Some((mut place, body_ray)) = self.place.zip(self.rays.first().copied()) else {
            return Ok(Affine3A::IDENTITY);
        };
        let ([moved, mut own], floor) = (self.motions, model.anatomy().floor);
        let follows_ground = input.velocity.is_some() && self.phase().is_steerable();
        if let Some((point, _)) = body_ray.ground(&place).filter(|_| follows_ground) {
            let lift = Affine3A::from_translation(Vec3::Y * (point.y - floor));
            (own, place) = (own * lift, place.moved(lift));
        }
        let controls = Controls::default()
            .with_idle(input.idle)
            .with_look_at(input.look_at.map(|point| place.to_model.transform_point3(point)))
            .with_wind(place.turned(input.wind))
            .with_ground(body_ray.ground(&place));
        if input.feet {
            self.stand(model, &place, moved * own, time_step)?;
        }
        let character = &mut self.character;
        character.own_motion = Some(moved * own);
        character.look(model, &controls, time_step)?;
        character.simulate_physics(model, &controls, time_step)?;
        character.swing(model, &controls, time_step)?;

        let level = (place.to_world.transform_point3(Vec3::Y * floor), -body_ray.direction);
        self.ground =
            controls.ground.and(body_ray.hit).or(Some(level).filter(|_| !self.phase().is_up()));
        if let Some(balancer) = &self.character.balancer {
            (own, place) =
                (own * balancer.last_step().motion, place.moved(balancer.last_step().motion));
        }
        self.place = Some(place);
        self.hips = self.character.model_pose[model.anatomy().hips].translation.into();
        self.tell(&place);

        let turn = Affine3A::from_quat(model.rig.turn());
        let back = Affine3A::from_quat(model.rig.turn().conjugate());
        for (own, joint) in self.own_model_pose.iter_mut().zip(&self.character.model_pose) {
            *own = back * *joint;
        }
        model.rig.own_pose(&mut self.own_model_pose, &mut self.pose)?;
        let left = (self.fade - time_step.as_secs_f32()).max(0.0);
        if left > 0.0 {
            ff_rig::blend(&mut self.pose, &self.last_pose, left / self.fade, &[])?;
        }
        self.fade = left;
        self.last_pose.translations.clone_from(&self.pose.translations);
        self.last_pose.rotations.clone_from(&self.pose.rotations);
        self.last_pose.scales.clone_from(&self.pose.scales);
        Ok(if own == Affine3A::IDENTITY { own } else { back * own * turn })
    }

    /// Puts the feet on the ground, or with no legs to bend the whole body.
    fn stand(
        &mut self,
        model: &Model,
        place: &Place,
        motion: Affine3A,
        time_step: Duration,
    ) -> Result<()> {
        let Some(footing) = &model.footing else {
            let Some((point, normal)) = self.rays[0].ground(place) else { return Ok(()) };
            let tilted = Affine3A::from_rotation_translation(
                Quat::from_rotation_arc(Vec3::Y, normal),
                point,
            );
            let setting_down =
                tilted * Affine3A::from_translation(-point.with_y(model.anatomy().floor));
            let Character { pose, model_pose, .. } = &mut self.character;
            model.skeleton.carry_body(model.anatomy().root, setting_down, &mut *pose)?;
            return Ok(model.skeleton.to_model(&*pose, model_pose)?);
        };
        let mut hits = [None; MAX_LEGS];
        hits.iter_mut().zip(&self.rays[1..]).for_each(|(hit, ray)| *hit = ray.ground(place));
        let input = FeetInput::default().with_hits(&hits[..self.ankles.len()]).with_motion(motion);
        self.feet.step(
            &footing.feet,
            &input,
            1.0,
            time_step,
            &mut self.character.ik_pose(model)?,
        )?;
        Ok(())
    }

    fn tell(&mut self, place: &Place) {
        let footstep = |leg: usize| {
            let ankle = self.character.model_pose[*self.ankles.get(leg)?].translation.into();
            Some(HostedEvent::Footstep { leg, place: place.to_world.transform_point3(ankle) })
        };
        if self.phase().is_steerable() {
            let landed = (0..MAX_LEGS).filter(|leg| self.landed >> leg & 1 == 1);
            self.events.extend(landed.filter_map(footstep));
        }
        for event in self.character.balance_events() {
            self.events.extend(match *event {
                BalanceEvent::Footstep(leg) => footstep(leg),
                BalanceEvent::Landed => Some(HostedEvent::Landed),
                // One that stirs as it lies has not fallen again.
                BalanceEvent::Entered(BalancePhase::Fall) => {
                    (!matches!(self.told, BalancePhase::Down(_))).then_some(HostedEvent::Fell)
                }
                BalanceEvent::Entered(phase) if !self.told.is_up() && phase.is_up() => {
                    Some(HostedEvent::GotUp)
                }
                _ => None,
            });
            if let BalanceEvent::Entered(phase) = event {
                self.told = *phase;
            }
        }
    }
}
