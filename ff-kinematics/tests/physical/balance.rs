//! A humanoid of capsules that catches itself.

use std::time::Duration;

use ff_kinematics::Limb;
use ff_kinematics::glam::{Affine3A, Mat3, Quat, Vec3, vec3};
use ff_kinematics::physical::*;

use crate::rigs::{CHEST, HEAD, PELVIS, Rig, THIGH, UPPER_ARM};

/// From a left limb's joint to the right one's.
const ACROSS: usize = 8;
const ANKLES: [usize; 2] = [THIGH + 2, THIGH + 2 + ACROSS];

#[derive(Clone)]
struct Person {
    rig: Rig,
    ragdoll: Ragdoll,
    balance: Balance,
    settings: BalanceSettings,
    state: BalanceState,
    /// With its model poses at the start and the end.
    clips: Vec<(GetUp, [Affine3A; 2])>,
    get_ups: Vec<GetUp>,
    poses: [Vec<Affine3A>; 3],
    scratch: Vec<BodyScratch>,
    to_world: Affine3A,
    /// In the world.
    ground: (Vec3, Vec3),
    rate: u32,
}

impl Person {
    fn new() -> Self {
        Self::in_space(Affine3A::IDENTITY)
    }

    fn in_space(space: Affine3A) -> Self {
        let (rig, turn) = (Rig::humanoid().transformed(space), |it| space.transform_vector3(it));
        let limb = |top: usize, bend| {
            Limb::two_bone(&rig.parents, &rig.rest, [top, top + 1, top + 2], turn(bend)).unwrap()
        };
        let legs = [THIGH, THIGH + ACROSS].map(|top| limb(top, Vec3::Z));
        let arms = [UPPER_ARM, UPPER_ARM + ACROSS].map(|top| limb(top, Vec3::NEG_Z));
        let joints = BalanceRig::new(&legs, CHEST).with_arms(&arms).with_head(Some(HEAD));
        let (ragdoll, joints) =
            (rig.ragdoll(), joints.with_up(turn(Vec3::Y)).with_forward(turn(Vec3::Z)));
        Self {
            balance: Balance::new(&ragdoll, &rig.rest, &joints).unwrap(),
            settings: BalanceSettings::default()
                .with_physical(PhysicalSettings::default().with_gravity(turn(Vec3::Y * -9.81))),
            state: BalanceState::new(PhysicalState::new(&ragdoll)),
            clips: Vec::new(),
            get_ups: Vec::new(),
            poses: [(); 3].map(|()| rig.rest.clone()),
            scratch: ragdoll.scratch(),
            to_world: Affine3A::IDENTITY,
            ground: (Vec3::ZERO, turn(Vec3::Y)),
            rate: 60,
            ragdoll,
            rig,
        }
    }

    fn shove(&mut self, velocity: Vec3) {
        let hit =
            self.balance.shove(&self.ragdoll, &self.settings, &self.poses[0], velocity).unwrap();
        self.state.hit(&self.ragdoll, &hit).unwrap();
    }

    fn step(&mut self) -> BalanceStep {
        let (time_step, [pose, clip_pose, spare]) =
            (Duration::from_secs(1) / self.rate, &mut self.poses);
        if let Some((clip, time)) = self.state.wanted_clip(&self.settings, time_step) {
            // It rises like a plank, in a second.
            let [from, to] = self.clips[clip].1.map(|it| it.to_scale_rotation_translation());
            let share = time.as_secs_f32();
            let place = Affine3A::from_rotation_translation(
                from.1.slerp(to.1, share),
                from.2.lerp(to.2, share),
            );
            clip_pose
                .iter_mut()
                .zip(&self.rig.rest)
                .for_each(|(joint, rest)| *joint = place * *rest);
        }
        let back = self.to_world.inverse();
        let ground = (back.transform_point3(self.ground.0), back.transform_vector3(self.ground.1));
        let input = BalanceInput::new(PhysicalInput::new(&self.rig.rest).with_ground(Some(ground)));
        let input = input.with_get_ups(&self.get_ups).with_clip_pose(clip_pose);
        let (assets, scratch) =
            ((&self.ragdoll, &self.balance), (&mut spare[..], &mut self.scratch[..]));
        let step =
            self.state.step(assets, &self.settings, &input, time_step, pose, scratch).unwrap();
        self.to_world *= step.motion;
        step
    }

