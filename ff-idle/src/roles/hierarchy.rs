//! Walks a checked list of parents.

use crate::Error;

#[derive(Clone, Copy)]
pub(crate) struct Hierarchy<'a>(&'a [i16]);

impl<'a> Hierarchy<'a> {
    pub(crate) fn new(parents: &'a [i16]) -> Result<Self, Error> {
        for (joint, &parent) in parents.iter().enumerate() {
            if parent != -1 && !usize::try_from(parent).is_ok_and(|parent| parent < joint) {
                return Err(Error::InvalidParent { joint, parent });
            }
        }
        Ok(Self(parents))
    }

    pub(crate) fn parent(self, joint: usize) -> Option<usize> {
        usize::try_from(self.0[joint]).ok()
    }

    /// Nearest first.
    pub(crate) fn ancestors(self, joint: usize) -> impl Iterator<Item = usize> {
        core::iter::successors(self.parent(joint), move |&joint| self.parent(joint))
    }

    pub(crate) fn children(self, joint: usize) -> impl Iterator<Item = usize> {
        (joint + 1..self.0.len()).filter(move |&child| self.parent(child) == Some(joint))
    }

    pub(crate) fn is_under(self, joint: usize, ancestor: usize) -> bool {
        self.ancestors(joint).any(|above| above == ancestor)
    }
}
