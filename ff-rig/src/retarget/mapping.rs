//! Chooses each target joint's counterpart, and how it must first turn to lie as that one does.

use alloc::collections::BTreeMap;
use alloc::{vec, vec::Vec};

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::{Anatomy, Error, JointKind, Limb, SolverRig};

/// Two rigs are the same if the source has this share of the target's deforming joints by name.
const SAME_RIG: f32 = 0.8;

/// What one target joint follows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub(super) joint: usize,
    /// Another joint, and its share.
    pub(super) second: Option<(usize, f32)>,
    /// If only that one's roll counts, the axis of it, in the target's reference pose.
    pub(super) roll: Option<Vec3>,
    /// From the target's reference pose to the one that matches the source's, in model space.
    pub(super) aligned: Quat,
}

/// A rig's reference pose in model space.
pub(super) struct Reference {
    pub(super) model: Vec<Affine3A>,
    /// The products of the local rotations.
    pub(super) rotations: Vec<Quat>,
}

impl Reference {
    fn of(rig: &SolverRig) -> Result<Self, Error> {
        let (skeleton, pose) = (rig.skeleton().view(), &rig.anatomy().reference);
        let (mut model, mut rotations) = (rig.skeleton().model_rest()?, Vec::<Quat>::new());
        skeleton.to_model(pose, &mut model)?;
        for (joint, rotation) in pose.rotations.iter().enumerate() {
            rotations.push(
                skeleton.parent(joint).map_or(Quat::IDENTITY, |it| rotations[it])
                    * rotation.normalize(),
            );
        }
        Ok(Self { model, rotations })
    }

    pub(super) fn place(&self, joint: usize) -> Vec3 {
        self.model[joint].translation.into()
    }

    /// The middle of the legs' tops.
    pub(super) fn middle(&self, anatomy: &Anatomy) -> Vec3 {
        let tops = anatomy.legs.iter().map(|leg| self.place(leg.top) / anatomy.legs.len() as f32);
        tops.reduce(|a, b| a + b).unwrap_or(self.place(anatomy.hips))
    }

    /// How far along a line of joints the middle of each one's bone is, from 0 to 1.
    fn shares(&self, joints: &[usize]) -> Vec<f32> {
        let bones = Vec::from_iter(
            joints.windows(2).map(|it| self.place(it[0]).distance(self.place(it[1])) + 1e-20),
        );
        let last = bones.last().copied().unwrap_or(1.0);
        let (total, mut along) = (bones.iter().sum::<f32>() + last, 0.0);
        let middle = |bone: f32| {
            along += bone;
            (along - bone / 2.0) / total
        };
        bones.into_iter().chain([last]).map(middle).collect()
    }
}

pub(super) struct Mapping {
    pub(super) from: Reference,
    pub(super) to: Reference,
    /// From the source's facing to the target's.
    pub(super) turn: Quat,
    /// One for each joint of the target.
    pub(super) sources: Vec<Option<Source>>,
}

/// The source's limb in the same place on its body. A left-handed source is mirrored in effect.
pub(super) fn counterpart<'a>(
    limb: &Limb,
    to: &Anatomy,
    from: &Anatomy,
    limbs: &'a [Limb],
) -> Option<&'a Limb> {
    let is_right_handed = |it: &Anatomy| it.left.dot(it.up.cross(it.forward)) > 0.0;
    let alike = limbs
        .iter()
        .filter(|it| (it.side == limb.side) == (is_right_handed(to) == is_right_handed(from)));
    alike.min_by_key(|it| it.pair.abs_diff(limb.pair))
}

