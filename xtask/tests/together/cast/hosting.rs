//! Every character as an engine would drive it: turned, scaled and far off, on a slope.

use std::path::Path;
use std::time::Duration;

use ff_kinematics::physical::BalancePhase;
use furfiend_kit::{Growth, Hosted, HostedEvent, HostedFur, HostedInput, Model};
use glam::{Affine3A, Quat, Vec3, vec3};
use rayon::prelude::*;

const FRAME: Duration = Duration::from_millis(33);
const START: Vec3 = vec3(300.0, 20.0, -200.0);
const SLOPE: Vec3 = vec3(-0.15, 1.0, 0.1);

#[derive(Clone)]
struct Engine<'a> {
    model: &'a Model,
    hosted: Hosted,
    input: HostedInput,
}

impl<'a> Engine<'a> {
    /// The model stands upright, 2 m long, with its floor through the start.
    fn new(model: &'a Model) -> Self {
        let (mut input, scale) = (HostedInput::default(), 2.0 / model.size);
        let origin = START - Vec3::Y * model.anatomy().floor * scale;
        input.to_world = Affine3A::from_scale_rotation_translation(
            Vec3::splat(scale),
            Quat::from_rotation_y(2.0) * model.rig.turn(),
            origin,
        );
        (input.idle, input.feet, input.springs, input.balance) = (true, true, true, true);
        Self { model, hosted: Hosted::new(model, 3).unwrap(), input }
    }

    fn frame(&mut self) -> furfiend_kit::Result<()> {
        let Self { model, hosted, input } = self;
        let rest = model.rig.own_skeleton().rest();
        hosted.pose.translations.copy_from_slice(&rest.translations);
        hosted.pose.rotations.copy_from_slice(&rest.rotations);
        hosted.pose.scales.copy_from_slice(&rest.scales);
        hosted.animate(model, input, FRAME)?;
        for ray in &mut hosted.rays {
            ray.hit = Some((ray.origin - Vec3::Y * (ray.origin - START).dot(SLOPE), SLOPE));
        }
        input.to_world *= hosted.finish(model, input, FRAME)?;
        Ok(())
    }

    /// How far the lowest skin is above the slope, in metres, by the pose that the engine was given.
    fn clearance(&self) -> f32 {
        let mut fur = HostedFur::new(self.model).unwrap();
        fur.pose.clone_from(&self.hosted.pose);
        fur.skin(self.model).unwrap();
        let to_world = self.input.to_world * Affine3A::from_quat(self.model.rig.turn().inverse());
        // Props may reach under the floor. A robot's body is rigid parts too, down to its feet.
        let (rigid, skinned): (Vec<_>, Vec<_>) =
            self.model.parts.iter().partition(|it| it.is_rigid);
        let is_robot = self.model.parts.iter().any(|it| it.is_rigid && it.name.starts_with("Foot"));
        let body = skinned.iter().chain(rigid.iter().filter(|_| is_robot));
        let skin = body.flat_map(|it| &fur.character.surface.positions()[it.vertices.clone()]);
        skin.map(|&at| (to_world.transform_point3(at) - START).dot(SLOPE.normalize()))
            .fold(f32::MAX, f32::min)
    }
}

fn fitted(path: &Path) -> Model {
    let mut model = Model::open(path).unwrap();
    model.fit_footing().unwrap();
    model.fit_balance().unwrap();
    model
}

#[test]
fn each_stands_on_the_slope_falls_on_it_and_gets_up() {
    super::cast().par_iter().for_each(|path| {
        let (model, mut events) = (fitted(path), Vec::<HostedEvent>::new());
        let (mut engine, mut clearances) = (Engine::new(&model), Vec::new());
        (0..15).for_each(|_| engine.frame().unwrap());
        clearances.push(engine.clearance());
        engine.hosted.hit(&model, None, Vec3::X * 4.5).unwrap();
        for _ in 0..400 {
            engine.frame().unwrap();
            events.extend(
                engine
                    .hosted
                    .events()
                    .iter()
                    .filter(|it| matches!(it, HostedEvent::Fell | HostedEvent::GotUp)),
            );
            if matches!(engine.hosted.phase(), BalancePhase::Down(_)) && clearances.len() == 1 {
                clearances.push(engine.clearance());
            }
            if events.len() == 2 && engine.hosted.phase() == BalancePhase::Steady {
                break;
            }
        }
        (0..15).for_each(|_| engine.frame().unwrap());
        clearances.push(engine.clearance());
        // One with no legs has nothing to fall from.
        let falls = !model.anatomy().legs.is_empty();
        assert!(
            !falls || events == [HostedEvent::Fell, HostedEvent::GotUp],
            "{path:?}: {events:?}"
        );
        assert!(clearances.iter().all(|it| it.abs() < 0.07), "{path:?}: {clearances:?}");
    });
}

#[test]
fn frames_allocate_nothing_replay_and_survive_wild_input() {
    let mut cat = xtask::demo::cat::build(Some(Growth::new(0.02, 1))).unwrap();
    cat.fit_footing().unwrap();
    cat.fit_balance().unwrap();
    cat.pick_loops().unwrap();
    let (mut engine, mut fur) = (Engine::new(&cat), HostedFur::new(&cat).unwrap());
    engine.input.velocity = Some(Vec3::X);
    engine.frame().unwrap();
    fur.set_detail(&cat, 0.0).unwrap();
    let mut twin = engine.clone();
    let mut play = |engine: &mut Engine<'_>| {
        engine.hosted.hit(&cat, Some(START + Vec3::Y * 0.6), Vec3::Z * 2.0).unwrap();
        for _ in 0..40 {
            engine.frame().unwrap();
            fur.skin(&cat).unwrap();
            fur.step(&cat, engine.input.to_world, Vec3::X, engine.hosted.ground(), FRAME).unwrap();
        }
    };
    // Sharing work out allocates, so the pool has one thread.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(pool.install(|| allocation_counter::measure(|| play(&mut engine)).count_total), 0);
    play(&mut twin);
    assert!(twin.hosted.pose == engine.hosted.pose && twin.input == engine.input);

    for wild in [f32::NAN, f32::INFINITY, -1e30, 1e-30, 0.0].map(Vec3::splat) {
        let damages: [fn(&mut HostedInput, Vec3); 5] = [
            |it, wild| it.to_world.translation = wild.into(),
            |it, wild| it.to_world *= Affine3A::from_scale(wild),
            |it, wild| it.look_at = Some(wild),
            |it, wild| (it.velocity, it.facing) = (Some(wild), Some(wild)),
            |it, wild| it.wind = wild,
        ];
        for damage in damages {
            let sound = engine.input;
            damage(&mut engine.input, wild);
            engine.frame().ok();
            engine.hosted.hit(&cat, Some(wild), wild).ok();
            engine.input = sound;
            engine.frame().unwrap();
            assert!(
                engine.input.to_world.is_finite()
                    && engine.hosted.pose.rotations.iter().all(|it| it.is_normalized())
            );
        }
    }
}
