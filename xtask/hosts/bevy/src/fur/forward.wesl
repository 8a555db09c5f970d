// Lights the strands with Bevy's lights and shadow maps, which only a fragment shader can read.

import bevy_pbr::render::{
    clustered_forward as clusters,
    mesh_bindings::mesh,
    mesh_functions,
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings::{clustered_lights, lights, view},
    mesh_view_types as flags,
    pbr_functions::main_pass_post_lighting_processing,
    pbr_lighting,
    pbr_types,
    shadows,
};
@if(ENVIRONMENT_MAP)
import bevy_pbr::light_probe::environment_map::environment_map_light;
@if(IRRADIANCE_VOLUME)
import bevy_pbr::light_probe::irradiance_volume::irradiance_volume_light;
import bevy_render::maths::PI;

@group(constants::MATERIAL_BIND_GROUP) @binding(2) var<uniform> shine: FurShine;

// A ribbon is often thinner than a pixel. Read at the pixel's centre, its values would be far outside it.
struct Corner {
    @builtin(position) @invariant clip: vec4f,
    @location(0) @interpolate(perspective, centroid) position_and_height: vec4f,
    @location(1) @interpolate(perspective, centroid) tangent_and_along: vec4f,
    @location(2) @interpolate(perspective, centroid) colour_and_depth: vec4f,
    @location(3) @interpolate(perspective, centroid) normal_and_dip: vec4f,
    @location(4) @interpolate(flat) random_and_blur: vec3f,
    @location(5) @interpolate(flat) mesh_flags: u32,
}

@vertex
fn vertex(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance: u32) -> Corner {
    let index = vertex_index - mesh[instance].first_vertex_index;
    let hair = ribbon_corner(fur_frame(fur_frames[0].x), mesh_functions::get_world_from_local(instance), index);
    return Corner(
        view.clip_from_world * vec4(hair.position, 1.0),
        vec4(hair.position, hair.height),
        vec4(hair.tangent, hair.along),
        vec4(hair.colour, hair.depth),
        vec4(hair.normal, hair.dip),
        vec3(hair.random, hair.blur),
        mesh[instance].flags,
    );
}

fn hair_at(in: Corner) -> FurVertex {
    var hair: FurVertex;
    hair.position = in.position_and_height.xyz;
    hair.height = in.position_and_height.w;
    hair.tangent = fur_unit(in.tangent_and_along.xyz);
    hair.along = saturate(in.tangent_and_along.w);
    hair.colour = max(in.colour_and_depth.rgb, vec3(0.0));
    hair.depth = max(in.colour_and_depth.a, 0.0);
    hair.normal = fur_unit(in.normal_and_dip.xyz);
    hair.dip = in.normal_and_dip.w;
    hair.random = in.random_and_blur.xy;
    hair.blur = in.random_and_blur.z;
    return hair;
}

