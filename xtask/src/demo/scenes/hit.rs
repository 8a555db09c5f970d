//! The character is struck, flinches and recovers.

use std::time::Duration;

use anyhow::Result;
use glam::vec3;

use super::{CharacterScene, SceneSpec, Strike, Subject, scripted};

const START: Duration = Duration::from_millis(400);

pub(super) fn build(subject: Subject, spec: &SceneSpec) -> Result<CharacterScene> {
    scripted::build(subject, spec, START, |model, character, _| {
        Strike { direction: model.anatomy().facing() * vec3(-1.3, 0.1, -0.3), through: None }
            .apply(model, character)
    })
}
