//! Limbs, look-at, feet and the upper body. Their assets are built from wild input too.

use ff_kinematics::*;

use super::*;
use crate::body::*;

/// A hierarchy and a rest pose.
fn wild_rest(wild: &mut Wild, good: &Rig) -> (Vec<i16>, Vec<Affine3A>) {
    let rig = wild.pose(good);
    (rig.parents.clone(), wild.list(&rig.model(), Wild::transform))
}

#[test]
fn limbs() {
    let good = Rig::animal(1);
    trials(2000, |wild| {
        let ((parents, rest), bend) = (wild_rest(wild, &good), wild.vector(Vec3::Z));
        let [a, b, c, d] = PAWS[0].map(|joint| wild.index(joint));
        let limb = match wild.below(2) {
            0 => Limb::two_bone(&parents, &rest, [a, b, d], bend),
            _ => Limb::digitigrade(&parents, &rest, [a, b, c, d], bend),
        };
        let limb = limb.unwrap_or_else(|_| good.limb(&PAWS[0], Vec3::Z));
        let mut goal = LimbGoal::at(wild.near(Vec3::ZERO));
        goal = goal.with_twist(wild.number(0.1)).with_softness(wild.number(0.03));
        goal.pole = Some(wild.near(Vec3::Z)).filter(|_| wild.below(2) == 0);
        goal.rotation = Some(wild.turn()).filter(|_| wild.below(2) == 0);
        let weight = wild.weight();
        wild.solve(&good, |pose| limb.solve(&goal, weight, pose))
    });
}

#[test]
fn look_at() {
    let (good, joints) = (Rig::person(1), [SPINE[1], NECK, HEAD]);
    let usual = LookAt::new(&good.parents, &good.model(), &joints, &LookAtSettings::default());
    trials(2000, |wild| {
        let settings = LookAtSettings::default()
            .with_forward(wild.vector(Vec3::Z))
            .with_up(wild.vector(Vec3::Y))
            .with_eye_offset(wild.vector(Vec3::Z * 0.1))
            .with_max_yaw(wild.number(1.4))
            .with_max_pitch_up(wild.number(0.9))
            .with_max_pitch_down(wild.number(1.0));
        let (parents, rest) = wild_rest(wild, &good);
        let look_at = LookAt::new(&parents, &rest, &wild.list(&joints, Wild::index), &settings)
            .and_then(|chain| chain.with_joint(NECK, wild.number(2.0), wild.number(0.3)));
        let look_at = look_at.or(usual.clone()).unwrap();
        let (target, weight) = (wild.near(Vec3::Y * 1.6), wild.weight());
        wild.solve(&good, |pose| look_at.solve(Some(target), weight, pose))
    });
}

fn wild_feet_settings(wild: &mut Wild) -> FeetSettings {
    let mut settings = FeetSettings::default();
    (settings.up, settings.forward) = (wild.vector(Vec3::Y), wild.vector(Vec3::Z));
    for setting in [
        &mut settings.floor,
        &mut settings.max_step,
        &mut settings.max_pelvis_shift,
        &mut settings.pelvis_pitch,
        &mut settings.pelvis_roll,
        &mut settings.max_pelvis_tilt,
        &mut settings.max_slope,
        &mut settings.max_lock_distance,
        &mut settings.max_lock_twist,
        &mut settings.release_half_life,
        &mut settings.ground_half_life,
        &mut settings.softness,
    ] {
        *setting = wild.number(*setting);
    }
    settings
}

#[test]
fn feet() {
    let good = Rig::person(1);
    let legs = LEGS.map(|leg| good.limb(&leg, Vec3::Z));
    let usual = Feet::new(&good.parents, &good.model(), PELVIS, &legs, &FeetSettings::default());
    let usual = usual.unwrap();
    trials(600, |wild| {
        let ((parents, rest), settings) = (wild_rest(wild, &good), wild_feet_settings(wild));
        let feet = Feet::new(&parents, &rest, PELVIS, &wild.resized(legs.to_vec()), &settings)
            .and_then(|feet| feet.with_toes(&parents, &rest, &wild.list(&TOES, Wild::index)));
        let (feet, mut state, mut is_ok) =
            (feet.unwrap_or(usual.clone()), FeetState::default(), false);
        for _ in 0..4 {
            let hit = |wild: &mut Wild, _| Some((wild.near(Vec3::ZERO), wild.near(Vec3::Y)));
            let contacts = vec![true, wild.below(2) == 0];
            let (hits, contacts) = (wild.list(&[None; 2], hit), wild.resized(contacts));
            let input = FeetInput::default().with_hits(&hits).with_contacts(&contacts);
            let (input, weight, time) =
                (input.with_motion(wild.motion()), wild.weight(), wild.time());
            is_ok = wild.solve(&good, |pose| {
                let probes = state.probes(&feet, input.motion, pose);
                assert!(probes.into_iter().flatten().all(Vec3::is_finite));
                guarded(&mut state, |state| state.step(&feet, &input, weight, time, pose))
            });
            assert_finite(&state);
            if wild.strikes() {
                state.teleport();
            }
        }

        // No foot is flung at once, and after a second nothing is left.
        for (time, most) in [(FRAME, 1.5), (FRAME * 60, 1e-3)] {
            let mut posed = good.clone();
            posed.solve(|pose| state.step(&usual, &FeetInput::default(), 1.0, time, pose)).unwrap();
            TOES.into_iter().for_each(|toe| assert_near(posed.at(toe), good.at(toe), most));
        }
        is_ok
    });
}

