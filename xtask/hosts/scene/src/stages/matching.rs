//! `ff-motionmatch`: from a stick to a clip and a time.

use ff_motionmatch::glam::{Affine3A, Vec3, vec3};
use ff_motionmatch::{AdjustSettings, DatabaseView, Goal, Matcher, Playhead, Root, Steering};

use super::{Cue, Frame, Hash, NoTables, Stage};
use crate::{Error, TIME_STEP, baked};

#[derive(Clone, Default)]
pub struct Matching {
    steering: Steering,
    matcher: Matcher,
    root: Root,
}

#[derive(Default)]
pub struct Choice {
    pub playhead: Playhead,
    pub jumped_from: Option<Playhead>,
    pub planted: [bool; 2],
    pub cost: f32,
    pub to_world: Affine3A,
    pub motion: Affine3A,
}

impl Stage for Matching {
    type Tables = NoTables;
    type Asset<'a> = DatabaseView<'a>;
    const BUFFER_BYTES: usize = size_of::<Choice>();

    fn open(_: &mut NoTables) -> Result<(DatabaseView<'_>, Self), Error> {
        Ok((DatabaseView::new(baked::DATABASE)?, Self::default()))
    }

    fn step(&mut self, database: &DatabaseView, cue: Cue, frame: &mut Frame) -> Result<(), Error> {
        let stick = match cue.number {
            40..120 => Vec3::Z,
            120..210 => Vec3::Z * 2.2,
            210..290 => Vec3::X,
            290..370 => vec3(-0.3, 0.0, 1.0),
            _ => Vec3::ZERO,
        };
        self.steering.step(stick, None, TIME_STEP)?;
        let trajectory = self.steering.predict(database.trajectory_times())?;
        let step = self.matcher.step(*database, &Goal::new(self.root, &trajectory), TIME_STEP)?;
        let before = core::mem::replace(&mut self.root, step.root);
        let (settings, wanted) = (AdjustSettings::default(), self.steering.root());
        ff_motionmatch::adjust_root(&mut self.root, &settings, wanted, step.motion, TIME_STEP)?;
        frame.choice = Choice {
            playhead: step.playhead,
            jumped_from: step.jumped_from,
            planted: [0, 1].map(|foot| step.contacts.is_planted(foot)),
            cost: step.cost,
            to_world: self.root.to_affine(),
            motion: (before.inverse() * self.root).to_affine(),
        };
        Ok(())
    }

    fn hash(&self, Frame { choice, .. }: &Frame, hash: &mut Hash) {
        for at in [choice.playhead].into_iter().chain(choice.jumped_from) {
            hash.integers(&[at.clip as u64, at.time.as_nanos() as u64, at.mirrored.into()]);
        }
        hash.bytes(&choice.planted.map(u8::from));
        hash.floats(&[choice.cost]);
        hash.transforms(&[choice.to_world, choice.motion]);
    }
}
