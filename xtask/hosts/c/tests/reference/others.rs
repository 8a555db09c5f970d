//! The tour's idle, motion matching, skinning and fur.

use std::time::Duration;

use bytemuck::cast_slice;
use glam::{Affine3A, Vec3};

use crate::creature::*;
use crate::{DT, FRAMES, Result, Tour};

pub fn idle(tour: &mut Tour) -> Result {
    use ff_idle::{BindingSettings, BindingTable, Channel, Director, IdleSettings, Roles};

    let roles = Roles::guess(SKELETON.map(|(name, _)| name), &PARENTS)?;
    let rig = BindingSettings::default().with_size(1.75 * tour.unit());
    let rig = rig.with_up(tour.up()).with_forward(tour.forward());
    let table = BindingTable::for_rig(&PARENTS, &tour.rest_model(), &roles, &rig)?;
    tour.say(format!("idle.tail_joints {}", roles.tail.len()));

    let mut settings = IdleSettings::default();
    let mut director = Director::new(7, &settings)?;
    settings.breath.period = 1.5;
    director.retune(&settings)?;
    let frame = director.step(DT * FRAMES as u32)?;
    let (mut translations, mut rotations) = tour.animate(0.0);
    let mut scales = [Vec3::ONE; JOINTS];
    table.apply(&frame, &mut translations, &mut rotations, &mut scales)?;
    let channels: Vec<_> = Channel::ALL.iter().map(|&channel| frame.get(channel)).collect();
    tour.show("idle.channels", &channels);
    tour.show("idle.translations", cast_slice(&translations));
    tour.show("idle.rotations", cast_slice(&rotations));
    tour.show("idle.scales", cast_slice(&scales));
    for event in director.step(Duration::from_secs(6))?.events() {
        tour.say(format!("idle.event {} at {:.4}", event.kind as u32, event.time.as_secs_f64()));
    }
    Ok(())
}

pub fn motion_matching(tour: &mut Tour) -> Result {
    use ff_motionmatch::*;

    let (up, forward, unit) = (tour.up(), tour.forward(), tour.unit());
    let (feet, hands) = ([LEFT_LEG[2], RIGHT_LEG[2]], [LEFT_ARM[2], RIGHT_ARM[2]]);
    let crawling = Schema::quadruped(JOINTS, HIPS, CHEST, [hands[0], hands[1], feet[0], feet[1]]);
    let hips = RootSource::Hips { hips: HIPS, left: LEFT_LEG[0], right: RIGHT_LEG[0] };
    let schema = Schema::biped(JOINTS, HIPS, feet, hands).with_root(hips);
    tour.say(format!("motionmatch.features {} {}", crawling.channels.len(), schema.channels.len()));
    let clip = ClipSettings::new(Duration::from_secs(1)).with_looping(true);
    let (clips, sampling) = ([clip.clone(), clip.with_tags(1)], tour.sampling());
    let database = Database::build::<Error>(&schema, &clips, &sampling, |at, model| {
        for (joint, transform) in model.iter_mut().enumerate() {
            *transform = Affine3A::from_translation(tour.place(clip_position(at, joint)));
        }
        Ok(())
    })?;
    let database = database.view();

    let standing = Playhead { clip: 0, time: Duration::from_millis(500), mirrored: false };
    let query = Query::new(database.index().features(database.row_at(standing)?)?);
    let best = database.index().search(&query.with_filter(TagFilter::default().with_all(1)))?;
    let best = best.ok_or("nothing was found")?;
    let Playhead { clip, time, .. } = database.playhead_of(best.row)?;
    tour.say(format!("motionmatch.found {clip} at {:.4} for {:.4}", time.as_secs_f64(), best.cost));

    let axes = SteeringSettings::default().with_up(up).with_forward(forward);
    let mut steering = Steering::default();
    let (mut matcher, mut root) = (Matcher::default(), Root::IDENTITY);
    let leash = AdjustSettings::default().scaled(unit);
    steering.teleport(&axes, root)?;
    steering.correct(root.position, tour.place([0.0, 0.0, 0.2]))?;
    matcher.play(standing);
    for _ in 0..FRAMES {
        steering.step(&axes, tour.place([0.2, 0.0, 1.3]), None, DT)?;
        let trajectory = steering.predict(database.trajectory_times())?;
        let goal = Goal::new(root, &trajectory);
        let step = matcher.step(database, &MatcherSettings::default(), &goal, DT)?;
        root = step.root;
        adjust_root(&mut root, &leash, steering.root(), step.motion, DT)?;
        clamp_root(&mut root, &leash, steering.root())?;
    }
    let Playhead { clip, time, .. } = matcher.playhead().ok_or("nothing is playing")?;
    assert_eq!(clip, 1, "the creature should have set off walking");
    tour.say(format!("motionmatch.playing {clip} at {:.4}", time.as_secs_f64()));
    tour.show_places("motionmatch.root", &[root.position]);
    Ok(())
}

