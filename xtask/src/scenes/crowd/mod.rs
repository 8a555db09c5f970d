//! Many cats on one set of assets. Each has its own seed, and as much fur as its distance deserves.
//!
//! Cats are jobs. One reads only where the others were before the step, so any order gives the same
//! bits.

mod dyes;
mod lanes;
mod sight;
mod stage;

use std::time::Duration;

use anyhow::{Result, ensure};
use ff_motionmatch::Root;
use ff_raster::RenderSettings;
use ff_strands::Detail;
use glam::{Affine3A, Quat, Vec3};
use rand_core::Rng;
use rand_pcg::Pcg32;
use rayon::prelude::*;

pub use sight::Sight;

use super::{Actor, Scene};
use crate::cat::{Roamer, Roaming, Walker};
use crate::character::{Character, Controls, Spent};
use crate::input::ensure_memory;
use crate::model::Model;
use crate::random::between;
use crate::render::{Args, Picture, Shot, Stage};
use dyes::Dye;
use lanes::{Berth, Whims};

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
    roaming: Roaming,
    dyes: [Dye; Dye::COUNT],
    members: Vec<Member>,
    /// From the lanes to the world, which brings the first cat before the camera.
    turn: Quat,
    /// The wind, in the world.
    weather: Controls,
    shot: Shot,
    size: [u32; 2],
    /// What the detail is chosen for, if not the scene's own camera.
    sight: Option<Sight>,
}

/// One cat of a [`Crowd`].
#[derive(Debug)]
pub struct Member {
    /// Its skin and fur are in the world, where they are drawn.
    pub roamer: Roamer,
    whims: Whims,
    /// From its walker's world, in which it starts at the origin, to the lanes.
    start: Root,
    size: f32,
    /// An index into the dyes, or past them for the natural colours.
    dye: usize,
    is_drawn: bool,
}

impl Member {
    fn new(cat: (&Model, &Roaming), berth: Berth, mut random: Pcg32, idle: bool) -> Result<Self> {
        let character = Character::at_detail(cat.0, random.next_u64(), UNDRAWN)?;
        let mut roamer = Roamer::new(cat, character)?;
        roamer.controls.idle = idle;
        let (position, rotation) = berth.start();
        Ok(Self {
            roamer,
            start: Root::new(position, rotation),
            size: between(&mut random, SIZES.0, SIZES.1),
            dye: random.next_u32() as usize % (Dye::COUNT + 2),
            is_drawn: false,
            whims: Whims::new(berth, random),
        })
    }

    /// Whether it is near enough to the view to be drawn. If not, only its pose is up to date.
    pub fn is_drawn(&self) -> bool {
        self.is_drawn
    }

    fn in_lanes(&self, root: Root) -> Root {
        self.start * Root::new(root.position * self.size, root.rotation)
    }

    fn place(&self) -> Vec3 {
        self.in_lanes(self.roamer.walker.controller.root()).position
    }

    fn to_world(&self, turn: Quat) -> Affine3A {
        let Root { position, rotation } = self.in_lanes(self.roamer.walker.controller.root());
        let scale = Vec3::splat(self.size);
        Affine3A::from_scale_rotation_translation(scale, turn * rotation, turn * position)
    }

    fn pose(&mut self, cat: (&Model, &Roaming), ahead: Vec3, time_step: Duration) -> Result<()> {
        let here = self.in_lanes(self.roamer.walker.controller.steered_root()).position;
        let stick = self.whims.stick(here, ahead, time_step.as_secs_f32());
        self.roamer.pose(cat, self.start.rotation.inverse() * stick, time_step)?;
        Ok(())
    }

    /// Chooses its detail and, if it is to be drawn, moves its skin and guides.
    fn deform(
        &mut self,
        model: &Model,
        weather: &Controls,
        to_world: Affine3A,
        sight: &Sight,
        time_step: Duration,
    ) -> Result<()> {
        let detail = sight.detail(to_world.transform_point3(MIDDLE));
        let character = &mut self.roamer.character;
        character.set_detail(model, detail.unwrap_or(UNDRAWN))?;
        if !std::mem::replace(&mut self.is_drawn, detail.is_some()) {
            character.teleport();
        }
        character.trim(model)?;
        if self.is_drawn {
            // The renderer takes one space, and the lanes are near its origin. Placing the joints
            // there spares a copy of every strand.
            character.skin_in(model, to_world)?;
            character.simulate_fur(model, weather, time_step)?;
        }
        Ok(())
    }
}

