//! Makes a [`Model`] from what an engine has loaded, and gives clips back in the engine's terms.

use std::time::Duration;

use ff_mesh::{EngineMesh, GltfMesh};
use ff_rig::{Clip, Corrections, GltfRig, Playback, Pose};
use glam::Affine3A;

use super::Model;
use crate::Result;

/// The keys a second of a clip that is baked.
const KEY_RATE: f64 = 60.0;

pub(crate) fn engine_rig(
    names: &[String],
    parents: &[i16],
    rest: Pose,
    mesh: &EngineMesh,
) -> Result<GltfRig> {
    let skinned = mesh.primitives.iter().filter(|it| !it.mesh.joints.is_empty());
    Ok(GltfRig::from_nodes(names, parents, rest, skinned.flat_map(|it| it.nodes.iter().copied()))?)
}

pub(crate) fn engine_mesh(rig: &GltfRig, mesh: EngineMesh) -> Result<GltfMesh> {
    let Pose { translations, rotations, scales } = rig.skeleton.rest();
    let local = |joint: usize| {
        Affine3A::from_scale_rotation_translation(
            scales[joint],
            rotations[joint],
            translations[joint],
        )
    };
    Ok(mesh.assemble(rig.skeleton.parents(), &Vec::from_iter((0..rotations.len()).map(local)))?)
}

impl Model {
    /// From the nodes and the meshes that your engine has loaded, which gives what [`open`](Self::open) would
    /// for their file, without its clips. The nodes are all those that move a mesh, parents first, and
    /// their `names` need not be unique.
    ///
    /// # Errors
    ///
    /// If no mesh is skinned, or a mesh or a transform is malformed.
    pub fn from_engine(
        names: &[String],
        parents: &[i16],
        rest: Pose,
        mesh: EngineMesh,
        corrections: &Corrections,
    ) -> Result<Self> {
        let rig = engine_rig(names, parents, rest, &mesh)?;
        Self::from_gltf(engine_mesh(&rig, mesh)?, rig, corrections)
    }

    /// A clip of its [`skeleton`](Self::skeleton), such as one that it has [adopted](Self::adopt), for your
    /// engine to play on the skeleton that the model was made from.
    ///
    /// # Errors
    ///
    /// If the clip does not fit the model.
    pub fn own_clip(&self, clip: &Clip) -> Result<Clip> {
        let baked = self.bake(
            clip,
            Affine3A::from_quat(self.rig.turn().conjugate()),
            self.rig.own_skeleton().rest(),
        )?;
        let duration = baked.duration();
        Ok(baked.with_weight_tracks(clip.weight_tracks())?.with_duration(duration))
    }

    /// A clip's joints on the own skeleton, with the whole character put at `placement`. `rest` is for the
    /// joints under one that is scaled to nothing.
    pub(crate) fn bake(&self, clip: &Clip, placement: Affine3A, rest: &Pose) -> Result<Clip> {
        let (mut pose, mut model_pose) = (self.skeleton.rest().clone(), self.rest.clone());
        let spans = ((clip.duration().as_secs_f64() * KEY_RATE).round() as u32).max(1);
        let mut poses = Vec::new();
        for key in 0..=spans {
            clip.sample(&self.skeleton, clip.duration() * key / spans, Playback::Clamp, &mut pose)?;
            self.skeleton.to_model(&pose, &mut model_pose)?;
            poses.push(self.placed_pose(placement, &model_pose, poses.last().unwrap_or(rest))?);
        }
        Ok(Clip::from_poses(clip.name(), &poses, clip.duration().max(Duration::from_millis(1)))?)
    }

    /// The same for one model pose.
    pub(crate) fn placed_pose(
        &self,
        placement: Affine3A,
        model_pose: &[Affine3A],
        rest: &Pose,
    ) -> Result<Pose> {
        let mut placed = Vec::from_iter(model_pose.iter().map(|&joint| placement * joint));
        let mut pose = rest.clone();
        self.rig.own_pose(&mut placed, &mut pose)?;
        Ok(pose)
    }
}
