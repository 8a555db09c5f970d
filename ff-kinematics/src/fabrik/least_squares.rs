//! Damped least squares within the joints' limits, which goes on where FABRIK sticks.
//!
//! Lengths here are in units of the tree's size, so that the damping suits any scale.

use glam::Vec3A;
use heapless::Vec;

use super::MAX_TREE_CHAINS;
use super::limit::Freedom;
use super::tree::{Placed, Tree};

/// The most that one freedom turns in one step, in radians. Beyond it the linear model misleads.
const MAX_STEP: f32 = 0.8;
/// How often a step is solved again after some freedoms have met their stops.
const MAX_ROUNDS: usize = 5;

const ROWS: usize = 3 * MAX_TREE_CHAINS;
/// One vector for each goal.
type PerGoal = [Vec3A; MAX_TREE_CHAINS];

/// One joint in the linear model.
#[derive(Debug, Default)]
pub(super) struct Columns {
    freedoms: [Freedom; 3],
    /// How fast each freedom moves each goal's point.
    rates: [PerGoal; 3],
    angles: [f32; 3],
    stopped: [bool; 3],
}

/// How the goals' points move with each joint, near one pose.
pub(super) struct Model<'a> {
    joints: &'a mut [Columns],
    errors: PerGoal,
}

impl Model<'_> {
    /// Gives `work` an empty model for the tree.
    pub(super) fn lend<R: Default>(tree: &Tree, work: impl FnOnce(Model<'_>) -> R) -> R {
        let joints = tree.links.iter().map(|_| Columns::default());
        tree.room.columns.lend(joints, |joints| work(Model { joints, errors: PerGoal::default() }))
    }

    /// Makes the model for `pose`.
    pub(super) fn linearise(&mut self, tree: &Tree, pose: &[Placed]) {
        for ((joint, link), placed) in self.joints.iter_mut().zip(tree.links).zip(pose) {
            joint.freedoms = link.limit.freedoms(placed.local);
        }
        let scale = 1.0 / tree.size;
        for (index, goal) in tree.goals.iter().enumerate() {
            self.errors[index] = goal.error(pose) * scale;
            // The point's velocity along each world axis is the bone's spin, dotted with these.
            let mut moments = [Vec3A::ZERO; 3];
            let mut offset = goal.offset;
            for bone in tree.path_from(goal.bone) {
                let (link, placed, joint) = (&tree.links[bone], pose[bone], &mut self.joints[bone]);
                let lever = placed.rotation * offset * scale;
                for (moment, axis) in moments.iter_mut().zip(Vec3A::AXES) {
                    *moment += lever.cross(axis);
                }
                let frame = placed.rotation * placed.local.conjugate();
                for (rates, freedom) in joint.rates.iter_mut().zip(&joint.freedoms) {
                    let spin = frame * freedom.axis;
                    rates[index] = moments.map(|moment| moment.dot(spin)).into();
                }
                let parent = tree.parent_rotation(pose, bone);
                moments = moments.map(|moment| link.frame.pass_moment(parent, moment));
                offset = link.offset;
            }
        }
    }

    /// Takes one step from the pose that was linearised. More `damping` gives a shorter step.
    pub(super) fn step(&mut self, tree: &Tree, pose: &mut [Placed], damping: f32) {
        let goals = tree.goals.len();
        for joint in &mut *self.joints {
            joint.angles = [0.0; 3];
            joint.stopped = core::array::from_fn(|index| {
                // Stopped from the start: what is at a stop and is pulled further.
                let pull = dot(&joint.rates[index][..goals], &self.errors);
                let (down, up) = joint.freedoms[index].room;
                (up < 1e-5 && pull >= 0.0) || (down > -1e-5 && pull <= 0.0)
            });
        }

        let mut errors = self.errors;
        let mut forces = [Vec3A::ZERO; MAX_TREE_CHAINS];
        for _ in 0..MAX_ROUNDS {
            forces = self.forces(tree, &errors, damping);
            let mut settled = true;
            for joint in &mut *self.joints {
                for index in 0..3 {
                    if joint.stopped[index] {
                        continue;
                    }
                    let rates = &joint.rates[index][..goals];
                    let (wanted, (down, up)) = (dot(rates, &forces), joint.freedoms[index].room);
                    let angle = wanted.max(down.max(-MAX_STEP)).min(up.min(MAX_STEP));
                    joint.angles[index] = angle;
                    if angle != wanted {
                        // The other freedoms must do what this one cannot.
                        (joint.stopped[index], settled) = (true, false);
                        errors.iter_mut().zip(rates).for_each(|(left, rate)| *left -= rate * angle);
                    }
                }
            }
            if settled {
                break;
            }
        }

        if tree.free_base {
            pose[0].start += forces.iter().sum::<Vec3A>() * tree.size;
        }
        tree.place_with(pose, |bone, _, placed| match &self.joints[bone] {
            Columns { angles: [0.0, 0.0, 0.0], .. } => placed.local,
            joint => tree.links[bone].limit.step(placed.local, &joint.freedoms, joint.angles),
        });
    }

    /// Solves `(J Jᵀ + damping) forces = errors`, where `J` holds the freedoms that can still move.
    fn forces(&self, tree: &Tree, errors: &PerGoal, damping: f32) -> PerGoal {
        let goals = tree.goals.len();
        // The lower triangle, with each row in threes.
        let mut matrix = Vec::<PerGoal, ROWS>::new();
        for row in 0..3 * goals {
            let (goal, axis) = (row / 3, row % 3);
            let base = if tree.free_base { Vec3A::AXES[axis] } else { Vec3A::ZERO };
            let mut sums = [base; MAX_TREE_CHAINS];
            for joint in &*self.joints {
                for (rates, _) in joint.rates.iter().zip(joint.stopped).filter(|pair| !pair.1) {
                    for (sum, rate) in sums[..=goal].iter_mut().zip(rates) {
                        *sum += rate * rates[goal][axis];
                    }
                }
            }
            sums[goal][axis] += damping;
            // There is room for every goal.
            let _ = matrix.push(sums);
        }
        solve_symmetric(&mut matrix, errors, damping)
    }
}

fn dot(a: &[Vec3A], b: &[Vec3A]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum()
}

/// Solves by Cholesky's method, for a matrix with no eigenvalue below `least`.
fn solve_symmetric(matrix: &mut [PerGoal], right: &PerGoal, least: f32) -> PerGoal {
    let at = |row: &PerGoal, column: usize| row[column / 3][column % 3];
    let mut x = [0.0; ROWS];
    for row in 0..matrix.len() {
        for column in 0..=row {
            let known: f32 =
                (0..column).map(|k| at(&matrix[row], k) * at(&matrix[column], k)).sum();
            let rest = at(&matrix[row], column) - known;
            matrix[row][column / 3][column % 3] = if column == row {
                crate::float::sqrt(rest.max(least))
            } else {
                rest / at(&matrix[column], column)
            };
        }
        let known: f32 = (0..row).map(|k| at(&matrix[row], k) * x[k]).sum();
        x[row] = (at(right, row) - known) / at(&matrix[row], row);
    }
    for row in (0..matrix.len()).rev() {
        let known: f32 = (row + 1..matrix.len()).map(|k| at(&matrix[k], row) * x[k]).sum();
        x[row] = (x[row] - known) / at(&matrix[row], row);
    }
    core::array::from_fn(|goal| Vec3A::from_slice(&x[3 * goal..]))
}
