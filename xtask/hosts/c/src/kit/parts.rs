//! What a model holds.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use super::model::{Assets, FfModel};
use crate::array::nth;
use crate::object::create;
use crate::rig::anatomy::space_of;
use crate::rig::animation::FfAnimation;
use crate::rig::skeleton::FfSkeleton;
use crate::status::{FfStatus, guard, require};
use crate::strands::gpu::{FfStrandTables, layout_from};
use crate::text;
use crate::values::{FfBool, FfSpace, FfVec3};

/// What a model holds. Here and below, the pointers last as long as the model does.
#[repr(C)]
pub struct FfModelInfo {
    /// What was left out or made up, a line for each. It may be empty.
    pub warnings: *const c_char,
    /// A few lines on what it was taken for.
    pub anatomy: *const c_char,
    pub joint_count: usize,
    pub vertex_count: usize,
    pub morph_count: usize,
    pub part_count: usize,
    pub clip_count: usize,
    pub coat_count: usize,
    pub leg_count: usize,
    /// The axes and the unit of its own skeleton.
    pub space: FfSpace,
    /// The longest side of its mesh: a length.
    pub size: f32,
    /// The speeds of its slowest and its fastest gait, in its lengths per second. They are 0 if none of
    /// its clips is a gait, and then it cannot be steered.
    pub walk_speed: f32,
    pub run_speed: f32,
    /// Whether it can be hit, fall and get up.
    pub balances: FfBool,
    pub reserved: [u32; 16],
}

/// A piece of the surface with one material.
#[repr(C)]
pub struct FfPartInfo {
    pub name: *const c_char,
    /// Its vertices among the model's.
    pub first_vertex: usize,
    pub vertex_count: usize,
    /// Three indices each, counted from its own first vertex.
    pub triangles: *const u32,
    pub triangle_count: usize,
    /// Linear RGB for each of its vertices, which multiplies the texture. Null for white.
    pub colours: *const FfVec3,
    /// Two floats for each of its vertices, or null.
    pub uvs: *const f32,
    /// Its texture as 8-bit sRGB with alpha, top row first, or null.
    pub pixels: *const c_void,
    pub width: u32,
    pub height: u32,
    /// The texture's alpha below which it is cut out.
    pub alpha_cutoff: f32,
    pub reserved: [u32; 15],
}

/// One kind of fur on a model.
#[repr(C)]
pub struct FfCoatInfo {
    pub name: *const c_char,
    /// At full detail.
    pub strand_count: usize,
    pub points_per_strand: usize,
    /// The fields of the shaders' FurShine, in order.
    pub shine: [f32; 8],
    pub reserved: [u32; 16],
}

