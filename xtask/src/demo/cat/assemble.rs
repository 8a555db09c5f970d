//! Puts the cat's skeleton, surface, clips and fur together as a model.

use std::sync::Arc;

use anyhow::Result;
use ff_idle::{Binding, BindingTable, Channel};
use ff_mesh::{CapsuleSettings, Mesh, Skin};
use ff_raster::Material;
use ff_rig::{Pose, Skeleton};
use furfiend_kit::{Growth, Model, Part};
use glam::{Vec3, vec3};

use super::body::{self, sculpt_body};
use super::{Bone, Side, coat, eyes, gaits, muzzle, pattern, weapons, whiskers};

const CAPSULES: usize = 29;

/// Builds the cat, and grows its coat and ruff if asked. Its first part is the body's skin, and its
/// last coat the whiskers, which it has even when bare.
pub fn build(fur: Option<Growth>) -> Result<Model> {
    let skeleton = skeleton()?;
    let (mesh, parts) = surface()?;
    let skin = Skin::bind(mesh, &skeleton.model_rest()?)?;
    let mut cat = Model::new(skeleton, skin)?;
    cat.parts = parts;
    let fewer = CapsuleSettings::default().with_max_capsules(CAPSULES);
    cat.capsules = ff_mesh::fit_capsules(&cat.skin, &fewer)?;
    cat.fit_springs()?;
    cat.idle = with_slanted_blinks(&cat.idle)?;
    cat.clips = gaits::clips(&cat)?;
    cat.root_motion_joint = Some(Bone::Root.joint());
    if let Some(growth) = fur {
        cat.coats.extend(coat::grow(&cat, growth)?);
    }
    cat.coats.push(whiskers::bind(&cat)?);
    Ok(cat)
}

fn skeleton() -> Result<Skeleton, ff_rig::Error> {
    let offset = |bone: Bone| bone.position() - bone.parent().map_or(Vec3::ZERO, Bone::position);
    let parents = Bone::all().map(|bone| bone.parent().map_or(-1, |parent| parent.joint() as i16));
    let mut rest = Pose::identity(Bone::all().count());
    rest.translations = Bone::all().map(offset).collect();
    Skeleton::new(Bone::all().map(Bone::name), parents.collect::<Vec<_>>(), rest)
}

/// The colour at a position and a normal.
type Paint = fn(Vec3, Vec3) -> Vec3;

/// All the pieces as one mesh, and how each is drawn.
fn surface() -> Result<(Mesh, Vec<Part>)> {
    let mut whole = Mesh::default();
    let mut add = |name: &str, pieces: &[Mesh], material, paint: Option<Paint>| -> Result<Part> {
        let mut mesh = Mesh::default();
        pieces.iter().try_for_each(|piece| mesh.append(piece))?;
        let first = whole.positions.len();
        whole.append(&mesh)?;
        let vertices = first..whole.positions.len();
        let places = mesh.positions.iter().zip(&mesh.normals);
        let colours = places.filter_map(|(&at, &normal)| Some(paint?(at, normal))).collect();
        let mut part = Part::new(name, vertices, mesh.triangles);
        // Eyes, teeth and claws stay bare, whatever a groom file says.
        (part.colours, part.material, part.can_bear_fur) = (colours, material, first == 0);
        Ok(part)
    };

    let skin = Material::default().with_specular(0.15);
    let eye = Material::default()
        .with_roughness(0.08)
        .with_specular(3.0)
        .with_emission(Vec3::splat(0.55));
    let wet = Material::default().with_roughness(0.42).with_specular(0.35);
    let ivory = wet.with_colour(vec3(0.42, 0.35, 0.23));
    let horn = wet.with_colour(vec3(0.16, 0.13, 0.09));
    let lids = Side::BOTH.map(eyes::lids).concat();
    let mut parts = vec![
        add("skin", &[sculpt_body(body::TRIANGLES)?], skin, Some(pattern::skin_colour))?,
        add("eyes", &Side::BOTH.map(eyes::ball), eye, None)?,
        add("lids", &lids, skin, Some(|at, _| eyes::lid_colour(at)))?,
        add("nose", &[muzzle::nose()?], wet, Some(|at, _| muzzle::nose_colour(at)))?,
        add("tongue", &[muzzle::tongue()?], wet.with_colour(vec3(0.2, 0.035, 0.04)), None)?,
        add("teeth", &Side::BOTH.map(weapons::teeth).concat(), ivory, None)?,
        add("claws", &Side::BOTH.map(weapons::claws).concat(), horn, None)?,
    ];
    parts[1].image = Some(Arc::new(eyes::iris()?));
    parts[2].image = Some(Arc::new(eyes::lid_fur()?));
    Ok((whole, parts))
}

/// The usual bindings turn lids about a level axis, but these eyes slant.
fn with_slanted_blinks(usual: &BindingTable) -> Result<BindingTable, ff_idle::Error> {
    let blinks = [(Channel::BlinkLeft, Side::Left), (Channel::BlinkRight, Side::Right)].map(
        |(channel, side)| {
            Binding::rotation(
                channel,
                Bone::Lid(side).joint(),
                eyes::frame(side) * Vec3::X,
                eyes::BLINK,
            )
        },
    );
    let others = usual
        .bindings()
        .iter()
        .filter(|binding| blinks.iter().all(|blink| blink.joint != binding.joint));
    BindingTable::new(others.chain(&blinks).copied().collect::<Vec<_>>(), Bone::all().count())
}
