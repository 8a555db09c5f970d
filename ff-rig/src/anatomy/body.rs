//! The joints that carry the skin, as the tree in which they really hang together.

use alloc::{vec, vec::Vec};
use core::iter::successors;
use core::ops::Range;

use glam::Vec3;

use super::corrections::find_all;
use super::props::Flesh;
use super::skin::Patch;
use super::words::{Word, Words};
use super::{Corrections, SkinSummary, attach};
use crate::{Error, SkeletonView};

/// Less than this share of the skin, far from its joint, is a slip of the artist's brush.
const STRAY: f32 = 0.002;

/// A joint with all that hangs below it.
#[derive(Clone, Debug)]
pub(super) struct Branch {
    pub(super) skin: Patch,
    /// Along its longest line of bones.
    pub(super) length: f32,
    /// Its joints' places in [`Body::order`]. It is empty for a joint that is no part of the body.
    pub(super) span: Range<usize>,
    /// The one that the branch goes on by comes first.
    pub(super) children: Vec<usize>,
}

pub(super) struct Body<'a> {
    pub(super) skeleton: SkeletonView<'a>,
    pub(super) summary: Option<&'a SkinSummary>,
    pub(super) places: Vec<Vec3>,
    pub(super) words: Vec<Words>,
    pub(super) flesh: Flesh,
    /// As in the skeleton, except for detached joints.
    pub(super) parents: Vec<Option<usize>>,
    /// For each joint, its only child if that carries nothing: a mark of where its bone ends.
    pub(super) markers: Vec<Option<usize>>,
    pub(super) branches: Vec<Branch>,
    /// The joints that have skin at or below them, depth first.
    pub(super) order: Vec<usize>,
    pub(super) whole: Patch,
    pub(super) size: f32,
}

impl<'a> Body<'a> {
    pub(super) fn new(
        skeleton: SkeletonView<'a>,
        places: Vec<Vec3>,
        summary: Option<&'a SkinSummary>,
        given: &Corrections,
    ) -> Result<Self, Error> {
        let words = Vec::from_iter(skeleton.names().map(Words::of));
        let mut flesh = Flesh::new(skeleton, &places, &words, summary, given)?;
        if flesh.patches.iter().all(|patch| patch.area == 0.0) {
            flesh.patches = places.iter().map(|&place| Patch::point(place)).collect();
        }
        let whole = flesh.patches.iter().copied().fold(Patch::EMPTY, Patch::merged);
        for (patch, &place) in flesh.patches.iter_mut().zip(&places) {
            let is_far = |centre: Vec3| centre.distance(place) > 0.12 * whole.size().max_element();
            if patch.area < STRAY * whole.area && patch.centre().is_some_and(is_far) {
                *patch = Patch::EMPTY;
            }
        }
        for name in given.parts() {
            // Next to nothing, but enough to make it a part of the body.
            let joint = skeleton.find(name)?;
            if flesh.patches[joint].area == 0.0 {
                flesh.patches[joint] = Patch::point(places[joint]).scaled(1e-9 * whole.area);
            }
        }
        let mut body = Self {
            parents: (0..places.len()).map(|joint| skeleton.parent(joint)).collect(),
            markers: vec![None; places.len()],
            branches: Vec::new(),
            order: Vec::new(),
            size: whole.size().max_element().max(1e-12),
            skeleton,
            summary,
            places,
            words,
            flesh,
            whole,
        };
        body.grow();
        body.find_markers();
        body.hang(&attach::extremities(&body), given)?;
        Ok(body)
    }

    /// Hangs joints from their carriers, except where that would close a loop, and then as is given.
    pub(super) fn hang(
        &mut self,
        links: &[attach::Link],
        given: &Corrections,
    ) -> Result<(), Error> {
        for &(joint, carrier) in links {
            if self.lineage(carrier).all(|above| above != joint) {
                self.parents[joint] = Some(carrier);
            }
        }
        self.hang_as_given(given)?;
        self.grow();
        Ok(())
    }

    fn hang_as_given(&mut self, given: &Corrections) -> Result<(), Error> {
        let mut links = Vec::new();
        for (joint, carrier) in &given.carriers {
            links.push((self.skeleton.find(joint)?, self.skeleton.find(carrier)?, true));
        }
        for limb in given.limbs() {
            let joints = find_all(self.skeleton, &limb.joints)?;
            links.extend(joints.windows(2).map(|pair| (pair[1], pair[0], false)));
        }
        for (joint, carrier, is_direct) in links {
            if self.lineage(carrier).any(|above| above == joint) {
                let [joint, carrier] = [joint, carrier].map(|it| self.skeleton.name(it).into());
                return Err(Error::CircularCarrier { joint, carrier });
            }
            if is_direct || self.lineage(joint).all(|above| above != carrier) {
                self.parents[joint] = Some(carrier);
            }
        }
        Ok(())
    }

