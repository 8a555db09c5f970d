//! What a character shares with its clones: its model, its clips, and what has been fitted to those.

use furfiend_kit::ff_rig::{Clip, Limb};
use furfiend_kit::glam::Vec3;
use furfiend_kit::{ClipFile, Model, OwnClip};
use serde_json::{Value, json};

use crate::Result;

pub(crate) struct Asset {
    pub(crate) model: Model,
    pub(crate) clips: Vec<OwnClip>,
    /// Counts the times that the loops were picked again, which outdates a strider.
    pub(crate) generation: u32,
}

impl Asset {
    pub(crate) fn new(mut model: Model, clips: Vec<Clip>) -> Result<Self> {
        if let Err(error) = model.fit_footing() {
            model
                .warnings
                .push(format!("its legs cannot be set up, so it is set down whole: {error}"));
        }
        let mut asset = Self { model, clips: Vec::new(), generation: 0 };
        for clip in clips {
            asset.model.clips.push(asset.model.rig.clip(&clip.clone().without_lead_in())?);
            asset.clips.push(OwnClip::new(&asset.model, clip)?);
        }
        Ok(asset)
    }

    /// Takes all of a file's clips or none, and returns the index of the first.
    pub(crate) fn adopt(&mut self, file: &ClipFile) -> Result<usize> {
        let (first, adopted) = (self.clips.len(), self.model.adopt(file)?);
        let own = |clip| OwnClip::new(&self.model, self.model.own_clip(clip)?);
        let own = adopted.iter().map(own).collect::<furfiend_kit::Result<Vec<_>>>()?;
        self.clips.extend(own);
        self.model.clips.extend(adopted);
        self.model.warnings.extend_from_slice(&file.warnings);
        self.generation += 1;
        let model = &mut self.model;
        let refitted = [
            model.loops.is_some().then(|| model.pick_loops()),
            model.balancing.is_some().then(|| model.fit_balance()),
        ];
        for error in refitted.into_iter().flatten().filter_map(|it| it.err()) {
            model.warnings.push(format!("the new clips are only played: {error}"));
        }
        Ok(first)
    }

    /// The speed of each gait, in the object's units a second.
    pub(crate) fn speeds(&mut self) -> Result<Vec<f32>> {
        if self.model.loops.is_none() {
            self.model
                .pick_loops()
                .map_err(|error| format!("cannot steer it, so give it other clips: {error}"))?;
        }
        Ok(self.model.loops()?.gaits().gaits().iter().map(|gait| gait.speed).collect())
    }

    pub(crate) fn fit_balance(&mut self) -> Result<()> {
        if self.model.balancing.is_none() {
            self.model.fit_balance().map_err(|error| format!("cannot make it balance: {error}"))?;
        }
        Ok(())
    }

    /// The object's node for one of the model's joints, unless the solvers added that.
    fn node(&self, joint: usize) -> Option<usize> {
        self.model.rig.indices().iter().position(|&index| index == joint)
    }

    /// In the object's own nodes and space.
    pub(crate) fn anatomy(&self) -> Value {
        let (it, back) = (self.model.anatomy(), self.model.rig.turn().conjugate());
        let nodes =
            |joints: &[usize]| Vec::from_iter(joints.iter().filter_map(|&joint| self.node(joint)));
        let limbs = |limbs: &[Limb]| Vec::from_iter(limbs.iter().map(|limb| nodes(&limb.joints)));
        let pair = |pair: [Option<usize>; 2]| nodes(&Vec::from_iter(pair.into_iter().flatten()));
        json!({
            "up": (back * Vec3::Y).to_array(), "forward": (back * it.forward).to_array(), "floor": it.floor,
            "size": self.model.size, "unit": it.unit, "upright": it.is_upright,
            "hips": self.node(it.hips), "head": it.head.and_then(|head| self.node(head)),
            "spine": nodes(&it.spine), "neck": nodes(&it.neck), "tail": nodes(&it.tail),
            "eyes": pair(it.eyes), "ears": pair(it.ears),
            "legs": limbs(&it.legs), "arms": limbs(&it.arms), "wings": limbs(&it.wings),
            "doubts": Vec::from_iter(it.doubts.iter().map(ToString::to_string)),
        })
    }
}
