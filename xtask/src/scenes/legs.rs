//! Finds a model's legs from the shape of its rest pose, since many rigs have no useful names.

use anyhow::{Context, Result};
use ff_kinematics::Limb;
use glam::{Quat, Vec3};

use crate::character::Character;
use crate::model::Model;

/// Feet lie within this share of the model's height from the floor, and hips above it.
const NEAR_FLOOR: f32 = 0.2;
/// An ankle lies within this share of its hip's height from the floor.
const ANKLE: f32 = 0.2;
/// A bone at the top of a leg that drops by less than this share of its height is a girdle.
const GIRDLE: f32 = 0.12;
/// Radians from which a joint counts as bent.
const BENT: f32 = 0.25;

/// The legs that a model stands on.
#[derive(Debug)]
pub struct Legs {
    /// The lowest joint that carries them all.
    pub pelvis: usize,
    /// Each with two segments, or with three if it rests in a zigzag.
    pub limbs: Vec<Limb>,
    /// The height of the lowest vertex at rest.
    pub floor: f32,
    /// The turn about Y from +Z to the way that the model faces.
    pub facing: Quat,
}

impl Legs {
    /// A leg is a chain that branches off to one side of the body and comes down to the floor.
    pub fn find(model: &Model) -> Result<Self> {
        // The skin's own vertices may be bound in other axes than the rest pose's.
        let mut resting = Character::bare(model, 0)?;
        resting.skin(model)?;
        let vertices = resting.surface.positions().iter().copied();
        let (low, high) =
            (vertices.clone().fold(Vec3::MAX, Vec3::min), vertices.fold(Vec3::MIN, Vec3::max));
        let origin = low.midpoint(high).with_y(low.y);
        let points: Vec<_> =
            model.rest.iter().map(|joint| Vec3::from(joint.translation) - origin).collect();
        let facing = facing(model, &points);
        let at = |joint: usize| facing.inverse() * points[joint];
        let near_floor = NEAR_FLOOR * (high.y - low.y);
        let mut grounded: Vec<_> = (0..model.rest.len())
            .filter(|&joint| at(joint).y < near_floor && at(joint).x.abs() > 0.01 * model.size)
            .collect();
        grounded.sort_by(|&a, &b| at(a).y.total_cmp(&at(b).y));

        let mut paths: Vec<Vec<usize>> = Vec::new();
        for &foot in &grounded {
            let opposite = || grounded.iter().filter(|&&other| at(other).x * at(foot).x < 0.0);
            let mut path: Vec<_> = ancestry(model, foot)
                .take_while(|&joint| !opposite().any(|&other| model.is_below(other, joint)))
                .collect();
            path.reverse();
            let is_new = paths.iter().all(|known| known.first() != path.first());
            if is_new && path.len() >= 3 && at(path[0]).y > near_floor {
                paths.push(path);
            }
        }
        paths.sort();

        let pelvis = paths.first().and_then(|first| {
            let carries_all =
                |&joint: &usize| paths.iter().all(|leg| model.is_below(leg[0], joint));
            ancestry(model, first[0]).skip(1).find(carries_all)
        });
        let pelvis = pelvis.context("the model has no legs that come down to the floor")?;
        let limbs = paths
            .iter()
            .map(|path| limb(model, path, pelvis, facing, at))
            .collect::<Result<_>>()?;
        Ok(Self { pelvis, limbs, floor: low.y, facing })
    }
}

/// glTF's forward is +Z, but a model that is clearly symmetrical about Z instead faces along X,
/// the way that its lowest bone points.
fn facing(model: &Model, points: &[Vec3]) -> Quat {
    let asymmetry = |mirror: Vec3| -> f32 {
        let to_nearest =
            |image: Vec3| points.iter().map(|at| at.distance(image)).fold(f32::MAX, f32::min);
        points.iter().map(|&point| to_nearest(point * mirror)).sum()
    };
    if asymmetry(Vec3::ONE.with_z(-1.0)) >= 0.5 * asymmetry(Vec3::ONE.with_x(-1.0)) {
        return Quat::IDENTITY;
    }
    let bones = (0..points.len()).filter_map(|joint| Some((joint, ancestry(model, joint).nth(1)?)));
    let aside = bones.filter(|&(joint, _)| points[joint].z.abs() > 0.01 * model.size);
    let toe = aside.min_by(|a, b| points[a.0].y.total_cmp(&points[b.0].y));
    let ahead = toe.map_or(1.0, |(toe, ankle)| points[toe].x - points[ankle].x);
    Quat::from_rotation_arc(Vec3::Z, Vec3::X * ahead.signum())
}

/// A joint, its parent, and so on up to the root.
pub(super) fn ancestry(model: &Model, joint: usize) -> impl Iterator<Item = usize> {
    let parent = |&joint: &usize| usize::try_from(model.skeleton.parents()[joint]).ok();
    std::iter::successors(Some(joint), parent)
}

/// Picks the joints that bend out of a `path` from girdle to toe, which may hold twist joints.
fn limb(
    model: &Model,
    path: &[usize],
    pelvis: usize,
    facing: Quat,
    at: impl Fn(usize) -> Vec3,
) -> Result<Limb> {
    let (top, last) = (at(path[0]).y, path.len() - 1);
    let drops = |index: &usize| at(path[*index]).y - at(path[index + 1]).y > GIRDLE * top;
    let first = (0..last - 1).find(drops).unwrap_or(0);
    let end = (first + 2..last).find(|&index| at(path[index]).y < ANKLE * top).unwrap_or(last);
    let (hip, ankle) = (path[first], path[end]);

    let bend = |index: usize| {
        let [above, joint, below] = [index - 1, index, index + 1].map(|index| at(path[index]));
        (joint - above).angle_between(below - joint)
    };
    let mut bent: Vec<_> = (first + 1..end).filter(|&index| bend(index) > BENT).collect();
    bent.sort_by(|&a, &b| bend(b).total_cmp(&bend(a)));

    // For legs that rest straight: knees point forward, and the elbows of forelegs backward.
    let is_foreleg = model.skeleton.parents()[path[0]] as usize != pelvis
        && at(hip).z > at(pelvis).z + 0.5 * top;
    let pointing = facing * if is_foreleg { Vec3::NEG_Z } else { Vec3::Z };
    let (parents, rest) = (model.skeleton.parents(), &model.rest);
    if let [a, b, ..] = bent[..] {
        let joints = [hip, path[a.min(b)], path[a.max(b)], ankle];
        return Ok(Limb::digitigrade(parents, rest, joints, pointing)?);
    }
    let off_middle = |&index: &usize| at(path[index]).distance(at(hip).midpoint(at(ankle)));
    let middle = (first + 1..end).min_by(|a, b| off_middle(a).total_cmp(&off_middle(b)));
    let knee = bent.first().copied().or(middle).unwrap_or(first + 1);
    Ok(Limb::two_bone(parents, rest, [hip, path[knee], ankle], pointing)?)
}
