use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};
use std::time::Duration;

use ff_kinematics::glam::{Quat, Vec3, vec3};
use ff_kinematics::{Tracking, UpperBody, UpperBodySettings, UpperBodyState};
use proptest::prelude::*;

use crate::body::*;
use crate::rig::{config, vector};

const FRAME: Duration = Duration::from_micros(11_111);
const EYES: Vec3 = vec3(0.0, 1.63, 0.09);
const CHEST: Vec3 = vec3(0.0, 1.46, 0.0);
const SHOULDER: Vec3 = vec3(0.165, 1.46, 0.0);
const ARM: f32 = 0.875 - 0.33;

fn mirrored((at, turn): (Vec3, Quat)) -> (Vec3, Quat) {
    (at.with_x(-at.x), Quat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w))
}

/// Both hands alike, with the left one at `offset` from its shoulder.
pub(crate) fn holding(offset: Vec3, rotation: Quat) -> Tracking {
    let hand = (SHOULDER + offset, rotation);
    Tracking {
        head: (EYES, Quat::IDENTITY),
        left_hand: Some(hand),
        right_hand: Some(mirrored(hand)),
    }
}

pub(crate) fn mapped(tracking: Tracking, map: impl Fn((Vec3, Quat)) -> (Vec3, Quat)) -> Tracking {
    let Tracking { head, left_hand, right_hand } = tracking;
    Tracking { head: map(head), left_hand: left_hand.map(&map), right_hand: right_hand.map(&map) }
}

pub(crate) fn trackings() -> impl Strategy<Value = Tracking> {
    let tracked = |centre: Vec3, reach, turn| {
        (vector(reach), vector(turn))
            .prop_map(move |(at, turn)| (centre + at, Quat::from_scaled_axis(turn)))
    };
    let hand = |x| tracked(vec3(x, 1.3, 0.2), 0.5, 2.0).prop_map(Some);
    (tracked(EYES, 0.2, 0.8), hand(0.2), hand(-0.2))
        .prop_map(|(head, left_hand, right_hand)| Tracking { head, left_hand, right_hand })
}

fn step(state: &mut UpperBodyState, tracking: Tracking, time: Duration) -> UpperBody {
    state.step(&UpperBodySettings::default(), &tracking, time).unwrap()
}

pub(crate) fn solved(tracking: Tracking) -> UpperBody {
    step(&mut UpperBodyState::default(), tracking, FRAME)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn lengths_are_kept_limits_held_and_reachable_hands_reached(tracking in trackings()) {
        let body = solved(tracking);
        for arm in [body.left, body.right] {
            let (upper, lower) = (arm.elbow - arm.shoulder, arm.wrist - arm.elbow);
            prop_assert!((upper.length() - 0.52 * ARM).abs() + (lower.length() - 0.48 * ARM).abs() < 1e-5);
            prop_assert!((arm.clavicle.distance(arm.shoulder) - 0.9 * 0.165).abs() < 1e-5);
            prop_assert!((upper.angle_between(lower) - arm.elbow_bend).abs() < 2e-3);
            prop_assert!(arm.clavicle_angle <= FRAC_PI_4);
            let beyond = (arm.hand.unwrap().0.distance(arm.shoulder) - ARM).max(0.0);
            prop_assert!((arm.report.residual - beyond).abs() < 1e-5);
        }
    }

    #[test]
    fn left_and_right_mirror_exactly(frames in prop::collection::vec(trackings(), 3)) {
        let [mut state, mut other] = [(); 2].map(|()| UpperBodyState::default());
        for tracking in frames {
            let Tracking { head, left_hand, right_hand } = mapped(tracking, mirrored);
            let image = Tracking { head, left_hand: right_hand, right_hand: left_hand };
            let (body, image) = (step(&mut state, tracking, FRAME), step(&mut other, image, FRAME));
            for (arm, image) in [(body.left, image.right), (body.right, image.left)] {
                prop_assert_eq!(arm.elbow, image.elbow.with_x(-image.elbow.x));
                prop_assert_eq!(arm.elbow_swivel, image.elbow_swivel);
            }
        }
    }

    #[test]
    fn the_answer_moves_rigidly_across_the_floor(tracking in trackings(), yaw in -PI..PI, shift in vector(3.0)) {
        let (turn, shift) = (Quat::from_rotation_y(yaw), shift.with_y(0.0));
        let moved = solved(mapped(tracking, |(at, rotation)| (turn * at + shift, turn * rotation)));
        assert_near(moved.left.elbow, turn * solved(tracking).left.elbow + shift, 3e-4);
    }

    #[test]
    fn matches_in_centimetres_z_up_left_handed(tracking in trackings()) {
        let settings = UpperBodySettings::default().scaled(100.0).with_up(Vec3::Z).with_forward(Vec3::Y);
        let other = mapped(tracking, |(at, turn)| (converted(at), converted_rotation(turn)));
        let (found, expected) = (UpperBodyState::default().step(&settings, &other, FRAME)?, solved(tracking));
        assert_near(found.left.elbow, converted(expected.left.elbow), 0.03);
        assert_near(found.right.elbow, converted(expected.right.elbow), 0.03);
        prop_assert!(angle(found.chest_rotation.inverse() * converted_rotation(expected.chest_rotation)) < 1e-4);
    }
}

