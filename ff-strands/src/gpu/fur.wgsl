// Builds the render strands of ff-strands from its guides, widens them to ribbons, and shades them.
// fur.glsl has the same functions, and a test compares the two.

// Where the eye usually meets a strand: how far along it, at what optical depth, and with what dip.
const FUR_USUAL = 0.6;
const FUR_USUAL_DEPTH = 0.3;
const FUR_USUAL_DIP = 0.4;

// One frame's table of one coat.
struct FurFrame {
    // Its first texel of the skin, and of the guides.
    skin: u32,
    guides: u32,
    points: u32,
    strand_count: u32,
    // The length of one step of the guides' fixed point.
    unit: f32,
    // The level of detail: the strand at which widths reach zero, the strands that they take to, and a gain.
    fade: vec3f,
}

// What all of a strand's points share. Vectors are in model space.
struct FurStrand {
    // Its first texel, and that of each of its guides.
    record: u32,
    guides: vec3u,
    // In lengths for each step of the fixed point.
    weights: vec3f,
    root: vec3f,
    // Two directions along the skin, and its normal.
    skin: mat3x3f,
    // The two that it wanders along.
    axis_x: vec3f,
    axis_y: vec3f,
    // One over the radius that the body is taken to have.
    curvature: f32,
}

// One corner of a ribbon, before it is widened. Vectors are in model space.
struct FurVertex {
    // On the strand's centre line.
    position: vec3f,
    // Toward the tip, and out of the coat. Both have unit length.
    tangent: vec3f,
    normal: vec3f,
    // Half the strand's width, negative on one edge. It is zero past the strands that are drawn.
    offset: f32,
    // From 0 to 1, as a level of detail fades the strand in. The offset includes it.
    presence: f32,
    // In linear RGB: here, and at the place where the strand is most often seen.
    colour: vec3f,
    usual_colour: vec3f,
    // From 0 at the root to 1 at the tip.
    along: f32,
    // The optical depth of the fur along the normal.
    depth: f32,
    // Its height above the skin. Look up shadow maps half as far again along the normal, since `depth`
    // has counted the hair nearby.
    height: f32,
    // The sine of the angle by which the skin's horizon is below its own.
    dip: f32,
    // From 0 to 1, as a level of detail makes the strand stand for a whole patch of the coat.
    blur: f32,
    // Fixed for each strand, from -1 to 1.
    random: vec2f,
}

// How the strands shine: the fields of `ff_raster::HairMaterial`, in order.
// Its defaults are 1, 1, 1, 0.3, 0.06, 0.5, 0.6 and 1.
struct FurShine {
    specular: f32,
    secondary: f32,
    transmission: f32,
    roughness: f32,
    shift: f32,
    variation: f32,
    root_occlusion: f32,
    shadow_density: f32,
}

// The frame whose table starts at this texel.
fn fur_frame(start: u32) -> FurFrame {
    let counts = fur_frame_texel(start);
    let fade = bitcast<vec4f>(fur_frame_texel(start + 1u));
    let skin = start + 2u;
    return FurFrame(skin, skin + counts.z, counts.x, counts.y, bitcast<f32>(counts.w), fade.xyz);
}

// The same frame with a share of its strands, which are wider to match. It suits a shadow map.
fn fur_thinned(frame: FurFrame, share: f32) -> FurFrame {
    var thinned = frame;
    thinned.strand_count = min(u32(ceil(f32(frame.strand_count) * share)), frame.strand_count);
    thinned.fade = vec3f(frame.fade.xy * share, frame.fade.z / share);
    return thinned;
}

// Three signed numbers of 21 bits.
fn fur_fixed(words: vec2u) -> vec3f {
    let raised = vec3u(words.x << 11u, (words.x >> 10u) | (words.y << 22u), words.y << 1u);
    return vec3f(bitcast<vec3i>(raised) >> vec3u(11u));
}

// The upper halves of two floats.
fn fur_pair(word: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(word << 16u, word & 0xffff0000u));
}

// Three signed numbers of 10 bits.
fn fur_normal(word: u32) -> vec3f {
    return vec3f(bitcast<vec3i>(vec3u(word << 22u, word << 12u, word << 2u)) >> vec3u(22u));
}

// A vector with no direction becomes zero.
fn fur_unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-30));
}

