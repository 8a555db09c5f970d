//! The skeleton and the clips in the baked forms of `ff-rig`.

use std::time::Duration;

use ff_rig::{Clip, Interpolation::Linear, PackSettings, PackedClip, Playback, Pose, Track};
use glam::Affine3A;

use super::Exporter;
use crate::Result;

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

    /// The clip on the model's own skeleton. Only joints that hang elsewhere there get new keys.
    fn own_clip(&self, clip: &Clip) -> Result<Clip> {
        let (rig, own) = (&self.model.rig, self.model.rig.own_skeleton());
        let mut tracks = Vec::new();
        let (times, poses) = self.own_poses(clip)?;
        for (joint, (&index, &parent)) in rig.indices().iter().zip(own.parents()).enumerate() {
            let parent = usize::try_from(parent).map(|parent| rig.indices()[parent]);
            if parent.ok() == self.model.skeleton.parents()[index].try_into().ok() {
                for track in clip.tracks().iter().map(Track::view).filter(|it| it.joint() == index)
                {
                    let (kind, times) = (track.interpolation(), track.times());
                    tracks.extend(
                        track
                            .translations()
                            .map(|keys| Track::translation(joint, kind, times, keys)),
                    );
                    tracks.extend(
                        track.rotations().map(|keys| Track::rotation(joint, kind, times, keys)),
                    );
                    tracks
                        .extend(track.scales().map(|keys| Track::scale(joint, kind, times, keys)));
                }
            } else {
                let poses = || poses.iter();
                tracks.extend([
                    Track::translation(
                        joint,
                        Linear,
                        &times[..],
                        Vec::from_iter(poses().map(|it| it.translations[joint])),
                    ),
                    Track::rotation(
                        joint,
                        Linear,
                        &times[..],
                        Vec::from_iter(poses().map(|it| it.rotations[joint])),
                    ),
                    Track::scale(
                        joint,
                        Linear,
                        &times[..],
                        Vec::from_iter(poses().map(|it| it.scales[joint])),
                    ),
                ]);
            }
        }
        Ok(Clip::new(clip.name(), tracks)?
            .with_weight_tracks(clip.weight_tracks())?
            .with_duration(clip.duration()))
    }

    /// Its poses there, at every key and halfway between each two.
    fn own_poses(&self, clip: &Clip) -> Result<(Vec<f32>, Vec<Pose>)> {
        let (rig, skeleton) = (&self.model.rig, &self.model.skeleton);
        let mut times = Vec::from_iter(
            clip.tracks().iter().flat_map(|it| it.view().times()).copied().chain([0.0]),
        );
        times.sort_by(f32::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < 1e-4);
        times.extend(Vec::from_iter(times.windows(2).map(|pair| pair[0].midpoint(pair[1]))));
        times.sort_by(f32::total_cmp);
        times.dedup();

        let (mut pose, mut model_pose) = (skeleton.rest().clone(), self.model.rest.clone());
        let mut poses = vec![Pose::identity(rig.indices().len()); times.len()];
        for (&time, own) in times.iter().zip(&mut poses) {
            clip.sample(
                skeleton,
                Duration::try_from_secs_f32(time).unwrap_or_default(),
                Playback::Clamp,
                &mut pose,
            )?;
            skeleton.to_model(&pose, &mut model_pose)?;
            model_pose
                .iter_mut()
                .for_each(|joint| *joint = Affine3A::from_quat(rig.turn().conjugate()) * *joint);
            rig.own_pose(&mut model_pose, own)?;
        }
        Ok((times, poses))
    }
}
