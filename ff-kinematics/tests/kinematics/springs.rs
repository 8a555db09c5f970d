//! Springs, against the damped oscillator, a plain VRM solver, and themselves at other frame rates.

use std::f32::consts::{LN_2, TAU};
use std::time::Duration;

use ff_kinematics::glam::{Affine3A, Mat3, Quat, Vec3, vec3};
use ff_kinematics::springs::*;

const LINK: f32 = 0.1;

/// A carrier at a height of 1, a line of bones from it, and a joint that marks their end.
#[derive(Clone)]
struct Chain {
    parents: Vec<i16>,
    rest: Vec<Affine3A>,
    springs: Springs,
    state: SpringState,
    pose: Vec<Affine3A>,
    place: Affine3A,
}

impl Chain {
    fn bare(links: usize, way: Vec3) -> (Vec<i16>, Vec<Affine3A>) {
        let joint = |index: usize| {
            let axes = Quat::from_scaled_axis(vec3(0.7, -0.4, 1.1) * index as f32);
            Affine3A::from_rotation_translation(
                axes,
                Vec3::Y + way * (LINK * index.saturating_sub(1) as f32),
            )
        };
        ((-1..=links as i16).collect(), (0..links + 2).map(joint).collect())
    }

    fn new(links: usize, way: Vec3, spring: Spring, colliders: &[(Vec3, Vec3, f32)]) -> Self {
        let (parents, rest) = Self::bare(links, way);
        let joints = (1..=links)
            .rev()
            .map(|joint| SpringJoint::new(joint, rest[joint + 1].translation.into(), spring));
        let colliders = colliders.iter().map(|&capsule| SpringCollider::new(0, capsule));
        let springs = Springs::new(&parents, &rest, joints.collect(), colliders.collect()).unwrap();
        Self::of(parents, rest, springs)
    }

    fn fitted(links: usize, way: Vec3, kind: LooseKind) -> Self {
        let (parents, rest) = Self::bare(links, way);
        let springs =
            Springs::fit(&parents, &rest, (1..=links).map(|joint| (joint, kind)), &[], Vec3::Y)
                .unwrap();
        Self::of(parents, rest, springs)
    }

    fn of(parents: Vec<i16>, rest: Vec<Affine3A>, springs: Springs) -> Self {
        let mut chain = Self {
            state: SpringState::new(&springs),
            pose: rest.clone(),
            place: Affine3A::IDENTITY,
            parents,
            rest,
            springs,
        };
        chain.step([Affine3A::IDENTITY; 2], SpringInput::default(), Duration::ZERO);
        chain
    }

    /// Takes the character to a place in the world, with its animation moved by `sway`. Gives the tip.
    fn step(
        &mut self,
        [place, sway]: [Affine3A; 2],
        input: SpringInput,
        time_step: Duration,
    ) -> Vec3 {
        self.pose.iter_mut().zip(&self.rest).for_each(|(joint, rest)| *joint = sway * *rest);
        let motion = std::mem::replace(&mut self.place, place).inverse() * place;
        self.state
            .step(&self.springs, &input.with_motion(motion), time_step, &mut self.pose)
            .unwrap();
        self.pose[self.pose.len() - 1].translation.into()
    }

    /// The tip in model space, 30 times a second for 3 s.
    fn path(mut self, rate: u32, motion: impl Fn(f32) -> [Affine3A; 2]) -> Vec<Vec3> {
        let tip = |frame: u32| {
            self.step(
                motion(frame as f32 / rate as f32),
                SpringInput::default(),
                Duration::from_secs(1) / rate,
            )
        };
        let tips = Vec::from_iter((1..=3 * rate).map(tip));
        (1..=90)
            .filter(|at| (at * rate).is_multiple_of(30))
            .map(|at| tips[(at * rate / 30 - 1) as usize])
            .collect()
    }
}

/// It sets off, and weaves and bobs at a run, while its hips sway.
fn running(seconds: f32) -> [Affine3A; 2] {
    let wave = |frequency: f32| 1.0 - (TAU * frequency * seconds).cos();
    let place = vec3(0.2 * wave(0.7), 0.0, 2.0 * (seconds - (3.0 * seconds).sin() / 3.0));
    let sway = Affine3A::from_rotation_translation(
        Quat::from_rotation_y(0.15 * wave(1.4)),
        Vec3::Y * 0.03 * wave(2.5),
    );
    [Affine3A::from_rotation_translation(Quat::from_rotation_y(0.5 * wave(0.4)), place), sway]
}

fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

#[test]
fn a_small_swing_has_the_frequency_and_the_half_life_that_were_set() {
    for (frequency, half_life) in [(2.0, 0.4), (5.0, 0.1), (1.0, 0.05)] {
        // A sudden, slight gravity: the step response of the oscillator.
        let (rate, decay) = (TAU * frequency, LN_2 / half_life);
        let spring = Spring::default().with_frequency(frequency).with_half_life(half_life);
        let chain =
            Chain::new(1, Vec3::Z, spring.with_gravity(Vec3::NEG_Y * 0.002 * rate * rate), &[]);
        for (at, tip) in chain.path(60, |_| [Affine3A::IDENTITY; 2]).into_iter().enumerate() {
            // It is shown a tick late, and a tick's push acts half a tick early.
            let (time, swing) =
                ((at + 1) as f32 / 30.0 - 1.0 / 240.0, (rate * rate - decay * decay).abs().sqrt());
            let (cos, sin) = if rate > decay {
                ((swing * time).cos(), (swing * time).sin())
            } else {
                ((swing * time).cosh(), (swing * time).sinh())
            };
            let expected = 0.002 * (1.0 - (-decay * time).exp() * (cos + decay / swing * sin));
            assert!(
                (1.0 - tip.y - expected).abs() < 4e-5,
                "{frequency} Hz at {time} s: {} and not {expected}",
                1.0 - tip.y
            );
        }
    }
}

#[test]
fn tips_agree_within_two_percent_from_30_to_240_hz() {
    let hair = Spring::from_vrm(1.0, 0.4, Vec3::NEG_Y * 0.1, LINK).with_radius(0.02);
    let back = (vec3(0.0, 0.9, 0.14), vec3(0.0, 0.4, 0.14), 0.1);
    let chains = [
        Chain::fitted(7, Vec3::NEG_Z, LooseKind::Tail),
        Chain::fitted(1, Vec3::Y, LooseKind::Ear),
        Chain::fitted(4, Vec3::NEG_Y, LooseKind::Hair),
        Chain::new(5, Vec3::NEG_Y, hair, &[back]),
    ];
    for chain in chains {
        let (length, reference) =
            (LINK * (chain.parents.len() - 2) as f32, chain.clone().path(240, running));
        let still = (1..=90).map(|at| {
            running(at as f32 / 30.0)[1]
                .transform_point3(chain.rest.last().unwrap().translation.into())
        });
        assert!(furthest(&reference, &Vec::from_iter(still)) > 0.06 * length);
        for rate in [30, 45, 60, 90, 144] {
            let shared =
                (1..=90).filter(|at| at * rate % 30 == 0).map(|at| reference[at as usize - 1]);
            let error =
                furthest(&chain.clone().path(rate, running), &Vec::from_iter(shared)) / length;
            println!("{length:.1} m at {rate} Hz: {:.2}%", 100.0 * error);
            assert!(error < 0.02, "{error} of {length} m at {rate} Hz");
        }
    }
}

/// The VRM specification's update on a hanging chain, in the world at 60 Hz. Gives the same points as `path`.
fn vrm_path(
    links: usize,
    [stiffness, drag, gravity]: [f32; 3],
    motion: impl Fn(f32) -> [Affine3A; 2],
) -> Vec<Vec3> {
    let rate = 60;
    let mut tails =
        Vec::from_iter((1..=links).map(|link| [Vec3::Y * (1.0 - LINK * link as f32); 2]));
    let tip = |frame: u32| {
        let [place, sway] = motion(frame as f32 / rate as f32);
        let (mut head, mut way) = (
            (place * sway).transform_point3(Vec3::Y),
            (place * sway).transform_vector3(Vec3::NEG_Y),
        );
        for [last, now] in &mut tails {
            let next = *now
                + (*now - *last) * (1.0 - drag)
                + (way * stiffness + Vec3::NEG_Y * gravity) / rate as f32;
            way = (next - head).normalize();
            head += way * LINK;
            (*last, *now) = (*now, head);
        }
        place.inverse().transform_point3(head)
    };
    (1..=3 * rate).map(tip).skip(rate as usize / 30 - 1).step_by(rate as usize / 30).collect()
}

