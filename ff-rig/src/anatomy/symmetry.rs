//! Pairs the branches that mirror each other, and so finds the axis from side to side.
//!
//! A pose moves the ends of limbs but hardly their roots, and changes no bone's length. So two
//! branches pair if they are alike in size, and start on opposite sides of the same joint.

use alloc::{vec, vec::Vec};

use glam::Vec3;

use super::body::{Body, best};

/// How many of a joint's children, and how many joints down each, are compared.
const MOST_CHILDREN: usize = 40;
const MOST_STEPS: usize = 4;
/// Two branches have parted when they are this share of the size apart.
const PARTED: f32 = 0.012;
const LEAST_QUALITY: f32 = 0.3;
/// The cosine within which an axis is taken to be one of the file's own.
const SNAP: f32 = 0.9;

/// Two lines of joints that mirror each other. The first lies toward the side axis.
#[derive(Clone, Debug)]
pub(super) struct Pair {
    pub(super) chains: [Vec<usize>; 2],
    /// The joint on the midline that they hang from.
    pub(super) parent: usize,
    /// The mean of the two.
    pub(super) length: f32,
    pub(super) area: f32,
    /// Between the two first joints.
    pub(super) base: Vec3,
}

pub(super) struct Symmetry {
    /// From one side to the other, either way.
    pub(super) side: Vec3,
    pub(super) pairs: Vec<Pair>,
    /// The joints that are in no pair, parents first.
    pub(super) midline: Vec<usize>,
}

/// Two children of one joint that are alike.
struct Twins {
    tops: [usize; 2],
    likeness: f32,
    /// From the second to the first, where they have parted.
    across: Vec3,
    /// To the point between them, from their parent and from the middle of the body.
    offsets: [Vec3; 2],
    /// From the middle of the second's skin to that of the first's, in their length.
    apart: Vec3,
    weight: f32,
}

impl Twins {
    /// Compares them at the first or second `step` at which they have parted.
    fn new(body: &Body<'_>, parent: usize, tops: [usize; 2], step: usize) -> Option<Self> {
        let ratio = |[a, b]: [f32; 2]| if a == b { 1.0 } else { a.min(b) / a.max(b) };
        let lengths = tops.map(|top| body.bone(parent, top) + body.branches[top].length);
        let (length, area) = (ratio(lengths), ratio(tops.map(|top| body.area(top))));
        if length < 0.7 || area < 0.25 {
            return None;
        }
        let centres = tops.map(|top| body.branches[top].skin.centre().unwrap_or(body.places[top]));
        let steps = body.chain(tops[0]).zip(body.chain(tops[1])).take(MOST_STEPS);
        let places = steps.map(|(a, b)| [body.places[a], body.places[b]]).chain([centres]);
        let [a, b] = places.filter(|[a, b]| a.distance(*b) > PARTED * body.size).nth(step)?;
        let counts = ratio(tops.map(|top| body.branch(top).len() as f32));
        // Fore and hind legs can be alike too, but not to a hair, and names tell them apart.
        let exactness = if length > 0.995 && counts == 1.0 { 3.0 } else { 1.0 };
        let naming = match tops.map(|top| body.words[top].side()) {
            [Some(a), Some(b)] if a == b => 0.3,
            [Some(_), Some(_)] => 2.0,
            _ => 1.0,
        };
        let bulk = lengths[0] / body.size * libm::sqrtf(body.area(tops[0]) / body.whole.area);
        Some(Self {
            tops,
            likeness: length * (0.6 + 0.2 * area + 0.2 * counts) * [1.0, 0.8][step],
            across: a - b,
            offsets: [body.places[parent], body.whole.centre()?].map(|from| a.midpoint(b) - from),
            apart: (centres[0] - centres[1]) / lengths[0].max(PARTED * body.size),
            weight: bulk * exactness * naming,
        })
    }

    /// From 0 to 1, how well they mirror each other across a plane through their parent.
    fn quality(&self, side: Vec3) -> f32 {
        let (width, cosine) = (self.across.length(), self.across.normalize().dot(side));
        let [own, whole] = self.offsets.map(|offset| offset.dot(side).abs() / width);
        let centred = 1.0 - own.min(whole).min(1.0);
        let skew = self.apart.reject_from_normalized(side).length().min(1.0);
        self.likeness * (cosine * cosine) * (cosine * cosine) * centred * (1.0 - 0.3 * skew)
    }
}

