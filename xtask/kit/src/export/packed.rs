//! The skeleton and the clips in the baked forms of `ff-rig`.

use ff_rig::{Clip, PackSettings, PackedClip, Playback};

use super::Exporter;
use crate::Result;

/// Keys a second, of a clip that is brought back from the solvers' skeleton.
const RATE: f64 = 60.0;

impl Exporter<'_> {
    /// The bytes of an `.ffskel` file with the skeleton that the model was made from.
    pub fn skeleton(&self) -> Result<Vec<u8>> {
        Ok(self.model.rig.own_skeleton().to_bytes()?)
    }

    /// One of the model's clips for that skeleton, with the model's skin kept within a millimetre.
    ///
    /// # Errors
    ///
    /// If the clip does not fit the model, or is too long to pack.
    pub fn packed_clip(&self, clip: &Clip) -> Result<PackedClip> {
        let (rig, reaches) = (&self.model.rig, self.reaches());
        let reaches = Vec::from_iter(rig.indices().iter().map(|&joint| reaches[joint]));
        let settings = PackSettings::default().scaled(self.model.metre).with_reaches(&reaches);
        let own = (*rig.own_skeleton() != self.model.skeleton)
            .then(|| self.own_clip(clip))
            .transpose()?;
        Ok(PackedClip::new(own.as_ref().unwrap_or(clip), rig.own_skeleton(), &settings)?)
    }

    /// How far the skin that follows each joint lies from it, at rest.
    fn reaches(&self) -> Vec<f32> {
        let (skin, rest) = (&self.model.skin, &self.model.rest);
        let (mesh, mut reaches) = (skin.mesh(), vec![0.01 * self.model.size; rest.len()]);
        for ((&position, joints), weights) in
            mesh.positions.iter().zip(&mesh.joints).zip(&mesh.weights)
        {
            for (&joint, _) in joints.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
                let (index, bind) = (
                    skin.pose_indices()[usize::from(joint)],
                    skin.inverse_binds()[usize::from(joint)],
                );
                let offset = rest[index].transform_vector3(bind.transform_point3(position));
                reaches[index] = reaches[index].max(offset.length());
            }
        }
        reaches
    }

    fn own_clip(&self, clip: &Clip) -> Result<Clip> {
        let (rig, skeleton) = (&self.model.rig, &self.model.skeleton);
        let (mut pose, mut model_pose) = (skeleton.rest().clone(), self.model.rest.clone());
        let spans = (clip.duration().as_secs_f64() * RATE).round() as u32;
        let mut poses = vec![rig.own_skeleton().rest().clone(); spans as usize + 1];
        for (key, own) in (0..).zip(&mut poses) {
            clip.sample(
                skeleton,
                clip.duration() * key / spans.max(1),
                Playback::Clamp,
                &mut pose,
            )?;
            skeleton.to_model(&pose, &mut model_pose)?;
            rig.own_pose(&mut model_pose, own)?;
        }
        Ok(Clip::from_poses(clip.name(), &poses, clip.duration())?
            .with_weight_tracks(clip.weight_tracks())?)
    }
}
