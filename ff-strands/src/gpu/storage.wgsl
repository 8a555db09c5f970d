fn fur_strand_texel(index: u32) -> vec4u {
    return fur_strands[index];
}

fn fur_frame_texel(index: u32) -> vec4u {
    return fur_frames[index];
}
