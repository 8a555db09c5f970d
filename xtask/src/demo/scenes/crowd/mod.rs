//! Many cats on one set of assets. Each has its own seed, and as much fur as its distance deserves.
//!
//! Cats are jobs. One reads only where the others were before the step, so any order gives the same
//! bits.

mod lanes;
mod stage;
mod tints;

use std::time::Duration;

use anyhow::{Result, ensure};
use ff_motionmatch::{Controller, Root};
use ff_raster::RenderSettings;
use ff_strands::Detail;
use furfiend_kit::{Character, Controls, Model, input::ensure_memory};
use glam::{Affine3A, Quat, Vec3};
use rand_core::Rng;
use rand_pcg::Pcg32;
use rayon::prelude::*;

use super::scene::timed;
use super::{Scene, SceneSpec, StageTimes, Subject, Viewpoint};
use crate::demo::cat::{self, LONGEST_STEP};
use crate::demo::stage::{Picture, Shot, Stage};
use crate::support::random::between;
use lanes::{LaneFollower, LaneSlot};
use tints::Tint;

/// The number of cats without `--count`.
const USUAL_COUNT: u16 = 100;
/// By the first frame, every cat is on its own way.
const LEAD_IN: Duration = Duration::from_secs(5);
/// Fur soon forgets, so a longer step moves it for only this many of its last parts.
const FURRED_PARTS: u32 = 12;
/// The smallest and the largest cat, over the model's size.
const SIZES: (f32, f32) = (0.84, 1.04);
/// The middle of a cat, in its model space.
const MIDDLE: Vec3 = Vec3::new(0.0, 0.5, 0.0);
const UNDRAWN: Detail = Detail::new(0.0);
/// What a cat takes before it is drawn, and what its fur takes for each point of a render strand.
const LEAST_BYTES: usize = 700_000;
const BYTES_PER_POINT: f32 = 40.0;
/// One set of maps covers the whole crowd, so it is this many times as fine as one cat's.
const SHADOW_DETAIL: u32 = 3;

/// The `crowd` scene.
#[derive(Debug)]
pub struct Crowd {
    model: Model,
    tints: [Tint; Tint::COUNT],
    members: Vec<Member>,
    /// From the lanes to the world, which brings the first cat before the camera.
    turn: Quat,
    /// The idle, and the wind in the world.
    controls: Controls,
    shot: Shot,
    size: [u32; 2],
    /// What the detail is chosen for, if not the scene's own camera.
    viewpoint: Option<Viewpoint>,
}

/// One cat of a [`Crowd`].
#[derive(Debug)]
pub struct Member {
    /// Its skin and fur are in the world, where they are drawn.
    pub character: Character,
    times: StageTimes,
    follower: LaneFollower,
    /// From its walker's world, in which it starts at the origin, to the lanes.
    start: Root,
    size: f32,
    /// An index into the tints, or past them for the natural colours.
    tint: usize,
    is_drawn: bool,
}

impl Member {
    fn new(cat: &Model, slot: LaneSlot, mut random: Pcg32) -> Result<Self> {
        let mut character = Character::at_detail(cat, random.next_u64(), UNDRAWN)?;
        character.start_steering(cat)?;
        let (position, rotation) = slot.start();
        Ok(Self {
            character,
            times: StageTimes::default(),
            start: Root::new(position, rotation),
            size: between(&mut random, SIZES.0, SIZES.1),
            tint: random.next_u32() as usize % (Tint::COUNT + 2),
            is_drawn: false,
            follower: LaneFollower::new(slot, random),
        })
    }

    /// Whether it is near enough to the view to be drawn. If not, only its pose is up to date.
    pub fn is_drawn(&self) -> bool {
        self.is_drawn
    }

    /// Its animated or its steered root, as `root` picks from its controller, in the lanes.
    fn in_lanes(&self, root: fn(&Controller) -> Root) -> Root {
        let walker = self.character.walker.as_ref();
        let root = walker.map_or(Root::IDENTITY, |walker| root(&walker.controller));
        self.start * Root::new(root.position * self.size, root.rotation)
    }

    fn place(&self) -> Vec3 {
        self.in_lanes(Controller::root).position
    }

