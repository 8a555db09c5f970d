//! The rotations that one joint allows. Everything here is in the joint's frame, where the
//! identity is the rest pose.

use core::f32::consts::{PI, TAU};

use glam::{Quat, Vec3A};

use super::Fault;
use super::joint::{Joint, Shape};
use super::rotation::{
    about, about_vector, angle_about, angle_between, arc, square_to, twist_about, unit, wrap,
};

/// A range of angles, held by its middle so that it may cross π.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub(super) middle: f32,
    pub(super) half: f32,
}

impl Span {
    const FULL: Self = Self { middle: 0.0, half: PI };

    fn new((min, max): (f32, f32)) -> Option<Self> {
        let most = TAU + 1e-4;
        (-most <= min && min <= max && max <= most).then_some(match 0.5 * (max - min) {
            half if half > PI - 1e-5 => Self::FULL,
            half => Self { middle: 0.5 * (min + max), half },
        })
    }

    pub(super) fn is_full(self) -> bool {
        self.half >= PI
    }

    /// The nearest allowed angle, measured from the middle.
    fn offset(self, angle: f32) -> f32 {
        wrap(angle - self.middle).clamp(-self.half, self.half)
    }

    fn clamp(self, angle: f32) -> f32 {
        self.middle + self.offset(angle)
    }

    /// How far `angle` may fall and rise.
    fn room(self, angle: f32) -> (f32, f32) {
        let offset = if self.is_full() { 0.0 } else { self.offset(angle) };
        (-self.half - offset, self.half - offset)
    }

