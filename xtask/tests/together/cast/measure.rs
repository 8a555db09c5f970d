//! Plays a scene, saves it as `render --save` does, and measures the skin in the saved file.

use std::path::Path;
use std::time::Duration;

use ff_mesh::{GltfMesh, Skin, SkinnedSurface};
use ff_rig::{Anatomy, GltfRig, Playback};
use furfiend_kit::Model;
use glam::{Affine3A, Vec3};
use xtask::demo::saving::Saving;
use xtask::demo::scenes::{self, CharacterScene, SceneKind, SceneSpec};

pub(crate) const SCENES: [SceneKind; 4] =
    [SceneKind::Idle, SceneKind::Slope, SceneKind::Hit, SceneKind::Ragdoll];
const FRAMES: u32 = 100;
const FRAME: Duration = Duration::from_millis(50);

/// The worst of all the frames. Lengths are shares of the model's longest side.
#[derive(Debug, Default)]
pub(crate) struct Faults {
    pub(crate) edge_growth: f32,
    /// Leaving out the lowest 1% of vertices.
    pub(crate) below_floor: f32,
    /// Backward or sideways, beyond the rest pose.
    pub(crate) knee_degrees: f32,
    /// Between a vertex of the saved skin and the scene's own, in the last frame.
    pub(crate) saving_error: f32,
    /// Of the lowest vertex of all, and of the head's, in the last frame.
    pub(crate) last_heights: [f32; 2],
}

pub(crate) fn measure(path: &Path, kind: SceneKind) -> anyhow::Result<Faults> {
    let mut spec = SceneSpec { kind, fur: false, ..SceneSpec::default() };
    spec.files.model = Some(path.into());
    let (mut scene, mut saving) = (scenes::build(&spec)?, Saving::new("all", FRAMES, 20.0));
    let floor = scene.downcast::<CharacterScene>().unwrap().floor()?;
    for frame in 0..FRAMES {
        scene.step(FRAME * frame.min(1))?;
        saving.watch(&mut *scene)?;
    }
    let subject = &scene.downcast::<CharacterScene>().unwrap().subject;
    let (model, anatomy, bytes) = (&subject.model, subject.model.anatomy(), saving.finish()?);
    let (rig, file) = (GltfRig::from_bytes(&bytes)?, GltfMesh::from_bytes(&bytes)?);
    let (skin, rest) = (file.skin(&rig.nodes)?, rig.skeleton.model_rest()?);
    let saved = |joint: usize| rig.skeleton.find(&model.skeleton.names()[joint]).ok();
    let mut gauge = SkinGauge::of(&skin, &rest, anatomy, saved);

    let (mut pose, mut posed, mut faults) =
        (rig.skeleton.rest().clone(), rest.clone(), Faults::default());
    for frame in 0..FRAMES {
        rig.clips[0].sample(&rig.skeleton, FRAME * frame, Playback::Clamp, &mut pose)?;
        rig.skeleton.to_model(&pose, &mut posed)?;
        gauge.look(&posed, |point| point.y, &mut faults);
    }
    let SkinGauge { surface, size, .. } = gauge;

    let in_file = |&point: &Vec3| (point - Vec3::Y * floor) * anatomy.unit;
    let mut unmorphed = SkinnedSurface::new(&model.skin);
    unmorphed.update(&model.skin, &subject.character.model_pose)?;
    let own = Vec::from_iter(unmorphed.positions().iter().map(in_file));
    let nearest = |point: &Vec3| own.iter().map(|it| it.distance(*point)).fold(f32::MAX, f32::min);
    let sampled = surface.positions().iter().step_by(own.len().div_ceil(100));
    faults.saving_error = sampled.map(nearest).fold(0.0, f32::max) / size;
    let on_head = model
        .per_vertex(|joint| f32::from(anatomy.head.is_none_or(|head| model.is_below(joint, head))));
    let head =
        own.iter().zip(&on_head).filter(|it| *it.1 > 0.5).map(|it| it.0.y).fold(f32::MAX, f32::min);
    faults.last_heights = [own.iter().map(|it| it.y).fold(f32::MAX, f32::min) / size, head / size];
    Ok(faults)
}

