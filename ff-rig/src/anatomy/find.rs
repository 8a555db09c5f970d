//! The stages in order, on one pose.

use alloc::{string::String, vec, vec::Vec};

use glam::{Affine3A, Vec3};

use super::axes::{self, Axes};
use super::body::{Body, best};
use super::corrections::find_all;
use super::face::Face;
use super::legs::Placement;
use super::limb::{Articulation, Line};
use super::symmetry::{Pair, Symmetry};
use super::trunk::{self, Landmarks};
use super::{
    Anatomy, Corrections, Doubt, Limb, LimbCorrection, Side, SkinSummary, arms, attach, kinds, legs,
};
use crate::{Error, Pose, SkeletonView};

/// A character longer than this is far likelier to be in centimetres than in metres.
const LONGEST_IN_METRES: f32 = 20.0;
/// Metres in each unit that mocap comes in: m, cm, mm, inches, dm, feet, and CMU's own.
const UNITS: [f32; 7] = [1.0, 0.01, 0.001, 0.0254, 0.1, 0.3048, 0.0254 / 0.45];
/// From hip to ankle, in metres.
const HUMAN_LEGS: core::ops::Range<f32> = 0.65..1.1;
/// The weight of evidence below which the way that it faces is in doubt.
const CLEAR_FACING: f32 = 0.9;

/// The anatomy in one pose, and from 0 to 1 how well it stands in that.
pub(super) fn in_pose(
    skeleton: SkeletonView<'_>,
    pose: Pose,
    skin: Option<&SkinSummary>,
    given: &Corrections,
) -> Result<(Anatomy, f32), Error> {
    let mut model = vec![Affine3A::IDENTITY; skeleton.joint_count()];
    skeleton.to_model(&pose, &mut model)?;
    let mut body =
        Body::new(skeleton, model.iter().map(|it| it.translation.into()).collect(), skin, given)?;
    let first = of_body(&body, pose, given)?;
    let links = attach::limbs_and_strays(&body, &first.0);
    if links.is_empty() {
        return Ok(first);
    }
    body.hang(&links, given)?;
    of_body(&body, first.0.reference, given)
}

fn of_body(body: &Body<'_>, pose: Pose, given: &Corrections) -> Result<(Anatomy, f32), Error> {
    let [up, forward] = [given.up, given.forward].map(|it| it.map(Vec3::normalize));
    let symmetry = Symmetry::find(body, [up, forward]);
    let up = up.unwrap_or_else(|| axes::up(body, &symmetry, forward));
    let forward = forward.unwrap_or(symmetry.side.cross(up)).reject_from_normalized(up);
    let mut finder = Finder { body, symmetry: &symmetry, given, doubts: Vec::new() };
    let anatomy = finder.anatomy(up, forward.normalize_or(up.any_orthonormal_vector()), pose)?;
    Ok((anatomy, axes::stance(body, &symmetry, up)))
}

struct Finder<'a> {
    body: &'a Body<'a>,
    symmetry: &'a Symmetry,
    given: &'a Corrections,
    doubts: Vec<Doubt>,
}

/// A limb whose joints are known, but not yet their roles.
struct Outline<'a> {
    line: Line,
    /// The other of its pair, if that is the better one to go by.
    model: Option<Line>,
    base: Vec3,
    /// From the midline toward it.
    outward: Vec3,
    given: Option<&'a LimbCorrection>,
}

