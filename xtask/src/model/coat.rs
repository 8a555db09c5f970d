//! A coat for a model that brings no groom of its own, fitted to its size and build.

use anyhow::Result;
use ff_mesh::SkinnedSurface;
use ff_raster::HairMaterial;
use ff_strands::{Groom, GroomSettings, Root, SimulationSettings, Skin};
use glam::{Vec3, vec3};

use super::{Coat, Growth, Model};

pub(super) fn grow(model: &Model, colour: &dyn Fn(Root) -> Vec3, growth: Growth) -> Result<Coat> {
    // The rest pose need not be the bind pose, and the capsules are placed in the former.
    let mut surface = SkinnedSurface::new(&model.skin);
    surface.update(&model.skin, &model.rest)?;
    let capsules = model.resting_capsules()?;

    let length = length_mask(model, &capsules);
    // Short fur covers less, so it grows thicker.
    let density: Vec<_> = length.iter().map(|length| length.sqrt().recip()).collect();
    let comb = comb(model);
    let skin = Skin::new(surface.positions(), surface.normals(), &model.skin.mesh().triangles)
        .with_length(&length)
        .with_density(&density)
        .with_comb(&comb)
        .with_capsules(&capsules)
        .with_colour(colour);
    let settings = GroomSettings::default()
        .with_guide_count(10_000)
        .with_strand_count(100_000)
        .with_length(0.032)
        .with_lift(0.55)
        .with_clump(0.5)
        .with_root_width(0.0006)
        .with_root_colour(Vec3::splat(0.6))
        .with_tip_colour(Vec3::splat(1.1));
    Ok(Coat {
        name: "coat".into(),
        groom: Groom::grow(&skin, &growth.apply(settings).scaled(model.size))?,
        simulation: SimulationSettings::default().scaled(model.units_per_metre()),
        material: HairMaterial::default(),
    })
}

/// Fur is longest where the body is thickest, and short on the face.
fn length_mask(model: &Model, capsules: &[(Vec3, Vec3, f32)]) -> Vec<f32> {
    let thickest = capsules.iter().map(|&(_, _, radius)| radius).fold(0.0, f32::max);
    let mut per_joint = vec![if thickest > 0.0 { 0.3 } else { 1.0 }; model.rest.len()];
    for (capsule, &(_, _, radius)) in model.capsules.iter().zip(capsules) {
        per_joint[capsule.joint] = (radius / thickest).max(0.3);
    }
    for &joint in &model.roles.tail {
        per_joint[joint] = 1.1;
    }
    for (joint, length) in per_joint.iter_mut().enumerate() {
        if model.roles.head.is_some_and(|head| model.is_below(joint, head)) {
            *length = 0.3;
        }
    }
    let vertices = 0..model.skin.mesh().positions.len();
    vertices.map(|vertex| model.blend_at(vertex, |joint| per_joint[joint])).collect()
}

/// Backward along a four-legged body, and downward on legs and on anything upright.
fn comb(model: &Model) -> Vec<Vec3> {
    let (backward, downward) = (vec3(0.0, -0.35, -1.0), vec3(0.0, -1.0, -0.25));
    let (four_legs, limbs) = (model.stands_on_four_legs(), model.roles.limb_roots());
    let hangs = |joint| !four_legs || limbs.iter().any(|&limb| model.is_below(joint, limb));
    let per_joint: Vec<f32> =
        (0..model.rest.len()).map(|joint| u8::from(hangs(joint)).into()).collect();
    let vertices = 0..model.skin.mesh().positions.len();
    vertices
        .map(|vertex| backward.lerp(downward, model.blend_at(vertex, |joint| per_joint[joint])))
        .collect()
}
