//! A skeleton put in the form that solvers need, and the way back.

use alloc::{format, string::String, vec, vec::Vec};

use glam::{Affine3A, Quat, Vec3};

use super::{Anatomy, Doubt, JointKind};
use crate::{
    Clip, Error, Interpolation, Playback, Pose, PoseMut, PoseView, Skeleton, Track, check,
};

/// Keys a second for a joint whose parent has changed.
const KEY_RATE: f32 = 60.0;

/// A skeleton as IK and ragdolls need it: detached feet hang from their shins, every leg ends in a
/// joint, and Y is up. It has all the joints of your own, in the same places and under the same names.
///
/// Solve on its [`skeleton`](Self::skeleton), and skin with the model pose that results, or take
/// [`own_pose`](Self::own_pose) back to your engine. Most rigs need no change, and it is then a copy.
///
/// ```
/// # use ff_rig::{glam::*, *};
/// # fn example(skeleton: Skeleton, own: &mut Pose) -> Result<(), Error> {
/// let anatomy = Anatomy::find(&skeleton, &Evidence::default())?;
/// let rig = SolverRig::new(skeleton, anatomy)?;
/// let (mut pose, mut model) = (rig.skeleton().rest().clone(), rig.skeleton().model_rest()?);
///
/// // Each frame, from your own pose to the solvers' and back:
/// rig.pose(&*own, &mut pose)?;
/// rig.skeleton().to_model(&pose, &mut model)?; // Run IK or physics on this.
/// rig.own_pose(&mut model, own)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SolverRig {
    own: Skeleton,
    skeleton: Skeleton,
    anatomy: Anatomy,
    /// For each of the user's joints, its index here.
    indices: Vec<usize>,
    /// The user's detached joints, and their carriers.
    detached: Vec<(usize, usize)>,
    turn: Quat,
}

impl SolverRig {
    /// Rearranges a skeleton by its anatomy.
    ///
    /// # Errors
    ///
    /// If the anatomy is that of another skeleton, or there would be more than 32,767 joints.
    pub fn new(own: Skeleton, mut anatomy: Anatomy) -> Result<Self, Error> {
        let count = own.joint_count();
        check::length("kinds of joint", anatomy.kinds.len(), count)?;
        anatomy.joints_mut().try_for_each(|joint| check::joint(*joint, count))?;
        anatomy
            .limbs()
            .flat_map(|limb| limb.all_joints())
            .try_for_each(|it| check::joint(it, count))?;
        let mut draft = Draft {
            names: own.names().to_vec(),
            parents: (0..count).map(|joint| own.view().parent(joint)).collect(),
            poses: [own.rest().clone(), core::mem::take(&mut anatomy.reference)],
        };
        let (detached, mut model) = (core::mem::take(&mut anatomy.detached), own.model_rest()?);
        for pose in &mut draft.poses {
            own.to_model(&*pose, &mut model)?;
            rehang(&detached, &model, pose);
        }
        detached.iter().for_each(|&(joint, carrier)| draft.parents[joint] = Some(carrier));

        for leg in anatomy.legs.iter_mut().filter(|leg| leg.end.is_none()) {
            let last = leg.joints.last().copied().unwrap_or(leg.top);
            let offset = model[last].inverse().transform_point3(leg.tip);
            let name = format!("{}_tip", own.names()[last]);
            leg.end =
                offset.is_finite().then(|| draft.add(name, Some(last), offset, Quat::IDENTITY));
            leg.joints.extend(leg.end);
        }
        anatomy.kinds.resize(draft.names.len(), JointKind::End);
        let turn = Quat::from_rotation_arc(anatomy.up, Vec3::Y);
        if anatomy.up != Vec3::Y {
            let above = draft.add("y_up".into(), None, Vec3::ZERO, turn);
            draft.parents[..above].iter_mut().for_each(|parent| *parent = parent.or(Some(above)));
            anatomy.kinds.push(JointKind::Root);
            anatomy.turn(turn);
        }

        let (order, mut indices) = draft.sorted()?;
        let pick = |pose: &Pose| Pose {
            translations: order.iter().map(|&old| pose.translations[old]).collect(),
            rotations: order.iter().map(|&old| pose.rotations[old]).collect(),
            scales: order.iter().map(|&old| pose.scales[old]).collect(),
        };
        let parents =
            order.iter().map(|&old| draft.parents[old].map_or(-1, |it| indices[it] as i16));
        let names = order.iter().map(|&old| &draft.names[old]);
        let skeleton = Skeleton::new(names, Vec::from_iter(parents), pick(&draft.poses[0]))?;
        anatomy.reference = pick(&draft.poses[1]);
        anatomy.kinds = order.iter().map(|&old| anatomy.kinds[old]).collect();
        anatomy.joints_mut().for_each(|joint| *joint = indices[*joint]);
        anatomy.limbs_mut().for_each(|limb| limb.renumber(&indices));
        indices.truncate(count);
        Ok(Self { own, skeleton, anatomy, indices, detached, turn })
    }

