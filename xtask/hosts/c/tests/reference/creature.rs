//! `examples/creature.h`, in Rust.

use ff_motionmatch::Playhead;
use glam::{Affine3A, Quat, Vec3, vec3};

use crate::Tour;

pub const HIPS: usize = 0;
pub const SPINE: usize = 1;
pub const CHEST: usize = 2;
pub const NECK: usize = 3;
pub const HEAD: usize = 4;
pub const LEFT_ARM: [usize; 3] = [5, 6, 7];
pub const RIGHT_ARM: [usize; 3] = [8, 9, 10];
pub const LEFT_LEG: [usize; 3] = [11, 12, 13];
pub const RIGHT_LEG: [usize; 3] = [14, 15, 16];
pub const TAIL: [usize; 3] = [17, 18, 19];
pub const JOINTS: usize = 20;

pub const PARENTS: [i16; JOINTS] =
    [-1, 0, 1, 2, 3, 2, 5, 6, 2, 8, 9, 0, 11, 12, 0, 14, 15, 0, 17, 18];
pub const SKELETON: [(&str, [f32; 3]); JOINTS] = [
    ("Hips", [0.0, 0.95, 0.0]),
    ("Spine", [0.0, 0.15, 0.0]),
    ("Chest", [0.0, 0.25, 0.0]),
    ("Neck", [0.0, 0.15, 0.0]),
    ("Head", [0.0, 0.1, 0.0]),
    ("LeftArm", [0.17, 0.1, 0.0]),
    ("LeftForeArm", [0.28, 0.0, -0.02]),
    ("LeftHand", [0.26, 0.0, 0.02]),
    ("RightArm", [-0.17, 0.1, 0.0]),
    ("RightForeArm", [-0.28, 0.0, -0.02]),
    ("RightHand", [-0.26, 0.0, 0.02]),
    ("LeftUpLeg", [0.1, -0.05, 0.0]),
    ("LeftLeg", [0.0, -0.42, 0.05]),
    ("LeftFoot", [0.0, -0.42, -0.05]),
    ("RightUpLeg", [-0.1, -0.05, 0.0]),
    ("RightLeg", [0.0, -0.42, 0.05]),
    ("RightFoot", [0.0, -0.42, -0.05]),
    ("Tail1", [0.0, 0.0, -0.12]),
    ("Tail2", [0.0, -0.02, -0.25]),
    ("Tail3", [0.0, -0.02, -0.25]),
];

pub fn rest_position(joint: usize) -> Vec3 {
    let upward = std::iter::successors(Some(joint), |&joint| PARENTS[joint].try_into().ok());
    upward.map(|joint| Vec3::from(SKELETON[joint].1)).sum()
}

pub fn clip_position(at: Playhead, joint: usize) -> Vec3 {
    let (time, speed) = (at.time.as_secs_f64() as f32, 1.3 * at.clip as f32);
    let swing = (if time < 0.5 { time - 0.25 } else { 0.75 - time }) * speed;
    let mut position = rest_position(joint);
    position.z += speed * time;
    if [LEFT_LEG[2], RIGHT_ARM[2]].contains(&joint) {
        position.z += swing;
    } else if [RIGHT_LEG[2], LEFT_ARM[2]].contains(&joint) {
        position.z -= swing;
    }
    position
}

pub const SIDES: usize = 8;
pub const VERTICES: usize = 5 * SIDES;

impl Tour {
    pub fn animate(&self, sway: f32) -> ([Vec3; JOINTS], [Quat; JOINTS]) {
        let mut translations = SKELETON.map(|(_, offset)| self.place(offset));
        translations[HIPS].x = sway * self.unit();
        (translations, [Quat::IDENTITY; JOINTS])
    }

    pub fn rest_model(&self) -> [Affine3A; JOINTS] {
        std::array::from_fn(|joint| Affine3A::from_translation(self.place(rest_position(joint))))
    }

    pub fn torso(&self) -> ff_mesh::Mesh {
        #[allow(clippy::approx_constant)]
        let sines = [0.0, 0.7071, 1.0, 0.7071, 0.0, -0.7071, -1.0, -0.7071];
        let mut mesh = ff_mesh::Mesh::default();
        for vertex in 0..VERTICES {
            let (ring, normal) =
                ((vertex / SIDES) as f32, vec3(sines[vertex % 8], 0.0, sines[(vertex + 2) % 8]));
            mesh.positions.push(self.place((normal * 0.15).with_y(0.9 + 0.14 * ring)));
            mesh.normals.push(self.direction(normal));
            mesh.joints.push([0, 1, 0, 0]);
            mesh.weights.push([4.0 - ring, ring, 0.0, 0.0]);
        }
        for here in 0..(VERTICES - SIDES) as u32 {
            let next = here / 8 * 8 + (here + 1) % 8;
            mesh.triangles.extend([[here, next, next + 8], [here, next + 8, here + 8]]);
        }
        mesh
    }
}
