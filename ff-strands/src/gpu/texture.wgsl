fn fur_strand_texel(index: u32) -> vec4u {
    return textureLoad(fur_strands, vec2u(index % 2048u, index / 2048u), 0);
}

fn fur_frame_texel(index: u32) -> vec4u {
    return textureLoad(fur_frames, vec2u(index % 2048u, index / 2048u), 0);
}
