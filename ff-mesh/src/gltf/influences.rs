//! Reads any number of joints and weights per vertex, and keeps the four that count most.

use alloc::{format, string::String, vec, vec::Vec};

use gltf_json::accessor::ComponentType::{F32, U8, U16, U32};
use gltf_json::mesh::Semantic;

use super::GltfError;
use super::primitive::Attributes;

/// Losing this share of its weight can move a vertex visibly.
const NOTICEABLE: f64 = 0.02;

/// Heaviest first, with weights that sum to one. Unused slots are zero.
#[derive(Clone, Copy)]
pub(crate) struct Influences {
    pub(crate) joints: [u16; 4],
    pub(crate) weights: [f32; 4],
}

impl Influences {
    pub(crate) fn only(joint: u16) -> Self {
        Self { joints: [joint, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] }
    }

    /// From joints and positive weights, of which there is at least one.
    fn heaviest(all: &mut Vec<(u16, f64)>, losses: &mut Losses) -> Self {
        all.sort_by_key(|&(joint, _)| joint);
        all.dedup_by(|repeat, kept| {
            kept.1 += if repeat.0 == kept.0 { repeat.1 } else { 0.0 };
            repeat.0 == kept.0
        });
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        let dropped: f64 = all.iter().skip(4).map(|(_, weight)| weight).sum();
        all.truncate(4);
        let total: f64 = all.iter().map(|(_, weight)| weight).sum();
        let share = dropped / (total + dropped);
        losses.thinned += usize::from(share > NOTICEABLE);
        losses.most = losses.most.max(share);
        all.resize(4, (0, 0.0));
        let slots = [0, 1, 2, 3].map(|slot| all[slot]);
        Self {
            joints: slots.map(|slot| slot.0),
            weights: slots.map(|slot| (slot.1 / total) as f32),
        }
    }
}

/// What a mesh's vertices have lost in being given four influences each.
#[derive(Default)]
pub(crate) struct Losses {
    unweighted: usize,
    thinned: usize,
    /// The largest share of one vertex's weight.
    most: f64,
}

impl Losses {
    /// `all` are a vertex's joints with positive weights. With none, it follows `spare`.
    pub(crate) fn reduce(&mut self, all: &mut Vec<(u16, f64)>, spare: u16) -> Influences {
        self.unweighted += usize::from(all.is_empty());
        if all.is_empty() { Influences::only(spare) } else { Influences::heaviest(all, self) }
    }

    pub(crate) fn report(&self, warn: &mut impl FnMut(String)) {
        let Self { unweighted, thinned, most } = *self;
        if unweighted > 0 {
            warn(format!("{unweighted} vertices have no weights, and follow their first joint"));
        }
        if thinned > 0 {
            warn(format!(
                "{thinned} vertices have more than four influences, and keep the heaviest four, which \
                 drops up to {:.0}% of their weight",
                100.0 * most
            ));
        }
    }
}

/// One per vertex, for a skin of `joint_count` joints.
pub(super) fn read(
    attributes: &Attributes<'_, '_>,
    joint_count: usize,
    warn: &mut impl FnMut(String),
) -> Result<Vec<Influences>, GltfError> {
    let mut sets = vec![];
    for set in 0.. {
        let Some(joints) = attributes.integers::<4>(Semantic::Joints(set), &[U8, U16, U32])? else {
            break;
        };
        let weights = attributes.floats::<4>(Semantic::Weights(set), &[F32, U8, U16])?;
        let missing = || GltfError::invalid(format_args!("WEIGHTS_{set}"), "it is missing");
        sets.push((joints, weights.ok_or_else(missing)?));
    }

    let slots = |vertex: usize| {
        sets.iter()
            .flat_map(move |(joints, weights)| joints[vertex].into_iter().zip(weights[vertex]))
    };
    reduce(attributes.vertex_count, slots, joint_count, warn)
}

/// The same, from each vertex's joints and weights.
pub(super) fn reduce<S: Iterator<Item = (u32, f32)> + Clone>(
    vertex_count: usize,
    slots_of: impl Fn(usize) -> S,
    joint_count: usize,
    warn: &mut impl FnMut(String),
) -> Result<Vec<Influences>, GltfError> {
    let (mut all, mut losses) = (Vec::new(), Losses::default());
    let mut influences = Vec::with_capacity(vertex_count);
    for vertex in 0..vertex_count {
        let fault = |problem: String| GltfError::invalid(format_args!("vertex {vertex}"), problem);
        let in_skin =
            |joint: u32| u16::try_from(joint).ok().filter(|&j| usize::from(j) < joint_count);
        let slots = slots_of(vertex);
        all.clear();
        // An exporter that divides no weights by their sum writes NaN in every slot.
        let is_unweighted = slots.clone().all(|(_, weight)| weight.is_nan());
        for (joint, weight) in slots.clone().filter(|_| !is_unweighted) {
            // Exporters that make the last weight one minus the rest round it just below zero.
            if !(-1e-3..=f32::MAX).contains(&weight) {
                return Err(fault(format!("it has a weight of {weight}")));
            }
            if weight > 0.0 {
                let problem = || format!("it follows joint {joint} of a skin with {joint_count}");
                all.push((in_skin(joint).ok_or_else(|| fault(problem()))?, weight.into()));
            }
        }
        let first = slots.clone().find_map(|(joint, _)| in_skin(joint));
        influences.push(losses.reduce(&mut all, first.unwrap_or(0)));
    }
    losses.report(warn);
    Ok(influences)
}
