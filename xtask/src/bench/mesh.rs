//! The benchmarks of `ff-mesh`.

use std::hint::black_box;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, ensure};
use ff_mesh::{Mesh, MorphDelta, Morphs, Skin, SkinnedSurface};
use furfiend_kit::{Character, Controls};
use glam::{Affine3A, Vec3};

use super::{Contest, Sides, baseline};
use crate::demo::cat;

pub(super) const CONTESTS: &[Contest] = &[
    Contest { name: "mesh/skin", against: "per-vertex glam loop", prepare: skin },
    Contest {
        name: "mesh/skin-reordered",
        against: "the same mesh before it was shuffled",
        prepare: || reordered(false),
    },
    Contest {
        name: "mesh/skin-shuffled",
        against: "the shuffled mesh as it is",
        prepare: || reordered(true),
    },
    Contest { name: "mesh/morph", against: "all the targets active", prepare: morph },
];

type Skinner = dyn FnMut(&Skin, &[Affine3A]);

const FRAMES: usize = 32;
const FRAME_TIME: Duration = Duration::from_millis(250);

fn skin() -> Result<Sides> {
    let cat = cat::build(None)?;
    let mut character = Character::bare(&cat, 1)?;
    let mut poses = Vec::new();
    for _ in 0..FRAMES {
        character.animate(&cat, &Controls::default(), FRAME_TIME)?;
        poses.push(character.model_pose.clone());
    }
    check_agreement(&cat.skin, &poses)?;

    let mut surface = SkinnedSurface::new(&cat.skin);
    let (mut positions, mut normals) = (surface.positions().to_vec(), surface.normals().to_vec());
    let mut palette = Vec::new();
    let workload = format!(
        "positions and normals of the generated cat, idling: {} vertices on {} joints",
        positions.len(),
        cat.skin.pose_indices().len()
    );
    let shared = Rc::new((cat.skin, poses));
    let side = |work: Box<Skinner>| -> Box<dyn FnMut()> {
        let (shared, mut work, mut frame) = (Rc::clone(&shared), work, 0);
        Box::new(move || {
            frame = (frame + 1) % FRAMES;
            work(&shared.0, black_box(&shared.1[frame]));
        })
    };
    Ok(Sides {
        workload,
        ours: side(Box::new(move |skin, pose| {
            surface.update(skin, pose).expect("every pose has been skinned once already");
            black_box(&surface);
        })),
        theirs: side(Box::new(move |skin, pose| {
            baseline::mesh::skin(skin, pose, &mut positions, &mut normals, &mut palette);
            black_box((&positions, &normals));
        })),
    })
}

/// The cat's vertices are shuffled, and then reordered for skinning.
fn reordered(against_shuffled: bool) -> Result<Sides> {
    let cat = cat::build(None)?;
    let Mesh { positions, normals, joints, weights, .. } = cat.skin.mesh();
    let mut order = Vec::from_iter(0..positions.len());
    order.sort_by_key(|&vertex| (vertex as u32).wrapping_pow(2).wrapping_mul(0x9E37_79B9));
    let shuffled = Mesh {
        positions: order.iter().map(|&vertex| positions[vertex]).collect(),
        normals: order.iter().map(|&vertex| normals[vertex]).collect(),
        joints: order.iter().map(|&vertex| joints[vertex]).collect(),
        weights: order.iter().map(|&vertex| weights[vertex]).collect(),
        ..Mesh::default()
    };
    let mut sorted = shuffled.clone();
    sorted.reorder_for_skinning()?;
    let side = |mesh: Mesh| -> Result<Box<dyn FnMut()>> {
        let skin =
            Skin::new(mesh, cat.skin.inverse_binds().into(), cat.skin.pose_indices().into())?;
        let (pose, mut surface) = (cat.rest.clone(), SkinnedSurface::new(&skin));
        check_agreement(&skin, std::slice::from_ref(&pose))?;
        Ok(Box::new(move || {
            black_box(&mut surface)
                .update(&skin, black_box(&pose))
                .expect("it has been skinned once already");
        }))
    };
    Ok(Sides {
        workload: format!("the cat's {} vertices, shuffled and then reordered", order.len()),
        ours: side(sorted)?,
        theirs: side(if against_shuffled { shuffled } else { cat.skin.mesh().clone() })?,
    })
}

/// A face with as many targets as ARKit's, of which a blink uses two.
fn morph() -> Result<Sides> {
    const TARGETS: usize = 52;
    const MOVED: u32 = 200;
    let (cat, mut morphs) = (cat::build(None)?, Morphs::default());
    for first in (0..TARGETS as u32).map(|target| 100 * target) {
        let deltas = (first..first + MOVED)
            .map(|vertex| MorphDelta::new(vertex, Vec3::Y * 0.01, Vec3::X * 0.1));
        morphs.push("", 0.0, &Vec::from_iter(deltas))?;
    }
    let shared = Rc::new((cat, morphs));
    let side = |active: usize| -> Box<dyn FnMut()> {
        let weights = Vec::from_iter((0..TARGETS).map(|target| f32::from(target < active)));
        let (shared, mut surface) = (Rc::clone(&shared), SkinnedSurface::new(&shared.0.skin));
        Box::new(move || {
            let (cat, morphs) = &*shared;
            surface.update(&cat.skin, black_box(&cat.rest)).expect("the cat takes its rest pose");
            surface
                .morph(&cat.skin, morphs, black_box(&weights))
                .expect("the targets are the cat's");
            black_box(&surface);
        })
    };
    let workload =
        format!("skinning the cat, with 2 of {TARGETS} morph targets of {MOVED} vertices active");
    Ok(Sides { workload, ours: side(2), theirs: side(TARGETS) })
}

fn check_agreement(skin: &Skin, poses: &[Vec<Affine3A>]) -> Result<()> {
    let mut surface = SkinnedSurface::new(skin);
    let (mut positions, mut normals) = (surface.positions().to_vec(), surface.normals().to_vec());
    for (frame, pose) in poses.iter().enumerate() {
        surface.update(skin, pose)?;
        baseline::mesh::skin(skin, pose, &mut positions, &mut normals, &mut Vec::new());
        let ours = surface.positions().iter().chain(surface.normals());
        let mut pairs = ours.zip(positions.iter().chain(&normals));
        ensure!(pairs.all(|(a, b)| a.abs_diff_eq(*b, 1e-4)), "the sides differ in frame {frame}");
    }
    Ok(())
}
