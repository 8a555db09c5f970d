//! The tables and the shader source by which a GPU builds the strands.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;

use ff_strands::FurInput;
use ff_strands::gpu::{self, Layout, Texel};

use super::fur::{FfFur, FfFurBody, SteppedFur};
use super::groom::FfGroom;
use crate::array::{nth, objects, room};
use crate::convert::check_reserved;
use crate::object::{Object, create};
use crate::status::{Failure, FfStatus, Result, guard, require};

/// The tables lie in storage buffers. A texel is four uint32_t.
pub const FF_TABLES_STORAGE: u32 = 0;
/// The tables lie in RGBA32UI textures, as whole rows of FF_TEXTURE_WIDTH.
pub const FF_TABLES_TEXTURE: u32 = 1;
/// The texels in a row of a texture.
pub const FF_TEXTURE_WIDTH: u32 = 2048;

const _: () = assert!(FF_TEXTURE_WIDTH as usize == gpu::TEXTURE_WIDTH);

/// WGSL, for FF_TABLES_STORAGE.
pub const FF_SHADER_WGSL_STORAGE: u32 = 0;
/// WGSL, for FF_TABLES_TEXTURE.
pub const FF_SHADER_WGSL_TEXTURE: u32 = 1;
/// GLSL ES 3.0, for FF_TABLES_TEXTURE.
pub const FF_SHADER_GLSL: u32 = 2;

pub(crate) fn layout_from(tables: u32) -> Result<Layout> {
    match tables {
        FF_TABLES_STORAGE => Ok(Layout::Storage),
        FF_TABLES_TEXTURE => Ok(Layout::Texture),
        other => Err(Failure::unknown("layout", other, "FF_TABLES_*")),
    }
}

/// One text after another, as a C string that is made while compiling.
macro_rules! joined {
    ($first:expr, $second:expr) => {{
        static TEXT: [u8; $first.len() + $second.len() + 1] = {
            let mut text = [0; $first.len() + $second.len() + 1];
            let (first, rest) = text.split_at_mut($first.len());
            first.copy_from_slice($first.as_bytes());
            rest.split_at_mut($second.len()).0.copy_from_slice($second.as_bytes());
            text
        };
        TEXT.as_ptr().cast()
    }};
}

/// The table of strands for each of one character's grooms. Upload them once: they serve every frame,
/// every level of detail, and every character of that kind.
#[derive(Clone)]
pub struct FfStrandTables {
    tables: Arc<Vec<Vec<Texel>>>,
}

impl Object for FfStrandTables {}

impl From<Vec<Vec<Texel>>> for FfStrandTables {
    fn from(tables: Vec<Vec<Texel>>) -> Self {
        Self { tables: Arc::new(tables) }
    }
}

/// What to upload and draw in one frame.
#[repr(C)]
pub struct FfFrameTable {
    /// How many texels the table has, to upload as `fur_frames`.
    pub texel_count: usize,
    /// How many it has at full detail, which is room enough for any frame.
    pub max_texel_count: usize,
    /// How many vertices to draw, as one triangle strip with no vertex buffer and no culling.
    pub vertex_count: u32,
    pub reserved: [u32; 7],
}

impl SteppedFur<'_> {
    /// `texels` must be null, or `count` that C lends.
    pub(crate) unsafe fn write_frame_table(
        &self,
        layout: u32,
        texels: *mut c_void,
        count: usize,
    ) -> Result<FfFrameTable> {
        let (layout, drawn) =
            (layout_from(layout)?, self.groom.view().with_detail(self.fur.detail())?);
        let texel_count = layout.frame_len(drawn);
        if count > 0 {
            // SAFETY: the caller vouches for the memory, and the table is only written.
            let table =
                unsafe { room::<Texel>("texels", texels.cast(), [count, texel_count], "texels") }?;
            let body = FurInput::new(self.positions, self.normals);
            self.fur.write_frame_table(self.groom, layout, &body, table)?;
        }
        let (max_texel_count, vertex_count) =
            (layout.frame_len(self.groom), gpu::vertex_count(drawn, 1.0));
        Ok(FfFrameTable { texel_count, max_texel_count, vertex_count, reserved: [0; 7] })
    }
}

/// Gives the `source` of the functions that build, widen and shade the strands, in an FF_SHADER_*. It
/// lasts for good, and its comments say what to declare.
#[unsafe(no_mangle)]
pub extern "C" fn ff_fur_shader(
    language: u32,
    source: Option<&mut MaybeUninit<*const c_char>>,
) -> FfStatus {
    guard(|| {
        require!(source);
        source.write(match language {
            FF_SHADER_WGSL_STORAGE => joined!(Layout::Storage.wgsl(), gpu::WGSL),
            FF_SHADER_WGSL_TEXTURE => joined!(Layout::Texture.wgsl(), gpu::WGSL),
            FF_SHADER_GLSL => joined!("", gpu::GLSL),
            other => return Err(Failure::unknown("language", other, "FF_SHADER_*")),
        });
        Ok(())
    })
}

/// Makes the tables of all the `grooms` on one skin together, since they shade each other. `layout` is
/// an FF_TABLES_*, and `body` is that skin at rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_strand_tables_create(
    grooms: *const Option<&FfGroom>,
    groom_count: usize,
    layout: u32,
    body: Option<&FfFurBody<'_>>,
    result: Option<&mut MaybeUninit<*mut FfStrandTables>>,
) -> FfStatus {
    guard(|| {
        create(result, || {
            require!(body);
            check_reserved("body", &body.reserved)?;
            // SAFETY: C promises this many pointers, each null or valid.
            let grooms = unsafe { objects("grooms", grooms, groom_count) }?;
            let positions = body.positions.to_vec("positions")?;
            let normals = body.normals.to_exact_vec("normals", positions.len())?;
            let (grooms, rest) =
                (grooms.iter().map(|it| &it.groom), FurInput::new(&positions, &normals));
            Ok(gpu::strand_tables(grooms, layout_from(layout)?, &rest)?.into())
        })
    })
}

/// Gives the `texels` of one groom's table, to upload as `fur_strands`. They last as long as the tables.
#[unsafe(no_mangle)]
pub extern "C" fn ff_strand_tables_get(
    tables: Option<&FfStrandTables>,
    groom: u32,
    texels: Option<&mut MaybeUninit<*const c_void>>,
    texel_count: Option<&mut MaybeUninit<usize>>,
) -> FfStatus {
    guard(|| {
        require!(tables, texels, texel_count);
        let table = nth("groom", &tables.tables, groom)?;
        texels.write(table.as_ptr().cast());
        texel_count.write(table.len());
        Ok(())
    })
}

/// Packs the last step's skin and guides into `texels`, which are aligned for uint32_t, in an
/// FF_TABLES_* `layout`. It takes the place of ff_fur_write_strands. With a `texel_count` of 0, it only
/// describes the `table`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ff_fur_write_frame_table(
    fur: Option<&FfFur>,
    layout: u32,
    texels: *mut c_void,
    texel_count: usize,
    table: Option<&mut MaybeUninit<FfFrameTable>>,
) -> FfStatus {
    guard(|| {
        require!(fur, table);
        // SAFETY: C lends this many texels to this call alone.
        table.write(unsafe { fur.stepped()?.write_frame_table(layout, texels, texel_count) }?);
        Ok(())
    })
}
