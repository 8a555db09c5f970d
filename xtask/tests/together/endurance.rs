//! An hour of the whole cat, 10 km from the origin.

use std::f32::consts::TAU;
use std::time::Duration;

use ff_motionmatch::{Controller, Root, Step};
use ff_strands::{Groom, GroomSettings, GroomSkin, SimulationSettings};
use furfiend_kit::{Character, Coat, Controls, Model};
use glam::{Quat, Vec3, vec3};
use xtask::demo::cat::gaits::{PAWS, TROT, WALK};
use xtask::demo::cat::{self, Bone, Side};

const RATE: u32 = 30;
const STEP: Duration = Duration::from_nanos(1_000_000_000 / RATE as u64);
const MINUTE: u32 = 60 * RATE;
const FAR: Vec3 = vec3(8_000.0, 0.0, -6_000.0);

/// The cat in one thin coat, since every guide takes the same path through the solver.
fn thinly_furred_cat() -> Model {
    let mut cat = cat::build(None).unwrap();
    let (mesh, capsules) = (cat.skin.mesh(), cat.resting_capsules().unwrap());
    let skin = GroomSkin::new(&mesh.positions, &mesh.normals, &cat.parts[0].triangles);
    let look =
        GroomSettings::default().with_guide_count(64).with_strand_count(64).with_length(0.06);
    let groom = Groom::grow(&skin.with_capsules(&capsules), &look).unwrap();
    cat.coats = vec![Coat::new("coat", groom, SimulationSettings::default())];
    cat.locomotion = Some(cat::locomotion(&cat).unwrap());
    cat
}

/// The same every minute: a stand, then walks and trots that weave along +X, and a stand again.
fn stick(frame: u32) -> Vec3 {
    let seconds = (frame % MINUTE) as f32 / RATE as f32;
    let speed = [0.0, WALK, WALK, TROT, TROT, WALK, TROT, TROT, WALK, 0.0][seconds as usize / 6];
    Quat::from_rotation_y(TAU / 4.0 + (seconds * TAU / 15.0).sin()) * Vec3::Z * speed
}

fn controller(cat: &Character) -> &Controller {
    &cat.walker.as_ref().unwrap().controller
}

/// The frame's stages up to the skin.
fn pose(model: &Model, cat: &mut Character, frame: u32) -> Step {
    let controls = Controls::default().with_velocity(stick(frame));
    cat.animate(model, &controls, STEP).unwrap();
    cat.swing(model, &controls, STEP).unwrap();
    cat.walker.as_ref().unwrap().last_step().unwrap()
}

/// What is seen in one frame.
struct Sample {
    step: Step,
    place: [f64; 3],
    /// From `place`, in the world's axes.
    paws: [Vec3; 4],
    /// In model space.
    joints: Vec<Vec3>,
    /// From each render strand's root to its tip.
    strands: Vec<Vec3>,
    /// How far the springs have moved the end of the tail.
    swing: f32,
    blink: f32,
}

impl Sample {
    fn of(character: &Character, step: Step) -> Self {
        let place = controller(character).position();
        let lineage = std::iter::successors(Some(Bone::Tail(6)), |bone| bone.parent());
        let ff_rig::Pose { translations, rotations, scales } = &character.pose;
        let animated = lineage
            .map(Bone::joint)
            .fold(Vec3::ZERO, |point, it| translations[it] + rotations[it] * (scales[it] * point));
        let joints: Vec<Vec3> =
            character.model_pose.iter().map(|it| it.translation.into()).collect();
        let (tail, lid) = (Bone::Tail(6).joint(), Bone::Lid(Side::Left).joint());
        Self {
            step,
            place,
            paws: PAWS.map(|paw| step.root.rotation * joints[paw.joint()]),
            strands: character.furs[0].points().chunks(8).map(|it| it[7] - it[0]).collect(),
            swing: joints[tail].distance(animated),
            blink: character.pose.rotations[lid].angle_between(Quat::IDENTITY),
            joints,
        }
    }
}

fn moved(place: [f64; 3], by: Vec3) -> [f64; 3] {
    [0, 1, 2].map(|axis| place[axis] + f64::from(by[axis]))
}

fn from_to(from: [f64; 3], to: [f64; 3]) -> Vec3 {
    [0, 1, 2].map(|axis| (to[axis] - from[axis]) as f32).into()
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), it| (sum + f64::from(it), count + 1));
    (sum / f64::from(count)) as f32
}

/// The mean second difference of some points, which jitter raises and a stall lowers.
fn shake(samples: &[Sample], points: fn(&Sample) -> &[Vec3]) -> f32 {
    mean(samples.windows(3).flat_map(|three| {
        let [a, b, c] = [0, 1, 2].map(|index| points(&three[index]));
        (0..a.len()).map(move |at| (a[at] - 2.0 * b[at] + c[at]).length())
    }))
}

