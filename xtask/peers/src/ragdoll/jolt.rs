//! A ragdoll's bodies, limits and motors in Jolt, at its defaults and on the calling thread.

use anyhow::{Result, bail};
use ff_kinematics::glam::{Quat, Vec3};
use ff_kinematics::physical::{Body, BodyTarget, Limit, PhysicalSettings, PhysicalState};
use oxijolt::{Activation, BodyId, BodySettings, CollisionGroup, GroupFilterTableBuilder};
use oxijolt::{HingeConstraintSettings, MotorSettings, MotorState, PhysicsWorld, RVec3, Shape};
use oxijolt::{SpringSettings, SwingTwistConstraintSettings, WorldSettings};

use super::{FRAME, Humanoid, Places, Rival};

pub(super) struct Engine {
    world: PhysicsWorld,
    /// Each with its rotation at rest, since Jolt's capsules lie along Y.
    bodies: Vec<(BodyId, Quat)>,
}

fn vector(vector: Vec3) -> oxijolt::Vec3 {
    vector.to_array().into()
}

fn point(point: Vec3) -> RVec3 {
    RVec3::new(point.x, point.y, point.z)
}

fn rotation(rotation: Quat) -> oxijolt::Quat {
    rotation.normalize().to_array().into()
}

impl Engine {
    /// Joins a body to its parent, with a motor that holds the rest pose.
    fn join(
        &mut self,
        [above, below]: [BodyId; 2],
        body: &Body,
        pivot: Vec3,
        target: &BodyTarget,
    ) -> Result<()> {
        let (stiffness, damping) = (
            target.drive.orientation * target.inertia,
            target.drive.angular_velocity * target.inertia,
        );
        let motor = MotorSettings::default()
            .spring(SpringSettings::StiffnessAndDamping { stiffness, damping });
        let axes =
            |axis: Vec3| [axis.normalize(), axis.normalize().any_orthonormal_vector()].map(vector);
        match body.limit {
            Limit::Ball { axis, swing, twist: [least, most] } => {
                let [axis, across] = axes(axis);
                let settings = SwingTwistConstraintSettings::new(point(pivot), axis, across)
                    .half_cone_angles(swing, swing)
                    .twist_limits(least, most)
                    .swing_motor(motor)
                    .twist_motor(motor);
                let joint = self.world.create_constraint(above, below, &settings)?;
                let mut joint = self.world.constraint_mut(joint)?;
                joint.set_swing_motor_state(MotorState::Position);
                joint.set_twist_motor_state(MotorState::Position);
            }
            Limit::Hinge { axis, range: [least, most] } => {
                let [axis, across] = axes(axis);
                let settings = HingeConstraintSettings::new(point(pivot), axis, across)
                    .limits(least, most)
                    .motor(motor);
                let joint = self.world.create_constraint(above, below, &settings)?;
                self.world.constraint_mut(joint)?.set_motor_state(MotorState::Position);
            }
            _ => bail!("joint {} has no limit", body.joint),
        }
        Ok(())
    }
}

impl Rival for Engine {
    /// One Euler step a frame falls 15 mm further than our three by then.
    const DRIFT: f32 = 0.02;

    fn motorised(
        humanoid: &Humanoid,
        settings: &PhysicalSettings,
        state: &PhysicalState,
    ) -> Result<Self> {
        let ragdoll = humanoid.ragdoll.view();
        let mut world = PhysicsWorld::new(
            WorldSettings::default().gravity(vector(settings.gravity)).single_threaded(),
        )?;
        let floor = Shape::new_plane(vector(Vec3::Y), 0.0, 50.0)?;
        world.create_body(&floor, &BodySettings::new_static().friction(settings.friction))?;

        let count = ragdoll.bodies().len();
        let mut table = GroupFilterTableBuilder::new(count as u32)?;
        for (a, b) in (0..count).flat_map(|a| (0..a).map(move |b| (a, b))) {
            if !(settings.self_collision && ragdoll.collides(a, b)) {
                table.disable_collision(a as u32, b as u32)?;
            }
        }
        let (table, mut engine) = (table.build(), Self { world, bodies: Vec::new() });
        for ((index, body), target) in (0..).zip(ragdoll.bodies()).zip(state.targets(ragdoll)) {
            let (start, end, radius) = body.capsule;
            let turn = Quat::from_rotation_arc(Vec3::Y, (end - start).normalize());
            let rigid = BodySettings::new_dynamic()
                .position(point(body.centre()))
                .rotation(rotation(turn))
                .mass(body.mass)
                .friction(settings.friction)
                .allow_sleeping(false)
                .collision_group(CollisionGroup::new(&table, 0, index)?);
            let id = engine
                .world
                .create_body(&Shape::new_capsule(0.5 * start.distance(end), radius)?, &rigid)?;
            engine.bodies.push((id, turn));
            if let Some(parent) = body.parent() {
                engine.join(
                    [engine.bodies[parent].0, id],
                    body,
                    humanoid.rest[body.joint].translation.into(),
                    &target,
                )?;
            }
        }
        Ok(engine)
    }

    fn step(&mut self) {
        let _ = self.world.step(FRAME.as_secs_f32()).expect("the time step is valid");
    }

    fn places(&self) -> Places {
        let place = |&(id, rest): &(BodyId, Quat)| {
            let body = self.world.body(id).expect("the body is this world's");
            let at = body.position();
            (Vec3::new(at.x, at.y, at.z), Quat::from_array(body.rotation().into()) * rest.inverse())
        };
        self.bodies.iter().map(place).collect()
    }

    fn place(&mut self, places: &Places) {
        for (&(id, rest), &(position, turn)) in self.bodies.iter().zip(places) {
            let mut body = self.world.body_mut(id).expect("the body is this world's");
            (body.set_position_and_rotation(
                point(position),
                rotation(turn * rest),
                Activation::Activate,
            ))
            .and_then(|()| body.set_linear_velocity(vector(Vec3::ZERO)))
            .and_then(|()| body.set_angular_velocity(vector(Vec3::ZERO)))
            .expect("it has been there before");
        }
    }
}
