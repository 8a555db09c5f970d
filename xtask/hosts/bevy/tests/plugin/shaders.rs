//! The shaders of `ff-strands` on wgpu, against `Fur::points` and against each other.

use std::process::Command;
use std::time::Duration;

use bevy::prelude::*;
use bevy::tasks::block_on;
use bevy_furfiend::kit::ff_strands::gpu::{self, Layout, TEXTURE_WIDTH, Texel};
use bevy_furfiend::kit::ff_strands::{Detail, Groom, GroomSettings, GroomSkin, SimulationSettings};
use bevy_furfiend::kit::{Character, Coat, Controls, Growth, Model};
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};

use crate::game::{cat, data, exported};

/// What the kernels write for each vertex: its place, its colour, and then all that the other functions give.
const OUTPUTS: usize = 6;
type Vertex = [Vec4; OUTPUTS];

const WGSL_KERNEL: &str = "
@group(0) @binding(2) var<storage, read_write> results: array<vec4f>;
@group(0) @binding(3) var<storage, read> indices: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&indices) { return; }
    let shine = FurShine(1.0, 1.1, 0.9, 0.3, 0.06, 0.5, 0.6, 1.2);
    let eye = vec3f(0.6, 0.0, 0.8);
    let hair = fur_vertex(fur_frame(0u), indices[id.x]);
    let ribbon = fur_ribbon(hair, eye, 0.001);
    let thin = fur_vertex(fur_thinned(fur_frame(0u), 0.5), indices[id.x]);
    results[6u * id.x] = vec4f(hair.position, hair.offset);
    results[6u * id.x + 1u] = vec4f(hair.colour, hair.along);
    results[6u * id.x + 2u] = vec4f(hair.tangent, thin.offset);
    results[6u * id.x + 3u] = vec4f(ribbon.position, hair.height);
    results[6u * id.x + 4u] = vec4f(fur_direct(shine, ribbon, eye, vec3f(0.0, 0.8, -0.6)), hair.depth);
    results[6u * id.x + 5u] = vec4f(fur_ambient(shine, ribbon) + fur_direct(shine, hair, eye, eye), hair.dip);
}";

const GLSL_BODY: &str = "
    FurShine shine = FurShine(1.0, 1.1, 0.9, 0.3, 0.06, 0.5, 0.6, 1.2);
    vec3 eye = vec3(0.6, 0.0, 0.8);
    FurVertex hair = fur_vertex(fur_frame(0u), index);
    FurVertex ribbon = fur_ribbon(hair, eye, 0.001);
    FurVertex thin = fur_vertex(fur_thinned(fur_frame(0u), 0.5), index);
    results[at] = vec4(hair.position, hair.offset);
    results[at + 1u] = vec4(hair.colour, hair.along);
    results[at + 2u] = vec4(hair.tangent, thin.offset);
    results[at + 3u] = vec4(ribbon.position, hair.height);
    results[at + 4u] = vec4(fur_direct(shine, ribbon, eye, vec3(0.0, 0.8, -0.6)), hair.depth);
    results[at + 5u] = vec4(fur_ambient(shine, ribbon) + fur_direct(shine, hair, eye, eye), hair.dip);
";

/// wgpu takes only Vulkan's GLSL, which differs from ES in how it declares things.
const GLSL_HEAD: &str = "#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) uniform utexture2D fur_strands;
layout(set = 0, binding = 1) uniform utexture2D fur_frames;
layout(set = 0, binding = 2) buffer Results { vec4 results[]; };
layout(set = 0, binding = 3) readonly buffer Indices { uint indices[]; };
";

struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// WGSL on buffers, WGSL on textures, and GLSL on textures.
    kernels: [(Layout, wgpu::ComputePipeline); 3],
}

