//! One character's frame, in order: pose, idle, kinematics, skin, fur.

use std::time::{Duration, Instant};

use anyhow::Result;
use ff_idle::{Director, IdleLoop, IdleSettings};
use ff_mesh::{SkinJob, SkinnedSurface};
use ff_rig::{Playback, Pose};
use ff_strands::{Detail, Fur, FurInput, InterpolationJob, SimulationJob};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use crate::model::{Coat, Model};

/// Long enough for the softest coat to stop swinging.
const SETTLING: Duration = Duration::from_millis(1500);
const SETTLING_STEPS: u32 = 30;
/// No coat is thinned below this, so whiskers stay whole.
const FEWEST_STRANDS: f32 = 400.0;
/// The least work that is worth handing to another thread: about 50 µs of each.
const VERTICES_PER_JOB: usize = 16_000;
const GUIDES_PER_JOB: usize = 700;
const POINTS_PER_JOB: usize = 16_000;

/// What drives a character in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Controls {
    /// The clip to loop, as an index into the model's. Without one it stands in its rest pose.
    pub clip: Option<usize>,
    /// Whether the idle plays on top.
    pub idle: bool,
    /// The air's velocity in model space, in the cat's metres per second.
    pub wind: Vec3,
    /// This frame's model-to-world transform in last frame's model space.
    pub motion: Affine3A,
}

impl Default for Controls {
    fn default() -> Self {
        Self { clip: None, idle: true, wind: Vec3::ZERO, motion: Affine3A::IDENTITY }
    }
}

/// The wall-clock time that a character's stages have taken, added up until the caller clears it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    /// Moving the skin and the capsules.
    pub skinning: Duration,
    /// Simulating the guides.
    pub guides: Duration,
    /// Building the render strands.
    pub strands: Duration,
}

/// The state and the outputs of one character. A clone is a snapshot.
#[derive(Clone, Debug)]
pub struct Character {
    /// How long it has been playing.
    pub time: Duration,
    /// The idle's state.
    pub director: Director,
    /// Plays instead of the director, if there is one.
    pub idle_loop: Option<IdleLoop>,
    /// The local pose.
    pub pose: Pose,
    /// The same pose in model space.
    pub model_pose: Vec<Affine3A>,
    /// The skinned vertices.
    pub surface: SkinnedSurface,
    /// The model's capsules in this pose.
    pub capsules: Vec<(Vec3, Vec3, f32)>,
    /// One for each of the model's coats.
    pub furs: Vec<Fur>,
    /// Where the time has gone.
    pub spent: Spent,
    /// The model pose before the idle, or in another space.
    spare_pose: Vec<Affine3A>,
}

impl Character {
    /// A character at rest. Its fur has no shape until the first step, which may take no time.
    pub fn new(model: &Model, seed: u64) -> Result<Self> {
        let furs = model.coats.iter().map(|coat| Fur::new(&coat.groom)).collect();
        Ok(Self { furs, ..Self::bare(model, seed)? })
    }

    /// As [`new`](Self::new), with only the memory that a level of detail needs.
    pub fn at_detail(model: &Model, seed: u64, detail: Detail) -> Result<Self> {
        let fur = |coat: &Coat| Fur::at_detail(&coat.groom, detail_of(coat, detail));
        let furs = model.coats.iter().map(fur).collect::<Result<_, _>>()?;
        Ok(Self { furs, ..Self::bare(model, seed)? })
    }

    /// A character at rest that leaves the model's fur out.
    pub fn bare(model: &Model, seed: u64) -> Result<Self> {
        Ok(Self {
            time: Duration::ZERO,
            director: Director::new(seed, &IdleSettings::default())?,
            idle_loop: None,
            pose: model.skeleton.rest().clone(),
            model_pose: model.rest.clone(),
            surface: SkinnedSurface::new(&model.skin),
            capsules: model.resting_capsules()?,
            furs: Vec::new(),
            spent: Spent::default(),
            spare_pose: model.rest.clone(),
        })
    }