fn wild_build(wild: &mut Wild) -> UpperBodySettings {
    let mut settings = UpperBodySettings::default().scaled(wild.number(1.0));
    for axis in [&mut settings.up, &mut settings.forward, &mut settings.left] {
        *axis = wild.vector(*axis);
    }
    for setting in [
        &mut settings.height,
        &mut settings.shoulder_width,
        &mut settings.shoulders_behind,
        &mut settings.shoulders_below,
        &mut settings.hands_share,
        &mut settings.max_clavicle_angle,
        &mut settings.max_lean,
        &mut settings.swivel_half_life,
        &mut settings.max_swivel_speed,
    ] {
        *setting = wild.number(*setting);
    }
    settings
}

#[test]
fn the_upper_body_and_its_rig() {
    let (good, settings) = (Rig::person(1), UpperBodySettings::default());
    let [left_arm, right_arm] = [&ARMS[0][..], &ARMS[1]];
    let (pelvis, head) = (Some(PELVIS), Some(HEAD));
    let joints = UpperBodyJoints { pelvis, spine: &SPINE, head, left_arm, right_arm };
    let usual = UpperBodyRig::new(&good.parents, &good.model(), &joints, &settings).unwrap();
    let [head, hand] = [Vec3::Y * 1.6, Vec3::new(0.2, 1.2, 0.3)].map(|at| (at, Quat::IDENTITY));
    let calm = Tracking { head, left_hand: Some(hand), right_hand: None };
    let settled = UpperBodyState::default().step(&settings, &calm, FRAME).unwrap();
    trials(1000, |wild| {
        let (mut state, mut body) = (UpperBodyState::default(), settled);
        for _ in 0..3 {
            let [head, left, right] =
                [head, hand, hand].map(|(at, _)| (wild.near(at), wild.turn()));
            let right_hand = Some(right).filter(|_| !wild.strikes());
            let tracking = Tracking { head, left_hand: Some(left), right_hand };
            let (settings, time) = (wild_build(wild), wild.time());
            body =
                guarded(&mut state, |state| state.step(&settings, &tracking, time)).unwrap_or(body);
            assert_finite(&(&state, body));
            body.debug_lines(|from, to, _| assert!((from + to).is_finite()));
        }
        assert_finite(&state.step(&settings, &calm, FRAME).unwrap());
        let recovered = state.step(&settings, &calm, FRAME * 60).unwrap();
        assert_near(recovered.left.elbow, settled.left.elbow, 1e-4);
        assert_near(recovered.right.elbow, settled.right.elbow, 1e-4);

        let (parents, rest) = wild_rest(wild, &good);
        let spine = wild.list(&SPINE, Wild::index);
        let joints =
            UpperBodyJoints { spine: &spine, left_arm: &wild.resized(left_arm.to_vec()), ..joints };
        let avatar = UpperBodyRig::new(&parents, &rest, &joints, &settings)
            .and_then(|avatar| avatar.with_neutral_hands(wild.turn(), wild.turn()));
        let avatar = avatar.unwrap_or(usual.clone());
        // Its fields are public.
        (body.chest, body.shoulder_yaw) = (wild.vector(body.chest), wild.number(body.shoulder_yaw));
        body.chest_rotation = wild.rotation(body.chest_rotation);
        body.head.1 = wild.rotation(body.head.1);
        body.left.elbow_direction = wild.vector(body.left.elbow_direction);
        body.left.hand = body.left.hand.map(|(at, turn)| (wild.vector(at), wild.rotation(turn)));
        let weight = wild.weight();
        wild.solve(&good, |pose| avatar.solve(&body, weight, pose))
    });
}
