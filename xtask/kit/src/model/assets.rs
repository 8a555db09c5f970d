//! Everything about a character that never changes.

use std::time::Duration;

use ff_idle::{BindingTable, Eyes, Frame, MorphBinding, Roles};
use ff_kinematics::LookAt;
use ff_kinematics::physical::Ragdoll;
use ff_kinematics::springs::Springs;
use ff_mesh::{CapsuleSettings, JointCapsule, Morphs, Skin, SkinnedSurface};
use ff_rig::{Anatomy, Clip, Corrections, Gaits, Playback, Pose, Skeleton, SolverRig};
use glam::{Affine3A, Vec3};

use super::{Balancing, Coat, Footing, Part, bind};
use crate::error::{require, unsuitable};
use crate::person::lineage;
use crate::{Locomotion, Loops, Result};

/// Every model is simulated as if its longest side were this many metres, which is a large animal
/// or a tall person. Groom files of version 1 state their gravity at this size.
const NOMINAL_SIZE: f32 = 1.97;

/// Everything about a character that never changes. Y is up, in any unit, and it may face any way.
///
/// Set its fields as you like before the first [`Character`](crate::Character) is made of it.
///
/// ```no_run
/// # use furfiend_kit::{glam::*, *};
/// let mut model = Model::open("Wolf.glb")?;
/// model.grow_fur(Growth::FULL)?;
/// model.pick_loops()?;
/// model.fit_balance()?;
/// let pack = [Character::new(&model, 1)?, Character::new(&model, 2)?];
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Model {
    /// The joints, as the solvers need them: see [`rig`](Self::rig). Every index here is into these.
    pub skeleton: Skeleton,
    /// The way between those and the skeleton that it was made from. For most rigs they are the same.
    pub rig: SolverRig,
    /// The rest pose in model space.
    pub rest: Vec<Affine3A>,
    /// The animations that came with it.
    pub clips: Vec<Clip>,
    /// The joint that does nothing but carry the clips over the ground, if there is one.
    pub root_motion_joint: Option<usize>,
    /// The whole surface, bound to the joints.
    pub skin: Skin,
    /// The surface's morph targets, whose weights the clips' own are numbered like.
    pub morphs: Morphs,
    /// How the surface is drawn, piece by piece.
    pub parts: Vec<Part>,
    /// What the fur collides with.
    pub capsules: Vec<JointCapsule>,
    /// Which joints are the spine, the head, the limbs and so on.
    pub roles: Roles,
    /// How the idle's channels move the joints.
    pub idle: BindingTable,
    /// The morph targets that blink and look.
    pub face: Vec<MorphBinding>,
    /// Turns the neck and the head toward the gaze.
    pub look_at: Option<LookAt>,
    /// Turns the eyes.
    pub eyes: Option<Eyes>,
    /// The joints that the idle must leave where they were, so that the feet stay put.
    pub pinned: Vec<usize>,
    /// The longest side of the mesh, in its own units. The length of its fur follows this.
    pub size: f32,
    /// How many of its units make a metre. Every setting in metres, such as gravity and wind, is
    /// scaled by this. A file seldom says truly how large its character is, so it starts as if the
    /// model were 1.97 m long. If you know better, set it before growing fur.
    pub metre: f32,
    /// The fur, if it has been grown.
    pub coats: Vec<Coat>,
    /// The bodies that [`Physics`](crate::Physics) moves, if it has any.
    pub ragdoll: Option<Ragdoll>,
    /// What a [`Balancer`](crate::Balancer) keeps it up by, if it has been fitted.
    pub balancing: Option<Balancing>,
    /// What a [`Hosted`](crate::Hosted) character stands on uneven ground by, if it has been fitted.
    pub footing: Option<Footing>,
    /// The tail, ears and hair that swing: as its VRM says, or else by its anatomy.
    pub springs: Option<Springs>,
    /// The gaits that a [`Walker`](crate::Walker) chooses between, if it has any.
    pub locomotion: Option<Locomotion>,
    /// The loops that a [`Strider`](crate::Strider) blends, if it has any.
    pub loops: Option<Loops>,
    /// What was left out or made up as it was read and groomed. Show these to your user.
    pub warnings: Vec<String>,
}

