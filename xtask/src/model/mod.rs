//! A character's assets from all the crates, joined once and shared by any number of characters.

mod coat;
mod fit;
mod groom_file;
mod hide;
mod image;
mod import;
mod load;

use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, bail};
use ff_idle::{BindingSettings, BindingTable, Roles};
use ff_mesh::{CapsuleSettings, JointCapsule, Skin};
use ff_raster::{HairMaterial, Material};
use ff_rig::{Clip, Playback, Pose, Skeleton};
use ff_strands::{Groom, GroomSettings, SimulationSettings};
use glam::{Affine3A, Vec3};

pub use groom_file::GroomFile;
pub use image::Image;
pub use import::open;
pub use load::load;

/// Everything about a character that never changes. Y is up and +Z is forward, in any unit.
#[derive(Debug)]
pub struct Model {
    /// The joints.
    pub skeleton: Skeleton,
    /// The rest pose in model space.
    pub rest: Vec<Affine3A>,
    /// The animations that came with it.
    pub clips: Vec<Clip>,
    /// The joint that does nothing but carry the clips over the ground, if there is one.
    pub carrier: Option<usize>,
    /// The whole surface, bound to the joints.
    pub skin: Skin,
    /// How the surface is drawn, piece by piece.
    pub parts: Vec<Part>,
    /// What the fur collides with.
    pub capsules: Vec<JointCapsule>,
    /// Which joints are the spine, the head, the limbs and so on.
    pub roles: Roles,
    /// How the idle's channels move the joints.
    pub idle: BindingTable,
    /// The joints that the idle must leave where they were, so that the feet stay put.
    pub pinned: Vec<usize>,
    /// The longest side of the resting surface. Every length follows it, so units do not matter.
    pub size: f32,
    /// The fur, if it has been grown.
    pub coats: Vec<Coat>,
}

/// A piece of the surface with one material.
#[derive(Debug)]
pub struct Part {
    /// What it is called. It may be empty, or shared with other parts.
    pub name: String,
    /// What its material is called.
    pub material_name: String,
    /// Its vertices in the skin.
    pub vertices: Range<usize>,
    /// Its triangles, with indices counted from its own first vertex.
    pub triangles: Vec<[u32; 3]>,
    /// A linear colour for each of its vertices, or none for white.
    pub colours: Vec<Vec3>,
    /// Its texture.
    pub image: Option<std::sync::Arc<Image>>,
    /// How it takes the light.
    pub material: Material,
}

/// One kind of fur on a model.
#[derive(Debug)]
pub struct Coat {
    /// What its files are called.
    pub name: String,
    /// The guides and render strands.
    pub groom: Groom,
    /// How it moves, in the model's units.
    pub simulation: SimulationSettings,
    /// How it shines.
    pub material: HairMaterial,
}

/// How much fur to grow.
#[derive(Clone, Copy, Debug)]
pub struct Growth {
    /// The fraction of the usual number of render strands.
    pub strands: f32,
    /// Picks the roots and their variation.
    pub seed: u64,
}

impl Growth {
    /// The whole coat.
    pub const FULL: Self = Self { strands: 1.0, seed: 1 };

    /// Changes the number of strands, and their width so that they cover as much as before.
    pub(crate) fn apply(self, settings: GroomSettings) -> GroomSettings {
        let widening = self.strands.max(1.0 / 16.0).recip();
        settings
            .with_strand_count((settings.strand_count as f32 * self.strands).round() as usize)
            .with_root_width(settings.root_width * widening)
            .with_tip_width(settings.tip_width * widening)
            .with_seed(self.seed)
    }
}

