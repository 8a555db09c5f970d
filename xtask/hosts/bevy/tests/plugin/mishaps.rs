//! Despawns, missing files and bad models: no panic, and each cause logged once.

use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy_furfiend::prelude::*;

use crate::game::{Game, cat, exported, logged, scratch};

fn everything(game: &mut Game) -> impl Bundle + use<> {
    (
        game.shaggy_fur(),
        Idle::default(),
        LookAt::Point(Vec3::ONE),
        Feet,
        Springs,
        Steering::default(),
        Balance::default(),
        DebugLines,
    )
}

fn error_of(game: &mut Game, character: Entity) -> String {
    game.wait("an error", |game| game.get::<Character>(character).error().is_some());
    game.play(3);
    game.get::<Character>(character).error().unwrap().into()
}

#[test]
fn any_part_of_a_character_can_be_despawned_at_any_time() {
    let mut game = Game::drawn(&exported(), [32, 18], |_| {});
    let components = everything(&mut game);
    let cat = game.spawn(&cat(), components);
    // Others go while their scene loads, and while their models are made.
    for frames in 0..6 {
        let components = everything(&mut game);
        let passing = game.spawn(&crate::game::cat(), components);
        game.play(frames);
        game.entity(passing).despawn();
    }
    game.wait_until_ready();

    let strands = game.strands(cat)[0];
    game.entity(strands).despawn();
    game.play(2);
    assert_eq!(game.strands(cat).len(), 1, "the fur does not come back");

    let tail = game.get::<Character>(cat).joint(game.model(cat).anatomy().tail[0]).unwrap();
    game.entity(tail).despawn();
    assert!(error_of(&mut game, cat).contains("a joint of its skin is gone"));
    assert!(game.strands(cat).is_empty());

    // A new scene on the same entity is a new character.
    let scene = game.entity(cat).take::<WorldAssetRoot>().unwrap();
    game.entity(cat).despawn_children().insert(scene);
    game.wait("the new scene", |game| game.get::<Character>(cat).is_ready());
    game.entity(cat).remove::<Fur>();
    game.play(2);
    assert!(game.strands(cat).is_empty());
    game.entity(cat).despawn();
    game.play(2);
    assert!(game.all::<Mesh3d>().is_empty());
}

#[test]
fn a_bad_model_or_groom_is_named_once_for_all_its_characters() {
    let folder = scratch("bad");
    std::fs::rename(folder.join("cat.glb"), folder.join("unlucky.glb")).unwrap();
    std::fs::write(
        folder.join("tailless.toml"),
        format!("{}[[groom.mask]]\njoints = ['fin']\nlength = 2", crate::game::SHAGGY),
    )
    .unwrap();
    std::fs::write(
        folder.join("cut.ffgroom"),
        &std::fs::read(exported().join("ruff.ffgroom")).unwrap()[..999],
    )
    .unwrap();
    let mut game = Game::blind(&folder, |_| {});
    for (groom, cause) in [
        ("tailless.toml", "no joint `fin`"),
        ("cut.ffgroom", "cut short"),
        ("absent.toml", "absent.toml"),
    ] {
        let fur = Fur::new([game.world().load_asset(groom)]);
        let [first, second] =
            [(); 2].map(|()| game.spawn("unlucky.glb".as_ref(), (fur.clone(), Idle::default())));
        let error = error_of(&mut game, first);
        assert!(error.contains(cause) && error == error_of(&mut game, second), "{error}");
        assert_eq!(logged(&["bevy_furfiend", "unlucky.glb", cause]).len(), 1, "{error}");
    }
    let absent = game.spawn("nowhere.glb".as_ref(), Idle::default());
    assert!(error_of(&mut game, absent).contains("nowhere.glb"));

    let cube = Mesh3d(game.world_mut().add_asset(Cuboid::default()));
    let unskinned = game.world_mut().spawn((cube.clone(), Fur::default())).id();
    assert!(error_of(&mut game, unskinned).contains("no skinned mesh"));
    let binds = game
        .world_mut()
        .add_asset::<bevy::mesh::skinning::SkinnedMeshInverseBindposes>(vec![Mat4::NAN]);
    let weighted = Mesh::from(Cuboid::default())
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_JOINT_INDEX,
            bevy::mesh::VertexAttributeValues::Uint16x4(vec![[0; 4]; 24]),
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; 24]);
    let (weighted, joint) = (
        Mesh3d(game.world_mut().add_asset(weighted)),
        game.world_mut().spawn(Transform::IDENTITY).id(),
    );
    let skin = SkinnedMesh { inverse_bindposes: binds, joints: vec![joint] };
    let broken = game.world_mut().spawn((weighted, skin, Idle::default())).add_child(joint).id();
    assert!(error_of(&mut game, broken).contains("inverse bind matrices"));
}

#[test]
fn wild_values_cost_only_the_frames_that_have_them() {
    let mut game = Game::drawn(&exported(), [32, 18], |_| {});
    game.world_mut().spawn((Camera3d::default(), Transform::from_xyz(0.0, 0.5, 5.0)));
    let components = everything(&mut game);
    let cat = game.spawn(&cat(), components);
    game.wait_until_ready();
    game.set_drawing(true);
    let head = game.model(cat).anatomy().head.unwrap();
    for wild in [f32::NAN, f32::INFINITY, 1e30, 0.0, -1.0].map(Vec3::splat) {
        let changes: [&dyn Fn(&mut EntityWorldMut<'_>); 6] = [
            &|it| _ = it.insert(Transform::from_scale(wild)),
            &|it| _ = it.insert(Transform::from_translation(wild)),
            &|it| {
                _ = it.insert((
                    LookAt::Point(wild),
                    Steering { velocity: wild, facing: Some(wild), ..default() },
                ))
            },
            &|it| it.get_mut::<Balance>().unwrap().hit(wild, wild * 0.1),
            &|it| it.get_mut::<Fur>().unwrap().detail = wild.x,
            &|it| it.world_scope(|world| world.insert_resource(Wind(wild))),
        ];
        for change in changes {
            change(&mut game.entity(cat));
            game.update();
            game.entity(cat)
                .insert((Transform::IDENTITY, LookAt::Nothing, Steering::default()))
                .get_mut::<Fur>()
                .unwrap()
                .detail = 1.0;
            game.insert_resource(Wind::default());
            game.update();
            let (error, head) = (game.get::<Character>(cat).error(), game.joint(cat, head));
            assert!(
                error.is_none() && head.length() < 20.0,
                "after {wild}: {error:?}, with the head at {head}"
            );
        }
    }
}
