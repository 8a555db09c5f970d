//! Sets up a model's balance, from its anatomy and its clips.

use std::time::Duration;

use ff_kinematics::Limb;
use ff_kinematics::physical::{Balance, BalanceRig, GetUp};
use ff_rig::Playback;

use super::{Balancing, Model, bind};
use crate::Result;
use crate::error::unsuitable;

/// The most arms and wings that [`Balance`] moves.
const MAX_ARMS: usize = 4;

impl Model {
    /// Lets it catch itself, with a ragdoll fitted if it has none. It gets up by those of its
    /// [`clips`](Self::clips) that go from lying to standing, so [`adopt`](Self::adopt) any others first.
    ///
    /// # Errors
    ///
    /// If it can have no ragdoll, or that is not all of one piece.
    pub fn fit_balance(&mut self) -> Result<()> {
        if self.ragdoll.is_none() {
            self.fit_ragdoll()?;
        }
        let (anatomy, ragdoll, rest) =
            (self.anatomy(), self.ragdoll()?, bind::unhidden_rest(&self.skeleton)?);
        let is_carried = |&joint: &usize| self.is_below(joint, anatomy.root);
        let arms = anatomy
            .arms
            .iter()
            .chain(&anatomy.wings)
            .filter(|arm| is_carried(&arm.top))
            .filter_map(|arm| {
                let (elbow, end) = (arm.bends.first()?, arm.articulation().skip(2).last()?);
                Some(Limb::two_bone(
                    self.skeleton.parents(),
                    &rest,
                    [arm.top, elbow.joint, end],
                    elbow.points,
                ))
            });
        let (legs, arms) = (self.legs()?, arms.take(MAX_ARMS).collect::<Result<Vec<_>, _>>()?);
        let rig =
            BalanceRig::new(&legs, anatomy.chest().filter(is_carried).unwrap_or(anatomy.root))
                .with_arms(&arms)
                .with_head(anatomy.head.filter(is_carried))
                .with_forward(anatomy.forward)
                .with_floor(anatomy.floor);
        let mut balancing = Balancing {
            balance: Balance::new(ragdoll, &rest, &rig)?,
            get_ups: Vec::new(),
            clips: Vec::new(),
        };
        let (mut pose, mut ends) = (self.skeleton.rest().clone(), [rest.clone(), rest]);
        for (index, clip) in self.clips.iter().enumerate() {
            for (time, end) in [Duration::ZERO, clip.duration()].into_iter().zip(&mut ends) {
                clip.sample(&self.skeleton, time, Playback::Clamp, &mut pose)?;
                self.skeleton.to_model(&pose, end)?;
            }
            let get_up =
                GetUp::new(ragdoll, &balancing.balance, [&ends[0], &ends[1]], clip.duration())?;
            balancing.clips.extend(get_up.map(|_| index));
            balancing.get_ups.extend(get_up);
        }
        self.balancing = Some(balancing);
        Ok(())
    }

    /// Its balancing, or an error if it has none.
    pub fn balancing(&self) -> Result<&Balancing> {
        self.balancing
            .as_ref()
            .ok_or_else(|| unsuitable!("the model has no balance; call `fit_balance`"))
    }
}