    /// The rearranged skeleton.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// The anatomy of that skeleton, in which nothing is detached.
    pub fn anatomy(&self) -> &Anatomy {
        &self.anatomy
    }

    /// The skeleton that it was made from.
    pub fn own_skeleton(&self) -> &Skeleton {
        &self.own
    }

    /// For each joint of your own skeleton, its index in the rearranged one.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// From your own model space to that of the rearranged skeleton, in which Y is up.
    pub fn turn(&self) -> Quat {
        self.turn
    }

    /// The mean height of its legs' tops above the floor, or with no legs half its size.
    pub fn hip_height(&self) -> f32 {
        let (anatomy, pose) = (&self.anatomy, self.anatomy.reference.view());
        let top = |leg: &super::Limb| {
            crate::model::to_model(self.skeleton.view(), Some(leg.top), |it| pose.local(it))
        };
        let heights = anatomy
            .legs
            .iter()
            .map(|leg| (top(leg).translation.y - anatomy.floor).max(0.5 * leg.length));
        Some(heights.sum::<f32>() / anatomy.legs.len() as f32)
            .filter(|it| it.is_normal())
            .unwrap_or(anatomy.size / 2.0)
    }

    /// The same motion on the rearranged skeleton, from a clip on your own.
    ///
    /// # Errors
    ///
    /// If the clip does not fit your skeleton.
    pub fn clip(&self, own: &Clip) -> Result<Clip, Error> {
        let mut tracks = Vec::new();
        for track in own.tracks() {
            let joint = track.view().joint();
            check::joint(joint, self.indices.len())?;
            if self.detached.iter().all(|it| it.0 != joint) {
                tracks.push(track.clone().for_joint(self.indices[joint]));
            }
        }
        if !self.detached.is_empty() {
            tracks.extend(self.detached_tracks(own)?);
        }
        let clip = Clip::new(own.name(), tracks)?.with_weight_tracks(own.weight_tracks())?;
        Ok(clip.with_duration(own.duration()))
    }

    fn detached_tracks(&self, own: &Clip) -> Result<Vec<Track>, Error> {
        let keys = own.tracks().iter().map(|track| track.view().times().len()).max().unwrap_or(0);
        // A long clip with few keys is given no more than its size warrants.
        let spans =
            (libm::ceilf(own.duration().as_secs_f32() * KEY_RATE) as usize).min(256.max(2 * keys));
        let moments =
            Vec::from_iter((0..=spans as u32).map(|at| own.duration() / spans.max(1) as u32 * at));
        let (mut pose, mut model) = (self.own.rest().clone(), self.own.model_rest()?);
        let mut paths = vec![Pose::default(); self.detached.len()];
        for &time in &moments {
            own.sample(&self.own, time, Playback::Clamp, &mut pose)?;
            self.own.to_model(&pose, &mut model)?;
            rehang(&self.detached, &model, &mut pose);
            for (path, &(joint, _)) in paths.iter_mut().zip(&self.detached) {
                path.translations.push(pose.translations[joint]);
                path.rotations.push(pose.rotations[joint]);
                path.scales.push(pose.scales[joint]);
            }
        }
        let times = Vec::from_iter(moments.iter().map(|time| time.as_secs_f32()));
        let tracks = paths.into_iter().zip(&self.detached).flat_map(|(path, &(joint, _))| {
            let (joint, linear) = (self.indices[joint], Interpolation::Linear);
            [
                Track::translation(joint, linear, &times[..], path.translations),
                Track::rotation(joint, linear, &times[..], path.rotations),
                Track::scale(joint, linear, &times[..], path.scales),
            ]
        });
        Ok(tracks.map(Track::compacted).collect())
    }

    /// Writes the local pose of the rearranged skeleton that matches one of your own.
    ///
    /// # Errors
    ///
    /// If a pose does not fit its skeleton, or is not finite.
    pub fn pose<'a, 'b>(
        &self,
        own: impl Into<PoseView<'a>>,
        pose: impl Into<PoseMut<'b>>,
    ) -> Result<(), Error> {
        let (own, mut pose) = (own.into(), pose.into());
        own.check(self.indices.len())?;
        pose.view().check_lengths(self.skeleton.joint_count())?;
        pose.check_room_for_scale(|| own.first_scaled())?;
        pose.copy_from(self.skeleton.rest().view());
        for (joint, &index) in self.indices.iter().enumerate() {
            write(
                &mut pose,
                index,
                (own.scale(joint), own.rotations[joint], own.translations[joint]),
            );
        }
        let in_model =
            |joint| crate::model::to_model(self.own.view(), Some(joint), |it| own.local(it));
        for &(joint, carrier) in &self.detached {
            if let Some(local) = between(in_model(carrier), in_model(joint)) {
                write(&mut pose, self.indices[joint], local);
            }
        }
        Ok(())
    }