    fn at(&self, joint: usize) -> Vec3 {
        self.to_world.transform_point3(self.poses[0][joint].translation.into())
    }

    fn run(&mut self, seconds: u32) -> Vec<BalanceEvent> {
        (0..seconds * self.rate).flat_map(|_| self.step().events().to_vec()).collect()
    }

    fn until(&mut self, is_wanted: impl Fn(BalancePhase) -> bool) {
        assert!((0..20 * self.rate).any(|_| (self.step(), is_wanted(self.state.phase())).1));
    }

    fn learn(&mut self, ends: [Affine3A; 2]) -> bool {
        let [first, last] =
            ends.map(|place| Vec::from_iter(self.rig.rest.iter().map(|&joint| place * joint)));
        let clip =
            GetUp::new(&self.ragdoll, &self.balance, [&first, &last], Duration::from_secs(1))
                .unwrap();
        self.clips.extend(clip.map(|clip| (clip, ends)));
        self.get_ups.extend(clip);
        clip.is_some()
    }
}

fn phases(events: &[BalanceEvent]) -> Vec<BalancePhase> {
    events
        .iter()
        .filter_map(
            |event| if let BalanceEvent::Entered(phase) = event { Some(*phase) } else { None },
        )
        .collect()
}

fn falls(mut person: Person, velocity: Vec3) -> bool {
    person.shove(velocity);
    (0..2 * person.rate).any(|_| (person.step(), !person.state.phase().is_up()).1)
}

#[test]
fn a_flinch_keeps_the_feet_and_the_root_and_ends_on_the_animations_bits() {
    let mut person = Person::new();
    person.step();
    assert_eq!(person.poses[0], person.rig.rest);
    let (feet, head, mut furthest) = (ANKLES.map(|it| person.at(it)), person.at(HEAD), 0f32);
    person.shove(vec3(0.14, 0.0, -0.14));
    for _ in 0..300 {
        person.step();
        assert!(
            person.state.phase().is_steerable()
                && person.to_world.abs_diff_eq(Affine3A::IDENTITY, 1e-6)
        );
        assert!(
            ANKLES.iter().zip(feet).all(|(&joint, foot)| person.at(joint).distance(foot) < 1e-4)
        );
        furthest = furthest.max(person.at(HEAD).distance(head));
    }
    assert!(furthest > 0.03 && person.state.help_used() == 0.0, "{furthest}");
    assert_eq!(person.poses[0], person.rig.rest);
}

#[test]
fn a_stagger_travels_the_way_of_the_push_and_the_help_keeps_to_its_bound() {
    let travels = [0.0, 0.1, 0.5].map(|most| {
        let (mut person, mut sum, mut events) = (Person::new(), 0.0, Vec::new());
        person.settings.max_help = most;
        person.shove(vec3(0.9, 0.0, 1.2));
        for _ in 0..240 {
            let step = person.step();
            assert!(step.help.length() <= most + 1e-5);
            sum += step.help.length() / 60.0;
            events.extend(step.events());
        }
        assert_eq!(
            phases(&events),
            [BalancePhase::Flinch, BalancePhase::Stagger, BalancePhase::Steady]
        );
        assert!([0, 1].iter().all(|&leg| events.contains(&BalanceEvent::Footstep(leg))));
        assert!((sum - person.state.help_used()).abs() < 1e-4 && (sum > 0.0) == (most > 0.0));
        assert!(person.to_world.translation.angle_between(vec3(0.9, 0.0, 1.2).into()) < 0.4);
        person.to_world.translation.length()
    });
    assert!(travels[0] > travels[1] && travels[1] > travels[2] && travels[2] > 0.3, "{travels:?}");
}

