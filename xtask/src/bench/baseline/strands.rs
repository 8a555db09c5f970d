//! Fur, one strand at a time.

mod guides;

use std::f32::consts::TAU;
use std::time::Duration;

use ff_strands::{FurInput, Groom, GroomView, SimulationSettings};
use glam::{Mat3, Vec2, Vec3};

use guides::Guide;

/// The guides of one groom, stepped one by one against the capsules within their reach.
#[derive(Clone, Debug)]
pub struct Solver {
    hairs: Vec<Hair>,
    elapsed: Duration,
    steps: u32,
    last_step: f32,
    /// Every guide's points in model space.
    pub points: Vec<Vec3>,
    /// Two directions across each guide.
    pub axes: Vec<[Vec3; 2]>,
}

#[derive(Clone, Debug)]
struct Hair {
    guide: Guide,
    corners: [usize; 3],
    particles: Vec<Particle>,
    /// The point by which the skin's motion is measured, and its velocity.
    carried: (Vec3, Vec3),
}

/// A point after the root, in its guide's frame.
#[derive(Clone, Copy, Debug)]
struct Particle {
    groomed: Vec3,
    position: Vec3,
    velocity: Vec3,
}

struct Spring {
    bend: f32,
    pull: f32,
    kept: f32,
}

struct Capsule {
    start: Vec3,
    axis: Vec3,
    inverse_length_squared: f32,
    radius: f32,
}

impl Capsule {
    fn offset_to(&self, point: Vec3) -> Vec3 {
        let from_start = point - self.start;
        let along = from_start.dot(self.axis) * self.inverse_length_squared;
        from_start - self.axis * along.clamp(0.0, 1.0)
    }

    /// How many times `span` from `from` the core is nearest, from a quarter to `most`.
    fn nearest_along(&self, from: Vec3, span: Vec3, most: f32) -> f32 {
        let along = |vector: Vec3| vector.dot(self.axis) * self.inverse_length_squared;
        let across = |vector: Vec3| vector - self.axis * along(vector);
        let guess = -across(from - self.start).dot(across(span)) / across(span).length_squared();
        let guessed = from + span * guess.clamp(0.0, most);
        let on_core = guessed - self.offset_to(guessed);
        ((on_core - from).dot(span) / span.length_squared()).clamp(0.25, most)
    }
}

/// What every guide shares in one substep.
struct Substep<'a> {
    settings: &'a SimulationSettings,
    seconds: f32,
    springs: Vec<Spring>,
    capsules: Vec<Capsule>,
}

impl Solver {
    /// Fur that lies as it was groomed.
    pub fn new(groom: &Groom) -> Self {
        let (guides, groom) = (guides::read(groom), groom.view());
        let at_rest = |groomed| Particle { groomed, position: groomed, velocity: Vec3::ZERO };
        let hairs = guides.map(|(guide, shape)| Hair {
            guide,
            corners: groom.triangles()[guide.root.triangle as usize].map(|index| index as usize),
            particles: shape.into_iter().map(at_rest).collect(),
            carried: (Vec3::ZERO, Vec3::ZERO),
        });
        Self {
            hairs: hairs.collect(),
            elapsed: Duration::ZERO,
            steps: 0,
            last_step: 0.0,
            points: vec![Vec3::ZERO; groom.guide_point_count()],
            axes: vec![[Vec3::ZERO; 2]; groom.guide_count()],
        }
    }