#[test]
fn the_shoulders_sit_behind_and_below_the_head_even_as_it_nods() {
    let mut tracking = holding(vec3(0.0, -0.2, 0.2), Quat::IDENTITY);
    let body = solved(tracking);
    assert_near(body.left.shoulder, SHOULDER, 1e-6);
    assert!((body.shoulder_height - 1.46).abs() < 1e-6);

    let (neck, nod) = (Vec3::Y * 1.55, Quat::from_rotation_x(FRAC_PI_2));
    tracking.head = (neck + nod * (EYES - neck), nod);
    assert_near(solved(tracking).chest, CHEST, 0.02);
    assert!(solved(tracking).shoulder_yaw.abs() < 1e-6);
}

#[test]
fn the_yaw_is_30_percent_the_heads_and_70_percent_the_hands() {
    let turn = Quat::from_rotation_y(1.0);
    for offset in [vec3(0.0, 0.0, 0.5), vec3(0.5, 0.0, 0.0), vec3(0.05, -0.5, 0.0)] {
        let still = holding(offset, Quat::IDENTITY);
        let turned = mapped(still, |(at, rotation)| (turn * at, turn * rotation));
        assert!((solved(Tracking { head: turned.head, ..still }).shoulder_yaw - 0.3).abs() < 1e-4);
        assert!((solved(Tracking { head: still.head, ..turned }).shoulder_yaw - 0.7).abs() < 1e-4);
    }
}

#[test]
fn hands_crossed_or_behind_the_back_do_not_turn_the_shoulders_round() {
    for offset in [vec3(-0.35, -0.1, 0.15), vec3(-0.12, -0.45, -0.25)] {
        let mut tracking = holding(offset, Quat::IDENTITY);
        tracking.left_hand.as_mut().unwrap().0.x += 0.02;
        assert!(solved(tracking).shoulder_yaw.abs() < 0.05);
    }
}

#[test]
fn clavicles_follow_long_reaches_up_to_45_degrees() {
    let reach = |offset| solved(holding(offset, Quat::IDENTITY)).left;
    assert_eq!(reach(Vec3::Z * 0.3).clavicle_angle, 0.0);
    assert!(reach(Vec3::Z * 0.57).report.arrived);
    assert!(reach(Vec3::Y * 0.55).shoulder.y > SHOULDER.y + 0.03);
    let far = reach(Vec3::Z * 5.0);
    assert!(((far.shoulder - far.clavicle).angle_between(Vec3::X) - FRAC_PI_4).abs() < 1e-3);
    assert!(!far.report.arrived && far.elbow_bend < 1e-3);
}

#[test]
fn the_elbow_lifts_as_the_thumb_rolls_down_and_points_back_when_the_arm_hangs() {
    let rolled = |roll| solved(holding(Vec3::Z * 0.35, Quat::from_rotation_z(roll))).left;
    let [palm_up, thumb_up, palm_down, thumb_down] = [-PI, -FRAC_PI_2, 0.0, FRAC_PI_2].map(rolled);
    assert!(palm_up.elbow_direction.y < -0.95 && thumb_up.elbow_direction.y < -0.9);
    assert!(thumb_up.elbow_swivel + 0.4 < palm_down.elbow_swivel);
    assert!(palm_down.elbow_swivel + 0.4 < thumb_down.elbow_swivel);
    assert!(thumb_down.elbow_direction.x > 0.9);

    let by_the_side = Quat::from_rotation_x(FRAC_PI_2) * Quat::from_rotation_z(-FRAC_PI_2);
    assert!(solved(holding(vec3(0.03, -0.5, 0.0), by_the_side)).left.elbow_direction.z < -0.9);
}

