#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod assets;
mod body;
mod character;
mod debug;
mod events;
mod fur;
mod ground;
mod layers;
mod models;
mod scene;

use bevy::app::AnimationSystems;
use bevy::prelude::*;

pub use furfiend_kit as kit;

pub use assets::{Clips, Groom};
pub use character::{Character, RigCorrections, Teleport, Wind};
pub use debug::DebugLines;
pub use events::{Fell, Footstep, GotUp, Landed};
pub use fur::Fur;
pub use ground::GroundRays;
pub use layers::{Balance, Feet, Idle, LookAt, Ragdoll, Springs, Steering};

const _: Vec3 = kit::glam::Vec3::ZERO; // If this fails, Cargo has two copies of glam: see the README.

/// The plugin, and the components, assets and events that go with it.
pub mod prelude {
    pub use crate::{
        Balance, Character, Clips, DebugLines, Feet, Fell, Footstep, Fur, FurfiendPlugin,
        FurfiendSystems, GotUp, Groom, GroundRays, Idle, Landed, LookAt, Ragdoll, RigCorrections,
        Springs, Steering, Teleport, Wind,
    };
}

/// Brings to life each entity that has any of this crate's components. Add it after `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct FurfiendPlugin;

/// The plugin's work in `PostUpdate`, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FurfiendSystems {
    /// Before `AnimationSystems`: finds each character's joints and meshes, and makes its model ready.
    Bind,
    /// After `AnimationSystems`: steers, adds the idle, and sets the [`GroundRays`].
    Animate,
    /// Empty. Put the system that casts the [`GroundRays`] here.
    Ground,
    /// Before transforms propagate: feet, gaze, balance and springs. It writes the joints.
    Pose,
    /// After they have: the fur follows the joints, whoever moved them last.
    Fur,
}

impl Plugin for FurfiendPlugin {
    fn build(&self, app: &mut App) {
        use FurfiendSystems::{Animate, Bind, Fur, Ground, Pose};
        let between = (Animate, Ground, Pose).chain();
        app.init_resource::<Wind>()
            .init_resource::<models::Models>()
            .init_resource::<character::Log>()
            .configure_sets(
                PostUpdate,
                (
                    Bind.before(AnimationSystems).before(Animate),
                    between.after(AnimationSystems).before(TransformSystems::Propagate),
                    Fur.after(TransformSystems::Propagate),
                ),
            )
            .add_plugins((assets::plugin, scene::plugin, body::plugin, fur::plugin, debug::plugin))
            .add_systems(PostUpdate, models::tidy.in_set(Bind).before(scene::bind))
            .add_systems(Last, character::end_teleports);
    }

    fn finish(&self, app: &mut App) {
        fur::finish(app);
    }
}
