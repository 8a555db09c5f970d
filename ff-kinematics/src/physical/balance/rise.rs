//! Getting up: choosing how, placing that under the body, and blending into it and out.

use core::time::Duration;

use glam::{Affine3A, Quat, Vec3};

use super::super::target::place_in;
use super::super::{RagdollView, check};
use super::brace::trunk_rotation;
use super::frame::Frame;
use super::posing::{Held, clearance, copy_clip, mix};
use super::root::Place;
use super::{Balance, keys};
use crate::Error;
use crate::turn::{about, angle_between, ramp};

/// A clip is of no use if its trunk starts more radians than this from the way that the body lies.
const FURTHEST: f32 = 2.0;
/// The beats to blend into a clip, more for each radian of difference, and those to blend out.
const BLEND: [f32; 3] = [1.5, 1.0, 1.2];
/// A clip starts lying if its trunk is turned this many radians from standing, or is below this share
/// of its standing height. It ends standing if it is within half the first and above the third.
const POSTURES: [f32; 3] = [1.0, 0.45, 0.75];

/// What the behaviour needs to know of a clip that gets up from the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GetUp {
    duration: Duration,
    /// The pelvis's centre and the trunk's rotation as it starts, from where it ends standing.
    start: (Vec3, Quat),
    /// Where that is in the clip's own space.
    end: Place,
}

impl GetUp {
    /// Reads a clip's first and last model poses. It may lie and face any way, and travel. Gives `None`
    /// unless it starts on the ground and ends on its feet, so you can try all your clips.
    ///
    /// # Errors
    ///
    /// If a pose is not finite, or it or the ragdoll is not this character's.
    pub fn new<'r>(
        ragdoll: impl Into<RagdollView<'r>>,
        balance: &Balance,
        [first, last]: [&[Affine3A]; 2],
        duration: Duration,
    ) -> Result<Option<Self>, Error> {
        let ragdoll = ragdoll.into();
        balance.check(ragdoll)?;
        check::pose("first", first, ragdoll.parents.len())?;
        check::pose("last", last, ragdoll.parents.len())?;
        let (up, pelvis, chest) = (balance.up, &ragdoll.bodies[0], &ragdoll.bodies[balance.chest]);
        let [first, last] = [first, last].map(|pose| {
            let [(centre, low), (top, high)] = [pelvis, chest].map(|body| place_in(pose, body));
            let height = |point: Vec3| point.dot(up) - balance.floor;
            let share = height(centre.midpoint(top).into())
                / height(pelvis.centre().midpoint(chest.centre()));
            (Vec3::from(centre), low.lerp(high, 0.5), share)
        });
        let tilt = |trunk: Quat| angle_between(trunk * up, up);
        let lies = first.2 < POSTURES[2]
            && (tilt(first.1) > POSTURES[0] || first.2 < POSTURES[1] && !balance.is_upright);
        let stands = tilt(last.1) < 0.5 * POSTURES[0] && last.2 > POSTURES[2];
        let turn = heading(up, last.1);
        let end = Place { position: balance.level(last.0 - turn * pelvis.centre()), turn };
        let start = (turn.conjugate() * (first.0 - end.position), turn.conjugate() * first.1);
        Ok((lies && stands && !duration.is_zero()).then_some(Self { duration, start, end }))
    }
}

/// The turn about `up` that is nearest to a rotation.
fn heading(up: Vec3, rotation: Quat) -> Quat {
    about(up, 2.0 * libm::atan2f(rotation.xyz().dot(up), rotation.w))
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Method {
    /// From this many radians of roll.
    Keys(f32),
    /// With the clip's index, and the seconds that the blend into it takes.
    Clip(usize, GetUp, f32),
}

/// One attempt to get up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Rise {
    method: Method,
    /// Where it will stand.
    pub(super) place: Place,
    pub(super) seconds: f32,
}