    fn to_world(&self, turn: Quat) -> Affine3A {
        let Root { position, rotation } = self.in_lanes(Controller::root);
        let scale = Vec3::splat(self.size);
        Affine3A::from_scale_rotation_translation(scale, turn * rotation, turn * position)
    }

    fn pose(
        &mut self,
        cat: &Model,
        controls: &Controls,
        ahead: Vec3,
        time_step: Duration,
    ) -> Result<()> {
        let here = self.in_lanes(Controller::steered_root).position;
        let stick = self.follower.stick(here, ahead, time_step.as_secs_f32());
        let controls = controls.with_velocity(self.start.rotation.inverse() * stick);
        self.character.animate(cat, &controls, time_step)?;
        Ok(self.character.swing(cat, &controls, time_step)?)
    }

    /// Chooses its detail and, if it is to be drawn, moves its skin and guides.
    fn deform(
        &mut self,
        model: &Model,
        controls: &Controls,
        to_world: Affine3A,
        viewpoint: &Viewpoint,
        time_step: Duration,
    ) -> Result<()> {
        let detail = viewpoint.detail(to_world.transform_point3(MIDDLE));
        let character = &mut self.character;
        character.set_detail(model, detail.unwrap_or(UNDRAWN))?;
        if !std::mem::replace(&mut self.is_drawn, detail.is_some()) {
            character.teleport();
        }
        character.trim(model)?;
        if self.is_drawn {
            // The renderer takes one space, and the lanes are near its origin. Placing the joints
            // there spares a copy of every strand.
            timed(&mut self.times.skinning, || character.skin_in(model, to_world))?;
            timed(&mut self.times.guides, || character.simulate_fur(model, controls, time_step))?;
        }
        Ok(())
    }
}

impl Crowd {
    /// Builds the one cat, and sets `--count` of it going.
    pub fn new(spec: &SceneSpec) -> Result<Self> {
        ensure!(
            spec.files.model.is_none() && spec.clip.is_none(),
            "the crowd is of cats in their own gaits, so it takes no --model or --clip"
        );
        let Subject { mut model, controls, .. } = Subject::new(spec)?;
        model.locomotion = Some(cat::locomotion(&model)?);
        let slots = lanes::slots(spec.count.unwrap_or(USUAL_COUNT).into(), spec.seed);
        ensure_memory(slots.len() * LEAST_BYTES, "a crowd of this --count")?;
        let members = slots.into_par_iter().enumerate().map(|(index, slot)| {
            let random = Pcg32::new(spec.seed, index as u64);
            Member::new(&model, slot, random)
        });
        let mut crowd = Self {
            members: members.collect::<Result<_>>()?,
            tints: Tint::all(&model),
            model,
            turn: Quat::IDENTITY,
            controls,
            shot: spec.shot,
            size: spec.size,
            viewpoint: None,
        };
        crowd.turn_to_the_camera();
        ensure_memory(crowd.fur_bytes(), "the crowd's fur at this --count and --size")?;
        crowd.fast_forward(LEAD_IN)?;
        crowd.turn_to_the_camera();
        crowd.step(LONGEST_STEP * FURRED_PARTS)?;
        Ok(crowd)
    }

    /// What they all share.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Each cat, and the transform from its model space to the world.
    pub fn members(&self) -> impl ExactSizeIterator<Item = (&Member, Affine3A)> {
        self.members.iter().map(|member| (member, member.to_world(self.turn)))
    }

    /// Chooses the detail for another camera than the scene's own, from the next step on.
    pub fn watch(&mut self, viewpoint: Viewpoint) {
        self.viewpoint = Some(viewpoint);
    }

    /// Sets the wind's speed, in metres per second.
    pub fn set_wind(&mut self, speed: f32) {
        self.controls.wind = Subject::WIND_DIRECTION * speed;
    }

    /// Where the time has gone since the last call, for each thread on average.
    pub fn take_times(&mut self) -> StageTimes {
        let threads = rayon::current_num_threads().min(self.members.len()) as u32;
        let mut total = StageTimes::default();
        for member in &mut self.members {
            let times = std::mem::take(&mut member.times);
            total.skinning += times.skinning / threads;
            total.guides += times.guides / threads;
            total.strands += times.strands / threads;
        }
        total
    }