impl Model {
    /// Works out the rest from a skeleton and a skin, which you can make from your engine's own
    /// slices: its anatomy, capsules and the idle's bindings. It has one white part.
    ///
    /// # Errors
    ///
    /// If the mesh has no size, or follows a joint that the skeleton lacks.
    pub fn new(skeleton: Skeleton, skin: Skin) -> Result<Self> {
        Self::with_corrections(skeleton, skin, &Corrections::default())
    }

    /// As [`new`](Self::new), with what you know of its anatomy.
    pub fn with_corrections(
        skeleton: Skeleton,
        skin: Skin,
        corrections: &Corrections,
    ) -> Result<Self> {
        let anatomy = bind::anatomy(&skeleton, &skin, &[], corrections)?;
        Self::with_anatomy(skeleton, skin, anatomy)
    }

    pub(super) fn with_anatomy(
        skeleton: Skeleton,
        mut skin: Skin,
        anatomy: Anatomy,
    ) -> Result<Self> {
        let (low, high) = skin.mesh().bounds().unwrap_or_default();
        let size = (high - low).max_element();
        require!(size.is_normal(), "the mesh has no size: all its vertices are in one place");
        let rig = SolverRig::new(skeleton, anatomy)?;
        let indices = Vec::from_iter(skin.pose_indices().iter().map(|&joint| rig.indices()[joint]));
        if indices != skin.pose_indices() {
            skin = Skin::new(skin.mesh().clone(), skin.inverse_binds().into(), indices)?;
        }
        let (skeleton, anatomy, mesh) = (rig.skeleton().clone(), rig.anatomy(), skin.mesh());
        let roles = bind::roles(anatomy);
        let (idle, eyes) = bind::idle(&skeleton, anatomy, &roles, size)?;
        let mut model = Self {
            rest: skeleton.model_rest()?,
            clips: Vec::new(),
            root_motion_joint: None,
            morphs: Morphs::default(),
            parts: vec![Part::new("", 0..mesh.positions.len(), mesh.triangles.clone())],
            capsules: ff_mesh::fit_capsules(&skin, &CapsuleSettings::default())?,
            face: Vec::new(),
            look_at: bind::look_at(skeleton.parents(), &bind::unhidden_rest(&skeleton)?, anatomy)?,
            pinned: anatomy.legs.iter().map(|leg| leg.joints[0]).collect(),
            size,
            metre: size / NOMINAL_SIZE,
            coats: Vec::new(),
            ragdoll: None,
            balancing: None,
            footing: None,
            springs: None,
            locomotion: None,
            loops: None,
            warnings: Vec::new(),
            skeleton,
            rig,
            skin,
            roles,
            idle,
            eyes,
        };
        model.fit_springs()?;
        Ok(model)
    }

    /// What its [`skeleton`](Self::skeleton) is.
    pub fn anatomy(&self) -> &Anatomy {
        self.rig.anatomy()
    }

    /// Its locomotion, or an error if it has none.
    pub fn locomotion(&self) -> Result<&Locomotion> {
        self.locomotion
            .as_ref()
            .ok_or_else(|| unsuitable!("the model has no `locomotion` to steer by"))
    }

    /// Its loops, or an error if it has none.
    pub fn loops(&self) -> Result<&Loops> {
        self.loops
            .as_ref()
            .ok_or_else(|| unsuitable!("the model has nothing to steer by; call `pick_loops`"))
    }

    /// The speeds of its gaits, from the slowest, in its own lengths a second. With no loops there are none.
    pub fn speeds(&self) -> impl Iterator<Item = f32> {
        self.loops.iter().flat_map(|loops| loops.gaits().gaits()).map(|gait| gait.speed)
    }

    /// Picks an idle and gaits out of its clips, to be steered by.
    ///
    /// # Errors
    ///
    /// If no clip is a gait, with what was looked for.
    pub fn pick_loops(&mut self) -> Result<()> {
        self.use_gaits(Gaits::pick(&self.rig, &self.clips)?)
    }

    /// Steers it by gaits of your own choice.
    ///
    /// # Errors
    ///
    /// If its legs cannot be set up.
    pub fn use_gaits(&mut self, gaits: Gaits) -> Result<()> {
        self.loops = Some(Loops::new(&self.rig, self.stepping_legs()?, gaits));
        Ok(())
    }

