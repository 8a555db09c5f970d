// Three.js's own materials, with the shaders of ff-strands spliced in.

import {
  DoubleSide,
  type Material,
  MeshDepthMaterial,
  MeshDistanceMaterial,
  MeshLambertMaterial,
  type Texture,
} from "three";

/** The strands that one instance draws. Its vertices must be few enough for 16-bit indices. */
export const BATCH = 256;

/** The fields of the shaders' `FurShine`. */
type Shine = Record<string, number>;

export interface FurUniforms {
  fur_strands: { value: Texture };
  fur_frames: { value: Texture | null };
  fur_shine: { value: Shine };
  /** The height of the picture, in pixels. */
  fur_rows: { value: number };
  /** The share of the strands that cast the shadow. */
  fur_share: { value: number };
}

const DECLARATIONS = /* glsl */ `
uniform highp usampler2D fur_strands;
uniform highp usampler2D fur_frames;
`;

const CORNER = /* glsl */ `
uniform float fur_rows;
uniform float fur_share;

// This corner of a ribbon, in view space, and where its strand's centre line is in model space.
FurVertex fur_corner(FurFrame frame, float rows, out vec3 centre) {
  FurVertex hair = fur_vertex(frame, uint(gl_InstanceID) * ${BATCH}u * (2u * frame.points + 2u) + uint(gl_VertexID));
  centre = hair.position;
  hair.position = (modelViewMatrix * vec4(centre, 1.0)).xyz;
  hair.tangent = fur_unit(mat3(modelViewMatrix) * hair.tangent);
  hair.normal = fur_unit(mat3(modelViewMatrix) * hair.normal);
  hair.offset *= length(modelViewMatrix[0].xyz);
  bool is_flat = projectionMatrix[3][3] == 1.0;
  float depth = is_flat ? 1.0 : max(-hair.position.z, 0.0);
  float pixel = rows > 0.0 ? 2.0 * depth / abs(projectionMatrix[1][1] * rows) : 0.0;
  return fur_ribbon(hair, is_flat ? vec3(0.0, 0.0, 1.0) : fur_unit(-hair.position), pixel);
}
`;

const PROJECTION = /* glsl */ `
vec4 mvPosition = vec4(hair.position, 1.0);
gl_Position = projectionMatrix * mvPosition;
`;

// A ribbon is often thinner than a pixel. Read at the pixel's centre, its values would be far outside it.
const VARYINGS = /* glsl */ `
centroid varying vec4 fur_tangent_and_along;
centroid varying vec4 fur_colour_and_depth;
centroid varying vec4 fur_normal_and_dip;
flat varying vec3 fur_random_and_blur;
`;

const LIT_VERTEX = /* glsl */ `
vec3 transformed;
FurVertex hair = fur_corner(fur_frame(0u), fur_rows, transformed);
// Shadow maps are read from here, clear of the coat, since its own depth has counted the hair nearby.
transformed += 0.5 * hair.height * fur_unit(hair.normal * mat3(modelViewMatrix));
fur_tangent_and_along = vec4(hair.tangent, hair.along);
fur_colour_and_depth = vec4(hair.colour, hair.depth);
fur_normal_and_dip = vec4(hair.normal, hair.dip);
fur_random_and_blur = vec3(hair.random, hair.blur);
`;

const LIGHTING = /* glsl */ `
varying vec3 vViewPosition;
uniform FurShine fur_shine;

// Three.js calls these for each of its lights, with the hair as the material.
#define RE_Direct(light, position, normal, to_eye, coat, hair, sum) \\
  sum.directDiffuse += RECIPROCAL_PI * light.color * fur_direct(fur_shine, hair, to_eye, light.direction)
#define RE_IndirectDiffuse(irradiance, position, normal, to_eye, coat, hair, sum) \\
  sum.indirectDiffuse += RECIPROCAL_PI * irradiance * fur_ambient(fur_shine, hair)
`;

const LIT_FRAGMENT = /* glsl */ `
FurVertex material;
material.tangent = fur_unit(fur_tangent_and_along.xyz);
material.along = clamp(fur_tangent_and_along.w, 0.0, 1.0);
material.colour = max(fur_colour_and_depth.rgb, 0.0) * diffuse;
material.depth = max(fur_colour_and_depth.a, 0.0);
material.normal = fur_unit(fur_normal_and_dip.xyz);
material.dip = fur_normal_and_dip.w;
material.random = fur_random_and_blur.xy;
material.blur = fur_random_and_blur.z;
vec3 normal = material.normal;
`;

const SHADOW_VERTEX = /* glsl */ `
vec3 transformed;
// A shadow map's texels are too large for a least width.
FurVertex hair = fur_corner(fur_thinned(fur_frame(0u), fur_share), 0.0, transformed);
`;

/** What goes before a shader, and what takes the place of each of its chunks. */
type Splice = [preface: string, chunks: Record<string, string>];

function spliced<M extends Material>(
  material: M,
  name: string,
  uniforms: FurUniforms,
  vertex: Splice,
  fragment: Splice,
): M {
  const splice = (source: string, [preface, chunks]: Splice): string =>
    preface + source.replace(/#include <(\w+)>/g, (line, chunk: string) => chunks[chunk] ?? line);
  material.name = name;
  material.side = DoubleSide;
  material.precision = "highp";
  material.customProgramCacheKey = () => name;
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, uniforms);
    shader.vertexShader = splice(shader.vertexShader, vertex);
    shader.fragmentShader = splice(shader.fragmentShader, fragment);
  };
  return material;
}

/** For the camera, for the shadows of point lights, and for those of the rest. `source` is that of ff-strands. */
export function furMaterials(
  source: string,
  uniforms: FurUniforms,
): [MeshLambertMaterial, MeshDistanceMaterial, MeshDepthMaterial] {
  const common = DECLARATIONS + source;
  const shadow: Splice = [common + CORNER, { begin_vertex: SHADOW_VERTEX, project_vertex: PROJECTION }];
  const lit: Splice = [common + CORNER + VARYINGS, { begin_vertex: LIT_VERTEX, project_vertex: PROJECTION }];
  const shaded: Splice = [
    common + VARYINGS,
    {
      lights_lambert_pars_fragment: LIGHTING,
      normal_fragment_begin: LIT_FRAGMENT,
      lights_lambert_fragment: "",
      envmap_fragment: "",
    },
  ];
  return [
    spliced(new MeshLambertMaterial(), "fur", uniforms, lit, shaded),
    spliced(new MeshDistanceMaterial(), "fur distance", uniforms, shadow, ["", {}]),
    spliced(new MeshDepthMaterial(), "fur depth", uniforms, shadow, ["", {}]),
  ];
}