    /// Gives it an idle that repeats exactly after `length`.
    pub fn looping(self, seed: u64, length: Duration) -> Result<Self> {
        Ok(Self { idle_loop: Some(IdleLoop::new(seed, self.director.settings(), length)?), ..self })
    }

    /// Tells the fur that the next pose is a jump, not a movement.
    pub fn teleport(&mut self) {
        self.furs.iter_mut().for_each(Fur::teleport);
    }

    /// Sets every coat's level of detail, for the next step.
    pub fn set_detail(&mut self, model: &Model, detail: Detail) -> Result<()> {
        for (fur, coat) in self.furs.iter_mut().zip(&model.coats) {
            fur.set_detail(&coat.groom, detail_of(coat, detail))?;
        }
        Ok(())
    }

    /// Gives back the fur's spare memory, when that is worth it and cannot be seen.
    pub fn trim(&mut self, model: &Model) -> Result<()> {
        let mut furs = self.furs.iter_mut().zip(&model.coats);
        Ok(furs.try_for_each(|(fur, coat)| fur.trim(&coat.groom))?)
    }

    /// One whole frame. To add IK or physics, call its parts yourself and change the pose between.
    pub fn step(&mut self, model: &Model, controls: &Controls, time_step: Duration) -> Result<()> {
        self.animate(model, controls, time_step)?;
        self.deform(model, controls, time_step)
    }

    /// Writes the local and the model pose: the clip, with the idle on top.
    pub fn animate(
        &mut self,
        model: &Model,
        controls: &Controls,
        time_step: Duration,
    ) -> Result<()> {
        self.time += time_step;
        match controls.clip {
            Some(clip) => model.sample_in_place(clip, self.time, Playback::Loop, &mut self.pose)?,
            None => {
                let rest = model.skeleton.rest();
                self.pose.translations.copy_from_slice(&rest.translations);
                self.pose.rotations.copy_from_slice(&rest.rotations);
                self.pose.scales.copy_from_slice(&rest.scales);
            }
        }
        self.add_idle(model, controls, time_step)
    }

    /// Adds the idle to a fresh local pose, with the limbs pinned, and writes the model pose.
    pub fn add_idle(
        &mut self,
        model: &Model,
        controls: &Controls,
        time_step: Duration,
    ) -> Result<()> {
        let parents = model.skeleton.parents();
        let Pose { translations, rotations, scales } = &mut self.pose;
        ff_kinematics::local_to_model(
            parents,
            translations,
            rotations,
            scales,
            &mut self.model_pose,
        )?;
        if controls.idle {
            let (before, after) = (&mut self.spare_pose, &mut self.model_pose);
            before.copy_from_slice(after);
            let frame = match &mut self.idle_loop {
                Some(idle_loop) => idle_loop.step(time_step)?,
                None => self.director.step(time_step)?,
            };
            model.idle.apply(&frame, translations, rotations, scales)?;
            ff_kinematics::pin_joints(
                parents,
                &model.pinned,
                before,
                translations,
                rotations,
                scales,
                after,
            )?;
        }
        Ok(())
    }

    /// Moves the skin, the capsules and the fur to the model pose.
    pub fn deform(
        &mut self,
        model: &Model,
        controls: &Controls,
        time_step: Duration,
    ) -> Result<()> {
        self.skin(model)?;
        self.simulate_fur(model, controls, time_step)?;
        self.interpolate_fur(model)
    }

    /// Holds the model pose until the fur has sagged and leaned into the wind.
    pub fn settle(&mut self, model: &Model, controls: &Controls) -> Result<()> {
        let still = Controls { motion: Affine3A::IDENTITY, ..*controls };
        self.furs.iter_mut().for_each(Fur::reset);
        self.skin(model)?;
        for _ in 0..SETTLING_STEPS {
            self.simulate_fur(model, &still, SETTLING / SETTLING_STEPS)?;
        }
        self.deform(model, &still, Duration::ZERO)
    }

