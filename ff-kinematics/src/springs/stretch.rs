//! Narrows the springs that would stretch the skin. An edge whose ends are weighted differently grows by
//! about the joint's angle, times that difference, times its distance from the joint.

use core::iter::successors;

use glam::{Affine3A, Vec3};

use super::Springs;
use super::asset::UNMOVED;
use crate::physical::RagdollSkin;
use crate::{Error, check};

/// How far one spring may make an edge grow, as a share of the skin's size.
const MOST: f32 = 0.05;

impl Springs {
    /// Lowers the [`max_angle`](super::Spring::max_angle) of each joint that would otherwise tear this skin.
    ///
    /// # Errors
    ///
    /// If `rest` or the skin is unusable, or is not this skeleton's.
    pub fn narrowed_for(
        mut self,
        rest: &[Affine3A],
        skin: &RagdollSkin<'_>,
    ) -> Result<Self, Error> {
        check::length("rest", rest.len(), self.movers.len())?;
        skin.check(rest.len())?;
        let (low, high) = skin
            .positions
            .iter()
            .fold((Vec3::MAX, Vec3::MIN), |(a, b), &it| (a.min(it), b.max(it)));
        let (most, mut differences) =
            (MOST * (high - low).max_element(), super::alloc::vec![0f32; self.joints.len()]);
        for edge in skin.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
            let [from, to] = edge.map(|vertex| skin.influences(vertex as usize));
            let both = from.chain(to.map(|(joint, share)| (joint, -share)));
            let sprung =
                both.map(|(joint, share)| (self.movers[joint], share)).filter(|it| it.0 != UNMOVED);
            for (mover, share) in sprung.clone() {
                successors(Some(usize::from(mover)), |&it| self.joints[it].parent)
                    .for_each(|it| differences[it] += share);
            }
            for (mover, _) in sprung {
                let mut next = Some(usize::from(mover));
                while let Some(index) = next {
                    let own = &mut self.joints[index];
                    let levers = edge.map(|vertex| {
                        skin.positions[vertex as usize].distance(rest[own.joint].translation.into())
                    });
                    let growth =
                        core::mem::take(&mut differences[index]).abs() * levers[0].min(levers[1]);
                    own.spring.max_angle = own.spring.max_angle.min(most / growth);
                    next = own.parent;
                }
            }
        }
        self.joints.iter_mut().for_each(|own| own.gains = own.spring.gains());
        Ok(self)
    }
}
