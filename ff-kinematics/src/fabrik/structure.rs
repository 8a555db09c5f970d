//! Chains of bones, and how they hang from each other.

use core::ops::Range;

use glam::{Quat, Vec3, Vec3A};
use heapless::Vec;

use super::link::{Link, mark_steering};
use super::room::Room;
use super::rotation::unit;
use super::{Bone, Error, Joint, MAX_TREE_CHAINS, Posture, Target, tree};
use crate::check::in_range;

/// Where a chain starts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Base {
    /// At a point that only [`Posture::set_base`] moves.
    Fixed(Vec3),
    /// At a point that the chain drags behind it.
    Free(Vec3),
    /// On a bone of an earlier chain, which carries it and feels nothing of it.
    Attached(Socket),
    /// On a bone of an earlier chain, which it pulls: they are solved together, as one tree.
    Branch(Socket),
}

/// One end of a bone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Socket {
    /// The end nearer the base.
    Start {
        /// The chain's index.
        chain: usize,
        /// The bone's index in that chain.
        bone: usize,
    },
    /// The end nearer the tip.
    End {
        /// The chain's index.
        chain: usize,
        /// The bone's index in that chain.
        bone: usize,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Chain {
    pub(super) tree: usize,
    /// Among the bones of its tree.
    pub(super) bones: Range<usize>,
    pub(super) is_trunk: bool,
}

/// Chains that are solved together.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Group {
    /// Among all the bones.
    pub(super) bones: Range<usize>,
    /// The chain and bone that carry it, and the way from that bone's start to its base at rest.
    pub(super) host: Option<(usize, usize, Vec3A)>,
    pub(super) free_base: bool,
    pub(super) size: f32,
    pub(super) is_rope: bool,
}

impl Group {
    /// With no goals yet. `links` are the whole structure's.
    #[inline]
    pub(super) fn tree<'a>(
        &self,
        links: &'a [Link],
        anchor: Quat,
        room: &'static Room,
    ) -> tree::Tree<'a> {
        let Self { ref bones, size, free_base, is_rope, .. } = *self;
        tree::Tree {
            links: &links[bones.clone()],
            goals: &[],
            anchor,
            size,
            free_base,
            is_rope,
            room,
        }
    }
}

/// Chains with up to `N` bones in all, in their rest pose. It never changes while solving, so any
/// number of [`Posture`]s can share it.
///
/// ```
/// # use ff_kinematics::{glam::*, Error, fabrik::*};
/// let rope = Structure::<2>::from_points(&[Vec3::ZERO, Vec3::Y, Vec3::Y * 2.0], Joint::FREE)?;
/// let report = Posture::new(&rope).solve(&rope, vec3(1.0, 1.0, 0.0), &FabrikSettings::default())?;
/// assert!(report.arrived);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Structure<const N: usize> {
    /// Tree by tree, with parents before children.
    pub(super) links: Vec<Link, N>,
    pub(super) chains: Vec<Chain, N>,
    /// Hosts come before what they carry.
    pub(super) groups: Vec<Group, N>,
    pub(super) rest: Posture<N>,
}

impl<const N: usize> Default for Structure<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> Structure<N> {
    /// A structure with no chains.
    pub fn new() -> Self {
        Self { links: Vec::new(), chains: Vec::new(), groups: Vec::new(), rest: Posture::empty() }
    }

    /// One chain with a fixed base.
    ///
    /// # Errors
    ///
    /// As for [`add_chain`](Self::add_chain).
    pub fn from_bones(base: Vec3, bones: &[Bone]) -> Result<Self, Error> {
        let mut structure = Self::new();
        structure.add_chain(Base::Fixed(base), bones)?;
        Ok(structure)
    }

    /// One chain through `points`, fixed at the first, with the same joint for every bone.
    ///
    /// # Errors
    ///
    /// As for [`add_chain`](Self::add_chain).
    pub fn from_points(points: &[Vec3], joint: Joint) -> Result<Self, Error> {
        let vectors = || points.windows(2).map(|pair| pair[1] - pair[0]);
        // A bone between equal points takes its neighbour's direction.
        let mut direction = vectors().find(|&vector| unit(vector).is_some()).unwrap_or(Vec3::Y);
        let mut bones = Vec::<Bone, N>::new();
        for vector in vectors() {
            direction = if vector == Vec3::ZERO { direction } else { vector };
            let full = Error::TooManyBones { chain: 0, needed: points.len() - 1, capacity: N };
            bones.push(Bone::new(direction, vector.length(), joint)).map_err(|_| full)?;
        }
        Self::from_bones(points.first().copied().unwrap_or_default(), &bones)
    }