    /// Steers it by another body's motion matching, retargeted as it plays. A walker then takes its
    /// velocity, and gives its pose and its place, in this model's terms. `corrections` are for the
    /// anatomy of that body.
    ///
    /// # Errors
    ///
    /// If the two stand on different numbers of legs.
    pub fn use_locomotion(
        &mut self,
        locomotion: Locomotion,
        corrections: &Corrections,
    ) -> Result<()> {
        self.locomotion = Some(locomotion.onto(&self.rig, self.stepping_legs()?, corrections)?);
        Ok(())
    }

    /// Whether `joint` is `ancestor` or hangs below it.
    pub fn is_below(&self, joint: usize, ancestor: usize) -> bool {
        lineage(&self.skeleton, joint).any(|joint| joint == ancestor)
    }

    /// For each vertex, the weighted mean of a value over the joints that move it.
    pub fn per_vertex(&self, value: impl Fn(usize) -> f32) -> Vec<f32> {
        let per_joint = Vec::from_iter(self.skin.pose_indices().iter().map(|&joint| value(joint)));
        let mean = |(joints, weights): (&[u16; 4], &[f32; 4])| {
            let influences = joints.iter().zip(weights).filter(|&(_, &weight)| weight > 0.0);
            let terms = influences.map(|(&joint, weight)| weight * per_joint[usize::from(joint)]);
            terms.sum::<f32>() / weights.iter().sum::<f32>()
        };
        self.skin.mesh().joints.iter().zip(&self.skin.mesh().weights).map(mean).collect()
    }

    /// The skin in the rest pose. The mesh's own vertices may be bound in another pose, or in
    /// other axes.
    pub fn resting_surface(&self) -> Result<SkinnedSurface> {
        let mut surface = SkinnedSurface::new(&self.skin);
        surface.update(&self.skin, &self.rest)?;
        Ok(surface)
    }

    /// The index of the clip that [`ff_rig::find_clip`] finds, or else with this number.
    ///
    /// # Errors
    ///
    /// If there is none or there are several, with the names that there are.
    pub fn find_clip(&self, wanted: &str) -> Result<usize> {
        let names: Vec<_> = self.clips.iter().map(Clip::name).collect();
        require!(!names.is_empty(), "there is no clip {wanted:?}: the model has no clips");
        match ff_rig::find_clip(&self.clips, wanted) {
            Err(ff_rig::Error::UnknownClip { .. }) => {
                (wanted.parse().ok().filter(|&index| index < names.len())).ok_or_else(|| {
                    unsuitable!("there is no clip {wanted:?}: the model has {names:?}")
                })
            }
            found => Ok(found?),
        }
    }

    /// Samples a clip without the travel of its root-motion joint, which is for you to apply.
    pub fn sample_in_place(
        &self,
        clip: usize,
        time: Duration,
        playback: Playback,
        pose: &mut Pose,
    ) -> Result<()> {
        let (count, rest) = (self.clips.len(), self.skeleton.rest());
        require!(clip < count, "there is no clip {clip}: the model has {count}");
        self.clips[clip].sample(&self.skeleton, time, playback, &mut *pose)?;
        if let Some(joint) = self.root_motion_joint {
            require!(joint < rest.rotations.len(), "there is no root-motion joint {joint}");
            pose.translations[joint] = rest.translations[joint];
            pose.rotations[joint] = rest.rotations[joint];
        }
        Ok(())
    }

    /// The capsules in the rest pose.
    pub fn resting_capsules(&self) -> Result<Vec<(Vec3, Vec3, f32)>> {
        let mut posed = vec![Default::default(); self.capsules.len()];
        ff_mesh::pose_capsules(&self.capsules, &self.rest, &mut posed)?;
        Ok(posed)
    }

    /// Adds a frame of the idle to `pose`, whose model pose is `before`, and leaves the pinned joints
    /// where they were. The new model pose goes in `after`.
    pub(crate) fn add_idle(
        &self,
        frame: &Frame,
        before: &[Affine3A],
        pose: &mut Pose,
        after: &mut [Affine3A],
    ) -> Result<()> {
        let (parents, Pose { translations, rotations, scales }) = (self.skeleton.parents(), pose);
        self.idle.apply(frame, translations, rotations, scales)?;
        Ok(ff_kinematics::pin_joints(
            parents,
            &self.pinned,
            before,
            translations,
            rotations,
            scales,
            after,
        )?)
    }

    pub(crate) fn check_parts(&self) -> Result<()> {
        self.parts.iter().try_for_each(|part| part.check(self.skin.mesh()))
    }
}
