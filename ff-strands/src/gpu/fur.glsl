// Builds the render strands of ff-strands from its guides, widens them to ribbons, and shades them.
// fur.wgsl has the same functions, and a test compares the two.
//
// Before this, set `highp` for floats and integers, and declare the two textures:
//     uniform highp usampler2D fur_strands;
//     uniform highp usampler2D fur_frames;

uvec4 fur_strand_texel(uint index) {
    return texelFetch(fur_strands, ivec2(index % 2048u, index / 2048u), 0);
}

uvec4 fur_frame_texel(uint index) {
    return texelFetch(fur_frames, ivec2(index % 2048u, index / 2048u), 0);
}

// Where the eye usually meets a strand: how far along it, at what optical depth, and with what dip.
const float FUR_USUAL = 0.6;
const float FUR_USUAL_DEPTH = 0.3;
const float FUR_USUAL_DIP = 0.4;

// One frame's table of one coat.
struct FurFrame {
    // Its first texel of the skin, and of the guides.
    uint skin;
    uint guides;
    uint points;
    uint strand_count;
    // The length of one step of the guides' fixed point.
    float unit;
    // The level of detail: the strand at which widths reach zero, the strands that they take to, and a gain.
    vec3 fade;
};

// What all of a strand's points share. Vectors are in model space.
struct FurStrand {
    // Its first texel, and that of each of its guides.
    uint record;
    uvec3 guides;
    // In lengths for each step of the fixed point.
    vec3 weights;
    vec3 root;
    // Two directions along the skin, and its normal.
    mat3 skin;
    // The two that it wanders along.
    vec3 axis_x;
    vec3 axis_y;
    // One over the radius that the body is taken to have.
    float curvature;
};

// One corner of a ribbon, before it is widened. Vectors are in model space.
struct FurVertex {
    // On the strand's centre line.
    vec3 position;
    // Toward the tip, and out of the coat. Both have unit length.
    vec3 tangent;
    vec3 normal;
    // Half the strand's width, negative on one edge. It is zero past the strands that are drawn.
    float offset;
    // From 0 to 1, as a level of detail fades the strand in. The offset includes it.
    float presence;
    // In linear RGB: here, and at the place where the strand is most often seen.
    vec3 colour;
    vec3 usual_colour;
    // From 0 at the root to 1 at the tip.
    float along;
    // The optical depth of the fur along the normal.
    float depth;
    // Its height above the skin. Look up shadow maps half as far again along the normal, since `depth`
    // has counted the hair nearby.
    float height;
    // The sine of the angle by which the skin's horizon is below its own.
    float dip;
    // From 0 to 1, as a level of detail makes the strand stand for a whole patch of the coat.
    float blur;
    // Fixed for each strand, from -1 to 1.
    vec2 random;
};

// How the strands shine: the fields of `ff_raster::HairMaterial`, in order.
// Its defaults are 1, 1, 1, 0.3, 0.06, 0.5, 0.6 and 1.
struct FurShine {
    float specular;
    float secondary;
    float transmission;
    float roughness;
    float shift;
    float variation;
    float root_occlusion;
    float shadow_density;
};

// The frame whose table starts at this texel.
FurFrame fur_frame(uint start) {
    uvec4 counts = fur_frame_texel(start);
    vec4 fade = uintBitsToFloat(fur_frame_texel(start + 1u));
    uint skin = start + 2u;
    return FurFrame(skin, skin + counts.z, counts.x, counts.y, uintBitsToFloat(counts.w), fade.xyz);
}

// The same frame with a share of its strands, which are wider to match. It suits a shadow map.
FurFrame fur_thinned(FurFrame frame, float share) {
    FurFrame thinned = frame;
    thinned.strand_count = min(uint(ceil(float(frame.strand_count) * share)), frame.strand_count);
    thinned.fade = vec3(frame.fade.xy * share, frame.fade.z / share);
    return thinned;
}

// Three signed numbers of 21 bits.
vec3 fur_fixed(uvec2 words) {
    uvec3 raised = uvec3(words.x << 11u, (words.x >> 10u) | (words.y << 22u), words.y << 1u);
    return vec3(ivec3(raised) >> 11);
}

// The upper halves of two floats.
vec2 fur_pair(uint word) {
    return uintBitsToFloat(uvec2(word << 16u, word & 0xffff0000u));
}

// Three signed numbers of 10 bits.
vec3 fur_normal(uint word) {
    return vec3(ivec3(uvec3(word << 22u, word << 12u, word << 2u)) >> 22);
}

// A vector with no direction becomes zero.
vec3 fur_unit(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-30));
}

