// The floats that a character shares with the module. `../wasm/src/exchange.rs` has the same layout.

import { type Box3, type Object3D, Quaternion, Vector3 } from "three";
import { type Ground, type Hit, hitOf, ray } from "./ground.js";
import type { Module, Reply } from "./module.js";
import { NODE, type Rig, writeNode } from "./rig.js";

/** Where each vector of the input is. */
export const Input = { lookAt: 16, velocity: 19, facing: 22, wind: 25 } as const;
/** Each layer's bit. */
export const Layer = {
  idle: 1,
  feet: 2,
  springs: 4,
  balance: 8,
  limp: 16,
  looks: 32,
  steers: 64,
  faces: 128,
  unread: 256,
} as const;

const SHIFT = 28;
const TURN = 31;
const BOUNDS = 35;
const TABLE = 41;
const RAYS = 43;
const RAY = 13;
const NODES = RAYS + 9 * RAY;

const shift = new Vector3();
const turn = new Quaternion();

/** One character's place in the module. */
export class Exchange {
  readonly module: Module;
  readonly id: number;
  private readonly rig: Rig;
  private readonly extent: [address: number, length: number];
  private view = new Float32Array(0);
  private changes = new Uint32Array(0);

  constructor(module: Module, id: number, extent: [number, number], rig: Rig) {
    this.module = module;
    this.id = id;
    this.extent = extent;
    this.rig = rig;
  }

  /** A view empties whenever the module's memory grows. */
  get floats(): Float32Array {
    if (this.view.length === 0) {
      const [{ buffer }, [address, length], joints] = [this.module.exports.memory, this.extent, this.rig.nodes.length];
      this.view = new Float32Array(buffer, address, length);
      this.changes = new Uint32Array(buffer, address + 4 * (length - joints), joints);
    }
    return this.view;
  }

  tell<T = null>(command: unknown): Reply<T> {
    return this.module.request<T>({ tell: [this.id, command] });
  }

  /** Gives the module the object's place, joints and morph weights. */
  readObject(): void {
    const { floats, rig } = this;
    floats.set(rig.object.matrixWorld.elements);
    let at = NODES;
    for (const node of rig.nodes) {
      writeNode(node, floats, at);
      at += NODE;
    }
    for (const { weights, index } of rig.morphs) floats[at++] = weights[index] ?? 0;
  }

  /** Gives the object its new joints and morph weights, and moves it as far as it has moved itself. */
  writeObject(): void {
    const { floats, rig, changes } = this;
    let [at, joint] = [NODES, 0];
    for (const node of rig.nodes) {
      // Setting a quaternion works out its Euler angles too, which takes longer than all the rest.
      const changed = changes[joint++] ?? 0;
      if (changed & 1) node.position.fromArray(floats, at);
      if (changed & 2) node.quaternion.fromArray(floats, at + 3);
      if (changed & 4) node.scale.fromArray(floats, at + 7);
      if (changed && !node.matrixAutoUpdate) node.updateMatrix();
      at += NODE;
    }
    for (const { weights, index } of rig.morphs) weights[index] = floats[at++] ?? 0;
    move(rig.object, shift.fromArray(floats, SHIFT), turn.fromArray(floats, TURN));
  }

  castRays(count: number, ground: Ground): void {
    for (let at = RAYS; at < RAYS + count * RAY; at += RAY) {
      ray.origin.fromArray(this.floats, at);
      ray.direction.fromArray(this.floats, at + 3);
      const hit: Hit | undefined = hitOf(ground, this.floats[at + 6] ?? 0, this.rig.object);
      hit?.point.toArray(this.floats, at + 7);
      hit?.normal.toArray(this.floats, at + 10);
    }
  }

  /** Moves the skin to the object's pose, and sets a box around its fur. */
  skin(bounds: Box3): void {
    this.readObject();
    this.module.checked(this.module.exports.skin(this.id));
    bounds.min.fromArray(this.floats, BOUNDS);
    bounds.max.fromArray(this.floats, BOUNDS + 3);
  }

  /** Simulates the guides, at the detail that suits a pixel of this length. */
  stepFur(pixel: number, seconds: number): void {
    this.module.checked(this.module.exports.step_fur(this.id, pixel, seconds));
  }

  /** A coat's table, which lasts until the next call, and the number of strands to draw. */
  furTable(coat: number): [words: Uint32Array, strands: number] {
    const address = this.module.checked(this.module.exports.fur_table(this.id, coat));
    const [texels = 0, strands = 0] = this.floats.subarray(TABLE);
    return [new Uint32Array(this.module.exports.memory.buffer, address, 4 * texels), strands];
  }
}

/** Applies a rigid motion in the object's own space, and keeps its scale to the bit. */
function move(object: Object3D, by: Vector3, rotation: Quaternion): void {
  const { position, quaternion, scale } = object;
  position.add(by.multiply(scale).applyQuaternion(quaternion));
  if (rotation.x !== 0 || rotation.y !== 0 || rotation.z !== 0) {
    // Seen through a mirror, a turn goes the other way.
    const [x, y, z] = [Math.sign(scale.x), Math.sign(scale.y), Math.sign(scale.z)];
    quaternion
      .multiply(rotation.set(rotation.x * y * z, rotation.y * x * z, rotation.z * x * y, rotation.w))
      .normalize();
  }
  if (!object.matrixAutoUpdate) object.updateMatrix();
}
