//! The cat and the whole cast, shoved from eight directions at the kit's defaults.

use std::f32::consts::FRAC_PI_4;
use std::path::Path;
use std::time::Duration;

use ff_kinematics::physical::{BalanceEvent, BalancePhase};
use ff_kinematics::{FeetInput, FeetState};
use furfiend_kit::{Balancer, Character, ClipFile, Controls, Model};
use glam::{Affine3A, Quat, Vec3, vec3};
use rayon::prelude::*;
use xtask::demo::cat;
use xtask::support::data;

use super::measure::{Faults, SkinGauge};

const RATE: u32 = 60;

#[derive(Clone, Copy, Default)]
struct Shove {
    speed: f32,
    eighth: u32,
    is_limp: bool,
    /// The speed that it is steered at.
    walk: f32,
    /// The ground's rise for each unit along the world's X.
    slope: f32,
}

#[derive(Debug, Default)]
struct Outcome {
    footsteps: usize,
    fell: bool,
    /// Seconds until it was steady again.
    recovery: Option<f32>,
    /// The mean speed of the planted feet that are on the ground, in hip heights a second.
    slide: f32,
    /// The furthest that a planted ankle is from its height over the ground, in hip heights.
    hover: f32,
    crossed: bool,
    /// The largest move of a joint at a change of phase, over the largest in the four frames either side.
    jump: f32,
    /// From where it lay to where it stood, in sizes.
    strayed: f32,
    /// As the head first meets the ground, in metres a second for hips 1 m high. Zero if it never does.
    head_speed: f32,
    skin: Faults,
}

