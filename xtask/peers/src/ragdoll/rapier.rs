//! A ragdoll's bodies, limits and drives in `rapier3d`: the glue that a host writes once.

use ff_kinematics::glam::{Affine3A, Quat, Vec3};
use ff_kinematics::physical::{
    Body, BodyTarget, Limit, PhysicalSettings, PhysicalState, RagdollView, Space,
};
use rapier3d::prelude::*;

use super::{FRAME, Humanoid, Places, Rival};

const ANGULAR_AXES: [JointAxis; 3] = [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ];

/// A world with a floor and one ragdoll, of at most 31 bodies.
pub(super) struct Engine {
    world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
    /// Each body's joint to its parent, and that joint's axes at rest.
    joints: Vec<Option<(ImpulseJointHandle, Quat)>>,
}

impl Engine {
    pub(super) fn new(
        ragdoll: RagdollView<'_>,
        rest: &[Affine3A],
        settings: &PhysicalSettings,
    ) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = settings.gravity;
        world.integration_parameters.dt = FRAME.as_secs_f32();
        let floor = ColliderBuilder::halfspace(rapier3d::na::Unit::new_unchecked(Vec3::Y));
        world.insert(RigidBodyBuilder::fixed(), floor.friction(settings.friction));

        let (mut bodies, mut joints) = (Vec::new(), Vec::new());
        for (index, body) in ragdoll.bodies().iter().enumerate() {
            let others = (0..ragdoll.bodies().len())
                .filter(|&other| settings.self_collision && ragdoll.collides(index, other));
            // The last bit lets it meet the floor, which is in every group.
            let meets = others.fold(1 << 31, |mask, other| mask | 1 << other);
            let [own, meets] = [1 << index, meets].map(Group::from_bits_retain);
            let ((start, end, radius), centre) = (body.capsule, body.centre());
            let capsule =
                ColliderBuilder::capsule_from_endpoints(start - centre, end - centre, radius)
                    .mass(body.mass)
                    .friction(settings.friction)
                    .collision_groups(InteractionGroups::new(own, meets, InteractionTestMode::And));
            let rigid = RigidBodyBuilder::dynamic().translation(centre).can_sleep(false);
            bodies.push(world.insert(rigid, capsule).0);
            joints.push(body.parent().map(|parent| {
                let pivot = rest[body.joint].translation.into();
                let (joint, axes) = joint(&ragdoll.bodies()[parent], body, pivot);
                (world.insert_impulse_joint(bodies[parent], bodies[index], joint), axes)
            }));
        }
        Self { world, bodies, joints }
    }

    /// Hands over one frame's targets: local drives as joint motors, and the rest as impulses.
    /// It leaves out the joints' friction, which only brings a limp body to rest sooner.
    pub(super) fn drive(
        &mut self,
        ragdoll: RagdollView<'_>,
        targets: impl Iterator<Item = BodyTarget>,
    ) {
        let seconds = FRAME.as_secs_f32();
        for (index, target) in targets.enumerate() {
            let (rigid, drive) = (&mut self.world.bodies[self.bodies[index]], target.drive);
            if !target.simulated {
                rigid.set_body_type(RigidBodyType::KinematicPositionBased, true);
                rigid.set_next_kinematic_position(Pose::from_parts(
                    target.position,
                    target.rotation,
                ));
                continue;
            }
            rigid.set_body_type(RigidBodyType::Dynamic, true);
            rigid.set_gravity_scale(1.0 - drive.support, true);

            // An implicit spring, toward a target that is already a frame ahead.
            let change = |spring: f32, damper: f32, error: Vec3, now: Vec3, wanted: Vec3| {
                let pull = spring * (error - now * seconds) + damper * (wanted - now);
                pull * seconds / (1.0 + damper * seconds + spring * seconds * seconds)
            };
            let error = target.position - rigid.translation();
            let push =
                change(drive.position, drive.velocity, error, rigid.linvel(), target.velocity);
            let impulse = push * ragdoll.bodies()[index].mass;
            rigid.apply_impulse(impulse.clamp_length_max(drive.max_force * seconds), true);
            if drive.space == Space::World {
                let error = shortest(target.rotation * rigid.rotation().inverse()).to_scaled_axis();
                let (now, wanted) = (rigid.angvel(), target.angular_velocity);
                let turn = change(drive.orientation, drive.angular_velocity, error, now, wanted);
                let most = drive.max_torque * seconds / target.inertia;
                rigid.set_angvel(now + turn.clamp_length_max(most), true);
            }

            let Some((handle, axes)) = self.joints[index] else { continue };
            let Some(joint) = self.world.impulse_joints.get_mut(handle, true) else { continue };
            let (inertia, cap) = match drive.space {
                Space::Local => (target.inertia, drive.max_torque),
                Space::World => (0.0, 0.0),
            };
            let (spring, damper) = (drive.orientation * inertia, drive.angular_velocity * inertia);
            let rotation = shortest(axes.inverse() * target.local_rotation * axes).xyz();
            let spin = axes.inverse() * target.local_angular_velocity;
            for (i, axis) in ANGULAR_AXES.into_iter().enumerate() {
                if !joint.data.locked_axes.contains(axis.into()) {
                    let angle = 2.0 * rotation[i].clamp(-1.0, 1.0).asin();
                    (joint.data.set_motor(axis, angle, spin[i], spring, damper))
                        .set_motor_model(axis, MotorModel::ForceBased)
                        .set_motor_max_force(axis, cap);
                }
            }
        }
    }

    pub(super) fn push(&mut self, body: usize, point: Vec3, impulse: Vec3) {
        self.world.bodies[self.bodies[body]].apply_impulse_at_point(impulse, point, true);
    }
}

