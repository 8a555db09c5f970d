//! Where the target's ankles must be for its feet to stay where the source's do.

use glam::{Affine3A, Quat, Vec3};

use super::mapping::{Mapping, counterpart};
use super::{Retarget, rotation_of};
use crate::{Anatomy, Error, Pose, check};

/// A foot that is pitched by this share of its length rolls wholly on its heel or on its ball.
const ROLLED: f32 = 0.05;

/// One leg of the target. Vectors are in its model space, in the reference pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Foot {
    /// The source's ankle.
    ankle: usize,
    /// Undoes that joint's reference rotation.
    unturn: Quat,
    /// From the ankle to the floor under it, and to the ball: the source's, scaled, and the target's.
    pivots: [[Vec3; 2]; 2],
    /// From the source's scaled ankle to the target's.
    offset: Vec3,
}

impl Retarget {
    pub(super) fn fit_feet(
        &mut self,
        mapping: &Mapping,
        from: &Anatomy,
        to: &Anatomy,
    ) -> Result<(), Error> {
        let mut pose = Pose::identity(self.target.joint_count());
        let mut matched = mapping.to.model.clone();
        self.pose(&from.reference, &mut pose, &mut self.scratch())?;
        self.target.to_model(&pose, &mut matched)?;

        let mut sink = 0.0;
        for leg in &to.legs {
            let own = counterpart(leg, to, from, &from.legs).unwrap_or(&from.legs[0]);
            let (ankle, end) = (own.end.unwrap_or(own.top), leg.end.unwrap_or(leg.top));
            let pivots =
                |reference: &super::mapping::Reference, leg: &crate::Limb, ankle: usize| {
                    let ball = leg.toe.map_or(leg.sole[1], |toe| reference.place(toe));
                    [reference.place(ankle), ball]
                        .map(|it| it.with_y(leg.sole[0].y) - reference.place(ankle))
                };
            // With its legs lying as the source's do, the target's ankles are at another height.
            let stands = Vec3::from(matched[end].translation)
                .with_y(mapping.to.place(end).y - leg.sole[0].y + to.floor);
            sink += (matched[end].translation.y - stands.y) / to.legs.len() as f32;
            self.feet.push(Foot {
                ankle,
                unturn: (self.turn * rotation_of(&mapping.from.model[ankle])).conjugate(),
                pivots: [
                    pivots(&mapping.from, own, ankle).map(|it| self.turn * it * self.scale),
                    pivots(&mapping.to, leg, end),
                ],
                offset: stands
                    - self.carried(
                        mapping.from.place(ankle) + Vec3::Y * (from.floor - own.sole[0].y),
                    ),
            });
        }
        self.lift.y -= sink;
        self.feet.iter_mut().for_each(|foot| foot.offset.y += sink);
        Ok(())
    }

    /// For each of the target's legs, the source's ankle that it follows.
    pub fn ankles(&self) -> impl Iterator<Item = usize> + '_ {
        self.feet.iter().map(|foot| foot.ankle)
    }

    /// Writes where the end of each of the target's legs should be, in its model space, given the
    /// source's model pose. A foot that is planted there, or rolls on its heel or ball, does so here.
    ///
    /// # Errors
    ///
    /// If there is not one transform for each joint and one goal for each leg, or a foot is out of range.
    pub fn goals(&self, source: &[Affine3A], goals: &mut [Vec3]) -> Result<(), Error> {
        check::length("model transforms", source.len(), self.source.joint_count())?;
        check::length("goals", goals.len(), self.feet.len())?;
        let is_usable = |ankle: &Affine3A| {
            ankle.to_cols_array_2d().map(Vec3::from).into_iter().all(check::in_range)
        };
        if let Some(foot) = self.feet.iter().find(|foot| !is_usable(&source[foot.ankle])) {
            return Err(Error::InvalidTranslation { joint: foot.ankle });
        }
        for (foot, goal) in self.feet.iter().zip(goals) {
            let (ankle, [own, pivots]) = (&source[foot.ankle], foot.pivots);
            let turn = self.turn * rotation_of(ankle) * foot.unturn;
            let heading =
                Quat::from_vec4(glam::vec4(0.0, turn.y, 0.0, turn.w).normalize_or(glam::Vec4::W));
            let length = own[1] - own[0];
            let on_ball = (0.5 - (turn * length).y / (2.0 * ROLLED * length.length()).max(1e-20))
                .clamp(0.0, 1.0);
            let [own, pivot] = [own, pivots].map(|[heel, ball]| heel.lerp(ball, on_ball));
            *goal = self.carried(ankle.translation.into())
                + turn * (own - pivot)
                + heading * (foot.offset + pivot - own);
        }
        Ok(())
    }
}
