//! Hangs each detached part from the joint that it belongs to.
//!
//! Feet and hands under IK controls come first, since no limb is whole without them. Limbs that hang
//! from a hub, as in a flattened Rigify rig, wait until they are known to be limbs, so that both of a
//! pair go to the same joint.

use alloc::{vec, vec::Vec};

use glam::Vec3;

use super::body::{Body, best};
use super::{Anatomy, Limb};

/// How many loose parts, largest first, are looked at. Each costs a pass over the body.
const MOST: usize = 128;
/// Within this share of the size, two joints are in the same place.
const SAME_PLACE: f32 = 0.015;
/// Within this share of the size, a joint touches a patch of skin.
const TOUCHING: f32 = 0.04;

/// A joint, and the one that it belongs to.
pub(super) type Link = (usize, usize);

/// The skinned joints that may belong somewhere other than where they hang.
struct Loose<'a> {
    body: &'a Body<'a>,
    /// For each joint, the nearest above it that has skin.
    skinned_above: Vec<Option<usize>>,
}

impl<'a> Loose<'a> {
    fn new(body: &'a Body<'a>) -> Self {
        let mut skinned_above = vec![None; body.places.len()];
        for &joint in &body.order {
            let above =
                |parent| if body.has_skin(parent) { Some(parent) } else { skinned_above[parent] };
            skinned_above[joint] = body.parents[joint].and_then(above);
        }
        Self { body, skinned_above }
    }

    fn links(&self, carrier: impl Fn(usize) -> Option<usize>) -> Vec<Link> {
        let body = self.body;
        let is_loose = |&joint: &usize| match body.summary {
            Some(_) => self.neighbour(joint).is_none_or(|other| !body.is_below(joint, other)),
            // Only a long way from its parent is a joint with no skin worth a second look.
            None => body.parents[joint]
                .is_none_or(|it| body.bone(it, joint) > 2.0 * SAME_PLACE * body.size),
        };
        let mut loose = Vec::from_iter(
            body.order.iter().copied().filter(|&it| body.has_skin(it)).filter(is_loose),
        );
        crate::order::sort_by(&mut loose, |&joint| -body.area(joint));
        loose.into_iter().take(MOST).filter_map(|joint| Some((joint, carrier(joint)?))).collect()
    }

    /// The skinned joints outside a joint's branch.
    fn others(&self, joint: usize) -> impl Iterator<Item = usize> {
        let body = self.body;
        body.order.iter().copied().filter(move |&it| body.has_skin(it) && !body.is_below(it, joint))
    }

    /// The joint outside its branch with which it shares the most skin.
    fn neighbour(&self, joint: usize) -> Option<usize> {
        let body = self.body;
        let shared = body
            .summary?
            .neighbours(joint)
            .filter(|it| body.has_skin(it.0) && !body.is_below(it.0, joint));
        best(shared, |it| it.1).map(|it| it.0)
    }

    /// That joint, or else the one whose skin it lies in, unless the one above it holds it.
    fn touched(&self, joint: usize) -> Option<usize> {
        let (body, place) = (self.body, self.body.places[joint]);
        body.summary?;
        self.neighbour(joint).or_else(|| {
            let gap = |other: usize| body.flesh.patches[other].distance(place);
            let is_held =
                self.skinned_above[joint].is_some_and(|above| gap(above) < TOUCHING * body.size);
            // Boxes overlap, so of those that hold the joint the one with the nearest middle is taken.
            best(self.others(joint).filter(|_| !is_held), |&it| {
                -gap(it) - 0.1 * body.centre(it).distance(place)
            })
        })
    }