FurStrand fur_strand(FurFrame frame, uint index) {
    uint record = index * (5u + (frame.points + 1u) / 2u);
    uvec4 corners = fur_strand_texel(record);
    uvec4 guides = fur_strand_texel(record + 1u);
    uvec4 weights = fur_strand_texel(record + 2u);
    float v = uintBitsToFloat(corners.w);
    float w = uintBitsToFloat(guides.w);
    uvec4 a = fur_frame_texel(frame.skin + corners.x);
    uvec4 b = fur_frame_texel(frame.skin + corners.y);
    uvec4 c = fur_frame_texel(frame.skin + corners.z);
    vec3 corner = uintBitsToFloat(a.xyz);

    FurStrand strand;
    strand.record = record;
    strand.guides = frame.guides + guides.xyz * (1u + (frame.points + 1u) / 2u);
    strand.weights = uintBitsToFloat(weights.xyz) * frame.unit;
    strand.root = corner + (uintBitsToFloat(b.xyz) - corner) * v + (uintBitsToFloat(c.xyz) - corner) * w;
    vec3 normal = fur_unit(fur_normal(a.w) * (1.0 - v - w) + fur_normal(b.w) * v + fur_normal(c.w) * w);
    vec3 side = fur_unit(cross(normal, uintBitsToFloat(b.xyz) - corner));
    strand.skin = mat3(cross(side, normal), side, normal);
    uvec4 axes = fur_frame_texel(strand.guides.x);
    strand.axis_x = fur_fixed(axes.xy) / 524288.0;
    strand.axis_y = fur_fixed(axes.zw) / 524288.0;
    strand.curvature = uintBitsToFloat(weights.w);
    return strand;
}

// A point's half of a texel.
uvec2 fur_half(uvec4 texel, uint point) {
    return point % 2u == 1u ? texel.zw : texel.xy;
}

// From a guide's root to one of its points, in steps of the fixed point.
vec3 fur_guide_offset(uint guide, uint point) {
    return fur_fixed(fur_half(fur_frame_texel(guide + 1u + point / 2u), point));
}

// A point's wander, and its shelter in the coat.
uvec2 fur_words(FurStrand strand, uint point) {
    return fur_half(fur_strand_texel(strand.record + 5u + point / 2u), point);
}

// From a strand's root to one of its points.
vec3 fur_offset(FurStrand strand, uint point) {
    vec2 wander = fur_pair(fur_words(strand, point).x);
    return fur_guide_offset(strand.guides.x, point) * strand.weights.x
        + fur_guide_offset(strand.guides.y, point) * strand.weights.y
        + fur_guide_offset(strand.guides.z, point) * strand.weights.z
        + strand.axis_x * wander.x
        + strand.axis_y * wander.y;
}

// The vertex with this index in the triangle strip. Any index is safe.
FurVertex fur_vertex(FurFrame frame, uint index) {
    vec3 none = vec3(0.0);
    FurVertex hair = FurVertex(none, none, none, 0.0, 0.0, none, none, 0.0, 0.0, 0.0, 0.0, 0.0, vec2(0.0));
    uint each = 2u * frame.points + 2u;
    uint number = index / each;
    // The first strand that is left out ends the strip on one point, and the rest stay there.
    if (number >= frame.strand_count) {
        return hair;
    }
    uint corner = clamp(index % each, 1u, each - 2u) - 1u;
    uint point = corner / 2u;
    uint last = frame.points - 1u;
    FurStrand strand = fur_strand(frame, number);
    vec3 offset = fur_offset(strand, point);
    hair.position = strand.root + offset;
    uint next = min(point + 1u, last);
    uint previous = max(point, 1u) - 1u;
    vec3 span = fur_offset(strand, next) - fur_offset(strand, previous);
    hair.tangent = fur_unit(span);
    hair.along = float(point) / float(last);

    vec4 root = uintBitsToFloat(fur_strand_texel(strand.record + 3u));
    vec4 tip = uintBitsToFloat(fur_strand_texel(strand.record + 4u));
    hair.presence = clamp((frame.fade.x - float(number)) / frame.fade.y, 0.0, 1.0);
    hair.offset = mix(root.w, tip.w, hair.along * hair.along) * frame.fade.z * hair.presence * (float(corner % 2u) - 0.5);
    hair.colour = mix(root.rgb, tip.rgb, hair.along);
    hair.usual_colour = mix(root.rgb, tip.rgb, FUR_USUAL);

    // Three signed bytes, and the square root of an optical depth of up to 8.
    uint shelter = fur_words(strand, point).y;
    ivec3 way_out = ivec3(uvec3(shelter << 24u, shelter << 16u, shelter << 8u)) >> 24;
    hair.normal = fur_unit(strand.skin * vec3(way_out));
    hair.depth = 8.0 * float((shelter >> 24u) * (shelter >> 24u)) / 65025.0;
    hair.height = max(dot(offset, strand.skin[2]), 0.0);
    hair.dip = min(sqrt(2.0 * hair.height * strand.curvature), 1.0);

    uint hash = (number + 1u) * 0x9e3779b1u;
    hash = (hash ^ (hash >> 15u)) * 0x85ebca6bu;
    hair.random = vec2(uvec2(hash >> 24u, (hash >> 16u) & 255u)) / 127.5 - 1.0;

    // Once it is widened to a good part of its length, its own shading would only shimmer.
    float strand_length = length(span) * float(last) / float(next - previous);
    hair.blur = smoothstep(0.02, 0.25, root.w * (frame.fade.z - 1.0) / max(strand_length, 1e-30));
    hair.normal = fur_unit(mix(hair.normal, strand.skin[2], hair.blur));
    hair.depth = mix(hair.depth, FUR_USUAL_DEPTH, hair.blur);
    hair.dip = mix(hair.dip, FUR_USUAL_DIP, hair.blur);
    return hair;
}

