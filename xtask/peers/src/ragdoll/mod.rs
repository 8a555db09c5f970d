//! Against Jolt, and against `rapier3d`, which also plays the part of a host with physics of its own.

#[cfg(feature = "rapier")]
mod hosted;
mod humanoid;
#[cfg(feature = "jolt")]
mod jolt;
#[cfg(feature = "rapier")]
mod rapier;

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, ensure};
use ff_kinematics::glam::{Affine3A, Quat, Vec3};
use ff_kinematics::physical::{
    BodyScratch, Drive, PhysicalInput, PhysicalSettings, PhysicalState, Profile, RagdollView,
};
use xtask::bench::{Contest, Sides};

use humanoid::Humanoid;

pub(crate) const CONTESTS: &[Contest] = &[
    #[cfg(feature = "rapier")]
    Contest { name: "ragdoll/step", against: "rapier3d", prepare: against_rapier },
    #[cfg(feature = "jolt")]
    Contest { name: "ragdoll/step-jolt", against: "Jolt", prepare: prepare::<jolt::Engine> },
];

const FRAME: Duration = Duration::from_nanos(16_666_667);
/// The length of one fall. The harness times a power of two of calls, and so whole falls.
const FRAMES: usize = 128;
/// Until this frame, both sides are in the air.
const AIRBORNE: usize = 15;

/// Each body's position and rotation.
type Places = Vec<(Vec3, Quat)>;

/// A fall that starts again every [`FRAMES`] steps.
trait Fall {
    fn step(&mut self);
    fn places(&self) -> Places;
}

struct Ours {
    humanoid: Humanoid,
    settings: PhysicalSettings,
    start: PhysicalState,
    state: PhysicalState,
    pose: Vec<Affine3A>,
    scratch: Vec<BodyScratch>,
    frame: usize,
}

impl Fall for Ours {
    fn step(&mut self) {
        if self.frame.is_multiple_of(FRAMES) {
            self.state.clone_from(&self.start);
        }
        self.frame += 1;
        let Self { humanoid, settings, pose, scratch, .. } = self;
        let input = PhysicalInput::new(&humanoid.rest).with_ground(Some((Vec3::ZERO, Vec3::Y)));
        let stepped =
            self.state.step(humanoid.ragdoll.view(), settings, &input, FRAME, pose, scratch);
        stepped.expect("the input never changes, and was good at the start");
        black_box(&self.pose);
    }

    fn places(&self) -> Places {
        let motions = self.state.motions(self.humanoid.ragdoll.view());
        motions.map(|motion| (motion.position, motion.rotation)).collect()
    }
}

/// A physics engine with a floor and one ragdoll.
trait Rival: Sized + 'static {
    /// How far from ours its integrator may have put the ragdoll in the air, in metres.
    const DRIFT: f32;

    /// With its motors set to the state's targets.
    fn motorised(
        humanoid: &Humanoid,
        settings: &PhysicalSettings,
        state: &PhysicalState,
    ) -> Result<Self>;
    fn step(&mut self);
    fn places(&self) -> Places;
    /// Puts the bodies at rest in these places.
    fn place(&mut self, places: &Places);
}

/// Only the engine's own step is timed: its motors are set once, and no pose is read back.
struct Theirs<E> {
    engine: E,
    start: Places,
    frame: usize,
}

impl<E: Rival> Fall for Theirs<E> {
    fn step(&mut self) {
        if self.frame.is_multiple_of(FRAMES) {
            self.engine.place(&self.start);
        }
        self.frame += 1;
        self.engine.step();
    }

    fn places(&self) -> Places {
        self.engine.places()
    }
}

#[cfg(feature = "rapier")]
fn against_rapier() -> Result<Sides> {
    eprintln!("ragdoll/step: {}", hosted::hit_reaction()?);
    prepare::<rapier::Engine>()
}

fn prepare<E: Rival>() -> Result<Sides> {
    let humanoid = Humanoid::new(Quat::from_scaled_axis(Vec3::new(0.4, 0.0, 0.25)), 0.6)?;
    let view = humanoid.ragdoll.view();
    let settings = PhysicalSettings::default().with_sleep_speed(0.0);
    let mut start = PhysicalState::new(view);
    start.set_profile(view, Profile::Ragdoll)?;
    let motor = Drive::default().with_orientation(60.0).with_angular_velocity(8.0);
    view.bodies().iter().try_for_each(|body| start.set_drive(view, body.joint, motor))?;
    start.update_targets(view, &settings, &PhysicalInput::new(&humanoid.rest), Duration::ZERO)?;

    let engine = E::motorised(&humanoid, &settings, &start)?;
    let mut theirs = Theirs { start: engine.places(), engine, frame: 0 };
    let mut ours = Ours {
        humanoid: humanoid.clone(),
        settings,
        state: start.clone(),
        start,
        pose: humanoid.rest.clone(),
        scratch: humanoid.ragdoll.scratch(),
        frame: 0,
    };

    let films = [film(&mut ours), film(&mut theirs)];
    let [our_gap, their_gap] = films.each_ref().map(|film| 1e3 * humanoid.widest_gap(film));
    ensure!(our_gap <= their_gap, "our joints gap by {our_gap} mm, and theirs by {their_gap}");
    let apart = |frame: usize| {
        let [ours, theirs] = films.each_ref().map(|film| centre_of_mass(view, &film[frame]));
        (ours - theirs).abs()
    };
    // Tumbling is chaotic, so the two come to rest at one height but only near one place.
    let (in_the_air, at_the_end) = (apart(AIRBORNE), apart(FRAMES - 1));
    ensure!(
        in_the_air.length() < E::DRIFT && at_the_end.y < 0.05 && at_the_end.length() < 0.3,
        "the two falls differ by {in_the_air} m in the air, and by {at_the_end} m at the end"
    );
    Ok(Sides {
        workload: format!(
            "a generated humanoid of {} motorised capsules falls for {FRAMES} steps at 60 Hz, with \
             limits, friction and self-collision, never sleeping; widest joint gap: ours \
             {our_gap:.3} mm, theirs {their_gap:.1} mm; they end {:.2} m apart",
            view.bodies().len(),
            at_the_end.length()
        ),
        ours: Box::new(move || ours.step()),
        theirs: Box::new(move || theirs.step()),
    })
}

fn film(fall: &mut impl Fall) -> Vec<Places> {
    let frame = |_| {
        fall.step();
        fall.places()
    };
    (0..FRAMES).map(frame).collect()
}

fn centre_of_mass(ragdoll: RagdollView<'_>, places: &Places) -> Vec3 {
    let moments = ragdoll.bodies().iter().zip(places).map(|(body, place)| place.0 * body.mass);
    moments.sum::<Vec3>() / ragdoll.mass()
}