impl Rival for Engine {
    const DRIFT: f32 = 0.005;

    fn motorised(
        humanoid: &Humanoid,
        settings: &PhysicalSettings,
        state: &PhysicalState,
    ) -> anyhow::Result<Self> {
        let ragdoll = humanoid.ragdoll.view();
        let mut engine = Self::new(ragdoll, &humanoid.rest, settings);
        engine.drive(ragdoll, state.targets(ragdoll));
        Ok(engine)
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn places(&self) -> Places {
        let rigids = self.bodies.iter().map(|&handle| &self.world.bodies[handle]);
        rigids.map(|rigid| (rigid.translation(), *rigid.rotation())).collect()
    }

    fn place(&mut self, places: &Places) {
        for (&handle, &(position, rotation)) in self.bodies.iter().zip(places) {
            let rigid = &mut self.world.bodies[handle];
            rigid.set_position(Pose::from_parts(position, rotation), true);
            rigid.set_linvel(Vec3::ZERO, true);
            rigid.set_angvel(Vec3::ZERO, true);
        }
    }
}

/// A body's joint to its parent, and that joint's axes: X is the limit's.
fn joint(parent: &Body, body: &Body, pivot: Vec3) -> (GenericJoint, Quat) {
    let ball = GenericJointBuilder::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
    let (joint, axis) = match body.limit {
        Limit::Ball { axis, swing, twist } => {
            let cone = ball.coupled_axes(JointAxesMask::ANG_Y | JointAxesMask::ANG_Z);
            (cone.limits(JointAxis::AngY, [-swing, swing]).limits(JointAxis::AngX, twist), axis)
        }
        Limit::Hinge { axis, range } => {
            let hinge = GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES);
            (hinge.limits(JointAxis::AngX, range), axis)
        }
        _ => (ball, Vec3::X),
    };
    let axes = Quat::from_rotation_arc(Vec3::X, axis.normalize());
    let [above, below] = [parent, body].map(|body| Pose::from_parts(pivot - body.centre(), axes));
    (joint.local_frame1(above).local_frame2(below).build(), axes)
}

fn shortest(rotation: Quat) -> Quat {
    if rotation.w < 0.0 { -rotation } else { rotation }
}
