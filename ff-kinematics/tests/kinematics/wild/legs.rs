//! Legs that reach, hold, step and tell their footfalls.

use ff_kinematics::*;

use super::*;
use crate::body::*;

fn legs_of(wild: &mut Wild, good: &Rig) -> Result<Legs, Error> {
    let mut settings = LegsSettings::default();
    (settings.up, settings.forward) = (wild.vector(Vec3::Y), wild.vector(Vec3::Z));
    for setting in [&mut settings.floor, &mut settings.lift, &mut settings.bend] {
        *setting = wild.number(*setting);
    }
    let rest = good.model();
    let legs = [0, 1].map(|side| {
        let below = Vec3::from(rest[LEGS[side][2]].translation).with_y(0.0);
        let sole = [-0.05, 0.2].map(|ahead| wild.vector(below + Vec3::Z * ahead));
        Leg::new(good.limb(&LEGS[side], Vec3::Z), sole, Some(wild.index(TOES[side])))
    });
    let (legs, spine) = (wild.resized(legs.to_vec()), wild.list(&SPINE, Wild::index));
    Legs::new(&good.parents, &rest, wild.index(PELVIS), &legs, &spine, &settings)
}

type Outcome = Result<SolveReport, Error>;

/// Tries four steps on wild legs, and then one with sound input. `draw` makes each step's input.
fn stepping<S: Clone + Debug + Default + PartialEq, I>(
    draw: impl Fn(&mut Wild) -> I,
    step: impl Fn(&mut S, &Legs, &I, &mut IkPose<'_>) -> Outcome,
) {
    let good = Rig::person(1);
    trials(600, |wild| {
        let mut tame = Wild { random: wild.random.clone(), rarity: usize::MAX / 8 };
        let usual = legs_of(&mut tame, &good).unwrap();
        let legs = legs_of(wild, &good).unwrap_or(usual.clone());
        let (mut state, mut is_ok) = (S::default(), false);
        for _ in 0..4 {
            let input = draw(wild);
            is_ok =
                wild.solve(&good, |pose| guarded(&mut state, |it| step(it, &legs, &input, pose)));
            assert_finite(&state);
        }
        let input = draw(&mut tame);
        good.clone().solve(|pose| step(&mut state, &usual, &input, pose)).unwrap();
        is_ok
    });
}

fn goals(wild: &mut Wild) -> Vec<Vec3> {
    wild.list(&[Vec3::ZERO; 2], Wild::near)
}

#[test]
fn reaching() {
    stepping(goals, |(), legs, goals, pose| legs.reach(goals, pose));
}

#[test]
fn scaling_strides() {
    let draw = |wild: &mut Wild| (wild.number(1.3), wild.vector(Vec3::Z));
    stepping(draw, |(), legs, &(stride, way), pose| legs.scale_strides(stride, way, pose));
}

#[test]
fn holding() {
    let draw = |wild: &mut Wild| {
        let contacts = vec![true, wild.below(2) == 0];
        (goals(wild), wild.resized(contacts), wild.motion(), wild.time())
    };
    stepping(draw, |holds: &mut Holds, legs, (goals, contacts, motion, time), pose| {
        holds.step(legs, goals, contacts, *motion, *time, pose)
    });
}

#[test]
fn walking() {
    let draw = |wild: &mut Wild| {
        let feet = wild.list(&[(Vec3::ZERO, None, 0.3); 2], |wild, _| {
            let swing = Some(wild.number(0.4)).filter(|_| wild.below(2) == 0);
            (wild.near(Vec3::ZERO), swing, wild.number(0.3))
        });
        let mut input = StepInput::new(&[]).with_motion(wild.motion());
        (input.velocity, input.turn_rate) = (wild.near(Vec3::Z), wild.number(0.5));
        (input.twist, input.stride) = (wild.number(0.3), wild.number(1.1));
        (feet, input, wild.time())
    };
    stepping(draw, |steps: &mut Steps, legs, (feet, input, time), pose| {
        let mut input = *input;
        input.feet = feet;
        steps.step(legs, &input, *time, pose)
    });
}

#[test]
fn footfalls() {
    let good = Rig::person(1);
    trials(600, |wild| {
        let Ok(legs) = legs_of(wild, &good) else { return false };
        let mut state = Footfalls::default();
        for _ in 0..4 {
            let model = wild.list(&good.model(), Wild::transform);
            guarded(&mut state, |state| state.step(&legs, &good.parents, &model)).ok();
            assert_finite(&state);
        }
        state.step(&legs, &good.parents, &good.model()).is_ok()
    });
}