    /// Works out `branches` and `order` from `parents`.
    fn grow(&mut self) {
        let count = self.places.len();
        let bare = |&skin: &Patch| Branch { skin, length: 0.0, span: 0..0, children: Vec::new() };
        self.branches = self.flesh.patches.iter().map(bare).collect();
        let mut all = Vec::new();
        for joint in 0..count {
            self.parents[joint].map_or(&mut all, |it| &mut self.branches[it].children).push(joint);
        }
        for next in 0..count {
            all.extend(core::mem::take(&mut self.branches[all[next]].children));
        }

        let mut roots = Vec::new();
        for &joint in all.iter().rev() {
            if self.branches[joint].skin.area == 0.0 {
                continue;
            }
            let mut children = core::mem::take(&mut self.branches[joint].children);
            let reach = |child: usize| self.bone(joint, child) + self.branches[child].length;
            let weight = |&child: &usize| reach(child) * self.branches[child].skin.area;
            crate::order::sort_by(&mut children, |&child| child as f32);
            crate::order::sort_by(&mut children, |child| -weight(child));
            let length = children.iter().map(|&child| reach(child)).reduce(f32::max);
            let length = length.unwrap_or_else(|| self.tip(joint).distance(self.places[joint]));
            (self.branches[joint].length, self.branches[joint].children) = (length, children);
            let skin = self.branches[joint].skin;
            let siblings = match self.parents[joint].map(|parent| &mut self.branches[parent]) {
                Some(parent) => {
                    parent.skin = parent.skin.merged(skin);
                    &mut parent.children
                }
                None => &mut roots,
            };
            siblings.push(joint);
        }

        crate::order::sort_by(&mut roots, |&root| self.area(root));
        self.order.clear();
        while let Some(joint) = roots.pop() {
            self.branches[joint].span = self.order.len()..self.order.len() + 1;
            self.order.push(joint);
            roots.extend(self.branches[joint].children.iter().rev());
        }
        for &joint in self.order.iter().rev() {
            if let Some(&last) = self.branches[joint].children.last() {
                self.branches[joint].span.end = self.branches[last].span.end;
            }
        }
    }

    fn find_markers(&mut self) {
        let mut counts = vec![0; self.places.len()];
        for joint in (0..self.places.len()).filter(|&joint| !self.flesh.is_folded[joint]) {
            let Some(parent) = self.parents[joint].filter(|&it| self.contains(it)) else {
                continue;
            };
            counts[parent] += 1;
            let marks = counts[parent] == 1 && !self.contains(joint);
            self.markers[parent] = marks.then_some(joint);
        }
    }

    /// Whether a joint has skin at or below it.
    pub(super) fn contains(&self, joint: usize) -> bool {
        !self.branches[joint].span.is_empty()
    }

    pub(super) fn has_skin(&self, joint: usize) -> bool {
        self.flesh.patches[joint].area > 0.0
    }

    pub(super) fn area(&self, joint: usize) -> f32 {
        self.branches[joint].skin.area
    }

    pub(super) fn children(&self, joint: usize) -> &[usize] {
        &self.branches[joint].children
    }

    /// A joint and all of the body below it.
    pub(super) fn branch(&self, joint: usize) -> &[usize] {
        &self.order[self.branches[joint].span.clone()]
    }

    /// Whether a joint of the body is `top` or hangs below it.
    pub(super) fn is_below(&self, joint: usize, top: usize) -> bool {
        self.contains(joint) && self.branches[top].span.contains(&self.branches[joint].span.start)
    }

    /// A joint, its parent, and so on.
    pub(super) fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> {
        successors(Some(joint), |&joint| self.parents[joint])
    }

    /// The joints from below `top` down to `joint`. If that is not below `top`, from where their
    /// lines part.
    pub(super) fn path(&self, top: usize, joint: usize) -> Vec<usize> {
        let mut path =
            Vec::from_iter(self.lineage(joint).take_while(|&it| !self.is_below(top, it)));
        path.reverse();
        path
    }

    /// A joint, and those that its branch goes on by.
    pub(super) fn chain(&self, top: usize) -> impl Iterator<Item = usize> + Clone {
        successors(Some(top), |&joint| self.children(joint).first().copied())
    }

    /// The lowest joint that moves all of the largest tree.
    pub(super) fn root(&self) -> usize {
        // With no skin, a joint that only holds the hips off the ground is no part of the trunk.
        let holds_skin = |joint: usize| {
            self.summary.is_some() && self.flesh.patches[joint].area > STRAY * self.whole.area
        };
        let forks = |&joint: &usize| self.children(joint).len() > 1 || holds_skin(joint);
        self.chain(self.order[0]).find(forks).unwrap_or(self.order[0])
    }

    pub(super) fn bone(&self, from: usize, to: usize) -> f32 {
        self.places[from].distance(self.places[to])
    }

    /// The middle of a joint's own skin.
    pub(super) fn centre(&self, joint: usize) -> Vec3 {
        self.flesh.patches[joint].centre().unwrap_or(self.places[joint])
    }

    /// Where the bone of a leaf ends: across its skin from the joint, or else at its marker.
    pub(super) fn tip(&self, joint: usize) -> Vec3 {
        let (place, patch) = (self.places[joint], &self.flesh.patches[joint]);
        match patch.bounds().filter(|_| self.summary.is_some()) {
            Some((low, high)) => (2.0 * low.midpoint(high) - place).max(low).min(high),
            None => self.markers[joint].map_or(place, |marker| self.places[marker]),
        }
    }

    /// Whether any of these joints is named as this part.
    pub(super) fn any_is(&self, joints: &[usize], word: Word) -> bool {
        joints.iter().any(|&joint| self.words[joint].is(word))
    }
}

/// The item with the highest score, and the first of any that tie.
pub(super) fn best<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f32) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item));
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
}
