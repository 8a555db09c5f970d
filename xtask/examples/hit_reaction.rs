//! A ragdoll from your own model: it plays a clip, takes a hit, recovers, and then goes limp.
//!
//! `cargo run --release --example hit_reaction -- Fox.glb`

use std::time::Duration;

use anyhow::{Context, Result};
use ff_kinematics::physical::{
    Hit, PhysicalInput, PhysicalSettings, PhysicalState, Profile, Ragdoll, RagdollSettings,
};
use ff_mesh::{CapsuleSettings, GltfMesh, fit_capsules, pose_capsules};
use ff_rig::{GltfRig, Playback};
use glam::Vec3;

fn main() -> Result<()> {
    let path = std::env::args().nth(1).context("name a skinned .glb or .gltf file")?;

    // Assets, made once and shared by every character.
    let (rig, file) = (GltfRig::open(&path)?, GltfMesh::open(&path)?);
    let (parents, mut local) = (rig.skeleton.parents(), rig.skeleton.rest().clone());
    let rest = rig.skeleton.model_rest()?;

    let snug = CapsuleSettings::default().with_coverage(0.4);
    let fitted = fit_capsules(&file.skin(&rig.nodes)?, &snug)?;
    let mut resting = vec![Default::default(); fitted.len()];
    pose_capsules(&fitted, &rest, &mut resting)?;
    let capsules = fitted.iter().map(|capsule| capsule.joint).zip(resting);
    let owned = Ragdoll::new(parents, &rest, capsules, &RagdollSettings::default())?;
    let ragdoll = owned.view();

    // A file does not say how large it is meant to be, so take this one for 1.6 m.
    let metre = ragdoll.size() / 1.6;
    let settings = PhysicalSettings::default().scaled(metre);
    let trunk = ragdoll.bodies().iter().max_by(|a, b| a.mass.total_cmp(&b.mass));
    let trunk = trunk.context("the ragdoll has no bodies")?.joint;

    // One character.
    let (mut state, mut scratch) = (PhysicalState::new(ragdoll), owned.scratch());
    let (mut animated, mut pose) = (rest.clone(), rest.clone());

    // Its frames. Only the printing allocates.
    let time_step = Duration::from_secs(1) / 60;
    for frame in 0..420 {
        if frame == 30 {
            let impulse = Vec3::X * ragdoll.mass() * metre;
            state.hit(ragdoll, &Hit::new(trunk, pose[trunk].translation.into(), impulse))?;
        } else if frame == 180 {
            state.set_profile(ragdoll, Profile::Ragdoll)?;
        }
        if let Some(clip) = rig.clips.first() {
            clip.sample(&rig.skeleton, time_step * frame, Playback::Loop, &mut local)?;
        }
        rig.skeleton.to_model(&local, &mut animated)?;
        let input = PhysicalInput::new(&animated).with_ground(Some((Vec3::ZERO, Vec3::Y)));
        state.step(ragdoll, &settings, &input, time_step, &mut pose, &mut scratch)?;

        // `pose` is ready for skinning.
        if frame % 15 == 0 {
            let away = pose[trunk].translation.distance(animated[trunk].translation) / metre;
            let asleep = if state.is_asleep() { ", asleep" } else { "" };
            println!("frame {frame:3}: the trunk is {away:.3} m from its animation{asleep}");
        }
    }
    Ok(())
}
