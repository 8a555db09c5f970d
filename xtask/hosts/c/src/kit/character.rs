//! One character's frame: its clips, the layers on top, and its fur.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use furfiend_kit::{Hosted, HostedEvent, HostedFur, HostedInput, PlaySettings, Player};
use glam::{Affine3A, Vec3};

use super::model::{Assets, FfModel};
use crate::convert::{Mirror, check_reserved, duration, mirror};
use crate::idle::settings::FfIdleSettings;
use crate::kinematics::FfGroundHit;
use crate::kinematics::ragdoll::balance::phase_number;
use crate::object::{Object, create};
use crate::rig::local_pose::{FfLocalPose, copy_pose};
use crate::status::{Failure, FfStatus, Result, guard, put, require};
use crate::values::{FfBool, FfMatrix, FfVec3};

/// A foot came down. The event has its leg's index, and its ankle's place.
pub const FF_CHARACTER_FOOTSTEP: u32 = 0;
/// It lost its footing.
pub const FF_CHARACTER_FELL: u32 = 1;
/// Its trunk or its head met the ground.
pub const FF_CHARACTER_LANDED: u32 = 2;
/// It is back on its feet.
pub const FF_CHARACTER_GOT_UP: u32 = 3;
/// A clip that does not loop came to its end. The event has its index.
pub const FF_CHARACTER_CLIP_ENDED: u32 = 4;

/// Room for the events of any frame.
const EVENT_ROOM: usize = 64;

/// Casts a ray down at the ground in your world, leaving out the character's own colliders. It returns
/// what it hits within `length`, or a zero normal.
pub type FfCastRay = Option<
    unsafe extern "C" fn(
        origin: FfVec3,
        direction: FfVec3,
        length: f32,
        user: *mut c_void,
    ) -> FfGroundHit,
>;

/// What drives a character in one frame. Vectors are in your world, and every pointer may be null.
#[repr(C)]
pub struct FfCharacterInput<'a> {
    /// From its skeleton's space to the world. If null, it is where the last frame left it.
    pub to_world: Option<&'a FfMatrix>,
    /// Your own animation, on ff_model_skeleton. If null, it is the rest pose. Clips play over it.
    pub pose: Option<&'a FfLocalPose>,
    /// The velocity to reach by its gaits, which then take the place of any other animation.
    pub velocity: Option<&'a FfVec3>,
    /// With a velocity, the way to face, to strafe.
    pub facing: Option<&'a FfVec3>,
    /// A point for its eyes, and then its head, to turn to.
    pub look_at: Option<&'a FfVec3>,
    /// Finds the ground for its feet and its falls. If null, that is the level floor of its clips.
    pub cast_ray: FfCastRay,
    /// Passed to `cast_ray`.
    pub user: *mut c_void,
    /// The air's velocity, in metres a second whatever your unit.
    pub wind: FfVec3,
    /// The length that one pixel covers on it, in its own unit. It sets the fur's detail, and 0 is full.
    pub pixel: f32,
    /// Whether it breathes, blinks and shifts its weight, on top of whatever plays.
    pub idle: FfBool,
    /// Whether its tail, ears and hair swing.
    pub springs: FfBool,
    /// Whether it falls limp. It gets up when this is 0 again.
    pub limp: FfBool,
    /// Whether it cannot be seen, so that its fur need not move.
    pub hidden: FfBool,
    pub reserved: [u32; 32],
}

