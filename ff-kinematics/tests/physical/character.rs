//! A character to step, and measurements of it that share no code with the solver.

use std::time::Duration;

use ff_kinematics::Error;
use ff_kinematics::glam::{Affine3A, Quat, Vec3, vec3};
use ff_kinematics::physical::*;

use crate::rigs::{CHEST, Rig};

pub(crate) const FRAME: Duration = Duration::from_nanos(16_666_667);
pub(crate) const FLOOR: Option<(Vec3, Vec3)> = Some((Vec3::ZERO, Vec3::Y));

#[derive(Clone, Debug)]
pub(crate) struct Character {
    pub(crate) rig: Rig,
    pub(crate) ragdoll: Ragdoll,
    pub(crate) state: PhysicalState,
    pub(crate) settings: PhysicalSettings,
    pub(crate) animated: Vec<Affine3A>,
    pub(crate) motion: Affine3A,
    pub(crate) ground: Option<(Vec3, Vec3)>,
    pub(crate) colliders: Vec<Collider>,
    pub(crate) pose: Vec<Affine3A>,
    pub(crate) scratch: Vec<BodyScratch>,
}

impl Character {
    pub(crate) fn new(rig: Rig, profile: Profile) -> Self {
        Self::with_ragdoll(rig.ragdoll(), rig, profile)
    }

    pub(crate) fn with_ragdoll(ragdoll: Ragdoll, rig: Rig, profile: Profile) -> Self {
        let mut state = PhysicalState::new(ragdoll.view());
        state.set_profile(ragdoll.view(), profile).unwrap();
        Self {
            state,
            settings: PhysicalSettings::default(),
            animated: rig.rest.clone(),
            motion: Affine3A::IDENTITY,
            ground: FLOOR,
            colliders: Vec::new(),
            pose: rig.rest.clone(),
            scratch: ragdoll.scratch(),
            rig,
            ragdoll,
        }
    }

    /// A limp humanoid above the floor, tilted and shoved in a way that depends on `case`.
    pub(crate) fn dropped(case: u32) -> Self {
        let angle = case as f32;
        let tilt = Quat::from_scaled_axis(vec3(angle.cos(), 0.3, angle.sin()) * 0.37 * angle);
        let middle = Affine3A::from_translation(Vec3::NEG_Y);
        let place = Affine3A::from_rotation_translation(tilt, Vec3::Y * 1.5) * middle;
        let mut character = Self::new(Rig::humanoid().transformed(place), Profile::Ragdoll);
        character.push(CHEST, vec3((2.0 * angle).sin(), 0.0, (2.0 * angle).cos()) * 40.0);
        character
    }

    /// Even cases are [`Self::dropped`]. Odd ones also start in a pose and at a height of their own.
    pub(crate) fn varied(case: u32) -> Self {
        let mut character = Self::dropped(case / 2);
        if case.is_multiple_of(2) {
            return character;
        }
        let mut draws =
            (1..).map(|draw: u32| (12.9898 * f64::from(draw * draw * case)).sin() as f32);
        let mut draw = || draws.next().unwrap();
        for body in character.ragdoll.view().bodies().iter().rev() {
            let turn = match body.limit {
                Limit::Ball { axis, swing, .. } => {
                    vec3(draw(), draw(), draw()).reject_from(axis) * (0.2 * swing)
                }
                Limit::Hinge { axis, range } => axis * (0.5 * range[1] * draw().abs()),
                _ => Vec3::ZERO,
            };
            character.rig.turn(&mut character.animated, body.joint, turn);
        }
        let lift = 0.75 + 0.95 * draw();
        character.animated.iter_mut().for_each(|joint| joint.translation.y += lift);
        character.pose.clone_from(&character.animated);
        // The shove moves with the chest.
        character.state.reset();
        character.push(CHEST, vec3(draw(), draw(), draw()) * 60.0);
        character
    }

    pub(crate) fn try_step(&mut self, time_step: Duration) -> Result<(), Error> {
        let input = PhysicalInput::new(&self.animated)
            .with_motion(self.motion)
            .with_ground(self.ground)
            .with_colliders(&self.colliders);
        let Self { ragdoll, settings, pose, scratch, .. } = self;
        self.state.step(ragdoll.view(), settings, &input, time_step, pose, scratch)
    }

    pub(crate) fn step(&mut self) {
        self.try_step(FRAME).unwrap();
    }

