// Depth, normals and motion vectors, and the shadow maps.

import bevy_pbr::prepass::bindings::previous_view_uniforms;
import bevy_pbr::render::{mesh_bindings::mesh, mesh_functions, mesh_view_bindings::view};
@if(PREPASS_FRAGMENT)
import bevy_pbr::prepass::io::FragmentOutput;

struct Corner {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) previous_position: vec3f,
    @location(2) normal: vec3f,
    @location(3) unclipped_depth: f32,
}

@vertex
fn vertex(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance: u32) -> Corner {
    let index = vertex_index - mesh[instance].first_vertex_index;
    let starts = fur_frames[0];
    var frame = fur_frame(starts.x);
    @if(FUR_SHADOW) {
        frame = fur_thinned(frame, bitcast<f32>(starts.z));
    }
    let hair = ribbon_corner(frame, mesh_functions::get_world_from_local(instance), index);
    var out: Corner;
    out.clip = view.clip_from_world * vec4(hair.position, 1.0);
    out.position = hair.position;
    out.normal = hair.normal;
    @if(UNCLIPPED_DEPTH_ORTHO_EMULATION) {
        out.unclipped_depth = out.clip.z;
        out.clip.z = min(out.clip.z, 1.0);
    }
    @if(MOTION_VECTOR_PREPASS) {
        // The last frame may have drawn fewer strands, so this one's count goes with its guides.
        var last = fur_frame(starts.y);
        last.strand_count = frame.strand_count;
        let now = mesh_functions::get_world_from_local(instance) * vec4(fur_vertex(frame, index).position, 1.0);
        let before = mesh_functions::get_previous_world_from_local(instance) * vec4(fur_vertex(last, index).position, 1.0);
        out.previous_position = hair.position + (before - now).xyz;
    }
    return out;
}

@if(PREPASS_FRAGMENT)
@fragment
fn fragment(in: Corner) -> FragmentOutput {
    var out: FragmentOutput;
    // A ribbon's own normal only faces the eye. The skin's gives ambient occlusion the body's shape.
    @if(NORMAL_PREPASS)
    out.normal = vec4(in.normal * 0.5 + 0.5, 1.0);
    @if(UNCLIPPED_DEPTH_ORTHO_EMULATION)
    out.frag_depth = in.unclipped_depth;
    @if(MOTION_VECTOR_PREPASS) {
        let now = view.unjittered_clip_from_world * vec4(in.position, 1.0);
        let before = previous_view_uniforms.unjittered_clip_from_world * vec4(in.previous_position, 1.0);
        out.motion_vector = (now.xy / now.w - before.xy / before.w) * vec2(0.5, -0.5);
    }
    return out;
}