impl Rise {
    /// Chooses how to get up from `held`. `spare` is for a pose.
    pub(super) fn new(frame: &Frame<'_>, held: &Held, spare: &mut [Affine3A]) -> Self {
        let (balance, ground) = (frame.balance, frame.ground(0));
        let trunk = ground.tilt().conjugate() * trunk_rotation(frame, |body| held.rotations[body]);
        let (up, [long, belly]) = (balance.up, balance.trunk_axes());
        let difference =
            |clip: &GetUp| angle_between(clip.start.1.conjugate() * up, trunk.conjugate() * up);
        let clips = frame.input.get_ups.iter().enumerate().filter(|it| difference(it.1) < FURTHEST);
        let (method, turn, start) = match clips
            .min_by(|a, b| difference(a.1).total_cmp(&difference(b.1)))
        {
            Some((index, clip)) => {
                let blend = (BLEND[0] + BLEND[1] * difference(clip)) * frame.beat;
                (
                    Method::Clip(index, *clip, blend),
                    heading(up, trunk * clip.start.1.conjugate()),
                    clip.start.0,
                )
            }
            None => {
                // One that sits up, or stands on its nose, would come down the way that its belly faces.
                let (along, under) = (trunk * long, trunk * belly);
                let ahead = balance
                    .level(along + under * (along.dot(up) * 0.2))
                    .normalize_or(balance.forward);
                let turn = about(
                    up,
                    libm::atan2f(balance.forward.cross(ahead).dot(up), balance.forward.dot(ahead)),
                );
                let side = turn.conjugate() * trunk * balance.left;
                let roll = libm::atan2f(side.dot(up), side.dot(balance.left));
                spare.copy_from_slice(frame.animated());
                keys::pose(frame, roll, 0.0, &mut frame.branches(spare));
                (Method::Keys(roll), turn, place_in(spare, &frame.ragdoll.bodies[0]).0.into())
            }
        };
        let position =
            balance.level(held.position - ground.tilt() * turn * (start - up * balance.floor));
        Self { method, place: Place { position, turn }, seconds: 0.0 }
    }

    /// The seconds that the blend in takes, and those of the whole.
    fn times(&self, frame: &Frame<'_>) -> [f32; 2] {
        match self.method {
            Method::Keys(roll) => {
                let [rolling, rising] = keys::times(frame, roll);
                [0.8 * rolling, rolling + rising + 0.3].map(|beats| beats * frame.beat)
            }
            Method::Clip(_, clip, blend) => {
                [blend, 0.7 * blend + clip.duration.as_secs_f32() + 0.5 * BLEND[2] * frame.beat]
            }
        }
    }

    /// The clip that it plays, if any, and the time in it after `more` seconds.
    pub(super) fn clip(&self, more: f32) -> Option<(usize, Duration)> {
        let Method::Clip(index, clip, blend) = self.method else { return None };
        let time =
            Duration::try_from_secs_f32(self.seconds + more - 0.7 * blend).unwrap_or_default();
        Some((index, time.min(clip.duration)))
    }

    /// How much of the pose is its own and not the held one's, and not the animation's.
    pub(super) fn weights(&self, frame: &Frame<'_>) -> [f32; 2] {
        let [blend, whole] = self.times(frame);
        let out = if matches!(self.method, Method::Keys(_)) { 0.5 } else { BLEND[2] } * frame.beat;
        [ramp(0.0, blend, self.seconds), ramp(0.0, out, whole - self.seconds)]
    }

    pub(super) fn is_over(&self, frame: &Frame<'_>) -> bool {
        self.seconds >= self.times(frame)[1]
    }

    /// Writes the pose to follow. `lift` takes the root from its level place to the ground.
    pub(super) fn pose(
        &self,
        frame: &Frame<'_>,
        held: &Held,
        lift: Vec3,
        target: &mut [Affine3A],
        spare: &mut [Affine3A],
    ) {
        let (balance, pelvis, ground) = (frame.balance, frame.pelvis(), frame.ground(0));
        match self.method {
            Method::Keys(roll) => {
                target.copy_from_slice(frame.animated());
                keys::pose(frame, roll, self.seconds / frame.beat, &mut frame.branches(target));
            }
            Method::Clip(_, clip, _) => {
                copy_clip(frame, target);
                frame.branches(target).carry(pelvis, clip.end.to_affine().inverse());
            }
        }
        let [entered, own] = self.weights(frame);
        mix(frame, frame.animated(), own, target);

        // It lies along the slope, and stands upright on it.
        let place = Place { position: balance.level(self.place.position) + lift, ..self.place };
        let lying = ramp(0.95, 0.55, self.seconds / self.times(frame)[1]);
        let mut branches = frame.branches(target);
        branches.carry(pelvis, place.to_affine());
        branches.turn_about(
            pelvis,
            place.position + balance.up * balance.floor,
            Quat::IDENTITY.slerp(ground.tilt(), lying),
        );

        if entered < 1.0 {
            spare.copy_from_slice(frame.animated());
            held.restore(frame, &mut frame.branches(spare));
            mix(frame, spare, entered, target);
        }
        let depth = -clearance(frame, &ground, target).min(0.0);
        frame.branches(target).shift(pelvis, balance.up * (depth * entered.min(own)));
    }
}
