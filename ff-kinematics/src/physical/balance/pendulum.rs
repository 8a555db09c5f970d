//! The body as a linear inverted pendulum on two groups of feet.
//!
//! Lengths are in hip heights and time is in beats, so that `x″ = x − p` for a centre of pressure `p`.
//! The capture point `x + x′` is where `p` would have to be for the body to come to rest. Positions
//! are level offsets from where the animation has the body, which is taken to be in balance.

use glam::Vec3;

/// How far the pressure can move from the middle of a group of feet.
pub(super) const FOOT_RADIUS: f32 = 0.1;
/// How briskly the pressure takes the capture point to its goal, in 1/beat.
const RETURN_RATE: f32 = 1.2;
/// Help starts once the capture point is this far beyond the support, and is whole at the second.
const NEED: [f32; 2] = [0.1, 0.4];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Pendulum {
    pub(super) position: Vec3,
    pub(super) velocity: Vec3,
}

/// Where the pressure can be: within [`FOOT_RADIUS`] of the line between two points.
#[derive(Clone, Copy, Debug)]
pub(super) struct Support(pub(super) [Vec3; 2]);

impl Support {
    pub(super) fn nearest_to(&self, point: Vec3) -> Vec3 {
        let [start, end] = self.0;
        let along = (point - start).dot(end - start) / start.distance_squared(end).max(1e-12);
        let middle = start.lerp(end, along.clamp(0.0, 1.0));
        middle + (point - middle).clamp_length_max(FOOT_RADIUS)
    }

    pub(super) fn distance(&self, point: Vec3) -> f32 {
        self.nearest_to(point).distance(point)
    }
}

impl Pendulum {
    pub(super) fn capture_point(&self) -> Vec3 {
        self.position + self.velocity
    }

    /// The centre of pressure that best brings it to rest at `goal`, and the helping force in weights.
    /// A force acts just as a shift of the pressure does, the other way.
    pub(super) fn control(&self, support: &Support, goal: Vec3, max_help: f32) -> (Vec3, Vec3) {
        let capture = self.capture_point();
        let beyond = capture - support.nearest_to(capture);
        let need = crate::turn::ramp(NEED[0], NEED[1], beyond.length());
        let pressure = support.nearest_to(capture + (capture - goal) * RETURN_RATE);
        (pressure, beyond.normalize_or_zero() * (-need * max_help))
    }

    /// Where it is after `beats` with the pressure held at one point. It is exact for any time.
    pub(super) fn after(&self, pressure: Vec3, beats: f32) -> Self {
        let growth = libm::expf(beats);
        let (cosh, sinh) = (0.5 * (growth + 1.0 / growth), 0.5 * (growth - 1.0 / growth));
        let lean = self.position - pressure;
        Self {
            position: pressure + lean * cosh + self.velocity * sinh,
            velocity: lean * sinh + self.velocity * cosh,
        }
    }
}