#[test]
fn the_elbow_never_flips_as_the_hand_circles_the_shoulder_or_spins() {
    for seed in 1..40 {
        let (axis, mut state) = (scatter(seed).normalize(), UpperBodyState::default());
        let bodies: Vec<_> = (0..360)
            .map(|frame| Quat::from_axis_angle(axis, frame as f32 * TAU / 360.0))
            .map(|turn| holding(turn * axis.any_orthonormal_vector() * 0.35, turn * turn))
            .map(|tracking| step(&mut state, tracking, FRAME).left)
            .collect();
        assert!(bodies.windows(2).all(|pair| pair[0].elbow.distance(pair[1].elbow) < 0.03));
    }
}

#[test]
fn swivel_eases_by_its_half_life_at_any_frame_rate_until_a_reset() {
    let [from, to] = [0.0, 0.8].map(|roll| holding(Vec3::Z * 0.35, Quat::from_rotation_z(roll)));
    let halfway = 0.5 * (solved(from).left.elbow_swivel + solved(to).left.elbow_swivel);
    for steps in [1, 3, 10] {
        let mut state = UpperBodyState::default();
        step(&mut state, from, FRAME);
        let last = (0..steps).map(|_| step(&mut state, to, Duration::from_millis(30) / steps));
        assert!((last.fold(0.0, |_, body| body.left.elbow_swivel) - halfway).abs() < 1e-4);
        state.reset();
        assert_eq!(step(&mut state, to, FRAME), solved(to));
    }
}

#[test]
fn a_hand_at_the_shoulder_folds_the_arm_and_no_hand_lets_it_hang() {
    let folded = solved(holding(Vec3::ZERO, Quat::IDENTITY)).left;
    assert!(folded.elbow_bend > 3.1 && folded.elbow.is_finite());
    let body = solved(Tracking { left_hand: None, ..holding(Vec3::Z * 0.3, Quat::IDENTITY) });
    assert!(
        body.left.wrist.y < 0.95 && body.left.report.iterations == 0 && body.right.report.arrived
    );
}

#[test]
fn a_snapshot_replays_and_no_step_allocates() {
    let frame = |seed| holding(scatter(seed) * 0.3, Quat::from_scaled_axis(scatter(seed + 50)));
    let mut state = UpperBodyState::default();
    let counted =
        allocation_counter::measure(|| step(&mut state, frame(1), FRAME).debug_lines(|_, _, _| {}));
    assert_eq!(counted.count_total, 0);
    #[cfg(not(feature = "serde"))]
    let mut restored = state.clone();
    #[cfg(feature = "serde")]
    let mut restored = serde_json::from_str(&serde_json::to_string(&state).unwrap()).unwrap();
    for seed in 2..9 {
        assert_eq!(step(&mut state, frame(seed), FRAME), step(&mut restored, frame(seed), FRAME));
    }
}

#[test]
fn lines_join_clavicles_arms_and_hands() {
    let (body, mut lines) = (solved(holding(Vec3::Z * 0.3, Quat::IDENTITY)), Vec::new());
    body.debug_lines(|from, to, _| lines.push([from, to]));
    for arm in [body.left, body.right] {
        let (hand, _) = arm.hand.unwrap();
        let bones = [arm.clavicle, arm.shoulder, arm.elbow, arm.wrist];
        assert!(bones.windows(2).all(|bone| lines.iter().any(|line| line == bone)));
        assert!(lines.iter().any(|&[from, to]| from == hand && to.z > hand.z + 0.1));
    }
}

#[test]
fn nan_is_named_and_huge_input_is_survived() {
    let (good, settings) = (holding(Vec3::Z * 0.3, Quat::IDENTITY), UpperBodySettings::default());
    let mut state = UpperBodyState::default();
    let mut fault =
        |settings, tracking, name| assert_names(state.step(&settings, &tracking, FRAME), name);
    fault(settings, Tracking { head: (Vec3::NAN, Quat::IDENTITY), ..good }, "`head`");
    fault(settings, Tracking { right_hand: Some((Vec3::X, Quat::NAN)), ..good }, "`right_hand`");
    fault(settings.with_height(f32::NAN), good, "`height`");
    fault(settings.with_shoulder_width(1.0), good, "`shoulder_width`");
    fault(settings.with_left(Vec3::Y), good, "`left`");
    assert_eq!(state, UpperBodyState::default());

    assert!(
        step(&mut state, holding(Vec3::splat(9e14), Quat::IDENTITY), Duration::MAX)
            .left
            .elbow
            .is_finite()
    );
    assert_near(
        step(&mut state, good, Duration::from_secs(1)).left.elbow,
        solved(good).left.elbow,
        1e-5,
    );
}