    /// One step of at least a millisecond, with gusts that do not repeat.
    pub fn step(
        &mut self,
        settings: &SimulationSettings,
        body: &FurInput<'_>,
        time_step: Duration,
    ) {
        self.elapsed += time_step;
        let seconds = time_step.as_secs_f32();
        let substeps = time_step.as_nanos().div_ceil(settings.max_substep.as_nanos()) as u32;
        let points_per_guide = self.points.len() / self.hairs.len();
        let substep = Substep::new(settings, body, points_per_guide, seconds / substeps as f32);
        let carry = body.motion.inverse();
        let gusts = [(1.0, 0.5), (2.371, 0.3), (5.813, 0.2)].map(|(multiple, share)| {
            let turns = f64::from(settings.gust_frequency) * multiple * self.elapsed.as_secs_f64();
            Vec2::from_angle(turns.fract() as f32 * TAU) * share * settings.gust_strength
        });
        let compliance = (TAU * settings.frequency).powi(-2);

        let mut near = Vec::with_capacity(substep.capsules.len());
        let outputs = self.points.chunks_exact_mut(points_per_guide).zip(&mut self.axes);
        for (hair, (points, axes)) in self.hairs.iter_mut().zip(outputs) {
            let (root, frame) = hair.root_frame(body);
            let Guide { chord, give, gust_phase, segment_length, .. } = hair.guide;
            let length = segment_length * hair.particles.len() as f32;

            let carried = root + frame * chord * (length * 2.0 / 3.0);
            let (mut velocity, mut acceleration) = (Vec3::ZERO, Vec3::ZERO);
            if self.steps >= 1 {
                velocity = (carried - carry.transform_point3(hair.carried.0)) / seconds;
            }
            if self.steps >= 2 {
                let change = velocity - carry.transform_vector3(hair.carried.1);
                acceleration = change / (0.5 * (seconds + self.last_step));
            }
            hair.carried = (carried, velocity);

            let (mut gust, mut phase) = (1.0, gust_phase);
            for wave in gusts {
                gust += wave.rotate(phase).y;
                phase = phase.rotate(gust_phase);
            }
            let force = settings.gravity + (settings.wind * gust - velocity) * settings.drag
                - acceleration * settings.inertia;
            let bend = frame.transpose() * force * (give * compliance);
            let bend = (bend - chord * bend.dot(chord).min(0.0)).clamp_length_max(3.0 * length);

            // A thin capsule is also met a little beyond a point.
            let reach = length + 0.25 * segment_length;
            near.clear();
            near.extend(substep.capsules.iter().enumerate().filter(|(_, capsule)| {
                capsule.offset_to(root).length_squared() < (reach + capsule.radius).powi(2)
            }));

            points[0] = root;
            for _ in 0..substeps {
                hair.follow_the_leader(&substep, &near, root, frame, bend, &mut points[1..]);
            }
            *axes = [frame.y_axis, (frame * chord).cross(frame.y_axis)];
        }
        (self.steps, self.last_step) = (self.steps.saturating_add(1), seconds);
    }
}

impl<'a> Substep<'a> {
    fn new(
        settings: &'a SimulationSettings,
        body: &FurInput<'_>,
        points: usize,
        seconds: f32,
    ) -> Self {
        let spring = |point| {
            let along = point as f32 / (points - 1) as f32;
            let angle = TAU * settings.frequency / along * seconds;
            let stiffness = angle * angle;
            let kept = (-2.0 * settings.damping * angle).exp();
            Spring { bend: along * along, pull: stiffness / (1.0 + stiffness), kept }
        };
        let capsule = |&(start, end, radius): &(Vec3, Vec3, f32)| {
            let inverse_length_squared = start.distance_squared(end).max(1e-30).recip();
            Capsule { start, axis: end - start, inverse_length_squared, radius }
        };
        let springs = (1..points).map(spring).collect();
        Self { settings, seconds, springs, capsules: body.capsules.iter().map(capsule).collect() }
    }
}

impl Hair {
    fn root_frame(&self, body: &FurInput<'_>) -> (Vec3, Mat3) {
        let [u, v, w] = self.guide.root.weights();
        let [a, b, c] = self.corners.map(|vertex| body.positions[vertex]);
        let [na, nb, nc] = self.corners.map(|vertex| body.normals[vertex]);
        let normal = (na * u + nb * v + nc * w).normalize();
        let comb = (b - a) * self.guide.comb.x + (c - a) * self.guide.comb.y;
        let comb = comb.reject_from_normalized(normal).normalize();
        (a * u + b * v + c * w, Mat3::from_cols(comb, normal.cross(comb), normal))
    }

