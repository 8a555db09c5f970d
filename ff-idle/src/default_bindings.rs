//! Writes a binding table for any rig. Each motion is described in model space, by the directions
//! that it turns between, and converted to the joint's own axes.

use alloc::vec::Vec;

use glam::{Affine3A, Mat3, Vec3};

use crate::roles::Hierarchy;
use crate::settings::check;
use crate::table::check_length;
use crate::{Binding, BindingTable, Channel, Error, Roles, Source};

/// The space and proportions of a rig, for [`BindingTable::for_rig`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct BindingSettings {
    /// Up, in model space. Default: +Y.
    pub up: Vec3,
    /// The way that the character faces, in model space. Default: +Z.
    pub forward: Vec3,
    /// The character's longest extent in model units, from 1e-6 to 1e9. Default: 1.
    pub size: f32,
    /// The radians that an upper lid turns down to shut, from −π to π. Default: 0.8.
    pub lid_angle: f32,
}

impl Default for BindingSettings {
    fn default() -> Self {
        Self { up: Vec3::Y, forward: Vec3::Z, size: 1.0, lid_angle: 0.8 }
    }
}

impl BindingSettings {
    /// Sets [`up`](Self::up).
    #[must_use]
    pub fn with_up(self, up: Vec3) -> Self {
        Self { up, ..self }
    }

    /// Sets [`forward`](Self::forward).
    #[must_use]
    pub fn with_forward(self, forward: Vec3) -> Self {
        Self { forward, ..self }
    }

    /// Sets [`size`](Self::size).
    #[must_use]
    pub fn with_size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// Sets [`lid_angle`](Self::lid_angle).
    #[must_use]
    pub fn with_lid_angle(self, lid_angle: f32) -> Self {
        Self { lid_angle, ..self }
    }

    /// Converts the lengths to another unit: 100.0 for centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        self.with_size(self.size * factor)
    }
}

impl BindingTable {
    /// Makes a table that suits most rigs, whatever their local axes. Missing roles are left out.
    ///
    /// Positive sideways values move towards `up.cross(forward)`. To adjust the result, edit a copy
    /// of its [`bindings`](Self::bindings) and give that to [`new`](Self::new).
    ///
    /// # Errors
    ///
    /// If the hierarchy is out of order, the lengths differ, a role's joint is out of range or has
    /// an unusable rest transform, or a setting is outside its range.
    pub fn for_rig(
        parents: &[i16],
        rest_model_pose: &[Affine3A],
        roles: &Roles,
        settings: &BindingSettings,
    ) -> Result<Self, Error> {
        use core::f32::consts::PI;

        let hierarchy = Hierarchy::new(parents)?;
        check_length("rest_model_pose", rest_model_pose.len(), parents.len())?;
        check("size", settings.size, 1e-6, 1e9)?;
        check("lid_angle", settings.lid_angle, -PI, PI)?;
        let up = settings.up.normalize_or_zero();
        let side = up.cross(settings.forward.normalize_or_zero());
        if side.length() < 1e-3 {
            return Err(Error::InvalidDirections);
        }
        let side = side.normalize();
        let forward = side.cross(up);

        let mut rig =
            Rig { hierarchy, rest: rest_model_pose, up, forward, side, bindings: Vec::new() };
        rig.check(roles)?;
        rig.breath(roles);
        rig.shift(roles, settings.size);
        rig.face(roles, settings.lid_angle);
        rig.tail(&roles.tail);
        Self::new(rig.bindings, parents.len())
    }
}

struct Rig<'a> {
    hierarchy: Hierarchy<'a>,
    rest: &'a [Affine3A],
    up: Vec3,
    forward: Vec3,
    side: Vec3,
    bindings: Vec<Binding>,
}

