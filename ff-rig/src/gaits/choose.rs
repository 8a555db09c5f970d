//! Picks the idle and the gaits out of a character's clips, by their motion first and their names second.

use alloc::{string::String, vec::Vec};

use super::Stride;
use crate::{Clip, SolverRig};

const GAITS: &str = "walk run trot gallop jog sprint canter amble move";
const IDLES: &str = "idle stand survey breath wait";
/// Clips that may loop and even step, and are still not how a character gets about.
const OTHERS: &str = "attack punch kick bite hit death die dead jump fall swim fly flap glide crouch sneak \
    crawl sit lie lay sleep eat dance push pull carry roll dodge block shoot aim gun sword spell climb \
    back strafe left right turn pose melee ranged talk torch injur limp";
/// Two gaits within this ratio of speed are the same gait in two styles.
const SAME_GAIT: f32 = 1.35;

/// The idle, and the gaits from the slowest, as indices.
pub(super) fn choose(
    rig: &SolverRig,
    clips: &[Clip],
    strides: &[Stride],
) -> (Option<usize>, Vec<usize>) {
    let names = Vec::from_iter(clips.iter().map(|clip| Name::of(clip.name())));
    let stands = |at: usize| {
        // A short-legged animal's run can miss the floor by much of a leg, so its name counts too.
        let (stride, name) = (&strides[at], &names[at]);
        let hover = if name.is_gait && !name.is_other { 0.3 } else { 0.15 };
        stride.is_loop && stride.hover < hover && (0.7..1.25).contains(&stride.stature)
    };
    let goes_forward = |stride: &Stride| {
        let ahead = stride.velocity.dot(rig.anatomy().forward);
        stride.cycles > 0
            && ahead > 0.6 * stride.velocity.length()
            && ahead > 0.05 * rig.hip_height()
    };
    let mut found =
        Vec::from_iter((0..clips.len()).filter(|&at| stands(at) && goes_forward(&strides[at])));
    prefer(&mut found, |at| {
        strides[at].velocity.normalize_or_zero().dot(rig.anatomy().forward) > 0.9
    });
    prefer(&mut found, |at| names[at].is_gait && !names[at].is_other);
    found.retain(|&at| names[at].is_gait || !names[at].is_other);
    prefer(&mut found, |at| names[at].is_gait || strides[at].stature > 0.82);
    let oddness = |at: usize| {
        let stride = &strides[at];
        0.1 * names[at].words as f32 + (1.0 - stride.stature).abs() + 0.3 * stride.gesture
    };
    crate::order::sort_by(&mut found, |&at| oddness(at));
    let (speed, mut gaits) = (|at: usize| strides[at].velocity.length(), Vec::new());
    for at in found {
        let is_like = |&other: &usize| {
            let ratio = speed(at).max(speed(other)) / speed(at).min(speed(other));
            ratio < SAME_GAIT
                || (names[at].gait == names[other].gait && names[at].is_gait && ratio < 2.0)
        };
        if !gaits.iter().any(is_like) && gaits.len() < super::MAX_GAITS {
            gaits.push(at);
        }
    }
    crate::order::sort_by(&mut gaits, |&at| speed(at));

    let is_idle = |&at: &usize| {
        let stride = &strides[at];
        // A clip that only holds the rest pose is a T, and no idle.
        let is_calm = (1e-3..0.25).contains(&stride.liveliness)
            && stride.stature > 0.85
            && stride.gesture < 0.6;
        stands(at)
            && stride.foot_range < 0.12
            && (names[at].is_idle || is_calm)
            && !names[at].is_other
    };
    let mut idles = Vec::from_iter((0..clips.len()).filter(is_idle));
    prefer(&mut idles, |at| names[at].is_idle);
    let unrest = |&at: &usize| oddness(at) + 0.3 * strides[at].liveliness;
    (idles.into_iter().min_by(|a, b| unrest(a).total_cmp(&unrest(b))), gaits)
}

/// Keeps those that pass, unless none does.
fn prefer(found: &mut Vec<usize>, passes: impl Fn(usize) -> bool) {
    if found.iter().any(|&at| passes(at)) {
        found.retain(|&at| passes(at));
    }
}

struct Name {
    /// Which of [`GAITS`] it has.
    gait: Option<usize>,
    is_gait: bool,
    is_idle: bool,
    is_other: bool,
    words: usize,
}

impl Name {
    fn of(name: &str) -> Self {
        let spaced: String = crate::anatomy::spaced(name.rsplit('|').next().unwrap_or(name));
        let words = Vec::from_iter(spaced.split_whitespace());
        let find = |list: &str| {
            list.split_whitespace().position(|stem| words.iter().any(|word| word.starts_with(stem)))
        };
        let numbers = name.chars().last().is_some_and(|last| last.is_ascii_digit());
        let (gait, words) = (find(GAITS), words.len() + usize::from(numbers));
        Self {
            gait,
            is_gait: gait.is_some(),
            is_idle: find(IDLES).is_some(),
            is_other: find(OTHERS).is_some(),
            words,
        }
    }
}
