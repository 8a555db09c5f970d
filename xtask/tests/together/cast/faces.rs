//! Blinks, gaze, and where the usual coat does not grow.

use std::time::Duration;

use ff_rig::JointKind;
use furfiend_kit::{Character, Controls, Growth, Model};
use glam::Vec3;
use xtask::support::data;

const FRAME: Duration = Duration::from_millis(20);

fn open(file: &str) -> Option<Model> {
    Some(Model::open(data::for_test(&format!("characters/people/{file}"))?).unwrap())
}

#[test]
fn people_blink_by_morph_targets_or_by_lids() {
    for file in ["Godette.vrm", "valid_F.glb", "rocketbox_Female_01.glb"] {
        let Some(model) = open(file) else { return };
        let (mut character, mut shut) = (Character::bare(&model, 1).unwrap(), [0f32; 2]);
        let blinks =
            Vec::from_iter(model.face.iter().filter(|it| it.motion.is_blink()).map(|it| it.morph));
        for _ in 0..500 {
            character.animate(&model, &Controls::default(), FRAME).unwrap();
            for (side, shut) in shut.iter_mut().enumerate() {
                let turn = |lid: usize| {
                    character.pose.rotations[lid]
                        .angle_between(model.skeleton.rest().rotations[lid])
                        / 0.8
                };
                *shut = shut.max(
                    model.anatomy().lids[side]
                        .map_or_else(|| character.morph_weights[blinks[side]], turn),
                );
            }
        }
        assert!(shut.iter().all(|most| (0.95..1.01).contains(most)), "{file}: {shut:?}");
    }
}

#[test]
fn the_eyes_reach_a_target_first_and_come_back_as_the_head_arrives() {
    let Some(model) = open("valid_F.glb") else { return };
    let (head, eye) = (model.anatomy().head.unwrap(), model.anatomy().eyes[0].unwrap());
    let target = Vec3::from(model.rest[eye].translation) + Vec3::new(1.0, 0.0, 2.0);
    let (mut character, still) =
        (Character::bare(&model, 1).unwrap(), Controls::default().with_idle(false));
    character.step(&model, &still, FRAME).unwrap();
    let mut misses_after = |frames| {
        (0..frames).for_each(|_| {
            character.step(&model, &still.with_look_at(Some(target)), FRAME).unwrap()
        });
        [eye, head].map(|joint| {
            let faces = (character.model_pose[joint] * model.rest[joint].inverse())
                .transform_vector3(Vec3::Z);
            faces.angle_between(target - Vec3::from(character.model_pose[joint].translation))
        })
    };
    let (early, late) = (misses_after(7), misses_after(100));
    assert!(early[0] < 0.05 && early[1] > 0.25, "{early:?}");
    assert!(late[0] < 0.01 && late[1] < 0.01, "{late:?}");
}

#[test]
fn the_usual_coat_leaves_weapons_hair_and_eyes_bare() {
    for file in ["kaykit_Rogue.glb", "Godette.vrm", "valid_F.glb"] {
        let Some(mut model) = open(file) else { return };
        model.grow_fur(Growth::new(0.05, 1)).unwrap();
        let (anatomy, groom) = (model.anatomy(), model.coats[0].groom.view());
        let is_bare = |joint| {
            matches!(anatomy.kinds[joint], JointKind::Prop | JointKind::Worn)
                || anatomy.eyes.contains(&Some(joint))
        };
        let shares = model.per_vertex(|joint| f32::from(is_bare(joint)));
        let is_all_bare = |corners: &[u32; 3]| corners.iter().all(|&it| shares[it as usize] > 0.9);
        assert!(groom.triangles().iter().any(is_all_bare), "{file}");
        assert!(
            !groom
                .strands()
                .iter()
                .any(|it| is_all_bare(&groom.triangles()[it.root.triangle as usize])),
            "{file}"
        );
    }
}

#[test]
fn an_adopted_clip_keeps_its_morphs_by_name_or_says_which_are_lost() {
    let Some(people) = data::for_test("characters/people") else { return };
    let folder = tempfile::tempdir().unwrap();
    let flags =
        "render --frames 80 --fps 10 --size 8x8 --supersample 1 --no-fur --save blinks.glb --model";
    super::commands::xtask(folder.path(), flags, &people.join("valid_F.glb")).unwrap();
    let file =
        furfiend_kit::ClipFile::open(folder.path().join("blinks.glb"), &Default::default(), None)
            .unwrap();
    let [mut same, mut other] =
        ["valid_F.glb", "kaykit_Rogue.glb"].map(|it| Model::open(people.join(it)).unwrap());
    let tracks = file.clips[0].weight_tracks();
    assert!(
        !tracks.is_empty()
            && tracks.iter().all(|it| same.adopt(&file).unwrap()[0].weight_tracks().contains(it))
    );
    assert!(other.adopt(&file).unwrap()[0].weight_tracks().is_empty());
    assert!(other.warnings.iter().any(|it| it.contains("lacks the morph targets")));
}