impl<'a> Finder<'a> {
    fn anatomy(&mut self, up: Vec3, forward: Vec3, reference: Pose) -> Result<Anatomy, Error> {
        let (body, symmetry, given) = (self.body, self.symmetry, self.given);
        let is_free = |pair: &&Pair| {
            let mut taken = given.limbs().flat_map(|limb| &limb.joints);
            !taken
                .any(|name| pair.chains.iter().flatten().any(|&it| body.skeleton.name(it) == name))
        };
        let standing = legs::choose(body, symmetry, up);
        let found = standing.iter().map(|&at| &symmetry.pairs[at]).filter(is_free);
        let outlines = self.outlines(&given.legs, found, up)?;
        let bases = Vec::from_iter(outlines.chunks(2).map(|pair| pair[0].base));
        let is_upright = trunk::is_upright(body, symmetry, &bases, up);

        let mut axes = self.axes(up, forward);
        if given.forward.is_none() {
            let legs = self.legs(&outlines, &axes, is_upright)?;
            let votes = axes::facing_votes(body, symmetry, &legs, is_upright, &axes);
            self.doubts.extend((votes.abs() < CLEAR_FACING).then_some(Doubt::Forward));
            axes = self.axes(up, if votes < 0.0 { Vec3::ZERO - forward } else { forward });
        }
        let legs = self.legs(&outlines, &axes, is_upright)?;

        let named =
            |name: &Option<String>| name.as_ref().map(|it| body.skeleton.find(it)).transpose();
        let hips = named(&given.hips)?.unwrap_or_else(|| trunk::hips(body, &legs));
        let mut marks = Landmarks { hips, head: named(&given.head)?, is_upright };
        if marks.head.is_none() {
            let head = trunk::head(body, symmetry, &marks, &axes);
            self.doubts.extend(head.is_none_or(|it| !it.1).then_some(Doubt::Head));
            marks.head = head.map(|it| it.0);
        }
        let is_leg = |pair: &Pair| legs.iter().any(|leg| pair.chains[0].contains(&leg.top));
        let others = symmetry.pairs.iter().filter(is_free).filter(|pair| !is_leg(pair));
        let [arms, wings] = arms::choose(body, others, &legs, &marks, &axes);
        let arms = self.arms(&self.outlines(&given.arms, arms.into_iter(), up)?, &axes, false)?;
        let wings = self.arms(&self.outlines(&given.wings, wings.into_iter(), up)?, &axes, true)?;

        let forelegs = legs.last().filter(|leg| leg.pair > 0);
        let [spine, neck] =
            trunk::spine_and_neck(body, &marks, arms.last().or(forelegs).or(wings.last()));
        let face = marks.head.map(|head| Face { body, symmetry, axes: &axes, head });
        let eyes = self.or_found(&given.eyes, face.as_ref().map(Face::eyes))?;
        let lids = self.or_found(&given.lids, face.as_ref().map(|face| face.lids(&eyes)))?;
        let ears = face.as_ref().map(|face| face.ears(&[&eyes[..], &lids].concat(), is_upright));
        let jaw =
            self.or_found(&given.jaw, face.as_ref().map(|face| Vec::from_iter(face.jaw())))?;
        let middle = body.places[marks.head.unwrap_or(hips)];

        let limbs = || legs.iter().chain(&arms).chain(&wings);
        self.doubts.extend((legs.is_empty() && given.legs.is_none()).then_some(Doubt::NoLegs));
        let is_misnamed = |limb: &&Limb| {
            limb.joints
                .iter()
                .find_map(|&it| body.words[it].side())
                .is_some_and(|side| side != limb.side)
        };
        let is_stated = given.is_left_handed || given.limbs().any(|limb| limb.side.is_some());
        self.doubts.extend(
            limbs()
                .find(is_misnamed)
                .filter(|_| !is_stated)
                .map(|it| Doubt::Side { joint: it.top }),
        );
        let is_moved = |&joint: &usize| body.parents[joint] != body.skeleton.parent(joint);
        Ok(Anatomy {
            up,
            forward: axes.forward,
            left: axes.left,
            floor: axes.floor,
            size: body.size,
            unit: given.unit.unwrap_or_else(|| self.unit(&legs, is_upright)),
            is_upright,
            root: body.root(),
            hips,
            spine: self.or_found(&given.spine, Some(spine))?,
            neck: self.or_found(&given.neck, Some(neck))?,
            head: marks.head,
            tail: self.or_found(&given.tail, Some(trunk::tail(body, symmetry, &marks, &axes)))?,
            jaw: jaw.first().copied(),
            eyes: self.by_side(&eyes, middle, &axes),
            lids: self.by_side(&lids, middle, &axes),
            ears: self.by_side(&self.or_found(&given.ears, ears)?, middle, &axes),
            kinds: kinds::of(body, limbs()),
            detached: (0..body.places.len())
                .filter(is_moved)
                .filter_map(|it| Some((it, body.parents[it]?)))
                .collect(),
            reference,
            doubts: core::mem::take(&mut self.doubts),
            legs,
            arms,
            wings,
        })
    }

    fn axes(&self, up: Vec3, forward: Vec3) -> Axes {
        let left = if self.given.is_left_handed { forward.cross(up) } else { up.cross(forward) };
        let floor = self.given.floor.unwrap_or(self.body.whole.least(up));
        // Adding zero turns a negative zero into a plain one.
        Axes { up, forward: forward + 0.0, left: left + 0.0, floor }
    }

    fn or_found(
        &self,
        given: &Option<Vec<String>>,
        found: Option<Vec<usize>>,
    ) -> Result<Vec<usize>, Error> {
        given
            .as_ref()
            .map_or(Ok(found.unwrap_or_default()), |names| find_all(self.body.skeleton, names))
    }

    fn by_side(&self, joints: &[usize], middle: Vec3, axes: &Axes) -> [Option<usize>; 2] {
        let centres = || joints.iter().map(|&joint| self.body.centre(joint));
        let middle = if joints.len() == 2 { centres().sum::<Vec3>() / 2.0 } else { middle };
        let on =
            |side| centres().position(|at| axes.side_of(at, middle) == side).map(|at| joints[at]);
        [Side::Left, Side::Right].map(on)
    }

