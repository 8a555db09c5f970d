//! The tours of `examples/`, done through the Rust API alone. It prints what they must print.
//!
//! Usage: `reference gltf|unreal`. It also checks that the two spaces tell the same story.
//! `reference glb` writes `examples/creature.glb` again.

mod bodies;
mod clips;
mod creature;
mod kinematics;
mod kit;
mod others;

use std::fmt::Write;
use std::time::Duration;

use glam::{Affine3A, Mat4, Quat, Vec3};

const FRAMES: usize = 120;
const DT: Duration = Duration::from_nanos(16_666_667);

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Tour {
    is_unreal: bool,
    text: String,
    /// Places that should not depend on the space.
    landmarks: Vec<(&'static str, Vec3)>,
}

impl Tour {
    fn run(is_unreal: bool) -> Result<Self> {
        let text = "units per metre: 1, 100\na mistake: ff_reset: `object` is null\n".into();
        let mut tour = Self { is_unreal, text, landmarks: Vec::new() };
        others::idle(&mut tour)?;
        kinematics::inverse_kinematics(&mut tour)?;
        kinematics::posture(&mut tour)?;
        kinematics::springs(&mut tour)?;
        kinematics::upper_body(&mut tour)?;
        kinematics::physical_animation(&mut tour)?;
        others::motion_matching(&mut tour)?;
        others::skinning(&mut tour)?;
        others::fur(&mut tour)?;
        clips::blending(&mut tour)?;
        clips::matched(&mut tour)?;
        bodies::anatomy(&mut tour)?;
        bodies::retargeting(&mut tour)?;
        bodies::balancing(&mut tour)?;
        kit::whole_character(&mut tour)?;
        kit::from_file(&mut tour)?;
        Ok(tour)
    }

    /// How many units make a metre.
    fn unit(&self) -> f32 {
        if self.is_unreal { 100.0 } else { 1.0 }
    }

    fn direction(&self, gltf: impl Into<Vec3>) -> Vec3 {
        let gltf = gltf.into();
        if self.is_unreal { Vec3::new(gltf.x, gltf.z, gltf.y) } else { gltf }
    }

    fn place(&self, gltf: impl Into<Vec3>) -> Vec3 {
        self.direction(gltf.into() * self.unit())
    }

    fn up(&self) -> Vec3 {
        self.direction(Vec3::Y)
    }

    fn forward(&self) -> Vec3 {
        self.direction(Vec3::Z)
    }

    fn say(&mut self, line: String) {
        _ = writeln!(self.text, "{line}");
    }

    fn show_bytes(&mut self, name: &str, bytes: &[u8]) {
        self.say(format!("{name:<22} {:08x} of {} bytes", hash_of(bytes), bytes.len()));
    }

    fn show(&mut self, name: &str, floats: &[f32]) {
        let hash = hash_of(bytemuck::cast_slice(floats));
        let [x, y, z] = floats.last_chunk().expect("three floats or more");
        self.say(format!("{name:<22} {hash:08x} {x:9.3} {y:9.3} {z:9.3}"));
    }

    fn show_places(&mut self, name: &'static str, places: &[Vec3]) {
        self.show(name, bytemuck::cast_slice(places));
        self.landmarks.extend(places.iter().map(|&place| (name, place)));
    }

    /// For a pose that chaos or a tolerance lets differ between the spaces.
    fn show_matrices(&mut self, name: &str, model: &[Affine3A]) {
        let matrices: Vec<_> = model.iter().map(|&joint| Mat4::from(joint)).collect();
        self.show(name, &bytemuck::cast_slice(&matrices)[..16 * model.len() - 1]);
    }

    fn note(&mut self, name: &'static str, model: &[Affine3A]) {
        self.landmarks.extend(model.iter().map(|joint| (name, joint.translation.into())));
    }

    fn show_model(&mut self, name: &'static str, model: &[Affine3A]) {
        self.show_matrices(name, model);
        self.note(name, model);
    }

    fn show_pose(&mut self, name: &'static str, model: &[Affine3A], rotations: &[Quat]) {
        self.show_model(name, model);
        self.show(name, bytemuck::cast_slice(rotations));
    }
}

fn hash_of(bytes: &[u8]) -> u32 {
    bytes
        .iter()
        .fold(2_166_136_261, |hash: u32, &byte| (hash ^ u32::from(byte)).wrapping_mul(16_777_619))
}

fn main() -> Result {
    if std::env::args().nth(1).as_deref() == Some("glb") {
        return kit::write_file(&Tour {
            is_unreal: false,
            text: String::new(),
            landmarks: Vec::new(),
        });
    }
    let (gltf, unreal) = (Tour::run(false)?, Tour::run(true)?);
    for (&(name, metres), &(_, centimetres)) in gltf.landmarks.iter().zip(&unreal.landmarks) {
        let gap = unreal.place(metres).distance(centimetres);
        assert!(gap < 0.1, "{name} differs by {gap} cm between the spaces");
    }
    match std::env::args().nth(1).as_deref() {
        Some("gltf") => print!("{}", gltf.text),
        Some("unreal") => print!("{}", unreal.text),
        _ => return Err("say `gltf`, `unreal` or `glb`".into()),
    }
    Ok(())
}
