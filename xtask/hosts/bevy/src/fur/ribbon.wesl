// What both passes share. They must place a vertex alike, or the prepass's depth would hide the fur.

@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<storage, read> fur_strands: array<vec4u>;
@group(constants::MATERIAL_BIND_GROUP) @binding(1) var<storage, read> fur_frames: array<vec4u>;

fn is_orthographic() -> bool {
    return view.clip_from_view[3].w == 1.0;
}

fn toward_eye(position: vec3f) -> vec3f {
    return select(fur_unit(view.world_position - position), view.world_from_view[2].xyz, is_orthographic());
}

// A corner of a ribbon, in the world.
fn ribbon_corner(frame: FurFrame, world_from_model: mat4x4f, index: u32) -> FurVertex {
    var hair = fur_vertex(frame, index);
    hair.position = (world_from_model * vec4(hair.position, 1.0)).xyz;
    hair.tangent = fur_unit((world_from_model * vec4(hair.tangent, 0.0)).xyz);
    hair.normal = fur_unit((world_from_model * vec4(hair.normal, 0.0)).xyz);
    let scale = length(world_from_model[0].xyz);
    hair.offset *= scale;
    hair.height *= scale;
    // A shadow map's texels are too large for a least width.
    var pixel = 0.0;
    @if(!FUR_SHADOW) {
        let depth = (view.clip_from_world * vec4(hair.position, 1.0)).w;
        pixel = 2.0 * max(depth, 0.0) / abs(view.clip_from_view[1].y * view.viewport.w);
    }
    return fur_ribbon(hair, toward_eye(hair.position), pixel);
}