impl Gpu {
    fn new() -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = block_on(instance.request_adapter(&default())).unwrap();
        let (device, queue) = block_on(adapter.request_device(&default())).unwrap();
        let wgsl = |layout: Layout, space: &str, kind: &str| {
            let tables = format!(
                "@group(0) @binding(0) var{space} fur_strands: {kind}; @group(0) @binding(1) var{space} fur_frames: {kind};"
            );
            (
                layout,
                wgpu::ShaderSource::Wgsl(
                    [&tables, layout.wgsl(), gpu::WGSL, WGSL_KERNEL].join("\n").into(),
                ),
            )
        };
        let main = "void main() { uint id = gl_GlobalInvocationID.x; if (id >= uint(indices.length())) return;
            uint index = indices[id]; uint at = 6u * id;";
        let shader = [GLSL_HEAD, gpu::GLSL, main, GLSL_BODY, "}"].concat().into();
        let glsl = wgpu::ShaderSource::Glsl {
            shader,
            stage: wgpu::naga::ShaderStage::Compute,
            defines: &[],
        };
        let sources = [
            wgsl(Layout::Storage, "<storage, read>", "array<vec4u>"),
            wgsl(Layout::Texture, "", "texture_2d<u32>"),
            (Layout::Texture, glsl),
        ];
        let kernels = sources.map(|(layout, source)| {
            let module =
                &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            let (label, entry_point, compilation_options, cache) = default();
            let descriptor = wgpu::ComputePipelineDescriptor {
                label,
                layout: None,
                module,
                entry_point,
                compilation_options,
                cache,
            };
            (layout, device.create_compute_pipeline(&descriptor))
        });
        Self { device, queue, kernels }
    }

    fn buffer(&self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    fn texture(&self, texels: &[Texel]) -> wgpu::TextureView {
        let size = wgpu::Extent3d {
            width: TEXTURE_WIDTH as u32,
            height: (texels.len() / TEXTURE_WIDTH) as u32,
            depth_or_array_layers: 1,
        };
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let (order, bytes) = (TextureDataOrder::LayerMajor, bytemuck::cast_slice(texels));
        self.device
            .create_texture_with_data(&self.queue, &descriptor, order, bytes)
            .create_view(&default())
    }

    fn run(
        &self,
        (layout, kernel): &(Layout, wgpu::ComputePipeline),
        tables: [&[Texel]; 2],
        indices: &[u32],
    ) -> Vec<Vertex> {
        use wgpu::BufferUsages as Usage;
        let zeros = vec![0; indices.len() * size_of::<Vertex>()];
        let results = self.buffer(&zeros, Usage::STORAGE | Usage::COPY_SRC);
        let (readable, wanted) = (
            self.buffer(&zeros, Usage::MAP_READ | Usage::COPY_DST),
            self.buffer(bytemuck::cast_slice(indices), Usage::STORAGE),
        );
        let (buffers, textures);
        let [strands, frames] = if *layout == Layout::Storage {
            buffers = tables.map(|table| self.buffer(bytemuck::cast_slice(table), Usage::STORAGE));
            buffers.each_ref().map(wgpu::Buffer::as_entire_binding)
        } else {
            textures = tables.map(|table| self.texture(table));
            textures.each_ref().map(wgpu::BindingResource::TextureView)
        };
        let resources =
            (0..).zip([strands, frames, results.as_entire_binding(), wanted.as_entire_binding()]);
        let entries = &Vec::from_iter(
            resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
        );
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &kernel.get_bind_group_layout(0),
            entries,
        });
        let mut encoder = self.device.create_command_encoder(&default());
        let mut pass = encoder.begin_compute_pass(&default());
        pass.set_pipeline(kernel);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(indices.len().div_ceil(64) as u32, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&results, 0, &readable, 0, None);
        self.queue.submit([encoder.finish()]);
        readable.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::pod_collect_to_vec(&readable.get_mapped_range(..).unwrap())
    }

    /// Checks one coat at every kind of detail, in motion, and returns the worst miss as a share of the size.
    fn check(&self, model: &Model) -> f32 {
        let (groom, mut worst) = (&model.coats[0].groom, 0.0_f32);
        let strand_tables = [Layout::Storage, Layout::Texture]
            .map(|layout| model.strand_tables(layout).unwrap().remove(0));
        let mut character = Character::new(model, 1).unwrap();
        let controls = Controls::default().with_clip(Some(1)).with_wind(vec3(6.0, 0.0, 2.0));
        for (strands, guides) in [
            (1.0, 1.0),
            (0.6, 0.25),
            (0.25, 1.0),
            (0.125, 0.125),
            (0.03, 0.03),
            (0.004, 0.0),
            (0.0, 0.0),
            (1.0, 0.0),
        ] {
            let detail = Detail::new(strands).with_guides(guides);
            character.furs[0].set_detail(groom, detail).unwrap();
            character.step(model, &controls, Duration::from_millis(90)).unwrap();
            let (fur, count) = (&character.furs[0], groom.view().points_per_guide());
            let (drawn, each) = (
                gpu::vertex_count(groom.view().with_detail(detail).unwrap(), 1.0),
                2 * count as u32 + 2,
            );
            assert_eq!((drawn / each) as usize * count, fur.points().len());
            // A prime stride meets every corner of a ribbon, and some vertices past the last.
            let stride = [1, 7, 97].into_iter().find(|stride| drawn / stride < 25_000).unwrap();
            let indices = Vec::from_iter((0..drawn + 200).step_by(stride as usize));
            let [storage, texture, glsl] = self.kernels.each_ref().map(|kernel| {
                let mut room = vec![[0; 4]; kernel.0.frame_len(groom)];
                let frame = character.write_fur_table(model, 0, kernel.0, &mut room).unwrap();
                self.run(
                    kernel,
                    [&strand_tables[usize::from(kernel.0 == Layout::Texture)], frame],
                    &indices,
                )
            });
            for results in [&storage, &texture, &glsl] {
                for (&index, [place, colour, ..]) in indices.iter().zip(results) {
                    let corner = (index % each).clamp(1, each - 2) - 1;
                    let point = (index / each) as usize * count + corner as usize / 2;
                    let Some(&wanted) = fur.points().get(point) else {
                        assert_eq!(*place, Vec4::ZERO, "vertex {index} is past the strands");
                        continue;
                    };
                    worst = worst.max(place.xyz().distance(wanted) / model.size);
                    let offset = fur.widths(groom)[point] * ((corner % 2) as f32 - 0.5);
                    assert!(
                        place.is_finite() && (place.w - offset).abs() < 1e-5 * model.size,
                        "the width of point {point}"
                    );
                    assert!(
                        colour.xyz().abs_diff_eq(fur.colours(groom)[point], 1e-5),
                        "the colour of point {point}"
                    );
                }
            }
            for (index, (a, b)) in
                storage.as_flattened().iter().zip(glsl.as_flattened()).enumerate()
            {
                assert!(
                    a.abs_diff_eq(*b, 1e-4 * (1.0 + a.length())),
                    "output {}: {a} in WGSL, {b} in GLSL",
                    index % OUTPUTS
                );
            }
        }
        worst
    }
}