impl Symmetry {
    /// `known` are the directions that the side axis must be square to.
    pub(super) fn find(body: &Body<'_>, known: [Option<Vec3>; 2]) -> Self {
        let mut twins = Vec::from_iter((0..body.places.len()).map(|_| Vec::new()));
        for &parent in &body.order {
            let children = &body.children(parent)[..body.children(parent).len().min(MOST_CHILDREN)];
            for (index, &a) in children.iter().enumerate() {
                let both = |&b: &usize| [0, 1].map(|step| Twins::new(body, parent, [a, b], step));
                twins[parent].extend(children[..index].iter().flat_map(both).flatten());
            }
        }
        let mut heaviest = Vec::from_iter(twins.iter().flatten());
        crate::order::sort_by(&mut heaviest, |twin| -(twin.weight * twin.likeness));
        let found = heaviest.iter().take(8).map(|twins| twins.across.normalize());
        let oblique = found.filter(|axis| axis.abs().max_element() < SNAP);
        // With no pair to go by, the body lies along the longer of X and Z.
        let extent = body.whole.size();
        let usual = if extent.x > 2.0 * extent.z.max(extent.y) { [1.0, 1.1] } else { [1.2, 1.1] };
        let candidates = [(Vec3::X, usual[0]), (Vec3::Z, usual[1]), (Vec3::Y, 0.9)];
        let squared = candidates.into_iter().chain(oblique.map(|axis| (axis, 0.9))).filter_map(
            |(axis, prior)| {
                let axis = match known {
                    [Some(up), Some(forward)] => up.cross(forward),
                    [Some(one), None] | [None, Some(one)] => axis.reject_from(one),
                    [None, None] => axis,
                };
                Some((axis.try_normalize()?, prior))
            },
        );
        let support = |side: Vec3| {
            let (matched, _) = match_up(body, &twins, side);
            matched.iter().map(|(_, twins)| twins.weight * twins.quality(side)).sum::<f32>()
        };
        // Fore and hind legs mirror each other as well, but across a body's length.
        let is_lengthwise = |side: Vec3| side.abs().dot(extent) > 0.48 * extent.element_sum();
        let score = |&(side, prior): &(Vec3, f32)| {
            prior * (1e-3 + support(side) * if is_lengthwise(side) { 0.5 } else { 1.0 })
        };
        let side = best(squared, score);
        let side = side.map_or(Vec3::X, |it| it.0);

        let (matched, midline) = match_up(body, &twins, side);
        let pairs = matched.into_iter().flat_map(|(parent, twins)| {
            let [a, b] = twins.tops;
            pairs_of(body, parent, if twins.across.dot(side) > 0.0 { [a, b] } else { [b, a] }, side)
        });
        Self { side, pairs: pairs.collect(), midline }
    }
}

/// Goes down the midline, and pairs each joint's children, best first.
fn match_up<'t>(
    body: &Body<'_>,
    twins: &'t [Vec<Twins>],
    side: Vec3,
) -> (Vec<(usize, &'t Twins)>, Vec<usize>) {
    let (mut matched, mut midline) = (Vec::new(), Vec::new());
    let mut is_paired = vec![false; body.places.len()];
    for &joint in body.branch(body.root()) {
        is_paired[joint] |= body.parents[joint].is_some_and(|parent| is_paired[parent]);
        if is_paired[joint] {
            continue;
        }
        midline.push(joint);
        let mut ranked = Vec::from_iter(twins[joint].iter().map(|it| (it.quality(side), it)));
        crate::order::sort_by(&mut ranked, |it| -it.0);
        for (_, twins) in ranked.into_iter().take_while(|it| it.0 > LEAST_QUALITY) {
            if twins.tops.iter().all(|&top| !is_paired[top]) {
                twins.tops.iter().for_each(|&top| is_paired[top] = true);
                matched.push((joint, twins));
            }
        }
    }
    (matched, midline)
}

/// One pair, or several where each side's limbs share a girdle, as a spider's may.
fn pairs_of(body: &Body<'_>, parent: usize, tops: [usize; 2], side: Vec3) -> Vec<Pair> {
    let limb_tops = |top: usize| {
        let is_long = |child: &usize| {
            body.branches[*child].length > 0.6 * body.branches[top].length
                && body.branch(*child).len() > 1
        };
        let long =
            |joint: usize| Vec::from_iter(body.children(joint).iter().copied().filter(is_long));
        let fork = body.chain(top).take(2).map(long).find(|long| long.len() > 1);
        fork.filter(|long| long.len() <= MOST_CHILDREN).unwrap_or_else(|| vec![top])
    };
    let [mut near, mut far] = tops.map(limb_tops);
    if near.len() != far.len() {
        [near, far] = tops.map(|top| vec![top]);
    }
    let centre = |top: usize| body.branches[top].skin.centre().unwrap_or(body.places[top]);
    let pair = |a: usize| {
        let mismatch =
            |&at: &usize| (centre(a) - centre(far[at])).reject_from_normalized(side).length();
        let b = far.remove(best(0..far.len(), |at| -mismatch(at))?);
        Some(Pair {
            chains: [a, b].map(|top| body.chain(top).collect()),
            parent,
            length: body.branches[a].length.midpoint(body.branches[b].length),
            area: body.area(a).midpoint(body.area(b)),
            base: body.places[a].midpoint(body.places[b]),
        })
    };
    near.into_iter().filter_map(pair).collect()
}

impl Pair {
    /// The least that either side reaches along a direction.
    pub(super) fn least(&self, body: &Body<'_>, along: Vec3) -> f32 {
        let least = |chain: &Vec<usize>| body.branches[chain[0]].skin.least(along);
        least(&self.chains[0]).min(least(&self.chains[1]))
    }

    pub(super) fn is_named(&self, body: &Body<'_>, word: super::words::Word) -> bool {
        // Further down, a limb's names are those of its fingers and toes.
        body.any_is(&self.chains[0][..self.chains[0].len().min(4)], word)
    }

    pub(super) fn is_worn(&self, body: &Body<'_>) -> bool {
        self.chains[0].iter().take(2).any(|&joint| body.words[joint].is_extra())
    }
}
