//! The tour's whole character.

use std::time::Duration;

use bytemuck::cast_slice;
use ff_mesh::{MorphDelta, Morphs, Skin};
use ff_rig::Playback;
use ff_strands::VertexLayout;
use ff_strands::gpu::Layout;
use furfiend_kit::export::Exporter;
use furfiend_kit::*;
use glam::{Affine3A, Mat4, Vec3};

use crate::creature::*;
use crate::{DT, FRAMES, Result, Tour};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/creature.glb");

fn from_arrays(tour: &Tour) -> Result<Model> {
    let unbind = |joint| Affine3A::from_translation(-tour.place(rest_position(joint)));
    let skin = Skin::new(tour.body(), (0..JOINTS).map(unbind).collect(), (0..JOINTS).collect())?;
    let (mut model, mut morphs) = (
        Model::with_corrections(tour.skeleton(1.0)?, skin, &tour.known_space())?,
        Morphs::default(),
    );
    morphs.push(
        "Belly",
        0.0,
        &[MorphDelta::new(8 * SPINE as u32 + 4, tour.place([0.0, 0.0, 0.1]), Vec3::ZERO)],
    )?;
    model.use_morphs(morphs)?;
    model.clips.push(model.rig.clip(&tour.walk()?)?);
    model.metre = tour.unit();
    Ok(model)
}

pub fn write_file(tour: &Tour) -> Result {
    let model = from_arrays(tour)?;
    Ok(std::fs::write(FILE, Exporter::new(&model)?.glb("creature", &model.clips)?)?)
}

pub fn whole_character(tour: &mut Tour) -> Result {
    let mut model = from_arrays(tour)?;
    model.grow_fur(Growth::new(0.002, 1))?;
    model.fit_footing()?;
    model.pick_loops()?;
    model.fit_balance()?;
    let (groom, speed) = (&model.coats[0].groom, model.loops()?.gaits().gaits()[0].speed);
    assert!((speed / tour.unit() - 1.28).abs() < 0.1, "it should walk as fast as its clip");
    tour.say(format!("kit.model {} strands, walks at {speed:.2}", groom.view().strand_count()));

    let (mut hosted, mut fur, mut player) =
        (Hosted::new(&model, 7)?, HostedFur::new(&model)?, Player::new(&model));
    let (clips, mut playing, mut mood) = (
        [OwnClip::new(&model, tour.walk()?)?],
        PlaySettings::default(),
        ff_idle::IdleSettings::default(),
    );
    (playing.root_motion, mood.breath.period) = (true, 1.5);
    // A sideways sway goes toward up × forward, so it would be mirrored between the spaces.
    (mood.shift.weight, mood.tail.weight) = (0.0, 0.0);
    player.play(&clips, &[(0, 1.0)], &playing)?;
    hosted.character.director.retune(&mood)?;
    let mut input = HostedInput::default();
    (input.idle, input.springs, input.feet, input.balance) = (true, true, true, true);
    (input.look_at, input.wind) = (Some(tour.place([1.0, 1.5, 9.0])), Vec3::X);

    let (mut events, mut bounds) = (Vec::<HostedEvent>::new(), Default::default());
    for frame in 0..3 * FRAMES {
        if frame == FRAMES {
            tour.note("kit.played", &[input.to_world]);
            tour.note("kit.played", &model_of(model.rig.own_skeleton(), &hosted.pose)?);
            input.velocity = Some(tour.place([0.3, 0.0, 1.0]));
        } else if frame == 2 * FRAMES {
            tour.note("kit.steered", &[input.to_world]);
            tour.note("kit.steered", &model_of(model.rig.own_skeleton(), &hosted.pose)?);
            hosted.hit(&model, None, Vec3::X * 4.0)?;
        }
        (hosted.pose, hosted.character.morph_weights) =
            (model.rig.own_skeleton().rest().clone(), vec![0.0]);
        let travel = player.step(
            &model,
            &clips,
            DT,
            &mut hosted.pose,
            &mut hosted.character.morph_weights,
        )?;
        hosted.animate(&model, &input, DT)?;
        for ray in &mut hosted.rays {
            let above = tour.direction(ray.origin);
            ray.hit = Some((
                tour.direction(above.with_y(0.125 * above.z)),
                tour.direction([0.0, 1.0, -0.125]),
            ));
        }
        input.to_world *= hosted.finish(&model, &input, DT)?;
        if input.velocity.is_none() {
            input.to_world *= Affine3A::from_translation(travel);
        }
        events.extend(hosted.events());
        (fur.pose, fur.character.morph_weights) =
            (hosted.pose.clone(), hosted.character.morph_weights.clone());
        bounds = fur.skin(&model)?;
        fur.set_detail(&model, 0.0)?;
        fur.step(&model, input.to_world, input.wind, hosted.ground(), DT)?;
    }
    let footsteps = events.iter().filter(|it| matches!(it, HostedEvent::Footstep { .. })).count();
    assert!(footsteps > 4 && events.contains(&HostedEvent::Fell), "it should walk, and fall");
    tour.say(format!("kit.events {footsteps} footsteps, 1 falls"));
    tour.show("kit.place", &Mat4::from(input.to_world).to_cols_array()[..15]);

    let (body, margin) = (&fur.character, groom.view().margin());
    let mut points = vec![0.0; 3 * groom.view().strand_point_count()];
    let bytes = bytemuck::cast_slice_mut(&mut points);
    body.furs[0]
        .prepare_vertices(groom, body.surface.positions(), VertexLayout::new(12, 0), bytes)?
        .run();
    tour.show_matrices("kit.pose", &model_of(model.rig.own_skeleton(), &hosted.pose)?);
    tour.show("kit.skin", cast_slice(body.surface.positions()));
    tour.show("kit.bounds", cast_slice(&[bounds.0 - margin, bounds.1 + margin]));
    tour.show("kit.strands", &points);

    let mut room = vec![[0; 4]; Layout::Texture.frame_len(groom)];
    tour.show_bytes("kit.table", cast_slice(&model.strand_tables(Layout::Texture)?[0]));
    tour.show_bytes(
        "kit.frame",
        cast_slice(body.write_fur_table(&model, 0, Layout::Texture, &mut room)?),
    );
    Ok(())
}

pub fn from_file(tour: &mut Tour) -> Result {
    let model = Model::open(FILE)?;
    tour.say(format!("kit.file {} triangles, Walk of 1.00 s, Belly", 12 * JOINTS));
    let mut pose = model.skeleton.rest().clone();
    model.clips[0].sample(
        &model.skeleton,
        Duration::from_millis(375),
        Playback::Clamp,
        &mut pose,
    )?;
    tour.show("kit.sampled", cast_slice(&pose.rotations[..RIGHT_LEG[2]]));
    Ok(())
}
