//! Two-bone limbs, against `rebirth-ik`. Each side measures the bones, and gives the elbow and the tip.

use std::hint::black_box;

use anyhow::{Result, ensure};
use ff_kinematics::glam::Vec3;
use ff_kinematics::{TwoBoneBatch, two_bone_elbow, two_bone_elbows};
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use xtask::bench::{Contest, Sides};

pub(crate) const CONTESTS: &[Contest] = &[
    Contest { name: "ik/two-bone", against: "rebirth-ik", prepare: one_at_a_time },
    Contest { name: "ik/two-bone-batch", against: "rebirth-ik", prepare: all_at_once },
];

const LIMBS: usize = 1024;

/// The same limbs in the form that each library takes.
#[derive(Clone, Default)]
struct Limbs {
    roots: Vec<Vec3>,
    elbows: Vec<Vec3>,
    tips: Vec<Vec3>,
    targets: Vec<Vec3>,
    poles: Vec<Vec3>,
    /// Root, elbow, tip, target and pole.
    points: Vec<[rebirth_ik::Vec3; 5]>,
}

/// Every limb's answer, and room for its bones' lengths.
struct Solved {
    elbows: Vec<Vec3>,
    tips: Vec<Vec3>,
    lengths: [Vec<f32>; 2],
}

impl Solved {
    fn new() -> Self {
        Self {
            elbows: vec![Vec3::ZERO; LIMBS],
            tips: vec![Vec3::ZERO; LIMBS],
            lengths: [(); 2].map(|()| vec![0.0; LIMBS]),
        }
    }
}

#[inline]
fn tip(root: Vec3, upper: f32, lower: f32, target: Vec3) -> Vec3 {
    let distance = root.distance(target);
    root + (target - root) * (distance.min(upper + lower).max((upper - lower).abs()) / distance)
}

impl Limbs {
    /// Arms of about human size, with about one target in ten out of reach.
    fn checked() -> Result<Self> {
        let mut random = Pcg32::seed_from_u64(3);
        let mut number = move || random.next_u32() as f32 / u32::MAX as f32;
        let mut limbs = Self::default();
        for _ in 0..LIMBS {
            let [root, to_target, to_pole] =
                [(); 3].map(|()| Vec3::new(number(), number(), number()) * 2.0 - 1.0);
            let (upper, lower) = (0.25 + 0.1 * number(), 0.25 + 0.1 * number());
            let target = root + to_target.normalize() * (upper + lower) * (0.2 + 0.9 * number());
            let (elbow, pole) = (root + Vec3::X * upper, root + to_pole);
            limbs.roots.push(root);
            limbs.elbows.push(elbow);
            limbs.tips.push(elbow + Vec3::Y * lower);
            limbs.targets.push(target);
            limbs.poles.push(pole);
            let points = [root, elbow, elbow + Vec3::Y * lower, target, pole];
            limbs.points.push(points.map(|at| rebirth_ik::Vec3::new(at.x, at.y, at.z)));
        }

        let mut solved = Solved::new();
        limbs.batch(&mut solved);
        for limb in 0..LIMBS {
            let (ours, theirs) = (limbs.ours(limb), limbs.theirs(limb));
            let agree = ours == [solved.elbows[limb], solved.tips[limb]]
                && (0..2).all(|end| ours[end].distance(theirs[end]) < 1e-4);
            ensure!(agree, "the answers for limb {limb} differ");
        }
        Ok(limbs)
    }

    #[inline]
    fn ours(&self, limb: usize) -> [Vec3; 2] {
        let (root, elbow, target) = (self.roots[limb], self.elbows[limb], self.targets[limb]);
        let (upper, lower) = (root.distance(elbow), elbow.distance(self.tips[limb]));
        let elbow = two_bone_elbow(root, upper, lower, target, self.poles[limb])
            .expect("the generated limbs are valid");
        [elbow, tip(root, upper, lower, target)]
    }

    fn batch(&self, solved: &mut Solved) {
        let Self { roots, targets, poles, .. } = self;
        for (lengths, (from, to)) in
            solved.lengths.iter_mut().zip([(roots, &self.elbows), (&self.elbows, &self.tips)])
        {
            lengths
                .iter_mut()
                .zip(from)
                .zip(to)
                .for_each(|((length, from), to)| *length = from.distance(*to));
        }
        let [upper_lengths, lower_lengths] = &solved.lengths;
        let batch = TwoBoneBatch { roots, upper_lengths, lower_lengths, targets, poles };
        two_bone_elbows(batch, &mut solved.elbows).expect("the generated limbs are valid");
        let limbs = roots.iter().zip(upper_lengths).zip(lower_lengths).zip(targets);
        for (found, (((&root, &upper), &lower), &target)) in solved.tips.iter_mut().zip(limbs) {
            *found = tip(root, upper, lower, target);
        }
    }

    #[inline]
    fn theirs(&self, limb: usize) -> [Vec3; 2] {
        let [root, elbow, tip, target, pole] = self.points[limb];
        let (elbow, tip) = rebirth_ik::two_bone(root, elbow, tip, target, Some(pole));
        [Vec3::new(elbow.x, elbow.y, elbow.z), Vec3::new(tip.x, tip.y, tip.z)]
    }
}

fn one_at_a_time() -> Result<Sides> {
    fn side(
        limbs: Limbs,
        solve: impl Fn(&Limbs, usize) -> [Vec3; 2] + 'static,
    ) -> Box<dyn FnMut()> {
        let mut limb = 0;
        Box::new(move || {
            limb = (limb + 1) % LIMBS;
            black_box(solve(&limbs, limb));
        })
    }
    let limbs = Limbs::checked()?;
    Ok(Sides {
        workload: format!("one limb, in turn of {LIMBS} generated limbs"),
        ours: side(limbs.clone(), Limbs::ours),
        theirs: side(limbs, Limbs::theirs),
    })
}

fn all_at_once() -> Result<Sides> {
    fn side(limbs: Limbs, solve: fn(&Limbs, &mut Solved)) -> Box<dyn FnMut()> {
        let mut solved = Solved::new();
        Box::new(move || solve(black_box(&limbs), black_box(&mut solved)))
    }
    let limbs = Limbs::checked()?;
    Ok(Sides {
        workload: format!("{LIMBS} generated limbs"),
        ours: side(limbs.clone(), Limbs::batch),
        theirs: side(limbs, |limbs, solved| {
            for (limb, (elbow, tip)) in solved.elbows.iter_mut().zip(&mut solved.tips).enumerate() {
                [*elbow, *tip] = limbs.theirs(limb);
            }
        }),
    })
}
