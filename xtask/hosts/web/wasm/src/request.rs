//! The calls that are not made in every frame.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use ff_idle::IdleSettings;
use furfiend_kit::ff_rig::{Clip, Corrections};
use furfiend_kit::{ClipFile, PlaySettings};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Result;
use crate::actor::Actor;
use crate::asset::Asset;
use crate::blobs::{Blob, Blobs};
use crate::clips::ClipData;
use crate::fur::{CoatData, Look, Order, Pelt};
use crate::scene::Scene;

/// The bytes that are made free before clips are retargeted.
const ROOM: usize = 8 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Request {
    Create(Scene, Vec<ClipData>, u32),
    Clone(u32, u32),
    Dispose(u32),
    /// For the character with this number.
    Tell(u32, Command),
    Grow(Scene, Order),
    Shader,
    UsualLook,
    GroomFile(Look),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Command {
    AddClips(Scene, Vec<ClipData>),
    /// Its name and its text.
    AddBvh(String, Blob, Box<Corrections>),
    Play(Vec<(usize, f32)>, PlayOptions),
    TuneIdle(IdleSettings),
    Speeds,
    FitBalance,
    /// A point that it passes through, and its velocity.
    Hit(Option<[f32; 3]>, [f32; 3]),
    Teleport,
    Wear(Vec<CoatData>),
    Events,
    Phase,
    Warnings,
}

/// Every character, by its number.
#[derive(Default)]
pub(crate) struct Cast {
    actors: BTreeMap<u32, Box<Actor>>,
    last: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PlayOptions {
    fade: f32,
    speed: f32,
    r#loop: bool,
    root_motion: bool,
}

impl PlayOptions {
    fn settings(&self) -> PlaySettings {
        let mut settings = PlaySettings::default();
        (settings.fade, settings.speed) = (self.fade, self.speed);
        (settings.looping, settings.root_motion) = (self.r#loop, self.root_motion);
        settings
    }
}

fn read_clips(clips: &[ClipData], blobs: &Blobs) -> Result<Vec<Clip>> {
    clips.iter().map(|clip| clip.read(blobs)).collect()
}

impl Cast {
    pub(crate) fn actor(&mut self, number: u32) -> Result<&mut Actor> {
        Ok(self.actors.get_mut(&number).ok_or("the character has been disposed of")?)
    }

    fn add(&mut self, actor: Actor) -> Value {
        let (anatomy, turn) = {
            let asset = actor.asset.borrow();
            (asset.anatomy(), asset.model.rig.turn().conjugate().to_array())
        };
        self.last += 1;
        let exchange =
            [actor.exchange.floats.as_ptr().expose_provenance(), actor.exchange.floats.len()];
        self.actors.insert(self.last, actor.into());
        json!({ "id": self.last, "exchange": exchange, "anatomy": anatomy, "furTurn": turn })
    }

    pub(crate) fn answer(
        &mut self,
        request: Request,
        input: &Blobs,
        output: &mut Blobs,
    ) -> Result<Value> {
        Ok(match request {
            Request::Create(scene, clips, seed) => {
                let asset = Asset::new(scene.model(input)?, read_clips(&clips, input)?)?;
                self.add(Actor::new(Rc::new(asset.into()), seed)?)
            }
            Request::Clone(number, seed) => {
                let original = self.actor(number)?;
                let mut clone = Actor::new(original.asset.clone(), seed)?;
                let pelt = |pelt: &Pelt| {
                    Pelt::new(&mut original.asset.borrow_mut().model, pelt.coats.clone())
                };
                clone.pelt = original.pelt.as_ref().map(pelt).transpose()?;
                clone
                    .hosted
                    .character
                    .director
                    .retune(original.hosted.character.director.settings())?;
                self.add(clone)
            }
            Request::Dispose(number) => self.actors.remove(&number).is_some().into(),
            Request::Tell(number, command) => obey(self.actor(number)?, command, input, output)?,
            Request::Grow(scene, order) => order.grow(scene.model(input)?, input, output)?,
            Request::Shader => ff_strands::gpu::GLSL.into(),
            Request::UsualLook => json!(Look::usual()),
            Request::GroomFile(look) => look.groom_file()?.into(),
        })
    }
}

fn obey(actor: &mut Actor, command: Command, input: &Blobs, output: &mut Blobs) -> Result<Value> {
    let mut asset = actor.asset.borrow_mut();
    match command {
        Command::AddClips(scene, clips) => {
            return adopt(&mut asset, &scene.clip_file(read_clips(&clips, input)?, input)?, output);
        }
        Command::AddBvh(name, bytes, rig) => {
            let file = ClipFile::from_bvh(&name, str::from_utf8(input.bytes(bytes)?)?, &rig)?;
            return adopt(&mut asset, &file, output);
        }
        Command::Speeds => return Ok(asset.speeds()?.into()),
        Command::Events => return Ok(actor.events()),
        Command::Phase => return Ok(actor.phase().into()),
        Command::Warnings => return Ok(std::mem::take(&mut asset.model.warnings).into()),
        Command::Play(weights, options) => {
            actor.player.play(&asset.clips, &weights, &options.settings())?
        }
        Command::TuneIdle(settings) => actor.hosted.character.director.retune(&settings)?,
        Command::FitBalance => asset.fit_balance()?,
        Command::Hit(through, velocity) => {
            actor.hosted.hit(&asset.model, through.map(Into::into), velocity.into())?
        }
        Command::Teleport => {
            actor.hosted.teleport();
            actor.pelt.iter_mut().for_each(|pelt| pelt.hosted.teleport());
        }
        Command::Wear(coats) if coats.is_empty() => actor.pelt = None,
        Command::Wear(coats) => {
            let coats = coats.into_iter().map(|coat| coat.read(input)).collect::<Result<_>>()?;
            actor.pelt = Some(Pelt::new(&mut asset.model, Rc::new(RefCell::new(coats)))?);
        }
    }
    Ok(Value::Null)
}

fn adopt(asset: &mut Asset, file: &ClipFile, output: &mut Blobs) -> Result<Value> {
    // The allocator grows the memory by little at a time, and each time the page may collect its garbage.
    std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(ROOM).ok();
    let (first, rest) = (asset.adopt(file)?, asset.model.rig.own_skeleton().rest());
    Ok(json!(Vec::from_iter(
        asset.clips[first..].iter().map(|it| ClipData::write(&it.clip, rest, output))
    )))
}