    /// Writes the local pose of your own skeleton that puts its joints where a `model` pose of the
    /// rearranged one has them. A joint whose parent is scaled to nothing is left as it was.
    ///
    /// A local pose cannot hold shear, so `model` is brought to what it does give.
    ///
    /// # Errors
    ///
    /// If a length is wrong.
    pub fn own_pose<'p>(
        &self,
        model: &mut [Affine3A],
        own: impl Into<PoseMut<'p>>,
    ) -> Result<(), Error> {
        let mut own = own.into();
        check::length("model transforms", model.len(), self.skeleton.joint_count())?;
        own.view().check_lengths(self.indices.len())?;
        for (joint, &index) in self.indices.iter().enumerate() {
            let parent = self
                .own
                .view()
                .parent(joint)
                .map_or(Affine3A::IDENTITY, |it| model[self.indices[it]]);
            if let Some(local) = between(parent, model[index]) {
                write(&mut own, joint, local);
                model[index] = parent * own.view().local(joint);
            }
        }
        Ok(())
    }
}

/// The joints while they are rearranged, with their rest and reference poses.
struct Draft {
    names: Vec<String>,
    parents: Vec<Option<usize>>,
    poses: [Pose; 2],
}

impl Draft {
    fn add(&mut self, mut name: String, parent: Option<usize>, offset: Vec3, turn: Quat) -> usize {
        while self.names.contains(&name) {
            name.push('_');
        }
        self.names.push(name);
        self.parents.push(parent);
        for pose in &mut self.poses {
            pose.translations.push(offset);
            pose.rotations.push(turn);
            pose.scales.push(Vec3::ONE);
        }
        self.names.len() - 1
    }

    /// The joints with parents first, moved as little as may be, and each one's place in that order.
    fn sorted(&self) -> Result<(Vec<usize>, Vec<usize>), Error> {
        let count = self.names.len();
        let (mut order, mut places) = (Vec::new(), vec![usize::MAX; count]);
        let mut waiting = vec![Vec::new(); count];
        for joint in 0..count {
            match self.parents[joint].filter(|&parent| places[parent] == usize::MAX) {
                Some(parent) => waiting[parent].push(joint),
                None => {
                    let mut ready = vec![joint];
                    while let Some(next) = ready.pop() {
                        places[next] = order.len();
                        order.push(next);
                        ready.extend(waiting[next].drain(..).rev());
                    }
                }
            }
        }
        if order.len() < count || count > i16::MAX as usize {
            return Err(Error::InvalidInput {
                name: "the skeleton",
                expected: "a tree of at most 32,767 joints",
            });
        }
        Ok((order, places))
    }
}

/// Gives each detached joint of a pose its transform relative to its carrier.
fn rehang(detached: &[(usize, usize)], model: &[Affine3A], pose: &mut Pose) {
    for &(joint, carrier) in detached {
        if let Some(local) = between(model[carrier], model[joint]) {
            write(&mut pose.view_mut(), joint, local);
        }
    }
}

/// The scale, rotation and translation of `child` under `parent`, unless the parent is collapsed.
fn between(parent: Affine3A, child: Affine3A) -> Option<(Vec3, Quat, Vec3)> {
    let local = parent.matrix3.determinant().is_normal().then(|| parent.inverse() * child)?;
    let (scale, rotation) =
        crate::rotation::decompose(local.is_finite().then_some(local.matrix3)?.into());
    let translation = local.translation.into();
    (check::in_range(scale) && check::in_range(translation)).then_some((
        scale,
        rotation,
        translation,
    ))
}

fn write(pose: &mut PoseMut<'_>, joint: usize, (scale, rotation, translation): (Vec3, Quat, Vec3)) {
    (pose.translations[joint], pose.rotations[joint]) = (translation, rotation);
    pose.scales.get_mut(joint).into_iter().for_each(|entry| *entry = scale);
}

impl Anatomy {
    /// Every joint that it names, outside its limbs.
    fn joints_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let lines = self.spine.iter_mut().chain(&mut self.neck).chain(&mut self.tail);
        let face = self.eyes.iter_mut().chain(&mut self.lids).chain(&mut self.ears);
        let single = face.chain([&mut self.head, &mut self.jaw]).flatten();
        let detached = self.detached.iter_mut().flat_map(|(joint, carrier)| [joint, carrier]);
        let doubted = self.doubts.iter_mut().filter_map(|doubt| match doubt {
            Doubt::Side { joint } => Some(joint),
            _ => None,
        });
        lines.chain(single).chain([&mut self.root, &mut self.hips]).chain(detached).chain(doubted)
    }

    fn limbs_mut(&mut self) -> impl Iterator<Item = &mut super::Limb> {
        self.legs.iter_mut().chain(&mut self.arms).chain(&mut self.wings)
    }

    fn turn(&mut self, turn: Quat) {
        (self.up, self.forward, self.left) = (Vec3::Y, turn * self.forward, turn * self.left);
        for limb in self.limbs_mut() {
            (limb.tip, limb.sole) = (turn * limb.tip, limb.sole.map(|point| turn * point));
            limb.bends.iter_mut().for_each(|bend| bend.points = turn * bend.points);
        }
    }
}