    pub(crate) fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.step());
    }

    pub(crate) fn set_profile(&mut self, profile: Profile) {
        self.state.set_profile(self.ragdoll.view(), profile).unwrap();
    }

    pub(crate) fn push(&mut self, joint: usize, impulse: Vec3) {
        let point = self.place(joint);
        self.state.apply_impulse(self.ragdoll.view(), joint, point, impulse).unwrap();
    }

    pub(crate) fn hit(&mut self, joint: usize, impulse: Vec3) {
        let hit = Hit::new(joint, self.place(joint), impulse);
        self.state.hit(self.ragdoll.view(), &hit).unwrap();
    }

    pub(crate) fn place(&self, joint: usize) -> Vec3 {
        self.pose[joint].translation.into()
    }

    pub(crate) fn bodies(&self) -> Vec<(Body, BodyMotion)> {
        let view = self.ragdoll.view();
        view.bodies().iter().copied().zip(self.state.motions(view)).collect()
    }

    pub(crate) fn capsules(&self) -> Vec<(Vec3, Vec3, f32)> {
        let posed = |(body, motion): (Body, BodyMotion)| {
            let (start, end, radius) = body.capsule;
            (carried(&body, &motion, start), carried(&body, &motion, end), radius)
        };
        self.bodies().into_iter().map(posed).collect()
    }

    pub(crate) fn lowest(&self) -> f32 {
        let bottoms = self.capsules().into_iter().map(|(a, b, radius)| a.y.min(b.y) - radius);
        -largest(bottoms.map(|bottom| -bottom))
    }

    pub(crate) fn centre_of_mass(&self) -> Vec3 {
        let moments = self.bodies().into_iter().map(|(body, motion)| motion.position * body.mass);
        moments.sum::<Vec3>() / self.ragdoll.view().mass()
    }

    /// Linear, and angular about the centre of mass.
    pub(crate) fn momentum(&self) -> (Vec3, Vec3) {
        let centre = self.centre_of_mass();
        self.bodies().iter().fold((Vec3::ZERO, Vec3::ZERO), |(linear, angular), (body, motion)| {
            let own = motion.velocity * body.mass;
            (
                linear + own,
                angular + (motion.position - centre).cross(own) + spin_momentum(body, motion),
            )
        })
    }

    pub(crate) fn energy(&self) -> f32 {
        let energy = |(body, motion): &(Body, BodyMotion)| {
            0.5 * body.mass * motion.velocity.length_squared()
                + 0.5 * motion.angular_velocity.dot(spin_momentum(body, motion))
                - body.mass * self.settings.gravity.dot(motion.position)
        };
        self.bodies().iter().map(energy).sum()
    }

    pub(crate) fn top_speed(&self) -> f32 {
        largest(self.bodies().iter().map(|(_, motion)| motion.velocity.length()))
    }

    /// The furthest that two bodies disagree about where their joint is. The animation is at rest.
    pub(crate) fn joint_gap(&self) -> f32 {
        let bodies = self.bodies();
        largest(bodies.iter().filter_map(|(body, motion)| {
            let (parent, above) = &bodies[body.parent()?];
            let joint = self.rig.rest[body.joint].translation.into();
            Some(carried(body, motion, joint).distance(carried(parent, above, joint)))
        }))
    }

    /// The most degrees by which a joint is beyond its limit.
    pub(crate) fn limit_excess(&self) -> f32 {
        let bodies = self.bodies();
        largest(bodies.iter().filter_map(|(body, motion)| {
            let (axis, swing, [low, high]) = match body.limit {
                Limit::Ball { axis, swing, twist } => (axis.normalize(), swing, twist),
                Limit::Hinge { axis, range } => (axis.normalize(), 0.0, range),
                _ => return None,
            };
            let relative = bodies[body.parent()?].1.rotation.inverse() * motion.rotation;
            let leaning = (relative * axis).normalize();
            let twist = Quat::from_rotation_arc(axis, leaning).inverse() * relative;
            let twist = 2.0 * (twist.xyz().dot(axis) / twist.w).atan();
            Some(
                largest([axis.angle_between(leaning) - swing, low - twist, twist - high])
                    .to_degrees(),
            )
        }))
    }

    /// The most that a bone of the output differs in length from the animation's. The bone from
    /// the root on the floor to the first body is not one.
    pub(crate) fn stretch(&self) -> f32 {
        let first = self.ragdoll.view().bodies()[0].joint;
        largest((first + 1..self.pose.len()).map(|joint| {
            let parent = self.rig.parents[joint] as usize;
            let length =
                |pose: &[Affine3A]| pose[joint].translation.distance(pose[parent].translation);
            (length(&self.pose) - length(&self.animated)).abs()
        }))
    }

    /// How far the output is from the animation.
    pub(crate) fn departure(&self) -> f32 {
        distance(&self.pose, &self.animated)
    }
}

fn carried(body: &Body, motion: &BodyMotion, resting: Vec3) -> Vec3 {
    motion.position + motion.rotation * (resting - body.centre())
}

fn spin_momentum(body: &Body, motion: &BodyMotion) -> Vec3 {
    let axis = motion.rotation * (body.capsule.1 - body.capsule.0).normalize_or(Vec3::X);
    let (along, across) = body.inertia();
    let spin = motion.angular_velocity;
    spin.project_onto(axis) * along + spin.reject_from(axis) * across
}

/// Unlike `f32::max`, it does not pass over NaN.
pub(crate) fn largest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().inspect(|value| assert!(value.is_finite())).fold(f32::MIN, f32::max)
}

/// Between the joints that are furthest apart in two poses.
pub(crate) fn distance(a: &[Affine3A], b: &[Affine3A]) -> f32 {
    largest(a.iter().zip(b).map(|(a, b)| a.translation.distance(b.translation)))
}

#[track_caller]
pub(crate) fn assert_below(value: f32, limit: f32, what: &str) {
    assert!(value <= limit, "{what} is {value}, above {limit}");
}