#[test]
fn a_vrms_springs_move_as_its_own_do_at_60_hz_and_at_any_other_rate() {
    let walking = |seconds: f32| running(0.5 * seconds);
    for settings @ [stiffness, drag, gravity] in
        [[2.5, 0.4, 0.0], [4.0, 0.1, 0.0], [1.0, 0.4, 0.3], [2.0, 0.9, 0.0]]
    {
        let spring = Spring::from_vrm(stiffness, drag, Vec3::NEG_Y * gravity, LINK);
        let reference = vrm_path(3, settings, walking);
        let rigid = Vec::from_iter(
            (1..=90).map(|at| walking(at as f32 / 30.0)[1].transform_point3(Vec3::Y * 0.7)),
        );
        for rate in [30, 240] {
            let error =
                furthest(&Chain::new(3, Vec3::NEG_Y, spring, &[]).path(rate, walking), &reference);
            let swing = furthest(&rigid, &reference);
            println!("{settings:?}: {error:.3} m in a swing of {swing:.3}");
            assert!(error < 0.05 * swing, "{settings:?}: {error} m in a swing of {swing}");
        }
    }
}

#[test]
fn bones_keep_their_length_their_cones_and_out_of_what_they_meet() {
    let spring =
        Spring::default().with_frequency(0.5).with_gravity(Vec3::NEG_Y * 9.81).with_radius(0.02);
    let (bar, ball) = (
        (vec3(-1.0, 0.85, 0.2), vec3(1.0, 0.85, 0.2), 0.08),
        (vec3(0.0, 0.6, 0.3), vec3(0.0, 0.6, 0.3), 0.1),
    );
    let mut chain = Chain::new(8, Vec3::Z, spring.with_max_angle(3.0), &[bar, ball]);
    let input = SpringInput::default().with_ground(Some((Vec3::Y * 0.55, Vec3::Y)));
    let tips = Vec::from_iter(
        (0..240).map(|_| chain.step([Affine3A::IDENTITY; 2], input, Duration::from_millis(16))),
    );
    assert!((tips[239].y - 0.57).abs() < 0.01, "{}", tips[239]);
    for pair in chain.pose[1..].windows(2) {
        let tip = Vec3::from(pair[1].translation);
        assert!((pair[0].translation.distance(pair[1].translation) - LINK).abs() < 1e-5);
        assert!(
            tip.distance(bar.0.with_x(tip.x)) > 0.099
                && tip.distance(ball.0) > 0.119
                && tip.y > 0.569,
            "{tip}"
        );
    }
    let limited = Chain::new(1, Vec3::Z, spring.with_max_angle(0.3), &[])
        .path(60, |_| [Affine3A::IDENTITY; 2]);
    assert!(((limited[89] - Vec3::Y).angle_between(Vec3::Z) - 0.3).abs() < 1e-3);
}

#[test]
fn a_wind_is_the_same_as_travel_into_still_air() {
    let chain = Chain::new(3, Vec3::NEG_Y, Spring::default().with_drag(0.3), &[]);
    let mut blown = chain.clone();
    let input = SpringInput::default().with_wind(Vec3::X);
    let tip = (0..180)
        .map(|_| blown.step([Affine3A::IDENTITY; 2], input, Duration::from_secs(1) / 60))
        .last()
        .unwrap();
    let travelled = chain.path(60, |seconds| {
        [Affine3A::from_translation(Vec3::NEG_X * seconds), Affine3A::IDENTITY]
    });
    assert!(tip.x > 0.05 && tip.distance(travelled[89]) < 1e-3, "{tip} {}", travelled[89]);
}

