//! Works out what a skeleton is, by its structure first and with its names as evidence.
//!
//! # Stages
//!
//! 1. [`props`] and [`attach`] make the [`Body`]: the tree of joints that carry skin, with each
//!    detached part hung from the joint that it touches.
//! 2. [`symmetry`] pairs the branches that mirror each other, which gives the side-to-side axis.
//! 3. [`axes`] chooses the up on which limbs stand, and [`legs`] those limbs. Toes, knees, the
//!    skin's detail and names then vote on which way is forward.
//! 4. [`trunk`] finds the head, and [`arms`] the limbs that remain. The spine lies between.
//! 5. [`face`] looks on the head, and [`kinds`] says what every other joint is.
//!
//! A correction replaces the result of its stage, and the later stages build on it.

mod arms;
mod attach;
mod axes;
mod body;
mod corrections;
mod describe;
mod face;
mod find;
mod kinds;
mod legs;
mod limb;
mod loose;
mod motion;
mod props;
mod reference;
mod segments;
mod skin;
mod solver_rig;
mod symmetry;
mod trunk;
mod words;

use alloc::vec::Vec;

use glam::{Quat, Vec3};

pub use corrections::{Corrections, LimbCorrection};
pub use describe::Doubt;
pub use kinds::JointKind;
pub use limb::{Bend, Limb, Side};
pub use loose::LooseKind;
pub use segments::{Segment, SegmentKind};
pub use skin::SkinSummary;
pub use solver_rig::SolverRig;
pub(crate) use words::spaced;

use crate::{Clip, Error, Pose, SkeletonView};

/// What is known of a skeleton beyond its joints. All of it is optional.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Evidence<'a> {
    /// The skin at rest. Without it, controls can be told from bones only by their names.
    pub skin: Option<&'a SkinSummary>,
    /// Motion on the skeleton. With no skin, it shows whether the rest pose is a pose at all.
    pub clips: &'a [Clip],
    /// With no skin, a pose in which it stands, to measure it in. Default: the rest pose, or one that
    /// is derived from the clips.
    pub reference: Option<&'a Pose>,
    /// What you know better.
    pub corrections: Option<&'a Corrections>,
}

impl<'a> Evidence<'a> {
    /// Sets [`skin`](Self::skin).
    #[must_use]
    pub fn with_skin(self, skin: &'a SkinSummary) -> Self {
        Self { skin: Some(skin), ..self }
    }

    /// Sets [`clips`](Self::clips).
    #[must_use]
    pub fn with_clips(self, clips: &'a [Clip]) -> Self {
        Self { clips, ..self }
    }

    /// Sets [`reference`](Self::reference).
    #[must_use]
    pub fn with_reference(self, reference: &'a Pose) -> Self {
        Self { reference: Some(reference), ..self }
    }

    /// Sets [`corrections`](Self::corrections).
    #[must_use]
    pub fn with_corrections(self, corrections: &'a Corrections) -> Self {
        Self { corrections: Some(corrections), ..self }
    }
}

/// What a skeleton is: its trunk, limbs and face, and the space that it stands in.
///
/// Joints are indices into the skeleton. Vectors and lengths are in its model space, in the
/// [`reference`](Self::reference) pose. Pairs are left, then right. Whatever it lacks is empty.
///
/// ```
/// use ff_rig::{Anatomy, Evidence, Pose, Side, Skeleton, glam::vec3};
///
/// // Hips, a head, and two legs of thigh, shin, foot and toe. The toes point along −Z.
/// let leg = |x| [vec3(x, 0.0, 0.0), vec3(0.0, -0.45, 0.0), vec3(0.0, -0.45, 0.0), vec3(0.0, -0.1, -0.15)];
/// let mut rest = Pose::identity(10);
/// rest.translations = [&[vec3(0.0, 1.0, 0.0), vec3(0.0, 0.6, 0.0)][..], &leg(0.1), &leg(-0.1)].concat();
/// let skeleton = Skeleton::new((0..10).map(|n| n.to_string()), [-1, 0, 0, 2, 3, 4, 0, 6, 7, 8], rest)?;
///
/// let anatomy = Anatomy::find(&skeleton, &Evidence::default())?;
/// assert_eq!(anatomy.forward, vec3(0.0, 0.0, -1.0));
/// assert_eq!((anatomy.legs[0].side, anatomy.legs[0].top, anatomy.legs[0].end), (Side::Left, 6, Some(8)));
/// println!("{}", anatomy.describe(&skeleton));
/// # Ok::<(), ff_rig::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Anatomy {
    /// Away from the floor.
    pub up: Vec3,
    /// The way that it faces.
    pub forward: Vec3,
    /// Its own left.
    pub left: Vec3,
    /// The floor's height along `up`.
    pub floor: f32,
    /// The longest side of the box around it, without its props.
    pub size: f32,
    /// The length of one of its units, in metres.
    pub unit: f32,
    /// Whether its trunk stands on end, as a person's does.
    pub is_upright: bool,
    /// The lowest joint that moves the whole body. It is often the hips.
    pub root: usize,
    /// The joint that carries the hind legs, or with no legs the root.
    pub hips: usize,
    /// From above the hips to the chest, which is the last.
    pub spine: Vec<usize>,
    /// The joints between the chest and the head.
    pub neck: Vec<usize>,
    /// The head.
    pub head: Option<usize>,
    /// The limbs that it stands on, pair by pair from the back.
    pub legs: Vec<Limb>,
    /// Arms, and also fins and the like.
    pub arms: Vec<Limb>,
    /// Wings.
    pub wings: Vec<Limb>,
    /// From base to tip.
    pub tail: Vec<usize>,
    /// The lower jaw.
    pub jaw: Option<usize>,
    /// The joints that turn the eyeballs.
    pub eyes: [Option<usize>; 2],
    /// The upper lids.
    pub lids: [Option<usize>; 2],
    /// The bases of the ears.
    pub ears: [Option<usize>; 2],
    /// What each joint of the skeleton is for.
    pub kinds: Vec<JointKind>,
    /// Each joint that belongs to another without descending from it, and that other: a foot under
    /// an IK control, and its shin. A [`SolverRig`] hangs them where they belong.
    pub detached: Vec<(usize, usize)>,
    /// The local pose in which it was measured: the rest pose, unless that is no pose at all.
    pub reference: Pose,
    /// What it is unsure of. Each can be settled by [`Corrections`].
    pub doubts: Vec<Doubt>,
}

impl Anatomy {
    /// Works it out, in time proportional to the number of joints.
    ///
    /// # Errors
    ///
    /// If there are no joints, the evidence is for another skeleton, or a correction cannot be used.
    pub fn find<'s>(
        skeleton: impl Into<SkeletonView<'s>>,
        evidence: &Evidence<'_>,
    ) -> Result<Self, Error> {
        motion::find(skeleton.into(), evidence)
    }

    /// Legs, arms and wings.
    pub fn limbs(&self) -> impl Iterator<Item = &Limb> + Clone {
        self.legs.iter().chain(&self.arms).chain(&self.wings)
    }

    /// The last joint of the spine.
    pub fn chest(&self) -> Option<usize> {
        self.spine.last().copied()
    }

    /// The turn from glTF's axes, with Y up and +Z forward, to its own.
    pub fn facing(&self) -> Quat {
        Quat::from_mat3(&glam::Mat3::from_cols(self.up.cross(self.forward), self.up, self.forward))
    }
}
