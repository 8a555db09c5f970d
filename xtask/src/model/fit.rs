//! How fur suits a body, judged from its joints and its build alone.

use ff_strands::{Paint, StrandRoot};
use glam::{FloatExt, Vec3, vec3};

use super::Model;
use super::hide::Hide;

/// The shortest fur, as on the nose and the toes, relative to that on the trunk.
const SHORTEST: f32 = 0.1;

/// Full on the trunk, fuller on the neck and the tail, and short toward the nose, ears and paws.
pub(super) struct Fit<'a> {
    hide: &'a Hide<'a>,
    /// For each vertex, its shares of the head, the neck and the tail.
    regions: Vec<Vec3>,
    /// For each vertex, how thick the body is there, from 0 to 1.
    girths: Vec<f32>,
    combs: Vec<Vec3>,
    head: Head,
    floor: f32,
}

#[derive(Default)]
struct Head {
    centre: Vec3,
    nose: Vec3,
    /// The mean distance of its skin from its centre.
    radius: f32,
}

impl<'a> Fit<'a> {
    pub(super) fn new(hide: &'a Hide<'a>) -> Self {
        let (model, positions) = (hide.model, hide.surface.positions());
        let roles = &model.roles;
        let per_vertex = |per_joint: Vec<Vec3>| -> Vec<Vec3> {
            let blend =
                |vertex, axis: usize| model.blend_at(vertex, |joint| per_joint[joint][axis]);
            (0..positions.len())
                .map(|vertex| [0, 1, 2].map(|axis| blend(vertex, axis)).into())
                .collect()
        };
        let under = |joint, top: Option<&usize>| top.is_some_and(|&top| model.is_below(joint, top));
        let region = |joint| {
            let (head, tail) =
                (under(joint, roles.head.as_ref()), under(joint, roles.tail.first()));
            Vec3::from([head, roles.neck.contains(&joint), tail].map(f32::from))
        };
        let regions = per_vertex((0..model.rest.len()).map(region).collect());
        let girths = girths(model, &hide.capsules);
        Self {
            hide,
            girths: (0..positions.len())
                .map(|v| model.blend_at(v, |joint| girths[joint]))
                .collect(),
            combs: per_vertex(combs(model)),
            head: Head::find(hide, &regions),
            regions,
            floor: positions.iter().map(|position| position.y).fold(f32::MAX, f32::min),
        }
    }

    /// Read at each root, since a model's vertices may be too far apart to outline a nose or a paw.
    pub(super) fn paint(&self, root: StrandRoot) -> Paint {
        let (triangles, size) = (self.hide.triangles, self.hide.model.size);
        let at = root.sample(triangles, self.hide.surface.positions());
        let [head, neck, tail] =
            root.sample(triangles, &self.regions).clamp(Vec3::ZERO, Vec3::ONE).to_array();

        let Head { centre, nose, radius } = self.head;
        let from_nose = at.distance(nose) / radius;
        // Whatever stands far out from the skull is a muzzle, an ear or a horn.
        let on_skull = 1.0 - 0.65 * ramp(1.0, 1.4, at.distance(centre) / radius);
        let face = SHORTEST.lerp(0.9, ramp(0.3, 2.6, from_nose)) * on_skull;
        let paws = 0.25.lerp(1.0, ramp(0.0, 0.28, (at.y - self.floor) / size));
        let body = root.sample(triangles, &self.girths).max(0.2).sqrt() * paws;
        let length = body.lerp(1.4, neck).lerp(face, head).lerp(1.45, tail).max(SHORTEST);

        let comb = root.sample(triangles, &self.combs);
        let comb = comb.lerp((at - nose).normalize_or_zero(), head * ramp(3.0, 1.5, from_nose));
        Paint::default()
            .with_length(length)
            // Short fur covers less, so it grows thicker, finer and flatter.
            .with_density((SHORTEST / length).sqrt())
            .with_width(length.min(1.0).sqrt().max(0.55))
            .with_lift(0.6.lerp(1.0, length.min(1.0)) + 0.4 * neck + 0.75 * tail)
            .with_clump(0.3.lerp(1.0, length.min(1.0)))
            .with_frizz(1.0 + 1.5 * tail)
            .with_comb(Some(comb))
    }
}

impl Head {
    fn find(hide: &Hide<'_>, regions: &[Vec3]) -> Self {
        let positions = hide.surface.positions();
        // Weighed by area, since a mesh is finest where it has most detail.
        let patch = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| positions[corner as usize]);
            let share: f32 = corners.iter().map(|&corner| regions[corner as usize].x).sum();
            ((a + b + c) / 3.0, share * (b - a).cross(c - a).length())
        };
        let patches: Vec<(Vec3, f32)> = hide.triangles.iter().map(patch).collect();
        let total: f32 = patches.iter().map(|patch| patch.1).sum();
        let centre = patches.iter().map(|&(at, area)| at * (area / total)).sum::<Vec3>();
        let radius: f32 =
            patches.iter().map(|&(at, area)| at.distance(centre) * (area / total)).sum();
        if !radius.is_normal() {
            return Self { radius: hide.model.size, ..Self::default() };
        }
        let skin = positions.iter().zip(regions).filter(|(_, region)| region.x > 0.5);
        let front = skin.map(|(&at, _)| at).max_by(|a, b| a.z.total_cmp(&b.z));
        Self { centre, nose: front.unwrap_or(centre).with_x(centre.x), radius }
    }
}

/// Each joint's thickness, relative to the thickest.
fn girths(model: &Model, capsules: &[(Vec3, Vec3, f32)]) -> Vec<f32> {
    let thickest = capsules.iter().map(|&(_, _, radius)| radius).fold(0.0, f32::max);
    if thickest <= 0.0 {
        return vec![1.0; model.rest.len()];
    }
    let mut girths = vec![0.0_f32; model.rest.len()];
    for (capsule, &(_, _, radius)) in model.capsules.iter().zip(capsules) {
        girths[capsule.joint] = girths[capsule.joint].max(radius / thickest);
    }
    girths
}

/// For each joint: out along a limb or a tail, back along a level trunk, and down an upright one.
fn combs(model: &Model) -> Vec<Vec3> {
    let trunk =
        if model.stands_on_four_legs() { vec3(0.0, -0.35, -1.0) } else { vec3(0.0, -1.0, -0.25) };
    let (parents, mut tops) = (model.skeleton.parents(), model.roles.limb_roots());
    tops.extend(model.roles.tail.first());
    let place = |joint: usize| Vec3::from(model.rest[joint].translation);
    let mut onward = vec![Vec3::ZERO; parents.len()];
    for (joint, &parent) in parents.iter().enumerate() {
        if let Ok(parent) = usize::try_from(parent) {
            onward[parent] += place(joint) - place(parent);
        }
    }
    let mut combs = vec![trunk.normalize(); parents.len()];
    for (joint, &parent) in parents.iter().enumerate() {
        if tops.iter().any(|&top| model.is_below(joint, top)) {
            let inherited = usize::try_from(parent).map_or(combs[joint], |parent| combs[parent]);
            // Some of the parent's direction keeps the flow smooth over a shoulder or a hock.
            let own = onward[joint].normalize_or(inherited);
            combs[joint] = (own + 0.5 * inherited).normalize_or(own);
        }
    }
    combs
}

/// A smooth step from 0 at `from` to 1 at `to`.
fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let along = ((value - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}