    /// Moves on in time with poses alone. No cat is drawn until the next whole step.
    pub fn fast_forward(&mut self, time: Duration) -> Result<()> {
        self.members.iter_mut().for_each(|member| member.is_drawn = false);
        let parts = parts_of(time);
        (0..parts).try_for_each(|_| self.pose(time / parts))
    }

    fn turn_to_the_camera(&mut self) {
        let followed = self.members[0].place();
        self.turn =
            Quat::from_rotation_y(stage::FIRST_ANGLE - libm::atan2f(followed.x, followed.z));
    }

    fn pose(&mut self, time_step: Duration) -> Result<()> {
        let places: Vec<_> = self.members.iter().map(Member::place).collect();
        self.members.par_iter_mut().try_for_each(|member| {
            member.pose(&self.model, &self.controls, places[member.follower.slot.ahead], time_step)
        })
    }

    /// Moves the skin and the guides of every cat that is drawn, and its render strands if asked.
    fn deform(&mut self, time_step: Duration, with_strands: bool) -> Result<()> {
        let (viewpoint, model) = (self.viewpoint(), &self.model);
        // Costs differ a hundredfold, so each cat is a job that any thread can take.
        self.members.par_iter_mut().with_max_len(1).try_for_each(|member| {
            let to_world = member.to_world(self.turn);
            member.deform(model, &self.controls, to_world, &viewpoint, time_step)?;
            match member.is_drawn && with_strands {
                true => {
                    timed(&mut member.times.strands, || member.character.interpolate_fur(model))
                }
                false => Ok(()),
            }
        })
    }

    /// About what the fur will take, with its guides and its room to grow.
    fn fur_bytes(&self) -> usize {
        let (viewpoint, coats) = (self.viewpoint(), self.model.coats.iter());
        let points: usize = coats.map(|coat| coat.groom.view().strand_point_count()).sum();
        let middles = self.members().map(|(_, to_world)| to_world.transform_point3(MIDDLE));
        let shares = middles.filter_map(|middle| Some(viewpoint.detail(middle)?.strands));
        (shares.sum::<f32>() * points as f32 * BYTES_PER_POINT) as usize
    }

    fn viewpoint(&self) -> Viewpoint {
        self.viewpoint.unwrap_or(Viewpoint {
            camera: self.stage().camera,
            size: self.size,
            strands: 1.0,
        })
    }

    fn stage(&self) -> Stage {
        let followed = &self.members[0];
        stage::stage(self.shot, followed.follower.slot.radius(), followed.to_world(self.turn))
    }
}

fn parts_of(time: Duration) -> u32 {
    time.as_nanos().div_ceil(LONGEST_STEP.as_nanos()) as u32
}

impl Scene for Crowd {
    fn step(&mut self, time_step: Duration) -> Result<()> {
        let parts = parts_of(time_step);
        if parts == 0 {
            // The poses hold, but the detail may change.
            return self.deform(time_step, true);
        }
        let part = time_step / parts;
        if parts > FURRED_PARTS {
            self.fast_forward(part * (parts - FURRED_PARTS))?;
        }
        for left in (0..parts.min(FURRED_PARTS)).rev() {
            self.pose(part)?;
            self.deform(part, left == 0)?;
        }
        Ok(())
    }

    fn picture(&self) -> Result<Picture<'_>> {
        let mut picture = Picture::new(self.stage());
        for member in self.members.iter().filter(|member| member.is_drawn) {
            picture = picture.with_character(&self.model, &member.character)?;
            if let Some(tint) = self.tints.get(member.tint) {
                tint.apply(&mut picture);
            }
        }
        Ok(picture)
    }

    fn frame(&mut self, shot: Shot, size: [u32; 2]) -> Result<()> {
        (self.shot, self.size) = (shot, size);
        Ok(())
    }

    fn settings(&self, usual: RenderSettings) -> RenderSettings {
        usual.with_shadow_size(usual.shadow_size * SHADOW_DETAIL)
    }
}
