//! Finds each joint's partner on the other side.

use super::MirrorJoint;
use crate::{Error, SkeletonView, check};

const SIDE_WORDS: [(&str, &str); 2] = [("left", "right"), ("左", "右")];

/// Sets every partner: the given pairs, then those found by name, and otherwise the joint itself.
pub(super) fn find(
    skeleton: SkeletonView<'_>,
    given: &[[usize; 2]],
    joints: &mut [MirrorJoint],
) -> Result<(), Error> {
    joints.iter_mut().enumerate().for_each(|(joint, entry)| entry.partner = joint);
    for &pair in given {
        pair.iter().try_for_each(|&joint| check::joint(joint, joints.len()))?;
        if !link(skeleton, pair, joints) {
            return Err(Error::InvalidPair { joints: pair });
        }
    }
    // Some exporters end each name with the joint's own number: `b_LeftHand_011`, `b_RightHand_08`.
    let stems: [fn(&str) -> &str; 2] =
        [|name| name, |name| name.trim_end_matches(char::is_numeric)];
    for stem in stems {
        for (joint, name) in skeleton.names().map(stem).enumerate() {
            for other in joint + 1..joints.len() {
                if joints[joint].partner != joint {
                    break;
                }
                if are_opposite(name, stem(skeleton.name(other))) {
                    link(skeleton, [joint, other], joints);
                }
            }
        }
    }
    Ok(())
}

/// Pairs two joints, and their ancestors up to where the lines meet, if none is paired otherwise.
fn link(skeleton: SkeletonView<'_>, pair: [usize; 2], joints: &mut [MirrorJoint]) -> bool {
    let above = |pair: &[Option<usize>; 2]| Some(pair.map(|joint| skeleton.parent(joint?)));
    let rungs = core::iter::successors(Some(pair.map(Some)), above);
    let meeting = rungs.clone().find_map(|[a, b]| (a == b).then_some(a)).flatten();
    let rungs = rungs.take_while(|[a, b]| a != b);
    let is_free = |joint: usize, other: usize| [joint, other].contains(&joints[joint].partner);
    let fits = meeting.is_none_or(|joint| joints[joint].partner == joint)
        && rungs
            .clone()
            .all(|[a, b]| a.zip(b).is_some_and(|(a, b)| is_free(a, b) && is_free(b, a)));
    if fits {
        for (a, b) in rungs.filter_map(|[a, b]| a.zip(b)) {
            (joints[a].partner, joints[b].partner) = (b, a);
        }
    }
    fits
}

/// Whether two names differ only by side: `Left` for `Right`, or `L` for `R` at an end of a word.
fn are_opposite(mut a: &str, mut b: &str) -> bool {
    let (mut sided, mut previous) = (false, ' ');
    loop {
        let mut words = SIDE_WORDS.iter().flat_map(|&(left, right)| [(left, right), (right, left)]);
        if let Some(rest) = words.find_map(|(x, y)| after(a, x).zip(after(b, y))) {
            ((a, b), sided, previous) = (rest, true, ' ');
            continue;
        }
        let (Some(x), Some(y)) = (a.chars().next(), b.chars().next()) else {
            return sided && a == b;
        };
        (a, b) = (&a[x.len_utf8()..], &b[y.len_utf8()..]);
        let at_edge =
            !previous.is_alphabetic() || x.is_uppercase() || !a.starts_with(char::is_lowercase);
        match (x.to_ascii_lowercase(), y.to_ascii_lowercase()) {
            ('l', 'r') | ('r', 'l') if at_edge => sided = true,
            (x, y) if x == y => {}
            _ => return false,
        }
        previous = x;
    }
}

fn after<'a>(name: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = name.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}