impl Rig<'_> {
    fn check(&self, roles: &Roles) -> Result<(), Error> {
        for joint in roles.moved_joints() {
            if joint >= self.rest.len() {
                return Err(Error::JointOutOfRange { joint, joint_count: self.rest.len() });
            }
            for joint in self.hierarchy.parent(joint).into_iter().chain([joint]) {
                let rest = self.rest[joint];
                if !rest.is_finite() || !rest.matrix3.determinant().is_normal() {
                    return Err(Error::InvalidRestPose { joint });
                }
            }
        }
        Ok(())
    }

    /// The chest and belly swell, the chest lifts, and the neck and head give most of that back.
    fn breath(&mut self, roles: &Roles) {
        let (source, lift) = (Channel::Breath.into(), (self.forward, self.up));
        let Some(chest) = roles.chest.or(roles.spine.last().copied()) else { return };
        self.swell(chest, 0.04);
        if let Some(&belly) = roles.spine.iter().rfind(|&&joint| joint != chest) {
            self.swell(belly, 0.025);
        }
        self.turn(source, &[chest], lift, 0.02);
        self.turn(source, &roles.neck, lift, -0.008);
        self.turn(source, roles.head.as_slice(), lift, -0.008);
    }

    /// The hips slide and lean, the spine rights the shoulders, and the head stays level.
    fn shift(&mut self, roles: &Roles, size: f32) {
        let sideways = Source::from(Channel::ShiftSide);
        let (lean, yaw) = ((self.up, self.side), (self.forward, self.side));
        let trunk: Vec<usize> =
            roles.pelvis.iter().chain(&roles.spine).chain(&roles.chest).copied().collect();
        let Some((&hips, back)) = trunk.split_first() else { return };
        let to_parent = self.parent_axes(hips).inverse();
        self.bindings.extend([
            Binding::translation(sideways, hips, to_parent * self.side * (0.012 * size)),
            Binding::translation(
                Channel::ShiftForward,
                hips,
                to_parent * self.forward * (0.005 * size),
            ),
        ]);
        self.turn(sideways, &[hips], lean, 0.035);
        self.turn(sideways, back, lean, -0.025);
        self.turn(sideways, roles.head.as_slice(), lean, -0.01);
        self.turn(sideways, &roles.neck, yaw, -0.04);
    }

    /// Lids turn down. Ears swivel outwards and tip back.
    fn face(&mut self, roles: &Roles, lid_angle: f32) {
        let down = (self.forward, -self.up);
        self.turn(Channel::BlinkLeft.into(), roles.lid_left.as_slice(), down, lid_angle);
        self.turn(Channel::BlinkRight.into(), roles.lid_right.as_slice(), down, lid_angle);
        for (channel, ear, other, usual_side) in [
            (Channel::EarLeft, roles.ear_left, roles.ear_right, self.side),
            (Channel::EarRight, roles.ear_right, roles.ear_left, -self.side),
        ] {
            let Some(ear) = ear else { continue };
            // Measured, because which way is left depends on the handedness of the space.
            let inner = other.or(roles.head).or(self.hierarchy.parent(ear)).unwrap_or(ear);
            let outwards = self.offset(inner, ear).project_onto_normalized(self.side);
            let outwards = outwards.normalize_or(usual_side);
            self.turn(channel.into(), &[ear], (self.forward, outwards), 0.35);
            self.turn(channel.into(), &[ear], (self.up, -self.forward), 0.3);
        }
    }

    /// Each bone swings sideways, whether the tail trails, hangs or stands up.
    fn tail(&mut self, tail: &[usize]) {
        let last = tail.len().saturating_sub(1);
        for (index, &joint) in tail.iter().enumerate() {
            let next = (index + 1).min(last);
            let along = self.offset(tail[next.saturating_sub(1)], tail[next]).normalize_or_zero();
            let along = along.reject_from_normalized(self.side);
            let along = if along.length() > 0.1 { along.normalize() } else { -self.forward };
            let source = Source::TailAt(index as f32 / last.max(1) as f32);
            self.turn(source, &[joint], (along, self.side), 0.5 / tail.len() as f32);
        }
    }

    /// Grows a joint but not its children. It is uniform, since any other scale would shear them.
    fn swell(&mut self, joint: usize, growth: f32) {
        let scale = |joint, growth| Binding::scale(Channel::Breath, joint, Vec3::splat(growth));
        self.bindings.push(scale(joint, growth));
        self.bindings.extend(self.hierarchy.children(joint).map(|child| scale(child, -growth)));
    }

    /// Shares between the joints a turn from one model-space direction towards another.
    fn turn(&mut self, source: Source, joints: &[usize], (from, to): (Vec3, Vec3), radians: f32) {
        for &joint in joints {
            let to_joint = self.turning_axes(joint).inverse();
            let local = |direction: Vec3| (to_joint * direction).normalize_or_zero();
            let axis = local(from).cross(local(to)).normalize_or_zero();
            self.bindings.push(Binding::rotation(
                source,
                joint,
                axis,
                radians / joints.len() as f32,
            ));
        }
    }

    /// The joint's axes in model space without its own scale, which applies before its rotation.
    fn turning_axes(&self, joint: usize) -> Mat3 {
        let parent = self.parent_axes(joint);
        let local = parent.inverse() * Mat3::from(self.rest[joint].matrix3);
        // A joint that mirrors is taken to negate its X scale, as glam's decomposition does.
        let x = local.x_axis.normalize() * local.determinant().signum();
        parent * Mat3::from_cols(x, local.y_axis.normalize(), local.z_axis.normalize())
    }

    fn parent_axes(&self, joint: usize) -> Mat3 {
        self.hierarchy
            .parent(joint)
            .map_or(Mat3::IDENTITY, |parent| self.rest[parent].matrix3.into())
    }

    fn offset(&self, from: usize, to: usize) -> Vec3 {
        (self.rest[to].translation - self.rest[from].translation).into()
    }
}