impl Mapping {
    pub(super) fn new(source: &SolverRig, target: &SolverRig) -> Result<Self, Error> {
        let (from, to) = (source.anatomy(), target.anatomy());
        let mut mapping = Self {
            from: Reference::of(source)?,
            to: Reference::of(target)?,
            turn: (to.facing() * from.facing().conjugate()).normalize(),
            sources: vec![None; to.kinds.len()],
        };
        let back = |it: &Anatomy| [&[it.hips][..], &it.spine].concat();
        mapping.line(&back(from), &back(to), Quat::IDENTITY);
        let neck = |it: &Anatomy| Vec::from_iter(it.neck.iter().copied().chain(it.head));
        mapping.line(&neck(from), &neck(to), Quat::IDENTITY);
        mapping.line(&from.tail, &to.tail, Quat::IDENTITY);
        let ends = |it: &Anatomy| [Some(it.root), Some(it.hips), it.chest(), it.head, it.jaw];
        for (index, (own, joint)) in ends(from).into_iter().zip(ends(to)).enumerate() {
            let own = if index == 0 { Some(from.hips) } else { own };
            own.zip(joint)
                .into_iter()
                .for_each(|(own, joint)| mapping.follow(joint, own, Quat::IDENTITY));
        }
        for (limbs, own) in
            [(&to.legs, &from.legs), (&to.arms, &from.arms), (&to.wings, &from.wings)]
        {
            for limb in limbs {
                let is_leg = core::ptr::eq(limbs, &to.legs);
                let aligns = !is_leg || (from.is_upright && to.is_upright);
                counterpart(limb, to, from, own)
                    .into_iter()
                    .for_each(|own| mapping.limb(own, limb, aligns, is_leg));
            }
        }
        to.arms.iter().for_each(|arm| mapping.spread_roll(arm, target));
        mapping.by_names(source, target);
        Ok(mapping)
    }

    fn follow(&mut self, joint: usize, source: usize, aligned: Quat) {
        self.sources[joint] = Some(Source { joint: source, second: None, roll: None, aligned });
    }

    /// Each joint of `to` follows the point at the same share of the way along `from`.
    fn line(&mut self, from: &[usize], to: &[usize], aligned: Quat) {
        if from.len() == to.len() || from.is_empty() {
            return to.iter().zip(from).for_each(|(&joint, &own)| self.follow(joint, own, aligned));
        }
        let own_shares = self.from.shares(from);
        for (&joint, share) in to.iter().zip(self.to.shares(to)) {
            let after = own_shares.partition_point(|&own| own < share);
            let (before, after) = (after.saturating_sub(1), after.min(from.len() - 1));
            let mix = (share - own_shares[before]) / (own_shares[after] - own_shares[before]);
            let second = (before < after && mix.is_finite()).then_some((from[after], mix));
            self.sources[joint] = Some(Source { joint: from[before], second, roll: None, aligned });
        }
    }

    fn limb(&mut self, from: &Limb, to: &Limb, aligns: bool, is_leg: bool) {
        let girdle = |limb: &Limb| {
            Vec::from_iter(limb.joints.iter().copied().take_while(|&it| it != limb.top))
        };
        if !is_leg || !aligns {
            self.line(&girdle(from), &girdle(to), Quat::IDENTITY);
        }
        let bones = |limb: &Limb| Vec::from_iter(limb.articulation().take(limb.bends.len() + 1));
        let (own, mut aligned) = (bones(from), Quat::IDENTITY);
        for (index, joint) in bones(to).into_iter().enumerate() {
            // The third bone of a digitigrade leg swings with the first.
            let at = if index < own.len() { index } else { index % 2 % own.len() };
            if aligns && from.bends.len() == 1 && to.bends.len() == 1 {
                aligned = self.turn
                    * bone_frame(&self.from, from, at)
                    * bone_frame(&self.to, to, index).conjugate();
            }
            self.follow(joint, own[at], aligned);
        }
        // A foot lies flat in both reference poses, while a hand goes with its forearm.
        let aligned = if is_leg { Quat::IDENTITY } else { aligned };
        let is_whole =
            |limb: &Limb| limb.digits.iter().all(|digit| digit.first().copied() != limb.end);
        if let Some((own, end)) = from.end.zip(to.end.filter(|_| is_whole(to))) {
            self.follow(end, own, aligned);
        }
        match (from.toe, to.toe) {
            (Some(own), Some(toe)) if is_leg => self.follow(toe, own, aligned),
            _ if is_leg => {}
            _ => self.digits(from, to, aligned),
        }
    }

