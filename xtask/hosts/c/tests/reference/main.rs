//! The tours of `examples/`, done through the Rust API alone. It prints what they must print.
//!
//! Usage: `reference gltf|unreal`. It also checks that the two spaces tell the same story.

mod creature;
mod kinematics;
mod others;

use std::fmt::Write;
use std::time::Duration;

use glam::{Affine3A, Mat4, Quat, Vec3};

const FRAMES: usize = 120;
const DT: Duration = Duration::from_nanos(16_666_667);

type Result = std::result::Result<(), Box<dyn std::error::Error>>;

struct Tour {
    is_unreal: bool,
    text: String,
    /// Places that should not depend on the space.
    landmarks: Vec<(&'static str, Vec3)>,
}

impl Tour {
    fn run(is_unreal: bool) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        let text = "units per metre: 1, 100\na mistake: ff_reset: `object` is null\n".into();
        let mut tour = Self { is_unreal, text, landmarks: Vec::new() };
        others::idle(&mut tour)?;
        kinematics::inverse_kinematics(&mut tour)?;
        kinematics::upper_body(&mut tour)?;
        kinematics::physical_animation(&mut tour)?;
        others::motion_matching(&mut tour)?;
        others::skinning(&mut tour)?;
        others::fur(&mut tour)?;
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

    fn show(&mut self, name: &str, floats: &[f32]) {
        let bytes = floats.iter().flat_map(|float| float.to_ne_bytes());
        let hash = bytes.fold(2_166_136_261, |hash: u32, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(16_777_619)
        });
        let [x, y, z] = floats.last_chunk().expect("three floats or more");
        self.say(format!("{name:<22} {hash:08x} {x:9.3} {y:9.3} {z:9.3}"));
    }

    fn show_places(&mut self, name: &'static str, places: &[Vec3]) {
        self.show(name, bytemuck::cast_slice(places));
        self.landmarks.extend(places.iter().map(|&place| (name, place)));
    }

    fn show_pose(&mut self, name: &'static str, model: &[Affine3A], rotations: &[Quat]) {
        let matrices: Vec<_> = model.iter().map(|&joint| Mat4::from(joint)).collect();
        self.show(name, &bytemuck::cast_slice(&matrices)[..16 * model.len() - 1]);
        self.show(name, bytemuck::cast_slice(rotations));
        self.landmarks.extend(model.iter().map(|joint| (name, joint.translation.into())));
    }
}

fn main() -> Result {
    let (gltf, unreal) = (Tour::run(false)?, Tour::run(true)?);
    for (&(name, metres), &(_, centimetres)) in gltf.landmarks.iter().zip(&unreal.landmarks) {
        let gap = unreal.place(metres).distance(centimetres);
        assert!(gap < 0.1, "{name} differs by {gap} cm between the spaces");
    }
    match std::env::args().nth(1).as_deref() {
        Some("gltf") => print!("{}", gltf.text),
        Some("unreal") => print!("{}", unreal.text),
        _ => return Err("say `gltf` or `unreal`".into()),
    }
    Ok(())
}