impl Crowd {
    /// Builds the one cat, and sets `--count` of it going.
    pub fn new(args: &Args) -> Result<Self> {
        ensure!(
            args.model.is_none() && args.clip.is_none(),
            "the crowd is of cats in their own gaits, so it takes no --model or --clip"
        );
        let Actor { model, controls, .. } = Actor::new(args)?;
        let roaming = Roaming::new(&model)?;
        let berths = lanes::berths(args.count.unwrap_or(USUAL_COUNT).into(), args.seed);
        ensure_memory(berths.len() * LEAST_BYTES, "a crowd of this --count")?;
        let members = berths.into_par_iter().enumerate().map(|(index, berth)| {
            let random = Pcg32::new(args.seed, index as u64);
            Member::new((&model, &roaming), berth, random, controls.idle)
        });
        let mut crowd = Self {
            members: members.collect::<Result<_>>()?,
            dyes: Dye::all(&model),
            model,
            roaming,
            turn: Quat::IDENTITY,
            weather: controls,
            shot: args.shot,
            size: args.size,
            sight: None,
        };
        crowd.turn_to_the_camera();
        ensure_memory(crowd.fur_bytes(), "the crowd's fur at this --count and --size")?;
        crowd.rehearse(LEAD_IN)?;
        crowd.turn_to_the_camera();
        crowd.step(Walker::LONGEST_STEP * FURRED_PARTS)?;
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
    pub fn watch(&mut self, sight: Sight) {
        self.sight = Some(sight);
    }

    /// Sets the wind's speed, in metres per second.
    pub fn set_wind(&mut self, speed: f32) {
        self.weather.wind = Actor::WIND_DIRECTION * speed;
    }

    /// Where the time has gone since the last call, for each thread on average.
    pub fn take_spent(&mut self) -> Spent {
        let threads = rayon::current_num_threads().min(self.members.len()) as u32;
        let mut total = Spent::default();
        for member in &mut self.members {
            let spent = std::mem::take(&mut member.roamer.character.spent);
            total.skinning += spent.skinning / threads;
            total.guides += spent.guides / threads;
            total.strands += spent.strands / threads;
        }
        total
    }

    /// Moves on in time with poses alone. No cat is drawn until the next whole step.
    pub fn rehearse(&mut self, time: Duration) -> Result<()> {
        self.members.iter_mut().for_each(|member| member.is_drawn = false);
        let parts = parts_of(time);
        (0..parts).try_for_each(|_| self.pose(time / parts))
    }

    fn turn_to_the_camera(&mut self) {
        let star = self.members[0].place();
        self.turn = Quat::from_rotation_y(stage::ENTRANCE - libm::atan2f(star.x, star.z));
    }

    fn pose(&mut self, time_step: Duration) -> Result<()> {
        let places: Vec<_> = self.members.iter().map(Member::place).collect();
        self.members.par_iter_mut().try_for_each(|member| {
            member.pose((&self.model, &self.roaming), places[member.whims.berth.ahead], time_step)
        })
    }

    /// Moves the skin and the guides of every cat that is drawn, and its render strands if asked.
    fn deform(&mut self, time_step: Duration, with_strands: bool) -> Result<()> {
        let (sight, model) = (self.sight(), &self.model);
        // Costs differ a hundredfold, so each cat is a job that any thread can take.
        self.members.par_iter_mut().with_max_len(1).try_for_each(|member| {
            let to_world = member.to_world(self.turn);
            member.deform(model, &self.weather, to_world, &sight, time_step)?;
            match member.is_drawn && with_strands {
                true => member.roamer.character.interpolate_fur(model),
                false => Ok(()),
            }
        })
    }

    /// About what the fur will take, with its guides and its room to grow.
    fn fur_bytes(&self) -> usize {
        let (sight, coats) = (self.sight(), self.model.coats.iter());
        let points: usize = coats.map(|coat| coat.groom.view().strand_point_count()).sum();
        let middles = self.members().map(|(_, to_world)| to_world.transform_point3(MIDDLE));
        let shares = middles.filter_map(|middle| Some(sight.detail(middle)?.strands));
        (shares.sum::<f32>() * points as f32 * BYTES_PER_POINT) as usize
    }

    fn sight(&self) -> Sight {
        self.sight.unwrap_or(Sight { camera: self.stage().camera, size: self.size, strands: 1.0 })
    }

    fn stage(&self) -> Stage {
        let star = &self.members[0];
        stage::stage(self.shot, star.whims.berth.radius(), star.to_world(self.turn))
    }
}

fn parts_of(time: Duration) -> u32 {
    time.as_nanos().div_ceil(Walker::LONGEST_STEP.as_nanos()) as u32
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
            self.rehearse(part * (parts - FURRED_PARTS))?;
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
            picture = picture.with_character(&self.model, &member.roamer.character)?;
            if let Some(dye) = self.dyes.get(member.dye) {
                dye.apply(&mut picture);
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

    fn crowd(&mut self) -> Option<&mut Crowd> {
        Some(self)
    }
}