#[test]
fn the_push_that_fells_it_is_the_same_at_any_frame_rate() {
    for way in [Vec3::Z, Vec3::X, vec3(-0.6, 0.0, -0.8)] {
        let (mut stands, mut fells) = (1.8, 4.0);
        for _ in 0..5 {
            let middle = (stands + fells) / 2.0;
            *(if falls(Person::new(), way * middle) { &mut fells } else { &mut stands }) = middle;
        }
        for rate in [30, 144] {
            let outcomes = [0.97 * stands, 1.03 * fells]
                .map(|speed| falls(Person { rate, ..Person::new() }, way * speed));
            assert_eq!(outcomes, [false, true], "{way} at {rate} Hz");
        }
    }
}

#[test]
fn thrown_any_distance_it_gets_up_where_it_lies_with_no_pop() {
    for velocity in [Vec3::NEG_Z * 4.0, vec3(12.0, 8.0, 0.0)] {
        let mut person = Person::new();
        person.shove(velocity);
        person.until(|phase| matches!(phase, BalancePhase::Down(_)));
        let lying = person.at(PELVIS);
        assert!(lying.length() > 0.3 * velocity.length() && lying.y < 0.3, "{lying}");
        for _ in 0..480 {
            let before = Vec::from_iter((PELVIS..20).map(|joint| person.at(joint)));
            person.step();
            let fastest = (PELVIS..20)
                .zip(before)
                .map(|(joint, was)| person.at(joint).distance(was) * 60.0)
                .fold(0.0, f32::max);
            assert!(fastest < 5.0, "{fastest} m/s");
        }
        assert_eq!(
            (person.state.phase(), &person.poses[0]),
            (BalancePhase::Steady, &person.rig.rest)
        );
        assert!(
            (person.at(PELVIS) - lying).with_y(0.0).length() < 0.6
                && person.to_world.translation.y.abs() < 1e-3
        );
    }
}

#[test]
fn it_knows_how_it_lies_and_picks_the_clip_that_starts_so() {
    let mut seen = Vec::new();
    for eighth in 0..16 {
        let mut person = Person::new();
        // Each clip faces its own way, somewhere else.
        let away =
            Affine3A::from_rotation_translation(Quat::from_rotation_y(2.0), vec3(5.0, 0.0, -3.0));
        let lying = |pitch| {
            away * Affine3A::from_rotation_translation(Quat::from_rotation_x(pitch), Vec3::Y * 0.13)
        };
        assert!(person.learn([lying(1.55), away]) && person.learn([lying(-1.55), away]));
        assert!(!person.learn([away, lying(1.55)]) && !person.learn([away; 2]));
        person.shove(
            Quat::from_rotation_y(eighth as f32 * 0.785)
                * Vec3::Z
                * if eighth < 8 { 4.0 } else { 1.0 },
        );
        person.state.knock_down();
        person.until(|phase| matches!(phase, BalancePhase::Down(_)));
        let belly = (person.poses[0][CHEST] * person.rig.rest[CHEST].inverse())
            .transform_vector3(Vec3::Z)
            .y;
        let (phase, place) = (person.state.phase(), person.at(PELVIS));
        person.until(|phase| phase == BalancePhase::GetUp);
        let clip = person.state.wanted_clip(&person.settings, Duration::ZERO).unwrap().0;
        if belly.abs() > 0.8 {
            assert_eq!(
                (phase, clip),
                if belly > 0.0 {
                    (BalancePhase::Down(Lying::Back), 1)
                } else {
                    (BalancePhase::Down(Lying::Front), 0)
                }
            );
            seen.push(clip);
        }
        person.until(|phase| phase == BalancePhase::Steady);
        assert!(person.at(PELVIS).distance(place) < 1.5);
    }
    assert!(seen.contains(&0) && seen.contains(&1), "{seen:?}");
}