fn shove(model: &Model, shove: Shove) -> Outcome {
    let (anatomy, balance, mut gauge) =
        (model.anatomy(), &model.balancing().unwrap().balance, SkinGauge::new(model));
    let (floor, height, ragdoll) =
        (gauge.floor, balance.hip_height(), model.ragdoll().unwrap().view());
    let (mut character, mut outcome) = (Character::bare(model, 1).unwrap(), Outcome::default());
    character.balancer.insert(Balancer::new(model).unwrap()).settings.brace =
        f32::from(!shove.is_limp);
    if shove.walk > 0.0 {
        character.start_steering(model).unwrap();
    }
    let mut feet = (shove.slope != 0.0).then(|| (model.feet().unwrap(), FeetState::default()));
    let ankles =
        Vec::from_iter(model.legs().unwrap().iter().map(|leg| *leg.joints().last().unwrap()));
    let head = &ragdoll.bodies()[anatomy.head.and_then(|head| ragdoll.body_of(head)).unwrap_or(0)];
    let body = Vec::from_iter(
        model.skin.pose_indices().iter().copied().filter(|&it| model.is_below(it, anatomy.root)),
    );
    let (start, time_step) =
        (if shove.walk > 0.0 { 100 } else { 20 }, Duration::from_secs(1) / RATE);
    let over_ground = |point: Vec3| point.y - floor - shove.slope * point.x;
    let (mut frames, mut changes, mut slides) =
        (Vec::<Vec<Affine3A>>::new(), Vec::new(), Vec::new());
    let (mut was_planted, mut lay, mut standing) = (vec![false; ankles.len()], None, Vec::new());

    for frame in 0..(start + 11 * RATE) as usize {
        let back = character.root().unwrap().to_affine().inverse();
        let ground = (
            back.transform_point3(Vec3::Y * floor),
            back.transform_vector3(vec3(-shove.slope, 1.0, 0.0)),
        );
        let controls = Controls::default()
            .with_ground(Some(ground))
            .with_velocity(anatomy.forward * shove.walk);
        if frame == start as usize {
            let way = Quat::from_rotation_y(shove.eighth as f32 * FRAC_PI_4) * anatomy.forward;
            character.shove(model, way * shove.speed).unwrap();
        }
        character.animate(model, &controls, time_step).unwrap();
        if let Some((feet, state)) = &mut feet {
            let mut pose = character.ik_pose(model).unwrap();
            let under = |probe: Vec3| {
                Some((probe - Vec3::Y * (probe - ground.0).dot(ground.1) / ground.1.y, ground.1))
            };
            let hits =
                Vec::from_iter(state.probes(feet, Affine3A::IDENTITY, &pose).unwrap().map(under));
            state
                .step(feet, &FeetInput::default().with_hits(&hits), 1.0, time_step, &mut pose)
                .unwrap();
        }
        character.simulate_physics(model, &controls, time_step).unwrap();
        character.swing(model, &controls, time_step).unwrap();

        let (root, balancer) =
            (character.root().unwrap().to_affine(), character.balancer.as_ref().unwrap());
        frames.push(character.model_pose.iter().map(|&joint| root * joint).collect());
        let (phase, at) = (balancer.state.phase(), |frame: usize, joint: usize| {
            Vec3::from(frames[frame][joint].translation)
        });
        let seconds = (frame as f32 - start as f32) / RATE as f32;
        for event in balancer.last_step().events() {
            match event {
                BalanceEvent::Footstep(_) => outcome.footsteps += 1,
                // The blow itself is a jump.
                BalanceEvent::Entered(_) if seconds > 0.06 => changes.push(frame),
                _ => {}
            }
        }
        outcome.fell |= phase == BalancePhase::Fall;
        lay = matches!(phase, BalancePhase::Down(_)).then(|| at(frame, anatomy.root)).or(lay);
        outcome.recovery = outcome
            .recovery
            .or(Some(seconds))
            .filter(|_| phase == BalancePhase::Steady && seconds > 0.0);
        if seconds < 0.0 {
            let resting = |&ankle: &usize| model.rest[ankle].translation.y - floor;
            standing = ankles
                .iter()
                .map(|it| if shove.walk > 0.0 { resting(it) } else { over_ground(at(frame, *it)) })
                .collect();
            continue;
        }
        for (leg, &ankle) in ankles.iter().enumerate() {
            let is_own = phase == BalancePhase::Stagger
                || (phase == BalancePhase::Flinch && shove.walk == 0.0);
            let is_planted = is_own && balancer.state.is_planted(balance, leg);
            if std::mem::replace(&mut was_planted[leg], is_planted) && is_planted {
                let lift = (over_ground(at(frame, ankle)) - standing[leg]) / height;
                outcome.hover = outcome.hover.max(lift.abs());
                let speed = (at(frame, ankle) - at(frame - 1, ankle)).with_y(0.0).length()
                    * RATE as f32
                    / height;
                slides.extend((lift < 0.02).then_some(speed));
            }
        }
        let apart = |pose: &[Affine3A], pair: &[usize]| {
            (pose[pair[0]].translation - pose[pair[1]].translation).dot(anatomy.left.into())
        };
        let crosses =
            |pair: &[usize]| apart(&character.model_pose, pair) * apart(&model.rest, pair) < 0.0;
        outcome.crossed |= phase == BalancePhase::Stagger && ankles.chunks_exact(2).any(crosses);

        let of_head = |frame: usize, point| {
            (frames[frame][head.joint] * model.rest[head.joint].inverse()).transform_point3(point)
        };
        if outcome.fell
            && outcome.head_speed == 0.0
            && lay.is_none()
            && head.hull().any(|it| over_ground(of_head(frame, it)) < 0.01 * model.size)
        {
            let moves = (frame - 2..=frame)
                .map(|it| of_head(it, head.centre()).distance(of_head(it - 1, head.centre())));
            outcome.head_speed =
                moves.fold(0.0, f32::max) * RATE as f32 / (model.metre * height).sqrt();
        }
        if frame % 6 == 0 && !shove.is_limp && shove.speed > 1.0 {
            gauge.look(&frames[frame], over_ground, &mut outcome.skin);
        }
        if outcome.recovery.is_some_and(|since| seconds > since + 0.2)
            || (shove.is_limp && (outcome.head_speed > 0.0 || lay.is_some()))
        {
            outcome.strayed = lay.map_or(0.0, |lay: Vec3| {
                (at(frame, anatomy.root) - lay).with_y(0.0).length() / model.size
            });
            break;
        }
    }
    outcome.slide = slides.iter().sum::<f32>() / slides.len().max(1) as f32;
    let moved = |frame: usize| {
        let pair = frames.get(frame - 1..=frame).unwrap_or(&frames[..0]);
        pair.windows(2)
            .flat_map(|it| {
                body.iter()
                    .map(|&joint| it[0][joint].translation.distance(it[1][joint].translation))
            })
            .fold(0.0, f32::max)
    };
    for frame in changes {
        let around = (frame - 4..frame).chain(frame + 2..frame + 6).map(moved).fold(0.0, f32::max);
        outcome.jump =
            outcome.jump.max(moved(frame).max(moved(frame + 1)) / (around + 1e-3 * model.size));
    }
    outcome
}