    /// Moves the skin and the capsules to the model pose.
    pub fn skin(&mut self, model: &Model) -> Result<()> {
        let start = Instant::now();
        let job = self.surface.prepare(&model.skin, &self.model_pose)?;
        let jobs = job_count(model.skin.mesh().positions.len() / VERTICES_PER_JOB);
        run_jobs(job.split(jobs), SkinJob::run);
        ff_mesh::pose_capsules(&model.capsules, &self.model_pose, &mut self.capsules)?;
        self.spent.skinning += start.elapsed();
        Ok(())
    }

    /// As [`skin`](Self::skin), but into another space, where the fur then is too.
    pub fn skin_in(&mut self, model: &Model, from_model: Affine3A) -> Result<()> {
        self.spare_pose.copy_from_slice(&self.model_pose);
        self.model_pose.iter_mut().for_each(|joint| *joint = from_model * *joint);
        let skinned = self.skin(model);
        std::mem::swap(&mut self.model_pose, &mut self.spare_pose);
        skinned
    }

    /// Moves the guides with the skin.
    pub fn simulate_fur(
        &mut self,
        model: &Model,
        controls: &Controls,
        time_step: Duration,
    ) -> Result<()> {
        let start = Instant::now();
        let body = FurInput::new(self.surface.positions(), self.surface.normals())
            .with_capsules(&self.capsules)
            .with_motion(controls.motion);
        self.furs.par_iter_mut().zip(&model.coats).try_for_each(|(fur, coat)| {
            let settings = coat.simulation.with_wind(controls.wind * model.units_per_metre());
            let guides = coat.groom.view().guide_count() as f32 * fur.detail().guides;
            let job = fur.prepare_simulation(&coat.groom, &settings, &body, time_step)?;
            run_jobs(job.split(job_count(guides as usize / GUIDES_PER_JOB)), SimulationJob::run);
            anyhow::Ok(())
        })?;
        self.spent.guides += start.elapsed();
        Ok(())
    }

    /// Builds the render strands from the guides.
    pub fn interpolate_fur(&mut self, model: &Model) -> Result<()> {
        let start = Instant::now();
        self.furs.par_iter_mut().zip(&model.coats).try_for_each(|(fur, coat)| {
            let jobs = job_count(fur.points().len() / POINTS_PER_JOB);
            let job = fur.prepare_interpolation(&coat.groom, self.surface.positions())?;
            run_jobs(job.split(jobs), InterpolationJob::run);
            anyhow::Ok(())
        })?;
        self.spent.strands += start.elapsed();
        Ok(())
    }
}

/// One coat's part in a character's level of detail.
fn detail_of(coat: &Coat, detail: Detail) -> Detail {
    let fewest = FEWEST_STRANDS / coat.groom.view().strand_count().max(1) as f32;
    let at_least = |share: f32| share.max(fewest).min(1.0);
    Detail::new(at_least(detail.strands)).with_guides(at_least(detail.guides))
}

/// A few jobs for each thread, so that none waits long for the last, if there is work for `most`.
fn job_count(most: usize) -> usize {
    match rayon::current_num_threads() {
        1 => 1,
        threads => most.clamp(1, 8 * threads),
    }
}

/// Runs jobs on the current rayon pool. A pool of one, or a lone job, runs in place and allocates
/// nothing.
pub(crate) fn run_jobs<J: Send>(jobs: impl Iterator<Item = J> + Send, run: fn(J)) {
    let mut jobs = jobs.peekable();
    let first = jobs.next();
    let is_shared = jobs.peek().is_some() && rayon::current_num_threads() > 1;
    let jobs = first.into_iter().chain(jobs);
    if is_shared { jobs.par_bridge().for_each(run) } else { jobs.for_each(run) }
}