    /// The leaf whose bone ends at a joint: at a marker, or else where their skin meets.
    fn stump(&self, joint: usize) -> Option<usize> {
        let (body, place) = (self.body, self.body.places[joint]);
        let is_stump = |&other: &usize| {
            // A foot is shorter than the two bones before it, which are far enough from it in the
            // hierarchy that moving them would leave it behind.
            let fits = |above: usize| {
                let is_short = body.branches[joint].length
                    < 1.3 * (body.bone(above, other) + body.bone(other, joint));
                let is_far = |own: usize| {
                    let is_root =
                        body.area(own) > 0.9 * body.whole.area && body.children(joint).is_empty();
                    is_root
                        || body.bone(own, joint)
                            > 1.5 * body.bone(other, joint).max(body.bone(above, other))
                };
                is_short
                    && !body.is_below(joint, above)
                    && self.skinned_above[joint].is_none_or(is_far)
            };
            body.children(other).is_empty() && self.skinned_above[other].is_some_and(fits)
        };
        let end = |other: usize| body.places[body.markers[other].unwrap_or(other)].distance(place);
        let is_marked = |&other: &usize| body.summary.is_some() || body.markers[other].is_some();
        let by_marker =
            best(self.others(joint).filter(is_stump).filter(is_marked), |&other| -end(other));
        let goes_on = |&other: &usize| {
            (body.centre(other) - body.places[other]).dot(place - body.places[other]) > 0.0
        };
        let by_skin = || self.touched(joint).filter(is_stump).filter(goes_on);
        let stump = by_marker.filter(|&it| end(it) < SAME_PLACE * body.size).or_else(by_skin)?;
        // It is the first with skin on its own side of the fork, and that side is the smaller.
        let (own, theirs) = (*body.path(stump, joint).first()?, *body.path(joint, stump).first()?);
        let is_first = self.skinned_above[joint].is_none_or(|above| !body.is_below(above, own));
        (is_first && body.area(theirs) > 0.5 * body.area(joint)).then_some(stump)
    }
}

/// Feet and hands that go on from the end of a limb, and trees of their own, such as a pair of eyes.
pub(super) fn extremities(body: &Body<'_>) -> Vec<Link> {
    let loose = Loose::new(body);
    let is_apart = |joint: usize| !body.is_below(joint, body.order[0]);
    let trees = body.order.iter().filter(|&&joint| body.parents[joint].is_none());
    // If no tree is most of the body, they are its limbs.
    let has_main_tree = trees.count() > 1 && body.area(body.order[0]) > 0.7 * body.whole.area;
    loose.links(|joint| {
        let is_stray = has_main_tree && is_apart(joint) && loose.skinned_above[joint].is_none();
        loose.stump(joint).or_else(|| {
            is_stray.then(|| loose.touched(joint)).flatten().filter(|&it| !is_apart(it))
        })
    })
}

/// Limbs that hang far from the trunk that they leave, and other parts with no skin above them.
pub(super) fn limbs_and_strays(body: &Body<'_>, anatomy: &Anatomy) -> Vec<Link> {
    let trunk =
        Vec::from_iter([anatomy.hips].iter().chain(&anatomy.spine).chain(&anatomy.neck).copied());
    let mut links = Vec::new();
    for limbs in [&anatomy.legs, &anatomy.arms, &anatomy.wings] {
        for pair in limbs.chunk_by(|a, b| a.pair == b.pair) {
            let carrier = carrier_of_pair(body, &trunk, pair);
            links.extend(pair.iter().filter_map(|limb| Some((limb.joints[0], carrier?))));
        }
    }
    let loose = Loose::new(body);
    let mut is_placed = vec![false; body.places.len()];
    let limbs = anatomy.limbs().flat_map(|limb| &limb.joints);
    trunk.iter().chain(&anatomy.head).chain(limbs).for_each(|&joint| is_placed[joint] = true);
    let strays = loose.links(|joint| {
        let is_stray = !is_placed[joint] && loose.skinned_above[joint].is_none();
        let hub = body.parents[joint];
        let is_far = |&other: &usize| {
            let is_nearer =
                |hub| body.bone(hub, joint) > (2.0 * body.bone(other, joint)).max(0.15 * body.size);
            hub.is_none_or(is_nearer)
        };
        is_stray.then(|| loose.touched(joint)).flatten().filter(is_far)
    });
    [links, strays].concat()
}

fn carrier_of_pair(body: &Body<'_>, trunk: &[usize], pair: &[Limb]) -> Option<usize> {
    let (limb, first) = (&pair[0], pair[0].joints[0]);
    let base =
        pair.iter().map(|limb| body.places[limb.joints[0]]).sum::<Vec3>() / pair.len() as f32;
    let away = |joint: usize| body.places[joint].distance(base);
    let nearest =
        best(trunk.iter().copied().filter(|&joint| body.has_skin(joint)), |&it| -away(it))?;
    let Some(hub) = body.parents[first] else { return Some(nearest) };
    // Collar bones may well lie nearer to the neck than to the chest that they hang from.
    let far = if body.parents[nearest] == Some(hub) { 0.75 } else { 0.5 } * limb.length;
    (!body.is_below(first, nearest) && away(hub) > far.max(2.0 * away(nearest))).then_some(nearest)
}