fn open(path: &Path) -> Model {
    let mut model = if path == Path::new("cat") {
        cat::build(None).unwrap()
    } else {
        Model::open(path).unwrap()
    };
    model.fit_balance().unwrap();
    model
}

fn around(model: &Model, like: Shove) -> Vec<Outcome> {
    (0..8).map(|eighth| shove(model, Shove { eighth, ..like })).collect()
}

fn is_sound(outcome: &Outcome) -> bool {
    let Faults { edge_growth, below_floor, knee_degrees, .. } = outcome.skin;
    edge_growth <= 0.1
        && below_floor <= 0.03
        && knee_degrees <= 10.0
        && outcome.jump < 1.3
        && !outcome.crossed
}

fn gets_up(outcome: &Outcome) -> bool {
    outcome.fell && outcome.recovery.is_some_and(|it| it < 10.0) && outcome.strayed < 0.6
}

#[test]
fn each_flinches_staggers_or_falls_and_gets_up_by_the_push() {
    // Copies of one model in other encodings would only take time. The one with no legs has its own test.
    let is_copy = |path: &Path| {
        ["meshopt", "draco", "plain", ".fbx"].iter().any(|it| path.to_string_lossy().contains(it))
    };
    let paths = Vec::from_iter(
        super::cast().into_iter().filter(|path| !is_copy(path)).chain(["cat".into()]),
    );
    let head_speeds = paths.par_iter().map(|path| {
        let (model, push) = (open(path), |speed| Shove { speed, ..Shove::default() });
        let pushes = [0.2, 1.0, 1.8].map(|speed| (speed, around(&model, push(speed))));
        for (speed, outcome) in
            pushes.iter().flat_map(|(speed, all)| all.iter().map(|it| (*speed, it)))
        {
            let stays_up = !outcome.fell
                && outcome.recovery.is_some_and(|it| it < 3.0)
                && (outcome.footsteps > 0) == (speed > 0.5);
            assert!(
                stays_up && outcome.slide < 0.02 && is_sound(outcome),
                "{path:?} at {speed}: {outcome:?}"
            );
        }
        let falls = [false, true].map(|is_limp| around(&model, Shove { is_limp, ..push(4.0) }));
        falls[0].iter().for_each(|it| assert!(gets_up(it) && is_sound(it), "{path:?}: {it:?}"));
        let worst = |of: fn(&Outcome) -> f32| {
            falls[0].iter().chain(pushes.iter().flat_map(|it| &it.1)).map(of).fold(0.0, f32::max)
        };
        let speeds =
            falls.each_ref().map(|all| all.iter().map(|it| it.head_speed / 8.0).sum::<f32>());
        let figures = [
            worst(|it| it.recovery.unwrap()),
            worst(|it| it.slide),
            worst(|it| it.jump),
            worst(|it| it.skin.edge_growth),
            worst(|it| it.skin.below_floor),
            worst(|it| it.skin.knee_degrees),
        ];
        println!(
            "{:?}: head {speeds:.1?}; time, slide, jump, edge, floor, knee {figures:.3?}",
            path.file_name().unwrap()
        );
        glam::Vec2::from(speeds)
    });
    let [braced, limp] = head_speeds.sum::<glam::Vec2>().to_array();
    println!("bracing takes {:.0}% off the head's speed", 100.0 * (1.0 - braced / limp));
    assert!(braced < 0.7 * limp);
}

#[test]
fn a_body_with_no_legs_skids_and_rights_itself() {
    let Some(path) = data::for_test("characters/fbx/maya_game_sausage_7500_binary_combined.fbx")
    else {
        return;
    };
    let model = open(&path);
    for outcome in around(&model, Shove { speed: 1.0, ..Shove::default() }) {
        assert!(
            !outcome.fell && outcome.footsteps == 0 && outcome.recovery.is_some_and(|it| it < 3.0),
            "{outcome:?}"
        );
    }
    for outcome in around(&model, Shove { speed: 4.0, ..Shove::default() }) {
        assert!(gets_up(&outcome) && outcome.skin.below_floor < 0.03, "{outcome:?}");
    }
}

