//! One character's frame, in order: pose, idle, feet, gaze, balance or physics, springs, skin, fur.

use std::time::Duration;

use ff_idle::{Director, Gaze, GazeSettings, IdleLoop, IdleSettings, MorphBinding};
use ff_kinematics::IkPose;
use ff_kinematics::springs::{SpringInput, SpringState};
use ff_mesh::{SkinJob, SkinnedSurface};
use ff_motionmatch::{ControllerInput, Root};
use ff_rig::{Playback, Pose};
use ff_strands::{Detail, Fur, FurInput, InterpolationJob, SimulationJob};
use glam::{Affine3A, Vec2, Vec3};

use crate::error::require;
use crate::jobs::{for_each_pair, job_count, run_jobs};
use crate::{Balancer, Coat, Controls, Model, Physics, Result, Strider, Walker};

/// The least work that is worth handing to another thread: about 50 µs of each.
const VERTICES_PER_JOB: usize = 16_000;
const GUIDES_PER_JOB: usize = 700;
const POINTS_PER_JOB: usize = 16_000;

/// The state and the outputs of one character of a [`Model`]. A clone is a snapshot.
///
/// [`step`](Self::step) makes a whole frame, and allocates nothing. To change the pose between
/// stages, or leave one out, call them yourself:
///
/// | Stage | Reads | Writes |
/// | --- | --- | --- |
/// | [`animate`](Self::animate) | The clip or the walker, and the idle | `pose`, `morph_weights`, `model_pose` |
/// | [`look`](Self::look) | The gaze, and `model_pose` | The same three |
/// | [`simulate_physics`](Self::simulate_physics) | `model_pose` | `model_pose` |
/// | [`swing`](Self::swing) | `model_pose` | `model_pose` |
/// | [`skin`](Self::skin) | `model_pose`, `morph_weights` | `surface`, `capsules` |
/// | [`simulate_fur`](Self::simulate_fur) | `surface`, `capsules` | The guides of `furs` |
/// | [`interpolate_fur`](Self::interpolate_fur) | `surface`, and the guides | The points of `furs` |
///
/// Each stage fails if its input is not finite, or the character was made for another model. Its
/// outputs are then not to be drawn, but the next frame with sound input is right again.
///
/// ```
/// # use core::time::Duration;
/// # use furfiend_kit::{glam::*, *};
/// # fn example(model: &Model) -> Result<(), Error> {
/// let mut wolf = Character::new(model, 1)?;
/// wolf.start_steering(model)?;
///
/// // Each frame:
/// let controls = Controls::default().with_velocity(Vec3::Z).with_wind(Vec3::X);
/// wolf.step(model, &controls, Duration::from_millis(16))?;
/// let (place, vertices) = (wolf.root(), wolf.surface.positions());
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Character {
    /// How long it has been playing.
    pub time: Duration,
    /// The idle's state.
    pub director: Director,
    /// Plays instead of the director, if there is one.
    pub idle_loop: Option<IdleLoop>,
    /// Where it looks.
    pub gaze: Gaze,
    /// Steers it by motion matching. Set it to a [`Walker`] for the model's locomotion.
    pub walker: Option<Walker>,
    /// Steers it through the model's loops, if it has no walker.
    pub strider: Option<Strider>,
    /// Lets it be hit, and fall. Set it to [`Model::physics`].
    pub physics: Option<Physics>,
    /// Has it catch itself when it is hit, and get up. It takes the place of `physics`.
    pub balancer: Option<Balancer>,
    /// Swings the model's [`springs`](Model::springs). Take it away to keep them as animated.
    pub springs: Option<SpringState>,
    /// The local pose, before physics.
    pub pose: Pose,
    /// One for each of the model's morph targets.
    pub morph_weights: Vec<f32>,
    /// The pose in model space.
    pub model_pose: Vec<Affine3A>,
    /// The skinned vertices.
    pub surface: SkinnedSurface,
    /// The model's capsules in this pose.
    pub capsules: Vec<(Vec3, Vec3, f32)>,
    /// One for each of the model's coats.
    pub furs: Vec<Fur>,
    /// The motion that takes the place of the controls', until the fur has felt it.
    pub(crate) own_motion: Option<Affine3A>,
    skin_from_model: Affine3A,
    /// The model pose before the idle, or in another space.
    spare_pose: Vec<Affine3A>,
}

