//! Elbow positions, against `rebirth-ik`.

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
    upper_lengths: Vec<f32>,
    lower_lengths: Vec<f32>,
    targets: Vec<Vec3>,
    poles: Vec<Vec3>,
    /// Root, elbow, tip, target and pole: `rebirth-ik` measures the bones from points.
    points: Vec<[rebirth_ik::Vec3; 5]>,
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
            limbs.upper_lengths.push(upper);
            limbs.lower_lengths.push(lower);
            limbs.targets.push(target);
            limbs.poles.push(pole);
            let points = [root, elbow, elbow + Vec3::Y * lower, target, pole];
            limbs.points.push(points.map(|at| rebirth_ik::Vec3::new(at.x, at.y, at.z)));
        }

        let mut elbows = vec![Vec3::ZERO; LIMBS];
        limbs.batch(&mut elbows);
        for (limb, &elbow) in elbows.iter().enumerate() {
            let agree = elbow == limbs.ours(limb) && elbow.distance(limbs.theirs(limb)) < 1e-4;
            ensure!(agree, "the elbows of limb {limb} differ");
        }
        Ok(limbs)
    }

    #[inline]
    fn ours(&self, limb: usize) -> Vec3 {
        let (upper, lower) = (self.upper_lengths[limb], self.lower_lengths[limb]);
        two_bone_elbow(self.roots[limb], upper, lower, self.targets[limb], self.poles[limb])
            .expect("the generated limbs are valid")
    }

    fn batch(&self, elbows: &mut [Vec3]) {
        let Self { roots, upper_lengths, lower_lengths, targets, poles, .. } = self;
        let batch = TwoBoneBatch { roots, upper_lengths, lower_lengths, targets, poles };
        two_bone_elbows(batch, elbows).expect("the generated limbs are valid");
    }

    #[inline]
    fn theirs(&self, limb: usize) -> Vec3 {
        let [root, elbow, tip, target, pole] = self.points[limb];
        let (elbow, _) = rebirth_ik::two_bone(root, elbow, tip, target, Some(pole));
        Vec3::new(elbow.x, elbow.y, elbow.z)
    }
}

fn one_at_a_time() -> Result<Sides> {
    fn side(limbs: Limbs, solve: impl Fn(&Limbs, usize) -> Vec3 + 'static) -> Box<dyn FnMut()> {
        let mut limb = 0;
        Box::new(move || {
            limb = (limb + 1) % LIMBS;
            black_box(solve(&limbs, limb));
        })
    }
    let limbs = Limbs::checked()?;
    Ok(Sides {
        workload: format!("one elbow, in turn of {LIMBS} generated limbs"),
        ours: side(limbs.clone(), Limbs::ours),
        theirs: side(limbs, Limbs::theirs),
    })
}

fn all_at_once() -> Result<Sides> {
    fn side(limbs: Limbs, solve: fn(&Limbs, &mut [Vec3])) -> Box<dyn FnMut()> {
        let mut elbows = vec![Vec3::ZERO; LIMBS];
        Box::new(move || solve(black_box(&limbs), black_box(&mut elbows)))
    }
    let limbs = Limbs::checked()?;
    Ok(Sides {
        workload: format!("the elbows of {LIMBS} generated limbs"),
        ours: side(limbs.clone(), Limbs::batch),
        theirs: side(limbs, |limbs, elbows| {
            elbows.iter_mut().enumerate().for_each(|(limb, elbow)| *elbow = limbs.theirs(limb));
        }),
    })
}