    fn follow_the_leader(
        &mut self,
        substep: &Substep<'_>,
        near: &[(usize, &Capsule)],
        root: Vec3,
        frame: Mat3,
        bend: Vec3,
        points: &mut [Vec3],
    ) {
        let (settings, rate) = (substep.settings, substep.seconds.recip());
        let length = self.guide.segment_length;
        let (mut leader, mut leader_was) = (Vec3::ZERO, Vec3::ZERO);
        for (index, spring) in substep.springs.iter().enumerate() {
            let Particle { groomed, position, velocity } = self.particles[index];
            let lowest = groomed.z.min(0.25 * groomed.z);
            let floor = if settings.keep_above_skin { lowest } else { f32::MIN };
            let above = |point: Vec3| point.with_z(point.z.max(floor));
            let coasted = position + velocity * (spring.kept * substep.seconds);
            let goal = above(groomed + bend * spring.bend);
            let predicted = above(coasted + (goal - position) * spring.pull);
            let (mut direction, distance) = (predicted - leader).normalize_and_length();
            let excess = distance / length - 1.0 - 3.0 * settings.damping * spring.pull;
            let mut point = root + frame * (leader + direction * length);

            let mut touched = false;
            for &(capsule_index, capsule) in near {
                let offset = capsule.offset_to(point);
                let is_near = offset.length_squared() < capsule.radius * capsule.radius;
                if !is_near && capsule.radius >= length {
                    continue;
                }
                let overlap = self.guide.overlaps.iter().find(|o| o.0 == capsule_index);
                let radius = capsule.radius - overlap.map_or(0.0, |overlap| overlap.1);
                let (mut outward, mut distance) = offset.normalize_and_length();
                let mut lever = 1.0;
                if radius == capsule.radius && radius < length {
                    let (from, span) = (root + frame * leader_was, frame * (position - leader_was));
                    let most = if index + 1 == self.particles.len() { 1.0 } else { 1.25 };
                    lever = capsule.nearest_along(from, span, most);
                    let (was, now) = (from + span * lever, leader + direction * length * lever);
                    let gap = capsule.offset_to(was);
                    outward = gap.normalize();
                    distance = (gap + root + frame * now - was).dot(outward);
                }
                let depth = radius.min(capsule.offset_to(root).length()) - distance;
                if depth > 0.0 {
                    direction =
                        swing(direction, frame.transpose() * outward, depth / length / lever);
                    point = root + frame * (leader + direction * length);
                    touched = true;
                }
            }

            if index > 0 {
                let tug = (coasted - leader).dot(direction) - length;
                let correction = direction * (tug * settings.velocity_correction * rate);
                self.particles[index - 1].velocity += correction;
            }
            (leader, leader_was) = (leader + direction * length, position);
            let damped = rate / (1.0 + excess.max(0.0).sqrt());
            let velocity = if touched { Vec3::ZERO } else { (leader - position) * damped };
            self.particles[index] = Particle { groomed, position: leader, velocity };
            points[index] = point;
        }
    }
}

/// The unit vector nearest to `direction` that reaches `rise` further along `outward`.
fn swing(direction: Vec3, outward: Vec3, rise: f32) -> Vec3 {
    let cosine = (direction.dot(outward) + rise).min(1.0);
    let leaning = direction + Vec3::new(1e-3, 1e-4, 0.0);
    let across = leaning.reject_from_normalized(outward).normalize();
    outward * cosine + across * (1.0 - cosine * cosine).max(0.0).sqrt()
}

/// Builds render strands point by point, by the formula on the front page of `ff-strands`.
#[derive(Clone, Debug)]
pub struct Interpolator {
    /// Every render strand's points in model space.
    pub points: Vec<Vec3>,
}

impl Interpolator {
    /// Sizes the output for a groom.
    pub fn new(groom: GroomView<'_>) -> Self {
        Self { points: vec![Vec3::ZERO; groom.strand_point_count()] }
    }

    /// Fills [`points`](Self::points) from the skinned vertices and the guides.
    pub fn run(
        &mut self,
        groom: GroomView<'_>,
        positions: &[Vec3],
        guide_points: &[Vec3],
        guide_axes: &[[Vec3; 2]],
    ) {
        let count = groom.points_per_guide();
        let strands = groom.strands().iter().zip(groom.wanders().chunks_exact(count));
        for ((strand, wanders), points) in strands.zip(self.points.chunks_exact_mut(count)) {
            let root = strand.root.sample(groom.triangles(), positions);
            let [a, b, c] = strand.guides.map(|g| &guide_points[g as usize * count..][..count]);
            let [wa, wb, wc] = strand.weights;
            let [across, over] = guide_axes[strand.guides[0] as usize];
            for (i, (point, wander)) in points.iter_mut().zip(wanders).enumerate() {
                let Vec2 { x, y } = wander.lengths();
                let mixed = (a[i] - a[0]) * wa + (b[i] - b[0]) * wb + (c[i] - c[0]) * wc;
                *point = root + mixed + across * x + over * y;
            }
        }
    }
}
