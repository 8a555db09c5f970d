//! `ff-rig`: samples, mirrors, inertializes and blends.

use creature::bones::{self, ARMS, HIPS, JOINTS};
use creature::clips;
use ff_motionmatch::Playhead;
use ff_rig::glam::{Quat, Vec3};
use ff_rig::{ClipView, Inertializer, JointOffset, MirrorJoint, MirrorSettings, MirrorView};
use ff_rig::{PackedClipView, Playback, PoseMut, PoseView, RootMotion, SkeletonView};

use super::{Cue, Frame, Hash, Stage};
use crate::{Error, TIME_STEP};

/// In seconds.
const HALF_LIFE: f32 = 0.1;

#[derive(Clone)]
pub struct Rig(Inertializer<[JointOffset; JOINTS]>);

#[derive(Clone, Default)]
pub struct LocalPose {
    pub translations: [Vec3; JOINTS],
    pub rotations: [Quat; JOINTS],
    pub scales: [Vec3; JOINTS],
}

pub struct Clips<'a> {
    skeleton: SkeletonView<'a>,
    gaits: [ClipView<'a>; clips::GAITS.len()],
    wave: PackedClipView<'a>,
    left_arm: [f32; JOINTS],
    mirror: MirrorView<'a>,
    root: RootMotion,
}

impl Stage for Rig {
    type Tables = [MirrorJoint; JOINTS];
    type Asset<'a> = Clips<'a>;
    const BUFFER_BYTES: usize = size_of::<LocalPose>();

    fn open(pairs: &mut Self::Tables) -> Result<(Clips<'_>, Self), Error> {
        let skeleton = bones::skeleton()?;
        let [stand, walk, run, turn] = clips::GAITS.map(ClipView::new);
        let mut clips = Clips {
            skeleton,
            gaits: [stand?, walk?, run?, turn?],
            wave: PackedClipView::new(crate::baked::WAVE)?,
            left_arm: [0.0; JOINTS],
            mirror: MirrorView::new(skeleton, &MirrorSettings::default(), pairs)?,
            root: RootMotion::new(skeleton, HIPS, Vec3::Y)?,
        };
        skeleton.set_mask(ARMS[0][0], 1.0, &mut clips.left_arm)?;
        Ok((clips, Self(Inertializer::in_buffer(Default::default()))))
    }

    fn step(&mut self, clips: &Clips, cue: Cue, frame: &mut Frame) -> Result<(), Error> {
        let (choice, pose) = (&frame.choice, &mut frame.local);
        let mut others: [LocalPose; 4] = Default::default();
        clips.sample(choice.around_jump.map_or(choice.playhead, |[_, old, ..]| old), pose)?;
        self.0.step(HALF_LIFE, TIME_STEP, pose.view_mut())?;
        if let Some(playheads) = choice.around_jump {
            for (at, sample) in playheads.into_iter().zip(&mut others) {
                clips.sample(at, sample)?;
            }
            self.0.transition(others.each_ref().map(LocalPose::view), TIME_STEP)?;
        }

        let (waving, time) = (&mut others[0], TIME_STEP * cue.number);
        clips.wave.sample(clips.skeleton, time, Playback::Loop, waving.view_mut())?;
        Ok(ff_rig::blend(pose.view_mut(), waving.view(), cue.weight(10..150), &clips.left_arm)?)
    }

    fn hash(&self, frame: &Frame, hash: &mut Hash) {
        frame.local.hash(hash);
    }
}

impl Clips<'_> {
    /// On the spot, since the matcher moves the root.
    fn sample(&self, at: Playhead, pose: &mut LocalPose) -> Result<(), Error> {
        self.gaits[at.clip].sample(self.skeleton, at.time, Playback::Loop, pose.view_mut())?;
        self.root.extract(self.skeleton, pose.view_mut())?;
        if at.mirrored {
            self.mirror.apply(pose.view_mut())?;
        }
        Ok(())
    }
}

impl LocalPose {
    fn view(&self) -> PoseView<'_> {
        let Self { translations, rotations, scales } = self;
        PoseView { translations, rotations, scales }
    }

    fn view_mut(&mut self) -> PoseMut<'_> {
        let Self { translations, rotations, scales } = self;
        PoseMut { translations, rotations, scales }
    }

    pub(super) fn hash(&self, hash: &mut Hash) {
        hash.vectors(&self.translations);
        self.rotations.iter().for_each(|rotation| hash.floats(&rotation.to_array()));
        hash.vectors(&self.scales);
    }
}
