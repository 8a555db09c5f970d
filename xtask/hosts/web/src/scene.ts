// Copies a rig's skeleton and meshes for the module. `../wasm/src/scene.rs` reads the copy.

import {
  type BufferAttribute,
  type Color,
  type InterleavedBufferAttribute,
  type Material,
  Matrix4,
  type Mesh,
  NearestFilter,
  RepeatWrapping,
  type Texture,
  Vector2,
} from "three";
import { isPrimitive, isSkinned, type Morph, NODE, nameOf, type Rig, writeNode } from "./rig.js";
import type { RigCorrections } from "./types.js";

type Attribute = BufferAttribute | InterleavedBufferAttribute;
/** What most materials have. */
type Surface = Material & { color?: Color; map?: Texture | null };

export interface SceneData {
  names: string[];
  parents: number[];
  rest: Float32Array;
  morphs: [name: string, weight: number][];
  primitives: object[];
  /** One for each texture. Only fur needs the pixels. */
  images: ([width: number, height: number, pixels: Uint8ClampedArray] | null)[];
  rig: RigCorrections;
}

export interface Snapshot {
  scene: SceneData;
  textures: Texture[];
}

export function snapshotOf(rig: Rig, corrections: RigCorrections = {}): Snapshot {
  const indices = new Map(rig.nodes.map((node, index) => [node, index]));
  const indexOf = (node: Rig["object"] | null): number => (node ? (indices.get(node) ?? -1) : -1);
  const rest = new Float32Array(NODE * rig.nodes.length);
  for (const [node, index] of indices) writeNode(node, rest, NODE * index);

  const textures: Texture[] = [];
  const primitives = rig.meshes.flatMap((mesh) => {
    const binds = bindsOf(mesh);
    const skin = {
      name: nameOf(mesh),
      nodes: binds.map(([node]) => indexOf(node)),
      inverseBinds: Float32Array.from(binds.flatMap(([, matrix]) => matrix.elements)),
    };
    return piecesOf(mesh).map(([material, corners]) => ({
      ...skin,
      ...looksOf(material, textures),
      ...verticesOf(mesh, material, corners, rig.morphs),
    }));
  });
  const scene: SceneData = {
    names: rig.nodes.map(nameOf),
    parents: rig.nodes.map((node) => indexOf(node.parent)),
    rest,
    morphs: rig.morphs.map((morph) => [morphName(morph), morph.weights[morph.index] ?? 0]),
    primitives,
    images: textures.map(() => null),
    rig: corrections,
  };
  return { scene, textures };
}

export function putAtRest({ nodes, morphs }: Rig, { scene }: Snapshot): void {
  for (const [index, node] of nodes.entries()) {
    node.position.fromArray(scene.rest, NODE * index);
    node.quaternion.fromArray(scene.rest, NODE * index + 3);
    node.scale.fromArray(scene.rest, NODE * index + 7);
  }
  for (const [number, { weights, index }] of morphs.entries()) weights[index] = scene.morphs[number]?.[1] ?? 0;
}

function morphName({ mesh, index }: Morph): string {
  return Object.entries(mesh.morphTargetDictionary ?? {}).find(([, own]) => own === index)?.[0] ?? "";
}

/** The nodes that a mesh follows, each with the matrix from its vertices to that node. */
function bindsOf(mesh: Mesh): [Rig["object"] | null, Matrix4][] {
  if (isSkinned(mesh)) {
    const { bones, boneInverses } = mesh.skeleton;
    return bones.map((bone, index) => [
      bone,
      mesh.bindMatrix.clone().premultiply(boneInverses[index] ?? new Matrix4()),
    ]);
  }
  return isPrimitive(mesh)
    ? [[mesh.parent, new Matrix4().compose(mesh.position, mesh.quaternion, mesh.scale)]]
    : [[mesh, new Matrix4()]];
}

