//! One frame of every character's fur: skin and bounds, then guides for those that can be seen, then upload.

use bevy::camera::primitives::Aabb;
use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::renderer::RenderQueue;
use furfiend_kit::ff_strands::Detail;
use furfiend_kit::ff_strands::gpu::{self, Layout, Texel};

use super::coats::{CoatMesh, Coats, Drawn, Live};
use super::strips::Strips;
use crate::body::Body;
use crate::character::Log;
use crate::scene::{Morphs, read_pose};
use crate::{Character, Fur, Teleport, Wind};

/// The share of the strands on screen that cast the shadow. A shadow map's texel is several pixels wide.
const SHADOW_SHARE: f32 = 0.125;

type Cameras<'w, 's> = Query<'w, 's, (&'static Camera, &'static GlobalTransform), With<Camera3d>>;

/// Skins each character, and gives its coats their level of detail and their bounds.
pub(super) fn skin(
    mut characters: Query<(&mut Coats, &Fur, &GlobalTransform)>,
    (joints, morphs, cameras): (Query<&Transform>, Morphs, Cameras),
    mut meshes: Query<(&mut Aabb, &mut Mesh3d), With<CoatMesh>>,
    strips: Res<Strips>,
) {
    characters.par_iter_mut().for_each(|(coats, fur, place)| {
        let Some(Live { hosted, built, binding, bounds, .. }) =
            coats.into_inner().live.as_deref_mut()
        else {
            return;
        };
        read_pose(
            binding.nodes.iter().map(|&node| joints.get(node).ok().copied()),
            &mut hosted.pose,
        );
        morphs
            .of(binding)
            .for_each(|(morph, weight)| hosted.character.morph_weights[morph] = weight);
        *bounds = hosted.skin(&built.model).and_then(|bounds| {
            let to_world = place.affine() * Affine3A::from_quat(built.model.rig.turn().conjugate());
            hosted.set_detail(
                &built.model,
                finest_pixel(&cameras, to_world.inverse(), bounds) / fur.detail,
            )?;
            Ok(bounds)
        });
    });
    for live in
        characters.iter_mut().filter_map(|(coats, ..)| coats.into_inner().live.as_deref_mut())
    {
        let Ok((low, high)) = live.bounds else { continue };
        for ((coat, fur), drawn) in
            live.built.model.coats.iter().zip(&live.hosted.character.furs).zip(&mut live.drawn)
        {
            let Ok(groom) = coat.groom.view().with_detail(fur.detail()) else { continue };
            drawn.shares[1] =
                Detail::new(SHADOW_SHARE).for_strand_count(groom.strand_count()).strands;
            for (entity, share) in drawn.meshes.into_iter().zip(drawn.shares) {
                let Ok((mut aabb, mut mesh)) = meshes.get_mut(entity) else { continue };
                *aabb = Aabb::from_min_max(low - groom.margin(), high + groom.margin());
                if let Some(strip) =
                    strips.holding(gpu::vertex_count(groom, share)).filter(|it| **it != mesh.0)
                {
                    mesh.0 = strip.clone();
                }
            }
        }
    }
}

/// The least length in model space that a pixel of any camera has on a box.
fn finest_pixel(cameras: &Cameras, to_model: Affine3A, (low, high): (Vec3, Vec3)) -> f32 {
    let pixel = |(camera, place): (&Camera, &GlobalTransform)| {
        let (lens, rows) = (camera.clip_from_view(), camera.physical_viewport_size()?.y);
        let eye = to_model.transform_point3(place.translation());
        let is_orthographic = lens.w_axis.w == 1.0;
        let scale = if is_orthographic {
            to_model.matrix3.x_axis.length()
        } else {
            eye.distance(eye.max(low).min(high))
        };
        camera.is_active.then_some(2.0 * scale / (lens.y_axis.y.abs() * rows as f32))
    };
    cameras.iter().filter_map(pixel).fold(f32::INFINITY, f32::min)
}

type Surroundings = (&'static GlobalTransform, Option<&'static Body>, Has<Teleport>);

/// Simulates the fur that a camera or a light can see, and writes its tables.
pub(super) fn simulate(
    mut characters: Query<(&mut Coats, &mut Character, Surroundings)>,
    visibility: Query<&ViewVisibility, With<CoatMesh>>,
    (time, wind, log): (Res<Time>, Res<Wind>, Res<Log>),
) {
    characters.par_iter_mut().for_each(|(coats, character, (place, body, teleports))| {
        let Some(Live { hosted, built, binding, drawn, bounds }) =
            coats.into_inner().live.as_deref_mut()
        else {
            return;
        };
        drawn.iter_mut().for_each(|drawn| drawn.table_len = 0);
        let is_seen = visibility
            .iter_many(drawn.iter().flat_map(|it| it.meshes))
            .any(|it| it.is_ok_and(|it| it.get()));
        let step = |_| {
            if teleports {
                hosted.teleport();
            }
            let ground = body.and_then(|body| body.live.as_ref()?.hosted.ground());
            let follows_on =
                hosted.step(&built.model, place.affine(), wind.0, ground, time.delta())?;
            for (index, (drawn, coat)) in drawn.iter_mut().zip(&built.model.coats).enumerate() {
                let groom = coat.groom.view().with_detail(hosted.character.furs[index].detail())?;
                drawn.table.resize(drawn.table.len().max(Layout::Storage.frame_len(groom)), [0; 4]);
                drawn.table_len = hosted
                    .character
                    .write_fur_table(&built.model, index, Layout::Storage, &mut drawn.table)?
                    .len();
                drawn.take_turns(follows_on);
            }
            Ok(())
        };
        let skinned = std::mem::replace(bounds, Ok(default()));
        if let Err(error) = if is_seen { skinned.and_then(step) } else { skinned.map(drop) } {
            let cause = format_args!("a frame of fur is left out: {error}");
            character.into_inner().error = Some(log.error(&binding.shape.label(), cause));
        }
    });
}

impl Drawn {
    /// Puts this frame's table where the one before last was, so that the last stays for motion vectors.
    fn take_turns(&mut self, follows_on: bool) {
        let [last, _] = self.starts;
        let next = if last == 1 { 1 + self.room } else { 1 };
        self.starts = [next, if follows_on { last } else { next }];
    }
}

/// Hands this frame's tables to the GPU. The queue copies them before it runs this frame's passes.
pub(super) fn upload(characters: Extract<Query<&Coats>>, queue: Res<RenderQueue>) {
    let coats =
        characters.iter().filter_map(|coats| coats.live.as_deref()).flat_map(|live| &live.drawn);
    for Drawn { frames, starts, shares, table, table_len, .. } in
        coats.filter(|drawn| drawn.table_len > 0)
    {
        let offset = u64::from(starts[0]) * size_of::<Texel>() as u64;
        queue.write_buffer(
            frames,
            0,
            bytemuck::cast_slice(&[starts[0], starts[1], shares[1].to_bits()]),
        );
        queue.write_buffer(frames, offset, bytemuck::cast_slice(&table[..*table_len]));
    }
}