/// Measures a skin in any pose against its rest.
pub(crate) struct SkinGauge<'a> {
    skin: &'a Skin,
    rest: &'a [Affine3A],
    resting: Vec<Vec3>,
    surface: SkinnedSurface,
    size: f32,
    /// The height of the lowest vertex at rest.
    pub(crate) floor: f32,
    /// Of a biped: hip, knee and ankle, and the way that the knee points.
    legs: Vec<([usize; 3], Vec3)>,
}

impl<'a> SkinGauge<'a> {
    pub(crate) fn new(model: &'a Model) -> Self {
        Self::of(&model.skin, &model.rest, model.anatomy(), Some)
    }

    /// `own` gives the index in `rest` of each of the anatomy's joints.
    fn of(
        skin: &'a Skin,
        rest: &'a [Affine3A],
        anatomy: &Anatomy,
        own: impl Fn(usize) -> Option<usize> + Copy,
    ) -> Self {
        let mut surface = SkinnedSurface::new(skin);
        surface.update(skin, rest).unwrap();
        let resting = surface.positions().to_vec();
        let (low, high) =
            resting.iter().fold((Vec3::MAX, Vec3::MIN), |(a, b), &it| (a.min(it), b.max(it)));
        let legs = anatomy.legs.iter().filter(|_| anatomy.legs.len() == 2).filter_map(|leg| {
            let joints = Vec::from_iter(leg.articulation().map_while(own));
            let way = leg.bends.first()?.points.dot(anatomy.forward).signum();
            Some(([joints[0], *joints.get(1)?, *joints.get(2)?], anatomy.forward * way))
        });
        Self {
            skin,
            rest,
            resting,
            surface,
            size: (high - low).max_element(),
            floor: low.y,
            legs: legs.collect(),
        }
    }

    /// Raises the `faults` to those of a pose. `height` is a point's above the ground.
    pub(crate) fn look(
        &mut self,
        pose: &[Affine3A],
        height: impl Fn(Vec3) -> f32,
        faults: &mut Faults,
    ) {
        self.surface.update(self.skin, pose).unwrap();
        let (now, resting) = (self.surface.positions(), &self.resting);
        for &[a, b, c] in &self.skin.mesh().triangles {
            for [from, to] in [[a, b], [b, c], [c, a]].map(|edge| edge.map(|it| it as usize)) {
                let growth = now[from].distance(now[to]) - resting[from].distance(resting[to]);
                faults.edge_growth = faults.edge_growth.max(growth / self.size);
            }
        }
        let mut heights = Vec::from_iter(now.iter().map(|&vertex| height(vertex)));
        let low = *heights.select_nth_unstable_by(now.len() / 100, f32::total_cmp).1;
        faults.below_floor = faults.below_floor.max(-low / self.size);
        for &(joints, forward) in &self.legs {
            let [[back, side], [rest_back, rest_side]] =
                [pose, self.rest].map(|it| knee(self.rest, it, joints, forward));
            let wrong = (back - rest_back.max(0.0)).max((side - rest_side).abs());
            faults.knee_degrees = faults.knee_degrees.max(wrong.to_degrees());
        }
    }
}

/// The radians by which a shin points ahead of its thigh's line, and to the side of it.
fn knee(
    rest: &[Affine3A],
    pose: &[Affine3A],
    [hip, knee, ankle]: [usize; 3],
    forward: Vec3,
) -> [f32; 2] {
    let bone = |pose: &[Affine3A], from: usize, to: usize| {
        Vec3::from(pose[to].translation - pose[from].translation)
    };
    let thigh = bone(rest, hip, knee).normalize();
    let shin =
        (rest[hip] * pose[hip].inverse()).transform_vector3(bone(pose, knee, ankle)).normalize();
    let ahead = forward.reject_from(thigh).normalize();
    [shin.dot(ahead).atan2(shin.dot(thigh)), shin.dot(thigh.cross(ahead)).asin()]
}
