//! One character's frame: what its object has, its own clips over that, and the layers on top.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use furfiend_kit::ff_kinematics::physical::BalancePhase;
use furfiend_kit::ff_rig::Pose;
use furfiend_kit::glam::{Affine3A, Quat, Vec3};
use furfiend_kit::{Hosted, HostedEvent, HostedInput, Player};
use serde_json::{Value, json};

use crate::Result;
use crate::asset::Asset;
use crate::exchange::{Exchange, Header, Ray, read_pose, write_pose};
use crate::fur::Pelt;

/// The layers run for this long after the last is turned off, so that the head can turn back.
const LINGER: Duration = Duration::from_secs(2);

/// The bit among the layers which says that the object has not been read, since its clips replace all of it.
const UNREAD: u32 = 1 << 8;

pub(crate) struct Actor {
    pub(crate) asset: Rc<RefCell<Asset>>,
    pub(crate) exchange: Exchange,
    pub(crate) hosted: Hosted,
    pub(crate) player: Player,
    pub(crate) pelt: Option<Pelt>,
    /// The pose and the weights before its own clips and the layers, and as those left them.
    beneath: (Pose, Vec<f32>),
    written: (Pose, Vec<f32>),
    input: HostedInput,
    time_step: Duration,
    /// How much longer the layers run.
    lingers: Duration,
    /// What its own clips have taken out of the pose in this frame.
    travel: Vec3,
    generation: u32,
}

/// An `AnimationMixer` writes only what it changes. The rest still holds the last frame's result, and adding
/// the layers to that again would wind the character up.
fn unlayer<T: Copy + PartialEq>(now: &mut [T], beneath: &mut [T], written: &mut [T]) {
    for ((now, beneath), written) in now.iter_mut().zip(beneath).zip(written) {
        // A frame that fails writes nothing, and the object keeps what it has now.
        if std::mem::replace(written, *now) == *now { *now = *beneath } else { *beneath = *now }
    }
}

/// `layers` has a bit for each, in the order of `../src/exchange.ts`.
fn input(header: &Header, layers: u32) -> HostedInput {
    let [idle, feet, springs, balance, limp, looks, steers, faces] =
        std::array::from_fn(|bit| layers >> bit & 1 == 1);
    let mut input = HostedInput::default();
    (input.idle, input.feet, input.springs, input.balance, input.limp) =
        (idle, feet, springs, balance, limp);
    (input.to_world, input.wind) = (header.place(), header.wind);
    input.look_at = looks.then_some(header.look_at);
    (input.velocity, input.facing) =
        (steers.then_some(header.velocity), faces.then_some(header.facing));
    input
}

impl Actor {
    pub(crate) fn new(shared: Rc<RefCell<Asset>>, seed: u32) -> Result<Self> {
        let asset = shared.borrow();
        let rest = (
            asset.model.rig.own_skeleton().rest().clone(),
            asset.model.morphs.rest_weights().to_vec(),
        );
        Ok(Self {
            asset: shared.clone(),
            exchange: Exchange::new(rest.0.rotations.len(), rest.1.len()),
            hosted: Hosted::new(&asset.model, seed.into())?,
            player: Player::new(&asset.model),
            pelt: None,
            beneath: rest.clone(),
            written: rest,
            input: HostedInput::default(),
            time_step: Duration::ZERO,
            lingers: Duration::ZERO,
            travel: Vec3::ZERO,
            generation: asset.generation,
        })
    }