    /// Adds a chain, with each bone starting where the last ends, and returns its index.
    ///
    /// The chain follows the shared target, until a [`Base::Branch`] is added to it: from then on
    /// it is a spine that follows its branches. [`Posture::set_target`] changes either. A bone
    /// whose rest direction breaks its limit starts at the nearest one that does not.
    ///
    /// # Errors
    ///
    /// If there are no bones or too many, the base or host does not exist, or a bone makes no sense.
    pub fn add_chain(&mut self, base: Base, bones: &[Bone]) -> Result<usize, Error> {
        let chain = self.chains.len();
        let needed = self.links.len() + bones.len();
        if bones.is_empty() {
            return Err(Error::EmptyChain { chain });
        } else if needed > N {
            return Err(Error::TooManyBones { chain, needed, capacity: N });
        }
        let (origin, host) = match base {
            Base::Fixed(point) | Base::Free(point) if in_range(point) => (point.into(), None),
            Base::Fixed(_) | Base::Free(_) => return Err(Error::InvalidBase { chain }),
            Base::Attached(socket) | Base::Branch(socket) => {
                (Vec3A::ZERO, Some(self.find(socket)?))
            }
        };
        let trunk = host.filter(|_| matches!(base, Base::Branch(_)));
        let tree = trunk.map_or(self.groups.len(), |(host, ..)| self.chains[host].tree);
        if self.chains.iter().filter(|chain| chain.tree == tree).count() == MAX_TREE_CHAINS {
            return Err(Error::TooManyBranches { chain });
        }

        let end = self.links.len();
        let old_bones = self.groups.get(tree).map_or(end..end, |group| group.bones.clone());
        let mut parent = trunk.map(|(host, bone, _)| self.chains[host].bones.start + bone);
        let mut offset = trunk.map_or(Vec3A::ZERO, |(.., offset)| offset);
        let mut before = host
            .map(|(host, bone, _)| self.links[self.bones_of(host).start + bone].limit.direction);
        // From here on there is room for everything, since each chain has a bone.
        for (index, bone) in bones.iter().enumerate() {
            let link = Link::new(bone, parent, offset, before).map_err(|fault| {
                self.links.truncate(end);
                Error::InvalidBone { chain, bone: index, fault }
            })?;
            let _ = self.links.push(link);
            parent = Some(old_bones.len() + index);
            (offset, before) = (link.vector(), Some(link.limit.direction));
        }

        // A branch's bones go with those of its tree.
        self.links[old_bones.end..].rotate_right(bones.len());
        for later in self.groups.iter_mut().skip(tree + 1) {
            later.bones = later.bones.start + bones.len()..later.bones.end + bones.len();
        }
        let all_bones = old_bones.start..old_bones.end + bones.len();
        let links = &mut self.links[all_bones.clone()];
        mark_steering(links);
        let (size, is_rope) = (tree::size(links, Room::of::<N>()), tree::is_rope(links));
        let is_trunk = trunk.is_none();
        let _ = self.chains.push(Chain { tree, bones: old_bones.len()..links.len(), is_trunk });
        if let Some(group) = self.groups.get_mut(tree) {
            *group = Group { bones: all_bones, size, is_rope, ..*group };
        } else {
            let free_base = matches!(base, Base::Free(_));
            let _ = self.groups.push(Group { bones: all_bones, host, free_base, size, is_rope });
        }

        let mut rest = self.rest.clone();
        if let Some((spine, ..)) = trunk {
            rest.set_target(spine, Target::None)?;
        }
        rest.grow(self, is_trunk.then_some(origin), bones);
        self.rest = rest;
        Ok(chain)
    }

    /// The number of chains.
    pub fn chain_count(&self) -> usize {
        self.chains.len()
    }

    /// A socket's chain and bone, and its offset from that bone's start.
    fn find(&self, socket: Socket) -> Result<(usize, usize, Vec3A), Error> {
        let (Socket::Start { chain, bone } | Socket::End { chain, bone }) = socket;
        let bone_count = self.chain(chain)?.bones.len();
        if bone >= bone_count {
            return Err(Error::NoSuchBone { chain, bone, bone_count });
        }
        let vector = self.links[self.bones_of(chain).start + bone].vector();
        Ok((chain, bone, if matches!(socket, Socket::End { .. }) { vector } else { Vec3A::ZERO }))
    }

    pub(super) fn chain(&self, chain: usize) -> Result<&Chain, Error> {
        self.chains.get(chain).ok_or(Error::NoSuchChain { chain, chain_count: self.chains.len() })
    }

    /// A chain's bones, among all the bones.
    pub(super) fn bones_of(&self, chain: usize) -> Range<usize> {
        let Chain { tree, bones, .. } = &self.chains[chain];
        let first = self.groups[*tree].bones.start;
        first + bones.start..first + bones.end
    }
}
