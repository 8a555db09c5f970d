//! The assets that a steered character needs.

use ff_kinematics::{Feet, FeetSettings, Leg, Legs, LegsSettings, Limb};
use ff_motionmatch::{
    ClipSettings, ControllerSettings, Database, DatabaseSettings, Handedness, Playhead, Root,
    RootSource, Schema,
};
use ff_rig::{Clip, Corrections, Mirror, Pose, Skeleton, SolverRig};
use glam::{Affine3A, Vec3};

use crate::Result;
use crate::packed_clips::PackedClips;
use crate::person::{Body, Space};
use crate::transfer::Transfer;

/// Clips that carry their root motion, and the database that chooses between them. Any number of
/// [`Walker`](crate::Walker)s can share one.
#[derive(Debug)]
#[non_exhaustive]
pub struct Locomotion {
    /// What is searched.
    pub database: Database,
    /// How it answers the stick, in the clips' units.
    pub settings: ControllerSettings,
    /// The legs whose planted feet are locked, in the order of the schema's contacts.
    pub feet: Option<Feet>,
    clips: PackedClips,
    hips: usize,
    contacts: Vec<usize>,
    /// That of the database's settings.
    pub(crate) forward: Vec3,
    /// Shortens the strides.
    pub(crate) legs: Option<Box<Legs>>,
    pub(crate) transfer: Option<Transfer>,
}

impl Locomotion {
    /// Packs clips, and samples them into a database, for any body. `hips` is the joint that carries the travel,
    /// and `mirror` plays the clips whose settings ask for mirrored copies. No feet are locked until
    /// [`feet`](Self::feet) is set, nor the settings scaled.
    pub fn new(
        skeleton: Skeleton,
        hips: usize,
        clips: Vec<(Clip, ClipSettings)>,
        mirror: Option<Mirror>,
        schema: &Schema,
        settings: &DatabaseSettings,
    ) -> Result<Self> {
        let (clips, uses): (Vec<_>, Vec<_>) = clips.into_iter().unzip();
        let (mut pose, clips) =
            (skeleton.rest().clone(), PackedClips::new(skeleton, &clips, mirror)?);
        let database = Database::build(schema, &uses, settings, |at, joints| -> Result<()> {
            clips.sample(at, &mut pose)?;
            Ok(clips.skeleton.to_model(&pose, joints)?)
        })?;
        let (forward, contacts) = (settings.forward, schema.contacts.clone());
        let settings = ControllerSettings::default();
        Ok(Self {
            database,
            settings,
            feet: None,
            clips,
            hips,
            contacts,
            forward,
            legs: None,
            transfer: None,
        })
    }

    /// The same for a person, with the usual schema and locked feet, in the clips' own space.
    pub(crate) fn for_person(
        skeleton: Skeleton,
        body: &Body,
        space: &Space,
        clips: Vec<(Clip, ClipSettings)>,
        mirror: Option<Mirror>,
    ) -> Result<Self> {
        let Body { hips, thighs: [left, right], feet, toes, hands, .. } = *body;
        let schema = Schema::biped(skeleton.joint_count(), hips, feet, hands.unwrap_or(feet))
            .with_root(RootSource::Hips { hips, left, right })
            .with_contacts(&toes);
        let is_right_handed = space.up.cross(space.forward).dot(space.left) > 0.0;
        let settings = DatabaseSettings::default()
            .with_up(space.up)
            .with_forward(space.forward)
            .with_handedness(if is_right_handed { Handedness::Right } else { Handedness::Left })
            .scaled(space.metre);
        let mut person = Self::new(skeleton, body.trunk, clips, mirror, &schema, &settings)?;
        person.settings = person.settings.scaled(space.metre);

        let (parents, standing) = (person.skeleton().parents(), person.standing_pose()?);
        let leg = |side: usize| {
            let joints = [body.thighs[side], body.knees[side], feet[side]];
            Limb::two_bone(parents, &standing, joints, space.forward)
        };
        let settings = FeetSettings::default().with_up(space.up).with_forward(space.forward);
        let legs = Feet::new(
            parents,
            &standing,
            body.trunk,
            &[leg(0)?, leg(1)?],
            &settings.with_floor(space.floor),
        )?;
        let sole = |side: usize| -> Result<Leg> {
            let on_floor =
                |joint: usize| space.level(standing[joint].translation) + space.up * space.floor;
            Ok(Leg::new(leg(side)?, [feet[side], toes[side]].map(on_floor), None))
        };
        let settings = LegsSettings::default()
            .with_up(space.up)
            .with_forward(space.forward)
            .with_floor(space.floor);
        let soles =
            Legs::new(parents, &standing, body.trunk, &[sole(0)?, sole(1)?], &[], &settings)?;
        (person.feet, person.legs) =
            (Some(legs.with_toes(parents, &standing, &toes)?), Some(Box::new(soles)));
        person.settings.catch_up.by_stride = 0.5;
        Ok(person)
    }

    pub(crate) fn onto(
        self,
        target: &SolverRig,
        legs: Option<Box<Legs>>,
        corrections: &Corrections,
    ) -> Result<Self> {
        let transfer = Transfer::new(
            self.skeleton(),
            &self.clips.unpacked()?,
            self.forward,
            &self.contacts,
            corrections,
            target,
            legs,
        )?;
        Ok(Self { transfer: Some(transfer), ..self })
    }

    /// How many of the model's units each of the clips' becomes: 1, unless a model [uses](crate::Model::use_locomotion) it.
    pub fn scale(&self) -> f32 {
        self.transfer.as_ref().map_or(1.0, Transfer::scale)
    }

    /// A place or a motion in the clips' terms, such as a controller's, in those of the model.
    pub fn for_model(&self, root: Root) -> Root {
        self.transfer.as_ref().map_or(root, |transfer| transfer.for_model(root))
    }

    /// The joints that the clips move.
    pub fn skeleton(&self) -> &Skeleton {
        &self.clips.skeleton
    }

    /// The joint that carries the travel.
    pub fn hips(&self) -> usize {
        self.hips
    }

    /// The first model pose with as many feet planted as any has, on the spot and facing forward.
    /// Make [`feet`](Self::feet) from it where the skeleton's rest pose does not stand on the floor.
    pub fn standing_pose(&self) -> Result<Vec<Affine3A>> {
        let database = self.database.view();
        let moments =
            (0..database.row_count()).rev().filter_map(|row| database.playhead_of(row).ok());
        let planted = |at: &Playhead| database.contacts_at(*at).map_or(0, |it| it.0.count_ones());
        let (mut pose, mut model) = (self.skeleton().rest().clone(), self.skeleton().model_rest()?);
        self.sample_in_place(moments.max_by_key(planted).unwrap_or_default(), &mut pose)?;
        self.skeleton().to_model(&pose, &mut model)?;
        Ok(model)
    }

    /// Samples a clip without its travel, which the controller's root carries instead.
    pub fn sample_in_place(&self, at: Playhead, pose: &mut Pose) -> Result<()> {
        let inward = self.database.view().root_at(at)?.inverse().to_affine();
        self.clips.sample(at, pose)?;
        Ok(self.skeleton().carry_body(self.hips, inward, pose)?)
    }

    pub(crate) fn contact_count(&self) -> usize {
        self.contacts.len()
    }
}
