//! The benchmarks of `ff-strands`, on the cat as it trots through the wind.
//!
//! With AVX2, a ratio under 7 for `strands/step` is a regression.

use std::f32::consts::{PI, TAU};
use std::hint::black_box;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, ensure};
use ff_strands::{Detail, Fur, FurInput, SimulationSettings};
use furfiend_kit::{Character, Coat, Controls, Growth};
use glam::{Affine3A, Quat, Vec3, vec3};

use super::baseline::strands::{Interpolator, Solver};
use super::{Contest, Sides};
use crate::demo::cat;

pub(super) const CONTESTS: &[Contest] = &[
    Contest {
        name: "strands/step",
        against: "scalar solver that culls capsules by guide",
        prepare: step,
    },
    Contest { name: "strands/interpolate", against: "scalar loop", prepare: interpolate },
    Contest { name: "strands/near", against: FULL_DETAIL, prepare: || detail(1.0 / 4.0) },
    Contest { name: "strands/middle", against: FULL_DETAIL, prepare: || detail(1.0 / 8.0) },
    Contest { name: "strands/far", against: FULL_DETAIL, prepare: || detail(1.0 / 32.0) },
    Contest { name: "strands/followers", against: "simulating every guide", prepare: followers },
];

const FULL_DETAIL: &str = "our own fur at full detail";

const TIME_STEP: Duration = Duration::from_nanos(16_666_667);
const STRIDE_FRAMES: usize = 32;
/// In metres per second.
const WIND: Vec3 = vec3(-2.4, 0.0, -1.8);

/// The skinned cat in one frame.
struct Frame {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    capsules: Vec<(Vec3, Vec3, f32)>,
    motion: Affine3A,
}

impl Frame {
    fn body(&self) -> FurInput<'_> {
        FurInput::new(&self.positions, &self.normals)
            .with_capsules(&self.capsules)
            .with_motion(self.motion)
    }
}

/// The cat's grooms, and one stride that loops.
struct Trot {
    coats: Vec<Coat>,
    frames: Vec<Frame>,
}

fn windy(coat: &Coat) -> SimulationSettings {
    coat.simulation.with_wind(WIND)
}

impl Trot {
    fn new() -> Result<Rc<Self>> {
        let cat = cat::build(Some(Growth::FULL))?;
        let mut character = Character::bare(&cat, 1)?;
        let controls = Controls::default().with_idle(false);
        let mut frames = Vec::new();
        for frame in 0..STRIDE_FRAMES {
            let phase = TAU * frame as f32 / STRIDE_FRAMES as f32;
            let rotations = &mut character.pose.rotations;
            for (limb, lag) in cat.roles.limb_roots().into_iter().zip([0.0, PI, PI, 0.0]) {
                rotations[limb] = Quat::from_rotation_x(0.35 * (phase + lag).sin());
            }
            for (index, &joint) in cat.roles.tail.iter().chain(&cat.roles.head).enumerate() {
                rotations[joint] = Quat::from_rotation_y(0.15 * (phase - 0.3 * index as f32).sin());
            }
            character.add_idle(&cat, &controls, TIME_STEP)?;
            character.skin(&cat)?;
            let advance = vec3(0.0, 0.004 * (2.0 * phase).cos(), 0.025);
            frames.push(Frame {
                positions: character.surface.positions().to_vec(),
                normals: character.surface.normals().to_vec(),
                capsules: character.capsules.clone(),
                motion: Affine3A::from_rotation_translation(Quat::from_rotation_y(0.005), advance),
            });
        }
        Ok(Rc::new(Self { coats: cat.coats, frames }))
    }

    fn simulate(&self, furs: &mut [Fur], frame: usize) -> Result<()> {
        let body = self.frames[frame % STRIDE_FRAMES].body();
        for (fur, coat) in furs.iter_mut().zip(&self.coats) {
            fur.prepare_simulation(&coat.groom, &windy(coat), &body, TIME_STEP)?.run();
        }
        Ok(())
    }

    fn simulate_plainly(&self, solvers: &mut [Solver], frame: usize) {
        let body = self.frames[frame % STRIDE_FRAMES].body();
        for (solver, coat) in solvers.iter_mut().zip(&self.coats) {
            solver.step(&windy(coat), &body, TIME_STEP);
        }
    }

    fn per_coat<T>(&self, make: impl Fn(&Coat) -> T) -> Vec<T> {
        self.coats.iter().map(make).collect()
    }
}

/// The share of matching points that are more than `tolerance` apart.
fn share_apart(ours: &[Vec3], theirs: &[Vec3], tolerance: f32) -> f64 {
    let apart = ours.iter().zip(theirs).filter(|(a, b)| !a.abs_diff_eq(**b, tolerance));
    apart.count() as f64 / ours.len() as f64
}