pub fn skinning(tour: &mut Tour) -> Result {
    use ff_mesh::*;

    let unbind =
        |joint| Affine3A::from_translation(tour.place([0.0, -rest_position(joint).y, 0.0]));
    let skin = Skin::new(tour.torso(), vec![unbind(HIPS), unbind(CHEST)], vec![HIPS, CHEST])?;
    let capsules = fit_capsules(&skin, &CapsuleSettings::default())?;
    let mut model = tour.rest_model();
    model[CHEST].translation.x = 0.001 * (FRAMES - 1) as f32 * tour.unit();
    let mut surface = SkinnedSurface::new(&skin);
    let mut morphs = Morphs::default();
    morphs.push(
        "",
        0.0,
        &[MorphDelta::new(3 * SIDES as u32, tour.place([0.0, 0.0, 0.1]), Vec3::ZERO)],
    )?;
    surface.update(&skin, &model)?;
    surface.morph(&skin, &morphs, &[0.5])?;
    let mut posed = vec![Default::default(); capsules.len()];
    pose_capsules(&capsules, &model, &mut posed)?;
    tour.show_places("mesh.positions", surface.positions());
    tour.show("mesh.normals", cast_slice(surface.normals()));
    let numbers = posed.iter().flat_map(|&(a, b, radius)| [a.x, a.y, a.z, b.x, b.y, b.z, radius]);
    tour.show("mesh.capsules", &numbers.collect::<Vec<_>>());
    Ok(())
}

pub fn fur(tour: &mut Tour) -> Result {
    use ff_strands::*;

    let (torso, unit) = (tour.torso(), tour.unit());
    let lengths: Vec<_> = (0..VERTICES).map(|vertex| 1.0 + (vertex / SIDES) as f32).collect();
    let skin =
        GroomSkin::new(&torso.positions, &torso.normals, &torso.triangles).with_length(&lengths);
    let look = GroomSettings::default().scaled(unit);
    let look = look.with_comb(tour.direction(look.comb)).with_points_per_guide(6);
    let groom = Groom::grow(&skin, &look.with_guide_count(40).with_strand_count(300))?;
    let groom = groom.rebind(&torso.positions, &torso.triangles)?;
    let mut fur = Fur::new(&groom);
    fur.set_detail(&groom, Detail::default().with_strands(0.5))?;
    fur.trim(&groom)?;

    let weather = SimulationSettings::default().scaled(unit);
    let weather = weather.with_gravity(tour.direction(weather.gravity));
    let weather = weather.with_wind(Vec3::X * 2.0 * unit);
    let hand = [(tour.place([0.2, 1.0, 0.0]), tour.place([0.2, 1.3, 0.0]), 0.04 * unit)];
    let motion = Affine3A::from_translation(tour.place([0.0, 0.0, 0.02]));
    let body =
        FurInput::new(&torso.positions, &torso.normals).with_capsules(&hand).with_motion(motion);
    for frame in 0..FRAMES {
        if frame == FRAMES * 3 / 4 {
            fur.teleport();
        }
        fur.step(&groom, &weather, &body, DT)?;
    }
    tour.show("strands.guides", cast_slice(fur.guide_points()));
    tour.show("strands.points", cast_slice(fur.points()));
    if tour.is_unreal {
        let layout = VertexLayout::new(40, 28).with_colour(0).with_tangent(12).with_width(24);
        let mut vertices = vec![0.0; 10 * fur.points().len()];
        let bytes = bytemuck::cast_slice_mut(&mut vertices);
        fur.prepare_vertices(&groom, &torso.positions, layout, bytes)?.run();
        tour.show("strands.vertices", &vertices);
    }
    tour.show("strands.axes", cast_slice(fur.guide_axes()));
    tour.show("strands.previous", cast_slice(fur.previous_guide_points()));

    let (layout, drawn) = (gpu::Layout::Storage, groom.view().with_detail(fur.detail())?);
    let mut room = vec![[0; 4]; layout.frame_len(&groom)];
    tour.show_bytes("strands.shader", [layout.wgsl(), gpu::WGSL].concat().as_bytes());
    tour.show_bytes("strands.table", cast_slice(&gpu::strand_tables([&groom], layout, &body)?[0]));
    tour.show_bytes(
        "strands.frame",
        cast_slice(fur.write_frame_table(&groom, layout, &body, &mut room)?),
    );
    tour.say(format!("strands.drawn {}", gpu::vertex_count(drawn, 1.0)));
    Ok(())
}
