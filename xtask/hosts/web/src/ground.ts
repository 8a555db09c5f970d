// What a character stands on.

import { Matrix3, type Object3D, type Ray, Raycaster, type Vector3 } from "three";

/** Where a ray met the ground, in the world. */
export interface Hit {
  point: Vector3;
  normal: Vector3;
}

/** Objects for three.js to cast rays at, or your own way to cast one, such as a physics engine's. */
export type Ground = Object3D | Object3D[] | ((ray: Ray, length: number) => Hit | null | undefined);

const raycaster = new Raycaster();
const toWorld = new Matrix3();

/** The ray that {@link hitOf} casts. */
export const ray: Ray = raycaster.ray;

export function hitOf(ground: Ground, length: number, character: Object3D): Hit | undefined {
  if (typeof ground === "function") return ground(ray, length) ?? undefined;
  raycaster.far = length;
  const meshes: Object3D[] = [];
  // A whole scene may be given, with sprites and characters in it.
  const gather = (object: Object3D): void => {
    if (object === character) return;
    if ("isMesh" in object && !("isSkinnedMesh" in object)) meshes.push(object);
    object.children.forEach(gather);
  };
  [ground].flat().forEach(gather);
  const [hit] = raycaster.intersectObjects(meshes, false);
  if (!hit?.face) return undefined;
  const normal = hit.face.normal.clone().applyNormalMatrix(toWorld.getNormalMatrix(hit.object.matrixWorld));
  return { point: hit.point, normal: normal.dot(ray.direction) > 0 ? normal.negate() : normal };
}