#[test]
fn it_can_be_felled_on_its_way_up_and_stays_down_if_told_to() {
    let mut person = Person::new();
    person.state.knock_down();
    person.until(|phase| phase == BalancePhase::GetUp);
    person.run(2);
    assert_eq!(person.state.phase(), BalancePhase::GetUp);
    person.settings.gets_up = false;
    person.shove(Vec3::X * 1.5);
    let events = person.run(12);
    assert!(
        matches!(phases(&events)[..], [BalancePhase::Fall, .., BalancePhase::Down(_)]),
        "{events:?}"
    );
    assert!(events.contains(&BalanceEvent::Landed) && person.state.physical.is_asleep());
    person.settings.gets_up = true;
    assert_eq!(phases(&person.run(6)), [BalancePhase::GetUp, BalancePhase::Steady]);
}

#[test]
fn a_tense_body_keeps_its_head_up_and_a_limp_one_does_not() {
    let [limp, tense] = [0.0, 1.0].map(|tension| {
        let mut person = Person::new();
        person.settings = person.settings.with_tension(tension).with_gets_up(false);
        person.shove(Vec3::NEG_Z * 3.5);
        person.run(6);
        person.at(HEAD).y
    });
    assert!(limp < 0.25 && tense > limp + 0.05, "{limp} {tense}");
}

#[test]
fn it_falls_when_the_ground_ends() {
    let mut person = Person::new();
    person.shove(Vec3::Z * 1.5);
    (0..10).for_each(|_| _ = person.step());
    person.ground.0.y = -3.0;
    assert!(phases(&person.run(12)).starts_with(&[BalancePhase::Fall]));
    assert!(
        person.state.phase() == BalancePhase::Steady
            && (person.to_world.translation.y + 3.0).abs() < 0.03
    );
}

fn eventful(person: &mut Person, frames: std::ops::Range<u32>) {
    for frame in frames {
        match frame {
            5 => person.shove(Vec3::X * 1.5),
            60 => person.shove(Vec3::Z * 5.0),
            _ => {}
        }
        person.rate = 30 + frame * 7 % 40;
        person.step();
    }
}

#[test]
fn a_snapshot_of_any_phase_replays_and_no_step_allocates() {
    let (mut original, mut seen) = (Person::new(), Vec::new());
    for start in (0..540).step_by(20) {
        let mut copy = original.clone();
        #[cfg(feature = "serde")]
        {
            copy.state =
                serde_json::from_str(&serde_json::to_string(&original.state).unwrap()).unwrap();
        }
        copy.poses[2].fill(Affine3A::NAN);
        assert_eq!(
            allocation_counter::measure(|| eventful(&mut original, start..start + 20)).count_total,
            0
        );
        eventful(&mut copy, start..start + 20);
        assert_eq!((&copy.poses[0], copy.to_world), (&original.poses[0], original.to_world));
        seen.push(original.state.phase());
    }
    use BalancePhase::*;
    assert!([Stagger, Fall, GetUp, Steady].iter().all(|phase| seen.contains(phase)), "{seen:?}");
}

#[test]
fn centimetres_z_up_left_handed_stagger_alike_and_get_up() {
    let convert = Affine3A::from_mat3(Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::Y) * 100.0);
    let (mut metres, mut other) = (Person::new(), Person::in_space(convert));
    metres.shove(vec3(1.0, 0.0, -1.2));
    other.shove(vec3(1.0, -1.2, 0.0));
    for _ in 0..150 {
        assert_eq!(metres.step().events(), other.step().events());
        // The arms circle in the other order, since `up × forward` is now its right.
        assert!([PELVIS, ANKLES[0], ANKLES[1]].into_iter().all(|joint| {
            convert.transform_point3(metres.at(joint)).distance(other.at(joint)) < 0.5
        }));
    }
    other.shove(Vec3::X * 4.0);
    assert!(phases(&other.run(10)).ends_with(&[BalancePhase::GetUp, BalancePhase::Steady]));
}