impl FfCharacterInput<'_> {
    fn to_hosted(&self, last_place: Affine3A, assets: &Assets) -> Result<HostedInput> {
        check_reserved("input", &self.reserved)?;
        let mut input = HostedInput::default();
        input.to_world = self.to_world.map_or(last_place, Affine3A::from);
        [input.velocity, input.facing, input.look_at] =
            [self.velocity, self.facing, self.look_at].map(|vector| vector.map(|&it| it.into()));
        (input.wind, input.feet) = (self.wind.into(), self.cast_ray.is_some());
        [input.idle, input.springs, input.limp] =
            [self.idle, self.springs, self.limp].map(|flag| flag != 0);
        input.balance = assets.balance.is_ok();

        let is_sound = |vector: Option<Vec3>| vector.is_none_or(Vec3::is_finite);
        let faults = [
            ("to_world", input.to_world.is_finite()),
            ("velocity", is_sound(input.velocity)),
            ("facing", is_sound(input.facing)),
            ("look_at", is_sound(input.look_at)),
            ("wind", input.wind.is_finite()),
            ("pixel", self.pixel.is_finite()),
        ];
        if let Some((name, _)) = faults.into_iter().find(|fault| !fault.1) {
            return Err(Failure::invalid(format!("`{name}` is not finite")));
        }
        self.pose.iter().try_for_each(|pose| pose.check_fits("pose", &assets.skeleton.rig))?;
        for (is_wanted, ability) in
            [(input.velocity.is_some(), &assets.steering), (input.limp, &assets.balance)]
        {
            if let (true, Err(cause)) = (is_wanted, ability) {
                return Err(Failure::invalid(cause));
            }
        }
        Ok(input)
    }
}

/// Something that happened to a character.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FfCharacterEvent {
    /// An FF_CHARACTER_*. Later versions may add others.
    pub kind: u32,
    pub index: u32,
    /// In the world.
    pub place: FfVec3,
    pub reserved: [u32; 3],
}

fn event(happened: &HostedEvent) -> Option<FfCharacterEvent> {
    let (kind, index, place) = match *happened {
        HostedEvent::Footstep { leg, place } => (FF_CHARACTER_FOOTSTEP, leg as u32, place),
        HostedEvent::Fell => (FF_CHARACTER_FELL, 0, Vec3::ZERO),
        HostedEvent::Landed => (FF_CHARACTER_LANDED, 0, Vec3::ZERO),
        HostedEvent::GotUp => (FF_CHARACTER_GOT_UP, 0, Vec3::ZERO),
        _ => return None,
    };
    Some(FfCharacterEvent { kind, index, place: place.into(), reserved: [0; 3] })
}

/// What one step did.
#[repr(C)]
pub struct FfCharacterFrame {
    /// What happened, in order. They last until the next step.
    pub events: *const FfCharacterEvent,
    pub event_count: usize,
    /// Where its steering, clips and falls have taken it. Put your character there.
    pub to_world: FfMatrix,
    /// What to draw its skin and its fur by. They are in a space in which Y is up, so this differs from
    /// `to_world` if its skeleton has another up.
    pub surface_to_world: FfMatrix,
    /// An FF_PHASE_*.
    pub phase: u32,
    pub reserved: [u32; 15],
}

/// How a clip is played.
#[repr(C)]
pub struct FfPlaySettings {
    /// The seconds in which it takes over.
    pub fade: f32,
    /// The seconds of the clip that pass in each second. Below 0 it plays backward.
    pub speed: f32,
    /// Whether it starts again at its end, or holds its last pose.
    pub looping: FfBool,
    /// Whether its travel moves the character, and not just its pose.
    pub root_motion: FfBool,
    pub reserved: [u32; 8],
}

mirror!(FfPlaySettings, PlaySettings: fade, speed, looping, root_motion);

#[derive(Clone)]
pub(super) struct Motion {
    pub(super) hosted: Hosted,
    pub(super) fur: HostedFur,
    /// The box around the skin, if that has been moved to the last frame's pose.
    pub(super) bounds: Option<(Vec3, Vec3)>,
    pub(super) has_stepped: bool,
    pub(super) has_fur: bool,
    player: Player,
}

impl Motion {
    fn new(assets: &Assets, seed: u64) -> Result<Self> {
        let model = &assets.model;
        let (hosted, fur, player) =
            (Hosted::new(model, seed)?, HostedFur::new(model)?, Player::new(model));
        Ok(Self { hosted, fur, bounds: None, has_stepped: false, has_fur: false, player })
    }
}

/// One whole character: its clips, idle, gaze, feet, steering, balance, springs, skin and fur.
/// ff_reset makes it as new, where it is.
#[derive(Clone)]
pub struct FfCharacter {
    pub(super) assets: Arc<Assets>,
    pub(super) motion: Motion,
    seed: u64,
    to_world: Affine3A,
    events: Vec<FfCharacterEvent>,
}

