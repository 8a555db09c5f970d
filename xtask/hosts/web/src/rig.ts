// Which of an object's descendants are its skeleton, its meshes and its morph targets.

import type { Mesh, Object3D, SkinnedMesh } from "three";
import { FurfiendError } from "./module.js";

/** The floats of a node: its position, quaternion and scale. */
export const NODE = 10;

export interface Morph {
  mesh: Mesh;
  /** The mesh's own array. */
  weights: number[];
  index: number;
}

export interface Rig {
  object: Object3D;
  /** Parents first. */
  nodes: Object3D[];
  /** The skinned ones, and those that hang from a joint. */
  meshes: Mesh[];
  morphs: Morph[];
}

export const isMesh = (object: Object3D): object is Mesh => "isMesh" in object;
export const isSkinned = (object: Object3D): object is SkinnedMesh => "isSkinnedMesh" in object;

/** The name in the file. Loaders strip it of the dots and colons that tell its side and its prefix. */
function originalName({ userData }: Object3D): string | undefined {
  return [userData.name, userData.originalName].find((name) => typeof name === "string");
}

/** Whether it is one of several meshes, one for each material, that a loader has made of one node. */
export function isPrimitive(object: Object3D): boolean {
  const isNameless = isMesh(object) && object.children.length === 0 && originalName(object) === undefined;
  return isNameless && object.parent?.type === "Group" && originalName(object.parent) !== undefined;
}

export function nameOf(object: Object3D): string {
  return (isPrimitive(object) && object.parent ? originalName(object.parent) : originalName(object)) ?? object.name;
}

export function writeNode({ position, quaternion, scale }: Object3D, floats: Float32Array, at: number): void {
  position.toArray(floats, at);
  quaternion.toArray(floats, at + 3);
  scale.toArray(floats, at + 7);
}

/** Parents first, without any fur. */
function descendants(object: Object3D): Object3D[] {
  return object.children.filter((child) => !("isFur" in child)).flatMap((child) => [child, ...descendants(child)]);
}

/** With no skinned mesh, as in a file of clips, every node is a joint. */
export function rigOf(object: Object3D): Rig {
  const all = [...("isBone" in object ? [object] : []), ...descendants(object)];
  const skins = [...new Set([object, ...all])].filter(isSkinned);
  if (skins.some((skin) => !skin.skeleton)) throw new FurfiendError("a skinned mesh has no skeleton; bind it first");
  const joints = new Set(
    skins.length > 0 ? skins.flatMap((skin): Object3D[] => skin.skeleton.bones) : all.filter((it) => !isMesh(it)),
  );
  const [above, below] = [new Set<Object3D | null>(joints), new Set<Object3D | null>(joints)];
  for (const node of all.toReversed()) if (above.has(node)) above.add(node.parent);
  for (const node of all) if (below.has(node.parent)) below.add(node);

  const nodes = all.filter((node) => above.has(node) || (below.has(node) && !isSkinned(node) && !isPrimitive(node)));
  if (nodes.filter((node) => joints.has(node)).length < joints.size) {
    throw new FurfiendError(
      "a joint of its skin is not below it; give the root of what was loaded, and copy it with `clone` of this package or of SkeletonUtils",
    );
  }
  const props = all.filter(isMesh).filter((mesh) => !isSkinned(mesh) && below.has(mesh));
  const meshes = [...skins, ...props].filter((mesh) => mesh.geometry.hasAttribute("position"));
  const morphs = meshes.flatMap((mesh) => {
    const weights = mesh.morphTargetInfluences ?? [];
    return weights.map((_, index) => ({ mesh, weights, index }));
  });
  return { object, nodes, meshes, morphs };
}

/** The same rig in a copy of its object. */
export function rigInCopy(rig: Rig, copy: Object3D): Rig {
  const copies = descendants(copy);
  const twins = new Map(descendants(rig.object).map((node, index) => [node, copies[index]]));
  const twin = <T extends Object3D>(node: T): T => {
    const found = node === rig.object ? copy : twins.get(node);
    if (!found) throw new FurfiendError(`cannot clone it, since "${node.name}" has been taken out of it`);
    return found as T;
  };
  const morphs = rig.morphs.map(({ mesh, index }) => ({
    mesh: twin(mesh),
    weights: twin(mesh).morphTargetInfluences ?? [],
    index,
  }));
  return { object: copy, nodes: rig.nodes.map(twin), meshes: rig.meshes.map(twin), morphs };
}
