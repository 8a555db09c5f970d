//! Keeps what a character does, frame by frame, to save as one clip.

use std::time::Duration;

use ff_rig::{Clip, Interpolation, Pose, Skeleton, WeightTrack};
use glam::{Affine3A, Vec3};

use super::glb;
use super::surface::Piece;
use crate::error::require;
use crate::{Character, Model, Result};

/// Bakes a character's frames, physics and all, onto the skeleton that its model came with: in metres,
/// with Y up and the floor at y = 0.
#[derive(Clone, Debug)]
pub struct Recorder {
    /// From the model's units and floor to the file's.
    to_file: Affine3A,
    rest: Pose,
    poses: Vec<Pose>,
    weights: Vec<Vec<f32>>,
}

impl Recorder {
    /// One with no frames. `floor` is the height that becomes y = 0, in the model's units.
    pub fn new(model: &Model, floor: f32) -> Result<Self> {
        let to_file = Affine3A::from_scale(Vec3::splat(model.anatomy().unit))
            * Affine3A::from_translation(Vec3::NEG_Y * floor);
        let rest = model.placed_pose(to_file, &model.rest, model.rig.own_skeleton().rest())?;
        Ok(Self { to_file, rest, poses: Vec::new(), weights: Vec::new() })
    }

    /// Adds the character as it is now, where steering has taken it.
    ///
    /// # Errors
    ///
    /// If the character was made for another model.
    pub fn push(&mut self, model: &Model, character: &Character) -> Result<()> {
        character.check(model)?;
        let travel = character.root().map_or(Affine3A::IDENTITY, |root| root.to_affine());
        let last = self.poses.last().unwrap_or(&self.rest);
        self.poses.push(model.placed_pose(self.to_file * travel, &character.model_pose, last)?);
        self.weights.push(character.morph_weights.clone());
        Ok(())
    }

    /// The bytes of a `.glb` file with the model, and its frames `frame_time` apart as the clip `name`.
    ///
    /// # Errors
    ///
    /// If there are no frames, or the file would pass 4 GiB.
    pub fn glb(&self, model: &Model, name: &str, frame_time: Duration) -> Result<Vec<u8>> {
        require!(!self.poses.is_empty(), "no frame has been recorded");
        self.encode(model, name, &[self.clip(model, name, frame_time)?])
    }

    /// The same with these clips of the model's in place of its frames, each with 60 keys a second.
    ///
    /// # Errors
    ///
    /// If a clip does not fit the model, or the file would pass 4 GiB.
    pub fn glb_of(&self, model: &Model, name: &str, clips: &[Clip]) -> Result<Vec<u8>> {
        let baked = clips.iter().map(|clip| model.bake(clip, self.to_file, &self.rest));
        self.encode(model, name, &baked.collect::<Result<Vec<_>>>()?)
    }

    fn encode(&self, model: &Model, name: &str, clips: &[Clip]) -> Result<Vec<u8>> {
        model.check_parts()?;
        let own = model.rig.own_skeleton();
        let skeleton = Skeleton::new(own.names(), own.parents(), self.rest.clone())?;
        let mut own_index = vec![0; model.rest.len()];
        model.rig.indices().iter().enumerate().for_each(|(own, &index)| own_index[index] = own);
        let joints = model.skin.pose_indices().iter().map(|&index| own_index[index]).collect();
        let rig = glb::Rig { skeleton: &skeleton, rest: &skeleton.model_rest()?, joints };
        let pieces =
            Vec::from_iter(model.parts.iter().map(|part| Piece::of(model.skin.mesh(), part)));
        glb::encode(name, model, &rig, &pieces, clips)
    }

    fn clip(&self, model: &Model, name: &str, frame_time: Duration) -> Result<Clip> {
        let frames = self.poses.len() as u32;
        // Importers drop a clip with no length, so a lone frame is held.
        let clip =
            Clip::from_poses(name, &self.poses, frame_time.saturating_mul((frames - 1).max(1)))?;
        let times =
            Vec::from_iter((0..frames).map(|frame| frame_time.saturating_mul(frame).as_secs_f32()));
        let tracks = model.morphs.rest_weights().iter().enumerate().filter_map(|(morph, &rest)| {
            let weights = Vec::from_iter(
                self.weights.iter().map(|all| all.get(morph).copied().unwrap_or(rest)),
            );
            let moves = weights.iter().any(|&weight| weight != rest);
            moves.then(|| WeightTrack::new(morph, Interpolation::Linear, &times[..], weights))
        });
        Ok(clip.with_weight_tracks(Vec::from_iter(tracks))?)
    }
}