fn fur_strand(frame: FurFrame, index: u32) -> FurStrand {
    let record = index * (5u + (frame.points + 1u) / 2u);
    let corners = fur_strand_texel(record);
    let guides = fur_strand_texel(record + 1u);
    let weights = fur_strand_texel(record + 2u);
    let v = bitcast<f32>(corners.w);
    let w = bitcast<f32>(guides.w);
    let a = fur_frame_texel(frame.skin + corners.x);
    let b = fur_frame_texel(frame.skin + corners.y);
    let c = fur_frame_texel(frame.skin + corners.z);
    let corner = bitcast<vec3f>(a.xyz);

    var strand: FurStrand;
    strand.record = record;
    strand.guides = frame.guides + guides.xyz * (1u + (frame.points + 1u) / 2u);
    strand.weights = bitcast<vec3f>(weights.xyz) * frame.unit;
    strand.root = corner + (bitcast<vec3f>(b.xyz) - corner) * v + (bitcast<vec3f>(c.xyz) - corner) * w;
    let normal = fur_unit(fur_normal(a.w) * (1.0 - v - w) + fur_normal(b.w) * v + fur_normal(c.w) * w);
    let side = fur_unit(cross(normal, bitcast<vec3f>(b.xyz) - corner));
    strand.skin = mat3x3f(cross(side, normal), side, normal);
    let axes = fur_frame_texel(strand.guides.x);
    strand.axis_x = fur_fixed(axes.xy) / 524288.0;
    strand.axis_y = fur_fixed(axes.zw) / 524288.0;
    strand.curvature = bitcast<f32>(weights.w);
    return strand;
}

// A point's half of a texel.
fn fur_half(texel: vec4u, point: u32) -> vec2u {
    return select(texel.xy, texel.zw, point % 2u == 1u);
}

// From a guide's root to one of its points, in steps of the fixed point.
fn fur_guide_offset(guide: u32, point: u32) -> vec3f {
    return fur_fixed(fur_half(fur_frame_texel(guide + 1u + point / 2u), point));
}

// A point's wander, and its shelter in the coat.
fn fur_words(strand: FurStrand, point: u32) -> vec2u {
    return fur_half(fur_strand_texel(strand.record + 5u + point / 2u), point);
}

// From a strand's root to one of its points.
fn fur_offset(strand: FurStrand, point: u32) -> vec3f {
    let wander = fur_pair(fur_words(strand, point).x);
    return fur_guide_offset(strand.guides.x, point) * strand.weights.x
        + fur_guide_offset(strand.guides.y, point) * strand.weights.y
        + fur_guide_offset(strand.guides.z, point) * strand.weights.z
        + strand.axis_x * wander.x
        + strand.axis_y * wander.y;
}

// The vertex with this index in the triangle strip. Any index is safe.
fn fur_vertex(frame: FurFrame, index: u32) -> FurVertex {
    var out: FurVertex;
    let each = 2u * frame.points + 2u;
    let number = index / each;
    // The first strand that is left out ends the strip on one point, and the rest stay there.
    if number >= frame.strand_count {
        return out;
    }
    let corner = clamp(index % each, 1u, each - 2u) - 1u;
    let point = corner / 2u;
    let last = frame.points - 1u;
    let strand = fur_strand(frame, number);
    let offset = fur_offset(strand, point);
    out.position = strand.root + offset;
    let next = min(point + 1u, last);
    let previous = max(point, 1u) - 1u;
    let span = fur_offset(strand, next) - fur_offset(strand, previous);
    out.tangent = fur_unit(span);
    out.along = f32(point) / f32(last);

    let root = bitcast<vec4f>(fur_strand_texel(strand.record + 3u));
    let tip = bitcast<vec4f>(fur_strand_texel(strand.record + 4u));
    out.presence = clamp((frame.fade.x - f32(number)) / frame.fade.y, 0.0, 1.0);
    out.offset = mix(root.w, tip.w, out.along * out.along) * frame.fade.z * out.presence * (f32(corner % 2u) - 0.5);
    out.colour = mix(root.rgb, tip.rgb, out.along);
    out.usual_colour = mix(root.rgb, tip.rgb, FUR_USUAL);

    // Three signed bytes, and the square root of an optical depth of up to 8.
    let shelter = fur_words(strand, point).y;
    let way_out = bitcast<vec3i>(vec3u(shelter << 24u, shelter << 16u, shelter << 8u)) >> vec3u(24u);
    out.normal = fur_unit(strand.skin * vec3f(way_out));
    out.depth = 8.0 * f32((shelter >> 24u) * (shelter >> 24u)) / 65025.0;
    out.height = max(dot(offset, strand.skin[2]), 0.0);
    out.dip = min(sqrt(2.0 * out.height * strand.curvature), 1.0);

    var hash = (number + 1u) * 0x9e3779b1u;
    hash = (hash ^ (hash >> 15u)) * 0x85ebca6bu;
    out.random = vec2f(vec2u(hash >> 24u, (hash >> 16u) & 255u)) / 127.5 - 1.0;

    // Once it is widened to a good part of its length, its own shading would only shimmer.
    let strand_length = length(span) * f32(last) / f32(next - previous);
    out.blur = smoothstep(0.02, 0.25, root.w * (frame.fade.z - 1.0) / max(strand_length, 1e-30));
    out.normal = fur_unit(mix(out.normal, strand.skin[2], out.blur));
    out.depth = mix(out.depth, FUR_USUAL_DEPTH, out.blur);
    out.dip = mix(out.dip, FUR_USUAL_DIP, out.blur);
    return out;
}

