//! The materials that build strands: one shades them, and one casts their shadow.

use bevy::asset::uuid_handle;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Buffer, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::shader::ShaderRef;
use furfiend_kit::ff_raster::HairMaterial;
use furfiend_kit::ff_strands::gpu::{self, Layout};

const FORWARD: Handle<Shader> = uuid_handle!("6c0f4d2e-8a51-4b7c-9d36-f2a17e5b40c8");
const PREPASS: Handle<Shader> = uuid_handle!("b39e7a15-2c64-4f08-a5d1-7e80c4f9632b");
const UNSEEN: Handle<Shader> = uuid_handle!("1d84c7f0-95ab-4e32-b6c8-30f5a9d2e671");

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        MaterialPlugin::<FurMaterial>::default(),
        MaterialPlugin::<FurShadow>::default(),
    ));
    let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
    // A pass comes first, since it has the imports.
    let whole = |name: &str, pass: &str| {
        let source =
            [pass, include_str!("ribbon.wesl"), Layout::Storage.wgsl(), gpu::WGSL].join("\n");
        Shader::from_wesl(source, format!("embedded://bevy_furfiend/{name}.wesl"))
    };
    for (handle, shader) in [
        (FORWARD, whole("forward", include_str!("forward.wesl"))),
        (PREPASS, whole("prepass", include_str!("prepass.wesl"))),
        (UNSEEN, Shader::from_wgsl(include_str!("unseen.wgsl"), "bevy_furfiend/unseen.wgsl")),
    ] {
        shaders.insert(&handle, shader).expect("an asset with a UUID can always be inserted");
    }
}

/// One coat of one character.
#[derive(Asset, TypePath, AsBindGroup, Clone)]
pub(super) struct FurMaterial {
    #[storage(0, read_only, buffer, visibility(vertex))]
    strands: Buffer,
    /// A texel, and then two frames' tables. It says where this frame's and the last one's start, and what
    /// share of the strands cast the shadow.
    #[storage(1, read_only, buffer, visibility(vertex))]
    frames: Buffer,
    #[uniform(2)]
    shine: [Vec4; 2],
}

impl FurMaterial {
    pub(super) fn new(strands: Buffer, frames: Buffer, hair: &HairMaterial) -> Self {
        let shine = [
            vec4(hair.specular, hair.secondary, hair.transmission, hair.roughness),
            vec4(hair.shift, hair.variation, hair.root_occlusion, hair.shadow_density),
        ];
        Self { strands, frames, shine }
    }
}

impl Material for FurMaterial {
    fn enable_shadows() -> bool {
        false
    }

    fn vertex_shader() -> ShaderRef {
        FORWARD.into()
    }

    fn fragment_shader() -> ShaderRef {
        FORWARD.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        PREPASS.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        PREPASS.into()
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        for_ribbons(descriptor);
        Ok(())
    }
}

/// The same coat with fewer and wider strands. A sun draws it four times, and a point light six.
#[derive(Asset, TypePath, AsBindGroup, Clone)]
pub(super) struct FurShadow {
    #[storage(0, read_only, buffer, visibility(vertex))]
    pub(super) strands: Buffer,
    #[storage(1, read_only, buffer, visibility(vertex))]
    pub(super) frames: Buffer,
}

impl Material for FurShadow {
    fn enable_prepass() -> bool {
        false
    }

    fn vertex_shader() -> ShaderRef {
        UNSEEN.into()
    }

    fn fragment_shader() -> ShaderRef {
        UNSEEN.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        PREPASS.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        PREPASS.into()
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        for_ribbons(descriptor);
        descriptor.vertex.shader_defs.push("FUR_SHADOW".into());
        Ok(())
    }
}

/// Both sides are drawn, and nothing is read from the strip's one vertex.
fn for_ribbons(descriptor: &mut RenderPipelineDescriptor) {
    descriptor.primitive.cull_mode = None;
    descriptor.vertex.buffers.iter_mut().for_each(|buffer| buffer.attributes.clear());
}
