//! Sets up the solvers from a model's anatomy.

use ff_idle::{Binding, BindingTable, MorphBinding};
use ff_kinematics::physical::{BoneKind, PhysicalSettings, Ragdoll, RagdollSettings, RagdollSkin};
use ff_kinematics::{Feet, FeetSettings, Leg, Legs, LegsSettings, Limb};
use ff_mesh::{Morphs, SkinnedSurface};
use ff_rig::SegmentKind;

use super::{Footing, Model, bind};
use crate::error::{require, unsuitable};
use crate::{Physics, Result};

/// The most legs that [`Feet`] places.
const MAX_LEGS: usize = 8;

impl Model {
    /// Fits a ragdoll to the skin.
    ///
    /// # Errors
    ///
    /// If it would have too many bodies.
    pub fn fit_ragdoll(&mut self) -> Result<()> {
        let bones = self.anatomy().segments().into_iter().map(|segment| {
            let kind = match segment.kind {
                SegmentKind::Trunk => BoneKind::Trunk,
                SegmentKind::Neck => BoneKind::Neck,
                SegmentKind::Tail => BoneKind::Tail,
                SegmentKind::Hip => BoneKind::Hip,
                SegmentKind::Shoulder => BoneKind::Shoulder,
                SegmentKind::Hinge(points) => BoneKind::Hinge(points),
                SegmentKind::Extremity => BoneKind::Extremity,
                _ => BoneKind::Prop,
            };
            (segment.joint, kind)
        });
        let surface = self.resting_surface()?;
        let skin = self.solver_skin(&surface);
        let (parents, settings) = (self.skeleton.parents(), RagdollSettings::default());
        self.ragdoll = Some(Ragdoll::for_skin(parents, &self.rest, bones, &skin, &settings)?);
        Ok(())
    }

    /// The skin as the solvers take it, given its resting `surface`.
    pub(super) fn solver_skin<'a>(&'a self, surface: &'a SkinnedSurface) -> RagdollSkin<'a> {
        let mesh = self.skin.mesh();
        RagdollSkin::new(
            surface.positions(),
            &mesh.triangles,
            &mesh.joints,
            &mesh.weights,
            self.skin.pose_indices(),
        )
    }

    /// Its ragdoll, or an error if it has none.
    pub fn ragdoll(&self) -> Result<&Ragdoll> {
        self.ragdoll
            .as_ref()
            .ok_or_else(|| unsuitable!("the model has no ragdoll; call `fit_ragdoll`"))
    }

    /// Physics for one character, in the model's units, or an error if it has no ragdoll.
    pub fn physics(&self) -> Result<Physics> {
        Ok(Physics::new(
            self.ragdoll()?,
            &self.rest,
            PhysicalSettings::default().scaled(self.metre),
        ))
    }

    /// The legs that IK can bend, in the anatomy's order. Of more than eight, the hindmost and the
    /// foremost are taken.
    pub fn legs(&self) -> Result<Vec<Limb>> {
        let (parents, rest) = (self.skeleton.parents(), bind::unhidden_rest(&self.skeleton)?);
        let mut legs = Vec::new();
        for leg in
            self.anatomy().legs.iter().filter(|leg| self.is_below(leg.top, self.anatomy().root))
        {
            match (&leg.bends[..], leg.end) {
                ([knee], Some(end)) => legs.push(Limb::two_bone(
                    parents,
                    &rest,
                    [leg.top, knee.joint, end],
                    knee.points,
                )?),
                ([knee, hock], Some(end)) => {
                    legs.push(Limb::digitigrade(
                        parents,
                        &rest,
                        [leg.top, knee.joint, hock.joint, end],
                        knee.points,
                    )?);
                }
                _ => {}
            }
        }
        if legs.len() > MAX_LEGS {
            legs.drain(MAX_LEGS / 2..legs.len() - MAX_LEGS / 2);
        }
        Ok(legs)
    }

