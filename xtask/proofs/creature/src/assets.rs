//! The assets that need an allocator to build. None needs one to use.

use alloc::boxed::Box;
use alloc::vec::Vec;

use ff_idle::{BindingSettings, BindingTable, Roles};
use ff_kinematics::local_to_model;
use ff_mesh::{CapsuleSettings, FuseSettings, JointCapsule, Knot, Sculpt, Shape, Skin};
use ff_motionmatch::{ClipSettings, Database, DatabaseSettings, Playhead, RootSource, Schema};
use ff_rig::glam::{Affine3A, Vec3, vec3};
use ff_rig::{Clip, PackSettings, PackedClip, Track, TrackView};
use ff_rig::{ClipView, MirrorJoint, MirrorSettings, MirrorView, Playback, PoseMut};
use ff_strands::{Groom, GroomSettings};

use crate::bones::*;
use crate::clips;

pub type Result<T> = core::result::Result<T, Box<dyn core::error::Error + Send + Sync>>;

/// The body, and the capsules that fit it.
pub struct Body {
    pub skin: Skin,
    pub capsules: Vec<JointCapsule>,
    /// The capsules in the rest pose.
    pub resting: Vec<(Vec3, Vec3, f32)>,
}

pub fn body() -> Result<Body> {
    let at = |joint: usize| Vec3::from(REST[joint].translation);
    let tube = |joints: &[usize], radius| {
        let knots = joints.iter().map(|&joint| Knot::new(at(joint), radius, joint));
        Shape::tube(&knots.collect::<Vec<_>>()).with_blend(0.05)
    };
    let mut sculpt = Sculpt::new();
    sculpt.add(tube(&[HIPS, SPINE, CHEST], 0.17));
    sculpt.add(Shape::lump(at(HEAD), vec3(0.12, 0.16, 0.14), HEAD).with_blend(0.05));
    for limb in [&ARMS[0][..], &ARMS[1], &LEGS[0], &LEGS[1], &TAIL] {
        sculpt.add(tube(limb, 0.06));
    }
    let mesh = sculpt.fuse(&FuseSettings::default().with_cell_size(0.04).with_triangles(200))?;
    let skin = Skin::bind(mesh, &REST)?;
    let capsules = ff_mesh::fit_capsules(&skin, &CapsuleSettings::default())?;
    let mut resting = alloc::vec![Default::default(); capsules.len()];
    ff_mesh::pose_capsules(&capsules, &REST, &mut resting)?;
    Ok(Body { skin, capsules, resting })
}

pub fn groom(body: &Body) -> Result<Groom> {
    let mesh = body.skin.mesh();
    let skin = ff_strands::GroomSkin::new(&mesh.positions, &mesh.normals, &mesh.triangles);
    // Odd counts leave SIMD blocks part full.
    let look = GroomSettings::default()
        .with_guide_count(37)
        .with_strand_count(75)
        .with_points_per_guide(4)
        .with_length(0.15)
        .with_root_width(0.03);
    Ok(Groom::grow(&skin.with_capsules(&body.resting), &look)?)
}

pub fn idle_table() -> Result<BindingTable> {
    let roles = Roles::guess(NAMES, &PARENTS)?;
    Ok(BindingTable::for_rig(&PARENTS, &REST, &roles, &BindingSettings::default().with_size(1.7))?)
}

pub fn database() -> Result<Database> {
    let (skeleton, mut pairs) = (skeleton()?, [MirrorJoint::default(); JOINTS]);
    let mirror = MirrorView::new(skeleton, &MirrorSettings::default(), &mut pairs)?;
    let sample = |at: Playhead, model: &mut [Affine3A]| -> Result<()> {
        let (translations, rotations) = (&mut TRANSLATIONS.clone(), &mut ROTATIONS.clone());
        let mut pose = PoseMut { translations, rotations, scales: &mut [] };
        let clip = ClipView::new(clips::GAITS[at.clip])?;
        clip.sample(skeleton, at.time, Playback::Clamp, &mut pose)?;
        if at.mirrored {
            mirror.apply(&mut pose)?;
        }
        Ok(local_to_model(&PARENTS, translations, rotations, &[], model)?)
    };
    let schema = Schema::biped(JOINTS, HIPS, FEET, ARMS.map(|[_, _, hand]| hand))
        .with_root(RootSource::Joint { joint: HIPS, forward: Vec3::Z })
        .with_contacts(&FEET);
    let looping = ClipSettings::new(clips::DURATION).with_looping(true);
    let mut settings = alloc::vec![looping; clips::GAITS.len()];
    settings[clips::TURN].mirrored = true;
    Database::build(&schema, &settings, &DatabaseSettings::default().with_sample_rate(20.0), sample)
}

/// The wave, packed.
pub fn wave() -> Result<PackedClip> {
    let track = |it: &TrackView| {
        Some(Track::rotation(it.joint(), it.interpolation(), it.times(), it.rotations()?))
    };
    let clip = Clip::new("wave", Vec::from_iter(clips::WAVE.iter().filter_map(track)))?;
    Ok(PackedClip::new(&clip, skeleton()?, &PackSettings::default())?)
}