impl Character {
    /// A character at rest. `seed` picks its idle. Its fur has no shape until the first step, which
    /// may take no time.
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

    /// As [`at_detail`](Self::at_detail), for fur whose render strands a GPU builds from
    /// [`write_fur_table`](Self::write_fur_table). Its furs have no points.
    pub fn for_gpu(model: &Model, seed: u64, detail: Detail) -> Result<Self> {
        let fur = |coat: &Coat| Fur::for_gpu(&coat.groom, detail_of(coat, detail));
        let furs = model.coats.iter().map(fur).collect::<Result<_, _>>()?;
        Ok(Self { furs, ..Self::bare(model, seed)? })
    }

    /// A character at rest that leaves the model's fur out.
    pub fn bare(model: &Model, seed: u64) -> Result<Self> {
        Ok(Self {
            time: Duration::ZERO,
            director: Director::new(seed, &IdleSettings::default())?,
            idle_loop: None,
            gaze: Gaze::new(seed, &GazeSettings::default())?,
            walker: None,
            strider: None,
            physics: None,
            balancer: None,
            springs: model.springs.as_ref().map(SpringState::new),
            pose: model.skeleton.rest().clone(),
            morph_weights: model.morphs.rest_weights().to_vec(),
            model_pose: model.rest.clone(),
            surface: SkinnedSurface::new(&model.skin),
            capsules: model.resting_capsules()?,
            furs: Vec::new(),
            own_motion: None,
            skin_from_model: Affine3A::IDENTITY,
            spare_pose: model.rest.clone(),
        })
    }

    /// Gives it an idle that repeats exactly after `length`, and no springs, which would not.
    pub fn looping(self, seed: u64, length: Duration) -> Result<Self> {
        let idle_loop = Some(IdleLoop::new(seed, self.director.settings(), length)?);
        Ok(Self { idle_loop, springs: None, ..self })
    }

    /// Lets the controls' velocity steer it from the world's origin: by the model's `locomotion`, or else
    /// by its `loops`.
    ///
    /// # Errors
    ///
    /// If it has neither.
    pub fn start_steering(&mut self, model: &Model) -> Result<()> {
        (self.walker, self.strider) = match &model.locomotion {
            Some(locomotion) => (Some(Walker::new(locomotion)), None),
            None => (None, Some(model.loops().map(|_| Strider::new(model))?)),
        };
        Ok(())
    }

    /// Where steering, staggers and falls have taken it in the world, if it is steered or balances.
    pub fn root(&self) -> Option<Root> {
        let displaced = |it: &Balancer| it.displacement() * self.steered_root().unwrap_or_default();
        self.balancer.as_ref().map(displaced).or(self.steered_root())
    }

    fn steered_root(&self) -> Option<Root> {
        self.walker
            .as_ref()
            .map(Walker::root)
            .or(self.strider.as_ref().map(|it| it.last_step().root))
    }