/// A minute's figures: each with its name, and the factor by which two minutes may differ in it.
fn figures(minute: &[Sample]) -> [(&'static str, f32, f32); 10] {
    let (pairs, standing) = (|| minute.windows(2), &minute[minute.len() - 2 * RATE as usize..]);
    let slides = pairs().flat_map(|pair| {
        let planted = (0..4).filter(|&paw| pair.iter().all(|it| it.step.contacts.is_planted(paw)));
        let travel = from_to(pair[0].place, pair[1].place);
        planted
            .map(move |paw| (travel + pair[1].paws[paw] - pair[0].paws[paw]).with_y(0.0).length())
    });
    let slide = mean(slides) * RATE as f32;
    assert!(slide < 0.03, "planted paws slide at {slide} m/s");
    let lengths = minute.iter().flat_map(|it| &it.strands).map(|strand| strand.length());
    let jumps = minute.iter().map(|it| f32::from(it.step.jumped_from.is_some()));
    [
        ("travel", mean(pairs().map(|pair| from_to(pair[0].place, pair[1].place).length())), 1.02),
        (
            "height of the back",
            mean(minute.iter().map(|it| it.joints[Bone::Back.joint()].y)),
            1.005,
        ),
        ("length of the fur", mean(lengths), 1.005),
        ("transitions", mean(jumps), 1.5),
        ("swing of the tail", mean(minute.iter().map(|it| it.swing)), 1.2),
        ("blinking", mean(minute.iter().map(|it| it.blink)), 3.0),
        ("shake of the joints", shake(minute, |it| &it.joints), 1.1),
        ("shake of the fur", shake(minute, |it| &it.strands), 1.1),
        ("shake of the standing joints", shake(standing, |it| &it.joints), 3.0),
        ("shake of the standing fur", shake(standing, |it| &it.strands), 3.0),
    ]
}

#[test]
fn an_hour_far_from_the_origin_has_no_drift_stall_or_jitter() {
    let model = thinly_furred_cat();
    let start = |cat: &mut Character, place| {
        cat.start_steering(&model).unwrap();
        let root = Root::new(place, Quat::from_rotation_y(TAU / 4.0));
        let (walker, locomotion) = (cat.walker.as_mut().unwrap(), model.locomotion().unwrap());
        walker.controller.teleport(&locomotion.database, root).unwrap();
        cat.teleport();
    };
    let mut near = Character::bare(&model, 7).unwrap();
    let mut far = Character::new(&model, 7).unwrap();
    start(&mut near, Vec3::ZERO);
    start(&mut far, FAR);

    let (mut first, mut last, mut summed) = (Vec::new(), Vec::new(), moved([0.0; 3], FAR));
    for frame in 0..60 * MINUTE {
        let facing = controller(&far).root().rotation;
        let step = pose(&model, &mut far, frame);
        let wind = step.root.rotation.inverse() * vec3(-1.2, 0.0, -0.9);
        far.deform(&model, &Controls::default().with_wind(wind), STEP).unwrap();
        summed = moved(summed, facing * step.motion.position);

        // Any longer, and the twin would be far from the origin too.
        if frame < 5 * MINUTE {
            let near_step = pose(&model, &mut near, frame);
            // The skin and the fur see nothing of the world but these.
            assert!(near.model_pose == far.model_pose, "poses at {frame}");
            assert!(near_step.motion == step.motion, "motions at {frame}");
            let [near, far] = [&near, &far].map(|it| controller(it).position());
            assert!(from_to(moved(near, FAR), far).length() < 1e-6, "{near:?} and {far:?}");
        }
        let behind = step.root.position.distance(controller(&far).steered_root().position);
        assert!(behind < 0.6, "{behind} m from the stick's position at {frame}");
        match frame / MINUTE {
            0 => first.push(Sample::of(&far, step)),
            59 => last.push(Sample::of(&far, step)),
            _ => {}
        }
    }

    let far_end = controller(&far).position();
    assert!(from_to(moved([0.0; 3], FAR), far_end).x > 2_000.0, "it only got to {far_end:?}");
    assert!(from_to(summed, far_end).length() < 0.01, "{summed:?} by steps, not {far_end:?}");
    for ((name, early, factor), (_, late, _)) in figures(&first).into_iter().zip(figures(&last)) {
        println!("{name}: {early} in the first minute, and {late} in the last");
        assert!(early > 0.0 && (late / early).max(early / late) < factor, "{name} has changed");
    }
}