    /// Part of the way from one angle to another, by a way that is allowed.
    fn blend(self, from: f32, to: f32, amount: f32) -> f32 {
        let way = self.offset(to) - self.offset(from);
        self.clamp(from) + amount * if self.is_full() { wrap(way) } else { way }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Swing {
    Free,
    Cone {
        axis: Vec3A,
        angle: f32,
        cos: f32,
        sin: f32,
    },
    /// `span` counts from the rest pose. `pointer` shows the angle: the bone, unless it rolls.
    Hinge {
        axis: Vec3A,
        pointer: Vec3A,
        span: Span,
    },
}

/// One way in which a joint can turn from where it is, and how far each way, in radians.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Freedom {
    pub(super) axis: Vec3A,
    pub(super) room: (f32, f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Limit {
    /// The bone's unit direction at rest.
    pub(super) direction: Vec3A,
    pub(super) swing: Swing,
    pub(super) twist: Option<Span>,
    /// Whether twisting this bone lets the ones after it reach further.
    pub(super) steers: bool,
}

impl Limit {
    pub(super) fn new(joint: &Joint, direction: Vec3A, parent: Vec3A) -> Result<Self, Fault> {
        let swing = match joint.shape {
            Shape::Free => Swing::Free,
            Shape::Cone { axis, angle } => {
                let axis = axis.map_or(Some(parent), unit).ok_or(Fault::Axis)?;
                if !(0.0..=PI + 1e-4).contains(&angle) {
                    return Err(Fault::ConeAngle);
                }
                let (sin, cos) = libm::sincosf(angle);
                if angle > PI - 1e-5 { Swing::Free } else { Swing::Cone { axis, angle, cos, sin } }
            }
            Shape::Hinge { axis, reference, range } => {
                let axis = unit(axis).ok_or(Fault::Axis)?;
                let is_across = |vector: &Vec3A| axis.cross(*vector).length() > 0.01;
                let reference = unit(reference).filter(is_across).ok_or(Fault::Reference)?;
                let pointer = if is_across(&direction) { direction } else { reference };
                let mut span = Span::new(range).ok_or(Fault::HingeRange)?;
                if !span.is_full() {
                    span.middle -= angle_about(axis, reference, pointer);
                }
                Swing::Hinge { axis, pointer, span }
            }
        };
        let twist = joint.twist.map(|range| Span::new(range).ok_or(Fault::TwistRange));
        Ok(Self { direction, swing, twist: twist.transpose()?, steers: false })
    }

    pub(super) fn is_free(&self) -> bool {
        self.swing == Swing::Free && self.twist_stops().is_none()
    }

    /// Whether the joint allows the same poses however it is spun about `line`.
    pub(super) fn is_symmetric_about(&self, line: Vec3A) -> bool {
        let on_line = |axis: Vec3A| axis.cross(line).length_squared() < 1e-6;
        let twists_freely = !self.steers || self.twist_stops().is_none();
        match self.swing {
            Swing::Free => twists_freely,
            Swing::Cone { axis, .. } => twists_freely && on_line(axis),
            Swing::Hinge { .. } => false,
        }
    }

    fn twist_stops(&self) -> Option<Span> {
        self.twist.filter(|span| !span.is_full())
    }

    /// The allowed rotation nearest to `local`, normalised.
    pub(super) fn clamp(&self, mut local: Quat) -> Quat {
        match self.swing {
            Swing::Free => {}
            Swing::Cone { axis, cos, sin, .. } => {
                let direction = local * self.direction;
                // The sine of the excess, which unlike a cosine is precise for narrow cones.
                if axis.cross(direction).length() * cos > axis.dot(direction) * sin
                    || axis.dot(direction) < cos - 0.1
                {
                    local = arc(direction, axis * cos + square_to(axis, direction) * sin) * local;
                }
            }
            Swing::Hinge { axis, pointer, span } => {
                let (angle, twist) = self.hinge_angles(axis, pointer, local);
                return self.hinged(axis, span.clamp(angle), twist);
            }
        }
        if let Some(span) = self.twist_stops() {
            let twist = twist_about(self.direction, local);
            local *= about(self.direction, span.clamp(twist) - twist);
        }
        local.normalize()
    }

    /// Swings `local` as near to a unit direction as the joint allows, adding no twist.
    pub(super) fn aim(&self, local: Quat, direction: Vec3A) -> Quat {
        let Swing::Hinge { axis, pointer, span } = self.swing else {
            return self.clamp(arc(local * self.direction, direction) * local);
        };
        let (mut angle, twist) = self.hinge_angles(axis, pointer, local);
        if pointer == self.direction && axis.cross(direction).length_squared() > 1e-8 {
            angle = angle_about(axis, pointer, direction);
        }
        self.hinged(axis, span.clamp(angle), twist)
    }

    /// A hinge's angle and twist.
    fn hinge_angles(&self, axis: Vec3A, pointer: Vec3A, local: Quat) -> (f32, f32) {
        let angle = angle_about(axis, pointer, local * pointer);
        // Rounding must not build up into a twist.
        if axis.cross(local.xyz().into()).length_squared() < 1e-10 {
            return (angle, 0.0);
        }
        (angle, twist_about(self.direction, about(axis, -angle) * local))
    }

    fn hinged(&self, axis: Vec3A, angle: f32, twist: f32) -> Quat {
        let twist = self.twist.map_or(twist, |span| span.clamp(twist));
        about(axis, angle) * about(self.direction, twist)
    }

    /// Two ways to swing and one to twist. Those that the joint lacks have no room.
    pub(super) fn freedoms(&self, local: Quat) -> [Freedom; 3] {
        let direction = local * self.direction;
        let (outwards, rooms) = match self.swing {
            Swing::Free => (direction.any_orthonormal_vector(), [(-PI, PI); 2]),
            Swing::Cone { axis, angle, .. } => {
                let bend = angle_between(axis, direction).min(angle);
                let rooms = [(-angle - bend, angle - bend), (-angle, angle)];
                (square_to(direction, axis.cross(direction)), rooms)
            }
            Swing::Hinge { axis, pointer, span } => {
                let (angle, twist) = self.hinge_angles(axis, pointer, local);
                let room = self.twist.filter(|_| self.steers).map(|span| span.room(twist));
                let twist = Freedom { axis: direction, room: room.unwrap_or_default() };
                return [Freedom { axis, room: span.room(angle) }, Freedom::default(), twist];
            }
        };
        let mut axes = [outwards, direction.cross(outwards)];
        let mut room = (-PI, PI);
        if let Some(span) = self.twist_stops() {
            room = span.room(twist_about(self.direction, local));
            // Swinging round the rest direction changes the twist, unless the bone spins back.
            let spin = direction / (1.0 + direction.dot(self.direction)).max(0.05);
            axes = axes.map(|axis| axis - spin * axis.dot(self.direction));
        }
        [
            Freedom { axis: axes[0], room: rooms[0] },
            Freedom { axis: axes[1], room: rooms[1] },
            Freedom { axis: direction, room: if self.steers { room } else { (0.0, 0.0) } },
        ]
    }

    /// Turns by `angles` along each of [`Self::freedoms`].
    pub(super) fn step(&self, local: Quat, freedoms: &[Freedom; 3], angles: [f32; 3]) -> Quat {
        let swing = about_vector(freedoms[0].axis * angles[0] + freedoms[1].axis * angles[1]);
        self.clamp(swing * local * about(self.direction, angles[2]))
    }

    /// Part of the way between two allowed rotations, by a way that is allowed.
    pub(super) fn blend(&self, from: Quat, to: Quat, amount: f32) -> Quat {
        let (start, end) = (from * self.direction, to * self.direction);
        let swung = match self.swing {
            Swing::Free if self.is_free() => return slerp(from, to, amount),
            // Seen as bends away from the axis, even a cone wider than a hemisphere is convex.
            Swing::Free => blend_bends(self.direction, start, end, amount),
            Swing::Cone { axis, .. } => blend_bends(axis, start, end, amount),
            Swing::Hinge { axis, pointer, span } => {
                let [from, to] = [from, to].map(|local| self.hinge_angles(axis, pointer, local));
                let twist = self.twist.unwrap_or(Span::FULL).blend(from.1, to.1, amount);
                return self.hinged(axis, span.blend(from.0, to.0, amount), twist);
            }
        };
        let local = arc(start, swung) * from;
        let twist = |local| twist_about(self.direction, local);
        let spin = match self.twist_stops() {
            Some(span) => span.blend(twist(from), twist(to), amount) - twist(local),
            None => amount * twist(local.conjugate() * arc(end, swung) * to),
        };
        self.clamp(local * about(self.direction, spin))
    }

    /// Moves part of the way to the middle of every limit, and unwinds twist that serves nothing.
    pub(super) fn relax(&self, local: Quat, amount: f32) -> Quat {
        let twist_span = self.twist_stops().or((!self.steers).then_some(Span::FULL));
        // Twist means less and less as the bone swings opposite its rest direction.
        let meaning = 0.5 + 0.5 * self.direction.dot(local * self.direction);
        let share = (3.0 * amount).min(1.0) * meaning * meaning;
        // A bend that turns its plane keeps adding twist, which a share alone would lag behind.
        let steady = if self.steers { 0.0 } else { amount * meaning.max(0.0) };
        let unwind = |twist| {
            let offset = twist_span.map_or(0.0, |span| span.offset(twist));
            -(share * offset + ((1.0 - share) * offset).clamp(-steady, steady))
        };
        let local = match self.swing {
            Swing::Free => local,
            Swing::Cone { axis, .. } => {
                let direction = local * self.direction;
                arc(direction, blend_bends(axis, direction, axis, amount)) * local
            }
            Swing::Hinge { axis, pointer, span } => {
                let (angle, twist) = self.hinge_angles(axis, pointer, local);
                let back = if span.is_full() { 0.0 } else { amount * span.offset(angle) };
                return self.hinged(axis, span.clamp(angle - back), twist + unwind(twist));
            }
        };
        self.clamp(local * about(self.direction, unwind(twist_about(self.direction, local))))
    }

    /// The allowed rotation that three numbers from −1 to 1 pick. Bearings count from `side`, so
    /// that the pick turns with the problem.
    pub(super) fn pick(&self, [bend, bearing, twist]: [f32; 3], side: Vec3A) -> Quat {
        let within = |span: Span, pick: f32| span.middle + span.half * pick;
        let (axis, angle) = match self.swing {
            Swing::Free => (self.direction, 0.9 * PI),
            Swing::Cone { axis, angle, .. } => (axis, angle),
            Swing::Hinge { axis, span, .. } => {
                let twist = self.twist.filter(|_| self.steers).map(|span| within(span, twist));
                return self.hinged(axis, within(span, bend), twist.unwrap_or(0.0));
            }
        };
        let pivot = about(axis, PI * bearing) * axis.cross(square_to(axis, side));
        let direction = about(pivot, angle * crate::float::sqrt(bend.abs())) * axis;
        let twist = if self.steers { within(self.twist.unwrap_or(Span::FULL), twist) } else { 0.0 };
        self.clamp(arc(self.direction, direction) * about(self.direction, twist))
    }
}

/// Blends two unit directions as bends away from `axis`.
fn blend_bends(axis: Vec3A, from: Vec3A, to: Vec3A, amount: f32) -> Vec3A {
    let bend = |direction| square_to(axis, axis.cross(direction)) * angle_between(axis, direction);
    about_vector(bend(from).lerp(bend(to), amount)) * axis
}

/// Part of the shortest way between two rotations.
pub(super) fn slerp(from: Quat, to: Quat, amount: f32) -> Quat {
    let turn = to * from.conjugate();
    let turn = if turn.w < 0.0 { -turn } else { turn };
    let axis = Vec3A::from(turn.xyz());
    let angle = 2.0 * libm::atan2f(axis.length(), turn.w);
    (about_vector(axis.normalize_or_zero() * (angle * amount)) * from).normalize()
}