#[test]
fn both_layouts_and_both_languages_give_the_points_of_the_cpu() {
    let (gpu, mut cat) = (Gpu::new(), Model::open(cat()).unwrap());
    let mut misses = Vec::new();
    for (points, length) in [(2, 0.05), (13, 1.0), (32, 0.2)] {
        let (mesh, look) = (
            cat.skin.mesh(),
            GroomSettings::default().with_guide_count(700).with_strand_count(2001),
        );
        let look = look.with_points_per_guide(points).with_length(length).with_frizz(0.3);
        let groom =
            Groom::grow(&GroomSkin::new(&mesh.positions, &mesh.normals, &mesh.triangles), &look)
                .unwrap();
        cat.coats = vec![Coat::new("coat", groom, SimulationSettings::default())];
        misses.push(gpu.check(&cat));
    }
    let ruff = Groom::from_bytes(&std::fs::read(exported().join("ruff.ffgroom")).unwrap()).unwrap();
    cat.wear(Coat::new("coat", ruff, SimulationSettings::default())).unwrap();
    misses.push(gpu.check(&cat));
    if let Some(file) = data("gltf/Fox.glb") {
        let mut fox = Model::open(file).unwrap();
        fox.grow_fur(Growth::FULL).unwrap();
        misses.push(gpu.check(&fox));
    }
    println!("the worst misses, as shares of the size: {misses:?}");
    assert!(misses.iter().all(|&miss| miss < 1e-5));
}

#[test]
#[cfg(target_os = "linux")]
fn the_glsl_is_valid_es_3() {
    let is_valid = |name: &str, library: &str| {
        let head = "#version 300 es\nprecision highp float;\nprecision highp int;\n\
            uniform highp usampler2D fur_strands;\nuniform highp usampler2D fur_frames;\nout vec4 results[6];\n";
        let main = "void main() { uint index = uint(gl_VertexID); const uint at = 0u;";
        let file = exported().join(name);
        std::fs::write(&file, [head, library, main, GLSL_BODY, "}"].concat()).unwrap();
        let output = Command::new("glslangValidator").arg(file).output().unwrap();
        output
            .status
            .success()
            .then_some(())
            .ok_or(String::from_utf8_lossy(&output.stdout).into_owned())
    };
    is_valid("fur.vert", gpu::GLSL).unwrap();
    // ES has no implicit conversions, though the GLSL that wgpu takes does.
    assert!(is_valid("loose.vert", &gpu::GLSL.replace("start + 2u", "start + 2")).is_err());
}