// Moves a vertex to the edge of a ribbon that faces the eye. It has been brought to the space of `to_eye`,
// where a pixel has this length, or 0 for a shadow map.
fn fur_ribbon(vertex: FurVertex, to_eye: vec3f, pixel: f32) -> FurVertex {
    var hair = vertex;
    let radius = abs(vertex.offset);
    // Any thinner, and 4x MSAA would break it into dots.
    hair.offset = sign(vertex.offset) * max(radius, 0.125 * pixel * vertex.presence);
    hair.position += fur_unit(cross(vertex.tangent, to_eye)) * hair.offset;
    // A pixel's few samples cannot average many strands, so thin ones are made more alike.
    let blur = mix(0.55 * clamp(1.5 - 2.0 * radius / max(pixel, 1e-30), 0.0, 1.0), 1.0, vertex.blur);
    hair.colour = mix(vertex.colour, vertex.usual_colour, blur);
    hair.along = mix(vertex.along, FUR_USUAL, blur);
    hair.random *= 1.0 - blur;
    return hair;
}

// A bell curve of height 1, with a standard deviation of about 1.
fn fur_bell(x: f32) -> f32 {
    let inside = max(1.0 - x * x / 9.0, 0.0);
    return (inside * inside) * (inside * inside);
}

// Darkens the hair toward the skin.
fn fur_root_shade(shine: FurShine, hair: FurVertex) -> f32 {
    return 1.0 - (1.0 - hair.along) * (1.0 - hair.along) * shine.root_occlusion;
}

// The share of a light that comes through the coat, and over the horizon of the skin.
fn fur_transmittance(shine: FurShine, hair: FurVertex, to_light: vec3f) -> f32 {
    let rise = dot(hair.normal, to_light) + 0.6 * hair.dip;
    // The skin curves away, so even a light on its horizon has a path of finite length.
    let slant = 2.0 / (rise + sqrt(rise * rise + 0.06));
    return exp(-shine.shadow_density * hair.depth * slant) * smoothstep(-0.2, 0.25, rise);
}

// The colour that a hair shows in a light that would make a matt white surface 1. The unit vectors are in
// the space of the hair's tangent and normal. Multiply it by the light's colour, and by its shadow.
//
// It has the three lobes of Marschner and others, 2003: a white reflection (R), a coloured one from the
// far wall (TRT), and light that passes through (TT). A diffuse term stands for multiple scattering.
fn fur_direct(shine: FurShine, hair: FurVertex, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let sin_eye = dot(hair.tangent, to_eye);
    let sin_light = dot(hair.tangent, to_light);
    let cos_eye = sqrt(max(1.0 - sin_eye * sin_eye, 1e-4));
    let cos_light = sqrt(max(1.0 - sin_light * sin_light, 1e-4));
    // Around the hair: 1 when the light is on the eye's side, and 0 when it is opposite.
    let front = clamp(0.5 + 0.5 * (dot(to_eye, to_light) - sin_light * sin_eye) / (cos_light * cos_eye), 0.0, 1.0);
    let back = (1.0 - front) * (1.0 - front);
    // Zero on the cone of mirror reflection.
    let off_cone = sin_light + sin_eye + 0.25 * shine.variation * hair.random.x;
    let sharpness = 1.0 / (0.04 + 0.36 * mix(shine.roughness, 1.0, hair.blur));
    let glint = (1.0 + shine.variation * hair.random.y) * sharpness * cos_light;

    let surface = fur_bell((off_cone + 2.0 * shine.shift) * sharpness) * 0.011 * shine.specular * glint * (1.0 + 1.5 * back);
    let inner = fur_bell((off_cone - 3.0 * shine.shift) * 0.6 * sharpness) * 0.11 * shine.secondary * glint * front;
    let through = fur_bell(1.6 * off_cone) * 0.7 * shine.transmission * cos_light * back * back;
    let diffuse = (0.25 + 0.75 * cos_light) * (0.3 + 0.45 * front);
    let scattered = hair.colour * (diffuse + inner) + sqrt(max(hair.colour, vec3f(0.0))) * through + surface;
    return scattered * (fur_transmittance(shine, hair, to_light) * fur_root_shade(shine, hair));
}

// The same, in light that comes evenly from all around.
fn fur_ambient(shine: FurShine, hair: FurVertex) -> vec3f {
    let open = 0.2 + 0.4 * exp(-1.5 * shine.shadow_density * hair.depth);
    return hair.colour * (open * fur_root_shade(shine, hair));
}
