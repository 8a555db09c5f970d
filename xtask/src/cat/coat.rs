//! The cat's two grooms: a short coat all over, and a long ruff around the neck.

use anyhow::Result;
use ff_raster::HairMaterial;
use ff_strands::{Groom, GroomSettings, Root, SimulationSettings, Skin};
use glam::{Vec3, vec3};

use super::bones::{SKULL, Side, from_face, to_left_face};
use super::head::{self, NOSE};
use super::pattern::{self, smoothstep};
use crate::model::{Coat, Growth, Model};

pub(super) fn grow(cat: &Model, growth: Growth) -> Result<Vec<Coat>> {
    let coat = GroomSettings::default()
        .with_guide_count(12_800)
        .with_strand_count(98_000)
        .with_length(0.042)
        .with_lift(0.5)
        .with_clump(0.55)
        .with_root_width(0.0011)
        .with_tip_width(0.00015);
    let ruff = coat
        .with_guide_count(2_600)
        .with_strand_count(19_000)
        .with_length(0.105)
        .with_lift(0.75)
        .with_clump(0.8)
        .with_guides_per_tuft(9);
    let stiff = SimulationSettings::default();
    let (coat, ruff) = rayon::join(
        || layer(cat, "coat", growth.apply(coat), coat_length, stiff),
        || layer(cat, "ruff", growth.apply(ruff), ruff_length, stiff.with_frequency(4.0)),
    );
    Ok(vec![coat?, ruff?])
}

fn layer(
    cat: &Model,
    name: &str,
    settings: GroomSettings,
    length_at: fn(Vec3) -> f32,
    simulation: SimulationSettings,
) -> Result<Coat> {
    let (mesh, triangles) = (cat.skin.mesh(), &cat.parts[0].triangles);
    let length: Vec<_> = mesh.positions.iter().map(|&position| length_at(position)).collect();
    // Short fur covers less, so it grows thicker, and finer to suit a close look at the face.
    let density: Vec<_> = mesh
        .positions
        .iter()
        .map(|&at| {
            coat_length(at).clamp(0.2, 1.0).recip()
                * (1.0 + smoothstep(0.2, 0.1, to_left_face(at).distance(NOSE)))
        })
        .collect();
    let width: Vec<_> = length.iter().map(|length| length.clamp(0.2, 1.0).sqrt()).collect();
    let comb: Vec<_> = mesh.positions.iter().map(|&position| comb(position)).collect();
    let colour = |root: Root| {
        pattern::fur_colour(
            root.sample(triangles, &mesh.positions),
            root.sample(triangles, &mesh.normals),
        )
    };
    let capsules = cat.resting_capsules()?;
    let skin = Skin::new(&mesh.positions, &mesh.normals, triangles)
        .with_length(&length)
        .with_density(&density)
        .with_width(&width)
        .with_comb(&comb)
        .with_capsules(&capsules)
        .with_colour(&colour);
    let settings = settings.with_root_colour(Vec3::splat(0.55)).with_tip_colour(Vec3::splat(1.25));
    Ok(Coat {
        name: name.into(),
        groom: Groom::grow(&skin, &settings)?,
        simulation,
        material: HairMaterial::default().with_shadow_density(1.3),
    })
}

/// Full on the trunk and the tail, shorter down the legs, and shortest toward the nose and eyes.
fn coat_length(at: Vec3) -> f32 {
    let on_tail = smoothstep(-0.52, -0.7, at.z);
    let legs = 0.24 + 0.76 * smoothstep(0.05, 0.55, at.y);
    let body = legs + (1.35 - legs) * on_tail;
    let face = 0.22 + 0.78 * smoothstep(0.03, 0.3, to_left_face(at).distance(NOSE));
    let eyes = 0.35 + 0.65 * smoothstep(0.035, 0.085, pattern::distance_to_eye(at));
    let ears = 1.0 - 0.7 * head::on_ear(to_left_face(at));
    let soles = smoothstep(0.004, 0.014, at.y);
    body * face * eyes * ears * soles * (1.0 - pattern::bare(at))
}

/// A collar from behind the cheeks to the shoulders, which runs on as hackles and as a bib.
fn ruff_length(at: Vec3) -> f32 {
    let behind_face =
        smoothstep(SKULL.z - 0.005, SKULL.z - 0.09, at.z + 0.55 * (at.y - SKULL.y + 0.03));
    let collar = smoothstep(0.27, 0.43, at.z) * smoothstep(0.42, 0.52, at.y);
    let hackles = smoothstep(-0.15, 0.25, at.z)
        * smoothstep(0.065, 0.025, at.x.abs())
        * smoothstep(0.7, 0.75, at.y);
    let length = behind_face * collar.max(0.85 * hackles) * (1.0 - head::on_ear(to_left_face(at)));
    // Any shorter and the coat would hide it.
    length * smoothstep(0.15, 0.3, length)
}

/// Fur flows away from the nose, back along the body, down the legs and out along the toes.
fn comb(at: Vec3) -> Vec3 {
    let from_nose = (at - from_face(NOSE)).normalize_or_zero();
    let along_body = vec3(0.0, -0.4, -1.0).normalize();
    let on_leg = smoothstep(0.6, 0.38, at.y)
        * smoothstep(-0.62, -0.52, at.z)
        * smoothstep(0.05, 0.09, at.x.abs());
    let down_leg = vec3(0.0, -1.0, -0.3).lerp(vec3(0.0, -0.5, 1.0), smoothstep(0.09, 0.04, at.y));
    let up_ear = head::ear_axis(Side::nearest(at)).normalize();
    let tail_rise = Vec3::Y * smoothstep(-0.85, -1.05, at.z);
    (along_body + tail_rise)
        .lerp(down_leg, on_leg)
        .lerp(from_nose, smoothstep(0.4, 0.2, to_left_face(at).distance(NOSE)))
        .lerp(up_ear, head::on_ear(to_left_face(at)))
}
