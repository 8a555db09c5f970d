//! What every character has, whichever components it was given.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use furfiend_kit::ff_kinematics::physical::BalancePhase;
use furfiend_kit::ff_rig::Corrections;
use furfiend_kit::{Coat, Model};

/// How a character is doing. Each of this crate's components brings one along, on the root of the scene.
#[derive(Component, Debug, Default)]
#[require(Transform, Visibility, crate::scene::Bound)]
pub struct Character {
    pub(crate) body: Option<Arc<Model>>,
    pub(crate) furred: Option<Arc<Model>>,
    pub(crate) joints: Vec<Entity>,
    pub(crate) phase: BalancePhase,
    pub(crate) is_waiting: bool,
    pub(crate) is_bound: bool,
    pub(crate) error: Option<Arc<str>>,
}

impl Character {
    /// Whether all of its components are at work as they now stand, with no asset or fur still to come.
    pub fn is_ready(&self) -> bool {
        self.is_bound && !self.is_waiting && self.error.is_none()
    }

    /// Why one of its components cannot work. This has been logged.
    pub fn error(&self) -> Option<&str> {
        self.error.as_deref()
    }

    /// What it was taken for: its size, anatomy and so on. Characters of the same scene share it. It comes with
    /// the first of this crate's components to be ready.
    pub fn model(&self) -> Option<&Model> {
        self.body.as_deref().or(self.furred.as_deref())
    }

    /// The fur that it wears.
    pub fn coats(&self) -> &[Coat] {
        self.furred.as_ref().map_or(&[], |model| &model.coats)
    }

    /// The entity of a joint of the [`model`](Self::model), such as the head of its anatomy.
    pub fn joint(&self, index: usize) -> Option<Entity> {
        let own = self.model()?.rig.indices().iter().position(|&it| it == index)?;
        self.joints.get(own).copied()
    }

    /// What it is doing about the hits that it has taken.
    pub fn phase(&self) -> BalancePhase {
        self.phase
    }
}

/// What you know of a character's anatomy, for the rare rig that is misread. `RigFile` in the kit reads it
/// from a file.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[require(Character)]
pub struct RigCorrections(pub Corrections);

/// Insert this in the frame in which you put a character somewhere else, so that its fur and tail do not
/// feel the jump. It removes itself. A jump of over three times its size needs no telling.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Teleport;

pub(crate) fn end_teleports(mut commands: Commands, teleported: Query<Entity, With<Teleport>>) {
    for entity in &teleported {
        commands.entity(entity).try_remove::<Teleport>();
    }
}

/// The air's velocity in the world, which moves fur and springs. It is in metres a second for a character
/// 2 m long, and scales with size.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource, Default)]
pub struct Wind(pub Vec3);

/// Says each thing once, however many characters and frames it is true of.
#[derive(Resource, Default)]
pub(crate) struct Log(Mutex<HashSet<Arc<str>>>);

impl Log {
    /// Some messages name a joint or a number, so there could be no end of them.
    const MOST: usize = 1000;

    pub(crate) fn error(&self, model: &str, cause: impl std::fmt::Display) -> Arc<str> {
        let message: Arc<str> = format!("{model}: {cause}").into();
        if self.is_new(&message) {
            error!("{message}");
        }
        message
    }

    pub(crate) fn warn(&self, model: &str, warning: &str) {
        let message = format!("{model}: {warning}").into();
        if self.is_new(&message) {
            warn!("{message}");
        }
    }

    fn is_new(&self, message: &Arc<str>) -> bool {
        let mut said = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        said.len() < Self::MOST && said.insert(message.clone())
    }
}