    /// The first half of a frame. It returns the number of rays to cast.
    pub(crate) fn animate(&mut self, layers: u32, time_step: Duration) -> Result<usize> {
        let (asset, hosted, (header, nodes, weights, _)) =
            (self.asset.borrow(), &mut self.hosted, self.exchange.parts());
        if std::mem::replace(&mut self.generation, asset.generation) != asset.generation {
            hosted.character.strider = None;
        }
        let (pose, own_weights) = (&mut hosted.pose, &mut hosted.character.morph_weights);
        if layers & UNREAD == 0 {
            read_pose(nodes, pose);
            own_weights.copy_from_slice(weights);
            unlayer(
                &mut pose.translations,
                &mut self.beneath.0.translations,
                &mut self.written.0.translations,
            );
            unlayer(
                &mut pose.rotations,
                &mut self.beneath.0.rotations,
                &mut self.written.0.rotations,
            );
            unlayer(&mut pose.scales, &mut self.beneath.0.scales, &mut self.written.0.scales);
            unlayer(own_weights, &mut self.beneath.1, &mut self.written.1);
        }
        self.travel = self.player.step(&asset.model, &asset.clips, time_step, pose, own_weights)?;

        let is_needed = layers & !UNREAD != 0 || hosted.phase() != BalancePhase::Steady;
        self.lingers = if is_needed { LINGER } else { self.lingers.saturating_sub(time_step) };
        if self.lingers.is_zero() {
            hosted.teleport();
            return Ok(0);
        }
        (self.input, self.time_step) = (input(header, layers), time_step);
        hosted.animate(&asset.model, &self.input, time_step)?;
        for (ray, own) in header.rays.iter_mut().zip(&hosted.rays) {
            let (origin, direction, length) = (own.origin, own.direction, own.length);
            *ray = Ray { origin, direction, length, point: Vec3::ZERO, normal: Vec3::ZERO };
        }
        Ok(hosted.rays.len())
    }

    /// The second half. It returns a bit for whether there are [`events`](Self::events), and one for whether the
    /// next frame will be all its own clips, unless it is told otherwise.
    pub(crate) fn finish(&mut self) -> Result<usize> {
        let (hosted, (header, nodes, weights, changes)) = (&mut self.hosted, self.exchange.parts());
        let mut motion = Affine3A::IDENTITY;
        if !self.lingers.is_zero() {
            for (own, ray) in hosted.rays.iter_mut().zip(&header.rays) {
                own.hit = ray.normal.try_normalize().map(|normal| (ray.point, normal));
            }
            motion = hosted.finish(&self.asset.borrow().model, &self.input, self.time_step)?;
        }
        let travels = self.input.velocity.is_none() && hosted.phase().is_steerable();
        header.shift = motion.transform_point3(self.travel * f32::from(travels));
        header.turn = Quat::from_mat3a(&motion.matrix3).to_array();
        write_pose(&hosted.pose, &mut self.written.0, nodes, changes);
        weights.copy_from_slice(&hosted.character.morph_weights);
        self.written.1.copy_from_slice(weights);
        let has_events = self.layer_events().len() + self.player.ended().len() > 0;
        Ok(usize::from(has_events)
            | usize::from(self.lingers.is_zero() && self.player.covers()) << 1)
    }

    fn layer_events(&self) -> &[HostedEvent] {
        if self.lingers.is_zero() { &[] } else { self.hosted.events() }
    }

    /// What happened in the last frame.
    pub(crate) fn events(&self) -> Value {
        let layers = self.layer_events().iter().filter_map(|event| match event {
            HostedEvent::Footstep { leg, place } => {
                Some(json!({ "type": "footstep", "leg": leg, "place": place.to_array() }))
            }
            HostedEvent::Fell => Some(json!({ "type": "fell" })),
            HostedEvent::Landed => Some(json!({ "type": "landed" })),
            HostedEvent::GotUp => Some(json!({ "type": "gotup" })),
            _ => None,
        });
        layers
            .chain(
                self.player.ended().iter().map(|clip| json!({ "type": "finished", "clip": clip })),
            )
            .collect()
    }

    pub(crate) fn phase(&self) -> &'static str {
        match self.hosted.phase() {
            BalancePhase::Flinch => "flinch",
            BalancePhase::Stagger => "stagger",
            BalancePhase::Fall => "fall",
            BalancePhase::Down(_) => "down",
            BalancePhase::GetUp => "getup",
            _ => "steady",
        }
    }
}