impl Object for FfCharacter {
    fn reset(&mut self) {
        // It cannot fail, since it did not when the character was made.
        if let Ok(mut motion) = Motion::new(&self.assets, self.seed) {
            motion
                .hosted
                .character
                .director
                .retune(self.motion.hosted.character.director.settings())
                .ok();
            self.motion = motion;
        }
    }

    fn teleport(&mut self) {
        self.motion.hosted.teleport();
        self.motion.fur.teleport();
    }
}

impl FfCharacter {
    pub(super) fn check_stepped(&self) -> Result {
        match self.motion.has_stepped {
            true => Ok(()),
            false => {
                Err(Failure::invalid("the character has not been stepped yet; 0 seconds will do"))
            }
        }
    }

    /// Moves the skin to the last frame's pose, unless it is there.
    pub(super) fn skin(&mut self) -> Result<(Vec3, Vec3)> {
        let Motion { hosted, fur, bounds, .. } = &mut self.motion;
        if let Some(bounds) = *bounds {
            return Ok(bounds);
        }
        copy_pose(&hosted.pose, &mut fur.pose);
        fur.character.morph_weights.clone_from(&hosted.character.morph_weights);
        Ok(*bounds.insert(fur.skin(&self.assets.model)?))
    }

    fn pose(
        &mut self,
        given: &FfCharacterInput<'_>,
        input: &HostedInput,
        time_step: Duration,
    ) -> Result {
        let (Assets { model, clips, skeleton, .. }, Motion { hosted, player, .. }) =
            (&*self.assets, &mut self.motion);
        let weights = &mut hosted.character.morph_weights;
        copy_pose(
            given.pose.map_or(skeleton.rig.skeleton.rest(), |pose| &pose.joints),
            &mut hosted.pose,
        );
        weights.clone_from(given.pose.map_or(&skeleton.rig.morph_weights, |pose| &pose.weights));
        let travel = player.step(model, clips, time_step, &mut hosted.pose, weights)?;

        hosted.animate(model, input, time_step)?;
        if let Some(cast) = given.cast_ray {
            for ray in &mut hosted.rays {
                // SAFETY: only C makes an input with a function, and it promises one for its own `user`.
                ray.hit = unsafe {
                    cast(ray.origin.into(), ray.direction.into(), ray.length, given.user)
                }
                .plane();
            }
        }
        self.to_world = input.to_world * hosted.finish(model, input, time_step)?;
        if input.velocity.is_none() && hosted.phase().is_steerable() {
            self.to_world *= Affine3A::from_translation(travel);
        }

        let ended = |&clip: &usize| FfCharacterEvent {
            kind: FF_CHARACTER_CLIP_ENDED,
            index: clip as u32,
            ..Default::default()
        };
        self.events.clear();
        self.events.reserve(EVENT_ROOM);
        self.events.extend(
            hosted.events().iter().filter_map(event).chain(player.ended().iter().map(ended)),
        );
        Ok(())
    }

    fn move_fur(&mut self, given: &FfCharacterInput<'_>, time_step: Duration) -> Result {
        self.skin()?;
        let (model, Motion { hosted, fur, has_fur, .. }) = (&self.assets.model, &mut self.motion);
        fur.set_detail(model, given.pixel)?;
        fur.step(model, self.to_world, given.wind.into(), hosted.ground(), time_step)?;
        *has_fur = true;
        Ok(())
    }
}

/// It idles, and its springs swing.
#[unsafe(no_mangle)]
pub extern "C" fn ff_character_input_default() -> FfCharacterInput<'static> {
    FfCharacterInput {
        to_world: None,
        pose: None,
        velocity: None,
        facing: None,
        look_at: None,
        cast_ray: None,
        user: ptr::null_mut(),
        wind: FfVec3::default(),
        pixel: 0.0,
        idle: 1,
        springs: 1,
        limp: 0,
        hidden: 0,
        reserved: [0; 32],
    }
}

