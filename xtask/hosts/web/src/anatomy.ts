// What was found out about a character's body.

import { type Object3D, Vector3 } from "three";

/** A character's body. Directions and lengths are in its object's own space. */
export interface Anatomy<Joint = Object3D, Direction = Vector3> {
  up: Direction;
  forward: Direction;
  /** How far along `up` its soles are. */
  floor: number;
  /** The longest side of its mesh. */
  size: number;
  /** The metres in one of its units, as far as its size tells. */
  unit: number;
  /** Whether it stands as a person does. */
  upright: boolean;
  hips: Joint | null;
  head: Joint | null;
  spine: Joint[];
  neck: Joint[];
  tail: Joint[];
  eyes: Joint[];
  ears: Joint[];
  /** Each limb's joints, from the body outward. A footstep's `leg` is an index into these. */
  legs: Joint[][];
  arms: Joint[][];
  wings: Joint[][];
  /** What may be wrong, each with the key of a rig file that settles it. */
  doubts: string[];
}

export type AnatomyData = Anatomy<number, number[]>;

export function anatomyOf(data: AnatomyData, nodes: Object3D[]): Anatomy {
  const joints = (indices: number[]): Object3D[] => indices.flatMap((index) => nodes[index] ?? []);
  return {
    ...data,
    up: new Vector3().fromArray(data.up),
    forward: new Vector3().fromArray(data.forward),
    hips: nodes[data.hips ?? -1] ?? null,
    head: nodes[data.head ?? -1] ?? null,
    spine: joints(data.spine),
    neck: joints(data.neck),
    tail: joints(data.tail),
    eyes: joints(data.eyes),
    ears: joints(data.ears),
    legs: data.legs.map(joints),
    arms: data.arms.map(joints),
    wings: data.wings.map(joints),
  };
}
