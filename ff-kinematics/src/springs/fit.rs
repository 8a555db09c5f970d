//! Springs with no tuning, from what each joint is part of.

use core::f32::consts::{LN_2, TAU};
use core::iter::successors;

use glam::{Affine3A, Vec3};

use super::alloc::{vec, vec::Vec};
use super::tick::nearest_on;
use super::{MAX_COLLIDERS, Spring, SpringCollider, SpringJoint, Springs};
use crate::Error;
use crate::check::{self, parent_index};

/// What a joint that swings is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LooseKind {
    /// It has muscle, and keeps its shape.
    Tail,
    /// It only bounces.
    Ear,
    /// Hair or cloth. It hangs, and lies on the body.
    Hair,
}

impl LooseKind {
    /// The spring for a bone in a chain of `count`.
    fn spring(self, count: usize, length: f32, down: Vec3) -> Spring {
        // The swings a second of a chain of one bone, its damping ratio, the radians that the whole
        // chain may bend, its drag, and its gravity against its stiffness.
        let (frequency, damping, bend, drag, sag) = match self {
            Self::Tail => (2.0, 0.5, 1.6, 0.02, 0.0),
            Self::Ear => (4.5, 0.45, 0.5, 0.01, 0.0),
            Self::Hair => (1.8, 0.45, 2.4, 0.05, 0.3),
        };
        // The bones' lags add up, so each of many is stiffer, and the chain swings alike however it is cut.
        let frequency = (frequency * crate::float::sqrt(count as f32)).min(20.0);
        let rate = TAU * frequency;
        Spring {
            frequency,
            half_life: LN_2 / (damping * rate),
            drag,
            gravity: down * (sag / count as f32 * rate * rate * length),
            max_angle: (bend / count as f32).clamp(0.2, 1.0),
            ..Spring::default()
        }
    }
}

impl Springs {
    /// Makes a spring for each of the `loose` joints, as `ff_rig::Anatomy::loose_joints` finds them.
    /// `capsules` are the skin's, each with its joint, in model space at rest. They give the last bones
    /// their length, and hair something to lie on. A joint whose bone has no length only goes along.
    ///
    /// # Errors
    ///
    /// If the skeleton or a capsule is unusable, a joint is unknown, or `up` is no direction.
    pub fn fit(
        parents: &[i16],
        rest: &[Affine3A],
        loose: impl IntoIterator<Item = (usize, LooseKind)>,
        capsules: &[(usize, (Vec3, Vec3, f32))],
        up: Vec3,
    ) -> Result<Self, Error> {
        check::rest_pose(parents, rest)?;
        let down = -up
            .try_normalize()
            .ok_or(Error::InvalidInput { name: "up", expected: check::DIRECTION })?;
        capsules.iter().try_for_each(|&(joint, _)| check::chain(parents, rest, &[joint]))?;
        let mut kinds = vec![None; parents.len()];
        for (joint, kind) in loose {
            check::chain(parents, rest, &[joint])?;
            kinds[joint] = Some(kind);
        }
        let (place, parent) = (
            |joint: usize| Vec3::from(rest[joint].translation),
            |joint: usize| parent_index(parents[joint]),
        );
        let line = |joint: usize| {
            successors(Some(joint), |&it| parent(it)).filter(|&it| kinds[it].is_some())
        };
        // For each joint, the most loose joints in a line below it, and the child that leads to them.
        let mut below = vec![(0, None); parents.len()];
        for joint in (0..parents.len()).rev() {
            let count = below[joint].0 + usize::from(kinds[joint].is_some());
            if let Some(above) =
                parent(joint).filter(|&it| count >= below[it].0 && place(it) != place(joint))
            {
                below[above] = (count, Some(joint));
            }
        }

        let has_hair = kinds.contains(&Some(LooseKind::Hair));
        let body = capsules.iter().filter(|it| has_hair && line(it.0).next().is_none());
        let colliders = Vec::from_iter(
            body.take(MAX_COLLIDERS).map(|&(joint, capsule)| SpringCollider::new(joint, capsule)),
        );
        let mut joints = Vec::new();
        for (joint, kind) in
            kinds.iter().enumerate().filter_map(|(joint, kind)| Some((joint, (*kind)?)))
        {
            let (head, own) =
                (place(joint), capsules.iter().find(|it| it.0 == joint).map(|it| it.1));
            let far_end = own.map(|(start, end, radius)| {
                let end = if start.distance(head) > end.distance(head) { start } else { end };
                end + (end - head).normalize_or_zero() * radius
            });
            let onward = parent(joint).map(|above| head + (head - place(above)) * 0.7);
            let is_usable = |tip: &Vec3| tip.distance(head) > 1e-5 * head.length();
            let tips = below[joint].1.map(place).into_iter().chain(far_end).chain(onward);
            let Some(tip) = tips.into_iter().find(is_usable) else { continue };
            let length = tip.distance(head);
            // What meets only the ground is given room for the thickest skin on its chain.
            let chain = capsules.iter().filter(|it| line(it.0).last() == line(joint).last());
            let radius = match kind {
                LooseKind::Hair => own.map_or(0.1 * length, |capsule| capsule.2.min(length)),
                _ => chain.fold(length, |radius, it| radius.max(2.0 * it.1.2)),
            };
            let spring =
                kind.spring(line(joint).count() + below[joint].0, length, down).with_radius(radius);
            // It meets what it could swing into, but not what it rests in.
            let swing = line(joint).last().map_or(0.0, |top| tip.distance(place(top)));
            let meets = |collider: &SpringCollider| {
                let (start, end, thickness) = collider.capsule;
                let gap = nearest_on([start.into(), end.into()], tip.into()).distance(tip.into())
                    - thickness
                    - radius;
                kind == LooseKind::Hair && gap > 0.0 && gap < swing
            };
            let mask = colliders
                .iter()
                .rev()
                .fold(0, |mask, collider| mask << 1 | u128::from(meets(collider)));
            joints.push(SpringJoint::new(joint, tip, spring).with_colliders(mask));
        }
        Self::new(parents, rest, joints, colliders)
    }
}