// Where shadow maps are read.
fn clear_of_coat(hair: FurVertex) -> vec4f {
    return vec4(hair.position + 0.5 * hair.height * hair.normal, 1.0);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let hair = hair_at(in);
    let place = vec4(hair.position, 1.0);
    let to_eye = toward_eye(hair.position);
    let view_z = (view.view_from_world * place).z;
    let is_shadowed = (in.mesh_flags & MESH_FLAGS_SHADOW_RECEIVER_BIT) != 0u;
    var near = clusters::unpack_clusterable_object_index_ranges(
        clusters::view_fragment_cluster_index(in.clip.xy, view_z, is_orthographic()),
    );

    var direct = vec3(0.0);
    for (var id = 0u; id < lights.n_directional_lights; id++) {
        let sun = &lights.directional_lights[id];
        var light = (*sun).color.rgb * fur_direct(shine, hair, to_eye, (*sun).direction_to_light);
        if is_shadowed && ((*sun).flags & flags::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u && any(light > vec3(0.0)) {
            // The usual biases are as thick as a coat, and would let light under its edges.
            let unbiased = vec4(0.6 * (*sun).shadow_depth_bias * (*sun).direction_to_light, 0.0);
            light *= shadows::fetch_directional_shadow(id, clear_of_coat(hair) - unbiased, 0.4 * hair.normal, view_z, in.clip.xy);
        }
        direct += light;
    }
    for (var at = near.first_point_light_index_offset; at < near.first_rect_light_index_offset; at++) {
        let is_spot = at >= near.first_spot_light_index_offset;
        direct += lamp_light(clusters::get_clusterable_object_id(at), is_spot, is_shadowed, hair, to_eye, in.clip.xy);
    }
    let light = direct / PI + surrounding_light(hair, to_eye, &near) * fur_ambient(shine, hair);

    var surface = pbr_types::pbr_input_new();
    surface.world_position = place;
    surface.frag_coord = in.clip;
    surface.material.flags |= pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    return main_pass_post_lighting_processing(surface, vec4(light * view.exposure, 1.0));
}

// What a point or a spot light shows of a hair.
fn lamp_light(id: u32, is_spot: bool, is_shadowed: bool, hair: FurVertex, to_eye: vec3f, pixel: vec2f) -> vec3f {
    let lamp = &clustered_lights.data[id];
    let way = (*lamp).position_radius.xyz - hair.position;
    let to_light = fur_unit(way);
    var share = pbr_lighting::getDistanceAttenuation(dot(way, way), (*lamp).color_inverse_square_range.w);
    if is_spot {
        // Its axis is stored as x, z and the sign of y, and its cone as a scale and an offset of the cosine.
        let cone = (*lamp).light_custom_data;
        let points_down = ((*lamp).flags & flags::POINT_LIGHT_FLAGS_SPOT_LIGHT_Y_NEGATIVE) != 0u;
        let rise = sqrt(max(1.0 - dot(cone.xy, cone.xy), 0.0)) * select(1.0, -1.0, points_down);
        let inside = saturate(cone.w - cone.z * dot(vec3(cone.x, rise, cone.y), to_light));
        share *= inside * inside;
    }
    if is_shadowed && share > 0.0 && ((*lamp).flags & flags::POINT_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u {
        let place = clear_of_coat(hair);
        if is_spot {
            share *= shadows::fetch_spot_shadow(id, place, hair.normal, (*lamp).shadow_map_near_z, pixel);
        } else {
            share *= shadows::fetch_point_shadow(id, place, hair.normal, pixel);
        }
    }
    return (*lamp).color_inverse_square_range.rgb * share * fur_direct(shine, hair, to_eye, to_light);
}

// The ambient light and that of the light probes, on a matt white surface that faces as the skin does.
fn surrounding_light(hair: FurVertex, to_eye: vec3f, near: ptr<function, clusters::ClusterableObjectIndexRanges>) -> vec3f {
    // Bevy's own surfaces show this share of the ambient light, and the fur should match them.
    var light = 0.45 * lights.ambient_color.rgb;
    var has_volume = false;
    @if(IRRADIANCE_VOLUME) {
        light += irradiance_volume_light(hair.position, hair.normal, near);
        has_volume = true;
    }
    @if(ENVIRONMENT_MAP) {
        var matt: pbr_lighting::LightingInput;
        matt.layers[pbr_lighting::LAYER_BASE].N = hair.normal;
        matt.layers[pbr_lighting::LAYER_BASE].R = hair.normal;
        matt.layers[pbr_lighting::LAYER_BASE].NdotV = 1.0;
        matt.layers[pbr_lighting::LAYER_BASE].perceptual_roughness = 1.0;
        matt.layers[pbr_lighting::LAYER_BASE].roughness = 1.0;
        matt.P = hair.position;
        matt.V = to_eye;
        matt.diffuse_color = vec3(1.0);
        matt.F_ab = pbr_lighting::F_AB(1.0, 1.0);
        light += environment_map_light(&matt, near, has_volume).diffuse;
    }
    return light;
}