    /// Those [`legs`](Self::legs) with their soles, for retargeting and for gaits, unless one is missing.
    pub(crate) fn stepping_legs(&self) -> Result<Option<Box<Legs>>> {
        let (anatomy, limbs) = (self.anatomy(), self.legs()?);
        if limbs.is_empty() || limbs.len() != anatomy.legs.len() {
            return Ok(None);
        }
        let legs = limbs.into_iter().zip(&anatomy.legs).map(|(limb, leg)| {
            Leg::new(
                limb,
                leg.sole,
                leg.toe.filter(|&toe| leg.end.is_some_and(|end| self.is_below(toe, end))),
            )
        });
        let spine = anatomy.spine.iter().chain(&anatomy.neck).copied().chain(anatomy.head);
        let spine = Vec::from_iter(
            spine.filter(|&joint| joint != anatomy.root && self.is_below(joint, anatomy.root)),
        );
        let settings =
            LegsSettings::default().with_floor(anatomy.floor).with_forward(anatomy.forward);
        let (parents, rest) = (self.skeleton.parents(), bind::unhidden_rest(&self.skeleton)?);
        let mut legs =
            Legs::new(parents, &rest, anatomy.root, &Vec::from_iter(legs), &spine, &settings)?;
        for (arm, wrist) in anatomy.arms.iter().filter_map(|arm| Some((arm, arm.end?))) {
            legs = legs.with_arm(parents, &rest, [arm.top, wrist], arm.tip)?;
        }
        let (surface, mesh) = (self.resting_surface()?, self.skin.mesh());
        Ok(Some(Box::new(legs.with_skin(
            parents,
            &rest,
            surface.positions(),
            &mesh.joints,
            &mesh.weights,
            self.skin.pose_indices(),
        )?)))
    }

    /// Foot placement for those [`legs`](Self::legs).
    ///
    /// # Errors
    ///
    /// If it has none.
    pub fn feet(&self) -> Result<Feet> {
        let (anatomy, legs) = (self.anatomy(), self.legs()?);
        require!(!legs.is_empty(), "the model has no legs that bend and come down to the floor");
        let settings =
            FeetSettings::default().with_floor(anatomy.floor).with_forward(anatomy.forward);
        let rest = bind::unhidden_rest(&self.skeleton)?;
        Ok(Feet::new(self.skeleton.parents(), &rest, anatomy.root, &legs, &settings)?)
    }

    /// Sets [`footing`](Self::footing), if it has [`legs`](Self::legs).
    ///
    /// # Errors
    ///
    /// If they cannot be set up.
    pub fn fit_footing(&mut self) -> Result<()> {
        if !self.legs()?.is_empty() {
            self.footing = Some(Footing { feet: self.feet()?, legs: self.stepping_legs()? });
        }
        Ok(())
    }

    /// Sets [`morphs`](Self::morphs), for a model that was made from a skeleton and a skin. It then blinks and
    /// looks by those whose names say so.
    pub fn use_morphs(&mut self, morphs: Morphs) -> Result<()> {
        self.bind_face(bind::face(morphs.names(), None, self.anatomy()))?;
        self.morphs = morphs;
        Ok(())
    }

    /// Sets [`face`](Self::face), and leaves still the lids' or the eyes' joints whose work it does.
    pub fn bind_face(&mut self, face: Vec<MorphBinding>) -> Result<()> {
        let (lids, head) = (self.anatomy().lids, self.anatomy().head);
        if face.iter().any(|binding| binding.motion.is_blink()) {
            let is_kept = |binding: &&Binding| !lids.contains(&Some(binding.joint));
            let kept = Vec::from_iter(self.idle.bindings().iter().filter(is_kept).copied());
            self.idle = BindingTable::new(kept, self.rest.len())?;
        }
        if let Some(head) = head.filter(|_| face.iter().any(|binding| !binding.motion.is_blink())) {
            let rest = bind::unhidden_rest(&self.skeleton)?;
            self.eyes = Some(bind::eyes(&rest, self.anatomy(), head, [None; 2])?);
        }
        self.face = face;
        Ok(())
    }
}