impl Model {
    /// Works out the rest from a rig and a skin: capsules, roles and the idle's bindings.
    pub fn new(
        skeleton: Skeleton,
        skin: Skin,
        parts: Vec<Part>,
        max_capsules: usize,
    ) -> Result<Self> {
        let rest = skeleton.model_rest()?;
        let (low, high) = skin.mesh().bounds().unwrap_or_default();
        let size = (high - low).max_element();
        if !size.is_normal() {
            bail!("the mesh has no size: all its vertices are in one place");
        }
        let capsules = ff_mesh::fit_capsules(
            &skin,
            &CapsuleSettings::default().with_max_capsules(max_capsules),
        )?;
        let roles = Roles::guess(skeleton.names(), skeleton.parents())?;
        let idle = BindingTable::for_rig(
            skeleton.parents(),
            &rest,
            &roles,
            &BindingSettings::default().with_size(size),
        )?;
        let (clips, pinned, coats) = Default::default();
        let mut model = Self {
            skeleton,
            rest,
            clips,
            carrier: None,
            skin,
            parts,
            capsules,
            roles,
            idle,
            pinned,
            size,
            coats,
        };
        model.pinned = match model.stands_on_four_legs() {
            true => model.roles.limb_roots(),
            false => model.roles.leg_roots.clone(),
        };
        Ok(model)
    }

    /// How many of the model's units stand for a metre of the cat, in wind, gravity and the like.
    pub fn units_per_metre(&self) -> f32 {
        self.size / crate::cat::LENGTH
    }

    /// The index of the clip with this name, in any letter case, or else with this number.
    pub fn find_clip(&self, wanted: &str) -> Result<usize> {
        let names: Vec<_> = self.clips.iter().map(Clip::name).collect();
        let found = (names.iter().position(|&name| name == wanted))
            .or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(wanted)))
            .or_else(|| wanted.parse().ok().filter(|&index| index < names.len()));
        match found {
            Some(index) => Ok(index),
            None if names.is_empty() => {
                bail!("there is no clip {wanted:?}: the model has no clips")
            }
            None => bail!("there is no clip {wanted:?}: the model has {names:?}"),
        }
    }

    /// Samples a clip without its travel over the ground, which is for the caller to apply.
    pub fn sample_in_place(
        &self,
        clip: usize,
        time: Duration,
        playback: Playback,
        pose: &mut Pose,
    ) -> Result<()> {
        self.clips[clip].sample(&self.skeleton, time, playback, &mut *pose)?;
        if let Some(joint) = self.carrier {
            pose.translations[joint] = self.skeleton.rest().translations[joint];
            pose.rotations[joint] = self.skeleton.rest().rotations[joint];
        }
        Ok(())
    }

    /// Whether `joint` is `ancestor` or hangs below it.
    pub fn is_below(&self, joint: usize, ancestor: usize) -> bool {
        let parent = |&joint: &usize| usize::try_from(self.skeleton.parents()[joint]).ok();
        std::iter::successors(Some(joint), parent).any(|joint| joint == ancestor)
    }

    /// The mean of a per-joint value over the joints that move a vertex.
    pub fn blend_at(&self, vertex: usize, value: impl Fn(usize) -> f32) -> f32 {
        let mesh = self.skin.mesh();
        let influences = mesh.joints[vertex].into_iter().zip(mesh.weights[vertex]);
        let weighted = influences
            .filter(|&(_, weight)| weight > 0.0)
            .map(|(joint, weight)| weight * value(self.skin.pose_indices()[usize::from(joint)]));
        weighted.sum::<f32>() / mesh.weights[vertex].iter().sum::<f32>()
    }

    /// Whether the arms reach the floor at rest.
    pub fn stands_on_four_legs(&self) -> bool {
        let (low, high) = self.skin.mesh().bounds().unwrap_or_default();
        let near_floor =
            |&joint: &usize| self.rest[joint].translation.y < low.y + 0.2 * (high.y - low.y);
        let in_arm = |joint| self.roles.arm_roots.iter().any(|&arm| self.is_below(joint, arm));
        (0..self.rest.len()).filter(near_floor).any(in_arm)
    }

    /// The capsules in the rest pose.
    pub fn resting_capsules(&self) -> Result<Vec<(Vec3, Vec3, f32)>> {
        let mut posed = vec![Default::default(); self.capsules.len()];
        ff_mesh::pose_capsules(&self.capsules, &self.rest, &mut posed)?;
        Ok(posed)
    }
}