/** Each material, with the corners of its triangles. */
function piecesOf({ geometry, material }: Mesh): [Surface, number[]][] {
  const count = (geometry.index ?? geometry.getAttribute("position")).count;
  const groups = Array.isArray(material) ? geometry.groups : [{ start: 0, count, materialIndex: 0 }];
  const pieces = new Map<Surface, number[]>();
  // An outline is often a second group over the same triangles.
  const starts = new Set<number>();
  for (const group of groups) {
    const surface = [material].flat()[group.materialIndex ?? 0];
    if (!surface || starts.has(group.start)) continue;
    starts.add(group.start);
    const corners = pieces.get(surface) ?? [];
    const length = Math.min(group.count, count - group.start);
    for (let at = group.start; at < group.start + length - (length % 3); at++)
      corners.push(geometry.index?.getX(at) ?? at);
    if (corners.length > 0) pieces.set(surface, corners);
  }
  return [...pieces];
}

function looksOf({ name, color, opacity, alphaTest, transparent, map }: Surface, textures: Texture[]): object {
  const image = map ? textures.findIndex((it) => it.source === map.source) : null;
  return {
    materialName: name,
    colour: [...(color?.toArray() ?? [1, 1, 1]), opacity],
    alphaTest,
    transparent,
    image: map && image === -1 ? textures.push(map) - 1 : image,
    nearest: map?.magFilter === NearestFilter,
    wrap: map ? [map.wrapS - RepeatWrapping, map.wrapT - RepeatWrapping] : [0, 0],
  };
}

/** The vertices that these corners use, as plain floats however the geometry stores them. */
function verticesOf(mesh: Mesh, { map, vertexColors }: Surface, corners: number[], morphs: Morph[]): object {
  const used = Uint32Array.from(new Set(corners)).sort();
  const places = new Uint32Array((used.at(-1) ?? 0) + 1);
  for (const [place, vertex] of used.entries()) places[vertex] = place;
  const read = (attribute: Attribute | undefined, width: number, padding = 0): Float32Array => {
    const floats = new Float32Array(attribute ? width * used.length : 0).fill(padding);
    for (let axis = 0; attribute && axis < Math.min(width, attribute.itemSize); axis++) {
      for (let place = 0; place < used.length; place++)
        floats[width * place + axis] = attribute.getComponent(used[place] ?? 0, axis);
    }
    return floats;
  };
  const { attributes, morphAttributes, morphTargetsRelative } = mesh.geometry;
  const [positions, normals] = [read(attributes.position, 3), read(attributes.normal, 3)];
  const changes = (target: Attribute | undefined, base: Float32Array): Float32Array =>
    morphTargetsRelative ? read(target, 3) : read(target, 3).map((value, at) => value - (base[at] ?? value));
  const deltas = ({ index }: Morph): Float32Array =>
    sparse(changes(morphAttributes.position?.[index], positions), changes(morphAttributes.normal?.[index], normals));
  const skin = isSkinned(mesh) ? attributes : {};
  return {
    positions,
    normals,
    uvs: asDrawn(read(attributes[map?.channel ? `uv${map.channel}` : "uv"], 2), map),
    colours: read(vertexColors ? attributes.color : undefined, 4, 1),
    joints: Uint16Array.from(read(skin.skinIndex, 4)),
    weights: read(skin.skinWeight, 4),
    triangles: Uint32Array.from(corners, (vertex) => places[vertex] ?? 0),
    morphs: morphs.flatMap((morph, number) => (morph.mesh === mesh ? [[number, deltas(morph)]] : [])),
  };
}

/** Each vertex that moves, with the changes of its position and its normal. */
function sparse(positions: Float32Array, normals: Float32Array): Float32Array {
  const deltas: number[] = [];
  for (let at = 0; at < positions.length; at += 3) {
    const delta = [positions[at], positions[at + 1], positions[at + 2], normals[at], normals[at + 1], normals[at + 2]];
    if (delta.some(Boolean)) deltas.push(at / 3, ...delta.map((value) => value ?? 0));
  }
  return Float32Array.from(deltas);
}

/** Moves UVs to where they read the texture's image, counted from its first row. */
function asDrawn(uvs: Float32Array, map: Texture | null | undefined): Float32Array {
  if (!map) return uvs;
  if (map.matrixAutoUpdate) map.updateMatrix();
  // WebGL does not flip a bitmap.
  const flips = map.flipY && map.image?.constructor.name !== "ImageBitmap";
  const uv = new Vector2();
  for (let at = 0; at < uvs.length; at += 2) {
    uv.fromArray(uvs, at).applyMatrix3(map.matrix);
    uv.setY(flips ? 1 - uv.y : uv.y).toArray(uvs, at);
  }
  return uvs;
}
