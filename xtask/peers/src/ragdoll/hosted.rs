//! Profiles, a hit and the pose blend, with `rapier3d` doing the physics in place of our solver.

use anyhow::{Result, ensure};
use ff_kinematics::glam::{Affine3A, Quat, Vec3};
use ff_kinematics::physical::{Hit, PhysicalInput, PhysicalSettings, PhysicalState, Profile};

use super::humanoid::Humanoid;
use super::rapier::Engine;
use super::{FRAME, Rival};

const CHEST: usize = 1;
const HIT: usize = 30;
const LIMP: usize = 200;
const END: usize = 380;

/// A swaying figure is struck, recovers and goes limp. Checks each, and describes the result.
pub(super) fn hit_reaction() -> Result<String> {
    let Humanoid { rest, ragdoll } = Humanoid::new(Quat::IDENTITY, 0.0)?;
    let (ragdoll, settings) = (ragdoll.view(), PhysicalSettings::default());
    let mut engine = Engine::new(ragdoll, &rest, &settings);
    let mut state = PhysicalState::new(ragdoll);
    let hit = Hit::new(CHEST, Vec3::Y * 1.35, Vec3::Z * -80.0);
    let (mut pose, mut departures, mut stretch) = (rest.clone(), Vec::new(), 0f32);

    for frame in 0..END {
        let sway = Affine3A::from_rotation_y(0.3 * (frame as f32 / 20.0).sin());
        let animated: Vec<_> = rest.iter().map(|&joint| sway * joint).collect();
        match frame {
            HIT => state.hit(ragdoll, &hit)?,
            LIMP => state.set_profile(ragdoll, Profile::Ragdoll)?,
            _ => {}
        }

        // A host's whole frame.
        state.update_targets(ragdoll, &settings, &PhysicalInput::new(&animated), FRAME)?;
        engine.drive(ragdoll, state.targets(ragdoll));
        if frame == HIT {
            engine.push(CHEST, hit.point, hit.impulse);
        }
        engine.step();
        state.blend(ragdoll, &animated, &engine.places(), &mut pose)?;

        let moved = pose.iter().zip(&animated).map(|(a, b)| a.translation.distance(b.translation));
        departures.push(moved.fold(0.0, f32::max));
        for body in ragdoll.bodies() {
            let Some(parent) = body.parent().map(|parent| ragdoll.bodies()[parent].joint) else {
                continue;
            };
            let length =
                |pose: &[Affine3A]| pose[parent].translation.distance(pose[body.joint].translation);
            stretch = stretch.max((length(&pose) - length(&rest)).abs());
        }
    }

    let most =
        |frames: std::ops::Range<usize>| departures[frames].iter().copied().fold(0.0, f32::max);
    let (flinch, chest) = (most(HIT..HIT + 60), pose[CHEST].translation.y);
    ensure!(most(0..HIT) == 0.0, "the animated profile changed the pose");
    ensure!((0.05..0.6).contains(&flinch), "the flinch is {flinch} m");
    ensure!(most(HIT + 80..HIT + 90) < 0.02, "rapier's bodies did not follow their targets back");
    ensure!(most(LIMP - 10..LIMP) == 0.0, "the pose did not return to the animation");
    ensure!((0.05..0.5).contains(&chest), "the limp figure's chest is at {chest} m");
    ensure!(stretch < 1e-4, "a bone stretched by {stretch} m");
    Ok(format!(
        "with rapier3d as the host's physics, a hit flinched {:.0} mm and recovered, and no bone \
         stretched more than {:.3} mm",
        1e3 * flinch,
        1e3 * stretch
    ))
}
