//! The components that move a character's joints. Each works alone, and with any of the others.

use bevy::prelude::*;
use furfiend_kit::ff_idle::IdleSettings;

use crate::Clips;
use crate::body::Body;

/// Breathing, blinks, shifts of weight, and restless ears and tail, on top of whatever plays.
#[derive(Component, Clone, Debug, Default)]
#[require(Body)]
pub struct Idle {
    /// How it idles. A change fades in.
    pub settings: IdleSettings,
}

/// Turns the eyes, and then the head, to something.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[require(Body)]
pub enum LookAt {
    /// It looks where the animation has it.
    #[default]
    Nothing,
    /// A point in the world.
    Point(Vec3),
    /// An entity, for as long as it exists.
    Entity(#[entities] Entity),
}

/// Puts the feet on the ground that the [`GroundRays`](crate::GroundRays) find, and lowers and tilts the
/// body to suit. A character with no legs is set down whole.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Body)]
pub struct Feet;

/// Lets the tail, ears and hair swing.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Body)]
pub struct Springs;

/// Walks and runs a character at the velocity that you set, in place of its `AnimationPlayer`. It moves and
/// turns the entity's `Transform`, and keeps it on the ground. You may move that too, as for a wall.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Body)]
pub struct Steering {
    /// The velocity to reach, in the world. It goes no faster than its fastest gait allows.
    pub velocity: Vec3,
    /// The way to face in the world, to strafe. With `None`, it faces the way that it goes.
    pub facing: Option<Vec3>,
    /// Files with a standing loop and gaits, for any rig with as many legs. With none, it picks them out of
    /// its own file.
    pub clips: Vec<Handle<Clips>>,
}

/// Makes a character react to hits: it flinches, staggers or falls, and gets up. That moves its `Transform`.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Body)]
pub struct Balance {
    /// Files with clips to get up by, beside any in its own file. With none, it finds its own way up.
    pub clips: Vec<Handle<Clips>>,
    /// The hits that the next frame takes: where, unless on the chest, and how hard.
    #[reflect(ignore)]
    pub(crate) hits: Vec<(Option<Vec3>, Vec3)>,
}

impl Balance {
    /// A balance that can also get up by these files' clips.
    pub fn with_clips(clips: impl IntoIterator<Item = Handle<Clips>>) -> Self {
        Self { clips: clips.into_iter().collect(), ..default() }
    }

    /// Shoves the chest. `velocity` is in the world, and is what the blow would give a person, in metres a
    /// second: 0.2 makes any character flinch, 1 makes it stagger, and 4 fells it.
    pub fn shove(&mut self, velocity: Vec3) {
        self.hits.push((None, velocity));
    }

    /// The same for a blow that passes through a `point` in the world, and lands on the part in its way.
    pub fn hit(&mut self, point: Vec3, velocity: Vec3) {
        self.hits.push((Some(point), velocity));
    }
}

/// Makes a character fall limp, and stay down. Remove it, and the character gets up.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Body)]
pub struct Ragdoll;