/// One of a model's clips.
#[repr(C)]
pub struct FfModelClipInfo {
    pub name: *const c_char,
    /// Seconds.
    pub duration: f64,
    pub reserved: [u32; 8],
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_model_info(
    model: Option<&FfModel>,
    info: Option<&mut MaybeUninit<FfModelInfo>>,
) -> FfStatus {
    guard(|| {
        require!(model, info);
        let Assets { model, balance, texts, .. } = &*model.assets;
        info.write(FfModelInfo {
            warnings: texts.warnings.as_ptr(),
            anatomy: texts.anatomy.as_ptr(),
            joint_count: model.rig.own_skeleton().joint_count(),
            vertex_count: model.skin.mesh().positions.len(),
            morph_count: texts.morphs.len(),
            part_count: model.parts.len(),
            clip_count: model.clips.len(),
            coat_count: model.coats.len(),
            leg_count: model.anatomy().legs.len(),
            space: space_of(model.anatomy(), model.rig.turn().conjugate()),
            size: model.size,
            walk_speed: model.speeds().next().unwrap_or(0.0),
            run_speed: model.speeds().last().unwrap_or(0.0),
            balances: balance.is_ok().into(),
            reserved: [0; 16],
        });
        Ok(())
    })
}

/// Describes one part, for you to draw with ff_character_get_skin.
#[unsafe(no_mangle)]
pub extern "C" fn ff_model_part(
    model: Option<&FfModel>,
    part: u32,
    info: Option<&mut MaybeUninit<FfPartInfo>>,
) -> FfStatus {
    guard(|| {
        require!(model, info);
        let Assets { model, texts, .. } = &*model.assets;
        let (name, part) = (nth("part", &texts.parts, part)?, nth("part", &model.parts, part)?);
        let (uvs, image) =
            (model.skin.mesh().uvs.get(part.vertices.clone()), part.image.as_deref());
        info.write(FfPartInfo {
            name: name.as_ptr(),
            first_vertex: part.vertices.start,
            vertex_count: part.vertices.len(),
            triangles: part.triangles.as_ptr().cast(),
            triangle_count: part.triangles.len(),
            colours: if part.colours.is_empty() {
                ptr::null()
            } else {
                part.colours.as_ptr().cast()
            },
            uvs: uvs.map_or(ptr::null(), |uvs| uvs.as_ptr().cast()),
            pixels: image.map_or(ptr::null(), |image| image.pixels().as_ptr().cast()),
            width: image.map_or(0, |image| image.width()),
            height: image.map_or(0, |image| image.height()),
            alpha_cutoff: part.alpha_cutoff.unwrap_or(0.0),
            reserved: [0; 15],
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn ff_model_coat(
    model: Option<&FfModel>,
    coat: u32,
    info: Option<&mut MaybeUninit<FfCoatInfo>>,
) -> FfStatus {
    guard(|| {
        require!(model, info);
        let Assets { model, texts, .. } = &*model.assets;
        let (name, coat) = (nth("coat", &texts.coats, coat)?, nth("coat", &model.coats, coat)?);
        let (groom, hair) = (coat.groom.view(), coat.material);
        info.write(FfCoatInfo {
            name: name.as_ptr(),
            strand_count: groom.strand_count(),
            points_per_strand: groom.points_per_guide(),
            shine: [
                hair.specular,
                hair.secondary,
                hair.transmission,
                hair.roughness,
                hair.shift,
                hair.variation,
                hair.root_occlusion,
                hair.shadow_density,
            ],
            reserved: [0; 16],
        });
        Ok(())
    })
}

/// Its own clips come first, and then those of each of the settings' `clip_files`.
#[unsafe(no_mangle)]
pub extern "C" fn ff_model_clip(
    model: Option<&FfModel>,
    clip: u32,
    info: Option<&mut MaybeUninit<FfModelClipInfo>>,
) -> FfStatus {
    guard(|| {
        require!(model, info);
        let Assets { clips, texts, .. } = &*model.assets;
        let (name, duration) =
            (nth("clip", &texts.clips, clip)?, nth("clip", clips, clip)?.clip.duration());
        info.write(FfModelClipInfo {
            name: name.as_ptr(),
            duration: duration.as_secs_f64(),
            reserved: [0; 8],
        });
        Ok(())
    })
}

/// Writes the index of the clip that a person means by `name`: "walk" finds "Armature|Walk".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_model_find_clip(
    model: Option<&FfModel>,
    name: *const c_char,
    clip: Option<&mut MaybeUninit<u32>>,
) -> FfStatus {
    guard(|| {
        require!(model, clip);
        // SAFETY: C promises a string.
        let name = unsafe { text::required("name", name) }?;
        clip.write(model.assets.model.find_clip(&name)? as u32);
        Ok(())
    })
}

/// Writes the name of a morph target.
#[unsafe(no_mangle)]
pub extern "C" fn ff_model_morph_name(
    model: Option<&FfModel>,
    morph: u32,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> FfStatus {
    guard(|| {
        require!(model, name);
        name.write(nth("morph target", &model.assets.texts.morphs, morph)?.as_ptr());
        Ok(())
    })
}

/// Gives the skeleton that it was made from, with its morph targets' weights: that of its poses.
#[unsafe(no_mangle)]
pub extern "C" fn ff_model_skeleton(
    model: Option<&FfModel>,
    result: Option<&mut MaybeUninit<*mut FfSkeleton>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(model);
            Ok(model.assets.skeleton.clone())
        })
    })
}

/// Gives a copy of one of its clips, on that skeleton, for you to sample, pack or match.
#[unsafe(no_mangle)]
pub extern "C" fn ff_model_animation(
    model: Option<&FfModel>,
    clip: u32,
    result: Option<&mut MaybeUninit<*mut FfAnimation>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(model);
            Ok(nth("clip", &model.assets.clips, clip)?.clip.clone().into())
        })
    })
}

/// Makes each coat's table of strands, in an FF_TABLES_* `layout`.
#[unsafe(no_mangle)]
pub extern "C" fn ff_model_strand_tables(
    model: Option<&FfModel>,
    layout: u32,
    result: Option<&mut MaybeUninit<*mut FfStrandTables>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(model);
            Ok(model.assets.model.strand_tables(layout_from(layout)?)?.into())
        })
    })
}
