//! The scenes that `render` and `preview` show.

mod character_scene;
mod crowd;
mod floor_marks;
mod hill;
mod hit;
mod idle;
mod idle_loop;
mod ik;
mod ragdoll;
mod scene;
mod scripted;
mod shove;
mod slope;
mod spec;
mod strike;
mod subject;
mod viewpoint;
mod walk;

use std::time::Duration;

use anyhow::Result;

pub use character_scene::CharacterScene;
pub use crowd::{Crowd, Member};
pub use idle_loop::idle_loop;
pub use scene::{Scene, StageTimes};
pub use shove::start_shoving;
pub use spec::{SceneKind, SceneSpec};
pub use strike::Strike;
pub use subject::Subject;
pub use viewpoint::Viewpoint;
pub use walk::start_walking;

/// When the shove comes.
const SHOVE_TIME: Duration = Duration::from_secs(1);

/// Sets a scene up.
pub fn build(spec: &SceneSpec) -> Result<Box<dyn Scene>> {
    spec.check()?;
    let build = match spec.kind {
        SceneKind::Idle => idle::build,
        SceneKind::Walk => walk::check(spec).map(|()| walk::build)?,
        SceneKind::Hit => hit::build,
        SceneKind::Ragdoll => ragdoll::build,
        SceneKind::Shove => shove::build,
        SceneKind::Slope => slope::build,
        SceneKind::Ik => return Ok(Box::new(ik::Gallery::new(spec)?)),
        SceneKind::Crowd => return Ok(Box::new(Crowd::new(spec)?)),
    };
    let mut scene = build(Subject::new(spec)?, spec)?;
    if let Some(velocity) = spec.shove() {
        scene.shove_after(SHOVE_TIME, velocity)?;
    }
    Ok(Box::new(scene))
}