fn step() -> Result<Sides> {
    let trot = Trot::new()?;
    let mut furs = trot.per_coat(|coat| Fur::new(&coat.groom));
    let mut solvers = trot.per_coat(|coat| Solver::new(&coat.groom));
    for frame in 0..STRIDE_FRAMES {
        trot.simulate(&mut furs, frame)?;
        trot.simulate_plainly(&mut solvers, frame);
    }
    for (fur, solver) in furs.iter().zip(&solvers) {
        // Rounding can decide whether a point grazes a capsule, so a few may go their own way.
        let apart = share_apart(fur.guide_points(), &solver.points, 1e-4);
        ensure!(apart < 1e-3, "{:.2}% of the guides' points differ", 100.0 * apart);
    }

    let guides: usize = furs.iter().map(|fur| fur.guide_axes().len()).sum();
    let floats: usize = trot.coats.iter().map(|coat| coat.groom.view().state_len()).sum();
    let workload = format!(
        "the generated cat trotting in wind: {guides} guides, {} capsules, {:.1} MB of state",
        trot.frames[0].capsules.len(),
        (floats * size_of::<f32>()) as f64 / 1e6,
    );
    let (their_trot, mut our_frame, mut their_frame) = (trot.clone(), 0, 0);
    Ok(Sides {
        workload,
        ours: Box::new(move || {
            trot.simulate(black_box(&mut furs), our_frame).expect("these frames have been stepped");
            our_frame += 1;
        }),
        theirs: Box::new(move || {
            their_trot.simulate_plainly(black_box(&mut solvers), their_frame);
            their_frame += 1;
        }),
    })
}

fn interpolate() -> Result<Sides> {
    /// Mid-stride, with the legs apart.
    const FRAME: usize = STRIDE_FRAMES / 4;
    let trot = Trot::new()?;
    let mut furs = trot.per_coat(|coat| Fur::new(&coat.groom));
    (0..=FRAME).try_for_each(|frame| trot.simulate(&mut furs, frame))?;
    let mut plain = trot.per_coat(|coat| Interpolator::new(coat.groom.view()));

    let (their_trot, guides) = (trot.clone(), furs.clone());
    let theirs = move |plain: &mut [Interpolator]| {
        let positions = &their_trot.frames[FRAME].positions;
        for ((plain, fur), coat) in plain.iter_mut().zip(&guides).zip(&their_trot.coats) {
            plain.run(coat.groom.view(), positions, fur.guide_points(), fur.guide_axes());
        }
    };
    let strands: usize = trot.coats.iter().map(|coat| coat.groom.view().strand_count()).sum();
    let ours = move |furs: &mut [Fur]| -> Result<()> {
        for (fur, coat) in furs.iter_mut().zip(&trot.coats) {
            fur.prepare_interpolation(&coat.groom, &trot.frames[FRAME].positions)?.run();
        }
        Ok(())
    };
    ours(&mut furs)?;
    theirs(&mut plain);
    for (fur, plain) in furs.iter().zip(&plain) {
        ensure!(share_apart(fur.points(), &plain.points, 1e-5) == 0.0, "the strands differ");
    }
    Ok(Sides {
        workload: format!("the generated cat in mid-stride: {strands} render strands"),
        ours: Box::new(move || ours(black_box(&mut furs)).expect("this frame has been built")),
        theirs: Box::new(move || theirs(black_box(&mut plain))),
    })
}

/// One frame after another at a level of detail: the guides, and the render strands if asked.
fn player(trot: &Rc<Trot>, detail: Detail, with_strands: bool) -> Result<Box<dyn FnMut()>> {
    let (trot, mut furs) = (trot.clone(), trot.per_coat(|coat| Fur::new(&coat.groom)));
    let mut play = move |frame: usize| -> Result<()> {
        // It changes every frame, as it does with distance, so the widths are written afresh.
        let wobble = if detail.strands < 1.0 && frame % 2 == 1 { 0.999 } else { 1.0 };
        for (fur, coat) in furs.iter_mut().zip(&trot.coats) {
            fur.set_detail(&coat.groom, detail.with_strands(detail.strands * wobble))?;
        }
        trot.simulate(black_box(&mut furs), frame)?;
        for (fur, coat) in furs.iter_mut().zip(&trot.coats).filter(|_| with_strands) {
            let positions = &trot.frames[frame % STRIDE_FRAMES].positions;
            fur.prepare_interpolation(&coat.groom, positions)?.run();
        }
        Ok(())
    };
    (0..STRIDE_FRAMES).try_for_each(&mut play)?;
    let mut frame = 0;
    Ok(Box::new(move || {
        play(frame).expect("these frames have been stepped");
        frame += 1;
    }))
}

fn detail(fraction: f32) -> Result<Sides> {
    let trot = Trot::new()?;
    Ok(Sides {
        workload: format!("the generated cat's guides and strands, at a detail of {fraction}"),
        ours: player(&trot, Detail::new(fraction), true)?,
        theirs: player(&trot, Detail::default(), true)?,
    })
}

fn followers() -> Result<Sides> {
    let trot = Trot::new()?;
    Ok(Sides {
        workload: "all the generated cat's guides, with a sixteenth of them simulated".into(),
        ours: player(&trot, Detail::default().with_guides(1.0 / 16.0), false)?,
        theirs: player(&trot, Detail::default(), false)?,
    })
}