    /// The limbs that are given, or else those of the pairs.
    fn outlines<'p>(
        &self,
        given: &'a Option<Vec<LimbCorrection>>,
        pairs: impl Iterator<Item = &'p Pair>,
        up: Vec3,
    ) -> Result<Vec<Outline<'a>>, Error> {
        let (body, side) = (self.body, self.symmetry.side);
        let Some(given) = given else {
            let both = |pair: &Pair| {
                // In mid-stride, the lower leg shows best where the ankle is.
                let lower = best(&pair.chains, |chain| -body.branches[chain[0]].skin.least(up));
                let model = lower.filter(|_| pair.chains[0].len() == pair.chains[1].len());
                [(0, side), (1, -side)].map(|(at, outward)| Outline {
                    line: Line::new(body, &pair.chains[at]),
                    model: model.map(|chain| Line::new(body, chain)),
                    base: pair.base,
                    outward,
                    given: None,
                })
            };
            return Ok(pairs.flat_map(both).collect());
        };
        let one = |limb: &'a LimbCorrection| {
            let named = find_all(body.skeleton, &limb.joints)?;
            let joints = [vec![named[0]], body.path(named[0], named[named.len() - 1])].concat();
            let centre = body.branches[named[0]].skin.centre().unwrap_or_default();
            let outward = (centre - body.places[body.root()]).project_onto_normalized(side);
            let base = body.places[named[0]]
                - (body.places[named[0]] - body.places[body.root()]).project_onto_normalized(side);
            Ok(Outline {
                line: Line::new(body, &joints),
                model: None,
                base,
                outward,
                given: Some(limb),
            })
        };
        given.iter().map(one).collect()
    }

    fn legs(
        &self,
        outlines: &[Outline<'_>],
        axes: &Axes,
        is_upright: bool,
    ) -> Result<Vec<Limb>, Error> {
        let body = self.body;
        self.limbs(
            outlines,
            axes,
            &|line| legs::articulate(body, line, axes, is_upright),
            &|line, joints, side, pair| {
                let is_foreleg = pair > 0 && 2 * pair + 2 >= outlines.len();
                legs::build(body, line, joints, axes, Placement { side, is_upright, is_foreleg })
            },
        )
    }

    fn arms(
        &self,
        outlines: &[Outline<'_>],
        axes: &Axes,
        is_wing: bool,
    ) -> Result<Vec<Limb>, Error> {
        let body = self.body;
        self.limbs(
            outlines,
            axes,
            &|line| arms::articulate(body, line, axes, is_wing),
            &|line, joints, side, _| arms::build(body, line, joints, axes, side),
        )
    }

    /// Numbers the outlines from the back, and makes a limb of each.
    fn limbs(
        &self,
        outlines: &[Outline<'_>],
        axes: &Axes,
        articulate: &dyn Fn(&Line) -> Articulation,
        build: &dyn Fn(&Line, &Articulation, Side, usize) -> Limb,
    ) -> Result<Vec<Limb>, Error> {
        let along =
            |it: &Outline<'_>| (4.0 * it.base + it.line.points[it.line.tip()]).dot(axes.forward);
        let mut sorted = Vec::from_iter(outlines);
        crate::order::sort_by(&mut sorted, |it| along(it));
        let (mut limbs, mut counts) = (Vec::new(), [0; 2]);
        for Outline { line, model, outward, given, .. } in sorted {
            let side = given.and_then(|it| it.side).unwrap_or(axes.side_of(*outward, Vec3::ZERO));
            let joints = match given.and_then(|it| it.articulation.as_ref()) {
                Some(names) => self.articulation(line, names)?,
                None => articulate(model.as_ref().unwrap_or(line)),
            };
            let pair = counts[side as usize];
            let mut limb = Limb { pair, ..build(line, &joints, side, pair) };
            if let Some((bend, points)) = limb.bends.first_mut().zip(given.and_then(|it| it.bend)) {
                bend.points = points.normalize();
            }
            limbs.push(limb);
            counts[side as usize] += 1;
        }
        limbs.sort_by_key(|limb| (limb.pair, limb.side));
        Ok(limbs)
    }

    fn articulation(&self, line: &Line, names: &[String]) -> Result<Articulation, Error> {
        let joints = find_all(self.body.skeleton, names)?;
        let places = joints.iter().map(|joint| line.joints.iter().position(|it| it == joint));
        match places.collect::<Option<Vec<_>>>().as_deref() {
            Some(all @ [top, bends @ .., end]) if all.is_sorted_by(|a, b| a < b) => {
                Ok(Articulation { top: *top, bends: bends.into(), end: *end })
            }
            _ => Err(Error::InvalidInput {
                name: "a limb's articulation",
                expected: "among its joints, in their order",
            }),
        }
    }

    /// A skinned model is in metres unless it is huge. Mocap is in whichever unit makes a person of it.
    fn unit(&mut self, legs: &[Limb], is_upright: bool) -> f32 {
        let leg = legs.first().filter(|_| is_upright && self.body.summary.is_none());
        let human = leg.and_then(|leg| {
            UNITS.into_iter().find(|unit| HUMAN_LEGS.contains(&(leg.length * unit)))
        });
        let is_huge = self.body.size > LONGEST_IN_METRES;
        self.doubts
            .extend((human.is_none() && (is_huge || self.body.size < 0.1)).then_some(Doubt::Unit));
        human.unwrap_or(if is_huge { 0.01 } else { 1.0 })
    }
}