// Moves a vertex to the edge of a ribbon that faces the eye. It has been brought to the space of `to_eye`,
// where a pixel has this length, or 0 for a shadow map.
FurVertex fur_ribbon(FurVertex vertex, vec3 to_eye, float pixel) {
    FurVertex hair = vertex;
    float radius = abs(vertex.offset);
    // Any thinner, and 4x MSAA would break it into dots.
    hair.offset = sign(vertex.offset) * max(radius, 0.125 * pixel * vertex.presence);
    hair.position += fur_unit(cross(vertex.tangent, to_eye)) * hair.offset;
    // A pixel's few samples cannot average many strands, so thin ones are made more alike.
    float blur = mix(0.55 * clamp(1.5 - 2.0 * radius / max(pixel, 1e-30), 0.0, 1.0), 1.0, vertex.blur);
    hair.colour = mix(vertex.colour, vertex.usual_colour, blur);
    hair.along = mix(vertex.along, FUR_USUAL, blur);
    hair.random *= 1.0 - blur;
    return hair;
}

// A bell curve of height 1, with a standard deviation of about 1.
float fur_bell(float x) {
    float inside = max(1.0 - x * x / 9.0, 0.0);
    return (inside * inside) * (inside * inside);
}

// Darkens the hair toward the skin.
float fur_root_shade(FurShine shine, FurVertex hair) {
    return 1.0 - (1.0 - hair.along) * (1.0 - hair.along) * shine.root_occlusion;
}

// The share of a light that comes through the coat, and over the horizon of the skin.
float fur_transmittance(FurShine shine, FurVertex hair, vec3 to_light) {
    float rise = dot(hair.normal, to_light) + 0.6 * hair.dip;
    // The skin curves away, so even a light on its horizon has a path of finite length.
    float slant = 2.0 / (rise + sqrt(rise * rise + 0.06));
    return exp(-shine.shadow_density * hair.depth * slant) * smoothstep(-0.2, 0.25, rise);
}

// The colour that a hair shows in a light that would make a matt white surface 1. The unit vectors are in
// the space of the hair's tangent and normal. Multiply it by the light's colour, and by its shadow.
//
// It has the three lobes of Marschner and others, 2003: a white reflection (R), a coloured one from the
// far wall (TRT), and light that passes through (TT). A diffuse term stands for multiple scattering.
vec3 fur_direct(FurShine shine, FurVertex hair, vec3 to_eye, vec3 to_light) {
    float sin_eye = dot(hair.tangent, to_eye);
    float sin_light = dot(hair.tangent, to_light);
    float cos_eye = sqrt(max(1.0 - sin_eye * sin_eye, 1e-4));
    float cos_light = sqrt(max(1.0 - sin_light * sin_light, 1e-4));
    // Around the hair: 1 when the light is on the eye's side, and 0 when it is opposite.
    float front = clamp(0.5 + 0.5 * (dot(to_eye, to_light) - sin_light * sin_eye) / (cos_light * cos_eye), 0.0, 1.0);
    float back = (1.0 - front) * (1.0 - front);
    // Zero on the cone of mirror reflection.
    float off_cone = sin_light + sin_eye + 0.25 * shine.variation * hair.random.x;
    float sharpness = 1.0 / (0.04 + 0.36 * mix(shine.roughness, 1.0, hair.blur));
    float glint = (1.0 + shine.variation * hair.random.y) * sharpness * cos_light;

    float surface = fur_bell((off_cone + 2.0 * shine.shift) * sharpness) * 0.011 * shine.specular * glint * (1.0 + 1.5 * back);
    float inner = fur_bell((off_cone - 3.0 * shine.shift) * 0.6 * sharpness) * 0.11 * shine.secondary * glint * front;
    float through = fur_bell(1.6 * off_cone) * 0.7 * shine.transmission * cos_light * back * back;
    float diffuse = (0.25 + 0.75 * cos_light) * (0.3 + 0.45 * front);
    vec3 scattered = hair.colour * (diffuse + inner) + sqrt(max(hair.colour, vec3(0.0))) * through + surface;
    return scattered * (fur_transmittance(shine, hair, to_light) * fur_root_shade(shine, hair));
}

// The same, in light that comes evenly from all around.
vec3 fur_ambient(FurShine shine, FurVertex hair) {
    float open = 0.2 + 0.4 * exp(-1.5 * shine.shadow_density * hair.depth);
    return hair.colour * (open * fur_root_shade(shine, hair));
}