    /// Thumb to thumb, and the fingers in their order from it.
    fn digits(&mut self, from: &Limb, to: &Limb, aligned: Quat) {
        let in_order = |reference: &Reference, limb: &Limb| {
            let wrist = limb.end.map_or(limb.tip, |end| reference.place(end));
            let mut digits = limb.digits.clone();
            let knuckle = |digit: &Vec<usize>| reference.place(digit[digit.len() / 2]);
            let thumb = digits
                .iter()
                .map(knuckle)
                .min_by(|a, b| a.distance(wrist).total_cmp(&b.distance(wrist)));
            crate::order::sort_by(&mut digits, |digit| {
                thumb.map_or(0.0, |thumb| thumb.distance(knuckle(digit)))
            });
            digits
        };
        let (own, digits) = (in_order(&self.from, from), in_order(&self.to, to));
        // A take that has a stub or two for a hand holds no fingers' motion.
        for (index, digit) in
            digits.iter().enumerate().filter(|_| own.len() > 2 || own.len() == digits.len())
        {
            let at =
                if index == 0 { 0 } else { 1 + (index - 1) * (own.len() - 1) / (digits.len() - 1) };
            self.line(
                &own[at][..own[at].len().min(digit.len())],
                &digit[..digit.len().min(own[at].len())],
                aligned,
            );
        }
    }

    /// A forearm's twist joints take their share of the wrist's roll.
    fn spread_roll(&mut self, arm: &Limb, target: &SolverRig) {
        let Some((elbow, wrist)) = arm.bends.last().map(|bend| bend.joint).zip(arm.end) else {
            return;
        };
        let Some((forearm, hand)) = self.sources[elbow].zip(self.sources[wrist]) else { return };
        let (skeleton, bone) =
            (target.skeleton().view(), self.to.place(wrist) - self.to.place(elbow));
        let Some(axis) = bone.try_normalize() else { return };
        let is_twist = |joint: &usize| target.anatomy().kinds[*joint] == JointKind::Twist;
        for joint in (elbow + 1..self.sources.len()).filter(is_twist) {
            if core::iter::successors(Some(joint), |&it| skeleton.parent(it))
                .find(|it| !is_twist(it))
                == Some(elbow)
            {
                let along = (self.to.place(joint) - self.to.place(elbow)).dot(axis) / bone.length();
                let second = Some((hand.joint, along.clamp(0.25, 0.75)));
                self.sources[joint] = Some(Source { second, roll: Some(axis), ..forearm });
            }
        }
    }

    /// On the same rig in another shape, every joint follows its namesake.
    fn by_names(&mut self, source: &SolverRig, target: &SolverRig) {
        let (skeleton, kinds) = (target.skeleton().view(), &target.anatomy().kinds);
        let known = BTreeMap::from_iter(source.skeleton().view().names().zip(0..));
        let namesake = |joint: usize| {
            let own = *known.get(skeleton.name(joint))?;
            let parent =
                source.skeleton().view().parent(own).map(|it| source.skeleton().view().name(it));
            (parent == skeleton.parent(joint).map(|it| skeleton.name(it))).then_some(own)
        };
        let deforming = || (0..kinds.len()).filter(|&joint| kinds[joint] == JointKind::Deforming);
        if (deforming().filter_map(namesake).count() as f32) < SAME_RIG * deforming().count() as f32
        {
            return;
        }
        let mut aligned = vec![Quat::IDENTITY; kinds.len()];
        for joint in (0..kinds.len()).filter(|&joint| kinds[joint] != JointKind::Root) {
            let inherited = skeleton.parent(joint).map_or(Quat::IDENTITY, |parent| aligned[parent]);
            aligned[joint] = self.sources[joint].map_or(inherited, |it| it.aligned);
            if let Some(own) = namesake(joint).filter(|_| kinds[joint] != JointKind::Control) {
                self.follow(joint, own, aligned[joint]);
            }
        }
    }
}

/// The rotation whose X is along a bone of a limb with one bend, and whose Y is the limb's hinge.
fn bone_frame(reference: &Reference, limb: &Limb, bone: usize) -> Quat {
    let elbow = reference.place(limb.bends[0].joint);
    let bones = [
        elbow - reference.place(limb.top),
        limb.end.map_or(limb.tip, |end| reference.place(end)) - elbow,
    ];
    let [upper, lower] = bones.map(|bone| bone.normalize_or(Vec3::NEG_Y));
    let along = [upper, lower][bone];
    let hinge = limb.bends[0].points.cross(upper + lower).reject_from_normalized(along);
    let hinge = hinge.normalize_or(along.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(along, hinge, along.cross(hinge))).normalize()
}
