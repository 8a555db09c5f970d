//! Reading a character's last frame.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::character::FfCharacter;
use crate::array::{FfOutput, nth};
use crate::jobs::FfScheduler;
use crate::rig::local_pose::{FfLocalPose, copy_pose};
use crate::status::{Failure, FfStatus, Result, guard, put, require};
use crate::strands::fur::{FfVertexLayout, SteppedFur};
use crate::strands::gpu::FfFrameTable;
use crate::values::FfVec3;

impl FfCharacter {
    fn coat(&self, coat: u32) -> Result<SteppedFur<'_>> {
        self.check_stepped()?;
        let (groom, body) =
            (&nth("coat", &self.assets.model.coats, coat)?.groom, &self.motion.fur.character);
        if !self.motion.has_fur {
            return Err(Failure::invalid(
                "its fur did not move in the last step, as when it is `hidden`",
            ));
        }
        let (positions, normals) = (body.surface.positions(), body.surface.normals());
        Ok(SteppedFur { fur: nth("coat", &body.furs, coat)?, groom, positions, normals })
    }
}

/// Writes its joints and morph weights to a `pose` of ff_model_skeleton, for your engine to skin by.
#[unsafe(no_mangle)]
pub extern "C" fn ff_character_get_pose(
    character: Option<&FfCharacter>,
    pose: Option<&mut FfLocalPose>,
) -> FfStatus {
    guard(|| {
        require!(character, pose);
        pose.check_fits("pose", &character.assets.skeleton.rig)?;
        copy_pose(&character.motion.hosted.pose, &mut pose.joints);
        pose.weights.clone_from(&character.motion.hosted.character.morph_weights);
        Ok(())
    })
}

/// Writes an FfVec3 per vertex to `positions` and to `normals`, which may be empty. Draw them by the
/// frame's `surface_to_world`.
#[unsafe(no_mangle)]
pub extern "C" fn ff_character_get_skin(
    character: Option<&mut FfCharacter>,
    positions: FfOutput,
    normals: FfOutput,
) -> FfStatus {
    guard(|| {
        require!(character);
        let count = character.assets.model.skin.mesh().positions.len();
        let (positions, normals) =
            (positions.writer("positions", count)?, normals.optional("normals", count)?);
        character.skin()?;
        positions.copy(character.motion.fur.character.surface.positions());
        normals.copy(character.motion.fur.character.surface.normals());
        Ok(())
    })
}

/// Writes the lowest and the highest corner of a box around its skin and its fur, in their space.
#[unsafe(no_mangle)]
pub extern "C" fn ff_character_bounds(
    character: Option<&mut FfCharacter>,
    low: Option<&mut MaybeUninit<FfVec3>>,
    high: Option<&mut MaybeUninit<FfVec3>>,
) -> FfStatus {
    guard(|| {
        require!(character, low, high);
        let skin = character.skin()?;
        let margins = character.assets.model.coats.iter().map(|coat| coat.groom.view().margin());
        let margin = margins.fold(0.0, f32::max);
        low.write((skin.0 - margin).into());
        high.write((skin.1 + margin).into());
        Ok(())
    })
}

/// As ff_fur_write_strands, for one of its coats. `strand_count`, which may be null, gets how many are
/// drawn at this frame's detail.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_character_write_strands(
    character: Option<&FfCharacter>,
    coat: u32,
    layout: Option<&FfVertexLayout>,
    scheduler: Option<&FfScheduler>,
    vertices: *mut c_void,
    byte_count: usize,
    strand_count: Option<&mut MaybeUninit<usize>>,
) -> FfStatus {
    guard(|| {
        require!(character, layout);
        // SAFETY: C lends this many bytes to this call alone.
        put(strand_count, unsafe {
            character.coat(coat)?.write_strands(layout, scheduler, vertices, byte_count)
        }?);
        Ok(())
    })
}

/// As ff_fur_write_frame_table, for one of its coats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_character_write_frame_table(
    character: Option<&FfCharacter>,
    coat: u32,
    layout: u32,
    texels: *mut c_void,
    texel_count: usize,
    table: Option<&mut MaybeUninit<FfFrameTable>>,
) -> FfStatus {
    guard(|| {
        require!(character, table);
        // SAFETY: C lends this many texels to this call alone.
        table.write(unsafe {
            character.coat(coat)?.write_frame_table(layout, texels, texel_count)
        }?);
        Ok(())
    })
}