#[test]
fn they_catch_themselves_on_a_slope_and_in_their_stride() {
    let files = [
        "characters/animals/q_Wolf.glb",
        "characters/people/ual/AnimationLibrary_Godot_Standard.gltf",
        "gltf/Fox.glb",
    ];
    Vec::from_iter(files.into_iter().filter_map(data::for_test)).par_iter().for_each(|path| {
        let mut model = open(path);
        model.pick_loops().unwrap();
        let walk = model.loops().unwrap().gaits().gaits()[0].speed;
        for like in [Shove { slope: 0.3, ..Shove::default() }, Shove { walk, ..Shove::default() }] {
            for outcome in around(&model, Shove { speed: 1.0, ..like }) {
                let is_caught = !outcome.fell
                    && outcome.footsteps > 0
                    && outcome.recovery.is_some_and(|it| it < 3.0);
                assert!(
                    is_caught && outcome.slide < 0.02 && (like.walk > 0.0 || outcome.hover < 0.01),
                    "{path:?}: {outcome:?}"
                );
            }
            for outcome in [1, 6].map(|eighth| shove(&model, Shove { speed: 4.0, eighth, ..like }))
            {
                assert!(
                    gets_up(&outcome) && outcome.skin.below_floor < 0.03 && outcome.jump < 1.3,
                    "{path:?}: {outcome:?}"
                );
            }
        }
    });
}

#[test]
fn people_get_up_by_their_own_clips_and_by_anothers() {
    let Some(folder) = data::for_test("characters") else { return };
    let clips = ["facedown", "faceup"].map(|it| {
        ClipFile::open(folder.join(format!("get-up/getup_{it}.bvh")), &Default::default(), None)
            .unwrap()
    });
    [("kaykit_Rogue.glb", vec!["Lie_StandUp"]), ("valid_F.glb", vec![]), ("Godette.vrm", vec![])]
        .par_iter()
        .for_each(|(file, own)| {
            let mut model = Model::open(folder.join("people").join(file)).unwrap();
            let adopted = Vec::from_iter(clips.iter().flat_map(|file| model.adopt(file).unwrap()));
            model.clips.extend(adopted);
            model.fit_balance().unwrap();
            let names = Vec::from_iter(
                model.balancing().unwrap().clips.iter().map(|&clip| model.clips[clip].name()),
            );
            assert_eq!(names, [&own[..], &["getup_facedown", "getup_faceup"]].concat());
            for outcome in [0, 2, 4]
                .map(|eighth| shove(&model, Shove { speed: 4.0, eighth, ..Shove::default() }))
            {
                assert!(gets_up(&outcome) && is_sound(&outcome), "{file}: {outcome:?}");
            }
        });
}

#[test]
fn a_saved_shove_has_its_travel_and_its_flags_are_refused_elsewhere() {
    let folder = tempfile::tempdir().unwrap();
    let render = |flags: &str| {
        super::commands::xtask(
            folder.path(),
            &format!("render {flags} --frames 16 --fps 5 --size 16x9 --no-fur --save"),
            "cat.glb".as_ref(),
        )
    };
    assert!(render("--scene hit --push 1").unwrap_err().contains("--scene shove"));
    render("--scene shove --push 1.5 --direction 90").unwrap();
    let cat = Model::open(folder.path().join("cat.glb")).unwrap();
    let [first, before, last] = [0, 999, 2999].map(|milliseconds| {
        let (mut character, controls) =
            (Character::bare(&cat, 1).unwrap(), Controls::default().with_idle(false));
        character
            .animate(&cat, &controls.with_clip(Some(0)), Duration::from_millis(milliseconds))
            .unwrap();
        Vec3::from(character.model_pose[cat.anatomy().hips].translation)
    });
    assert!(
        before.distance(first) < 0.03 && (last - first).x > 0.25 && (last - first).z.abs() < 0.1,
        "{first} {last}"
    );
}
