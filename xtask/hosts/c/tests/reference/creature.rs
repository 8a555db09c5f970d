//! `examples/creature.h`, in Rust.

use ff_motionmatch::{DatabaseSettings, Handedness, Playhead};
use ff_rig::{
    Anatomy, Clip, Corrections, Evidence, Interpolation, Pose, Skeleton, SkinSummary, Track,
    WeightTrack,
};
use glam::{Affine3A, Quat, Vec3, vec3};

use crate::{Result, Tour};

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

fn body_position(vertex: usize) -> Vec3 {
    let (joint, start) = (vertex / 8, rest_position(vertex / 8));
    let bone = match PARENTS.get(joint + 1) == Some(&(joint as i16)) {
        true => SKELETON[joint + 1].1.into(),
        false if start.y < 0.1 => Vec3::Z * 0.12,
        false => Vec3::from(SKELETON[joint].1) * 0.25,
    };
    // Oblong, since a square has no principal axes to fit a body along.
    let radius =
        Vec3::new(1.25, 1.0, 0.75) * if joint <= CHEST || joint == HEAD { 0.1 } else { 0.06 };
    Vec3::select(
        corner(vertex),
        start + bone.max(Vec3::ZERO) + radius,
        start + bone.min(Vec3::ZERO) - radius,
    )
}

fn corner(vertex: usize) -> glam::BVec3 {
    [1, 2, 4].map(|bit| vertex & bit != 0).into()
}

impl Tour {
    /// With its legs `stretch` times as long.
    pub fn skeleton(&self, stretch: f32) -> Result<Skeleton> {
        let (mut translations, rotations) = self.animate(0.0);
        for joint in [[HIPS].as_slice(), &LEFT_LEG, &RIGHT_LEG].concat() {
            translations[joint] *= self.direction([1.0, stretch, 1.0]);
        }
        let rest = Pose {
            translations: translations.into(),
            rotations: rotations.into(),
            scales: Vec::new(),
        };
        Ok(Skeleton::new(SKELETON.map(|(name, _)| name), PARENTS, rest)?)
    }

    /// A turn about X.
    pub fn pitch(&self, sine: f32, cosine: f32) -> Quat {
        Quat::from_xyzw(if self.is_unreal { -sine } else { sine }, 0.0, 0.0, cosine)
    }

    pub fn walk(&self) -> Result<Clip> {
        let (times, linear) = ([0.0, 0.25, 0.5, 0.75, 1.0], Interpolation::Linear);
        let hips = [(0.89, 0.0), (0.95, 0.32), (0.89, 0.64), (0.95, 0.96), (0.89, 1.28)];
        let mut tracks = vec![Track::translation(
            HIPS,
            linear,
            times,
            hips.map(|(y, z)| self.place([0.0, y, z])),
        )];
        for (joint, keys) in [
            (LEFT_LEG[0], [-0.2, 0.0, 0.2, -0.2, -0.2]),
            (LEFT_LEG[1], [0.0, 0.0, 0.0, 0.5, 0.0]),
            (RIGHT_LEG[0], [0.2, -0.2, -0.2, 0.0, 0.2]),
            (RIGHT_LEG[1], [0.0, 0.5, 0.0, 0.0, 0.0]),
        ] {
            tracks.push(Track::rotation(
                joint,
                linear,
                times,
                keys.map(|key| self.pitch(key, 1.0)),
            ));
        }
        let belly = WeightTrack::new(0, linear, times, [0.0, 1.0, 0.0, 1.0, 0.0]);
        Ok(Clip::new("Walk", tracks)?.with_weight_tracks([belly])?)
    }

    pub fn body(&self) -> ff_mesh::Mesh {
        let mut mesh = ff_mesh::Mesh::default();
        for vertex in 0..8 * JOINTS {
            mesh.positions.push(self.place(body_position(vertex)));
            mesh.normals.push(
                self.direction(Vec3::select(corner(vertex), Vec3::ONE, Vec3::NEG_ONE) * 0.57735),
            );
            mesh.joints.push([vertex as u16 / 8, 0, 0, 0]);
            mesh.weights.push([1.0, 0.0, 0.0, 0.0]);
        }
        for joint in 0..JOINTS as u32 {
            let faces = b"046062137175015054267273023031457476".as_chunks::<3>().0;
            mesh.triangles
                .extend(faces.iter().map(|face| face.map(|at| 8 * joint + u32::from(at - b'0'))));
        }
        mesh
    }

    pub fn sampling(&self) -> DatabaseSettings {
        let handedness = if self.is_unreal { Handedness::Left } else { Handedness::Right };
        let sampling = DatabaseSettings::default().scaled(self.unit()).with_handedness(handedness);
        sampling.with_up(self.up()).with_forward(self.forward())
    }

    pub fn known_space(&self) -> Corrections {
        let mut known = Corrections::default();
        (known.up, known.forward) = (Some(self.up()), Some(self.forward()));
        (known.is_left_handed, known.unit) = (self.is_unreal, Some(1.0 / self.unit()));
        known
    }

    pub fn anatomy(&self, skeleton: &Skeleton, body: Option<&ff_mesh::Mesh>) -> Result<Anatomy> {
        let (indices, known) = (Vec::from_iter(0..JOINTS), self.known_space());
        let summary = body.map(|it| {
            SkinSummary::new(
                JOINTS,
                &it.positions,
                &it.triangles,
                &it.joints,
                &it.weights,
                &indices,
            )
        });
        let (summary, mut evidence) =
            (summary.transpose()?, Evidence::default().with_corrections(&known));
        evidence.skin = summary.as_ref();
        Ok(Anatomy::find(skeleton, &evidence)?)
    }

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

pub fn model_of(skeleton: &Skeleton, pose: &Pose) -> Result<Vec<Affine3A>> {
    let mut model = skeleton.model_rest()?;
    skeleton.to_model(pose, &mut model)?;
    Ok(model)
}
