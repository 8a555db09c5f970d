//! A checked list of bindings, applied to a local pose.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use glam::{Quat, Vec3};

use crate::binding::{LARGEST, within};
use crate::{Binding, Error, Frame};

/// Borrowed bindings, checked against a rig's joint count. Any number of characters can share them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BindingTableView<'a> {
    bindings: &'a [Binding],
    joint_count: usize,
}

impl<'a> BindingTableView<'a> {
    /// Checks the bindings. Channels with no binding are simply not used.
    ///
    /// # Errors
    ///
    /// If a binding's joint is out of range, or one of its numbers cannot be used.
    pub fn new(bindings: &'a [Binding], joint_count: usize) -> Result<Self, Error> {
        for (index, binding) in bindings.iter().enumerate() {
            let joint = binding.joint;
            if joint >= joint_count {
                return Err(Error::JointOutOfRange { joint, joint_count });
            }
            if let Some(problem) = binding.problem() {
                return Err(Error::InvalidBinding { binding: index, joint, problem });
            }
        }
        Ok(Self { bindings, joint_count })
    }

    /// The bindings, in the order in which they are applied.
    pub fn bindings(&self) -> &'a [Binding] {
        self.bindings
    }

    /// How many joints a pose must have.
    pub fn joint_count(&self) -> usize {
        self.joint_count
    }

    /// Adds the frame to a local pose, which must be sampled or copied afresh each frame.
    ///
    /// `scales` may be empty, for a rig that cannot scale: scale bindings are then left out.
    ///
    /// # Errors
    ///
    /// If a slice does not have one entry per joint, or a bound joint's pose is not finite.
    pub fn apply(
        &self,
        frame: &Frame,
        translations: &mut [Vec3],
        rotations: &mut [Quat],
        scales: &mut [Vec3],
    ) -> Result<(), Error> {
        check_length("translations", translations.len(), self.joint_count)?;
        check_length("rotations", rotations.len(), self.joint_count)?;
        if !scales.is_empty() {
            check_length("scales", scales.len(), self.joint_count)?;
        }
        for &Binding { joint, .. } in self.bindings {
            let usable = within(&translations[joint].to_array(), LARGEST)
                && within(&rotations[joint].to_array(), LARGEST)
                && scales.get(joint).is_none_or(|scale| within(&scale.to_array(), LARGEST));
            if !usable {
                return Err(Error::InvalidPose { joint });
            }
        }
        for binding in self.bindings {
            let joint = binding.joint;
            binding.apply(
                frame,
                &mut translations[joint],
                &mut rotations[joint],
                scales.get_mut(joint),
            );
        }
        Ok(())
    }
}

/// Owned bindings, checked against a rig's joint count. Any number of characters can share them.
///
/// ```
/// # use ff_idle::{glam::*, *};
/// # fn example(parents: &[i16], rest: &[Affine3A], frame: &Frame, translations: &mut [Vec3], rotations: &mut [Quat], scales: &mut [Vec3]) -> Result<(), Error> {
/// let roles = Roles::guess(["Hips", "Chest", "Head"], parents)?;
/// let table = BindingTable::for_rig(parents, rest, &roles, &BindingSettings::default())?;
///
/// // Each frame, on the local pose of your animation:
/// table.apply(frame, translations, rotations, scales)?;
/// # Ok(()) }
/// ```
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, PartialEq)]
pub struct BindingTable {
    bindings: Vec<Binding>,
    joint_count: usize,
}

#[cfg(feature = "alloc")]
impl BindingTable {
    /// Checks and keeps the bindings. [`for_rig`](Self::for_rig) writes them for you.
    ///
    /// # Errors
    ///
    /// As [`BindingTableView::new`].
    pub fn new(bindings: impl Into<Vec<Binding>>, joint_count: usize) -> Result<Self, Error> {
        let bindings = bindings.into();
        BindingTableView::new(&bindings, joint_count)?;
        Ok(Self { bindings, joint_count })
    }

    /// Borrows the table, with no further check.
    pub fn view(&self) -> BindingTableView<'_> {
        BindingTableView { bindings: &self.bindings, joint_count: self.joint_count }
    }

    /// The bindings, in the order in which they are applied.
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// Adds the frame to a local pose.
    ///
    /// # Errors
    ///
    /// As [`BindingTableView::apply`].
    pub fn apply(
        &self,
        frame: &Frame,
        translations: &mut [Vec3],
        rotations: &mut [Quat],
        scales: &mut [Vec3],
    ) -> Result<(), Error> {
        self.view().apply(frame, translations, rotations, scales)
    }
}

pub(crate) fn check_length(
    name: &'static str,
    length: usize,
    joint_count: usize,
) -> Result<(), Error> {
    if length == joint_count {
        Ok(())
    } else {
        Err(Error::LengthMismatch { name, expected: joint_count, found: length })
    }
}