/// A loop that fades in over a quarter of a second.
#[unsafe(no_mangle)]
pub extern "C" fn ff_play_settings_default() -> FfPlaySettings {
    Mirror::from_rust(PlaySettings::default())
}

/// Makes a character at rest at the world's origin. `seed` picks its idle, so give each its own.
#[unsafe(no_mangle)]
pub extern "C" fn ff_character_create(
    model: Option<&FfModel>,
    seed: u64,
    result: Option<&mut MaybeUninit<*mut FfCharacter>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(model);
            let (assets, motion) = (model.assets.clone(), Motion::new(&model.assets, seed)?);
            Ok(FfCharacter {
                assets,
                motion,
                seed,
                to_world: Affine3A::IDENTITY,
                events: Vec::new(),
            })
        })
    })
}

/// Fades to the model's `clip` with this index, or with -1 back to the input's pose. `settings` may be
/// null.
#[unsafe(no_mangle)]
pub extern "C" fn ff_character_play(
    character: Option<&mut FfCharacter>,
    clip: i32,
    settings: Option<&FfPlaySettings>,
) -> FfStatus {
    guard(|| {
        require!(character);
        let settings = settings.map(|it| it.to_rust("settings")).transpose()?.unwrap_or_default();
        let blend = usize::try_from(clip).ok().map(|clip| (clip, 1.0));
        Ok(character.motion.player.play(&character.assets.clips, blend.as_slice(), &settings)?)
    })
}

/// Fades to another way to idle.
#[unsafe(no_mangle)]
pub extern "C" fn ff_character_retune_idle(
    character: Option<&mut FfCharacter>,
    settings: Option<&FfIdleSettings>,
) -> FfStatus {
    guard(|| {
        require!(character, settings);
        Ok(character.motion.hosted.character.director.retune(&settings.to_rust("settings")?)?)
    })
}

/// Strikes the part in the way of a blow that passes `through` a point of the world, or if that is null
/// shoves its chest. `velocity` is what the blow would give a person, in metres a second whatever your
/// unit: a shove of 0.2 makes any character flinch, 1 makes it stagger, and 4 fells it.
#[unsafe(no_mangle)]
pub extern "C" fn ff_character_hit(
    character: Option<&mut FfCharacter>,
    through: Option<&FfVec3>,
    velocity: FfVec3,
) -> FfStatus {
    guard(|| {
        require!(character);
        character.assets.balance.as_ref().map_err(Failure::invalid)?;
        character.check_stepped()?;
        let through = through.map(|&point| Vec3::from(point));
        Ok(character.motion.hosted.hit(&character.assets.model, through, velocity.into())?)
    })
}

/// Makes one whole frame, on this thread. `input` and `frame` may be null. If numbers that are finite
/// overflow, it can fail halfway; the next frame with sound input is then right again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_character_step(
    character: Option<&mut FfCharacter>,
    input: Option<&FfCharacterInput<'_>>,
    seconds: f64,
    frame: Option<&mut MaybeUninit<FfCharacterFrame>>,
) -> FfStatus {
    guard(|| {
        require!(character);
        let usual = ff_character_input_default();
        let (given, time_step) = (input.unwrap_or(&usual), duration("seconds", seconds)?);
        let input = given.to_hosted(character.to_world, &character.assets)?;
        character.pose(given, &input, time_step)?;
        let motion = &mut character.motion;
        (motion.bounds, motion.has_stepped, motion.has_fur) = (None, true, false);
        if given.hidden != 0 {
            motion.fur.teleport();
        } else if !character.assets.model.coats.is_empty() {
            character.move_fur(given, time_step)?;
        }
        let FfCharacter { assets, motion, to_world, events, .. } = character;
        put(
            frame,
            FfCharacterFrame {
                events: events.as_ptr(),
                event_count: events.len(),
                to_world: (*to_world).into(),
                surface_to_world: (*to_world
                    * Affine3A::from_quat(assets.model.rig.turn().conjugate()))
                .into(),
                phase: phase_number(motion.hosted.phase()),
                reserved: [0; 15],
            },
        );
        Ok(())
    })
}