    /// Tells the fur, the physics and the springs that the next pose is a jump, not a movement.
    pub fn teleport(&mut self) {
        self.furs.iter_mut().for_each(Fur::teleport);
        self.physics.iter_mut().for_each(|physics| physics.state.teleport());
        self.balancer.iter_mut().for_each(|balancer| balancer.state.teleport());
        self.springs.iter_mut().for_each(SpringState::teleport);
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

    /// One whole frame.
    pub fn step(&mut self, model: &Model, controls: &Controls, time_step: Duration) -> Result<()> {
        self.animate(model, controls, time_step)?;
        self.look(model, controls, time_step)?;
        self.simulate_physics(model, controls, time_step)?;
        self.swing(model, controls, time_step)?;
        self.deform(model, controls, time_step)
    }

    /// Writes the local and the model pose: the clip or the walker's choice, with the idle on top,
    /// and the walker's planted feet locked.
    pub fn animate(
        &mut self,
        model: &Model,
        controls: &Controls,
        time_step: Duration,
    ) -> Result<()> {
        self.check(model)?;
        let time = self.time.saturating_add(time_step);
        let controls = &self.steering(controls);
        self.own_motion = None;
        model.morphs.rest_weights().clone_into(&mut self.morph_weights);
        if let Some(walker) = &mut self.walker {
            let input = ControllerInput::new(controls.velocity).with_facing(controls.facing);
            let step = walker.sample(model.locomotion()?, input, time_step, &mut self.pose)?;
            self.own_motion = Some(step.motion.to_affine());
        } else if let Some(strider) = &mut self.strider {
            self.own_motion = Some(strider.sample(
                model.loops()?,
                controls,
                [time, time_step],
                &mut self.pose,
            )?);
        } else if let Some(clip) = controls.clip {
            model.sample_in_place(clip, time, Playback::Loop, &mut self.pose)?;
            let (rest, weights) = (model.morphs.rest_weights(), &mut self.morph_weights);
            model.clips[clip].view().sample_weights(rest, time, Playback::Loop, weights)?;
        } else {
            let rest = model.skeleton.rest();
            self.pose.translations.clone_from(&rest.translations);
            self.pose.rotations.clone_from(&rest.rotations);
            self.pose.scales.clone_from(&rest.scales);
        }
        self.time = time;
        self.add_idle(model, controls, time_step)?;
        if let Some(walker) = &mut self.walker {
            walker.lock_feet(
                model.locomotion()?,
                time_step,
                &mut self.pose,
                &mut self.model_pose,
            )?;
        } else if let Some(strider) = &mut self.strider {
            let Pose { translations, rotations, scales } = &mut self.pose;
            let mut pose = IkPose::new(
                model.skeleton.parents(),
                translations,
                rotations,
                scales,
                &mut self.model_pose,
            )?;
            strider.place_feet(model.loops()?, time_step, &mut pose)?;
        }
        Ok(())
    }

    /// The controls for locomotion, which stands while the balance has the character.
    fn steering(&self, controls: &Controls) -> Controls {
        let Some(balancer) = &self.balancer else { return *controls };
        let (turn, steers) =
            (balancer.displacement().rotation.inverse(), balancer.state.phase().is_steerable());
        controls
            .with_velocity(turn * controls.velocity * f32::from(steers))
            .with_facing(controls.facing.filter(|_| steers).map(|facing| turn * facing))
    }

    /// Adds the idle to a fresh local pose, with the limbs pinned, and writes the model pose. If
    /// your engine plays the clips, write [`pose`](Self::pose) and
    /// [`morph_weights`](Self::morph_weights), and call this in place of `animate`.
    pub fn add_idle(
        &mut self,
        model: &Model,
        controls: &Controls,
        time_step: Duration,
    ) -> Result<()> {
        self.check(model)?;
        let (parents, Pose { translations, rotations, scales }) =
            (model.skeleton.parents(), &mut self.pose);
        let unidled = if controls.idle { &mut self.spare_pose } else { &mut self.model_pose };
        ff_kinematics::local_to_model(parents, translations, rotations, scales, unidled)?;
        if controls.idle {
            let frame = match &mut self.idle_loop {
                Some(idle_loop) => idle_loop.step(time_step)?,
                None => self.director.step(time_step)?,
            };
            model.add_idle(&frame, &self.spare_pose, &mut self.pose, &mut self.model_pose)?;
            MorphBinding::blink(&model.face, &frame, &mut self.morph_weights)?;
        }
        Ok(())
    }

    /// Turns the eyes and then the head to the controls' target. With the idle on, and no loop, the
    /// eyes also wander.
    pub fn look(&mut self, model: &Model, controls: &Controls, time_step: Duration) -> Result<()> {
        self.check(model)?;
        let mut gaze = self.gaze.step(controls.look_at, time_step)?;
        if !controls.idle || self.idle_loop.is_some() {
            gaze.saccade = Vec2::ZERO;
        }
        if let Some(look_at) = model.look_at.as_ref().filter(|_| gaze.head.weight > 0.0) {
            look_at.solve(Some(gaze.head.point), gaze.head.weight, &mut self.ik_pose(model)?)?;
        }
        let Some(eyes) = &model.eyes else { return Ok(()) };
        let Pose { translations, rotations, scales } = &mut self.pose;
        let angles = eyes.aim(&gaze, &self.model_pose, rotations)?;
        if eyes.has_joints() {
            ff_kinematics::local_to_model(
                model.skeleton.parents(),
                translations,
                rotations,
                scales,
                &mut self.model_pose,
            )?;
        }
        Ok(MorphBinding::look(&model.face, angles, &mut self.morph_weights)?)
    }

    /// The local and the model pose together, for the solvers of `ff-kinematics` to change.
    pub fn ik_pose<'a>(&'a mut self, model: &'a Model) -> Result<IkPose<'a>> {
        let Pose { translations, rotations, scales } = &mut self.pose;
        Ok(IkPose::new(
            model.skeleton.parents(),
            translations,
            rotations,
            scales,
            &mut self.model_pose,
        )?)
    }

    /// Replaces the animated model pose with the physical one, if the character has a balancer or physics.
    /// A balancer may move its root: unless you place it by [`root`](Self::root), apply its step's motion.
    pub fn simulate_physics(
        &mut self,
        model: &Model,
        controls: &Controls,
        time_step: Duration,
    ) -> Result<()> {
        let (motion, steered) = (self.motion(controls), self.steered_root().unwrap_or_default());
        if let Some(balancer) = &mut self.balancer {
            balancer.step(
                model,
                steered,
                controls.ground,
                motion,
                time_step,
                &mut self.model_pose,
            )?;
            self.own_motion = Some(motion * balancer.last_step().motion);
            return Ok(());
        }
        let Some(physics) = &mut self.physics else { return Ok(()) };
        physics.step(model.ragdoll()?, controls.ground, motion, time_step, &mut self.model_pose)
    }

    /// Swings the tail, the ears and the hair of the model pose.
    pub fn swing(&mut self, model: &Model, controls: &Controls, time_step: Duration) -> Result<()> {
        let input = SpringInput::default()
            .with_motion(self.motion(controls))
            .with_wind(controls.wind * model.metre)
            .with_ground(self.ground_in_model(controls));
        let Some((state, springs)) = self.springs.as_mut().zip(model.springs.as_ref()) else {
            return Ok(());
        };
        Ok(state.step(springs, &input, time_step, &mut self.model_pose)?)
    }

    /// Moves the skin, the capsules and the fur to the model pose: the last three stages.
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

    /// As [`deform`](Self::deform), but holds the pose until the fur has sagged and leaned into the
    /// wind. It suits the first frame.
    pub fn settle(&mut self, model: &Model, controls: &Controls) -> Result<()> {
        self.skin(model)?;
        let body = FurInput::new(self.surface.positions(), self.surface.normals())
            .with_capsules(&self.capsules)
            .with_ground(self.ground(controls));
        for_each_pair(&mut self.furs, &model.coats, |(fur, coat)| {
            let settings = coat.simulation.with_wind(controls.wind * model.metre);
            Ok(fur.settle(&coat.groom, &settings, &body)?)
        })
    }

    /// Moves the skin and the capsules to the model pose.
    pub fn skin(&mut self, model: &Model) -> Result<()> {
        self.skin_from_model = Affine3A::IDENTITY;
        let job = self.surface.prepare(&model.skin, &self.model_pose)?;
        let jobs = job_count(model.skin.mesh().positions.len() / VERTICES_PER_JOB);
        run_jobs(job.split(jobs), SkinJob::run);
        self.surface.morph(&model.skin, &model.morphs, &self.morph_weights)?;
        Ok(ff_mesh::pose_capsules(&model.capsules, &self.model_pose, &mut self.capsules)?)
    }

    /// As [`skin`](Self::skin), but into a space that stands still, such as the world's. The fur is
    /// then in that space too, and so is the wind.
    pub fn skin_in(&mut self, model: &Model, from_model: Affine3A) -> Result<()> {
        self.spare_pose.clone_from(&self.model_pose);
        self.model_pose.iter_mut().for_each(|joint| *joint = from_model * *joint);
        let skinned = self.skin(model);
        std::mem::swap(&mut self.model_pose, &mut self.spare_pose);
        self.skin_from_model = from_model;
        // The skin itself now carries the character's motion.
        self.own_motion = Some(Affine3A::IDENTITY);
        skinned
    }

    /// The controls' ground, after the balancer's root motion.
    fn ground_in_model(&self, controls: &Controls) -> Option<(Vec3, Vec3)> {
        let back =
            self.balancer.as_ref().map_or(Affine3A::IDENTITY, |it| it.last_step().motion.inverse());
        controls
            .ground
            .map(|(point, normal)| (back.transform_point3(point), back.transform_vector3(normal)))
    }

    /// The ground, in the space that the skin is in.
    fn ground(&self, controls: &Controls) -> Option<(Vec3, Vec3)> {
        let to_skin = self.skin_from_model;
        let (point, normal) = self.ground_in_model(controls)?;
        Some((to_skin.transform_point3(point), to_skin.transform_vector3(normal)))
    }

    /// Moves the guides with the skin.
    pub fn simulate_fur(
        &mut self,
        model: &Model,
        controls: &Controls,
        time_step: Duration,
    ) -> Result<()> {
        let body = FurInput::new(self.surface.positions(), self.surface.normals())
            .with_capsules(&self.capsules)
            .with_ground(self.ground(controls))
            .with_motion(self.motion(controls));
        for_each_pair(&mut self.furs, &model.coats, |(fur, coat)| {
            let settings = coat.simulation.with_wind(controls.wind * model.metre);
            let guides = coat.groom.view().guide_count() as f32 * fur.detail().guides;
            let job = fur.prepare_simulation(&coat.groom, &settings, &body, time_step)?;
            run_jobs(job.split(job_count(guides as usize / GUIDES_PER_JOB)), SimulationJob::run);
            Ok(())
        })?;
        self.own_motion = None;
        Ok(())
    }

    /// Builds the render strands from the guides.
    pub fn interpolate_fur(&mut self, model: &Model) -> Result<()> {
        for_each_pair(&mut self.furs, &model.coats, |(fur, coat)| {
            let jobs = job_count(fur.points().len() / POINTS_PER_JOB);
            let job = fur.prepare_interpolation(&coat.groom, self.surface.positions())?;
            run_jobs(job.split(jobs), InterpolationJob::run);
            Ok(())
        })
    }

    /// The motion through the world that this frame's physics and fur have yet to feel: the
    /// walker's or else that of the controls, and then the balancer's.
    pub fn motion(&self, controls: &Controls) -> Affine3A {
        self.own_motion.unwrap_or(controls.motion)
    }

    pub(crate) fn check(&self, model: &Model) -> Result<()> {
        let own = (self.spare_pose.len(), self.surface.positions().len());
        let wanted = (model.skeleton.joint_count(), model.skin.mesh().positions.len());
        require!(
            own == wanted,
            "the character has {own:?} joints and vertices, and the model {wanted:?}"
        );
        Ok(())
    }
}

/// One coat's part in a character's level of detail.
fn detail_of(coat: &Coat, detail: Detail) -> Detail {
    detail.for_strand_count(coat.groom.view().strand_count())
}