#[test]
fn a_tree_moves_as_its_branches_would_alone_and_its_riders_go_along() {
    let (mut parents, mut rest) = Chain::bare(3, Vec3::NEG_Z);
    parents.extend([1, 5]);
    rest.extend([vec3(0.0, 1.0, -0.1), vec3(0.1, 1.0, -0.1)].map(Affine3A::from_translation));
    let joints = [(1, 2), (2, 3), (3, 4), (5, 6)].map(|(joint, end)| {
        SpringJoint::new(joint, rest[end].translation.into(), Spring::default())
    });
    let springs = Springs::new(&parents, &rest, joints.into(), Vec::new()).unwrap();
    let (mut tree, mut line) =
        (Chain::of(parents, rest, springs), Chain::new(3, Vec3::NEG_Z, Spring::default(), &[]));
    for frame in 1..30 {
        for chain in [&mut tree, &mut line] {
            chain.step(
                running(frame as f32 / 30.0),
                SpringInput::default(),
                Duration::from_millis(33),
            );
        }
        assert_eq!(tree.pose[..5], line.pose);
        assert!(tree.pose[5].translation.distance(tree.pose[2].translation) < 1e-5);
    }
    assert!(
        !(tree.pose[1].inverse() * tree.pose[5])
            .abs_diff_eq(tree.rest[1].inverse() * tree.rest[5], 0.02)
    );
}

#[test]
fn a_teleport_or_a_hitch_flings_nothing() {
    let (far, frame) = (
        Affine3A::from_rotation_translation(Quat::from_rotation_y(2.0), Vec3::X * 500.0),
        Duration::from_millis(16),
    );
    let rest = Vec3::Y + Vec3::NEG_Z * 0.7;
    let strays = [(true, frame), (false, Duration::from_secs(9999)), (false, frame)].map(
        |(is_told, time_step)| {
            let mut chain = Chain::fitted(7, Vec3::NEG_Z, LooseKind::Tail);
            is_told.then(|| chain.state.teleport());
            let steps = [time_step].into_iter().chain([frame; 30]);
            steps
                .map(|time| {
                    chain
                        .step([far, Affine3A::IDENTITY], SpringInput::default(), time)
                        .distance(rest)
                })
                .fold(0.0, f32::max)
        },
    );
    assert!(strays[0] < 1e-3 && strays[1] < 0.02 && strays[2] > 0.1, "{strays:?}");
}

#[test]
fn arrays_and_snapshots_give_the_same_bits_with_no_allocation() {
    let mut chain = Chain::new(3, Vec3::NEG_Z, Spring::default(), &[]);
    let (mut joints, mut buffer): ([SpringJoint; 3], _) =
        (chain.springs.view().joints().try_into().unwrap(), [0; 5]);
    let (parents, rest) =
        (chain.parents.clone(), <[Affine3A; 5]>::try_from(&chain.rest[..]).unwrap());
    let allocations = allocation_counter::measure(|| {
        let view = SpringsView::new(&parents, &rest, &mut joints, &mut [], &mut buffer).unwrap();
        let mut state = SpringState::in_buffer(view, [Particle::default(); 3]).unwrap();
        state.step(view, &SpringInput::default(), Duration::ZERO, &mut rest.clone()).unwrap();
        for frame in 1..60 {
            let (sway, time) =
                (running(frame as f32 / 60.0)[1], Duration::from_millis(5 + frame * 7 % 23));
            let mut pose = rest.map(|joint| sway * joint);
            state.step(view, &SpringInput::default(), time, &mut pose).unwrap();
            chain.step([Affine3A::IDENTITY, sway], SpringInput::default(), time);
            assert_eq!(pose[..], chain.pose);
        }
    });
    assert_eq!(allocations.count_total, 0);
    let mut copy = chain.clone();
    #[cfg(feature = "serde")]
    {
        copy.state = serde_json::from_str(&serde_json::to_string(&chain.state).unwrap()).unwrap();
    }
    copy.pose.fill(Affine3A::NAN);
    assert_eq!(copy.path(60, running), chain.path(60, running));
}

#[test]
fn centimetres_z_up_left_handed_give_the_matching_result() {
    let convert = Affine3A::from_mat3(Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::Y) * 100.0);
    let metres = Chain::fitted(4, Vec3::NEG_Z, LooseKind::Hair);
    let rest = Vec::from_iter(metres.rest.iter().map(|&joint| convert * joint));
    let springs = Springs::fit(
        &metres.parents,
        &rest,
        (1..=4).map(|joint| (joint, LooseKind::Hair)),
        &[],
        Vec3::Z,
    )
    .unwrap();
    let other = Chain::of(metres.parents.clone(), rest, springs)
        .path(60, |time| running(time).map(|it| convert * it * convert.inverse()));
    assert!(
        furthest(
            &other,
            &Vec::from_iter(
                metres.path(60, running).iter().map(|&it| convert.transform_point3(it))
            )
        ) < 0.05
    );
}
